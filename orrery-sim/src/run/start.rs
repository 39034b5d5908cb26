//! Starting a run, afresh or from its checkpoint.

use std::{fs, io::Write, path::Path};

use toml::{Table, Value};

use super::{
    Existing, Run, RunError, advice, checkpoint,
    driver::Record,
    energy,
    error::in_file,
    folder::{self, Inventory, Lock, SCENE_OPENING},
    schedule::{self, Schedule},
    store::Store,
};
use crate::{
    Simulation, Units,
    gravity::{Device, Method},
    integrate::StepRule,
    io::{Header, RunFolder, write_atomically},
    ranks::Ranks,
    scene::{AtKey, Scene, SceneError, Setup},
    wording::{counted, listed},
};

/// The keys, and the tables of keys, that may change when a run is resumed.
const CHANGEABLE: [&str; 7] =
    ["time.end", "time.max_energy_error", "gravity.device", "output", "camera", "look", "version"];

/// The two checkpoints' share of the disk, for each body.
const CHECKPOINT_BYTES_EACH: f64 = 2.0 * 160.0;

impl Run {
    /// Builds `scene` and starts its run in `dir`.
    ///
    /// Nothing is written or deleted until the scene has proved valid and its first forces are known.
    pub fn create(
        scene: Scene,
        dir: impl AsRef<Path>,
        existing: Existing,
    ) -> Result<Self, RunError> {
        Self::create_among(scene, dir, existing, &Ranks::alone())
    }

    /// As [`create`](Self::create), for a run that the `ranks` share. All must see the same folder.
    pub fn create_among(
        scene: Scene,
        dir: impl AsRef<Path>,
        existing: Existing,
        ranks: &Ranks,
    ) -> Result<Self, RunError> {
        let (folder, is_first) = (RunFolder::new(dir), ranks.is_first());
        let inputs = scene.inputs();
        // Held from now, the old run's lock keeps the list of its files true.
        let is_replacing = is_first && existing == Existing::Replace && Lock::exists(&folder);
        let held = is_replacing.then(|| Lock::take(&folder)).transpose()?;
        let to_replace = || folder::files_to_replace(&folder, existing, &inputs);
        let replaced = if is_first { to_replace()? } else { Vec::new() };

        let plan = |scene: &mut Scene, units: &Units, count, notices: &mut Vec<String>| {
            let schedule = resolve(scene, units, count, notices, ranks)?;
            let (start, _) = schedule::span(scene, units)?;
            let needed = schedule.bytes_after(start, count) + CHECKPOINT_BYTES_EACH * count as f64;
            if is_first {
                folder::ensure_room(&folder, needed, &replaced)?;
            }
            Ok::<_, RunError>(schedule)
        };
        // Drawing many bodies takes long, so what can be refused without them is refused first.
        if let Some((mut outline, units, count)) = scene.outline(ranks) {
            plan(&mut outline, &units, count, &mut Vec::new())?;
        }
        let Setup { bodies, units, settings, mut scene, mut notices, .. } =
            scene.build_among(ranks)?;
        if !ranks.are_several() {
            notices.extend(schedule::follow_cycles(&mut scene, &units, &bodies)?);
        }
        let schedule = plan(&mut scene, &units, ranks.sum(bodies.len()), &mut notices)?;
        let simulation = Simulation::among(bodies, units, settings, ranks)?;
        notices.extend(advice::quicker_integrator(&simulation, schedule.end() - simulation.time()));
        notices.extend(advice::runs_backward(&simulation, schedule.end()));
        record_choices(&mut scene, &simulation)?;
        let text = scene.to_toml()?;

        let (lock, replaced) = match held {
            None if is_first => {
                fs::create_dir_all(folder.path()).map_err(in_file(folder.path()))?;
                // Another run may have come and gone while this one was being built.
                (Some(Lock::take(&folder)?), to_replace()?)
            }
            held => (held, replaced),
        };
        folder::remove(replaced)?;
        ranks.wait();
        let record = Record::default();
        let mut run = Self {
            store: store(&folder, &simulation, &text, &schedule),
            simulation,
            scene,
            text,
            schedule,
            record,
            generation: 0,
            lost_snapshots: 0,
            notices,
            folder,
            _lock: lock,
        };
        run.save_checkpoint()?;
        run.write_text_files()?;
        Ok(run)
    }

    /// Takes up the run in `dir` from its last checkpoint.
    ///
    /// `settings` such as `time.end=5`, like edits of the folder's `scene.toml`, may change the end,
    /// the bound on the energy error, the device, the outputs and the pictures.
    /// A change to any other key is refused.
    pub fn resume(dir: impl AsRef<Path>, settings: &[&str]) -> Result<Self, RunError> {
        Self::resume_among(dir, settings, &Ranks::alone())
    }

    /// As [`resume`](Self::resume), on these `ranks`, however many the run has had.
    pub fn resume_among(
        dir: impl AsRef<Path>,
        settings: &[&str],
        ranks: &Ranks,
    ) -> Result<Self, RunError> {
        let (folder, is_first) = (RunFolder::new(dir), ranks.is_first());
        if is_first && !folder::has_checkpoint(&folder) {
            return Err(match folder.output_files() {
                Ok(files) if !files.is_empty() => RunError::OnlySnapshots(folder.path().to_owned()),
                _ => RunError::NoCheckpoint(folder.path().to_owned()),
            });
        }
        let lock = is_first.then(|| Lock::take(&folder)).transpose()?;
        let mut notices = Vec::new();
        let saved = checkpoint::load(&folder, ranks, &mut notices)?;
        let old: Scene = saved.scene.parse()?;
        let mut scene = match folder.scene_path() {
            path if path.exists() => Scene::open(path, settings)?,
            _ => Scene::with_settings(table_of(&old)?, settings)?,
        };
        scene.path = None;
        if let Some(key) = fixed_key_that_differs("", &table_of(&old)?, &table_of(&scene)?) {
            let problem = "this cannot change during a run, as only `time.end`, `time.max_energy_error`, `gravity.device`, `output`, `camera` and `look` can; start a new run from the last snapshot";
            return Err(SceneError::key(key, problem).into());
        }
        let mut simulation =
            Simulation::restore_among(saved.simulation.on_device(scene.gravity.device), ranks)?;
        if scene.gravity.device != old.gravity.device {
            simulation.take_up_device()?;
        }
        let (now, count, units) = (simulation.time(), simulation.count(), *simulation.units());
        let ((start, old_end), (_, end)) =
            (schedule::span(&old, &units)?, schedule::span(&scene, &units)?);
        if end != old_end && now != start && (end - now) * (now - start).signum() <= 0.0 {
            let problem = format!("the run has already reached {now}; give a time beyond that");
            return Err(SceneError::key("time.end", problem).into());
        }
        energy::bound(&scene, &simulation)?;
        let schedule = resolve(&mut scene, &units, count, &mut notices, ranks)?;
        let Inventory { later_snapshots, later_segments, is_joined_too_long, lost } = if is_first {
            Inventory::take(&folder, saved.record.snapshots)?
        } else {
            Inventory::default()
        };
        notices.extend(lost_outputs(&folder, &lost, schedule.gathers));
        if schedule.after(saved.record.last_event).is_none() {
            notices.push(format!(
                "the run has reached its end at {now}; --set time.end=TIME extends it"
            ));
        } else if is_first {
            folder::ensure_room(&folder, schedule.bytes_after(now, count), &later_snapshots)?;
        }

        let (text, record) = (scene.to_toml()?, saved.record.into_owned());
        let mut run = Self {
            store: store(&folder, &simulation, &text, &schedule),
            simulation,
            scene,
            text,
            schedule,
            record,
            generation: saved.parts.generation,
            lost_snapshots: lost.len(),
            notices,
            folder,
            _lock: lock,
        };
        // Outputs from after the checkpoint are taken again. Segments then end at other places, and
        // under a new scene snapshots may fall at other times, or on other ranks have other parts.
        folder::remove(later_segments.iter().rev())?;
        if is_joined_too_long {
            run.store.join(run.record.snapshots)?;
        }
        if run.scene != old
            || ranks.are_several()
            || later_snapshots.iter().any(|path| RunFolder::is_part(path))
        {
            folder::remove(later_snapshots.iter().rev())?;
        }
        ranks.wait();
        if run.scene != old {
            run.save_checkpoint()?;
        }
        run.write_text_files()?;
        Ok(run)
    }

    /// Writes the scene, and the diagnostics as far as the checkpoint has them.
    fn write_text_files(&self) -> Result<(), RunError> {
        let (version, plan) = (env!("CARGO_PKG_VERSION"), self.simulation.describe());
        if !self.simulation.ranks().is_first() {
            return Ok(());
        }
        write_atomically(self.folder.scene_path(), |file| {
            writeln!(file, "{SCENE_OPENING} {version} resolved it:\n# {plan}.")?;
            file.write_all(self.text.as_bytes())
        })?;
        self.write_events()?;
        let rows = self.record.diagnostics.as_bytes();
        Ok(write_atomically(self.folder.diagnostics_path(), |file| file.write_all(rows))?)
    }
}

/// As [`Schedule::resolve`], for a run that these `ranks` can write.
fn resolve(
    scene: &mut Scene,
    units: &Units,
    count: usize,
    notices: &mut Vec<String>,
    ranks: &Ranks,
) -> Result<Schedule, SceneError> {
    let schedule = Schedule::resolve(scene, units, count, notices)?;
    if schedule.gathers && ranks.are_several() {
        let problem = "ranks cannot share a trajectory; set this to false, or run on one";
        return Err(SceneError::key("output.trajectory", problem));
    }
    Ok(schedule)
}

fn store(folder: &RunFolder, simulation: &Simulation, scene: &str, schedule: &Schedule) -> Store {
    let header = Header::new(simulation.time(), *simulation.units()).with_scene(scene);
    Store::new(folder.clone(), header, schedule.gathers)
}

/// A notice of the outputs of these `numbers`, which are lost.
fn lost_outputs(folder: &RunFolder, numbers: &[usize], gathers: bool) -> Option<String> {
    let first = numbers.first()?;
    let what = if gathers {
        format!("lost {}, from number {first}", counted(numbers.len(), "output", "outputs"))
    } else {
        let files = Vec::from_iter(numbers.iter().map(|&number| folder.snapshot_path(number)));
        format!("missing or damaged snapshots: {}", listed(&files))
    };
    Some(format!("the run has {what}; to make them again, run its scene.toml into another folder"))
}

/// Writes what the simulation chose into `scene`.
fn record_choices(scene: &mut Scene, simulation: &Simulation) -> Result<(), SceneError> {
    let plan = simulation.plan();
    // Where `auto` takes the multipole method it still sums directly for steps that move few bodies,
    // so only `auto` gives the same run again.
    if plan.method == Method::Direct {
        scene.gravity.method = plan.method;
    }
    scene.gravity.tolerance = plan.tolerance.or(Some(0.0));
    if plan.card.is_none() {
        scene.gravity.device = Device::Cpu;
    }
    let choice = simulation.choice();
    scene.time.integrator = choice.integrator;
    if let StepRule::Adaptive(accuracy) = choice.rule {
        scene.time.accuracy = Some(accuracy);
    }
    scene.time.max_energy_error = Some(energy::bound(scene, simulation)?);
    Ok(())
}

fn table_of(scene: &Scene) -> Result<Table, SceneError> {
    Table::try_from(scene).at_key("bodies")
}

fn fixed_key_that_differs(prefix: &str, old: &Table, new: &Table) -> Option<String> {
    old.keys().chain(new.keys()).find_map(|name| {
        let key = format!("{prefix}{name}");
        match (old.get(name), new.get(name)) {
            (old, new) if old == new || CHANGEABLE.contains(&key.as_str()) => None,
            (Some(Value::Table(old)), Some(Value::Table(new))) => {
                fixed_key_that_differs(&format!("{key}."), old, new)
            }
            _ => Some(key),
        }
    })
}
