//! A few bodies so close together that they are integrated on their own, about their centre of mass.

mod advance;
mod extrapolation;
mod nesting;
mod orbit;
mod unit;

use std::{mem::take, ops::Sub};

use serde::{Deserialize, Serialize};

pub use advance::{Halt, Tides};
pub use extrapolation::Extrapolation;
pub use orbit::Orbit;
pub use unit::{Star, Unit, influence};

use super::motion::{Moving, Vector};

/// The most bodies in a group, whose steps cost as the square of their number.
pub const LARGEST_GROUP: usize = 16;
/// The most that are joined for being [`entangled`] alone. More would soon take in a whole core.
pub const LARGEST_TANGLE: usize = 6;

/// Members part at this many times the distance at which they join.
const PARTING: f64 = 2.0;

/// The distance within which two groups of these [spans](Group::span) must be one. Apart, each is a point to the
/// members of the other, which leaves out the pull between their quadrupoles.
pub fn entangled(spans: [f64; 2]) -> f64 {
    5.0 * (spans[0] * spans[1]).sqrt()
}

/// How exactly groups are followed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// The distance, in sizes of a group or a pair, beyond which it is a point and feels no tide.
    pub reach: f64,
    /// The relative error of a regularised step.
    pub tolerance: f64,
    /// The period below which a pair is too costly to follow through weak tides.
    pub brief: f64,
    /// The reach of such a pair, in apocentres.
    pub guard: f64,
    /// The greatest [grasp](Group::grasp) that a group may have.
    pub grasp: f64,
}

/// A position and a velocity. The position has twice the usual digits, so that two members can be far
/// closer to each other than to the centre of mass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place {
    phase: Moving,
    residue: Vector,
}

impl Place {
    pub fn shift(&mut self, change: Moving) {
        // Knuth's exact sum.
        let (old, added) = (self.phase.value, change.value + self.residue);
        let sum = old + added;
        let taken = sum - old;
        self.residue = (old - (sum - taken)) + (added - taken);
        self.phase = Moving { value: sum, rate: self.phase.rate + change.rate };
    }
}

impl From<Moving> for Place {
    fn from(phase: Moving) -> Self {
        Self { phase, residue: Vector::zeros() }
    }
}

impl Sub for Place {
    type Output = Moving;

    fn sub(self, other: Self) -> Moving {
        let Moving { value, rate } = self.phase - other.phase;
        Moving { value: value + (self.residue - other.residue), rate }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub unit: Unit,
    pub place: Place,
}

impl Member {
    pub fn new(star: Star, phase: Moving) -> Self {
        Self { unit: Unit::Star(star), place: phase.into() }
    }

    pub fn gm(&self) -> f64 {
        self.unit.gm()
    }

    pub fn phase(&self) -> Moving {
        self.place.phase
    }
}

/// A member, and its fastest orbit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    pub gm: f64,
    phase: Moving,
    frequency: f64,
    /// That of the orbit's centre of mass.
    mean_velocity: Vector,
}

impl Source {
    /// The position, and the velocity without an orbit that is too fast for a `step` to follow. Such an
    /// orbit's jerk would be noise, and far larger than its force.
    pub fn as_seen_over(&self, step: f64) -> Moving {
        let rate = if self.frequency * step > 2.0 { self.mean_velocity } else { self.phase.rate };
        Moving { value: self.phase.value, rate }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    /// At least two, and not all massless.
    pub members: Vec<Member>,
    /// The time that the members are at.
    pub time: f64,
    /// The nodes that raise tides on the group and feel its members one by one, in rising order.
    pub perturbers: Vec<usize>,
    /// Whether the external fields raise a tide that matters.
    pub feels_fields: bool,
    /// The length of the next regular step, or 0 if it is yet to be guessed.
    stride: f64,
    /// The number of regular steps that it has taken.
    steps: u64,
}

impl Group {
    /// A group of the `members`, and the position and the velocity of its centre of mass.
    pub fn new(mut members: Vec<Member>, time: f64) -> (Self, Moving) {
        let gm: f64 = members.iter().map(Member::gm).sum();
        let share = |member: &Member| member.phase() * (member.gm() / gm);
        let centre = members.iter().map(share).fold(Moving::default(), |sum, share| sum + share);
        members.iter_mut().for_each(|member| member.place.shift(centre * -1.0));
        let perturbers = Vec::new();
        (Self { members, time, perturbers, feels_fields: false, stride: 0.0, steps: 0 }, centre)
    }

    /// Becomes a copy of `other`, in its own memory if it was one before.
    pub fn copy_from(&mut self, other: &Self) {
        let (mut members, mut perturbers) = (take(&mut self.members), take(&mut self.perturbers));
        members.truncate(other.members.len());
        for (own, member) in members.iter_mut().zip(&other.members) {
            own.unit.copy_from(&member.unit);
            own.place = member.place;
        }
        members.extend_from_slice(&other.members[members.len()..]);
        perturbers.clone_from(&other.perturbers);
        *self = Self { members, perturbers, ..*other };
    }

    /// Visits each star with its position and velocity, when those of the centre of mass are `centre`.
    pub fn locate(&self, centre: Moving, visit: &mut impl FnMut(Star, Moving)) {
        for member in &self.members {
            member.unit.locate(self.time, centre + member.phase(), visit);
        }
    }

    /// Each pair of members, the lower first.
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        (1..self.members.len()).flat_map(|b| (0..b).map(move |a| [a, b]))
    }

    fn others(&self, pair: [usize; 2]) -> impl Iterator<Item = &Member> {
        let members = self.members.iter().enumerate();
        members.filter(move |(k, _)| !pair.contains(k)).map(|(_, member)| member)
    }

    fn orbit(&self, pair: [usize; 2]) -> Orbit {
        let [first, second] = pair.map(|k| &self.members[k]);
        Orbit { gm: first.gm() + second.gm(), phase: second.place - first.place }
    }

    /// The greatest distance between two members.
    pub fn diameter(&self) -> f64 {
        self.pairs().map(|pair| self.orbit(pair).distance()).fold(0.0, f64::max)
    }

    /// The greatest diameter that the group can have, which is known only for a bound pair.
    pub fn greatest_diameter(&self) -> f64 {
        if self.members.len() == 2 { self.orbit([0, 1]).apocentre() } else { f64::INFINITY }
    }

    /// About the greatest speed at which a member can get as far as `distance` from the others.
    pub fn ejection_speed(&self, distance: f64) -> f64 {
        let square = |orbit: Orbit| orbit.binding().abs() + 2.0 * orbit.gm / distance;
        self.pairs().map(|pair| square(self.orbit(pair))).fold(0.0, f64::max).sqrt()
    }

    /// The members as nodes outside see them.
    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.members.iter().enumerate().map(|(k, member)| {
            let (gm, phase) = (member.gm(), member.phase());
            let mut source = Source { gm, phase, frequency: 0.0, mean_velocity: phase.rate };
            for other in (0..self.members.len()).filter(|&other| other != k) {
                let orbit = self.orbit([k, other]);
                let frequency = orbit.frequency();
                if frequency > source.frequency {
                    source.frequency = frequency;
                    source.mean_velocity =
                        phase.rate + orbit.phase.rate * (self.members[other].gm() / orbit.gm);
                }
            }
            source
        })
    }

    /// The time scale of the ripple that the orbits inside add to the force at `distance`. It is made
    /// longer where the ripple is too faint to matter.
    pub fn ripple(&self, distance: f64) -> f64 {
        let time = |orbit: Orbit| {
            let faintness = distance / (5.0 * orbit.apocentre());
            faintness.powi(4).max(1.0) / orbit.frequency()
        };
        self.pairs().map(|pair| time(self.orbit(pair))).fold(f64::INFINITY, f64::min)
    }

    /// Whether chains of members, each near enough to the next by the joining distance `link`, join them all.
    pub fn holds_together(&self, link: impl Fn([f64; 2]) -> f64) -> bool {
        self.labels(link) == [0; LARGEST_GROUP]
    }

    /// Takes the group apart into the sets that hold together. A set of one is a star.
    pub fn split(mut self, link: impl Fn([f64; 2]) -> f64, rules: &Rules) -> Vec<Vec<Member>> {
        let mut labels = self.labels(link)[..self.members.len()].to_vec();
        for member in (0..labels.len()).rev() {
            if labels.iter().filter(|&&label| label == labels[member]).count() == 1
                && rules.grasp_of_unit(&self.members[member].unit).is_none()
            {
                self.open(member, self.time);
                let label = labels.remove(member);
                labels.resize(self.members.len(), label);
            }
        }
        let mut sets = vec![Vec::new(); LARGEST_GROUP];
        self.members.into_iter().zip(labels).for_each(|(member, label)| sets[label].push(member));
        sets.retain(|set| !set.is_empty());
        // A swift pair keeps what it was lent, since it will not feel the others.
        for set in sets.iter_mut().filter(|set| set.len() == 1) {
            let mut alone = Self { members: take(set), ..Self::default() };
            alone.open(0, self.time);
            *set = alone.members;
        }
        sets
    }

    /// The pairs that are not yet far enough apart to part, and their distances.
    fn links(&self, link: impl Fn([f64; 2]) -> f64) -> impl Iterator<Item = ([usize; 2], f64)> {
        let all = self.pairs().map(|pair| (pair, self.orbit(pair).distance()));
        all.filter(move |(pair, distance)| {
            *distance < PARTING * link(pair.map(|k| self.members[k].gm()))
        })
    }

    /// The length of the longest link.
    pub fn span(&self, link: impl Fn([f64; 2]) -> f64) -> f64 {
        self.links(link).map(|(_, distance)| distance).fold(0.0, f64::max)
    }

    /// For each member, the first of those to which a chain joins it. The rest are 0.
    fn labels(&self, link: impl Fn([f64; 2]) -> f64) -> [usize; LARGEST_GROUP] {
        let mut labels: [usize; LARGEST_GROUP] =
            std::array::from_fn(|k| if k < self.members.len() { k } else { 0 });
        let mut merge = |[a, b]: [usize; 2]| {
            let (kept, dropped) = (labels[a].min(labels[b]), labels[a].max(labels[b]));
            labels.iter_mut().filter(|label| **label == dropped).for_each(|label| *label = kept);
        };
        let mut spans = [0.0; LARGEST_GROUP];
        for (pair, distance) in self.links(&link) {
            merge(pair);
            pair.into_iter().for_each(|k| spans[k] = distance.max(spans[k]));
        }
        for pair in self.pairs().filter(|_| self.members.len() <= LARGEST_TANGLE) {
            if self.orbit(pair).distance() < PARTING * entangled(pair.map(|k| spans[k])) {
                merge(pair);
            }
        }
        labels
    }
}
