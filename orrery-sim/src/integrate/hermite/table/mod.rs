//! The vector kernels, over a table that has a row for each point.

mod attraction;
mod sketch;

use fearless_simd::prelude::*;

pub use attraction::Attraction;
pub use sketch::Sketch;

use super::motion::{Motion, Moving, Vector};
use crate::simd::{Lanes, Real, norm_squared, total, with_simd};
use attraction::{relative, spread};

/// One quantity of as many rows as fill a whole number of vectors on any processor.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Column<T, const ROWS: usize>([T; ROWS]);

impl<T: Real, const ROWS: usize> Column<T, ROWS> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, row: usize) -> Lanes<T, S> {
        Lanes::<T, S>::from_slice(simd, &self.0[row % ROWS..][..Lanes::<T, S>::LEN])
    }
}

type Prediction<T, const ROWS: usize> = [Column<T, ROWS>; GM + 1];

/// In a series, the time follows the 18 components of the terms.
const TIME: usize = 18;
/// In a prediction, the mass follows the position and the velocity.
const GM: usize = 6;

/// The paths of many points, and where they were last predicted to be.
#[derive(Clone, Debug, Default)]
pub struct Table {
    len: usize,
    series: Vec<[Column<f64, 8>; TIME + 1]>,
    predicted: Vec<Prediction<f64, 8>>,
}

impl Table {
    pub fn clear(&mut self) {
        self.len = 0;
        self.series.clear();
        self.predicted.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn push(&mut self, gm: f64, motion: &Motion) {
        let row = self.len;
        if row.is_multiple_of(8) {
            self.series.push([Column([0.0; 8]); TIME + 1]);
            self.predicted.push([Column([0.0; 8]); GM + 1]);
        }
        self.len += 1;
        self.predicted[row / 8][GM].0[row % 8] = gm;
        self.set(row, motion);
    }

    pub fn set(&mut self, row: usize, motion: &Motion) {
        let series = &mut self.series[row / 8];
        for (column, &value) in series.iter_mut().zip(motion.terms.iter().flatten()) {
            column.0[row % 8] = value;
        }
        series[TIME].0[row % 8] = motion.time;
    }

    /// The predicted position and velocity.
    pub fn at(&self, row: usize) -> Moving {
        let vector =
            |first: usize| Vector::from_fn(|i, _| self.predicted[row / 8][first + i].0[row % 8]);
        Moving { value: vector(0), rate: vector(3) }
    }

    /// Predicts the first `rows` for `time`.
    pub fn predict(&mut self, rows: usize, time: f64) {
        // A sketch copies whole columns, and must not depend on what was predicted before.
        let rows = rows.next_multiple_of(8);
        with_simd!(fearless_simd::Level::new(), simd => self.extrapolate::<_, 2>(simd, rows, time, 0.0));
    }

    /// What the first `rows` do, as predicted, to a point. A row at the very point is left out.
    pub fn attraction(&self, rows: usize, point: Moving) -> Attraction {
        with_simd!(fearless_simd::Level::new(), simd => {
            attraction::sum(simd, (&self.predicted, rows), point, 0.0, |_, _| ())
        })
    }

    /// Predicts all rows for `elapsed` after `time`, and finds the `accelerations` that they cause at
    /// `offsets` from a `centre`.
    pub fn accelerate(
        &mut self,
        (time, elapsed): (f64, f64),
        centre: Vector,
        offsets: &[Vector],
        accelerations: &mut [Vector],
    ) {
        with_simd!(fearless_simd::Level::new(), simd => {
            self.extrapolate::<_, 1>(simd, self.len, time, elapsed);
            for (offset, acceleration) in offsets.iter().zip(accelerations) {
                *acceleration = self.acceleration_in(simd, centre + offset);
            }
        });
    }

    /// Lists those of the first `rows` that, in a straight line, come within `reach` of a point in the
    /// time `horizon`, or within a third of their present distance.
    pub fn near(&self, rows: usize, point: Moving, horizon: f64, reach: f64, out: &mut Vec<usize>) {
        out.clear();
        with_simd!(fearless_simd::Level::new(), simd => self.candidates(simd, rows, point, [horizon, reach], out));
        out.retain(|&row| {
            let offset = self.at(row) - point;
            offset.least_within(horizon) <= reach.max(offset.value.norm() / 3.0)
        });
    }

    /// Lists the rows that are fast or close enough to be [near](Self::near), whatever their heading.
    #[inline(always)]
    fn candidates<S: Simd>(
        &self,
        simd: S,
        rows: usize,
        point: Moving,
        [horizon, reach]: [f64; 2],
        out: &mut Vec<usize>,
    ) {
        let velocity = spread::<f64, S>(simd, point.rate);
        for row in vectors::<S>(rows) {
            let speeds = norm_squared(relative(simd, &self.predicted[row / 8][3..], row, velocity));
            // (a + b)² is at most 5a² + 1.25b².
            let bound = speeds.mul_add(5.0 * horizon * horizon, 1.25 * reach * reach);
            let is_far = norm_squared(self.offsets(simd, row, point.value)).simd_gt(bound);
            for lane in ones((!is_far).to_bitmask()).filter(|lane| row + lane < rows) {
                out.push(row + lane);
            }
        }
    }

    /// The distance from a `position` to the `RANK`th nearest of the first `rows`. It is infinite if
    /// fewer are within `reach`.
    pub fn distance_of_rank<const RANK: usize>(
        &self,
        rows: usize,
        position: Vector,
        reach: f64,
    ) -> f64 {
        let mut least = [reach * reach; RANK];
        with_simd!(fearless_simd::Level::new(), simd => self.rank(simd, rows, position, &mut least));
        if least[RANK - 1] < reach * reach { least[RANK - 1].sqrt() } else { f64::INFINITY }
    }

    /// Lowers the squared distances in `least`, which rise, to those of nearer rows.
    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, rows: usize, position: Vector, least: &mut [f64]) {
        for row in vectors::<S>(rows) {
            let squares = norm_squared(self.offsets(simd, row, position));
            let nearer = squares.simd_lt(least[least.len() - 1]).to_bitmask();
            for lane in ones(nearer).filter(|lane| row + lane < rows) {
                let mut square = squares.as_slice()[lane];
                for kept in &mut *least {
                    (*kept, square) =
                        if square < *kept { (square, *kept) } else { (*kept, square) };
                }
            }
        }
    }

    /// Predicts the positions, and the velocities too if `ORDERS` is 2.
    #[inline(always)]
    fn extrapolate<S: Simd, const ORDERS: usize>(
        &mut self,
        simd: S,
        rows: usize,
        time: f64,
        elapsed: f64,
    ) {
        for row in vectors::<S>(rows) {
            let (series, predicted) = (&self.series[row / 8], &mut self.predicted[row / 8]);
            // Times of steps differ exactly, so `elapsed` keeps all its digits.
            let h = S::f64s::splat(simd, time) - series[TIME].load(simd, row) + elapsed;
            let fractions = [h, h * 0.5, h * (1.0 / 3.0), h * 0.25, h * 0.2];
            for order in 0..ORDERS {
                for axis in 0..3 {
                    let mut sum = series[15 + axis].load(simd, row);
                    for k in (order..5).rev() {
                        let term = series[3 * k + axis].load(simd, row);
                        sum = sum.mul_add(fractions[k - order], term);
                    }
                    sum.store_slice(&mut predicted[3 * order + axis].0[row % 8..][..S::f64s::LEN]);
                }
            }
        }
    }

    /// The predicted positions from `row` on, less `origin`.
    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S, row: usize, origin: Vector) -> [S::f64s; 3] {
        relative(simd, &self.predicted[row / 8], row, spread::<f64, S>(simd, origin))
    }

    #[inline(always)]
    fn acceleration_in<S: Simd>(&self, simd: S, point: Vector) -> Vector {
        let mut acceleration = [S::f64s::splat(simd, 0.0); 3];
        for row in vectors::<S>(self.len) {
            let r = self.offsets(simd, row, point);
            let inverse = inverse_length::<S>(r);
            let steepness =
                self.predicted[row / 8][GM].load(simd, row) * inverse * (inverse * inverse);
            for axis in 0..3 {
                acceleration[axis] = steepness.mul_add(r[axis], acceleration[axis]);
            }
        }
        total(acceleration)
    }
}

/// The places of the `bits` that are set, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The first row of each vector.
#[inline(always)]
fn vectors<S: Simd>(rows: usize) -> impl Iterator<Item = usize> {
    (0..rows.div_ceil(S::f64s::LEN)).map(|vector| vector * S::f64s::LEN)
}

/// 0 for a vector of no length.
#[inline(always)]
fn inverse_length<S: Simd>(vector: [S::f64s; 3]) -> S::f64s {
    let square = norm_squared(vector);
    square.simd_eq(0.0).select(S::f64s::splat(square.token(), 0.0), f64::inverse_root::<S>(square))
}
