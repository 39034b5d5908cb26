//! Panels of orbital elements.

use super::{
    Draft,
    figure::{Panel, Pen, Scale, Style},
    measure::{Kind, Measure, TIME},
    profiles::FROM_ZERO,
    table::{Chart, Table},
};

pub const AXIS: Measure = Measure("semi_major_axis", "semi-major axis", Kind::Length);
pub const ECCENTRICITY: Measure = Measure("eccentricity", "eccentricity", Kind::Number);
pub const INCLINATION: Measure = Measure("inclination", "inclination", Kind::Angle);

/// The crossings from which curves are a tangle, and the most curves that then get a lane each.
const TANGLE: usize = 100;
const MOST_LANES: usize = 10;
/// The fewest outputs that show whether a curve jumps about.
const FAIR_SAMPLE: usize = 20;
/// The fewest outputs in a cycle that tell it from a slower one, with a margin for its estimate.
const FEWEST_IN_A_CYCLE: f64 = 3.0;
/// The cycles that run together into a band, and those that a second panel then shows.
const CROWDED_CYCLES: f64 = 400.0;
const FIRST_CYCLES: f64 = 25.0;

const SPARSE: &str = "some elements change too fast for the outputs to follow, and are drawn as dots, in which any pattern may be false; run with a smaller `output.every`";

pub fn keeps_its_orbit(body: &Table) -> bool {
    let (axes, eccentricities) = (body.column(AXIS), body.column(ECCENTRICITY));
    axes.iter().all(|axis| (axis / axes[0] - 1.0).abs() < 1e-6)
        && eccentricities.iter().all(|e| (e - eccentricities[0]).abs() < 1e-6)
}

/// The elements against time, while each body is bound. Their shortest `cycle` may be known.
pub fn histories(
    draft: &mut Draft,
    bodies: &[Table],
    cycle: Option<f64>,
    about: &str,
) -> Vec<Panel> {
    let mut is_sparse = false;
    // Outputs that are about a whole number of cycles apart trace a smooth curve, and a false one.
    let skips_cycles = cycle.zip(bodies.first()).is_some_and(|(cycle, table)| {
        let times = table.column(TIME);
        let is_far = |[a, b]: &&[f64; 2]| FEWEST_IN_A_CYCLE * (b - a).abs() > cycle;
        2 * times.array_windows().filter(is_far).count() >= times.len()
    });
    let mut panel = |(title, measure, scale): (&str, Measure, Scale), window: Option<[f64; 2]>| {
        let span = window.map_or(draft.span, Scale::Fixed);
        let mut panel = Chart::new(&draft.units, title, (TIME, span), (measure, scale)).panel;
        let mut names = Vec::new();
        for table in bodies {
            let mut points = table.points([TIME, measure], &draft.units);
            let open = points.iter_mut().zip(table.column(AXIS)).filter(|(_, axis)| **axis < 0.0);
            open.for_each(|(point, _)| point[1] = f64::NAN);
            points.retain(|[time, _]| window.is_none_or(|[from, to]| (from..=to).contains(time)));
            let is_dotted = measure != AXIS && (skips_cycles || jumps_about(table.column(measure)));
            is_sparse |= is_dotted;
            let line = Pen::line(table.colour, Style::Solid);
            if panel.add(if is_dotted { Pen::dots(table.colour, 3.5) } else { line }, points) {
                names.push(table.of[0].clone());
            }
        }
        if names.len() <= MOST_LANES && crossings(bodies, measure) > TANGLE {
            panel.part_into_lanes(names);
        }
        panel.note(&format!("{about}{}", window.map_or("", |_| ", in the first cycles")));
        panel
    };
    let [axis, eccentricity, inclination] = [
        ("Semi-major axis", AXIS, Scale::Log),
        ("Eccentricity", ECCENTRICITY, if bodies.len() > 1 { FROM_ZERO } else { Scale::Linear }),
        ("Inclination", INCLINATION, Scale::Linear),
    ];
    let mut angles = bodies.iter().flat_map(|table| table.column(INCLINATION));
    let is_tilted = angles.any(|angle| angle.to_radians().sin() > 1e-12);
    let mut panels = vec![panel(axis, None), panel(eccentricity, None)];
    panels.extend(is_tilted.then(|| panel(inclination, None)));
    if let Some((cycle, table)) = cycle.zip(bodies.first()).filter(|_| !skips_cycles) {
        let window = first_cycles(table.column(TIME), cycle);
        let unit = draft.units.unit(Kind::Time).1;
        panels.extend(window.map(|ends| panel(eccentricity, Some(ends.map(|time| time / unit)))));
    }
    if is_sparse {
        let interval = |cycle: f64| draft.units.text(0.1 * cycle, Kind::Time);
        let hint = cycle.filter(|_| skips_cycles).map(|it| format!(", under {}", interval(it)));
        draft.notices.push(format!("{SPARSE}{}", hint.unwrap_or_default()));
    }
    panels
}

/// The earlier and the later end of the first cycles, if these `times` span too many to tell apart.
fn first_cycles(times: &[f64], cycle: f64) -> Option<[f64; 2]> {
    let (start, length) = (*times.first()?, times.last()? - times.first()?);
    let end = start + (FIRST_CYCLES * cycle).copysign(length);
    (length.abs() > CROWDED_CYCLES * cycle).then(|| [start.min(end), start.max(end)])
}

/// Whether one of the `values` says little about the next, and they range over a good part of their size.
fn jumps_about(values: &[f64]) -> bool {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps: f64 = values.array_windows().map(|[a, b]| (b - a).powi(2)).sum();
    let is_wide = (spread / values.len() as f64).sqrt() > f64::max(0.1 * mean, 5e-3);
    // The two are equal for a wave with six outputs to its period.
    values.len() >= FAIR_SAMPLE && is_wide && steps > spread
}

/// How often one body's curve of `measure` crosses another's.
fn crossings(bodies: &[Table], measure: Measure) -> usize {
    let between = |one: &Table, other: &Table| {
        let [one, other] = [one, other].map(|table| table.column(measure).array_windows());
        one.zip(other).filter(|([a, b], [c, d])| (a - c) * (b - d) < 0.0).count()
    };
    let pairs =
        bodies.iter().enumerate().flat_map(|(i, a)| bodies[..i].iter().map(move |b| (a, b)));
    pairs.map(|(one, other)| between(one, other)).sum()
}

/// The last elements of every body, against its semi-major axis.
pub fn distributions(draft: &Draft, followed: &[Table], others: &Table, about: &str) -> Vec<Panel> {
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
