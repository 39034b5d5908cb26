//! Sorting the bodies, and building their tree and its multipoles.

use super::{
    Placed,
    report::MOST_ROWS,
    text::{MOMENTS, SORT, TEAM, TILE, TREE},
};
use crate::card::{Argument, Array, Commands, Context};

/// The most cells that the top row is to have, if they are full.
const TOP_CELLS: usize = 32;
/// The number of workgroups that keeps any card busy in a pass over all the bodies.
pub const SWEEPING_TEAMS: usize = 1024;

/// What decides the sizes of a tree's arrays.
#[derive(Clone, Copy)]
pub struct Shape {
    pub count: usize,
    pub order: usize,
    /// The most bodies in a leaf. Each row's cells hold four times as many as the last one's.
    pub leaf: usize,
    /// The most targets that meet the sources together.
    pub group: usize,
}

impl Shape {
    pub fn rows(&self) -> usize {
        let is_top = |row: &usize| (self.leaf << (2 * row)) * TOP_CELLS >= self.count;
        (0..MOST_ROWS).find(is_top).map_or(MOST_ROWS, |top| top + 1)
    }

    /// A number of cells of at most `size` bodies that is rarely exceeded.
    pub fn likely_cells(&self, size: usize) -> usize {
        self.count * 8 / (size * 5) + 64
    }

    pub fn likely_capacity(&self) -> usize {
        let rows = (0..self.rows()).map(|row| self.leaf << (2 * row));
        rows.chain([self.group]).map(|size| self.likely_cells(size)).sum()
    }

    /// The number of vectors that hold one cell's multipoles.
    pub fn planes(&self) -> usize {
        (self.order * self.order - 1) / 4
    }
}

/// The arrays of a tree. No result depends on what they hold from before, nor on their capacity.
pub struct Tree {
    pub shape: Shape,
    /// A word of a key and a body's index, in the curve's order once sorted, and room to sort them.
    pairs: [Array<[u32; 2]>; 2],
    counts: Array<u32>,
    totals: Array<u32>,
    coarse: Array<[i32; 4]>,
    fine: Array<[f32; 4]>,
    spans: Array<u32>,
    links: Array<[u32; 2]>,
    cell_coarse: Array<[i32; 4]>,
    cell_fine: Array<[f32; 4]>,
    cell_sizes: Array<[f32; 4]>,
    /// The mean square of the distance from the centre, as a share of the radius.
    cell_squares: Array<f32>,
    multipoles: Array<[f32; 4]>,
}

impl Tree {
    /// Room for a tree of a `shape` with up to `capacity` cells.
    pub fn new(context: &Context, shape: Shape, capacity: usize) -> Self {
        let count = shape.count;
        Self {
            shape,
            pairs: [(); 2].map(|()| Array::new(context, count)),
            counts: Array::new(context, TEAM * (count + 1).div_ceil(TILE)),
            totals: Array::new(context, TEAM),
            coarse: Array::new(context, count),
            fine: Array::new(context, count),
            spans: Array::new(context, count + 1),
            links: Array::new(context, capacity),
            cell_coarse: Array::new(context, capacity),
            cell_fine: Array::new(context, capacity),
            cell_sizes: Array::new(context, capacity),
            cell_squares: Array::new(context, capacity),
            multipoles: Array::new(context, capacity * shape.planes()),
        }
    }

    /// The same arrays for another `shape`, if they have room for it with this many `cells`.
    pub fn reshaped(self, shape: Shape, cells: usize) -> Option<Self> {
        let is_alike = (shape.count, shape.order) == (self.shape.count, self.shape.order);
        (is_alike && cells <= self.capacity()).then_some(Self { shape, ..self })
    }

    pub fn capacity(&self) -> usize {
        self.links.len()
    }

    /// Builds the tree of the `bodies`, sorted by keys of a number of `words`.
    pub fn build(
        &self,
        commands: &mut Commands,
        bodies: &Placed,
        words: usize,
        report: &Array<u32>,
    ) {
        self.sort(commands, bodies, words, report);
        self.cut(commands, bodies, words, report);
        for row in 0..self.shape.rows() {
            let own = [("row", row.into()), ("report", report.read())];
            let arguments = [&own[..], &self.cells(true)].concat();
            let cells = self.shape.likely_cells(self.shape.leaf << (2 * row));
            commands.run_each(&MOMENTS, "measure_row", cells, &arguments);
        }
    }

    fn sort(&self, commands: &mut Commands, bodies: &Placed, words: usize, report: &Array<u32>) {
        let (count, tiles) = (self.shape.count, self.shape.count.div_ceil(TILE));
        let arguments = |word: usize, digit: usize| {
            [
                ("coarse", bodies.coarse.read()),
                ("fine", bodies.fine.read()),
                ("pairs", self.pairs[digit % 2].write()),
                ("sorted_pairs", self.pairs[1 - digit % 2].write()),
                ("counts", self.counts.write()),
                ("totals", self.totals.write()),
                ("report", report.atomic()),
                ("count", count.into()),
                ("tiles", tiles.into()),
                ("words", words.into()),
                ("parting_bits", bodies.lattice.parting_bits().into()),
                ("word", word.into()),
                ("shift", (8 * digit).into()),
            ]
        };
        commands.run(&SORT, "find_bounds", tiles.min(SWEEPING_TEAMS), &arguments(0, 0));
        for word in (0..words).rev() {
            commands.run_each(&SORT, "fetch_keys", count, &arguments(word, 0));
            for digit in 0..4 {
                let arguments = arguments(word, digit);
                commands.run(&SORT, "count_digits", tiles, &arguments);
                commands.run(&SORT, "scan_row", TEAM, &arguments);
                commands.run(&SORT, "scatter", tiles, &arguments);
            }
            commands.submit();
        }
    }

    fn cut(&self, commands: &mut Commands, bodies: &Placed, words: usize, report: &Array<u32>) {
        let (count, rows) = (self.shape.count, self.shape.rows());
        let tiles = (count + 1).div_ceil(TILE);
        let arguments = [
            ("coarse", bodies.coarse.read()),
            ("fine", bodies.fine.read()),
            ("pairs", self.pairs[0].read()),
            ("sorted_coarse", self.coarse.write()),
            ("sorted_fine", self.fine.write()),
            ("spans", self.spans.write()),
            ("counts", self.counts.write()),
            ("totals", self.totals.write()),
            ("links", self.links.write()),
            ("report", report.atomic()),
            ("count", count.into()),
            ("tiles", tiles.into()),
            ("words", words.into()),
            ("parting_bits", bodies.lattice.parting_bits().into()),
            ("leaf", self.shape.leaf.into()),
            ("group", self.shape.group.into()),
            ("rows", rows.into()),
            ("capacity", self.capacity().into()),
        ];
        commands.run_each(&TREE, "gather", count, &arguments);
        commands.run_each(&TREE, "find_spans", count + 1, &arguments);
        commands.run(&TREE, "count_cells", tiles, &arguments);
        commands.run(&TREE, "scan_row", rows + 1, &arguments);
        commands.run(&TREE, "link_cells", tiles, &arguments);
    }

    /// The arguments of a shader that reads the tree, or that fills in its cells.
    pub fn cells(&self, are_written: bool) -> Vec<(&'static str, Argument<'_>)> {
        vec![
            ("ORDER", Argument::Constant(self.shape.order as u32)),
            ("rows", self.shape.rows().into()),
            ("capacity", self.capacity().into()),
            ("pairs", self.pairs[0].read()),
            ("coarse", self.coarse.read()),
            ("fine", self.fine.read()),
            ("links", self.links.read()),
            ("cell_coarse", self.cell_coarse.bind(are_written)),
            ("cell_fine", self.cell_fine.bind(are_written)),
            ("cell_sizes", self.cell_sizes.bind(are_written)),
            ("cell_squares", self.cell_squares.bind(are_written)),
            ("multipoles", self.multipoles.bind(are_written)),
        ]
    }
}
