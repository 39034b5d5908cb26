//! The spheres against their closed forms.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Species, Units, Vector3,
    models::{Hernquist, Plummer, estimate_softening},
};
use proptest::prelude::*;

fn sorted_radii(bodies: &Bodies) -> Vec<f64> {
    let mut radii: Vec<f64> = bodies.positions().iter().map(|position| position.norm()).collect();
    radii.sort_by(f64::total_cmp);
    radii
}

/// The kinetic and the potential energy of a sphere, taken as thin shells, with G = 1.
fn energies(bodies: &Bodies) -> (f64, f64) {
    let mass = bodies.masses()[0];
    let kinetic = bodies.velocities().iter().map(|v| 0.5 * mass * v.norm_squared()).sum();
    let shells = sorted_radii(bodies).into_iter().enumerate();
    (kinetic, shells.map(|(inside, radius)| -mass * mass * inside as f64 / radius).sum())
}

/// The radial and the one-dimensional tangential dispersion within 10% of `radius`.
fn dispersions(bodies: &Bodies, radius: f64) -> [f64; 2] {
    let shell = bodies.iter().filter(|body| (body.position.norm() / radius - 1.0).abs() < 0.1);
    let squares: Vec<[f64; 2]> = shell
        .map(|body| {
            let radial = body.velocity.dot(&body.position.normalize()).powi(2);
            [radial, 0.5 * (body.velocity.norm_squared() - radial)]
        })
        .collect();
    [0, 1].map(|k| (squares.iter().map(|s| s[k]).sum::<f64>() / squares.len() as f64).sqrt())
}

#[test]
fn a_henon_plummer_sphere_has_the_standard_energies_radii_and_dispersion() {
    let bodies = Plummer::henon(200_000).sample(&Units::NBODY, 1).unwrap();
    assert_relative_eq!(bodies.total_mass(), 1.0, max_relative = 1e-10);
    let (kinetic, potential) = energies(&bodies);
    assert_relative_eq!(kinetic, 0.25, max_relative = 0.01);
    assert_relative_eq!(potential, -0.5, max_relative = 0.003);

    let radii = sorted_radii(&bodies);
    for (percent, radius) in [(10, 0.3087), (25, 0.4778), (50, 0.7686), (75, 1.2811), (90, 2.1837)]
    {
        assert_relative_eq!(radii[2000 * percent], radius, max_relative = 0.006);
    }
    for radius in [0.3, 1.0, 2.0] {
        let expected = (6.0 * f64::hypot(radius, 0.589_048_6)).sqrt().recip();
        for found in dispersions(&bodies, radius) {
            assert_relative_eq!(found, expected, max_relative = 0.03);
        }
    }
}

#[test]
fn a_hernquist_sphere_has_the_published_energies_radii_and_dispersion() {
    let bodies = Hernquist::new(1.0, 1.0, 400_000).cut(0.9999).sample(&Units::NBODY, 1).unwrap();
    let (kinetic, potential) = energies(&bodies);
    assert_relative_eq!(kinetic, 1.0 / 12.0, max_relative = 0.01);
    assert_relative_eq!(potential, -1.0 / 6.0, max_relative = 0.003);

    let radii = sorted_radii(&bodies);
    assert_relative_eq!(radii[100_000], 1.0, max_relative = 1e-3);
    assert_relative_eq!(radii[200_000], 2.41421, max_relative = 1e-3);
    for (radius, expected) in [(1.0, 0.29469), (0.3295, 0.32699)] {
        for found in dispersions(&bodies, radius) {
            assert_relative_eq!(found, expected, max_relative = 0.03);
        }
    }
    assert!(bodies.iter().all(|b| b.velocity.norm_squared() < 2.0 / (1.0 + b.position.norm())));
}

#[test]
fn the_default_cut_keeps_the_mass_and_the_virial_balance() {
    let bodies = Hernquist::new(3.0, 2.0, 200_000).sample(&Units::NBODY, 2).unwrap();
    assert_relative_eq!(bodies.total_mass(), 3.0, max_relative = 1e-10);
    // r² / (1 + r)² is 0.99 at r = 198.5.
    assert_relative_eq!(sorted_radii(&bodies)[199_999], 2.0 * 198.5, max_relative = 0.01);
    let (kinetic, potential) = energies(&bodies);
    assert_relative_eq!(kinetic / -potential, 0.5, max_relative = 0.01);
}

#[test]
fn speeds_scale_with_the_root_of_g() {
    let [plain, galactic] = [Units::NBODY, Units::GALACTIC]
        .map(|units| Plummer::new(2.0, 3.0, 10).sample(&units, 5).unwrap());
    assert_eq!(plain.positions(), galactic.positions());
    let expected = plain.at(7).velocity * 43_009.173_f64.sqrt();
    assert_relative_eq!(galactic.at(7).velocity, expected, max_relative = 1e-6);
}

#[test]
fn the_seed_decides_the_bodies_and_the_thread_count_does_not() {
    let sample = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Hernquist::new(1.0, 1.0, 5001).sample(&Units::NBODY, seed).unwrap())
    };
    assert_eq!(sample(1, 1), sample(3, 1));
    assert_ne!(sample(1, 1).at(0), sample(1, 2).at(0));
}

#[test]
fn the_measured_softening_agrees_with_the_models_own_even_beside_a_second_sphere() {
    let sphere = Plummer::henon(20_000);
    let mut bodies = sphere.sample(&Units::NBODY, 1).unwrap();
    assert_eq!(bodies.softenings()[0], sphere.softening_length());
    bodies.append(sphere.at([500.0, 0.0, 0.0]).sample(&Units::NBODY, 2).unwrap());
    let measured = estimate_softening(bodies.positions()).unwrap();
    assert_relative_eq!(measured, sphere.softening_length(), max_relative = 0.15);

    let finer = Plummer::henon(160_000).softening_length();
    assert_relative_eq!(finer, 0.5 * sphere.softening_length(), max_relative = 1e-12);
    assert_eq!(estimate_softening(Bodies::zeros(100).positions()), None);
}

#[test]
fn a_parameter_out_of_range_is_named() {
    let faults = [
        (Plummer::new(-1.0, 1.0, 10), "`mass`"),
        (Plummer::new(1.0, f64::NAN, 10), "`radius`"),
        (Plummer::henon(0), "`count`"),
        (Plummer::henon(10).cut(1.0), "`cut`"),
        (Plummer::henon(10).softening(-0.1), "`softening`"),
    ];
    for (sphere, name) in faults {
        let message = sphere.sample(&Units::NBODY, 1).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn a_sphere_of_any_count_is_where_it_was_put(count in 1..200_usize, seed: u64) {
        let (position, velocity) = (Vector3::new(1.0, -2.0, 3.0), Vector3::new(0.5, 0.0, -4.0));
        let sphere = Hernquist::new(2.0, 0.5, count).at(position).moving(velocity);
        let bodies = sphere.species(Species::Halo).sample(&Units::NBODY, seed).unwrap();
        prop_assert_eq!(bodies.species(), vec![Species::Halo; count]);
        prop_assert!((bodies.centre_of_mass() - position).norm() < 1e-12);
        prop_assert!((bodies.centre_of_mass_velocity() - velocity).norm() < 1e-12);
    }
}
