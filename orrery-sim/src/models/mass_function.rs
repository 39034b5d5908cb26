//! How the masses of stars are distributed at birth.

use super::{
    error::{Checked, positive, require},
    tables::Histogram,
};

/// An initial mass function: a power law, or several that join. Masses are in solar masses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MassFunction {
    /// The mass up to which each piece holds, and its α in dN/dm ∝ m^-α.
    pieces: &'static [(f64, f64)],
    range: [f64; 2],
}

impl MassFunction {
    /// Kroupa's (2001), from 0.08 to 100 solar masses: α is 1.3 below 0.5 and 2.3 above. Brown
    /// dwarfs, if the range takes them in, have 0.3.
    pub const KROUPA: Self =
        Self { pieces: &[(0.08, 0.3), (0.5, 1.3), (f64::INFINITY, 2.3)], range: [0.08, 100.0] };

    /// Salpeter's (1955), from 0.1 to 100 solar masses: α is 2.35.
    pub const SALPETER: Self = Self { pieces: &[(f64::INFINITY, 2.35)], range: [0.1, 100.0] };

    /// The same function between other masses.
    pub fn between(self, min_mass: f64, max_mass: f64) -> Self {
        Self { range: [min_mass, max_mass], ..self }
    }

    /// The least and the greatest mass.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    pub(super) fn check(&self) -> Checked {
        let [least, most] = self.range;
        positive("min_mass", least)?;
        require("max_mass", most, most > least, "above `min_mass`")
    }

    /// What gives the mass that a share of the stars stay under.
    pub(super) fn quantiles(&self) -> impl Fn(f64) -> f64 + Sync + use<> {
        let (mut from, mut height) = (self.range[0], 1.0);
        let (mut spans, mut weights) = (Vec::new(), Vec::new());
        for &(end, alpha) in self.pieces {
            let (to, power) = (end.min(self.range[1]), 1.0 - alpha);
            if to > from {
                let growth = (to / from).powf(power);
                spans.push((from, growth, power));
                weights.push(height * (growth - 1.0) / power);
                (from, height) = (to, height * growth);
            }
        }
        let stars = Histogram::new(weights);
        move |share| {
            let place = stars.quantile(share);
            let (from, growth, power) = spans[place.index];
            from * (1.0 + place.fraction * (growth - 1.0)).powf(power.recip())
        }
    }
}
