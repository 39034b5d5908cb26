//! A system as a telescope sees it, averaged over all directions of view.

use std::f64::consts::PI;

use serde::Serialize;

use super::bins::{Outward, mean};

/// The profile's ends, in effective radii, and its rings.
const REACH: [f64; 2] = [0.125, 8.0];
const RINGS: i32 = 18;
/// The Sérsic indices that are tried, in hundredths.
const INDICES: std::ops::RangeInclusive<u16> = 30..=1200;

/// The projected profile of a system, and the Sérsic law that fits it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Projection {
    /// The radius of the circle on the sky that holds half of the mass.
    pub effective_radius: f64,
    /// The n for which ln Σ is nearest to a straight line in R^(1/n): 1 for a disc, and 4 for de Vaucouleurs's law.
    pub sersic_index: f64,
    /// For rings from an eighth of the effective radius to eight times it: the radius, the surface density, and that of the fit.
    pub rings: Vec<[f64; 3]>,
}

impl Projection {
    pub(super) fn of(outward: &Outward) -> Option<Self> {
        // Seen from all sides, a body at r is outside a circle of radius R for a share √(1 - R²/r²) of them.
        let outside = |radius: f64| {
            mean(&outward.points, |point| [(1.0 - (radius / point.radius).powi(2)).max(0.0).sqrt()])
                [0]
        };
        let [mut low, mut high] = [0.0, outward.radius_holding(0.5)];
        for _ in 0..20 {
            let middle = 0.5 * (low + high);
            *if outside(middle) > 0.5 { &mut low } else { &mut high } = middle;
        }
        let effective_radius = Some(high).filter(|radius| radius.is_normal())?;

        let ratio = (REACH[1] / REACH[0]).powf(f64::from(RINGS).recip());
        let edges = (0..=RINGS).map(|ring| effective_radius * REACH[0] * ratio.powi(ring));
        let edges = Vec::from_iter(edges.map(|radius| (radius, outside(radius))));
        let rings = edges.array_windows().map(|[(inner, more), (outer, less)]| {
            let area = PI * (outer * outer - inner * inner);
            [(inner * outer).sqrt(), outward.total() * (more - less) / area]
        });
        let rings = Vec::from_iter(rings.filter(|[_, density]| *density > 0.0));

        let fits = INDICES.map(|index| Fit::of(&rings, effective_radius, f64::from(index) / 100.0));
        let best = fits
            .filter(|fit| fit.misfit.is_finite())
            .min_by(|a, b| a.misfit.total_cmp(&b.misfit))?;
        let rings = rings.iter().zip(best.densities).map(|(&[r, density], fit)| [r, density, fit]);
        Some(Self { effective_radius, sersic_index: best.index, rings: rings.collect() })
    }
}

/// The best Sérsic law of one index.
struct Fit {
    index: f64,
    densities: Vec<f64>,
    misfit: f64,
}

impl Fit {
    fn of(rings: &[[f64; 2]], scale: f64, index: f64) -> Self {
        let points =
            rings.iter().map(|[r, density]| [(r / scale).powf(index.recip()), density.ln()]);
        let points = Vec::from_iter(points);
        let sum =
            |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&[x, y]| term(x, y)).sum::<f64>();
        let [x0, y0] = [sum(&|x, _| x), sum(&|_, y| y)].map(|sum| sum / points.len() as f64);
        let slope = sum(&|x, y| (x - x0) * (y - y0)) / sum(&|x, _| (x - x0).powi(2));
        let line = |x: f64| y0 + slope * (x - x0);
        let densities = points.iter().map(|&[x, _]| line(x).exp()).collect();
        Self { index, densities, misfit: sum(&|x, y| (y - line(x)).powi(2)) }
    }
}
