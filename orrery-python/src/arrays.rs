//! NumPy arrays, in and out. See `adr/0101`.

use numpy::{
    Element, IntoPyArray, PyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2,
    ndarray::{Array2, ArrayView, ArrayView2, ArrayViewMut1, Dimension, ShapeBuilder, aview1},
};
use orrery_sim::{Bodies, Column, Vec3Array, Vec3SpanMut};
use pyo3::{IntoPyObjectExt, exceptions::PyKeyError, prelude::*};

use crate::failure::{Failure, Result};

/// One number for each body, or one for all.
pub type Numbers<'py> = PyReadonlyArray1<'py, f64>;
/// An array of the shape (N, 3).
pub type Vectors<'py> = PyReadonlyArray2<'py, f64>;

/// Copies one value for each body, or one for all, into `target`.
pub fn fill<T: Element + Clone>(
    name: &str,
    target: &mut [T],
    source: &PyReadonlyArray1<'_, T>,
) -> Result<()> {
    let (source, count) = (source.as_array(), target.len());
    let each = source.broadcast(count).ok_or_else(|| {
        let found = source.len();
        Failure::value(format!(
            "`{name}` has {found} values for {count} bodies; give one each, or one for all"
        ))
    })?;
    match source.as_slice() {
        Some([only]) => target.fill(only.clone()),
        Some(all) => target.clone_from_slice(all),
        None => ArrayViewMut1::from(target).assign(&each),
    }
    Ok(())
}

pub fn fill_vectors(name: &str, target: Vec3SpanMut<'_>, source: &Vectors<'_>) -> Result<()> {
    let (source, count) = (source.as_array(), target.len());
    if source.dim() != (count, 3) {
        let found = source.dim();
        return Err(Failure::value(format!(
            "`{name}` has the shape {found:?}; ({count}, 3) is needed"
        )));
    }
    // NumPy's usual order is read in one pass.
    if let Some(flat) = source.as_slice() {
        let [xs, ys, zs] = target.components();
        for (((x, y), z), row) in xs.iter_mut().zip(ys).zip(zs).zip(flat.as_chunks().0) {
            [*x, *y, *z] = *row;
        }
        return Ok(());
    }
    for (axis, column) in target.components().into_iter().zip(source.columns()) {
        ArrayViewMut1::from(axis).assign(&column);
    }
    Ok(())
}

/// The `vectors` as an (N, 3) array that owns their memory.
pub fn hand_over(py: Python<'_>, vectors: Vec3Array) -> Bound<'_, PyArray2<f64>> {
    let array = Array2::from_shape_vec((vectors.len(), 3).f(), vectors.into_flat());
    array.expect("each vector has three numbers").into_pyarray(py)
}

fn rows(vectors: &Vec3Array) -> ArrayView2<'_, f64> {
    let rows = ArrayView2::from_shape((vectors.len(), 3).f(), vectors.as_flat());
    rows.expect("each vector has three numbers")
}

/// A way to show the bodies' memory to Python.
pub trait Exposure<'py> {
    fn py(&self) -> Python<'py>;

    fn expose<T: Element + Clone, D: Dimension>(
        &self,
        view: ArrayView<'_, T, D>,
    ) -> Bound<'py, PyArray<T, D>>;
}

/// With no owner that keeps the memory as it is, it is copied.
impl<'py> Exposure<'py> for Python<'py> {
    fn py(&self) -> Python<'py> {
        *self
    }

    fn expose<T: Element + Clone, D: Dimension>(
        &self,
        view: ArrayView<'_, T, D>,
    ) -> Bound<'py, PyArray<T, D>> {
        // Unlike an array that owns its memory, this one cannot be made writeable again.
        view.to_owned().into_pyarray(*self)
    }
}

/// One of the bodies' own arrays, read-only; `species` gives their indices.
pub fn property<'py>(
    bodies: &Bodies,
    name: &str,
    way: &impl Exposure<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let [positions, velocities] = bodies.phase_space();
    match name {
        "positions" => read_only(way.expose(rows(positions))),
        "velocities" => read_only(way.expose(rows(velocities))),
        "masses" => read_only(way.expose(aview1(bodies.masses()))),
        "softenings" => read_only(way.expose(aview1(bodies.softenings()))),
        "ids" => read_only(way.expose(aview1(bodies.ids()))),
        "groups" => read_only(way.expose(aview1(bodies.groups()))),
        "species" => {
            let indices = Vec::from_iter(bodies.species().iter().map(|kind| kind.index() as u8));
            Ok(indices.into_pyarray(way.py()).into_any())
        }
        _ => Err(PyKeyError::new_err(name.to_owned())),
    }
}

/// An extra column, as a read-only array or a list of text.
pub fn column<'py>(column: &Column, way: &impl Exposure<'py>) -> PyResult<Bound<'py, PyAny>> {
    match column {
        Column::Numbers(values) => read_only(way.expose(aview1(values))),
        Column::Integers(values) => read_only(way.expose(aview1(values))),
        Column::Text(values) => values.into_bound_py_any(way.py()),
    }
}

fn read_only<T: Element, D: Dimension>(
    array: Bound<'_, PyArray<T, D>>,
) -> PyResult<Bound<'_, PyAny>> {
    // rust-numpy's way needs a mutable borrow, which a reader in another thread could deny.
    array.call_method1("setflags", (false,))?;
    Ok(array.into_any())
}

pub fn indices(py: Python<'_>, indices: Vec<usize>) -> Bound<'_, PyAny> {
    Vec::from_iter(indices.into_iter().map(|index| index as isize)).into_pyarray(py).into_any()
}
