//! The physics of a run, for a scene that starts from one of its outputs.

use std::path::Path;

use toml::{Table, Value};

use super::{Scene, SceneError};
use crate::{
    gravity::Kernel,
    io::{self, Format, Header},
};

/// The tables that say how bodies move. How exactly that is followed is chosen anew.
const TABLES: [&str; 3] = ["fields", "forces", "events"];

impl Scene {
    /// The scene of the one file `source`, after `settings`. A run's output brings that run's physics.
    pub(super) fn of_snapshot(source: &Path, settings: &[&str]) -> Result<Self, SceneError> {
        let stored = io::without_time(source);
        let may_be_output =
            stored.is_dir() || matches!(Format::of_content(&stored), Ok(Format::Hdf5));
        let header = if may_be_output { io::read_header(source)? } else { Header::default() };
        Self::inheriting(source, &header, settings)
    }

    /// As [`of_snapshot`](Self::of_snapshot), where the `header` is at hand.
    pub(super) fn inheriting(
        source: &Path,
        header: &Header,
        settings: &[&str],
    ) -> Result<Self, SceneError> {
        let entry =
            Table::from_iter([("file".to_owned(), source.to_string_lossy().as_ref().into())]);
        let mut table = Table::from_iter([("bodies".to_owned(), vec![entry].into())]);
        let Some(run) = header.scene.as_deref().and_then(|text| text.parse::<Table>().ok()) else {
            return Self::with_settings(table, settings);
        };
        table.extend(
            TABLES.iter().filter_map(|&name| Some((name.to_owned(), run.get(name)?.clone()))),
        );
        if let Some(kernel) = run.get("gravity").and_then(|gravity| gravity.get("kernel")) {
            let gravity = Table::from_iter([("kernel".to_owned(), kernel.clone())]);
            table.insert("gravity".to_owned(), Value::Table(gravity));
        }
        let mut scene = Self::with_settings(table, settings)?;
        let kept = Vec::from_iter(scene.physics().filter(|name| physics_of(header).contains(name)));
        if scene.units.is_some_and(|units| Some(units) != header.units)
            && let Some(name) = kept.iter().find(|name| TABLES.contains(name))
        {
            let problem = format!(
                "the run's `{name}` are in its own units; leave this out, or write a scene that has the output as its `file`"
            );
            return Err(SceneError::key("units", problem));
        }
        if !kept.is_empty() {
            scene.notices.push(format!("keeping the run's `{}`", kept.join("`, `")));
        }
        Ok(scene)
    }

    /// A notice for each of the files, which have these `headers`, whose run had physics that this lacks.
    pub(super) fn physics_left_behind(&self, headers: &[Option<Header>]) -> Vec<String> {
        let notice = |(entry, header): (&super::Entry, &Option<Header>)| {
            let mut lost = physics_of(header.as_ref()?);
            lost.retain(|&name| self.physics().all(|own| own != name));
            let (path, lost) = (entry.file.as_ref()?.display(), lost.join("`, `"));
            (!lost.is_empty())
                .then(|| format!("{path}: its run had `{lost}`, which this scene leaves out"))
        };
        self.bodies.iter().zip(headers).filter_map(notice).collect()
    }

    /// The keys by which the bodies move otherwise than by default.
    fn physics(&self) -> impl Iterator<Item = &'static str> {
        let has_events = self.events.as_ref().is_some_and(|events| *events != Default::default());
        let are_set = [!self.fields.is_empty(), !self.forces.is_empty(), has_events];
        let kernel = ("gravity.kernel", self.gravity.kernel != Kernel::default());
        TABLES
            .into_iter()
            .zip(are_set)
            .chain([kernel])
            .filter_map(|(name, set)| set.then_some(name))
    }
}

fn physics_of(header: &Header) -> Vec<&'static str> {
    let run = header.scene.as_deref().and_then(|text| text.parse::<Scene>().ok());
    run.map_or(Vec::new(), |run| run.physics().collect())
}
