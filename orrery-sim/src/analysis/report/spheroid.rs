//! The stars of a merger's remnant, which are one system whatever parts they came from.

use super::Subject;
use crate::{
    Bodies, Species, Vector3,
    analysis::{Centre, Part, Population},
};

/// All the stars together.
pub(crate) struct Spheroid {
    pub bodies: Bodies,
    pub population: Population,
}

impl Spheroid {
    pub const NAME: &str = "all stars";

    /// `None` unless the stars are of several parts that share a centre, and are no lone disc galaxy.
    pub fn of(bodies: &Bodies, subject: &Subject) -> Option<Self> {
        let parts =
            Vec::from_iter(subject.parts.iter().filter(|it| it.species().is_some_and(shines)));
        if parts.len() < 2 || !subject.followed.is_empty() {
            return None;
        }
        let stars = Self::stars_among(bodies);
        let population = Population::of(&stars, Part::All)?;
        let (middle, reach) = (population.centre().position, population.lagrangian_radius(0.25));
        let is_in_the_middle = |part: &&Part| {
            let centre = Centre::of(bodies, **part);
            centre.is_some_and(|it| {
                (Vector3::from(it.position) - Vector3::from(middle)).norm() < reach
            })
        };
        let discs = parts.iter().filter(|part| part.species() == Some(Species::Disc)).count();
        let is_disc_galaxy = discs < 2 && Subject::is_disc(Part::All, &population);
        (!is_disc_galaxy && parts.iter().all(is_in_the_middle))
            .then_some(Self { bodies: stars, population })
    }

    pub fn stars_among(bodies: &Bodies) -> Bodies {
        bodies.select(&Vec::from_iter((0..bodies.len()).filter(|&i| shines(bodies.species()[i]))))
    }
}

fn shines(species: Species) -> bool {
    matches!(species, Species::Disc | Species::Bulge | Species::Stars)
}
