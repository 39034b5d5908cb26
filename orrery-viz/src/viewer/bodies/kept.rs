//! A crowd that stays in the renderer while time stands still.
//!
//! Another thread puts the bodies in the order of a k-d tree. They are then uploaded a piece each frame, in
//! tiers of ever more slots, each of which shares the points of those before.

use std::sync::{
    Arc,
    mpsc::{self, Receiver},
};

use rayon::prelude::*;

use crate::{
    Camera, PointRenderer, RenderError, Uploaded, kd_order,
    sources::{
        StarField,
        watch::{Share, in_background},
    },
    viewer::{SLOTS, Waker},
};

/// The slots in each tier.
const TIERS: [u32; 16] = [1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 160, 208, SLOTS];
/// The most bodies that are uploaded in a frame.
const PIECE: usize = 1 << 19;
const BYTES_FOR_A_POINT: usize = 28;

pub(super) struct Tier {
    pub points: Uploaded,
    pub slots: u32,
    /// Of its bodies.
    pub count: usize,
}

pub(super) struct Kept {
    field: Arc<StarField>,
    sorting: Receiver<Vec<usize>>,
    order: Option<Vec<usize>>,
    tiers: Vec<Tier>,
    /// The tier that is being uploaded, and how many runs of slots it has got through.
    partial: Option<(Tier, usize)>,
}

impl Kept {
    /// Fewer bodies than this are sent anew for each frame.
    pub const FEWEST: usize = 200_000;

    pub fn new(field: &Arc<StarField>, wake: Waker) -> Self {
        let ((sender, sorting), wanted) = (mpsc::channel(), Arc::downgrade(field));
        in_background(move || {
            let Some(field) = wanted.upgrade() else { return };
            let placed = kd_order::arrange(field.positions(), 16);
            // Nobody listens if time has moved on meanwhile.
            let _ = sender.send(placed.par_iter().map(|point| point.index).collect());
            wake();
        });
        Self { field: field.clone(), sorting, order: None, tiers: Vec::new(), partial: None }
    }

    pub fn is_of(&self, field: &Arc<StarField>) -> bool {
        Arc::ptr_eq(&self.field, field)
    }

    /// Whether the order has just come.
    pub fn take_order(&mut self) -> bool {
        self.sorting.try_recv().map(|order| self.order = Some(order)).is_ok()
    }

    pub fn is_complete(&self) -> bool {
        self.tiers.len() == TIERS.len()
    }

    pub fn is_loading(&self) -> bool {
        self.order.is_some() && !self.is_complete()
    }

    pub fn bytes(&self) -> u64 {
        let count = self.latest().map_or(0, |tier| tier.count);
        (count * self.field.crowd().count() * BYTES_FOR_A_POINT) as u64
    }

    pub fn unload(&mut self) {
        (self.tiers, self.partial) = (Vec::new(), None);
    }

    /// The largest tier within so many `slots`, or at rest the largest of all. None until that is uploaded.
    pub fn tier(&self, slots: u32, is_at_rest: bool) -> Option<&Tier> {
        let fitting = self.tiers.get(TIERS.partition_point(|&tier| tier <= slots).max(1) - 1)?;
        if is_at_rest { self.tiers.last() } else { Some(fitting) }
    }

    fn latest(&self) -> Option<&Tier> {
        self.partial.as_ref().map(|(tier, _)| tier).or(self.tiers.last())
    }

    /// Uploads the next piece for this `camera`, and tells whether there was one.
    pub fn load(
        &mut self,
        renderer: &mut PointRenderer,
        camera: &Camera,
    ) -> Result<bool, RenderError> {
        if self.latest().is_some_and(|tier| !tier.points.suits(camera)) {
            self.unload();
        }
        let mut loaded = 0;
        while let Some(order) =
            self.order.as_ref().filter(|_| self.is_loading() && loaded < PIECE / 2)
        {
            let slots = self.tiers.last().map_or(0, |tier| tier.slots)..TIERS[self.tiers.len()];
            let (first, all) =
                (self.partial.as_ref().map_or(0, |it| it.1), order.len().div_ceil(SLOTS as usize));
            let runs = first..all.min(first + PIECE / slots.len());
            let mut places = Share::places(order.len(), runs.clone(), slots.clone());
            places.par_iter_mut().for_each(|place| *place = order[*place]);
            loaded += places.len();
            let count = places.len() + self.latest().map_or(0, |tier| tier.count);
            let part = self.field.part(places);
            let layers = Vec::from_iter(part.crowd());
            let points = match self.latest() {
                Some(base) => renderer.extend(&base.points, &layers)?,
                None => renderer.upload(&layers, camera)?,
            };
            self.partial = Some((Tier { points, slots: slots.end, count }, runs.end));
            self.tiers.extend(self.partial.take_if(|_| runs.end == all).map(|(tier, _)| tier));
        }
        Ok(loaded > 0)
    }
}
