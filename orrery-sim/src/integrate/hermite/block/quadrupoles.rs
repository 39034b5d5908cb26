//! The energy between the quadrupoles of two groups, which their forces leave out.
//!
//! It changes at a stroke when nodes join or part. Their relative motion makes up for that, as it would
//! have if the force had acted on the way.

use crate::integrate::hermite::{
    cluster::Node,
    group::Member,
    motion::{Moving, Vector},
};

/// A mass and its place.
type Point = (f64, Moving);

/// Makes up for the energy when `parts` that are placed relative to `origin` join or part beside `others`.
pub fn reconcile<'a>(
    parts: &mut [Vec<Member>],
    (origin, time): (Moving, f64),
    others: impl Iterator<Item = &'a Node>,
    are_joining: bool,
) {
    let points =
        |part: &Vec<Member>| part.iter().map(|member| (member.gm(), member.phase())).collect();
    let points: Vec<Vec<Point>> = parts.iter().map(points).collect();
    let centres: Vec<Point> = points.iter().map(|part| centre(part)).collect();

    // How much more is left out while the parts are apart.
    let mut energy = 0.0;
    for (index, part) in points.iter().enumerate() {
        energy += points[..index].iter().map(|other| left_out(part, other)).sum::<f64>();
    }
    for other in others {
        let offset = other.motion.at(time) - origin;
        let points: Vec<Point> = other.points().map(|(gm, phase)| (gm, offset + phase)).collect();
        energy -= left_out(&centres, &points);
    }

    let mean = centre(&centres).1.rate;
    let kinetic: f64 =
        centres.iter().map(|(gm, phase)| 0.5 * gm * (phase.rate - mean).norm_squared()).sum();
    let gain = if are_joining { -energy } else { energy } / kinetic;
    // Parts that are all but at rest have no motion to take it from, or to add it to.
    if gain.abs() < 0.5 {
        for (part, (_, phase)) in parts.iter_mut().zip(centres) {
            let rate = (phase.rate - mean) * ((1.0 + gain).sqrt() - 1.0);
            part.iter_mut()
                .for_each(|member| member.place.shift(Moving { value: Vector::zeros(), rate }));
        }
    }
}

/// The centre of mass. That of a tracer is the tracer.
fn centre(points: &[Point]) -> Point {
    let gm: f64 = points.iter().map(|(gm, _)| gm).sum();
    if gm == 0.0 {
        return points[0];
    }
    (gm, points.iter().fold(Moving::default(), |sum, &(share, phase)| sum + phase * (share / gm)))
}

/// The potential energy between two sets, times G, that is missed if each takes the other for a point.
fn left_out(first: &[Point], second: &[Point]) -> f64 {
    if first.len() < 2 || second.len() < 2 {
        return 0.0;
    }
    // A set less its centre of mass.
    let excess = |points: &[Point]| {
        let (gm, phase) = centre(points);
        [points, &[(-gm, phase)]].concat()
    };
    let second = excess(second);
    let depth =
        |at: Moving| second.iter().map(|&(gm, phase)| gm / (phase - at).value.norm()).sum::<f64>();
    excess(first).into_iter().map(|(gm, phase)| -gm * depth(phase)).sum()
}
