//! The bodies in democratic heliocentric coordinates, and the stages that move them.

use orrery_core::Vector3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kernel;
use super::layout::{Block, LANES, Pair, Recoil, Row, Sources, Stage, Survey, Window};
use crate::integrate::{IntegrationError, System, member::Member};

/// The reach of an encounter, in Hill radii.
const HILL_RADII: f64 = 3.0;
/// Its least reach, in the distances at which two bodies touch.
const CONTACT_MARGIN: f64 = 1.5;
/// How many blocks a thread takes at a time. They stay in its nearest cache.
const CHUNK: usize = 32;

/// What stays the same of a body.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    /// Its index among the system's bodies.
    pub body: u32,
    pub gm: f64,
    pub radius: f64,
}

/// A star, and its planets and tracers in slots. The planets come first, and the tracers start
/// with a new block.
///
/// Between steps the last half kick is still due, and the coordinates are those of the mapping,
/// which the corrector turns into the real ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Map {
    pub star: Identity,
    /// Of each slot.
    pub identities: Vec<Identity>,
    pub planets: usize,
    pub blocks: Vec<Block>,
    sources: Vec<Sources>,
    /// The sum of the masses, times G.
    pub total_gm: f64,
    /// How near a body must come to touch the star.
    star_reach: f64,
    centre: Vector3<f64>,
    pub centre_velocity: Vector3<f64>,
    recoil: Recoil,
    /// Negative when time runs backward.
    pub step: f64,
    pub time: f64,
    pub work: f64,
    /// What the last evaluation found.
    pub alarms: Vec<Pair>,
    /// The pairs that were handed over in the last step, in order.
    pub close: Vec<Pair>,
    /// The slots, in order, of the tracers that are handed over whole. Their coordinates are real.
    pub plunging: Vec<usize>,
    /// The slots that the extra forces last pulled too hard for a kick.
    #[serde(skip)]
    pub strained: Vec<usize>,
    /// Each chunk's alarms.
    #[serde(skip)]
    found: Vec<Vec<Pair>>,
    /// The system's indices of the star and then of the bodies in the slots.
    #[serde(skip)]
    pub targets: Vec<u32>,
}

/// One of a slot's vectors.
pub type Part = fn(&mut Block) -> &mut [Row; 3];
pub const POSITION: Part = |block| &mut block.position;
pub const VELOCITY: Part = |block| &mut block.velocity;
pub const ACCELERATION: Part = |block| &mut block.acceleration;

impl Map {
    /// The real `members` at `time`, with the heaviest as the star. Nothing is evaluated yet.
    pub fn arrange(members: &[Member], time: f64, work: f64, step: f64) -> Self {
        let heaviest = |a: &&Member, b: &&Member| a.gm.total_cmp(&b.gm).then(b.body.cmp(&a.body));
        let star = members.iter().max_by(heaviest).copied().unwrap_or_default();
        let others = members.iter().filter(|member| member.body != star.body);
        let (planets, tracers): (Vec<&Member>, Vec<_>) = others.clone().partition(|m| m.gm > 0.0);
        let total_gm = star.gm + planets.iter().map(|planet| planet.gm).sum::<f64>();
        let mean = |part: fn(&Member) -> Vector3<f64>| {
            let offsets = planets.iter().map(|planet| (part(planet) - part(&star)) * planet.gm);
            part(&star) + offsets.sum::<Vector3<f64>>() / total_gm
        };
        let largest = others.map(|member| member.radius).fold(0.0, f64::max);
        let slots = planets.len().next_multiple_of(LANES) + tracers.len();
        let mut map = Self {
            star: identity(&star),
            identities: vec![Identity::default(); slots],
            planets: planets.len(),
            blocks: vec![Block::EMPTY; slots.div_ceil(LANES)],
            sources: vec![Sources::default(); planets.len().div_ceil(LANES)],
            total_gm,
            star_reach: star.radius + largest,
            centre: mean(|member| member.position),
            centre_velocity: mean(|member| member.velocity),
            recoil: Recoil::default(),
            step,
            time,
            work,
            alarms: Vec::new(),
            close: Vec::new(),
            plunging: Vec::new(),
            strained: Vec::new(),
            found: Vec::new(),
            targets: Vec::new(),
        };
        for (slot, member) in map.slots().zip(planets.iter().chain(&tracers)) {
            map.identities[slot] = identity(member);
            let velocity = member.velocity - map.centre_velocity;
            map.place(slot, [member.position - star.position, velocity]);
            map.set_moving(slot, true);
        }
        for (slot, planet) in planets.iter().enumerate() {
            let (sources, lane) = (&mut map.sources[slot / LANES], slot % LANES);
            sources.gm[lane] = planet.gm;
            sources.hill[lane] = (HILL_RADII * (planet.gm / (3.0 * star.gm)).cbrt()).powi(2);
            sources.bulk[lane] = (CONTACT_MARGIN * (planet.radius + largest)).powi(2);
        }
        map
    }

    /// A copy with all the planets and only the `tracers` in these rising slots.
    pub fn subset(&self, tracers: &[usize]) -> Self {
        let first = self.first_tracer();
        let renumber = |slot: usize| match slot < first {
            true => Some(slot),
            false => tracers.binary_search(&slot).ok().map(|place| first + place),
        };
        let close =
            self.close.iter().filter_map(|&pair| Some(Pair { body: renumber(pair.body)?, ..pair }));
        let mut subset = Self {
            identities: self.identities[..first].to_vec(),
            blocks: self.blocks[..first / LANES].to_vec(),
            sources: self.sources.clone(),
            alarms: Vec::new(),
            close: close.collect(),
            plunging: self.plunging.iter().filter_map(|&slot| renumber(slot)).collect(),
            strained: Vec::new(),
            found: Vec::new(),
            targets: Vec::new(),
            ..*self
        };
        subset.blocks.resize((first + tracers.len()).div_ceil(LANES), Block::EMPTY);
        for (slot, &own) in (first..).zip(tracers) {
            subset.identities.push(self.identities[own]);
            subset.place(slot, self.state(own));
            subset.add(slot, ACCELERATION, self.acceleration(own));
            subset.set_moving(slot, self.is_moving(own));
        }
        subset
    }

    pub fn first_tracer(&self) -> usize {
        self.planets.next_multiple_of(LANES)
    }

    /// The slots that hold a body.
    pub fn slots(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.planets).chain(self.first_tracer()..self.identities.len())
    }

    /// The position and the velocity in a `slot`.
    pub fn state(&self, slot: usize) -> [Vector3<f64>; 2] {
        let block = &self.blocks[slot / LANES];
        [lane(&block.position, slot), lane(&block.velocity, slot)]
    }

    pub fn acceleration(&self, slot: usize) -> Vector3<f64> {
        lane(&self.blocks[slot / LANES].acceleration, slot)
    }

    pub fn place(&mut self, slot: usize, state: [Vector3<f64>; 2]) {
        for (part, vector) in [POSITION, VELOCITY].into_iter().zip(state) {
            let rows = part(&mut self.blocks[slot / LANES]);
            (0..3).for_each(|axis| rows[axis][slot % LANES] = vector[axis]);
        }
    }

    #[inline]
    pub fn add(&mut self, slot: usize, part: Part, change: Vector3<f64>) {
        let rows = part(&mut self.blocks[slot / LANES]);
        (0..3).for_each(|axis| rows[axis][slot % LANES] += change[axis]);
    }

    /// Makes the planets' Hill radii count this many times as much.
    pub fn widen_reach(&mut self, factor: f64) {
        let hills = self.sources.iter_mut().flat_map(|sources| &mut sources.hill);
        hills.for_each(|squared| *squared *= factor * factor);
    }

    fn is_moving(&self, slot: usize) -> bool {
        self.blocks[slot / LANES].pace[slot % LANES] > 0.0
    }

    /// Says whether stages move the body in a `slot`.
    pub fn set_moving(&mut self, slot: usize, is_moving: bool) {
        self.blocks[slot / LANES].pace[slot % LANES] = f64::from(is_moving);
    }

    /// The star and then the other bodies in the system's own frame, part of the way through a
    /// `kick`, which takes the star's recoil along.
    pub fn members(&self, kick: f64) -> impl Iterator<Item = Member> + Clone {
        let recoil = self.recoil.corrected * kick;
        let kicked = move |slot| {
            let ([position, velocity], pace) = (self.state(slot), f64::from(self.is_moving(slot)));
            [position + recoil * pace, velocity + self.acceleration(slot) * (kick * pace)]
        };
        let (mut moment, mut momentum) = (Vector3::zeros(), Vector3::zeros());
        for slot in 0..self.planets {
            let ([position, velocity], gm) = (kicked(slot), self.identities[slot].gm);
            moment += position * gm;
            momentum += velocity * gm;
        }
        let (star, frame) = (self.centre - moment / self.total_gm, self.centre_velocity);
        let others = self.slots().map(move |slot| {
            let [position, velocity] = kicked(slot);
            self.identities[slot].at([star + position, frame + velocity])
        });
        std::iter::once(self.star.at([star, frame - momentum / self.star.gm])).chain(others)
    }

    /// The stage of this `kick` and `drift`. Any extra forces are added to the accelerations.
    #[inline]
    pub fn prepare(
        &mut self,
        kick: f64,
        drift: f64,
        system: &mut System<'_>,
    ) -> Result<Stage, IntegrationError> {
        let mut recoil = self.recoil.corrected;
        if !system.forces.extras.is_empty() {
            recoil += self.add_extras(kick, system)? * (0.5 * kick / self.star.gm);
        }
        Ok(Stage { kick, recoil: recoil * kick, drift })
    }

    /// Takes the bodies through a `stage`, if there is one. Then finds the accelerations, and the
    /// alarms in this `window`.
    #[inline]
    pub fn travel(&mut self, stage: Option<&Stage>, window: Window) {
        let survey = Survey {
            planets: self.planets,
            step: self.step,
            window,
            star_gm: self.star.gm,
            star_reach: self.star_reach,
        };
        let first_tracer = self.first_tracer();
        let (planets, tracers) = self.blocks.split_at_mut(first_tracer / LANES);
        let (alarms, found) = (&mut self.alarms, &mut self.found);
        alarms.clear();
        kernel::move_planets(planets, &mut self.sources, stage, &survey, alarms, &mut self.recoil);
        if let Some(stage) = stage {
            self.centre += self.centre_velocity * stage.drift;
            self.time += stage.drift;
        }
        let (sources, recoil) = (&self.sources[..], &self.recoil);
        if planets.len() > 1 {
            in_chunks(planets, survey.planets, alarms, found, |blocks, first, alarms| {
                kernel::attract(blocks, first, sources, &survey, alarms);
            });
        }
        in_chunks(tracers, survey.planets, alarms, found, |blocks, first, alarms| {
            kernel::move_tracers(blocks, first_tracer + first, stage, recoil, &survey, alarms);
            kernel::attract(blocks, first_tracer + first, sources, &survey, alarms);
        });
        if !self.alarms.is_empty() {
            self.drop_false_alarms();
        }
    }

    /// Whether this could be a map of `len` bodies.
    pub fn fits(&self, len: usize) -> bool {
        let (slots, first_tracer) = (self.identities.len(), self.first_tracer());
        let is_slot = |slot| slot < self.planets || (first_tracer..slots).contains(&slot);
        let is_pair = |pair: &Pair| is_slot(pair.body) && pair.planet < self.planets;
        self.step.is_normal()
            && first_tracer <= slots
            && self.slots().count() + 1 == len
            && self.blocks.len() == slots.div_ceil(LANES)
            && self.sources.len() == first_tracer / LANES
            && self.identities.iter().chain([&self.star]).all(|one| (one.body as usize) < len)
            && self.alarms.iter().all(|a| is_pair(a) || (is_slot(a.body) && a.planet == Pair::STAR))
            && self.close.iter().all(is_pair)
            && self.plunging.iter().all(|slot| (first_tracer..slots).contains(slot))
    }
}

/// Calls `work` on pieces of the `blocks` with the first slot of each, on several threads if there
/// is enough of it, and gathers the `alarms` in order.
#[inline]
fn in_chunks(
    blocks: &mut [Block],
    planets: usize,
    alarms: &mut Vec<Pair>,
    found: &mut Vec<Vec<Pair>>,
    work: impl Fn(&mut [Block], usize, &mut Vec<Pair>) + Sync,
) {
    let chunk = if planets > CHUNK { CHUNK / LANES } else { CHUNK };
    match blocks.len() {
        0 => {}
        few if few <= 2 * chunk => work(blocks, 0, alarms),
        many => {
            found.resize_with(found.len().max(many.div_ceil(chunk)), Vec::new);
            let chunks = blocks.par_chunks_mut(chunk).zip(&mut *found).enumerate();
            chunks
                .for_each(|(number, (blocks, found))| work(blocks, number * chunk * LANES, found));
            found.iter_mut().for_each(|found| alarms.append(found));
        }
    }
}

fn lane(rows: &[Row; 3], slot: usize) -> Vector3<f64> {
    Vector3::from_fn(|axis, _| rows[axis][slot % LANES])
}

fn identity(&Member { body, gm, radius, .. }: &Member) -> Identity {
    Identity { body, gm, radius }
}

impl Identity {
    pub fn at(self, [position, velocity]: [Vector3<f64>; 2]) -> Member {
        Member { body: self.body, gm: self.gm, radius: self.radius, position, velocity }
    }
}
