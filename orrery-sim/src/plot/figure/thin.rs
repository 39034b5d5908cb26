//! From any number of points to the few runs that look the same within a frame.

use std::collections::HashSet;

use super::mark::Point;

/// The least and the greatest corner.
pub type Frame = [Point; 2];

/// A dot for each pixel of `frame` that has a point.
pub fn dots(points: &[Point], frame: Frame) -> Vec<Vec<Point>> {
    let mut seen = HashSet::new();
    let shown =
        points.iter().filter(|&&at| clip(at, at, frame).is_some() && seen.insert(pixel(at)));
    shown.map(|&at| vec![at]).collect()
}

/// The line through `points`, broken where one is not finite or it leaves the `frame`.
pub fn line(points: &[Point], frame: Frame) -> Vec<Vec<Point>> {
    let (mut runs, mut seen) = (Vec::<Vec<Point>>::new(), HashSet::new());
    let is_graph = points.iter().map(|at| at[0]).filter(|x| x.is_finite()).is_sorted();
    for stretch in points.split(|at| !at.iter().all(|value| value.is_finite())) {
        let mut kept = if is_graph { extremes(stretch) } else { stretch.to_vec() };
        kept.dedup_by(|next, last| (next[0] - last[0]).hypot(next[1] - last[1]) < 0.8);
        if let [only] = kept[..] {
            kept.push(only);
        }
        for [from, to] in kept.array_windows().filter_map(|&[from, to]| clip(from, to, frame)) {
            // An orbit goes over the same pixels again and again.
            if !seen.insert([pixel(from), pixel(to)]) && !is_graph {
                continue;
            }
            match runs.last_mut().filter(|run| run.last() == Some(&from)) {
                Some(run) => run.push(to),
                None => runs.push(vec![from, to]),
            }
        }
    }
    runs
}

/// The lowest and the highest point in each column of pixels, in their order.
fn extremes(points: &[Point]) -> Vec<Point> {
    let columns = points.chunk_by(|a, b| a[0].floor() == b[0].floor());
    let ends = columns.flat_map(|column| {
        let order = |a: &usize, b: &usize| column[*a][1].total_cmp(&column[*b][1]);
        let mut ends = [(0..column.len()).min_by(order), (0..column.len()).max_by(order)];
        ends.sort_unstable();
        ends.into_iter().flatten().map(|index| column[index])
    });
    ends.collect()
}

fn pixel(at: Point) -> [i32; 2] {
    at.map(|value| value as i32)
}

/// The part of a segment that is within `frame` (Liang and Barsky 1984).
fn clip(from: Point, to: Point, [low, high]: Frame) -> Option<[Point; 2]> {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for axis in 0..2 {
        let (low, high, step) = (low[axis] - 0.5, high[axis] + 0.5, to[axis] - from[axis]);
        if step.is_normal() {
            let (a, b) = ((low - from[axis]) / step, (high - from[axis]) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if !(low..=high).contains(&from[axis]) {
            return None;
        }
    }
    let at = |t: f64| [0, 1].map(|axis| from[axis] * (1.0 - t) + to[axis] * t);
    (enter <= leave).then(|| [at(enter), at(leave)])
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Frame = [[0.0; 2], [100.0; 2]];

    #[test]
    fn a_long_graph_shrinks_and_keeps_its_one_spike() {
        let height = |i| if i == 54_321 { 1.0 } else { 50.0 };
        let points = Vec::from_iter((0..100_000).map(|i| [f64::from(i) * 1e-3, height(i)]));
        let kept = line(&points, FRAME).concat();
        assert!(kept.len() <= 200 && kept.contains(&points[54_321]));
    }

    #[test]
    fn a_line_breaks_at_gaps_and_at_the_frame() {
        let points = [[10.0, 10.0], [f64::NAN; 2], [50.0, 50.0], [50.0, 151.0], [60.0, 1e30]];
        assert_eq!(line(&points, FRAME), [[[10.0, 10.0]; 2], [[50.0, 50.0], [50.0, 100.5]]]);
    }
}
