//! The tipsy format: a header, then fixed records of `f32` for gas, dark matter and stars.

mod read;
mod write;

pub(super) use read::{open, recognise};
pub(super) use write::write;

use crate::Species;

/// Tipsy's spline is Newtonian beyond 2 of its lengths, and Orrery's beyond 2.8 of its own.
const SOFTENING_RATIO: f64 = 1.4;

/// A kind of record. Each begins with the mass, the position and the velocity.
struct Family {
    species: Species,
    fields: usize,
    /// The field that holds the softening. Gasoline and ChaNGa keep the gas's under `hsmooth`.
    softening: usize,
}

const FAMILIES: [Family; 3] = [
    Family { species: Species::Gas, fields: 12, softening: 9 },
    Family { species: Species::Halo, fields: 9, softening: 7 },
    Family { species: Species::Stars, fields: 11, softening: 9 },
];
