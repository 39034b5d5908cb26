//! Spheres of any shape, in equilibrium in any spherical field.

use std::sync::Arc;

use super::{
    Galaxy, ModelError, Profile,
    draws::{Distribution, Draw},
    eddington::{Negative, Speeds},
    error::{Checked, massive, positive, require},
    shells::Shells,
    smoothing::Smoothing,
    softening,
    tables::Grid,
};
use crate::{Bodies, Species, Units, Vector3, wording::rounded};

/// A shape that is chosen at run time.
pub type AnyProfile = Arc<dyn Profile>;

/// A sphere of equal bodies: [`Plummer`](super::Plummer), [`Hernquist`](super::Hernquist),
/// [`Dehnen`](super::Dehnen), [`Nfw`](super::Nfw), [`King`](super::King) or a [`Profile`] of your own.
///
/// For a central black hole, or one sphere inside another, make it part of a [`Galaxy`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sphere<P = AnyProfile> {
    profile: P,
    pub(super) mass: f64,
    radius: f64,
    pub(super) count: usize,
    taper: Option<f64>,
    anisotropy_radius: Option<f64>,
    pub(super) softening: Option<f64>,
    pub(super) species: Species,
}

impl<P: Profile> Sphere<P> {
    /// `count` stars that weigh `mass` in all, in the shape of `profile` with the scale `radius`.
    pub fn of(profile: P, mass: f64, radius: f64, count: usize) -> Self {
        let (taper, anisotropy_radius, softening) = (None, None, None);
        let species = Species::default();
        Self { profile, mass, radius, count, taper, anisotropy_radius, softening, species }
    }

    /// Multiplies the density by exp(-(r / `radius`)⁴). The bodies still weigh the sphere's mass.
    pub fn taper(self, radius: f64) -> Self {
        Self { taper: Some(radius), ..self }
    }

    /// Makes the orbits radial beyond `radius`, after Osipkov (1979) and Merritt (1985).
    pub fn anisotropy_radius(self, radius: f64) -> Self {
        Self { anisotropy_radius: Some(radius), ..self }
    }

    /// Sets the softening length; 0 makes point masses.
    pub fn softening(self, length: f64) -> Self {
        Self { softening: Some(length), ..self }
    }

    /// Sets what the bodies stand for.
    pub fn species(self, species: Species) -> Self {
        Self { species, ..self }
    }

    /// The same sphere with another scale `radius`, once it is checked.
    pub(crate) fn with_radius(self, radius: f64) -> Result<Self, ModelError> {
        let sphere = Self { radius, ..self };
        sphere.check().map(|()| sphere)
    }

    /// The same sphere, with the scale radius that puts half of its mass within `radius`.
    pub(crate) fn with_half_mass_radius(self, radius: f64) -> Result<Self, ModelError> {
        positive("half_mass_radius", radius)?;
        let mut sphere = self.with_radius(radius)?;
        // One round is enough, unless a taper was set and so does not scale with the sphere.
        for _ in 0..100 {
            let ratio = radius / sphere.radius_holding(0.5);
            if (ratio - 1.0).abs() < 1e-6 {
                return Ok(sphere);
            }
            sphere.radius *= ratio;
        }
        require("half_mass_radius", radius, false, "further inside the taper").map(|()| sphere)
    }

    /// The same sphere, in the type that spheres of every shape share.
    pub fn into_any(self) -> Sphere {
        let Self { mass, radius, count, taper, anisotropy_radius, softening, species, .. } = self;
        let profile: AnyProfile = Arc::new(self.profile);
        Sphere { profile, mass, radius, count, taper, anisotropy_radius, softening, species }
    }

    /// The radius of the taper; infinite if there is none.
    pub(crate) fn taper_radius(&self) -> f64 {
        self.taper.unwrap_or(self.radius * self.profile.taper())
    }

    /// The radius that holds `fraction` of the mass.
    pub fn radius_holding(&self, fraction: f64) -> f64 {
        self.shells().radius_holding(fraction)
    }

    /// The bodies' softening length: the one that was set, or else what
    /// [`estimate_softening`](super::estimate_softening) would find, free of sampling noise.
    pub fn softening_length(&self) -> f64 {
        self.softening.unwrap_or_else(|| {
            let shells = self.shells();
            let density = shells.scale * self.shape(shells.radius_holding(softening::DENSE_SHARE));
            softening::for_number_density(density * self.count as f64 / self.mass)
        })
    }

    /// Draws the bodies, in equilibrium under their own softened gravity.
    pub fn sample(&self, units: &Units, seed: u64) -> Result<Bodies, ModelError>
    where
        P: Clone,
    {
        Galaxy::new().sphere(self.clone()).sample(units, seed)
    }

    pub(crate) fn check(&self) -> Checked {
        massive(self.mass, self.radius, self.count, self.softening)?;
        self.profile.check()?;
        if let Some(taper) = self.taper {
            let is_near = (0.1..=1e6).contains(&(taper / self.radius));
            require("taper", taper, is_near, "from a tenth of the radius to a million times it")?;
        }
        positive("anisotropy_radius", self.anisotropy_radius.unwrap_or(1.0))
    }

    /// The density, up to a factor.
    fn shape(&self, radius: f64) -> f64 {
        self.profile.density(radius / self.radius) * (-(radius / self.taper_radius()).powi(4)).exp()
    }

    /// Radii that leave out a billionth of the mass at each end.
    pub(super) fn grid(&self) -> Grid {
        let outer = (2.2 * self.taper_radius()).min(self.radius * self.profile.edge());
        let cusp = (self.profile.density(1e-5) / self.profile.density(1e-4)).log10();
        Grid::new(outer.min(self.radius) * 1e-9_f64.powf((3.0 - cusp).recip()), outer)
    }

    fn shells(&self) -> Shells {
        Shells::new(self.mass, self.grid(), |radius| self.shape(radius))
    }

    /// The sphere as a source of gravity.
    pub(super) fn source(&self, smoothing: Smoothing) -> Shells {
        Shells::softened(self.mass, self.grid(), |radius| self.shape(radius), smoothing)
    }

    /// Its bodies, in the field of the `sources`, which include the sphere itself.
    pub(super) fn distribution(&self, sources: &[Shells], g: f64) -> Result<Swarm, ModelError> {
        let shells = self.shells();
        let unpeopled = shells.radius_holding(1e-7);
        let speeds = |anisotropy_radius: f64| {
            let density = |r: f64| self.shape(r) * (1.0 + (r / anisotropy_radius).powi(2));
            Speeds::new(self.grid(), density, sources, unpeopled)
        };
        let anisotropy_radius = self.anisotropy_radius.unwrap_or(f64::INFINITY);
        let speeds = speeds(anisotropy_radius)
            .map_err(|fault| self.refusal(fault, |radius| speeds(radius).is_ok()))?;
        Ok(Swarm { shells, speeds, anisotropy_radius, unit_speed: g.sqrt() })
    }

    /// Explains a negative distribution function. `works` tries another anisotropy radius.
    fn refusal(&self, Negative(radius): Negative, works: impl Fn(f64) -> bool) -> ModelError {
        let larger = |given: f64| {
            let first = given.max(0.01 * self.radius);
            (1..100).map(|step| rounded(first * 1.2_f64.powi(step))).find(|&larger| works(larger))
        };
        let advice = match self.anisotropy_radius.filter(|_| works(f64::INFINITY)).and_then(larger) {
            Some(larger) => {
                format!("its orbits are too radial; an `anisotropy_radius` of {larger} would work")
            }
            None => "its centre is too flat for the black hole, the field or the denser mass within it; one with a cusp would work, such as hernquist, nfw, or dehnen with a gamma of 1 or more".to_owned(),
        };
        let radius = rounded(radius);
        let reason =
            format!("its distribution function is negative near a radius of {radius}, as {advice}");
        let is_named = [Species::Bulge, Species::Halo].contains(&self.species);
        let part = if is_named { self.species.name() } else { "sphere" };
        ModelError::NoEquilibrium { part, reason }
    }
}

/// The bodies of a sphere in equilibrium.
pub(super) struct Swarm {
    shells: Shells,
    speeds: Speeds,
    anisotropy_radius: f64,
    unit_speed: f64,
}

impl Distribution for Swarm {
    fn position(&self, draw: &mut Draw) -> Vector3<f64> {
        self.shells.radius_holding(draw.even[0]) * draw.direction()
    }

    fn velocity(&self, position: Vector3<f64>, share: f64, draw: &mut Draw) -> Vector3<f64> {
        let (radius, heading) = (position.norm(), draw.direction());
        let radial = position * (heading.dot(&position) / (radius * radius));
        let across = (heading - radial) / (1.0 + (radius / self.anisotropy_radius).powi(2)).sqrt();
        self.unit_speed * self.speeds.quantile(radius, share) * (radial + across)
    }
}

impl Profile for AnyProfile {
    fn density(&self, radius: f64) -> f64 {
        (**self).density(radius)
    }

    fn taper(&self) -> f64 {
        (**self).taper()
    }

    fn edge(&self) -> f64 {
        (**self).edge()
    }

    fn check(&self) -> Checked {
        (**self).check()
    }
}
