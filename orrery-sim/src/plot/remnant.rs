//! The panels of a merger's remnant, with all its stars together.

use super::{
    Draft,
    figure::{INK, MUTED, Panel, Pen, Scale, Style},
    measure::{Kind, Measure, TIME},
    profiles::{
        FROM_ZERO, RADIAL, RADIUS, ROTATION, SURFACE_DENSITY, TANGENTIAL, shape_panel, shapes,
        shells,
    },
    table::{Chart, Table},
};
use crate::{
    analysis::{Spheroid, Subject},
    io::Snapshot,
};

const FIT: Measure = Measure("sersic_fit", "", Kind::MassPer(2));

/// Gives the `draft` the numbers, and returns the panels. There are none if the stars are not one spheroid.
pub fn measure(draft: &mut Draft, snapshot: &Snapshot, subject: &Subject) -> Vec<Panel> {
    let stars = Spheroid::of(&snapshot.bodies, subject).map(|stars| stars.population);
    let Some((sky, stars)) = stars.and_then(|stars| Some((stars.projection()?, stars))) else {
        return Vec::new();
    };
    let (units, time) = (&draft.units, snapshot.header.time.unwrap_or(f64::NAN));
    let [mut rings, shells, shapes] = [
        Table::new("projection", Spheroid::NAME, INK),
        shells(&stars, Spheroid::NAME, INK, time),
        shapes(&stars, Spheroid::NAME, INK, time),
    ];
    for &[radius, density, fit] in &sky.rings {
        rings.push([(TIME, time), (RADIUS, radius), (SURFACE_DENSITY, density), (FIT, fit)]);
    }
    let size = units.text(sky.effective_radius, Kind::Length);
    let law = format!("Sérsic, n = {:.1}; effective radius {size}", sky.sersic_index);
    let chart = |title, y| Chart::new(units, title, (RADIUS, Scale::Log), y);
    let profile = chart("All stars: profile on the sky", (SURFACE_DENSITY, Scale::Log))
        .with(&rings, FIT, Pen::line(MUTED, Style::Solid).faded(0.4), &law)
        .with(&rings, SURFACE_DENSITY, Pen::dots(INK, 6.0), "");
    let motion = chart("All stars: motion", (ROTATION, FROM_ZERO))
        .lines([&shells], RADIAL, Style::Solid, "radial σ")
        .lines([&shells], TANGENTIAL, Style::Dashed, "tangential σ")
        .lines([&shells], ROTATION, Style::Dotted, "rotation");
    let panels =
        vec![profile.panel, shape_panel(units, "All stars: shape", [&shapes]), motion.panel];
    draft.tables.extend([rings, shells, shapes]);
    panels
}
