//! Runs that write a folder.

use std::{ops::ControlFlow, path::PathBuf};

use orrery_sim::run::{Existing, Observer, Outcome, Progress, Run};
use pyo3::prelude::*;

use crate::{
    attend::{Bar, Venue, Watch, attend, notify},
    failure::Result,
    settings::{Origin, Plain, Settings},
};

struct Relay<'a>(&'a Watch);

impl Observer for Relay<'_> {
    fn notice(&mut self, text: &str) {
        let told = Python::attach(|py| notify(py, &[text.to_owned()]));
        told.unwrap_or_else(|error| self.0.stop_with(error));
    }

    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        self.0.report(progress.fraction)
    }
}

/// Runs a scene into `folder`, or with none resumes the run that is there.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    origin: Option<Origin>,
    settings: Settings,
    folder: PathBuf,
    overwrite: bool,
    progress: Option<bool>,
) -> Result<Plain<Outcome>> {
    let existing = if overwrite { Existing::Replace } else { Existing::Refuse };
    attend(py, Venue::Apart, Bar("running", progress), |watch| {
        let run = match origin {
            Some(origin) => Run::create(origin.scene(&settings.list())?, folder, existing)?,
            None => Run::resume(folder, &settings.list())?,
        };
        Ok(Plain(run.complete(&mut Relay(watch))?))
    })
}
