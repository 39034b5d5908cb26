//! Refusing tables whose rows can be read, but may not be the bodies that they seem.

use super::{
    STATE, at_line,
    columns::{Cells, Columns, Values},
    heading::{Heading, Role},
    layout::Layout,
    name_the_columns,
};
use crate::{io::Problem, ranks::Ranks};

const EPOCH_HEADINGS: [&str; 7] = ["t", "time", "date", "datetime", "epoch", "jd", "jdtdb"];

/// Refuses columns without headings if their values suit another order as well as the customary one.
pub(super) fn check_assumed_order(
    layout: &Layout,
    columns: &Columns,
    ranks: &Ranks,
) -> Result<(), Problem> {
    let of = |role| {
        layout.headings.iter().zip(&columns.values).find(|(heading, _)| heading.role == role)
    };
    let unclear = |why| Err(at_line(layout.line, format!("{why}; {}", name_the_columns())));
    if let Some((_, Values::Cells(ids))) = of(Role::Id)
        && !ids.are_all_minus_one(ranks)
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
pub(super) fn check_one_epoch(
    layout: &Layout,
    columns: &Columns,
    ranks: &Ranks,
) -> Result<(), Problem> {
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
