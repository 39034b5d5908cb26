//! From the keys of a model or a single body to its bodies, about the origin.

use super::{Entry, Imf, Model, SceneError, reader::Reader, softening::Lengths};
use crate::{
    Bodies, Body, Column, Dimension, Quantity, Species, Units,
    gravity::Kernel,
    models::{
        Background, Binaries, Cluster, Dehnen, Disc, Galaxy, Hernquist, King, MassFunction, Nfw,
        Plummer, Sphere, Uniform,
    },
    ranks::Ranks,
    wording::rounded,
};

/// What an entry's bodies depend on, besides its own keys.
#[derive(Clone, Copy)]
pub(super) struct Drawing<'a> {
    pub read: Reader<'a>,
    pub softenings: Lengths,
    pub kernel: Kernel,
    /// The fields that it is built in.
    pub background: &'a Background,
    pub seed: u64,
    /// Each draws a slice.
    pub ranks: &'a Ranks,
}

impl Drawing<'_> {
    /// Makes the bodies of an entry that is not a file, and fills in the keys that were left open.
    pub fn bodies(
        self,
        entry: &mut Entry,
        notices: &mut Vec<String>,
    ) -> Result<Bodies, SceneError> {
        let Self { read, seed, ranks, .. } = self;
        let drawn = match entry.model {
            None => return self.single(entry).map(|body| ranks.keep_slice(body)),
            // Their orbits wait until what they circle is in place.
            Some(Model::Ring | Model::Belt) => {
                Ok(Bodies::zeros(ranks.slice(entry.count.unwrap_or(0)).len()))
            }
            Some(Model::Uniform) => self.uniform(entry)?.sample_slice(read.units, seed, ranks),
            Some(Model::Cluster) => {
                self.cluster(entry, notices)?.sample_slice(read.units, seed, ranks)
            }
            Some(model) => self.galaxy(entry, model)?.sample_slice(read.units, seed, ranks),
        };
        drawn.map_err(|error| read.blame(error))
    }

    fn single(self, entry: &Entry) -> Result<Bodies, SceneError> {
        let read = self.read;
        let size = |name, quantity, dimension| match read.optional(name, quantity, dimension)? {
            Some(value) if value < 0.0 => Err(read.fault(name, "this must be zero or more")),
            value => Ok(value),
        };
        let problem = "give a `file`, a `model`, or the `mass` of a single body (0 for a tracer)";
        let mass = size("mass", &entry.mass, Dimension::MASS)?;
        let mass = mass.ok_or_else(|| SceneError::key(read.key, problem))?;
        let mut body = Bodies::from_iter([Body { mass, ..Body::default() }]);
        let radius = size("radius", &entry.radius, Dimension::LENGTH)?;
        let radius = radius.map(|radius| ("radius", Column::Numbers(vec![radius])));
        let name = entry.name.clone().map(|name| ("name", Column::Text(vec![name])));
        for (name, column) in name.into_iter().chain(radius) {
            body.set_column(name, column).map_err(|problem| read.fault(name, problem))?;
        }
        Ok(body)
    }

    fn uniform(self, entry: &mut Entry) -> Result<Uniform, SceneError> {
        let mass = self.read.scale("mass", &mut entry.mass, Dimension::MASS)?;
        let radius = self.read.scale("radius", &mut entry.radius, Dimension::LENGTH)?;
        let sphere = Uniform::new(mass, radius, entry.count.unwrap_or(0)).kernel(self.kernel);
        let sphere = sphere.virial_ratio(*entry.virial_ratio.get_or_insert(0.0));
        let softening = self.softenings[entry.species.get_or_insert_default().index()];
        Ok(with(sphere, softening, Uniform::softening))
    }

    /// A galaxy, or one sphere of the shape `model` with any black hole.
    fn galaxy(self, entry: &mut Entry, model: Model) -> Result<Galaxy, SceneError> {
        let hole = self.read.optional("black_hole", &entry.black_hole, Dimension::MASS)?;
        let galaxy = Galaxy::new().kernel(self.kernel).background(self.background.clone());
        let galaxy = with(galaxy, hole, Galaxy::black_hole);
        let softening = self.softenings[Species::BlackHole.index()];
        let mut galaxy = with(galaxy, softening, Galaxy::black_hole_softening);
        if model != Model::Galaxy {
            let usual = if model == Model::Nfw { Species::Halo } else { Species::Stars };
            let species = *entry.species.get_or_insert(usual);
            let mass = self.read.scale("mass", &mut entry.mass, Dimension::MASS)?;
            return Ok(galaxy.sphere(self.sphere(entry, model, mass, species)?));
        }
        for (name, part) in entry.parts_mut() {
            let read = Reader { key: &format!("{}.{name}", self.read.key), ..self.read };
            let drawing = Drawing { read, ..self };
            let mass = read.scale("mass", &mut part.mass, Dimension::MASS)?;
            galaxy = if name == "disc" {
                galaxy.disc(drawing.disc(part, mass)?)
            } else {
                let shape =
                    *part.profile.get_or_insert(part.model.take().unwrap_or(Model::Hernquist));
                let species = if name == "halo" { Species::Halo } else { Species::Bulge };
                galaxy.sphere(drawing.sphere(part, shape, mass, species)?)
            };
        }
        Ok(galaxy)
    }

    fn disc(self, entry: &mut Entry, mass: f64) -> Result<Disc, SceneError> {
        let read = self.read;
        let radius = read.scale("radius", &mut entry.radius, Dimension::LENGTH)?;
        entry.height.get_or_insert((Disc::DEFAULT_THICKNESS * radius).into());
        let disc = Disc::new(mass, radius, entry.count.unwrap_or(0))
            .height(read.scale("height", &mut entry.height, Dimension::LENGTH)?)
            .toomre_q(*entry.toomre_q.get_or_insert(Disc::DEFAULT_Q));
        let disc = with(disc, self.softenings[Species::Disc.index()], Disc::softening);
        disc.check().map(|()| disc).map_err(|error| read.blame(error))
    }

    fn sphere(
        self,
        entry: &mut Entry,
        shape: Model,
        mass: f64,
        species: Species,
    ) -> Result<Sphere, SceneError> {
        let read = self.read;
        let length = |name, quantity| read.optional(name, quantity, Dimension::LENGTH);
        let (count, taper) = (entry.count.unwrap_or(0), length("taper", &entry.taper)?);
        let anisotropy = length("anisotropy_radius", &entry.anisotropy_radius)?;
        let sphere = match shape {
            Model::Hernquist => Hernquist::new(mass, 1.0, count).into_any(),
            Model::Dehnen => {
                Dehnen::new(mass, 1.0, read.needed("gamma", entry.gamma)?, count).into_any()
            }
            Model::King => King::new(mass, 1.0, read.needed("w0", entry.w0)?, count).into_any(),
            Model::Nfw => {
                let given =
                    [("concentration", entry.concentration), ("taper", taper.and(Some(1.0)))];
                Nfw::new(mass, 1.0, read.needed("concentration", read.one_of(given)?)?, count)
                    .into_any()
            }
            _ => Plummer::new(mass, 1.0, count).into_any(),
        };
        let sphere =
            with(sphere.species(species), self.softenings[species.index()], Sphere::softening);
        let sphere =
            with(with(sphere, taper, Sphere::taper), anisotropy, Sphere::anisotropy_radius);

        // In clusters, half of the mass lies within about this share of the virial radius.
        let of_virial = length("virial_radius", &entry.virial_radius)?.map(|radius| 0.8 * radius);
        let halves = [
            ("radius", entry.radius.as_ref().map(|_| None)),
            ("half_mass_radius", length("half_mass_radius", &entry.half_mass_radius)?.map(Some)),
            ("virial_radius", of_virial.map(Some)),
        ];
        let sphere = match read.one_of(halves)?.flatten() {
            Some(half) if half <= 0.0 => {
                let name = halves[if of_virial.is_some() { 2 } else { 1 }].0;
                return Err(read.fault(name, "this must be above zero"));
            }
            Some(half) => sphere.with_half_mass_radius(half),
            None => {
                sphere.with_radius(read.scale("radius", &mut entry.radius, Dimension::LENGTH)?)
            }
        };
        let sphere = sphere.map_err(|error| read.blame(error))?;
        if entry.radius.is_some() && !matches!(shape, Model::Nfw | Model::King) {
            entry.taper.get_or_insert(sphere.taper_radius().into());
        }
        Ok(sphere)
    }

    fn cluster(self, entry: &mut Entry, notices: &mut Vec<String>) -> Result<Cluster, SceneError> {
        let read = self.read;
        let is_physical = read.units.scale().is_some();
        if !is_physical && entry.radius.is_none() && entry.half_mass_radius.is_none() {
            entry.virial_radius.get_or_insert(1.0.into());
        }
        let function = self.mass_function(entry)?;
        let is_mass_free = is_physical && function.is_some() && entry.mass.is_none();
        let mass =
            if is_mass_free { 1.0 } else { read.scale("mass", &mut entry.mass, Dimension::MASS)? };
        let shape = *entry.profile.get_or_insert(Model::Plummer);
        let species = *entry.species.get_or_insert_default();
        let cluster = Cluster::new(self.sphere(entry, shape, mass, species)?)
            .kernel(self.kernel)
            .background(self.background.clone())
            .virial_ratio(*entry.virial_ratio.get_or_insert(0.5))
            .binaries(self.binaries(entry)?);
        let virial_radius =
            read.optional("virial_radius", &entry.virial_radius, Dimension::LENGTH)?;
        let cluster = with(cluster, virial_radius, Cluster::virial_radius);
        if is_mass_free {
            return Ok(with(cluster, function, Cluster::stellar_masses));
        }
        if let (Some(_), Ok(suns)) =
            (function, read.units.factor_to(&Units::SOLAR, Dimension::MASS))
        {
            let mean = rounded(mass * suns / entry.count.unwrap_or(1) as f64);
            notices.push(format!(
                "`{}.mass` scales the stars to a mean of {mean} Msun; remove it to keep the masses of the `imf`",
                read.key
            ));
        }
        Ok(with(cluster, function, Cluster::mass_function))
    }

    fn mass_function(self, entry: &Entry) -> Result<Option<MassFunction>, SceneError> {
        let limits = [("min_mass", &entry.min_mass), ("max_mass", &entry.max_mass)];
        let function = match entry.imf {
            Some(Imf::Kroupa) => MassFunction::KROUPA,
            Some(Imf::Salpeter) => MassFunction::SALPETER,
            None => match limits.iter().find(|(_, limit)| limit.is_some()) {
                Some((name, _)) => {
                    return Err(self.read.fault(name, "this needs an `imf`; add one"));
                }
                None => return Ok(None),
            },
        };
        let in_suns = |(name, limit): (&str, &Option<Quantity>)| {
            Reader { units: &Units::SOLAR, ..self.read }.optional(name, limit, Dimension::MASS)
        };
        let ([least, most], usual) = (limits.map(in_suns), function.range());
        Ok(Some(function.between(least?.unwrap_or(usual[0]), most?.unwrap_or(usual[1]))))
    }

    fn binaries(self, entry: &Entry) -> Result<Binaries, SceneError> {
        const NAME: &str = "binary_separation";
        let semi_major_axes = self.read.range(NAME, &entry.binary_separation, Dimension::LENGTH)?;
        if semi_major_axes.is_some() && entry.binary_fraction.is_none() {
            return Err(self.read.fault(NAME, "this needs a `binary_fraction`; add one"));
        }
        Ok(Binaries { fraction: entry.binary_fraction.unwrap_or(0.0), semi_major_axes })
    }
}

/// The `model`, with `value` set if there is one.
fn with<M, T>(model: M, value: Option<T>, set: impl FnOnce(M, T) -> M) -> M {
    match value {
        Some(value) => set(model, value),
        None => model,
    }
}
