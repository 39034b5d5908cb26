//! Exponential discs.

mod plane;
mod pull;

use std::f64::consts::TAU;

pub(super) use pull::Pull;

use self::{
    plane::Plane,
    pull::{HEIGHT_STEP, HEIGHTS},
};
use super::{
    ModelError,
    draws::{Distribution, Draw},
    error::{Checked, massive, positive, require},
    shells::Shells,
    smoothing::{Smoothing, quadrature},
    softening,
    tables::{Between, Curve, Grid},
};
use crate::Vector3;

/// The disc of a [`Galaxy`](super::Galaxy), whose density goes as exp(-R / radius) sech²(z / height).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Disc {
    pub(super) mass: f64,
    radius: f64,
    pub(super) count: usize,
    height: f64,
    toomre_q: f64,
    softening: Option<f64>,
}

impl Disc {
    /// The height over the radius, unless [`height`](Self::height) is called.
    pub(crate) const DEFAULT_THICKNESS: f64 = 0.2;
    /// Toomre's Q, unless [`toomre_q`](Self::toomre_q) is called.
    pub(crate) const DEFAULT_Q: f64 = 1.5;

    /// `count` stars that weigh `mass` in all, with the scale length `radius`.
    pub fn new(mass: f64, radius: f64, count: usize) -> Self {
        let (height, toomre_q) = (Self::DEFAULT_THICKNESS * radius, Self::DEFAULT_Q);
        Self { mass, radius, count, height, toomre_q, softening: None }
    }

    /// Sets the z₀ of sech²(z / z₀), which is twice the exponential scale height far from the plane.
    /// It is otherwise a fifth of the radius.
    pub fn height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// Sets Toomre's Q, which is otherwise 1.5. It holds at every radius, out to where the radial
    /// dispersion has fallen to 3% of the circular speed.
    pub fn toomre_q(self, toomre_q: f64) -> Self {
        Self { toomre_q, ..self }
    }

    /// Sets the softening length.
    pub fn softening(self, length: f64) -> Self {
        Self { softening: Some(length), ..self }
    }

    /// The bodies' softening length: the one that was set, or else their spacing in the plane at one
    /// scale length. That is three times a sphere's, since a cold disc is soon heated by its own grains.
    pub(crate) fn softening_length(&self) -> f64 {
        self.softening.unwrap_or_else(|| {
            let density = self.surface_density(self.radius) / (2.0 * self.height);
            3.0 * softening::for_number_density(density * self.count as f64 / self.mass)
        })
    }

    pub(crate) fn check(&self) -> Checked {
        massive(self.mass, self.radius, self.count, self.softening)?;
        let is_thin = (1e-3..=1.0).contains(&(self.height / self.radius));
        require("height", self.height, is_thin, "from a thousandth of the radius to all of it")?;
        positive("toomre_q", self.toomre_q)
    }

    fn surface_density(&self, radius: f64) -> f64 {
        self.mass / (TAU * self.radius * self.radius) * (-radius / self.radius).exp()
    }

    /// The radius that holds `share` of the mass, by Newton's method from above.
    fn radius_holding(&self, share: f64) -> f64 {
        let target = -(-share).ln_1p();
        let improve = |x: f64, _| x - (x - x.ln_1p() - target) * (1.0 + x) / x;
        self.radius * (0..3).fold(target + (2.0 * target).sqrt(), improve)
    }

    /// The disc, averaged over spheres, as a source of gravity.
    pub(super) fn source(&self, smoothing: Smoothing) -> Shells {
        let grid = Grid::new(1e-3 * self.height, 30.0 * self.radius);
        let log_density = Curve::new(grid, |radius| {
            let at = |z: f64| {
                let across = (radius * radius - z * z).sqrt();
                (-across / self.radius).exp() * layer(z / self.height)
            };
            (quadrature(0.0, 1.0).map(|(sine, width)| at(radius * sine) * width).sum::<f64>()).ln()
        });
        Shells::softened(self.mass, grid, |radius| log_density.at(radius).exp(), smoothing)
    }

    /// Its stars, in the field of `pull`.
    pub(super) fn distribution(&self, pull: &Pull, g: f64) -> Stars {
        let grid = Grid::new(3e-3 * self.radius, 30.0 * self.radius);
        let (inward, dispersions): (Vec<f64>, _) =
            grid.map(|radius| self.balance(pull, radius)).into_iter().unzip();
        let plane = Plane::new(self, grid, &inward);
        Stars { disc: *self, grid, plane, dispersions, unit_speed: g.sqrt() }
    }

    /// At one radius: the mean inward pull on the stars, and the vertical dispersion that holds them
    /// up at each height, by Jeans's equation.
    fn balance(&self, pull: &Pull, radius: f64) -> (f64, [f64; HEIGHTS]) {
        let column = pull.column(radius);
        let densities: [f64; HEIGHTS] = std::array::from_fn(|k| layer(HEIGHT_STEP * k as f64));
        let weight = |k: usize| densities[k] * column[k];
        // Above the top, the density falls as exp(-2 z / height) under a steady pull.
        let mut above = 0.5 * weight(HEIGHTS - 1);
        let mut dispersions = [0.0; HEIGHTS];
        for k in (0..HEIGHTS).rev() {
            if k + 1 < HEIGHTS {
                above += 0.5 * HEIGHT_STEP * (weight(k) + weight(k + 1));
            }
            dispersions[k] = (self.height * above.y / densities[k]).sqrt();
        }
        (above.x, dispersions)
    }
}

/// The stars of a disc in equilibrium.
pub(super) struct Stars {
    disc: Disc,
    grid: Grid,
    plane: Plane,
    /// The vertical dispersion at each radius and height.
    dispersions: Vec<[f64; HEIGHTS]>,
    unit_speed: f64,
}

impl Stars {
    /// Refuses a disc that is too hot for any orbits to give.
    pub fn check(&self) -> Checked {
        let reason = format!(
            "a `toomre_q` of {} needs random speeds near the speed of rotation; a lower one would work, or a heavier halo",
            self.disc.toomre_q
        );
        self.plane.fits.then_some(()).ok_or(ModelError::NoEquilibrium { part: "disc", reason })
    }
}

impl Distribution for Stars {
    fn position(&self, draw: &mut Draw) -> Vector3<f64> {
        let (radius, (sin, cos)) = (self.disc.radius_holding(draw.even[0]), draw.angle().sin_cos());
        Vector3::new(
            radius * cos,
            radius * sin,
            self.disc.height * (2.0 * draw.even[2] - 1.0).atanh(),
        )
    }

    fn velocity(&self, position: Vector3<f64>, share: f64, draw: &mut Draw) -> Vector3<f64> {
        let radius = position.xy().norm();
        let ring = Between::new(self.grid.place_of(radius), self.grid.len);
        let level = Between::new(position.z.abs() / (self.disc.height * HEIGHT_STEP), HEIGHTS);
        let upward = draw.normal() * ring.blend(|i| level.blend(|k| self.dispersions[i][k]));
        let [outward, forward] = self.plane.velocity(ring, share, draw);
        let (cos, sin) = (position.x / radius, position.y / radius);
        let velocity = [outward * cos - forward * sin, outward * sin + forward * cos, upward];
        self.unit_speed * Vector3::from(velocity)
    }
}

/// The density at `z` disc heights from the plane, over that in the plane.
fn layer(z: f64) -> f64 {
    z.cosh().powi(-2)
}
