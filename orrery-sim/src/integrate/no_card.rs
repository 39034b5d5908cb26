//! What stands for the leapfrog on a card in a build without the `gpu` feature.

use orrery_core::Vec3Array;
use serde::{Deserialize, Serialize};

use super::{IntegrationError, System, leapfrog::Leapfrog};
use crate::gravity::GravityError;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OnCard {}

impl OnCard {
    pub fn fits(&self, _: usize) -> bool {
        true
    }
}

impl Leapfrog {
    pub(super) fn step_on_card(&mut self, _: &mut System<'_>) -> Result<bool, IntegrationError> {
        self.card = None;
        Ok(false)
    }

    pub(super) fn fetch_from_card(&mut self, _: &mut System<'_>) -> Result<(), GravityError> {
        Ok(())
    }

    pub(super) fn peek_at_card(&self) -> Option<[Vec3Array; 2]> {
        None
    }
}
