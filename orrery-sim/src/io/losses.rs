//! What a format cannot keep of a snapshot.

use super::{Header, Problem};
use crate::Bodies;

/// What writing a file dropped or changed.
#[derive(Default)]
pub(super) struct Losses {
    dropped: Vec<String>,
    changes: Vec<String>,
}

impl Losses {
    /// What only HDF5 has a place for.
    pub fn outside_hdf5(header: &Header) -> Self {
        let mut losses = Self::default();
        if let Some(units) = header.units {
            losses.dropped.push(format!("the units ({units})"));
        }
        losses.drop_if(header.scene.is_some(), "the scene");
        losses
    }

    /// Notes what a format drops that knows only of empty, static space.
    pub fn drop_cosmos(&mut self, header: &Header) {
        self.drop_if(header.periodic, "the periodic box");
        self.drop_if(header.cosmological, "the mark of comoving coordinates");
        self.dropped.extend(header.cosmology.map(|it| format!("the cosmology ({it})")));
    }

    /// What no format of fixed records has a place for.
    pub fn of_fixed_records(header: &Header, bodies: &Bodies) -> Self {
        let mut losses = Self::outside_hdf5(header);
        losses.drop_if(bodies.groups().iter().any(|&group| group != 0), "the groups");
        losses.change_if(
            !header.collisionless && bodies.softenings().contains(&0.0),
            "the format cannot mark point masses; to run this file with them, set gravity.softening=0",
        );
        losses.dropped.extend(bodies.columns().keys().map(|name| format!("the column `{name}`")));
        losses
    }

    pub fn drop_if(&mut self, present: bool, what: &str) {
        self.dropped.extend(present.then(|| what.to_owned()));
    }

    pub fn change_if(&mut self, happened: bool, sentence: &str) {
        self.changes.extend(happened.then(|| sentence.to_owned()));
    }

    pub fn sentences(self) -> impl Iterator<Item = String> {
        let dropped = (!self.dropped.is_empty()).then(|| {
            format!(
                "the format has no place for {}; write .hdf5 to keep that",
                self.dropped.join(", ")
            )
        });
        dropped.into_iter().chain(self.changes)
    }
}

/// Notes whether single precision rounds the bodies' numbers, and refuses those beyond its range.
pub(super) fn single_precision(bodies: &Bodies, losses: &mut Losses) -> Result<(), Problem> {
    let mut rounded = false;
    for values in motion(bodies).chain([bodies.masses(), bodies.softenings()]) {
        ensure_single_holds(values)?;
        rounded = rounded || values.iter().any(|&value| f64::from(value as f32) != value);
    }
    losses.change_if(rounded, "numbers are rounded to single precision, about 7 digits");
    Ok(())
}

/// Each component of the positions and of the velocities.
pub(super) fn motion(bodies: &Bodies) -> impl Iterator<Item = &[f64]> {
    bodies.positions().components().into_iter().chain(bodies.velocities().components())
}

pub(super) fn ensure_single_holds(values: &[f64]) -> Result<(), Problem> {
    let is_too_large = |value: &&f64| (**value as f32).is_infinite();
    // Counting has no branch, so it is several times as fast as searching.
    let is_any = values.iter().filter(is_too_large).count() > 0;
    match is_any.then(|| values.iter().find(is_too_large)).flatten() {
        Some(value) => Err(Problem::Unsupported(format!(
            "{value:e} is too large for this format's single precision; use larger units, or write .hdf5"
        ))),
        None => Ok(()),
    }
}
