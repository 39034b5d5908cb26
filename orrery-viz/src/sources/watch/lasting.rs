//! Packs what of a still is the same for any camera, to be uploaded once.

use std::ops::ControlFlow;

use super::Share;
use crate::{
    Camera, RenderError, kd_order,
    renderer::{Batching, Packer, Parcel},
    sources::StarField,
};

impl StarField {
    /// Gives `take` the bodies and the medium in slotted parcels, until it breaks. Each run of slots is a
    /// cell of a k-d tree, so any share is evenly spread in space.
    pub(crate) fn pack(
        &self,
        origin: &Camera,
        batching: Batching,
        mut take: impl FnMut(Parcel) -> ControlFlow<()>,
    ) -> Result<(), RenderError> {
        let layers = Vec::from_iter(self.crowd().chain(self.medium(None)));
        let _ = Packer::all(&layers, origin)?.iter().try_for_each(|packer| {
            let of_specks = packer.points.lift.map(|_| {
                let placed = kd_order::arrange(packer.points.positions, 16);
                Vec::from_iter(placed.iter().map(|speck| speck.index))
            });
            let order = of_specks.as_ref().unwrap_or(&self.moment.kin().order);
            let index_of = |run, slot| order.get(Share::place(run, slot)).copied();
            packer.slotted(batching, index_of).try_for_each(&mut take)
        });
        Ok(())
    }
}
