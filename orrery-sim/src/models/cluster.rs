//! Star clusters, in which each body is one star.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    Background, MassFunction, ModelError, Profile, Sphere,
    draws::{Distribution, Draw, Draws, State, tracers},
    error::{Checked, drawable, not_negative, positive, require},
    smoothing::Smoothing,
    virial,
};
use crate::{
    Bodies, Body, Units,
    constants::SOLAR_MASS,
    elements::{Apse, Orbit, Phase, Size},
    gravity::Kernel,
    ranks::Ranks,
};

/// A cluster of point masses, in the shape of a [`Sphere`].
///
/// Its stars are drawn independently, since their encounters matter. The whole is then moved to its
/// centre of mass and its speeds are scaled to the virial ratio, with each binary as one body.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cluster {
    sphere: Sphere,
    mass_function: Option<MassFunction>,
    keeps_stellar_masses: bool,
    binaries: Binaries,
    virial_ratio: f64,
    virial_radius: Option<f64>,
    kernel: Kernel,
    background: Background,
}

/// The binaries that a [`Cluster`] is born with. Their stars are paired at random, their
/// eccentricities are thermal, and their semi-major axes are even in the logarithm.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Binaries {
    /// The share of the systems that are binaries, from 0 to 1.
    pub fraction: f64,
    /// The least and the greatest semi-major axis. By default they are hard: from a hundredth of the
    /// virial radius over the number of stars, up to that length.
    pub semi_major_axes: Option<[f64; 2]>,
}

impl Cluster {
    /// The `sphere`'s number of stars, of equal mass and unsoftened unless it says otherwise.
    pub fn new(sphere: Sphere<impl Profile>) -> Self {
        let softening = sphere.softening.unwrap_or(0.0);
        Self {
            sphere: sphere.softening(softening).into_any(),
            mass_function: None,
            keeps_stellar_masses: false,
            binaries: Binaries::default(),
            virial_ratio: 0.5,
            virial_radius: None,
            kernel: Kernel::default(),
            background: Background::default(),
        }
    }

    /// Draws the stars' masses from `function`, and scales them to weigh the sphere's mass in all.
    pub fn mass_function(self, function: MassFunction) -> Self {
        Self { mass_function: Some(function), keeps_stellar_masses: false, ..self }
    }

    /// Draws the stars' masses from `function` and keeps them, in place of the sphere's mass. In units
    /// that have no physical scale, the unit of mass is then the Sun's.
    pub fn stellar_masses(self, function: MassFunction) -> Self {
        Self { keeps_stellar_masses: true, ..self.mass_function(function) }
    }

    /// Puts some of the stars in binaries, whose two stars are neighbours at the head of the list.
    pub fn binaries(self, binaries: Binaries) -> Self {
        Self { binaries, ..self }
    }

    /// Sets the ratio of kinetic to potential energy, which is otherwise 0.5.
    pub fn virial_ratio(self, virial_ratio: f64) -> Self {
        Self { virial_ratio, ..self }
    }

    /// Scales the cluster until its potential energy is -GM² / (2 `radius`). With G, the mass and
    /// this radius all 1, it is in Hénon units and its energy is -1/4.
    pub fn virial_radius(self, radius: f64) -> Self {
        Self { virial_radius: Some(radius), ..self }
    }

    /// Sets the kernel that the simulation will soften with, if the stars are softened.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Builds it in these fields too, whose pull then counts in the virial ratio.
    pub fn background(self, background: Background) -> Self {
        Self { background, ..self }
    }

    /// Draws the stars.
    pub fn sample(&self, units: &Units, seed: u64) -> Result<Bodies, ModelError> {
        self.sample_slice(units, seed, &Ranks::alone())
    }

    /// This rank's slice of the stars, which parts no binary.
    pub(crate) fn sample_slice(
        &self,
        units: &Units,
        seed: u64,
        ranks: &Ranks,
    ) -> Result<Bodies, ModelError> {
        self.check()?;
        let (count, fraction) = (self.sphere.count, self.binaries.fraction);
        drawable(count, ranks)?;
        let pairs = ((count as f64 * fraction / (1.0 + fraction)).round() as usize).min(count / 2);
        let slice = ranks.slice(count - pairs);
        let first_star = |system: usize| system + system.min(pairs);
        let masses =
            self.masses(first_star(slice.start)..first_star(slice.end), units, seed, ranks);
        let (paired, single) = masses.split_at(2 * (masses.len() - slice.len()));
        let of_systems =
            paired.chunks(2).map(|pair| pair[0] + pair[1]).chain(single.iter().copied());
        let (systems, virial_radius) =
            self.systems(&Vec::from_iter(of_systems), slice.start, units, seed, ranks)?;

        let hardest = virial_radius / count as f64;
        let axes = self.binaries.semi_major_axes.unwrap_or([0.01 * hardest, hardest]);
        let draws = Draws::new(seed, 2);
        let mut stars = Vec::with_capacity(masses.len());
        for (index, system) in systems.iter().enumerate() {
            let Some(&[first, second]) = paired.get(2 * index..2 * index + 2) else {
                stars.push(system);
                continue;
            };
            let [apart, speed] =
                binary(axes, units.g() * system.mass, draws.of(slice.start + index))?;
            stars.extend([(first, second), (second, -first)].map(|(mass, other)| Body {
                mass,
                position: system.position + apart * (other / system.mass),
                velocity: system.velocity + speed * (other / system.mass),
                ..system
            }));
        }
        let stars = Bodies::from_iter(stars);
        ranks.validate(&stars)?;
        Ok(stars)
    }

    fn check(&self) -> Checked {
        self.sphere.check()?;
        self.mass_function.iter().try_for_each(MassFunction::check)?;
        not_negative("virial_ratio", self.virial_ratio)?;
        positive("virial_radius", self.virial_radius.unwrap_or(1.0))?;
        let Binaries { fraction, semi_major_axes } = self.binaries;
        require("binary_fraction", fraction, (0.0..=1.0).contains(&fraction), "from 0 to 1")?;
        let softening = self.sphere.softening_length();
        let rule = "0 in a cluster with binaries, which softening would dissolve";
        require("softening", softening, softening == 0.0 || fraction == 0.0, rule)?;
        semi_major_axes.into_iter().flatten().try_for_each(|a| positive("binary_separation", a))
    }

    fn masses(&self, stars: Range<usize>, units: &Units, seed: u64, ranks: &Ranks) -> Vec<f64> {
        let Sphere { mass, count, .. } = self.sphere;
        let Some(function) = self.mass_function else {
            return vec![mass / count as f64; stars.len()];
        };
        let (quantile, draws) = (function.quantiles(), Draws::new(seed, 1));
        let solar: Vec<f64> =
            stars.into_par_iter().map(|star| quantile(draws.of(star).uniform())).collect();
        let factor = match self.keeps_stellar_masses {
            true => units.scale().map_or(1.0, |scale| SOLAR_MASS / scale.mass),
            false => mass / ranks.sum(solar.iter().sum::<f64>()),
        };
        solar.iter().map(|mass| factor * mass).collect()
    }

    /// The single stars and the binaries' centres, from the `first` on, which have these `masses`;
    /// and their virial radius.
    fn systems(
        &self,
        masses: &[f64],
        first: usize,
        units: &Units,
        seed: u64,
        ranks: &Ranks,
    ) -> Result<(Bodies, f64), ModelError> {
        let smoothing = Smoothing { kernel: self.kernel, length: self.sphere.softening_length() };
        // Only the shape of the speeds is kept, so the stars need not weigh what the sphere does.
        let share = self.sphere.mass / ranks.sum(masses.iter().sum::<f64>());
        let fields = self.background.source(self.sphere.grid()).map(|fields| fields.times(share));
        let sources = Vec::from_iter([self.sphere.source(smoothing)].into_iter().chain(fields));
        let distribution = self.sphere.distribution(&sources, units.g())?;
        let draws = Draws::new(seed, 0);
        let state = |index| {
            let mut draw = draws.of(index).independent();
            let position = distribution.position(&mut draw);
            Ok::<_, ModelError>([
                position,
                distribution.velocity(position, draw.even[1], &mut draw),
            ])
        };
        let mut systems = tracers(first..first + masses.len(), state)?;
        systems.masses_mut().copy_from_slice(masses);
        systems.softenings_mut().fill(smoothing.length);
        systems.species_mut().fill(self.sphere.species);
        systems.shift(-ranks.centre_of_mass(&systems), -ranks.centre_of_mass_velocity(&systems));
        if ranks.sum(masses.len()) == 1 {
            return Ok((systems, self.virial_radius.unwrap_or(self.sphere.radius_holding(0.6))));
        }

        let moment = 0.5 * units.g() * ranks.total_mass(&systems).powi(2);
        let mut radius = moment / virial::binding(&systems, units, self.kernel, ranks)?;
        if let Some(wanted) = self.virial_radius {
            // Softening does not scale with the cluster, which then takes a few more rounds.
            for _ in 0..if smoothing.length > 0.0 { 4 } else { 1 } {
                systems.positions_mut().par_update(|_, position| position * (wanted / radius));
                radius = moment / virial::binding(&systems, units, self.kernel, ranks)?;
            }
        }
        let held =
            |star: Body| -star.mass * self.background.pull(star.position).dot(&star.position);
        let external = units.g() * ranks.sum(systems.iter().map(held).sum::<f64>());
        let energy = self.virial_ratio * moment / radius + self.virial_ratio * external;
        virial::set_kinetic_energy(&mut systems, energy, ranks);
        Ok((systems, radius))
    }
}

/// The state of one star of a binary relative to the other.
fn binary([least, most]: [f64; 2], gm: f64, mut draw: Draw) -> Result<State, ModelError> {
    let orbit = Orbit {
        size: Size::SemiMajorAxis(least * (most / least).powf(draw.uniform())),
        eccentricity: draw.uniform().sqrt(),
        inclination: (2.0 * draw.uniform() - 1.0).acos(),
        node: draw.angle(),
        apse: Apse::Argument(draw.angle()),
        phase: Phase::MeanAnomaly(draw.angle()),
    };
    Ok(orbit.elements(gm)?.state().into())
}
