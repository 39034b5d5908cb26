//! The colours that bodies are painted in.

use crate::Colour;

const fn rgb(red: f32, green: f32, blue: f32) -> Colour {
    Colour::new(red, green, blue)
}

const GOLD: Colour = rgb(1.0, 0.62, 0.24);
const CREAM: Colour = rgb(1.0, 0.8, 0.55);
const BLUE: Colour = rgb(0.24, 0.5, 1.25);
const ROSE: Colour = rgb(1.0, 0.25, 0.42);
/// The colour of the hottest stars.
pub(super) const ICE: Colour = rgb(0.42, 0.68, 1.0);

/// Colours for the bodies of one kind, from the most crowded to the loneliest, evenly spaced in rank.
#[derive(Clone, Copy)]
pub(super) struct Ramp(&'static [Colour]);

impl Ramp {
    /// The middle is bright and old, like the bulge that a real disc has; the outskirts are young.
    pub const DISC: Self = Self(&[
        rgb(2.4, 1.5, 0.56),
        rgb(1.1, 0.84, 0.55),
        rgb(0.55, 0.7, 0.95),
        rgb(0.32, 0.6, 1.15),
        BLUE,
    ]);
    pub const BULGE: Self = Self(&[rgb(1.0, 0.72, 0.38), GOLD]);
    pub const CLUSTER: Self = Self(&[CREAM, rgb(1.0, 0.7, 0.38), rgb(1.0, 0.64, 0.38)]);
    pub const GAS: Self = Self(&[rgb(1.0, 0.5, 0.4), ROSE, rgb(0.4, 0.16, 0.8)]);
    /// Dim, so that stars show through it.
    pub const DARK_MATTER: Self = Self(&[rgb(0.07, 0.04, 0.12), rgb(0.02, 0.016, 0.1)]);
    /// For groups, in turn.
    pub const GROUPS: [Self; 4] = [
        Self(&[rgb(2.2, 1.4, 0.6), rgb(1.3, 0.7, 0.26), rgb(0.7, 0.34, 0.15)]),
        Self(&[rgb(0.5, 0.85, 1.5), rgb(0.24, 0.54, 1.3), rgb(0.15, 0.38, 1.15)]),
        Self(&[rgb(1.0, 0.55, 0.9), rgb(0.7, 0.32, 0.85), rgb(0.5, 0.24, 0.85)]),
        Self(&[rgb(0.4, 0.8, 0.68), rgb(0.2, 0.75, 0.56), rgb(0.14, 0.66, 0.66)]),
    ];

    /// The colour a `share` of the way along.
    pub fn at(self, share: f32) -> Colour {
        let place = share * (self.0.len() - 1) as f32;
        let stop = (place as usize).min(self.0.len() - 2);
        self.0[stop].mix(self.0[stop + 1], place - stop as f32)
    }
}

/// The colours of a few bodies, from the heaviest, in turn.
pub(super) const INDIVIDUALS: [Colour; 6] =
    [GOLD, BLUE, rgb(1.0, 0.32, 0.16), ICE, CREAM, rgb(0.3, 1.0, 0.8)];
