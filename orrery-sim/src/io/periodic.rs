//! Telling a periodic box by its bodies, for formats that have no flag for it.

use crate::{Bodies, Vector3, ranks::Ranks};

/// So few bodies can stand at a cube's corners by design.
const FEWEST_BODIES: usize = 64;
/// The least ratio of a cube's shortest side to its longest, as the outermost bodies mark them.
const SQUARENESS: f64 = 0.85;
/// Where the corners begin, in radii of the inscribed sphere. A uniform sphere's bodies stop short.
const CORNER: f64 = 1.15;
/// The least share of the mass that each corner has. An even spread
/// gives 3%, and a void in a small cosmological box a tenth of that.
const CORNER_SHARE: f64 = 1e-3;

/// Whether the bodies' mass reaches into all the corners of a cube, as an isolated system's does not.
pub(super) fn fill_a_cube(bodies: &Bodies, ranks: &Ranks) -> bool {
    let positions = bodies.positions();
    let far = Vector3::repeat(f64::INFINITY);
    let (low, high) =
        positions.iter().fold((far, -far), |(low, high), x| (low.inf(&x), high.sup(&x)));
    let (low, high) = ranks.reduce((low, high), |a, b| (a.0.inf(&b.0), a.1.sup(&b.1)));
    let (centre, half) = ((low + high) / 2.0, (high - low) / 2.0);
    if ranks.sum(bodies.len()) < FEWEST_BODIES || half.min() <= SQUARENESS * half.max() {
        return false;
    }
    let mut corners = vec![0.0; 8];
    for (position, mass) in positions.iter().zip(bodies.masses()) {
        let offset = (position - centre).component_div(&half);
        if offset.norm() > CORNER {
            corners[offset.iter().fold(0, |corner, &x| 2 * corner + usize::from(x > 0.0))] += mass;
        }
    }
    let least = CORNER_SHARE * ranks.total_mass(bodies);
    ranks.sum_each(corners).iter().all(|&mass| mass > least)
}
