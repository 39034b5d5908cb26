//! Every measurement that suits a snapshot: what `orrery info --measure` prints.

mod bound;
mod circled;
mod spheroid;
mod subject;
mod systems;
mod text;

use std::{collections::BTreeSet, f64::consts::PI};

use serde::Serialize;

use super::{Bar, Centre, Part, Population, Projection, Ring, Shape, Shell, friends_of_friends};
use crate::{
    Bodies, Vector3,
    elements::{self, Elements, Frame},
    gravity::GravityError,
    io::Snapshot,
};
pub(crate) use circled::Circled;
pub(crate) use spheroid::Spheroid;
#[cfg(feature = "plot")]
pub(crate) use subject::Binary;
pub(crate) use subject::{Subject, name_of};

/// The fewest friends that make a clump.
const FEWEST_FRIENDS: usize = 20;

/// The choices for a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReportOptions {
    /// The linking length of friends-of-friends, in place of one from the bodies' spacing.
    pub linking_length: Option<f64>,
    /// What orbital elements refer to.
    pub frame: Frame,
}

/// The measurements of one snapshot, in its own units. Angles are in degrees, but for a bar's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// All the bodies, then each species, then each species of each group, where these differ and
    /// have over 32 bodies. In a merger's remnant, all the stars come last.
    pub parts: Vec<PartReport>,
    /// The friends-of-friends groups, if there are enough bodies.
    pub friends_of_friends: Option<Clumps>,
    /// The orbits, if the massive bodies are few or one of them rules.
    pub orbits: Vec<OrbitReport>,
    /// What was left out and why, which is neither serialised nor displayed.
    #[serde(skip)]
    pub notices: Vec<String>,
}

/// The measurements of one [`Part`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartReport {
    /// The part's name.
    pub name: String,
    /// Its number of bodies.
    pub count: usize,
    /// Its mass.
    pub mass: f64,
    /// How much of that is bound by the gravity of its own galaxy or cluster; for all the bodies, by that of all.
    pub bound_mass: Option<f64>,
    /// The centre about which it is measured.
    pub centre: Centre,
    /// The radii that hold 10, 25, 50, 75 and 90% of its mass.
    pub lagrangian_radii: [f64; 5],
    /// Its shape at the half-mass radius.
    pub shape: Option<Shape>,
    /// Its [rotational support](Population::rotational_support).
    pub rotational_support: f64,
    /// Its spherical profile.
    pub shells: Vec<Shell>,
    /// Its figures as a disc, if it is one.
    pub disc: Option<DiscReport>,
    /// Its profile on the sky, if it is all the stars of a remnant.
    pub projection: Option<Projection>,
}

/// The measurements of a [`Disc`](super::Disc).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DiscReport {
    /// The spin axis.
    pub axis: [f64; 3],
    /// The distance from the axis that holds half of the mass.
    pub half_mass_radius: f64,
    /// The distance from the plane that holds half of the mass.
    pub half_mass_height: f64,
    /// The bar.
    pub bar: Bar,
    /// The cylindrical profile.
    pub rings: Vec<Ring>,
}

/// The friends-of-friends groups of 20 or more bodies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Clumps {
    /// The linking length.
    pub linking_length: f64,
    /// The groups, from the most bodies to the fewest.
    pub clumps: Vec<Clump>,
}

/// One friends-of-friends group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Clump {
    /// Its number of bodies.
    pub count: usize,
    /// Its mass.
    pub mass: f64,
    /// Its centre.
    pub centre: Centre,
}

/// One body's osculating [`Elements`], with angles in degrees.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OrbitReport {
    /// The body's id.
    pub id: u64,
    /// Its name, or one made from its id.
    pub name: String,
    /// The name of the primary; or of a moon's planet, or of both stars of a binary that it circles.
    pub primary: String,
    /// What the elements refer to.
    pub frame: Frame,
    /// The semi-major axis.
    pub semi_major_axis: f64,
    /// The eccentricity.
    pub eccentricity: f64,
    /// The inclination.
    pub inclination: f64,
    /// The longitude of the ascending node.
    pub node: f64,
    /// The argument of pericentre.
    pub argument_of_pericentre: f64,
    /// The mean anomaly.
    pub mean_anomaly: f64,
    /// The true anomaly.
    pub true_anomaly: f64,
    /// The least distance.
    pub pericentre: f64,
    /// The period, if the orbit is bound.
    pub period: Option<f64>,
}

impl Report {
    /// Measures `snapshot`.
    pub fn of(mut snapshot: Snapshot, options: ReportOptions) -> Self {
        let subject = Subject::of(&mut snapshot);
        let (snapshot, bodies) = (&snapshot, &snapshot.bodies);
        let mut notices = subject.notices.clone();
        let mut parts = BTreeSet::from_iter(subject.parts.iter().copied());
        if bodies.species().array_windows().any(|[a, b]| a != b) {
            parts.extend(subject.parts.iter().filter_map(|part| part.species().map(Part::Species)));
        }
        parts.extend(Subject::is_measurable(bodies.len()).then_some(Part::All));

        let mut sound = |found: Option<Result<Bodies, GravityError>>| {
            found?.map_err(|error| notices.push(format!("bound mass is left out: {error}"))).ok()
        };
        let gravity = parts.first().and_then(|_| Subject::for_gravity(snapshot));
        let held =
            gravity.and_then(|(bodies, units)| Some((subject.hosts(&bodies)?, bodies, units)));
        let bound = sound(held.as_ref().map(|(hosts, bodies, units)| hosts.bound(bodies, units)));
        let several = held.filter(|(hosts, ..)| !hosts.is_one());
        let together =
            sound(several.map(|(_, bodies, units)| bound::bound_by_all(&bodies, &units)));
        let parts = parts.into_iter().filter_map(|part| {
            let population = subject.population(bodies, part)?;
            // Two discs together are not one.
            let is_disc = subject.parts.contains(&part) && Subject::is_disc(part, &population);
            let bound = together.as_ref().filter(|_| part == Part::All).or(bound.as_ref());
            Some(PartReport::of(bodies, (part, subject.name(part)), &population, is_disc, bound))
        });
        let mut parts = Vec::from_iter(parts);
        parts.extend(Spheroid::of(bodies, &subject).map(|Spheroid { bodies, population }| {
            let bound = together.as_ref().or(bound.as_ref()).map(Spheroid::stars_among);
            let part = (Part::All, Spheroid::NAME.to_owned());
            let report = PartReport::of(&bodies, part, &population, false, bound.as_ref());
            PartReport { projection: population.projection(), ..report }
        }));
        let linking_length = options.linking_length.or_else(|| {
            let all = parts.first().filter(|_| subject.followed.is_empty())?;
            Some(linking_length(snapshot, all.centre))
        });
        Self {
            friends_of_friends: linking_length.map(|length| Clumps::of(bodies, length)),
            orbits: OrbitReport::all(snapshot, &subject.followed, options.frame),
            parts,
            notices,
        }
    }
}

impl PartReport {
    fn of(
        bodies: &Bodies,
        (part, name): (Part, String),
        population: &Population,
        is_disc: bool,
        bound: Option<&Bodies>,
    ) -> Self {
        let disc = is_disc.then(|| population.disc());
        Self {
            name,
            count: part.indices(bodies).len(),
            mass: part.mass(bodies),
            bound_mass: bound.map(|bound| part.mass(bound)),
            centre: population.centre(),
            lagrangian_radii: [0.1, 0.25, 0.5, 0.75, 0.9].map(|f| population.lagrangian_radius(f)),
            shape: population.shape(population.lagrangian_radius(0.5)),
            rotational_support: population.rotational_support(),
            shells: population.profile(),
            projection: None,
            disc: disc.map(|disc| DiscReport {
                axis: disc.axes()[2].into(),
                half_mass_radius: disc.lagrangian_radius(0.5),
                half_mass_height: disc.half_mass_height(),
                bar: disc.bar(),
                rings: disc.profile(),
            }),
        }
    }
}

/// The customary fifth of the mean spacing in a box. An isolated system has no such mean, and gets
/// half of the spacing in the sphere that holds nine tenths of its bodies.
fn linking_length(Snapshot { header, bodies, .. }: &Snapshot, centre: Centre) -> f64 {
    let count = bodies.len() as f64;
    if header.periodic {
        let extent = |axis: &[f64]| {
            let [low, high] =
                [f64::min, f64::max].map(|pick| axis.iter().copied().fold(axis[0], pick));
            high - low
        };
        let side = Vector3::from(bodies.positions().components().map(extent)).max();
        return 0.2 * side / count.cbrt();
    }
    let centre = Vector3::from(centre.position);
    let mut radii = Vec::from_iter(bodies.positions().iter().map(|at| (at - centre).norm()));
    let radius = *radii.select_nth_unstable_by((0.9 * count) as usize, f64::total_cmp).1;
    0.5 * radius * (4.0 / 3.0 * PI / (0.9 * count)).cbrt()
}

impl Clumps {
    fn of(bodies: &Bodies, linking_length: f64) -> Self {
        let groups = friends_of_friends(bodies.positions(), linking_length, FEWEST_FRIENDS);
        let clumps = groups.iter().filter_map(|members| {
            let mass = members.iter().map(|&index| bodies.masses()[index]).sum();
            let centre = Centre::of_weighted(bodies, &super::part::weighted(bodies, members))?;
            Some(Clump { count: members.len(), mass, centre })
        });
        Self { linking_length, clumps: clumps.collect() }
    }
}

impl OrbitReport {
    fn all(
        Snapshot { header, bodies, .. }: &Snapshot,
        followed: &[usize],
        frame: Frame,
    ) -> Vec<Self> {
        let (Some(&primary), Some(units)) = (followed.first(), header.units) else { return vec![] };
        let all = elements::of_bodies(bodies, primary, frame, units.g());
        let report = |index: usize, orbit: Elements, primary: String| Self {
            id: bodies.ids()[index],
            name: name_of(bodies, index),
            primary,
            frame,
            semi_major_axis: orbit.semi_major_axis(),
            eccentricity: orbit.eccentricity(),
            inclination: orbit.inclination().to_degrees(),
            node: orbit.node().to_degrees(),
            argument_of_pericentre: orbit.argument_of_pericentre().to_degrees(),
            mean_anomaly: orbit.mean_anomaly().to_degrees(),
            true_anomaly: orbit.true_anomaly().to_degrees(),
            pericentre: orbit.pericentre(),
            period: orbit.period(),
        };
        let places = Vec::from_iter(followed.iter().copied().map(Some));
        let each = |&index: &usize| match Circled::by(bodies, index, &places, frame, units.g()) {
            Some(hosts) => {
                let name = hosts.name(|place| name_of(bodies, followed[place]));
                Some((index, hosts.orbit(bodies, index, &places, units.g())?, name))
            }
            None => Some((index, all[index]?, name_of(bodies, primary))),
        };
        followed
            .iter()
            .filter_map(each)
            .map(|(index, orbit, about)| report(index, orbit, about))
            .collect()
    }
}
