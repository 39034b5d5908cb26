//! The bound on a run's energy error.

use super::RunError;
use crate::{
    Diagnostics, IntegratorKind, Simulation,
    scene::{Scene, SceneError},
};

/// The energy error at which the run of this `scene` stops.
pub fn bound(scene: &Scene, simulation: &Simulation) -> Result<f64, SceneError> {
    match scene.time.max_energy_error {
        None => Ok(default_bound(simulation)),
        Some(bound) if bound > 0.0 => Ok(bound),
        Some(_) => Err(SceneError::key("time.max_energy_error", "this must be above zero")),
    }
}

/// A cluster's orbit in a galaxy has far more energy than the cluster, and would hide the close passes
/// that a smooth integrator gets wrong.
fn default_bound(simulation: &Simulation) -> f64 {
    const SHARE_OF_BINDING: f64 = 0.1;
    const ABOVE_ROUNDING: f64 = 1e-10;
    let (integrator, binding) = (simulation.choice().integrator, simulation.binding_share());
    match binding > 0.0 && !integrator.sums_exactly() {
        true => {
            let power_of_ten = 10_f64.powi((SHARE_OF_BINDING * binding).log10().round() as i32);
            power_of_ten.clamp(ABOVE_ROUNDING, integrator.energy_bound())
        }
        false => integrator.energy_bound(),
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
    let has_point_masses = simulation.has_point_masses();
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
