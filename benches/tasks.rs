//! The suite's tasks, done through the Rust library. It is a worker, as `timing.py` describes them.

use std::{collections::BTreeMap, error::Error, hint::black_box, ops::ControlFlow, path::PathBuf};

use orrery_export::{Options, Source, Subject};
use orrery_sim::{
    Field, Simulation, Stepper, Targets, Vector3,
    analysis::{self, Centre, Part, Population, Report},
    elements,
    gravity::Gravity,
    io,
    plot::Sheet,
    scene::{Scene, Setup},
};
use orrery_viz::{
    Camera, Colour, DepositPath, Headless, Points, RenderSettings, Size,
    fields::{Sky, commits::History},
};
use serde::Deserialize;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// What is timed. It gives its energy error, if it has one.
type Work = Box<dyn FnMut() -> Result<Option<f64>>>;

/// `job.py` explains the fields.
#[derive(Deserialize)]
struct Job {
    task: String,
    variant: String,
    count: usize,
    source: String,
    out: PathBuf,
    settings: BTreeMap<String, Value>,
    numbers: Vec<f64>,
    pixels: [u32; 2],
}

impl Job {
    fn with_settings<T>(&self, open: impl FnOnce(&[&str]) -> T) -> T {
        let settings = self.settings.iter().map(|(key, value)| format!("{key}={value}"));
        let settings = Vec::from_iter(settings);
        open(&Vec::from_iter(settings.iter().map(String::as_str)))
    }

    fn build(&self) -> Result<Setup> {
        Ok(self.with_settings(|settings| Scene::open(&self.source, settings))?.build()?)
    }

    fn time(&self, key: &str) -> Result<f64> {
        Ok(self.settings.get(key).and_then(Value::as_f64).ok_or(format!("`{key}` is not set"))?)
    }

    fn size(&self) -> Size {
        Size::new(self.pixels[0], self.pixels[1])
    }
}

fn work<T>(mut call: impl FnMut() -> Result<T> + 'static) -> Result<Work> {
    Ok(Box::new(move || {
        black_box(call()?);
        Ok(None)
    }))
}

fn prepare(job: Job) -> Result<Work> {
    match job.task.as_str() {
        "forces" | "some-forces" => forces(&job),
        "integrate" => integrate(&job),
        "calls" => calls(job),
        "model" => work(move || job.build()),
        "analyse" => analyse(&job),
        "measure" => work(move || Ok(Report::of(io::read(&job.source)?, Default::default()))),
        "plot" => work(move || {
            Ok(Sheet::of(&job.source, &Default::default(), &|_| {})?.write(&job.out, true)?)
        }),
        "read" => work(move || Ok(io::read(&job.source)?)),
        "outputs" => work(move || {
            Ok(io::Outputs::open(&job.source)?.iter().try_for_each(|output| output.map(drop))?)
        }),
        "write" => {
            let io::Snapshot { header, bodies, .. } = io::read(&job.source)?;
            work(move || Ok(io::write(&job.out, &header, &bodies)?))
        }
        "neighbours" => {
            let bodies = io::read(&job.source)?.bodies;
            work(move || Ok(orrery_viz::neighbour_sizes(bodies.positions())))
        }
        "deposit" => deposit(job),
        "density" => work(move || {
            let source = job.with_settings(|settings| Source::open(&job.source, settings))?;
            let options = Options { size: job.size(), ..Options::default() };
            Ok(orrery_export::render::<Colour>(source, &options)?)
        }),
        "export" => work(move || {
            let subject = job.with_settings(|settings| Subject::open(&job.source, None, settings));
            let (duration, is_deep) = (job.numbers.first().copied(), job.variant == "deep");
            let options = Options { size: job.size(), duration, is_deep, time: None };
            Ok(orrery_export::export(subject?, &job.out, &options, |_| ControlFlow::Continue(()))?)
        }),
        "commits" => {
            History::made_up(job.count.div_ceil(5000), job.count).save(&job.out)?;
            work(move || Ok(Sky::open("commits", &[&format!("cache={}", job.out.display())])?))
        }
        other => Err(format!("there is no task `{other}`").into()),
    }
}

fn forces(job: &Job) -> Result<Work> {
    let Setup { bodies, units, settings, .. } = job.build()?;
    let (mut gravity, mut field) = (Gravity::new(&units, settings.gravity)?, Field::default());
    let hundredth = || Vec::from_iter((0..bodies.len() as u32).step_by(100));
    let some = (job.task == "some-forces").then(hundredth);
    work(move || {
        let targets = some.as_deref().map_or(Targets::All, Targets::Bodies);
        Ok(gravity.evaluate(&bodies, targets, &mut field)?)
    })
}

/// The error is the root mean square over the rows that a run's diagnostics would have.
fn integrate(job: &Job) -> Result<Work> {
    let (end, Setup { bodies, units, settings, .. }) = (job.time("time.end")?, job.build()?);
    let stops = (end / job.time("output.diagnostics")?).round();
    Ok(Box::new(move || {
        let mut simulation = Simulation::new(bodies.clone(), units, settings.clone())?;
        let (first, mut squares) = (simulation.energy()?, 0.0);
        for stop in 1..=stops as u32 {
            simulation.advance_to(end * f64::from(stop) / stops)?;
            squares += (simulation.energy()? / first - 1.0).powi(2);
        }
        Ok(Some((squares / stops).sqrt()))
    }))
}

fn calls(job: Job) -> Result<Work> {
    let (step, Setup { bodies, units, settings, .. }) = (job.time("time.step")?, job.build()?);
    let mut simulation = Simulation::new(bodies, units, settings)?;
    if job.variant == "step" {
        let mut stepper = Stepper::new(simulation);
        let mut call = move |_| stepper.step(1, |_| ControlFlow::Continue(()));
        return work(move || Ok((0..job.count).try_for_each(&mut call)?));
    }
    let mut call = move |_| simulation.advance_to(simulation.time() + step);
    work(move || Ok((0..job.count).try_for_each(&mut call)?))
}

fn analyse(job: &Job) -> Result<Work> {
    let io::Snapshot { header, bodies, .. } = io::read(&job.source)?;
    let (units, numbers) = (header.units.ok_or("the file has no units")?, job.numbers.clone());
    let centre = Centre::default();
    let all = move |bodies: &_| Population::about(bodies, Part::All, centre).ok_or("no bodies");
    match job.variant.as_str() {
        "centre" => work(move || Ok(Centre::of(&bodies, Part::All))),
        "radii" => work(move || Ok(all(&bodies)?.lagrangian_radius(0.5))),
        "shells" => work(move || Ok(all(&bodies)?.profile())),
        "shape" => work(move || Ok(all(&bodies)?.shape(numbers[0]))),
        "disc" => work(move || {
            let disc = all(&bodies)?.disc();
            Ok((disc.profile(), disc.half_mass_height(), disc.bar()))
        }),
        "circular" => work(move || {
            Ok(analysis::circular_speeds(&bodies, &units, centre, Vector3::z(), &numbers)?)
        }),
        "bound" => work(move || Ok(analysis::bound_bodies(&bodies, Part::All, &units)?)),
        "friends" => {
            work(move || Ok(analysis::friends_of_friends(bodies.positions(), numbers[0], 20)))
        }
        "binaries" => work(move || Ok(analysis::binaries(&bodies, &units))),
        "elements" => {
            work(move || Ok(elements::of_bodies(&bodies, 0, Default::default(), units.g())))
        }
        other => Err(format!("there is no analysis `{other}`").into()),
    }
}

/// The file's softenings are the bodies' sizes, and the view has unit width.
fn deposit(job: Job) -> Result<Work> {
    let mut renderer = Headless::with_path(match job.variant.as_str() {
        "sprites" => DepositPath::Sprites,
        "compute" => DepositPath::Compute,
        _ => DepositPath::Processor,
    })?;
    let bodies = io::read(&job.source)?.bodies;
    let lights = vec![Colour::WHITE; bodies.len()];
    let settings = RenderSettings { seeing: 0.0, ..RenderSettings::default() };
    work(move || {
        let layers = [Points::new(bodies.positions(), &lights).with_sizes(bodies.softenings())];
        Ok(renderer.measure(&layers, &Camera::new([0.0; 3], 1.0), &settings, job.size())?)
    })
}

fn main() -> Result<()> {
    let mut ready: Option<Work> = None;
    for line in std::io::stdin().lines() {
        let (line, mut error) = (line?, None);
        match (line.parse::<u32>(), &mut ready) {
            (Ok(times), Some(work)) => {
                for _ in 0..times {
                    error = work()?;
                }
            }
            _ => {
                drop(ready.take());
                ready = Some(prepare(serde_json::from_str(&line)?)?);
            }
        }
        println!("{}", serde_json::to_string(&error)?);
    }
    Ok(())
}
