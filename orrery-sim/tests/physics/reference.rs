//! A plain scalar sum that shares no code with the solvers, and errors measured against it.

use std::collections::HashMap;

use orrery_sim::{
    Bodies, Field, Targets, Units, Vector3,
    gravity::{Device, Gravity, GravitySettings, Kernel, Method},
    scene::Scene,
};
use rayon::prelude::*;

/// The enclosed share of the mass and the depth of the potential, at a distance `r` from a unit mass.
pub fn softened(kernel: Kernel, r: f64, softening: f64) -> (f64, f64) {
    let (h, s) = (2.8 * softening, r.hypot(softening));
    let u = r / h;
    let series = |terms: &[(f64, i32)]| terms.iter().map(|&(c, n)| c * u.powi(n)).sum::<f64>();
    match kernel {
        Kernel::Plummer => ((r / s).powi(3), 1.0 / s),
        Kernel::Spline if r >= h => (1.0, 1.0 / r),
        Kernel::Spline if u < 0.5 => (
            series(&[(32.0 / 3.0, 3), (-192.0 / 5.0, 5), (32.0, 6)]),
            series(&[(14.0 / 5.0, 0), (-16.0 / 3.0, 2), (48.0 / 5.0, 4), (-32.0 / 5.0, 5)]) / h,
        ),
        Kernel::Spline => (
            series(&[(-1.0 / 15.0, 0), (64.0 / 3.0, 3), (-48.0, 4), (38.4, 5), (-32.0 / 3.0, 6)]),
            series(&[
                (-1.0 / 15.0, -1),
                (3.2, 0),
                (-32.0 / 3.0, 2),
                (16.0, 3),
                (-9.6, 4),
                (32.0 / 15.0, 5),
            ]) / h,
        ),
    }
}

/// The true field at one body, with G = 1.
pub struct Exact {
    pub index: usize,
    pub acceleration: Vector3<f64>,
    pub potential: f64,
    /// What errors in the acceleration are relative to.
    pub scale: f64,
}

/// The true field at about `samples` of the bodies.
pub fn exact(bodies: &Bodies, kernel: Kernel, samples: usize) -> Vec<Exact> {
    let stride = (bodies.len() / samples) | 1;
    exact_at(bodies, kernel, &Vec::from_iter((0..bodies.len() as u32).step_by(stride)))
}

/// The true field at the bodies with these `indices`.
pub fn exact_at(bodies: &Bodies, kernel: Kernel, indices: &[u32]) -> Vec<Exact> {
    let at = |index: usize| {
        let target = bodies.at(index);
        let (mut acceleration, mut potential, mut sizes) = (Vector3::zeros(), 0.0, 0.0);
        for (_, source) in bodies.iter().enumerate().filter(|&(i, b)| i != index && b.mass > 0.0) {
            let offset = source.position - target.position;
            let r = offset.norm();
            let (share, depth) = softened(kernel, r, source.softening.max(target.softening));
            potential -= source.mass * depth;
            if r > 0.0 {
                acceleration += offset / r * (source.mass * share / (r * r));
                sizes += source.mass * share / (r * r);
            }
        }
        Exact { index, acceleration, potential, scale: acceleration.norm().max(1e-3 * sizes) }
    };
    indices.par_iter().map(|&index| at(index as usize)).collect()
}

#[derive(Debug)]
pub struct Errors {
    pub p99: f64,
    pub max: f64,
    pub potential_p99: f64,
}

impl Errors {
    /// The errors of `found(body)`, an acceleration and a potential.
    pub fn new(exact: &[Exact], found: impl Fn(usize) -> (Vector3<f64>, f64)) -> Self {
        let relative = |miss: f64, scale: f64| if miss == 0.0 { 0.0 } else { miss / scale };
        let error = |truth: &Exact| {
            let (acceleration, potential) = found(truth.index);
            (
                relative((acceleration - truth.acceleration).norm(), truth.scale),
                relative((potential - truth.potential).abs(), truth.potential.abs()),
            )
        };
        let (mut forces, mut potentials): (Vec<f64>, Vec<f64>) = exact.iter().map(error).unzip();
        forces.sort_by(f64::total_cmp);
        potentials.sort_by(f64::total_cmp);
        let rank = (exact.len() * 99).div_ceil(100) - 1;
        Self { p99: forces[rank], max: forces[exact.len() - 1], potential_p99: potentials[rank] }
    }

    pub fn of(field: &Field, exact: &[Exact]) -> Self {
        Self::new(exact, |i| (field.accelerations.at(i), field.potentials[i]))
    }

    /// The errors of a `field` that has an entry for each of the `exact` ones.
    pub fn in_order(field: &Field, exact: &[Exact]) -> Self {
        let places: HashMap<usize, usize> =
            exact.iter().map(|truth| truth.index).zip(0..).collect();
        Self::new(exact, |i| (field.accelerations.at(places[&i]), field.potentials[places[&i]]))
    }

    /// The errors of multipoles on the `active` bodies alone.
    pub fn of_active(bodies: &Bodies, active: &[u32], exact: &[Exact], tolerance: f64) -> Self {
        let (mut gravity, mut field) =
            (solver(Method::Fmm, tolerance, Kernel::Spline), Field::default());
        gravity.evaluate(bodies, Targets::Bodies(active), &mut field).unwrap();
        Self::in_order(&field, exact)
    }

    /// Whether they are as `gravity.tolerance` promises.
    pub fn are_within(&self, tolerance: f64) -> bool {
        self.p99 < tolerance && self.potential_p99 < tolerance && self.max < 30.0 * tolerance
    }

    /// Asserts what `gravity.tolerance` promises.
    #[track_caller]
    pub fn assert_within(&self, tolerance: f64, case: &str) {
        assert!(self.are_within(tolerance), "{case} at {tolerance:e}: {self:?}");
    }
}

/// Asserts the `tolerances` for all the bodies of a `scene`, and for some alone.
pub fn assert_galaxies_within(scene: &str, count: usize, kernel: Kernel, tolerances: &[f64]) {
    let bodies = Scene::open(scene, &[&format!("count={count}")]).unwrap().build().unwrap().bodies;
    let all = exact(&bodies, kernel, 3000);
    let active = Vec::from_iter(all.iter().map(|truth| truth.index as u32));
    for &tolerance in tolerances {
        let (mut gravity, mut some) = (solver(Method::Fmm, tolerance, kernel), Field::default());
        gravity.evaluate(&bodies, Targets::Bodies(&active), &mut some).unwrap();
        let whole = Errors::of(&gravity.field(&bodies).unwrap(), &all);
        for (targets, errors) in [("all", whole), ("some", Errors::in_order(&some, &all))] {
            let case = format!("{scene} {count} {kernel:?}, {targets}");
            println!("{case}, {tolerance:e}: {:.2} of it", errors.p99 / tolerance);
            errors.assert_within(tolerance, &case);
        }
    }
}

pub fn solver(method: Method, tolerance: f64, kernel: Kernel) -> Gravity {
    solver_on(Device::Cpu, method, tolerance, kernel)
}

pub fn solver_on(device: Device, method: Method, tolerance: f64, kernel: Kernel) -> Gravity {
    let settings = GravitySettings { method, device, kernel, tolerance: Some(tolerance) };
    Gravity::new(&Units::NBODY, settings).unwrap()
}
