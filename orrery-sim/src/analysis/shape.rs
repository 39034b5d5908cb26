//! The axes of an ellipsoid that follows the mass (Zemp et al. 2011).

use nalgebra::Matrix3;
use serde::Serialize;

use super::bins::{Point, mean};
use crate::Vector3;

const FEWEST_BODIES: f64 = 7.0;
const MOST_PASSES: usize = 100;
/// The relative change of the axis ratios, times the root of the effective count, that is only noise. In a flat
/// core every ellipsoid fits, and following the noise would end in a needle.
const NOISE: f64 = 1.5;
/// An ellipsoid with less than this share of its sphere's mass has closed on a mere streak.
const LEAST_SHARE: f64 = 0.12;
/// The least axis ratio of the ellipsoid, which must keep a volume around a flat sheet.
const FLATTEST: f64 = 1e-6;

/// The shape of a system's mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shape {
    /// The intermediate and the minor axis over the major: b/a and c/a.
    pub axis_ratios: [f64; 2],
    /// The directions of the major, the intermediate and the minor axis.
    pub axes: [[f64; 3]; 3],
}

impl Shape {
    /// A sphere would make everything look rounder, so it is fitted, pass by pass, to the second
    /// moments of what it holds.
    pub(super) fn of(points: &[Point], radius: f64) -> Option<Self> {
        let mut shape = Self { axis_ratios: [1.0; 2], axes: Matrix3::identity().into() };
        for _ in 0..MOST_PASSES {
            let before = shape.axis_ratios;
            let count;
            (shape, count) = shape.refit(points, radius)?;
            let mut changes = before.iter().zip(shape.axis_ratios);
            if changes
                .all(|(old, new)| (new - old).abs() <= NOISE / count.sqrt() * old.max(FLATTEST))
            {
                break;
            }
        }
        Some(shape)
    }

    /// The shape of what this one holds, and how many equal terms would give its moments their noise.
    /// With a mass function, that is far fewer than there are bodies.
    fn refit(&self, points: &[Point], radius: f64) -> Option<(Self, f64)> {
        let [b, c] = self.axis_ratios.map(|ratio| ratio.max(FLATTEST));
        let squeeze = Matrix3::from_diagonal(&Vector3::new(1.0, 1.0 / b, 1.0 / c));
        let to_sphere = squeeze * Matrix3::from(self.axes).transpose();
        let total: f64 = points.iter().map(|point| point.weight).sum();
        let [xx, yy, zz, xy, xz, yz, share, square] = mean(points, |point| {
            let p = point.position / radius;
            let inside = f64::from((to_sphere * p).norm_squared() < 1.0);
            let square = point.weight / total * p.norm_squared().powi(2);
            [p.x * p.x, p.y * p.y, p.z * p.z, p.x * p.y, p.x * p.z, p.y * p.z, 1.0, square]
                .map(|m| m * inside)
        });
        let moments = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz);
        let count = moments.trace().powi(2) / square;
        let is_usable = count >= FEWEST_BODIES && share >= LEAST_SHARE;
        let eigen = is_usable.then(|| moments.try_symmetric_eigen(f64::EPSILON, 1000))??;
        let mut order = [0, 1, 2];
        order.sort_by(|&i, &j| eigen.eigenvalues[j].total_cmp(&eigen.eigenvalues[i]));
        let [a, b, c] = order.map(|i| eigen.eigenvalues[i].max(0.0).sqrt());
        let axes = order.map(|i| {
            let axis: Vector3<f64> = eigen.eigenvectors.column(i).into();
            (axis * axis[axis.iamax()].signum()).into()
        });
        Some((Self { axis_ratios: [b / a, c / a], axes }, count))
    }
}
