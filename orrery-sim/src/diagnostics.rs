//! The quantities that a run should conserve, and how well it does.

use orrery_core::{Bodies, Vector3};
use serde::{Deserialize, Serialize};

use crate::{gravity::ForceErrors, ranks::Ranks};

/// The state of a simulation's books at one time: a row of `diagnostics.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// The time.
    pub time: f64,
    /// The steps taken so far.
    pub steps: u64,
    /// The kinetic energy.
    pub kinetic_energy: f64,
    /// The potential energy, with softening, and with that in external fields.
    pub potential_energy: f64,
    /// Their sum.
    pub total_energy: f64,
    /// The size of the change of the total energy, less the `work` and the `lost_energy`, over the
    /// larger of |E| and the kinetic energy at the start. Where tracers move in steady fields alone,
    /// or round a single body, it is that of the tracers, each counted as a unit mass.
    pub energy_error: f64,
    /// The momentum along x.
    pub momentum_x: f64,
    /// The momentum along y.
    pub momentum_y: f64,
    /// The momentum along z.
    pub momentum_z: f64,
    /// The angular momentum about the x axis.
    pub angular_momentum_x: f64,
    /// The angular momentum about the y axis.
    pub angular_momentum_y: f64,
    /// The angular momentum about the z axis.
    pub angular_momentum_z: f64,
    /// The kinetic energy about the centre of mass over the size of the bodies' own potential
    /// energy: 1/2 in isolated equilibrium, and 0 where there is no such energy.
    pub virial_ratio: f64,
    /// The median relative force error on a sample of the bodies.
    pub force_error_median: f64,
    /// The 99th percentile of that error.
    pub force_error_p99: f64,
    /// The number of bodies.
    pub count: usize,
    /// The energy that changing fields and forces with no potential have given the bodies.
    pub work: f64,
    /// The energy that mergers and escapes have taken.
    pub lost_energy: f64,
}

/// What the energy should be.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Budget {
    at_start: f64,
    /// What a miss is measured against.
    pub scale: f64,
    pub work: f64,
    pub lost: f64,
    /// The bodies' own binding energy at the start, if they are point masses in a field.
    #[serde(default)]
    pub binding: f64,
}

impl Budget {
    pub fn open(start: &Totals) -> Self {
        let at_start = start.energy();
        Self { at_start, scale: at_start.abs().max(start.kinetic), ..Self::default() }
    }
}

/// The sums over bodies that [`Diagnostics`] are made from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    count: usize,
    mass: f64,
    kinetic: f64,
    potential: f64,
    /// The potential energy in everything but the bodies' own gravity.
    outside: f64,
    momentum: [f64; 3],
    angular_momentum: [f64; 3],
}

impl Totals {
    pub fn of(bodies: &Bodies, [potentials, outside]: [&[f64]; 2]) -> Self {
        let (mut momentum, mut angular_momentum) = (Vector3::zeros(), Vector3::zeros());
        let outside = bodies.masses().iter().zip(outside).map(|(mass, own)| mass * own).sum();
        let mut totals = Self { count: bodies.len(), outside, ..Self::default() };
        for (body, potential) in bodies.iter().zip(potentials) {
            totals.mass += body.mass;
            totals.kinetic += 0.5 * body.mass * body.velocity.norm_squared();
            totals.potential += 0.5 * body.mass * potential;
            momentum += body.mass * body.velocity;
            angular_momentum += body.mass * body.position.cross(&body.velocity);
        }
        Self { momentum: momentum.into(), angular_momentum: angular_momentum.into(), ..totals }
    }

    /// The energies of the tracers, as if each had a unit mass, in a `frame` of this velocity.
    pub fn of_tracers(bodies: &Bodies, potentials: [&[f64]; 2], frame: Vector3<f64>) -> Self {
        let mut totals = Self::default();
        for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.mass == 0.0) {
            totals.kinetic += 0.5 * (body.velocity - frame).norm_squared();
            totals.outside += potentials.iter().filter_map(|all| all.get(index)).sum::<f64>();
        }
        totals
    }

    /// Those of every rank's bodies, where these are of one's.
    pub fn among(self, ranks: &Ranks) -> Self {
        let add = |a: [f64; 3], b: [f64; 3]| std::array::from_fn(|axis| a[axis] + b[axis]);
        ranks.reduce(self, |a, b| Self {
            count: a.count + b.count,
            mass: a.mass + b.mass,
            kinetic: a.kinetic + b.kinetic,
            potential: a.potential + b.potential,
            outside: a.outside + b.outside,
            momentum: add(a.momentum, b.momentum),
            angular_momentum: add(a.angular_momentum, b.angular_momentum),
        })
    }

    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential + self.outside
    }

    /// The kinetic energy about the centre of mass.
    fn inner_kinetic(&self) -> f64 {
        let bulk = 0.5 * ratio(Vector3::from(self.momentum).norm_squared(), self.mass);
        (self.kinetic - bulk).max(0.0)
    }

    /// What it would take to part the bodies from each other, or zero if they are not bound.
    pub fn binding(&self) -> f64 {
        (-self.potential - self.inner_kinetic()).max(0.0)
    }

    /// The energy error of tracers with these totals. They may have started at rest where their
    /// potential is zero, so their present motion counts in the scale too.
    pub fn error_of_tracers(&self, budget: &Budget) -> f64 {
        ratio(self.miss(budget), budget.scale.max(self.kinetic))
    }

    fn miss(&self, budget: &Budget) -> f64 {
        ((self.energy() - budget.at_start) - (budget.work - budget.lost)).abs()
    }

    pub fn report(
        &self,
        budget: &Budget,
        time: f64,
        steps: u64,
        errors: ForceErrors,
    ) -> Diagnostics {
        let [momentum_x, momentum_y, momentum_z] = self.momentum;
        let [angular_momentum_x, angular_momentum_y, angular_momentum_z] = self.angular_momentum;
        Diagnostics {
            time,
            steps,
            kinetic_energy: self.kinetic,
            potential_energy: self.potential + self.outside,
            total_energy: self.energy(),
            energy_error: ratio(self.miss(budget), budget.scale),
            momentum_x,
            momentum_y,
            momentum_z,
            angular_momentum_x,
            angular_momentum_y,
            angular_momentum_z,
            virial_ratio: ratio(self.inner_kinetic(), -self.potential),
            force_error_median: errors.median,
            force_error_p99: errors.p99,
            count: self.count,
            work: budget.work,
            lost_energy: budget.lost,
        }
    }
}

fn ratio(above: f64, below: f64) -> f64 {
    if below > 0.0 { above / below } else { 0.0 }
}
