//! Turns points into the numbers that a deposit keeps. That needs no context, so any thread can do it.

use rayon::prelude::*;

use super::{cloud::FIRST_CHANNEL, deposit::compute::GROUP_POINTS, tally::Tally};
use crate::{Camera, Points, RenderError, kd_order, points::Content};

/// How many points a thread converts at a time.
const BLOCK: usize = 1 << 12;
/// Anything further than this many widths from the centre is brought in to it, so that its place in
/// pixels fits an f32.
const FAR: f64 = 1e12;

/// How a deposit likes its points.
#[derive(Clone, Copy)]
pub(crate) struct Batching {
    /// The most in a batch, which is a power of two.
    pub capacity: usize,
    /// Whether it is faster if each work group gets points that are close together. That changes no bit.
    pub is_spatial: bool,
}

/// The numbers of one batch, an array after another.
pub(crate) struct Parcel {
    pub(super) numbers: Vec<f32>,
    pub(super) count: usize,
    pub(super) is_dust: bool,
    pub(super) quantum: f64,
    pub(super) lift: f32,
}

/// Points that have been checked, and are ready to be packed.
#[derive(Clone, Copy)]
pub(crate) struct Packer<'a> {
    pub points: Points<'a>,
    origin: &'a Camera,
    is_grey: bool,
    pub(super) quantum: f64,
}

impl<'a> Packer<'a> {
    /// One for each of the `layers` that shows. Lengths will refer to `origin`.
    pub fn all(layers: &[Points<'a>], origin: &'a Camera) -> Result<Vec<Self>, RenderError> {
        let tally = |layer: &Points<'a>| layer.check().map(|()| (*layer, Tally::of(layer)));
        // Entering the pool takes longer than most of these many passes, so it is entered once.
        let tallies = rayon::scope(|_| layers.iter().map(tally).collect::<Result<Vec<_>, _>>())?;
        let quanta = [false, true].map(|is_dust| {
            let kind = tallies.iter().filter(|(layer, _)| layer.is_dust() == is_dust);
            kind.fold(Tally::NONE, |all, (_, tally)| all.and(*tally)).quantum(origin.projection)
        });
        let packer = |(points, Tally { is_grey, .. }): (Points<'a>, Tally)| Self {
            points,
            origin,
            is_grey,
            quantum: quanta[usize::from(points.is_dust())],
        };
        Ok(tallies.into_iter().filter(|(_, tally)| tally.total > 0.0).map(packer).collect())
    }

    /// Each point once.
    pub(super) fn parcels(&self, batching: Batching) -> impl Iterator<Item = Parcel> {
        let (count, capacity) = (self.points.positions.len(), batching.capacity);
        let order =
            batching.is_spatial.then(|| kd_order::arrange(self.points.positions, GROUP_POINTS));
        (0..count).step_by(capacity).map(move |start| match (&order, capacity.min(count - start)) {
            (Some(order), count) => self.parcel(count, |place| order[start + place].index),
            (None, count) => self.parcel(count, |place| start + place),
        })
    }

    /// So many points, by their indices. One past the end gives a point that does not show.
    pub(super) fn parcel(&self, count: usize, index_of: impl Fn(usize) -> usize + Sync) -> Parcel {
        let Self { points, origin, is_grey, quantum } = *self;
        let narrow = |length: f64| (length / origin.width).clamp(-FAR, FAR) as f32;
        let mut numbers = vec![0.0; (FIRST_CHANNEL + if is_grey { 1 } else { 3 }) * count];
        // All of a block's arrays are filled together, while what they come from is in the cache.
        let mut blocks = Vec::from_iter((0..count).step_by(BLOCK).map(|first| (first, Vec::new())));
        for array in numbers.chunks_mut(count) {
            array.chunks_mut(BLOCK).zip(&mut blocks).for_each(|(part, block)| block.1.push(part));
        }
        blocks.into_par_iter().for_each(|(first, parts)| {
            for (array, values) in parts.into_iter().enumerate() {
                let slots = values.iter_mut().zip((first..).map(&index_of));
                match (array, points.content) {
                    (0..3, _) => {
                        let (all, centre) = (points.positions.components(), origin.centre[array]);
                        fill(slots, all[array], |x| narrow(x - centre));
                    }
                    (3, _) => fill(slots, points.sizes.unwrap_or_default(), narrow),
                    (_, Content::Dust(all)) => fill(slots, all, |dust| (dust / quantum) as f32),
                    (_, Content::Light(all)) => fill(slots, all, |light| {
                        (f64::from(light.channels()[array - FIRST_CHANNEL]) / quantum) as f32
                    }),
                }
            }
        });
        let lift = narrow(points.lift.unwrap_or(0.0));
        Parcel { numbers, count, is_dust: points.is_dust(), quantum, lift }
    }
}

/// Gives each of the `slots` the one of `all` that is at its index, if there is one.
fn fill<'a, T: Copy>(
    slots: impl Iterator<Item = (&'a mut f32, usize)>,
    all: &[T],
    convert: impl Fn(T) -> f32,
) {
    slots.for_each(|(slot, index)| *slot = all.get(index).map_or(0.0, |&value| convert(value)));
}
