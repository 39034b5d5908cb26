use std::ops::Range;

use nalgebra::Vector3;
use rayon::prelude::*;

use super::{Component, LengthMismatch};

/// A borrowed list of 3-vectors: three slices of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vec3Span<'a, T = f64>(pub(super) [&'a [T]; 3]);

impl<'a, T: Component> Vec3Span<'a, T> {
    /// Views three slices as a list of vectors, if they are equally long.
    pub fn new(x: &'a [T], y: &'a [T], z: &'a [T]) -> Result<Self, LengthMismatch> {
        let lengths = [x.len(), y.len(), z.len()];
        if lengths == [x.len(); 3] { Ok(Self([x, y, z])) } else { Err(LengthMismatch(lengths)) }
    }

    /// The number of vectors.
    #[inline]
    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The x, y and z slices.
    #[inline]
    pub fn components(self) -> [&'a [T]; 3] {
        self.0
    }

    /// The vector at `index`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn at(&self, index: usize) -> Vector3<T> {
        let [x, y, z] = self.0;
        Vector3::new(x[index], y[index], z[index])
    }

    /// The vectors in `range`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        Self(self.0.map(|axis| &axis[range.clone()]))
    }

    /// Each vector in turn.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Vector3<T>> + Clone + 'a {
        let [x, y, z] = self.0;
        x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vector3::new(x, y, z))
    }

    /// Each vector, in parallel.
    pub fn par_iter(self) -> impl IndexedParallelIterator<Item = Vector3<T>> + 'a {
        let [x, y, z] = self.0;
        (x, y, z).into_par_iter().map(|(&x, &y, &z)| Vector3::new(x, y, z))
    }

    /// Consecutive pieces of `size` vectors, in parallel. The last may be shorter.
    pub fn par_chunks(self, size: usize) -> impl IndexedParallelIterator<Item = Self> + 'a {
        let [x, y, z] = self.0.map(|axis| axis.par_chunks(size));
        (x, y, z).into_par_iter().map(|(x, y, z)| Self([x, y, z]))
    }
}
