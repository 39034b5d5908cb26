//! Disc galaxies against closed forms, and in motion.

use std::f64::consts::TAU;

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Settings, Simulation, Species, Units, Vector3,
    analysis::{self, Centre, Part, Population, circular_speeds},
    gravity::{Gravity, GravitySettings, Kernel},
    models::{Disc, Galaxy, Hernquist, Nfw},
};

use crate::models::virial_balance;

/// A disc of unit mass and scale in a Hernquist halo.
pub fn light_disc(count: usize) -> Galaxy {
    Galaxy::new().disc(Disc::new(1.0, 1.0, count)).halo(Hernquist::new(20.0, 6.0, 2 * count))
}

fn disc_of(bodies: &Bodies) -> analysis::Disc {
    let stars = Population::about(bodies, Part::Species(Species::Disc), Centre::default());
    stars.unwrap().disc_about([0.0, 0.0, 1.0]).unwrap()
}

#[test]
fn a_thin_disc_turns_as_freeman_found() {
    let disc = Disc::new(1.0, 1.0, 1).height(1e-3).softening(0.0);
    let radii = [0.5, 1.0, 2.0, 4.0, 8.0];
    let speeds = Galaxy::new().disc(disc).rotation_curve(&Units::NBODY, &radii).unwrap();
    // The square root of 2y² (I₀K₀ - I₁K₁), at y = R / 2.
    for (found, expected) in speeds.into_iter().zip([0.36974, 0.52722, 0.62108, 0.5452, 0.37066]) {
        assert_relative_eq!(found, expected, max_relative = 3e-3);
    }
}

#[test]
fn a_disc_has_the_stated_shape_and_q_and_the_drift_that_jeans_requires() {
    let disc = Disc::new(1.0, 1.0, 400_000).height(0.05).toomre_q(1.7).softening(0.01);
    let galaxy = Galaxy::new().disc(disc).halo(Hernquist::new(20.0, 6.0, 2).softening(0.01));
    let disc = disc_of(&galaxy.sample(&Units::NBODY, 1).unwrap());
    assert_relative_eq!(disc.lagrangian_radius(0.5), 1.67835, max_relative = 1e-3);
    assert_relative_eq!(disc.half_mass_height(), 0.05 * 0.5_f64.atanh(), max_relative = 1e-3);

    for radius in [1.0, 2.0, 3.0] {
        let radii = [0.9, 1.0, 1.1].map(|factor| factor * radius);
        let speeds = galaxy.rotation_curve(&Units::NBODY, &radii).unwrap();
        let square = |k: usize| (radii[k] * speeds[k]).powi(2);
        let kappa = ((square(2) - square(0)) / (0.2 * radius.powi(4))).sqrt();
        let ring = |middle: f64| disc.rings(&[middle - 0.1, middle + 0.1])[0];
        let here = ring(radius);
        let [radial, forward, upward] = here.dispersions;
        let surface = (-radius).exp() / TAU;
        assert_relative_eq!(radial * kappa / (3.36 * surface), 1.7, max_relative = 0.03);

        let pressure = |r: f64| ring(r).surface_density * ring(r).dispersions[0].powi(2);
        let slope = radius * (pressure(radius + 0.2) / pressure(radius - 0.2)).ln() / 0.4;
        let support = forward * forward - radial * radial * (1.0 + slope);
        assert_relative_eq!(
            speeds[1].powi(2) - here.rotation.powi(2),
            support,
            max_relative = 0.15
        );
        // An isothermal sheet, and the halo's pull toward the plane.
        let halo = 20.0 / (radius * (radius + 6.0).powi(2)) * here.rms_height.powi(2);
        assert_relative_eq!(upward.powi(2), 0.5 * TAU * surface * 0.05 + halo, max_relative = 0.08);
    }
}

#[test]
fn every_part_of_a_galaxy_balances_the_gravity_of_all() {
    for kernel in [Kernel::Spline, Kernel::Plummer] {
        let galaxy = Galaxy::new()
            .disc(Disc::new(5.0, 3.0, 16_000))
            .bulge(Hernquist::new(1.0, 0.6, 4000).taper(6.0))
            .halo(Nfw::new(40.0, 12.0, 8.0, 20_000))
            .black_hole(0.01)
            .kernel(kernel);
        let bodies = galaxy.sample(&Units::GALACTIC, 1).unwrap();
        assert_relative_eq!(virial_balance(&bodies, &Units::GALACTIC, kernel), 1.0, epsilon = 0.01);

        let settings = GravitySettings { kernel, ..Default::default() };
        let mut gravity = Gravity::new(&Units::GALACTIC, settings).unwrap();
        let pulls = gravity.field(&bodies).unwrap().accelerations;
        for (group, species) in
            [Species::Disc, Species::Bulge, Species::Halo].into_iter().enumerate()
        {
            let members = Part::Species(species).indices(&bodies);
            let part = bodies.select(&members);
            assert_eq!(part.groups(), vec![group as u16; members.len()]);
            assert!(part.centre_of_mass().norm() + part.centre_of_mass_velocity().norm() < 1e-10);
            let virial: f64 =
                members.iter().map(|&i| -pulls.at(i).dot(&bodies.at(i).position)).sum();
            let speeds: f64 = part.velocities().iter().map(|v| v.norm_squared()).sum();
            assert_relative_eq!(speeds, virial, max_relative = 0.015);
        }
        if kernel == Kernel::Plummer {
            continue;
        }
        let radii = [2.0, 4.0, 8.0, 16.0];
        let found =
            circular_speeds(&bodies, &Units::GALACTIC, Centre::default(), Vector3::z(), &radii)
                .unwrap();
        for (found, model) in
            found.into_iter().zip(galaxy.rotation_curve(&Units::GALACTIC, &radii).unwrap())
        {
            assert_relative_eq!(found, model, max_relative = 0.02);
        }
    }
}

#[test]
fn a_disc_keeps_its_size_and_thickness_while_a_ring_would_form() {
    let bodies = light_disc(8000).sample(&Units::NBODY, 1).unwrap();
    let before = disc_of(&bodies);
    let mut simulation = Simulation::new(bodies, Units::NBODY, Settings::default()).unwrap();
    for time in [0.5, 1.0, 2.0, 3.0] {
        simulation.advance_to(time).unwrap();
        let now = Population::of(simulation.bodies(), Part::Species(Species::Disc)).unwrap().disc();
        for share in [0.5, 0.9] {
            assert_relative_eq!(
                now.lagrangian_radius(share),
                before.lagrangian_radius(share),
                max_relative = 0.05
            );
        }
        assert_relative_eq!(now.half_mass_height(), before.half_mass_height(), max_relative = 0.15);
    }
}

#[test]
fn a_bare_disc_can_be_warm_but_one_that_is_too_hot_is_refused() {
    let sample =
        |q| Galaxy::new().disc(Disc::new(1.0, 1.0, 8000).toomre_q(q)).sample(&Units::NBODY, 1);
    for q in [0.3, 1.5] {
        assert_relative_eq!(
            virial_balance(&sample(q).unwrap(), &Units::NBODY, Kernel::Spline),
            1.0,
            epsilon = 0.03
        );
    }
    let message = sample(4.0).unwrap_err().to_string();
    assert!(message.contains("`toomre_q` of 4") && message.contains("heavier halo"), "{message}");
}
