//! The formulas of a step, for a body in each lane.

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::layout::{Survey, Window};
use crate::simd::{dot, inverse_cube_of, norm_squared};

/// The number of steps, at its present speed, within which a body counts as near the star. A falling
/// body is then still three steps from it, which keeps the corrector's stencil clear.
const STEPS_AHEAD: f64 = 6.0;

/// For two bodies that are this far `apart`, and whose offset changes by `closing` in a step: the
/// inverse cube of the distance, and what to compare with the squared reach of an encounter.
#[inline(always)]
pub fn meet<S: Simd, V: SimdFloat<S, Element = f64>>(
    apart: [V; 3],
    square: V,
    closing: [V; 3],
    Window { ahead, spread }: Window,
) -> (V, V) {
    let nearness =
        norm_squared(closing).mul_add(-spread, dot(apart, closing).mul_add(ahead, square));
    (inverse_cube_of(square), nearness)
}

/// What the star does to bodies in the middle of its recoil.
pub struct Tides<S: Simd, V: SimdFloat<S>> {
    /// The correction to each body's acceleration.
    pub acceleration: [V; 3],
    /// Each body's share of the correction to the recoil, per unit of its mass times G.
    pub recoil: [V; 3],
    /// Whether it is near a pericentre that is too brief for the step, or that lies in the star.
    pub plunges: V::Mask,
}

/// The [`Tides`] for bodies whose velocities go a `stride` in a step.
///
/// The mapping's largest error is of second order in the star's velocity w: its Hamiltonian is too
/// high by h²/24 times w·Φ''·w for each unit of mass. A kick takes that out again, as the modified
/// kicks of Wisdom, Holman and Touma (1996) do for forces.
#[inline(always)]
pub fn tides<S: Simd, V: SimdFloat<S, Element = f64>>(
    mut position: [V; 3],
    stride: [V; 3],
    recoil: Vector3<f64>,
    survey: &Survey,
) -> Tides<S, V> {
    let simd = stride[0].token();
    let recoil = [V::splat(simd, recoil.x), V::splat(simd, recoil.y), V::splat(simd, recoil.z)];
    for axis in 0..3 {
        position[axis] = recoil[axis].mul_add(0.5 * survey.step, position[axis]);
    }
    let square = norm_squared(position);
    let (distance, per_square) = (square.sqrt(), square.recip());
    let weight = (per_square * per_square) * distance * (survey.step * survey.step / -12.0);
    let along = dot(position, recoil) * (per_square * -3.0);
    let outward = (along * along).mul_add(-5.0 / 6.0, norm_squared(recoil) * per_square * 1.5);
    let pull = weight * survey.star_gm;

    let plunges = plunges(position, stride, [square, distance], survey);
    let mut tides = Tides { acceleration: position, recoil, plunges };
    for axis in 0..3 {
        tides.acceleration[axis] = position[axis].mul_sub(outward, recoil[axis] * along) * pull;
        // The acceleration changes w during the kick. Without that term the energy would drift.
        let gained = tides.acceleration[axis] * (0.5 * survey.step / survey.star_gm);
        tides.recoil[axis] = position[axis].mul_add(along, recoil[axis]).mul_add(weight, gained);
    }
    tides
}

#[inline(always)]
fn plunges<S: Simd, V: SimdFloat<S, Element = f64>>(
    position: [V; 3],
    stride: [V; 3],
    [square, distance]: [V; 2],
    survey: &Survey,
) -> V::Mask {
    // With the step as the unit of time, GM is a volume.
    let (gm, reach) = (survey.star_gm * survey.step * survey.step, 2.0 * survey.star_reach);
    let (speed, radial) = (norm_squared(stride), dot(position, stride));
    let is_near = square.simd_lt(speed.mul_add(STEPS_AHEAD * STEPS_AHEAD, reach * reach))
        | (square * distance).simd_lt(STEPS_AHEAD * STEPS_AHEAD * gm);

    // The semi-latus rectum, and e² times the distance: so no lane needs a division.
    let latus = square.mul_sub(speed, radial * radial) * gm.recip();
    let e2 = (latus * gm.recip()).mul_add(speed.mul_sub(distance, 2.0 * gm), distance);
    // Kicks converge as exp(-2π s / h), where s is the way to the orbit's singularity in complex
    // time. This fit allows h = s on round orbits, and half that on open ones, which magnify errors.
    let sharpness = e2.mul_add(e2.mul_add(22.0, distance * 8.0), square * 0.2);
    let is_brief = (latus * latus * latus * square).simd_lt(sharpness * gm);
    let is_low = (latus * latus * distance).simd_lt(e2.max(distance) * (reach * reach));
    is_near & (is_brief | is_low)
}
