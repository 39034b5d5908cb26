//! Bodies as the card holds them.

use orrery_core::{Bodies, Species, Vector3};
use serde::{Deserialize, Serialize};

use super::super::{
    CardError,
    points::Point,
    problem::Problem,
    survey::{LARGEST_LENGTH, Scaling},
};
use crate::card::{Array, Context};

/// The number of bodies that choose the lattice's origin and its kinds of softening.
const SAMPLE: usize = 511;
/// The most softenings that the tree keeps apart: one for each child of a cube.
const KINDS: usize = 8;

fn sorted_sample(values: &[f64]) -> Vec<f64> {
    let mut sample = Vec::from_iter((0..SAMPLE).map(|i| values[i * values.len() / SAMPLE]));
    sample.sort_by(f64::total_cmp);
    sample
}

/// The card's units, in which G is 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lattice {
    pub origin: [f64; 3],
    /// What a length is multiplied by to put it in the card's units.
    pub length: f64,
    mass: f64,
    /// The same for a softening, to make it the kernel's reach.
    reach: f64,
    /// The longest reach.
    pub widest: f64,
    /// The commonest softenings in rising order, the last of them repeated.
    kinds: [f64; KINDS],
    /// What a potential on the card is multiplied by to put it in the user's units.
    pub potential_unit: f64,
}

impl Lattice {
    /// A bound on the coordinates when the lattice is new.
    pub const FILLED: f64 = LARGEST_LENGTH;
    /// The bound within which the difference of two coordinates fits an `i32`.
    pub const ROOM: f64 = 1e9;

    /// For a `problem` whose bodies may go as far as `margin` in their first step.
    pub(in crate::gravity) fn new(problem: &Problem<'_>, margin: f64) -> Self {
        let positions = problem.bodies.positions();
        // What is near the origin has more digits, and no escaper moves a median.
        let origin = positions.components().map(|values| sorted_sample(values)[SAMPLE / 2]);
        let mut softenings = sorted_sample(problem.bodies.softenings());
        softenings.dedup();
        softenings.truncate(if softenings.len() > KINDS { 1 } else { KINDS });
        let kinds = std::array::from_fn(|kind| softenings[kind.min(softenings.len() - 1)]);
        let (wider, Scaling { length, mass }) = (Scaling::new(margin, 1.0), problem.scaling);
        let length = if margin > 0.0 { length.min(wider.length) } else { length };
        let (reach, potential_unit) = (length * problem.kernel.reach(), problem.g * length / mass);
        let widest = problem.survey.softenings.high * reach * (1.0 + 1e-6);
        Self { origin, length, mass, reach, widest, kinds, potential_unit }
    }

    /// A position as the nearest point of the lattice, and what is left.
    #[inline]
    fn split(&self, position: Vector3<f64>) -> (Vector3<i32>, Vector3<f32>) {
        let position = (position - Vector3::from(self.origin)) * self.length;
        let coarse = position.map(|x| (x + 0.5_f64.copysign(x)) as i32);
        (coarse, (position - coarse.cast()).cast())
    }

    /// The lattice point of a `point`, and its mass.
    #[inline]
    pub fn coarse(&self, point: &Point) -> [i32; 4] {
        let mass = (point.mass * self.mass) as f32;
        self.split(point.position).0.push(mass.to_bits().cast_signed()).into()
    }

    /// The rest of a `point`'s position, and its reach, whose last three bits are its kind.
    #[inline]
    pub fn fine(&self, point: &Point) -> [f32; 4] {
        let kind = self.kinds[..KINDS - 1].iter().filter(|&&kind| kind < point.softening).count();
        let reach = ((point.softening * self.reach) as f32).to_bits() & !(KINDS as u32 - 1);
        self.split(point.position).1.push(f32::from_bits(reach | kind as u32)).into()
    }

    /// The logarithm of the side of the cubes within which the tree keeps softenings apart. Only a cell
    /// with one softening can act as a whole within the kernel, and only if it is about that small.
    pub fn parting_bits(&self) -> f64 {
        match self.kinds[KINDS - 1] {
            widest if widest > self.kinds[0] => (widest * self.reach).log2().floor(),
            _ => f32::MIN.into(),
        }
    }

    #[inline]
    pub fn position(&self, coarse: [i32; 4], fine: [f32; 4]) -> Vector3<f64> {
        let along = |axis: usize| f64::from(coarse[axis]) + f64::from(fine[axis]);
        Vector3::from_fn(|axis, _| self.origin[axis] + along(axis) / self.length)
    }

    pub fn acceleration_unit(&self) -> f64 {
        self.potential_unit * self.length
    }
}

/// Points on the card, in the order in which they were given. No array takes over 16 bytes a point.
pub struct Placed {
    /// See [`Lattice::coarse`].
    pub coarse: Array<[i32; 4]>,
    /// See [`Lattice::fine`].
    pub fine: Array<[f32; 4]>,
    /// Those whose level is at most a ceiling are the active ones.
    pub levels: Array<u32>,
    /// The acceleration and the depth of the potential, for those that were last active.
    pub field: Array<[f32; 4]>,
    pub black_holes: Array<u32>,
    pub lattice: Lattice,
}

impl Placed {
    /// Takes `count` points, whose levels are all zero, and none of which is a black hole.
    pub fn new(
        context: &Context,
        lattice: &Lattice,
        count: usize,
        coarse: impl Fn(usize) -> [i32; 4] + Sync,
        fine: impl Fn(usize) -> [f32; 4] + Sync,
    ) -> Result<Self, CardError> {
        Ok(Self {
            coarse: Array::from_fn(context, count, coarse)?,
            fine: Array::from_fn(context, count, fine)?,
            levels: Array::new(context, count),
            field: Array::new(context, count),
            black_holes: Array::new(context, 0),
            lattice: *lattice,
        })
    }

    /// Gives the black holes among the `bodies` the sum over every pair.
    pub fn with_black_holes(self, context: &Context, bodies: &Bodies) -> Result<Self, CardError> {
        let is_hole = |&i: &usize| bodies.species()[i] == Species::BlackHole;
        let holes = Vec::from_iter((0..bodies.len()).filter(is_hole));
        Ok(Self { black_holes: Array::from_fn(context, holes.len(), |i| holes[i] as u32)?, ..self })
    }

    pub fn len(&self) -> usize {
        self.coarse.len()
    }
}
