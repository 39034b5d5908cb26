//! Moves the members of a group to a given time.

use super::{
    Group, Orbit, Rules,
    extrapolation::{Extrapolation, Length},
    unit::{Unit, levers},
};
use crate::integrate::hermite::{
    fields::Fields,
    motion::{Motion, Moving, Vector},
    table::Table,
};

/// What acts on a group from outside.
pub struct Tides<'a> {
    /// The time from which the group is being moved.
    pub start: f64,
    /// The path of the group's centre of mass.
    pub centre: Motion,
    pub perturbers: &'a mut Table,
    pub fields: Option<Fields<'a>>,
}

impl Tides<'_> {
    pub(super) fn act(&self) -> bool {
        !self.perturbers.is_empty() || self.fields.is_some()
    }

    /// Finds the `accelerations` at `offsets` from the centre, `elapsed` after the start.
    pub(super) fn accelerate(
        &mut self,
        elapsed: f64,
        offsets: &[Vector],
        accelerations: &mut [Vector],
    ) {
        let centre = self.centre.derivative(0, self.start - self.centre.time + elapsed);
        self.perturbers.accelerate((self.start, elapsed), centre, offsets, accelerations);
        if let Some(fields) = self.fields {
            for (acceleration, offset) in accelerations.iter_mut().zip(offsets) {
                *acceleration += fields.acceleration(self.start + elapsed, centre + offset);
            }
        }
    }
}

/// Why the bodies cannot be moved further.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    Contact([usize; 2]),
    /// No step converges.
    Stuck([usize; 2]),
    /// A fixed step is too long for their orbit.
    Unresolved([usize; 2]),
    /// The caller has pulled the brake.
    Braked,
}

impl Group {
    /// Moves the members to the time `end`.
    pub fn advance(
        &mut self,
        end: f64,
        tides: &mut Tides,
        rules: &Rules,
        memory: &mut Extrapolation,
    ) -> Result<(), Halt> {
        let span = end - self.time;
        let mut left = span;
        while left > 0.0 {
            self.nest(self.time, rules);
            if let Some(pair) = self.pairs().find(|&pair| self.touch(pair)) {
                return Err(Halt::Contact(self.stars_of(pair)));
            }
            if !tides.act() && self.is_kepler() {
                self.follow_kepler(left);
                break;
            }
            left -= self.step(left, (tides, span - left), rules, memory)?;
            self.time = end - left;
        }
        self.time = end;
        Ok(())
    }

    /// A time within which no two members touch, if they keep to their present orbits.
    pub fn time_to_contact(&self) -> f64 {
        let reach = |pair: [usize; 2]| match pair.map(|k| &self.members[k].unit) {
            [first @ Unit::Star(_), second @ Unit::Star(_)] => first.contact(second),
            _ => 0.0,
        };
        let doomed = self.pairs().filter(|&pair| self.orbit(pair).comes_within(reach(pair)));
        doomed.map(|pair| self.safe_time(pair, reach(pair))).fold(f64::INFINITY, f64::min)
    }

    fn stars_of(&self, pair: [usize; 2]) -> [usize; 2] {
        pair.map(|k| self.members[k].unit.first_star().index)
    }

    fn barrier(&self, [a, b]: [usize; 2]) -> f64 {
        self.members[a].unit.barrier(&self.members[b].unit)
    }

    fn touch(&self, pair: [usize; 2]) -> bool {
        let reach = self.members[pair[0]].unit.contact(&self.members[pair[1]].unit);
        reach > 0.0 && self.orbit(pair).touches(reach)
    }

    /// Whether two members can be left to Kepler's laws, as far as they themselves go.
    pub fn is_kepler(&self) -> bool {
        self.members.len() == 2 && {
            let barrier = self.barrier([0, 1]);
            barrier == 0.0 || !self.orbit([0, 1]).comes_within(barrier)
        }
    }

    fn follow_kepler(&mut self, elapsed: f64) {
        let relative = self.orbit([0, 1]).after(elapsed).phase;
        let levers = levers([0, 1].map(|k| self.members[k].gm()));
        for (member, lever) in self.members.iter_mut().zip(levers) {
            member.place = (relative * lever).into();
        }
    }

    /// Takes one step of at most the time `left`, and returns how long it was.
    fn step(
        &mut self,
        left: f64,
        (tides, elapsed): (&mut Tides, f64),
        rules: &Rules,
        memory: &mut Extrapolation,
    ) -> Result<f64, Halt> {
        let omega = memory.start(&self.members);
        let (fastest, time_scale) = (self
            .pairs()
            .map(|pair| (pair, self.orbit(pair).time_scale())))
        .fold(([0, 1], f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best });
        if self.stride == 0.0 {
            self.stride = 0.5 * time_scale * omega;
        }
        self.steps += 1;
        let mut limit = left.min(self.time_to_barrier(None));
        // The stride shrinks for good only when it fails to converge, not when it overshoots.
        let mut aim = 0.9 * limit * omega;
        for _ in 0..100 {
            let length = if limit < 0.3 * time_scale && limit * omega < self.stride {
                Length::Time(limit)
            } else {
                Length::Regular(self.stride.min(aim))
            };
            let step =
                memory.step(&self.members, (length, omega), (tides, elapsed), rules.tolerance);
            let Some(step) = step else {
                self.stride = 0.5 * self.stride.min(aim);
                continue;
            };
            let duration = if let Length::Time(time) = length { time } else { step.duration };
            limit = limit.min(self.time_to_barrier(Some(step.changes)));
            if duration > limit {
                aim = self.stride.min(aim) * 0.9 * limit / duration;
                continue;
            }
            for (member, &change) in self.members.iter_mut().zip(step.changes) {
                member.place.shift(change);
            }
            if self.stride <= aim {
                self.stride *= step.growth;
            }
            return Ok(duration);
        }
        Err(Halt::Stuck(self.stars_of(fastest)))
    }

    /// How long a step may be that must not jump a barrier. Only pairs count whose orbit leads near
    /// theirs, now or after the `changes`.
    fn time_to_barrier(&self, changes: Option<&[Moving]>) -> f64 {
        let time = |pair @ [a, b]: [usize; 2]| {
            let barrier = self.barrier(pair);
            if barrier == 0.0 {
                return None;
            }
            let Orbit { gm, phase } = self.orbit(pair);
            let phase = changes.map_or(phase, |changes| phase + (changes[b] - changes[a]));
            // A binary is opened once its barrier is crossed, so the aim is a little beyond.
            let contact = self.members[a].unit.contact(&self.members[b].unit);
            let is_near = Orbit { gm, phase }.pericentre() < 1.5 * barrier;
            is_near.then(|| self.safe_time(pair, contact.max(0.8 * barrier)))
        };
        self.pairs().filter_map(time).fold(f64::INFINITY, f64::min)
    }

    fn safe_time(&self, pair: [usize; 2], reach: f64) -> f64 {
        let pull = |on: usize, by: usize| {
            self.members[by].gm() / self.orbit([on, by]).phase.value.norm_squared()
        };
        let total =
            |on| (0..self.members.len()).filter(|&by| by != on).map(|by| pull(on, by)).sum::<f64>();
        self.orbit(pair).safe_time(reach, total(pair[0]) + total(pair[1]))
    }
}
