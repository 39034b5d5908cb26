//! The colours that bodies are painted in.

use orrery_core::Species;

use crate::Colour;

const fn rgb(red: f32, green: f32, blue: f32) -> Colour {
    Colour::new(red, green, blue)
}

const GOLD: Colour = rgb(1.0, 0.62, 0.24);
const CREAM: Colour = rgb(1.0, 0.8, 0.55);
const BLUE: Colour = rgb(0.24, 0.5, 1.25);
const ROSE: Colour = rgb(1.0, 0.25, 0.42);
/// The colours of the hottest stars, and of giants.
pub(super) const ICE: Colour = rgb(0.42, 0.68, 1.0);
pub(super) const AMBER: Colour = rgb(1.0, 0.5, 0.2);
pub(super) const YOUNG_HAZE: Colour = rgb(0.17, 0.56, 1.3);
pub(super) const YOUNG_CLUSTER: Colour = rgb(0.32, 0.7, 1.3);
/// Hydrogen's red and blue lines together, and the stars that light them.
pub(super) const NEBULA: Colour = rgb(1.5, 0.17, 0.42);
pub(super) const NEBULA_CORE: Colour = rgb(1.3, 0.45, 0.7);

/// Colours for the bodies of one kind, from the most crowded to the loneliest, evenly spaced in rank.
#[derive(Clone, Copy)]
pub(super) struct Ramp(&'static [Colour]);

impl Ramp {
    /// The middle is bright and old, like the bulge that a real disc has; the outskirts are young.
    pub const DISC: Self = Self(&[
        rgb(1.25, 0.84, 0.44),
        rgb(0.93, 0.72, 0.51),
        rgb(0.66, 0.68, 0.76),
        rgb(0.48, 0.7, 1.11),
        rgb(0.41, 0.74, 1.48),
    ]);
    /// By the logarithm of the age, from ten million years to ten billion.
    pub const AGE: Self =
        Self(&[rgb(4.0, 9.0, 22.0), rgb(1.6, 2.8, 5.0), rgb(1.5, 1.5, 1.5), rgb(1.0, 0.7, 0.38)]);
    pub const BULGE: Self =
        Self(&[rgb(1.28, 0.92, 0.53), rgb(1.2, 0.78, 0.4), rgb(1.04, 0.69, 0.42)]);
    pub const CLUSTER: Self =
        Self(&[rgb(1.0, 0.76, 0.48), rgb(1.0, 0.74, 0.5), rgb(0.5, 0.66, 1.05)]);
    pub const GAS: Self = Self(&[rgb(1.0, 0.5, 0.4), ROSE, rgb(0.4, 0.16, 0.8)]);
    /// From the knots of the cosmic web to its voids.
    pub const WEB: Self =
        Self(&[GOLD, rgb(1.0, 0.3, 0.3), rgb(0.3, 0.16, 0.9), rgb(0.1, 0.16, 1.0)]);
    /// Dim, so that stars show through it.
    pub const DARK_MATTER: Self = Self(&[rgb(0.07, 0.04, 0.12), rgb(0.02, 0.016, 0.1)]);
    /// For groups and galaxies, in turn.
    const GROUPS: [Self; 4] = [
        Self(&[rgb(2.2, 1.4, 0.6), rgb(1.3, 0.7, 0.26), rgb(1.0, 0.46, 0.18)]),
        Self(&[rgb(0.7, 1.3, 2.2), rgb(0.28, 0.66, 1.5), rgb(0.18, 0.48, 1.35)]),
        Self(&[rgb(1.0, 0.55, 0.9), rgb(0.7, 0.32, 0.85), rgb(0.5, 0.24, 0.85)]),
        Self(&[rgb(0.4, 0.8, 0.68), rgb(0.2, 0.75, 0.56), rgb(0.14, 0.66, 0.66)]),
    ];

    /// The ramp whose turn is this `number`.
    pub fn numbered(number: usize) -> Self {
        Self::GROUPS[number % Self::GROUPS.len()]
    }

    /// One hue for each species.
    pub fn of_species(species: Species) -> Self {
        match species {
            Species::Gas => Self(&[ROSE, ROSE]),
            Species::Halo => Self::DARK_MATTER,
            Species::Disc => Self::GROUPS[1],
            Species::Bulge => Self::GROUPS[0],
            Species::Stars => Self::CLUSTER,
            Species::BlackHole => Self::GROUPS[3],
        }
    }

    /// The colour a `share` of the way along.
    pub fn at(self, share: f64) -> Colour {
        let place = share.clamp(0.0, 1.0) as f32 * (self.0.len() - 1) as f32;
        let stop = (place as usize).min(self.0.len() - 2);
        self.0[stop].mix(self.0[stop + 1], place - stop as f32)
    }
}

/// The colour of a body that is shown singly: its own if it has a famous `name`, and otherwise by its
/// `place` from the heaviest.
pub(super) fn individual(name: &str, place: usize) -> Colour {
    const IN_TURN: [Colour; 6] =
        [GOLD, BLUE, rgb(1.0, 0.25, 0.22), rgb(0.3, 1.0, 0.7), rgb(0.75, 0.4, 1.0), CREAM];
    match name.to_lowercase().as_str() {
        "sun" => GOLD,
        "mercury" | "moon" => rgb(0.8, 0.75, 0.72),
        "venus" => rgb(1.0, 0.85, 0.5),
        "earth" => rgb(0.2, 0.55, 1.1),
        "mars" => rgb(1.0, 0.3, 0.14),
        "jupiter" => rgb(1.0, 0.62, 0.4),
        "saturn" => rgb(1.0, 0.82, 0.42),
        "uranus" => rgb(0.4, 0.95, 1.0),
        "neptune" => rgb(0.22, 0.38, 1.25),
        _ => IN_TURN[place % IN_TURN.len()],
    }
}
