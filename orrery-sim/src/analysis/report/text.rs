//! A report as tables for a terminal. The profiles are left to JSON and to sheets.

use std::fmt;

use super::Report;
use crate::elements::Frame;

const MOST_CLUMPS_SHOWN: usize = 10;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.iter().map(|part| {
            let [tenth, _, half, _, most] = part.lagrangian_radii.map(number);
            let ratio = |i: usize| optional(part.shape.map(|shape| shape.axis_ratios[i]));
            let (count, mass) = (part.count.to_string(), number(part.mass));
            let (bound, centre) = (optional(part.bound_mass), vector(part.centre.position));
            [
                printable(&part.name),
                count,
                mass,
                bound,
                tenth,
                half,
                most,
                ratio(0),
                ratio(1),
                centre,
            ]
        });
        let headings =
            ["part", "bodies", "mass", "bound", "r10", "r50", "r90", "b/a", "c/a", "centre"];
        let mut tables = vec![table(String::new(), headings, parts)];

        let projections = self.parts.iter().filter_map(|part| {
            let sky = part.projection.as_ref()?;
            Some([printable(&part.name), number(sky.effective_radius), number(sky.sersic_index)])
        });
        let headings = ["on the sky", "effective radius", "Sérsic index"];
        tables.push(table(String::new(), headings, projections));

        let discs = self.parts.iter().filter_map(|part| {
            let disc = part.disc.as_ref()?;
            let bar = format!("{:.3} ± {:.3}", disc.bar.strength, disc.bar.noise);
            let [radius, height] = [disc.half_mass_radius, disc.half_mass_height].map(number);
            let axis = format!("({})", disc.axis.map(|x| format!("{x:.3}")).join(", "));
            Some([printable(&part.name), radius, height, bar, axis])
        });
        let headings =
            ["disc", "half-mass radius", "half-mass height", "bar strength", "spin axis"];
        tables.push(table(String::new(), headings, discs));

        if let Some(found) = &self.friends_of_friends {
            let groups = crate::wording::counted(found.clumps.len(), "group", "groups");
            let length = number(found.linking_length);
            let title = format!("friends of friends, linked at {length}: {groups} of 20 or more");
            let rows = found.clumps.iter().take(MOST_CLUMPS_SHOWN).map(|clump| {
                [clump.count.to_string(), number(clump.mass), vector(clump.centre.position)]
            });
            let rows = table(format!("{title}\n"), ["bodies", "mass", "centre"], rows);
            tables.push(rows.or(Some(title)));
        }

        if let Some(first) = self.orbits.first() {
            let rows = self.orbits.iter().map(|orbit| {
                let [a, e] = [orbit.semi_major_axis, orbit.eccentricity].map(number);
                let angles = [
                    orbit.inclination,
                    orbit.node,
                    orbit.argument_of_pericentre,
                    orbit.mean_anomaly,
                ];
                let [i, node, argument, mean] = angles.map(|angle| format!("{angle:.3}"));
                let [name, primary] = [&orbit.name, &orbit.primary].map(|name| printable(name));
                [name, primary, a, e, i, node, argument, mean, optional(orbit.period)]
            });
            let title = match first.frame {
                Frame::Heliocentric => {
                    "Elements about each body's primary, in degrees\n".to_owned()
                }
                frame => format!("{frame:?} elements, in degrees; a moon's are about its planet\n"),
            };
            let headings =
                ["body", "primary", "a", "e", "i", "node", "argument", "mean anomaly", "period"];
            tables.push(table(title, headings, rows));
        }
        let tables = Vec::from_iter(tables.into_iter().flatten());
        match tables.is_empty() {
            true => f.write_str("there are no orbits to give, and too few bodies for a profile"),
            false => f.write_str(&tables.join("\n\n")),
        }
    }
}

/// Aligned columns under a `title`, if there are any rows.
fn table<const N: usize>(
    title: String,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Option<String> {
    let rows = Vec::from_iter(std::iter::once(headings.map(str::to_owned)).chain(rows));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0) + 2);
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}"));
        String::from_iter(cells).trim_end().to_owned()
    });
    (rows.len() > 1).then(|| title + &Vec::from_iter(lines).join("\n"))
}

/// `value` to five digits.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs());
    if is_plain { (rounded + 0.0).to_string() } else { format!("{rounded:e}") }
}

fn optional(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), number)
}

fn vector(components: [f64; 3]) -> String {
    format!("({})", components.map(number).join(", "))
}

/// A name from a file must not steer the terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}
