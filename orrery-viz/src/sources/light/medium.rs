//! What lies between the stars of a disc, painted from where its bodies are now.
//!
//! Some bodies stand for clouds. Gas is colder than stars, so the clouds are drawn together into threads
//! along the disc's grain. Where they are more crowded than their surroundings they shine as young
//! clusters and nebulae, and some trail lanes of dust. Everything varies smoothly with the positions,
//! so nothing flickers in a film.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

use super::{
    chance::{Dice, chance, salt},
    grain::{Grain, Node, unit},
    hues::{NEBULA, NEBULA_CORE, YOUNG_CLUSTER, YOUNG_HAZE},
    near::{Near, Neighbourhood},
};
use crate::{
    Colour,
    sources::{moment::Moment, quantile, smoothstep, star_field::Speck, tune},
};

/// Fewer bodies than this have no arms to paint.
const FEWEST: usize = 500;
/// The share of the bodies that are clouds, and the bounds on their number.
const CLOUD_SHARE: f64 = 0.35;
const CLOUDS: [f64; 2] = [20_000.0, 60_000.0];
/// The nodes of the grain, for each cloud.
const NODE_SHARE: f64 = 0.22;
const NEIGHBOURS: usize = 32;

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
    galaxies: usize,
    /// The old light of the bodies that one cloud stands for.
    light: f64,
}

/// A cloud at one time.
struct Cloud {
    member: Member,
    position: Vector3<f64>,
    along: Matrix3<f64>,
    /// The distance to the furthest of its neighbours.
    reach: f64,
    /// How much more crowded it is than its surroundings, relative to the typical cloud.
    squeeze: f64,
}

impl Medium {
    /// The medium of discs that have these `members`, and this much old `light` in all.
    pub fn new(members: &[Member], light: f64) -> Option<Self> {
        let count = members.len() as f64;
        let clouds = (CLOUD_SHARE * count).clamp(CLOUDS[0], CLOUDS[1]).min(count);
        let sample = |salt, share: &dyn Fn(&Member) -> f64| {
            let is_drawn = |member: &&Member| chance(member.id, salt) < share(member);
            Vec::from_iter(members.iter().filter(is_drawn).copied())
        };
        (members.len() >= FEWEST).then(|| Self {
            nodes: sample(salt::NODE, &|_| NODE_SHARE * clouds / count),
            // The middle of a disc has used up its gas.
            clouds: sample(salt::CLOUD, &|it| clouds / count * smoothstep(-0.1, 0.2, it.loneliness)),
            galaxies: members.iter().map(|member| member.galaxy + 1).max().unwrap_or(0),
            light: light / clouds,
        })
    }

    /// The young light and the dust at a `moment`, each in these amounts of the usual.
    pub fn paint(&self, moment: &Moment, young: f64, dust: f64) -> (Vec<Speck<Colour>>, Vec<Speck<f64>>) {
        let grain = Grain::new(&self.nodes_at(moment));
        let clouds = self.clouds_at(moment, &grain);
        let typical = quantile(&mut Vec::from_iter(clouds.iter().map(|cloud| cloud.reach)), 0.5);
        let (mut lights, mut lanes) = (Vec::new(), Vec::new());
        if young > 0.0 {
            let threads = threads(&Vec::from_iter(&clouds), tune("ypasses", 3.0) as usize, tune("ygrip", 0.4));
            let shine = |(cloud, thread): (&Cloud, &(Vector3<f64>, f64))| {
                cloud.young_light(thread.0, typical, young * self.light)
            };
            lights = clouds.par_iter().zip(&threads).flat_map_iter(shine).collect();
        }
        if dust > 0.0 {
            let is_dusty = |cloud: &&Cloud| chance(cloud.member.id, salt::LANE) < tune("lanes", 0.3);
            let dusty = Vec::from_iter(clouds.iter().filter(is_dusty));
            let threads = threads(&dusty, tune("dpasses", 5.0) as usize, tune("dgrip", 0.3));
            let lane = |(cloud, thread): (&&Cloud, _)| cloud.lane(thread, &grain, typical, dust);
            lanes = dusty.par_iter().zip(threads).flat_map_iter(lane).collect();
        }
        (lights, lanes)
    }

    fn nodes_at(&self, moment: &Moment) -> Vec<Node> {
        let locate = |node: &Member| Some((*node, moment.state(moment.find(node.id, 0)?)));
        let states = Vec::from_iter(self.nodes.iter().filter_map(locate));
        // A galaxy's core is the mean of the bodies that began nearest to its middle.
        let mut cores = vec![(Vector3::zeros(), Vector3::zeros(), 0.0); self.galaxies];
        for (node, state) in &states {
            let (core, weight) = (&mut cores[node.galaxy], (1.0 - node.loneliness).powi(8));
            *core = (core.0 + state.position * weight, core.1 + state.velocity * weight, core.2 + weight);
        }
        let nodes = states.into_iter().map(|(node, state)| {
            let (position, velocity, weight) = cores[node.galaxy];
            let arm = state.position - position / weight;
            Node { position: state.position, arm, velocity: state.velocity - velocity / weight }
        });
        nodes.collect()
    }

    fn clouds_at(&self, moment: &Moment, grain: &Grain) -> Vec<Cloud> {
        let locate = |it: &Member| Some((*it, moment.state(moment.find(it.id, 0)?).position));
        let places = Vec::from_iter(self.clouds.iter().filter_map(locate));
        let near = Near::new(places.iter().map(|place| place.1));
        let cloud = |&(member, position): &(Member, Vector3<f64>)| {
            let (reach, (along, coarse)) = (near.round(position, NEIGHBOURS).radius, grain.at(position));
            Cloud { member, position, along, reach, squeeze: (coarse / reach).powi(3) }
        };
        let mut clouds: Vec<Cloud> = places.par_iter().map(cloud).collect();
        let typical = quantile(&mut Vec::from_iter(clouds.iter().map(|cloud| cloud.squeeze)), 0.5);
        clouds.iter_mut().for_each(|cloud| cloud.squeeze /= typical);
        clouds
    }
}

/// Moves each cloud across the grain toward those that are within `grip` of its reach, some `passes`
/// over. Gives where it ends, and that reach.
fn threads(clouds: &[&Cloud], passes: usize, grip: f64) -> Vec<(Vector3<f64>, f64)> {
    let near = Near::new(clouds.iter().map(|cloud| cloud.position));
    let rounds: Vec<Neighbourhood> =
        clouds.par_iter().map(|cloud| near.round(cloud.position, NEIGHBOURS)).collect();
    let mut places = Vec::from_iter(clouds.iter().map(|cloud| cloud.position));
    for _ in 0..passes {
        let pulled = |((cloud, round), place): ((&&Cloud, &Neighbourhood), &Vector3<f64>)| {
            let pull = round.mean(|other| {
                let offset = places[other] - place;
                let across = offset - cloud.along * offset;
                let nearness = (1.0 + 0.25 * (across / (grip * round.radius)).norm_squared()).powi(-2);
                across.push(1.0) * nearness
            });
            place + pull.xyz() / pull.w
        };
        places = clouds.par_iter().zip(&rounds).zip(&places).map(pulled).collect();
    }
    places.into_iter().zip(rounds.iter().map(|round| round.radius)).collect()
}

impl Cloud {
    /// A blue haze, a handful of clusters and perhaps a nebula, near the cloud's place on its `thread`.
    fn young_light(&self, thread: Vector3<f64>, typical: f64, light: f64) -> Vec<Speck<Colour>> {
        const CLUSTERS: usize = 6;
        let Self { member: Member { id, loneliness, .. }, reach, .. } = *self;
        let burst = smoothstep(tune("sq0", 0.6), tune("sq1", 2.0), self.squeeze)
            * smoothstep(tune("lo0", 0.05), tune("lo1", 0.45), loneliness);
        if burst <= 0.0 {
            return Vec::new();
        }
        let speck = |position, size, colour: Colour, share: f64| Speck {
            position,
            size,
            amount: colour * (light * burst * share) as f32,
        };
        let middle = self.position.lerp(&thread, tune("ypull", 0.7));
        let mut specks = vec![speck(middle, tune("yhs", 0.25) * reach, YOUNG_HAZE, tune("yhaze", 0.7))];
        let mut dice = Dice::new(id, salt::CLUSTER);
        let richness = tune("yclus", 0.45) * dice.brightness(0.6) / CLUSTERS as f64;
        specks.extend((0..CLUSTERS).map(|_| {
            let offset = self.along * dice.scatter() * 0.2 + dice.scatter() * tune("yscat", 0.09);
            speck(middle + offset * reach, 0.0, YOUNG_CLUSTER, richness * dice.brightness(0.6))
        }));
        let mut dice = Dice::new(id, salt::NEBULA);
        if dice.share() < tune("nebs", 0.06) {
            // Gas as thin as that of a tail hardly glows.
            let size = reach.min(typical);
            let glow = tune("neb", 4.0) * burst * dice.brightness(0.5) * (size / reach).powi(2);
            specks.push(speck(thread, 0.02 * size, NEBULA_CORE, 0.4 * glow));
            specks.extend((0..4).map(|_| {
                speck(thread + dice.scatter() * (0.07 * size), 0.06 * size, NEBULA, 0.25 * glow)
            }));
        }
        specks
    }

    /// A ragged streak of dust that follows the grain both ways from the cloud's place on its thread.
    fn lane(
        &self,
        (thread, reach): (Vector3<f64>, f64),
        grain: &Grain,
        typical: f64,
        amount: f64,
    ) -> Vec<Speck<f64>> {
        const STEPS: usize = 6;
        let mut dice = Dice::new(self.member.id, salt::SPECKS);
        let thinning = (tune("dthin", 1.5) * typical / reach).min(1.0).powf(tune("dpow", 1.5));
        let density = smoothstep(tune("ds0", 0.4), tune("ds1", 1.5), self.squeeze) * thinning * dice.brightness(0.4);
        let area = amount * density * reach * reach;
        if area <= 0.0 {
            return Vec::new();
        }
        let mut specks = vec![Speck { position: thread, size: 0.2 * reach, amount: tune("dveil", 0.03) * area }];
        let heading = self.along * unit(dice.scatter());
        for mut heading in [heading, -heading] {
            let mut place = thread;
            for step in 0..STEPS {
                if step == STEPS / 2 {
                    heading = grain.at(place).0 * heading;
                }
                place += heading * (tune("dstep", 0.16) * reach);
                let clump = dice.brightness(0.4);
                specks.push(Speck {
                    position: place + dice.scatter() * (tune("drag", 0.04) * reach),
                    size: tune("dsize", 0.03) * reach * clump.sqrt(),
                    amount: tune("dlane", 0.06) * area * clump / (2 * STEPS) as f64,
                });
            }
        }
        specks
    }
}
