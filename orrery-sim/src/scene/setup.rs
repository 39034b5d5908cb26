//! Building a scene: its bodies, its units and the settings of its simulation.

use super::{AtKey, Scene, SceneError, drawing::Drawing, part::Part, reader::Reader, softening};
use crate::{
    Bodies, Dimension, Settings, Species, Units,
    io::Header,
    models::Background,
    ranks::{Ranks, Routes},
    wording::counted,
};

/// The memory that a run takes for each body, with its forces and its tree.
const BYTES_EACH: usize = 250;

/// A scene, built: all that [`Simulation::new`](crate::Simulation::new) needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The bodies, entry after entry; or one rank's slice of them.
    pub bodies: Bodies,
    /// Their units.
    pub units: Units,
    /// The settings of gravity and of the integrator.
    pub settings: Settings,
    /// The scene, with what was chosen in building it filled in.
    pub scene: Scene,
    /// What was assumed or deserves a second look, to be shown to the user.
    pub notices: Vec<String>,
    /// The start, if the clock is the Julian date of a table from JPL Horizons.
    pub epoch: Option<f64>,
}

impl Scene {
    /// Reads the scene's files and draws its models.
    pub fn build(self) -> Result<Setup, SceneError> {
        self.build_among(&Ranks::alone())
    }

    /// As [`build`](Self::build), where each of the `ranks` reads and draws a slice of the bodies.
    /// Together they have those of one rank, to rounding.
    pub fn build_among(mut self, ranks: &Ranks) -> Result<Setup, SceneError> {
        if ranks.are_several() && !self.forces.is_empty() {
            let problem = "relativity, j2 and drag cannot be shared among ranks; run on one, without mpirun or srun";
            return Err(SceneError::key("forces", problem));
        }
        if self.bodies.is_empty() {
            let problem = "the scene has no bodies; add a [[bodies]] table with a `file`, a `model` or a `mass`";
            return Err(SceneError::key("bodies", problem));
        }
        let entries = self.bodies.iter().enumerate();
        let headers: Vec<Option<Header>> =
            entries.map(|(index, entry)| entry.inspect(&key(index))).collect::<Result<_, _>>()?;

        let mut notices = std::mem::take(&mut self.notices);
        notices.extend(self.physics_left_behind(&headers));
        let of_files = (self.bodies.iter().zip(&headers))
            .find_map(|(entry, header)| entry.units.or(header.as_ref()?.units));
        if self.units.or(of_files).is_none() {
            notices.push("using units = \"nbody\" (G = 1)".to_owned());
        }
        let units = self.units.or(of_files).unwrap_or(Units::NBODY);
        notices.extend(self.outsized_numbers(&units));
        let drawn = self.settle_counts(&units)?;
        let counts = headers.iter().flatten().map(|header| header.count);
        ranks.ensure_fits(counts.fold(drawn, usize::saturating_add), BYTES_EACH)?;

        let (mut parts, fields) = self.parts(units, &mut notices, ranks)?;
        let epoch = self.check_ephemerides(&parts, &units)?;
        softening::assign(&mut self, &mut parts, &units, &mut notices, ranks)?;
        self.place(&mut parts, &fields, &units, ranks)?;
        notices.extend(self.upsets(&parts, &fields, &units, ranks)?);
        let settings = self.settings(&parts, &units)?;
        notices.extend(self.grainy_discs(&parts, settings.start, &units, ranks));
        let bodies = join(parts, &mut notices, ranks)?;
        let settings = Settings { forces: self.extra_forces(&bodies, &units)?, ..settings };

        for file in self.bodies.iter_mut().filter_map(|entry| entry.file.as_mut()) {
            *file = std::path::absolute(&file).at_key("bodies")?;
        }
        self.version = Some(Self::VERSION);
        self.units = Some(units);
        Ok(Setup { bodies, units, settings, scene: self, notices, epoch })
    }

    /// The scene with its start, its units and its number of bodies, if these are known without
    /// building it, as they are for models. Faults are left for [`build`](Self::build) to name.
    #[cfg(feature = "hdf5")]
    pub(crate) fn outline(&self, ranks: &Ranks) -> Option<(Self, Units, usize)> {
        let is_drawn = |entry: &super::Entry| entry.file.is_none() && entry.check_keys("").is_ok();
        let mut scene = self.bodies.iter().all(is_drawn).then(|| self.clone())?;
        let units = self.units.unwrap_or(Units::NBODY);
        let count = scene.settle_counts(&units).ok()?;
        scene.time.start.get_or_insert(0.0.into());
        (count > 0 && ranks.ensure_fits(count, BYTES_EACH).is_ok()).then_some((scene, units, count))
    }

    /// The `name` of the entry that each of the `count` groups of a run of this resolved scene came
    /// from. The list ends where that can no longer be told.
    pub fn names_of_groups(&self, count: usize) -> Vec<Option<String>> {
        let entries = self.entries_of_groups(count).into_iter();
        entries.map(|entry| self.bodies[entry].name.clone()).collect()
    }

    /// For each of the `count` groups of a run of this resolved scene, as far as that can be told, the
    /// index of the entry that it came from.
    pub(crate) fn entries_of_groups(&self, count: usize) -> Vec<usize> {
        let own = |entry: &super::Entry| {
            let parts = [&entry.disc, &entry.bulge, &entry.halo].into_iter().flatten().count();
            parts.max(1) + usize::from(entry.black_hole.is_some())
        };
        // A file may have brought several.
        let spare = count.saturating_sub(self.bodies.iter().map(own).sum());
        let files = self.bodies.iter().filter(|entry| entry.file.is_some()).count();
        let entries = self.bodies.iter().enumerate();
        let known =
            entries.take_while(|(_, entry)| entry.file.is_none() || spare == 0 || files == 1);
        let groups = |(index, entry): (usize, &super::Entry)| {
            std::iter::repeat_n(index, own(entry) + if entry.file.is_some() { spare } else { 0 })
        };
        known.flat_map(groups).collect()
    }

    /// The seed of the entry at `index`. Equal entries must not draw equal bodies.
    pub(super) fn seed_of(&mut self, index: usize) -> u64 {
        *self.seed.get_or_insert(1) ^ ((index as u64) << 48)
    }

    /// The bodies of each entry, before they are placed, and the external fields at the start.
    fn parts(
        &mut self,
        units: Units,
        notices: &mut Vec<String>,
        ranks: &Ranks,
    ) -> Result<(Vec<Part>, Background), SceneError> {
        let files = self.bodies.iter().enumerate().map(|(index, entry)| {
            let read =
                |path| entry.read(path, &key(index), (units, self.units.is_some()), notices, ranks);
            entry.file.as_deref().map(read).transpose()
        });
        let files: Vec<Option<Part>> = files.collect::<Result<_, _>>()?;
        let start = self.time.start.as_ref().map(|time| time.in_units(&units, Dimension::TIME));
        let of_files = || files.iter().find_map(|part| part.as_ref()?.file.as_ref()?.1.time);
        let start = start.transpose().at_key("time.start")?.or_else(of_files).unwrap_or(0.0);
        let fields = Background::new(self.external_fields(&units)?, &units, start);

        let mut parts = Vec::new();
        for (index, file) in files.into_iter().enumerate() {
            let mut part = match file {
                Some(part) => part,
                None => {
                    let (entry, read) =
                        (&self.bodies[index], Reader { key: &key(index), units: &units });
                    let [background, _] = entry.fields_within_and_without(&fields, read)?;
                    let drawing = Drawing {
                        read,
                        softenings: softening::stated(self, index, &units)?,
                        kernel: self.gravity.kernel,
                        background: &background,
                        ranks,
                        seed: if entry.model.is_some() { self.seed_of(index) } else { 0 },
                    };
                    Part::new(drawing.bodies(&mut self.bodies[index], notices)?, None, ranks)
                }
            };
            let entry = &self.bodies[index];
            if let Some(species) = entry.species.filter(|_| entry.black_hole.is_none()) {
                part.bodies.species_mut().fill(species);
            }
            parts.push(part);
        }
        Ok((parts, fields))
    }
}

pub(super) fn key(index: usize) -> String {
    format!("bodies.{index}")
}

/// All the parts' bodies, with groups and ids that tell them apart. Files keep their ids if they can.
fn join(parts: Vec<Part>, notices: &mut Vec<String>, ranks: &Ranks) -> Result<Bodies, SceneError> {
    let of_files = parts.iter().filter(|part| part.file.is_some());
    let last_id = of_files.flat_map(|part| part.bodies.ids()).copied().max().unwrap_or(0);
    let mut last_id = ranks.reduce(last_id, u64::max);
    let (mut first_group, mut first_place, mut places) = (0, 0, Vec::new());
    let mut all: Option<Bodies> = None;
    for Part { mut bodies, file, first, count } in parts {
        if file.is_none() {
            bodies.number_from(last_id.wrapping_add(first as u64 + 1));
            last_id = last_id.wrapping_add(count as u64);
        }
        if ranks.are_several() {
            places.extend((first_place + first as u64..).take(bodies.len()));
            first_place += count as u64;
        }
        let groups = bodies.groups().iter().max().map_or(0, |&last| usize::from(last) + 1);
        for group in bodies.groups_mut() {
            let too_many =
                |_| SceneError::key("bodies", "there are over 65,536 groups; merge some");
            *group = (first_group + usize::from(*group)).try_into().map_err(too_many)?;
        }
        first_group += ranks.reduce(groups, usize::max);
        match &mut all {
            Some(all) => all.append(bodies),
            None => all = Some(bodies),
        }
    }
    let mut bodies = all.unwrap_or_default();
    if ranks.are_several() {
        Routes::home(ranks, &places).move_bodies(&mut bodies);
    }
    if let repeats @ 1.. = ranks.make_ids_unique(&mut bodies) {
        let column = Bodies::ORIGINAL_ID;
        let replaced = counted(repeats, "repeated id is", "repeated ids are");
        notices.push(format!("{replaced} replaced; `{column}` keeps the old ids"));
    }
    if let gas @ 1.. =
        ranks.sum(bodies.species().iter().filter(|&&kind| kind == Species::Gas).count())
    {
        let gas_moves = counted(gas, "gas body moves", "gas bodies move");
        notices.push(format!("{gas_moves} as collisionless mass, with no pressure"));
    }
    ranks.validate(&bodies).at_key("bodies")?;
    Ok(bodies)
}
