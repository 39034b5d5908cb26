//! Spheres, clusters and tracers against closed forms and published figures.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, Species, Units,
    elements::Elements,
    gravity::{Gravity, GravitySettings, Kernel},
    models::{
        Belt, Binaries, Cluster, Dehnen, Galaxy, Hernquist, King, MassFunction, Nfw, Plummer, Ring,
        Uniform, estimate_softening,
    },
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

/// 2T / |W|, where W is the sum of m r·a under the softened forces of a simulation.
pub fn virial_balance(bodies: &Bodies, units: &Units, kernel: Kernel) -> f64 {
    let settings = GravitySettings { kernel, ..GravitySettings::default() };
    let field = Gravity::new(units, settings).unwrap().field(bodies).unwrap();
    let pulls = bodies.iter().zip(field.accelerations.span().iter());
    let virial: f64 = pulls.map(|(body, pull)| -body.mass * body.position.dot(&pull)).sum();
    bodies.iter().map(|body| body.mass * body.velocity.norm_squared()).sum::<f64>() / virial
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
    let sphere = Hernquist::new(1.0, 1.0, 400_000).taper(3e4).softening(0.0);
    let bodies = sphere.sample(&Units::NBODY, 1).unwrap();
    let (kinetic, potential) = energies(&bodies);
    assert_relative_eq!(kinetic, 1.0 / 12.0, max_relative = 0.002);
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
fn plummer_speeds_follow_the_exact_distribution_function_and_no_gaussian() {
    let sphere = Plummer::new(1.0, 1.0, 100_000).softening(0.0).taper(1e3);
    let bodies = sphere.sample(&Units::NBODY, 1).unwrap();
    // The square of the speed over that of escape follows a beta distribution, B(3/2, 9/2).
    let square = |b: Body| 0.5 * b.velocity.norm_squared() * b.position.norm().hypot(1.0);
    for (power, expected) in [(1, 1.0 / 4.0), (2, 5.0 / 56.0), (4, 5.0 / 256.0)] {
        let moment = bodies.iter().map(|body| square(body).powi(power)).sum::<f64>() / 1e5;
        assert_relative_eq!(moment, expected, max_relative = 0.005);
    }
}

#[test]
fn the_other_profiles_have_their_published_sizes() {
    for gamma in [0.0, 0.5, 1.5, 2.0, 2.5] {
        let found = Dehnen::new(1.0, 1.0, gamma, 1).taper(1e5).radius_holding(0.5);
        let expected = (2_f64.powf((3.0 - gamma).recip()) - 1.0).recip();
        assert_relative_eq!(found, expected, max_relative = 1e-3);
    }
    // King's (1966) concentrations: the logarithm of the tidal radius over the King radius.
    for (w0, concentration) in [(3.0, 0.672), (6.0, 1.255), (9.0, 2.119), (12.0, 2.739)] {
        let edge = King::new(1.0, 1.0, w0, 1).radius_holding(1.0 - 1e-12);
        assert_relative_eq!(edge.log10(), concentration, epsilon = 0.01);
    }
    let within = |x: f64| x.ln_1p() - x / (1.0 + x);
    for x in [0.1, 1.0, 4.0] {
        let found = Nfw::new(1.0, 1.0, 10.0, 1).radius_holding(within(x) / within(10.0));
        assert_relative_eq!(found, x, max_relative = 0.01);
    }
}

#[test]
fn every_sphere_balances_its_softened_gravity_however_long_the_softening() {
    let spheres = [
        Plummer::new(2.0, 1.0, 8000).into_any(),
        Hernquist::new(2.0, 1.0, 8000).taper(5.0).into_any(),
        Dehnen::new(2.0, 1.0, 2.0, 8000).into_any(),
        Nfw::new(2.0, 1.0, 5.0, 8000).into_any(),
        King::new(2.0, 1.0, 7.0, 8000).into_any(),
        Hernquist::new(2.0, 1.0, 8000).anisotropy_radius(1.0).into_any(),
    ];
    for sphere in spheres {
        for (kernel, length) in
            [(Kernel::Spline, 0.05), (Kernel::Spline, 1.0), (Kernel::Plummer, 0.5)]
        {
            let galaxy = Galaxy::new().sphere(sphere.clone().softening(length)).kernel(kernel);
            let balance =
                virial_balance(&galaxy.sample(&Units::NBODY, 1).unwrap(), &Units::NBODY, kernel);
            assert!((balance - 1.0).abs() < 0.012, "{balance}: {galaxy:?}");
        }
    }
}

#[test]
fn anisotropy_follows_osipkov_and_merritt_and_stops_at_their_limit() {
    let sphere = |radius| Plummer::new(1.0, 1.0, 200_000).softening(0.0).anisotropy_radius(radius);
    let bodies = sphere(0.8).sample(&Units::NBODY, 1).unwrap();
    for radius in [0.5, 1.0, 2.0_f64] {
        // Merritt's (1985) closed form.
        let ratio = 1.0 + (radius / 0.8).powi(2);
        let radial =
            (1.0 + 0.5 * (1.0 + radius * radius) / (0.64 * ratio)) / (6.0 * radius.hypot(1.0));
        let [found, across] = dispersions(&bodies, radius);
        assert_relative_eq!(found, radial.sqrt(), max_relative = 0.02);
        assert_relative_eq!(across, (radial / ratio).sqrt(), max_relative = 0.02);
    }
    // The function turns negative below 0.75.
    let message = sphere(0.7).sample(&Units::NBODY, 1).unwrap_err().to_string();
    assert!(message.contains("an `anisotropy_radius` of 0.84 would work"), "{message}");
}

#[test]
fn a_black_hole_heats_a_cusp_and_is_refused_in_a_core() {
    let cusp = Hernquist::new(1.0, 1.0, 200_000).softening(0.0);
    let bodies = Galaxy::new().bulge(cusp).black_hole(0.1).sample(&Units::NBODY, 1).unwrap();
    assert_eq!(
        bodies.at(200_000),
        Body { mass: 0.1, species: Species::BlackHole, ..Body::default() }
    );
    // Jeans's equation, integrated outward from r = 0.15.
    let density = |r: f64| (r * (1.0 + r).powi(3)).recip();
    let weight = |r: f64| density(r) * ((1.0 + r).powi(-2) + 0.1 / (r * r)) * r * 1e-3;
    let pressure: f64 = (0..9000).map(|k| weight(0.15 * (1e-3 * (k as f64 + 0.5)).exp())).sum();
    for found in dispersions(&bodies, 0.15) {
        assert_relative_eq!(found, (pressure / density(0.15)).sqrt(), max_relative = 0.05);
    }
    for core in [Plummer::henon(10_000).into_any(), King::new(1.0, 1.0, 5.0, 10_000).into_any()] {
        let error = Galaxy::new().sphere(core).black_hole(0.01).sample(&Units::NBODY, 1);
        let message = error.unwrap_err().to_string();
        assert!(message.contains("negative") && message.contains("hernquist"), "{message}");
    }
}

#[test]
fn a_uniform_sphere_is_cold_or_has_its_virial_ratio() {
    let sphere = Uniform::new(1.0, 1.0, 4000);
    let (kinetic, potential) = energies(&sphere.sample(&Units::NBODY, 1).unwrap());
    assert_eq!(kinetic, 0.0);
    assert_relative_eq!(potential, -0.6, max_relative = 2e-3);
    let (kinetic, _) = energies(&sphere.virial_ratio(0.25).sample(&Units::NBODY, 1).unwrap());
    assert_relative_eq!(kinetic, 0.15, max_relative = 0.01);
}

/// The kinetic and the potential energy of point masses, with G = 1.
fn exact_energies(bodies: &[Body]) -> [f64; 2] {
    let pair = |a: &Body, b: &Body| a.mass * b.mass / (a.position - b.position).norm();
    let binding = |(i, a)| bodies[..i].iter().map(|b| pair(a, b)).sum::<f64>();
    let kinetic = bodies.iter().map(|body| 0.5 * body.mass * body.velocity.norm_squared());
    [kinetic.sum(), -bodies.iter().enumerate().map(binding).sum::<f64>()]
}

#[test]
fn a_cluster_is_in_henon_units_with_each_binary_as_one_body() {
    let cluster = Cluster::new(King::new(1.0, 1.0, 6.0, 1250))
        .mass_function(MassFunction::KROUPA)
        .binaries(Binaries { fraction: 0.25, semi_major_axes: Some([1e-5, 1e-3]) })
        .virial_radius(1.0);
    let stars = cluster.sample(&Units::NBODY, 1).unwrap();
    assert_eq!(stars.softenings(), [0.0; 1250]);
    assert_relative_eq!(stars.total_mass(), 1.0, epsilon = 1e-12);
    assert!(stars.centre_of_mass().norm() + stars.centre_of_mass_velocity().norm() < 1e-12);

    let mut systems = Vec::from_iter(stars.iter().skip(500));
    let mut squares = 0.0;
    for pair in (0..250).map(|i| stars.select(&[2 * i, 2 * i + 1])) {
        let (a, b, mass) = (pair.at(0), pair.at(1), pair.total_mass());
        let orbit = Elements::of(mass, a.position - b.position, a.velocity - b.velocity).unwrap();
        assert!((1e-5..1e-3).contains(&orbit.semi_major_axis()));
        squares += orbit.eccentricity().powi(2) / 250.0;
        systems.push(Body::new(mass, pair.centre_of_mass(), pair.centre_of_mass_velocity()));
    }
    assert_relative_eq!(squares, 0.5, epsilon = 0.06);
    let [kinetic, potential] = exact_energies(&systems);
    assert_relative_eq!(kinetic, 0.25, epsilon = 1e-12);
    assert_relative_eq!(potential, -0.5, epsilon = 1e-12);
}

#[test]
fn mass_functions_have_their_slopes_and_limits() {
    // The shares of the stars above half a solar mass and above two, from the power laws.
    for (function, shares) in
        [(MassFunction::KROUPA, [0.2393, 0.0393]), (MassFunction::SALPETER, [0.1138, 0.0174])]
    {
        let cluster = Cluster::new(Plummer::new(1.0, 1.0, 10_000)).stellar_masses(function);
        let stars = cluster.sample(&Units::GALACTIC, 1).unwrap();
        let suns = Vec::from_iter(stars.masses().iter().map(|mass| 1e10 * mass));
        assert!(suns.iter().all(|mass| (function.range()[0]..100.0).contains(mass)));
        for (least, share) in [0.5, 2.0].into_iter().zip(shares) {
            let found = suns.iter().filter(|&&mass| mass > least).count() as f64;
            assert!((found - 1e4 * share).abs() < 3.0 * found.sqrt(), "{found} above {least}");
        }
    }
}

#[test]
fn tracers_fill_their_ranges() {
    let belt = Belt::new([2.0, 3.0], 0.2, 0.1, 2000).sample(4.0, &Units::NBODY, 1).unwrap();
    let orbits = belt.iter().map(|body| Elements::of(4.0, body.position, body.velocity).unwrap());
    let orbits = Vec::from_iter(orbits);
    let elements = [Elements::semi_major_axis, Elements::eccentricity, Elements::inclination];
    for (element, [low, high]) in elements.into_iter().zip([[2.0, 3.0], [0.0, 0.2], [0.0, 0.1]]) {
        assert!(orbits.iter().all(|orbit| (low..high).contains(&element(orbit))));
        let mean = orbits.iter().map(element).sum::<f64>() / 2000.0;
        assert_relative_eq!(mean, 0.5 * (low + high), epsilon = 0.03 * (high - low));
    }
    assert!(belt.total_mass() == 0.0 && belt.centre_of_mass().norm() < 0.15);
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
        let cluster = Cluster::new(Plummer::henon(1500)).mass_function(MassFunction::SALPETER);
        let draw = || {
            [
                crate::discs::light_disc(5001).sample(&Units::NBODY, seed),
                cluster.sample(&Units::NBODY, seed),
            ]
        };
        pool.install(draw).map(Result::unwrap)
    };
    let [first, other_seed] = [1, 2].map(|seed| sample(1, seed));
    assert!(first == sample(3, 1));
    assert!(first.iter().zip(other_seed).all(|(one, other)| one.at(0) != other.at(0)));
}

#[test]
fn the_measured_softening_agrees_with_the_models_own_even_beside_a_second_sphere() {
    let sphere = Plummer::henon(20_000);
    let mut bodies = sphere.sample(&Units::NBODY, 1).unwrap();
    assert_eq!(bodies.softenings()[0], sphere.softening_length());
    bodies.shift([500.0, 0.0, 0.0].into(), [0.0; 3].into());
    bodies.append(sphere.sample(&Units::NBODY, 2).unwrap());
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
        (Plummer::henon(10).taper(0.0), "`taper`"),
        (Plummer::henon(10).softening(-0.1), "`softening`"),
    ];
    for (sphere, name) in faults {
        let message = sphere.sample(&Units::NBODY, 1).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn a_sphere_of_any_count_shape_and_size_is_centred_and_at_rest(
        count in 1..100_usize,
        shape in 0.0..1.0,
        decade in -20..30,
        seed: u64,
    ) {
        let radius = 10_f64.powi(decade);
        let dehnen = Dehnen::new(radius, radius, 2.5 * shape, count).into_any();
        for sphere in [dehnen, King::new(radius, radius, 0.5 + 15.0 * shape, count).into_any()] {
            let bodies = sphere.species(Species::Halo).sample(&Units::NBODY, seed).unwrap();
            prop_assert_eq!(bodies.species(), vec![Species::Halo; count]);
            prop_assert!(bodies.centre_of_mass().norm() < 1e-11 * radius);
            prop_assert!(bodies.centre_of_mass_velocity().norm() < 1e-12);
        }
    }

    #[test]
    fn a_ring_of_any_count_circles_its_primary(count in 1..300_usize, outer in 1.0..4.0, lean in -2.0..2.0) {
        let planet = Bodies::from_iter([Body::new(9.0, [5.0, 0.0, 1.0], [0.0, 2.0, 0.0])]);
        let spin = orrery_sim::Vector3::new(1.0, lean, 0.5);
        let ring = Ring::new(1.0, outer, count).spin(spin).around(&planet, &Units::NBODY).unwrap();
        prop_assert_eq!(ring.len(), count);
        for tracer in ring.iter() {
            let position = tracer.position - planet.at(0).position;
            let momentum = position.cross(&(tracer.velocity - planet.at(0).velocity));
            prop_assert!((1.0 - 1e-12..outer + 1e-12).contains(&position.norm()));
            prop_assert!((momentum - 3.0 * position.norm().sqrt() * spin.normalize()).norm() < 1e-12);
        }
    }
}
