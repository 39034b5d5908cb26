//! Dealing the bins along the curve out to the ranks, so that steps of every length keep all busy.

/// How many levels of steps, from the shortest, are told apart.
pub(super) const LEVELS: usize = 12;

/// What a body costs at every step as a source, in pairs.
const SOURCE_COST: f64 = 120.0;
/// The most bodies that a rank is given for the sake of speed, over the mean.
const FULLEST: f64 = 1.1;
/// The most classes of bins. A rank gets one stretch of the curve in each.
const CLASSES: usize = 3;
/// The share of the time that the surface of one more stretch costs.
const STRETCH_COST: f64 = 0.06;

/// What some bodies cost: the work of one force on those of each level, and last their number.
pub(super) type Load = [f64; LEVELS + 1];

fn count(load: &Load) -> f64 {
    load[LEVELS]
}

/// The work in the time of the shortest step.
fn rate(load: &Load) -> f64 {
    load[..LEVELS].iter().rev().fold(0.0, |slower, work| 0.5 * slower + work)
}

/// The rank of each of the `bins`, in the quickest of a few ways to deal them that fits the memory.
///
/// With equal work along one stretch each, the ranks that hold a galaxy's core would take its many
/// short steps alone. So busy bins and quiet ones may be put into classes, which are dealt apart.
pub(super) fn deal(bins: &[Load], ranks: usize) -> Vec<usize> {
    let rates = Vec::from_iter(bins.iter().map(rate));
    let mut by_pace = Vec::from_iter((0..bins.len()).filter(|&bin| count(&bins[bin]) > 0.0));
    // Rounded, so that bins of much the same pace stay in their order along the curve.
    let pace = |&bin: &usize| (2.0 * (rates[bin] / count(&bins[bin])).log2()) as i64;
    by_pace.sort_by_cached_key(pace);
    // A class takes all the bins of a pace. A few busy ones among quiet ones would fall to one rank.
    let paces = Vec::from_iter(by_pace.chunk_by(|a, b| pace(a) == pace(b)));
    let (all_paces, work) = (Vec::from_iter(0..paces.len()), |pace: usize| {
        paces[pace].iter().map(|&bin| rates[bin]).sum()
    });

    let mut best = ((f64::INFINITY, f64::INFINITY), vec![0; bins.len()]);
    for classes in 1..=CLASSES {
        let mut members = vec![Vec::new(); classes];
        cut(&all_paces, classes, work, |pace, class| members[class].extend_from_slice(paces[pace]));
        members.iter_mut().for_each(|class| class.sort_unstable());
        for share_of_work in [1.0, 0.7, 0.4, 0.2, 0.0] {
            let mut owners = vec![0; bins.len()];
            for class in &members {
                let work: f64 = class.iter().map(|&bin| rates[bin]).sum();
                let bodies: f64 = class.iter().map(|&bin| count(&bins[bin])).sum();
                let weight = |bin: usize| {
                    share_of_work * rates[bin] / work
                        + (1.0 - share_of_work) * count(&bins[bin]) / bodies
                };
                cut(class, ranks, weight, |bin, rank| owners[bin] = rank);
            }
            let (fullest, time) = assess(bins, &owners, ranks);
            let score = (fullest.max(FULLEST), time * (1.0 + STRETCH_COST * (classes - 1) as f64));
            if score < best.0 {
                best = (score, owners);
            }
        }
    }
    best.1
}

/// Cuts a list of `bins` into `parts` of equal `weight`, and hands `take` each bin with its part.
fn cut(
    bins: &[usize],
    parts: usize,
    weight: impl Fn(usize) -> f64,
    mut take: impl FnMut(usize, usize),
) {
    let (total, mut before) = (bins.iter().map(|&bin| weight(bin)).sum::<f64>(), 0.0);
    for &bin in bins {
        let middle = (before + 0.5 * weight(bin)) / total;
        take(bin, ((middle * parts as f64) as usize).min(parts - 1));
        before += weight(bin);
    }
}

/// The most bodies on a rank over the mean, and the mean time of a step, which the slowest rank sets.
fn assess(bins: &[Load], owners: &[usize], ranks: usize) -> (f64, f64) {
    let mut loads = vec![Load::default(); ranks];
    for (bin, &owner) in bins.iter().zip(owners) {
        loads[owner].iter_mut().zip(bin).for_each(|(sum, term)| *sum += term);
    }
    let mean = loads.iter().map(count).sum::<f64>() / ranks as f64;
    let slowest = |level: usize| {
        let time = |load: &Load| SOURCE_COST * count(load) + load[..=level].iter().sum::<f64>();
        loads.iter().map(time).fold(0.0, f64::max)
    };
    // Half of the steps end those of the lowest level alone, a quarter those of the next too, and so on.
    let time = (0..LEVELS).rev().map(slowest).reduce(|longer, own| 0.5 * (longer + own));
    (loads.iter().map(count).fold(0.0, f64::max) / mean, time.unwrap_or_default())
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
}
