//! A simulation's energy, and how far that is from what it should be.

use orrery_core::Vector3;

use super::{Simulation, SimulationError};
use crate::{
    Diagnostics, Targets,
    diagnostics::{Budget, Totals},
    external::ExternalField,
};

/// How many bodies each [`Diagnostics`] checks against the exact sum.
const CHECKED_BODIES: usize = 200;

impl Simulation {
    /// The kinetic and the potential energy together, with that in external fields.
    pub fn energy(&mut self) -> Result<f64, SimulationError> {
        Ok(self.totals()?.energy())
    }

    /// Energies, momenta and the measured force error, at a cost in proportion to the bodies.
    pub fn diagnostics(&mut self) -> Result<Diagnostics, SimulationError> {
        let (totals, state) = (self.totals()?, &self.state);
        let errors =
            self.forces.gravity.check(&state.bodies, &self.forces.field, CHECKED_BODIES)?;
        let mut row = totals.report(&state.budget, state.time, state.steps, errors);
        if let Some(budget) = &state.tracer_budget
            && let error = self.tracer_totals().error_of_tracers(budget)
            && error > row.energy_error
        {
            row.energy_error = error;
        }
        Ok(row)
    }

    /// What [`Diagnostics::energy_error`] is a share of.
    #[cfg(feature = "hdf5")]
    pub(crate) fn energy_scale(&self) -> f64 {
        self.state.budget.scale
    }

    /// The share of that which binds point masses in a field to each other; zero for any others.
    #[cfg(feature = "hdf5")]
    pub(crate) fn binding_share(&self) -> f64 {
        self.state.budget.binding / self.state.budget.scale.max(f64::MIN_POSITIVE)
    }

    pub(crate) fn has_point_masses(&self) -> bool {
        self.ranks().any(self.bodies().iter().any(|body| body.mass > 0.0 && body.softening == 0.0))
    }

    /// Whether nothing acts on the bodies but their own gravity.
    #[cfg(feature = "hdf5")]
    pub(crate) fn is_isolated(&self) -> bool {
        self.forces.extras.is_empty()
    }

    /// Takes the energy as it is now for what it should be.
    pub(super) fn open_books(&mut self) -> Result<(), SimulationError> {
        let totals = self.totals()?;
        self.state.budget = Budget::open(&totals);
        if !self.settings().fields.is_empty() && self.has_point_masses() {
            self.state.budget.binding = totals.binding();
        }
        if self.do_tracers_keep_their_energy() {
            self.state.tracer_budget = Some(Budget::open(&self.sum_over_tracers()));
        }
        Ok(())
    }

    pub(super) fn totals(&mut self) -> Result<Totals, SimulationError> {
        self.ensure_forces_are_back()?;
        let time = self.state.time;
        let mut system = self.system();
        system.refresh_gravity()?;
        system.evaluate_extras(time, Targets::All)?;
        Ok(Totals::of(self.bodies(), self.potentials()).among(self.ranks()))
    }

    /// Those of the tracers at the last [`totals`](Self::totals), or zeros if they have no budget.
    pub(super) fn tracer_totals(&self) -> Totals {
        self.state.tracer_budget.map_or_else(Totals::default, |_| self.sum_over_tracers())
    }

    /// Whether there are tracers, in a potential that is steady: that of fields, or of one body. The
    /// energy of the bodies with mass then says nothing of the steps.
    fn do_tracers_keep_their_energy(&self) -> bool {
        let (settings, masses) = (self.settings(), self.bodies().masses());
        let massive = self.ranks().sum(masses.iter().filter(|&&mass| mass > 0.0).count());
        let is_steady = match massive {
            0 => {
                !settings.fields.is_empty() && settings.fields.iter().all(ExternalField::is_steady)
            }
            1 => settings.fields.is_empty() && self.count() > 1,
            _ => false,
        };
        is_steady && settings.forces.is_empty()
    }

    fn sum_over_tracers(&self) -> Totals {
        let frame = match self.settings().fields.is_empty() {
            true => self.ranks().centre_of_mass_velocity(self.bodies()),
            false => Vector3::zeros(),
        };
        Totals::of_tracers(self.bodies(), self.potentials(), frame).among(self.ranks())
    }

    /// Each body's potential in the bodies' own gravity, and in all else if there is more.
    fn potentials(&self) -> [&[f64]; 2] {
        let extras = &self.forces.extras;
        [
            &self.forces.field.potentials,
            if extras.is_empty() { &[] } else { &extras.sum.potentials },
        ]
    }
}
