//! Maps of the bodies' surface density.

use super::{
    figure::{Map, Panel, Scale, View},
    measure::{COORDINATES, Kind, Measure, SheetUnits},
};
use crate::{
    Bodies, Species, Vector3,
    analysis::{Centre, Part},
    io::Snapshot,
};

/// The share of the bodies that may lie outside a picture on each side, before its margin is added.
const TRIMMED: f64 = 0.03;
const MARGIN: f64 = 1.6;
/// The bodies that set a picture's size.
const SAMPLE: usize = 20_000;

/// The share of a periodic box's depth in a slice through it.
const SLICE: f64 = 0.2;

/// Some bodies to draw, and what to call them.
pub struct Picture<'a> {
    bodies: &'a Bodies,
    shown: Vec<usize>,
    name: &'static str,
    /// The lowest corner and the sides of the periodic box that they fill.
    period: Option<[Vector3<f64>; 2]>,
}

impl<'a> Picture<'a> {
    /// The bodies that shine, since a halo would hide them; all, if hardly any do.
    pub fn of(bodies: &'a Bodies) -> Self {
        let shown =
            Vec::from_iter((0..bodies.len()).filter(|&i| bodies.species()[i] != Species::Halo));
        if shown.len() < bodies.len() && shown.len() > bodies.len() / 100 {
            return Self { bodies, shown, name: "All but the halo", period: None };
        }
        Self { name: "All bodies", ..Self::of_disc(bodies, Part::All) }
    }

    pub fn of_disc(bodies: &'a Bodies, part: Part) -> Self {
        Self { bodies, shown: part.indices(bodies), name: "The disc", period: None }
    }

    /// A periodic box along each axis, and a slice through its middle along each.
    pub fn of_box(
        Snapshot { header, bodies, .. }: &Snapshot,
        units: &SheetUnits,
    ) -> [Vec<Panel>; 2] {
        let corner = |pick: fn(f64, f64) -> f64| {
            Vector3::from(
                bodies.positions().components().map(|all| all.iter().copied().fold(all[0], pick)),
            )
        };
        let low = corner(f64::min);
        let sides = header.box_size.map_or_else(|| corner(f64::max) - low, Vector3::from);
        let period = (sides.min() > 0.0).then_some([low, sides]);
        let row = |name, share: f64| {
            let panel = |axes: [usize; 2]| {
                let depth = 3 - axes[0] - axes[1];
                let (all, middle) =
                    (bodies.positions().components()[depth], low[depth] + 0.5 * sides[depth]);
                let is_shown = |&i: &usize| (all[i] - middle).abs() <= 0.5 * share * sides[depth];
                let shown = (0..bodies.len()).filter(is_shown).collect();
                Picture { bodies, shown, name, period }.along(axes, "", units)
            };
            [[0, 1], [0, 2], [1, 2]].map(panel).into()
        };
        [row("The box, repeated", 2.0), row("Its middle fifth", SLICE)]
    }

    /// The view along the third axis, where these two are across and up.
    pub fn along(&self, axes: [usize; 2], when: &str, units: &SheetUnits) -> Panel {
        self.draw(when, axes.map(|axis| COORDINATES[axis]), units, |at| {
            [at[axes[0]], at[axes[1]], at[3 - axes[0] - axes[1]]]
        })
    }

    /// The view down the third of a disc's `axes`.
    pub fn face_on(&self, centre: Centre, axes: [Vector3<f64>; 3], units: &SheetUnits) -> Panel {
        let names = ["x′", "y′"].map(|name| Measure("", name, Kind::Length));
        let centre = Vector3::from(centre.position);
        self.draw(", face on", names, units, |at| axes.map(|axis| axis.dot(&(at - centre))))
    }

    fn draw(
        &self,
        suffix: &str,
        [x, y]: [Measure; 2],
        units: &SheetUnits,
        project: impl Fn(Vector3<f64>) -> [f64; 3],
    ) -> Panel {
        let (masses, positions) = (self.bodies.masses(), self.bodies.positions());
        let (length, mass) = (units.unit(Kind::Length).1, units.unit(Kind::Mass).1);
        let place = |&index: &usize| project(positions.at(index)).map(|value| value / length);
        let has_mass =
            2 * self.shown.iter().filter(|&&i| masses[i] > 0.0).count() >= self.shown.len();
        // An odd stride takes both bodies of mirrored pairs.
        let sample = self.shown.iter().step_by((self.shown.len() / SAMPLE) | 1);
        let sample = sample.filter(|&&index| !has_mass || masses[index] > 0.0).map(place);
        let around = |up: usize| {
            View::around(sample.clone().map(move |at| [at[0], at[up]]), TRIMMED, MARGIN)
        };
        // The depth counts too, so that the views along y and along z have one scale.
        let mut view = around(1);
        view.half_size[1] = view.half_size[1].max(around(2).half_size[1]);
        let period = self.period.map(|all| all.map(|it| project(it).map(|value| value / length)));
        if let Some([low, sides]) = period {
            let half_size = [0.5 * sides[0], 0.5 * sides[1]];
            view = View { centre: [low[0] + half_size[0], low[1] + half_size[1]], half_size };
        }
        // The frame is wider than a cube, and shows the edges of the copies beside it.
        let copies = period.map_or(vec![0.0], |[_, sides]| vec![-sides[0], 0.0, sides[0]]);
        let weight = |index: usize| if has_mass { masses[index] / mass } else { 1.0 };
        let unit = match (has_mass, units.symbol(Kind::Length).as_str()) {
            (true, "") => "mass per area".to_owned(),
            (true, _) => units.symbol(Kind::MassPer(2)),
            (false, "") => "bodies per area".to_owned(),
            (false, length) => format!("bodies/{length}²"),
        };
        let points = self.shown.iter().flat_map(|index| {
            let ([x, y, _], weight) = (place(index), weight(*index));
            copies.iter().map(move |shift| ([x + shift, y], weight))
        });
        let map = Map::of(points, view, unit, period.is_some());
        let [x, y] = [x, y].map(|measure| units.axis(measure, Scale::Linear));
        Panel::new(format!("{}{suffix}", self.name), x, y).showing(view, Some(map))
    }
}
