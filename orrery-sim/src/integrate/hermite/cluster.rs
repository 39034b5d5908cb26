//! All that the integrator must remember.

use serde::{Deserialize, Serialize};

use super::{
    fields::{Fields, Power},
    group::{Extrapolation, Group, Halt, LARGEST_GROUP, Member, Rules, Star, Tides},
    motion::{Motion, Moving},
    scales::{Scales, Survey},
    table::Table,
};

/// What the Hermite scheme moves as one point: a body, or the centre of mass of a group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub gm: f64,
    /// The body, or one of the group's.
    pub star: Star,
    pub group: Option<Box<Group>>,
    /// The diameter that the group is expected to stay within during this step.
    pub size: f64,
    pub motion: Motion,
    /// A power of two, or 0 before the first step is chosen.
    pub step: f64,
    /// When the step ends, which is early if a neighbour has asked to meet.
    pub due: f64,
    pub power: Power,
}

impl Node {
    /// A node of one star or of several `members`, which are placed relative to `origin`.
    pub fn new(members: Vec<Member>, origin: Moving, time: f64) -> Self {
        let (gm, star) = (members.iter().map(Member::gm).sum(), members[0].unit.first_star());
        let (group, centre) = if members.len() == 1 {
            (None, members[0].phase())
        } else {
            let (group, centre) = Group::new(members, time);
            (Some(Box::new(group)), centre)
        };
        let size = group.as_ref().map_or(0.0, |group| group.diameter());
        let motion = Motion::new(time, origin + centre);
        Self { gm, star, group, size, motion, step: 0.0, due: time, power: Power::default() }
    }

    /// The members, placed relative to the node.
    pub fn into_members(self, rules: &Rules) -> Vec<Member> {
        match self.group {
            None => vec![Member::new(self.star, Moving::default())],
            // Before its first step a group has no list of perturbers, though it may have some.
            Some(group) if self.step == 0.0 => group.members,
            Some(group) => group.into_members(rules),
        }
    }

    /// The mass and the place of each member, relative to the node.
    pub fn points(&self) -> impl Iterator<Item = (f64, Moving)> {
        let members = self.group.iter().flat_map(|group| &group.members);
        let alone = self.group.is_none().then_some((self.gm, Moving::default()));
        members.map(|member| (member.gm(), member.phase())).chain(alone)
    }

    pub fn for_each_star(&self, mut visit: impl FnMut(Star)) {
        match &self.group {
            None => visit(self.star),
            Some(group) => {
                group.members.iter().for_each(|member| member.unit.for_each_star(&mut visit))
            }
        }
    }

    /// Visits each star with about its position and velocity at `time`. The members of a group are where
    /// they last were relative to its centre.
    pub fn glance(&self, time: f64, visit: &mut impl FnMut(Star, Moving)) {
        let centre = self.motion.at(time);
        match &self.group {
            None => visit(self.star, centre),
            Some(group) => group.locate(centre, visit),
        }
    }

    pub fn star_count(&self) -> usize {
        let mut count = 0;
        self.for_each_star(|_| count += 1);
        count
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cluster {
    /// Those with mass come first.
    pub nodes: Vec<Node>,
    /// The end of the last block step.
    pub now: f64,
    /// The end of the next.
    pub next: f64,
    /// Aarseth's η, or none if every step is 1.
    pub accuracy: Option<f64>,
    pub scales: Scales,
    /// How many more steps of nodes are taken before the scales are measured again.
    pub steps_to_measure: usize,
    /// The work of the fields in the steps that have ended.
    pub work: f64,
    pub largest_radius: f64,
    /// Two bodies that touch now.
    pub contact: Option<[usize; 2]>,
}

/// The memory with which groups are moved.
#[derive(Clone, Debug, Default)]
pub struct GroupMemory {
    perturbers: Table,
    extrapolation: Extrapolation,
}

impl Cluster {
    pub fn new(mut nodes: Vec<Node>, accuracy: Option<f64>) -> Self {
        nodes.sort_by_key(|node| node.gm == 0.0);
        let largest_radius = nodes.iter().map(|node| node.star.radius).fold(0.0, f64::max);
        let mut cluster = Self { nodes, accuracy, largest_radius, ..Self::default() };
        cluster.measure(&mut Survey::default());
        cluster
    }

    pub fn massive(&self) -> usize {
        self.nodes.partition_point(|node| node.gm > 0.0)
    }

    pub fn measure(&mut self, survey: &mut Survey) {
        survey.positions.clear();
        survey.positions.extend(self.nodes.iter().map(|node| node.motion.at(self.now).value));
        let gm = self.nodes.iter().map(|node| node.gm).sum();
        let scales = Scales::measure(survey, self.massive(), gm);
        // A cluster whose groups leave it few nodes is still one. Otherwise they would all join, and
        // on the way be groups that lie across each other.
        if scales.is_cluster() || !self.scales.is_cluster() {
            self.scales = scales;
        }
        self.steps_to_measure = 256 * self.nodes.len();
    }

    /// Errors of the Hermite scheme go as the square of the accuracy, and so do those of groups.
    pub fn rules(&self) -> Rules {
        let fineness =
            self.accuracy.map_or(1.0, |accuracy| super::Hermite::DEFAULT_ACCURACY / accuracy);
        let fineness = fineness.max(1.0);
        let is_cluster = self.scales.is_cluster();
        let width = fineness.powf(2.0 / 3.0).min(10.0);
        Rules {
            reach: 100.0 * width,
            guard: 15.0 * width,
            grasp: self.scales.close,
            tolerance: if is_cluster { (1e-11 / fineness.powi(2)).max(1e-13) } else { 1e-13 },
            brief: if is_cluster { 3e-4 * self.scales.crossing / fineness } else { 0.0 },
        }
    }

    /// Moves `group`, which belongs to the `node`, to `time`.
    pub fn advance(
        &self,
        (node, group): (usize, &mut Group),
        time: f64,
        (fields, rules): (Option<Fields>, &Rules),
        GroupMemory { perturbers, extrapolation }: &mut GroupMemory,
    ) -> Result<(), Halt> {
        perturbers.clear();
        for perturber in group.perturbers.iter().map(|&p| &self.nodes[p]).take_while(|p| p.gm > 0.0)
        {
            perturbers.push(perturber.gm, &perturber.motion);
        }
        let (centre, fields) = (self.nodes[node].motion, fields.filter(|_| group.feels_fields));
        let tides = &mut Tides { start: group.time, centre, perturbers, fields };
        group.advance(time, tides, rules, extrapolation)
    }

    /// Makes `copy` the group of a `node` as it is at `time`, or when two of its bodies touch before that.
    pub fn foresee(
        &self,
        (node, copy): (usize, &mut Group),
        time: f64,
        surroundings: (Option<Fields>, &Rules),
        memory: &mut GroupMemory,
    ) -> Result<(), Halt> {
        let Some(group) = &self.nodes[node].group else { return Ok(()) };
        copy.copy_from(group);
        match self.advance((node, copy), time, surroundings, memory) {
            Err(Halt::Contact(_)) => Ok(()),
            outcome => outcome,
        }
    }

    /// Whether this state, which may come from a file, can belong to `count` bodies.
    pub fn fits(&self, count: usize) -> bool {
        let (mut is_seen, mut is_sound) = (vec![false; count], true);
        for (index, node) in self.nodes.iter().enumerate() {
            node.for_each_star(|star| {
                is_sound &=
                    is_seen.get_mut(star.index).is_some_and(|seen| !std::mem::replace(seen, true));
            });
            is_sound &= node.star.index < count && node.due >= self.next;
            is_sound &= node.group.as_ref().is_none_or(|group| {
                group.members.len() >= 2
                    && node.star_count() <= LARGEST_GROUP
                    && group.perturbers.iter().all(|&p| p < self.nodes.len() && p != index)
            });
        }
        is_sound
            && !is_seen.contains(&false)
            && self.nodes.is_sorted_by_key(|node| node.gm == 0.0)
            && self.contact.iter().flatten().all(|&index| index < count)
    }
}
