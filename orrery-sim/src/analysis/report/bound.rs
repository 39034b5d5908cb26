//! Which bodies' gravity decides whether a part's are bound: those of its own galaxy or cluster.

use std::collections::BTreeSet;

use super::Subject;
use crate::{
    Bodies, Units, Vector3,
    analysis::{Centre, Part, bound_bodies},
    gravity::GravityError,
};

/// Parts share a centre if each one's lies within this share of the other's mass.
const CORE: f64 = 0.25;

/// A measured part, as it starts.
pub(super) struct Core {
    group: usize,
    pub centre: Vector3<f64>,
    pub radius: f64,
}

impl Subject {
    pub(super) fn cores(&self, bodies: &Bodies) -> Vec<Core> {
        let core = |&part: &Part| {
            let population = self.population(bodies, part)?;
            let Centre { position, .. } = population.centre();
            let group = bodies.groups()[*part.indices(bodies).first()?].into();
            Some(Core {
                group,
                centre: position.into(),
                radius: population.lagrangian_radius(CORE),
            })
        };
        self.parts.iter().filter_map(core).collect()
    }
}

/// For each group, a number that it shares with the rest of its system.
#[derive(Default)]
pub(super) struct Hosts {
    numbers: Vec<usize>,
    /// The numbers of the systems that have a measured part.
    measured: BTreeSet<usize>,
}

impl Hosts {
    /// Joins the groups that have the same of these `numbers`, the `cores` that share a centre, and
    /// each small group to a core in which it lies.
    pub fn of(bodies: &Bodies, mut numbers: Vec<usize>, cores: &[Core]) -> Self {
        for (index, one) in cores.iter().enumerate() {
            for other in &cores[..index] {
                if (one.centre - other.centre).norm() < one.radius.min(other.radius) {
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
        self.measured.is_empty() || self.numbers.array_windows().all(|[a, b]| a == b)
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
