//! Bodies at one time, which never change, and the files that hold them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use numpy::{
    Element, PyArray, PyReadonlyArray1,
    ndarray::{ArrayView, Dimension},
};
use orrery_sim::{
    Bodies, Column, Species, Units,
    io::{self, Header, Problem},
};
use pyo3::{exceptions::PyIndexError, prelude::*, types::PyType};

use crate::{
    arrays::{self, Exposure, Numbers, Vectors, fill, fill_vectors},
    attend::{compute, lock, notify},
    failure::{Failure, Result},
    settings::Plain,
};

#[pyclass(frozen, module = "orrery_sim._native")]
pub struct Snapshot(Arc<io::Snapshot>);

/// What a snapshot is made from.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Parts<'py> {
    positions: Vectors<'py>,
    velocities: Vectors<'py>,
    masses: Numbers<'py>,
    softenings: Option<Numbers<'py>>,
    ids: Option<PyReadonlyArray1<'py, u64>>,
    groups: PyReadonlyArray1<'py, u16>,
    /// The names of some species, and each body's index among them.
    species: (Vec<String>, PyReadonlyArray1<'py, u8>),
    columns: BTreeMap<String, GivenColumn<'py>>,
}

#[derive(FromPyObject)]
enum GivenColumn<'py> {
    Numbers(Numbers<'py>),
    Integers(PyReadonlyArray1<'py, u64>),
    Text(Vec<String>),
}

impl Parts<'_> {
    fn bodies(self) -> Result<Bodies> {
        let mut bodies = Bodies::unnumbered(self.positions.as_array().nrows());
        fill_vectors("positions", bodies.positions_mut(), &self.positions)?;
        fill_vectors("velocities", bodies.velocities_mut(), &self.velocities)?;
        fill("masses", bodies.masses_mut(), &self.masses)?;
        fill("groups", bodies.groups_mut(), &self.groups)?;
        self.softenings
            .map_or(Ok(()), |given| fill("softening", bodies.softenings_mut(), &given))?;
        match &self.ids {
            Some(given) => fill("ids", bodies.ids_mut(), given)?,
            None => bodies.ids_mut().iter_mut().zip(1..).for_each(|(id, number)| *id = number),
        }
        let (names, given) = self.species;
        let kinds = names.iter().map(|name| Ok(name.parse()?)).collect::<Result<Vec<Species>>>()?;
        let mut indices = vec![0; bodies.len()];
        fill("species", &mut indices, &given)?;
        for (species, index) in bodies.species_mut().iter_mut().zip(indices) {
            *species = kinds.get(usize::from(index)).copied().unwrap_or_default();
        }
        for (name, given) in self.columns {
            let column = match given {
                GivenColumn::Numbers(values) => Column::Numbers(values.as_array().to_vec()),
                GivenColumn::Integers(values) => Column::Integers(values.as_array().to_vec()),
                GivenColumn::Text(values) => Column::Text(values),
            };
            bodies.set_column(&name, column)?;
        }
        Ok(bodies)
    }
}

/// A snapshot lends its memory, and each array keeps it alive. Only this module can name the type,
/// and it shows nothing but the snapshot's own bodies through it.
struct Lender<'a, 'py>(&'a Bound<'py, Snapshot>);

impl<'py> Exposure<'py> for Lender<'_, 'py> {
    fn py(&self) -> Python<'py> {
        self.0.py()
    }

    #[expect(unsafe_code, reason = "the NumPy edge")]
    fn expose<T: Element + Clone, D: Dimension>(
        &self,
        view: ArrayView<'_, T, D>,
    ) -> Bound<'py, PyArray<T, D>> {
        // SAFETY: the view is of the bodies in this snapshot, which becomes the array's base. The
        // class is frozen and its `Arc` is never mutated, so they neither move nor change.
        unsafe { PyArray::borrow_from_array(&view, self.0.clone().into_any()) }
    }
}

impl Snapshot {
    pub fn of(mut header: Header, bodies: Bodies) -> Self {
        header.count = bodies.len();
        Self(Arc::new(io::Snapshot { header, bodies, notices: Vec::new() }))
    }

    /// What was `read`, once its notices have been passed on.
    fn announce(py: Python<'_>, read: io::Snapshot) -> Result<Self> {
        notify(py, &read.notices)?;
        Ok(Self::of(read.header, read.bodies))
    }

    pub fn shared(&self) -> Arc<io::Snapshot> {
        Arc::clone(&self.0)
    }

    pub fn bodies(&self) -> &Bodies {
        &self.0.bodies
    }
}

#[pymethods]
impl Snapshot {
    #[new]
    fn unpickle(py: Python<'_>, pickled: &[u8]) -> Result<Self> {
        compute(py, || Ok(Self(Arc::new(rmp_serde::from_slice(pickled).map_err(Failure::value)?))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Vec<u8>,))> {
        let pickled = compute(py, || rmp_serde::to_vec_named(&*self.0).map_err(Failure::value))?;
        Ok((py.get_type::<Self>(), (pickled,)))
    }

    #[staticmethod]
    fn from_parts(
        py: Python<'_>,
        parts: Parts<'_>,
        time: f64,
        units: Plain<Units>,
    ) -> Result<Self> {
        let mut header = Header::new(time, units.0);
        header.has_softening = parts.softenings.is_some();
        let mut bodies = parts.bodies()?;
        compute(py, || {
            bodies.validate()?;
            match bodies.make_ids_unique() {
                0 => Ok(Self::of(header, bodies)),
                _ => Err(Failure::value("some of the `ids` are the same; give each body its own")),
            }
        })
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, units: Option<Plain<Units>>) -> Result<Self> {
        let read = compute(py, || taken_in(units.map(|it| it.0), io::read(&path)?, &path))?;
        Self::announce(py, read)
    }

    fn write(&self, py: Python<'_>, path: PathBuf, overwrite: bool) -> Result<()> {
        if !overwrite && path.exists() {
            return Err(io::Error::new(path, Problem::Exists).into());
        }
        let losses = compute(py, || Ok(io::write(path, &self.0.header, self.bodies())?))?;
        Ok(notify(py, &losses)?)
    }

    fn write_like(
        &self,
        py: Python<'_>,
        path: PathBuf,
        original: PathBuf,
        units: Option<Plain<Units>>,
        overwrite: bool,
    ) -> Result<()> {
        let options = io::ConvertOptions { overwrite, units: units.map(|it| it.0) };
        let notices = compute(py, || {
            Ok(io::write_like(path, io::Snapshot::clone(&self.0), original, options)?)
        })?;
        Ok(notify(py, &notices)?)
    }

    fn header(&self) -> Plain<&Header> {
        Plain(&self.0.header)
    }

    // These two are asked of every output, and the whole header takes longer than a small one's reading.
    fn time(&self) -> Option<f64> {
        self.0.header.time
    }

    fn count(&self) -> usize {
        self.bodies().len()
    }

    fn property<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        arrays::property(this.get().bodies(), name, &Lender(this))
    }

    fn columns<'py>(this: &Bound<'py, Self>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let columns = this.get().bodies().columns().iter();
        columns.map(|(name, it)| Ok((name.clone(), arrays::column(it, &Lender(this))?))).collect()
    }

    fn select(&self, py: Python<'_>, indices: PyReadonlyArray1<'_, usize>) -> Result<Self> {
        let indices = indices.as_array().to_vec();
        if indices.iter().any(|&index| index >= self.bodies().len()) {
            return Err(Failure::new::<PyIndexError>("there is no such body"));
        }
        compute(py, || Ok(Self::of(self.0.header.clone(), self.bodies().select(&indices))))
    }

    fn in_units(&self, py: Python<'_>, units: Plain<Units>) -> Result<Self> {
        if self.0.header.units.is_none() {
            return Err(Failure::value("the file states no units; give them to `read` as `units`"));
        }
        compute(py, || {
            let mut snapshot = io::Snapshot::clone(&self.0);
            snapshot.express_in(units.0)?;
            Ok(Self(Arc::new(snapshot)))
        })
    }
}

/// The `snapshot` of the file at `path`, taken to be in these `units` if it states none.
fn taken_in(units: Option<Units>, mut snapshot: io::Snapshot, path: &Path) -> Result<io::Snapshot> {
    if let (Err(_), Some(own)) = (snapshot.assume_units(units), snapshot.header.units) {
        return Err(Failure::value(format!(
            "{}: the file states its units ({own}); leave out `units`, or change them with `in_units`",
            path.display()
        )));
    }
    Ok(snapshot)
}

/// The outputs of a run, which are read when they are asked for.
#[pyclass(frozen, module = "orrery_sim._native")]
pub struct Outputs {
    outputs: Mutex<io::Outputs>,
    units: Option<Units>,
    #[pyo3(get)]
    times: Vec<f64>,
}

#[pymethods]
impl Outputs {
    #[new]
    fn open(py: Python<'_>, path: PathBuf, units: Option<Plain<Units>>) -> Result<Self> {
        let (times, outputs) = compute(py, || {
            let outputs = io::Outputs::open(path)?;
            Ok((outputs.times()?, outputs))
        })?;
        notify(py, &outputs.notices())?;
        Ok(Self { outputs: Mutex::new(outputs), units: units.map(|it| it.0), times })
    }

    fn read(&self, py: Python<'_>, index: usize) -> Result<Snapshot> {
        let read = compute(py, || {
            let outputs = lock(&self.outputs);
            taken_in(self.units, outputs.read(index)?, outputs.file(index))
        })?;
        Snapshot::announce(py, read)
    }
}
