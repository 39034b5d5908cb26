//! What a body orbits, where that is not just the primary: a moon's planet, or both stars of a binary.

use crate::{
    Bodies, Body,
    elements::{Elements, Frame},
};

/// The share of the primary's mass from which a body is its companion, and not its planet.
const COMPANION: f64 = 0.01;
/// The least distance of a stable orbit round a binary, over the binary's own size.
const OUTSIDE: f64 = 2.0;
/// The greatest semi-major axis of a moon that stays, over its planet's Hill radius.
const HELD: f64 = 0.5;

/// Some of the followed bodies, by their places in that list. The primary's place is 0.
#[derive(Clone, Debug)]
pub(crate) struct Circled(Vec<usize>);

impl Circled {
    /// What the body at `index` orbits, unless the `frame` about the first of the `followed` says it
    /// well. Those that are gone are `None`.
    pub fn by(
        bodies: &Bodies,
        index: usize,
        followed: &[Option<usize>],
        frame: Frame,
        g: f64,
    ) -> Option<Self> {
        let primary = bodies.at(followed.first()?.filter(|&primary| primary != index)?);
        let body = bodies.at(index);
        let others =
            followed.iter().zip(0..).skip(1).filter_map(|(&other, place)| Some((place, other?)));
        let others = others
            .filter(|&(_, other)| other != index)
            .map(|(place, other)| (place, other, bodies.at(other)));

        let planets = others.clone().filter_map(|(place, other, planet)| {
            let is_heavier = (planet.mass, index) > (body.mass, other);
            let share = (planet.mass / (3.0 * primary.mass)).cbrt();
            let hill = share * (planet.position - primary.position).norm();
            let is_near = is_heavier && (planet.position - body.position).norm() < hill;
            let axis = is_near.then(|| between(&body, &planet, g))??.semi_major_axis();
            (0.0..HELD * hill).contains(&axis).then_some((hill, place))
        });
        if let Some((_, planet)) = planets.min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(Self(vec![planet]));
        }
        let companions = others.filter(|(.., star)| {
            let apart = star.position - primary.position;
            let middle = primary.position + apart * (star.mass / (star.mass + primary.mass));
            frame == Frame::Heliocentric
                && star.mass > COMPANION * primary.mass
                && (body.position - middle).norm() > OUTSIDE * apart.norm()
                && between(star, &primary, g).is_some_and(|orbit| orbit.period().is_some())
        });
        let places = Vec::from_iter([0].into_iter().chain(companions.map(|(place, ..)| place)));
        (places.len() > 1).then_some(Self(places))
    }

    /// Those of them that are left, as one point.
    pub fn centre(&self, bodies: &Bodies, followed: &[Option<usize>]) -> Body {
        let all = Bodies::from_iter(self.0.iter().filter_map(|&it| Some(bodies.at(followed[it]?))));
        Body::new(all.total_mass(), all.centre_of_mass(), all.centre_of_mass_velocity())
    }

    /// The elements of the body at `index` about them.
    pub fn orbit(
        &self,
        bodies: &Bodies,
        index: usize,
        followed: &[Option<usize>],
        g: f64,
    ) -> Option<Elements> {
        let centre = Some(self.centre(bodies, followed)).filter(|centre| centre.mass > 0.0)?;
        between(&bodies.at(index), &centre, g)
    }

    /// What to call them, given the name of the body at each place.
    pub fn name(&self, name_at: impl Fn(usize) -> String) -> String {
        Vec::from_iter(self.0.iter().copied().map(name_at)).join(" + ")
    }
}

fn between(body: &Body, centre: &Body, g: f64) -> Option<Elements> {
    let gm = g * (body.mass + centre.mass);
    Elements::of(gm, body.position - centre.position, body.velocity - centre.velocity).ok()
}
