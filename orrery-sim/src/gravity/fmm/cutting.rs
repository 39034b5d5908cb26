//! Cuttings of a tree of sources, which are all that other ranks see of it.

use std::ops::Range;

use orrery_core::{Vector3, resize_for_overwrite};

use super::{
    super::points::{PointArrays, Points},
    far::Multipoles,
    stand_ins::StandIns,
    tree::Cell,
};
use crate::{
    ranks::{Ranks, Routes, consecutive},
    simd::Real,
};

/// A cell as it travels: its numbers, and how many stand-ins it has.
type Packed = [u32; 17];

/// The top of a tree, down to where it is cut off.
#[derive(Default)]
pub struct Cutting {
    /// The cells, in order, by their indices in the whole tree.
    cells: Vec<u32>,
    /// The range of each one's bodies among the cutting's, and how far on its second child is.
    shapes: Vec<(Range<u32>, u32)>,
    /// The bodies of the leaves that were opened, by their places in the whole tree.
    bodies: Vec<u32>,
}

impl Cutting {
    /// Opens the `cells` for which `keen` returns any bits. It is given those of the cell's parent.
    #[inline(always)]
    pub fn of(cells: &[Cell], mut keen: impl FnMut(u32, u64) -> u64) -> Self {
        let mut cutting = Self::default();
        let mut stack = Vec::from_iter(cells.first().map(|_| (0, u64::MAX, None::<usize>)));
        while let Some((index, bits, parent)) = stack.pop() {
            let (own, cell) = (cutting.cells.len(), &cells[index as usize]);
            if let Some(parent) = parent {
                cutting.shapes[parent].1 = (own - parent) as u32;
            }
            let mut bodies = Cell::ELSEWHERE;
            match keen(index, bits) {
                0 => {}
                _ if cell.is_leaf() => {
                    bodies.start = cutting.bodies.len() as u32;
                    cutting.bodies.extend(cell.start..cell.end);
                    bodies.end = cutting.bodies.len() as u32;
                }
                bits => {
                    let [first, second] = cell.children(index);
                    stack.extend([(second, bits, Some(own)), (first, bits, None)]);
                }
            }
            cutting.cells.push(index);
            cutting.shapes.push((bodies, 0));
        }
        cutting.join_ranges();
        cutting
    }

    /// Gives each cell that has all its bodies at hand their range.
    fn join_ranges(&mut self) {
        for own in (0..self.shapes.len()).rev() {
            let second @ 1.. = self.shapes[own].1 as usize else { continue };
            let (first, second) = (&self.shapes[own + 1].0, &self.shapes[own + second].0);
            if *first != Cell::ELSEWHERE && *second != Cell::ELSEWHERE {
                self.shapes[own].0 = first.start..second.end;
            }
        }
    }

    fn pack(
        &self,
        cells: &[Cell],
        stand_ins: impl Fn(u32) -> usize,
    ) -> impl Iterator<Item = Packed> {
        let pack = move |(&index, (bodies, second_child)): (&u32, &(Range<u32>, u32))| {
            let Cell { centre, mass, radius, spread, effective_radius, reach, .. } =
                cells[index as usize];
            let mut packed = Packed::default();
            packed[..8]
                .copy_from_slice(bytemuck::cast_slice(&[centre.x, centre.y, centre.z, mass]));
            let sizes = [radius, spread, effective_radius, reach[0], reach[1]];
            packed[8..13].copy_from_slice(&sizes.map(f32::to_bits));
            let links = [bodies.start, bodies.end, *second_child, stand_ins(index) as u32];
            packed[13..].copy_from_slice(&links);
            packed
        };
        self.cells.iter().zip(&self.shapes).map(pack)
    }
}

/// The cell of a cutting whose bodies begin at the place `first`.
fn unpack(packed: &Packed, first: u32) -> Cell {
    let [x, y, z, mass]: [f64; 4] =
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&packed[..8]));
    let [radius, spread, effective_radius, least, most] =
        std::array::from_fn(|k| f32::from_bits(packed[8 + k]));
    let [.., start, end, second_child, _] = *packed;
    let first = if (start..end) == Cell::ELSEWHERE { 0 } else { first };
    let (centre, reach, start, end) =
        (Vector3::new(x, y, z), [least, most], start + first, end + first);
    Cell { centre, mass, radius, spread, effective_radius, reach, start, end, second_child }
}

/// Adds the top of every other rank's tree to this one's `cells`, down to about `size` cells at its
/// edge, and returns their roots.
pub fn add_tops(ranks: &Ranks, cells: &mut Vec<Cell>, size: usize) -> Vec<u32> {
    let most = cells.first().map_or(0, Cell::len) / size;
    let is_large = |cell: &Cell| cell.len() > most && !cell.is_leaf();
    let top = Cutting::of(cells, |index, _| is_large(&cells[index as usize]).into());
    let top = Vec::from_iter(top.pack(cells, |_| 0));
    let messages = (0..ranks.count()).map(|rank| if rank == ranks.rank() { &[] } else { &top[..] });
    let (tops, lengths) = ranks.exchange(&Vec::from_iter(messages));
    let roots = roots(lengths).into_iter().map(|root| root + cells.len() as u32).collect();
    cells.reserve_exact(tops.len());
    cells.extend(tops.iter().map(|packed| unpack(packed, 0)));
    roots
}

fn roots(lengths: impl IntoIterator<Item = usize>) -> Vec<u32> {
    consecutive(lengths).filter(|cells| !cells.is_empty()).map(|cells| cells.start as u32).collect()
}

/// The cuttings that the other ranks have sent, side by side.
#[derive(Default)]
pub struct Grove {
    pub cells: Vec<Cell>,
    /// In either precision.
    multipoles: Vec<f64>,
    pub bodies: PointArrays,
    pub stand_ins: StandIns,
    pub roots: Vec<u32>,
}

impl Grove {
    pub fn multipoles<T: Real>(&self) -> &[T] {
        bytemuck::cast_slice(&self.multipoles)
    }

    /// Sends each rank one of the `cuttings` of these `sources`, and takes in theirs. It leaves
    /// rayon's threads to their work.
    pub fn trade<T: Real>(
        ranks: &Ranks,
        cuttings: Vec<Cutting>,
        (Multipoles { cells, terms, .. }, bodies, stand_ins): (
            Multipoles<'_, T>,
            Points<'_>,
            &StandIns,
        ),
        terms_each: usize,
    ) -> Self {
        let standing = |&cell: &u32| stand_ins.of(cell).unwrap_or_default();
        let (packed, lengths) = {
            let lengths = cuttings.iter().map(|cutting| cutting.cells.len());
            let mut packed = Vec::with_capacity(lengths.clone().sum());
            for cutting in &cuttings {
                packed.extend(cutting.pack(cells, |cell| standing(&cell).len()));
            }
            ranks.exchange(&Vec::from_iter(consecutive(lengths).map(|part| &packed[part])))
        };
        let (of_cells, of_bodies): (Vec<_>, Vec<_>) =
            cuttings.into_iter().map(|cutting| (cutting.cells, cutting.bodies)).unzip();
        let of_stand_ins = of_cells.iter().map(|cells| cells.iter().flat_map(standing).collect());
        let [of_stand_ins, of_bodies, of_cells] =
            [of_stand_ins.collect(), of_bodies, of_cells].map(|lists| Routes::new(ranks, lists));

        let mut grove = Self { cells: Vec::with_capacity(packed.len()), ..Self::default() };
        let firsts = consecutive(of_bodies.arriving().iter().copied()).map(|bodies| bodies.start);
        for (cells, first) in consecutive(lengths.iter().copied()).zip(firsts) {
            grove.cells.extend(packed[cells].iter().map(|cell| unpack(cell, first as u32)));
        }
        grove.roots = roots(lengths);
        let counts = packed.into_iter().map(|[.., count]| count as usize);
        grove.stand_ins.receive(&of_stand_ins, stand_ins, counts);
        let words_each = terms_each * size_of::<T>() / size_of::<f64>();
        resize_for_overwrite(&mut grove.multipoles, of_cells.len() * words_each);
        of_cells.carry_wide(terms, terms_each, bytemuck::cast_slice_mut(&mut grove.multipoles));
        drop((of_cells, of_stand_ins));
        grove.bodies.receive(&of_bodies, bodies);
        grove
    }
}
