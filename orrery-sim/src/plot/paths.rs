//! Pictures of where a few bodies have been.

use std::f64::consts::PI;

use super::{
    figure::{Colour, Panel, Pen, Scale, Style, View, shortened},
    measure::{COORDINATES, Kind, SheetUnits},
    table::Table,
};
use crate::{
    Vector3,
    elements::{Elements, Orbit, Phase},
};

const CONIC_POINTS: i32 = 180;
/// The cosine of the turn between two steps beyond which outputs are too far apart to join.
const SHARP_TURN: f64 = 0.95;

struct Path {
    colour: Colour,
    trail: Vec<Vector3<f64>>,
    /// The osculating orbit at the end.
    conic: Vec<Vector3<f64>>,
}

/// The paths of the followed bodies and the places of the others, in the sheet's units.
pub struct Paths<'a> {
    paths: Vec<Path>,
    others: Path,
    /// The body that all is seen from, if there is one.
    origin: Option<String>,
    units: &'a SheetUnits,
}

impl<'a> Paths<'a> {
    /// The paths in the `followed` tables; relative to the first, if they are to be `centred` on it.
    /// Each of the `orbits` comes with its focus.
    pub fn new(
        followed: &[Table],
        others: &Table,
        orbits: Vec<Option<(Elements, Vector3<f64>)>>,
        is_centred: bool,
        units: &'a SheetUnits,
    ) -> Self {
        let length = units.unit(Kind::Length).1;
        let places = |table: &Table| {
            let [x, y, z] = COORDINATES.map(|measure| table.column(measure));
            Vec::from_iter((0..x.len()).map(|i| Vector3::new(x[i], y[i], z[i]) / length))
        };
        let origins = if is_centred { places(&followed[0]) } else { Vec::new() };
        let path = |(table, orbit): (&Table, Option<(Elements, Vector3<f64>)>)| {
            let mut trail = places(table);
            trail.iter_mut().zip(&origins).for_each(|(at, origin)| *at -= origin);
            let conic =
                orbit.iter().flat_map(|(orbit, focus)| outline(orbit).map(move |at| at + focus));
            let conic = conic.map(|at| at / length).collect();
            Path { colour: table.colour, trail, conic }
        };
        let origin = origins.last().copied().unwrap_or_default();
        let trail = places(others).into_iter().map(|at| at - origin).collect();
        Self {
            paths: followed.iter().zip(orbits).map(path).collect(),
            others: Path { colour: others.colour, trail, conic: Vec::new() },
            origin: is_centred.then(|| shortened(&followed[0].of[0], 24)),
            units,
        }
    }

    /// The view from above; a closer one, if the system has an inner part; and one from the side.
    pub fn panels(&self) -> Vec<Panel> {
        let above = self.view([0, 1]);
        let mut panels = vec![self.panel("Orbits", [0, 1], above)];
        let widest = above.half_size[0].max(above.half_size[1]);
        if let Some(inner) = self.inner_view().filter(|inner| inner.half_size[0] < 0.45 * widest) {
            panels.push(self.panel("The inner part", [0, 1], inner));
        }
        let side = self.view([0, 2]);
        if side.half_size[1] > 1e-9 * widest {
            panels.push(self.panel("From the side", [0, 2], side));
        }
        panels
    }

    /// All the paths, the orbits that are not much larger, and nearly all the other bodies.
    fn view(&self, axes: [usize; 2]) -> View {
        let flat = move |at: &Vector3<f64>| axes.map(|axis| at[axis]);
        let View { centre, half_size } =
            View::around(self.others.trail.iter().map(flat), 0.01, 1.0);
        let corners = [-1.0, 1.0].map(|side| [0, 1].map(|i| centre[i] + side * half_size[i]));
        let corners = corners.into_iter().filter(|_| !self.others.trail.is_empty());
        let trails = self.paths.iter().flat_map(|path| &path.trail);
        let reach = 3.0 * trails.clone().map(Vector3::norm).fold(0.0, f64::max);
        let conics = self.paths.iter().flat_map(|path| &path.conic).filter(|at| at.norm() < reach);
        View::around(trails.chain(conics).map(flat).chain(corners), 0.0, 1.1)
    }

    /// The room that the inner half of the bodies take for half of the time.
    fn inner_view(&self) -> Option<View> {
        let median = |mut values: Vec<f64>| {
            values.retain(|value| value.is_finite());
            let middle = values.len().checked_sub(1)? / 2;
            Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
        };
        let usual = |path: &Path| median(path.trail.iter().map(Vector3::norm).collect());
        let radius = median(self.paths.iter().filter_map(usual).collect()).filter(|&r| r > 0.0)?;
        let margin = if self.origin.is_some() { 1.3 } else { 2.0 };
        Some(View { centre: [0.0; 2], half_size: [margin * radius; 2] })
    }

    fn panel(&self, title: &str, axes: [usize; 2], view: View) -> Panel {
        let [x, y] = axes.map(|axis| self.units.axis(COORDINATES[axis], Scale::Linear));
        let mut panel = Panel::new(title, x, y).showing(view, None);
        let flat =
            |points: &[Vector3<f64>]| points.iter().map(|at| axes.map(|axis| at[axis])).collect();
        let size = if self.others.trail.len() > 2000 { 1.7 } else { 2.6 };
        panel.add(Pen::dots(self.others.colour, size), flat(&self.others.trail));
        // A planet is listed before its moons, and is drawn over them.
        for Path { colour, trail, conic } in self.paths.iter().rev() {
            let line = Pen { width: 1.2, ..Pen::line(*colour, Style::Solid) };
            let dots = Pen::dots(*colour, if trail.len() > 2000 { 1.2 } else { 2.2 });
            panel.add(line.faded(if trail.len() > 1 { 0.65 } else { 0.2 }), flat(conic));
            panel.add(if is_smooth(trail) { line } else { dots }.faded(0.2), flat(trail));
        }
        for Path { colour, trail, .. } in self.paths.iter().rev() {
            let now = &trail[trail.len() - 1..];
            panel.add(Pen::dots([255; 3], 11.0), flat(now));
            panel.add(Pen::dots(*colour, 8.0), flat(now));
        }
        self.origin.iter().for_each(|name| panel.note(&format!("relative to {name}")));
        panel
    }
}

/// Whether the outputs are close enough for a line through them to be the path.
fn is_smooth(trail: &[Vector3<f64>]) -> bool {
    let turns =
        trail.array_windows().map(|[a, b, c]| (b - a).normalize().dot(&(c - b).normalize()));
    4 * turns.filter(|&cosine| cosine < SHARP_TURN).count() < trail.len()
}

/// Points along the whole of an orbit, closest together at its two ends.
fn outline(elements: &Elements) -> impl Iterator<Item = Vector3<f64>> {
    let (orbit, gm, e) = (elements.orbit(), elements.gm(), elements.eccentricity());
    (-CONIC_POINTS..=CONIC_POINTS).filter_map(move |step| {
        let angle = PI * f64::from(step) / f64::from(CONIC_POINTS);
        let phase = match e < 1.0 {
            true => Phase::MeanAnomaly(angle - e * angle.sin()),
            false => Phase::TrueAnomaly(angle),
        };
        Some(Orbit { phase, ..orbit }.elements(gm).ok()?.state().0)
    })
}
