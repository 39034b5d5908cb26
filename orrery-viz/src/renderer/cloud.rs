//! Points as the deposit keeps them: in batches of f32.

use std::{ops::Range, rc::Rc};

use rayon::prelude::*;

use super::deposit::{Deposit, compute::GROUP_POINTS};
use crate::{Camera, Points, Projection, RenderError, kd_order, points::Content};

/// A batch has an array for each of x, y, z, size, red, green and blue.
pub(super) const ARRAYS: usize = 7;
const FIRST_CHANNEL: usize = 4;
/// How many points a thread converts at a time.
const BLOCK: usize = 1 << 14;

/// Anything further than this many widths from the centre is brought in to it, so that its place in
/// pixels fits an f32.
const FAR: f64 = 1e12;

/// Light is counted in quanta. This many in all leave room in 64 bits for perspective to brighten them
/// 400 times.
const TOTAL_QUANTA: f64 = (1u64 << 54) as f64;
/// Points with over 2^32 quanta are slower to add. So the faintest of a crowd gets no more than this many,
/// or the second number if perspective may dim it.
const FAINTEST_QUANTA: [f64; 2] = [(1u64 << 20) as f64, (1u64 << 28) as f64];
const CROWD: usize = 1 << 16;

/// The order in which points are stored, which changes the speed of the compute path and no bit of its
/// picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    AsGiven,
    /// Each work group gets points that are close together.
    Spatial,
}

/// Lengths are taken from a camera's centre and divided by its width before they are narrowed, so
/// neither the origin nor the unit affects the picture.
pub(super) struct Cloud<Numbers> {
    pub light: Batches<Numbers>,
    pub dust: Batches<Numbers>,
}

pub(super) struct Batches<Numbers> {
    pub list: Vec<Batch<Numbers>>,
    /// The light, or the cross section, that is stored as 1.
    pub quantum: f64,
    /// 1 if every point is grey, else 3.
    pub channels: usize,
}

pub(super) struct Batch<Numbers> {
    pub numbers: Rc<Numbers>,
    pub count: usize,
    /// Where each array begins. Grey points have one array for all three channels.
    pub starts: [usize; ARRAYS],
}

impl<Numbers> Cloud<Numbers> {
    /// It shares the points of any `base`, which must have the same `origin`.
    pub fn new(
        deposit: &impl Deposit<Numbers = Numbers>,
        base: Option<&Self>,
        layers: &[Points<'_>],
        origin: &Camera,
        order: Order,
    ) -> Result<Self, RenderError> {
        layers.iter().try_for_each(Points::check)?;
        let packer = Packer { deposit, origin, order };
        let (dust, light): (Vec<_>, Vec<_>) =
            layers.iter().partition(|layer| matches!(layer.content, Content::Dust(_)));
        Ok(Self {
            light: packer.pack(base.map(|base| &base.light), &light)?,
            dust: packer.pack(base.map(|base| &base.dust), &dust)?,
        })
    }
}

struct Packer<'a, D> {
    deposit: &'a D,
    origin: &'a Camera,
    order: Order,
}

impl<D: Deposit> Packer<'_, D> {
    fn pack(
        &self,
        base: Option<&Batches<D::Numbers>>,
        layers: &[Points<'_>],
    ) -> Result<Batches<D::Numbers>, RenderError> {
        let tally = layers.iter().map(Tally::of).fold(Tally::NONE, Tally::and);
        let channels = if tally.is_grey { 1 } else { 3 };
        let is_crowd = layers.iter().map(|layer| layer.positions.len()).sum::<usize>() > CROWD;
        let enough = match self.origin.projection {
            Projection::Orthographic if is_crowd => FAINTEST_QUANTA[0],
            Projection::Perspective if is_crowd => FAINTEST_QUANTA[1],
            _ => TOTAL_QUANTA,
        };
        let mut batches = Batches { list: Vec::new(), quantum: tally.quantum(enough), channels };
        if let Some(base) = base.filter(|base| !base.list.is_empty()) {
            let shared = |it: &Batch<_>| Batch { numbers: Rc::clone(&it.numbers), ..*it };
            batches.list.extend(base.list.iter().map(shared));
            (batches.quantum, batches.channels) = (base.quantum, channels.max(base.channels));
        }
        for layer in layers.iter().filter(|_| tally.total > 0.0) {
            let (count, capacity) = (layer.positions.len(), self.deposit.batching().0);
            let order = (self.order == Order::Spatial)
                .then(|| kd_order::arrange(layer.positions, GROUP_POINTS));
            for start in (0..count).step_by(capacity) {
                let range = start..count.min(start + capacity);
                let batch = match &order {
                    Some(order) => self.batch(layer, range, |slot| order[slot].index, &batches),
                    None => self.batch(layer, range, |slot| slot, &batches),
                };
                batches.list.push(batch?);
            }
        }
        Ok(batches)
    }

    fn batch(
        &self,
        layer: &Points<'_>,
        slots: Range<usize>,
        index_of: impl Fn(usize) -> usize + Sync,
        &Batches { quantum, channels, .. }: &Batches<D::Numbers>,
    ) -> Result<Batch<D::Numbers>, RenderError> {
        let (count, arrays) = (slots.len(), FIRST_CHANNEL + channels);
        let starts = std::array::from_fn(|array| array.min(arrays - 1) * count);
        let narrow = |length: f64| (length / self.origin.width).clamp(-FAR, FAR) as f32;
        let index = |offset| index_of(slots.start + offset);
        let mut numbers = vec![0.0; arrays * count];
        for (array, values) in numbers.chunks_mut(count).enumerate() {
            match (array, layer.sizes, layer.content) {
                (0..3, ..) => {
                    let (all, centre) =
                        (layer.positions.components()[array], self.origin.centre[array]);
                    fill(values, |i| narrow(all[index(i)] - centre));
                }
                (3, Some(sizes), _) => fill(values, |i| narrow(sizes[index(i)])),
                (3, None, _) => {}
                (.., Content::Dust(all)) => fill(values, |i| (all[index(i)] / quantum) as f32),
                (.., Content::Light(all)) => fill(values, |i| {
                    (f64::from(all[index(i)].channels()[array - FIRST_CHANNEL]) / quantum) as f32
                }),
            }
        }
        Ok(Batch { numbers: self.deposit.keep(numbers)?.into(), count, starts })
    }
}

fn fill(values: &mut [f32], value: impl Fn(usize) -> f32 + Sync) {
    values.par_chunks_mut(BLOCK).enumerate().for_each(|(block, values)| {
        values.iter_mut().zip(block * BLOCK..).for_each(|(slot, index)| *slot = value(index));
    });
}

/// What decides how the light of some points is counted. Each is judged by its strongest channel.
#[derive(Clone, Copy)]
struct Tally {
    total: f64,
    /// Of those that have any.
    faintest: f64,
    is_grey: bool,
}

impl Tally {
    const NONE: Self = Self { total: 0.0, faintest: f64::INFINITY, is_grey: true };

    fn of(layer: &Points<'_>) -> Self {
        match layer.content {
            Content::Dust(dust) => Self::over(dust, |&dust| (dust, true)),
            Content::Light(lights) => Self::over(lights, |light| {
                let is_grey = light.red == light.green && light.red == light.blue;
                (light.red.max(light.green).max(light.blue).into(), is_grey)
            }),
        }
    }

    fn over<T: Sync>(points: &[T], judge: impl Fn(&T) -> (f64, bool) + Sync) -> Self {
        let one = |(total, is_grey): (f64, bool)| Self {
            total,
            faintest: if total > 0.0 { total } else { f64::INFINITY },
            is_grey,
        };
        let block = |block: &[T]| block.iter().map(&judge).map(one).fold(Self::NONE, Self::and);
        let blocks: Vec<_> = points.par_chunks(BLOCK).map(block).collect();
        blocks.into_iter().fold(Self::NONE, Self::and)
    }

    fn and(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            faintest: if other.faintest < self.faintest { other.faintest } else { self.faintest },
            is_grey: self.is_grey && other.is_grey,
        }
    }

    /// A power of two, so that dividing by it rounds nothing. The faintest point gets `enough` of it, if
    /// the total allows.
    fn quantum(self, enough: f64) -> f64 {
        let least = self.total.clamp(1e-290, f64::MAX) / TOTAL_QUANTA;
        let wanted = if self.total > 0.0 { self.faintest / enough } else { 1.0 };
        least.log2().ceil().max(wanted.log2().floor()).exp2()
    }
}
