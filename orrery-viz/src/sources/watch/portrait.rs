//! Finds the body under the pointer, and says what it is and how it moves.

use std::f64::consts::TAU;

use nalgebra::Vector2;
use orrery_core::{Bodies, Dimension};
use orrery_sim::elements::Elements;
use rayon::prelude::*;

use super::Glide;
use crate::{
    Camera,
    sources::{captions::amount, light::names, median_point},
};

/// How many times further from the pointer a body that is drawn singly may be, and still be chosen.
const PROMINENCE: f64 = 4.0;
/// A body goes round nothing that is lighter than this share of itself.
const LIGHTEST_PRIMARY: f64 = 0.05;
/// About how many bodies give the middle of a galaxy.
const SAMPLE: usize = 8192;

/// A heading, and lines that each have a name.
pub(crate) type Portrait = (String, Vec<(&'static str, String)>);

impl Glide {
    /// The id of the body that `camera` shows nearest to `place`, and within `reach`; both are in widths.
    pub fn nearest(&self, camera: &Camera, place: Vector2<f64>, reach: f64) -> Option<u64> {
        let (project, field) = (camera.projector(), &self.from.field);
        let miss = |index: usize| {
            let distance = (project(self.state(index).position)? - place).norm();
            (distance <= reach).then_some((distance, index))
        };
        let singles = field.individuals.par_iter().filter_map(|body| miss(body.index));
        let singles = singles.map(|(distance, index)| (distance / PROMINENCE, index));
        let all = (0..self.count()).into_par_iter().filter_map(miss);
        let (_, index) = all.chain(singles).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(field.moment.bodies.ids()[index])
    }

    /// That of the body with this `id`, as it was in the last still.
    pub fn portrait(&self, id: u64) -> Option<Portrait> {
        let (moment, units) = (&self.from.field.moment, &self.from.style.units);
        let (bodies, index) = (&moment.bodies, moment.find(id, 0)?);
        let (body, words) = (bodies.at(index), |value, kind| amount(value, kind, units));
        let mut lines = vec![
            ("mass", words(body.mass, Dimension::MASS)),
            ("speed", words(body.velocity.norm(), Dimension::VELOCITY)),
        ];
        let kepler = primary(bodies, index).and_then(|other| {
            let primary = bodies.at(other);
            let (arm, velocity) =
                (body.position - primary.position, body.velocity - primary.velocity);
            let orbit = Elements::of(units.g() * (body.mass + primary.mass), arm, velocity).ok()?;
            (orbit.is_bound() || self.from.is_few()).then_some((other, orbit))
        });
        if let Some((primary, orbit)) = kepler {
            lines.push((
                if orbit.is_bound() { "goes round" } else { "passes" },
                name(bodies, primary),
            ));
            lines.push(match orbit.is_bound() {
                true => ("semi-major axis", words(orbit.semi_major_axis(), Dimension::LENGTH)),
                false => ("pericentre", words(orbit.pericentre(), Dimension::LENGTH)),
            });
            lines.push(("eccentricity", format!("{:.3}", orbit.eccentricity())));
            lines.extend(orbit.period().map(|period| ("period", words(period, Dimension::TIME))));
        } else if !self.from.is_few() {
            // In a crowd no one body rules, so the orbit is told from the middle of its own group.
            let is_kin = |&other: &usize| bodies.groups()[other] == bodies.groups()[index];
            let kin = (0..bodies.len()).step_by(bodies.len() / SAMPLE + 1).filter(is_kin);
            let arm = body.position - median_point(kin.clone().map(|it| bodies.positions().at(it)));
            let velocity = body.velocity - median_point(kin.map(|it| bodies.velocities().at(it)));
            let turn = TAU * arm.norm_squared() / arm.cross(&velocity).norm();
            lines.push(("from the middle", words(arm.norm(), Dimension::LENGTH)));
            lines.extend(
                turn.is_finite().then(|| ("a turn at this rate", words(turn, Dimension::TIME))),
            );
        }
        Some((name(bodies, index), lines))
    }
}

fn name(bodies: &Bodies, index: usize) -> String {
    let given = names(bodies).get(index).filter(|name| !name.is_empty()).cloned();
    given.unwrap_or_else(|| {
        format!("Body {} ({})", bodies.ids()[index], bodies.species()[index].name())
    })
}

/// The point mass whose tide is the strongest at a body. For a moon that is its planet.
fn primary(bodies: &Bodies, index: usize) -> Option<usize> {
    let body = bodies.at(index);
    let tide = |other: usize| {
        let (mass, arm) = (bodies.masses()[other], bodies.positions().at(other) - body.position);
        let counts = other != index && bodies.softenings()[other] == 0.0;
        (counts && mass > LIGHTEST_PRIMARY * body.mass).then(|| (mass / arm.norm().powi(3), other))
    };
    let tides = (0..bodies.len()).into_par_iter().filter_map(tide);
    tides.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}
