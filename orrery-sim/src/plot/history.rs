//! The sheet of a run of many bodies.

use super::{
    Draft, Source,
    collapse::Collapse,
    figure::{Pen, Scale, Style, colour},
    measure::{COORDINATES, Kind, Measure, TIME},
    pictures::Picture,
    profiles::{AXIS_RATIOS, BAR, BAR_NOISE, FROM_ZERO, Profiles},
    table::{Chart, Table},
};
use crate::{Vector3, analysis::Population, io::Snapshot};

const RADII: [(f64, Measure); 5] = [
    (0.1, Measure("r10", "10%", Kind::Length)),
    (0.25, Measure("r25", "25%", Kind::Length)),
    (0.5, Measure("r50", "50%", Kind::Length)),
    (0.75, Measure("r75", "75%", Kind::Length)),
    (0.9, Measure("r90", "90%", Kind::Length)),
];
const SEPARATION: Measure = Measure("separation", "distance", Kind::Length);
const BOUND_MASS: Measure = Measure("bound_mass", "", Kind::Mass);
const BOUND_SHARE: Measure = Measure("bound_share", "share of the starting mass", Kind::Number);
const DISC_RADIUS: Measure = Measure("disc_half_mass_radius", "", Kind::Length);
const HEIGHT: Measure = Measure("disc_half_mass_height", "half-mass height", Kind::Length);
const BAR_ANGLE: Measure = Measure("bar_angle", "", Kind::Angle);

/// The most steps between the outputs at which the bound mass is found, each at the cost of several
/// evaluations of the forces.
const BOUND_STEPS: usize = 16;

pub fn add(draft: &mut Draft, source: &Source<'_>) {
    let Source { first, last, subject, .. } = source;
    let start = Profiles::of(first, subject, None);
    let end = Profiles::of(last, subject, Some(&start));
    let tables = |name| {
        let parts = start.populations.iter().enumerate();
        Vec::from_iter(
            parts.map(|(index, (part, ..))| Table::new(name, subject.name(*part), colour(index))),
        )
    };
    let (mut radii, mut bound) = (tables("radii"), tables("bound mass"));
    let masses =
        Vec::from_iter(start.populations.iter().map(|(part, ..)| part.mass(&first.bodies)));
    let final_index = source.span.len() - 1;
    let (stride, mut failure) = (final_index.div_ceil(BOUND_STEPS), None);
    let mut collapse = Collapse::of(source);
    source.for_each(|index, snapshot, binaries| {
        let (time, mut origin) = (snapshot.header.time.unwrap_or(f64::NAN), None);
        collapse.iter_mut().for_each(|core| core.push(snapshot, binaries));
        for (table, &(part, _, is_disc)) in radii.iter_mut().zip(&start.populations) {
            let Some(population) = subject.population(&snapshot.bodies, part) else { continue };
            let centre = Vector3::from(population.centre().position);
            let separation = (centre - *origin.get_or_insert(centre)).norm();
            table.push(
                [(TIME, time), (SEPARATION, separation)]
                    .into_iter()
                    .chain(row(&population, is_disc)),
            );
        }
        if (index % stride == 0 || index == final_index)
            && let Some(held) = subject.bound(snapshot)
        {
            match held {
                Ok(held) => {
                    for ((table, (part, ..)), whole) in
                        bound.iter_mut().zip(&start.populations).zip(&masses)
                    {
                        let mass = part.mass(&held);
                        table.push([(TIME, time), (BOUND_MASS, mass), (BOUND_SHARE, mass / whole)]);
                    }
                }
                Err(error) => failure = Some(format!("bound mass is left out where {error}")),
            }
        }
    });
    draft.notices.extend(failure);

    let rotation = end.rotation(draft, last);
    let collapse = collapse.map_or_else(Vec::new, |core| core.finish(draft));
    let [density, dispersion, surface_density] = end.compared(draft, Some(&start));
    let units = &draft.units;
    let picture = |snapshot: &Snapshot, axes| {
        let time = units.text(snapshot.header.time.unwrap_or(0.0), Kind::Time);
        Picture::of(&snapshot.bodies).along(axes, &format!(" at t = {time}"), units)
    };
    let chart = |title, y| Chart::new(units, title, (TIME, draft.span), y);
    let sizes = chart("Lagrangian radii", (Measure("", "radius", Kind::Length), Scale::Log));
    let sizes = match &radii[..] {
        [only] => {
            RADII.iter().zip([0.7, 0.45, 0.0, 0.45, 0.7]).fold(sizes, |chart, ((_, y), fade)| {
                chart.with(only, *y, Pen::line(only.colour, Style::Solid).faded(fade), "")
            })
        }
        _ => [(0, Style::Dotted), (2, Style::Solid), (4, Style::Dashed)]
            .into_iter()
            .fold(sizes, |chart, (i, style)| chart.lines(&radii, RADII[i].1, style, RADII[i].1.1)),
    };
    let is_apart = |table: &&Table| {
        let mut rows = table.column(SEPARATION).iter().zip(table.column(RADII[2].1));
        rows.any(|(separation, size)| separation > size)
    };
    let third = match (Vec::from_iter(radii.iter().filter(is_apart)), radii.first()) {
        (apart, Some(origin)) if !apart.is_empty() => {
            let title = format!("Distance from the {}", origin.of[0]);
            Chart::new(units, &title, (TIME, draft.span), (SEPARATION, FROM_ZERO)).lines(
                apart,
                SEPARATION,
                Style::Solid,
                "",
            )
        }
        _ => chart("Shape at the half-mass radius", (AXIS_RATIOS[0], Scale::Including([0.0, 1.0])))
            .lines(&radii, AXIS_RATIOS[0], Style::Solid, "b/a")
            .lines(&radii, AXIS_RATIOS[1], Style::Dashed, "c/a"),
    };
    let charts = [
        chart("Bound mass", (BOUND_SHARE, Scale::Including([0.9, 1.0]))).lines(
            &bound,
            BOUND_SHARE,
            Style::Solid,
            "",
        ),
        chart("Disc thickness", (HEIGHT, FROM_ZERO)).lines(&radii, HEIGHT, Style::Solid, ""),
        chart("Bar strength", (BAR, Scale::Including([0.0, 0.2])))
            .lines(&radii, BAR, Style::Solid, "m = 2")
            .lines(&radii, BAR_NOISE, Style::Dotted, "noise"),
    ];
    let [mut held, height, bar] = charts.map(|chart| chart.panel);
    let mut sizes = sizes.panel;
    if radii.len() == 1 {
        sizes.note("holding 10, 25, 50, 75 and 90% of the mass");
    } else {
        held.note("by the part's own system; merged ones bind together");
    }
    let sections = [
        vec![picture(first, [0, 1]), picture(last, [0, 1]), picture(last, [0, 2])],
        vec![sizes, held, third.panel],
        collapse,
        vec![density, dispersion, rotation],
        vec![surface_density, height, bar],
    ];
    draft.figure.sections.extend(sections);
    let profiles = start.into_tables().chain(end.into_tables());
    draft.tables.splice(..0, radii.into_iter().chain(bound).chain(profiles));
}

fn row(population: &Population, is_disc: bool) -> Vec<(Measure, f64)> {
    let mut row = Vec::from_iter(COORDINATES.into_iter().zip(population.centre().position));
    row.extend(RADII.map(|(share, measure)| (measure, population.lagrangian_radius(share))));
    let shape = population.shape(population.lagrangian_radius(0.5));
    row.extend(AXIS_RATIOS.into_iter().zip(shape.map_or([f64::NAN; 2], |shape| shape.axis_ratios)));
    if is_disc {
        let disc = population.disc();
        let bar = disc.bar();
        row.extend([(DISC_RADIUS, disc.lagrangian_radius(0.5)), (HEIGHT, disc.half_mass_height())]);
        row.extend([
            (BAR, bar.strength),
            (BAR_NOISE, bar.noise),
            (BAR_ANGLE, bar.angle.to_degrees()),
        ]);
    }
    row
}
