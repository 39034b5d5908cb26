//! The forces on bodies that are on the card.

use std::sync::Arc;

use super::{
    super::{CardError, Kernel, Method},
    Placed, Request, most_bodies,
    report::{EVERY_LEVEL, OUT_OF_DIGITS, REPORT_LENGTH, ROWS, UNFINISHED, WORDS_NEEDED},
    text::{DIRECT, LANES, TILE, WALK, WHOLE},
    tree::{SWEEPING_TEAMS, Shape, Tree},
};
use crate::{
    card::{Argument, Array, Commands, Context},
    gravity::{
        check::CANCELLATION_FLOOR,
        fmm::{FOURTH, FOURTH_DOWN_TO, SIXTH, caution_among, judge::Budget},
    },
};

/// The length of the keys at a first try. Twenty levels are enough for most systems.
pub const FIRST_WORDS: usize = 2;
/// The most sources that one workgroup of the direct sum takes.
const SLICE: usize = 4096;
/// The most sums of a slice for a target that are kept at a time.
const PARTIAL_SUMS: usize = 1 << 22;
/// The most groups in one submission. A desktop resets a card that it waits two seconds for.
const GROUPS_AT_ONCE: usize = 1 << 19;

/// The most bodies in a leaf.
const LEAF: usize = 16;
/// How many targets each thread takes at most, so that it reads a source once for several.
const EACH: usize = 4;

/// The size of the groups that a number of `targets` meet the sources in. Large groups share more work,
/// but while the card has room for all at once it only waits for the slowest.
fn group_size(targets: usize) -> usize {
    LANES * (targets / 150_000).isqrt().clamp(1, EACH).next_power_of_two()
}

/// A card, with the memory that one evaluation leaves to the next.
pub struct Solver {
    pub context: Arc<Context>,
    report: Array<u32>,
    net: Array<[f32; 4]>,
    list: Array<u32>,
    partial: Array<[f32; 4]>,
    tree: Option<Tree>,
}

impl Solver {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            report: Array::new(&context, REPORT_LENGTH),
            net: Array::new(&context, SWEEPING_TEAMS),
            list: Array::new(&context, 0),
            partial: Array::new(&context, 0),
            tree: None,
            context,
        }
    }

    pub fn most_bodies(&self) -> usize {
        most_bodies(self.context.largest_array)
    }

    /// Fills in the field of the active `bodies`, after the `commands` so far, and waits for that.
    ///
    /// Keys are of a number of `words`, which grows if too many bodies share one.
    pub fn solve(
        &mut self,
        commands: &mut Commands,
        bodies: &Placed,
        request: &Request,
        words: &mut usize,
    ) -> Result<(), CardError> {
        let order = if request.tolerance >= FOURTH_DOWN_TO { 4 } else { 6 };
        let mut shape =
            Shape { count: bodies.len(), order, leaf: LEAF, group: group_size(request.active) };
        let mut cells = shape.likely_capacity();
        let report = loop {
            commands.clear(&self.report);
            if request.method == Method::Direct {
                self.sum_active_directly(commands, bodies, request);
                break self.report.to_vec_after(commands)?;
            }
            // Larger leaves are slower, but their multipoles fit in one array.
            while (cells * shape.planes() * size_of::<[f32; 4]>()) as u64
                > self.context.largest_array
            {
                (shape.leaf, cells) = (2 * shape.leaf, shape.likely_capacity() * 2 / 3);
            }
            let tree = self.take_tree(shape, cells);
            tree.build(commands, bodies, *words, &self.report);
            self.walk(commands, &tree, bodies, request);
            if request.ceiling.is_none() {
                self.cancel_net_force(commands, bodies);
            }
            let holes = bodies.black_holes.len();
            self.sum_directly(commands, bodies, Some(&bodies.black_holes), holes, request);
            let report = self.report.to_vec_after(commands)?;
            let found = report[ROWS + shape.rows() + 1] as usize;
            let fits = found <= self.tree.insert(tree).capacity();
            match report[WORDS_NEEDED] {
                0 if fits => break report,
                needed => *words = (*words).max(needed as usize),
            }
            // The number of cells wavers from step to step.
            cells = cells.max(found + found / 8);
        };
        match (report[UNFINISHED], report[OUT_OF_DIGITS]) {
            (0, 0) => Ok(()),
            (0, _) => Err(CardError::OutOfDigits),
            _ => Err(CardError::Failed("its driver broke off a long computation".into())),
        }
    }

    fn take_tree(&mut self, shape: Shape, cells: usize) -> Tree {
        let kept = self.tree.take().and_then(|tree| tree.reshaped(shape, cells));
        kept.unwrap_or_else(|| Tree::new(&self.context, shape, cells))
    }

    fn walk(&self, commands: &mut Commands, tree: &Tree, bodies: &Placed, request: &Request) {
        let tuning = if tree.shape.order == 4 { FOURTH } else { SIXTH };
        let Budget { tolerance, allowance, total, dominance, inset, .. } =
            tuning.budget(request.kernel, request.tolerance, caution_among(bodies.len()));
        let groups = tree.shape.likely_cells(tree.shape.group);
        for first in (0..groups).step_by(GROUPS_AT_ONCE) {
            let own = [
                ("EACH", Argument::Constant((tree.shape.group / LANES) as u32)),
                ("levels", bodies.levels.read()),
                ("field", bodies.field.write()),
                ("ceiling", request.ceiling.map_or(EVERY_LEVEL, usize::from).into()),
                ("first", first.into()),
                ("stride", groups.into()),
                ("tolerance", tolerance.into()),
                ("allowance", allowance.into()),
                ("total", total.into()),
                ("dominance", (dominance * allowance).into()),
                ("inset", Argument::Float(inset)),
            ];
            let arguments = [&own[..], &self.pairs(request), &tree.cells(false)].concat();
            commands.run(&WALK, "walk", GROUPS_AT_ONCE.min(groups - first), &arguments);
            commands.submit();
        }
    }

    /// The arguments of the force between two points.
    fn pairs(&self, request: &Request) -> [(&'static str, Argument<'_>); 4] {
        // The shares of a length from which on its rounding is within the tolerance.
        let share = f64::from(f32::EPSILON) / request.tolerance;
        [
            ("PLUMMER", Argument::Constant((request.kernel == Kernel::Plummer).into())),
            ("report", self.report.write()),
            ("blur_share", (share / CANCELLATION_FLOOR).into()),
            ("least_share", (10.0 * share).into()),
        ]
    }

    fn whole<'a>(&'a self, bodies: &'a Placed, ceiling: u8) -> [(&'static str, Argument<'a>); 8] {
        [
            ("coarse", bodies.coarse.read()),
            ("levels", bodies.levels.read()),
            ("field", bodies.field.write()),
            ("list", self.list.write()),
            ("net", self.net.write()),
            ("report", self.report.atomic()),
            ("count", bodies.len().into()),
            ("ceiling", usize::from(ceiling).into()),
        ]
    }

    fn cancel_net_force(&self, commands: &mut Commands, bodies: &Placed) {
        let teams = bodies.len().div_ceil(TILE).min(SWEEPING_TEAMS);
        commands.run(&WHOLE, "sum_forces", teams, &self.whole(bodies, 0));
        commands.run(&WHOLE, "cancel_net_force", teams, &self.whole(bodies, 0));
    }

    fn sum_active_directly(&mut self, commands: &mut Commands, bodies: &Placed, request: &Request) {
        if let Some(ceiling) = request.ceiling {
            self.list.reserve(&self.context, request.active);
            commands.run_each(&WHOLE, "list_active", bodies.len(), &self.whole(bodies, ceiling));
        }
        let list = request.ceiling.map(|_| self.list.clone());
        self.sum_directly(commands, bodies, list.as_ref(), request.active, request);
    }

    /// Sums every pair for a number of `targets`: the first in a `list`, or else the first bodies.
    fn sum_directly(
        &mut self,
        commands: &mut Commands,
        bodies: &Placed,
        list: Option<&Array<u32>>,
        targets: usize,
        request: &Request,
    ) {
        // The targets of one thread affect each other's rounding, and the order of a list is left to chance.
        let (count, each) = (bodies.len(), if list.is_none() { EACH } else { 1 });
        let together = DIRECT.threads * each;
        // Slices are made short enough for every part of the card to get some.
        let wanted = (16 * SWEEPING_TEAMS).div_ceil(targets.div_ceil(together).max(1));
        let slice = count.div_ceil(wanted).next_multiple_of(4 * DIRECT.threads).min(SLICE);
        let slices = count.div_ceil(slice);
        let batch = (PARTIAL_SUMS / slices / together).max(1) * together;
        self.partial.reserve(&self.context, batch.min(targets) * slices);
        for first in (0..targets).step_by(batch) {
            let batch = batch.min(targets - first);
            let own = [
                ("EACH", Argument::Constant(each as u32)),
                ("coarse", bodies.coarse.read()),
                ("fine", bodies.fine.read()),
                ("field", bodies.field.write()),
                ("partial", self.partial.write()),
                ("list", list.unwrap_or(&self.list).read()),
                ("is_listed", usize::from(list.is_some()).into()),
                ("widest", bodies.lattice.widest.into()),
                ("count", count.into()),
                ("first", first.into()),
                ("targets", batch.into()),
                ("slices", slices.into()),
                ("slice_length", slice.into()),
            ];
            let arguments = [&own[..], &self.pairs(request)].concat();
            commands.run(&DIRECT, "sum_slice", batch.div_ceil(together) * slices, &arguments);
            commands.run(&DIRECT, "join_slices", batch, &arguments);
            commands.submit();
        }
    }
}
