//! Parts about one centre, each in equilibrium in the gravity of all.

use super::{
    Background, Disc, ModelError, Profile, Sphere,
    disc::Pull,
    draws::Draws,
    error::{Checked, countable, drawable, not_negative, positive},
    shells::{Shells, pull},
    smoothing::Smoothing,
};
use crate::{
    Bodies, Species, Units,
    gravity::Kernel,
    ranks::{Ranks, consecutive, within},
};

/// A disc, any spheres and a black hole about one centre, each built in the softened gravity of all.
///
/// Any part may be left out. The bodies come in that order, and each part is a group of its own.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Galaxy {
    disc: Option<Disc>,
    spheres: Vec<Sphere>,
    black_hole: Option<f64>,
    black_hole_softening: Option<f64>,
    kernel: Kernel,
    background: Background,
}

impl Galaxy {
    /// A galaxy with no parts yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives it a disc, which lies in the x-y plane and turns anticlockwise about z.
    pub fn disc(self, disc: Disc) -> Self {
        Self { disc: Some(disc), ..self }
    }

    /// Adds a sphere of bulge stars.
    pub fn bulge(self, sphere: Sphere<impl Profile>) -> Self {
        self.sphere(sphere.species(Species::Bulge))
    }

    /// Adds a sphere of dark matter.
    pub fn halo(self, sphere: Sphere<impl Profile>) -> Self {
        self.sphere(sphere.species(Species::Halo))
    }

    /// Adds a sphere of its own species.
    pub fn sphere(mut self, sphere: Sphere<impl Profile>) -> Self {
        self.spheres.push(sphere.into_any());
        self
    }

    /// Puts one more body, of this `mass`, at the centre.
    pub fn black_hole(self, mass: f64) -> Self {
        Self { black_hole: Some(mass), ..self }
    }

    /// Sets the black hole's softening, which is otherwise the smallest of the other parts.
    pub(crate) fn black_hole_softening(self, length: f64) -> Self {
        Self { black_hole_softening: Some(length), ..self }
    }

    /// Sets the kernel that the simulation will soften with.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Builds it in these fields too. The disc feels their mean round its axis, and a sphere their mean
    /// over all directions.
    pub fn background(self, background: Background) -> Self {
        Self { background, ..self }
    }

    /// A halo's share of a galaxy's bodies, where the stars' share is their mass. It has no fewer
    /// bodies than the stars, and none over ten times as heavy, which keeps it from heating a disc.
    pub(crate) fn halo_weight(halo_mass: f64, stellar_mass: f64) -> f64 {
        (0.1 * halo_mass).max(stellar_mass)
    }

    /// Draws the bodies. Each depends only on the galaxy, `seed` and its own place in the list, but
    /// for the mean velocity that is taken from its part.
    pub fn sample(&self, units: &Units, seed: u64) -> Result<Bodies, ModelError> {
        self.sample_slice(units, seed, &Ranks::alone())
    }

    /// This rank's slice of the bodies.
    pub(crate) fn sample_slice(
        &self,
        units: &Units,
        seed: u64,
        ranks: &Ranks,
    ) -> Result<Bodies, ModelError> {
        let galaxy = self.resolved()?;
        drawable(galaxy.count(), ranks)?;
        let counts = galaxy.counts().chain(galaxy.black_hole.map(|_| 1));
        let slice = ranks.slice(counts.clone().sum());
        let slices = Vec::from_iter(consecutive(counts).map(|part| within(slice.clone(), &part)));
        let mut slices = slices.into_iter();
        let mut next_slice = || slices.next().unwrap_or_default();
        let mut parts = Vec::new();
        let mut add = |mut bodies: Bodies, each: f64, softening, species| {
            bodies.masses_mut().fill(each);
            bodies.softenings_mut().fill(softening);
            bodies.species_mut().fill(species);
            bodies.groups_mut().fill(parts.len() as u16);
            parts.push(bodies);
        };
        // Every part is found to have an equilibrium before any is drawn.
        let spheres = galaxy.spheres.iter().map(|sphere| {
            let softening = sphere.softening_length();
            let mut sources = galaxy.spherical_sources(softening);
            sources.extend(galaxy.disc.map(|disc| disc.source(galaxy.smoothing(&disc, softening))));
            sources.extend(galaxy.background.source(sphere.grid()));
            Ok((sphere, sphere.distribution(&sources, units.g())?))
        });
        let spheres: Vec<_> = spheres.collect::<Result<_, ModelError>>()?;
        if let Some(disc) = &galaxy.disc {
            let distribution = disc.distribution(&galaxy.pull_on(disc), units.g());
            // A long softening slows the rotation. That is no fault of the model, which is then
            // as hot as it can be.
            distribution.check().or_else(|_| {
                let sharp = disc.softening(0.0);
                disc.distribution(&galaxy.unsoftened().pull_on(&sharp), units.g()).check()
            })?;
            let bodies =
                Draws::new(seed, 0).mirrored(disc.count, next_slice(), &distribution, ranks);
            add(bodies, disc.mass / disc.count as f64, disc.softening_length(), Species::Disc);
        }
        for (index, (sphere, distribution)) in spheres.into_iter().enumerate() {
            let bodies = Draws::new(seed, index + 1).mirrored(
                sphere.count,
                next_slice(),
                &distribution,
                ranks,
            );
            add(
                bodies,
                sphere.mass / sphere.count as f64,
                sphere.softening_length(),
                sphere.species,
            );
        }
        if let Some((mass, softening)) = galaxy.black_hole.zip(galaxy.black_hole_softening) {
            add(Bodies::zeros(next_slice().len()), mass, softening, Species::BlackHole);
        }

        let mut parts = parts.into_iter();
        let mut bodies = parts.next().unwrap_or_default();
        parts.for_each(|part| bodies.append(part));
        bodies.number_from(slice.start as u64 + 1);
        ranks.validate(&bodies)?;
        Ok(bodies)
    }

    /// The speed of a circular orbit in the x-y plane at each of the `radii`, for a body of the disc.
    pub fn rotation_curve(&self, units: &Units, radii: &[f64]) -> Result<Vec<f64>, ModelError> {
        let galaxy = self.resolved()?;
        radii.iter().try_for_each(|&radius| positive("radius", radius))?;
        let curve = |inward: &dyn Fn(f64) -> f64| {
            radii.iter().map(|&radius| (units.g() * radius * inward(radius)).sqrt()).collect()
        };
        Ok(match &galaxy.disc {
            Some(disc) => {
                let pull = galaxy.pull_on(disc);
                curve(&|radius| pull.column(radius)[0].x)
            }
            None => {
                let sources = galaxy.spherical_sources(0.0);
                curve(&|radius| {
                    pull(&sources, radius) + galaxy.background.on_circles([radius, 0.0].into()).x
                })
            }
        })
    }

    fn check(&self) -> Checked {
        self.disc.iter().try_for_each(Disc::check)?;
        self.spheres.iter().try_for_each(Sphere::check)?;
        positive("black_hole", self.black_hole.unwrap_or(1.0))?;
        not_negative("softening", self.black_hole_softening.unwrap_or(0.0))?;
        countable(self.count())
    }

    /// Those of the disc and of each sphere.
    fn counts(&self) -> impl Iterator<Item = usize> + Clone {
        let of_disc = self.disc.iter().map(|disc| disc.count);
        of_disc.chain(self.spheres.iter().map(|sphere| sphere.count))
    }

    fn count(&self) -> usize {
        self.counts().fold(0, usize::saturating_add)
    }

    /// The galaxy, checked, with every softening chosen.
    fn resolved(&self) -> Result<Self, ModelError> {
        self.check()?;
        let mut galaxy = self.clone();
        for sphere in galaxy.spheres.iter_mut().filter(|sphere| sphere.softening.is_none()) {
            // No body may pull harder on the disc's than they do on one another.
            let least = self.disc.map_or(0.0, |disc| {
                let ratio = sphere.mass / sphere.count as f64 / (disc.mass / disc.count as f64);
                disc.softening_length() * ratio.max(1.0).sqrt()
            });
            sphere.softening = Some(sphere.softening_length().max(least));
        }
        let lengths = galaxy.spheres.iter().map(Sphere::softening_length);
        let smallest =
            lengths.chain(self.disc.map(|disc| disc.softening_length())).reduce(f64::min);
        galaxy.black_hole_softening = self.black_hole_softening.or(smallest);
        Ok(galaxy)
    }

    fn unsoftened(&self) -> Self {
        let spheres = self.spheres.iter().map(|sphere| sphere.clone().softening(0.0)).collect();
        Self { spheres, ..self.clone() }.black_hole_softening(0.0)
    }

    /// The spheres and the black hole, as a body with this `softening` feels them.
    fn spherical_sources(&self, softening: f64) -> Vec<Shells> {
        let pair = |own: f64| Smoothing { kernel: self.kernel, length: own.max(softening) };
        let spheres = self.spheres.iter().map(|one| one.source(pair(one.softening_length())));
        let hole = self.black_hole.zip(self.black_hole_softening);
        spheres.chain(hole.map(|(mass, length)| Shells::point(mass, pair(length)))).collect()
    }

    /// How a body with this `softening` feels the `disc`.
    fn smoothing(&self, disc: &Disc, softening: f64) -> Smoothing {
        Smoothing { kernel: self.kernel, length: disc.softening_length().max(softening) }
    }

    fn pull_on(&self, disc: &Disc) -> Pull {
        let spheres = self.spherical_sources(disc.softening_length());
        Pull::new(disc, self.smoothing(disc, 0.0), spheres, self.background.clone())
    }
}
