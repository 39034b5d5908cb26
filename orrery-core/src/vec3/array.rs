use nalgebra::Vector3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Component, Vec3Span, Vec3SpanMut, resize_for_overwrite};

/// An owned list of 3-vectors: every x, then every y, then every z, in one allocation.
///
/// It is serialised as three arrays.
#[derive(Debug, Default, PartialEq)]
pub struct Vec3Array<T = f64>(Vec<T>);

impl<T: Component> Vec3Array<T> {
    /// A list of `len` zero vectors.
    pub fn zeros(len: usize) -> Self {
        Self(vec![T::default(); 3 * len])
    }

    /// The list whose vector `i` is `vector(i)`, computed in parallel.
    pub fn from_fn(len: usize, vector: impl Fn(usize) -> Vector3<T> + Sync) -> Self {
        let mut array = Self::zeros(len);
        array.span_mut().par_update(|i, _| vector(i));
        array
    }

    /// The vectors of all the `parts`, in order.
    pub fn concat(parts: &[Vec3Span<'_, T>]) -> Self {
        let mut data = Vec::with_capacity(3 * parts.iter().map(Vec3Span::len).sum::<usize>());
        for axis in 0..3 {
            for part in parts {
                data.extend_from_slice(part.0[axis]);
            }
        }
        Self(data)
    }

    /// Makes this a list of `len` arbitrary vectors, in its own allocation where that is large enough.
    pub fn resize_for_overwrite(&mut self, len: usize) {
        resize_for_overwrite(&mut self.0, 3 * len);
    }

    /// The number of vectors.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len() / 3
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A view of the vectors.
    #[inline]
    pub fn span(&self) -> Vec3Span<'_, T> {
        let (x, rest) = self.0.split_at(self.len());
        let (y, z) = rest.split_at(x.len());
        Vec3Span([x, y, z])
    }

    /// A mutable view of the vectors.
    #[inline]
    pub fn span_mut(&mut self) -> Vec3SpanMut<'_, T> {
        let len = self.len();
        let (x, rest) = self.0.split_at_mut(len);
        let (y, z) = rest.split_at_mut(len);
        Vec3SpanMut([x, y, z])
    }

    /// The vector at `index`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn at(&self, index: usize) -> Vector3<T> {
        self.span().at(index)
    }

    /// Replaces the vector at `index`. Like a slice, panics if that is out of bounds.
    #[inline]
    pub fn set(&mut self, index: usize, value: Vector3<T>) {
        self.span_mut().set(index, value);
    }

    /// The whole allocation: every x, then every y, then every z.
    pub fn as_flat(&self) -> &[T] {
        &self.0
    }

    /// The allocation that [`as_flat`](Self::as_flat) shows.
    pub fn into_flat(self) -> Vec<T> {
        self.0
    }
}

// Written out because a derived `clone_from` would allocate anew.
impl<T: Clone> Clone for Vec3Array<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Component> From<Vec3Span<'_, T>> for Vec3Array<T> {
    fn from(span: Vec3Span<'_, T>) -> Self {
        Self::concat(&[span])
    }
}

impl<T: Component, V: Into<Vector3<T>>> FromIterator<V> for Vec3Array<T> {
    fn from_iter<I: IntoIterator<Item = V>>(vectors: I) -> Self {
        let (mut x, y, z): (Vec<T>, Vec<T>, Vec<T>) =
            vectors.into_iter().map(V::into).map(|v| (v[0], v[1], v[2])).collect();
        x.reserve_exact(2 * x.len());
        x.extend(y);
        x.extend(z);
        Self(x)
    }
}

impl<T: Component + Serialize> Serialize for Vec3Array<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.span().components().serialize(serializer)
    }
}

impl<'de, T: Component + Deserialize<'de>> Deserialize<'de> for Vec3Array<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [x, y, z] = <[Vec<T>; 3]>::deserialize(deserializer)?;
        Vec3Span::new(&x, &y, &z).map(Self::from).map_err(de::Error::custom)
    }
}
