//! The arithmetic of a step, with a body in each lane.

use fearless_simd::{f64x4, f64x8, prelude::*};
use orrery_core::Vector3;
use serde::{Deserialize, Serialize};

use crate::{
    integrate::kepler::drift_lanes,
    simd::{dot, inverse_cube_of, norm_squared, with_simd},
};

pub const LANES: usize = 8;
pub type Row = [f64; LANES];
/// Where a lane with no body is parked. It is far in any units, and its sixth power is finite.
const FAR_AWAY: f64 = 1e40;
/// The number of steps, at its present speed, within which a body counts as near the star. A falling
/// body is then still three steps from it, which keeps the corrector's stencil clear.
const STEPS_AHEAD: f64 = 6.0;

/// Eight bodies, with positions about the star and velocities about the centre of mass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Block {
    pub position: [Row; 3],
    pub velocity: [Row; 3],
    /// From the planets, as last evaluated.
    pub acceleration: [Row; 3],
    /// 1 for the bodies that [`advance`] moves, and 0 for the others.
    pub pace: Row,
}

impl Block {
    pub const EMPTY: Self = Self {
        position: [[FAR_AWAY; LANES], [0.0; LANES], [0.0; LANES]],
        velocity: [[0.0; LANES]; 3],
        acceleration: [[0.0; LANES]; 3],
        pace: [0.0; LANES],
    };
}

/// Eight planets, as the other bodies feel them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Sources {
    pub gm: Row,
    /// The squared reach of an encounter is `hill` times the squared distance from the star, plus `bulk`.
    pub hill: Row,
    pub bulk: Row,
    reach: Row,
    position: [Row; 3],
    /// How far the velocity goes in a step.
    stride: [Row; 3],
}

/// Two bodies, by their slots, whose pull on each other changes too fast for kicks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pair {
    /// The later of the two.
    pub body: usize,
    /// A planet, or [`STAR`](Self::STAR).
    pub planet: usize,
}

impl Pair {
    pub const STAR: usize = u32::MAX as usize;
}

/// A kick, then the star's recoil, then a drift along the Kepler orbits.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub kick: f64,
    pub recoil: Vector3<f64>,
    pub drift: f64,
    pub star_gm: f64,
}

/// The span in which encounters are looked for. With the offset d between two bodies and its
/// change u in a step, they are close if d² + u·(ahead d - spread u) is below the squared reach.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    ahead: f64,
    spread: f64,
}

impl Window {
    /// The next step: at its middle they are within 1.5 u, so no pair outside ever comes within u.
    pub const NEXT_STEP: Self = Self { ahead: 1.0, spread: 2.0 };
    /// The times before and after the present at which the corrector samples the forces.
    pub const CORRECTOR: Self = Self { ahead: 0.0, spread: 4.0 };
}

/// All that [`evaluate`] needs beside the bodies themselves.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub sources: &'a [Sources],
    pub planets: usize,
    pub step: f64,
    pub window: Window,
    pub star_gm: f64,
    /// How near a body must come to touch the star.
    pub star_reach: f64,
}

/// Runs `$body` with `$vector` the narrowest type of vector that holds `$count` bodies of a block.
macro_rules! with_width {
    ($count:expr, $simd:ident, $function:ident($($argument:expr),*)) => {
        match fearless_simd::Level::new() {
            level if $count <= LANES / 2 => {
                with_simd!(level, $simd => $function::<_, f64x4<_>>($simd, $($argument),*))
            }
            level => with_simd!(level, $simd => $function::<_, f64x8<_>>($simd, $($argument),*)),
        }
    };
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, row: &Row) -> V {
    V::from_slice(simd, &row[..V::LEN])
}

#[inline(always)]
fn load3<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, [x, y, z]: &[Row; 3]) -> [V; 3] {
    [load(simd, x), load(simd, y), load(simd, z)]
}

#[inline(always)]
fn store3<S: Simd, V: SimdFloat<S, Element = f64>>(vector: [V; 3], rows: &mut [Row; 3]) {
    for (axis, row) in vector.iter().zip(rows) {
        axis.store_slice(&mut row[..V::LEN]);
    }
}

#[inline(always)]
fn scaled<S: Simd, V: SimdFloat<S, Element = f64>>([x, y, z]: [V; 3], factor: f64) -> [V; 3] {
    [x * factor, y * factor, z * factor]
}

/// Takes the `count` bodies in `blocks` through a `stage`.
pub fn advance(blocks: &mut [Block], count: usize, stage: &Stage) {
    with_width!(count, simd, advance_in(blocks, stage));
}

#[inline(always)]
fn advance_in<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    blocks: &mut [Block],
    stage: &Stage,
) {
    for block in blocks {
        let pace: V = load(simd, &block.pace);
        let mut state: [[V; 3]; 2] = [load3(simd, &block.position), load3(simd, &block.velocity)];
        let acceleration: [V; 3] = load3(simd, &block.acceleration);
        for axis in 0..3 {
            state[0][axis] = pace.mul_add(stage.recoil[axis], state[0][axis]);
            state[1][axis] = acceleration[axis].mul_add(pace * stage.kick, state[1][axis]);
        }
        if stage.drift != 0.0 {
            state = drift_lanes(stage.star_gm, state, pace * stage.drift);
        }
        store3(state[0], &mut block.position);
        store3(state[1], &mut block.velocity);
    }
}

/// Brings the `sources` up to the `count` planets in `blocks`, and returns their momentum times G.
pub fn publish(blocks: &[Block], count: usize, sources: &mut [Sources], step: f64) -> Vector3<f64> {
    with_width!(count, simd, publish_in(blocks, sources, step))
}

#[inline(always)]
fn publish_in<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    blocks: &[Block],
    sources: &mut [Sources],
    step: f64,
) -> Vector3<f64> {
    let mut momentum = [V::splat(simd, 0.0); 3];
    for (block, sources) in blocks.iter().zip(sources) {
        let position: [V; 3] = load3(simd, &block.position);
        let velocity: [V; 3] = load3(simd, &block.velocity);
        store3(position, &mut sources.position);
        store3(scaled(velocity, step), &mut sources.stride);
        let (hill, bulk): (V, V) = (load(simd, &sources.hill), load(simd, &sources.bulk));
        norm_squared(position).mul_add(hill, bulk).store_slice(&mut sources.reach[..V::LEN]);
        for axis in 0..3 {
            momentum[axis] =
                velocity[axis].mul_add(load::<S, V>(simd, &sources.gm), momentum[axis]);
        }
    }
    Vector3::new(momentum[0].reduce_sum(), momentum[1].reduce_sum(), momentum[2].reduce_sum())
}

/// Sets the accelerations of the `count` bodies in `blocks`, the first of which has the slot
/// `first`. Adds to `alarms` those that are close to a planet or about to plunge past the star.
pub fn evaluate(
    blocks: &mut [Block],
    (first, count): (usize, usize),
    survey: &Survey<'_>,
    alarms: &mut Vec<Pair>,
) {
    with_width!(count, simd, evaluate_in(blocks, first, survey, alarms));
}

#[inline(always)]
fn evaluate_in<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    blocks: &mut [Block],
    first: usize,
    survey: &Survey<'_>,
    alarms: &mut Vec<Pair>,
) {
    let Window { ahead, spread } = survey.window;
    let lanes = V::from_fn(simd, |lane| lane as f64);
    for (number, block) in blocks.iter_mut().enumerate() {
        let first = first + number * LANES;
        let position: [V; 3] = load3(simd, &block.position);
        let stride: [V; 3] = scaled(load3(simd, &block.velocity), survey.step);
        let mut sum = [V::splat(simd, 0.0); 3];
        // Counted down to zero at each body's own turn as a source.
        let mut turn = lanes + first as f64;
        for planet in 0..survey.planets {
            let (sources, lane) = (&survey.sources[planet / LANES], planet % LANES);
            let (mut apart, mut closing, mut lever) = (position, stride, stride);
            for axis in 0..3 {
                apart[axis] -= sources.position[axis][lane];
                closing[axis] -= sources.stride[axis][lane];
                lever[axis] = apart[axis].mul_sub(ahead, closing[axis] * spread);
            }
            let square =
                turn.simd_eq(0.0).select(V::splat(simd, FAR_AWAY * FAR_AWAY), norm_squared(apart));
            turn -= 1.0;
            let pull = inverse_cube_of(square);
            for axis in 0..3 {
                sum[axis] = (apart[axis] * -sources.gm[lane]).mul_add(pull, sum[axis]);
            }
            let is_close = (square + dot(closing, lever)).simd_lt(sources.reach[lane]);
            if is_close.any_true() {
                raise(alarms, is_close.to_bitmask(), first, planet);
            }
        }
        store3(sum, &mut block.acceleration);
        let plunges = plunges(position, stride, survey);
        if plunges.any_true() {
            raise(alarms, plunges.to_bitmask(), first, Pair::STAR);
        }
    }
}

/// Whether a body is near a pericentre that is too brief for the step, or that lies in the star.
#[inline(always)]
fn plunges<S: Simd, V: SimdFloat<S, Element = f64>>(
    position: [V; 3],
    stride: [V; 3],
    survey: &Survey<'_>,
) -> V::Mask {
    // With the step as the unit of time, GM is a volume.
    let (gm, reach) = (survey.star_gm * survey.step * survey.step, 2.0 * survey.star_reach);
    let (square, speed, radial) =
        (norm_squared(position), norm_squared(stride), dot(position, stride));
    let distance = square.sqrt();
    let is_near = square.simd_lt(speed.mul_add(STEPS_AHEAD * STEPS_AHEAD, reach * reach))
        | (square * distance).simd_lt(STEPS_AHEAD * STEPS_AHEAD * gm);

    // The semi-latus rectum, and e² times the distance: so no lane needs a division.
    let latus = square.mul_sub(speed, radial * radial) * gm.recip();
    let e2 = (latus * gm.recip()).mul_add(speed.mul_sub(distance, 2.0 * gm), distance);
    // Kicks converge while the step is shorter than the way to the orbit's singularity in complex
    // time. This fit to that way is good to a tenth for every eccentricity above 0.07.
    let sharpness = e2.mul_add(e2.mul_add(2.0, distance * 6.5), square * 0.2);
    let is_brief = (latus * latus * latus * square).simd_lt(sharpness * gm);
    let is_low = (latus * latus * distance).simd_lt(e2.max(distance) * (reach * reach));
    is_near & (is_brief | is_low)
}

#[cold]
#[inline(never)]
fn raise(alarms: &mut Vec<Pair>, lanes: u64, first: usize, planet: usize) {
    let bodies = (0..LANES).filter(|lane| lanes >> lane & 1 == 1).map(|lane| first + lane);
    alarms.extend(bodies.map(|body| match planet {
        Pair::STAR => Pair { body, planet },
        _ => Pair { body: body.max(planet), planet: body.min(planet) },
    }));
}
