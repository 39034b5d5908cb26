//! One pass over the bodies, to learn their ranges and to choose units that suit `f32`.

use orrery_core::{Bodies, Species, Vec3Span, Vector3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ranks::Ranks;

/// How many bodies a thread takes at a time.
pub const CHUNK: usize = 8192;

/// The size of the whole system in working units. With masses of at most 1, `m / r³` then stays
/// within the range of `f32` from here down to [`SMALLEST_LENGTH`].
pub const LARGEST_LENGTH: f64 = (1u64 << 27) as f64;
/// The shortest distance, in working units, that `f32` arithmetic may see.
pub const SMALLEST_LENGTH: f64 = 1.0 / (1u64 << 36) as f64;
/// The largest ratio of two masses that `f32` arithmetic may see.
const WIDEST_MASS_RATIO: f64 = 1e12;

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The interval of `values`, which is unbounded if one of them is NaN.
    #[inline]
    pub fn of(values: &[f64]) -> Self {
        Self::of_mapped(values, |value| value)
    }

    #[inline]
    fn of_mapped(values: &[f64], map: impl Fn(f64) -> f64) -> Self {
        // Independent partial results, in the form that the compiler turns into vector instructions.
        const WAYS: usize = 8;
        let (mut low, mut high) = ([f64::INFINITY; WAYS], [f64::NEG_INFINITY; WAYS]);
        let mut sum = [0.0; WAYS];
        let mut include = |values: &[f64]| {
            for (way, value) in values.iter().map(|&value| map(value)).enumerate() {
                low[way] = if value < low[way] { value } else { low[way] };
                high[way] = if value > high[way] { value } else { high[way] };
                sum[way] += value;
            }
        };
        let (blocks, rest) = values.as_chunks::<WAYS>();
        blocks.iter().for_each(|block| include(block));
        include(rest);
        if sum.iter().any(|sum| sum.is_nan()) {
            return Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
        }
        (0..WAYS).map(|way| Self { low: low[way], high: high[way] }).fold(Self::EMPTY, Self::join)
    }

    #[inline]
    pub fn include(&mut self, value: f64) {
        self.low = if value < self.low { value } else { self.low };
        self.high = if value > self.high { value } else { self.high };
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// A box with its edges along the axes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub low: Vector3<f64>,
    pub high: Vector3<f64>,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: Vector3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        high: Vector3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn of(points: Vec3Span<'_>) -> Self {
        let of_chunk = |points: Vec3Span<'_>| {
            let axes = points.components().map(Interval::of);
            Self { low: axes.map(|axis| axis.low).into(), high: axes.map(|axis| axis.high).into() }
        };
        points.par_chunks(CHUNK).map(of_chunk).reduce(|| Self::EMPTY, Self::join)
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.zip_map(&other.low, |a, b| if a < b { a } else { b }),
            high: self.high.zip_map(&other.high, |a, b| if a > b { a } else { b }),
        }
    }

    /// The length of the longest edge.
    pub fn size(&self) -> f64 {
        (self.high - self.low).max()
    }
}

/// What decides how the forces of some bodies are best summed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub bounds: Bounds,
    pub masses: Interval,
    pub softenings: Interval,
    /// The least mass that is not zero.
    lightest: f64,
    /// How many bodies are not tracers.
    pub massive: usize,
    pub has_black_holes: bool,
    /// Whether there is a point mass that is not a black hole.
    pub has_point_masses: bool,
}

impl Survey {
    const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        masses: Interval::EMPTY,
        softenings: Interval::EMPTY,
        lightest: f64::INFINITY,
        massive: 0,
        has_black_holes: false,
        has_point_masses: false,
    };

    pub fn of(bodies: &Bodies) -> Self {
        let chunks = (
            bodies.positions().par_chunks(CHUNK),
            bodies.masses().par_chunks(CHUNK),
            bodies.softenings().par_chunks(CHUNK),
            bodies.species().par_chunks(CHUNK),
        );
        chunks.into_par_iter().map(Self::of_chunk).reduce(|| Self::EMPTY, Self::join)
    }

    /// That of every rank's bodies, where this is of one's.
    pub fn among(self, ranks: &Ranks) -> Self {
        ranks.reduce(self, Self::join)
    }

    fn of_chunk(
        (positions, mass, softening, species): (Vec3Span, &[f64], &[f64], &[Species]),
    ) -> Self {
        let (masses, softenings) = (Interval::of(mass), Interval::of(softening));
        let is_point_mass =
            |i: usize| softening[i] == 0.0 && mass[i] > 0.0 && species[i] != Species::BlackHole;
        let has_tracers = masses.low <= 0.0;
        let unless_zero = |mass: f64| if mass > 0.0 { mass } else { f64::MAX };
        Self {
            bounds: Bounds::of(positions),
            masses,
            softenings,
            lightest: if has_tracers { Interval::of_mapped(mass, unless_zero) } else { masses }.low,
            massive: if has_tracers {
                mass.iter().filter(|&&m| m > 0.0).count()
            } else {
                mass.len()
            },
            // Black holes are the last species, and a maximum vectorises where a search does not.
            has_black_holes: species.iter().fold(0, |last, &s| last.max(s as u8))
                == Species::BlackHole as u8,
            has_point_masses: softenings.low == 0.0 && (0..mass.len()).any(is_point_mass),
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.join(other.bounds),
            masses: self.masses.join(other.masses),
            softenings: self.softenings.join(other.softenings),
            lightest: self.lightest.min(other.lightest),
            massive: self.massive + other.massive,
            has_black_holes: self.has_black_holes || other.has_black_holes,
            has_point_masses: self.has_point_masses || other.has_point_masses,
        }
    }

    /// Whether every number is finite, and none is negative that must not be.
    pub fn is_sound(&self) -> bool {
        let is_sound = |Interval { low, high }| low >= 0.0 && high.is_finite();
        self.bounds.size().is_finite() && is_sound(self.masses) && is_sound(self.softenings)
    }

    pub fn masses_fit_f32(&self) -> bool {
        self.masses.high <= WIDEST_MASS_RATIO * self.lightest
    }
}

/// The factors that put lengths and masses into working units, in which G is 1. They are powers of
/// two, so they round nothing.
#[derive(Clone, Copy, Debug)]
pub struct Scaling {
    pub length: f64,
    pub mass: f64,
}

impl Scaling {
    pub const NONE: Self = Self { length: 1.0, mass: 1.0 };

    /// For bodies and targets that span `size` and whose greatest mass is `heaviest`.
    pub fn new(size: f64, heaviest: f64) -> Self {
        // The power of two that takes a number to between 1/2 and 1.
        let shrinking = |value: f64| match value.is_normal() {
            true => 0.5 / f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()),
            false => 1.0,
        };
        Self { length: LARGEST_LENGTH * shrinking(size), mass: shrinking(heaviest) }
    }
}
