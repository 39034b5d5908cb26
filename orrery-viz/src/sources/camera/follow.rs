//! What the camera keeps in the middle.

use orrery_core::{Bodies, Vector3, nearest_name};

use super::peak::peak_weights;
use crate::sources::{
    FEW, Source, SourceError,
    kin::gather,
    light::{galaxies, names},
    median_point,
    moment::{Moment, State},
    quantile, smoothstep,
    tables::Aim,
};

/// The share of a galaxy's bodies whose mean position is its centre. They are the innermost at the
/// start, and being always the same ones they give a centre that does not jitter.
const CORE: f64 = 0.2;
/// About the most bodies that are searched for the densest place.
const SEARCHED: usize = 8192;

/// What is followed from each keyframe on, in rising order of time. There is at least one.
pub(in crate::sources) struct Followed(Vec<Leg>);

struct Leg {
    time: f64,
    target: Target,
    width: Option<f64>,
}

#[derive(PartialEq)]
enum Target {
    Point(Vector3<f64>),
    /// The mean of the bodies with these ids. With none it is the centre of mass.
    Mean(Vec<u64>),
    /// The densest place among them, which those that leave a cluster do not draw along.
    Peak(Vec<u64>),
}

impl Followed {
    /// What the camera of `source` follows among the visible `bodies`, if anything.
    pub fn of(source: &Source, bodies: &Bodies) -> Result<Option<Self>, SourceError> {
        let legs = source.camera.follow.iter().map(|(time, aim)| {
            let target = match aim {
                Aim::Point(point) => Target::Point(*point),
                Aim::Named(name) => Target::named(name.trim(), source, bodies)?,
            };
            let keyframe = source.camera.keyframes.iter().find(|frame| frame.0 == *time);
            Ok(Leg { time: *time, target, width: keyframe.and_then(|frame| frame.1.width) })
        });
        let legs = legs.collect::<Result<Vec<_>, SourceError>>()?;
        Ok((!legs.is_empty()).then_some(Self(legs)))
    }

    /// The ids of the single bodies that are followed at some time.
    pub fn bodies(&self) -> impl Iterator<Item = u64> {
        self.0.iter().filter_map(|leg| match &leg.target {
            Target::Mean(ids) if ids.len() == 1 => Some(ids[0]),
            _ => None,
        })
    }

    /// The id, if it is one body throughout.
    pub fn body(&self) -> Option<u64> {
        self.bodies().next().filter(|_| self.0.iter().all(|leg| leg.target == self.0[0].target))
    }

    /// Where it is and how it moves.
    pub fn state(&self, moment: &Moment) -> State {
        let (time, legs) = (moment.time, &self.0);
        let next = legs.partition_point(|leg| leg.time <= time);
        let from = &legs[next.saturating_sub(1)];
        let here = from.target.state(moment);
        let Some(to) = legs.get(next).filter(|to| to.target != from.target) else { return here };
        let there = to.target.state(moment);
        // In a zoom it moves as the width does, so that the subject of the close view stays in sight.
        let zoom = from.width.zip(to.width).map_or(0.0, |(from, to)| (to / from).ln());
        let share = |time| match smoothstep(from.time, to.time, time) {
            share if zoom == 0.0 => share,
            share => (zoom * share).exp_m1() / zoom.exp_m1(),
        };
        let instant = 1e-6 * (to.time - from.time);
        let pace = (share(time + instant) - share(time)) / instant;
        let velocity = here.velocity.lerp(&there.velocity, share(time))
            + (there.position - here.position) * pace;
        State { time, position: here.position.lerp(&there.position, share(time)), velocity }
    }
}

impl Target {
    fn named(name: &str, source: &Source, bodies: &Bodies) -> Result<Self, SourceError> {
        let (names, entries) = (names(bodies), &source.outline.names);
        let fault = |problem: String| SourceError::key("camera.follow", problem);
        let is_meant = |known: &String| known.to_lowercase() == name.to_lowercase();
        let by_id = || bodies.ids().binary_search(&name.parse().ok()?).ok();
        if let Some(index) = names.iter().position(is_meant).or_else(by_id) {
            return Ok(Self::Mean(vec![bodies.ids()[index]]));
        }
        let (all, is_entry) = (0..bodies.len(), entries.iter().flatten().any(is_meant));
        let number = name.strip_prefix("galaxy").and_then(|number| number.trim().parse().ok());
        let members: Vec<usize> = match (name, is_entry, number) {
            ("mass", ..) => return Ok(Self::Mean(Vec::new())),
            ("centre", ..) => {
                // Among several galaxies the densest place would leap from one to another.
                let is_one = || galaxies(bodies).iter().all(|&galaxy| galaxy == 0);
                if source.outline.cluster_reach.is_some() || (bodies.len() > FEW && is_one()) {
                    let ids = bodies.ids().iter().step_by(bodies.len() / SEARCHED + 1);
                    return Ok(Self::Peak(ids.copied().collect()));
                }
                all.collect()
            }
            (_, true, _) => {
                let meant =
                    Vec::from_iter(entries.iter().map(|it| it.as_ref().is_some_and(is_meant)));
                let is_member =
                    |&index: &usize| meant.get(usize::from(bodies.groups()[index])) == Some(&true);
                if !all.clone().any(|index| is_member(&index)) {
                    return Err(fault(format!("none of `{name}` is shown; see `look.species`")));
                }
                all.filter(is_member).collect()
            }
            (.., Some(number)) => {
                let origins = galaxies(bodies);
                let count = origins.iter().max().map_or(0, |last| last + 1);
                if !(1..=count).contains(&number) {
                    return Err(fault(format!("the galaxies are numbered from 1 to {count}")));
                }
                all.filter(|&index| origins[index] + 1 == number).collect()
            }
            _ => {
                let known = names.iter().chain(entries.iter().flatten());
                let known = known.map(String::as_str).chain(["mass", "centre"]);
                return Err(fault(match nearest_name(name, known) {
                    Some(nearest) => {
                        format!("nothing is named `{name}`; did you mean `{nearest}`?")
                    }
                    None => format!(
                        "nothing is named `{name}`; give a name from the scene, a visible body's id, `mass`, `centre`, or one such as `galaxy 1`"
                    ),
                }));
            }
        };
        let middle = median_point(gather(bodies.positions(), &members).span().iter());
        let distance = |&index: &usize| (bodies.positions().at(index) - middle).norm();
        let reach = quantile(&mut Vec::from_iter(members.iter().map(distance)), CORE);
        let core = members.iter().filter(|index| distance(index) <= reach);
        Ok(Self::Mean(core.map(|&index| bodies.ids()[index]).collect()))
    }

    /// Once its bodies are all gone, it is the centre of mass.
    fn state(&self, moment: &Moment) -> State {
        let (time, bodies) = (moment.time, &moment.bodies);
        let ids = match self {
            &Self::Point(position) => return State { time, position, velocity: Vector3::zeros() },
            Self::Mean(ids) | Self::Peak(ids) => ids,
        };
        let found =
            Vec::from_iter(ids.iter().filter_map(|&id| Some(moment.state(moment.find(id, 0)?))));
        if found.is_empty() {
            let velocity = bodies.centre_of_mass_velocity();
            return State { time, position: bodies.centre_of_mass(), velocity };
        }
        let weights = match self {
            Self::Peak(_) => peak_weights(&Vec::from_iter(found.iter().map(|it| it.position))),
            _ => vec![(found.len() as f64).recip(); found.len()],
        };
        let mean = |part: fn(&State) -> Vector3<f64>| {
            found.iter().zip(&weights).map(|(state, &weight)| part(state) * weight).sum()
        };
        State { time, position: mean(|it| it.position), velocity: mean(|it| it.velocity) }
    }
}
