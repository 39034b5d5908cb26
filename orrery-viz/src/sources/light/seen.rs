//! Which bodies are seen, and which of them singly.

use std::collections::BTreeSet;

use orrery_core::{Bodies, Species};
use rayon::prelude::*;

use crate::sources::{
    FEW, SourceError,
    moment::Moment,
    tables::{Look, Shown},
};

/// The `bodies` of these `species` in order of id, unless that is all of them as they are.
pub(super) fn select(bodies: &Bodies, species: &BTreeSet<Species>) -> Option<Bodies> {
    let ids = bodies.ids();
    let is_seen = |index: usize| {
        let kind = bodies.species()[index];
        // Massless gas is the empty cells of a grid.
        species.contains(&kind) && (kind != Species::Gas || bodies.masses()[index] > 0.0)
    };
    let is_in_place = |index: usize| is_seen(index) && (index == 0 || ids[index - 1] <= ids[index]);
    if (0..bodies.len()).into_par_iter().all(is_in_place) {
        return None;
    }
    let mut indices: Vec<usize> =
        (0..bodies.len()).into_par_iter().filter(|&it| is_seen(it)).collect();
    indices.par_sort_by_key(|&index| ids[index]);
    Some(bodies.select(&indices))
}

/// The species of which there are `bodies`.
pub(in crate::sources) fn species_of(bodies: &Bodies) -> BTreeSet<Species> {
    bodies.species().chunk_by(PartialEq::eq).map(|run| run[0]).collect()
}

/// What the user asked for; else everything, less dark matter if there is starlight or gas to see.
pub(super) fn chosen_species(
    bodies: &Bodies,
    look: &Look,
) -> Result<BTreeSet<Species>, SourceError> {
    let present = species_of(bodies);
    let Some(asked) = &look.species else {
        let shines = present.iter().any(|kind| ![Species::Halo, Species::BlackHole].contains(kind));
        let is_hidden = shines && look.quantity == Shown::Light;
        // Stars may form later, of a species that the start lacks.
        return Ok(Species::ALL
            .into_iter()
            .filter(|&it| it != Species::Halo || !is_hidden)
            .collect());
    };
    if asked.is_empty() || !asked.iter().all(|kind| present.contains(kind)) {
        let names: Vec<_> = present.iter().map(|kind| kind.name()).collect();
        let problem = format!("name only species that the source has: {}", names.join(", "));
        return Err(SourceError::key("look.species", problem));
    }
    Ok(asked.iter().copied().collect())
}

/// The bodies that are each a whole group, such as the Sun and Jupiter among asteroids, if they are few.
pub(super) fn loners(moment: &Moment) -> Vec<usize> {
    let (bodies, families) = (&moment.bodies, Vec::from_iter(moment.kin().families()));
    let groups = families.chunk_by(|a, b| bodies.groups()[a[0]] == bodies.groups()[b[0]]);
    let mut loners = Vec::from_iter(groups.filter_map(|group| match *group {
        [&[index]] if bodies.species()[index] != Species::BlackHole => Some(index),
        _ => None,
    }));
    loners.sort_unstable();
    if loners.len() <= FEW { loners } else { Vec::new() }
}
