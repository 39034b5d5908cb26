//! Few-body systems with known answers, and ways to run them.

use orrery_sim::{
    Bodies, Body, Column, IntegratorKind, Settings, Simulation, Units, Vector3, elements::Elements,
    scene::Scene,
};

/// Every integrator but `auto`.
pub const ALL: [IntegratorKind; 5] = [
    IntegratorKind::Leapfrog,
    IntegratorKind::Yoshida4,
    IntegratorKind::Ias15,
    IntegratorKind::WisdomHolman,
    IntegratorKind::Hermite,
];

pub fn with(integrator: IntegratorKind, step: Option<f64>) -> Settings {
    Settings { integrator, step, ..Settings::default() }
}

pub fn start(bodies: &Bodies, settings: Settings) -> Simulation {
    Simulation::new(bodies.clone(), Units::NBODY, settings).unwrap()
}

pub fn at(time: f64, bodies: &Bodies, settings: Settings) -> Simulation {
    let mut simulation = start(bodies, settings);
    simulation.advance_to(time).unwrap();
    simulation
}

pub fn built_in(name: &str, settings: &[&str]) -> Simulation {
    let setup = Scene::open(name, settings).unwrap().build().unwrap();
    Simulation::new(setup.bodies, setup.units, setup.settings).unwrap()
}

pub fn energy_error(simulation: &mut Simulation) -> f64 {
    simulation.diagnostics().unwrap().energy_error
}

/// The largest distance between a body of one simulation and the same body of the other.
pub fn gap(a: &Simulation, b: &Simulation) -> f64 {
    assert_eq!(a.bodies().ids(), b.bodies().ids());
    let pairs = a.bodies().positions().iter().zip(b.bodies().positions().iter());
    pairs.map(|(a, b)| (a - b).norm()).max_by(f64::total_cmp).unwrap()
}

/// The simulation that a checkpoint of this one gives, after it has been stored.
pub fn resumed(simulation: &Simulation) -> Simulation {
    let stored = rmp_serde::to_vec_named(&simulation.checkpoint()).unwrap();
    Simulation::restore(rmp_serde::from_slice(&stored).unwrap()).unwrap()
}

/// The orbit of one body about another.
pub fn orbit(simulation: &Simulation, body: usize, about: usize) -> Elements {
    let (body, about) = (simulation.bodies().at(body), simulation.bodies().at(about));
    let gm = simulation.units().g() * (body.mass + about.mass);
    Elements::of(gm, body.position - about.position, body.velocity - about.velocity).unwrap()
}

pub fn with_radii(bodies: impl IntoIterator<Item = (Body, f64)>) -> Bodies {
    let (bodies, radii): (Vec<Body>, Vec<f64>) = bodies.into_iter().unzip();
    let mut bodies = Bodies::from_iter(bodies);
    bodies.set_column("radius", Column::Numbers(radii)).unwrap();
    bodies
}

pub fn star() -> Body {
    Body::new(1.0, [0.0; 3], [0.0; 3])
}

/// A body at this `angle` and `distance` from the [`star`], at a share of the circular `speed`.
pub fn planet(mass: f64, distance: f64, angle: f64, speed: f64) -> Body {
    let (sin, cos) = angle.sin_cos();
    let velocity = Vector3::new(-sin, cos, 0.0) * (speed / distance.sqrt());
    Body::new(mass, [distance * cos, distance * sin, 0.0], velocity)
}

/// Masses 1 and 0.001 at pericentre, with a semi-major axis of 1, or of -1 if `e` is above 1.
pub fn kepler_pair(e: f64) -> Bodies {
    let distance = (1.0 - e).abs();
    let speed = (1.001 * (1.0 + e) / distance).sqrt();
    let body =
        |mass, share: f64| Body::new(mass, [distance * share, 0.0, 0.0], [0.0, speed * share, 0.0]);
    Bodies::from_iter([body(1.0, -0.001 / 1.001), body(0.001, 1.0 / 1.001)])
}

/// How far the [`kepler_pair`] is from where Kepler's equation puts it.
pub fn kepler_miss(simulation: &Simulation, e: f64) -> f64 {
    let mean = simulation.time() * 1.001_f64.sqrt();
    let mut bracket = [mean - 1.0, mean + 1.0];
    for _ in 0..60 {
        let middle = 0.5 * (bracket[0] + bracket[1]);
        bracket[usize::from(middle - e * middle.sin() > mean)] = middle;
    }
    let (sin, cos) = bracket[0].sin_cos();
    let expected = Vector3::new(cos - e, (1.0 - e * e).sqrt() * sin, 0.0);
    let positions = simulation.bodies().positions();
    (positions.at(1) - positions.at(0) - expected).norm()
}

pub fn burrau() -> Bodies {
    let bodies = [(3.0, 1.0, 3.0), (4.0, -2.0, -1.0), (5.0, 1.0, -1.0)];
    bodies.into_iter().map(|(mass, x, y)| Body::new(mass, [x, y, 0.0], [0.0; 3])).collect()
}

/// The Sun to Pluto on 1994 September 5, in au and days, with masses times G (Hairer, Lubich and
/// Wanner 2006).
pub fn outer_planets() -> Bodies {
    #[rustfmt::skip]
    let rows = [
        (1.00000597682, [0.0; 3], [0.0; 3]),
        (0.000954786104043, [-3.5023653, -3.8169847, -1.5507963], [0.00565429, -0.00412490, -0.00190589]),
        (0.000285583733151, [9.0755314, -3.0458353, -1.6483708], [0.00168318, 0.00483525, 0.00192462]),
        (0.0000437273164546, [8.3101420, -16.2901086, -7.2521278], [0.00354178, 0.00137102, 0.00055029]),
        (0.0000517759138449, [11.4707666, -25.7294829, -10.8169456], [0.00288930, 0.00114527, 0.00039677]),
        (1.0 / 1.3e8, [-15.5387357, -25.2225594, -3.1902382], [0.00276725, -0.00170702, -0.00136504]),
    ];
    rows.into_iter().map(|(mass, x, v)| Body::new(mass * OUTER_PLANETS_G, x, v)).collect()
}

pub const OUTER_PLANETS_G: f64 = 2.95912208286e-4;
