//! The state of any of the integrators.

use serde::{Deserialize, Serialize};

use super::{
    Choice, IntegrationError, Integrator, IntegratorKind, System, hermite::Hermite, ias15::Ias15,
    leapfrog::Leapfrog, wisdom_holman::WisdomHolman, yoshida::Yoshida,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scheme {
    Leapfrog(Box<Leapfrog>),
    Yoshida4(Box<Yoshida>),
    Ias15(Box<Ias15>),
    WisdomHolman(WisdomHolman),
    Hermite(Box<Hermite>),
}

impl Scheme {
    /// Starts from the system as it is at `time`. The sign of `direction` is that of the steps.
    pub fn start(
        &Choice { integrator, rule, .. }: &Choice,
        time: f64,
        direction: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        Ok(match integrator {
            IntegratorKind::Auto | IntegratorKind::Leapfrog => {
                Self::Leapfrog(Leapfrog::new(rule, time, direction, system)?.into())
            }
            IntegratorKind::Yoshida4 => {
                Self::Yoshida4(Yoshida::new(rule, time, direction, system)?.into())
            }
            IntegratorKind::WisdomHolman => {
                Self::WisdomHolman(WisdomHolman::new(rule, time, direction, system)?)
            }
            IntegratorKind::Hermite => {
                Self::Hermite(Hermite::new(rule, time, direction, system)?.into())
            }
            IntegratorKind::Ias15 => Self::Ias15(Ias15::new(rule, time, direction, system)?.into()),
        })
    }

    /// The only one that ranks can share.
    pub fn leapfrog(&mut self) -> Option<&mut Leapfrog> {
        if let Self::Leapfrog(state) = self { Some(state) } else { None }
    }

    /// About the work that has been done on the bodies since the start, by the end of the last step.
    pub fn work(&self) -> f64 {
        match self {
            Self::Leapfrog(state) => state.tracks.work,
            Self::Yoshida4(state) => state.work,
            Self::Ias15(state) => state.work(),
            Self::WisdomHolman(state) => state.work(),
            Self::Hermite(state) => state.work(),
        }
    }

    pub fn integrator(&mut self) -> &mut dyn Integrator {
        match self {
            Self::Leapfrog(state) => &mut **state,
            Self::Yoshida4(state) => &mut **state,
            Self::Ias15(state) => &mut **state,
            Self::WisdomHolman(state) => state,
            Self::Hermite(state) => &mut **state,
        }
    }
}
