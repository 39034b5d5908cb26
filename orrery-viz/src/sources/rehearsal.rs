//! Small copies of a source: one that is run first to plan a film, and one that is shown while it opens.

use orrery_core::Bodies;

use super::{
    kin::families,
    light::{chance, salt},
};

/// The most bodies that a family keeps.
const UNDERSTUDIES: usize = 1000;

/// A sample of each family, with the whole family's mass, centre and velocity. The bodies whose ids are
/// `kept` are among them.
pub(super) fn thinned(bodies: &Bodies, kept: &[u64]) -> Bodies {
    let mut cast = Bodies::default();
    for members in families(bodies) {
        let share = UNDERSTUDIES as f64 / members.len() as f64;
        let is_cast = |&index: &usize| {
            let id = bodies.ids()[index];
            chance(id, salt::REHEARSAL) < share || kept.contains(&id)
        };
        let family = bodies.select(&members);
        let mut sample = bodies.select(&Vec::from_iter(members.into_iter().filter(is_cast)));
        if sample.total_mass() > 0.0 && share < 1.0 {
            let gain = family.total_mass() / sample.total_mass();
            sample.masses_mut().iter_mut().for_each(|mass| *mass *= gain);
            sample.shift(
                family.centre_of_mass() - sample.centre_of_mass(),
                family.centre_of_mass_velocity() - sample.centre_of_mass_velocity(),
            );
        }
        cast.append(sample);
    }
    // With none left out, the same order gives the same orbits, however chaotic.
    if cast.len() == bodies.len() { bodies.clone() } else { cast }
}

#[cfg(feature = "viewer")]
impl super::Source {
    /// About so many of the bodies at the start, which look like the whole.
    pub(crate) fn preview(&self, count: usize) -> Result<Self, super::SourceError> {
        use rayon::prelude::*;

        let bodies = self.bodies(0)?;
        let share = count as f64 / bodies.len() as f64;
        let is_cast = |&index: &usize| chance(bodies.ids()[index], salt::REHEARSAL) < share;
        let indices: Vec<usize> = (0..bodies.len()).into_par_iter().filter(is_cast).collect();
        let mut cast = bodies.select(&indices);
        if self.look.quantity == super::tables::Shown::Density {
            cast.masses_mut().iter_mut().for_each(|mass| *mass /= share);
        }
        Ok(self.recast(cast, Vec::new(), vec![self.start()]))
    }
}
