//! Taking a run from one output to the next.

use std::{
    borrow::Cow,
    fmt,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    Observer, Progress, RunError,
    checkpoint::{self, Saved},
    energy,
    error::in_file,
    folder::{self, Lock},
    forces::missed_tolerance,
    observer::OnRank,
    parts::Parts,
    schedule::{Event, Schedule},
    store::Store,
};
use crate::{
    Diagnostics, Quantity, Simulation, Units,
    io::{RunFolder, write_atomically},
    scene::Scene,
    wording::{counted, time_aside},
};

/// How many times the tolerance a row's force error may be by chance. It is the third largest of
/// only 200, and a run has many rows.
const SAMPLING_SLACK: f64 = 3.0;

/// A simulation with a folder that it alone writes. It is [created](Self::create) or
/// [resumed](Self::resume), and then [completed](Self::complete).
pub struct Run {
    pub(super) simulation: Simulation,
    pub(super) scene: Scene,
    /// The scene as TOML.
    pub(super) text: String,
    pub(super) schedule: Schedule,
    pub(super) record: Record,
    /// That of the last checkpoint's [`Parts`].
    pub(super) generation: u64,
    /// How many of the snapshots in the record were missing or damaged on resuming.
    pub(super) lost_snapshots: usize,
    pub(super) notices: Vec<String>,
    pub(super) folder: RunFolder,
    /// It comes before the lock, so that it has finished writing when that is dropped.
    pub(super) store: Store,
    /// The first rank holds it, and writes all but the others' parts of snapshots and checkpoints.
    pub(super) _lock: Option<Lock>,
}

/// What a run has written. Being part of each checkpoint, it lets a resumed run write on from there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub last_event: Option<f64>,
    pub snapshots: usize,
    /// The text of `diagnostics.csv`.
    pub diagnostics: String,
    pub energy_error: f64,
}

/// Where a run got to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it reached `time.end`. If not, its observer stopped it, and it can be resumed.
    pub finished: bool,
    /// The number of bodies.
    pub count: usize,
    /// The time reached.
    pub time: f64,
    /// The units that it is in, which are not serialised.
    #[serde(skip)]
    pub units: Units,
    /// The steps taken since the start.
    pub steps: u64,
    /// The wall-clock seconds spent integrating since the run was created or resumed.
    pub seconds: f64,
    /// The energy error in the last row of diagnostics.
    pub energy_error: f64,
    /// The number of snapshots written since the start, less any that have been lost.
    pub snapshots: usize,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seconds, energy_error, .. } = self;
        let bodies = counted(self.count, "body", "bodies");
        let steps = counted(self.steps, "step", "steps");
        let snapshots = counted(self.snapshots, "snapshot", "snapshots");
        let (time, aside) = (Quantity::from(self.time), time_aside(self.time, Some(self.units)));
        write!(f, "{bodies} at t = {time}{aside} after {steps}; ")?;
        write!(f, "{seconds:.1} s, energy error {energy_error:.1e}, {snapshots}")
    }
}

impl Run {
    /// Runs to `time.end`, or until `observer` says to stop, or the energy error passes its bound,
    /// which is an error. In each case it ends with a checkpoint.
    ///
    /// Among several ranks, the observer of any may stop it, and that of the first gets the notices.
    pub fn complete(mut self, observer: &mut impl Observer) -> Result<Outcome, RunError> {
        let ranks = self.simulation.ranks().clone();
        let observer = &mut OnRank { observer, is_first: ranks.is_first() };
        self.notices.iter().for_each(|notice| observer.notice(notice));
        observer.notice(&self.simulation.describe());

        let mut integrating = Duration::ZERO;
        let mut saved_at = Instant::now();
        let (mut stopped, mut breach) = (false, None);
        let bound = energy::bound(&self.scene, &self.simulation)?;
        let mut unmissed_tolerance = self.scene.gravity.tolerance;
        while let Some(event) = self.schedule.after(self.record.last_event).filter(|_| !stopped) {
            let began = Instant::now();
            stopped = self.advance(event.time, saved_at, observer)?;
            integrating += began.elapsed();
            if self.simulation.time() == event.time
                && let Some(row) = self.write(event)?
            {
                if let Some(miss) =
                    missed_tolerance(row.force_error_p99, unmissed_tolerance, SAMPLING_SLACK)
                {
                    observer.notice(&miss);
                    unmissed_tolerance = None;
                }
                breach = energy::breach(&row, bound, &self.simulation);
                stopped |= breach.is_some();
            }
            stopped |= ranks.any(observer.progress(&self.progress()).is_break());
            let is_due = ranks.any(saved_at.elapsed() >= self.schedule.checkpoint_interval);
            if stopped || is_due || self.is_finished() {
                self.save_checkpoint()?;
                saved_at = Instant::now();
            }
        }
        if ranks.is_first() && self.is_finished() && !self.folder.segments()?.is_empty() {
            self.store.join(self.record.snapshots)?;
        }

        let energy_error = self.record.energy_error;
        if let events @ 1.. = self.simulation.events().len() {
            let bodies = counted(events, "body has", "bodies have");
            observer.notice(&format!("{bodies} merged or escaped; see events.csv"));
        }
        if let Some(error) = breach {
            return Err(error);
        }
        Ok(Outcome {
            finished: self.is_finished(),
            count: self.simulation.count(),
            time: self.simulation.time(),
            units: *self.simulation.units(),
            steps: self.simulation.steps(),
            seconds: integrating.as_secs_f64(),
            energy_error,
            snapshots: self.record.snapshots - self.lost_snapshots,
        })
    }

    fn is_finished(&self) -> bool {
        self.record.last_event == Some(self.schedule.end())
    }

    fn progress(&self) -> Progress {
        let (time, steps) = (self.simulation.time(), self.simulation.steps());
        let (units, fraction) = (*self.simulation.units(), self.schedule.fraction(time));
        Progress { time, units, fraction, steps, energy_error: self.record.energy_error }
    }

    /// Advances to `time`, or less far if a checkpoint falls due or the observer says to stop.
    /// Returns whether it did so.
    fn advance(
        &mut self,
        time: f64,
        saved_at: Instant,
        observer: &mut impl Observer,
    ) -> Result<bool, RunError> {
        // For a few bodies, a look at the clock would cost as much as the step.
        let (count, ranks) = (self.simulation.count(), self.simulation.ranks().clone());
        let stride = (4096 / count.saturating_pow(2).max(1)).next_power_of_two() as u64;
        let (schedule, before) = (&self.schedule, self.progress());
        let mut is_stopped = false;
        self.simulation.advance_watching(time, |step| {
            if step.number() & (stride - 1) != 0 {
                return ControlFlow::Continue(());
            }
            let (time, steps) = (step.time(), step.number());
            let fraction = schedule.fraction(time);
            is_stopped =
                observer.progress(&Progress { time, fraction, steps, ..before }).is_break();
            match ranks.any(is_stopped || saved_at.elapsed() >= schedule.checkpoint_interval) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        Ok(ranks.any(is_stopped))
    }

    /// Writes what is due, and returns the row of diagnostics if there is one.
    fn write(&mut self, event: Event) -> Result<Option<Diagnostics>, RunError> {
        if event.snapshot {
            self.store.add(self.record.snapshots, event.time, &self.simulation)?;
            self.record.snapshots += 1;
        }
        let diagnostics = event.row.then(|| self.simulation.diagnostics()).transpose()?;
        if let Some(diagnostics) = diagnostics {
            let (path, text) = (self.folder.diagnostics_path(), &mut self.record.diagnostics);
            let mut row = Vec::new();
            let mut writer =
                csv::WriterBuilder::new().has_headers(text.is_empty()).from_writer(&mut row);
            writer.serialize(diagnostics).map_err(|error| in_file(&path)(error.into()))?;
            drop(writer);
            if self.simulation.ranks().is_first() {
                folder::append(&path, &row)?;
            }
            text.push_str(&String::from_utf8_lossy(&row));
            self.record.energy_error = diagnostics.energy_error;
        }
        self.record.last_event = Some(event.time);
        Ok(diagnostics)
    }

    /// Saves a checkpoint, after the outputs that it counts.
    pub(super) fn save_checkpoint(&mut self) -> Result<(), RunError> {
        self.store.flush()?;
        let saved = Saved {
            release: env!("CARGO_PKG_VERSION").into(),
            scene: self.text.as_str().into(),
            record: Cow::Borrowed(&self.record),
            simulation: self.simulation.checkpoint(),
            parts: Parts::of_generation(self.generation),
        };
        self.generation = checkpoint::save(&self.folder, saved, self.simulation.ranks())?;
        self.write_events()
    }

    /// Writes the table of mergers and escapes, if there have been any.
    pub(super) fn write_events(&self) -> Result<(), RunError> {
        let (path, events) = (self.folder.events_path(), self.simulation.events());
        if !events.is_empty() && self.simulation.ranks().is_first() {
            write_atomically(&path, |file| {
                let mut writer = csv::Writer::from_writer(file);
                events.iter().try_for_each(|event| writer.serialize(event))?;
                writer.flush()
            })?;
        }
        Ok(())
    }
}
