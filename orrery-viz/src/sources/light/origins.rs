//! Where bodies come from, and how crowded it is there.

use orrery_core::{Bodies, Vec3Array, Vec3Span, Vector3};
use orrery_sim::analysis::friends_of_friends;
use rayon::prelude::*;

use crate::{
    kd_order::{Placed, arrange_some},
    kd_tree::{LANES, Tree},
    sources::{
        kin::{families, gather},
        median_point,
        moment::Moment,
        neighbour_sizes, quantile, ranks, sample,
    },
};

/// How many bodies are searched for galaxies, and the share of them that makes one.
const SEARCHED: usize = 4000;
const LEAST_SHARE: usize = 20;
/// How many bodies tell whether a family turns.
const POLLED: usize = 1 << 17;
/// How many bodies of a family are the marks by which its crowding is judged, and the most that are judged.
const MARKS: usize = 1000;
const JUDGED: usize = 1 << 19;
/// Two families are one galaxy if their middles are closer than this share of the larger's radius.
const CONCENTRIC: f64 = 0.4;

/// The middle of some positions, and the distance from it that holds half of them.
pub(in crate::sources) fn extent(positions: Vec3Span<'_>) -> (Vector3<f64>, f64) {
    let middle = median_point(positions.iter());
    (middle, quantile(&mut Vec::from_iter(positions.iter().map(|at| (at - middle).norm())), 0.5))
}

/// The galaxy of each body, numbered from 0. Families that share a middle are one galaxy. If all do,
/// as in a file that has no groups, each body goes with the nearest of the clumps that they form.
pub(in crate::sources) fn galaxies(bodies: &Bodies) -> Vec<usize> {
    let (mut origins, mut known) = (vec![0; bodies.len()], Vec::<(Vector3<f64>, f64)>::new());
    for members in families(bodies) {
        let (middle, radius) = extent(gather(bodies.positions(), &members).span());
        let is_here = |&(other, size): &(Vector3<f64>, f64)| {
            (middle - other).norm() <= CONCENTRIC * radius.max(size)
        };
        let origin = known.iter().position(is_here).unwrap_or_else(|| {
            known.push((middle, radius));
            known.len() - 1
        });
        members.iter().for_each(|&index| origins[index] = origin);
    }
    if known.len() == 1 { by_clump(bodies.positions()) } else { origins }
}

/// For each position, the nearest of the large clumps that they form, the largest first.
pub(super) fn by_clump(positions: Vec3Span<'_>) -> Vec<usize> {
    let sample: Vec3Array = sample(positions, SEARCHED).collect();
    let link = quantile(&mut neighbour_sizes(sample.span()), 0.5);
    let clumps = friends_of_friends(sample.span(), link, sample.len() / LEAST_SHARE + 2);
    let middles =
        Vec::from_iter(clumps.iter().map(|it| extent(gather(sample.span(), it).span()).0));
    let nearest = |at: Vector3<f64>| {
        let distances = middles.iter().map(|middle| (middle - at).norm()).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(clump, _)| clump)
    };
    positions.par_iter().map(nearest).collect()
}

/// From 0 for the most crowded body of a family to 1 for the loneliest, evenly spread. It is judged on a scale
/// that takes in a few per cent of them, so that it follows the shape of a galaxy and not its clumps.
pub(super) fn loneliness(moment: &Moment) -> Vec<f64> {
    let (positions, kin) = (moment.bodies.positions(), moment.kin());
    let mut all = Vec::with_capacity(positions.len());
    for members in kin.families() {
        let marks = members.par_iter().copied().step_by(members.len() / MARKS + 1);
        let marks = Tree::new(arrange_some(positions, marks, LANES));
        // In a large family, one body stands for each small cell of the tree.
        let cell = members.len().div_ceil(JUDGED).next_power_of_two();
        let place = |&index: &usize| Placed { at: positions.at(index).into(), index };
        let judged: Vec<_> = members.par_iter().step_by(cell).map(place).collect();
        let shares = rank_shares(&marks.sums_of_squares(&judged));
        all.par_extend((0..members.len()).into_par_iter().map(|place| shares[place / cell]));
    }
    kin.by_body(&all)
}

/// Each value's place among the others, from 0 to 1.
pub(super) fn rank_shares(values: &[f64]) -> Vec<f64> {
    ranks(values).into_iter().map(|rank| (rank as f64 + 0.5) / values.len() as f64).collect()
}

/// Whether most of these bodies go the same way round their middle.
pub(super) fn is_spinning(bodies: &Bodies, members: &[usize]) -> bool {
    let members = &Vec::from_iter(members.iter().copied().step_by(members.len() / POLLED + 1));
    let [positions, velocities] =
        [bodies.positions(), bodies.velocities()].map(|vectors| gather(vectors, members));
    let [middle, drift] = [&positions, &velocities].map(|it| median_point(it.span().iter()));
    let axis = |i| (positions.at(i) - middle).cross(&(velocities.at(i) - drift)).try_normalize(0.0);
    (0..members.len()).filter_map(axis).sum::<Vector3<f64>>().norm() > 0.7 * members.len() as f64
}
