//! Telling separate systems apart where no groups do, as in a file that holds two galaxies.

use std::collections::HashMap;

use crate::{
    Bodies, Species, Vector3,
    analysis::{Centre, Part, Population, friends_of_friends},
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
    /// The systems among `bodies`, if there are several dense cores that lie well apart. Each body
    /// goes to the core that pulls hardest on it.
    pub fn find(bodies: &Bodies) -> Option<Self> {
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
        let cores = loop {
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
        let number = |at: Vector3<f64>| {
            let pulls =
                cores.iter().map(|core| core.mass() / (at - place(core.centre())).norm_squared());
            pulls.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, number)| number)
        };
        let numbers = bodies.ids().iter().copied().zip(bodies.positions().iter().map(number));
        Some(Self { count: cores.len(), numbers: numbers.collect() })
    }

    /// Makes each system a group of `bodies`.
    pub fn regroup(&self, bodies: &mut Bodies) {
        let numbers =
            Vec::from_iter(bodies.ids().iter().map(|id| *self.numbers.get(id).unwrap_or(&0)));
        bodies.groups_mut().copy_from_slice(&numbers);
    }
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
