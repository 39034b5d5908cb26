//! Dealing the bins along the curve out to the ranks, so that steps of every length keep all busy.

use std::array;

use super::classes;

/// How many levels of steps, from the shortest, are told apart.
pub(super) const LEVELS: usize = 12;

/// What a body costs at every step as a source, in pairs.
const SOURCE_COST: f64 = 120.0;
/// A step with less than this share of all the work is taken to be done in patches. Its sources cost
/// less then, and its targets more, as each brings its neighbours into a tree.
const PATCHED: f64 = 0.03;
const IN_PATCHES: Costs = Costs { source: 0.15 * SOURCE_COST, work: 4.0 };
/// The most bodies that a rank is given for the sake of speed, over the mean.
const FULLEST: f64 = 1.04;
/// The ways to put bins into classes: the least work of a body in each but the quietest, over the mean.
const CLASSES: [&[f64]; 8] =
    [&[1.0], &[2.0], &[4.0], &[0.6, 2.0], &[1.0, 3.0], &[1.0, 8.0], &[2.0, 16.0], &[0.3, 1.0, 3.0]];
/// The share of the time that the surface of one more stretch costs.
const STRETCH_COST: f64 = 0.05;

/// What some bodies cost: a number for each level, and last how many they are.
pub(super) type Load = [f64; LEVELS + 1];

pub(super) fn count(load: &Load) -> f64 {
    load[LEVELS]
}

pub(super) fn work(load: &Load) -> f64 {
    load[..LEVELS].iter().sum()
}

pub(super) fn add(one: Load, other: &Load) -> Load {
    array::from_fn(|entry| one[entry] + other[entry])
}

/// The factors of the number of bodies and of their work in the time of a step.
#[derive(Clone, Copy)]
struct Costs {
    source: f64,
    work: f64,
}

/// The rank of each of the `bins`, whose loads are the work of one force on the bodies of each level.
/// It is the quickest of a few ways to deal them that fits the memory.
///
/// With equal work along one stretch each, the ranks that hold a galaxy's core would take its many
/// short steps alone. So busy bins and quiet ones may be put into classes, which are dealt apart.
pub(super) fn deal(bins: &[Load], ranks: usize) -> Vec<usize> {
    let bins = &times(bins);
    let total = bins.iter().fold(Load::default(), add);
    let (per_work, per_body) = (1.0 / work(&total), 1.0 / count(&total));
    let stretches = [1.0, 0.7, 0.4, 0.2, 0.0].map(|of_work| {
        let share =
            |bin: &Load| of_work * per_work * work(bin) + (1.0 - of_work) * per_body * count(bin);
        (0, cut(bins.iter().map(share), ranks))
    });
    let in_classes = CLASSES.map(|floors| {
        let is_above = |bin: &Load, floor| per_work * work(bin) > floor * per_body * count(bin);
        let class = |bin: &Load| floors.iter().filter(|&&floor| is_above(bin, floor)).count();
        (floors.len(), classes::deal(bins, &Vec::from_iter(bins.iter().map(class)), ranks))
    });
    let scored = stretches.into_iter().chain(in_classes).map(|(more_stretches, owners)| {
        let slowest = slowest(bins, &owners, ranks);
        let fullest = (count(&slowest) * per_body * ranks as f64).max(FULLEST);
        // Where bins are coarse no way fits, and a few more bodies must not outweigh all else.
        let time = work(&slowest) * (1.0 + STRETCH_COST * more_stretches as f64);
        (time * fullest.powi(16), owners)
    });
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

/// What each of the `bins` adds to the time of a mean step, through those that end each level.
fn times(bins: &[Load]) -> Vec<Load> {
    let up_to_each_level = |mut load: Load| {
        (1..LEVELS).for_each(|level| load[level] += load[level - 1]);
        load
    };
    let total = up_to_each_level(bins.iter().fold(Load::default(), add));
    let costs: [Costs; LEVELS] = array::from_fn(|level| {
        let is_patched = total[level] < PATCHED * total[LEVELS - 1];
        let costs = if is_patched { IN_PATCHES } else { Costs { source: SOURCE_COST, work: 1.0 } };
        // Half of the steps end those of the lowest level alone, a quarter those of the next too.
        let often = 0.5_f64.powi((level + 1).min(LEVELS - 1) as i32);
        Costs { source: often * costs.source, work: often * costs.work }
    });
    let time = |&bin: &Load| {
        let (mut load, bodies) = (up_to_each_level(bin), count(&bin));
        for (time, costs) in load.iter_mut().zip(costs) {
            *time = costs.work * *time + costs.source * bodies;
        }
        load
    };
    bins.iter().map(time).collect()
}

/// The rank of each of some `shares`, which add up to one, if they are cut into equal stretches.
fn cut(shares: impl Iterator<Item = f64>, ranks: usize) -> Vec<usize> {
    let owner = |before: &mut f64, share: f64| {
        *before += share;
        Some((((*before - 0.5 * share) * ranks as f64) as usize).min(ranks - 1))
    };
    shares.scan(0.0, owner).collect()
}

/// The most that any rank has of each entry of the loads.
fn slowest(bins: &[Load], owners: &[usize], ranks: usize) -> Load {
    let mut loads = vec![Load::default(); ranks];
    bins.iter().zip(owners).for_each(|(bin, &owner)| loads[owner] = add(loads[owner], bin));
    array::from_fn(|entry| loads.iter().map(|load| load[entry]).fold(0.0, f64::max))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A bin of 100 bodies, each of which costs this `work` on this `level`.
    fn bin(level: usize, work: f64) -> Load {
        let mut load = Load::default();
        (load[level], load[LEVELS]) = (100.0 * work, 100.0);
        load
    }

    #[test]
    fn equal_bins_are_cut_into_one_stretch_for_each_rank() {
        let expected = Vec::from_iter((0..400).map(|bin| bin / 100));
        assert_eq!(deal(&[bin(0, 1600.0); 400], 4), expected);
    }

    #[test]
    fn a_busy_core_is_shared_by_all_and_nobody_gets_many_more_bodies() {
        for (core, rest) in [(bin(0, 1600.0), bin(5, 1600.0)), (bin(0, 3e4), bin(0, 1600.0))] {
            let is_core = |bin: &usize| (300..380).contains(bin);
            let bins = Vec::from_iter((0..1600).map(|it| if is_core(&it) { core } else { rest }));
            let owners = deal(&bins, 8);
            for rank in 0..8 {
                let own = Vec::from_iter((0..1600).filter(|&bin| owners[bin] == rank));
                let of_core = own.iter().copied().filter(is_core).count();
                assert!(own.len() <= 220 && of_core <= 14, "{} bins, {of_core}", own.len());
            }
        }
    }

    #[test]
    fn unequal_galaxies_leave_all_ranks_even_in_bodies_and_in_steps_of_every_length() {
        let bins = Vec::from_iter((0..4000).map(|place| {
            let peak =
                |at: f64, width: f64| 1.0 / (1.0 + ((f64::from(place) - at) / width).powi(2));
            let depth = peak(900.0, 300.0) + 0.6 * peak(2800.0, 150.0);
            bin((3.0 - 3.0 * depth) as usize, 1000.0 + 2e4 * depth)
        }));
        let (times, ranks) = (times(&bins), 16);
        let (slowest, total) =
            (slowest(&times, &deal(&bins, ranks), ranks), times.iter().fold([0.0; _], add));
        let over_mean = |of: fn(&Load) -> f64| of(&slowest) * ranks as f64 / of(&total);
        // With one stretch each and as many bodies, the slowest takes five times the mean.
        assert!(over_mean(count) < 1.02 && over_mean(work) < 1.1, "{}", over_mean(work));
    }
}
