//! GADGET's binary formats: Fortran records, the first of them a header. Format 2 puts a record
//! with a label before each.

mod head;
mod read;
mod write;

pub(super) use read::{open, recognise};
pub(super) use write::write;

const HEADER_BYTES: usize = 256;

/// Where the header's fields start.
mod field {
    /// Six `u32`: the bodies of each type in this file.
    pub const COUNTS: usize = 0;
    /// Six `f64`: the mass of each body of a type, or 0 if the MASS block lists them.
    pub const MASSES: usize = 24;
    pub const TIME: usize = 72;
    pub const REDSHIFT: usize = 80;
    /// Six `u32`: the bodies of each type in all the files.
    pub const TOTALS: usize = 96;
    pub const FILES: usize = 124;
    pub const BOX_SIZE: usize = 128;
    pub const OMEGA_MATTER: usize = 136;
    pub const OMEGA_LAMBDA: usize = 144;
    pub const HUBBLE: usize = 152;
}
