//! What a study, or its user, may set. The defaults make a plain galaxy of two arms.

use super::Family;
use crate::{Colour, fields::Parameter};

/// The quality profiles. Each lets the viewer draw 32 more of each 256 tracers than the one before.
pub(super) const QUALITIES: &[&str] = &["low", "medium", "high", "full"];

#[rustfmt::skip]
pub(super) fn all() -> Vec<Parameter> {
    let number = Parameter::number;
    let colour = |name, [red, green, blue]: [f32; 3], help| Parameter::colour(name, Colour { red, green, blue }, help);
    vec![
        Parameter::integer("count", 30_000_000, Family::CYCLE..=u32::MAX, "The number of tracers."),
        Parameter::choice("quality", "full", QUALITIES, "Caps what the viewer draws at 160, 192, 224 or 256 of each 256 tracers."),
        Parameter::seed(),
        number("radius", 15.0, 0.1..=1000.0, "The disc's radius in kpc. Other lengths are shares of it."),

        number("period", 240.0, 1.0..=1e5, "The seconds that an orbit of one radius takes where the rotation curve is flat."),
        number("core", 0.12, 0.02..=1.0, "The radius within which the rotation curve rises."),
        number("pattern_period", 200.0, 1.0..=1e5, "The seconds in which the arms and the bar turn once."),

        Parameter::integer("arms", 2, 1..=8, "The number of arms."),
        number("pitch", 18.0, 5.0..=45.0, "The angle between an arm and a circle, in degrees."),
        number("arm_start", 0.15, 0.05..=0.6, "Where the arms begin and the bar ends."),
        number("arm_width", 0.04, 0.01..=0.15, "An arm's standard deviation at 0.7 of the radius. It widens outward."),
        number("raggedness", 0.5, 0.0..=1.0, "How far the arms stray from a logarithmic spiral."),
        number("segments", 0.5, 0.0..=1.0, "How deeply the arms are broken."),
        number("feathers", 0.5, 0.0..=2.0, "Streaks of stars and dust that leave the arms."),
        number("flocculence", 0.3, 0.0..=1.0, "Fragments of arm between the arms."),
        number("spurs", 0.0, 0.0..=1.0, "How far the outer arms give way to fragments."),
        number("bar", 0.0, 0.0..=1.0, "A bar, with its lanes of dust."),
        number("wake", 0.0, 0.0..=1.0, "A tide that draws the first arm out into a plume."),
        number("ring", 0.0, 0.0..=2.0, "A ring in which stars form."),
        number("ring_radius", 0.4, 0.1..=1.0, "Where the ring is."),
        number("arc", 0.0, 0.0..=1.0, "An arc of young stars along one side of the rim."),
        number("veil", 0.0, 0.0..=4.0, "Lobes of glowing gas over the poles."),
        number("halo", 0.1, 0.0..=4.0, "A faint glow about the rim."),

        number("bulge", 1.0, 0.0..=4.0, "The light of the bulge."),
        number("bulge_radius", 0.07, 0.02..=0.3, "The bulge's scale length."),
        number("disc", 1.0, 0.0..=4.0, "The light of the old disc."),
        number("young", 1.0, 0.0..=4.0, "The light of young stars."),
        number("nebulae", 1.0, 0.0..=4.0, "The light of H II regions."),
        number("dust", 1.0, 0.0..=4.0, "The optical depth of the dust."),
        number("sky", 1.0, 0.0..=4.0, "The light of background stars and galaxies."),
        number("diffraction", 1.0, 0.0..=4.0, "The spikes about the core."),
        number("lens", 0.06, 0.0..=0.3, "The Einstein radius of the pointer, in widths of the view."),

        colour("core_colour", [1.0, 0.68, 0.36], "Old stars in the middle."),
        colour("disc_colour", [1.0, 0.85, 0.68], "Old stars further out."),
        colour("arm_colour", [0.35, 0.6, 1.0], "Young stars."),
        colour("outer_colour", [0.2, 0.42, 1.0], "Stars in the outskirts."),
        number("outer_radius", 0.8, 0.2..=2.0, "Where the outskirts begin."),
        colour("nebula_colour", [1.0, 0.16, 0.22], "H II regions and the veil."),
        colour("rim_colour", [0.25, 0.15, 0.1], "Light that thin dust scatters."),
    ]
}
