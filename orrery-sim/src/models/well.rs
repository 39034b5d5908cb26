//! Orbits inside a galaxy or a field, where Kepler's speeds would be wrong.

use std::f64::consts::TAU;

use super::{
    Background, ModelError, estimate_softening_among,
    placing::turn_to,
    tables::{Curve, Grid, running_sum},
};
use crate::{
    Bodies, Body, Field, Targets, Units, Vec3Array, Vector3,
    elements::Elements,
    gravity::{Gravity, GravitySettings, Kernel},
    ranks::Ranks,
};

const POINTS_ON_A_CIRCLE: usize = 48;
/// The least eccentricity at which the two ends of an orbit differ enough to give the pull.
const ROUNDEST: f64 = 1e-4;

/// Bodies about the origin, and the fields that are centred there.
pub(crate) struct Well<'a> {
    pub bodies: Bodies,
    pub background: &'a Background,
    /// What multiplies the bodies' pull because they recoil: the mass of both sides over theirs.
    pub recoil: f64,
    pub kernel: Kernel,
    pub units: &'a Units,
    /// Each has a slice of the bodies, and a slice or a copy of the orbiters.
    pub ranks: &'a Ranks,
}

impl Well<'_> {
    /// Gives `orbiters`, which are on Kepler orbits about a point of this `gm`, the velocities with
    /// which they turn at the same least and greatest distances here. Open orbits keep their energy.
    pub fn adapt(self, orbiters: &mut Bodies, gm: f64) -> Result<(), ModelError> {
        let ends = |body: Body| {
            let (orbit, radius) =
                (Elements::of(gm, body.position, body.velocity)?, body.position.norm());
            let (axis, least) = (orbit.semi_major_axis(), orbit.pericentre());
            let most = (0.0..1e6 * radius).contains(&axis).then_some(2.0 * axis - least);
            Ok((least.max(1e-4 * radius), most))
        };
        let ends: Vec<_> = orbiters.iter().map(ends).collect::<Result<_, ModelError>>()?;
        if !self.background.is_empty() && ends.iter().any(|(_, most)| most.is_none()) {
            return Err(ModelError::OpenOrbit);
        }
        let inner = ends.iter().map(|&(least, _)| least).fold(f64::INFINITY, f64::min);
        let radii = orbiters.positions().iter().map(|position| position.norm());
        let outer = ends.iter().filter_map(|&(_, most)| most).chain(radii).fold(0.0, f64::max);
        let spin =
            orbiters.iter().filter_map(|it| it.position.cross(&it.velocity).try_normalize(0.0));
        let (inner, outer) = self.ranks.reduce((inner, outer), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let axis = self
            .ranks
            .sum(spin.sum::<Vector3<f64>>())
            .try_normalize(0.0)
            .unwrap_or_else(Vector3::z);
        let potential = self.potential(Grid::with_step(0.9 * inner, 1.1 * outer, 0.0625), axis)?;

        let positions = Vec3Array::from(orbiters.positions());
        orbiters.velocities_mut().par_update(|index, kepler| {
            let (radius, outward) = (positions.at(index).norm(), positions.at(index).normalize());
            // The square of the angular momentum, and the energy.
            let (square, energy) = match ends[index] {
                (least, Some(most)) => {
                    let middle = 0.5 * (least + most);
                    let low = least.min(middle * (1.0 - ROUNDEST));
                    let high = most.max(middle * (1.0 + ROUNDEST));
                    let rise = potential.at(high) - potential.at(low);
                    let square = (2.0 * rise / (low.powi(-2) - high.powi(-2))).max(0.0);
                    (square, potential.at(most) + 0.5 * square / (most * most))
                }
                (least, None) => {
                    let energy = 0.5 * kepler.norm_squared() - gm / radius;
                    (2.0 * least * least * (energy - potential.at(least)), energy)
                }
            };
            let climb = kepler.dot(&outward);
            let forward = (kepler - outward * climb).try_normalize(0.0).unwrap_or_default();
            let radial = 2.0 * (energy - potential.at(radius)) - square / (radius * radius);
            outward * radial.max(0.0).sqrt().copysign(climb) + forward * (square.sqrt() / radius)
        });
        Ok(())
    }

    /// The potential that the mean pull on circles about `axis` gives. Without fields it is 0 far away.
    fn potential(mut self, grid: Grid, axis: Vector3<f64>) -> Result<Curve, ModelError> {
        let turn = turn_to(axis)?;
        let points = Vec3Array::from_fn(grid.len * POINTS_ON_A_CIRCLE, |point| {
            let (sin, cos) = (TAU * point as f64 / POINTS_ON_A_CIRCLE as f64).sin_cos();
            turn * Vector3::new(cos, sin, 0.0) * grid.at((point / POINTS_ON_A_CIRCLE) as f64)
        });
        let (mut field, has_bodies) = (Field::default(), self.ranks.any(!self.bodies.is_empty()));
        if has_bodies {
            self.smooth();
            let settings =
                GravitySettings { kernel: self.kernel, ..GravitySettings::with_tolerance(1e-4) };
            let targets = Targets::Points(points.span());
            Gravity::new(self.units, settings)?.evaluate(&self.bodies, targets, &mut field)?;
            let mut sums =
                self.ranks.sum_each([field.accelerations.as_flat(), &field.potentials].concat());
            field.potentials = sums.split_off(3 * points.len());
            let axes = field.accelerations.span_mut().components().into_iter();
            axes.zip(sums.chunks(points.len())).for_each(|(axis, sums)| axis.copy_from_slice(sums));
        }
        let mean = |circle: usize, value: &dyn Fn(usize) -> f64| {
            let points = circle * POINTS_ON_A_CIRCLE..(circle + 1) * POINTS_ON_A_CIRCLE;
            points.map(value).sum::<f64>() / POINTS_ON_A_CIRCLE as f64
        };
        let square_speed = |point: usize| {
            let own = if has_bodies { field.accelerations.at(point) } else { Vector3::zeros() };
            let external = self.units.g() * self.background.pull(points.at(point));
            -(self.recoil * own + external).dot(&points.at(point))
        };
        let values = (0..grid.len).map(|circle| mean(circle, &square_speed)).collect();
        let squares = Curve { grid, values };
        let simpson = |cell: usize| {
            let [a, b, c] = [0.0, 0.5, 1.0].map(|part| squares.at(grid.at(cell as f64 + part)));
            grid.step * (a + 4.0 * b + c) / 6.0
        };
        let mut values = running_sum(0.0, (0..grid.len - 1).map(simpson));
        if has_bodies {
            let outermost = self.recoil * mean(grid.len - 1, &|point| field.potentials[point]);
            let shift = outermost - values[grid.len - 1];
            values.iter_mut().for_each(|value| *value += shift);
        }
        Ok(Curve { grid, values })
    }

    /// Softens a cluster's stars, so that one that lies next to a circle does not set its speed.
    fn smooth(&mut self) {
        let light = 0.01 * self.ranks.total_mass(&self.bodies);
        let length = estimate_softening_among(self.bodies.positions(), self.ranks).unwrap_or(0.0);
        for index in 0..self.bodies.len() {
            if self.bodies.softenings()[index] == 0.0 && self.bodies.masses()[index] < light {
                self.bodies.softenings_mut()[index] = length;
            }
        }
    }
}
