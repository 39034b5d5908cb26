//! The far field: what source cells that act as a whole do to a vector of targets.

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, survey::SMALLEST_LENGTH},
    expansion::{FULL, MULTIPOLES, add_scaled, contract, derivatives, powers, scale},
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
        let zero = splat::<T, S>(simd, 0.0);
        for &Meeting { source: index, lanes } in meetings.as_slice() {
            let source = &self.cells[index as usize];
            let offset = targets.from(simd, source);
            let mut square = norm_squared(offset);
            if self.kernel == Kernel::Plummer {
                let softening = targets.reach[1].max(T::narrow(source.reach[1].into()));
                square = softening.mul_add(softening, square);
            }
            let concerns = Mask::<T, S>::from_bitmask(simd, lanes.into());
            let inverse = concerns
                .select(T::inverse_root::<S>(square.max(T::narrow(SMALLEST_LENGTH.powi(2)))), zero);
            let direction = [offset[0] * inverse, offset[1] * inverse, offset[2] * inverse];

            let mut multipoles = [zero; LEN];
            let stored = &self.terms[index as usize * P * P..][..P * P];
            for term in 0..P * P {
                multipoles[term] = Lanes::<T, S>::splat(simd, stored[term]);
            }
            let angle = inverse * T::narrow(source.radius.into());
            scale::<T, S, LEN>(&mut multipoles, angle);
            let function = derivatives::<T, S, LEN>(simd, direction);
            let field = contract::<T, S, MULTIPOLES, OUT, LEN>(simd, &multipoles, &function);
            locals[0] = field[0].mul_add(inverse, locals[0]);
            add_scaled::<T, S, OUT, LEN>(
                locals,
                &field,
                inverse * inverse,
                inverse * targets.radii,
            );
        }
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
        let moved = contract::<T, S, FULL, OUT, LEN>(simd, &shift, &function);
        let mut locals = [splat::<T, S>(simd, -0.0); LEN];
        locals[0] = moved[0].mul_add(T::narrow(cell.radius.into()), self.terms[0]);
        let (one, shrink) = (splat::<T, S>(simd, 1.0), spheres.radii * per_radius);
        add_scaled::<T, S, OUT, LEN>(&mut locals, &moved, one, shrink);
        locals
    }
}
