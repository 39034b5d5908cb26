//! Datasets of plain numbers, read and written on all threads.
//!
//! The HDF5 library works on one thread at a time. So where a dataset lies in its file as it would in
//! memory, the library only says where, and the bytes go past it.

use std::{
    marker::PhantomData,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bytemuck::Pod;
use hdf5::{Dataset, H5Type};
use rayon::prelude::*;

use super::{
    seal::{Seal, Sealer},
    spread::{Share, Spread},
};
use crate::{Species, Vec3Span, Vec3SpanMut, io::Problem, pages::with_huge_pages};

/// A dataset that is read as numbers of type `T`.
pub(super) struct Array<T> {
    pub dataset: Dataset,
    /// The numbers in a row.
    width: usize,
    /// Where the first row is, if the rows can be read as they lie.
    offset: Option<u64>,
    seal: Arc<Seal>,
    number: PhantomData<T>,
}

impl<T: H5Type + Pod + Send + Sync> Array<T> {
    /// `dataset` was found through the file that has this `seal`.
    pub fn new(dataset: Dataset, seal: &Arc<Seal>) -> Result<Self, Problem> {
        let is_plain = dataset.dtype()?.is::<T>() && seal.is_of(&dataset.filename());
        let width = dataset.shape().iter().skip(1).product();
        let offset = dataset.offset().filter(|_| is_plain);
        Ok(Self { dataset, width, offset, seal: seal.clone(), number: PhantomData })
    }

    /// The rows in one of the dataset's chunks, each of which is unpacked whole.
    pub fn chunk_rows(&self) -> usize {
        self.dataset.chunk().and_then(|chunk| chunk.first().copied()).unwrap_or(0)
    }

    /// The bytes of the numbers in `rows`, which need not be aligned.
    fn bytes<'a>(&self, rows: Range<usize>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Problem> {
        if let Some(offset) = self.offset {
            let at = |row| offset.saturating_add((row * self.width * size_of::<T>()) as u64);
            return self.seal.read(at(rows.start)..at(rows.end), buffer);
        }
        let mut slab = vec![hdf5::SliceOrIndex::from(..); self.dataset.ndim().max(1)];
        slab[0] = rows.into();
        let stored =
            self.dataset.read_slice::<T, _, ndarray::IxDyn>(hdf5::Hyperslab::from(slab))?;
        buffer.clear();
        buffer.extend(bytemuck::cast_slice(&stored.into_raw_vec_and_offset().0));
        Ok(buffer)
    }

    /// The numbers in `rows`.
    pub fn read(&self, rows: Range<usize>) -> Result<Vec<T>, Problem> {
        let mut values = vec![T::zeroed(); rows.len() * self.width];
        if !values.is_empty() {
            bytemuck::cast_slice_mut(&mut values)
                .copy_from_slice(self.bytes(rows, &mut Vec::new())?);
        }
        Ok(values)
    }

    /// The same, for a dataset of three axes: some `rows` of the `table` that has this place on the first.
    pub fn read_in(&self, table: usize, rows: Range<usize>) -> Result<Vec<T>, Problem> {
        let &[_, length, width] = &self.dataset.shape()[..] else { return Ok(Vec::new()) };
        if self.offset.is_none() && !rows.is_empty() {
            let stored = self.dataset.read_slice::<T, _, ndarray::Ix2>((table, rows, ..))?;
            return Ok(stored.into_raw_vec_and_offset().0);
        }
        let flat = Self { dataset: self.dataset.clone(), seal: self.seal.clone(), width, ..*self };
        flat.read(table * length + rows.start..table * length + rows.end)
    }

    /// Spreads rows of one number over `values`.
    pub fn scatter(&self, spread: &Spread<'_>, values: &mut [T]) -> Result<(), Problem> {
        self.scatter_rows(spread, values.par_chunks_mut(spread.batch), |values, share, bytes| {
            if share.is_whole() {
                return bytemuck::cast_slice_mut(values).copy_from_slice(bytes);
            }
            share.for_each(rows_in(bytes), |i, row| values[i] = row);
        })
    }

    fn scatter_rows<B: Send>(
        &self,
        spread: &Spread<'_>,
        batches: impl IndexedParallelIterator<Item = B>,
        put: impl Fn(B, &Share<'_>, &[u8]) + Sync,
    ) -> Result<(), Problem> {
        let shares = batches.zip(&spread.shares).filter(|(_, share)| !share.rows.is_empty());
        shares.try_for_each_init(Vec::new, |buffer, (batch, share)| {
            put(batch, share, self.bytes(share.rows.clone(), buffer)?);
            Ok(())
        })
    }
}

impl Array<f64> {
    /// Spreads rows of three numbers over `vectors`.
    pub fn scatter_vectors(
        &self,
        spread: &Spread<'_>,
        vectors: Vec3SpanMut<'_>,
    ) -> Result<(), Problem> {
        let batches = vectors.par_chunks(spread.batch);
        self.scatter_rows(spread, batches, |mut vectors, share, bytes| {
            let rows = rows_in::<[f64; 3]>(bytes);
            if !share.is_whole() {
                return share.for_each(rows, |i, row| vectors.set(i, row.into()));
            }
            let [x, y, z] = vectors.components();
            for (((x, y), z), row) in x.iter_mut().zip(y).zip(z).zip(rows) {
                [*x, *y, *z] = row;
            }
        })
    }
}

impl Array<u8> {
    /// The `rows`, unless one of them is the number of no species.
    pub fn read_species(&self, rows: Range<usize>) -> Result<Option<Vec<Species>>, Problem> {
        let mut all = with_huge_pages(rows.len());
        all.resize(rows.len(), Species::default());
        let (spread, are_known) = (Spread::whole(rows, 1 << 18), AtomicBool::new(true));
        self.scatter_rows(&spread, all.par_chunks_mut(spread.batch), |batch, _, codes| {
            let most = codes.iter().fold(0, |most, &code| code.max(most));
            if usize::from(most) >= Species::ALL.len() {
                return are_known.store(false, Ordering::Relaxed);
            }
            batch
                .iter_mut()
                .zip(codes)
                .for_each(|(slot, &code)| *slot = Species::ALL[usize::from(code)]);
        })?;
        Ok(are_known.into_inner().then_some(all))
    }
}

fn rows_in<Row: Pod>(bytes: &[u8]) -> impl Iterator<Item = Row> {
    bytes.chunks_exact(size_of::<Row>()).map(bytemuck::pod_read_unaligned)
}

/// The room of a new dataset in a file, which takes rows in any order.
pub(super) struct Room<'a> {
    pub dataset: Dataset,
    pub file: &'a Sealer,
    pub offset: u64,
    pub row_bytes: usize,
}

impl Room<'_> {
    pub fn write<T: Pod>(&self, first_row: usize, values: &[T]) -> Result<(), Problem> {
        let at = self.offset + (first_row * self.row_bytes) as u64;
        Ok(self.file.write(at, bytemuck::cast_slice(values))?)
    }

    /// Writes those of `values` that `spread` selects.
    pub fn gather<T: Pod + Sync + Send>(
        &self,
        spread: &Spread<'_>,
        values: &[T],
    ) -> Result<(), Problem> {
        self.gather_rows(spread, |i| values[i])
    }

    pub fn gather_vectors(
        &self,
        spread: &Spread<'_>,
        vectors: Vec3Span<'_>,
    ) -> Result<(), Problem> {
        let [x, y, z] = vectors.components();
        self.gather_rows(spread, |i| [x[i], y[i], z[i]])
    }

    fn gather_rows<T: Pod + Send>(
        &self,
        spread: &Spread<'_>,
        row: impl Fn(usize) -> T + Sync,
    ) -> Result<(), Problem> {
        spread.shares.par_iter().enumerate().try_for_each_init(
            Vec::new,
            |buffer, (batch, share)| {
                buffer.resize(share.rows.len(), T::zeroed());
                share.for_each(buffer.iter_mut(), |i, slot| *slot = row(batch * spread.batch + i));
                self.write(share.rows.start, buffer)
            },
        )
    }
}
