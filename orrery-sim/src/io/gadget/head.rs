//! The two headers that GADGET's binary files have.

use std::array;

use super::{HEADER_BYTES, field};
use crate::io::{Cosmology, binary::ByteOrder, parts::looks_comoving};

/// GADGET-4's own header has three arrays with 8 bytes for each type, and then so many bytes.
const TAIL_BYTES: usize = 48;
const TYPE_BYTES: usize = 24;

pub(super) struct Head {
    pub counts: [usize; 6],
    /// The mass of each body of a type, or 0 if the MASS block lists them.
    pub shared_masses: [f64; 6],
    pub time: f64,
    /// The cosmology, if the coordinates are comoving.
    pub cosmology: Option<Cosmology>,
    pub box_size: f64,
    pub files: usize,
}

impl Head {
    /// Whether a header can be so long.
    pub fn may_have(bytes: u64) -> bool {
        bytes == HEADER_BYTES as u64
            || (1..=6).any(|types| bytes == (TAIL_BYTES + types * TYPE_BYTES) as u64)
    }

    /// Where the time is in a header of so many `bytes`.
    pub fn time_offset(bytes: usize) -> usize {
        if bytes == HEADER_BYTES { field::TIME } else { bytes - TAIL_BYTES }
    }

    /// Reads `bytes` of a length that a header [may have](Self::may_have).
    pub fn parse(bytes: &[u8], order: ByteOrder) -> Self {
        let integer = |at: usize, width: usize| order.integer(&bytes[at..at + width]) as usize;
        let real = |at: usize| order.real(&bytes[at..at + 8]);
        if bytes.len() == HEADER_BYTES {
            let time = real(field::TIME);
            return Self {
                counts: array::from_fn(|kind| integer(field::COUNTS + 4 * kind, 4)),
                shared_masses: array::from_fn(|kind| real(field::MASSES + 8 * kind)),
                time,
                cosmology: looks_comoving(time, real(field::REDSHIFT), real(field::OMEGA_MATTER))
                    .then(|| Cosmology {
                        scale_factor: time,
                        omega_matter: Some(real(field::OMEGA_MATTER)),
                        omega_lambda: Some(real(field::OMEGA_LAMBDA)),
                        hubble: Some(real(field::HUBBLE)),
                    }),
                box_size: real(field::BOX_SIZE),
                files: integer(field::FILES, 4),
            };
        }
        let tail = bytes.len() - TAIL_BYTES;
        let types = tail / TYPE_BYTES;
        let [time, redshift, box_size] = [0, 8, 16].map(|at| real(tail + at));
        Self {
            // No record can hold more bodies, and the sum of these cannot overflow.
            counts: array::from_fn(|k| {
                if k < types { integer(8 * k, 8).min(u32::MAX as usize) } else { 0 }
            }),
            shared_masses: array::from_fn(
                |k| if k < types { real(8 * (2 * types + k)) } else { 0.0 },
            ),
            time,
            // There is no density of matter here, so a box is the evidence at a redshift of 0.
            cosmology: looks_comoving(time, redshift, box_size)
                .then(|| Cosmology { scale_factor: time, ..Cosmology::default() }),
            box_size,
            files: integer(tail + 24, 4),
        }
    }
}
