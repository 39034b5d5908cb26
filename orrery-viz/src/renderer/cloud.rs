//! Points as the deposit keeps them: in batches of f32.

use std::rc::Rc;

use super::{deposit::Deposit, packing::Parcel};
use crate::{RenderError, fields::SLOTS};

/// A batch has an array for each of x, y, z, size, red, green and blue.
pub(super) const ARRAYS: usize = 7;
pub(super) const FIRST_CHANNEL: usize = 4;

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
    /// Of the points that are drawn.
    pub count: usize,
    /// Where each array begins. Grey points have one array for all three channels.
    pub starts: [usize; ARRAYS],
    /// How many of the [`SLOTS`] are drawn.
    pub slots: u32,
    /// How far toward the eye the points are moved.
    pub lift: f32,
}

impl<Numbers> Cloud<Numbers> {
    pub fn empty() -> Self {
        Self { light: Batches::empty(), dust: Batches::empty() }
    }

    /// All the parcels of light must have one quantum, and so must those of dust.
    pub fn add(
        &mut self,
        deposit: &impl Deposit<Numbers = Numbers>,
        Parcel { numbers, count, is_dust, quantum, lift }: Parcel,
    ) -> Result<(), RenderError> {
        let batches = if is_dust { &mut self.dust } else { &mut self.light };
        let arrays = numbers.len() / count;
        let starts = std::array::from_fn(|array| array.min(arrays - 1) * count);
        let numbers = deposit.keep(numbers)?.into();
        batches.list.push(Batch { numbers, count, starts, slots: SLOTS, lift });
        (batches.quantum, batches.channels) =
            (quantum, batches.channels.max(arrays - FIRST_CHANNEL));
        Ok(())
    }
}

impl<Numbers> Batches<Numbers> {
    pub fn empty() -> Self {
        Self { list: Vec::new(), quantum: 1.0, channels: 1 }
    }
}
