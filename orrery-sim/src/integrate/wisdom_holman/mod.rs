//! The mapping of Wisdom and Holman (1991), in democratic heliocentric coordinates (Duncan, Levison
//! and Lee 1998): Kepler orbits about the star, with kicks from the planets between them.
//!
//! Whatever the kicks cannot follow is handed to `ias15`: close pairs, tracers that plunge past the
//! star or feel too much of the extra forces, and the whole system while a planet does.

mod corrector;
mod encounter;
mod extras;
mod kernel;
mod layout;
mod map;
mod plunge;
mod sweep;
mod terms;

use std::f64::consts::TAU;

use orrery_core::{Bodies, Vec3Array};
use serde::{Deserialize, Serialize};

use super::{
    Contact, IntegrationError, Integrator, StepRule, System,
    ias15::Ias15,
    member::{Halt, Member},
};
use corrector::Real;
use layout::Window;
use map::Map;

/// The shortest time scale that an orbit sets, as a share of its mean one. A briefer pericentre is
/// cheaper to hand over than to resolve.
const BRIEFEST_PERICENTRE: f64 = 0.25;
/// The number of tracers above which they are shown by a sweep.
const MANY_TRACERS: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WisdomHolman {
    /// Negative when time runs backward.
    step: f64,
    /// When the phase began, and the steps taken in it.
    since: f64,
    taken: u64,
    phase: Phase,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Mapped(Box<Map>),
    /// While a planet plunges.
    Exact(Box<Ias15>),
}

impl WisdomHolman {
    pub fn new(
        rule: StepRule,
        time: f64,
        direction: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        let real = Real { members: system.members().collect(), time, work: 0.0 };
        let step = match rule {
            StepRule::Fixed(step) => step,
            StepRule::Adaptive(accuracy) => accuracy * shortest_orbit(&real.members),
        };
        // The extra forces are shown trial states, which must not be left behind if one fails.
        Self::from_real(&real, step.copysign(direction), system)
            .inspect_err(|_| system.set(real.members.iter().copied()))
    }

    /// The work of the extra forces so far.
    pub fn work(&self) -> f64 {
        match &self.phase {
            Phase::Mapped(map) => map.work,
            Phase::Exact(ias15) => ias15.work(),
        }
    }

    fn from_real(
        real: &Real,
        step: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        let phase = match Map::new(real, step, system)? {
            Some(map) => Phase::Mapped(map.into()),
            None => exact(real, step),
        };
        Ok(Self { step, since: real.time, taken: 0, phase })
    }

    fn real(&self, system: &mut System<'_>) -> Result<Real, IntegrationError> {
        match &self.phase {
            Phase::Mapped(map) => map.clone().into_real(system),
            Phase::Exact(ias15) => Ok(Real {
                members: ias15.members().collect(),
                time: ias15.time(),
                work: ias15.work(),
            }),
        }
    }

    /// Takes a step, or leaves the state as it was if two bodies would touch.
    fn advance(&mut self, system: &mut System<'_>) -> Result<(), Halt> {
        let end = self.next_time();
        match &mut self.phase {
            Phase::Mapped(map)
                if map.alarms.is_empty() && map.close.is_empty() && map.plunging.is_empty() =>
            {
                let stage = map.prepare(self.step, self.step, system).map_err(Halt::Error)?;
                map.travel(Some(&stage), Window::NEXT_STEP);
                (map.time, self.taken) = (end, self.taken + 1);
            }
            Phase::Mapped(map) if map.has_plunging_planet() => {
                let real = self.real(system).map_err(Halt::Error)?;
                (self.since, self.taken, self.phase) = (real.time, 0, exact(&real, self.step));
                return self.advance(system);
            }
            Phase::Mapped(map) => {
                let before = (!system.forces.radii.is_empty()).then(|| map.clone());
                if let Err(halt) = map.step_with_care(system) {
                    before.into_iter().for_each(|before| *map = before);
                    return Err(halt);
                }
                (map.time, self.taken) = (end, self.taken + 1);
            }
            Phase::Exact(ias15) => {
                ias15.advance(self.step, Some(system))?;
                if (ias15.time() - self.since) / self.step >= 1.0 {
                    let real = self.real(system).map_err(Halt::Error)?;
                    (self.since, self.taken) = (real.time, 0);
                    if let Some(map) = Map::new(&real, self.step, system).map_err(Halt::Error)? {
                        self.phase = Phase::Mapped(map.into());
                    }
                }
                return Ok(());
            }
        }
        if let Phase::Mapped(map) = &mut self.phase
            && !system.forces.extras.is_empty()
        {
            map.raise_for_extras(system);
        }
        Ok(())
    }
}

/// Takes `real` bodies to `time` in one short step of a mapping of their own.
fn step_to(time: f64, mut real: Real, system: &mut System<'_>) -> Result<Real, IntegrationError> {
    let step = time - real.time;
    if step == 0.0 {
        return Ok(real);
    }
    real.members.iter_mut().for_each(|member| member.radius = 0.0);
    let mut rest = WisdomHolman::from_real(&real, step, system)?;
    if matches!(&rest.phase, Phase::Mapped(map) if map.has_plunging_planet()) {
        rest.phase = exact(&real, step);
    }
    let outcome = match &mut rest.phase {
        Phase::Exact(ias15) => ias15.run_for(step, Some(system)),
        Phase::Mapped(_) => rest.advance(system),
    };
    outcome.or_else(|halt| halt.explain(system.bodies).map(drop))?;
    rest.real(system)
}

fn exact(real: &Real, step: f64) -> Phase {
    let mut ias15 = Ias15::for_handing_over();
    ias15.restart(real.members.iter().copied(), real.time, step);
    ias15.add_work(real.work);
    Phase::Exact(ias15.into())
}

/// The shortest of the times in which the bodies would go once round at their pericentres' pace.
fn shortest_orbit(members: &[Member]) -> f64 {
    let star = members.iter().max_by(|a, b| a.gm.total_cmp(&b.gm)).copied().unwrap_or_default();
    let times = members.iter().filter(|member| member.body != star.body).map(|member| {
        let (x, v) = (member.position - star.position, member.velocity - star.velocity);
        let (gm, distance, spin) = (star.gm + member.gm, x.norm(), x.cross(&v).norm());
        let beta = 2.0 * gm / distance - v.norm_squared();
        let eccentricity = (1.0 - beta * (spin / gm).powi(2)).max(0.0).sqrt();
        let at_pericentre = spin.powi(3) / (gm * (1.0 + eccentricity)).powi(2);
        // An orbit that is nearly open has no useful mean, so the present distance stands in.
        let size = if beta > 0.0 { (gm / beta).min(2.0 * distance) } else { distance };
        at_pericentre.max(BRIEFEST_PERICENTRE * (size.powi(3) / gm).sqrt())
    });
    times.reduce(f64::min).map_or(1.0, |shortest| TAU * shortest)
}

impl Integrator for WisdomHolman {
    fn time(&self) -> f64 {
        match &self.phase {
            Phase::Mapped(map) => map.time,
            Phase::Exact(ias15) => ias15.time(),
        }
    }

    fn next_time(&self) -> f64 {
        match &self.phase {
            Phase::Mapped(_) => self.since + self.step * (self.taken + 1) as f64,
            Phase::Exact(ias15) if (ias15.next_time() - ias15.time()) / self.step > 1.0 => {
                ias15.time() + self.step
            }
            Phase::Exact(ias15) => ias15.next_time(),
        }
    }

    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError> {
        self.advance(system).map_or_else(|halt| halt.explain(system.bodies), |()| Ok(None))
    }

    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError> {
        let (real, swept) = match &self.phase {
            Phase::Mapped(map) if map.identities.len() - map.first_tracer() > MANY_TRACERS => {
                let (swept, near) = map.clone().sweep((time - map.time) / self.step, system)?;
                (map.subset(&near).into_real(system)?, swept)
            }
            _ => (self.real(system)?, Vec::new()),
        };
        let real = step_to(time, real, system)?;
        system.set(swept.into_iter().chain(real.members));
        Ok(real.work)
    }

    fn peek(&self, bodies: &Bodies) -> [Vec3Array; 2] {
        match &self.phase {
            Phase::Mapped(map) => {
                let mut map = map.clone();
                (0..map.close.len()).for_each(|pair| map.withhold(map.close[pair], 1.0));
                Member::arrays(map.members(0.5 * self.step), bodies.len())
            }
            Phase::Exact(ias15) => ias15.peek(bodies),
        }
    }

    fn fits(&self, len: usize) -> bool {
        self.step.is_normal()
            && match &self.phase {
                Phase::Mapped(map) => map.fits(len),
                Phase::Exact(ias15) => ias15.fits(len),
            }
    }
}
