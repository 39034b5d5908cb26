//! One pair of axes, and what is drawn in them.

use super::{
    Axis, Colour, INK, MUTED, Map, Pen, Scale, Style,
    axis::{Ruler, alike},
    font,
    mark::{Anchor, GRID, Mark, Point, RULE, Text},
    thin::{self, Frame},
};

/// The room that a panel takes, and the frame of its axes within that.
pub const CELL: [f64; 2] = [500.0, 420.0];
pub const FRAME: [f64; 2] = [404.0, 304.0];
const INSET: [f64; 2] = [76.0, 56.0];
/// The height of a lane, and the gap below it.
const LANE: [f64; 2] = [104.0, 14.0];

type Series = (Pen, Vec<Point>);

/// The least that a panel with equal scales shows.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub centre: Point,
    pub half_size: [f64; 2],
}

pub struct Panel {
    pub(super) title: String,
    axes: [Axis; 2],
    series: Vec<Series>,
    /// The name of each series, if each has a frame of its own.
    lanes: Vec<String>,
    key: Vec<(String, Pen)>,
    note: String,
    view: Option<View>,
    map: Option<Map>,
}

impl View {
    /// The box about all but the outermost `trimmed` share of the `points` on each side, grown by `margin`.
    pub fn around(points: impl Iterator<Item = Point> + Clone, trimmed: f64, margin: f64) -> Self {
        let [x, y] = [0, 1].map(|axis| {
            let mut values =
                Vec::from_iter(points.clone().map(|at| at[axis]).filter(|x| x.is_finite()));
            let Some(last) = values.len().checked_sub(1) else { return [0.0; 2] };
            let skipped = (trimmed * last as f64) as usize;
            [skipped, last - skipped]
                .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
        });
        let centre = [x, y].map(|[low, high]| 0.5 * (low + high));
        Self { centre, half_size: [x, y].map(|[low, high]| 0.5 * margin * (high - low)) }
    }

    /// The ranges of x and y in a frame of this `size`.
    pub(super) fn ranges(&self, size: [f64; 2]) -> [[f64; 2]; 2] {
        let scale = (self.half_size[0] / size[0]).max(self.half_size[1] / size[1]);
        let distance = self.centre[0].hypot(self.centre[1]);
        let fallback = if distance > 0.0 { 0.1 * distance } else { 1.0 } / size[1];
        let scale = if scale > 1e-15 * distance { scale } else { fallback };
        [0, 1].map(|axis| [-1.0, 1.0].map(|side| self.centre[axis] + side * scale * size[axis]))
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (series, lanes, key, note) = Default::default();
        Self { title: title.into(), axes: [x, y], series, lanes, key, note, view: None, map: None }
    }

    /// The same panel with equal scales, and perhaps a `map` of that view.
    pub fn showing(self, view: View, map: Option<Map>) -> Self {
        Self { view: Some(view), map, ..self }
    }

    /// Draws `points`, and returns whether the axes can show any.
    pub fn add(&mut self, pen: Pen, mut points: Vec<Point>) -> bool {
        let can_show = |&[x, y]: &Point| self.axes[0].can_show(x) && self.axes[1].can_show(y);
        // A line passes over a zero that a logarithmic axis cannot show, and breaks at a missing value.
        points.retain(|at| can_show(at) || !at.iter().all(|value| value.is_finite()));
        points.iter_mut().filter(|at| !can_show(at)).for_each(|at| *at = [f64::NAN; 2]);
        let has_any = points.iter().any(can_show);
        self.series.extend(has_any.then_some((pen, points)));
        has_any
    }

    /// Says in the panel's key what `pen` means, unless it has that `name` already.
    pub fn explain(&mut self, name: &str, pen: Pen) {
        if !name.is_empty() && self.key.iter().all(|(other, _)| other != name) {
            self.key.push((name.to_owned(), pen));
        }
    }

    /// Puts a few words under the title.
    pub fn note(&mut self, text: &str) {
        text.clone_into(&mut self.note);
    }

    /// Gives each series so far a frame of its own, one above another, with one of these `names`.
    pub fn part_into_lanes(&mut self, names: Vec<String>) {
        self.lanes = names;
    }

    pub(super) fn has_colour(&self, colour: Colour) -> bool {
        self.series.iter().any(|(pen, _)| pen.colour == colour)
    }

    pub(super) fn has_lanes(&self) -> bool {
        !self.lanes.is_empty()
    }

    pub(super) fn height(&self) -> f64 {
        let lanes = self.lanes.len() as f64 * (LANE[0] + LANE[1]) - LANE[1];
        if self.has_lanes() { CELL[1] - FRAME[1] + lanes } else { CELL[1] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.series.is_empty() && self.map.is_none()
    }

    pub(super) fn can_widen(&self) -> bool {
        self.view.is_none()
    }

    pub(super) fn draw(&self, corner: Point, width: f64, marks: &mut Vec<Mark>) {
        let [left, top] = [corner[0] + INSET[0], corner[1] + INSET[1]];
        let right = left + FRAME[0] + width - CELL[0];
        // The lanes' names take the place of the axis's.
        let title = match self.axes[1].unit.as_str() {
            unit if self.has_lanes() && !unit.is_empty() => format!("{}  [{unit}]", self.title),
            _ => self.title.clone(),
        };
        let title = Text::new(&title, [left, top - 30.0], 15.0, INK);
        marks.push(Mark::Text(Text { is_bold: true, ..title }));
        self.draw_key([left, top - 10.0], marks);
        if !self.has_lanes() {
            let frame = [[left, top], [right, top + FRAME[1]]];
            let rulers = self.rulers(&self.series, frame, self.axes.clone());
            self.draw_frame(&self.series, frame, rulers, marks);
        }
        for (lane, (series, name)) in self.series.chunks(1).zip(&self.lanes).enumerate() {
            let top = top + lane as f64 * (LANE[0] + LANE[1]);
            let frame = [[left, top], [right, top + LANE[0]]];
            let y = Axis { name: font::shortened(name, 13), unit: String::new(), ..self.axes[1] };
            let [mut x, y] = self.rulers(series, frame, [self.axes[0].clone(), y]);
            if lane + 1 < self.lanes.len() {
                x.label.clear();
                x.ticks.iter_mut().for_each(|(_, label)| label.clear());
            }
            self.draw_frame(series, frame, [x, y], marks);
        }
    }

    fn rulers(&self, series: &[Series], [low, high]: Frame, axes: [Axis; 2]) -> [Ruler; 2] {
        let size = [high[0] - low[0], high[1] - low[1]];
        [0, 1].map(|i| {
            let mut axis = axes[i].clone();
            axis.scale = self.view.map_or(axis.scale, |view| Scale::Fixed(view.ranges(size)[i]));
            let points = series.iter().flat_map(|(_, points)| points);
            let values = points.filter(|at| axes[0].reaches(at[0])).map(|at| at[i]);
            axis.fit(values, (size[i] / [50.0, 38.0][i]).clamp(5.0, 12.0))
        })
    }

    fn draw_frame(
        &self,
        series: &[Series],
        frame: Frame,
        [x, y]: [Ruler; 2],
        marks: &mut Vec<Mark>,
    ) {
        let [[left, top], [right, bottom]] = frame;
        let size = [right - left, bottom - top];
        self.draw_axes(frame, [&x, &y], marks);
        let place =
            |at: &Point| [left + x.share(at[0]) * size[0], bottom - y.share(at[1]) * size[1]];
        for (pen, points) in series {
            let (mut pen, points) = (*pen, Vec::from_iter(points.iter().map(place)));
            let runs = match pen.style {
                Style::Dots => thin::dots(&points, frame),
                _ => thin::line(&points, frame),
            };
            if pen.style != Style::Dots && points.iter().filter(|at| at[0].is_finite()).count() == 1
            {
                pen = Pen::dots(pen.colour, 5.0);
            } else if pen.style != Style::Dots && points.len() > 500 {
                pen.width = pen.width.min(1.1);
            }
            marks.push(Mark::Stroke(pen, runs));
        }
        let outline = vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        marks.push(Mark::Stroke(RULE, vec![outline]));
    }

    fn draw_axes(&self, frame: Frame, [x, y]: [&Ruler; 2], marks: &mut Vec<Mark>) {
        let [[left, top], [right, bottom]] = frame;
        let (mut grid, mut ticks) = (Vec::new(), Vec::new());
        let mut write = |text: &str, at, size, colour, anchor, is_turned| {
            marks.push(Mark::Text(Text { anchor, is_turned, ..Text::new(text, at, size, colour) }));
        };
        for (value, label) in &x.ticks {
            let at = left + x.share(*value) * (right - left);
            grid.push(vec![[at, top], [at, bottom]]);
            ticks.push(vec![[at, bottom], [at, bottom + 4.0]]);
            write(label, [at, bottom + 19.0], 12.0, MUTED, Anchor::Middle, false);
        }
        for (value, label) in &y.ticks {
            let at = bottom - y.share(*value) * (bottom - top);
            grid.push(vec![[left, at], [right, at]]);
            ticks.push(vec![[left - 4.0, at], [left, at]]);
            write(label, [left - 8.0, at + 4.0], 12.0, MUTED, Anchor::End, false);
        }
        let widest = y.ticks.iter().map(|(_, label)| font::width(label, 12.0)).fold(28.0, f64::max);
        write(&x.label, [0.5 * (left + right), bottom + 41.0], 13.0, INK, Anchor::Middle, false);
        write(
            &y.label,
            [left - widest - 18.0, 0.5 * (top + bottom)],
            13.0,
            INK,
            Anchor::Middle,
            true,
        );
        marks.extend([Mark::Stroke(GRID, grid), Mark::Stroke(RULE, ticks)]);
        marks.extend(self.map.iter().map(|map| Mark::Image(map.image.clone(), [left, top], FRAME)));
    }

    fn draw_key(&self, [mut x, y]: Point, marks: &mut Vec<Mark>) {
        let write = |text: &str, x: &mut f64| {
            let mark = Mark::Text(Text::new(text, [*x, y], 12.0, MUTED));
            *x += font::width(text, 12.0);
            mark
        };
        if let Some(Map { range, unit, .. }) = &self.map {
            let [low, high] = alike(*range, 1);
            marks.push(write(&low, &mut x));
            marks.push(Mark::Image(Map::ramp(), [x + 6.0, y - 9.0], [120.0, 9.0]));
            x += 132.0;
            marks.push(write(&format!("{high} {unit}"), &mut x));
        }
        for (name, pen) in &self.key {
            let (from, to) = ([x + 1.0, y - 4.0], [x + 17.0, y - 4.0]);
            let run = if pen.style == Style::Dots { vec![to] } else { vec![from, to] };
            marks.push(Mark::Stroke(*pen, vec![run]));
            x += 23.0;
            marks.push(write(name, &mut x));
            x += 13.0;
        }
        marks.extend((!self.note.is_empty()).then(|| write(&self.note, &mut x)));
    }
}
