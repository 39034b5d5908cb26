//! The shaders of gravity, put together from their files and from what the processor's solver defines.

use super::{
    super::{
        check::CANCELLATION_FLOOR,
        fmm::forecast::{FINEST, LEAST_SHARE, WIDEST_ANGLE},
        softening::{INNER_DEPTH, INNER_FORCE, OUTER_DEPTH, OUTER_EXCESS, OUTER_FORCE},
        survey::SMALLEST_LENGTH,
    },
    operators::operators,
    report::{self, shared_words},
};
use crate::card::{Argument, Shader};

/// The number of threads in a workgroup that sorts or counts: one for each value of a digit.
pub const TEAM: usize = 256;
/// The number of threads in a workgroup that sums forces: one for each bit of a word.
pub const LANES: usize = 32;

shared_words! { tiles:
    /// How many things each of a team's threads takes.
    EACH = 8;
    TILE = TEAM * EACH;
    /// The most words in a key, which are all the digits that a position has.
    MOST_WORDS = 6;
}

macro_rules! files {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),*)
    };
}

/// What every shader that handles bodies begins with.
pub fn basics() -> String {
    let numbers = [
        ("SMALLEST_LENGTH", SMALLEST_LENGTH),
        ("ROUNDING", f32::EPSILON.into()),
        ("CANCELLATION_FLOOR", CANCELLATION_FLOOR),
        ("LEAST_SHARE", LEAST_SHARE),
        ("FINEST", FINEST),
        ("WIDEST_ANGLE", WIDEST_ANGLE),
        ("SPLINE_EXCESS", OUTER_EXCESS),
    ];
    let numbers = numbers.map(|(name, value)| format!("const {name} = {value:e}f;\n"));
    numbers.concat() + &report::layout() + files!("lattice")
}

/// The force between two points, and the exchanges between the threads that sum such forces.
fn pairs() -> String {
    let polynomial = |coefficients: &[f64]| {
        let nest = |inner, coefficient: &f64| format!("({coefficient:e} + u * {inner})");
        let highest = format!("({:e})", coefficients[coefficients.len() - 1]);
        coefficients.iter().rev().skip(1).fold(highest, nest)
    };
    let piece = |name, force: &[f64], depth: &[f64]| {
        let (force, depth) = (polynomial(force), polynomial(depth));
        format!("fn {name}_spline(u: f32) -> vec2f {{ return vec2f({force}, {depth}); }}\n")
    };
    piece("inner", &INNER_FORCE, &INNER_DEPTH)
        + &piece("outer", &OUTER_FORCE, &OUTER_DEPTH)
        + files!("pair", "lanes")
}

/// The tree's cells, with the operators of the order that the `arguments` name.
fn cells(arguments: &[(&str, Argument<'_>)]) -> String {
    let is_order = |order| {
        arguments.iter().any(|it| matches!(it, ("ORDER", Argument::Constant(own)) if *own == order))
    };
    let operators = if is_order(4) { operators::<4, 25>() } else { operators::<6, 49>() };
    basics() + &operators + files!("cells")
}

pub const SORT: Shader = Shader {
    name: "sort",
    threads: TEAM,
    text: |_| basics() + &tiles() + files!("scan", "curve", "sort"),
};

pub const TREE: Shader = Shader {
    name: "tree",
    threads: TEAM,
    text: |_| basics() + &tiles() + files!("scan", "curve", "tree"),
};

pub const MOMENTS: Shader =
    Shader { name: "moments", threads: 64, text: |arguments| cells(arguments) + files!("moments") };

pub const WALK: Shader = Shader {
    name: "walk",
    threads: LANES,
    text: |arguments| cells(arguments) + &pairs() + files!("lists", "judge", "walk"),
};

pub const DIRECT: Shader =
    Shader { name: "direct", threads: LANES, text: |_| basics() + &pairs() + files!("direct") };

pub const WHOLE: Shader =
    Shader { name: "whole", threads: TEAM, text: |_| basics() + files!("whole") };
