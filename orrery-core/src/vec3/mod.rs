//! Lists of 3-vectors, stored as three arrays (x, y and z) so that loops over them vectorise.

mod array;
mod span;
mod span_mut;

pub use array::Vec3Array;
pub use span::Vec3Span;
pub use span_mut::Vec3SpanMut;

/// A number that can be a vector's component: in practice `f64` or `f32`.
pub trait Component: nalgebra::Scalar + Copy + Default + Send + Sync {}

impl<T: nalgebra::Scalar + Copy + Default + Send + Sync> Component for T {}

/// Three component arrays that differ in length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the x, y and z arrays must be equally long, but their lengths are {0:?}")]
pub struct LengthMismatch(pub [usize; 3]);

/// Gives a buffer `len` arbitrary values, in its own allocation where that is large enough.
///
/// Unlike [`Vec::resize`] it neither copies the old values nor reserves more than is needed, and it
/// leaves fresh memory to be mapped by whichever threads first write to it.
pub fn resize_for_overwrite<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        *buffer = Vec::new();
        *buffer = vec![T::default(); len];
    }
    buffer.resize(len, T::default());
}
