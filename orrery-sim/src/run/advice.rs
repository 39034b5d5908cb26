//! What a run is told that may not be what was meant.

use crate::{
    Dimension, IntegratorKind, Simulation,
    elements::{self, Elements, Frame},
};

/// The orbits of the innermost planet from which a run under `ias15` is a wait.
const MANY_ORBITS: f64 = 1e5;
/// The least share of the mass that makes a body a star among planets.
const STAR_SHARE: f64 = 0.99;

/// A notice if the `end` may have been meant as a duration.
pub(super) fn runs_backward(simulation: &Simulation, end: f64) -> Option<String> {
    let start = simulation.time();
    (0.0 < end && end < start).then(|| {
        let [later, start, end] =
            [start + end, start, end].map(|time| simulation.units().spell(time, Dimension::TIME, 6).unwrap_or_else(|| time.to_string()));
        format!("the run goes backward, from {start} to {end}; to go on for that long, set `time.end` to {later}")
    })
}

/// A notice if `auto` has given planets to `ias15` for a `duration` that suits `wisdom-holman`. It may not
/// choose by the duration itself, since a run must have the same bits however far it goes.
pub(super) fn quicker_integrator(simulation: &Simulation, duration: f64) -> Option<String> {
    let (choice, bodies) = (simulation.choice(), simulation.bodies());
    let is_open = choice.integrator == IntegratorKind::Ias15 && choice.reason.is_some();
    if !is_open || !simulation.is_isolated() {
        return None;
    }
    let star = elements::heaviest(bodies);
    let star = star.filter(|&star| bodies.masses()[star] > STAR_SHARE * bodies.total_mass())?;
    let orbits = elements::of_bodies(bodies, star, Frame::Heliocentric, simulation.units().g());
    let shortest = orbits.iter().flatten().filter_map(Elements::period).reduce(f64::min)?;
    let turns = duration.abs() / shortest;
    (turns > MANY_ORBITS).then(|| {
        format!(
            "the run is {turns:.0e} orbits long; unless planets scatter or have moons, --set time.integrator=wisdom-holman does it about 15 times as fast"
        )
    })
}
