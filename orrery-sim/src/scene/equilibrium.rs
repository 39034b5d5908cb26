//! Which fields a model is built in, and what else would upset it.

use std::f64::consts::TAU;

use super::{
    Entry, Model, Scene, SceneError, part::Part, primary::CONCENTRIC, reader::Reader, setup::key,
};
use crate::{
    Bodies, Dimension, Species, Units, Vector3, models::Background, ranks::Ranks, wording::rounded,
};

/// The share of a model's own mass that may be added to what pulls on its inner half.
const NEGLIGIBLE: f64 = 0.1;

impl Entry {
    /// The `fields` that this entry is built in, as it sits at their centre, and the others.
    pub(super) fn fields_within_and_without(
        &self,
        fields: &Background,
        read: Reader<'_>,
    ) -> Result<[Background; 2], SceneError> {
        let balances =
            !matches!(self.model, None | Some(Model::Uniform | Model::Ring | Model::Belt));
        if fields.is_empty() || !balances || self.orbit.is_some() || self.around.is_some() {
            return Ok([Background::default(), fields.clone()]);
        }
        let parts = [&self.disc, &self.bulge, &self.halo].into_iter().flatten().map(|part| &**part);
        let radii = parts
            .chain([self])
            .flat_map(|it| [&it.radius, &it.half_mass_radius, &it.virial_radius]);
        let radii =
            radii.flatten().flat_map(|radius| radius.in_units(read.units, Dimension::LENGTH));
        let size = radii.reduce(f64::min).unwrap_or(1.0);
        let position = read.vector("position", &self.position, Dimension::LENGTH)?;
        let [within, without] = fields.split(position, CONCENTRIC * size);
        let within = within.for_spin(self.spin_axis(read)?.unwrap_or_else(Vector3::z));
        Ok([within.map_err(|error| read.blame(error))?, without])
    }
}

impl Scene {
    /// A notice for each model that starts too deep in other bodies, or in fields that it is not
    /// built in, to be in equilibrium.
    pub(super) fn upsets(
        &self,
        parts: &[Part],
        fields: &Background,
        units: &Units,
        ranks: &Ranks,
    ) -> Result<Vec<String>, SceneError> {
        let mut notices = Vec::new();
        for (index, Part { bodies, file, count, .. }) in parts.iter().enumerate() {
            let is_alone = parts.len() == 1 && fields.is_empty();
            if file.is_some() || is_alone || *count == 1 || ranks.total_mass(bodies) == 0.0 {
                continue;
            }
            let (entry, key) = (&self.bodies[index], &key(index));
            let (centre, bearable) =
                (ranks.centre_of_mass(bodies), NEGLIGIBLE * ranks.total_mass(bodies));
            let size = median_distance(bodies, centre, ranks);
            // A mass inside that radius adds to the model's gravity; one outside raises tides.
            let others = parts.iter().enumerate().filter(|&(other, _)| other != index);
            let of_bodies: f64 = (others.flat_map(|(_, part)| part.bodies.iter()))
                .map(|b| b.mass * (size / (b.position - centre).norm()).min(1.0).powi(3))
                .sum();
            let [within, without] =
                entry.fields_within_and_without(fields, Reader { key, units })?;
            let causes = [
                (
                    ranks.sum(of_bodies),
                    "a model's velocities balance its own gravity alone, and other bodies are close",
                ),
                (
                    tide(&without, centre, size),
                    "a field is strong there, and a model is built in a field only if its `position` is the field's centre",
                ),
                (
                    entry.disc.as_ref().map_or(0.0, |_| lopsidedness(&within, size)),
                    "its field is not symmetric about the disc's axis, so the disc will warp or stretch",
                ),
            ];
            let causes = causes.into_iter().filter(|&(mass, _)| mass > bearable);
            notices
                .extend(causes.map(|(_, why)| format!("`{key}` starts out of equilibrium: {why}")));
        }
        Ok(notices)
    }

    /// A notice for each disc whose bodies, or whose halo's, are so heavy that they will thicken it
    /// much between the time `start` and the end.
    pub(super) fn grainy_discs(
        &self,
        parts: &[Part],
        start: f64,
        units: &Units,
        ranks: &Ranks,
    ) -> Vec<String> {
        /// A disc gains about this many times √(turns × the heaviest body's share of its mass) of its
        /// thickness. The number is fitted to `milky-way` with 10,000 bodies.
        const HEATING: f64 = 4.0;
        const BEARABLE: f64 = 0.15;
        let end = self.time.end.as_ref().and_then(|end| end.in_units(units, Dimension::TIME).ok());
        let notice = |(index, part): (usize, &Part)| {
            let (duration, count) =
                ((end? - start).abs(), self.bodies[index].disc.as_ref()?.count?);
            // The disc comes first, and some of its stars stand for all.
            let stars = ranks.join(part.held_of(0..count.min(1000)));
            let (centre, drift) = (stars.centre_of_mass(), stars.centre_of_mass_velocity());
            let mut periods = Vec::from_iter(stars.iter().map(|star| {
                TAU * (star.position - centre).norm() / (star.velocity - drift).norm()
            }));
            let period = *periods.select_nth_unstable_by(stars.len() / 2, f64::total_cmp).1;
            let grains = part.bodies.iter().filter(|body| body.species != Species::BlackHole);
            let share = ranks.reduce(grains.map(|body| body.mass).fold(0.0, f64::max), f64::max)
                / (stars.masses()[0] * count as f64);
            let growth = HEATING * (duration / period * share).sqrt();
            (growth.is_finite() && growth > 2.0 * BEARABLE).then(|| {
                let (key, factor) = (key(index), rounded((growth / BEARABLE).powi(2)));
                format!("`{key}` has so few bodies that their grain will thicken its disc; about {factor} times as many would keep that near 15%")
            })
        };
        parts.iter().enumerate().filter_map(notice).collect()
    }
}

/// Several ranks take it from a sample.
fn median_distance(bodies: &Bodies, centre: Vector3<f64>, ranks: &Ranks) -> f64 {
    let stride = if ranks.are_several() { (ranks.sum(bodies.len()) >> 16) | 1 } else { 1 };
    let sample = bodies.positions().iter().step_by(stride);
    let (mut radii, _) = ranks.concat(&Vec::from_iter(sample.map(|x| (x - centre).norm())));
    let middle = radii.len() / 2;
    *radii.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The mass at `centre` that would pull as hard at the distance `size` as the `fields` stretch there.
fn tide(fields: &Background, centre: Vector3<f64>, size: f64) -> f64 {
    let pull = |at: Vector3<f64>| -> Vector3<f64> {
        fields.each().map(|(field, (middle, _))| field.pull(at - middle)).sum()
    };
    let stretch = |axis| {
        let step = Vector3::ith(axis, size);
        0.5 * (pull(centre + step) - pull(centre - step)).norm()
    };
    size * size * (0..3).map(stretch).sum::<f64>() / 3.0
}

/// The mass that would pull as hard, on a circle of this `radius` in the x-y plane, as the `fields` do
/// sideways at most.
fn lopsidedness(fields: &Background, radius: f64) -> f64 {
    let sideways = |step: u32| {
        let (sin, cos) = (0.4 * f64::from(step)).sin_cos();
        let outward = Vector3::new(cos, sin, 0.0);
        fields.pull(radius * outward).cross(&outward).norm()
    };
    radius * radius * (0..8).map(sideways).fold(0.0, f64::max)
}
