//! Single pictures, written a strip at a time so that a poster is never whole in memory.

mod exr;
mod sequence;

use std::io;

pub(crate) use orrery_viz::sources::write_png;

pub(crate) use self::{exr::write_exr, sequence::Sequence};

/// The next strip: some whole rows of pixels. There is none if the drawing failed.
pub(crate) fn next<P>(strips: &mut impl Iterator<Item = Vec<P>>) -> io::Result<Vec<P>> {
    strips.next().ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
