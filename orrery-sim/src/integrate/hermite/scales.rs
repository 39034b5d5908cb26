//! The lengths and times of the cluster as a whole, which say what is close and what is fast.

use serde::{Deserialize, Serialize};

use super::motion::Vector;

/// Up to this many bodies are no cluster, and are all regularised together.
pub const FEW: usize = 6;
/// The number of points around which the spacing is measured.
const SAMPLE: usize = 63;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scales {
    /// The distance within which two bodies of the mean mass are regularised.
    pub close: f64,
    /// The same for a tracer and any body.
    close_to_tracer: f64,
    mean_gm: f64,
    /// The binding energy of a typical body, times G.
    pub energy: f64,
    /// The energy of a pair, times G, above which its steps are made shorter.
    pub weighty: f64,
    /// The time in which a typical body moves by the cluster's radius.
    pub crossing: f64,
}

/// What keeps groups small in one place.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The gradient of the external fields.
    pub tide: f64,
    /// The distance to the sixth neighbour.
    pub spacing: f64,
    /// The distance within which bodies of the mean mass join, however crowded they are.
    pub grasp: f64,
}

impl Site {
    pub const EMPTY: Self = Self { tide: 0.0, spacing: f64::INFINITY, grasp: 0.0 };
    /// Bodies join only when this many times closer than the spacing. Otherwise a collapsed core would
    /// fill with groups that pass through each other.
    pub const ROOM: f64 = 40.0;
}

/// The points whose scales are measured, and the memory for it.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub positions: Vec<Vector>,
    squares: Vec<f64>,
}

impl Scales {
    /// The scales of the bodies in a `survey`, of which the first `massive` have the mass `gm` in all.
    pub fn measure(survey: &mut Survey, massive: usize, gm: f64) -> Self {
        let Survey { positions, squares } = survey;
        let (radius, mean_gm) =
            (radius(&positions[..massive], squares), gm / massive.max(1) as f64);
        // About the distance at which a typical pass turns a body by a right angle. In a small
        // cluster that is near the spacing of the bodies, and would join most of them.
        let close = |radius: f64, count: usize| 1.25 * radius / (count as f64 + 100.0);
        Self {
            close: close(radius, massive),
            close_to_tracer: close(self::radius(positions, squares), positions.len()),
            mean_gm,
            energy: if radius.is_finite() { gm * mean_gm / radius } else { f64::INFINITY },
            weighty: if radius.is_finite() {
                0.02 * gm * mean_gm.min(gm / 1024.0) / radius
            } else {
                f64::INFINITY
            },
            crossing: radius * (radius / gm).sqrt(),
        }
    }

    /// About the virial radius.
    pub fn radius(&self) -> f64 {
        self.crossing * (self.energy / self.mean_gm).sqrt()
    }

    /// Whether there are enough bodies with mass to make a cluster.
    pub fn is_cluster(&self) -> bool {
        self.crossing.is_normal()
    }

    /// Whether there are enough bodies for the scales to depend on where they are.
    pub fn can_change(&self) -> bool {
        self.close_to_tracer.is_finite()
    }

    /// The distance within which two masses are regularised at a `site`.
    pub fn close(&self, masses: [f64; 2], site: Site) -> f64 {
        let gm = masses[0] + masses[1];
        let heft = (0.5 * gm / self.mean_gm).sqrt().max(1.0);
        let close = match masses {
            [0.0, 0.0] => return 0.0,
            [0.0, _] | [_, 0.0] => self.close_to_tracer,
            _ => self.close * heft,
        };
        let close = close.min((site.spacing / Site::ROOM).max(site.grasp * heft));
        if site.tide > 0.0 { close.min((1e-3 * gm / site.tide).cbrt()) } else { close }
    }
}

/// The virial radius of the Plummer sphere whose bodies are as widely spaced as these. Going by the
/// sixth neighbour, it is misled by neither binaries, nor escapers, nor a second cluster.
fn radius(positions: &[Vector], squares: &mut Vec<f64>) -> f64 {
    let count = positions.len();
    if count <= FEW {
        return f64::INFINITY;
    }
    let mut spacings: [f64; SAMPLE] = std::array::from_fn(|i| {
        let centre = positions[i * count / SAMPLE];
        squares.clear();
        squares.extend(positions.iter().map(|position| (position - centre).norm_squared()));
        squares.select_nth_unstable_by(FEW, f64::total_cmp).1.sqrt()
    });
    *spacings.select_nth_unstable_by(SAMPLE / 2, f64::total_cmp).1 * (count as f64).cbrt() / 2.45
}
