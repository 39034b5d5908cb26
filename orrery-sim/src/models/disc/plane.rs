//! Motion in the plane of a disc, from a distribution function of energy and angular momentum.
//!
//! Stars of one angular momentum form a family about a guiding circle. As in Shu's (1969) disc, their
//! density in phase space falls with the energy E above that of the circle; here as (1 - E / depth) to
//! a power, which leaves no unbound tail. Any such function is an equilibrium, with its asymmetric
//! drift and skewed speeds. The families' weights and depths are fitted until they add up to the
//! disc's surface density and dispersion, as Dehnen (1999) proposed.

use super::Disc;
use crate::{
    Vector3,
    models::{
        draws::Draw,
        tables::{Between, Curve, Grid, Histogram},
    },
};

/// The guiding circles that are tried on each side of a ring.
const CIRCLES: i32 = 64;
const FITTING_ROUNDS: usize = 24;
/// The least radial dispersion, over the circular speed.
const COLDEST: f64 = 0.03;
/// A family's depth over its radial variance, where it is shallow enough to look Gaussian.
const DEPTH: f64 = 7.5;
/// The farthest that a star strays outside its guiding circle, in scale lengths.
const EXCURSION: f64 = 6.0;

/// The velocities in the plane at each radius of a grid, with G = 1.
pub(super) struct Plane {
    rings: Vec<Ring>,
    /// Whether they give the disc its surface density and its dispersion.
    pub fits: bool,
}

struct Ring {
    /// For each guiding circle: the forward speed, the most radial energy, and the power.
    motions: Vec<Vector3<f64>>,
    stars: Histogram,
}

/// The stars of one guiding circle as they cross one ring.
struct Crossing {
    circle: Between,
    /// Their share of the ring's surface density, but for the family's own factors.
    weight: f64,
    speed: f64,
    /// Their energy above the circle's, if they have no radial speed.
    energy: f64,
}

/// What is fitted for each guiding circle.
#[derive(Clone, Copy)]
struct Family {
    weight: f64,
    variance: f64,
    deepest: f64,
}

impl Plane {
    /// The equilibrium of the `disc`, whose stars feel the mean pull `inward` at each radius.
    pub fn new(disc: &Disc, grid: Grid, inward: &[f64]) -> Self {
        let log_square = |(node, pull): (usize, &f64)| (grid.at(node as f64) * pull).ln();
        let values = inward.iter().enumerate().map(log_square).collect();
        let circles = Circles { disc, grid, log_square: Curve { grid, values } };
        let crossings = grid.map(|radius| circles.crossing(radius));
        let wanted = grid.map(|radius| circles.dispersion(radius).powi(2));
        let masses = grid.map(|radius| radius * radius * disc.surface_density(radius));
        let mut families = grid.map(|radius| circles.family(radius));

        let mut misfit = [0.0; 2];
        for _ in 0..FITTING_ROUNDS {
            misfit = improve(&mut families, &crossings, &masses, &wanted);
        }
        let ring = |crossings: &Vec<Crossing>| {
            let (densities, motions): (Vec<f64>, _) =
                crossings.iter().map(|crossing| crossing.stars(&families)).unzip();
            Ring { motions, stars: Histogram::new(densities.windows(2).map(|d| d[0] + d[1])) }
        };
        let fits = misfit[0] < 0.03 && misfit[1] < 0.1;
        Self { rings: crossings.iter().map(ring).collect(), fits }
    }

    /// The outward and the forward velocity of a star in `ring`, which this `share` of them trail.
    pub fn velocity(&self, ring: Between, share: f64, draw: &mut Draw) -> [f64; 2] {
        let motion = |Ring { motions, stars }: &Ring| stars.quantile(share).blend(|i| motions[i]);
        let [forward, energy, power] = ring.blend(|i| motion(&self.rings[i])).into();
        // Ulrich's (1984) draw from a symmetric beta distribution.
        let spent = 1.0 - draw.uniform().powf(power.recip());
        [(2.0 * energy * spent).sqrt() * draw.angle().cos(), forward]
    }
}

impl Crossing {
    /// Their surface density, and their [motion](Ring::motions).
    fn stars(&self, families: &[Family]) -> (f64, Vector3<f64>) {
        let [weight, variance, deepest] = self
            .circle
            .blend(|i| Vector3::new(families[i].weight, families[i].variance, families[i].deepest))
            .into();
        let depth = deepest.min(DEPTH * variance);
        let (room, power) = ((depth - self.energy).max(0.0), depth / variance - 1.5);
        let density = self.weight * weight / variance.sqrt() * (room / depth).powf(power);
        (density, Vector3::new(self.speed, room, power))
    }
}

/// Scales each family by how far its stars' rings fall short, which is a step of Lucy's (1974)
/// iteration. Returns the mean relative errors of the surface density and the dispersion before it.
fn improve(
    families: &mut [Family],
    crossings: &[Vec<Crossing>],
    masses: &[f64],
    variances: &[f64],
) -> [f64; 2] {
    let mut sums = vec![Vector3::zeros(); families.len()];
    let (mut misfit, total) = ([0.0; 2], masses.iter().sum::<f64>());
    for ((ring, mass), wanted) in crossings.iter().zip(masses).zip(variances) {
        let stars = Vec::from_iter(ring.iter().map(|crossing| crossing.stars(families)));
        let density: f64 = stars.iter().map(|(density, _)| density).sum();
        let pressure: f64 = stars.iter().map(|(density, m)| density * m.y / (m.z + 1.0)).sum();
        let shortfall = Vector3::new(1.0, density.recip(), wanted * density / pressure);
        misfit[0] += mass / total * (density - 1.0).abs();
        misfit[1] += mass / total * (shortfall.z.sqrt().recip() - 1.0).abs();
        for (crossing, (density, _)) in ring.iter().zip(stars) {
            let Between { index, fraction } = crossing.circle;
            sums[index] += (1.0 - fraction) * mass * density * shortfall;
            sums[index + 1] += fraction * mass * density * shortfall;
        }
    }
    for (family, sum) in families.iter_mut().zip(sums).filter(|(_, sum)| sum.x > 0.0) {
        family.weight *= sum.y / sum.x;
        family.variance = (family.variance * sum.z / sum.x).min(0.5 * family.deepest);
    }
    misfit
}

/// The circular orbits of a disc.
struct Circles<'a> {
    disc: &'a Disc,
    grid: Grid,
    /// The logarithm of the square of their speed.
    log_square: Curve,
}

impl Circles<'_> {
    fn speed(&self, radius: f64) -> f64 {
        (0.5 * self.log_square.at(radius)).exp()
    }

    fn epicyclic_frequency(&self, radius: f64) -> f64 {
        self.speed(radius) / radius * (2.0 + self.log_square.slope(radius)).sqrt()
    }

    /// The radial dispersion that the disc should have.
    fn dispersion(&self, radius: f64) -> f64 {
        let critical = 3.36 * self.disc.surface_density(radius) / self.epicyclic_frequency(radius);
        let coldest = COLDEST * self.speed(radius);
        (self.disc.toomre_q * critical).powi(2).hypot(coldest * coldest).sqrt()
    }

    /// The first guess at the family of this guiding `radius`, which is right for a cold disc.
    fn family(&self, radius: f64) -> Family {
        let path = Grid::new(radius, radius + EXCURSION * self.disc.radius);
        let momentum = radius * self.speed(radius);
        let climb = |r: f64| (self.speed(r).powi(2) - (momentum / r).powi(2)) * path.step;
        let deepest: f64 = (1..path.len).map(|node| climb(path.at(node as f64 - 0.5))).sum();
        Family {
            weight: 0.38,
            variance: self.dispersion(radius).powi(2).min(0.5 * deepest),
            deepest,
        }
    }

    /// The families that cross the ring of this `radius`, closely spaced where most of them are.
    fn crossing(&self, radius: f64) -> Vec<Crossing> {
        let epicycle = self.dispersion(radius) / (radius * self.epicyclic_frequency(radius));
        let width = 0.5 * epicycle.min(1.0);
        let step = (5.0 / width).asinh() / f64::from(CIRCLES);
        let guide = |k: f64| radius * (width * (step * k).sinh()).exp();
        let momentum = |k: f64| guide(k) * self.speed(guide(k));
        let crossing = |k: f64| {
            let (circle, span) = (guide(k), width * step * (step * k).cosh());
            let mass = circle * circle * span * self.epicyclic_frequency(circle);
            let weight = mass / radius * ((radius - circle) / self.disc.radius).exp();
            let circle = Between::new(self.grid.place_of(circle), self.grid.len);
            Crossing { circle, weight, speed: momentum(k) / radius, energy: 0.0 }
        };
        let mut crossings = Vec::from_iter((-CIRCLES..=CIRCLES).map(|k| crossing(k.into())));
        // Summing dE/dL from the ring's own circle avoids taking a difference of two potentials.
        for side in [-1, 1] {
            let mut energy = 0.0;
            for k in (1..=CIRCLES).map(|k| side * k) {
                let [from, middle, to] =
                    [1.0, 0.5, 0.0].map(|back| f64::from(k) - back * f64::from(side));
                let rate = momentum(middle) * (radius.powi(-2) - guide(middle).powi(-2));
                energy += rate * (momentum(to) - momentum(from));
                crossings[(k + CIRCLES) as usize].energy = energy;
            }
        }
        crossings
    }
}
