//! The sheet of a few bodies, or of a star and all that orbits it.

use super::{
    Draft, Source,
    elements::{AXIS, ECCENTRICITY, INCLINATION, distributions, histories, keeps_its_orbit},
    figure::{Colour, MUTED, Scale, Style, colour, shortened},
    measure::{COORDINATES, Kind, Measure, TIME},
    paths::Paths,
    table::{Chart, Table},
};
use crate::{
    Vector3,
    analysis::{Circled, name_of},
    elements::{self, Elements, Frame},
    io::Snapshot,
};

const DISTANCE: Measure = Measure("distance", "distance", Kind::Length);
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

    /// Takes the orbit of the body at `index` about what it has `circled`, if that is not the primary.
    fn refer(&mut self, index: usize, circled: Option<&Circled>, places: &[Option<usize>]) {
        let Snapshot { header, bodies, .. } = self.snapshot;
        if let (Some(circled), Some(units), Some(orbit)) =
            (circled, header.units, self.orbits.get_mut(index))
        {
            *orbit = circled.orbit(bodies, index, places, units.g());
        }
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

pub fn add(draft: &mut Draft, source: &Source<'_>, frame: Frame) {
    let (first, last, subject) = (&source.first.bodies, &source.last, &source.subject);
    let ids = Vec::from_iter(subject.followed.iter().map(|&index| first.ids()[index]));
    let hue = |place: usize| match subject.is_keplerian {
        true => place.checked_sub(1).map_or(STAR, colour),
        false => colour(place),
    };
    let table = |(place, &index)| Table::new("orbits", name_of(first, index), hue(place));
    let mut followed = Vec::from_iter(subject.followed.iter().enumerate().map(table));
    let mut places = Vec::from_iter(subject.followed.iter().copied().map(Some));
    let circled_by = |snapshot: &Snapshot, index, places: &[Option<usize>], frame| {
        Circled::by(&snapshot.bodies, index, places, frame, snapshot.header.units?.g())
    };
    // What a body orbits is settled at the start, so that its elements do not jump.
    let circled = subject.followed.iter().map(|&it| circled_by(&source.first, it, &places, frame));
    let circled = Vec::from_iter(circled);
    source.for_each(|_, snapshot, _| {
        // Mergers and removals move the bodies that are left.
        let now = snapshot.bodies.ids();
        for (place, id) in places.iter_mut().zip(&ids) {
            if place.is_some_and(|index| now.get(index) != Some(id)) {
                *place = now.iter().position(|other| other == id);
            }
        }
        let mut moment = Moment::new(snapshot, places[0], frame);
        for (place, circled) in places.iter().zip(&circled) {
            place.iter().for_each(|&index| moment.refer(index, circled.as_ref(), &places));
        }
        followed.iter_mut().zip(&places).for_each(|(table, &index)| table.push(moment.row(index)));
    });

    let mut moment = Moment::new(last, places[0], frame);
    let mut others = Table::new("other bodies", "", MUTED);
    others.of.clear();
    for index in (0..last.bodies.len()).filter(|&index| !places.contains(&Some(index))) {
        moment.refer(index, circled_by(last, index, &places, frame).as_ref(), &places);
        others.of.push(name_of(&last.bodies, index));
        others.push(moment.row(Some(index)));
    }
    for (table, circled) in followed.iter().zip(&circled) {
        let hosts = circled.as_ref().map(|hosts| hosts.name(|place| followed[place].of[0].clone()));
        let about = hosts.map_or(String::new(), |hosts| format!(", about {hosts}"));
        draft.figure.legend.push((format!("{}{about}", table.of[0]), table.colour));
    }
    if !others.of.is_empty() {
        draft.figure.legend.push((format!("{} more", others.of.len()), others.colour));
    }

    let is_centred = subject.is_keplerian && first.len() > 1 && places[0].is_some();
    let about_primary = Moment::new(last, places[0].filter(|_| is_centred), Frame::Heliocentric);
    let conics = places.iter().map(|&index| {
        let (index, origin) = (index?, about_primary.position(about_primary.primary));
        let plain = (*about_primary.orbits.get(index)?)?;
        let Some(hosts) = circled_by(last, index, &places, Frame::Heliocentric) else {
            return Some((plain, Vector3::zeros()));
        };
        let orbit = hosts.orbit(&last.bodies, index, &places, last.header.units?.g())?;
        Some((orbit, hosts.centre(&last.bodies, &places).position - origin))
    });
    let paths = Paths::new(&followed, &others, conics.collect(), is_centred, &draft.units);
    let mut top = paths.panels();
    let about = match frame {
        Frame::Heliocentric => format!("about {}", shortened(&followed[0].of[0], 24)),
        Frame::Barycentric => "about the centre of mass".to_owned(),
        Frame::Jacobi => "Jacobi elements".to_owned(),
    };
    let about =
        if circled.iter().any(Option::is_some) { about + ", or as the legend says" } else { about };
    let mut rest = Vec::new();
    if source.is_run() {
        let title = format!("Distance from {}", shortened(&followed[0].of[0], 24));
        let distances =
            Chart::new(&draft.units, &title, (TIME, draft.span), (DISTANCE, Scale::Log));
        let distances = distances.lines(&followed[1..], DISTANCE, Style::Solid, "").panel;
        // Beside a swarm, a lone planet's fixed elements would show only the error of the run.
        let is_fixed = !others.of.is_empty() && followed[1..].iter().all(keeps_its_orbit);
        let cycle = last.header.units.and_then(|units| elements::secular_period(first, units.g()));
        let mut elements =
            if is_fixed { Vec::new() } else { histories(draft, &followed[1..], cycle, &about) };
        // The distances take a place that is free.
        if top.len() < 3 {
            top.push(distances);
        } else if elements.len() < 3 && !is_fixed {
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
}
