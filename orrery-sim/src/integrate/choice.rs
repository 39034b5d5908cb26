//! Which integrator suits which bodies.

use std::fmt;

use orrery_core::Bodies;
use serde::{Deserialize, Serialize};

use super::{IntegrationError, StepRule};
use crate::{
    Settings,
    force::Extras,
    gravity::{GravitySettings, Method},
    ranks::Ranks,
};

/// The most massive bodies that `auto` gives to `ias15`, whose one step they all share.
const FEW_MASSIVE: usize = 24;
/// The most bodies around a star, tracers included, that `auto` gives to `ias15`.
const FEW_ORBITERS: usize = 100;
/// The most that the other bodies may weigh beside those few for their orbits to count as Kepler's,
/// which `hermite` lets decay.
const LIGHTEST_CLUSTER: f64 = 0.1;
/// The most that the other bodies may weigh beside the star for `wisdom-holman`, and for `auto` to
/// take it. Its error grows as the square of this.
const HEAVIEST_PLANETS: [f64; 2] = [0.1, 0.01];
/// The force tolerance from which point masses are taken to want speed, and not their close passes.
const LOOSE_TOLERANCE: f64 = 1e-8;

/// Which integrator to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum IntegratorKind {
    /// Whichever suits the bodies.
    #[default]
    Auto,
    /// Second order, with a step for each body: for galaxies.
    Leapfrog,
    /// Fourth order, with a shared step; symplectic if that is fixed.
    Yoshida4,
    /// Fifteenth order and adaptive, exact to rounding: for a few bodies.
    Ias15,
    /// Kepler orbits with kicks between: for planetary systems over long times.
    WisdomHolman,
    /// Fourth order with block steps and regularised binaries: for star clusters.
    Hermite,
}

impl fmt::Display for IntegratorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl IntegratorKind {
    /// The `accuracy` by which it chooses its steps, unless another is given.
    pub fn default_accuracy(self) -> f64 {
        match self {
            Self::Auto | Self::Leapfrog | Self::Yoshida4 => StepRule::DEFAULT_ACCURACY,
            Self::Ias15 => 1e-8,
            Self::WisdomHolman => 0.05,
            Self::Hermite => super::hermite::Hermite::DEFAULT_ACCURACY,
        }
    }

    /// The fixed step of the `settings` if they have one, and adaptive steps otherwise.
    fn rule(self, settings: &Settings) -> Result<StepRule, IntegrationError> {
        let positive = |name, value: f64| match value > 0.0 && value.is_finite() {
            true => Ok(value),
            false => Err(IntegrationError::NotPositive { name, value }),
        };
        let value = match (settings.step, settings.accuracy) {
            (Some(_), Some(_)) => return Err(IntegrationError::StepAndAccuracy),
            (Some(step), None) => return positive("step", step).map(StepRule::Fixed),
            (None, accuracy) => positive("accuracy", accuracy.unwrap_or(self.default_accuracy()))?,
        };
        let [least, most] = match self {
            // Below this the error estimate is rounding noise, and no step would meet it.
            Self::Ias15 => [1e-11, 1e-2],
            _ => [1e-12, 1.0],
        };
        match (least..=most).contains(&value) {
            true => Ok(StepRule::Adaptive(value)),
            false => Err(IntegrationError::Accuracy { integrator: self, value, least, most }),
        }
    }

    /// The energy error at which a run with this integrator is stopped, unless another is given.
    pub fn energy_bound(self) -> f64 {
        match self {
            Self::Auto | Self::Leapfrog | Self::Yoshida4 => 1e-2,
            Self::Hermite => 1e-3,
            Self::WisdomHolman => 1e-4,
            Self::Ias15 => 1e-6,
        }
    }

    /// Whether it sums every pair itself, and so has no use for a force tolerance.
    pub(crate) fn sums_exactly(self) -> bool {
        matches!(self, Self::Ias15 | Self::WisdomHolman | Self::Hermite)
    }

    /// What it cannot integrate among these bodies and forces, if anything.
    fn obstacle(self, census: &Census, extras: &Extras) -> Option<String> {
        let reads_velocities = || extras.forces().find(|force| force.abilities().reads_velocities);
        match self {
            _ if self.sums_exactly() && census.is_approximate => Some(format!(
                "approximate forces (`gravity.method` \"fmm\", or a `gravity.tolerance` from {LOOSE_TOLERANCE:e} up)"
            )),
            Self::WisdomHolman | Self::Hermite if census.has_softened => {
                Some("softened bodies".into())
            }
            Self::WisdomHolman if census.planet_share > HEAVIEST_PLANETS[0] => Some(format!(
                "bodies with no star among them that outweighs the rest {} times",
                HEAVIEST_PLANETS[0].recip()
            )),
            Self::Hermite => extras.forces().next().map(|force| force.name().to_owned()),
            Self::Yoshida4 => {
                reads_velocities().map(|force| format!("{}, which reads velocities", force.name()))
            }
            _ => None,
        }
    }
}

/// What the choice depends on.
struct Census {
    count: usize,
    massive: usize,
    has_softened: bool,
    is_approximate: bool,
    /// The mass of all the others over that of the heaviest body.
    planet_share: f64,
}

impl Census {
    fn of(bodies: &Bodies, gravity: &GravitySettings, ranks: &Ranks) -> Self {
        let heaviest = ranks.reduce(bodies.masses().iter().copied().fold(0.0, f64::max), f64::max);
        let massive = ranks.sum(bodies.masses().iter().filter(|&&mass| mass > 0.0).count());
        // A tolerance is a bound, which the exact sum meets. Only many bodies gain by going up to it.
        let is_loose = gravity.tolerance >= Some(LOOSE_TOLERANCE);
        Self {
            count: ranks.sum(bodies.len()),
            massive,
            has_softened: ranks.any(bodies.softenings().iter().any(|&softening| softening > 0.0)),
            is_approximate: gravity.method == Method::Fmm || (is_loose && massive > FEW_MASSIVE),
            // `min` turns the NaN of no mass at all into infinity.
            planet_share: f64::INFINITY.min(ranks.total_mass(bodies) / heaviest - 1.0),
        }
    }

    fn recommend(
        &self,
        bodies: &Bodies,
        has_step: bool,
        extras: &Extras,
        ranks: &Ranks,
    ) -> (IntegratorKind, &'static str) {
        use IntegratorKind::*;
        let is_planetary = self.planet_share <= HEAVIEST_PLANETS[1];
        let is_few = self.massive <= FEW_MASSIVE;
        if self.has_softened {
            (Leapfrog, "the bodies are softened")
        } else if self.is_approximate {
            (Leapfrog, "the forces are approximate")
        } else if is_planetary && has_step {
            (WisdomHolman, "the bodies orbit one star, and the step is fixed")
        } else if is_planetary && self.count > FEW_ORBITERS && extras.fields.is_empty() {
            (WisdomHolman, "many bodies orbit one star")
        } else if is_few {
            (Ias15, "there are few massive bodies")
        } else if crowd_share(bodies, ranks) <= LIGHTEST_CLUSTER {
            (Ias15, "a few bodies hold nearly all the mass")
        } else if Hermite.obstacle(self, extras).is_none() {
            (Hermite, "there are many point masses")
        } else {
            (Ias15, "hermite cannot take the extra forces")
        }
    }
}

/// The mass of all the other `bodies` over that of the few heaviest. There must be more than those.
fn crowd_share(bodies: &Bodies, ranks: &Ranks) -> f64 {
    let take_crowd = |masses: &mut Vec<f64>| {
        if masses.len() > FEW_MASSIVE {
            masses.select_nth_unstable_by(FEW_MASSIVE, |a, b| b.total_cmp(a));
        }
        masses.drain(FEW_MASSIVE.min(masses.len())..).sum::<f64>()
    };
    let mut own = Vec::from_iter(bodies.masses().iter().copied().filter(|&mass| mass > 0.0));
    let crowd = ranks.sum(take_crowd(&mut own));
    let (mut few, _) = ranks.concat(&own);
    (crowd + take_crowd(&mut few)) / few.iter().sum::<f64>()
}

/// The integrator that a simulation uses, and its steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// Never [`IntegratorKind::Auto`].
    pub integrator: IntegratorKind,
    /// Why `auto` took it; `None` if it was asked for by name.
    pub reason: Option<String>,
    /// How the steps are chosen.
    pub rule: StepRule,
}

impl Choice {
    pub(crate) fn new(
        settings: &Settings,
        bodies: &Bodies,
        extras: &Extras,
        ranks: &Ranks,
    ) -> Result<Self, IntegrationError> {
        let census = Census::of(bodies, &settings.gravity, ranks);
        let (integrator, reason) = match settings.integrator {
            IntegratorKind::Auto => {
                let (integrator, reason) =
                    census.recommend(bodies, settings.step.is_some(), extras, ranks);
                (integrator, Some(reason.to_owned()))
            }
            named => (named, None),
        };
        if let Some(what) = integrator.obstacle(&census, extras) {
            return Err(IntegrationError::Pairing { integrator, what });
        }
        Ok(Self { integrator, reason, rule: integrator.rule(settings)? })
    }

    /// A phrase that says how these `bodies` are moved, and why so.
    pub(crate) fn describe(&self, bodies: &Bodies, ranks: &Ranks) -> String {
        use IntegratorKind::*;
        let steps = match (self.rule, self.integrator) {
            (StepRule::Fixed(step), _) => format!("a fixed step of {step}"),
            (_, WisdomHolman) => "a step set by the shortest orbit".to_owned(),
            (_, Hermite) => "a step for each body".to_owned(),
            (_, Leapfrog) if !StepRule::is_shared_among(bodies, ranks) => {
                "a step for each body".to_owned()
            }
            _ => "a shared, adaptive step".to_owned(),
        };
        let reason = self.reason.as_ref().map(|reason| format!(", as {reason}"));
        format!("{} with {steps}{}", self.integrator, reason.unwrap_or_default())
    }
}
