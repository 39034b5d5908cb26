//! Points that are uploaded once, a parcel at a time, and then drawn at any share.
//!
//! They come in runs, each with one point in each of the [`SLOTS`]. For a deposit that likes neighbours
//! together they are stored run by run, and its shader skips the later slots of each. For any other they
//! are stored slot by slot, and it stops early.

use std::rc::Rc;

use rayon::prelude::*;

use super::{
    PointRenderer,
    cloud::{Batch, Batches, Cloud},
    deposit::Deposit,
    light::Slices,
    packing::{Batching, Packer, Parcel},
};
use crate::{Camera, Points, RenderError, Uploaded, fields::SLOTS};

const RUN: usize = SLOTS as usize;

impl Parcel {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.numbers[..])
    }
}

impl Packer<'_> {
    /// The parcels in which each run has the point at `index_of(run, slot)` in each slot, if there is one.
    pub fn slotted(
        &self,
        Batching { capacity, is_spatial }: Batching,
        index_of: impl Fn(usize, usize) -> Option<usize> + Sync,
    ) -> impl Iterator<Item = Parcel> {
        let all = self.points.positions.len().div_ceil(RUN);
        (0..all).step_by(capacity / RUN).map(move |first| {
            let runs = (capacity / RUN).min(all - first);
            let index = |place: usize| match is_spatial {
                true => index_of(first + place / RUN, place % RUN).unwrap_or(usize::MAX),
                false => index_of(first + place % runs, place / runs).unwrap_or(usize::MAX),
            };
            let indices: Vec<usize> = (0..runs * RUN).into_par_iter().map(index).collect();
            self.parcel(indices.len(), |place| indices[place])
        })
    }
}

impl PointRenderer {
    pub(crate) fn batching(&self) -> Result<Batching, RenderError> {
        Ok(self.pipeline.as_ref().ok_or(RenderError::Destroyed)?.light.batching())
    }

    /// The points of any `base`, which are shared and not copied, and of a [slotted](Packer::slotted)
    /// `parcel`. Both were packed together, for `origin`.
    pub(crate) fn add(
        &mut self,
        base: Option<&Uploaded>,
        parcel: Parcel,
        origin: &Camera,
    ) -> Result<Uploaded, RenderError> {
        self.work(|pipeline| pipeline.light.add(base, parcel, origin))
    }

    /// The first `slots` of a slotted `base`, each as bright as all that it stands for, and some `layers`.
    /// Any dust among those replaces its own. Their light may be up to several hundred times its.
    pub(crate) fn share(
        &mut self,
        base: &Uploaded,
        slots: u32,
        layers: &[Points<'_>],
    ) -> Result<Uploaded, RenderError> {
        self.work(|pipeline| pipeline.light.share(base, slots, layers))
    }
}

/// What serves those three methods on any path.
pub(super) trait Slotted {
    fn batching(&self) -> Batching;

    fn add(
        &mut self,
        base: Option<&Uploaded>,
        parcel: Parcel,
        origin: &Camera,
    ) -> Result<Uploaded, RenderError>;

    fn share(
        &mut self,
        base: &Uploaded,
        slots: u32,
        layers: &[Points<'_>],
    ) -> Result<Uploaded, RenderError>;
}

impl<D: Deposit> Slotted for Slices<D> {
    fn batching(&self) -> Batching {
        self.deposit.batching()
    }

    fn add(
        &mut self,
        base: Option<&Uploaded>,
        parcel: Parcel,
        origin: &Camera,
    ) -> Result<Uploaded, RenderError> {
        let base = base.map(|base| self.cloud(base)).transpose()?;
        let mut cloud = base.map_or_else(Cloud::empty, |base| base.share(SLOTS));
        cloud.add(&self.deposit, parcel)?;
        Ok(self.keep(cloud, origin))
    }

    fn share(
        &mut self,
        base: &Uploaded,
        slots: u32,
        layers: &[Points<'_>],
    ) -> Result<Uploaded, RenderError> {
        let mut cloud = self.cloud(base)?.share(slots);
        let mut packers = Packer::all(layers, &base.origin)?;
        if layers.iter().any(Points::is_dust) {
            cloud.dust = Batches::empty();
        }
        if !cloud.light.list.is_empty() {
            let of_light = packers.iter_mut().filter(|packer| !packer.points.is_dust());
            of_light.for_each(|packer| packer.quantum = cloud.light.quantum);
        }
        self.keep_with(cloud, &packers, &base.origin, false)
    }
}

impl<Numbers> Cloud<Numbers> {
    /// A larger quantum makes up for the points that are left out.
    fn share(&self, slots: u32) -> Self {
        let thin = |batch: &Batch<Numbers>| {
            let count = batch.count / RUN * slots as usize;
            Batch { numbers: Rc::clone(&batch.numbers), count, slots, ..*batch }
        };
        let [light, dust] = [&self.light, &self.dust].map(|all| Batches {
            list: all.list.iter().map(thin).collect(),
            quantum: all.quantum * f64::from(SLOTS) / f64::from(slots),
            channels: all.channels,
        });
        Self { light, dust }
    }
}

#[cfg(all(test, feature = "headless", feature = "viewer"))]
mod tests {
    use orrery_core::{Vec3Array, Vector3};

    use super::*;
    use crate::{Colour, DepositPath, Headless, Projection, RenderSettings, Size};

    #[test]
    fn a_share_is_the_picture_of_just_those_points_on_every_path() {
        let camera = Camera { projection: Projection::Perspective, ..Camera::new([0.0; 3], 3.0) };
        let (count, lift, size) = (1400, 0.4, Size::new(48, 32));
        let at = |index: usize| Vector3::new(1.0, 2.3, 3.7).map(|it| (it * index as f64).sin());
        let light = |index: usize| Colour::new(1.0, 0.5, (index % 7) as f32);
        let (all, sizes) = (Vec3Array::from_fn(count, at), vec![0.05; count]);
        let lights = Vec::from_iter((0..count).map(light));
        let layers = [Points::new(all.span(), &lights).with_sizes(&sizes).painted(lift)];
        let lamp = (Vec3Array::zeros(1), [Colour::WHITE * 9.0]);
        let lamp = Points::new(lamp.0.span(), &lamp.1);
        let context = Headless::new().unwrap();
        for path in [DepositPath::Compute, DepositPath::Sprites, DepositPath::Processor] {
            #[expect(unsafe_code, reason = "the OpenGL edge")]
            // SAFETY: the context is current, and no other is made.
            let renderer = unsafe { PointRenderer::with_path(|it| context.entry_point(it), path) };
            let (mut renderer, mut base) = (renderer.unwrap(), None);
            let batching = Batching { capacity: 1024, ..renderer.batching().unwrap() };
            let packer = Packer::all(&layers, &camera).unwrap()[0];
            for parcel in packer.slotted(batching, |run, slot| Some(run * RUN + slot)) {
                base = Some(renderer.add(base.as_ref(), parcel, &camera).unwrap());
            }
            for slots in [1, 100, SLOTS] {
                let gain = f64::from(SLOTS) / f64::from(slots);
                let some = Vec::from_iter((0..count).filter(|index| index % RUN < slots as usize));
                let moved = Vec3Array::from_fn(some.len(), |i| at(some[i]) + Vector3::z() * lift);
                let lights = Vec::from_iter(some.iter().map(|&index| light(index) * gain as f32));
                let sizes = vec![0.05 * gain.cbrt(); some.len()];
                let plain = [Points::new(moved.span(), &lights).with_sizes(&sizes), lamp];
                let share = renderer.share(base.as_ref().unwrap(), slots, &[lamp]).unwrap();
                let [found, truth] = [(&share).into(), crate::Layers::from(&plain)].map(|layers| {
                    renderer.measure(layers, &camera, &RenderSettings::default(), size).unwrap()
                });
                for (found, truth) in found.pixels().iter().zip(truth.pixels()) {
                    let error = (found.blue - truth.blue).abs();
                    assert!(error < 1e-3 * (1.0 + truth.blue), "{path:?}, {slots}: {error}");
                }
            }
        }
    }
}
