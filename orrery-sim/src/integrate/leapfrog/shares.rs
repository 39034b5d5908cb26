//! The leapfrog's state, going with its bodies from rank to rank.

use orrery_core::Vec3Array;

use super::{Leapfrog, Sweep};
use crate::ranks::Routes;

impl Leapfrog {
    /// The level of each body's step.
    pub fn levels(&self) -> &[u8] {
        &self.tracks.levels
    }

    pub fn follow(&mut self, routes: &Routes<'_>) {
        self.card = None;
        self.tracks.follow(routes);
        self.aside.iter_mut().flatten().for_each(|vectors| routes.move_vectors(vectors));
    }

    /// The state of a rank that has none of the bodies.
    pub fn without_bodies(&self) -> Self {
        let aside = self.aside.as_ref().map(|_| Default::default());
        Self {
            tracks: self.tracks.without_bodies(),
            aside,
            card: None,
            sweep: Sweep::default(),
            ..*self
        }
    }

    /// Takes over the state of another rank, whose bodies follow these.
    pub fn append(&mut self, other: Self) {
        self.tracks.append(other.tracks);
        for (own, more) in self.aside.iter_mut().flatten().zip(other.aside.iter().flatten()) {
            *own = Vec3Array::concat(&[own.span(), more.span()]);
        }
    }
}
