//! How the bodies lie in memory, a lane for each, and the terms in which the kernels are called.

use orrery_core::Vector3;
use serde::{Deserialize, Serialize};

pub const LANES: usize = 8;
pub type Row = [f64; LANES];
/// Where a lane with no body is parked: far in any units, with powers that are still finite.
pub const FAR_AWAY: f64 = 1e40;
/// Parked lanes must not meet each other either.
const SPACED_OUT: Row = [0.0, 1e39, 2e39, 3e39, 4e39, 5e39, 6e39, 7e39];

/// Eight bodies, with positions about the star and velocities about the centre of mass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Block {
    pub position: [Row; 3],
    pub velocity: [Row; 3],
    /// From the planets, as last evaluated.
    pub acceleration: [Row; 3],
    /// 1 for the bodies that a [`Stage`] moves, and 0 for the others.
    pub pace: Row,
}

impl Block {
    pub const EMPTY: Self = Self {
        position: [[FAR_AWAY; LANES], SPACED_OUT, [0.0; LANES]],
        velocity: [[0.0; LANES]; 3],
        acceleration: [[0.0; LANES]; 3],
        pace: [0.0; LANES],
    };
}

/// Eight planets, as the other bodies feel them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Sources {
    pub gm: Row,
    /// The squared reach of an encounter is `hill` times the squared distance from the star, plus `bulk`.
    pub hill: Row,
    pub bulk: Row,
    pub reach: Row,
    pub position: [Row; 3],
    /// How far the velocity goes in a step.
    pub stride: [Row; 3],
}

/// Two bodies, by their slots, whose pull on each other changes too fast for kicks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pair {
    /// The later of the two.
    pub body: usize,
    /// A planet, or [`STAR`](Self::STAR).
    pub planet: usize,
}

impl Pair {
    pub const STAR: usize = u32::MAX as usize;
}

/// A kick, then the star's recoil, then a drift along the Kepler orbits.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub kick: f64,
    pub recoil: Vector3<f64>,
    pub drift: f64,
}

/// The span in which encounters are looked for. With the offset d between two bodies and its
/// change u in a step, they are close if d² + u·(ahead d - spread u) is below the squared reach.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub ahead: f64,
    pub spread: f64,
}

impl Window {
    /// The next step: at its middle they are within 1.5 u, so no pair outside ever comes within u.
    pub const NEXT_STEP: Self = Self { ahead: 1.0, spread: 2.0 };
    /// The times before and after the present at which the corrector samples the forces.
    pub const CORRECTOR: Self = Self { ahead: 0.0, spread: 4.0 };
}

/// What stays the same for all the bodies in one evaluation.
#[derive(Clone, Copy)]
pub struct Survey {
    pub planets: usize,
    pub step: f64,
    pub window: Window,
    pub star_gm: f64,
    /// How near a body must come to touch the star.
    pub star_reach: f64,
}

/// How the star moves.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Recoil {
    /// The planets' momentum over the star's mass, which is the opposite of the star's velocity.
    pub velocity: Vector3<f64>,
    /// The velocity at which a kick moves all the other bodies: that, with its correction.
    pub corrected: Vector3<f64>,
}
