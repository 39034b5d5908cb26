//! Many outputs of a run in one file.
//!
//! The outputs fall into stretches, within which the bodies only move. Each is a group
//! `/Stretch<k>`, which describes its bodies once and has a row of vectors for each output.

mod read;
mod write;

use std::ops::Range;

pub(crate) use read::Trajectory;
pub(crate) use write::{Segment, join};

use super::particles::{POSITIONS, VELOCITIES};
use crate::{Bodies, Column};

/// The attribute with the number that a stretch's first output has in its run.
const FIRST: &str = "FirstOutput";
const TIMES: &str = "Time";
const VECTORS: [&str; 2] = [POSITIONS[0], VELOCITIES[0]];

fn group_name(stretch: usize) -> String {
    format!("Stretch{stretch}")
}

/// Consecutive outputs of a run.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub first: usize,
    pub times: Vec<f64>,
}

impl Stretch {
    pub fn numbers(&self) -> Range<usize> {
        self.first..self.first.saturating_add(self.times.len())
    }
}

/// The positions and the velocities of some outputs: by output, then by body, then by axis.
type Motion = [Vec<f64>; 2];

/// Whether these are the same bodies, wherever they are.
fn differ_only_in_motion(a: &Bodies, b: &Bodies) -> bool {
    // A missing number is NaN, which is unequal to itself.
    let same_column = |pair: (&Column, &Column)| match pair {
        (Column::Numbers(a), Column::Numbers(b)) => {
            a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
        }
        (a, b) => a == b,
    };
    (a.ids(), a.masses(), a.softenings()) == (b.ids(), b.masses(), b.softenings())
        && (a.species(), a.groups()) == (b.species(), b.groups())
        && a.columns().keys().eq(b.columns().keys())
        && a.columns().values().zip(b.columns().values()).all(same_column)
}
