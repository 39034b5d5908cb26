//! Fifteenth-order collocation at the Gauss-Radau nodes, with an adaptive step (Everhart 1985; Rein
//! and Spiegel 2015).
//!
//! The papers improve one node after another. Here all eight are improved at once, in the lanes of
//! a vector. That takes about one more round, and ends at the same solution.

mod kernel;
mod nodes;
mod solve;
mod sum;

use std::array::from_fn;

use orrery_core::{Bodies, Vec3Array, Vector3};
use serde::{Deserialize, Serialize};

use super::{
    Contact, IntegrationError, Integrator, StepRule, System,
    contact::{Path, Sweep},
    error::explains_stall,
    member::{Halt, Member},
    step_rule::shortest_first_step,
};
use crate::gravity::Kernel;
use kernel::Orbiter;
use nodes::Nodes;
use solve::Solution;
use sum::Sum;

/// A step is taken again if it should have been shorter than this share of itself.
const REJECTED_BELOW: f64 = 0.5;
/// The most that a step grows or shrinks at a time. A longer reach spoils the prediction.
const LARGEST_CHANGE: f64 = 4.0;
/// The shortest step, as a share of the longest so far. An approach that needs less is a collision.
const SHORTEST_STEP: f64 = 1e-17;
/// The share of a step within which a kink in the forces is as good as passed.
const AT_KINK: f64 = 1e-6;
/// The accuracy for what other integrators hand over. Its errors are still far below their own.
const HANDED_OVER_ACCURACY: f64 = 1e-6;
/// The first step, as a share of the shortest time in which a pair could meet.
const FIRST_STEP: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ias15 {
    rule: StepRule,
    bodies: Vec<Orbiter>,
    /// How many of the bodies have mass.
    massive: usize,
    /// `None` if no body is softened.
    kernel: Option<Kernel>,
    /// Whether the first body is held still.
    is_pinned: bool,
    /// Whether contacts are looked for.
    has_radii: bool,
    time: Sum,
    work: Sum,
    /// The next step to try. It is negative when time runs backward.
    step: f64,
    longest: f64,
    /// The step that the bodies' accelerations belong to, and whether it was taken.
    tried: (f64, bool),
    /// The bodies' velocities at the nodes, which only extra forces need.
    #[serde(skip)]
    velocities: Vec<[Nodes; 3]>,
    /// Those forces at the last node.
    #[serde(skip)]
    last_extras: Vec3Array,
    /// Each orbiter's index among the system's bodies, as forces want them.
    #[serde(skip)]
    members: Vec<u32>,
    #[serde(skip)]
    sweep: Sweep,
}

impl Ias15 {
    pub fn new(
        rule: StepRule,
        time: f64,
        direction: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        let (bodies, forces) = (&*system.bodies, &*system.forces);
        let mut new = Self::empty(rule);
        new.fill(system.members(), time);
        for orbiter in &mut new.bodies {
            let reach = forces.kernel.reach() * bodies.softenings()[orbiter.body as usize];
            orbiter.softening = reach * reach;
            new.kernel = new.kernel.or((reach > 0.0).then_some(forces.kernel));
        }
        new.choose_first_step(direction);
        // Outputs within a first step that is far too long would each start from the beginning.
        if matches!(rule, StepRule::Adaptive(_)) && !forces.extras.is_empty() {
            system.refresh(time)?;
            let longest = shortest_first_step(StepRule::DEFAULT_ACCURACY, time, system)?;
            new.step = new.step.clamp(-longest, longest);
        }
        Ok(new)
    }

    /// An integrator for others to hand bodies to, with none yet.
    pub(super) fn for_handing_over() -> Self {
        Self::empty(StepRule::Adaptive(HANDED_OVER_ACCURACY))
    }

    /// Starts anew with these `members` at `time`, by steps of the sign of `direction`.
    pub(super) fn restart(
        &mut self,
        members: impl Iterator<Item = Member> + Clone,
        time: f64,
        direction: f64,
    ) {
        self.fill(members, time);
        self.choose_first_step(direction);
    }

    /// Holds the first body still from now on.
    pub(super) fn pin_first(&mut self) {
        self.is_pinned = true;
    }

    /// The work of the extra forces.
    pub(super) fn work(&self) -> f64 {
        self.work.value
    }

    pub(super) fn add_work(&mut self, work: f64) {
        self.work = self.work.plus(work, 0.0);
    }

    fn empty(rule: StepRule) -> Self {
        Self {
            rule,
            bodies: Vec::new(),
            massive: 0,
            kernel: None,
            is_pinned: false,
            has_radii: false,
            time: Sum::default(),
            work: Sum::default(),
            step: 1.0,
            longest: 0.0,
            tried: (1.0, false),
            velocities: Vec::new(),
            last_extras: Vec3Array::default(),
            members: Vec::new(),
            sweep: Sweep::default(),
        }
    }

    /// Starts anew with these point masses, in the memory that it has.
    fn fill(&mut self, members: impl Iterator<Item = Member> + Clone, time: f64) {
        let orbiter = |Member { body, gm, radius, position, velocity }| Orbiter {
            position: from_fn(|axis| Sum::new(position[axis])),
            velocity: from_fn(|axis| Sum::new(velocity[axis])),
            gm,
            radius,
            body,
            ..Orbiter::default()
        };
        self.bodies.clear();
        self.bodies.extend(members.clone().filter(|member| member.gm > 0.0).map(orbiter));
        self.massive = self.bodies.len();
        self.bodies.extend(members.filter(|member| member.gm == 0.0).map(orbiter));
        self.has_radii = self.bodies.iter().any(|body| body.radius > 0.0);
        self.members.clear();
        (self.time, self.work, self.longest) = (Sum::new(time), Sum::default(), 0.0);
    }

    fn choose_first_step(&mut self, direction: f64) {
        let mut shortest_squared = f64::INFINITY;
        for (place, body) in self.bodies.iter().enumerate() {
            for other in &self.bodies[..self.massive.min(place)] {
                let square = (values(other.position) - values(body.position)).norm_squared()
                    + other.softening.max(body.softening);
                let speed_squared = (values(other.velocity) - values(body.velocity)).norm_squared()
                    + (body.gm + other.gm) / square.sqrt();
                shortest_squared = shortest_squared.min(square / speed_squared);
            }
        }
        self.step = match self.rule {
            StepRule::Fixed(step) => step,
            StepRule::Adaptive(_) if shortest_squared == f64::INFINITY => 1.0,
            StepRule::Adaptive(_) => FIRST_STEP * shortest_squared.sqrt(),
        }
        .copysign(direction);
        self.tried = (self.step, false);
    }

    /// The bodies as they are now, those with mass first.
    pub(super) fn members(&self) -> impl Iterator<Item = Member> {
        self.bodies.iter().map(|&Orbiter { body, gm, radius, position, velocity, .. }| Member {
            body,
            gm,
            radius,
            position: values(position),
            velocity: values(velocity),
        })
    }

    /// Takes one step of at most `limit`, and returns it. Extra forces come from the `system`.
    pub(super) fn advance(
        &mut self,
        limit: f64,
        mut system: Option<&mut System<'_>>,
    ) -> Result<f64, Halt> {
        let limit = system.as_ref().map_or(limit, |system| self.up_to_kink(limit, system));
        loop {
            let step = if self.step.abs() < limit.abs() { self.step } else { limit };
            let solution = self.solve(step, system.as_deref_mut()).map_err(Halt::Error)?;
            let (change, neediest) = match (self.rule, &solution) {
                (StepRule::Fixed(_), Some(_)) => (self.step / step, 0),
                (StepRule::Fixed(_), None) => {
                    return Err(Halt::Error(IntegrationError::StepTooLong(self.time.value)));
                }
                (StepRule::Adaptive(accuracy), Some(solution)) => {
                    let change = (accuracy * accuracy / solution.error_squared).powf(1.0 / 14.0);
                    (change.clamp(LARGEST_CHANGE.recip(), LARGEST_CHANGE), solution.neediest)
                }
                (StepRule::Adaptive(_), None) => (LARGEST_CHANGE.recip(), self.most_pulled()),
            };
            if let StepRule::Adaptive(_) = self.rule {
                self.step = step * change;
            }
            match solution {
                Some(solution) if change >= REJECTED_BELOW => {
                    return self.accept(step, &solution).map(|()| step);
                }
                _ if self.step.is_normal() && self.step.abs() > SHORTEST_STEP * self.longest => {}
                _ => return Err(self.stall(neediest)),
            }
        }
    }

    /// The `step`, cut short where a field's growth begins or ends, as no polynomial fits across that.
    #[inline]
    fn up_to_kink(&self, step: f64, system: &System<'_>) -> f64 {
        let growths = system.forces.extras.fields.iter().filter_map(|field| field.growth);
        let kinks = growths.flat_map(|growth| [growth.start, growth.end]);
        let is_adaptive = matches!(self.rule, StepRule::Adaptive(_));
        let ways = kinks.filter(|_| is_adaptive).map(|kink| kink - self.time.value);
        ways.fold(step, |step, way| if (AT_KINK..1.0).contains(&(way / step)) { way } else { step })
    }

    fn accept(&mut self, step: f64, solution: &Solution) -> Result<(), Halt> {
        if self.has_radii {
            let paths = self.bodies.iter().map(|body| Path {
                body: body.body as usize,
                radius: body.radius,
                is_massive: body.gm > 0.0,
                positions: [body.position, body.next_position].map(values),
                velocities: [body.velocity, body.next_velocity].map(values),
            });
            if let Some(contact) = self.sweep.first_contact(self.time.value, step, paths) {
                // So that `next_time` still lies beyond the contact.
                self.step = step;
                return Err(Halt::Contact(contact));
            }
        }
        if self.step.abs() < SHORTEST_STEP * self.longest && self.step.abs() < step.abs() {
            return Err(self.stall(solution.neediest));
        }
        for body in &mut self.bodies {
            (body.position, body.velocity) = (body.next_position, body.next_velocity);
        }
        self.time = self.time.plus(step, 0.0);
        self.add_work(solution.work);
        self.longest = self.longest.max(step.abs());
        self.tried = (step, true);
        Ok(())
    }

    /// The place of the body that the others pull on hardest.
    fn most_pulled(&self) -> usize {
        let per_scale = |place: &usize| self.bodies[*place].per_scale;
        (0..self.bodies.len()).min_by(|a, b| per_scale(a).total_cmp(&per_scale(b))).unwrap_or(0)
    }

    /// Goes on for exactly this `duration`.
    pub(super) fn run_for(
        &mut self,
        duration: f64,
        mut system: Option<&mut System<'_>>,
    ) -> Result<(), Halt> {
        let mut left = Sum::new(duration);
        while left.value != 0.0 {
            let step = self.advance(left.value, system.as_deref_mut())?;
            left = if step == left.value { Sum::default() } else { left.plus(-step, 0.0) };
        }
        Ok(())
    }

    /// The halt for the body in this `place`, which no step is short enough for.
    fn stall(&self, place: usize) -> Halt {
        let body = &self.bodies[place];
        let distance = |other: &&Orbiter| (values(other.position) - values(body.position)).norm();
        let others = self.bodies[..self.massive].iter().filter(|other| other.body != body.body);
        let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let nearest =
            nearest.filter(|other| explains_stall(body.gm + other.gm, distance(other), self.step));
        let other = nearest.map(|other| other.body as usize);
        Halt::Stall { body: body.body as usize, other, time: self.time.value }
    }
}

fn values(sums: [Sum; 3]) -> Vector3<f64> {
    sums.map(|sum| sum.value).into()
}

impl Integrator for Ias15 {
    fn time(&self) -> f64 {
        self.time.value
    }

    fn next_time(&self) -> f64 {
        self.time.plus(self.step, 0.0).value
    }

    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError> {
        match self.advance(self.step, Some(system)) {
            Ok(_) => Ok(None),
            Err(halt) => halt.explain(system.bodies),
        }
    }

    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError> {
        let mut copy = Self { has_radii: false, ..self.clone() };
        let duration = (time - self.time.value) - self.time.remainder;
        if time != self.time.value
            && let Err(halt) = copy.run_for(duration, Some(system))
        {
            halt.explain(system.bodies)?;
        }
        system.set(copy.members());
        Ok(copy.work.value)
    }

    fn peek(&self, bodies: &Bodies) -> [Vec3Array; 2] {
        Member::arrays(self.members(), bodies.len())
    }

    fn fits(&self, len: usize) -> bool {
        self.bodies.len() == len
            && self.massive <= len
            && self.step.is_normal()
            && self.bodies.iter().all(|orbiter| (orbiter.body as usize) < len)
    }
}
