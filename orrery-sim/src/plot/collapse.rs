//! The panels that show a star cluster's core collapse.

use std::collections::HashSet;

use super::{
    Draft, Source,
    figure::{Panel, Pen, Scale, Style, colour},
    measure::{Kind, Measure, TIME},
    profiles::FROM_ZERO,
    table::{Chart, Table},
};
use crate::{
    Bodies,
    analysis::{Binary, Part, Population, bound_pairs, core_radius},
    io::Snapshot,
};

const CORE_RADIUS: Measure = Measure("core_radius", "radius", Kind::Length);
const SEGREGATION: Measure = Measure("inner_mass_ratio", "ratio of mean masses", Kind::Number);
const HARDEST: Measure = Measure("hardest_binary_in_kT", "binding energy over kT", Kind::Number);
const HARDEST_NEW: Measure = Measure("hardest_new_binary_in_kT", HARDEST.1, Kind::Number);

/// The binding energy, in kT, from which a binary would pass for the sign of a collapse.
const HARD: f64 = 10.0;
/// The share of the mass whose stars are set against all.
const INNER: f64 = 0.1;
/// A pair is still a binary while a third star passes it at this many semi-major axes.
const CLEARANCE: f64 = 1.0;

/// A cluster's core, output by output.
pub struct Collapse {
    table: Table,
    /// Two thirds of a star's mean kinetic energy at the start.
    kt: f64,
    has_mass_function: bool,
    /// The ids of the stars that start in hard binaries. An exchange hands the energy on to a new
    /// pair, so it is the stars that are marked, and not the pairs.
    primordial: HashSet<u64>,
    /// The pairs at the start. A soft one may be there by chance, so its stars stay free to form others.
    first_pairs: HashSet<[u64; 2]>,
}

impl Collapse {
    /// `None` unless the run is of one cluster of point masses.
    pub fn of(Source { first, subject, .. }: &Source<'_>) -> Option<Self> {
        let Snapshot { header, bodies, .. } = first;
        let stars = Vec::from_iter(bodies.iter().filter(|body| body.mass > 0.0));
        let are_points = !header.collisionless && stars.iter().all(|star| star.softening == 0.0);
        let lightest = stars.iter().map(|star| star.mass).reduce(f64::min)?;
        let kt = own_kinetic_energy(bodies) / (1.5 * stars.len() as f64);
        let binaries = with_disturbed(&subject.binaries, first);
        let hard = binaries.iter().filter(|binary| binary.binding_energy > HARD * kt);
        (are_points && subject.parts.len() == 1).then(|| Self {
            table: Table::new("core", subject.name(subject.parts[0]), colour(0)),
            kt,
            primordial: hard.flat_map(|binary| binary.ids).collect(),
            first_pairs: binaries.iter().map(|binary| binary.ids).collect(),
            // A binary of equal stars counts as one of twice the mass.
            has_mass_function: stars.iter().any(|star| star.mass > 2.5 * lightest),
        })
    }

    /// Adds an `output`, whose `joined` binaries are each one body.
    pub fn push(&mut self, output: &Snapshot, joined: &[Binary]) {
        let (bodies, binaries) = (&output.bodies, with_disturbed(joined, output));
        let segregation = || {
            let cluster = Population::of(bodies, Part::All)?;
            let mean_mass = |radius: f64| {
                let count = cluster.shells(&[0.0, radius]).first()?.count;
                Some(cluster.mass_within(radius) / count as f64)
            };
            Some(mean_mass(cluster.lagrangian_radius(INNER))? / mean_mass(f64::MAX)?)
        };
        let in_kt = |binary: &Binary| binary.binding_energy / self.kt;
        let is_new = |Binary { ids, .. }: &&Binary| {
            !self.first_pairs.contains(ids) && !ids.iter().any(|id| self.primordial.contains(id))
        };
        let row = [
            (TIME, output.header.time),
            (CORE_RADIUS, core_radius(bodies)),
            (SEGREGATION, self.has_mass_function.then(segregation).flatten()),
            (HARDEST, binaries.iter().map(in_kt).reduce(f64::max)),
            (HARDEST_NEW, binaries.iter().filter(is_new).map(in_kt).reduce(f64::max)),
        ];
        self.table.push(row.map(|(measure, value)| (measure, value.unwrap_or(f64::NAN))));
    }

    /// Gives the `draft` the numbers, and returns the panels.
    pub fn finish(self, draft: &mut Draft) -> Vec<Panel> {
        let line = Pen::line(self.table.colour, Style::Solid);
        let panel = |title, y: (Measure, Scale), pen, note| {
            let chart = Chart::new(&draft.units, title, (TIME, draft.span), y);
            let mut panel = chart.with(&self.table, y.0, pen, "").panel;
            panel.note(note);
            panel
        };
        let panels = vec![
            panel("Core radius", (CORE_RADIUS, FROM_ZERO), line, "weighted by density"),
            panel(
                "Mass segregation",
                (SEGREGATION, FROM_ZERO),
                line,
                "the stars in the inner 10% of the mass, against all",
            ),
            panel(
                if self.primordial.is_empty() {
                    "Hardest binary"
                } else {
                    "Hardest binary that is new"
                },
                (HARDEST_NEW, Scale::Decades),
                Pen::dots(line.colour, 5.0),
                "one of 10 to 100 kT forms as the core collapses",
            ),
        ];
        draft.tables.push(self.table);
        panels
    }
}

/// The `joined` binaries, and those that are left in the `output` because a third star is near.
fn with_disturbed(joined: &[Binary], Snapshot { header, bodies, .. }: &Snapshot) -> Vec<Binary> {
    let disturbed = header.units.iter().flat_map(|units| {
        bound_pairs(bodies, units, CLEARANCE).into_iter().map(|it| Binary::of(bodies, it, units))
    });
    joined.iter().copied().chain(disturbed).collect()
}

/// The kinetic energy of the `bodies` about their centre of mass.
fn own_kinetic_energy(bodies: &Bodies) -> f64 {
    let drift = bodies.centre_of_mass_velocity();
    bodies.iter().map(|body| 0.5 * body.mass * (body.velocity - drift).norm_squared()).sum()
}
