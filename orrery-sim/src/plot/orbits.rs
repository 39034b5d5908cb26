//! The sheet of a few bodies, or of a star and all that orbits it.

use super::{
    Draft, Source,
    figure::{Colour, MUTED, Panel, Pen, Scale, Style, colour, shortened},
    measure::{COORDINATES, Kind, Measure, TIME},
    paths::Paths,
    profiles::FROM_ZERO,
    table::{Chart, Table},
};
use crate::{
    Vector3,
    analysis::name_of,
    elements::{self, Elements, Frame},
    io::{Error, Snapshot},
};

const DISTANCE: Measure = Measure("distance", "distance", Kind::Length);
const AXIS: Measure = Measure("semi_major_axis", "semi-major axis", Kind::Length);
const ECCENTRICITY: Measure = Measure("eccentricity", "eccentricity", Kind::Number);
const INCLINATION: Measure = Measure("inclination", "inclination", Kind::Angle);
const NODE: Measure = Measure("node", "", Kind::Angle);
const ARGUMENT: Measure = Measure("argument_of_pericentre", "", Kind::Angle);
const MEAN_ANOMALY: Measure = Measure("mean_anomaly", "", Kind::Angle);
const PERIOD: Measure = Measure("period", "period", Kind::Time);

const STAR: Colour = [248, 192, 40];

/// One output, seen from the primary.
struct Moment<'a> {
    snapshot: &'a Snapshot,
    primary: Option<usize>,
    orbits: Vec<Option<Elements>>,
}

impl<'a> Moment<'a> {
    fn new(snapshot: &'a Snapshot, primary: Option<usize>, frame: Frame) -> Self {
        let known = primary.zip(snapshot.header.units);
        let orbits = known
            .map(|(index, units)| elements::of_bodies(&snapshot.bodies, index, frame, units.g()));
        Self { snapshot, primary, orbits: orbits.unwrap_or_default() }
    }

    fn position(&self, index: Option<usize>) -> Vector3<f64> {
        index.map_or(Vector3::repeat(f64::NAN), |index| self.snapshot.bodies.positions().at(index))
    }

    /// The row of the body at `index`, which has no values if that body is gone.
    fn row(&self, index: Option<usize>) -> impl Iterator<Item = (Measure, f64)> {
        let position = self.position(index);
        let distance = (position - self.position(self.primary)).norm();
        let orbit = index.and_then(|index| *self.orbits.get(index)?);
        let values = orbit.map_or([f64::NAN; 7], |orbit| {
            let angles = [
                orbit.inclination(),
                orbit.node(),
                orbit.argument_of_pericentre(),
                orbit.mean_anomaly(),
            ];
            let [i, node, argument, mean] = angles.map(f64::to_degrees);
            let period = orbit.period().unwrap_or(f64::NAN);
            [orbit.semi_major_axis(), orbit.eccentricity(), i, node, argument, mean, period]
        });
        let measures = [AXIS, ECCENTRICITY, INCLINATION, NODE, ARGUMENT, MEAN_ANOMALY, PERIOD];
        let time = (TIME, self.snapshot.header.time.unwrap_or(f64::NAN));
        let place = COORDINATES.into_iter().zip([position.x, position.y, position.z]);
        [time]
            .into_iter()
            .chain(place)
            .chain([(DISTANCE, distance)])
            .chain(measures.into_iter().zip(values))
    }
}

pub fn add(draft: &mut Draft, source: &Source<'_>, frame: Frame) -> Result<(), Error> {
    let (first, last, subject) = (&source.first.bodies, &source.last, &source.subject);
    let ids = Vec::from_iter(subject.followed.iter().map(|&index| first.ids()[index]));
    let hue = |place: usize| match subject.is_keplerian {
        true => place.checked_sub(1).map_or(STAR, colour),
        false => colour(place),
    };
    let table = |(place, &index)| Table::new("orbits", name_of(first, index), hue(place));
    let mut followed = Vec::from_iter(subject.followed.iter().enumerate().map(table));
    let mut places = Vec::from_iter(subject.followed.iter().copied().map(Some));
    source.for_each(|_, snapshot| {
        // Mergers and removals move the bodies that are left.
        let now = snapshot.bodies.ids();
        for (place, id) in places.iter_mut().zip(&ids) {
            if place.is_some_and(|index| now.get(index) != Some(id)) {
                *place = now.iter().position(|other| other == id);
            }
        }
        let moment = Moment::new(snapshot, places[0], frame);
        followed.iter_mut().zip(&places).for_each(|(table, &index)| table.push(moment.row(index)));
    })?;

    let moment = Moment::new(last, places[0], frame);
    let mut others = Table::new("other bodies", "", MUTED);
    others.of.clear();
    for index in (0..last.bodies.len()).filter(|&index| !places.contains(&Some(index))) {
        others.of.push(name_of(&last.bodies, index));
        others.push(moment.row(Some(index)));
    }
    draft.figure.legend.extend(followed.iter().map(|table| (table.of[0].clone(), table.colour)));
    if !others.of.is_empty() {
        draft.figure.legend.push((format!("{} more", others.of.len()), others.colour));
    }

    let is_centred = subject.is_keplerian && first.len() > 1 && places[0].is_some();
    let about_primary = Moment::new(last, places[0].filter(|_| is_centred), Frame::Heliocentric);
    let conics = places.iter().map(|&index| *about_primary.orbits.get(index?)?);
    let paths = Paths::new(&followed, &others, conics.collect(), is_centred, &draft.units);
    let mut top = paths.panels();
    let about = format!("{frame:?} elements").to_lowercase();
    let mut rest = Vec::new();
    if source.is_run() {
        let title = format!("Distance from {}", shortened(&followed[0].of[0], 24));
        let distances =
            Chart::new(&draft.units, &title, (TIME, draft.span), (DISTANCE, Scale::Log));
        let distances = distances.lines(&followed[1..], DISTANCE, Style::Solid, "").panel;
        let mut elements = histories(draft, &followed[1..], &about);
        // The distances take a place that is free.
        if top.len() < 3 {
            top.push(distances);
        } else if elements.len() < 3 {
            elements.insert(0, distances);
        }
        rest.push(elements);
    }
    if !source.is_run() || (subject.is_keplerian && !others.of.is_empty()) {
        rest.push(distributions(draft, &followed, &others, &about));
    }
    if !source.is_run() && top.len() == 1 {
        top.extend(rest.drain(..).flatten());
    }
    draft.figure.sections.extend([top].into_iter().chain(rest));
    draft.tables.extend(followed.into_iter().chain([others]));
    Ok(())
}

/// The elements against time, while each body is bound.
fn histories(draft: &Draft, bodies: &[Table], about: &str) -> Vec<Panel> {
    let panel = |(title, measure, scale)| {
        let mut panel = Chart::new(&draft.units, title, (TIME, draft.span), (measure, scale)).panel;
        for table in bodies {
            let mut points = table.points([TIME, measure], &draft.units);
            let open = points.iter_mut().zip(table.column(AXIS)).filter(|(_, axis)| **axis < 0.0);
            open.for_each(|(point, _)| point[1] = f64::NAN);
            panel.add(Pen::line(table.colour, Style::Solid), points);
        }
        panel.note(about);
        panel
    };
    let all = [
        ("Semi-major axis", AXIS, Scale::Log),
        ("Eccentricity", ECCENTRICITY, if bodies.len() > 1 { FROM_ZERO } else { Scale::Linear }),
        ("Inclination", INCLINATION, Scale::Linear),
    ];
    let mut angles = bodies.iter().flat_map(|table| table.column(INCLINATION));
    let is_tilted = angles.any(|angle| angle.to_radians().sin() > 1e-12);
    all.into_iter().take(if is_tilted { 3 } else { 2 }).map(panel).collect()
}

/// The last elements of every body, against its semi-major axis.
fn distributions(draft: &Draft, followed: &[Table], others: &Table, about: &str) -> Vec<Panel> {
    let panel = |(title, measure)| {
        let dots = Pen::dots(others.colour, if others.of.len() > 2000 { 2.0 } else { 3.0 });
        let chart = Chart::new(&draft.units, title, (AXIS, Scale::Log), (measure, Scale::Linear));
        let mut panel = chart.with(others, measure, dots, "").panel;
        for table in followed {
            let now = table.points([AXIS, measure], &draft.units).pop();
            panel.add(Pen::dots(table.colour, 9.0), Vec::from_iter(now));
        }
        panel.note(about);
        panel
    };
    let all = [("Eccentricities", ECCENTRICITY), ("Inclinations", INCLINATION)];
    all.map(panel).into()
}
