//! Physical constants, in SI.
//!
//! Masses of celestial bodies are defined as GM / G, because GM is measured far more closely than
//! either factor. Orbits then come out right to the accuracy of GM in every system of units.

/// The constant of gravitation (CODATA 2018).
pub const GRAVITATIONAL_CONSTANT: f64 = 6.674_30e-11;
/// The astronomical unit.
pub const ASTRONOMICAL_UNIT: f64 = 149_597_870_700.0;
/// The parsec.
pub const PARSEC: f64 = ASTRONOMICAL_UNIT * 648_000.0 / std::f64::consts::PI;
/// The day.
pub const DAY: f64 = 86_400.0;
/// The Julian year.
pub const YEAR: f64 = 365.25 * DAY;
/// The speed of light.
pub const SPEED_OF_LIGHT: f64 = 299_792_458.0;
/// The mass of the Sun (GM from DE440).
pub const SOLAR_MASS: f64 = 1.327_124_400_41e20 / GRAVITATIONAL_CONSTANT;
/// The mass of Jupiter (the IAU's nominal GM).
pub const JUPITER_MASS: f64 = 1.266_865_3e17 / GRAVITATIONAL_CONSTANT;
/// The mass of the Earth (the IAU's nominal GM).
pub const EARTH_MASS: f64 = 3.986_004e14 / GRAVITATIONAL_CONSTANT;
/// The radius of the Sun (the IAU's nominal value).
pub const SOLAR_RADIUS: f64 = 6.957e8;
/// The equatorial radius of Jupiter (the IAU's nominal value).
pub const JUPITER_RADIUS: f64 = 7.1492e7;
/// The equatorial radius of the Earth (the IAU's nominal value).
pub const EARTH_RADIUS: f64 = 6.3781e6;
