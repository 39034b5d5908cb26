//! Handing close pairs over to `ias15` (Chambers 1999; Hernandez and Dehnen 2023).
//!
//! A close pair's pull moves from the kicks into the drift, which `ias15` then follows. Planets
//! that are linked by close pairs drift as one group. Each tracer drifts with a copy of the planets
//! that it is close to, so that it affects no other body.

use orrery_core::Vector3;
use rayon::prelude::*;

use super::{
    layout::{Pair, Stage, Window},
    map::{ACCELERATION, Map, POSITION, Part, VELOCITY},
};
use crate::integrate::{
    System,
    ias15::Ias15,
    member::{Halt, Member},
};

/// How many groups a thread takes at least.
const GROUPS_AT_A_TIME: usize = 8;

/// The states in which bodies end a step, by slot.
pub type Arrivals = Vec<(usize, [Vector3<f64>; 2])>;

impl Map {
    pub fn has_plunging_planet(&self) -> bool {
        self.alarms.iter().any(|alarm| alarm.planet == Pair::STAR && alarm.body < self.planets)
    }

    /// Drops the pairs that are farther apart than the planet is from the star, and that a step
    /// does not bring much nearer. They look close only because a swift orbit is taken for a line.
    pub fn drop_false_alarms(&mut self) {
        let mut alarms = std::mem::take(&mut self.alarms);
        alarms.retain(|&Pair { body, planet }| {
            planet == Pair::STAR || {
                let [[x, v], [own_x, own_v]] = [body, planet].map(|slot| self.state(slot));
                let stride_squared = ((v - own_v) * self.step).norm_squared();
                let touching = self.identities[body].radius + self.identities[planet].radius;
                let near = own_x.norm_squared().max(2.0 * stride_squared).sqrt() + touching;
                (x - own_x).norm() < near
            }
        });
        self.alarms = alarms;
    }

    /// The slots, in order, of the tracers that the last evaluation found to be plunging.
    pub fn plunging_tracers(&self) -> impl Iterator<Item = usize> {
        self.alarms.iter().filter(|alarm| alarm.planet == Pair::STAR).map(|alarm| alarm.body)
    }

    /// The close pairs that the last evaluation found, in no order and perhaps twice.
    pub fn alarmed_pairs(&self) -> impl Iterator<Item = Pair> {
        let is_mapped = |pair: &Pair| self.plunging.binary_search(&pair.body).is_err();
        self.alarms.iter().copied().filter(|pair| pair.planet != Pair::STAR).filter(is_mapped)
    }

    /// Those pairs in order, with all the others within the groups that they link.
    pub fn pairs_to_hand_over(&self) -> Vec<Pair> {
        let mut pairs = Vec::from_iter(self.alarmed_pairs());
        let groups = self.groups(&pairs);
        let group_of = |planet| groups.iter().find(|group| group.binary_search(&planet).is_ok());
        for place in 0..pairs.len() {
            let Pair { body, planet } = pairs[place];
            let earlier = group_of(planet).into_iter().flatten().filter(|&&other| other < body);
            pairs.extend(earlier.map(|&planet| Pair { body, planet }));
        }
        for group in groups.iter().filter(|group| group.len() > 2) {
            for (place, &body) in group.iter().enumerate() {
                pairs.extend(group[..place].iter().map(|&planet| Pair { body, planet }));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The sets of two or more planets that the `pairs` link, each in order.
    fn groups(&self, pairs: &[Pair]) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for &Pair { body, planet } in pairs.iter().filter(|pair| pair.body < self.planets) {
            let linked = groups.extract_if(.., |all| all.contains(&body) || all.contains(&planet));
            let mut group = Vec::from_iter(linked.flatten().chain([body, planet]));
            group.sort_unstable();
            group.dedup();
            groups.push(group);
        }
        groups
    }

    /// Adds to a `part` of a pair's bodies what a `pull` on the later one, per unit mass, gives each.
    fn share(&mut self, Pair { body, planet }: Pair, part: Part, pull: Vector3<f64>) {
        self.add(body, part, pull * self.identities[planet].gm);
        if body < self.planets {
            self.add(planet, part, pull * -self.identities[body].gm);
        }
    }

    /// The pull on a pair's later body, per unit mass of the other.
    fn pull(&self, pair: Pair) -> Vector3<f64> {
        let apart = self.state(pair.planet)[0] - self.state(pair.body)[0];
        apart / apart.norm().powi(3)
    }

    /// Takes a `share` of a pair's pull out of the accelerations.
    pub fn withhold(&mut self, pair: Pair, share: f64) {
        self.share(pair, ACCELERATION, self.pull(pair) * -share);
    }

    /// The corrector's first term for one pair, toward real coordinates if `sign` is 1 and back if
    /// it is -1. The velocities are still due a kick of `lag`.
    pub fn correct_pair(&mut self, pair: Pair, sign: f64, lag: f64) {
        let [[x, v], [other_x, other_v]] = [pair.body, pair.planet].map(|slot| self.state(slot));
        let due = (self.acceleration(pair.planet) - self.acceleration(pair.body)) * lag;
        let (apart, closing) = (other_x - x, other_v - v + due);
        let weight = sign * self.step * self.step / 12.0 / apart.norm().powi(3);
        let turning = closing - apart * (3.0 * apart.dot(&closing) / apart.norm_squared());
        self.share(pair, POSITION, apart * weight);
        self.share(pair, VELOCITY, turning * -weight);
    }

    /// A step in which something is, or was, handed over.
    pub fn step_with_care(&mut self, system: &mut System<'_>) -> Result<(), Halt> {
        let mut leaving = Vec::new();
        let plunged = self.follow_plunges(&mut leaving, system);
        let (before, now) = (std::mem::take(&mut self.close), self.pairs_to_hand_over());
        // Each of the two steps gives half of the kick between them.
        before.iter().chain(&now).for_each(|&pair| self.withhold(pair, 0.5));
        for (pairs, others, sign) in [(&now, &before, 1.0), (&before, &now, -1.0)] {
            for &pair in pairs.iter().filter(|pair| others.binary_search(pair).is_err()) {
                self.correct_pair(pair, sign, 0.5 * self.step);
            }
        }
        self.close = now;
        let stage = self.prepare(self.step, self.step, system).map_err(Halt::Error)?;
        let arrivals = self.join(self.follow_encounters(&stage), plunged)?;

        for &(slot, state) in &arrivals {
            self.place(slot, state);
            self.set_moving(slot, false);
        }
        self.travel(Some(&stage), Window::NEXT_STEP);
        self.plunging.retain(|slot| leaving.binary_search(slot).is_err());
        for &(slot, _) in &arrivals {
            self.set_moving(slot, self.plunging.binary_search(&slot).is_err());
        }
        Ok(())
    }

    /// Both lists of arrivals, or else the halt that comes first.
    pub fn join(
        &self,
        a: Result<Arrivals, Halt>,
        b: Result<Arrivals, Halt>,
    ) -> Result<Arrivals, Halt> {
        match (a, b) {
            (Ok(mut a), Ok(mut b)) => {
                a.append(&mut b);
                Ok(a)
            }
            (Err(Halt::Contact(a)), Err(Halt::Contact(b))) => {
                Err(Halt::Contact(if (b.time - a.time) * self.step < 0.0 { b } else { a }))
            }
            (Err(contact @ Halt::Contact(_)), _) | (_, Err(contact @ Halt::Contact(_))) => {
                Err(contact)
            }
            (Err(halt), _) | (_, Err(halt)) => Err(halt),
        }
    }

    /// Where the bodies of the close pairs are at the end of the `stage`.
    fn follow_encounters(&self, stage: &Stage) -> Result<Arrivals, Halt> {
        let of_tracers = &self.close[self.close.partition_point(|pair| pair.body < self.planets)..];
        let mut groups = self.groups(&self.close);
        groups.extend(of_tracers.chunk_by(|a, b| a.body == b.body).map(|pairs| {
            Vec::from_iter(pairs.iter().map(|pair| pair.planet).chain([pairs[0].body]))
        }));
        (groups.par_iter().with_min_len(GROUPS_AT_A_TIME))
            .map_init(Ias15::for_handing_over, |ias15, group| self.follow(ias15, group, stage))
            .reduce_with(|a, b| self.join(a, b))
            .unwrap_or(Ok(Vec::new()))
    }

    /// Follows one `group` of slots, which are in order. With a tracer, only that arrives.
    fn follow(&self, ias15: &mut Ias15, group: &[usize], stage: &Stage) -> Result<Arrivals, Halt> {
        let has_tracer = group.last().is_some_and(|&slot| slot >= self.planets);
        let member = |&slot: &usize| {
            let [position, velocity] = self.state(slot);
            let mut velocity = velocity + self.acceleration(slot) * stage.kick;
            // A tracer may be close to two planets that are not close to each other. Their copies
            // pull on each other here, so they give back their opening half kick.
            let others =
                group.iter().filter(|&&other| other != slot && other.max(slot) < self.planets);
            for &other in others.filter(|_| has_tracer) {
                let pair = Pair { body: slot.max(other), planet: slot.min(other) };
                if self.close.binary_search(&pair).is_err() {
                    let pull = self.pull(Pair { body: slot, planet: other });
                    velocity -= pull * (0.5 * self.step * self.identities[other].gm);
                }
            }
            self.identities[slot].at([position + stage.recoil, velocity])
        };
        let star = Member { radius: 0.0, ..self.star.at(Default::default()) };
        ias15.restart(std::iter::once(star).chain(group.iter().map(member)), self.time, self.step);
        ias15.pin_first();
        ias15.run_for(stage.drift, None)?;
        let arrivals = group.iter().zip(ias15.members().skip(1));
        let own = arrivals.skip(if has_tracer { group.len() - 1 } else { 0 });
        Ok(own.map(|(&slot, member)| (slot, [member.position, member.velocity])).collect())
    }
}
