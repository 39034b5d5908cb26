//! Swarms of tracers on Kepler orbits.

use std::f64::consts::TAU;

use super::{
    ModelError,
    draws::{Draws, tracers},
    error::drawable,
};
use crate::{
    Bodies, Units,
    elements::{Apse, Orbit, Phase, Size},
    ranks::Ranks,
};

/// Massless tracers whose orbital elements are each spread evenly between two values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Belt {
    count: usize,
    ends: [Orbit; 2],
}

impl Belt {
    /// `count` tracers between two semi-major axes, with eccentricities and inclinations (in radians)
    /// from zero up to those given, and in every phase.
    pub fn new(
        [inner, outer]: [f64; 2],
        eccentricity: f64,
        inclination: f64,
        count: usize,
    ) -> Self {
        let low =
            Orbit { phase: Phase::MeanAnomaly(0.0), ..Orbit::new(Size::SemiMajorAxis(inner), 0.0) };
        let (size, apse, phase) =
            (Size::SemiMajorAxis(outer), Apse::Argument(TAU), Phase::MeanAnomaly(TAU));
        Self::between(low, Orbit { size, eccentricity, inclination, node: TAU, apse, phase }, count)
    }

    /// `count` tracers whose elements lie between those of two orbits, which are stated by the same
    /// kinds of element.
    pub fn between(low: Orbit, high: Orbit, count: usize) -> Self {
        Self { count, ends: [low, high] }
    }

    /// Draws the tracers, about a `mass` at the origin.
    pub fn sample(&self, mass: f64, units: &Units, seed: u64) -> Result<Bodies, ModelError> {
        self.sample_slice(mass, units, seed, &Ranks::alone())
    }

    /// This rank's slice of the tracers.
    pub(crate) fn sample_slice(
        &self,
        mass: f64,
        units: &Units,
        seed: u64,
        ranks: &Ranks,
    ) -> Result<Bodies, ModelError> {
        drawable(self.count, ranks)?;
        let [mut low, mut high] = self.ends;
        let kinds = |orbit: &Orbit| {
            use std::mem::discriminant;
            (discriminant(&orbit.size), discriminant(&orbit.apse), discriminant(&orbit.phase))
        };
        if kinds(&low) != kinds(&high) {
            return Err(ModelError::UnlikeOrbits);
        }
        // A fault is best reported by a number that was typed, not by one drawn between them.
        self.ends.iter().try_for_each(|end| end.elements(units.g() * mass).map(drop))?;
        let spans = numbers(&mut high).into_iter().zip(numbers(&mut low)).map(|(h, l)| *h - *l);
        let (spans, draws) = (Vec::from_iter(spans), Draws::new(seed, 0));
        tracers(ranks.slice(self.count), |index| {
            let (mut orbit, mut draw) = (low, draws.of(index));
            for (number, span) in numbers(&mut orbit).into_iter().zip(&spans) {
                *number += span * draw.uniform();
            }
            Ok(orbit.elements(units.g() * mass)?.state().into())
        })
    }
}

/// The six numbers of an orbit, whichever elements they are.
fn numbers(orbit: &mut Orbit) -> [&mut f64; 6] {
    let (Size::SemiMajorAxis(size) | Size::Pericentre(size) | Size::Period(size)) = &mut orbit.size;
    let (Apse::Argument(apse) | Apse::Longitude(apse)) = &mut orbit.apse;
    let (Phase::TrueAnomaly(phase)
    | Phase::MeanAnomaly(phase)
    | Phase::TrueLongitude(phase)
    | Phase::MeanLongitude(phase)
    | Phase::SincePericentre(phase)
    | Phase::Approaching(phase)) = &mut orbit.phase;
    [size, &mut orbit.eccentricity, &mut orbit.inclination, &mut orbit.node, apse, phase]
}
