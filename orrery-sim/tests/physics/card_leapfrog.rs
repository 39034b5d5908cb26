//! The leapfrog on a graphics card, against closed forms and against the processor.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, IntegratorKind, Settings, Simulation, Species, Units, Vector3,
    gravity::{Device, GravitySettings, Method},
    models::Plummer,
};

use crate::{distributions::at_rest, leapfrog::circle_in_company, systems::with};

fn start(bodies: Bodies, device: Device, method: Method, step: Option<f64>) -> Simulation {
    let gravity = GravitySettings { device, method, ..GravitySettings::with_tolerance(1e-2) };
    let settings = Settings { gravity, ..with(IntegratorKind::Leapfrog, step) };
    Simulation::new(bodies, Units::NBODY, settings).unwrap()
}

fn cluster(count: usize) -> Bodies {
    Plummer::henon(count).softening(0.02).sample(&Units::NBODY, 1).unwrap()
}

fn stays_on_the_card(simulation: &Simulation) -> bool {
    serde_json::to_string(&simulation.checkpoint()).unwrap().contains("\"lattice\"")
}

/// A star with tracers on circles from 1 to 100, far from the origin and on the move.
#[test]
fn individual_steps_follow_orbits_as_on_the_processor() {
    let (place, speed) = (Vector3::new(1e7, 0.0, -3e6), Vector3::new(0.0, 400.0, 0.0));
    let radius = |i: usize| 1.0 + i as f64 / 90.0;
    let tracer = |i| Body::new(0.0, [radius(i), 0.0, 0.0], [0.0, radius(i).powf(-0.5), 0.0]);
    let mut bodies: Bodies = (0..8300).map(tracer).chain([at_rest(1.0, [0.0; 3])]).collect();
    bodies.softenings_mut().fill(0.02);
    bodies.species_mut()[8300] = Species::BlackHole;
    bodies.shift(place, speed);
    let [card, processor] = [Device::Gpu, Device::Cpu].map(|device| {
        let mut simulation = start(bodies.clone(), device, Method::Fmm, None);
        simulation.advance_to(2.3).unwrap();
        simulation
    });
    assert!(stays_on_the_card(&card) && !stays_on_the_card(&processor));
    assert_eq!(card.steps(), processor.steps());
    for i in 0..8300 {
        let (sin, cos) = (2.3 * radius(i).powf(-1.5)).sin_cos();
        let body = card.bodies().at(i);
        let position = (body.position - place - speed * 2.3) / radius(i);
        assert_relative_eq!(position, Vector3::new(cos, sin, 0.0), epsilon = 3e-3);
        let velocity = (body.velocity - speed) * radius(i).sqrt();
        assert_relative_eq!(velocity, Vector3::new(-sin, cos, 0.0), epsilon = 3e-3);
    }
}

#[test]
fn coarse_bodies_keep_pace_with_fine_ones_as_on_the_processor() {
    for fine in [0.3, 0.1, 1e-4] {
        let [card, processor] =
            [Device::Gpu, Device::Cpu].map(|device| circle_in_company(device, 0.3, fine));
        assert_eq!(card.0, processor.0, "{fine}");
        assert_relative_eq!(card.1, processor.1, max_relative = 0.1);
    }
}

#[test]
fn neither_looking_nor_stopping_changes_a_bit() {
    let new = || start(cluster(8300), Device::Gpu, Method::Auto, None);
    let mut unbroken = new();
    unbroken.advance_to(0.12).unwrap();

    let mut watched = new();
    watched.advance_to(0.03).unwrap();
    let mut seen = None;
    watched
        .advance_watching(9.0, |step| {
            seen = Some(step.positions());
            ControlFlow::Break(())
        })
        .unwrap();
    for (seen, body) in seen.unwrap().span().iter().zip(watched.bodies().iter()) {
        assert_relative_eq!(seen, body.position, epsilon = 1e-3);
    }
    assert!(stays_on_the_card(&watched));
    let stored = serde_json::to_string(&watched.checkpoint()).unwrap();
    let checkpoint = || serde_json::from_str::<orrery_sim::Checkpoint>(&stored).unwrap();
    let [resumed, moved] = [Device::Gpu, Device::Cpu].map(|device| {
        let mut simulation = Simulation::restore(checkpoint().on_device(device)).unwrap();
        simulation.advance_to(0.12).unwrap();
        simulation
    });
    assert!(resumed.bodies() == unbroken.bodies());
    for (moved, unbroken) in moved.bodies().iter().zip(unbroken.bodies().iter()) {
        assert_relative_eq!(moved.position, unbroken.position, epsilon = 1e-3);
    }
}

#[test]
fn a_cluster_keeps_its_energy_and_momentum() {
    for (method, step) in [(Method::Direct, None), (Method::Fmm, Some(-0.02))] {
        let mut simulation = start(cluster(500), Device::Gpu, method, step.map(f64::abs));
        simulation.advance_to(1.5 * step.map_or(1.0, f64::signum)).unwrap();
        let books = simulation.diagnostics().unwrap();
        assert!(stays_on_the_card(&simulation) && books.energy_error < 2e-3, "{books:?}");
        assert!(simulation.bodies().centre_of_mass_velocity().norm() < 1e-6);
    }
}

#[test]
fn bodies_that_fly_apart_get_a_larger_lattice() {
    let flying = |x: f64| Body::new(1e-9, [x, 0.0, 0.0], [x, 0.0, 0.0]);
    let mut simulation =
        start([-1.0, 1.0].map(flying).into_iter().collect(), Device::Gpu, Method::Auto, Some(50.0));
    simulation.advance_to(3000.0).unwrap();
    assert!(stays_on_the_card(&simulation));
    assert_relative_eq!(simulation.bodies().at(1).position.x, 3001.0, max_relative = 1e-6);
}

#[test]
fn the_processor_takes_over_where_the_digits_end() {
    // At time 1 these pass each other at 2^-70 of the distance that they start from.
    let [mass, miss] = [-100, -71].map(|power| 2_f64.powi(power));
    let passing =
        [-1.0, 1.0].map(|side| Body::new(mass, [side, side * miss, 0.0], [-side, 0.0, 0.0]));
    let passing = Bodies::from_iter(passing.into_iter().chain([at_rest(0.0, [0.0, 0.0, 1.0])]));
    // These are too close from the start.
    let mut close = Bodies::from_iter([1.1, 1.1 + 1e-15].map(|x| at_rest(1e-50, [x, 0.0, 0.0])));
    close.append((0..9).map(|i| at_rest(1e-50, [0.0, f64::from(i), 1.0])).collect());
    for (bodies, starts_on_the_card) in [(passing, true), (close, false)] {
        let [card, processor] = [Device::Gpu, Device::Cpu].map(|device| {
            let mut simulation = start(bodies.clone(), device, Method::Auto, Some(0.5));
            simulation.advance_to(0.5).unwrap();
            assert_eq!(stays_on_the_card(&simulation), starts_on_the_card && device == Device::Gpu);
            simulation.advance_to(1.5).unwrap();
            assert!(!stays_on_the_card(&simulation));
            simulation.bodies().at(0).velocity
        });
        assert!((card - processor).norm() < 1e-2 * processor.norm(), "{card} {processor}");
    }
}
