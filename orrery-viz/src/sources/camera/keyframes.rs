//! A path through the views that the user gave for some times.

use crate::{Camera, smoothstep, sources::tables::View};

/// `camera`, with every part that some keyframe gives taken from the path through them.
pub(super) fn steer(mut camera: Camera, keyframes: &[(f64, View)], time: f64) -> Camera {
    let along = |part: &dyn Fn(&View) -> Option<f64>| {
        let knots = keyframes.iter().filter_map(|(time, view)| Some((*time, part(view)?)));
        glide(&Vec::from_iter(knots), time)
    };
    for (axis, place) in camera.centre.iter_mut().enumerate() {
        *place = along(&|view| Some(view.centre?[axis])).unwrap_or(*place);
    }
    let angles = [&mut camera.inclination, &mut camera.azimuth, &mut camera.roll];
    for (index, angle) in angles.into_iter().enumerate() {
        *angle = along(&|view| view.angles[index]).unwrap_or(*angle);
    }
    // A zoom looks steady when the width changes by a steady factor.
    camera.width = along(&|view| view.width.map(f64::ln)).map_or(camera.width, f64::exp);
    camera
}

/// The value at `time` of a smooth curve through `knots` that starts and ends at rest, and overshoots
/// none of them: each inner slope is the harmonic mean of the two beside it.
fn glide(knots: &[(f64, f64)], time: f64) -> Option<f64> {
    let next = knots.partition_point(|knot| knot.0 <= time);
    if next == 0 || next == knots.len() {
        return knots.get(next.saturating_sub(1)).map(|knot| knot.1);
    }
    let secant = |index: usize| {
        let (a, b) = (knots.get(index.checked_sub(1)?)?, knots.get(index)?);
        Some((b.1 - a.1) / (b.0 - a.0))
    };
    let slope = |index: usize| match secant(index).zip(secant(index + 1)) {
        Some((a, b)) if a * b > 0.0 => 2.0 * a * b / (a + b),
        _ => 0.0,
    };
    let ((start, from), (end, to)) = (knots[next - 1], knots[next]);
    let share = (time - start) / (end - start);
    let bend = (slope(next - 1) * (1.0 - share) - slope(next) * share) * (end - start);
    Some(from + (to - from) * smoothstep(0.0, 1.0, share) + bend * share * (1.0 - share))
}
