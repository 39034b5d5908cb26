//! Putting each entry's bodies where the scene says.

use std::borrow::Cow;

use super::{Entry, Model, Scene, SceneError, entry::Part, reader::Reader, setup::key};
use crate::{
    Bodies, Body, Column, Dimension, Units, Vector3,
    elements::Orbit,
    models::{Belt, Ring, recoil, tilt},
    nearest_name,
};

/// What an entry is placed about: some bodies of each of some earlier entries.
struct Primary<'a> {
    entries: Vec<usize>,
    members: Vec<Cow<'a, Bodies>>,
}

impl Scene {
    /// Turns and moves the `parts` in order, and gives rings and belts their orbits.
    pub(super) fn place(&mut self, parts: &mut [Part], units: &Units) -> Result<(), SceneError> {
        // Entries that are tied by `orbit` or `around` share a number, and recoil as one.
        let mut systems = Vec::from_iter(0..parts.len());
        for index in 0..parts.len() {
            let seed = (self.bodies[index].model == Some(Model::Belt)).then(|| self.seed_of(index));
            let (entry, read) = (&self.bodies[index], Reader { key: &key(index), units });
            let (earlier, rest) = parts.split_at_mut(index);
            let bodies = &mut rest[0].bodies;
            let primary = self.primary(entry, earlier, read)?;
            let centre = primary.as_point();
            let spin =
                entry.spin.as_ref().map(|_| read.vector("spin", &entry.spin, Dimension::NONE));
            let spin = spin.transpose()?;

            if entry.model == Some(Model::Ring) {
                let ring = ring(entry, read)?.softening(bodies.softenings()[0]);
                let ring = ring.kernel(self.gravity.kernel).spin(spin.unwrap_or_else(Vector3::z));
                let ring =
                    ring.around(&primary.joined(), units).map_err(|error| read.blame(error))?;
                take_motion(bodies, &ring);
            } else {
                if let Some(seed) = seed {
                    let [low, high] = orbits(entry, read)?;
                    let belt =
                        Belt::between(low, high, bodies.len()).sample(centre.mass, units, seed);
                    take_motion(bodies, &belt.map_err(|problem| read.fault("orbit", problem))?);
                }
                spin.map_or(Ok(()), |spin| tilt(bodies, spin))
                    .map_err(|error| read.blame(error))?;
                let [offset, boost] = offset(entry, bodies, centre.mass, read)?;
                bodies.shift(centre.position + offset, centre.velocity + boost);
            }

            let tied = Vec::from_iter(primary.entries.iter().map(|&entry| systems[entry]));
            let members = earlier.iter_mut().zip(&mut systems).filter(|(_, of)| tied.contains(of));
            let mut system = Vec::new();
            for (part, number) in members {
                *number = index;
                system.push(&mut part.bodies);
            }
            if entry.orbit.is_some() {
                recoil(&mut system, bodies);
            }
        }
        Ok(())
    }

    /// What `around` names; else, for an entry that needs something to circle, the heaviest before it.
    fn primary<'a>(
        &self,
        entry: &Entry,
        earlier: &'a [Part],
        read: Reader<'_>,
    ) -> Result<Primary<'a>, SceneError> {
        let circles = entry.orbit.is_some() || entry.model == Some(Model::Ring);
        let mut found = Vec::new();
        for name in entry.around.iter().flat_map(|names| &names.0) {
            let next = self.find(name, earlier).map_err(|problem| read.fault("around", problem))?;
            let overlaps = |&(part, body): &(usize, Option<usize>)| {
                part == next.0 && body.zip(next.1).is_none_or(|(one, other)| one == other)
            };
            if found.iter().any(overlaps) {
                return Err(read.fault("around", format!("this counts `{name}` twice")));
            }
            found.push(next);
        }
        if circles && entry.around.is_none() {
            let masses = earlier.iter().map(|part| part.bodies.total_mass()).enumerate();
            found.extend(
                masses.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(part, _)| (part, None)),
            );
        }
        let members = found.iter().map(|&(part, body)| {
            let all = &earlier[part].bodies;
            body.map_or(Cow::Borrowed(all), |body| Cow::Owned(all.select(&[body])))
        });
        let entries = found.iter().map(|&(part, _)| part).collect();
        let primary = Primary { entries, members: members.collect() };
        if circles && primary.as_point().mass == 0.0 {
            let problem = "it has no mass to go round; put the entry that it orbits before it";
            return Err(SceneError::key(read.key, problem));
        }
        Ok(primary)
    }

    /// The earlier entry of this `name`, or else the entry and the index of a file's body of that name.
    fn find(&self, name: &str, earlier: &[Part]) -> Result<(usize, Option<usize>), String> {
        let mut known = Vec::new();
        for (index, (entry, part)) in self.bodies.iter().zip(earlier).enumerate() {
            known.extend(entry.name.iter().map(|name| (name.as_str(), (index, None))));
            if let (Some(_), Some(Column::Text(names))) =
                (&part.file, part.bodies.columns().get("name"))
            {
                known.extend(
                    names.iter().zip(0..).map(|(name, body)| (&**name, (index, Some(body)))),
                );
            }
        }
        let mut matches = known.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        match (matches.next(), matches.next()) {
            (Some(&(_, place)), None) => Ok(place),
            (Some(_), Some(_)) => Err(format!("several bodies are named `{name}`; rename one")),
            (None, _) => Err(match nearest_name(name, known.iter().map(|&(name, _)| name)) {
                Some(nearest) => format!("nothing is named `{name}`; did you mean `{nearest}`?"),
                None => format!("no earlier entry has the `name` `{name}`; put it before this one"),
            }),
        }
    }
}

impl Primary<'_> {
    /// All its mass, at its centre of mass. With no members, that is at rest at the origin.
    fn as_point(&self) -> Body {
        let point = |all: &Cow<'_, Bodies>| {
            Body::new(all.total_mass(), all.centre_of_mass(), all.centre_of_mass_velocity())
        };
        point(&Cow::Owned(self.members.iter().map(point).collect()))
    }

    fn joined(&self) -> Bodies {
        let mut all = Bodies::default();
        self.members.iter().for_each(|member| all.append(Bodies::clone(member)));
        all
    }
}

fn ring(entry: &Entry, read: Reader<'_>) -> Result<Ring, SceneError> {
    let radius = |name, radius| read.needed(name, read.optional(name, radius, Dimension::LENGTH)?);
    let inner = radius("inner_radius", &entry.inner_radius)?;
    Ok(Ring::new(inner, radius("outer_radius", &entry.outer_radius)?, entry.count.unwrap_or(0)))
}

fn orbits(entry: &Entry, read: Reader<'_>) -> Result<[Orbit; 2], SceneError> {
    let table = read.needed("orbit", entry.orbit.as_ref())?;
    let read = Reader { key: &format!("{}.orbit", read.key), ..read };
    table.ends(read, entry.model == Some(Model::Belt))
}

/// What to add to the positions and the velocities of `bodies`, about a primary of this `mass`.
fn offset(
    entry: &Entry,
    bodies: &Bodies,
    mass: f64,
    read: Reader<'_>,
) -> Result<[Vector3<f64>; 2], SceneError> {
    if entry.orbit.is_none() || entry.model == Some(Model::Belt) {
        let position = read.vector("position", &entry.position, Dimension::LENGTH)?;
        return Ok([position, read.vector("velocity", &entry.velocity, Dimension::VELOCITY)?]);
    }
    for (name, stated) in [("position", &entry.position), ("velocity", &entry.velocity)] {
        read.one_of([("orbit", Some(())), (name, stated.is_some().then_some(()))])?;
    }
    let elements = orbits(entry, read)?[0].elements(read.units.g() * (mass + bodies.total_mass()));
    let (position, velocity) = elements.map_err(|problem| read.fault("orbit", problem))?.state();
    Ok([position - bodies.centre_of_mass(), velocity - bodies.centre_of_mass_velocity()])
}

fn take_motion(bodies: &mut Bodies, from: &Bodies) {
    bodies.positions_mut().copy_from(from.positions());
    bodies.velocities_mut().copy_from(from.velocities());
}
