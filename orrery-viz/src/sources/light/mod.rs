//! Which bodies are seen, and the light that each gives.
//!
//! Most of it is decided once, from the first snapshot, so that a body keeps its colour through a film.

mod chance;
mod cloud;
mod dust;
mod grain;
mod hues;
mod medium;
mod near;
mod origins;
mod scale;
mod seen;
mod stars;
mod web;

use std::{collections::BTreeSet, sync::Arc};

use orrery_core::{Bodies, Column, Species};
use rayon::prelude::*;

#[cfg(feature = "commits")]
pub(crate) use self::chance::Dice;
pub use self::scale::{ColourMap, ColourScale};
pub(super) use self::{
    chance::{chance, salt},
    medium::{Painted, Plane},
    origins::{extent, galaxies},
    scale::{Measure, SURFACE_DENSITY},
    web::filled_box,
};
use self::{
    hues::Ramp,
    medium::Medium,
    seen::{chosen_species, loners},
    stars::{Light, Stars, luminance},
};
#[cfg(feature = "viewer")]
pub(super) use self::{scale::colourings, seen::species_of};
use super::{
    FEW, Source, SourceError, StarField,
    moment::{Moment, State},
    ranks, sample,
    star_field::{Individual, Speck},
    tables::{Colouring, Look, Shown},
    trails::Trails,
};
use crate::Colour;

/// The light of all the nuclei, over that of the other bodies.
const NUCLEI_LIGHT: f64 = 0.75;
/// The bells that make up a nucleus: each one's size in softening lengths, and its share of the light.
const NUCLEUS: [(f64, f32); 6] =
    [(0.02, 0.015), (0.05, 0.05), (0.11, 0.12), (0.22, 0.22), (0.42, 0.32), (0.8, 0.275)];

/// A body that is drawn by itself.
struct Single {
    id: u64,
    name: String,
    colour: Colour,
    /// From 1 for the heaviest toward 0, so slowly that a planet shows beside its sun.
    prominence: f64,
}

pub(super) struct Palette {
    look: Look,
    pub species: BTreeSet<Species>,
    ids: Vec<u64>,
    lights: Vec<Light>,
    /// Each body's cross section, unless dust is painted.
    dust: Option<Vec<f64>>,
    medium: Option<Medium>,
    /// Whether the bodies fill a box, and glow by their density.
    pub is_web: bool,
    /// The amount of young light to paint.
    young: f64,
    individuals: Vec<Single>,
    /// Softened bodies that stand for the middles of galaxies.
    nuclei: Vec<Single>,
    /// The mass that a unit of light stands for in a picture of density.
    pub mass_unit: f64,
    /// The scale of the number that colour shows, if it shows one.
    pub scale: Option<ColourScale>,
}

impl Palette {
    /// The palette of a source, and its first moment.
    pub fn new(source: &Source) -> Result<(Self, Moment), SourceError> {
        let (all, look) = (source.bodies(0)?, &source.look);
        let mut palette = Self {
            species: chosen_species(&all, look)?,
            look: look.clone(),
            ids: Vec::new(),
            lights: Vec::new(),
            dust: None,
            medium: None,
            is_web: false,
            young: look.young,
            individuals: Vec::new(),
            nuclei: Vec::new(),
            mass_unit: all.masses().par_iter().copied().reduce(|| f64::MIN_POSITIVE, f64::max),
            scale: None,
        };
        let moment = Moment::new(source.start(), palette.visible(all));
        let bodies = &moment.bodies;
        palette.ids = bodies.ids().par_iter().copied().collect();
        if let Some(measure) = palette.measure() {
            measure.check(bodies)?;
            palette.scale = Some(ColourScale::fitted(measure.values(bodies), look));
        }
        if look.quantity == Shown::Light && !bodies.is_empty() {
            palette.choose_lights(&moment, source);
        }
        Ok((palette, moment))
    }

    fn choose_lights(&mut self, moment: &Moment, source: &Source) {
        let bodies = &*moment.bodies;
        let (look, are_few) = (&source.look, bodies.len() <= FEW);
        let singles = if are_few { Vec::from_iter(0..bodies.len()) } else { loners(moment) };
        let (nuclei, individuals): (Vec<usize>, Vec<usize>) =
            singles.iter().partition(|&&index| !are_few && bodies.softenings()[index] > 0.0);
        let stars = Stars::new(moment, source.units(), look, &singles, &nuclei);
        let (names, masses) = (names(bodies), bodies.masses());
        let heaviest = singles.iter().map(|&index| masses[index]).fold(f64::MIN_POSITIVE, f64::max);
        let is_natural = look.colour.as_ref().is_none_or(|it| *it == Colouring::Crowding);
        let single = |index: usize, natural: &dyn Fn(&str) -> Colour| {
            let name = names.get(index).cloned().unwrap_or_default();
            let is_own = is_natural || (!are_few && stars.colouring == Colouring::Group);
            let colour = if is_own { natural(&name) } else { stars.colour(index) };
            let prominence = (masses[index] / heaviest).powf(0.15);
            Single { id: bodies.ids()[index], name, colour, prominence }
        };
        let places = ranks(&Vec::from_iter(individuals.iter().map(|&index| -masses[index])));
        self.individuals = (individuals.iter().zip(places))
            .map(|(&index, place)| single(index, &|name| hues::individual(name, place)))
            .collect();
        self.nuclei = nuclei.iter().map(|&it| single(it, &|_| Ramp::BULGE.at(0.4))).collect();
        self.lights = if are_few {
            let smooth = 1.0 - look.stars.unwrap_or(1.0);
            let light = |it: &Single| it.colour * (smooth * it.prominence.max(0.02)) as f32;
            self.individuals
                .iter()
                .map(|it| Light { smooth: light(it), sharp: Colour::BLACK })
                .collect()
        } else {
            stars.lights(look, &singles)
        };
        if stars.colouring == Colouring::Crowding && !are_few {
            let (places, members): (Vec<_>, Vec<_>) = stars.disc_members().into_iter().unzip();
            let light = |&index: &usize| self.lights[index].smooth + self.lights[index].sharp;
            let light = places.iter().map(|index| f64::from(light(index).luminance())).sum();
            self.medium = Medium::new(&members, light);
            self.dust = dust::cross_sections(bodies, source.units());
            self.is_web = filled_box(sample(bodies.positions(), web::POLLED)).is_some();
            self.young *= f64::from(!stars.have_ages());
        }
    }

    /// The number that colour shows, if it shows one.
    pub fn measure(&self) -> Option<&Measure> {
        match (&self.look.colour, self.look.quantity) {
            (Some(Colouring::Number(measure)), Shown::Light) => Some(measure),
            _ => None,
        }
    }

    /// The number of bodies that are seen at the start.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The share of a crowd's light that is in sharp stars.
    pub fn sharpness(&self) -> f64 {
        luminance(&self.lights, |light| light.sharp)
    }

    /// The bodies that get names and trails.
    pub fn individual_ids(&self) -> Vec<u64> {
        self.individuals.iter().map(|single| single.id).collect()
    }

    /// The bodies that are seen, in order of id.
    pub fn visible(&self, bodies: Arc<Bodies>) -> Arc<Bodies> {
        seen::select(&bodies, &self.species).map_or(bodies, Arc::new)
    }

    /// The same, of bodies that cannot be shared.
    pub fn copy_visible(&self, bodies: &Bodies) -> Arc<Bodies> {
        seen::select(bodies, &self.species).unwrap_or_else(|| bodies.clone()).into()
    }

    /// The light of a `moment`.
    pub fn paint(
        &self,
        moment: Arc<Moment>,
        trails: &Trails,
        followed: Option<State>,
    ) -> StarField {
        let bodies = &moment.bodies;
        if self.look.quantity == Shown::Density {
            let grey = |mass: &f64| Colour::WHITE * (mass / self.mass_unit) as f32;
            return StarField::plain(
                moment.clone(),
                bodies.masses().par_iter().map(grey).collect(),
                followed,
            );
        }
        let values = self.measure().map(|measure| measure.values(bodies));
        let tinted = |colour: Colour, index: usize| match self.scale.as_ref().zip(values.as_ref()) {
            Some((scale, values)) => scale.light(values[index]) * colour.luminance(),
            None => colour,
        };
        // A body that was not there at the start borrows another's light.
        let original = |index: usize| match bodies.ids()[index] {
            id if self.ids.get(index) == Some(&id) => index,
            id => self.ids.partition_point(|&known| known < id).min(self.len().saturating_sub(1)),
        };
        let light = |index: usize| {
            let light = self.lights.get(original(index)).copied().unwrap_or_default();
            (tinted(light.smooth, index), tinted(light.sharp, index))
        };
        let (mut smooth, sharp): (Vec<_>, _) = (0..bodies.len()).into_par_iter().map(light).unzip();
        if self.is_web {
            web::light_up(&mut smooth, &moment);
        }

        let painted_dust = if self.dust.is_some() { 0.0 } else { self.look.dust };
        let medium = self.medium.as_ref().filter(|_| self.young + painted_dust > 0.0);
        let mut painted = medium
            .map(|medium| medium.paint(&moment, self.young, painted_dust))
            .unwrap_or_default();
        if let Some(sections) = &self.dust {
            painted.dust.extend(bodies.positions().iter().enumerate().map(|(index, position)| {
                let amount = sections[original(index)] * self.look.dust;
                (index, Speck { position, size: moment.sizes()[index], amount })
            }));
            painted.dust.retain(|(_, speck)| speck.amount > 0.0);
            (painted.lift, painted.plane) = (0.0, None);
        }
        let total: f64 = self.nuclei.iter().map(|nucleus| nucleus.prominence).sum();
        for (nucleus, index) in present(&self.nuclei, &moment) {
            let share = (NUCLEI_LIGHT * nucleus.prominence / total) as f32;
            let (colour, body) = (tinted(nucleus.colour, index) * share, bodies.at(index));
            painted.nuclei.extend(NUCLEUS.map(|(size, share)| {
                let (size, amount) = (size * body.softening, colour * share);
                (index, Speck { position: body.position, size, amount })
            }));
        }
        let individuals = present(&self.individuals, &moment).map(|(single, index)| Individual {
            index,
            name: single.name.clone(),
            position: bodies.positions().at(index),
            colour: tinted(single.colour, index),
            prominence: single.prominence,
            trail: trails.of(single.id, moment.time).cloned(),
        });
        let individuals = individuals.collect();
        StarField::plain(moment.clone(), smooth, followed).adorned(sharp, &painted, individuals)
    }
}

/// Those of the `singles` that are there at a `moment`, with their places in it.
fn present<'a>(
    singles: &'a [Single],
    moment: &Moment,
) -> impl Iterator<Item = (&'a Single, usize)> {
    singles.iter().filter_map(|single| Some((single, moment.find(single.id, 0)?)))
}

/// The bodies' names; none if they have no such column.
pub(super) fn names(bodies: &Bodies) -> &[String] {
    match bodies.columns().get("name") {
        Some(Column::Text(names)) => names,
        _ => &[],
    }
}
