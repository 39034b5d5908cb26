//! Which bodies a rank holds, and giving it others as they move.

use serde::{Deserialize, Serialize};

use super::{
    Ranks, Routes,
    balance::{self, LEVELS, Load},
    curve::Curve,
};
use crate::{Bodies, Vec3Span, Vector3};

/// How many bodies for each rank decide where the bins are.
const SAMPLES: usize = 512;
/// What a force on a body is taken to cost, in pairs, until that has been measured.
const USUAL_COST: f32 = 1600.0;
/// The work from one drawing of the domains to the next, in pairs for each body. That is over ten times
/// what a drawing costs.
const LIFE: f64 = 2.0 * USUAL_COST as f64;
/// The same for a step that has next to no active bodies.
const LEAST_EFFORT: f64 = 50.0;
/// A drawing costs as much as if each rank had this many more bodies.
const OVERHEAD: usize = 20_000;

/// What a rank knows of its bodies for the sake of sharing them. With one rank it is empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Domain {
    /// Each body's index in the list that was given.
    places: Vec<u64>,
    /// The work of the last force on each.
    costs: Vec<f32>,
    /// The work since it was drawn, in pairs for each body.
    age: f64,
    /// The rank that it was drawn for, and of how many.
    owner: Option<[usize; 2]>,
}

impl Domain {
    /// That of `len` bodies, of which the first has this place in the whole list.
    pub fn listed(first: usize, len: usize) -> Self {
        let places = (first as u64..).take(len).collect();
        Self { places, costs: vec![USUAL_COST; len], ..Self::default() }
    }

    /// Deals out `bodies` that are a slice of a list, so that each rank has close neighbours.
    pub fn deal(bodies: &mut Bodies, ranks: &Ranks) -> Self {
        if !ranks.are_several() {
            return Self::default();
        }
        let mut domain = Self::listed(ranks.place_of(bodies.len()).0.start, bodies.len());
        domain.redraw(bodies, &[], ranks);
        // It knows nothing of their work.
        Self { age: LIFE, ..domain }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether it is that of bodies that have never been shared.
    pub fn is_unused(&self) -> bool {
        self.places.is_empty() && self.owner.is_none()
    }

    /// Whether it is that of `len` bodies.
    pub fn fits(&self, len: usize) -> bool {
        self.is_unused() || (self.places.len() == len && self.costs.len() == len)
    }

    pub fn is_drawn_for(&self, ranks: &Ranks) -> bool {
        self.owner == Some([ranks.rank(), ranks.count()])
    }

    /// Notes the work of a force on a `body`.
    pub fn charge(&mut self, body: usize, cost: f32) {
        self.costs[body] = cost;
    }

    /// What the forces on these `active` bodies last cost.
    pub fn work_of(&self, active: &[u32]) -> f64 {
        active.iter().map(|&body| f64::from(self.costs[body as usize])).sum()
    }

    /// Notes a step of this much `work` among `count` bodies in all, and says whether the domains
    /// should be drawn anew first.
    pub fn grows_stale(&mut self, work: f64, count: usize, ranks: &Ranks) -> bool {
        let bodies = count + OVERHEAD * ranks.count();
        self.age += (work + LEAST_EFFORT * count as f64) / bodies as f64;
        self.age >= LIFE
    }

    /// Moves `bodies` between the ranks until their work is even. It depends on the `levels` of their
    /// steps, if they have any. The caller sends what else it knows of them along the routes.
    pub fn redraw<'a>(
        &mut self,
        bodies: &mut Bodies,
        levels: &[u8],
        ranks: &'a Ranks,
    ) -> Routes<'a> {
        let lowest = ranks.reduce(levels.iter().copied().fold(u8::MAX, u8::min), u8::min);
        let level =
            |body| levels.get(body).map_or(0, |&it| usize::from(it - lowest).min(LEVELS - 1));
        let pace = |body| f64::from(self.costs[body]) * f64::from(1 << (LEVELS - level(body)));
        let curve = Curve::through(&mut sample(bodies.positions(), pace, ranks));
        let bins = curve.bins_of(bodies.positions());
        let mut loads = vec![Load::default(); curve.bins];
        for (body, (&bin, &cost)) in bins.iter().zip(&self.costs).enumerate() {
            loads[bin as usize][level(body)] += f64::from(cost);
            loads[bin as usize][LEVELS] += 1.0;
        }
        let totals = ranks.sum_each(loads.as_flattened().to_vec());
        let owners = balance::deal(totals.as_chunks().0, ranks.count());

        // Bodies travel bin after bin, which puts neighbours in space side by side in memory.
        let (mut lengths, mut next) = (vec![0; ranks.count()], Vec::new());
        for (load, &owner) in loads.iter().zip(&owners) {
            next.push(lengths[owner]);
            lengths[owner] += load[LEVELS] as usize;
        }
        let mut lists = Vec::from_iter(lengths.into_iter().map(|length| vec![0; length]));
        for (body, bin) in (0..).zip(bins).map(|(body, bin)| (body, bin as usize)) {
            lists[owners[bin]][next[bin]] = body;
            next[bin] += 1;
        }
        let routes = Routes::new(ranks, lists);
        routes.move_bodies(bodies);
        routes.move_values(&mut self.places);
        routes.move_values(&mut self.costs);
        (self.age, self.owner) = (0.0, Some([ranks.rank(), ranks.count()]));
        routes
    }

    /// The routes by which the bodies get back into their first order, with a slice on each rank.
    pub fn routes_home<'a>(&self, ranks: &'a Ranks) -> Routes<'a> {
        Routes::home(ranks, &self.places)
    }

    /// Forgets the bodies at the rising indices `lost`.
    pub fn remove(&mut self, lost: &[usize]) {
        let kept = (0..self.len()).filter(|index| lost.binary_search(index).is_err());
        (self.places, self.costs) = kept.map(|body| (self.places[body], self.costs[body])).unzip();
    }

    /// Takes over the `other`, whose bodies follow these.
    pub fn append(&mut self, mut other: Self) {
        self.places.append(&mut other.places);
        self.costs.append(&mut other.costs);
        (self.age, self.owner) = (other.age, other.owner);
    }
}

/// Some of every rank's `positions`: half of them evenly, and half by the `pace` of their work.
fn sample(
    positions: Vec3Span<'_>,
    pace: impl Fn(usize) -> f64,
    ranks: &Ranks,
) -> Vec<Vector3<f64>> {
    let own = Vector3::new(positions.len() as f64, (0..positions.len()).map(&pace).sum(), 0.0);
    let half = 0.5 * (SAMPLES * ranks.count()) as f64;
    let [per_body, per_pace, _] = ranks.sum(own).map(|sum| half / sum).into();
    let (mut due, mut sample) = (0.0, Vec::<[f64; 3]>::new());
    for (body, position) in positions.iter().enumerate() {
        due += per_body + per_pace * pace(body);
        if due > 0.0 {
            due = f64::min(due - 1.0, 0.0);
            sample.push(position.into());
        }
    }
    ranks.concat(&sample).0.into_iter().map(Vector3::from).collect()
}
