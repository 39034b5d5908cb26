//! What stands for the solver on a card in a build without the `gpu` feature.

use std::time::Duration;

use super::{CardError, Gravity, GravitySettings, Plan, problem::Problem, survey::Survey};
use crate::Field;

pub(crate) enum Solver {}

pub(super) fn is_present() -> bool {
    false
}

pub(super) fn prefer(plan: Plan, _: &GravitySettings, _: &Survey, _: [usize; 2]) -> Plan {
    plan
}

impl Gravity {
    pub(super) fn solve_on_card(
        &mut self,
        _: &Problem<'_>,
        _: Plan,
        _: u32,
        _: &mut Field,
    ) -> Result<Duration, CardError> {
        Err(CardError::Failed("this build has no `gpu` feature".into()))
    }
}
