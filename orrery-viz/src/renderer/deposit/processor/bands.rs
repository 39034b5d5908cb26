//! Sorts stamps into bands of rows, and gives each band to one thread, which sums it in f64 within its
//! cache. The order of the sums is that of the points, whatever the number of threads.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::shading::{RUN, Shader, power_of_two, weights};
use crate::renderer::{
    cloud::Batch,
    deposit::levels::{Level, MAX_LEVELS},
};

/// The rows in which a band's stamps begin.
const ROWS: usize = 16;
/// How far a stamp reaches beyond its corner. Bands are that much higher, and wider on both sides.
const REACH: usize = 2;
/// How many points a thread sorts at a time.
const SHARE: usize = 32 * RUN;

/// The sums of `C` channels in every level.
#[derive(Default)]
pub(super) struct Bands<const C: usize> {
    layout: [Layout; MAX_LEVELS],
    /// A band with no stamps is empty.
    sums: Vec<Vec<[f32; C]>>,
    shares: Vec<Share<C>>,
}

/// A level with its margins.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// Takes the pixel that a point is in to the corner of its stamp.
    shift: [i32; 2],
    /// The corners of the stamps that show are less than this.
    limit: [u32; 2],
    stride: usize,
    first_band: usize,
}

#[derive(Clone, Copy)]
struct Stamp<const C: usize> {
    /// Of its corner, in its band.
    index: u32,
    /// Where the point is in its pixel.
    place: [f32; 2],
    light: [f32; C],
}

/// The stamps of some points, in order of their bands.
#[derive(Default)]
struct Share<const C: usize> {
    stamps: Vec<Stamp<C>>,
    /// Where each band's begin, and then where the last one's end.
    starts: Vec<usize>,
}

impl<const C: usize> Bands<C> {
    /// Replaces the sums by those of `batches`.
    pub fn stamp(
        &mut self,
        batches: &[Batch<Vec<f32>>],
        shader: &Shader<'_>,
        levels: &[Level],
    ) -> &Self {
        let mut strides = Vec::new();
        for (layout, level) in self.layout.iter_mut().zip(levels) {
            let limit = level.size.sides().map(|side| side + REACH as u32);
            let shift = level.corner.map(|edge| REACH as i32 - 1 - edge);
            let (stride, first_band) = (limit[0] as usize + REACH, strides.len());
            *layout = Layout { shift, limit, stride, first_band };
            strides.resize(first_band + (limit[1] as usize).div_ceil(ROWS), stride);
        }
        self.sums.resize_with(strides.len(), Vec::new);
        self.sums.iter_mut().for_each(Vec::clear);

        let simd = fearless_simd::Level::new();
        for batch in batches {
            let count = batch.count.div_ceil(SHARE);
            self.shares.resize_with(count.max(self.shares.len()), Share::default);
            let (shares, numbers, starts) =
                (&mut self.shares[..count], &*batch.numbers, batch.starts);
            let (points, shader) =
                (batch.count, &Shader { view: shader.view.of(batch), ..*shader });
            shares.par_iter_mut().enumerate().for_each_init(
                Vec::new,
                |unsorted, (number, share)| {
                    let range = number * SHARE..points.min((number + 1) * SHARE);
                    let arrays = starts.map(|start| &numbers[start..][range.clone()]);
                    let count = dispatch!(simd, _ => list(arrays, shader, &self.layout, unsorted));
                    share.sort(&unsorted[..count], strides.len());
                },
            );
            let bands = self.sums.par_iter_mut().enumerate().with_max_len(1);
            bands.for_each(
                |(band, sums)| dispatch!(simd, _ => press(shares, band, strides[band], sums)),
            );
        }
        self
    }

    /// What is to be added for a row of a level, from its left edge on.
    pub fn row(&self, level: usize, row: usize) -> impl Iterator<Item = &[[f32; C]]> {
        let (Layout { stride, first_band, .. }, row) = (self.layout[level], row + REACH);
        ((row - REACH) / ROWS..=row / ROWS).filter_map(move |band| {
            self.sums[first_band + band].get((row - band * ROWS) * stride + REACH..)
        })
    }
}

/// Writes the stamps that show, each with its band, and counts them.
#[inline(always)]
fn list<const C: usize>(
    points: [&[f32]; 7],
    shader: &Shader<'_>,
    layout: &[Layout; MAX_LEVELS],
    stamps: &mut Vec<(u32, Stamp<C>)>,
) -> usize {
    stamps.resize(2 * SHARE, (0, Stamp::NONE));
    let mut count = 0;
    for first in (0..points[0].len()).step_by(RUN) {
        let spots = shader.see(points.map(|array| &array[first..]));
        for which in 0..2 {
            let (mut pixel, mut place) = ([[0; RUN]; 2], [[0.0; RUN]; 2]);
            for axis in 0..2 {
                for i in 0..RUN {
                    let scaled = spots.pixel[axis][i] * power_of_two(-spots.level[i] - which);
                    let scaled = scaled.clamp(-1e6, 1e6);
                    pixel[axis][i] = whole(scaled.floor());
                    place[axis][i] = scaled - scaled.floor();
                }
            }
            for i in 0..RUN.min(points[0].len() - first) {
                let level = &layout[(spots.level[i] + which) as usize];
                let [x, y] = [0, 1].map(|axis| (pixel[axis][i] + level.shift[axis]) as u32);
                let share =
                    if which == 0 { 1.0 - spots.broad_share[i] } else { spots.broad_share[i] };
                let light: [f32; C] =
                    std::array::from_fn(|channel| spots.light[channel][i] * share);
                let index = (y % ROWS as u32 * level.stride as u32).wrapping_add(x);
                let band = level.first_band as u32 + y / ROWS as u32;
                stamps[count] = (band, Stamp { index, place: [place[0][i], place[1][i]], light });
                let shows =
                    (x < level.limit[0]) & (y < level.limit[1]) & (light.iter().sum::<f32>() > 0.0);
                count += usize::from(shows);
            }
        }
    }
    count
}

/// A whole number under 2^22, read from the bits of a sum. A cast would not be done in vectors.
#[inline(always)]
fn whole(number: f32) -> i32 {
    const OFFSET: f32 = (3 << 22) as f32;
    (number + OFFSET).to_bits().wrapping_sub(OFFSET.to_bits()) as i32
}

impl<const C: usize> Stamp<C> {
    const NONE: Self = Self { index: 0, place: [0.0; 2], light: [0.0; C] };
}

impl<const C: usize> Share<C> {
    fn sort(&mut self, unsorted: &[(u32, Stamp<C>)], bands: usize) {
        self.starts.clear();
        self.starts.resize(bands + 2, 0);
        // Each count is put two places on. Summed, it is then its band's start one place on, and placing
        // the stamps moves that to the next band's start.
        unsorted.iter().for_each(|&(band, _)| self.starts[band as usize + 2] += 1);
        (1..bands + 2).for_each(|place| self.starts[place] += self.starts[place - 1]);
        self.stamps.resize(unsorted.len().max(self.stamps.len()), Stamp::NONE);
        for &(band, stamp) in unsorted {
            let next = &mut self.starts[band as usize + 1];
            self.stamps[*next] = stamp;
            *next += 1;
        }
    }
}

/// Adds a band's stamps to its `sums`.
#[inline(always)]
fn press<const C: usize>(
    shares: &[Share<C>],
    band: usize,
    stride: usize,
    sums: &mut Vec<[f32; C]>,
) {
    let lists =
        shares.iter().map(|share| &share.stamps[share.starts[band]..share.starts[band + 1]]);
    if lists.clone().all(<[_]>::is_empty) {
        return;
    }
    let mut exact = vec![0.0; (ROWS + REACH) * stride * C];
    for list in lists {
        for stamp in list {
            let (across, up) = (weights(stamp.place[0]), weights(stamp.place[1]));
            let row: [[f64; C]; 3] =
                across.map(|weight| stamp.light.map(|light| (light * weight).into()));
            for (step, weight) in up.into_iter().enumerate() {
                let sums = &mut exact[(stamp.index as usize + step * stride) * C..][..3 * C];
                for (sum, light) in sums.iter_mut().zip(row.as_flattened()) {
                    *sum += light * f64::from(weight);
                }
            }
        }
    }
    sums.resize((ROWS + REACH) * stride, [0.0; C]);
    sums.as_flattened_mut().iter_mut().zip(exact).for_each(|(sum, exact)| *sum += exact as f32);
}
