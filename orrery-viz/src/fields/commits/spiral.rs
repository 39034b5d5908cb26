//! The one spiral. `spiral.glsl` has the same formula, and takes its numbers from here.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector2;

/// The angle between an arm and a circle, and the most by which one arm's may differ, in degrees.
const PITCH: f64 = 20.0;
const PITCH_JITTER: f64 = 0.15;
/// The golden angle, by which neighbours get unlike jitters and drifts.
const STAGGER: f64 = 2.399_963_229_728_653;
/// The most that a star drifts from its place, and that a strand lies from the centre line, in radians.
const MOST_DRIFT: f64 = 0.35;
const MOST_SPREAD: f64 = 0.42;
/// The most of the way to the edge of a lane that each may take. They leave a margin, also to where
/// a neighbour's jitter can bring that edge.
const JITTER_SHARE: f64 = 0.1;
const DRIFT_SHARE: f64 = 0.18;
const SPREAD_SHARE: f64 = 0.68;
/// The drift is a swell that runs outward: its period in seconds, and its radians for each e-fold.
const DRIFT_PERIOD: f64 = 46.0;
const DRIFT_WINDING: f64 = 1.1;
/// The two-armed density wave: the cotangent of its pitch, and the power that narrows its crests.
const WAVE_WINDING: f64 = 1.55;
const WAVE_SHARPNESS: f64 = 2.6;

/// Logarithmic arms, evenly spaced in a disc of unit radius. Each has a lane: the angles that are
/// nearer to its centre line than to another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spiral {
    arms: u32,
    /// The most that an arm's winding differs from the usual.
    jitter: f64,
    drift: f64,
    spread: f64,
}

/// How the spiral stands at one moment. The angles are reduced in f64, so they suit f32 for ever.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// How far the whole disc has turned anticlockwise, in radians.
    pub turn: f64,
    /// The phase of the drift, in radians.
    pub swell: f64,
}

impl Pose {
    /// The pose after so many seconds. The disc turns clockwise, so that its arms trail.
    pub fn at(seconds: f64) -> Self {
        let phase = |period: f64| TAU * (-seconds / period).rem_euclid(1.0);
        Self { turn: phase(Spiral::TURN_PERIOD), swell: phase(DRIFT_PERIOD) }
    }
}

/// The radians through which a line of this pitch winds while its radius grows e-fold.
fn winding(pitch: f64) -> f64 {
    pitch.to_radians().tan().recip()
}

impl Spiral {
    /// The radius at which the arms begin.
    pub const INNER_RADIUS: f64 = 0.1;
    /// The disc is squeezed by this along y, so that it seems tilted.
    const ASPECT: f64 = 0.78;
    /// The seconds in which the disc turns once.
    const TURN_PERIOD: f64 = 210.0;

    /// A spiral with so many arms, and at least one. The more there are, the less they stray.
    pub fn new(arms: u32) -> Self {
        let arms = arms.max(1);
        let half_lane = PI / f64::from(arms);
        let drift = MOST_DRIFT.min(DRIFT_SHARE * half_lane);
        let folds = drift / winding(PITCH) - Self::INNER_RADIUS.ln();
        let most_jitter = winding(PITCH) - winding(PITCH + PITCH_JITTER);
        let jitter = most_jitter.min(JITTER_SHARE * half_lane / folds);
        Self { arms, jitter, drift, spread: MOST_SPREAD.min(SPREAD_SHARE * half_lane) }
    }

    /// The point of an arm's centre line at this radius.
    pub fn centre_line(&self, arm: u32, radius: f64, pose: Pose) -> Vector2<f64> {
        on_disc(radius, self.angle(arm, radius) + pose.turn)
    }

    /// Where a star is, drift and all, whose place is at `radius` and from -1 to 1 `across` its arm.
    pub fn star(&self, arm: u32, radius: f64, across: f64, pose: Pose) -> Vector2<f64> {
        let phase = pose.swell + DRIFT_WINDING * folds(radius) + STAGGER * f64::from(arm);
        let drift = self.drift * phase.sin();
        let radius = radius * (drift / winding(PITCH)).exp();
        on_disc(radius, self.angle(arm, radius) + pose.turn + drift + self.spread * across)
    }

    /// The arm in whose lane a point lies, and the point's radius. It takes no account of drift.
    pub fn arm_at(&self, point: Vector2<f64>, pose: Pose) -> (u32, f64) {
        let round = Vector2::new(point.x, point.y / Self::ASPECT);
        let (radius, angle) = (round.norm(), round.y.atan2(round.x) - pose.turn);
        let arms = f64::from(self.arms);
        let lanes = (angle - winding(PITCH) * folds(radius)) * arms / TAU;
        // Jitter is well under a lane, so the nearest arm is one of the two on either side.
        let [before, after] = [0.0, 1.0].map(|step| (lanes.floor() + step).rem_euclid(arms) as u32);
        let gap = |arm| ((angle - self.angle(arm, radius) + PI).rem_euclid(TAU) - PI).abs();
        (if gap(before) <= gap(after) { before } else { after }, radius)
    }

    /// The greatest factor by which drift changes a radius.
    pub(super) fn reach(&self) -> f64 {
        (self.drift / winding(PITCH)).exp()
    }

    fn angle(&self, arm: u32, radius: f64) -> f64 {
        let arm = f64::from(arm);
        let winding = winding(PITCH) + self.jitter * (STAGGER * arm).sin();
        TAU * arm / f64::from(self.arms) + winding * folds(radius)
    }

    /// The shader's copy, with this spiral's numbers.
    pub(super) fn glsl(&self) -> String {
        let numbers = [
            ("ARMS", f64::from(self.arms)),
            ("WINDING", winding(PITCH)),
            ("JITTER", self.jitter),
            ("STAGGER", STAGGER),
            ("DRIFT", self.drift),
            ("DRIFT_WINDING", DRIFT_WINDING),
            ("SPREAD", self.spread),
            ("INNER_RADIUS", Self::INNER_RADIUS),
            ("ASPECT", Self::ASPECT),
            ("WAVE_WINDING", WAVE_WINDING),
            ("WAVE_SHARPNESS", WAVE_SHARPNESS),
        ];
        let lines = numbers.map(|(name, value)| format!("const float {name} = {value:.9e};\n"));
        lines.concat() + include_str!("spiral.glsl")
    }
}

/// How many times the radius has grown e-fold since the arms began.
fn folds(radius: f64) -> f64 {
    (radius / Spiral::INNER_RADIUS).ln()
}

fn on_disc(radius: f64, angle: f64) -> Vector2<f64> {
    radius * Vector2::new(angle.cos(), Spiral::ASPECT * angle.sin())
}
