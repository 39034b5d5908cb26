//! Small balls round the targets, where those are few and close together.
//!
//! The bodies with the shortest steps usually are. Only the sources near such a patch need a tree; the
//! others are read once, into its [`Background`](super::background::Background).

use orrery_core::Vector3;
use rayon::prelude::*;

use super::super::{
    Kernel, check::share_of_sample, points::Selection, problem::Problem, survey::Bounds,
};
use crate::ranks::Ranks;

/// Costs for each source, as shares of that of putting it into a tree: of adding it to a background,
/// and of its pair with one target.
const BACKGROUND_COST: f64 = 0.1;
pub const PAIR_COST: f64 = 0.004;
/// With fewer sources for each target, the tree is not what takes the time.
const LEAST_SOURCES_A_TARGET: usize = 8;
/// How many points stand for the sources or the targets while patches are sought.
const SAMPLES: usize = 255;
/// About the most distances of targets that ranks tell each other.
const POOLED: usize = 4096;

pub struct Patch {
    /// The numbers of this rank's targets in it.
    pub targets: Vec<u32>,
    pub centre: Vector3<f64>,
    pub radius: f64,
    /// The distance from the centre within which sources are near.
    pub horizon: f64,
}

/// The patches of a problem, which all ranks agree on, and the targets that are in none.
pub struct Cover {
    pub patches: Vec<Patch>,
    pub strays: Vec<u32>,
}

impl Cover {
    /// A cover that costs less than a tree of all the sources, if one is found.
    pub fn find(problem: &Problem<'_>, tolerance: f64) -> Option<Self> {
        let Problem { ref ranks, survey, all_targets, .. } = *problem;
        let (sources, targets) = (problem.sources(), problem.targets());
        let reach = survey.softenings.high * problem.kernel.reach();
        let is_ever_newtonian = problem.kernel == Kernel::Spline || reach == 0.0;
        if all_targets * LEAST_SOURCES_A_TARGET > survey.massive || !is_ever_newtonian {
            return None;
        }
        let search = Search {
            targets,
            ranks,
            sources: sample(sources.len(), |number| sources.position(number), ranks),
            // The error of a background goes as the sixth power of the radius over the distance.
            ratio: (3.0 / tolerance).powf(1.0 / 6.0),
            reach,
        };
        let (mut patches, mut strays) = (Vec::new(), Vec::from_iter(0..targets.len() as u32));
        let mut cost = 0.0;
        while cost < 0.8 {
            let left = ranks.sum(strays.len());
            if left as f64 * PAIR_COST < 2.0 * BACKGROUND_COST {
                return (!patches.is_empty()).then_some(Self { patches, strays });
            }
            let patch = search.take_patch(&mut strays, left);
            cost += BACKGROUND_COST + search.share_within(patch.centre, patch.horizon);
            patches.push(patch);
        }
        None
    }
}

/// A sample of every rank's points, of which this one has `count`.
fn sample(
    count: usize,
    position: impl Fn(usize) -> Vector3<f64>,
    ranks: &Ranks,
) -> Vec<Vector3<f64>> {
    let own = share_of_sample(count, SAMPLES, ranks).into_iter();
    let own: Vec<[f64; 3]> = own.map(|number| position(number as usize).into()).collect();
    ranks.concat(&own).0.into_iter().map(Vector3::from).collect()
}

struct Search<'a> {
    ranks: &'a Ranks,
    targets: Selection<'a>,
    /// A sample of the sources' positions.
    sources: Vec<Vector3<f64>>,
    ratio: f64,
    /// That of the widest softening.
    reach: f64,
}

impl Search<'_> {
    /// Takes about a quarter or more of the `strays`, from where most of them are. The ranks have
    /// `total` in all.
    fn take_patch(&self, strays: &mut Vec<u32>, total: usize) -> Patch {
        let position = |number: &u32| self.targets.position(*number as usize);
        let middle = self.middle(strays);
        let distance = |number: &u32| (position(number) - middle).norm();
        let distances = strays.par_iter().with_min_len(4096).map(distance).collect();
        let (distances, each) = self.pool(distances, total);
        let count = |radius: f64| distances.partition_point(|&distance| distance <= radius);
        let share = |radius: f64| self.share_within(middle, self.horizon(radius));
        // It grows while the targets that it gains would cost more as strays than its sources do.
        let mut radius = distances[distances.len() / 4];
        loop {
            let wider = distances[count(2.0 * radius) - 1];
            let gained = ((count(wider) - count(radius)) * each) as f64;
            if gained * PAIR_COST <= share(wider) - share(radius) {
                break;
            }
            radius = wider;
        }
        let targets: Vec<u32> =
            strays.extract_if(.., |number| distance(number) <= radius).collect();
        let points = targets.iter().map(position).map(|at| Bounds { low: at, high: at });
        let Bounds { low, high } =
            self.ranks.reduce(points.fold(Bounds::EMPTY, Bounds::join), Bounds::join);
        let centre = low + (high - low) / 2.0;
        let radius =
            targets.iter().map(|number| (position(number) - centre).norm()).fold(0.0, f64::max);
        let radius = self.ranks.reduce(radius, f64::max);
        Patch { targets, centre, radius, horizon: self.horizon(radius) }
    }

    /// The `distances` of all the ranks in rising order, and for how many of the `total` each stands.
    fn pool(&self, mut distances: Vec<f64>, total: usize) -> (Vec<f64>, usize) {
        distances.par_sort_unstable_by(f64::total_cmp);
        if !self.ranks.are_several() {
            return (distances, 1);
        }
        // Counted from the farthest, so that a patch can take in the last of them.
        let each = total.div_ceil(POOLED);
        let (mut pooled, _) =
            self.ranks.concat(&Vec::from_iter(distances.into_iter().rev().step_by(each)));
        pooled.sort_unstable_by(f64::total_cmp);
        (pooled, each)
    }

    /// The target that is nearest the median of a sample of these.
    fn middle(&self, numbers: &[u32]) -> Vector3<f64> {
        let position = |i: usize| self.targets.position(numbers[i] as usize);
        let mut points = sample(numbers.len(), position, self.ranks);
        let half = points.len() / 2;
        let median = Vector3::from_fn(|axis, _| {
            points.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        });
        let distance = |point: &Vector3<f64>| (point - median).norm_squared();
        points.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(median)
    }

    fn horizon(&self, radius: f64) -> f64 {
        (self.ratio * radius).max(radius + self.reach)
    }

    fn share_within(&self, centre: Vector3<f64>, radius: f64) -> f64 {
        let inside =
            self.sources.iter().filter(|&at| (at - centre).norm_squared() <= radius * radius);
        inside.count() as f64 / self.sources.len() as f64
    }
}
