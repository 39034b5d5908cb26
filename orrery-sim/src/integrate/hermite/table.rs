//! The vector kernels, over a table that has a row for each point.

use fearless_simd::prelude::*;

use super::motion::{Motion, Moving, Vector};
use crate::simd::{Real, dot, norm_squared, with_simd};

/// One quantity of eight rows, which is a whole number of vectors on any processor.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Eight([f64; 8]);

/// In a series, the time follows the 18 components of the terms.
const TIME: usize = 18;
/// In a prediction, the mass follows the position and the velocity.
const GM: usize = 6;
/// How many vectors ahead the distances are found.
const LEAD: usize = 8;

/// The paths of many points, and where they were last predicted to be.
#[derive(Clone, Debug, Default)]
pub struct Table {
    len: usize,
    series: Vec<[Eight; TIME + 1]>,
    predicted: Vec<[Eight; GM + 1]>,
}

/// What the rows do to a point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attraction {
    /// The acceleration and the jerk.
    pub pull: Moving,
    /// The row that pulls hardest, if any pulls.
    pub strongest: Option<usize>,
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
            self.series.push(Default::default());
            self.predicted.push(Default::default());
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
        with_simd!(fearless_simd::Level::new(), simd => self.extrapolate::<_, 2>(simd, rows, time, 0.0));
    }

    /// What the first `rows` do, as predicted, to a point. A row at the very point is left out.
    pub fn attraction(&self, rows: usize, point: Moving) -> Attraction {
        with_simd!(fearless_simd::Level::new(), simd => self.attraction_in(simd, rows, point))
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
        with_simd!(fearless_simd::Level::new(), simd => self.near_in(simd, rows, point, horizon, reach, out));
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
            let h = S::f64s::splat(simd, time) - load(simd, &series[TIME], row) + elapsed;
            let fractions = [h, h * 0.5, h * (1.0 / 3.0), h * 0.25, h * 0.2];
            for order in 0..ORDERS {
                for axis in 0..3 {
                    let mut sum = load(simd, &series[15 + axis], row);
                    for k in (order..5).rev() {
                        let term = load(simd, &series[3 * k + axis], row);
                        sum = sum.mul_add(fractions[k - order], term);
                    }
                    sum.store_slice(&mut predicted[3 * order + axis].0[row % 8..][..S::f64s::LEN]);
                }
            }
        }
    }

    /// The predicted positions (`first` is 0) or velocities (3) from `row` on, less `origin`.
    #[inline(always)]
    fn relative<S: Simd>(&self, simd: S, row: usize, first: usize, origin: Vector) -> [S::f64s; 3] {
        let columns = &self.predicted[row / 8];
        [
            load(simd, &columns[first], row) - origin.x,
            load(simd, &columns[first + 1], row) - origin.y,
            load(simd, &columns[first + 2], row) - origin.z,
        ]
    }

    #[inline(always)]
    fn attraction_in<S: Simd>(&self, simd: S, rows: usize, point: Moving) -> Attraction {
        let zero = S::f64s::splat(simd, 0.0);
        let (mut acceleration, mut jerk) = ([zero; 3], [zero; 3]);
        let (mut most, mut strongest) = (zero, zero);
        // A root takes so long that each is begun some vectors before it is needed.
        let (mut inverses, mut first) = ([zero; LEAD], zero);
        for row in vectors::<S>(rows).take(LEAD) {
            inverses[row / S::f64s::LEN] =
                inverse_length::<S>(self.relative(simd, row, 0, point.value));
        }
        for row in vectors::<S>(rows) {
            let (slot, later) = (row / S::f64s::LEN % LEAD, row + LEAD * S::f64s::LEN);
            let inverse = inverses[slot];
            if later < rows {
                inverses[slot] = inverse_length::<S>(self.relative(simd, later, 0, point.value));
            }
            let r = self.relative(simd, row, 0, point.value);
            let v = self.relative(simd, row, 3, point.rate);
            let inverse_square = inverse * inverse;
            let strength = load(simd, &self.predicted[row / 8][GM], row) * inverse_square;
            let (steepness, narrowing) = (strength * inverse, dot(r, v) * inverse_square * -3.0);
            for axis in 0..3 {
                acceleration[axis] = steepness.mul_add(r[axis], acceleration[axis]);
                jerk[axis] = steepness.mul_add(narrowing.mul_add(r[axis], v[axis]), jerk[axis]);
            }
            strongest = strength.simd_gt(most).select(first, strongest);
            first += S::f64s::LEN as f64;
            most = most.max(strength);
        }
        let peak = most.reduce_max();
        let lane = most.as_slice().iter().position(|&strength| strength == peak && peak > 0.0);
        Attraction {
            pull: Moving { value: total::<S>(acceleration), rate: total::<S>(jerk) },
            strongest: lane.map(|lane| strongest.as_slice()[lane] as usize + lane),
        }
    }

    #[inline(always)]
    fn acceleration_in<S: Simd>(&self, simd: S, point: Vector) -> Vector {
        let mut acceleration = [S::f64s::splat(simd, 0.0); 3];
        for row in vectors::<S>(self.len) {
            let r = self.relative(simd, row, 0, point);
            let inverse = inverse_length::<S>(r);
            let steepness =
                load(simd, &self.predicted[row / 8][GM], row) * inverse * (inverse * inverse);
            for axis in 0..3 {
                acceleration[axis] = steepness.mul_add(r[axis], acceleration[axis]);
            }
        }
        total::<S>(acceleration)
    }

    #[inline(always)]
    fn near_in<S: Simd>(
        &self,
        simd: S,
        rows: usize,
        point: Moving,
        horizon: f64,
        reach: f64,
        out: &mut Vec<usize>,
    ) {
        for row in vectors::<S>(rows) {
            let r = self.relative(simd, row, 0, point.value);
            let v = self.relative(simd, row, 3, point.rate);
            let when = (-dot(r, v) / (norm_squared(v) + f64::MIN_POSITIVE)).max(0.0).min(horizon);
            let least = norm_squared([
                v[0].mul_add(when, r[0]),
                v[1].mul_add(when, r[1]),
                v[2].mul_add(when, r[2]),
            ]);
            let is_near = least.simd_le((norm_squared(r) * (1.0 / 9.0)).max(reach * reach));
            if is_near.any_true() {
                let lanes = 0..S::f64s::LEN.min(rows - row);
                let bits = is_near.to_bitmask();
                out.extend(lanes.filter(|lane| bits >> lane & 1 == 1).map(|lane| row + lane));
            }
        }
    }
}

/// The first row of each vector.
#[inline(always)]
fn vectors<S: Simd>(rows: usize) -> impl Iterator<Item = usize> {
    (0..rows.div_ceil(S::f64s::LEN)).map(|vector| vector * S::f64s::LEN)
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Eight, row: usize) -> S::f64s {
    S::f64s::from_slice(simd, &column.0[row % 8..][..S::f64s::LEN])
}

/// 0 for a vector of no length.
#[inline(always)]
fn inverse_length<S: Simd>(vector: [S::f64s; 3]) -> S::f64s {
    let square = norm_squared(vector);
    square.simd_eq(0.0).select(S::f64s::splat(square.token(), 0.0), f64::inverse_root::<S>(square))
}

#[inline(always)]
fn total<S: Simd>([x, y, z]: [S::f64s; 3]) -> Vector {
    Vector::new(x.reduce_sum(), y.reduce_sum(), z.reduce_sum())
}
