//! The bound on a run's energy error.

use super::RunError;
use crate::{
    Diagnostics, IntegratorKind, Simulation,
    scene::{Scene, SceneError},
};

/// The energy error at which the run of this `scene` stops.
pub fn bound(scene: &Scene, simulation: &Simulation) -> Result<f64, SceneError> {
    match scene.time.max_energy_error {
        None => Ok(simulation.choice().integrator.energy_bound()),
        Some(bound) if bound > 0.0 => Ok(bound),
        Some(_) => Err(SceneError::key("time.max_energy_error", "this must be above zero")),
    }
}

/// The error that stops a run whose diagnostics have come to this `row`, if that passes the `bound`.
pub fn breach(row: &Diagnostics, bound: f64, simulation: &Simulation) -> Option<RunError> {
    let (error, time) = (row.energy_error, row.time);
    // Outside forces can give the bodies far more energy than they had, and errors in proportion.
    let gained = match simulation.is_isolated() {
        true => 0.0,
        false => row.kinetic_energy.max(row.work.abs()) / simulation.energy_scale(),
    };
    (error > bound * gained.max(1.0) || error.is_nan()).then(|| RunError::EnergyError {
        error,
        bound,
        time,
        cause: likely_cause(simulation),
    })
}

fn likely_cause(simulation: &Simulation) -> &'static str {
    let has_point_masses = simulation.bodies().iter().any(|b| b.mass > 0.0 && b.softening == 0.0);
    let has_point_masses = simulation.ranks().any(has_point_masses);
    match simulation.choice().integrator {
        _ if simulation.settings().step.is_some() => {
            "the fixed step is probably too long: lower `time.step`, or leave it out"
        }
        IntegratorKind::Ias15 if !simulation.is_isolated() => {
            "a body probably passed through a field's centre, or all but hit another: give the field a core, or the bodies radii"
        }
        IntegratorKind::WisdomHolman if !simulation.is_isolated() => {
            "the fields or forces are probably too strong for the step: lower `time.accuracy`, or use ias15"
        }
        IntegratorKind::Ias15 => {
            "two bodies probably all but collided: give them radii, or a `gravity.softening`"
        }
        IntegratorKind::WisdomHolman => {
            "the planets have probably scattered each other: lower `time.accuracy`, or use ias15"
        }
        IntegratorKind::Hermite => "the steps are probably too long: lower `time.accuracy`",
        _ if has_point_masses => {
            "point masses probably passed close by each other: use ias15 or hermite, or set `gravity.softening`"
        }
        _ => {
            "the steps are probably too long: lower `time.accuracy`, and if that fails `gravity.tolerance`"
        }
    }
}
