//! Snapshots from GADGET, AREPO, SWIFT and users' scripts.

use std::{collections::BTreeSet, ops::Range, path::Path, sync::Arc};

use hdf5::File;

use super::{
    attributes::{find, number, numbers},
    particles::Particles,
    seal::Seal,
    spread::Spread,
};
use crate::{
    Bodies, Scale, Species, Units,
    io::{
        Cosmology, Header, Problem,
        parts::{Overlap, Part, Rows, looks_comoving, overlaps},
    },
};

const SWIFT_LENGTH: &str = "Unit length in cgs (U_L)";

pub(super) fn open(file: &File, seal: &Arc<Seal>) -> Result<Part, Problem> {
    let mut types = Particles::all(file, seal)?;
    let softenings: Option<Vec<f64>> =
        types.iter().map(|particles| softening(file, particles.kind)).collect::<Result<_, _>>()?;
    let time = number(file, &[("Header", "Time")])?;
    let cosmological = is_cosmological(file, time)?;
    let periodic = is_periodic(file, cosmological)?;
    let header = Header {
        count: types.iter().fold(0, |sum, particles| particles.count.saturating_add(sum)),
        time,
        units: units(file)?,
        cosmological,
        cosmology: if cosmological { cosmology(file, time)? } else { None },
        periodic,
        box_size: box_size(file)?.filter(|_| periodic),
        has_softening: softenings.is_some(),
        collisionless: true,
        ..Header::default()
    };
    let mut notices = Vec::new();
    let mut unread = BTreeSet::new();
    // SWIFT goes by the datasets alone.
    let obeys_table = find(file, "Units", SWIFT_LENGTH).is_none();
    for particles in &mut types {
        if obeys_table {
            notices.extend(particles.prefer_mass_table()?);
        }
        unread.extend(particles.unread()?);
        if particles.kind >= Species::ALL.len() {
            notices.push(format!("the bodies of type {} are read as halo", particles.kind));
        }
    }
    if !unread.is_empty() {
        notices.push(format!("these datasets are not read: {}", Vec::from_iter(unread).join(", ")));
    }
    let files = number(file, &[("Header", "NumFilesPerSnapshot")])?.unwrap_or(1.0) as usize;
    Ok(Part { header, files, notices, rows: Box::new(Reader { types, softenings }) })
}

fn units(file: &File) -> Result<Option<Units>, Problem> {
    let gadget = |name| number(file, &["Units", "Parameters", "Header"].map(|group| (group, name)));
    let swift = |name| number(file, &[("Units", name)]);
    let length = swift(SWIFT_LENGTH)?.or(gadget("UnitLength_in_cm")?);
    let mass = swift("Unit mass in cgs (U_M)")?.or(gadget("UnitMass_in_g")?);
    let crossing =
        length.zip(gadget("UnitVelocity_in_cm_per_s")?).map(|(length, speed)| length / speed);
    let time = swift("Unit time in cgs (U_t)")?.or(crossing).or(gadget("UnitTime_in_s")?);
    let (Some(centimetres), Some(grams), Some(time)) = (length, mass, time) else {
        return Ok(None);
    };
    let units = Units::new(Scale { length: centimetres / 1e2, mass: grams / 1e3, time })?;
    // 0 leaves G to follow from the units.
    match gadget("GravityConstantInternal")?.or(gadget("PhysicalConstants:G")?) {
        Some(g) if g != 0.0 => Ok(Some(units.with_g(g)?)),
        _ => Ok(Some(units)),
    }
}

fn is_cosmological(file: &File, time: Option<f64>) -> Result<bool, Problem> {
    let flags = [
        ("Parameters", "ComovingIntegrationOn"),
        ("Header", "ComovingIntegrationOn"),
        ("Cosmology", "Cosmological run"),
    ];
    if let Some(flag) = number(file, &flags)? {
        return Ok(flag != 0.0);
    }
    let redshift = number(file, &[("Header", "Redshift")])?.unwrap_or(0.0);
    let omega = number(file, &[("Header", "Omega0"), ("Header", "Omega_Matter")])?.unwrap_or(0.0);
    Ok(looks_comoving(time.unwrap_or(0.0), redshift, omega))
}

fn cosmology(file: &File, time: Option<f64>) -> Result<Option<Cosmology>, Problem> {
    let either = |gadget, swift| {
        number(file, &[("Header", gadget), ("Parameters", gadget), ("Cosmology", swift)])
    };
    let Some(scale_factor) = either("Scale-factor", "Scale-factor")?.or(time) else {
        return Ok(None);
    };
    Ok(Some(Cosmology {
        scale_factor,
        omega_matter: either("Omega0", "Omega_m")?.or(either("Omega_Matter", "Omega_m")?),
        omega_lambda: either("OmegaLambda", "Omega_lambda")?
            .or(either("Omega_Lambda", "Omega_lambda")?),
        hubble: either("HubbleParam", "h")?,
    }))
}

fn box_size(file: &File) -> Result<Option<[f64; 3]>, Problem> {
    let sides = match numbers(file, "Header", "BoxSize")?[..] {
        [side] => [side; 3],
        [x, y, z] => [x, y, z],
        _ => return Ok(None),
    };
    Ok(sides.iter().all(|side| side.is_normal() && *side > 0.0).then_some(sides))
}

fn is_periodic(file: &File, cosmological: bool) -> Result<bool, Problem> {
    let flags = [
        ("Parameters", "PeriodicBoundariesOn"),
        ("Parameters", "InitialConditions:periodic"),
        ("RuntimePars", "PeriodicBoundariesOn"),
    ];
    if find(file, "Config", "GRAVITY_NOT_PERIODIC").is_some() {
        Ok(false)
    } else if let Some(flag) = number(file, &flags)? {
        Ok(flag != 0.0)
    } else if file.link_exists("Config") {
        Ok(find(file, "Config", "PERIODIC").is_some())
    } else {
        Ok(cosmological && number(file, &[("Header", "BoxSize")])?.is_some_and(|size| size > 0.0))
    }
}

/// The softening of a type, from the parameters of GADGET-4 (in classes), AREPO (in types) or SWIFT.
fn softening(file: &File, kind: usize) -> Result<Option<f64>, Problem> {
    let parameter = |name: String| number(file, &[("Parameters", &name)]);
    for word in ["Class", "Type"] {
        if let Some(class) = parameter(format!("Softening{word}OfPartType{kind}"))? {
            return Ok(parameter(format!("SofteningComoving{word}{class}"))?
                .filter(|&length| length > 0.0));
        }
    }
    let matter = match kind {
        1 => "DM",
        0 | 3..=5 => "baryon",
        // SWIFT scales the lengths of background particles and neutrinos in ways of its own.
        _ => return Ok(None),
    };
    let length = parameter(format!("Gravity:max_physical_{matter}_softening"))?;
    Ok(length
        .or(parameter("Gravity:max_physical_softening".to_owned())?)
        .filter(|&length| length > 0.0))
}

struct Reader {
    types: Vec<Particles>,
    /// One for each of the types.
    softenings: Option<Vec<f64>>,
}

impl Rows for Reader {
    fn has_ids(&self) -> bool {
        self.types.iter().all(Particles::has_ids)
    }

    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem> {
        let counts: Vec<_> = self.types.iter().map(|particles| particles.count).collect();
        for Overlap { run, rows, at } in overlaps(&counts, rows, at) {
            let particles = &self.types[run];
            particles.fill(&Spread::whole(rows, particles.chunk_rows()), bodies, at.clone())?;
            let species = Species::ALL.get(particles.kind).copied().unwrap_or(Species::Halo);
            bodies.species_mut()[at.clone()].fill(species);
            if let Some(softenings) = &self.softenings {
                bodies.softenings_mut()[at].fill(softenings[run]);
            }
        }
        Ok(())
    }

    fn replace_motion(
        &self,
        copy: &Path,
        time: Option<f64>,
        bodies: &Bodies,
    ) -> Result<(), Problem> {
        super::motion::replace(copy, &self.types, time, bodies)
    }
}
