//! What a snapshot or a run holds, for people and for scripts.

use std::{collections::BTreeMap, fmt, iter::Sum, ops::Range, path::Path};

use rayon::prelude::*;
use serde::Serialize;

use super::{Cosmology, Ephemeris, Error, Format, Outputs, Snapshot};
use crate::{Species, Units, Vec3Span, Vector3};

/// Enough bodies to pay for handing them to another thread.
const BATCH: usize = 1 << 16;

/// The main figures of a snapshot, or of a run and its last snapshot, in the file's own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file's format.
    pub format: Format,
    /// The number of bodies.
    pub count: usize,
    /// The number of bodies of each species that has any.
    pub counts_by_species: BTreeMap<Species, usize>,
    /// The sum of the masses.
    pub total_mass: f64,
    /// The centre of mass, with no periodic wrapping.
    pub centre_of_mass: [f64; 3],
    /// The velocity of the centre of mass.
    pub centre_of_mass_velocity: [f64; 3],
    /// The root mean square distance from the centre of mass, weighted by mass if there is any.
    pub rms_radius: f64,
    /// The least and the greatest softening length, if the file gives them.
    pub softening: Option<[f64; 2]>,
    /// The time, if the file has one. For a table from Horizons it is the Julian date.
    pub time: Option<f64>,
    /// How many times the file holds, in the formats that can hold several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epochs: Option<usize>,
    /// The origin and axes of a table from Horizons.
    #[serde(flatten)]
    pub ephemeris: Option<Ephemeris>,
    /// The units, if the file states them.
    pub units: Option<Units>,
    /// Whether the coordinates are comoving.
    pub cosmological: bool,
    /// Whether the bodies fill a periodic box.
    pub periodic: bool,
    /// The universe of comoving coordinates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cosmology: Option<Cosmology>,
    /// The sides of the periodic box.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub box_size: Option<[f64; 3]>,
    /// The names of the extra columns.
    pub columns: Vec<String>,
    /// The run's figures, if this is a run's folder or a trajectory.
    #[serde(flatten)]
    pub run: Option<RunSummary>,
    /// The reader's notices, which are neither serialised nor displayed.
    #[serde(skip)]
    pub notices: Vec<String>,
}

/// How far a run has come.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// The number of snapshots.
    pub snapshots: usize,
    /// The times of the first and of the last.
    pub time_range: Option<[f64; 2]>,
}

impl Summary {
    /// Sums up the snapshot, trajectory or run's folder at `path`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::with_snapshot(path)?.0)
    }

    /// The summary [`of`](Self::of) `path`, and the snapshot that its figures are of: for a run, the
    /// last that is not damaged.
    pub fn with_snapshot(path: impl AsRef<Path>) -> Result<(Self, Snapshot), Error> {
        let outputs = Outputs::salvage(path)?;
        let (count, mut notices) = (outputs.len(), outputs.notices());
        let (_, last) = outputs.first_sound((0..count).rev(), Outputs::read, &mut notices)?;
        let mut summary = Self::from(&last);
        if outputs.is_run() {
            let (_, start) = outputs.first_sound(0..count, Outputs::time, &mut notices)?;
            let time_range = summary.time.map(|end| [start, end]);
            summary.run = Some(RunSummary { snapshots: count, time_range });
        }
        summary.notices.append(&mut notices);
        Ok((summary, last))
    }
}

impl From<&Snapshot> for Summary {
    fn from(Snapshot { header, bodies, notices }: &Snapshot) -> Self {
        let count = bodies.len();
        let count_of = |kind| {
            sum(count, |rows| bodies.species()[rows].iter().filter(|&&it| it == kind).count())
        };
        let counts = Species::ALL.map(|species| (species, count_of(species)));
        let total_mass = sum(count, |rows| bodies.masses()[rows].iter().sum::<f64>());
        let share = |i: usize| {
            if total_mass > 0.0 { bodies.masses()[i] / total_mass } else { 1.0 / count as f64 }
        };
        let mean = |vectors: Vec3Span<'_>| {
            sum(count, |rows| rows.map(|i| vectors.at(i) * share(i)).sum::<Vector3<f64>>())
        };
        let (positions, centre) = (bodies.positions(), mean(bodies.positions()));
        let square = |i| share(i) * (positions.at(i) - centre).norm_squared();
        let softening = |pick: fn(f64, f64) -> f64| {
            bodies.softenings().par_iter().copied().with_min_len(BATCH).reduce_with(pick)
        };
        let softening = header.has_softening.then(|| softening(f64::min).zip(softening(f64::max)));
        Self {
            format: header.format,
            count,
            counts_by_species: counts.into_iter().filter(|&(_, count)| count > 0).collect(),
            total_mass,
            centre_of_mass: centre.into(),
            centre_of_mass_velocity: mean(bodies.velocities()).into(),
            rms_radius: sum(count, |rows| rows.map(square).sum::<f64>()).sqrt(),
            softening: softening.flatten().map(Into::into),
            time: header.ephemeris.as_ref().map(|it| it.julian_date).or(header.time),
            epochs: header.epochs,
            ephemeris: header.ephemeris.clone(),
            units: header.units,
            cosmological: header.cosmological,
            periodic: header.periodic,
            cosmology: header.cosmology,
            box_size: header.box_size,
            columns: bodies.columns().keys().cloned().collect(),
            run: None,
            notices: notices.clone(),
        }
    }
}

/// The sum of `part` over batches of `count` bodies, in an order that the threads do not change.
fn sum<T: Sum + Send>(count: usize, part: impl Fn(Range<usize>) -> T + Sync) -> T {
    let batches = (0..count).into_par_iter().step_by(BATCH);
    let parts: Vec<T> = batches.map(|start| part(start..count.min(start + BATCH))).collect();
    parts.into_iter().sum()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stated = |text: Option<String>| text.unwrap_or_else(|| "not stated".to_owned());
        let yes_or_no = |flag| if flag { "yes" } else { "no" }.to_owned();
        let vector = |vector: [f64; 3]| format!("({})", vector.map(short).join(", "));
        let species: Vec<_> =
            self.counts_by_species.iter().map(|(species, n)| format!("{n} {species}")).collect();
        let date = self.ephemeris.as_ref().map(|it| format!("Julian date {}", it.julian_date));
        let clock = self.units.filter(|_| !self.cosmological);
        let time = self.time.map(|time| short(time) + &crate::wording::time_aside(time, clock));
        let mut rows = Vec::new();
        if let Some(run) = &self.run {
            rows.push(("snapshots", format!("{}; the figures are the last one's", run.snapshots)));
            rows.push(("time range", stated(run.time_range.map(span))));
        }
        rows.extend([
            ("format", self.format.to_string()),
            ("bodies", format!("{} ({})", self.count, species.join(", "))),
            ("time", stated(date.or(time))),
            ("units", stated(self.units.map(|units| format!("{units:#}")))),
            ("total mass", short(self.total_mass)),
            ("centre of mass", vector(self.centre_of_mass)),
            ("its velocity", vector(self.centre_of_mass_velocity)),
            ("rms radius", short(self.rms_radius)),
            ("softening", stated(self.softening.map(span))),
            ("cosmological", yes_or_no(self.cosmological)),
            ("periodic", yes_or_no(self.periodic)),
        ]);
        rows.extend(self.cosmology.map(|cosmology| ("cosmology", cosmology.to_string())));
        rows.extend(self.box_size.map(|sides| ("box", vector(sides))));
        if let Some(Ephemeris { centre, frame, .. }) = &self.ephemeris {
            rows.extend([("centre", centre.clone()), ("frame", frame.clone())]);
        }
        if !self.columns.is_empty() {
            rows.push(("extra columns", self.columns.join(", ")));
        }
        let lines: Vec<_> = rows.iter().map(|(label, text)| format!("{label:<16}{text}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

fn span([from, to]: [f64; 2]) -> String {
    if from == to { short(from) } else { format!("{} to {}", short(from), short(to)) }
}

/// `number` to at most seven digits.
fn short(number: f64) -> String {
    let rounded = format!("{number:.6e}").parse().unwrap_or(number);
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}
