//! Which bodies are seen, and the light that each gives.
//!
//! It is decided once, from the first snapshot, so that a body keeps its colour through a film.

use std::collections::BTreeSet;

use orrery_core::{Bodies, Species};
use rayon::prelude::*;

use super::{
    FEW, SourceError,
    hues::{ICE, INDIVIDUALS, Ramp},
    neighbours::{among_kin, loneliness},
    quantile, ranks, smoothstep,
    tables::{Colouring, Look},
};
use crate::Colour;

/// The light of the single bodies in a crowd, over the crowd's: enough to stand out, and too little
/// to set the exposure.
const LONERS_SHARE: f32 = 0.03;

/// A body's light, in its two parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Light {
    /// What is spread among its neighbours.
    pub smooth: Colour,
    /// What stays in a sharp star.
    pub sharp: Colour,
}

pub(super) struct Palette {
    species: BTreeSet<Species>,
    ids: Vec<u64>,
    lights: Vec<Light>,
}

impl Palette {
    pub fn new(bodies: &Bodies, look: &Look) -> Result<Self, SourceError> {
        let species = chosen_species(bodies, look)?;
        let mut palette = Self { species, ids: Vec::new(), lights: Vec::new() };
        let bodies = palette.visible(bodies);
        palette.lights =
            if bodies.len() <= FEW { individuals(&bodies, look) } else { crowd(&bodies, look) };
        palette.ids = bodies.ids().to_vec();
        Ok(palette)
    }

    /// The number of bodies that are seen at the start.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The bodies that are seen, in order of id.
    pub fn visible(&self, bodies: &Bodies) -> Bodies {
        let is_seen = |&index: &usize| {
            let species = bodies.species()[index];
            // Massless gas is the empty cells of a grid.
            self.species.contains(&species)
                && (species != Species::Gas || bodies.masses()[index] > 0.0)
        };
        let mut indices: Vec<usize> = (0..bodies.len()).filter(is_seen).collect();
        indices.par_sort_by_key(|&index| bodies.ids()[index]);
        bodies.select(&indices)
    }

    /// The light of each of `ids`. A body that was not there at the start borrows another's.
    pub fn lights(&self, ids: &[u64]) -> Vec<Light> {
        if ids == self.ids {
            return self.lights.clone();
        }
        let find = |id: &u64| self.lights.get(self.ids.partition_point(|known| known < id));
        ids.iter().map(|id| find(id).or(self.lights.last()).copied().unwrap_or_default()).collect()
    }
}

/// What the user asked for; else everything, less dark matter if there are stars or gas to see.
fn chosen_species(bodies: &Bodies, look: &Look) -> Result<BTreeSet<Species>, SourceError> {
    let present: BTreeSet<Species> = bodies.species().iter().copied().collect();
    let Some(asked) = &look.species else {
        let shines = present.iter().any(|kind| ![Species::Halo, Species::BlackHole].contains(kind));
        return Ok(present.into_iter().filter(|&kind| kind != Species::Halo || !shines).collect());
    };
    if asked.is_empty() || !asked.iter().all(|kind| present.contains(kind)) {
        let names: Vec<_> = present.iter().map(|kind| kind.name()).collect();
        let problem = format!("name only species that the source has: {}", names.join(", "));
        return Err(SourceError::Key { key: "look.species".into(), problem });
    }
    Ok(asked.iter().copied().collect())
}

/// Sharp stars, whose brightness grows so slowly with mass that a planet shows beside its sun.
fn individuals(bodies: &Bodies, look: &Look) -> Vec<Light> {
    let heaviest = bodies.masses().iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let lightness: Vec<f64> = bodies.masses().iter().map(|mass| -mass).collect();
    let (places, group_ramp) = (ranks(&lightness), group_ramps(bodies.groups().iter().copied()));
    let light = |index: usize| {
        let colour = match look.colour {
            Some(Colouring::Group) => group_ramp(bodies.groups()[index]).at(0.5),
            _ => INDIVIDUALS[places[index] % INDIVIDUALS.len()],
        };
        let colour = colour * (bodies.masses()[index] / heaviest).powf(0.2).max(0.02) as f32;
        let stars = look.stars.unwrap_or(1.0) as f32;
        Light { smooth: colour * (1.0 - stars), sharp: colour * stars }
    };
    (0..bodies.len()).map(light).collect()
}

/// Smooth light in proportion to mass, with a sprinkling of sharp stars.
fn crowd(bodies: &Bodies, look: &Look) -> Vec<Light> {
    let (species, groups) = (bodies.species(), bodies.groups());
    let loners = loners(bodies);
    let mut swarms = BTreeSet::from_iter(groups.iter().copied());
    swarms.retain(|group| !loners.iter().any(|&index| groups[index] == *group));
    let group_ramp = group_ramps(swarms.iter().copied());
    let by_group = look.colour.map_or_else(
        || swarms.len() > 1 && !species.contains(&Species::Disc),
        |colouring| colouring == Colouring::Group,
    );
    let is_mixed = species.iter().any(|&kind| kind != species[0] && kind != Species::BlackHole);
    let loneliness = among_kin(bodies, loneliness);
    let typical_mass = quantile(&mut bodies.masses().to_vec(), 0.5);
    // Hundreds of bodies are too few to make smooth light.
    let stars =
        look.stars.unwrap_or(1.0 - 0.8 * smoothstep(2.6, 4.2, (bodies.len() as f64).log10()));
    let light = |index: usize| {
        let ramp = match species[index] {
            Species::Halo if is_mixed => Ramp::DARK_MATTER,
            _ if by_group => group_ramp(groups[index]),
            Species::Gas => Ramp::GAS,
            Species::Disc => Ramp::DISC,
            Species::Bulge => Ramp::BULGE,
            Species::Halo | Species::Stars | Species::BlackHole => Ramp::CLUSTER,
        };
        let mass = bodies.masses()[index];
        // The bounds keep tracers in sight, and a black hole from outshining its galaxy.
        let weight =
            if mass == typical_mass { 1.0 } else { (mass / typical_mass).clamp(0.125, 32.0) };
        // Where colour tells the groups apart, a heavy one must not drown the tails of a light one.
        let weight = if by_group { weight.cbrt() } else { weight };
        let colour = ramp.at(loneliness[index] as f32) * weight as f32;
        let luminosity = luminosity(bodies.ids()[index]);
        // The brightest stars are the hottest.
        let is_starlight = !by_group && species[index] != Species::Gas;
        let heat = if is_starlight { smoothstep(0.5, 3.0, luminosity) as f32 } else { 0.0 };
        let hot = ICE * (colour.luminance() / ICE.luminance());
        let sharp = colour.mix(hot, heat) * (stars * luminosity) as f32;
        Light { smooth: colour * (1.0 - stars) as f32, sharp }
    };
    let mut lights: Vec<Light> = (0..bodies.len()).into_par_iter().map(light).collect();
    let own = individuals(&bodies.select(&loners), look);
    let own = Vec::from_iter(own.iter().map(|light| light.smooth + light.sharp));
    let total = own.iter().map(|colour| colour.luminance()).sum::<f32>();
    for (index, colour) in loners.into_iter().zip(own) {
        lights[index].sharp = colour * (LONERS_SHARE * bodies.len() as f32 / total);
    }
    lights
}

/// The bodies that are each a whole group, such as the Sun and Jupiter among asteroids, if they are few.
fn loners(bodies: &Bodies) -> Vec<usize> {
    let mut sizes = vec![0_usize; 1 << u16::BITS];
    bodies.groups().iter().for_each(|&group| sizes[usize::from(group)] += 1);
    let is_loner = |&index: &usize| {
        sizes[usize::from(bodies.groups()[index])] == 1
            && bodies.species()[index] != Species::BlackHole
    };
    Some(Vec::from_iter((0..bodies.len()).filter(is_loner)))
        .filter(|all| all.len() <= FEW)
        .unwrap_or_default()
}

/// Gives the ramps in turn to the groups that are present.
fn group_ramps(groups: impl Iterator<Item = u16>) -> impl Fn(u16) -> Ramp {
    let present = Vec::from_iter(BTreeSet::from_iter(groups));
    move |group| Ramp::GROUPS[present.partition_point(|&other| other < group) % Ramp::GROUPS.len()]
}

/// A brightness of about 1 on average, fixed by the id. As among real stars most are faint and a few are bright; equal
/// ones look like confetti.
fn luminosity(id: u64) -> f64 {
    const SLOPE: f64 = 0.75;
    // Two rounds, so that ids in the order of a grid make no stripes.
    let scramble = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let chance = scramble(scramble(id)) as f64 / u64::MAX as f64;
    1.3 * (1.0 - SLOPE) * (chance + 2e-3).powf(-SLOPE)
}
