//! Arrangements of bodies that strain a tree code, each in its own way.

use orrery_sim::{
    Bodies, Body, Units, Vector3,
    models::{Hernquist, Plummer},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Makes about `count` bodies.
pub type Distribution = fn(usize) -> Bodies;

pub const ALL: [(&str, Distribution); 12] = [
    ("hernquist", hernquist),
    ("plummer", plummer),
    ("disc", disc_in_halo),
    ("cube", cube),
    ("lattice", lattice),
    ("clumps", clumps_within_clumps),
    ("masses", masses_over_eight_decades),
    ("star", star_with_ring),
    ("shell", shell),
    ("line", line),
    ("ring", ring),
    ("knot", knot),
];

/// Ways in which about `count` of the bodies can be the active ones.
pub fn active_sets(bodies: &Bodies, count: usize) -> [(&'static str, Vec<u32>); 3] {
    let round = |centre: Vector3<f64>, count: usize| {
        let distance = |&i: &u32| (bodies.positions().at(i as usize) - centre).norm();
        let mut all = Vec::from_iter(0..bodies.len() as u32);
        all.select_nth_unstable_by(count, |a, b| distance(a).total_cmp(&distance(b)));
        all.truncate(count);
        all
    };
    let spread =
        |count: usize| (0..bodies.len() as u32).step_by((bodies.len() / count) | 1).collect();
    let [first, last] = [0, bodies.len() - 1].map(|i| round(bodies.positions().at(i), count / 2));
    let mut clumps = [first, last, spread(8)].concat();
    clumps.sort_unstable();
    clumps.dedup();
    [
        ("spread", spread(count)),
        ("core", round(bodies.centre_of_mass(), count)),
        ("two clumps and strays", clumps),
    ]
}

pub fn at_rest(mass: f64, position: impl Into<Vector3<f64>>) -> Body {
    Body::new(mass, position, [0.0; 3])
}

fn draw(count: usize, mut body: impl FnMut(&mut ChaCha8Rng) -> Body) -> Bodies {
    let mut rng = ChaCha8Rng::seed_from_u64(count as u64);
    (0..count).map(|_| body(&mut rng)).collect()
}

fn in_cube(rng: &mut ChaCha8Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| rng.random_range(-1.0..1.0))
}

fn in_plane(rng: &mut ChaCha8Rng, radius: f64, height: f64) -> [f64; 3] {
    let (sin, cos) = rng.random_range(0.0..std::f64::consts::TAU).sin_cos();
    [radius * cos, radius * sin, height * rng.random_range(-1.0_f64..1.0).atanh()]
}

pub fn hernquist(count: usize) -> Bodies {
    Hernquist::new(1.0, 1.0, count).softening(0.0).sample(&Units::NBODY, 1).unwrap()
}

pub fn plummer(count: usize) -> Bodies {
    Plummer::new(1.0, 1.0, count).softening(0.0).sample(&Units::NBODY, 2).unwrap()
}

pub fn disc_in_halo(count: usize) -> Bodies {
    let halo = Hernquist::new(20.0, 6.0, count / 2).softening(0.0);
    let mut bodies = halo.sample(&Units::NBODY, 3).unwrap();
    bodies.append(draw(count / 2, |rng| {
        let radius = -(rng.random::<f64>() * rng.random::<f64>()).ln();
        at_rest(2.0 / count as f64, in_plane(rng, radius, 0.05))
    }));
    bodies
}

pub fn cube(count: usize) -> Bodies {
    draw(count, |rng| at_rest(1.0, in_cube(rng)))
}

pub fn lattice(count: usize) -> Bodies {
    let side = (count as f64).cbrt().round() as usize;
    let site = |i: usize| [i % side, i / side % side, i / side / side].map(|k| k as f64);
    (0..side.pow(3)).map(|i| at_rest(1.0, site(i))).collect()
}

/// Six clumps, each made of six a fifth its size, and so on.
pub fn clumps_within_clumps(count: usize) -> Bodies {
    draw(count, |rng| {
        let (mut path, mut position) = (0, in_cube(rng) * 0.2_f64.powi(5));
        for depth in 0..5 {
            path = 7 * path + rng.random_range(1..=6);
            position += in_cube(&mut ChaCha8Rng::seed_from_u64(path)) * 0.2_f64.powi(depth);
        }
        at_rest(1.0, position)
    })
}

pub fn masses_over_eight_decades(count: usize) -> Bodies {
    let (mut bodies, mut rng) = (plummer(count), ChaCha8Rng::seed_from_u64(4));
    bodies.masses_mut().fill_with(|| (rng.random::<f64>() + 1e-4).powi(-2));
    bodies
}

/// One body holds nearly all the mass, and feels only what little the rest fails to cancel.
pub fn star_with_ring(count: usize) -> Bodies {
    let mut bodies = Bodies::from_iter([at_rest(1.0, [0.0; 3])]);
    bodies.append(draw(count, |rng| {
        let radius = rng.random_range(1.0..2.0);
        at_rest(1e-3 / count as f64, in_plane(rng, radius, 1e-3))
    }));
    bodies
}

/// A hollow sphere, with a tenth of the bodies inside it as tracers, where the forces cancel.
pub fn shell(count: usize) -> Bodies {
    draw(count, |rng| match rng.random_bool(0.1) {
        true => at_rest(0.0, in_cube(rng) * 0.5),
        false => at_rest(
            1.0,
            std::iter::repeat_with(|| in_cube(rng)).find(|x| x.norm() < 1.0).unwrap().normalize(),
        ),
    })
}

/// Evenly spaced along a diagonal, where the errors of expansions all have one sign.
pub fn line(count: usize) -> Bodies {
    (0..count).map(|i| at_rest(1.0, Vector3::new(1.0, 0.7, 0.3) * i as f64)).collect()
}

/// Evenly spaced round a circle, so that every body has much the same error.
pub fn ring(count: usize) -> Bodies {
    let angles = (0..count).map(|i| std::f64::consts::TAU * i as f64 / count as f64);
    angles.map(|angle| at_rest(1.0, [angle.cos(), angle.sin(), 0.0])).collect()
}

/// Up to half the bodies are softened and at one place, and so share one error.
pub fn knot(count: usize) -> Bodies {
    let knotted = (count / 2).min(5000);
    let mut bodies = plummer(count - knotted);
    let Body { mass, position, .. } = bodies.at(0);
    let place = |rng: &mut _| position * 0.9 + in_cube(rng) * 1e-9;
    bodies.append(draw(knotted, |rng| Body { softening: 0.01, ..at_rest(mass, place(rng)) }));
    bodies
}
