//! The numbers behind a sheet, which its panels draw and its CSV file holds.

use std::io::{Result, Write};

use super::{
    figure::{Colour, INK, Panel, Pen, Scale, Style},
    measure::{Measure, SheetUnits},
};
use crate::io::protect;

/// How the first line of the CSV file starts.
pub const FIRST_HEADINGS: &str = "table,of,";

/// Columns of numbers in the file's units. NaN stands for no value.
pub struct Table {
    name: &'static str,
    /// What the rows describe: one name for all, or one for each.
    pub of: Vec<String>,
    pub colour: Colour,
    columns: Vec<(Measure, Vec<f64>)>,
}

impl Table {
    pub fn new(name: &'static str, of: impl ToString, colour: Colour) -> Self {
        Self { name, of: vec![of.to_string()], colour, columns: Vec::new() }
    }

    /// Adds a row, which must have the measures of the first.
    pub fn push(&mut self, row: impl IntoIterator<Item = (Measure, f64)>) {
        for (index, (measure, value)) in row.into_iter().enumerate() {
            if index == self.columns.len() {
                self.columns.push((measure, Vec::new()));
            }
            self.columns[index].1.push(value);
        }
    }

    /// The values of `measure`; none if the table lacks it.
    pub fn column(&self, measure: Measure) -> &[f64] {
        self.columns.iter().find(|(own, _)| own.0 == measure.0).map_or(&[], |(_, values)| values)
    }

    /// One measure against another, in the sheet's `units`.
    pub fn points(&self, [x, y]: [Measure; 2], units: &SheetUnits) -> Vec<[f64; 2]> {
        let [width, height] = [x, y].map(|measure| units.unit(measure.2).1);
        self.column(x).iter().zip(self.column(y)).map(|(x, y)| [x / width, y / height]).collect()
    }
}

/// A panel that is filled from tables.
pub struct Chart<'a> {
    units: &'a SheetUnits,
    x: Measure,
    pub panel: Panel,
}

impl<'a> Chart<'a> {
    pub fn new(
        units: &'a SheetUnits,
        title: &str,
        x: (Measure, Scale),
        y: (Measure, Scale),
    ) -> Self {
        Self { units, x: x.0, panel: Panel::new(title, units.axis(x.0, x.1), units.axis(y.0, y.1)) }
    }

    /// Draws `y` of each table in that table's colour, and explains the `style` as `meaning`.
    pub fn lines<'t>(
        mut self,
        tables: impl IntoIterator<Item = &'t Table>,
        y: Measure,
        style: Style,
        meaning: &str,
    ) -> Self {
        for table in tables {
            if self.panel.add(Pen::line(table.colour, style), table.points([self.x, y], self.units))
            {
                self.panel.explain(meaning, Pen::line(INK, style));
            }
        }
        self
    }

    /// Draws `y` of one table with a `pen` of its own, and explains that as `meaning`.
    pub fn with(mut self, table: &Table, y: Measure, pen: Pen, meaning: &str) -> Self {
        if self.panel.add(pen, table.points([self.x, y], self.units)) {
            self.panel.explain(meaning, pen);
        }
        self
    }
}

/// Writes all the `tables` as one, with a column for each measure that any has.
pub fn write_csv(tables: &[Table], units: &SheetUnits, out: &mut impl Write) -> Result<()> {
    let mut measures = Vec::<Measure>::new();
    for (measure, values) in tables.iter().flat_map(|table| &table.columns) {
        if !measures.iter().any(|other| other.0 == measure.0) && values.iter().any(|v| !v.is_nan())
        {
            measures.push(*measure);
        }
    }
    let headings =
        measures.iter().map(|&Measure(name, _, kind)| match units.unit(kind).0.as_str() {
            "" => name.to_owned(),
            unit => format!("{name} [{unit}]"),
        });
    writeln!(out, "{FIRST_HEADINGS}{}", Vec::from_iter(headings).join(","))?;
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let mut cells = Vec::new();
    for table in tables {
        let columns =
            Vec::from_iter(measures.iter().map(|&m| (table.column(m), units.unit(m.2).1)));
        let names = Vec::from_iter(table.of.iter().map(|name| protect(name)));
        let rows = table.columns.first().map_or(0, |(_, values)| values.len());
        for (row, name) in (0..rows).zip(names.iter().cycle()) {
            let cell = |(values, unit): &(&[f64], f64)| values.get(row).map(|value| value / unit);
            cells.clear();
            cells.extend(columns.iter().map(|column| cell(column).filter(|value| !value.is_nan())));
            csv.serialize((table.name, name, &cells))?;
        }
    }
    csv.flush()
}
