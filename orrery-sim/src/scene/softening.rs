//! Where each body's softening comes from: its entry, `[gravity]`, its file, or a default.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{AtKey, Scene, SceneError, part::Part};
use crate::{
    Bodies, Dimension, Quantity, Species, Units, Vec3Array, models, nearest_name, ranks::Ranks,
    wording::rounded,
};

/// The key for the species that a table of lengths does not name.
pub(super) const OTHERS: &str = "others";

const SMALLEST: &str = "the smallest of the other bodies";

/// The most massive bodies that a table may hold and still be taken for point masses unasked.
const MOST_POINT_MASSES: usize = 20_000;

/// Softening lengths, written as one length or as a table by species.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Softening {
    /// The lengths of the species that are named.
    pub by_species: BTreeMap<Species, Quantity>,
    /// The length of any other species.
    pub others: Option<Quantity>,
}

/// A length, or none, for each species in the order of [`Species::ALL`].
pub(super) type Lengths = [Option<f64>; Species::ALL.len()];

fn lengths(softening: &Option<Softening>, units: &Units, key: &str) -> Result<Lengths, SceneError> {
    let mut lengths = Lengths::default();
    let Some(softening) = softening else { return Ok(lengths) };
    let value = |length: &Quantity, key: &str| {
        let value = length.in_units(units, Dimension::LENGTH).at_key(key)?;
        let negative = || SceneError::key(key, format!("{length} is negative; use 0 or more"));
        (value >= 0.0).then_some(value).ok_or_else(negative)
    };
    lengths.fill(softening.others.as_ref().map(|length| value(length, key)).transpose()?);
    for (species, length) in &softening.by_species {
        lengths[species.index()] = Some(value(length, &format!("{key}.{species}"))?);
    }
    Ok(lengths)
}

/// The lengths that the scene states for the entry at `index`. A model must know them to be drawn.
pub(super) fn stated(scene: &Scene, index: usize, units: &Units) -> Result<Lengths, SceneError> {
    let shared = lengths(&scene.gravity.softening, units, "gravity.softening")?;
    let own = lengths(&scene.bodies[index].softening, units, &format!("bodies.{index}.softening"))?;
    Ok(std::array::from_fn(|species| own[species].or(shared[species])))
}

/// Sets the softening of every body, and writes the lengths that were chosen here into `scene`.
pub(super) fn assign(
    scene: &mut Scene,
    parts: &mut [Part],
    units: &Units,
    notices: &mut Vec<String>,
    ranks: &Ranks,
) -> Result<(), SceneError> {
    let shared = lengths(&scene.gravity.softening, units, "gravity.softening")?;
    let present: Vec<Vec<Species>> =
        parts.iter().map(|part| species_in(&part.bodies, ranks)).collect();
    let mut takers = Vec::new();
    let mut chosen = Vec::new();
    let mut lone = Vec::new();
    for (index, part) in parts.iter_mut().enumerate() {
        let (entry, key) = (&scene.bodies[index], format!("bodies.{index}.softening"));
        let mut own = lengths(&entry.softening, units, &key)?;
        notices.extend(unused(&entry.softening, &present[index], &key));
        for &species in &present[index] {
            let length = &mut own[species.index()];
            if length.is_none() {
                takers.push(species);
                *length = shared[species.index()];
            }
            if length.is_none() && !part.has_softening() {
                if is_lone(part, ranks) {
                    lone.push(index);
                } else {
                    let length = *length.insert(default_length(part, species, ranks)?);
                    let is_hole = species == Species::BlackHole && part.file.is_none();
                    let origin = if is_hole { SMALLEST } else { "estimated from their spacing" };
                    chosen.push((index, species, length, origin));
                }
            }
        }
        for i in 0..part.bodies.len() {
            if let Some(length) = own[part.bodies.species()[i].index()] {
                part.bodies.softenings_mut()[i] = length;
            }
        }
    }
    notices.extend(unused(&scene.gravity.softening, &takers, "gravity.softening"));

    let others = parts.iter().enumerate().filter(|(index, _)| !lone.contains(index));
    let massive = others.flat_map(|(_, part)| part.bodies.iter()).filter(|body| body.mass > 0.0);
    let smallest = massive.map(|body| body.softening).reduce(f64::min);
    let smallest = ranks.gather(smallest).into_iter().flatten().reduce(f64::min).unwrap_or(0.0);
    for index in lone {
        parts[index].bodies.softenings_mut().fill(smallest);
        chosen.push((index, present[index][0], smallest, SMALLEST));
    }

    // That a planet or a cluster's star is a point mass goes without saying.
    chosen.retain(|&(index, _, length, _)| length > 0.0 || parts[index].file.is_some());
    for (index, species, length, origin) in chosen {
        let is_sole = takers.iter().filter(|&&taker| taker == species).count() == 1;
        let (softening, owner) = match is_sole {
            true => (&mut scene.gravity.softening, "gravity".to_owned()),
            false => (&mut scene.bodies[index].softening, format!("bodies.{index}")),
        };
        softening.get_or_insert_default().by_species.insert(species, length.into());
        let meaning = if length > 0.0 { origin } else { "point masses" };
        let length = Quantity::from(rounded(length));
        notices.push(format!("using {owner}.softening.{species} = {length} ({meaning})"));
    }
    Ok(())
}

/// Whether the part's length would be estimated, but it is one body or only tracers, whose spacing
/// says nothing of it.
fn is_lone(part: &Part, ranks: &Ranks) -> bool {
    match &part.file {
        Some((_, header)) => header.collisionless && part.count == 1,
        None => part.count == 1 || ranks.total_mass(&part.bodies) == 0.0,
    }
}

fn species_in(bodies: &Bodies, ranks: &Ranks) -> Vec<Species> {
    Species::ALL
        .into_iter()
        .filter(|species| ranks.any(bodies.species().contains(species)))
        .collect()
}

/// A notice for each length in `softening` that none of the `takers` has.
fn unused(softening: &Option<Softening>, takers: &[Species], key: &str) -> Vec<String> {
    let named = softening.iter().flat_map(|softening| softening.by_species.keys());
    named
        .filter(|species| !takers.contains(species))
        .map(|species| {
            format!("`{key}.{species}` has no effect: no such bodies take their softening from it")
        })
        .collect()
}

/// The length for one species of a part, when neither the scene nor a file gives it.
fn default_length(part: &Part, species: Species, ranks: &Ranks) -> Result<f64, SceneError> {
    let bodies = &part.bodies;
    let estimate = || {
        let members = bodies.iter().filter(|body| body.species == species);
        let positions = Vec3Array::from_iter(members.map(|body| body.position));
        // A few black holes among many stars take the length of the whole.
        models::estimate_softening_among(positions.span(), ranks)
            .or_else(|| models::estimate_softening_among(bodies.positions(), ranks))
            .unwrap_or(0.0)
    };
    let massive = ranks.sum(bodies.masses().iter().filter(|&&mass| mass > 0.0).count());
    match &part.file {
        None => {
            let first = bodies.iter().find(|body| body.species == species);
            Ok(ranks.first_some(first.map(|body| body.softening)).unwrap_or(0.0))
        }
        Some((_, header)) if header.collisionless => Ok(rounded(estimate())),
        Some(_) if massive <= MOST_POINT_MASSES => Ok(0.0),
        Some((path, _)) => Err(SceneError::unusable(
            path,
            format!(
                "the file does not say whether its {massive} bodies are softened; add one of\n    \
                 --set gravity.softening={}    for a galaxy or a halo (estimated from their spacing)\n    \
                 --set gravity.softening=0    for stars or planets that are point masses",
                Quantity::from(rounded(estimate()))
            ),
        )),
    }
}

impl Serialize for Softening {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.others {
            Some(length) if self.by_species.is_empty() => length.serialize(serializer),
            others => {
                let named =
                    self.by_species.iter().map(|(species, length)| (species.name(), length));
                serializer.collect_map(named.chain(others.iter().map(|length| (OTHERS, length))))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Softening {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SofteningVisitor)
    }
}

struct SofteningVisitor;

impl<'de> de::Visitor<'de> for SofteningVisitor {
    type Value = Softening;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a length, or a table of lengths such as { halo = 1.0, disc = \"400 pc\" }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Softening, E> {
        Ok(Softening { others: Some(text.parse().map_err(E::custom)?), ..Softening::default() })
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Softening, E> {
        Ok(Softening { others: Some(number.into()), ..Softening::default() })
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Softening, E> {
        self.visit_f64(number as f64)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Softening, A::Error> {
        let mut softening = Softening::default();
        while let Some((key, length)) = map.next_entry::<String, Quantity>()? {
            if key == OTHERS {
                softening.others = Some(length);
                continue;
            }
            let species = key.parse().map_err(|unknown| {
                match nearest_name(
                    &key,
                    Species::ALL.map(Species::name).into_iter().chain([OTHERS]),
                ) {
                    Some(name) => {
                        de::Error::custom(format!("unknown key `{key}`; did you mean `{name}`?"))
                    }
                    None => de::Error::custom(unknown),
                }
            })?;
            softening.by_species.insert(species, length);
        }
        Ok(softening)
    }
}
