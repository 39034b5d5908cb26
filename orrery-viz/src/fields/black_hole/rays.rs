//! Rays of light in Schwarzschild's space, as tables for the card.
//!
//! A ray is followed back from a distant eye. With u = 1/r, and the angle that it has swept about the
//! hole as the variable, it obeys u'' = 3u² - u, from u = 0 and u' = 1/b. The impact parameter b is how
//! far from the hole the eye sees it.

use std::{f64::consts::PI, sync::LazyLock};

use nalgebra::Vector4;

use crate::{Size, fields::Table};

/// The radii at the ends of [`AIMS`].
pub const RADII: [f64; 2] = [3.2, 128.0];
/// The angle at the ends of both tables, which is enough for three images.
pub const LONGEST_SWEEP: f64 = 3.0 * PI;
/// The impact parameter in the middle row of [`RAYS`].
pub const MIDDLE_IMPACT: f64 = 8.0;

const HORIZON: f64 = 0.5;
/// In radians. It puts the edge of the shadow right to a millionth.
const LONGEST_STEP: f64 = 0.1;

/// For each angle and, in the rows, each logarithm of the radius: b/r of the ray that ends there, and by
/// how much the image of a small body there is stretched away from the hole.
pub static AIMS: LazyLock<Table> = LazyLock::new(|| {
    let size = Size::new(512, 64);
    Table::of_rows(size, |row| {
        let radius = RADII[0] * (RADII[1] / RADII[0]).powf(row);
        let step = LONGEST_SWEEP / f64::from(size.width - 1);
        let mut impact = radius * step;
        let aims = (1..size.width).map(move |column| {
            let (found, ray) = aim(radius, step * f64::from(column), impact);
            impact = found + step * found * found * ray.slope() / ray.response();
            [found / radius, found / (radius * ray.response()), 0.0, 0.0].map(|it| it as f32)
        });
        [[0.0, 1.0, 0.0, 0.0]].into_iter().chain(aims).collect()
    })
});

/// For each angle and, in the rows, each b / (b + [`MIDDLE_IMPACT`]): u, the whole angle by which the ray
/// is bent, and whether it came from the sky and not from the hole.
pub static RAYS: LazyLock<Table> = LazyLock::new(|| {
    let size = Size::new(96, 2048);
    Table::of_rows(size, |row| {
        let row = row.clamp(1e-4, 1.0 - 1e-6);
        let step = LONGEST_SWEEP / f64::from(size.width - 1);
        let mut path = vec![Ray::from_eye(MIDDLE_IMPACT * row / (1.0 - row))];
        let mut ray = path[0];
        while (0.0..HORIZON).contains(&ray.nearness()) {
            ray = *path.push_mut(ray.swept(step));
        }
        let escapes = ray.nearness() < 0.0;
        // So far out it is straight: u is a sine.
        let beyond = (ray.nearness() / ray.slope()).atan();
        let bend = (path.len() - 1) as f64 * step - beyond - PI;
        let at = |column: usize| path.get(column).unwrap_or(&ray).nearness().min(HORIZON);
        let item = |column| [at(column), bend, escapes.into(), 0.0].map(|it| it as f32);
        (0..size.width as usize).map(item).collect()
    })
});

/// The impact parameter of the ray that reaches `radius` after this `sweep`, by Newton's method from a
/// close `guess`, and that ray.
fn aim(radius: f64, sweep: f64, guess: f64) -> (f64, Ray) {
    let steps = (sweep / LONGEST_STEP).ceil();
    let improve = |impact: f64| {
        let ray = (0..steps as u32).fold(Ray::from_eye(impact), |ray, _| ray.swept(sweep / steps));
        ((impact.recip() - (ray.nearness() - radius.recip()) / ray.response()).recip(), ray)
    };
    improve(improve(guess).0)
}

/// u and u', then their derivatives by 1/b.
#[derive(Clone, Copy)]
struct Ray(Vector4<f64>);

impl Ray {
    fn from_eye(impact: f64) -> Self {
        Self(Vector4::new(0.0, impact.recip(), 0.0, 1.0))
    }

    fn nearness(self) -> f64 {
        self.0.x
    }

    fn slope(self) -> f64 {
        self.0.y
    }

    fn response(self) -> f64 {
        self.0.z
    }

    /// One step of the classical Runge-Kutta method.
    fn swept(self, angle: f64) -> Self {
        let rate = |at: Vector4<f64>| {
            Vector4::new(at.y, (3.0 * at.x - 1.0) * at.x, at.w, (6.0 * at.x - 1.0) * at.z) * angle
        };
        let first = rate(self.0);
        let second = rate(self.0 + first / 2.0);
        let third = rate(self.0 + second / 2.0);
        Self(self.0 + (first + (second + third) * 2.0 + rate(self.0 + third)) / 6.0)
    }
}
