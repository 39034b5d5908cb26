//! What lies between the stars of a disc, painted from where its bodies are now.
//!
//! Some bodies stand for clouds. Gas is colder than stars, so the clouds are drawn together into threads
//! along the disc's grain. Where they are more crowded than their surroundings they shine as young
//! clusters and nebulae, and some trail lanes of dust. Everything varies smoothly with the positions,
//! so nothing flickers in a film.

use std::iter::repeat;

use nalgebra::Vector3;
use rayon::prelude::*;

use super::{
    chance::{Dice, chance, salt},
    cloud::{Cloud, NEIGHBOURS, threads},
    grain::{Grain, Node, unit},
    near::{Near, Neighbourhood},
};
use crate::{
    Colour,
    sources::{kin::gather, moment::Moment, quantile, smoothstep, star_field::Carried},
};

/// Fewer bodies than this have no arms to paint.
const FEWEST: usize = 500;
/// The share of the bodies that are clouds, and the bounds on their number.
const CLOUD_SHARE: f64 = 0.35;
const CLOUDS: [f64; 2] = [20_000.0, 60_000.0];
/// In smaller discs each body carries several clouds, to make up to this many. Fewer would be blotches.
const FINE_ENOUGH: usize = 12_000;
/// The nodes of the grain, for each cloud.
const NODE_SHARE: f64 = 0.22;
/// The share of the clouds that trail dust.
const DUSTY: f64 = 0.4;
/// How many times the young stars and the dust are drawn together, and from what share of their reach.
const YOUNG_THREADS: (usize, f64) = (3, 0.4);
const DUST_THREADS: (usize, f64) = (5, 0.26);
/// How far a cloud is from its body, in the coarse spacing of the bodies: if alone, and at most.
const STIR: f64 = 0.11;
const WIDEST_STIR: f64 = 0.3;
/// The mean disorder of its orbits at which a disc is whole, and at which a merger has destroyed it.
const DISORDER: [f64; 2] = [0.36, 0.46];

/// A body of a disc, as it was at the start.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub id: u64,
    pub galaxy: usize,
    /// From 0 in the middle of its disc to 1 at the rim.
    pub loneliness: f64,
}

/// The bodies that carry the medium.
pub(super) struct Medium {
    nodes: Vec<Member>,
    clouds: Vec<Member>,
    /// The clouds that each of those carries.
    copies: u64,
    galaxies: usize,
    /// The old light of the bodies that one cloud stands for.
    light: f64,
}

/// Light and dust that are no bodies.
#[derive(Default)]
pub(in crate::sources) struct Painted {
    pub lights: Vec<Carried<Colour>>,
    pub nuclei: Vec<Carried<Colour>>,
    pub dust: Vec<Carried<f64>>,
    /// How far they are moved toward the eye. Simulated discs are thick, and lanes in the middle of
    /// one would be washed out by the stars in front.
    pub lift: f64,
    /// The plane of the galaxy, if there is just one.
    pub plane: Option<Plane>,
}

/// The middle plane of a disc.
#[derive(Clone, Copy, Debug)]
pub(in crate::sources) struct Plane {
    pub middle: Vector3<f64>,
    pub axis: Vector3<f64>,
}

impl Medium {
    /// The medium of discs that have these `members`, and this much old `light` in all.
    pub fn new(members: &[Member], light: f64) -> Option<Self> {
        let count = members.len() as f64;
        let clouds = (CLOUD_SHARE * count).clamp(CLOUDS[0], CLOUDS[1]).min(count);
        let copies = (FINE_ENOUGH / members.len().max(1)).max(1);
        let sample = |salt, share: &dyn Fn(&Member) -> f64| {
            let is_drawn = |member: &&Member| chance(member.id, salt) < share(member);
            Vec::from_iter(members.iter().filter(is_drawn).copied())
        };
        (members.len() >= FEWEST).then(|| Self {
            nodes: sample(salt::NODE, &|_| NODE_SHARE * copies as f64 * clouds / count),
            // The middle of a disc has used up its gas.
            clouds: sample(salt::CLOUD, &|it| {
                clouds / count * smoothstep(-0.04, 0.26, it.loneliness)
            }),
            galaxies: members.iter().map(|member| member.galaxy + 1).max().unwrap_or(0),
            copies: copies as u64,
            // The clouds of one body crowd each other, which would pass for a burst of new stars.
            light: light / (clouds * (copies as f64).powf(1.2)),
        })
    }

    /// The young light and the dust at a `moment`, each in these amounts of the usual.
    pub fn paint(&self, moment: &Moment, young: f64, dust: f64) -> Painted {
        let (nodes, cores) = self.nodes_at(moment);
        let grain = Grain::new(&nodes);
        let (clouds, rounds) = self.clouds_at(moment, &grain, &cores);
        let typical = quantile(&mut Vec::from_iter(clouds.iter().map(|cloud| cloud.reach)), 0.5);
        let survival = self.survival(&nodes, &grain);
        let left = |cloud: &Cloud| survival[cloud.member.galaxy];
        let (mut lights, mut lanes) = (Vec::new(), Vec::new());
        if young > 0.0 {
            let threads = threads(&Vec::from_iter(&clouds), &rounds, YOUNG_THREADS);
            let shine = |(cloud, thread): (&Cloud, &(Vector3<f64>, f64))| {
                let specks = cloud.young_light(thread.0, typical, young * left(cloud) * self.light);
                repeat(cloud.carrier).zip(specks)
            };
            lights = clouds.par_iter().zip(&threads).flat_map_iter(shine).collect();
        }
        if dust > 0.0 {
            let is_dusty = |cloud: &&Cloud| chance(cloud.member.id, salt::LANE) < DUSTY;
            let dusty = Vec::from_iter(clouds.iter().filter(is_dusty));
            let rounds = Near::new(dusty.iter().map(|it| it.position)).round_own(NEIGHBOURS);
            let threads = threads(&dusty, &rounds, DUST_THREADS);
            let lane = |(cloud, thread): (&&Cloud, _)| {
                repeat(cloud.carrier).zip(cloud.lane(thread, &grain, typical, dust * left(cloud)))
            };
            lanes = dusty.par_iter().zip(threads).flat_map_iter(lane).collect();
        }
        let spin = || unit(nodes.iter().map(|node| unit(node.arm.cross(&node.velocity))).sum());
        let plane =
            (cores.len() == 1 && typical > 0.0).then(|| Plane { middle: cores[0], axis: spin() });
        Painted { lights, nuclei: Vec::new(), dust: lanes, lift: typical / 2.0, plane }
    }

    /// How much of a disc each galaxy still is, from 1 to 0.
    fn survival(&self, nodes: &[Node], grain: &Grain) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.galaxies];
        for (node, disorder) in nodes.iter().zip(&grain.disorder) {
            sums[node.galaxy].0 += disorder;
            sums[node.galaxy].1 += 1.0;
        }
        let left = |(sum, count)| smoothstep(DISORDER[1], DISORDER[0], sum / f64::max(count, 1.0));
        sums.into_iter().map(left).collect()
    }

    /// The nodes, and where the core of each galaxy is.
    fn nodes_at(&self, moment: &Moment) -> (Vec<Node>, Vec<Vector3<f64>>) {
        let locate = |node: &Member| Some((*node, moment.state(moment.find(node.id, 0)?)));
        let states = Vec::from_iter(self.nodes.iter().filter_map(locate));
        // A galaxy's core is the mean of the bodies that began nearest to its middle.
        let mut cores = vec![(Vector3::zeros(), Vector3::zeros(), 0.0); self.galaxies];
        for (node, state) in &states {
            let (core, weight) = (&mut cores[node.galaxy], (1.0 - node.loneliness).powi(8));
            *core = (
                core.0 + state.position * weight,
                core.1 + state.velocity * weight,
                core.2 + weight,
            );
        }
        let nodes = states.into_iter().map(|(node, state)| {
            let (position, velocity, weight) = cores[node.galaxy];
            let arm = state.position - position / weight;
            let velocity = state.velocity - velocity / weight;
            Node { galaxy: node.galaxy, position: state.position, arm, velocity }
        });
        (nodes.collect(), cores.iter().map(|core| core.0 / core.2).collect())
    }

    fn clouds_at(
        &self,
        moment: &Moment,
        grain: &Grain,
        cores: &[Vector3<f64>],
    ) -> (Vec<Cloud>, Vec<Neighbourhood>) {
        // Several clouds of one body spread out to meet those of the next.
        let spread = (STIR * (self.copies as f64).sqrt()).min(WIDEST_STIR);
        let locate = |body: &Member| Some((*body, moment.find(body.id, 0)?));
        let (bodies, carriers): (Vec<_>, Vec<_>) =
            self.clouds.par_iter().filter_map(locate).unzip();
        let positions = gather(moment.bodies.positions(), &carriers);
        let (grains, mut places) = (grain.at_each(positions.span()), Vec::new());
        for (index, body) in bodies.into_iter().enumerate() {
            places.extend((0..self.copies).map(|copy| {
                let member = Member { id: body.id ^ copy.reverse_bits(), ..body };
                // Tracers with no random motion fold into creases that are sharper than any real arm.
                let stir = Dice::new(member.id, salt::STIR).scatter() * (spread * grains[index].1);
                (index, member, positions.at(index) + stir)
            }));
        }
        let rounds = Near::new(places.iter().map(|place| place.2)).round_own(NEIGHBOURS);
        let cloud = |((index, member, position), round): ((usize, Member, _), &Neighbourhood)| {
            let ((along, coarse), reach) = (grains[index], round.radius);
            let (inward, squeeze) =
                (unit(cores[member.galaxy] - position), (coarse / reach).powi(3));
            Cloud { member, carrier: carriers[index], position, inward, along, reach, squeeze }
        };
        let mut clouds: Vec<Cloud> = places.into_iter().zip(&rounds).map(cloud).collect();
        let typical = quantile(&mut Vec::from_iter(clouds.iter().map(|cloud| cloud.squeeze)), 0.5);
        clouds.iter_mut().for_each(|cloud| cloud.squeeze /= typical);
        (clouds, rounds)
    }
}
