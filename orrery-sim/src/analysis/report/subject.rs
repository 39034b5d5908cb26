//! What is worth measuring in a snapshot, and about which centres.

use std::{borrow::Cow, cmp::Reverse};

use super::{bound::count_groups, systems::Systems};
use crate::{
    Bodies, Column, Species, Units, Vector3,
    analysis::{Centre, Part, Population, binaries},
    elements,
    external::ExternalField,
    io::{Header, Snapshot},
    models::{Background, estimate_softening},
    scene::Scene,
    wording::counted,
};

/// Up to this many bodies are told apart; a part needs more to have a size and a shape.
const FEW: usize = 32;
const MOST_PARTS: usize = 12;
const MOST_FOLLOWED: usize = 12;
/// The share of the mass with which one body rules the others' orbits.
const DOMINANT: f64 = 0.9;
/// The rotational support from which a part of any species is a disc.
const DISC_SUPPORT: f64 = 0.5;
/// The b/a under which a turning part is a stream, and no disc.
const STREAM: f64 = 0.3;

/// Two stars that count as one body.
#[cfg_attr(not(feature = "plot"), expect(dead_code, reason = "only sheets show binaries"))]
#[derive(Clone, Copy)]
pub(crate) struct Binary {
    pub ids: [u64; 2],
    pub binding_energy: f64,
}

impl Binary {
    pub fn of(bodies: &Bodies, pair: [usize; 2], units: &Units) -> Self {
        let [one, other] = pair.map(|index| bodies.at(index));
        let square = (one.velocity - other.velocity).norm_squared();
        let distance = (one.position - other.position).norm();
        let specific = units.g() / distance - 0.5 * square / (one.mass + other.mass);
        let ids = pair.map(|index| bodies.ids()[index]);
        Self { ids, binding_energy: one.mass * other.mass * specific }
    }
}

/// The choices that a report and a sheet share.
pub(crate) struct Subject {
    /// The finest parts that are large enough to measure.
    pub parts: Vec<Part>,
    /// The bodies whose orbits are of interest, if the system is of that kind. The primary is first.
    pub followed: Vec<usize>,
    /// Whether the primary rules the others' orbits.
    pub is_keplerian: bool,
    pub notices: Vec<String>,
    /// The external fields of the run that wrote the snapshot.
    pub fields: Vec<ExternalField>,
    /// The binaries that were joined in the snapshot that was studied.
    pub binaries: Vec<Binary>,
    systems: Option<Systems>,
    /// The name of each group's entry, as far as it is known.
    names: Vec<Option<String>>,
    /// For each group, the entry whose model drew it; a file's groups may be any number of systems.
    /// `None` if the bodies' own gravity is not what holds them.
    pub(super) models: Option<Vec<Option<usize>>>,
}

impl Subject {
    /// Studies a snapshot, and [prepares](Self::prepare) its bodies.
    pub fn of(snapshot: &mut Snapshot) -> Self {
        let Snapshot { header, bodies, .. } = &*snapshot;
        let mut notices = Vec::new();
        if header.units.is_none() {
            let notice = "the file states no units, so bound mass, circular speeds and orbital elements are left out; add --set units=NAME";
            notices.push(notice.to_owned());
        } else if header.cosmological || header.periodic {
            notices
                .push("bound mass and circular speeds are found only for isolated systems".into());
        }
        if header.periodic {
            notices.push("the box is measured as it is stored, with no periodic wrapping".into());
        }

        let masses = bodies.masses();
        let primary = elements::heaviest(bodies);
        let is_keplerian =
            primary.is_some_and(|index| masses[index] > DOMINANT * bodies.total_mass());
        let massive = masses.iter().filter(|&&mass| mass > 0.0).count();
        let mut followed = Vec::new();
        if bodies.len() <= FEW || (1..=FEW).contains(&massive) || is_keplerian {
            let stands_out = |&index: &usize| {
                bodies.len() <= FEW || masses[index] > 0.0 || own_name(bodies, index).is_some()
            };
            followed.extend((0..bodies.len()).filter(stands_out));
            followed.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
            if followed.len() > FEW {
                followed.truncate(MOST_FOLLOWED);
                notices
                    .push(format!("only the {MOST_FOLLOWED} heaviest bodies' orbits are followed"));
            }
            followed.sort_by_key(|&index| (Some(index) != primary, index));
        }

        let is_one_group = bodies.groups().array_windows().all(|[a, b]| a == b);
        let may_split = is_one_group && followed.is_empty() && !header.periodic;
        let systems = may_split.then(|| Systems::find(snapshot)).flatten();
        let Snapshot { header, bodies, .. } = snapshot;
        if let Some(systems) = &systems {
            systems.regroup(bodies);
            let count = systems.count;
            notices.push(format!(
                "the bodies lie in {count} separate systems, which are measured as groups"
            ));
        }

        let mut parts = Part::finest(bodies);
        parts.retain(|&(_, count)| count > FEW);
        if parts.len() > MOST_PARTS {
            parts.sort_by_key(|&(_, count)| Reverse(count));
            parts.truncate(MOST_PARTS);
            parts.sort();
            notices.push(format!("only the {MOST_PARTS} largest parts are measured by themselves"));
        }
        let parts = parts.into_iter().map(|(part, _)| part).collect();
        let scene = header.scene.as_deref().and_then(|text| text.parse::<Scene>().ok());
        let scene = scene.unwrap_or_default();
        let fields =
            header.units.and_then(|units| scene.external_fields(&units).ok()).unwrap_or_default();
        let groups = count_groups(bodies);
        let (entries, names) = match systems {
            Some(_) => Default::default(),
            None => (scene.entries_of_groups(groups), scene.names_of_groups(groups)),
        };
        let (binaries, models) = Default::default();
        let mut subject = Self {
            parts,
            followed,
            is_keplerian,
            notices,
            fields,
            binaries,
            systems,
            names,
            models,
        };
        subject.binaries = subject.join_binaries(header, bodies);
        if let count @ 1.. = subject.binaries.len() {
            let binaries = counted(count, "binary counts", "binaries each count");
            subject.notices.push(format!("{binaries} as one body, at the centre of mass"));
        }

        let cores = if subject.fields.is_empty() { Vec::new() } else { subject.cores(bodies) };
        let fields = subject.background(header);
        if cores.iter().any(|core| !fields.split(core.centre, core.radius)[0].is_empty()) {
            subject
                .notices
                .push("bound mass is left out, as the bodies are held by a field".into());
        } else {
            let model = |&entry: &usize| scene.bodies[entry].file.is_none().then_some(entry);
            subject.models = Some(entries.iter().map(model).collect());
        }
        subject
    }

    /// What to call `part`: by its entry's name, if it has one.
    pub fn name(&self, part: Part) -> String {
        let name = |part| match part {
            Part::Component(group, species) => {
                Some((species, self.names.get(usize::from(group))?.as_ref()?))
            }
            _ => None,
        };
        let is_unique =
            |own: &_| self.parts.iter().all(|&it| it == part || name(it).as_ref() != Some(own));
        name(part)
            .filter(is_unique)
            .map_or_else(|| part.to_string(), |(species, name)| format!("{species} of {name}"))
    }

    /// The external fields at the time of this `header`.
    pub fn background(&self, header: &Header) -> Background {
        let units = header.units.unwrap_or(Units::NBODY);
        Background::new(self.fields.clone(), &units, header.time.unwrap_or(0.0))
    }

    /// Gives the mass and the mean motion of each binary in a cluster to one of its stars, which leaves
    /// the other a tracer.
    fn join_binaries(&self, header: &Header, bodies: &mut Bodies) -> Vec<Binary> {
        let are_stars = self.followed.is_empty() && !header.collisionless && !header.cosmological;
        let Some(units) = header.units.filter(|_| are_stars) else { return Vec::new() };
        let mut pairs = binaries(bodies, &units);
        let kind = |index: usize| (bodies.groups()[index], bodies.species()[index]);
        pairs.retain(|&[first, second]| kind(first) == kind(second));
        let join = |[first, second]: [usize; 2]| {
            let binary = Binary::of(bodies, [first, second], &units);
            let (one, other) = (bodies.at(first), bodies.at(second));
            let share = other.mass / (one.mass + other.mass);
            bodies.positions_mut().set(first, one.position.lerp(&other.position, share));
            bodies.velocities_mut().set(first, one.velocity.lerp(&other.velocity, share));
            bodies.masses_mut()[first] += other.mass;
            bodies.masses_mut()[second] = 0.0;
            binary
        };
        pairs.into_iter().map(join).collect()
    }

    /// Readies a later output as the first was: makes groups of the separate systems that it had, if it
    /// had no groups of its own, and joins the binaries, which it returns.
    #[cfg_attr(not(feature = "plot"), expect(dead_code, reason = "only sheets follow a run"))]
    pub fn prepare(&self, Snapshot { header, bodies, .. }: &mut Snapshot) -> Vec<Binary> {
        self.systems.iter().for_each(|systems| systems.regroup(bodies));
        self.join_binaries(header, bodies)
    }

    /// Whether so many bodies have a size and a shape.
    pub fn is_measurable(count: usize) -> bool {
        count > FEW
    }

    /// `part` about its own centre. Tracers, and the small bodies of a star, have a hole in their
    /// middle, so they are seen from the centre of the part that pulls hardest on them.
    pub fn population(&self, bodies: &Bodies, part: Part) -> Option<Population> {
        let own = Population::of(bodies, part)?;
        if own.has_mass() && !self.is_keplerian {
            return Some(own);
        }
        let hosts = Part::finest(bodies).into_iter().take(FEW).filter_map(|(host, _)| {
            let mass = host.mass(bodies);
            let is_host = mass > if self.is_keplerian { 0.5 * bodies.total_mass() } else { 0.0 };
            let centre = is_host.then(|| Centre::of(bodies, host))??;
            let gap = Vector3::from(centre.position) - Vector3::from(own.centre().position);
            Some((mass / gap.norm_squared(), centre))
        });
        match hosts.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, centre)) => Population::about(bodies, part, centre),
            None => Some(own),
        }
    }

    pub fn is_disc(part: Part, population: &Population) -> bool {
        let shape = || population.shape(population.lagrangian_radius(0.5));
        part.species() == Some(Species::Disc)
            || (population.rotational_support() > DISC_SUPPORT
                && shape().is_none_or(|shape| shape.axis_ratios[0] > STREAM))
    }

    /// The bodies and the units with which to compute gravity, if that has a meaning. Bodies that
    /// sample a smooth mass get a softening if their file has none.
    pub fn for_gravity(snapshot: &Snapshot) -> Option<(Cow<'_, Bodies>, Units)> {
        let Snapshot { header, bodies, .. } = snapshot;
        let is_isolated = !header.cosmological && !header.periodic;
        let units = header.units.filter(|_| is_isolated && bodies.total_mass() > 0.0)?;
        let mut bodies = Cow::Borrowed(bodies);
        if header.collisionless
            && !header.has_softening
            && let Some(softening) = estimate_softening(bodies.positions())
        {
            bodies.to_mut().softenings_mut().fill(softening);
        }
        Some((bodies, units))
    }
}

fn own_name(bodies: &Bodies, index: usize) -> Option<&str> {
    let Column::Text(names) = bodies.columns().get("name")? else { return None };
    Some(names[index].as_str()).filter(|name| !name.is_empty())
}

/// What to call the body at `index`.
pub(crate) fn name_of(bodies: &Bodies, index: usize) -> String {
    own_name(bodies, index).map_or_else(|| format!("body {}", bodies.ids()[index]), str::to_owned)
}
