//! The size, thickness, rotation and bar of a disc.

use std::f64::consts::PI;

use nalgebra::Complex;
use serde::Serialize;

use super::bins::{Outward, Point, direction, mean, spread};
use crate::Vector3;

/// A [`Population`](super::Population) in cylindrical coordinates.
#[derive(Clone, Debug)]
pub struct Disc {
    axes: [Vector3<f64>; 3],
    /// The bodies in the disc's own axes, by distance from the third.
    outward: Outward,
}

/// The bodies between two distances from a disc's axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ring {
    /// The inner and the outer radius.
    pub edges: [f64; 2],
    /// The bodies' mean radius.
    pub radius: f64,
    /// Their number.
    pub count: usize,
    /// The mass for each unit of area.
    pub surface_density: f64,
    /// The standard deviation of the height.
    pub rms_height: f64,
    /// The mean outward speed, which shows a disc that rings.
    pub radial_velocity: f64,
    /// The mean speed around the axis.
    pub rotation: f64,
    /// The standard deviations of the speeds outward, around and along the axis.
    pub dispersions: [f64; 3],
    /// The ring's twofold pattern.
    pub bar: Bar,
}

/// The m = 2 Fourier mode of the mass in a ring.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bar {
    /// A2, the size of the mean of exp(2iφ): 0 for a round ring, and 1 for a needle.
    pub strength: f64,
    /// The root mean square strength that as many bodies would show in a round disc.
    pub noise: f64,
    /// The angle of the long axis from the disc's [first axis](Disc::axes), from -π/2 to π/2.
    pub angle: f64,
    /// The ring's mean radius.
    pub radius: f64,
}

impl Disc {
    pub(super) fn new(points: &[Point], axis: Vector3<f64>) -> Self {
        let nearest = if axis.x.abs() < 0.9 { Vector3::x() } else { Vector3::y() };
        let second = axis.cross(&nearest).normalize();
        let axes = [second.cross(&axis), second, axis];
        let turned = |vector: Vector3<f64>| Vector3::from(axes.map(|axis| axis.dot(&vector)));
        let outward = Outward::new(points.len(), |i| {
            let (position, velocity) = (turned(points[i].position), turned(points[i].velocity));
            Point { radius: position.xy().norm(), position, velocity, ..points[i] }
        });
        Self { axes, outward }
    }

    /// Two directions in the plane, and the axis. The first is the nearest to x, or to y if the axis
    /// is within 26 degrees of x.
    pub fn axes(&self) -> [Vector3<f64>; 3] {
        self.axes
    }

    /// The least distance from the axis that holds `share` of the mass, for a share from 0 to 1.
    pub fn lagrangian_radius(&self, share: f64) -> f64 {
        self.outward.radius_holding(share)
    }

    /// The thickness: the distance from the plane that holds half of the mass. For a density that
    /// goes as sech²(z/h), it is 0.549 h. Unlike the rms height, it ignores a little debris.
    pub fn half_mass_height(&self) -> f64 {
        let heights =
            self.outward.points.iter().map(|point| (point.position.z.abs(), point.weight));
        let mut heights = Vec::from_iter(heights);
        let (mut rest, mut wanted) = (&mut heights[..], 0.5 * self.outward.total());
        while rest.len() > 1 {
            let middle = rest.len() / 2;
            rest.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
            let (lower, upper) = rest.split_at_mut(middle);
            let below: f64 = lower.iter().map(|&(_, weight)| weight).sum();
            (rest, wanted) =
                if below >= wanted { (lower, wanted) } else { (upper, wanted - below) };
        }
        rest[0].0
    }

    /// The strongest twofold pattern in six rings of equal count, which hold the inner 60% of the
    /// mass. Farther out, such a pattern is a spiral or a pair of tails.
    pub fn bar(&self) -> Bar {
        let inner = self.outward.holding(0.6);
        let rings = inner.chunks(inner.len().div_ceil(6));
        // Noise alone makes the largest of n squares the n-th harmonic number times their mean.
        let gain: f64 = (1..=rings.len()).map(|rank| (rank as f64).recip()).sum();
        let bar = rings.map(Bar::of).max_by(|a, b| a.strength.total_cmp(&b.strength));
        let bar = bar.expect("a population has a body");
        Bar { noise: bar.noise * gain.sqrt(), ..bar }
    }

    /// The profile in up to 30 rings of equal width, out to 98% of the mass or four half-mass radii.
    /// Rings are joined until each has 2√N bodies.
    pub fn profile(&self) -> Vec<Ring> {
        const RINGS: u32 = 30;
        let outer = self.lagrangian_radius(0.98).min(4.0 * self.lagrangian_radius(0.5)).next_up();
        let radii = (1..=RINGS).map(|ring| outer * f64::from(ring) / f64::from(RINGS));
        self.rings(&self.outward.edges(radii))
    }

    /// The profile between rising `edges`. Empty rings are left out.
    pub fn rings(&self, edges: &[f64]) -> Vec<Ring> {
        let ring = |(edges @ [inner, outer], points): ([f64; 2], &[Point])| {
            let [[radial_velocity, rotation, _], dispersions] = spread(points, |point| {
                let (outward, velocity) =
                    (direction(point.position.xy().push(0.0)), point.velocity);
                [outward.dot(&velocity), outward.cross(&velocity).z, velocity.z]
            });
            let [_, [_, _, rms_height]] = spread(points, |point| point.position.into());
            let (bar, mass) =
                (Bar::of(points), points.iter().map(|point| point.weight).sum::<f64>());
            Ring {
                edges,
                radius: bar.radius,
                count: points.len(),
                surface_density: mass / (PI * (outer * outer - inner * inner)),
                rms_height,
                radial_velocity,
                rotation,
                dispersions,
                bar,
            }
        };
        self.outward.bins(edges).map(ring).collect()
    }
}

impl Bar {
    fn of(points: &[Point]) -> Self {
        let total: f64 = points.iter().map(|point| point.weight).sum();
        let [cos, sin, radius, share] = mean(points, |point| {
            let [x, y, _] = direction(point.position.xy().push(0.0)).into();
            [x * x - y * y, 2.0 * x * y, point.radius, point.weight / total]
        });
        // Bodies that lie in opposite pairs, as a fresh model's do, have no odd modes. That noise goes
        // to the even ones.
        let odd = odd_power(points) / share;
        let noise = (share * if odd < 0.3 { 2.0 - odd } else { 1.0 }).sqrt();
        Self { strength: cos.hypot(sin), noise, angle: 0.5 * sin.atan2(cos), radius }
    }
}

/// The mean square of the first odd Fourier modes above m = 1.
fn odd_power(points: &[Point]) -> f64 {
    const MODES: usize = 16;
    let parts: [f64; 2 * MODES] = mean(points, |point| {
        let [x, y, _] = direction(point.position.xy().push(0.0)).into();
        let (mut wave, mut parts) = (Complex::new(x, y), [0.0; 2 * MODES]);
        let step = wave * wave;
        for pair in parts.as_chunks_mut::<2>().0 {
            wave *= step;
            *pair = [wave.re, wave.im];
        }
        parts
    });
    parts.iter().map(|part| part * part).sum::<f64>() / MODES as f64
}
