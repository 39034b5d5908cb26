//! Mergers and escapes.

use orrery_core::{Bodies, BodiesError, Column, Vec3Span, Vector3};
use serde::{Deserialize, Serialize};

use super::SimulationError;
use crate::{elements::heaviest, ranks::Ranks};

/// The column that gives bodies a size.
const RADIUS: &str = "radius";

/// How a body left a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// It touched a heavier body, and became part of it.
    Merger,
    /// It passed the escape radius.
    Escape,
}

/// The end of one body: a row of `events.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub time: f64,
    /// How.
    pub kind: EventKind,
    /// The body's id.
    pub id: u64,
    /// The id of the body that it merged into.
    pub into: Option<u64>,
    /// Its mass.
    pub mass: f64,
    /// Its position along x.
    pub x: f64,
    /// Its position along y.
    pub y: f64,
    /// Its position along z.
    pub z: f64,
    /// Its velocity along x.
    pub vx: f64,
    /// Its velocity along y.
    pub vy: f64,
    /// Its velocity along z.
    pub vz: f64,
    /// The energy that the bodies lost by it. Those that escape together enter theirs with the last.
    pub lost_energy: f64,
}

impl Event {
    fn new(time: f64, bodies: &Bodies, index: usize, into: Option<usize>) -> Self {
        let body = bodies.at(index);
        let ([x, y, z], [vx, vy, vz]) = (body.position.into(), body.velocity.into());
        let kind = if into.is_some() { EventKind::Merger } else { EventKind::Escape };
        let (id, into) = (bodies.ids()[index], into.map(|other| bodies.ids()[other]));
        Self { time, kind, id, into, mass: body.mass, x, y, z, vx, vy, vz, lost_energy: 0.0 }
    }
}

/// Each body's radius, with 0 for a missing one; nothing if no body has any.
pub(super) fn radii(bodies: &Bodies) -> Result<Vec<f64>, SimulationError> {
    let radii: Vec<f64> = match bodies.columns().get(RADIUS) {
        None => return Ok(Vec::new()),
        Some(Column::Numbers(all)) => {
            all.iter().map(|&r| if r.is_nan() { 0.0 } else { r }).collect()
        }
        Some(Column::Integers(all)) => all.iter().map(|&radius| radius as f64).collect(),
        Some(Column::Text(_)) => return Err(SimulationError::Radii),
    };
    if let Some(index) = radii.iter().position(|radius| !(0.0..=f64::MAX).contains(radius)) {
        let (id, value, requirement) =
            (bodies.ids()[index], radii[index], "a finite number, zero or more");
        return Err(BodiesError::Value { index, id, quantity: RADIUS, value, requirement }.into());
    }
    Ok(if radii.iter().any(|&radius| radius > 0.0) { radii } else { Vec::new() })
}

/// Makes one body of a `pair`, with their mass, momentum and volume. The heavier lives on, or of two
/// equal ones the earlier.
pub(super) fn merge(
    time: f64,
    bodies: &mut Bodies,
    mut radii: Vec<f64>,
    [a, b]: [usize; 2],
) -> Result<Vec<Event>, SimulationError> {
    let (first, second) = (a.min(b), a.max(b));
    let second_is_heavier = bodies.masses()[second] > bodies.masses()[first];
    let (kept, lost) = if second_is_heavier { (second, first) } else { (first, second) };
    let event = Event::new(time, bodies, lost, Some(kept));

    let (host, guest) = (bodies.at(kept), bodies.at(lost));
    if guest.mass > 0.0 {
        let share = guest.mass / (host.mass + guest.mass);
        let mean = |own: Vector3<f64>, other: Vector3<f64>| own + (other - own) * share;
        bodies.masses_mut()[kept] += guest.mass;
        bodies.positions_mut().set(kept, mean(host.position, guest.position));
        bodies.velocities_mut().set(kept, mean(host.velocity, guest.velocity));
        radii[kept] = (radii[kept].powi(3) + radii[lost].powi(3)).cbrt();
        bodies.set_column(RADIUS, Column::Numbers(radii))?;
    }
    drop_bodies(bodies, &[lost]);
    Ok(vec![event])
}

/// The bodies, in rising order, that at these `positions` lie beyond `radius` from the centre of
/// mass and from all the `other_centres`. If all do, the heaviest is left.
pub(super) fn escapers(
    bodies: &Bodies,
    positions: Vec3Span<'_>,
    radius: f64,
    other_centres: impl Iterator<Item = Vector3<f64>>,
    ranks: &Ranks,
) -> Vec<usize> {
    let (masses, total) = (bodies.masses(), ranks.total_mass(bodies));
    let weighted = positions.iter().zip(masses).filter(|&(_, &mass)| mass > 0.0);
    let centre: Vector3<f64> = weighted.map(|(position, mass)| position * (mass / total)).sum();
    let mut escapers = Vec::from_iter(0..bodies.len());
    for centre in other_centres.chain([ranks.sum(centre)]) {
        escapers.retain(|&body| (positions.at(body) - centre).norm() > radius);
    }
    if !ranks.any(escapers.len() < bodies.len()) {
        let heaviest = heaviest(bodies);
        let own = (heaviest.map(|body| masses[body]), ranks.rank());
        let (_, holder) = ranks.reduce(own, |a, b| if b.0 > a.0 { b } else { a });
        escapers.retain(|&body| Some(body) != heaviest || holder != ranks.rank());
    }
    escapers
}

pub(super) fn remove(time: f64, bodies: &mut Bodies, escapers: &[usize]) -> Vec<Event> {
    let events = escapers.iter().map(|&index| Event::new(time, bodies, index, None)).collect();
    drop_bodies(bodies, escapers);
    events
}

/// Removes the bodies at the rising indices `lost`.
fn drop_bodies(bodies: &mut Bodies, lost: &[usize]) {
    let kept = (0..bodies.len()).filter(|index| lost.binary_search(index).is_err());
    *bodies = bodies.select(&Vec::from_iter(kept));
}
