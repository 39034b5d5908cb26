//! The far field: what source cells that act as a whole do to a vector of targets.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, survey::SMALLEST_LENGTH},
    expansion::{FULL, MULTIPOLES, contract, derivatives, powers, scale},
    group::{List, Spheres},
    tree::Cell,
};
use crate::simd::{Lanes, Mask, Real, norm_squared, splat};

/// A source cell, and a bit for each lane that it concerns.
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    pub source: u32,
    pub lanes: u32,
}

/// The source cells and their multipoles.
#[derive(Clone, Copy)]
pub struct Multipoles<'a, T> {
    pub cells: &'a [Cell],
    pub terms: &'a [T],
    pub kernel: Kernel,
}

/// The field about each target's centre: the depth of the potential, and then its derivatives of each
/// degree `n` times the target's radius to the power `n - 1`, which makes them all accelerations.
pub type Locals<T, S, const LEN: usize> = [Lanes<T, S>; LEN];

impl<T: Real> Multipoles<'_, T> {
    /// Adds the field of the sources in `meetings`, up to degree `OUT`, to the `locals`.
    #[inline(always)]
    pub fn apply<S: Simd, const P: usize, const OUT: usize, const LEN: usize>(
        &self,
        simd: S,
        targets: &Spheres<T, S>,
        meetings: &List<Meeting>,
        locals: &mut Locals<T, S, LEN>,
    ) {
        const BLOCK: usize = 16;
        let zero = splat::<T, S>(simd, 0.0);
        let mut bearings = [[zero; 4]; BLOCK];
        for block in meetings.as_slice().chunks(BLOCK) {
            // In a loop of their own, these chains of operations overlap.
            for (&meeting, bearing) in block.iter().zip(&mut bearings) {
                *bearing = self.bearing(simd, targets, meeting);
                // So do the waits for the multipoles to reach the cache.
                let stored = &self.terms[meeting.source as usize * P * P..];
                black_box((stored[0], stored[P * P - 1]));
            }
            for (meeting, &[x, y, z, inverse]) in block.iter().zip(&bearings) {
                let index = meeting.source as usize;
                let (stored, mut multipoles) = (&self.terms[index * P * P..][..P * P], [zero; LEN]);
                for term in 0..P * P {
                    multipoles[term] = Lanes::<T, S>::splat(simd, stored[term]);
                }
                let angle = inverse * T::narrow(self.cells[index].radius.into());
                scale::<T, S, LEN>(&mut multipoles, angle);
                let function = derivatives::<T, S, LEN>(simd, [x, y, z]);
                let factors = [inverse, inverse * inverse, inverse * targets.radii];
                // The sums do not fit the registers, and if the compiler tries it stores each twice.
                let locals = black_box(&mut *locals);
                contract::<T, S, MULTIPOLES, OUT, LEN>(&multipoles, &function, factors, locals);
            }
        }
    }

    /// The unit vector from a source to each target, and one over the distance. All are zero in the
    /// lanes that the meeting does not concern.
    #[inline(always)]
    fn bearing<S: Simd>(
        &self,
        simd: S,
        targets: &Spheres<T, S>,
        meeting: Meeting,
    ) -> [Lanes<T, S>; 4] {
        let source = &self.cells[meeting.source as usize];
        let offset = targets.from(simd, source);
        let mut square = norm_squared(offset);
        if self.kernel == Kernel::Plummer {
            let softening = targets.reach[1].max(T::narrow(source.reach[1].into()));
            square = softening.mul_add(softening, square);
        }
        let inverse = T::inverse_root::<S>(square.max(T::narrow(SMALLEST_LENGTH.powi(2))));
        let concerns = Mask::<T, S>::from_bitmask(simd, meeting.lanes.into());
        let inverse = concerns.select(inverse, splat::<T, S>(simd, 0.0));
        [offset[0] * inverse, offset[1] * inverse, offset[2] * inverse, inverse]
    }
}

/// The far field about one cell's centre: one lane of [`Locals`].
#[derive(Clone, Copy)]
pub struct Local<T, const LEN: usize> {
    pub terms: [T; LEN],
    /// The sum of the squares of the estimated errors in the acceleration.
    pub variance: f64,
}

impl<T: Real, const LEN: usize> Local<T, LEN> {
    /// Moves the field from the centre of its `cell` to each of the `spheres`, up to degree `OUT`.
    #[inline(always)]
    pub fn shift<S: Simd, const OUT: usize>(
        &self,
        simd: S,
        cell: &Cell,
        spheres: &Spheres<T, S>,
    ) -> Locals<T, S, LEN> {
        let zero = splat::<T, S>(simd, 0.0);
        let per_radius = T::narrow(1.0 / f64::from(cell.radius));
        let [x, y, z] = spheres.centres;
        let shift = powers::<T, S, LEN>(simd, [x * per_radius, y * per_radius, z * per_radius]);
        let mut function = [zero; LEN];
        for (lanes, &term) in function.iter_mut().zip(&self.terms).skip(1) {
            *lanes = Lanes::<T, S>::splat(simd, term);
        }
        let mut locals = [splat::<T, S>(simd, -0.0); LEN];
        locals[0] = Lanes::<T, S>::splat(simd, self.terms[0]);
        let (radius, one) = (splat::<T, S>(simd, cell.radius.into()), splat::<T, S>(simd, 1.0));
        let factors = [radius, one, spheres.radii * per_radius];
        contract::<T, S, FULL, OUT, LEN>(&shift, &function, factors, &mut locals);
        locals
    }
}
