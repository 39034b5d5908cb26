//! The light that each body keeps from the first snapshot on.

use std::collections::BTreeSet;

use orrery_core::{Bodies, Dimension, Species, Units, constants::YEAR};
use rayon::prelude::*;

use super::{
    chance::{Dice, chance, salt},
    hues::{AMBER, ICE, Ramp},
    medium::Member,
    origins::{by_clump, galaxies, is_spinning, loneliness, rank_shares},
    scale::numbers,
};
use crate::{
    Colour,
    black_body::black_body,
    sources::{
        kin::{families, gather},
        moment::Moment,
        quantile, smoothstep,
        tables::{Colouring, Look},
    },
};

/// The share of a crowd's light that is sharp, and how unevenly that is shared out.
const SINGLE_STARS: (f64, f64) = (0.55, 1.1);
const STAR_CLUSTERS: (f64, f64) = (0.02, 0.75);
/// The fewest bodies for which those shares hold.
const FULL: f64 = 15_850.0;
/// The most bodies that are asked for the typical mass.
const WEIGHED: usize = 1 << 20;
const SUN_KELVIN: f64 = 5772.0;
/// Heavier than this, in suns, a body is many stars.
const HEAVIEST_STAR: f64 = 300.0;
/// Lighter than this, it is a planet.
const LIGHTEST_STAR: f64 = 0.01;

/// A body's light, in its two parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Light {
    /// What is spread among its neighbours.
    pub smooth: Colour,
    /// What stays in a sharp star.
    pub sharp: Colour,
}

/// That of a `part` of all the `lights`. It is the same on any number of threads.
pub(super) fn luminance(lights: &[Light], part: impl Fn(&Light) -> Colour + Sync) -> f64 {
    let of_block = |block: &[Light]| block.iter().map(|it| f64::from(part(it).luminance())).sum();
    lights.par_chunks(1 << 14).map(of_block).collect::<Vec<f64>>().iter().sum()
}

/// The visible bodies at the start, and what their colours are chosen from.
pub(super) struct Stars<'a> {
    bodies: &'a Bodies,
    units: &'a Units,
    pub colouring: Colouring,
    /// From 0 in the middle of a body's family to 1 at its edge.
    loneliness: Vec<f64>,
    is_disc: Vec<bool>,
    /// Whether there is anything but one species and black holes.
    is_mixed: bool,
    /// Whether the bodies are stars of many masses, which then need no colours and brightnesses by chance.
    has_mass_function: bool,
    /// The body's turn among the groups or the galaxies, its age, or its temperature, as the colouring needs.
    stated: Option<Vec<f64>>,
}

impl<'a> Stars<'a> {
    /// `singles` are the bodies that are each a whole group, and `nuclei` those of them that stand
    /// for a galaxy.
    pub fn new(
        moment: &'a Moment,
        units: &'a Units,
        look: &Look,
        singles: &[usize],
        nuclei: &[usize],
    ) -> Self {
        let (bodies, families) = (&*moment.bodies, moment.kin().families());
        let (species, groups) = (bodies.species(), bodies.groups());
        let mut is_disc = vec![false; bodies.len()];
        for members in families.clone() {
            let is_softened = bodies.softenings()[members[0]] > 0.0 || !nuclei.is_empty();
            let verdict = match species[members[0]] {
                Species::Disc => true,
                Species::Stars => is_softened && is_spinning(bodies, members),
                _ => false,
            };
            if verdict {
                members.iter().for_each(|&index| is_disc[index] = true);
            }
        }
        let mut swarms = BTreeSet::from_iter(families.map(|members| groups[members[0]]));
        if singles.len() < bodies.len() {
            singles.iter().for_each(|&index| _ = swarms.remove(&groups[index]));
        }
        let swarms = Vec::from_iter(swarms);
        let ages = numbers(bodies, "age");
        let has_story = is_disc.contains(&true) || ages.is_some();
        let usual =
            if swarms.len() > 1 && !has_story { Colouring::Group } else { Colouring::Crowding };
        let colouring = look.colour.clone().unwrap_or(usual);
        let turn = |group: &u16| swarms.partition_point(|other| other < group) as f64;
        let stated = match colouring {
            Colouring::Crowding => ages,
            Colouring::Group => Some(groups.iter().map(turn).collect()),
            Colouring::Galaxy => Some(galaxies(bodies).into_iter().map(|it| it as f64).collect()),
            Colouring::Temperature => numbers(bodies, "temperature"),
            Colouring::Species | Colouring::Number(_) => None,
        };
        let loneliness = if nuclei.is_empty() {
            loneliness(moment)
        } else {
            // Tracers round a nucleus are often evenly spread, and are only the outer part of its disc.
            let positions = bodies.positions();
            let nearest = |at| {
                nuclei
                    .iter()
                    .map(|&it| positions.at(it).metric_distance(&at))
                    .fold(f64::MAX, f64::min)
            };
            let shares = rank_shares(&Vec::from_iter(positions.iter().map(nearest)));
            shares.into_iter().map(|share| share.powf(0.7)).collect()
        };
        let is_mixed = species.iter().any(|&kind| kind != species[0] && kind != Species::BlackHole);
        let has_mass_function = has_mass_function(bodies, units);
        Self { bodies, units, colouring, loneliness, is_disc, is_mixed, has_mass_function, stated }
    }

    /// Whether the bodies state their ages, which then need no painting.
    pub fn have_ages(&self) -> bool {
        self.colouring == Colouring::Crowding && self.stated.is_some()
    }

    /// The bodies of discs, with their places among all.
    pub fn disc_members(&self) -> Vec<(usize, Member)> {
        let (mut members, mut first_galaxy) = (Vec::new(), 0);
        for family in families(self.bodies).into_iter().filter(|family| self.is_disc[family[0]]) {
            let clumps = by_clump(gather(self.bodies.positions(), &family).span());
            members.extend(family.iter().zip(&clumps).map(|(&index, clump)| {
                let (id, loneliness) = (self.bodies.ids()[index], self.loneliness[index]);
                (index, Member { id, galaxy: first_galaxy + clump, loneliness })
            }));
            first_galaxy += clumps.iter().max().map_or(0, |last| last + 1);
        }
        members
    }

    /// The colour of a body's light, for each unit of its mass.
    pub fn colour(&self, index: usize) -> Colour {
        let (species, place) = (self.bodies.species()[index], self.loneliness[index]);
        let stated = self.stated.as_ref().map(|values| values[index]).filter(|it| it.is_finite());
        let ramp = match (&self.colouring, species, stated) {
            (Colouring::Number(_), ..) => return Colour::WHITE,
            (Colouring::Temperature, _, kelvin) => {
                return black_body(kelvin.unwrap_or_else(|| self.likely_kelvin(index)));
            }
            (_, Species::Halo, _) if self.is_mixed => Ramp::DARK_MATTER,
            (Colouring::Species, ..) => Ramp::of_species(species),
            (Colouring::Group | Colouring::Galaxy, _, Some(turn)) => Ramp::numbered(turn as usize),
            (_, Species::Gas, _) => Ramp::GAS,
            (_, _, Some(age)) => {
                // Without units, the unit of time is taken for a billion years.
                let years = self.units.scale().map_or(1e9, |scale| scale.time / YEAR) * age;
                return Ramp::AGE.at((years.max(1.0).log10() - 7.0) / 3.0);
            }
            _ if self.has_mass_function => return black_body(self.likely_kelvin(index)),
            _ if self.is_disc[index] => Ramp::DISC,
            (_, Species::Bulge, _) => Ramp::BULGE,
            _ => Ramp::CLUSTER,
        };
        ramp.at(place)
    }

    /// That of a main-sequence star of the body's mass; and for what is no single star, one at random.
    fn likely_kelvin(&self, index: usize) -> f64 {
        let to_suns = self.units.factor_to(&Units::SOLAR, Dimension::MASS);
        match to_suns.map(|factor| factor * self.bodies.masses()[index]) {
            Ok(suns @ ..HEAVIEST_STAR) if suns > 0.0 => SUN_KELVIN * suns.powf(0.55),
            _ => 3000.0 * 6_f64.powf(chance(self.bodies.ids()[index], salt::TEMPERATURE).powi(2)),
        }
    }

    /// Smooth light in proportion to mass, with a sprinkling of sharp stars. Its luminance sums to 1,
    /// and the `singles`, which are drawn apart, have none.
    pub fn lights(&self, look: &Look, singles: &[usize]) -> Vec<Light> {
        let (bodies, species) = (self.bodies, self.bodies.species());
        let typical_mass = {
            let masses = bodies.masses().iter().copied().step_by(bodies.len() / WEIGHED + 1);
            quantile(&mut Vec::from_iter(masses), 0.5)
        };
        // Hundreds of stars are too few to make smooth light. A galaxy of few bodies has few clusters,
        // each no brighter than in a full one.
        let count = bodies.len() as f64;
        let in_stars = SINGLE_STARS.0.powf(smoothstep(2.6, FULL.log10(), count.log10()));
        let in_clusters = STAR_CLUSTERS.0 * (count / FULL).min(1.0);
        let is_natural = self.colouring == Colouring::Crowding;
        let light = |index: usize| {
            let mass = bodies.masses()[index];
            // The bounds keep tracers in sight, and a black hole from outshining its galaxy.
            let weight =
                if mass == typical_mass { 1.0 } else { (mass / typical_mass).clamp(0.125, 32.0) };
            // Where colour tells the groups apart, a heavy one must not drown the tails of a light one.
            let weight = if self.colouring == Colouring::Group { weight.cbrt() } else { weight };
            let colour = self.colour(index) * weight as f32;
            // A body of a galaxy is millions of stars, of which a telescope picks out only clusters.
            let is_single_star = species[index] == Species::Stars && !self.is_disc[index];
            let (usual, slope) = if is_single_star {
                (in_stars, SINGLE_STARS.1)
            } else {
                (in_clusters, STAR_CLUSTERS.1)
            };
            let is_gas = species[index] == Species::Gas;
            let stars = look.stars.unwrap_or(if is_gas { 0.0 } else { usual });
            let mut dice = Dice::new(bodies.ids()[index], salt::STAR);
            if self.has_mass_function {
                // Far less steep than in nature, where the dwarfs would not show at all.
                let colour = colour * weight.sqrt() as f32;
                return Light {
                    smooth: colour * (1.0 - stars) as f32,
                    sharp: colour * stars as f32,
                };
            }
            let brightness = dice.brightness(slope);
            // The brightest stars of a cluster are blue stragglers and red giants.
            let tint = if dice.share() < 0.55 { ICE } else { AMBER };
            let tinge = smoothstep(0.03, 0.5, brightness) * f64::from(is_natural && is_single_star);
            let tinted = colour.mix(tint * (colour.luminance() / tint.luminance()), tinge as f32);
            Light {
                smooth: colour * (1.0 - stars) as f32,
                sharp: tinted * (stars * brightness) as f32,
            }
        };
        let mut lights: Vec<Light> = (0..bodies.len()).into_par_iter().map(light).collect();
        singles.iter().for_each(|&index| lights[index] = Light::default());
        let gain = luminance(&lights, |it| it.smooth + it.sharp).max(1e-30).recip() as f32;
        let scale =
            |it: &mut Light| *it = Light { smooth: it.smooth * gain, sharp: it.sharp * gain };
        lights.par_iter_mut().for_each(scale);
        lights
    }
}

fn has_mass_function(bodies: &Bodies, units: &Units) -> bool {
    let Ok(to_suns) = units.factor_to(&Units::SOLAR, Dimension::MASS) else { return false };
    let is_star = |mass: &f64| (LIGHTEST_STAR..HEAVIEST_STAR).contains(&(mass * to_suns));
    let masses = bodies.masses();
    masses.iter().all(is_star)
        && bodies.species().iter().all(|&species| species == Species::Stars)
        && masses.iter().any(|&mass| mass.max(masses[0]) > 2.0 * mass.min(masses[0]))
}
