//! Which bodies' gravity decides whether a part's are bound: those of its own galaxy or cluster.

use std::{collections::BTreeSet, f64::consts::SQRT_2};

use super::Subject;
use crate::{
    Bodies, Units, Vector3,
    analysis::{Centre, Part, bound_bodies},
    gravity::GravityError,
    io::Snapshot,
};

/// Parts share a centre if each one's lies within this share of the other's mass.
const CORE: f64 = 0.25;

/// The middle of a measured part.
pub(super) struct Core {
    group: usize,
    pub centre: Vector3<f64>,
    pub radius: f64,
    velocity: Vector3<f64>,
    /// The root mean square speed of its bodies about that velocity.
    speed: f64,
}

impl Core {
    /// Two galaxies that only pass through each other do so faster than their bodies move in them.
    fn shares_centre_with(&self, other: &Self) -> bool {
        (self.centre - other.centre).norm() < self.radius.min(other.radius)
            && (self.velocity - other.velocity).norm() <= self.speed.max(other.speed)
    }
}

impl Subject {
    pub(super) fn cores(&self, bodies: &Bodies) -> Vec<Core> {
        let core = |&part: &Part| {
            let population = self.population(bodies, part)?;
            let Centre { position, velocity } = population.centre();
            let group = bodies.groups()[*part.indices(bodies).first()?].into();
            let radius = population.lagrangian_radius(CORE);
            let speed = population.shells(&[0.0, radius]).first().map_or(0.0, |ball| {
                let across = SQRT_2 * ball.tangential_dispersion;
                ball.radial_velocity
                    .hypot(ball.rotation)
                    .hypot(ball.radial_dispersion)
                    .hypot(across)
            });
            Some(Core { group, centre: position.into(), radius, velocity: velocity.into(), speed })
        };
        self.parts.iter().filter_map(core).collect()
    }

    /// The systems that these `bodies` of any output form, unless it is a field that holds them.
    pub(super) fn hosts(&self, bodies: &Bodies) -> Option<Hosts> {
        let (models, groups) = (self.models.as_ref()?, count_groups(bodies));
        let model = |group: usize| models.get(group).copied().flatten();
        let numbers =
            Vec::from_iter((0..groups).map(|group| model(group).map_or(group, |it| groups + it)));
        let is_one = self.is_keplerian || are_alike(&numbers);
        Some(Hosts::of(bodies, numbers, &if is_one { Vec::new() } else { self.cores(bodies) }))
    }

    /// The bodies that the gravity of their own system binds, if that has a meaning.
    #[cfg_attr(not(feature = "plot"), expect(dead_code, reason = "only sheets follow a run"))]
    pub fn bound(&self, snapshot: &Snapshot) -> Option<Result<Bodies, GravityError>> {
        let (bodies, units) = Self::for_gravity(snapshot)?;
        Some(self.hosts(&bodies)?.bound(&bodies, &units))
    }
}

pub(super) fn count_groups(bodies: &Bodies) -> usize {
    bodies.groups().iter().max().map_or(0, |&last| usize::from(last) + 1)
}

fn are_alike(numbers: &[usize]) -> bool {
    numbers.array_windows().all(|[a, b]| a == b)
}

/// For each group, a number that it shares with the rest of its system.
pub(super) struct Hosts {
    numbers: Vec<usize>,
    /// The numbers of the systems that have a measured part.
    measured: BTreeSet<usize>,
}

impl Hosts {
    /// Joins the groups that have the same of these `numbers`, the `cores` that share a centre, and
    /// each small group to a core in which it lies.
    fn of(bodies: &Bodies, mut numbers: Vec<usize>, cores: &[Core]) -> Self {
        for (index, one) in cores.iter().enumerate() {
            for other in &cores[..index] {
                if one.shares_centre_with(other) {
                    let (from, to) = (numbers[one.group], numbers[other.group]);
                    numbers.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
                }
            }
        }
        let measured = BTreeSet::from_iter(cores.iter().map(|core| numbers[core.group]));
        for (position, &group) in bodies.positions().iter().zip(bodies.groups()) {
            if !measured.contains(&numbers[usize::from(group)])
                && let Some(core) =
                    cores.iter().find(|it| (position - it.centre).norm() < it.radius)
            {
                numbers[usize::from(group)] = numbers[core.group];
            }
        }
        Self { numbers, measured }
    }

    /// Whether all the bodies are one system.
    pub fn is_one(&self) -> bool {
        self.measured.is_empty() || are_alike(&self.numbers)
    }

    /// The `bodies` that the gravity of their own system binds.
    pub fn bound(&self, bodies: &Bodies, units: &Units) -> Result<Bodies, GravityError> {
        if self.is_one() {
            return bound_by_all(bodies, units);
        }
        let mut bound = Bodies::default();
        for number in &self.measured {
            let belongs =
                |&i: &usize| self.numbers.get(usize::from(bodies.groups()[i])) == Some(number);
            let members = bodies.select(&Vec::from_iter((0..bodies.len()).filter(belongs)));
            bound.append(bound_by_all(&members, units)?);
        }
        Ok(bound)
    }
}

pub(super) fn bound_by_all(bodies: &Bodies, units: &Units) -> Result<Bodies, GravityError> {
    Ok(bodies.select(&bound_bodies(bodies, Part::All, units)?))
}
