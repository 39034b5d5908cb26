//! From a table's rows to bodies.
//!
//! Every rank goes through the whole text and keeps a slice of the rows. What a column is taken for
//! depends on all of them.

use std::{ops::Range, path::Path};

use super::{
    GROUP, NAME, at_line,
    checks::{check_assumed_order, check_one_epoch},
    columns::{Cells, Columns, Values},
    heading::Role,
    layout::Layout,
    lines::Blocks,
    rows::Rows,
    sums, units,
};
use crate::{
    Bodies, Column,
    io::{Format, Header, Problem, Snapshot, read::Take, snapshot::RADIUS},
    ranks::Ranks,
};

pub(in crate::io) fn read(path: &Path, take: Take<'_>) -> Result<Snapshot, Problem> {
    let alone = &Ranks::alone();
    let (kept, ranks) = match take {
        Take::Header => (0..0, alone),
        Take::Slice(ranks) if ranks.are_several() => {
            (ranks.slice(scan(path, 0..0)?.1.count), ranks)
        }
        _ => (0..usize::MAX, alone),
    };
    let (layout, rows) = scan(path, kept)?;
    let mut notices = notices_about(&layout);
    notices.extend(rows.notices());
    let Rows { columns, count, .. } = rows;
    if layout.assumed {
        check_assumed_order(&layout, &columns, ranks)?;
    }
    check_one_epoch(&layout, &columns, ranks)?;
    notices.extend(sums::check_last_row(&layout, &columns, ranks)?);
    let (units, factors) =
        units::resolve(&layout.headings).map_err(|why| at_line(layout.line, why))?;
    let header = Header {
        format: Format::Table,
        count,
        units,
        has_softening: layout.has(Role::Softening),
        ..Header::default()
    };
    let bodies = match take {
        Take::Header => Bodies::default(),
        _ => assemble(&layout, columns, &factors, &mut notices, ranks)?,
    };
    Ok(Snapshot { header, bodies, notices })
}

/// Goes through the table, and keeps the rows in the range `kept`.
fn scan(path: &Path, kept: Range<usize>) -> Result<(Layout, Rows), Problem> {
    let mut blocks = Blocks::open(path)?;
    let (layout, first) = Layout::find(&mut blocks)?;
    let rows = Rows::read(first, &mut blocks, &layout, kept)?;
    Ok((layout, rows))
}

fn notices_about(layout: &Layout) -> Vec<String> {
    let mut notices = Vec::new();
    if !layout.titles.is_empty() {
        let lines: Vec<_> = layout.titles.iter().map(|(line, _)| line.to_string()).collect();
        notices
            .push(format!("the text above the table is passed over (line {})", lines.join(", ")));
    }
    if layout.assumed {
        let names: Vec<_> = layout.headings.iter().map(|heading| heading.text.as_str()).collect();
        notices.push(format!(
            "there are no headings, so the columns are read as {}",
            names.join(" ").trim()
        ));
    }
    if !layout.has(Role::State(3)) {
        notices.push("there are no columns z and vz, so the bodies lie in a plane".to_owned());
    }
    notices
}

fn assemble(
    layout: &Layout,
    columns: Columns,
    factors: &[f64],
    notices: &mut Vec<String>,
    ranks: &Ranks,
) -> Result<Bodies, Problem> {
    let decimal_comma = columns.marks.is_comma(layout.separator)?;
    // Memory is touched only as each column moves in, and leaves its own.
    let (mut bodies, mut has_ids) = (Bodies::unnumbered(columns.rows), false);
    for (index, values) in columns.values.into_iter().enumerate() {
        let heading = &layout.headings[index];
        let scaled = |numbers: Vec<f64>| numbers.into_iter().map(|value| value * factors[index]);
        let cells = match values {
            Values::Cells(cells) => cells,
            Values::Species(species) => {
                bodies.species_mut().copy_from_slice(&species);
                continue;
            }
            Values::Numbers(radii) if heading.role == Role::Radius => {
                bodies.set_column(RADIUS, Column::Numbers(scaled(radii).collect()))?;
                continue;
            }
            Values::Numbers(numbers) => {
                let target = array_for(heading.role, &mut bodies);
                target.iter_mut().zip(scaled(numbers)).for_each(|(slot, value)| *slot = value);
                continue;
            }
        };
        let as_found = || cells.narrowest(decimal_comma, ranks);
        let (name, column) = match heading.role {
            Role::Id if cells.are_all_minus_one(ranks) => continue,
            Role::Id if ranks.all(cells.whole_numbers().all(|id| id.is_some())) => {
                let ids = cells.whole_numbers().flatten();
                bodies.ids_mut().iter_mut().zip(ids).for_each(|(slot, id)| *slot = id);
                has_ids = true;
                continue;
            }
            Role::Id => {
                let name = Bodies::ORIGINAL_ID;
                notices.push(format!(
                    "the ids are not all whole numbers, so they go into the column `{name}`"
                ));
                (name.to_owned(), cells.text())
            }
            Role::Group if let Some(groups) = ranks.if_all(groups(&cells)) => {
                bodies.groups_mut().copy_from_slice(&groups);
                continue;
            }
            Role::Group => (GROUP.to_owned(), as_found()),
            Role::Name => (NAME.to_owned(), cells.text()),
            _ if heading.text.is_empty() && cells.is_blank(ranks) => continue,
            _ if heading.text.is_empty() => (format!("column {}", index + 1), as_found()),
            _ => (heading.text.clone(), as_found()),
        };
        if bodies.columns().contains_key(&name) {
            return Err(at_line(
                layout.line,
                format!("two columns would be named `{name}`; rename one"),
            ));
        }
        bodies.set_column(&name, column)?;
    }
    if !has_ids {
        bodies.number_from(ranks.place_of(bodies.len()).0.start as u64 + 1);
    }
    Ok(bodies)
}

fn groups(cells: &Cells) -> Option<Vec<u16>> {
    cells.iter().map(|cell| cell.parse().ok()).collect()
}

fn array_for(role: Role, bodies: &mut Bodies) -> &mut [f64] {
    let pick = |[x, y, z]: [_; 3], axis| match axis {
        0 => x,
        1 => y,
        _ => z,
    };
    match role {
        Role::State(0) => bodies.masses_mut(),
        Role::State(k @ 1..=3) => pick(bodies.positions_mut().components(), k - 1),
        Role::State(k) => pick(bodies.velocities_mut().components(), k - 4),
        _ => bodies.softenings_mut(),
    }
}
