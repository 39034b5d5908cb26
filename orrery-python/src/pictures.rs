//! Pictures, films and sheets of figures.
//!
//! These wait for threads of their own that use rayon's pool, so they stay on the caller's.

use std::{io::Cursor, path::PathBuf, sync::Arc};

use numpy::{IntoPyArray, PyArray1};
use orrery_export::{Colour, Options, Report, Size, Source};
use orrery_sim::{Quantity, Units, elements::Frame, io, plot::Sheet, scene::Scene};
use pyo3::{prelude::*, types::PyList};

use crate::{
    attend::{Bar, Venue, attend, compute, notify},
    failure::{Failure, Result},
    settings::{Origin, Plain, Settings},
    simulation::Simulation,
    snapshot::Snapshot,
};

/// What is to be shown.
enum Subject {
    Origin(Origin),
    Snapshots(Vec<Arc<io::Snapshot>>),
    /// The future of a simulation.
    Scene(Box<Scene>),
}

impl Subject {
    fn of(given: &Bound<'_, PyAny>, settings: &Settings) -> Result<Self> {
        if let Ok(simulation) = given.cast::<Simulation>() {
            let scene = simulation.get().future(given.py(), &settings.split().1)?;
            return Ok(Self::Scene(scene.into()));
        }
        if given.is_instance_of::<PyList>() {
            let snapshots: Vec<Py<Snapshot>> = given.extract()?;
            return Ok(Self::Snapshots(snapshots.iter().map(|it| it.get().shared()).collect()));
        }
        Ok(Self::Origin(given.extract()?))
    }

    fn open(self, settings: &Settings) -> Result<orrery_export::Subject> {
        let (of_picture, of_scene) = settings.split();
        let source = match self {
            Self::Origin(Origin::Path(path)) => {
                return Ok(orrery_export::Subject::open(path, None, &settings.list())?);
            }
            Self::Origin(origin) => Source::of_scene(origin.scene(&of_scene)?, &of_picture)?,
            Self::Scene(scene) => Source::of_scene(*scene, &of_picture)?,
            Self::Snapshots(snapshots) => {
                let mut snapshots = snapshots.into_iter().map(Arc::unwrap_or_clone);
                let first =
                    snapshots.next().ok_or_else(|| Failure::value("there is no snapshot"))?;
                Source::of_snapshots(first, snapshots.collect(), &settings.list())?
            }
        };
        Ok(source.into())
    }
}

/// The size, the time of a still, the duration of a film, and whether a PNG has 16 bits.
type Wishes = ((u32, u32), Option<Plain<Quantity>>, Option<f64>, bool);

fn options(((width, height), time, duration, is_deep): Wishes) -> Options {
    let mut options = Options::default();
    (options.size, options.time) = (Size::new(width, height), time.map(|it| it.0));
    (options.duration, options.is_deep) = (duration, is_deep);
    options
}

#[pyfunction]
pub fn export(
    subject: &Bound<'_, PyAny>,
    settings: Settings,
    out: PathBuf,
    wishes: Wishes,
    progress: Option<bool>,
) -> Result<Plain<Report>> {
    let (py, subject) = (subject.py(), Subject::of(subject, &settings)?);
    let report = attend(py, Venue::Here, Bar("drawing", progress), |watch| {
        let source = subject.open(&settings)?;
        Ok(orrery_export::export(source, out, &options(wishes), |it| {
            watch.report(it.share.into())
        })?)
    })?;
    notify(py, &report.notices)?;
    Ok(Plain(report))
}

/// The linear value of each pixel, row after row from the top.
#[pyfunction]
pub fn density<'py>(
    subject: &Bound<'py, PyAny>,
    settings: Settings,
    size: (u32, u32),
) -> Result<Bound<'py, PyArray1<f32>>> {
    let (py, subject) = (subject.py(), Subject::of(subject, &settings)?);
    let pixels = compute(py, || {
        let options = options((size, None, None, false));
        let image = orrery_export::render::<Colour>(subject.open(&settings)?, &options)?;
        Ok(Vec::from_iter(image.pixels().iter().map(|pixel| pixel.green)))
    })?;
    Ok(pixels.into_pyarray(py))
}

/// The samples of an 8-bit PNG, with its height and width.
#[pyfunction]
pub fn decode_png<'py>(
    py: Python<'py>,
    file: &[u8],
) -> Result<(Bound<'py, PyArray1<u8>>, u32, u32)> {
    let (samples, frame) = compute(py, || {
        let decoder =
            png::Decoder::new_with_limits(Cursor::new(file), png::Limits { bytes: usize::MAX });
        let mut reader = decoder.read_info().map_err(Failure::value)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut samples).map_err(Failure::value)?;
        Ok((samples, frame))
    })?;
    Ok((samples.into_pyarray(py), frame.height, frame.width))
}

#[pyfunction]
pub fn plot(
    py: Python<'_>,
    path: PathBuf,
    out: PathBuf,
    panels: Vec<String>,
    units: Option<Plain<Units>>,
    frame: Plain<Frame>,
    progress: Option<bool>,
) -> Result<()> {
    let options = orrery_sim::plot::Options { units: units.map(|it| it.0), frame: frame.0 };
    let notices = attend(py, Venue::Here, Bar("measuring", progress), |watch| {
        // A sheet cannot be stopped, so Ctrl-C is raised at its end.
        let mut sheet = Sheet::of(path, &options, &|share| _ = watch.report(share))?;
        sheet.keep_panels(&panels)?;
        sheet.write(out, false)?;
        Ok(sheet.notices().to_vec())
    })?;
    Ok(notify(py, &notices)?)
}
