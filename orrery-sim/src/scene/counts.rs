//! How many bodies each model, and each part of a galaxy, gets.

use super::{Entry, Model, Scene, SceneError, reader::Reader, setup::key};
use crate::{Dimension, Units, models::Galaxy};

impl Scene {
    /// Turns the scene's `count` and each galaxy's into their parts' own, which then add up to them
    /// exactly. Returns the number of bodies that are not from files.
    pub(super) fn settle_counts(&mut self, units: &Units) -> Result<usize, SceneError> {
        let wanted = self.count.take();
        let is_single = |entry: &&Entry| entry.file.is_none() && entry.model.is_none();
        let singles = self.bodies.iter().filter(is_single).count()
            + self.bodies.iter().filter(|entry| entry.black_hole.is_some()).count();
        let models = self.bodies.iter_mut().enumerate().filter(|(_, entry)| entry.model.is_some());
        let mut models = Vec::from_iter(models);
        match &mut models[..] {
            [] if wanted.is_some() => {
                let problem =
                    "this scales models, and the scene has only files or single bodies; remove it";
                return Err(SceneError::key("count", problem));
            }
            [(_, only)] if only.count.is_none() => {
                let is_counted = only.parts_mut().any(|(_, part)| part.count.is_some());
                only.count = wanted.filter(|_| !is_counted);
            }
            _ => {}
        }
        let mut counts = Vec::new();
        for (index, entry) in models {
            let read = Reader { key: &key(index), units };
            if entry.model == Some(Model::Galaxy) {
                count_parts(entry, read)?;
                counts.extend(entry.parts_mut().filter_map(|(_, part)| part.count.as_mut()));
            } else {
                counts.push(read.needed("count", entry.count.as_mut())?);
            }
        }
        if let Some(wanted) = wanted {
            let shares = share(wanted, &Vec::from_iter(counts.iter().map(|count| **count as f64)));
            let problem = format!("{wanted} leaves a model with no bodies; raise it");
            let shares = shares.ok_or_else(|| SceneError::key("count", problem))?;
            counts.iter_mut().zip(shares).for_each(|(count, share)| **count = share);
        }
        Ok(counts.into_iter().fold(singles, |sum, count| sum.saturating_add(*count)))
    }
}

/// Gives every part of a galaxy a count. If all have one, the galaxy's scales them; otherwise those
/// without share what is left of it, or follow from the others' if there is none.
fn count_parts(galaxy: &mut Entry, read: Reader<'_>) -> Result<(), SceneError> {
    let total = galaxy.count.take();
    let (mut parts, mut stars) = (Vec::new(), 0.0);
    for (name, part) in galaxy.parts_mut() {
        let name = format!("{name}.mass");
        let mass = read.scale(&name, &mut part.mass, Dimension::MASS)?;
        if mass <= 0.0 {
            return Err(read.fault(&name, "this must be above zero; leave out a part with no mass"));
        }
        let weight = if name == "halo.mass" { Galaxy::halo_weight(mass, stars) } else { mass };
        stars += mass;
        parts.push((&mut part.count, weight));
    }
    if parts.is_empty() {
        return Err(SceneError::key(read.key, "a galaxy needs a `disc`, a `bulge` or a `halo`"));
    }
    let (counted, open): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|(count, _)| count.is_some());
    let stated = Vec::from_iter(counted.iter().map(|(count, _)| count.unwrap_or(0) as f64));
    let weights = Vec::from_iter(open.iter().map(|&(_, weight)| weight));
    let (takers, shares) = match total {
        Some(total) if open.is_empty() => (counted, share(total, &stated)),
        Some(total) => {
            (open, share(total.saturating_sub(stated.iter().sum::<f64>() as usize), &weights))
        }
        None => {
            let each =
                read.needed("count", counted.first().map(|&(_, weight)| weight / stated[0]))?;
            (
                open,
                Some(
                    weights
                        .iter()
                        .map(|weight| (weight / each).round().max(1.0) as usize)
                        .collect(),
                ),
            )
        }
    };
    let shares =
        shares.ok_or_else(|| read.fault("count", "this leaves a part with no bodies; raise it"))?;
    takers.into_iter().zip(shares).for_each(|((count, _), share)| *count = Some(share));
    Ok(())
}

/// `count` in proportion to the `weights`, with at least one for each; `None` if it is too few.
fn share(count: usize, weights: &[f64]) -> Option<Vec<usize>> {
    let total: f64 = weights.iter().sum();
    let (mut weight_so_far, mut given) = (0.0, 0);
    let share = |(index, weight): (usize, &f64)| {
        weight_so_far += weight;
        let most = count - (weights.len() - 1 - index);
        let before = given;
        given = ((weight_so_far / total * count as f64).round() as usize).max(before + 1).min(most);
        given - before
    };
    (count >= weights.len()).then(|| weights.iter().enumerate().map(share).collect())
}
