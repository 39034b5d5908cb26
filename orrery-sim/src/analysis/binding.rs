//! The measurements that need the bodies' gravity.

use std::{borrow::Cow, cell::LazyCell, f64::consts::TAU};

use super::{Centre, Part};
use crate::{
    Bodies, Field, Targets, Units, Vec3Array, Vector3,
    gravity::{Gravity, GravityError, GravitySettings},
};

/// Up to this many bodies get the exact sum, and more get the multipole method.
const EXACT_UP_TO: usize = 2048;
/// The share of the bodies whose loss in one pass no longer changes the potential.
const SETTLED: f64 = 1e-3;
const MOST_PASSES: usize = 50;
const POINTS_ON_A_CIRCLE: usize = 64;

/// The indices of the bodies of `part` that its own gravity binds.
///
/// Bodies of positive energy are removed, and the potential of the rest is found again, until under
/// one in a thousand leave. Speeds are relative to the part's [`Centre`] or to the centre of mass of
/// the rest, whichever binds more: the first suits a stripped satellite, the second a merging pair.
pub fn bound_bodies(
    bodies: &Bodies,
    part: Part,
    units: &Units,
) -> Result<Vec<usize>, GravityError> {
    let mut members = part.indices(bodies);
    let has_mass = members.iter().any(|&index| bodies.masses()[index] > 0.0);
    if !has_mass {
        return Ok(Vec::new());
    }
    let centre = LazyCell::new(|| Centre::of(bodies, part).unwrap_or_default());
    let mut gravity = solver(members.len(), units)?;
    for _ in 0..MOST_PASSES {
        let count = members.len();
        if count < 2 {
            break;
        }
        let is_all = count == bodies.len();
        let rest = if is_all { Cow::Borrowed(bodies) } else { Cow::Owned(bodies.select(&members)) };
        let potentials = gravity.field(&rest)?.potentials;
        let bound_in = |frame: Vector3<f64>| {
            let speeds = rest.velocities().iter().map(|velocity| (velocity - frame).norm_squared());
            let states = speeds.zip(&potentials).zip(&members);
            let bound =
                states.filter(|&((squared, potential), _)| 0.5 * squared + potential <= 0.0);
            let bound = Vec::from_iter(bound.map(|(_, &index)| index));
            (bound.iter().map(|&index| bodies.masses()[index]).sum::<f64>(), bound)
        };
        let is_settled = |bound: &[usize]| (count - bound.len()) as f64 <= SETTLED * count as f64;
        let whole = bound_in(rest.centre_of_mass_velocity());
        let core = (!is_settled(&whole.1)).then(|| bound_in(centre.velocity.into()));
        members = core.filter(|core| core.0 > whole.0).unwrap_or(whole).1;
        if is_settled(&members) {
            break;
        }
    }
    Ok(members)
}

/// The speed that balances the bodies' mean inward pull on each circle of these `radii` about
/// `centre` and `axis`: the rotation curve. It is 0 where the pull is outward.
pub fn circular_speeds(
    bodies: &Bodies,
    units: &Units,
    centre: Centre,
    axis: Vector3<f64>,
    radii: &[f64],
) -> Result<Vec<f64>, GravityError> {
    let first = axis.cross(&Vector3::ith(axis.iamin(), 1.0)).normalize();
    let second = axis.normalize().cross(&first);
    let offset = |point: usize| {
        let (sin, cos) = (TAU * (point as f64 + 0.37) / POINTS_ON_A_CIRCLE as f64).sin_cos();
        (first * cos + second * sin) * radii[point / POINTS_ON_A_CIRCLE]
    };
    let count = radii.len() * POINTS_ON_A_CIRCLE;
    let points = Vec3Array::from_fn(count, |point| Vector3::from(centre.position) + offset(point));
    let mut field = Field::default();
    solver(bodies.len(), units)?.evaluate(bodies, Targets::Points(points.span()), &mut field)?;
    let squares = Vec::from_iter((0..count).map(|i| -field.accelerations.at(i).dot(&offset(i))));
    let mean = |circle: &[f64]| circle.iter().sum::<f64>() / circle.len() as f64;
    Ok(squares.chunks(POINTS_ON_A_CIRCLE).map(|circle| mean(circle).max(0.0).sqrt()).collect())
}

fn solver(count: usize, units: &Units) -> Result<Gravity, GravityError> {
    let tolerance = if count <= EXACT_UP_TO { 0.0 } else { GravitySettings::DEFAULT_TOLERANCE };
    Gravity::new(units, GravitySettings::with_tolerance(tolerance))
}
