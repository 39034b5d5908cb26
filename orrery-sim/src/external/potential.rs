//! The fixed potentials, each about the origin of its own axes.

use serde::{Deserialize, Serialize};

use super::{FieldError, milky_way, not_negative, positive};
use crate::{Units, Vector3, constants};

/// A distribution of mass, centred on the origin. All but the logarithmic vanish at infinity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Potential {
    /// -GM / r.
    PointMass {
        /// M.
        mass: f64,
    },
    /// -GM / √(r² + a²).
    Plummer {
        /// M.
        mass: f64,
        /// The scale radius a.
        radius: f64,
    },
    /// -GM / (r + a).
    Hernquist {
        /// M.
        mass: f64,
        /// The scale radius a.
        radius: f64,
    },
    /// -GM ln(1 + r/a) / r. See also [`nfw_within`](Self::nfw_within).
    Nfw {
        /// The scale mass M, which is 4π a³ times the scale density.
        mass: f64,
        /// The scale radius a.
        radius: f64,
    },
    /// -GM / √(R² + (a + √(z² + b²))²): a disc in the x-y plane.
    MiyamotoNagai {
        /// M.
        mass: f64,
        /// The scale length a.
        radius: f64,
        /// The scale height b.
        height: f64,
    },
    /// v²/2 ln(1 + m²/a²), where m² = x² + (y/p)² + (z/q)². With no core it is v² ln m.
    Logarithmic {
        /// The circular speed v, far from the core.
        speed: f64,
        /// The core radius a.
        radius: f64,
        /// The axis ratios p and q of the potential.
        axis_ratios: [f64; 2],
    },
    /// The bulge, disc and halo of MWPotential2014 (Bovy 2015). See [`milky_way`](Self::milky_way).
    MilkyWay {
        /// A kiloparsec, in the unit of length.
        kiloparsec: f64,
        /// The Sun's mass, in the unit of mass.
        solar_mass: f64,
    },
}

impl Potential {
    /// The Milky Way in any physical `units`.
    pub fn milky_way(units: &Units) -> Result<Self, FieldError> {
        let scale = units.scale().ok_or(FieldError::NoScale)?;
        Ok(Self::MilkyWay {
            kiloparsec: 1e3 * constants::PARSEC / scale.length,
            solar_mass: constants::SOLAR_MASS / scale.mass,
        })
    }

    /// The NFW halo that holds `mass` within `concentration` times its scale `radius`.
    pub fn nfw_within(mass: f64, radius: f64, concentration: f64) -> Result<Self, FieldError> {
        positive("mass", mass)?;
        positive("concentration", concentration)?;
        Ok(Self::Nfw { mass: mass / nfw_mass(concentration, concentration.ln_1p()), radius })
    }

    /// Checks that every parameter is in its range.
    pub(crate) fn validate(&self) -> Result<(), FieldError> {
        match *self {
            Self::PointMass { mass } => positive("mass", mass),
            Self::Plummer { mass, radius }
            | Self::Hernquist { mass, radius }
            | Self::Nfw { mass, radius } => positive("mass", mass).and(positive("radius", radius)),
            Self::MiyamotoNagai { mass, radius, height } => positive("mass", mass)
                .and(not_negative("radius", radius))
                .and(positive("height", height)),
            Self::Logarithmic { speed, radius, axis_ratios: [p, q] } => positive("speed", speed)
                .and(not_negative("radius", radius))
                .and(positive("axis_ratios", p))
                .and(positive("axis_ratios", q)),
            Self::MilkyWay { kiloparsec, solar_mass } => {
                positive("kiloparsec", kiloparsec).and(positive("solar_mass", solar_mass))
            }
        }
    }

    /// Whether no turn changes it.
    pub(crate) fn is_spherical(&self) -> bool {
        match self {
            Self::MiyamotoNagai { .. } | Self::MilkyWay { .. } => false,
            Self::Logarithmic { axis_ratios, .. } => *axis_ratios == [1.0; 2],
            _ => true,
        }
    }

    /// Whether no turn about its z axis changes it.
    pub(crate) fn is_axisymmetric(&self) -> bool {
        !matches!(self, Self::Logarithmic { axis_ratios: [p, _], .. } if *p != 1.0)
    }

    /// The length below which it has no structure, but for a cusp.
    pub(crate) fn size(&self) -> f64 {
        match *self {
            Self::PointMass { .. } => 0.0,
            Self::Plummer { radius, .. }
            | Self::Hernquist { radius, .. }
            | Self::Nfw { radius, .. }
            | Self::Logarithmic { radius, .. } => radius,
            Self::MiyamotoNagai { height, .. } => height,
            Self::MilkyWay { kiloparsec, .. } => milky_way::DISC.size() * kiloparsec,
        }
    }

    /// The speed that balances the pull at `radius` along the x axis.
    pub fn circular_speed(&self, g: f64, radius: f64) -> f64 {
        (-radius * self.at(g, Vector3::x() * radius).0.x).sqrt()
    }

    /// The acceleration and the potential at `position`, where the constant of gravitation is `g`.
    ///
    /// At the tip of a cusp the acceleration is zero. Neither is finite at the very centre of a point
    /// mass, or of a logarithmic potential with no core.
    #[inline]
    pub fn at(&self, g: f64, position: Vector3<f64>) -> (Vector3<f64>, f64) {
        let softened = |mass: f64, squared: f64, gradient: Vector3<f64>| {
            let potential = -g * mass / squared.sqrt();
            (gradient * (potential / squared), potential)
        };
        let squared = position.norm_squared();
        match *self {
            Self::PointMass { mass } => softened(mass, squared, position),
            Self::Plummer { mass, radius } => softened(mass, squared + radius * radius, position),
            Self::Hernquist { mass, radius } => {
                let r = squared.sqrt();
                let potential = -g * mass / (r + radius);
                let pull = if r > 0.0 { potential / ((r + radius) * r) } else { 0.0 };
                (position * pull, potential)
            }
            Self::Nfw { mass, radius } if squared == 0.0 => (Vector3::zeros(), -g * mass / radius),
            Self::Nfw { mass, radius } => {
                let r = squared.sqrt();
                let (x, point) = (r / radius, -g * mass / r);
                let logarithm = x.ln_1p();
                (position * (point * nfw_mass(x, logarithm) / squared), point * logarithm)
            }
            Self::MiyamotoNagai { mass, radius, height } => {
                let thick = (position.z * position.z + height * height).sqrt();
                let squared = position.xy().norm_squared() + (radius + thick).powi(2);
                softened(mass, squared, position.xy().push(position.z * (1.0 + radius / thick)))
            }
            Self::Logarithmic { speed, radius, axis_ratios: [p, q] } => {
                let gradient = position.component_div(&Vector3::new(1.0, p * p, q * q));
                let (squared, core) = (position.dot(&gradient), radius * radius);
                let logarithm = if core > 0.0 { (squared / core).ln_1p() } else { squared.ln() };
                (gradient * (-speed * speed / (core + squared)), 0.5 * speed * speed * logarithm)
            }
            Self::MilkyWay { kiloparsec, solar_mass } => {
                let (pull, potential) = milky_way::at(position / kiloparsec);
                let scale = g * solar_mass / kiloparsec;
                (pull * (scale / kiloparsec), potential * scale)
            }
        }
    }
}

/// ln(1 + x) - x / (1 + x), given the `logarithm`.
fn nfw_mass(x: f64, logarithm: f64) -> f64 {
    if x > 0.5 {
        return logarithm - x / (1.0 + x);
    }
    // The two terms cancel. With u = x / (2 + x), the first is 2 atanh u, whose series does not.
    const SERIES: [f64; 11] = {
        let mut series = [0.0; 11];
        let mut k = 0;
        while k < series.len() {
            series[k] = 1.0 / (2 * k + 3) as f64;
            k += 1;
        }
        series
    };
    let u = x / (2.0 + x);
    let rest = SERIES.iter().rev().fold(0.0, |sum, term| sum * (u * u) + term);
    2.0 * u * u * (1.0 / (1.0 + u) + u * rest)
}
