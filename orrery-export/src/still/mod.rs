//! Single pictures, written a strip at a time so that a poster is never whole in memory.

mod exr;
mod sequence;

pub(crate) use orrery_viz::sources::write_png;

pub(crate) use self::{exr::write_exr, sequence::Sequence};
