//! The panels that say whether a run can be trusted, from its `diagnostics.csv`.

use std::path::Path;

use serde::Deserialize;

use super::{
    Draft,
    figure::{Colour, Pen, Scale, Style},
    measure::{Kind, Measure, TIME},
    table::{Chart, Table},
};
use crate::{Bodies, Vector3};

const ENERGY_ERROR: Measure = Measure("energy_error", "relative error", Kind::Number);
const MOMENTUM: Measure = Measure("momentum_change", "relative change", Kind::Number);
const ANGULAR_MOMENTUM: Measure = Measure("angular_momentum_change", "", Kind::Number);
const VIRIAL_RATIO: Measure = Measure("virial_ratio", "K / |W|", Kind::Number);

/// A colour that no part or body has.
const SLATE: Colour = [62, 78, 112];

#[derive(Deserialize)]
struct Row {
    time: f64,
    energy_error: f64,
    momentum_x: f64,
    momentum_y: f64,
    momentum_z: f64,
    angular_momentum_x: f64,
    angular_momentum_y: f64,
    angular_momentum_z: f64,
    virial_ratio: f64,
}

impl Row {
    fn momenta(&self) -> [Vector3<f64>; 2] {
        let linear = [self.momentum_x, self.momentum_y, self.momentum_z];
        [linear, [self.angular_momentum_x, self.angular_momentum_y, self.angular_momentum_z]]
            .map(Into::into)
    }
}

/// Adds the panels for the table at `path`. A change of momentum is set against the sum of the
/// bodies' own, at the larger of the run's two `ends`, since the total is often zero.
pub fn add(draft: &mut Draft, path: &Path, ends: [&Bodies; 2], has_fields: bool) {
    let rows = match read(path) {
        Ok(rows) => rows,
        Err(error) => {
            let path = path.display();
            return draft.notices.push(format!("{path}: {error}; conservation is left out"));
        }
    };
    let sizes = |bodies: &Bodies| {
        bodies.iter().fold([0.0; 2], |[linear, angular], body| {
            let momentum = body.mass * body.velocity.norm();
            [linear + momentum, angular + momentum * body.position.norm()]
        })
    };
    let ([first, last], mut table) = (ends.map(sizes), Table::new("conservation", "all", SLATE));
    for row in &rows {
        let change =
            |i: usize| (row.momenta()[i] - rows[0].momenta()[i]).norm() / first[i].max(last[i]);
        table.push([
            (TIME, row.time),
            (ENERGY_ERROR, row.energy_error),
            (MOMENTUM, change(0)),
            (ANGULAR_MOMENTUM, change(1)),
            (VIRIAL_RATIO, if row.virial_ratio > 0.0 { row.virial_ratio } else { f64::NAN }),
        ]);
    }
    let chart = |title, y| Chart::new(&draft.units, title, (TIME, draft.span), y);
    let dark = Pen::line(table.colour, Style::Solid);
    let light = dark.faded(0.6);
    let charts = [
        chart("Energy error", (ENERGY_ERROR, Scale::Decades)).with(&table, ENERGY_ERROR, dark, ""),
        chart("Momentum", (MOMENTUM, Scale::Decades)).with(&table, MOMENTUM, light, "linear").with(
            &table,
            ANGULAR_MOMENTUM,
            dark,
            "angular",
        ),
        chart("Virial ratio", (VIRIAL_RATIO, Scale::Including([0.47, 0.53]))).with(
            &table,
            VIRIAL_RATIO,
            dark,
            "",
        ),
    ];
    let [energy, mut momentum, mut virial] = charts.map(|chart| chart.panel);
    if has_fields {
        momentum.note("not conserved in a field");
        virial.note("of the bodies' own gravity, without the field's");
    }
    let section = vec![energy, momentum, virial];
    // Below the pictures.
    draft.figure.sections.insert(1, section);
    draft.tables.push(table);
}

fn read(path: &Path) -> csv::Result<Vec<Row>> {
    let text = std::fs::read(path)?;
    // A run that is going on may be in the middle of a line.
    let whole = text.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    csv::Reader::from_reader(&text[..whole]).deserialize().collect()
}
