//! Panels of lines, dots and maps, laid out on a page and written as SVG or PNG. It knows no physics.

mod axis;
mod font;
mod map;
mod mark;
mod panel;
mod png;
mod svg;
mod thin;

use std::collections::HashSet;

pub use axis::{Axis, Scale, short};
pub use font::shortened;
pub use map::Map;
pub use mark::{Colour, INK, MUTED, Pen, Style, colour};
pub use panel::{Panel, View};

use mark::{Anchor, Mark, Text};

/// What both formats name as the program that wrote them.
pub const SIGNATURE: &str = "Orrery sheet";

const COLUMNS: usize = 3;
const MARGIN: f64 = 24.0;
const WIDTH: f64 = COLUMNS as f64 * panel::CELL[0] + 2.0 * MARGIN;
const LEGEND_LINE: f64 = 24.0;

/// A page of panels.
#[derive(Default)]
pub struct Figure {
    pub title: String,
    pub subtitle: String,
    /// What the colours mean in every panel.
    pub legend: Vec<(String, Colour)>,
    /// Each starts a new row. Empty panels are left out, and their neighbours widen. One with lanes has a row to itself.
    pub sections: Vec<Vec<Panel>>,
}

/// A figure, laid out.
pub struct Page {
    size: [f64; 2],
    marks: Vec<Mark>,
}

impl Figure {
    /// The titles of the panels that have something to show, each once.
    pub fn titles(&self) -> Vec<&str> {
        let shown = self.sections.iter().flatten().filter(|panel| !panel.is_empty());
        let mut seen = HashSet::new();
        shown.map(|panel| panel.title.as_str()).filter(|title| seen.insert(*title)).collect()
    }

    /// Leaves the panels that the `wanted` titles name, in that order, and returns the titles that
    /// name only empty ones. Fails with one that names none, or if nothing would be left.
    pub fn keep<'a>(&mut self, wanted: &'a [impl AsRef<str>]) -> Result<Vec<&'a str>, &'a str> {
        let (mut kept, mut empty, shown) = (Vec::new(), Vec::new(), self.titles());
        let all = Vec::from_iter(self.sections.iter().flatten().map(|panel| panel.title.as_str()));
        for wanted in wanted.iter().map(AsRef::as_ref) {
            match named(&shown, wanted) {
                Some(found) => kept.extend(found),
                None if named(&all, wanted).is_some() => empty.push(wanted),
                None => return Err(wanted),
            }
        }
        if let ([], [first, ..]) = (&kept[..], &empty[..]) {
            return Err(first);
        }
        let rank = |panel: &Panel| kept.iter().position(|title| *title == panel.title);
        let panels = self.sections.drain(..).flatten().filter(|panel| rank(panel).is_some());
        let mut panels = Vec::from_iter(panels);
        panels.sort_by_key(rank);
        self.legend.retain(|(_, colour)| panels.iter().any(|panel| panel.has_colour(*colour)));
        self.sections.push(panels);
        Ok(empty)
    }

    pub fn lay_out(&self) -> Page {
        let left = MARGIN + 12.0;
        let title = Text::new(&font::shortened(&self.title, 70), [left, 52.0], 26.0, INK);
        let subtitle = Text::new(&self.subtitle, [left, 80.0], 15.0, MUTED);
        let mut marks = vec![Mark::Text(Text { is_bold: true, ..title }), Mark::Text(subtitle)];
        let (mut x, mut y) = (left, if self.legend.is_empty() { 84.0 } else { 110.0 });
        for (name, colour) in &self.legend {
            let name = font::shortened(name, 32);
            let width = 18.0 + font::width(&name, 14.0);
            if x + width > WIDTH - left {
                (x, y) = (left, y + LEGEND_LINE);
            }
            marks.push(Mark::Stroke(Pen::dots(*colour, 11.0), vec![vec![[x + 6.0, y - 5.0]]]));
            marks.push(Mark::Text(Text::new(&name, [x + 18.0, y], 14.0, INK)));
            x += width + 22.0;
        }
        y += 16.0;
        marks.push(Mark::Stroke(mark::RULE, vec![vec![[left, y], [WIDTH - left, y]]]));
        y += 8.0;
        for section in &self.sections {
            let panels = Vec::from_iter(section.iter().filter(|panel| !panel.is_empty()));
            let runs = panels.chunk_by(|one, next| !one.has_lanes() && !next.has_lanes());
            for row in runs.flat_map(|run| run.chunks(COLUMNS)) {
                let stretching = row.iter().filter(|panel| panel.can_widen()).count().max(1);
                let spare = (COLUMNS - row.len()) as f64 * panel::CELL[0] / stretching as f64;
                let mut x = MARGIN;
                for panel in row {
                    let width = panel::CELL[0] + if panel.can_widen() { spare } else { 0.0 };
                    panel.draw([x, y], width, &mut marks);
                    x += width;
                }
                y += row[0].height();
            }
        }
        Page { size: [WIDTH, (y + MARGIN).ceil()], marks }
    }
}

/// The `titles` that are the `wanted` one, or else that hold it or its singular; `None` if none does.
fn named(titles: &[&str], wanted: &str) -> Option<Vec<String>> {
    let words = wanted.trim().to_lowercase();
    let stems = ["ies", "es", "s"].into_iter().filter_map(|end| words.strip_suffix(end));
    let suiting = |suits: &dyn Fn(&str) -> bool| {
        let found = titles.iter().filter(|title| suits(&title.to_lowercase()));
        Some(Vec::from_iter(found.map(|title| (*title).to_owned()))).filter(|it| !it.is_empty())
    };
    let holding = |words: &str| suiting(&|title| title.contains(words));
    suiting(&|title| title == words)
        .or_else(|| holding(&words))
        .or_else(|| stems.filter(|stem| stem.len() > 2).find_map(holding))
}
