//! The cubes that both the ranks' bins and the cells of their trees are taken from.
//!
//! A cell that a border cuts in two is two cells to meet, and to send. On one lattice no border cuts any
//! that is smaller than a bin. The origin is a third of the way into a cube of every size, so no disc
//! is slit along its plane.

use crate::Vector3;

/// The lowest corner and the edge of a cube round the box from `low` to `high`, whose parts are on
/// the lattice from about the third halving on. There is none if the box is a point, or immense.
pub(crate) fn cube_round(low: Vector3<f64>, high: Vector3<f64>) -> Option<(Vector3<f64>, f64)> {
    let power_over = |length: f64| (length.log2().floor() + 1.0).exp2();
    let pitch = power_over((high - low).max() / 16.0);
    let offset = -2.0 / 3.0 * 4_f64.powf((pitch.log2() / 2.0).ceil());
    let corner = low.map(|low| low.min(((low - offset) / pitch).floor() * pitch + offset));
    let edge = power_over((high - corner).max());
    (pitch.is_normal() && (2.0 * edge).is_normal()).then_some((corner, edge))
}

/// The centre and half the edge of a cube of the lattice that reaches this far from the origin. Its
/// size seldom changes, which keeps the domains where they were.
pub(super) fn cube_about_origin(reach: f64) -> (Vector3<f64>, f64) {
    let half = 64_f64.powf((2.0 * reach).log(64.0).ceil());
    (Vector3::repeat(half / 3.0), half)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_holds_its_box_and_its_small_parts_are_those_of_the_bins() {
        let (centre, _) = cube_about_origin(5000.0);
        for i in 1..500 {
            let wave = |rate: f64| (rate * f64::from(i)).sin();
            let low = Vector3::new(wave(1.0), wave(1.7), wave(2.9)) * 1000.0;
            let high = low + Vector3::new(1.0, wave(0.3).abs(), 0.0) * (6.0 * wave(4.1)).exp();
            let (corner, edge) = cube_round(low, high).unwrap();
            assert!(corner <= low && high < corner.add_scalar(edge));
            assert!(edge < 2.3 * (high - low).max());
            let parts = (corner - centre) / (edge / 32.0);
            assert!((parts - parts.map(f64::round)).amax() < 1e-5, "{parts}");
        }
        assert_eq!(cube_round(centre, centre), None);
    }
}
