//! A crowd that stays in the renderer while time stands still.
//!
//! Another thread packs it, and each frame uploads a parcel or so. Once it is all there, any share of it can
//! be drawn at no cost to the processor.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        mpsc::{self, Receiver, TryRecvError},
    },
};

use crate::{
    Camera, PointRenderer, RenderError, Uploaded,
    renderer::{Batching, Parcel},
    sources::{StarField, watch::in_background},
};

/// The most points in a parcel. More would hold up a frame, and fewer leave part of a large card idle.
const PARCEL: usize = 1 << 21;
/// The parcels that are packed ahead, and the bytes after which a frame uploads no more.
const AHEAD: usize = 6;
const FRAME_BYTES: usize = 32 << 20;

pub(super) struct Kept {
    field: Arc<StarField>,
    origin: Camera,
    /// Until all have come.
    parcels: Option<Receiver<Result<Parcel, RenderError>>>,
    points: Option<Uploaded>,
    bytes: usize,
}

impl Kept {
    /// Fewer bodies than this are sent anew for each frame.
    pub const FEWEST: usize = 50_000;

    /// Begins to pack a `field`, for cameras near to `origin`.
    pub fn new(field: &Arc<StarField>, origin: Camera, liked: Batching) -> Self {
        let ((sender, parcels), packed) = (mpsc::sync_channel(AHEAD), field.clone());
        let batching = Batching { capacity: liked.capacity.min(PARCEL), ..liked };
        in_background(move || {
            // Nobody listens if time has moved on meanwhile.
            let send = |it| sender.send(it).map_or(ControlFlow::Break(()), ControlFlow::Continue);
            if let Err(error) = packed.pack(&origin, batching, |parcel| send(Ok(parcel))) {
                let _ = send(Err(error));
            }
        });
        Self { field: field.clone(), origin, parcels: Some(parcels), points: None, bytes: 0 }
    }

    /// Whether it is of this `field`, and near enough to this `camera`.
    pub fn serves(&self, field: &Arc<StarField>, camera: &Camera) -> bool {
        Arc::ptr_eq(&self.field, field) && self.points.iter().all(|points| points.suits(camera))
    }

    pub fn is_loading(&self) -> bool {
        self.parcels.is_some()
    }

    /// Once they are all there.
    pub fn points(&self) -> Option<&Uploaded> {
        self.points.as_ref().filter(|_| !self.is_loading())
    }

    pub fn bytes(&self) -> u64 {
        self.bytes as u64
    }

    /// Uploads what has been packed, and tells whether there was any. After an error it stays empty.
    pub fn load(&mut self, renderer: &mut PointRenderer) -> Result<bool, RenderError> {
        let Some(parcels) = self.parcels.take() else { return Ok(false) };
        let (mut points, before) = (self.points.take(), std::mem::take(&mut self.bytes));
        let mut loaded = 0;
        let is_whole = loop {
            match parcels.try_recv() {
                Ok(parcel) => {
                    let parcel = parcel?;
                    loaded += parcel.bytes();
                    points = Some(renderer.add(points.as_ref(), parcel, &self.origin)?);
                    if loaded >= FRAME_BYTES {
                        break false;
                    }
                }
                Err(cause) => break cause == TryRecvError::Disconnected,
            }
        };
        self.parcels = (!is_whole).then_some(parcels);
        (self.points, self.bytes) = (points, before + loaded);
        Ok(loaded > 0)
    }
}
