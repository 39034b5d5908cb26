//! One evaluation of a scene's forces, timed and checked.

use std::{fmt, num::NonZero, path::Path, time::Instant};

use serde::Serialize;

use super::{Existing, RunError, folder};
use crate::{
    Bodies, Field, SimulationError, Targets,
    gravity::{Device, Gravity, GravityError, GravitySettings, Plan},
    io::{self, Problem},
    ranks::{Domain, Ranks, Routes},
    scene::{Scene, Setup},
};

const CHECKED_BODIES: usize = 2048;
/// How many times the tolerance the 99th percentile of that many bodies may be by chance.
const SAMPLING_SLACK: f64 = 1.5;
const COLUMNS: [&str; 5] = ["id", "ax", "ay", "az", "potential"];

/// How long one evaluation of the forces took, and how exact it was.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forces {
    /// The number of bodies.
    pub count: usize,
    /// The method, tolerance and precision that were used.
    #[serde(flatten)]
    pub plan: Plan,
    /// The hardware that was used.
    pub device: Device,
    /// The number of threads, on each rank.
    pub threads: usize,
    /// The number of ranks.
    pub ranks: usize,
    /// The most bytes that any of them sent in one evaluation.
    pub bytes_sent: u64,
    /// The best wall-clock time, with the building of the tree and without the reading of files. For
    /// a graphics card, the bodies are already on it.
    pub seconds: f64,
    /// The same with the journey to a graphics card and back, if there is one.
    pub seconds_with_transfer: f64,
    /// The median relative error of a sample of the bodies, against the exact sum.
    pub error_median: f64,
    /// The 99th percentile of that error.
    pub error_p99: f64,
    /// The largest error in the sample.
    pub error_max: f64,
    /// The scene's notices, and one if the tolerance was missed. They are neither serialised nor displayed.
    #[serde(skip)]
    pub notices: Vec<String>,
}

impl Forces {
    /// Evaluates the forces of `scene` `repeat` times, and writes them as CSV to `out`, if given.
    ///
    /// An earlier table of forces there is replaced; any other file only if that is asked for.
    pub fn measure(
        scene: Scene,
        repeat: NonZero<u32>,
        out: Option<(&Path, Existing)>,
    ) -> Result<Self, RunError> {
        Self::measure_among(scene, repeat, out, &Ranks::alone())
    }

    /// As [`measure`](Self::measure), once the `ranks` have evened out their work.
    pub fn measure_among(
        scene: Scene,
        repeat: NonZero<u32>,
        out: Option<(&Path, Existing)>,
        ranks: &Ranks,
    ) -> Result<Self, RunError> {
        if let Some((path, existing)) = out.filter(|_| ranks.is_first()) {
            ensure_writable(path, existing, &scene)?;
        }
        let mut setup = scene.build_among(ranks)?;
        let domain = balance(&mut setup, ranks).map_err(SimulationError::from)?;
        // Only the table needs to know where the bodies came from.
        let out = out.zip(Some(domain));
        let (forces, mut field) =
            Self::evaluate(&setup, repeat, ranks).map_err(SimulationError::from)?;
        if let Some(((path, _), domain)) = out {
            if ranks.are_several() {
                let routes = domain.routes_home(ranks);
                routes.move_bodies(&mut setup.bodies);
                routes.move_field(&mut field);
            }
            write(path, &setup.bodies, &field, ranks)?;
        }
        Ok(forces)
    }

    fn evaluate(
        setup: &Setup,
        repeat: NonZero<u32>,
        ranks: &Ranks,
    ) -> Result<(Self, Field), GravityError> {
        let Setup { bodies, units, settings, notices, .. } = setup;
        let mut gravity = Gravity::among(units, settings.gravity, ranks)?;
        let (mut field, mut seconds) = (Field::default(), f64::INFINITY);
        let sent_before = ranks.bytes_sent();
        for _ in 0..repeat.get() {
            let began = Instant::now();
            gravity.evaluate(bodies, Targets::All, &mut field)?;
            seconds = seconds.min(ranks.reduce(began.elapsed().as_secs_f64(), f64::max));
        }
        let bytes_sent = (ranks.bytes_sent() - sent_before) / u64::from(repeat.get());
        let on_card = gravity.time_on_card(bodies, repeat)?;
        let errors = gravity.check(bodies, &field, CHECKED_BODIES)?;
        let plan = match on_card {
            Some(_) => gravity.plan(bodies),
            None => {
                let settings = GravitySettings { device: Device::Cpu, ..settings.gravity };
                Gravity::among(units, settings, ranks)?.plan(bodies)
            }
        };
        let miss = missed_tolerance(errors.p99, plan.tolerance, SAMPLING_SLACK);
        let forces = Self {
            count: ranks.sum(bodies.len()),
            plan,
            device: plan.device(),
            threads: rayon::current_num_threads(),
            ranks: ranks.count(),
            bytes_sent: ranks.reduce(bytes_sent, u64::max),
            seconds: on_card.map_or(seconds, |time| time.as_secs_f64()),
            seconds_with_transfer: seconds,
            error_median: errors.median,
            error_p99: errors.p99,
            error_max: errors.max,
            notices: notices.iter().cloned().chain(miss).collect(),
        };
        Ok((forces, field))
    }
}

/// Deals the bodies out to several `ranks`, by the work that their forces take.
fn balance(setup: &mut Setup, ranks: &Ranks) -> Result<Domain, GravityError> {
    let mut domain = Domain::deal(&mut setup.bodies, ranks);
    if ranks.are_several() {
        let mut gravity = Gravity::among(&setup.units, setup.settings.gravity, ranks)?;
        gravity.field(&setup.bodies)?;
        gravity.costs().enumerate().for_each(|(body, cost)| domain.charge(body, cost));
        drop(gravity);
        domain.redraw(&mut setup.bodies, &[], ranks);
    }
    Ok(domain)
}

/// A notice if `p99`, measured on a sample, is over `slack` times the tolerance. The exact sum has none.
pub(super) fn missed_tolerance(p99: f64, tolerance: Option<f64>, slack: f64) -> Option<String> {
    let tolerance = tolerance.filter(|&tolerance| tolerance > 0.0 && p99 > slack * tolerance)?;
    Some(format!(
        "the force error reaches {p99:.1e} for 1% of the bodies checked, above the tolerance of {tolerance:e}; lower `gravity.tolerance`, or set it to 0 for the exact sum"
    ))
}

fn ensure_writable(path: &Path, existing: Existing, scene: &Scene) -> Result<(), io::Error> {
    let is_earlier_table = || folder::begins_with(path, COLUMNS.join(",").as_bytes());
    let problem = if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
        Problem::Unsupported("forces are written as a table; end the name in .csv".to_owned())
    } else if io::find_input([path], scene.inputs()).is_some() {
        Problem::SameFile
    } else if existing == Existing::Refuse && !folder::is_vacant(path) && !is_earlier_table() {
        Problem::Exists
    } else {
        return Ok(());
    };
    Err(io::Error::new(path, problem))
}

/// The first rank writes the table, from one rank's slice after another.
fn write(path: &Path, bodies: &Bodies, field: &Field, ranks: &Ranks) -> Result<(), io::Error> {
    let row = |i: usize| {
        let [x, y, z] = field.accelerations.at(i).map(f64::to_bits).into();
        [bodies.ids()[i], x, y, z, field.potentials[i].to_bits()]
    };
    let others = (1..ranks.count()).flat_map(|sender| {
        let rows = if sender == ranks.rank() { 0..bodies.len() } else { 0..0 };
        Routes::by(ranks, rows.map(|i| (i, 0))).carry(row)
    });
    if !ranks.is_first() {
        others.for_each(drop);
        return Ok(());
    }
    io::write_atomically(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        table.write_record(COLUMNS)?;
        for [id, numbers @ ..] in (0..bodies.len()).map(row).chain(others) {
            table.serialize((id, numbers.map(f64::from_bits)))?;
        }
        table.flush()
    })
}

impl fmt::Display for Forces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, plan, threads, seconds, error_median, error_p99, error_max, .. } = self;
        writeln!(
            f,
            "bodies    {count}\nmethod    {plan}\nthreads   {threads}\nseconds   {seconds:.3e}"
        )?;
        if self.device == Device::Gpu {
            writeln!(f, "          {:.3e} with the transfers", self.seconds_with_transfer)?;
        }
        if self.ranks > 1 {
            let megabytes = self.bytes_sent as f64 / 1e6;
            writeln!(f, "ranks     {}, each sending up to {megabytes:.1} MB", self.ranks)?;
        }
        write!(
            f,
            "error     median {error_median:.1e}, 99% under {error_p99:.1e}, largest {error_max:.1e}"
        )
    }
}
