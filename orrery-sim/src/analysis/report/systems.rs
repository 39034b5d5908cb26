//! Telling separate systems apart where no groups do, as in a file that holds two galaxies.

use std::collections::HashMap;

use super::Subject;
use crate::{
    Bodies, Species, Vector3,
    analysis::{Centre, Part, Population, bound_bodies, friends_of_friends},
    io::Snapshot,
};

/// The bodies that are searched.
const SAMPLE: usize = 4096;
/// The least share of them in a system's core.
const LEAST_SHARE: f64 = 0.08;
const FEWEST_BODIES: usize = 32;
/// The least distance between two cores, over the sum of their half-mass radii.
const APART: f64 = 3.0;

/// The system to which each id belonged when the systems were found.
pub(super) struct Systems {
    pub count: usize,
    numbers: HashMap<u64, u16>,
}

impl Systems {
    /// The systems in a `snapshot`, if there are several dense cores that lie well apart and are bound.
    /// Each body goes to the core that pulls hardest on it.
    pub fn find(snapshot: &Snapshot) -> Option<Self> {
        let bodies = &snapshot.bodies;
        // Haloes overlap long before the galaxies in them do.
        let mut searched =
            Vec::from_iter((0..bodies.len()).filter(|&i| bodies.species()[i] != Species::Halo));
        if searched.len() < SAMPLE.min(bodies.len() / 20) {
            searched = Part::All.indices(bodies);
        }
        let stride = (searched.len() / SAMPLE) | 1;
        let mut sample = bodies.select(&Vec::from_iter(searched.into_iter().step_by(stride)));
        sample.masses_mut().fill(1.0);

        let fewest = FEWEST_BODIES.max((LEAST_SHARE * sample.len() as f64) as usize);
        let mut length = 0.1 * Population::of(&sample, Part::All)?.lagrangian_radius(0.9);
        let shortest = 1e-4 * length;
        let mut cores = loop {
            let clumps = friends_of_friends(sample.positions(), length, fewest);
            let core = |clump: &Vec<usize>| Population::of(&sample.select(clump), Part::All);
            let cores = Vec::from_iter(clumps.iter().filter_map(core));
            if cores.len() > 1 && are_apart(&cores) {
                break cores;
            } else if cores.is_empty() || length <= shortest {
                return None;
            }
            length *= 0.7;
        };
        // Tidal tails have clumps too. Where G is unknown, nothing tells those from systems.
        if let Some((bodies, units)) = Subject::for_gravity(snapshot) {
            let numbers = Vec::from_iter(numbers(&bodies, &cores));
            let is_bound = |number: &u16| {
                let members = Vec::from_iter((0..bodies.len()).filter(|&i| numbers[i] == *number));
                let bound = bound_bodies(&bodies.select(&members), Part::All, &units);
                bound.ok().is_none_or(|bound| bound.len() >= FEWEST_BODIES)
            };
            let bound = cores.into_iter().zip(0..).filter(|(_, number)| is_bound(number));
            cores = bound.map(|(core, _)| core).collect();
        }
        let numbers = bodies.ids().iter().copied().zip(numbers(bodies, &cores));
        (cores.len() > 1).then(|| Self { count: cores.len(), numbers: numbers.collect() })
    }

    /// Makes each system a group of `bodies`.
    pub fn regroup(&self, bodies: &mut Bodies) {
        let numbers =
            Vec::from_iter(bodies.ids().iter().map(|id| *self.numbers.get(id).unwrap_or(&0)));
        bodies.groups_mut().copy_from_slice(&numbers);
    }
}

/// For each of the `bodies`, which of the `cores` pulls hardest on it.
fn numbers(bodies: &Bodies, cores: &[Population]) -> impl Iterator<Item = u16> {
    bodies.positions().iter().map(|at| {
        let pulls =
            cores.iter().map(|core| core.mass() / (at - place(core.centre())).norm_squared());
        pulls.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, number)| number)
    })
}

fn are_apart(cores: &[Population]) -> bool {
    let mut pairs =
        cores.iter().enumerate().flat_map(|(i, a)| cores[..i].iter().map(move |b| (a, b)));
    pairs.all(|(a, b)| {
        let sizes = a.lagrangian_radius(0.5) + b.lagrangian_radius(0.5);
        (place(a.centre()) - place(b.centre())).norm() > APART * sizes
    })
}

fn place(centre: Centre) -> Vector3<f64> {
    centre.position.into()
}
