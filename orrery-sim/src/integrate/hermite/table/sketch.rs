//! The predicted rows in f32, in which the pull of all but the nearest is summed twice as fast.

use fearless_simd::prelude::*;

use super::{Attraction, Column, GM, Prediction, Table, attraction::sum, ones};
use crate::{integrate::hermite::motion::Moving, simd::with_simd};

/// A pair is near, and so summed in f64, within this part of the point's distance from the origin.
/// Rounding a position then changes no separation by more than a few millionths.
const NEAR_PART: f64 = 1.0 / 64.0;
/// It is also near within this part of the cluster's radius.
const NEAR: f64 = 1.0 / 256.0;
/// The most near rows that are worth summing one by one.
const MOST_NEAR: usize = 48;
/// The rows that are summed before the sum is widened.
const BATCH: usize = 1024;
/// A point that is pulled less than this is so far away that its sum could underflow.
const FAINT: f64 = 1e-15;

/// Rows relative to an origin, in units of the cluster's size and speed, so that any cluster fits.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    rows: usize,
    origin: Moving,
    /// The inverses of the units.
    per_length: f64,
    per_speed: f64,
    /// The units of acceleration and of jerk.
    pull_units: [f64; 2],
    predicted: Vec<Prediction<f32, 16>>,
}

impl Sketch {
    /// Copies the first `rows` of a `table`, as predicted, for a cluster of this `radius` and
    /// `crossing` time.
    pub fn draw(
        &mut self,
        table: &Table,
        rows: usize,
        origin: Moving,
        [radius, crossing]: [f64; 2],
    ) {
        let speed = radius / crossing;
        (self.rows, self.origin) = (rows, origin);
        (self.per_length, self.per_speed) = (radius.recip(), speed.recip());
        self.pull_units = [speed / crossing, speed / (crossing * crossing)];
        let (mut zeros, mut factors) = ([0.0; GM + 1], [self.per_length; GM + 1]);
        zeros[..3].copy_from_slice(origin.value.as_slice());
        zeros[3..GM].copy_from_slice(origin.rate.as_slice());
        factors[3..GM].fill(self.per_speed);
        factors[GM] = (radius * speed * speed).recip();

        let blank = [Column([0.0; 16]); GM + 1];
        self.predicted.resize(rows.div_ceil(16), blank);
        if let Some(last) = self.predicted.last_mut() {
            *last = blank;
        }
        with_simd!(fearless_simd::Level::new(), _simd => {
            for (index, wide) in table.predicted[..rows.div_ceil(8)].iter().enumerate() {
                for (k, narrow) in self.predicted[index / 2].iter_mut().enumerate() {
                    let values = wide[k].0.map(|value| ((value - zeros[k]) * factors[k]) as f32);
                    narrow.0[index % 2 * 8..][..8].copy_from_slice(&values);
                }
            }
        });
    }

    /// What [`Table::attraction`] finds for the `table` that was copied, to about seven digits.
    pub fn attraction(&self, table: &Table, point: Moving) -> Attraction {
        with_simd!(fearless_simd::Level::new(), simd => self.attraction_in(simd, table, point))
            .unwrap_or_else(|| table.attraction(self.rows, point))
    }

    /// None if f32 cannot serve this point.
    #[inline(always)]
    fn attraction_in<S: Simd>(&self, simd: S, table: &Table, point: Moving) -> Option<Attraction> {
        let Moving { value, rate } = point - self.origin;
        let scaled = Moving { value: value * self.per_length, rate: rate * self.per_speed };
        let gap = (NEAR_PART * scaled.value.norm()).max(NEAR);
        let (mut all, mut near, mut count) = (Attraction::default(), [0; MOST_NEAR], 0);
        for (index, batch) in self.predicted.chunks(BATCH / 16).enumerate() {
            let first = index * BATCH;
            let omit = |row: usize, lanes: u64| {
                for lane in ones(lanes) {
                    near[count % MOST_NEAR] = first + row + lane;
                    count += 1;
                }
            };
            all.add(sum(simd, (batch, BATCH.min(self.rows - first)), scaled, gap, omit), first);
            if count > MOST_NEAR {
                return None;
            }
        }
        if all.strength < FAINT || !(all.pull.value + all.pull.rate).sum().is_finite() {
            return None;
        }
        let [acceleration, jerk] = self.pull_units;
        all.pull = Moving { value: all.pull.value * acceleration, rate: all.pull.rate * jerk };
        all.strength *= acceleration;
        for &row in near[..count].iter().filter(|&&row| row < self.rows) {
            let (gm, offset) = (table.predicted[row / 8][GM].0[row % 8], table.at(row) - point);
            let square = offset.value.norm_squared();
            if square > 0.0 {
                let (pull, strength) = (offset.pull(gm), gm / square);
                all.add(Attraction { pull, strongest: Some(0), strength }, row);
            }
        }
        Some(all)
    }
}
