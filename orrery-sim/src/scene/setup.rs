//! Building a scene: its bodies, its units and the settings of its simulation.

use super::{AtKey, Scene, SceneError, entry::Part, softening};
use crate::{Bodies, Settings, Species, Units, io::Header, memory::ensure_fits, wording::counted};

/// The memory that a run takes for each body, with its forces and its tree.
const BYTES_EACH: usize = 250;

/// A scene, built: all that [`Simulation::new`](crate::Simulation::new) needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The bodies, entry after entry.
    pub bodies: Bodies,
    /// Their units.
    pub units: Units,
    /// The settings of gravity and of the integrator.
    pub settings: Settings,
    /// The scene, with what was chosen in building it filled in.
    pub scene: Scene,
    /// What was assumed or deserves a second look, to be shown to the user.
    pub notices: Vec<String>,
}

impl Scene {
    /// Reads the scene's files and draws its models.
    pub fn build(mut self) -> Result<Setup, SceneError> {
        if self.bodies.is_empty() {
            let problem =
                "the scene has no bodies; add a [[bodies]] table with a `file` or a `model`";
            return Err(SceneError::key("bodies", problem));
        }
        let entries = self.bodies.iter().enumerate();
        let headers: Vec<Option<Header>> =
            entries.map(|(index, entry)| entry.inspect(&key(index))).collect::<Result<_, _>>()?;
        self.share_count()?;
        let counts = self.bodies.iter().filter_map(|entry| entry.count);
        let counts = counts.chain(headers.iter().flatten().map(|header| header.count));
        ensure_fits(counts.fold(0, usize::saturating_add), BYTES_EACH)?;

        let mut notices = Vec::new();
        let of_files = (self.bodies.iter().zip(&headers))
            .find_map(|(entry, header)| entry.units.or(header.as_ref()?.units));
        if self.units.or(of_files).is_none() {
            notices.push("using units = \"nbody\" (G = 1)".to_owned());
        }
        let units = self.units.or(of_files).unwrap_or(Units::NBODY);
        let mut parts = self.parts(units, &mut notices)?;
        notices.extend(crowding(&parts));
        softening::assign(&mut self, &mut parts, &units, &mut notices)?;
        let settings = self.settings(&parts, &units)?;
        let bodies = join(parts, &mut notices)?;

        for file in self.bodies.iter_mut().filter_map(|entry| entry.file.as_mut()) {
            *file = std::path::absolute(&file).at_key("bodies")?;
        }
        self.version = Some(Self::VERSION);
        self.units = Some(units);
        Ok(Setup { bodies, units, settings, scene: self, notices })
    }

    /// The scene with its start, its units and its number of bodies, if these are known without
    /// building it, as they are for models. Faults are left for [`build`](Self::build) to name.
    #[cfg(feature = "hdf5")]
    pub(crate) fn outline(&self) -> Option<(Self, Units, usize)> {
        let mut scene = self.clone();
        scene.share_count().ok()?;
        let count = scene.bodies.iter().try_fold(0, |sum: usize, entry| {
            let is_model = entry.file.is_none() && entry.inspect("").is_ok();
            sum.checked_add(entry.count.filter(|_| is_model)?)
        })?;
        scene.time.start.get_or_insert(0.0.into());
        let is_possible = count > 0 && ensure_fits(count, BYTES_EACH).is_ok();
        is_possible.then(|| (scene, self.units.unwrap_or(Units::NBODY), count))
    }

    /// Turns the scene's `count` into the models' own, which then add up to it exactly.
    fn share_count(&mut self) -> Result<(), SceneError> {
        let wanted = self.count.take();
        let mut models =
            Vec::from_iter(self.bodies.iter_mut().enumerate().filter(|(_, e)| e.model.is_some()));
        match &mut models[..] {
            [] if wanted.is_some() => {
                let problem = "this scales models, and the scene has only files; remove it";
                return Err(SceneError::key("count", problem));
            }
            [(_, only)] => only.count = wanted.or(only.count),
            _ => {}
        }
        let mut counts = Vec::new();
        for (index, entry) in models {
            let count = entry.count.as_mut().ok_or("a model needs this key; add it");
            counts.push(count.at_key(format!("{}.count", key(index)))?);
        }
        let Some(wanted) = wanted else { return Ok(()) };
        let total: f64 = counts.iter().map(|count| **count as f64).sum();
        let (mut old_so_far, mut new_so_far) = (0.0, 0);
        for count in counts {
            old_so_far += *count as f64;
            *count = (old_so_far / total * wanted as f64).round() as usize - new_so_far;
            new_so_far += *count;
            if *count == 0 {
                let problem = format!("{wanted} leaves a model with no bodies; raise it");
                return Err(SceneError::key("count", problem));
            }
        }
        Ok(())
    }

    fn parts(&mut self, units: Units, notices: &mut Vec<String>) -> Result<Vec<Part>, SceneError> {
        let mut parts = Vec::new();
        for (index, entry) in self.bodies.iter_mut().enumerate() {
            let key = key(index);
            let mut part = match &entry.file {
                Some(path) => entry.read(path, &key, (units, self.units.is_some()), notices)?,
                // Equal entries must not draw equal bodies.
                None => entry.draw(
                    &key,
                    &units,
                    *self.seed.get_or_insert(1) ^ ((index as u64) << 48),
                )?,
            };
            entry.place(&mut part.bodies, &key, &units)?;
            parts.push(part);
        }
        Ok(parts)
    }
}

fn key(index: usize) -> String {
    format!("bodies.{index}")
}

/// A notice for each model that starts too deep in other bodies to be in equilibrium.
fn crowding(parts: &[Part]) -> Vec<String> {
    /// The share of a model's own mean density that the others' may reach.
    const NEGLIGIBLE: f64 = 0.1;
    let models = parts.iter().enumerate().filter(|(_, part)| part.file.is_none());
    let crowded = models.filter(|&(index, Part { bodies, .. })| {
        if parts.len() == 1 || bodies.len() == 1 {
            return false;
        }
        let centre = bodies.centre_of_mass();
        let mut radii = Vec::from_iter(bodies.positions().iter().map(|x| (x - centre).norm()));
        let half_mass_radius = *radii.select_nth_unstable_by(bodies.len() / 2, f64::total_cmp).1;
        // A mass inside that radius adds to the model's gravity; one outside raises tides.
        let others = parts.iter().enumerate().filter(|&(other, _)| other != index);
        let felt: f64 = (others.flat_map(|(_, part)| part.bodies.iter()))
            .map(|b| b.mass * (half_mass_radius / (b.position - centre).norm()).min(1.0).powi(3))
            .sum();
        felt > NEGLIGIBLE * bodies.total_mass()
    });
    let notice = "starts out of equilibrium: a model's velocities balance its own gravity alone, and other bodies are close";
    crowded.map(|(index, _)| format!("`{}` {notice}", key(index))).collect()
}

/// All the parts' bodies, with groups and ids that tell them apart. Files keep their ids if they can.
fn join(parts: Vec<Part>, notices: &mut Vec<String>) -> Result<Bodies, SceneError> {
    let of_files = parts.iter().filter(|part| part.file.is_some());
    let mut last_id = of_files.flat_map(|part| part.bodies.ids()).copied().max().unwrap_or(0);
    let mut first_group = 0;
    let mut all: Option<Bodies> = None;
    for Part { mut bodies, file } in parts {
        if file.is_none() {
            bodies.ids_mut().iter_mut().for_each(|id| *id = id.wrapping_add(last_id));
            last_id = last_id.wrapping_add(bodies.len() as u64);
        }
        let groups = bodies.groups().iter().max().map_or(0, |&last| usize::from(last) + 1);
        for group in bodies.groups_mut() {
            let too_many =
                |_| SceneError::key("bodies", "there are over 65,536 groups; merge some");
            *group = (first_group + usize::from(*group)).try_into().map_err(too_many)?;
        }
        first_group += groups;
        match &mut all {
            Some(all) => all.append(bodies),
            None => all = Some(bodies),
        }
    }
    let mut bodies = all.unwrap_or_default();
    if let repeats @ 1.. = bodies.make_ids_unique() {
        let column = Bodies::ORIGINAL_ID;
        let replaced = counted(repeats, "repeated id is", "repeated ids are");
        notices.push(format!("{replaced} replaced; `{column}` keeps the old ids"));
    }
    if let gas @ 1.. = bodies.species().iter().filter(|&&kind| kind == Species::Gas).count() {
        let gas_moves = counted(gas, "gas body moves", "gas bodies move");
        notices.push(format!("{gas_moves} as collisionless mass, with no pressure"));
    }
    bodies.validate().at_key("bodies")?;
    Ok(bodies)
}
