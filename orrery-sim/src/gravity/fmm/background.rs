//! The field in a patch of all the sources that are far from it, found in one pass with no tree.

use std::{hint::black_box, ops::Range};

use fearless_simd::{Level, prelude::*};
use orrery_core::Vector3;
use rayon::prelude::*;

use super::{
    super::{
        Kernel,
        points::{Point, Points, Pull},
        problem::Problem,
        survey::{CHUNK, SMALLEST_LENGTH, Scaling},
    },
    expansion::{MONOPOLE, contract, derivatives},
    far::Local,
    group::Spheres,
    patch::Patch,
    tree::Cell,
};
use crate::simd::{Lanes, Real, lanes, lanes_from, norm_squared, splat, with_simd};

const ORDER: usize = 6;
const LEN: usize = (ORDER + 1) * (ORDER + 1);
/// How many sources are summed in `f32` before the sums are widened.
const BLOCK: usize = 1024;

/// All is in working units.
pub struct Background {
    level: Level,
    /// The patch's centre and radius.
    cell: Cell,
    local: Local<f32, LEN>,
    /// The radius over the distance of the nearest source that it may hold.
    angle: f64,
    /// The sum of the forces' sizes.
    magnitudes: f64,
}

/// What some of the bodies add to a background.
struct Share {
    terms: [f64; LEN],
    magnitudes: f64,
    near: Vec<u32>,
}

impl Background {
    /// The background of a `patch`, and the indices of this rank's sources that are too near to be in it.
    pub fn of(level: Level, problem: &Problem<'_>, patch: &Patch) -> (Self, Vec<u32>) {
        let (bodies, length) = (Points::of(problem.bodies), problem.scaling.length);
        let radius = patch.radius * length + SMALLEST_LENGTH;
        let horizon = (patch.horizon * length).max(8.0 * SMALLEST_LENGTH);
        let pass = Pass { bodies, scaling: problem.scaling, centre: patch.centre, radius, horizon };
        let shares = (0..bodies.len()).into_par_iter().step_by(CHUNK).map(|first| {
            let mut share = Share { terms: [0.0; LEN], magnitudes: 0.0, near: Vec::new() };
            with_simd!(level, simd => for start in (first..bodies.len().min(first + CHUNK)).step_by(BLOCK) {
                pass.add(simd, start..bodies.len().min(start + BLOCK), &mut share);
            });
            share
        });
        // Collected first, so that the order of the additions is fixed.
        let shares: Vec<Share> = shares.collect();
        let mut sums = Vec::from_iter(
            (0..LEN).map(|term| shares.iter().map(|share| share.terms[term]).sum::<f64>()),
        );
        sums.push(shares.iter().map(|share| share.magnitudes).sum());
        let sums = problem.ranks.sum_each(sums);
        let background = Self {
            level,
            cell: Cell { centre: patch.centre * length, radius: radius as f32, ..Cell::default() },
            local: Local { terms: std::array::from_fn(|term| sums[term] as f32), variance: 0.0 },
            angle: radius / horizon,
            magnitudes: sums[LEN],
        };
        (background, shares.into_iter().flat_map(|share| share.near).collect())
    }

    /// The field at the centre, and the sum of the forces' sizes there.
    pub fn at_centre(&self) -> (Pull, f64) {
        let [depth, x, y, z, ..] = self.local.terms;
        (Pull { acceleration: Vector3::new(x, y, z).cast(), depth: depth.into() }, self.magnitudes)
    }

    /// Adds the field at each of the `targets` to its pull.
    pub fn add_to(&self, targets: &[Point], pulls: &mut [Pull]) {
        let width = super::width::<f32>(self.level);
        with_simd!(self.level, simd => for (targets, pulls) in targets.chunks(width).zip(pulls.chunks_mut(width)) {
            let spheres = Spheres::at(simd, targets, Kernel::Spline, self.cell.centre);
            let fields = self.local.shift::<_, 1>(simd, &self.cell, &spheres);
            for (lane, pull) in pulls.iter_mut().enumerate() {
                let term = |term: usize| f64::from(fields[term][lane]);
                *pull += Pull { acceleration: Vector3::new(term(1), term(2), term(3)), depth: term(0) };
            }
        });
    }

    /// Estimates the error of the acceleration at a position, from the size of the last terms.
    pub fn error(&self) -> impl Fn(Vector3<f64>) -> f64 {
        let last =
            self.local.terms[ORDER * ORDER..].iter().fold(0.0, |last, term| term.abs().max(last));
        // For one source, the greatest of them is at least a third of 6!, and the error is 7 times
        // the angle, both in the same unit.
        let at_edge = f64::from(last) * (21.0 / 720.0) * self.angle;
        let rounding = f64::from(f32::EPSILON) * self.magnitudes;
        move |position| {
            let square = (position - self.cell.centre).norm_squared();
            at_edge * (square / f64::from(self.cell.radius).powi(2)).powi(3) + rounding
        }
    }
}

struct Pass<'a> {
    bodies: Points<'a>,
    scaling: Scaling,
    /// In the bodies' units, unlike the rest.
    centre: Vector3<f64>,
    radius: f64,
    horizon: f64,
}

impl Pass<'_> {
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, block: Range<usize>, share: &mut Share) {
        let (zero, Scaling { length, mass }) = (splat::<f32, S>(simd, 0.0), self.scaling);
        let (mut sums, mut magnitudes) = ([zero; LEN], zero);
        let [x, y, z] = self.bodies.positions.components();
        for start in block.clone().step_by(Lanes::<f32, S>::LEN) {
            let from = |values: &[f64], centre: f64| {
                lanes_from::<f32, S>(simd, &values[start..], |at| (centre - at) * length)
            };
            let offset = [from(x, self.centre.x), from(y, self.centre.y), from(z, self.centre.z)];
            let masses = lanes_from::<f32, S>(simd, &self.bodies.masses[start..], |m| m * mass);
            let is_inside =
                lanes::<f32, S>(simd, |lane| lane as f64).simd_lt((block.end - start) as f32);
            let (square, is_source) = (norm_squared(offset), is_inside & masses.simd_gt(0.0));
            let is_far = square.simd_gt(self.horizon.powi(2) as f32);
            let mut near = (is_source & !is_far).to_bitmask();
            while near != 0 {
                share.near.push(start as u32 + near.trailing_zeros());
                near &= near - 1;
            }
            let inverse = (is_source & is_far).select(f32::inverse_root::<S>(square), zero);
            let function = derivatives::<f32, S, LEN>(
                simd,
                [offset[0] * inverse, offset[1] * inverse, offset[2] * inverse],
            );
            let factors = [inverse, inverse * inverse, inverse * self.radius as f32];
            contract::<f32, S, MONOPOLE, ORDER, LEN>(
                &[masses; LEN],
                &function,
                factors,
                black_box(&mut sums),
            );
            magnitudes = masses.mul_add(factors[1], magnitudes);
        }
        for (term, sum) in share.terms.iter_mut().zip(&sums) {
            *term += f64::from(sum.reduce_sum());
        }
        share.magnitudes += f64::from(magnitudes.reduce_sum());
    }
}
