//! The loops of a step, over blocks of bodies.

use fearless_simd::{f64x4, f64x8, prelude::*};
use orrery_core::Vector3;

use super::{
    layout::{Block, FAR_AWAY, LANES, Pair, Recoil, Row, Sources, Stage, Survey},
    terms::{meet, tides},
};
use crate::{
    integrate::kepler::drift_lanes,
    simd::{minus, norm_squared, plus_times, scaled, total, with_simd},
};

/// Calls `$function` with the narrowest type of vector that holds `$count` bodies of a block.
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

/// Takes the planets through a `stage`, if there is one, and updates their `sources` and the `recoil`.
/// Their accelerations are then whole if they fit one block, and otherwise wait for [`attract`].
#[inline]
pub fn move_planets(
    blocks: &mut [Block],
    sources: &mut [Sources],
    stage: Option<&Stage>,
    survey: &Survey,
    alarms: &mut Vec<Pair>,
    recoil: &mut Recoil,
) {
    // The next step waits for the recoil, and copying it on return would stall on fresh stores.
    with_width!(
        survey.planets,
        simd,
        move_planets_in(blocks, sources, stage, survey, alarms, recoil)
    )
}

#[inline(always)]
fn move_planets_in<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    blocks: &mut [Block],
    sources: &mut [Sources],
    stage: Option<&Stage>,
    survey: &Survey,
    alarms: &mut Vec<Pair>,
    recoil: &mut Recoil,
) {
    let (zero, per_gm) = ([V::splat(simd, 0.0); 3], survey.star_gm.recip());
    let mut velocity = zero;
    for (block, sources) in blocks.iter_mut().zip(&mut *sources) {
        let [x, v]: [[V; 3]; 2] = advance(simd, block, stage, survey);
        store3(x, &mut sources.position);
        store3(scaled(v, survey.step), &mut sources.stride);
        let (hill, bulk): (V, V) = (load(simd, &sources.hill), load(simd, &sources.bulk));
        norm_squared(x).mul_add(hill, bulk).store_slice(&mut sources.reach[..V::LEN]);
        velocity = plus_times(velocity, v, load::<S, V>(simd, &sources.gm) * per_gm);
    }
    let (velocity, mut correction) = (total(velocity), zero);
    for (number, (block, sources)) in blocks.iter_mut().zip(&*sources).enumerate() {
        let recoil = feel_star::<S, V>(simd, block, number * LANES, velocity, survey, alarms);
        correction = plus_times(correction, recoil, load(simd, &sources.gm));
    }
    *recoil = Recoil { velocity, corrected: velocity + total(correction) };
    if let ([block], [sources]) = (blocks, sources) {
        let own: [V; 3] = load3(simd, &block.acceleration);
        store3(ring(sources, own, survey, alarms), &mut block.acceleration);
    }
}

/// Takes tracers, from the slot `first` on, through a `stage`, if there is one. Their accelerations
/// then wait for [`attract`].
pub fn move_tracers(
    blocks: &mut [Block],
    first: usize,
    stage: Option<&Stage>,
    recoil: &Recoil,
    survey: &Survey,
    alarms: &mut Vec<Pair>,
) {
    with_simd!(fearless_simd::Level::new(), simd => {
        for block in &mut *blocks {
            advance::<_, f64x8<_>>(simd, block, stage, survey);
        }
        for (number, block) in blocks.iter_mut().enumerate() {
            feel_star::<_, f64x8<_>>(simd, block, first + number * LANES, recoil.velocity, survey, alarms);
        }
    });
}

/// Takes a block through a `stage`, if there is one, and returns its positions and velocities.
#[inline(always)]
fn advance<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    block: &mut Block,
    stage: Option<&Stage>,
    survey: &Survey,
) -> [[V; 3]; 2] {
    let mut state = [load3(simd, &block.position), load3(simd, &block.velocity)];
    let Some(stage) = stage else { return state };
    let pace: V = load(simd, &block.pace);
    for (position, &recoil) in state[0].iter_mut().zip(&stage.recoil) {
        *position = pace.mul_add(recoil, *position);
    }
    state[1] = plus_times(state[1], load3(simd, &block.acceleration), pace * stage.kick);
    if stage.drift != 0.0 {
        state = drift_lanes(survey.star_gm, state, pace * stage.drift);
    }
    store3(state[0], &mut block.position);
    store3(state[1], &mut block.velocity);
    state
}

/// Sets a block's accelerations to the star's tides, and raises the alarm for those
/// that plunge. Returns their shares of the correction to the `recoil`.
#[inline(always)]
fn feel_star<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    block: &mut Block,
    first: usize,
    recoil: Vector3<f64>,
    survey: &Survey,
    alarms: &mut Vec<Pair>,
) -> [V; 3] {
    let stride = scaled(load3(simd, &block.velocity), survey.step);
    let tides = tides::<S, V>(load3(simd, &block.position), stride, recoil, survey);
    store3(tides.acceleration, &mut block.acceleration);
    if tides.plunges.any_true() {
        raise(alarms, tides.plunges.to_bitmask(), first, &|_| Pair::STAR);
    }
    tides.recoil
}

/// `sum` plus the accelerations among the planets of one block. Each meets the one that is 1, 2 and so on lanes
/// after it, up to half way round, so most pairs are taken only once.
#[inline(always)]
fn ring<S: Simd, V: SimdFloat<S, Element = f64>>(
    planets: &Sources,
    mut sum: [V; 3],
    survey: &Survey,
    alarms: &mut Vec<Pair>,
) -> [V; 3] {
    sum = ring_turn::<S, V, 1>(planets, sum, survey, alarms);
    sum = ring_turn::<S, V, 2>(planets, sum, survey, alarms);
    if V::LEN == LANES {
        sum = ring_turn::<S, V, 3>(planets, sum, survey, alarms);
        sum = ring_turn::<S, V, 4>(planets, sum, survey, alarms);
    }
    sum
}

#[inline(always)]
fn ring_turn<S: Simd, V: SimdFloat<S, Element = f64>, const TURN: usize>(
    planets: &Sources,
    mut sum: [V; 3],
    survey: &Survey,
    alarms: &mut Vec<Pair>,
) -> [V; 3] {
    let simd = sum[0].token();
    let (gm, reach): (V, V) = (load(simd, &planets.gm), load(simd, &planets.reach));
    let (mut apart, mut closing): ([V; 3], [V; 3]) =
        (load3(simd, &planets.position), load3(simd, &planets.stride));
    for axis in 0..3 {
        apart[axis] = apart[axis].rotate_elements_left::<TURN>() - apart[axis];
        closing[axis] = closing[axis].rotate_elements_left::<TURN>() - closing[axis];
    }
    let (pull, nearness) = meet(apart, norm_squared(apart), closing, survey.window);
    let is_close = nearness.simd_lt(reach.max(reach.rotate_elements_left::<TURN>()));
    if is_close.any_true() {
        raise(alarms, is_close.to_bitmask(), 0, &|body| (body + TURN) % V::LEN);
    }
    sum = plus_times(sum, apart, pull * gm.rotate_elements_left::<TURN>());
    if 2 * TURN < V::LEN {
        let back = pull * gm;
        for axis in 0..3 {
            sum[axis] -= (apart[axis] * back).rotate_elements_right::<TURN>();
        }
    }
    sum
}

/// Adds the planets' pulls to the accelerations in `blocks`, which start at the slot `first`, and
/// raises the alarm for those that are close.
pub fn attract(
    blocks: &mut [Block],
    first: usize,
    sources: &[Sources],
    survey: &Survey,
    alarms: &mut Vec<Pair>,
) {
    with_simd!(fearless_simd::Level::new(), simd => {
        let lanes = f64x8::from_fn(simd, |lane| lane as f64);
        for (number, block) in blocks.iter_mut().enumerate() {
            let first = first + number * LANES;
            let position: [f64x8<_>; 3] = load3(simd, &block.position);
            let stride = scaled(load3(simd, &block.velocity), survey.step);
            let mut sum = load3(simd, &block.acceleration);
            for planet in 0..survey.planets {
                let (sources, lane) = (&sources[planet / LANES], planet % LANES);
                let apart = minus(broadcast(simd, &sources.position, lane), position);
                let closing = minus(broadcast(simd, &sources.stride, lane), stride);
                let mut square = norm_squared(apart);
                if planet - lane == first {
                    square = lanes.simd_eq(lane as f64).select(f64x8::splat(simd, FAR_AWAY * FAR_AWAY), square);
                }
                let (pull, nearness) = meet(apart, square, closing, survey.window);
                sum = plus_times(sum, apart, pull * sources.gm[lane]);
                let is_close = nearness.simd_lt(sources.reach[lane]);
                if is_close.any_true() {
                    raise(alarms, is_close.to_bitmask(), first, &|_| planet);
                }
            }
            store3(sum, &mut block.acceleration);
        }
    });
}

#[inline(always)]
fn broadcast<S: Simd>(simd: S, [x, y, z]: &[Row; 3], lane: usize) -> [f64x8<S>; 3] {
    [f64x8::splat(simd, x[lane]), f64x8::splat(simd, y[lane]), f64x8::splat(simd, z[lane])]
}

/// Adds an alarm for each of the `lanes` of the block that starts at the slot `first`.
#[cold]
#[inline(never)]
fn raise(alarms: &mut Vec<Pair>, lanes: u64, first: usize, other: &dyn Fn(usize) -> usize) {
    let bodies = (0..LANES).filter(|lane| lanes >> lane & 1 == 1).map(|lane| first + lane);
    alarms.extend(bodies.map(|body| match other(body) {
        Pair::STAR => Pair { body, planet: Pair::STAR },
        other => Pair { body: body.max(other), planet: body.min(other) },
    }));
}
