//! Scenes of bodies that are in memory, and not in a file.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::{Entry, Scene, SceneError, primary::COMPANION};
use crate::{
    Bodies, Units,
    io::{Header, Snapshot},
};

/// What messages call such bodies, where they would name a file.
const NAME: &str = "the snapshot";
/// Bodies that fall into more parts than this, as shuffled groups do, count as one.
const MOST_PARTS: usize = 1000;

impl Entry {
    /// The same entry, with the `snapshot` as its file.
    pub fn holding(mut self, snapshot: Arc<Snapshot>) -> Self {
        (self.file, self.held) = (Some(NAME.into()), Some(snapshot));
        self
    }
}

impl Scene {
    /// What [`open`](Self::open) would give for a file that held the `snapshot`.
    pub fn holding(snapshot: Arc<Snapshot>, settings: &[&str]) -> Result<Self, SceneError> {
        let mut scene = Self::inheriting(Path::new(NAME), &snapshot.header, settings)?;
        if let Some(entry) = scene.bodies.first_mut() {
            *entry = std::mem::take(entry).holding(snapshot);
        }
        Ok(scene)
    }

    /// The scene with no bodies: its physics, its units and its pictures.
    pub fn emptied(&self) -> Self {
        Self { bodies: Vec::new(), count: None, path: None, notices: Vec::new(), ..self.clone() }
    }

    /// The scene in which these `bodies`, in its units and with their own softening, go on from `time`.
    pub fn continuing(&self, bodies: Bodies, time: f64) -> Self {
        let mut scene = self.emptied();
        let units = *scene.units.get_or_insert(Units::NBODY);
        let snapshot = Snapshot { header: Header::new(time, units), bodies, notices: Vec::new() };
        scene.bodies.push(Entry::default().holding(Arc::new(snapshot)));
        (scene.time.start, scene.gravity.softening) = (Some(time.into()), None);
        scene
    }

    /// These `bodies` at `time`, followed by those of one more `entry`, and the notices of that.
    ///
    /// The entry is drawn and placed as if the bodies were the scene's earlier entries, and they
    /// recoil from it as one.
    ///
    /// ```
    /// use orrery_sim::{Bodies, scene::Scene};
    ///
    /// let mut bodies = Bodies::default();
    /// let text = "bodies = [{ mass = 3 }, { mass = 1, orbit = { a = 4 } }]";
    /// for entry in text.parse::<Scene>()?.bodies {
    ///     (bodies, _) = Scene::default().adding(&bodies, 0.0, entry)?;
    /// }
    /// assert_eq!(bodies.positions().components()[0], [-1.0, 3.0]);
    /// # Ok::<(), orrery_sim::scene::SceneError>(())
    /// ```
    pub fn adding(
        &self,
        bodies: &Bodies,
        time: f64,
        entry: Entry,
    ) -> Result<(Bodies, Vec<String>), SceneError> {
        // Forces may name bodies that are still to come.
        let mut scene = Self { forces: Vec::new(), ..self.continuing(Bodies::default(), time) };
        let parts = parts_of(bodies).into_iter();
        scene.bodies = parts.flat_map(|part| self.continuing(part, time).bodies).collect();
        scene.settled = scene.bodies.len();
        // Equal entries must not draw equal bodies.
        scene.seed = Some(self.seed.unwrap_or(1).wrapping_add((bodies.len() as u64) << 16));
        scene.gravity.softening.clone_from(&self.gravity.softening);
        scene.bodies.push(entry);

        let own = super::setup::key(scene.settled);
        let setup = scene.build().map_err(|error| match error {
            SceneError::Key { key, problem } if key.starts_with(&own) => {
                SceneError::key(key[own.len()..].strip_prefix('.').unwrap_or("the entry"), problem)
            }
            other => other,
        })?;
        let mut all = setup.bodies;
        all.softenings_mut()[..bodies.len()].copy_from_slice(bodies.softenings());
        let (old, new) = all.groups_mut().split_at_mut(bodies.len());
        old.copy_from_slice(bodies.groups());
        let next = old.iter().max().map_or(0, |last| last.saturating_add(1));
        let first = new.iter().min().copied().unwrap_or(0);
        new.iter_mut().for_each(|group| *group = next.saturating_add(*group - first));
        Ok((all, setup.notices))
    }
}

/// Cuts `bodies` into runs that each can stand for an entry: a heavy body, a heavy group, or the
/// light ones between. Each is made one group.
fn parts_of(bodies: &Bodies) -> Vec<Bodies> {
    #[derive(PartialEq)]
    enum Owner {
        Body(usize),
        Group(u16),
        Nobody,
    }

    let (masses, groups) = (bodies.masses(), bodies.groups());
    let mut group_masses = BTreeMap::new();
    for (&group, mass) in groups.iter().zip(masses) {
        *group_masses.entry(group).or_insert(0.0) += mass;
    }
    let total = bodies.total_mass();
    // Among equals in a crowd, no body stands out.
    let is_ruled = masses.iter().any(|&mass| mass > 0.1 * total);
    let owner = |index: usize| match groups[index] {
        _ if is_ruled && masses[index] > 0.1 * COMPANION * total => Owner::Body(index),
        group if group_masses[&group] > 0.1 * COMPANION * total => Owner::Group(group),
        _ => Owner::Nobody,
    };
    let indices = Vec::from_iter(0..bodies.len());
    let runs = Vec::from_iter(indices.chunk_by(|&one, &next| owner(one) == owner(next)));
    let runs = if runs.len() > MOST_PARTS { vec![&indices[..]] } else { runs };
    let mut parts = Vec::from_iter(runs.into_iter().map(|run| bodies.select(run)));
    parts.iter_mut().for_each(|part| part.groups_mut().fill(0));
    parts
}
