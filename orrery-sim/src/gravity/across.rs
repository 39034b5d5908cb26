//! Gravity between bodies that are on several ranks: what is not the multipole method.

use fearless_simd::Level;
use orrery_core::{Bodies, Units};

use super::{
    Device, Gravity, GravityError, GravitySettings, Method, Plan, Precision,
    pairs::FIELD,
    points::{Point, Pull},
    problem::Problem,
};
use crate::{
    Field,
    ranks::{Domain, Ranks},
};

impl Gravity {
    /// A solver for bodies of which each of the `ranks` has a share. Its calls are then collective,
    /// and concern this rank's bodies and targets, in the gravity of all.
    ///
    /// It is quick only if each rank's bodies lie together, as a [`Simulation`](crate::Simulation)'s do.
    pub fn among(
        units: &Units,
        settings: GravitySettings,
        ranks: &Ranks,
    ) -> Result<Self, GravityError> {
        let device = match settings.device {
            device if !ranks.are_several() => device,
            Device::Gpu => return Err(GravityError::GpuAmongRanks),
            _ => Device::Cpu,
        };
        let mut gravity = Self::new(units, GravitySettings { device, ..settings })?;
        gravity.ranks = ranks.clone();
        Ok(gravity)
    }

    /// As [`field`](Self::field), for `bodies` that are a slice of a list, and so may lie anywhere.
    pub fn field_of_slice(&mut self, bodies: &Bodies) -> Result<Field, GravityError> {
        if !self.ranks.are_several() {
            return self.field(bodies);
        }
        let mut share = bodies.clone();
        let domain = Domain::deal(&mut share, &self.ranks);
        let mut field = self.field(&share)?;
        drop(share);
        domain.routes_home(&self.ranks).move_field(&mut field);
        // Those slices are even, which the caller's need not be.
        self.ranks.routes_to_slices(field.potentials.len(), bodies.len()).move_field(&mut field);
        Ok(field)
    }

    pub(super) fn sum_across(&self, problem: &Problem<'_>, field: &mut Field) {
        let targets = problem.targets();
        let pulls = problem.sum_exactly::<FIELD>(self.level, targets.len(), &|i| targets.at(i));
        problem.store(pulls.into_iter().enumerate(), field);
    }

    /// The work, in pairs, of each target in the last evaluation, if that was measured.
    pub(crate) fn costs(&self) -> impl Iterator<Item = f32> {
        self.fmm.costs()
    }
}

impl Plan {
    /// The same, with the precision of a direct sum among these `ranks`.
    pub(super) fn among(self, ranks: &Ranks) -> Self {
        let is_exact = ranks.are_several() && self.method == Method::Direct;
        if is_exact { Self { precision: Precision::Double, ..self } } else { self }
    }
}

impl Problem<'_> {
    /// The exact field of every rank's sources at each `target(i)`, for `i` below `count`.
    ///
    /// The targets go to the sources. In `f64` it does not matter how far the ranks' parts cancel.
    pub fn sum_exactly<const MODE: u8>(
        &self,
        level: Level,
        count: usize,
        target: &(dyn Fn(usize) -> Point + Sync),
    ) -> Vec<Pull> {
        let sum = |count, target: &(dyn Fn(usize) -> Point + Sync)| match self.sources().len() {
            0 => vec![Pull::default(); count],
            _ => self.with_direct(level, 0.0, |direct| direct.sum::<f64, MODE>(count, target)),
        };
        if !self.ranks.are_several() {
            return sum(count, target);
        }
        let mut pulls = vec![Pull::default(); count];
        self.ranks.ask(
            &Vec::from_iter((0..count).map(|i| target(i).to_numbers())),
            |all, own| {
                let pulls =
                    sum(all.len(), &|i| Point::from_numbers(all[i]).at_home(own.contains(&i)));
                pulls.into_iter().map(Pull::to_numbers).collect()
            },
            |target, pull| pulls[target] += Pull::from_numbers(pull),
        );
        pulls
    }
}
