//! Maps of the bodies' surface density.

use super::{
    figure::{Map, Panel, Scale, View},
    measure::{COORDINATES, Kind, Measure, SheetUnits},
};
use crate::{
    Bodies, Species, Vector3,
    analysis::{Centre, Part},
};

/// The share of the bodies that may lie outside a picture on each side, before its margin is added.
const TRIMMED: f64 = 0.03;
const MARGIN: f64 = 1.6;
/// The bodies that set a picture's size.
const SAMPLE: usize = 20_000;

/// Some bodies to draw, and what to call them.
pub struct Picture<'a> {
    bodies: &'a Bodies,
    shown: Vec<usize>,
    name: &'static str,
}

impl<'a> Picture<'a> {
    /// The bodies that shine, since a halo would hide them; all, if hardly any do.
    pub fn of(bodies: &'a Bodies) -> Self {
        let shown =
            Vec::from_iter((0..bodies.len()).filter(|&i| bodies.species()[i] != Species::Halo));
        if shown.len() < bodies.len() && shown.len() > bodies.len() / 100 {
            return Self { bodies, shown, name: "All but the halo" };
        }
        Self { name: "All bodies", ..Self::of_disc(bodies, Part::All) }
    }

    pub fn of_disc(bodies: &'a Bodies, part: Part) -> Self {
        Self { bodies, shown: part.indices(bodies), name: "The disc" }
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
            2 * self.shown.iter().filter(|&&i| masses[i] > 0.0).count() > self.shown.len();
        // An odd stride takes both bodies of mirrored pairs.
        let sample = self.shown.iter().step_by((self.shown.len() / SAMPLE) | 1);
        let sample = sample.filter(|&&index| !has_mass || masses[index] > 0.0).map(place);
        let around = |up: usize| {
            View::around(sample.clone().map(move |at| [at[0], at[up]]), TRIMMED, MARGIN)
        };
        // The depth counts too, so that the views along y and along z have one scale.
        let mut view = around(1);
        view.half_size[1] = view.half_size[1].max(around(2).half_size[1]);
        let weight = |index: usize| if has_mass { masses[index] / mass } else { 1.0 };
        let unit = match (has_mass, units.symbol(Kind::Length).as_str()) {
            (true, "") => "mass per area".to_owned(),
            (true, _) => units.symbol(Kind::MassPer(2)),
            (false, "") => "bodies per area".to_owned(),
            (false, length) => format!("bodies/{length}²"),
        };
        let points = self.shown.iter().map(|index| {
            let [x, y, _] = place(index);
            ([x, y], weight(*index))
        });
        let map = Map::of(points, view, unit);
        let [x, y] = [x, y].map(|measure| units.axis(measure, Scale::Linear));
        Panel::new(format!("{}{suffix}", self.name), x, y).showing(view, Some(map))
    }
}
