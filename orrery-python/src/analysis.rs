//! Measurements of a snapshot.

use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyArray1};
use orrery_sim::{
    Units,
    analysis::{self, Bar, Centre, Part, Report, ReportOptions, Ring, Shape, Shell},
    elements::{self, Elements, Frame},
    io,
    scene::{Scene, Setup},
};
use pyo3::prelude::*;

use crate::{
    arrays::indices,
    attend::{compute, notify},
    failure::{Failure, Result},
    settings::{Plain, Settings},
    snapshot::Snapshot,
};

/// A position and a velocity.
type Place = ([f64; 3], [f64; 3]);

fn centre((position, velocity): Place) -> Centre {
    Centre { position, velocity }
}

/// The bodies are sorted only when more is asked than their centre.
#[pyclass(frozen, module = "orrery_sim._native")]
pub struct Population {
    snapshot: Arc<io::Snapshot>,
    centre: Centre,
    sorted: OnceLock<analysis::Population>,
}

fn no_bodies() -> Failure {
    Failure::value("there are no bodies to measure")
}

impl Population {
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&analysis::Population) -> Result<T> + Send,
    ) -> Result<T> {
        compute(py, || match self.sorted.get() {
            Some(sorted) => question(sorted),
            None => {
                let sorted =
                    analysis::Population::about(&self.snapshot.bodies, Part::All, self.centre);
                let sorted = sorted.ok_or_else(no_bodies)?;
                question(self.sorted.get_or_init(|| sorted))
            }
        })
    }
}

#[pymethods]
impl Population {
    #[new]
    fn new(py: Python<'_>, snapshot: &Snapshot, place: Option<Place>) -> Result<Self> {
        let (snapshot, given) = (snapshot.shared(), place.map(centre));
        let bodies = &snapshot.bodies;
        let found = compute(py, || Ok(given.or_else(|| Centre::of(bodies, Part::All))))?;
        let centre = found.filter(|_| !bodies.is_empty()).ok_or_else(no_bodies)?;
        Ok(Self { snapshot, centre, sorted: OnceLock::new() })
    }

    fn centre(&self) -> Place {
        (self.centre.position, self.centre.velocity)
    }

    fn mass(&self, py: Python<'_>) -> Result<f64> {
        self.ask(py, |it| Ok(it.mass()))
    }

    fn spin_axis(&self, py: Python<'_>) -> Result<[f64; 3]> {
        self.ask(py, |it| Ok(it.spin_axis().into()))
    }

    fn lagrangian_radius(&self, py: Python<'_>, share: f64) -> Result<f64> {
        self.ask(py, |it| Ok(it.lagrangian_radius(share)))
    }

    fn mass_within(&self, py: Python<'_>, radius: f64) -> Result<f64> {
        self.ask(py, |it| Ok(it.mass_within(radius)))
    }

    fn rotational_support(&self, py: Python<'_>) -> Result<f64> {
        self.ask(py, |it| Ok(it.rotational_support()))
    }

    /// Each shell, with its anisotropy.
    fn profile(&self, py: Python<'_>, edges: Option<Vec<f64>>) -> Result<Plain<Vec<(Shell, f64)>>> {
        self.ask(py, |it| {
            let shells = edges.map_or_else(|| it.profile(), |edges| it.shells(&edges));
            Ok(Plain(shells.into_iter().map(|shell| (shell, shell.anisotropy())).collect()))
        })
    }

    fn shape(&self, py: Python<'_>, radius: f64) -> Result<Plain<Shape>> {
        let too_few = || Failure::value("too few bodies lie within that radius; give a larger one");
        self.ask(py, |it| it.shape(radius).map(Plain).ok_or_else(too_few))
    }

    fn disc(&self, py: Python<'_>, axis: [f64; 3]) -> Result<Disc> {
        let no_direction = || Failure::value("the `axis` is no direction");
        self.ask(py, |it| it.disc_about(axis).map(Disc).ok_or_else(no_direction))
    }
}

#[pyclass(frozen, module = "orrery_sim._native")]
pub struct Disc(analysis::Disc);

#[pymethods]
impl Disc {
    fn axes(&self) -> [[f64; 3]; 3] {
        self.0.axes().map(Into::into)
    }

    fn lagrangian_radius(&self, share: f64) -> f64 {
        self.0.lagrangian_radius(share)
    }

    fn half_mass_height(&self, py: Python<'_>) -> Result<f64> {
        compute(py, || Ok(self.0.half_mass_height()))
    }

    fn bar(&self, py: Python<'_>) -> Result<Plain<Bar>> {
        compute(py, || Ok(Plain(self.0.bar())))
    }

    fn profile(&self, py: Python<'_>, edges: Option<Vec<f64>>) -> Result<Plain<Vec<Ring>>> {
        compute(py, || Ok(Plain(edges.map_or_else(|| self.0.profile(), |it| self.0.rings(&it)))))
    }
}

/// Does a `job` with the bodies as a simulation would take them: in known units, softened, and not
/// comoving.
fn with_gravity<T: Send>(
    py: Python<'_>,
    snapshot: &Snapshot,
    settings: &[&str],
    job: impl FnOnce(&orrery_sim::Bodies, &Units) -> Result<T> + Send,
) -> Result<T> {
    let (result, notices) = compute(py, || {
        let shared = snapshot.shared();
        let header = &shared.header;
        let is_plain = header.has_softening && !header.cosmological && !header.periodic;
        if let Some(units) = header.units.filter(|_| is_plain && settings.is_empty()) {
            return Ok((job(&shared.bodies, &units)?, Vec::new()));
        }
        let Setup { bodies, units, notices, .. } = Scene::holding(shared, settings)?.build()?;
        Ok((job(&bodies, &units)?, notices))
    })?;
    notify(py, &notices)?;
    Ok(result)
}

#[pyfunction]
pub fn bound<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    settings: Settings,
) -> Result<Bound<'py, PyAny>> {
    let found = with_gravity(py, snapshot, &settings.list(), |bodies, units| {
        Ok(analysis::bound_bodies(bodies, Part::All, units)?)
    })?;
    Ok(indices(py, found))
}

#[pyfunction]
pub fn circular_speeds(
    py: Python<'_>,
    snapshot: &Snapshot,
    settings: Settings,
    place: Place,
    axis: [f64; 3],
    radii: Vec<f64>,
) -> Result<Vec<f64>> {
    with_gravity(py, snapshot, &settings.list(), |bodies, units| {
        Ok(analysis::circular_speeds(bodies, units, centre(place), axis.into(), &radii)?)
    })
}

#[pyfunction]
pub fn binaries(
    py: Python<'_>,
    snapshot: &Snapshot,
    settings: Settings,
) -> Result<Vec<[usize; 2]>> {
    with_gravity(py, snapshot, &settings.list(), |bodies, units| {
        Ok(analysis::binaries(bodies, units))
    })
}

#[pyfunction]
pub fn friends_of_friends<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    linking_length: f64,
    fewest: usize,
) -> Result<Vec<Bound<'py, PyAny>>> {
    let positions = snapshot.bodies().positions();
    let sets = compute(py, || Ok(analysis::friends_of_friends(positions, linking_length, fewest)))?;
    Ok(sets.into_iter().map(|set| indices(py, set)).collect())
}

#[pyfunction]
pub fn measure(
    py: Python<'_>,
    snapshot: &Snapshot,
    linking_length: Option<f64>,
    frame: Plain<Frame>,
) -> Result<Plain<Report>> {
    let options = ReportOptions { linking_length, frame: frame.0 };
    let report = compute(py, || Ok(Report::of(io::Snapshot::clone(&snapshot.shared()), options)))?;
    notify(py, &report.notices)?;
    Ok(Plain(report))
}

type Column<'py> = (&'static str, Bound<'py, PyArray1<f64>>);
type Element = (&'static str, fn(&Elements) -> Option<f64>);

const ELEMENTS: [Element; 14] = [
    ("semi_major_axis", |it| Some(it.semi_major_axis())),
    ("eccentricity", |it| Some(it.eccentricity())),
    ("inclination", |it| Some(it.inclination().to_degrees())),
    ("node", |it| Some(it.node().to_degrees())),
    ("argument_of_pericentre", |it| Some(it.argument_of_pericentre().to_degrees())),
    ("longitude_of_pericentre", |it| Some(it.longitude_of_pericentre().to_degrees())),
    ("true_anomaly", |it| Some(it.true_anomaly().to_degrees())),
    ("mean_anomaly", |it| Some(it.mean_anomaly().to_degrees())),
    ("true_longitude", |it| Some(it.true_longitude().to_degrees())),
    ("mean_longitude", |it| it.mean_longitude().map(f64::to_degrees)),
    ("pericentre", |it| Some(it.pericentre())),
    ("apocentre", Elements::apocentre),
    ("period", Elements::period),
    ("time_since_pericentre", |it| Some(it.time_since_pericentre())),
];

/// Each element of every body about the one at the index `primary`, with NaN where there is none.
#[pyfunction]
pub fn orbits<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    primary: usize,
    frame: Plain<Frame>,
) -> Result<Vec<Column<'py>>> {
    // Elements do not depend on softening, so none need be estimated.
    let is_softened = snapshot.shared().header.has_softening;
    let settings: &[&str] = if is_softened { &[] } else { &["gravity.softening=0"] };
    let columns = with_gravity(py, snapshot, settings, |bodies, units| {
        let orbits = elements::of_bodies(bodies, primary, frame.0, units.g());
        Ok(ELEMENTS.map(|(name, element)| {
            let values = orbits.iter().map(|it| it.as_ref().and_then(element).unwrap_or(f64::NAN));
            (name, Vec::from_iter(values))
        }))
    })?;
    Ok(columns.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).collect())
}
