//! Reading a table's rows, on all threads.

use std::{borrow::Cow, ops::Range};

use rayon::prelude::*;

use super::{
    at_line,
    columns::Columns,
    layout::Layout,
    lines::{self, Block, Blocks},
    name_the_columns, number,
};
use crate::{Bodies, io::Problem, memory::ensure_fits, ranks::within, wording::counted};

/// How many blocks each thread gets at a time.
const BLOCKS_EACH: usize = 4;
const ROWS_BETWEEN_MEMORY_CHECKS: usize = 1 << 22;

/// What some lines of a table hold.
pub(super) struct Rows {
    pub columns: Columns,
    /// How many rows there are, with those that are not kept.
    pub count: usize,
    /// The lines that would be rows if they did not begin like a comment.
    commented: Vec<u64>,
    /// The last line, if it has no line end.
    unended: Option<u64>,
}

impl Rows {
    /// Reads `first`, and then the `blocks` to the end, and keeps the rows in the range `kept`.
    pub fn read(
        first: Block,
        blocks: &mut Blocks,
        layout: &Layout,
        kept: Range<usize>,
    ) -> Result<Self, Problem> {
        let mut all = Self::new(layout);
        let mut batch = vec![first];
        while !batch.is_empty() {
            let is_last = batch.last().is_some_and(|block| block.is_last);
            let parse = || batch.par_iter().map(|block| Self::parse(block, layout)).collect();
            let (parsed, next): (Vec<_>, _) =
                rayon::join(parse, || if is_last { Ok(Vec::new()) } else { next_batch(blocks) });
            let (mut next, rows_before) = (next?, all.columns.rows);
            for (index, parsed) in parsed.into_iter().enumerate() {
                let (rows, unfinished) = parsed?;
                all.append(rows, &kept);
                // A quoted cell goes on in the next block, which was therefore misread.
                if let Some(mut unfinished) = unfinished {
                    batch
                        .drain(index + 1..)
                        .chain(next.drain(..))
                        .for_each(|it| unfinished.extend(it));
                    next.push(unfinished);
                    break;
                }
            }
            let rows = all.columns.rows;
            if rows / ROWS_BETWEEN_MEMORY_CHECKS > rows_before / ROWS_BETWEEN_MEMORY_CHECKS {
                ensure_fits(rows, Bodies::BYTES_EACH + layout.headings.len() * size_of::<f64>())?;
            }
            batch = next;
        }
        Ok(all)
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        let count = self.commented.len();
        let unended = self.unended.map(|line| {
            format!("line {line} has no line end; check that the file was not cut off there")
        });
        let commented = self.commented.first().map(|line| {
            format!("rows that begin like a comment are left out ({count}, from line {line})")
        });
        unended.into_iter().chain(commented)
    }

    fn new(layout: &Layout) -> Self {
        Self {
            columns: Columns::new(&layout.headings),
            count: 0,
            commented: Vec::new(),
            unended: None,
        }
    }

    fn append(&mut self, later: Self, kept: &Range<usize>) {
        let theirs = self.count..self.count + later.columns.rows;
        self.columns.append(later.columns, within(kept.clone(), &theirs));
        self.count = theirs.end;
        self.commented.extend(later.commented);
        self.unended = later.unended;
    }

    /// The rows in `block`, and its end if that is the beginning of a row.
    fn parse(block: &Block, layout: &Layout) -> Result<(Self, Option<Block>), Problem> {
        let (mut rows, mut lines) = (Self::new(layout), block.lines());
        let width = layout.headings.len();
        let cells_of = |text| match layout.separator.row(text, width) {
            None if !lines::is_passed_over(text) => None,
            cells => Some(cells.unwrap_or_default()),
        };
        while !lines.rest.is_empty() {
            let (start, line) = (lines, lines.number + 1);
            match lines::take_row(&mut lines, cells_of)? {
                None if block.is_last => return Err(lines::open_quote(line)),
                None => return Ok((rows, Some(block.rest(start)))),
                // Such a row may be a body named `#1` rather than one that was switched off.
                Some((text, cells)) if lines::is_passed_over(text) => {
                    rows.commented.extend(is_numeric(&cells, width).then_some(line));
                }
                Some((text, cells)) => {
                    rows.push(line, &cells, layout)?;
                    rows.unended = (!text.ends_with(char::is_whitespace)).then_some(line);
                }
            }
        }
        Ok((rows, None))
    }

    fn push(&mut self, line: u64, cells: &[Cow<'_, str>], layout: &Layout) -> Result<(), Problem> {
        let (found, width) = (cells.len(), layout.headings.len());
        if found != width {
            let advice = if found < width {
                "complete it, or copy the file again if it was cut off"
            } else {
                "remove the others, or put quotes round a cell that holds the separator"
            };
            let (found, first) = (counted(found, "cell", "cells"), layout.line);
            let message = format!("the row has {found}, but line {first} has {width}; {advice}");
            return Err(at_line(line, message));
        }
        if cells.iter().zip(&layout.headings).all(|(cell, heading)| *cell == heading.text) {
            return Ok(());
        }
        self.columns.push(line, &layout.headings, cells).map_err(|problem| match problem {
            Problem::Line { line, message } if layout.assumed => at_line(
                line,
                format!("{message}. If that column is something else, {}", name_the_columns()),
            ),
            problem => problem,
        })
    }
}

fn next_batch(blocks: &mut Blocks) -> std::io::Result<Vec<Block>> {
    let mut batch = Vec::<Block>::new();
    let length = BLOCKS_EACH * rayon::current_num_threads();
    while batch.len() < length && !batch.last().is_some_and(|block| block.is_last) {
        batch.push(blocks.next(0)?);
    }
    Ok(batch)
}

fn is_numeric(cells: &[Cow<'_, str>], width: usize) -> bool {
    cells.len() >= width && cells.iter().filter(|cell| number::parse(cell).is_some()).count() >= 4
}
