//! Sorting rows that are too many and too wide for the cache.
//!
//! Sorting their keys and then fetching each row would miss the cache for every one. So they are dealt
//! into buckets as they come, and each bucket is sorted while it is in the cache.

use rayon::prelude::*;

use crate::pages::with_huge_pages;

/// The rows in a bucket, unless there would then be too many to write to at once.
const BUCKET: usize = 1024;
const MOST_BUCKETS: usize = 512;
/// The keys that are looked at to place each bucket's edge.
const SAMPLED: usize = 8;
/// The rows are dealt in no more hands than this, each on one thread.
const MOST_HANDS: usize = 64;

/// `row(i)` for each `i` below `count`, in the order of `key`, and of `i` where keys are equal.
pub(super) fn sorted<T: Copy + Default + Send>(
    count: usize,
    row: impl Fn(usize) -> T + Sync,
    key: impl Fn(&T) -> u64 + Sync,
) -> Vec<T> {
    let buckets = (count / BUCKET).min(MOST_BUCKETS);
    if buckets < SAMPLED {
        let mut rows = Vec::from_iter((0..count).map(row));
        rows.sort_by_cached_key(key);
        return rows;
    }
    let sample = (0..count).step_by(count / (SAMPLED * buckets)).take(SAMPLED * buckets);
    let mut sample = Vec::from_iter(sample.map(|i| key(&row(i))));
    sample.sort_unstable();
    let edges = Vec::from_iter(sample.into_iter().step_by(SAMPLED).skip(1));

    let hand = count.div_ceil(MOST_HANDS).max(SAMPLED * BUCKET);
    let hands = (0..count).into_par_iter().step_by(hand).map(|first| {
        let mut sizes = vec![0; buckets];
        let labels = (first..count.min(first + hand)).map(|i| {
            let key = key(&row(i));
            let label = edges.partition_point(|&edge| edge <= key);
            sizes[label] += 1;
            label as u16
        });
        (Vec::from_iter(labels), sizes)
    });
    let (labels, sizes): (Vec<_>, Vec<_>) = hands.unzip();

    let mut rows = with_huge_pages(count);
    rows.par_extend(rayon::iter::repeat_n(T::default(), count));
    let totals = (0..buckets).map(|label| sizes.iter().map(|sizes| sizes[label]).sum());
    let mut buckets = split(&mut rows, totals);
    // Each hand has its own room in each bucket.
    let mut rooms = Vec::from_iter(labels.iter().map(|_| Vec::new()));
    for (label, bucket) in buckets.iter_mut().enumerate() {
        let parts = split(bucket, sizes.iter().map(|sizes| sizes[label]));
        rooms.iter_mut().zip(parts).for_each(|(rooms, part)| rooms.push(part.iter_mut()));
    }
    rooms.into_par_iter().zip(labels).enumerate().for_each(|(number, (mut rooms, labels))| {
        for (i, label) in (number * hand..).zip(labels) {
            *rooms[usize::from(label)].next().expect("the room was counted") = row(i);
        }
    });
    buckets.into_par_iter().for_each_init(Default::default, |(order, copy), bucket| {
        sort_bucket(bucket, &key, order, copy);
    });
    rows
}

fn split<T>(mut rows: &mut [T], sizes: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    sizes.filter_map(|size| rows.split_off_mut(..size)).collect()
}

/// Single words sort twice as fast as pairs, so each holds a row's place under its key's upper bits.
fn sort_bucket<T: Copy>(
    rows: &mut [T],
    key: impl Fn(&T) -> u64,
    order: &mut Vec<u64>,
    copy: &mut Vec<T>,
) {
    let (least, most) = rows.iter().map(&key).fold((u64::MAX, 0), |(a, b), x| (a.min(x), b.max(x)));
    let (lift, places) = (most.wrapping_sub(least).leading_zeros(), rows.len().next_power_of_two());
    let place = |word: u64| word as usize & (places - 1);
    let upper = |word: u64| word & !(places as u64 - 1);
    let word = |(row, at)| upper((key(row) - least).unbounded_shl(lift)) | at;
    order.clear();
    order.extend(rows.iter().zip(0..).map(word));
    order.sort_unstable();
    if lift < places.ilog2() {
        let ties = order.chunk_by_mut(|&a, &b| upper(a) == upper(b));
        ties.for_each(|tied| tied.sort_by_key(|&word| key(&rows[place(word)])));
    }
    copy.clear();
    copy.extend(order.iter().map(|&word| rows[place(word)]));
    rows.copy_from_slice(copy);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_stable_sort_whatever_the_keys() {
        let mixed = |i: usize| (i as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let keys: [&(dyn Fn(usize) -> u64 + Sync); 6] = [
            &mixed,
            &|_| 7,
            &|i| mixed(i) >> 61,
            &|i| u64::MAX - i as u64,
            // These differ only in bits that a bucket's wide range crowds out.
            &|i| if i % 700 == 0 { mixed(i) } else { (mixed(i) & 3 << 62) | mixed(i) >> 40 & 63 },
            &|i| mixed(i / 2) >> (i / 2 % 60),
        ];
        for count in [0, 1, 8191, 8192, 20_001, 70_000] {
            for key in keys {
                let mut expected = Vec::from_iter((0..count).map(|i| (key(i), i)));
                expected.sort_unstable();
                assert!(sorted(count, |i| (key(i), i), |row| row.0) == expected, "{count} rows");
            }
        }
    }
}
