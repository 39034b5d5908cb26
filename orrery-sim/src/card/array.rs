//! Arrays in the card's memory.

use std::{
    marker::PhantomData,
    sync::{PoisonError, mpsc},
};

use bytemuck::Pod;
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, MapMode};

use super::{Argument, Commands, Context, context::failure};
use crate::gravity::CardError;

/// How much travels at a time.
const FERRY_BYTES: usize = 1 << 23;

/// A type that shaders know too.
pub trait Element: Pod + Send + Sync {
    const WGSL: &str;
}

impl Element for u32 {
    const WGSL: &str = "u32";
}

impl Element for f32 {
    const WGSL: &str = "f32";
}

impl Element for [u32; 2] {
    const WGSL: &str = "vec2u";
}

impl Element for [i32; 4] {
    const WGSL: &str = "vec4i";
}

impl Element for [f32; 4] {
    const WGSL: &str = "vec4f";
}

#[derive(Clone)]
pub struct Array<T> {
    pub(super) buffer: Buffer,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    const PIECE: usize = FERRY_BYTES / size_of::<T>();

    /// An array of `len` zeros.
    pub fn new(context: &Context, len: usize) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { buffer: context.buffer(Self::bytes(len.max(1)), usage), len, element: PhantomData }
    }

    pub fn from_fn(
        context: &Context,
        len: usize,
        element: impl Fn(usize) -> T + Sync,
    ) -> Result<Self, CardError> {
        let (array, mut piece) = (Self::new(context, len), Vec::new());
        context.with_ferry(MapMode::Write, |ferry| {
            for start in (0..len).step_by(Self::PIECE) {
                let indices = (start..len.min(start + Self::PIECE)).into_par_iter();
                indices.with_min_len(8192).map(&element).collect_into_vec(&mut piece);
                let size = Self::bytes(piece.len());
                context.map(ferry, MapMode::Write, size)?;
                let view = ferry.get_mapped_range_mut(..size);
                view.map_err(|error| failure(&error))?
                    .copy_from_slice(bytemuck::cast_slice(&piece));
                ferry.unmap();
                Commands::new(context).copy((ferry, 0), (&array.buffer, Self::bytes(start)), size);
            }
            Ok(array)
        })
    }

    fn bytes(len: usize) -> u64 {
        len as u64 * size_of::<T>() as u64
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// A copy of the elements, once all that was submitted is done.
    pub fn to_vec(&self, context: &Context) -> Result<Vec<T>, CardError> {
        self.to_vec_after(&mut Commands::new(context))
    }

    /// A copy of the elements, once the `commands` so far are done too.
    pub fn to_vec_after(&self, commands: &mut Commands) -> Result<Vec<T>, CardError> {
        let (context, mut elements) = (commands.context, Vec::with_capacity(self.len));
        context.with_ferry(MapMode::Read, |ferry| {
            for start in (0..self.len).step_by(Self::PIECE) {
                let size = Self::bytes(Self::PIECE.min(self.len - start));
                commands.copy((&self.buffer, Self::bytes(start)), (ferry, 0), size);
                context.map(ferry, MapMode::Read, size)?;
                let view = ferry.get_mapped_range(..size).map_err(|error| failure(&error))?;
                let piece: &[T] = bytemuck::cast_slice(&view);
                elements.par_extend(piece.par_iter().with_min_len(1 << 16));
                drop(view);
                ferry.unmap();
            }
            Ok(elements)
        })
    }

    /// Makes it a new array of `len` zeros, if it is shorter.
    pub fn reserve(&mut self, context: &Context, len: usize) {
        if self.len < len {
            *self = Self::new(context, len);
        }
    }

    /// The array as an argument of a shader.
    pub fn bind(&self, is_written: bool) -> Argument<'_> {
        Argument::Array { buffer: &self.buffer, element: T::WGSL, is_written }
    }

    /// The array as an argument that a shader only reads.
    pub fn read(&self) -> Argument<'_> {
        self.bind(false)
    }

    /// The array as an argument that a shader may change.
    pub fn write(&self) -> Argument<'_> {
        self.bind(true)
    }
}

impl Array<u32> {
    /// The array as an argument that many threads change at once.
    pub fn atomic(&self) -> Argument<'_> {
        Argument::Array { buffer: &self.buffer, element: "atomic<u32>", is_written: true }
    }
}

impl Context {
    fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// Lends a `job` a buffer that the host can read, or one that it can write.
    fn with_ferry<R>(
        &self,
        mode: MapMode,
        job: impl FnOnce(&Buffer) -> Result<R, CardError>,
    ) -> Result<R, CardError> {
        let (kind, usage) = match mode {
            MapMode::Read => (0, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            MapMode::Write => (1, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
        };
        let kept = || self.ferries.lock().unwrap_or_else(PoisonError::into_inner);
        let ferry = kept()[kind].take().unwrap_or_else(|| self.buffer(FERRY_BYTES as u64, usage));
        job(&ferry).inspect(|_| kept()[kind] = Some(ferry))
    }

    /// Waits until the host has the first `size` bytes of a `buffer`.
    fn map(&self, buffer: &Buffer, mode: MapMode, size: u64) -> Result<(), CardError> {
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(mode, ..size, move |done| drop(sender.send(done)));
        self.wait()?;
        receiver.recv().map_err(|error| failure(&error))?.map_err(|error| failure(&error))
    }
}
