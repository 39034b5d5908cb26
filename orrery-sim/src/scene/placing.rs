//! Putting each entry's bodies where the scene says.

use super::{
    Entry, Model, Scene, SceneError, part::Part, primary::Primary, reader::Reader, setup::key,
};
use crate::{
    Bodies, Body, Dimension, Units, Vector3,
    elements::{Elements, Orbit, Size},
    gravity::Kernel,
    models::{Background, Belt, Ring, Well, recoil, tilt},
    ranks::Ranks,
};

/// The share of its primary's mass from which a galaxy is no satellite, but meets it as one of two points.
const PARTNER: f64 = 0.25;

impl Scene {
    /// Turns and moves the `parts` in order, and gives rings and belts their orbits.
    pub(super) fn place(
        &mut self,
        parts: &mut [Part],
        fields: &Background,
        units: &Units,
        ranks: &Ranks,
    ) -> Result<(), SceneError> {
        // Entries that are tied by `orbit` or `around` share a number, and recoil as one.
        let mut systems = Vec::from_iter(0..parts.len());
        systems[..self.settled].fill(0);
        for index in 0..parts.len() {
            let seed = (self.bodies[index].model == Some(Model::Belt)).then(|| self.seed_of(index));
            let (entry, read) = (&self.bodies[index], Reader { key: &key(index), units });
            let (earlier, rest) = parts.split_at_mut(index);
            let (count, bodies) = (rest[0].count, &mut rest[0].bodies);
            let primary = self.primary(
                entry,
                reach(entry, earlier, read, ranks)?,
                earlier,
                fields,
                read,
                ranks,
            )?;
            let (centre, kernel) = (primary.centre, self.gravity.kernel);
            let spin = entry.spin_axis(read)?;
            let turn = |bodies: &mut Bodies| {
                spin.map_or(Ok(()), |spin| tilt(bodies, spin)).map_err(|error| read.blame(error))
            };

            if entry.model == Some(Model::Ring) {
                let softening = ranks.first_some(bodies.softenings().first().copied());
                let ring = ring(entry, read)?.softening(softening.unwrap_or_default());
                let ring = ring.kernel(kernel).spin(spin.unwrap_or_else(Vector3::z));
                let ring = ring.about(centre, &primary.joined(), &primary.background, units, ranks);
                take_motion(bodies, &ring.map_err(|error| read.blame(error))?);
            } else if let Some(seed) = seed {
                let (ends @ [low, high], mass) = (orbits(entry, read)?, attracting(centre.mass));
                let belt = Belt::between(low, high, count).sample_slice(mass, units, seed, ranks);
                take_motion(bodies, &belt.map_err(|problem| read.fault("orbit", problem))?);
                turn(bodies)?;
                primary.adapt(bodies, ends, kernel, read)?;
                bodies.shift(centre.position, centre.velocity);
            } else {
                turn(bodies)?;
                let [offset, boost] = offset(entry, bodies, &primary, kernel, read)?;
                bodies.shift(centre.position + offset, centre.velocity + boost);
            }

            // What sits at the centre of a field stays there.
            let recoils = entry.orbit.is_some() && primary.background.is_empty();
            let tied = Vec::from_iter(primary.entries.iter().map(|&entry| systems[entry]));
            let members = earlier.iter_mut().zip(&mut systems).filter(|(_, of)| tied.contains(of));
            let mut system = Vec::new();
            for (part, number) in members {
                *number = index;
                system.push(&mut part.bodies);
            }
            if recoils {
                recoil(&mut system, bodies, ranks);
            }
        }
        Ok(())
    }
}

impl Entry {
    pub(super) fn spin_axis(&self, read: Reader<'_>) -> Result<Option<Vector3<f64>>, SceneError> {
        self.spin.as_ref().map(|_| read.vector("spin", &self.spin, Dimension::NONE)).transpose()
    }
}

impl Primary<'_> {
    /// Corrects the Kepler velocities of `orbiters`, whose orbits lie between these `ends`, where this
    /// is no point to them.
    fn adapt(
        &self,
        orbiters: &mut Bodies,
        ends: [Orbit; 2],
        kernel: Kernel,
        read: Reader<'_>,
    ) -> Result<(), SceneError> {
        let (mass, background) = (self.centre.mass + orbiters.total_mass(), &self.background);
        let gm = read.units.g() * attracting(mass);
        let orbits = orbiters.iter().flat_map(|it| Elements::of(gm, it.position, it.velocity));
        let pericentre = orbits.map(|orbit| orbit.pericentre()).fold(f64::INFINITY, f64::min);
        let pericentre = self.ranks.reduce(pericentre, f64::min);
        if background.is_empty() && self.is_point_from(pericentre) {
            return Ok(());
        }
        if matches!(ends[0].size, Size::Period(_)) {
            let problem = "inside a galaxy, a cluster or a field, a period does not give an orbit's size; give its `semi_major_axis` or `pericentre`";
            return Err(read.fault("orbit.period", problem));
        }
        let mut bodies = self.joined();
        bodies.shift(-self.centre.position, -self.centre.velocity);
        let recoil = if background.is_empty() { mass / self.centre.mass } else { 1.0 };
        let well =
            Well { bodies, background, recoil, kernel, units: read.units, ranks: self.ranks };
        well.adapt(orbiters, gm).map_err(|problem| read.fault("orbit", problem))
    }
}

/// The mass with which to lay out an orbit. About a field alone any will do, as the speeds are found anew.
fn attracting(mass: f64) -> f64 {
    if mass > 0.0 { mass } else { 1.0 }
}

/// About how far from its primary an entry circles, if it does: the nearer edge of a ring or a belt,
/// the semi-major axis of a closed orbit, or the start of an open one.
fn reach(
    entry: &Entry,
    earlier: &[Part],
    read: Reader<'_>,
    ranks: &Ranks,
) -> Result<Option<f64>, SceneError> {
    if entry.model == Some(Model::Ring) {
        let inner = read.optional("inner_radius", &entry.inner_radius, Dimension::LENGTH)?;
        // A faulty radius is named when the ring is made.
        return Ok(Some(inner.filter(|&inner| inner > 0.0).unwrap_or(1.0)));
    }
    if entry.orbit.is_none() {
        return Ok(None);
    }
    let heaviest = earlier.iter().map(|part| ranks.total_mass(&part.bodies)).fold(0.0, f64::max);
    let [low, high] = orbits(entry, read)?.map(|orbit| {
        let orbit = orbit.elements(read.units.g() * attracting(heaviest)).ok()?;
        Some(orbit.period().map_or_else(|| orbit.state().0.norm(), |_| orbit.semi_major_axis()))
    });
    Ok(Some(low.into_iter().chain(high).reduce(f64::min).unwrap_or(1.0)))
}

fn ring(entry: &Entry, read: Reader<'_>) -> Result<Ring, SceneError> {
    let radius = |name, radius| read.quantity(name, radius, Dimension::LENGTH);
    let inner = radius("inner_radius", &entry.inner_radius)?;
    Ok(Ring::new(inner, radius("outer_radius", &entry.outer_radius)?, entry.count.unwrap_or(0)))
}

fn orbits(entry: &Entry, read: Reader<'_>) -> Result<[Orbit; 2], SceneError> {
    let table = read.needed("orbit", entry.orbit.as_ref())?;
    let read = Reader { key: &format!("{}.orbit", read.key), ..read };
    table.ends(read, entry.model == Some(Model::Belt))
}

/// What to add to the positions and the velocities of `bodies`, to put them about the `primary`.
fn offset(
    entry: &Entry,
    bodies: &Bodies,
    primary: &Primary<'_>,
    kernel: Kernel,
    read: Reader<'_>,
) -> Result<[Vector3<f64>; 2], SceneError> {
    if entry.orbit.is_none() {
        let position = read.vector("position", &entry.position, Dimension::LENGTH)?;
        return Ok([position, read.vector("velocity", &entry.velocity, Dimension::VELOCITY)?]);
    }
    for (name, stated) in [("position", &entry.position), ("velocity", &entry.velocity)] {
        read.one_of([("orbit", Some(())), (name, stated.is_some().then_some(()))])?;
    }
    let ranks = primary.ranks;
    let (ends, mass) = (orbits(entry, read)?, ranks.total_mass(bodies));
    let elements = ends[0].elements(read.units.g() * attracting(primary.centre.mass + mass));
    let (position, velocity) = elements.map_err(|problem| read.fault("orbit", problem))?.state();
    let mut point = Bodies::from_iter([Body::new(mass, position, velocity)]);
    let is_partner = ranks.sum(bodies.len()) > 1 && mass > PARTNER * primary.centre.mass;
    if !is_partner || !primary.background.is_empty() {
        primary.adapt(&mut point, ends, kernel, read)?;
    }
    Ok([
        position - ranks.centre_of_mass(bodies),
        point.at(0).velocity - ranks.centre_of_mass_velocity(bodies),
    ])
}

fn take_motion(bodies: &mut Bodies, from: &Bodies) {
    bodies.positions_mut().copy_from(from.positions());
    bodies.velocities_mut().copy_from(from.velocities());
}
