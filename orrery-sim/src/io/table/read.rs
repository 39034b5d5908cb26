//! From a table's rows to bodies.
//!
//! Every rank goes through the whole text and keeps a slice of the rows. What a column is taken for
//! depends on all of them.

use std::{ops::Range, path::Path};

use super::{
    GROUP, NAME, STATE, at_line,
    columns::{Cells, Columns, Values},
    heading::{Heading, Role},
    layout::Layout,
    lines::Blocks,
    name_the_columns, number,
    rows::Rows,
    units,
};
use crate::{
    Bodies, Column,
    io::{Format, Header, Problem, Snapshot, read::Take, snapshot::RADIUS},
    ranks::Ranks,
};

const EPOCH_HEADINGS: [&str; 7] = ["t", "time", "date", "datetime", "epoch", "jd", "jdtdb"];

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
    check_no_sums(&layout, &columns, ranks)?;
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

/// NBabel's mark of bodies that have no ids.
fn are_all_minus_one(cells: &Cells, ranks: &Ranks) -> bool {
    ranks.all(cells.iter().all(|cell| number::parse(cell) == Some(-1.0)))
}

/// Refuses columns without headings if their values suit another order as well as the customary one.
fn check_assumed_order(layout: &Layout, columns: &Columns, ranks: &Ranks) -> Result<(), Problem> {
    let of = |role| {
        layout.headings.iter().zip(&columns.values).find(|(heading, _)| heading.role == role)
    };
    let unclear = |why| Err(at_line(layout.line, format!("{why}; {}", name_the_columns())));
    if let Some((_, Values::Cells(ids))) = of(Role::Id)
        && !are_all_minus_one(ids, ranks)
        && !ranks
            .if_all(ids.whole_numbers().collect::<Option<Vec<_>>>())
            .is_some_and(|ids| ranks.all_differ(ids.iter()))
    {
        return unclear("the first of these 8 columns does not hold ids");
    }
    if let (Some((_, Values::Numbers(first))), Some((_, Values::Numbers(last)))) =
        (of(Role::State(0)), of(Role::State(STATE.len() - 1)))
    {
        let all = |values: &[f64], holds: &dyn Fn(f64) -> bool| {
            ranks.all(values.iter().all(|&value| holds(value)))
        };
        let top = ranks.first_some(first.first().copied().zip(last.first().copied()));
        let Some((mass, top_right)) = top else { return Ok(()) };
        let equal_masses = ranks.sum(first.len()) > 1 && mass > 0.0 && all(first, &|m| m == mass);
        let tracers_last =
            ranks.any(first.contains(&0.0)) && all(last, &|m| m >= 0.0) && top_right > 0.0;
        if !equal_masses && (tracers_last || all(last, &|mass| mass > 0.0)) {
            return unclear("the masses may come before the positions or after the velocities");
        }
    }
    Ok(())
}

/// Refuses a table of trajectories, in which each row would become a body of its own.
fn check_one_epoch(layout: &Layout, columns: &Columns, ranks: &Ranks) -> Result<(), Problem> {
    let labelled = || {
        layout.headings.iter().zip(&columns.values).filter_map(|(heading, values)| match values {
            Values::Cells(cells) => Some((heading, cells)),
            _ => None,
        })
    };
    let is_epoch = |heading: &Heading| {
        let name = heading.text.split(['(', '[']).next().unwrap_or_default().trim();
        EPOCH_HEADINGS.iter().any(|epoch| name.eq_ignore_ascii_case(epoch))
    };
    let varies = |cells: &Cells| {
        let top = ranks.first_some(cells.iter().next().map(str::to_owned));
        ranks.any(cells.iter().any(|cell| Some(cell) != top.as_deref()))
    };
    let tells_bodies_apart = |(heading, cells): (&Heading, &Cells)| {
        matches!(heading.role, Role::Id | Role::Name) && ranks.all_differ(cells.iter())
    };
    match labelled().find(|(heading, cells)| is_epoch(heading) && varies(cells)) {
        Some((heading, _)) if !labelled().any(tells_bodies_apart) => Err(at_line(
            layout.line,
            format!(
                "`{}` varies, so the table seems to hold bodies at several times; keep the rows of one time, or rename the column",
                heading.text
            ),
        )),
        _ => Ok(()),
    }
}

/// Refuses a last row with no label that is the sum of the others, as a spreadsheet adds one.
fn check_no_sums(layout: &Layout, columns: &Columns, ranks: &Ranks) -> Result<(), Problem> {
    let (own, count) = ranks.place_of(columns.rows);
    // In a few rows, or in a column that sums to nothing, round numbers match by design.
    let mut telling = 0;
    for (heading, values) in layout.headings.iter().zip(&columns.values).filter(|_| count > 3) {
        let (Role::State(_), Values::Numbers(numbers)) = (heading.role, values) else { continue };
        let last = ranks.first_some(numbers.last().copied().filter(|_| own.end == count));
        let (last, sum) = (last.unwrap_or_default(), ranks.sum(numbers.iter().sum::<f64>()));
        // The cells may have been rounded after they were summed.
        let slack = 1e-3 * ranks.sum(numbers.iter().map(|x| x * x).sum::<f64>()).sqrt();
        if (sum - 2.0 * last).abs() > slack || !slack.is_finite() {
            return Ok(());
        }
        telling += usize::from(last.abs() > 10.0 * slack);
    }
    if telling < 3 {
        return Ok(());
    }
    Err(at_line(
        layout.line,
        "the last row of this table is the sum of the others; remove it, or move it up if it is a body"
            .to_owned(),
    ))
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
            Role::Id if are_all_minus_one(&cells, ranks) => continue,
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
