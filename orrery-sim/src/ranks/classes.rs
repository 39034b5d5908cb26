//! Cutting classes of bins so that each rank gets a stretch of each, and an even share of every load.
//!
//! The cuts are found together: a rank whose stretch of quiet bins happens to be dear gets fewer busy
//! ones. The quietest class makes up the number of bodies.

use std::{array, iter};

use super::balance::{LEVELS, Load, add, count, work};

/// The most classes beside the quietest.
const BUSY: usize = 3;
/// How much more an uneven number of bodies weighs than uneven work.
const WEIGHT_OF_COUNT: f64 = 10.0;

/// How many bins of each class go to the ranks so far.
type Cuts = [usize; 1 + BUSY];

/// The rank of each of the `bins`, which are in these `classes`. Class 0 is the quietest.
pub(super) fn deal(bins: &[Load], classes: &[usize], ranks: usize) -> Vec<usize> {
    let mut sums = [(); _].map(|()| vec![Load::default()]);
    for (bin, &class) in bins.iter().zip(classes) {
        let sums: &mut Vec<Load> = &mut sums[class];
        sums.push(add(sums[sums.len() - 1], bin));
    }
    let search = Search { sums, total: bins.iter().fold(Load::default(), add), ranks };
    let ends = (1..ranks).scan(Cuts::default(), |cuts, rank| {
        *cuts = search.cuts_after(*cuts, rank as f64 / ranks as f64);
        Some(*cuts)
    });
    let (ends, mut seen) = (Vec::from_iter(ends), Cuts::default());
    let owner = |&class: &usize| {
        seen[class] += 1;
        ends.partition_point(|end| end[class] < seen[class])
    };
    classes.iter().map(owner).collect()
}

struct Search {
    /// For each class, the load of every number of its first bins.
    sums: [Vec<Load>; 1 + BUSY],
    total: Load,
    ranks: usize,
}

impl Search {
    /// Cuts, none before the `earlier`, up to which lies about this `share` of every load.
    fn cuts_after(&self, earlier: Cuts, share: f64) -> Cuts {
        let in_proportion = self.sums.each_ref().map(|sums| {
            let goal = share * work(&sums[sums.len() - 1]);
            sums.partition_point(|sum| work(sum) < goal)
        });
        let mut best = self.complete(in_proportion, earlier, share);
        // A search on a grid that grows finer whenever no neighbour is better.
        let mut strides = self.sums.each_ref().map(|sums| sums.len().div_ceil(2 * self.ranks));
        while strides[1..] != [0; BUSY] {
            let (misfit, centre) = best;
            for neighbour in 1..3_usize.pow(BUSY as u32) {
                // Its digits in base three say which way each busy class's cut moves.
                let cuts = array::from_fn(|class| {
                    let (cut, stride) = (centre[class], strides[class].max(1));
                    let way = neighbour / 3_usize.pow((BUSY - class) as u32) % 3;
                    [cut, cut.saturating_sub(stride), cut + stride][way]
                });
                let other = self.complete(cuts, earlier, share);
                best = if other.0 < best.0 { other } else { best };
            }
            let is_better = best.0 < misfit;
            strides = strides.map(|stride| if is_better { stride } else { stride / 2 });
        }
        best.1
    }

    /// Sets the first of the `cuts` by the number of bodies, and says how far they miss the `share`.
    fn complete(&self, mut cuts: Cuts, earlier: Cuts, share: f64) -> (f64, Cuts) {
        let mut excess = self.total.map(|total| -share * total);
        for (class, sums) in self.sums.iter().enumerate().rev() {
            if class == 0 {
                let lack = |sum: &Load| -count(&excess) - count(sum);
                let short = sums.partition_point(|sum| lack(sum) > 0.0).saturating_sub(1);
                let is_next_nearer =
                    sums.get(short + 1).is_some_and(|next| -lack(next) < lack(&sums[short]));
                cuts[0] = short + usize::from(is_next_nearer);
            }
            cuts[class] = cuts[class].clamp(earlier[class], sums.len() - 1);
            excess = add(excess, &sums[cuts[class]]);
        }
        let levels = iter::zip(excess, self.total).take(LEVELS);
        let of_work: f64 = levels.map(|(excess, total)| excess * excess / total).sum();
        let of_count = (count(&excess) / count(&self.total)).powi(2);
        (of_work / work(&self.total) + WEIGHT_OF_COUNT * of_count, cuts)
    }
}
