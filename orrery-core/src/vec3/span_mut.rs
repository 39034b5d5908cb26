use nalgebra::Vector3;
use rayon::prelude::*;

use super::{Component, Vec3Span};

/// A mutably borrowed list of 3-vectors: three slices of one length.
#[derive(Debug, PartialEq)]
pub struct Vec3SpanMut<'a, T = f64>(pub(super) [&'a mut [T]; 3]);

impl<'a, T: Component> Vec3SpanMut<'a, T> {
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
    pub fn components(self) -> [&'a mut [T]; 3] {
        self.0
    }

    /// A read-only view of the same vectors.
    #[inline]
    pub fn span(&self) -> Vec3Span<'_, T> {
        Vec3Span(self.0.each_ref().map(|axis| &**axis))
    }

    /// The vector at `index`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn at(&self, index: usize) -> Vector3<T> {
        self.span().at(index)
    }

    /// Replaces the vector at `index`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn set(&mut self, index: usize, value: Vector3<T>) {
        for (axis, &component) in self.0.iter_mut().zip(value.as_slice()) {
            axis[index] = component;
        }
    }

    /// Replaces every vector. Like a slice, panics if `source` is of another length.
    pub fn copy_from(self, source: Vec3Span<'_, T>) {
        self.0.into_iter().zip(source.0).for_each(|(to, from)| to.copy_from_slice(from));
    }

    /// The vectors before `middle`, and the rest. Like a slice, panics if that is out of bounds.
    pub fn split_at(self, middle: usize) -> (Self, Self) {
        let [x, y, z] = self.0.map(|axis| axis.split_at_mut(middle));
        (Self([x.0, y.0, z.0]), Self([x.1, y.1, z.1]))
    }

    /// Consecutive pieces of `size` vectors, in parallel. The last may be shorter.
    pub fn par_chunks(self, size: usize) -> impl IndexedParallelIterator<Item = Self> + 'a {
        let [x, y, z] = self.0.map(|axis| axis.par_chunks_mut(size));
        (x, y, z).into_par_iter().map(|(x, y, z)| Self([x, y, z]))
    }

    /// Replaces each vector with `update(index, vector)`, in parallel.
    pub fn par_update(self, update: impl Fn(usize, Vector3<T>) -> Vector3<T> + Sync) {
        // Enough work to pay for handing it to another thread.
        const CHUNK: usize = 4096;
        self.par_chunks(CHUNK).enumerate().for_each(|(number, mut chunk)| {
            for i in 0..chunk.len() {
                chunk.set(i, update(number * CHUNK + i, chunk.at(i)));
            }
        });
    }
}
