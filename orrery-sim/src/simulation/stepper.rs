//! Going a counted number of steps at a time.

use std::ops::ControlFlow;

use super::{Simulation, SimulationError, Step, advance::Arrival};

/// A [`Simulation`] that takes whole steps, and works out its bodies only when they are looked at.
///
/// A look can cost as much as 60 steps, which a loop of single steps should not pay each time round.
///
/// ```
/// use orrery_sim::{Simulation, Stepper, scene::Scene};
/// use std::ops::ControlFlow::Continue;
///
/// let setup = Scene::open("solar-system", &["time.step=4"])?.build()?;
/// let start = || Simulation::new(setup.bodies.clone(), setup.units, setup.settings.clone());
/// let (mut stepper, mut other) = (Stepper::new(start()?), start()?);
/// for _ in 0..25 {
///     stepper.step(1, |_| Continue(()))?;
/// }
/// other.advance_to(100.0)?;
/// assert_eq!(stepper.look()?.bodies(), other.bodies());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stepper {
    simulation: Simulation,
    is_ahead_of_bodies: bool,
}

impl Stepper {
    /// Takes over a `simulation`.
    pub fn new(simulation: Simulation) -> Self {
        Self { simulation, is_ahead_of_bodies: false }
    }

    /// The time that has been reached.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }

    /// The [steps](Simulation::steps) taken so far.
    pub fn steps(&self) -> u64 {
        self.simulation.steps()
    }

    /// The number of bodies.
    pub fn count(&self) -> usize {
        self.simulation.bodies().len()
    }

    /// Takes `count` steps, backward in time if that is negative. `watch` is as for
    /// [`Simulation::advance_watching`].
    pub fn step(
        &mut self,
        count: i64,
        mut watch: impl FnMut(&Step<'_>) -> ControlFlow<()> + Send,
    ) -> Result<(), SimulationError> {
        if count == 0 {
            return Ok(());
        }
        let direction = count.signum() as f64;
        // A new course starts from the bodies.
        if !self.simulation.is_heading(direction) {
            self.look()?;
        }
        let last = self.steps().saturating_add(count.unsigned_abs());
        self.simulation.travel(direction * f64::MAX, Arrival::Unseen, |step| {
            watch(step)?;
            if step.number() < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        self.is_ahead_of_bodies = true;
        Ok(())
    }

    /// The simulation, with its bodies at [`time`](Self::time).
    pub fn look(&mut self) -> Result<&mut Simulation, SimulationError> {
        if std::mem::take(&mut self.is_ahead_of_bodies) {
            self.simulation.catch_up()?;
        }
        Ok(&mut self.simulation)
    }
}
