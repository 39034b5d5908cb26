//! The arithmetic of a step, with the eight nodes in the lanes of a vector.
//!
//! So even two bodies fill the vectors, and no loop over bodies needs a shuffle.

use fearless_simd::{f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    nodes::{COUNT, Nodes, SHARES, Weights},
    sum::Sum,
};
use crate::{
    gravity::Kernel,
    simd::{Lanes, inverse_cube_of, norm_squared},
};

/// One body. Those with mass come first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Orbiter {
    /// At the nodes of the step that was last tried.
    pub accelerations: [Nodes; 3],
    /// The positions at those nodes, less the `value` of `position`. Differences between close
    /// bodies keep all their digits this way, however far from the origin they are.
    #[serde(skip)]
    pub offsets: [Nodes; 3],
    pub position: [Sum; 3],
    pub velocity: [Sum; 3],
    /// The mass times G.
    pub gm: f64,
    /// The squared reach of the softening.
    pub softening: f64,
    pub radius: f64,
    /// Its index among the system's bodies.
    pub body: u32,
    /// The inverse of the size against which errors of the acceleration are judged.
    #[serde(skip)]
    pub per_scale: f64,
    /// The acceleration at the last node, as the iteration before this one left it.
    #[serde(skip)]
    pub earlier: [f64; 3],
    /// How large the last term of the acceleration may be from the rounding of the time alone.
    #[serde(skip)]
    pub noise: f64,
    /// How much the acceleration jumps after the last node.
    #[serde(skip)]
    pub jump: f64,
    /// The position at the end of the step that was last tried.
    #[serde(skip)]
    pub next_position: [Sum; 3],
    /// The velocity there.
    #[serde(skip)]
    pub next_velocity: [Sum; 3],
}

#[inline(always)]
fn load<S: Simd>(simd: S, nodes: &Nodes) -> f64x8<S> {
    f64x8::load_array_ref(simd, nodes)
}

/// The accelerations less the first, which is returned beside them.
#[inline(always)]
fn rises<S: Simd>(simd: S, accelerations: &Nodes) -> (f64, Nodes) {
    (accelerations[0], (load(simd, accelerations) - accelerations[0]).to_array())
}

/// `start` plus the `columns` weighted by the `rises`, in two chains that do not wait for each other.
#[inline(always)]
fn combine<S: Simd>(simd: S, start: f64x8<S>, columns: &[Nodes; COUNT], rises: &Nodes) -> f64x8<S> {
    let (mut odd, mut even) = (start, load(simd, &columns[2]) * rises[2]);
    for node in [1, 3, 5, 7] {
        odd = load(simd, &columns[node]).mul_add(rises[node], odd);
    }
    for node in [4, 6] {
        even = load(simd, &columns[node]).mul_add(rises[node], even);
    }
    odd + even
}

/// Moves each body's polynomial of accelerations to the nodes of a step that starts `from` shares
/// of the last one after that one's start, and is `ratio` times as long.
#[inline(always)]
pub fn predict<S: Simd>(simd: S, weights: &Weights, bodies: &mut [Orbiter], from: f64, ratio: f64) {
    let times = load(simd, &SHARES).mul_add(ratio, from);
    let mut after = [f64x8::splat(simd, 1.0); COUNT];
    for node in (1..COUNT - 1).rev() {
        after[node] = after[node + 1] * (times - SHARES[node + 1]);
    }
    let (mut before, mut columns) = (times, [[0.0; COUNT]; COUNT]);
    for node in 1..COUNT {
        columns[node] = (before * after[node] * weights.whole_step[node][0][2]).to_array();
        before *= times - SHARES[node];
    }
    for body in bodies {
        for accelerations in &mut body.accelerations {
            let (first, rises) = rises(simd, accelerations);
            *accelerations = combine(simd, f64x8::splat(simd, first), &columns, &rises).to_array();
        }
    }
}

/// Integrates the accelerations to the positions at the nodes.
#[inline(always)]
pub fn place<S: Simd>(simd: S, weights: &Weights, bodies: &mut [Orbiter], step: f64) {
    let shares = load(simd, &SHARES);
    for body in bodies {
        for axis in 0..3 {
            let (first, rises) = rises(simd, &body.accelerations[axis]);
            let remainders = load(simd, &weights.position_remainders) * rises[COUNT - 1];
            let bend = combine(simd, remainders, &weights.positions, &rises);
            let bend = (shares * (0.5 * first)).mul_add(shares, bend);
            let drift = body.velocity[axis].value * step;
            let offsets = (bend * step).mul_add(step, body.position[axis].remainder);
            body.offsets[axis] = shares.mul_add(drift, offsets).to_array();
            body.earlier[axis] = body.accelerations[axis][COUNT - 1];
        }
    }
}

/// One body's velocities at the nodes.
#[inline(always)]
pub fn velocities<S: Simd>(simd: S, weights: &Weights, body: &Orbiter, step: f64) -> [Nodes; 3] {
    let mut velocities = [[0.0; COUNT]; 3];
    for (axis, velocities) in velocities.iter_mut().enumerate() {
        let (first, rises) = rises(simd, &body.accelerations[axis]);
        let gain = combine(simd, load(simd, &SHARES) * first, &weights.velocities, &rises);
        *velocities = gain.mul_add(step, body.velocity[axis].value).to_array();
    }
    velocities
}

/// Sets the accelerations to the bodies' gravity at the nodes, taking each pair once.
#[inline(always)]
pub fn attract<S: Simd>(simd: S, bodies: &mut [Orbiter], massive: usize, kernel: Option<Kernel>) {
    for index in 0..bodies.len() {
        let (earlier, later) = bodies.split_at_mut(index);
        let body = &mut later[0];
        let mut sum = [f64x8::splat(simd, 0.0); 3];
        for other in &mut earlier[..massive.min(index)] {
            let mut apart = sum;
            for (axis, apart) in apart.iter_mut().enumerate() {
                *apart = (load(simd, &other.offsets[axis]) - load(simd, &body.offsets[axis]))
                    + (other.position[axis].value - body.position[axis].value);
            }
            let square = norm_squared(apart);
            let pull = match kernel {
                None => inverse_cube_of(square),
                Some(kernel) => soften(kernel, square, body.softening.max(other.softening)),
            };
            let (toward, back) = (pull * other.gm, pull * -body.gm);
            for axis in 0..3 {
                sum[axis] = apart[axis].mul_add(toward, sum[axis]);
                let theirs = &mut other.accelerations[axis];
                *theirs = apart[axis].mul_add(back, load(simd, theirs)).to_array();
            }
        }
        body.accelerations = [sum[0].to_array(), sum[1].to_array(), sum[2].to_array()];
    }
}

#[inline(always)]
fn soften<S: Simd>(kernel: Kernel, square: f64x8<S>, reach_squared: f64) -> f64x8<S> {
    let simd = square.token();
    // Bodies at one place pull each other with nothing, where the formulas would give NaN.
    let mut pulls = square.max(1e-40 * reach_squared).to_array();
    for part in pulls.chunks_exact_mut(Lanes::<f64, S>::LEN) {
        let square = Lanes::<f64, S>::from_slice(simd, part);
        let reach_squared = Lanes::<f64, S>::splat(simd, reach_squared);
        kernel.pull::<f64, S>(simd, square, reach_squared)[0].store_slice(part);
    }
    load(simd, &pulls)
}

/// Sets each body's `per_scale` from the sum of the sizes of the forces on it, which unlike their
/// resultant is never mere rounding noise.
#[inline(always)]
pub fn weigh(bodies: &mut [Orbiter], massive: usize) {
    for index in 0..bodies.len() {
        let (earlier, later) = bodies.split_at_mut(index);
        let body = &mut later[0];
        let size = |axis: &Nodes| axis[0].abs().max(axis[COUNT - 1].abs());
        let mut scale = 0.25 * body.accelerations.iter().map(size).fold(0.0, f64::max);
        for other in &mut earlier[..massive.min(index)] {
            let apart = |axis: usize| other.position[axis].value - body.position[axis].value;
            let square = apart(0).powi(2) + apart(1).powi(2) + apart(2).powi(2);
            let inverse = (square + 0.5 * (body.softening + other.softening)).recip();
            scale += other.gm * inverse;
            other.per_scale += body.gm * inverse;
        }
        body.per_scale = scale;
    }
    for body in bodies {
        body.per_scale = if body.per_scale > 0.0 { body.per_scale.recip() } else { 0.0 };
    }
}

/// The largest relative change that the last iteration made to an acceleration, or NaN.
#[inline(always)]
pub fn largest_change(bodies: &[Orbiter]) -> f64 {
    let (mut largest, mut total) = (0.0, 0.0);
    for body in bodies {
        let change = |axis: usize| (body.accelerations[axis][COUNT - 1] - body.earlier[axis]).abs();
        let change = (change(0) + change(1) + change(2)) * body.per_scale;
        largest = if change > largest { change } else { largest };
        total += change;
    }
    if total.is_finite() { largest } else { f64::NAN }
}

/// Integrates over the whole step, to each body's next state. Returns the largest squared size of
/// a polynomial's last term, relative to the body's scale, and that body's place.
#[inline(always)]
pub fn finish<S: Simd>(
    simd: S,
    weights: &Weights,
    bodies: &mut [Orbiter],
    step: f64,
) -> (f64, usize) {
    /// A last term that changes the velocity by less than this share limits no step. Without that,
    /// a force that jumps could never be stepped over.
    const HARMLESS: f64 = 1e-15;
    let mut worst = (0.0, 0);
    for (place, body) in bodies.iter_mut().enumerate() {
        let (mut last_term, mut speed) = (body.jump * body.jump, 0.0);
        for axis in 0..3 {
            let (first, rises) = rises(simd, &body.accelerations[axis]);
            let mut sums = f64x8::splat(simd, 0.0);
            for (weights, &rise) in weights.whole_step.iter().zip(&rises).skip(1) {
                sums = f64x8::from_slice(simd, weights.as_flattened()).mul_add(rise, sums);
            }
            let [twice, once, leading, _, twice_lost, once_lost, ..] = sums.to_array();
            let (position, velocity) = (body.position[axis], body.velocity[axis]);
            let bend = (velocity.remainder + (0.5 * first + twice) * step) * step;
            body.next_position[axis] =
                position.with_trifle(twice_lost * step * step).plus(velocity.value * step, bend);
            body.next_velocity[axis] =
                velocity.with_trifle(once_lost * step).plus(first * step, once * step);
            last_term += leading * leading;
            speed += velocity.value * velocity.value;
        }
        let error = (last_term - body.noise * body.noise) * body.per_scale * body.per_scale;
        if error > worst.0 && last_term * step * step > HARMLESS * HARMLESS * speed {
            worst = (error, place);
        }
    }
    worst
}
