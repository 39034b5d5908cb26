use std::f64::consts::PI;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use nalgebra::Rotation3;
use orrery_sim::{
    Bodies, Body, Species, Units, Vec3Array, Vector3,
    analysis::{self, Centre, Part, Population, Report, ReportOptions},
    io::{Header, Snapshot},
};
use proptest::prelude::*;

use crate::built::{Dice, PLUMMER_RADIUS, joined, moved, plummer_dispersion};

fn all(bodies: &Bodies) -> Population {
    Population::of(bodies, Part::All).unwrap()
}

fn report(bodies: Bodies) -> Report {
    let snapshot = Snapshot { header: Header::new(0.0, Units::NBODY), bodies, notices: vec![] };
    Report::of(snapshot, ReportOptions::default())
}

fn miss(found: [f64; 3], expected: [f64; 3]) -> f64 {
    (Vector3::from(found) - Vector3::from(expected)).norm()
}

#[test]
fn a_plummer_sphere_has_its_radii_and_profiles_wherever_it_is() {
    let sphere = all(&moved(Dice::new(1).plummer(100_000), [1e6, 2.0, 3.0], [0.0, 50.0, 0.0]));
    let radii = [0.3087, 0.4778, 0.7686, 1.2811, 2.1837];
    for (share, radius) in [0.1, 0.25, 0.5, 0.75, 0.9].into_iter().zip(radii) {
        assert_relative_eq!(sphere.lagrangian_radius(share), radius, max_relative = 0.01);
    }
    let projected = sphere.disc_about([1.0, 2.0, 3.0]).unwrap().lagrangian_radius(0.5);
    assert_relative_eq!(projected, PLUMMER_RADIUS, max_relative = 0.01);
    assert!(sphere.rotational_support() < 0.02);

    let shells = sphere.profile();
    assert!(shells.len() > 25);
    for shell in shells {
        let (r, noise) = (shell.radius, (shell.count as f64).powf(-0.5));
        let softened = r.hypot(PLUMMER_RADIUS);
        let density = 3.0 * PLUMMER_RADIUS.powi(2) / (4.0 * PI * softened.powi(5));
        assert_relative_eq!(shell.density, density, max_relative = 0.01 + 3.0 * noise);
        assert_abs_diff_eq!(shell.enclosed_mass, (r / softened).powi(3), epsilon = 2e-3);
        assert_relative_eq!(
            shell.radial_dispersion,
            plummer_dispersion(r),
            max_relative = 3.0 * noise
        );
        assert_abs_diff_eq!(shell.anisotropy(), 0.0, epsilon = 6.0 * noise);
    }
}

#[test]
fn a_hernquist_cusp_is_found_under_its_far_flung_halo() {
    let bodies = Dice::new(2).sphere(50_000, |share| share.sqrt() / (1.0 - share.sqrt()), |_| 0.2);
    let sphere = all(&bodies);
    assert!(
        bodies.centre_of_mass().norm() > 1.0 && miss(sphere.centre().position, [0.0; 3]) < 0.02
    );
    assert_relative_eq!(sphere.lagrangian_radius(0.5), 2.41421, max_relative = 0.003);
    assert_relative_eq!(sphere.mass_within(1.0), 0.25, max_relative = 0.005);
    assert_relative_eq!(sphere.disc().lagrangian_radius(0.5), 1.8153, max_relative = 0.02);
    let speeds = analysis::circular_speeds(
        &bodies,
        &Units::NBODY,
        sphere.centre(),
        Vector3::x(),
        &[1.0, 4.0],
    );
    assert_relative_eq!(speeds.unwrap()[..], [0.5, 0.4][..], max_relative = 0.02);
}

#[test]
fn the_centre_is_in_one_of_two_twins_and_in_the_middle_of_a_flat_core() {
    let one = moved(Dice::new(3).plummer(5000), [4.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let mirrored = |body: Body| [body, Body::new(body.mass, -body.position, -body.velocity)];
    let Centre { position, velocity } = all(&one.iter().flat_map(mirrored).collect()).centre();
    assert!(miss(position.map(f64::abs), [4.0, 0.0, 0.0]) < 0.08, "{position:?}");
    assert!(miss(velocity.map(f64::abs), [0.0, 1.0, 0.0]) < 0.08, "{velocity:?}");

    let ball = all(&Dice::new(4).sphere(20_000, f64::cbrt, |_| 0.0));
    assert!(miss(ball.centre().position, [0.0; 3]) < 0.05);
    assert_relative_eq!(ball.lagrangian_radius(0.9), 0.9f64.cbrt(), max_relative = 0.005);
}

#[test]
fn a_tilted_disc_shows_its_size_thickness_and_motion() {
    let tilt = Rotation3::from_euler_angles(2.0, 0.4, 1.0);
    let turned = |body: Body| Body {
        position: tilt * body.position,
        velocity: tilt * body.velocity,
        ..body
    };
    let disc = Dice::new(5).disc(100_000, 0.0).iter().map(turned).collect();
    let bodies = joined([moved(disc, [9.0; 3], [1.0; 3]), Dice::new(6).plummer(1000)]);
    let stars = Population::of(&bodies, Part::Species(Species::Disc)).unwrap();
    assert!(stars.rotational_support() > 0.9);
    let disc = stars.disc();
    assert_abs_diff_eq!(disc.axes()[2], tilt * Vector3::z(), epsilon = 2e-3);
    assert_relative_eq!(disc.lagrangian_radius(0.5), 1.67835, max_relative = 0.01);
    assert_relative_eq!(disc.half_mass_height(), 0.1 * 0.5f64.atanh(), max_relative = 0.015);
    assert!(disc.bar().strength < 1.9 * disc.bar().noise);
    // The largest of six rings of 10,000 bodies.
    assert_relative_eq!(disc.bar().noise, 0.01 * 2.45f64.sqrt(), max_relative = 1e-3);
    for ring in &disc.profile()[1..] {
        let noise = 3.5 * (ring.count as f64).powf(-0.5);
        assert_relative_eq!(
            ring.surface_density,
            (-ring.radius).exp() / (2.0 * PI),
            max_relative = noise
        );
        assert_relative_eq!(ring.rms_height, 0.1 * PI / 12f64.sqrt(), max_relative = noise);
        assert_relative_eq!(ring.rotation, 1.0, max_relative = 0.02);
        assert_relative_eq!(ring.dispersions[..], [0.2, 0.14, 0.1][..], max_relative = noise);
    }
}

#[test]
fn a_bar_shows_its_strength_and_angle() {
    let bar = all(&Dice::new(7).disc(60_000, 0.3)).disc().bar();
    assert_abs_diff_eq!(bar.strength, 0.3, epsilon = 1.6 * bar.noise);
    assert_abs_diff_eq!(bar.angle, 0.5, epsilon = 0.05);
}

#[test]
fn an_ellipsoid_shows_its_axes() {
    let turn = Rotation3::from_euler_angles(0.3, -0.5, 0.6);
    for ratios @ [b, c] in [[0.7, 0.4], [1.0, 0.05], [0.5, 0.0]] {
        let mut bodies = Dice::new(8).plummer(50_000);
        bodies
            .positions_mut()
            .par_update(|_, at| turn * at.component_mul(&Vector3::new(1.0, b, c)));
        let shape = all(&bodies).shape(1.0).unwrap();
        assert_relative_eq!(shape.axis_ratios[..], ratios[..], max_relative = 0.04, epsilon = 1e-7);
        assert!(Vector3::from(shape.axes[2]).dot(&(turn * Vector3::z())).abs() > 0.999);
    }
}

#[test]
fn noise_gives_a_flat_core_no_shape() {
    for seed in 0..8 {
        let ball = all(&Dice::new(seed).sphere(4000, f64::cbrt, |_| 0.0));
        assert!(ball.shape(0.7).is_none_or(|shape| shape.axis_ratios[1] > 0.7), "{seed}");
    }
}

#[test]
fn bound_mass_leaves_out_what_escapes_and_what_only_that_held() {
    let bound =
        |bodies: &Bodies, part| analysis::bound_bodies(bodies, part, &Units::NBODY).unwrap();
    let radius = |share: f64| share.cbrt();
    let cluster = || Dice::new(9).sphere(3000, radius, |_| 0.1);
    let debris = moved(
        Dice::new(10).sphere(3000, |share| 30.0 * share.cbrt(), |_| 1.0),
        [50.0; 3],
        [9.0; 3],
    );
    let stripped = joined([cluster(), debris]);
    assert_eq!(bound(&stripped, Part::All), Part::Group(0).indices(&stripped));
    assert!(bound(&stripped, Part::Group(1)).len() < 2);

    // Seen from either one, the other is too fast; but the pair is bound.
    let pair = joined([cluster(), moved(cluster(), [3.0, 0.0, 0.0], [0.0, 1.5, 0.0])]);
    assert_eq!(bound(&pair, Part::All).len(), 6000);

    let held_by_a_passer = Bodies::from_iter([
        Body::new(1.0, [0.0; 3], [0.0; 3]),
        Body::new(1e-3, [1.0, 0.0, 0.0], [0.0, 1.3, 0.0]),
        Body::new(1e-3, [-1.0, 0.0, 0.0], [0.0, -1.3, 0.0]),
        Body::new(1e-3, [0.0, 9.0, 0.0], [0.0, 0.0, 1.0]),
        Body::new(1e-3, [0.0, 9.0001, 0.0], [0.0, 0.0, -9.0]),
    ]);
    assert_eq!(bound(&held_by_a_passer, Part::All), [0, 1, 2]);
}

#[test]
fn a_report_has_each_part_and_clump_and_the_same_bits_on_any_threads() {
    let mut dice = Dice::new(11);
    let galaxy = |dice: &mut Dice, x| moved(dice.disc(20_000, 0.0), [x, 0.0, 0.0], [0.0; 3]);
    let bodies = joined([galaxy(&mut dice, -40.0), galaxy(&mut dice, 40.0), dice.plummer(3000)]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| report(bodies.clone()))
    });
    assert_eq!(one, three);
    let names = Vec::from_iter(one.parts.iter().map(|part| part.name.as_str()));
    assert_eq!(names, ["all", "disc", "stars", "disc of group 0", "disc of group 1"]);
    assert!(miss(one.parts[4].centre.position, [40.0, 0.0, 0.0]) < 0.05);
    assert!(one.parts[4].disc.is_some() && one.parts[2].disc.is_none() && one.orbits.is_empty());
    let clumps = one.friends_of_friends.unwrap().clumps;
    assert_abs_diff_eq!(
        Vec::from_iter(clumps.iter().map(|c| c.mass))[..],
        [1.0; 3][..],
        epsilon = 0.05
    );
}

#[test]
fn separate_systems_are_measured_apart_and_single_ones_are_left_whole() {
    let mut dice = Dice::new(12);
    let mut pair =
        joined([dice.disc(6000, 0.0), moved(dice.disc(2000, 0.0), [20.0, 0.0, 0.0], [0.0; 3])]);
    pair.groups_mut().fill(0);
    let parts = report(pair).parts;
    assert!(parts[0].disc.is_none() && parts[1].count.abs_diff(6000) < 10 && parts.len() == 3);
    assert_relative_eq!(
        parts[2].disc.as_ref().unwrap().half_mass_radius,
        1.678,
        max_relative = 0.06
    );
    for count in [60, 300, 1000] {
        for bodies in
            [dice.plummer(count), dice.sphere(count, f64::cbrt, |_| 0.0), dice.disc(count, 0.5)]
        {
            assert_eq!(report(bodies).parts.len(), 1);
        }
    }
}

#[test]
fn a_belt_of_tracers_is_measured_about_its_star() {
    let tracer = |i: i32| {
        let outward = Vector3::new(f64::from(i).cos(), f64::from(i).sin(), 0.0);
        Body::new(0.0, outward * 4.0, Vector3::z().cross(&outward) * 0.5)
    };
    let star = Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3])]);
    let report = report(moved(joined([star, (0..200).map(tracer).collect()]), [7.0; 3], [1.0; 3]));
    let belt = report.parts.last().unwrap();
    assert_relative_eq!(belt.lagrangian_radii[..], [4.0; 5][..], max_relative = 1e-12);
    assert!(belt.disc.as_ref().unwrap().half_mass_height < 1e-12);
}

#[test]
fn odd_systems_give_reports_with_no_nan() {
    let at = |mass, x: f64| Body::new(mass, [x, 0.0, 0.0], [0.0; 3]);
    for bodies in [
        Bodies::default(),
        Bodies::from_iter([at(1.0, 0.0)]),
        (0..50).map(|_| at(1.0, 2.0)).collect(),
        (0..50).map(|i| at(0.0, f64::from(i))).collect(),
        (0..60).map(|i| at(1.0, 0.5f64.powi(i))).collect(),
    ] {
        let report = report(bodies);
        let text = format!("{report}{report:?}");
        assert!(!text.contains("NaN") && !text.contains(" inf,"), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn friends_of_friends_agrees_with_trying_every_pair(
        seed in 0..1000u64,
        count in 0..600usize,
        length in 0.0..0.6f64,
        grid in prop_oneof![Just(1e9), Just(4.0)],
        fewest in 0..5usize,
    ) {
        let bodies = Dice::new(seed).plummer(count);
        let points: Vec3Array = bodies.positions().iter().map(|at| at.map(|x| (x * grid).round() / grid)).collect();
        let mut labels = Vec::from_iter(0..count);
        for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let (kept, lost) = (labels[i].min(labels[j]), labels[i].max(labels[j]));
            if kept != lost && (points.at(i) - points.at(j)).norm() <= length {
                labels.iter_mut().filter(|label| **label == lost).for_each(|label| *label = kept);
            }
        }
        let sets = (0..count).map(|label| Vec::from_iter((0..count).filter(|&i| labels[i] == label)));
        let mut expected = Vec::from_iter(sets.filter(|set| set.len() >= fewest.max(1)));
        expected.sort_by_key(|set| std::cmp::Reverse(set.len()));
        prop_assert_eq!(analysis::friends_of_friends(points.span(), length, fewest), expected);
    }
}

#[test]
fn the_noise_of_a_bar_is_what_round_discs_show_even_in_mirrored_pairs() {
    for is_mirrored in [false, true] {
        let squares = (0..100).map(|seed| {
            let mut bodies = Dice::new(seed).disc(600, 0.0);
            if is_mirrored {
                let twin = |it: Body| Body { position: -it.position, velocity: -it.velocity, ..it };
                bodies.append(bodies.iter().map(twin).collect());
            }
            let bar = Population::of(&bodies, Part::All).unwrap().disc().bar();
            (bar.strength / bar.noise).powi(2)
        });
        assert_relative_eq!(squares.sum::<f64>() / 100.0, 1.0, epsilon = 0.15);
    }
}

#[test]
fn a_few_heavy_stars_give_a_sphere_the_shape_that_they_alone_would() {
    let mean_flattening = |light: usize| {
        let ratios = (0..40).filter_map(|seed| {
            let mut dice = Dice::new(seed);
            let mut bodies = dice.plummer(200);
            let mut dust = dice.plummer(light);
            dust.masses_mut().fill(1e-9);
            bodies.append(dust);
            let all = Population::about(&bodies, Part::All, Centre::default()).unwrap();
            Some(all.shape(0.77)?.axis_ratios[1])
        });
        ratios.sum::<f64>() / 40.0
    };
    assert_relative_eq!(mean_flattening(5000), mean_flattening(1), epsilon = 0.01);
}

#[test]
fn binaries_are_the_pairs_that_a_direct_search_finds() {
    let mut dice = Dice::new(5);
    let mut bodies = dice.plummer(600);
    let partner = |star: Body| Body {
        position: star.position + dice.normal() * 0.01,
        velocity: star.velocity + dice.normal() * 0.2,
        ..star
    };
    bodies.append(bodies.iter().take(300).map(partner).collect());
    let pairs = (0..900).flat_map(|first| (first + 1..900).map(move |second| [first, second]));
    let is_binary = |pair: &[usize; 2]| {
        let [a, b] = pair.map(|index| bodies.at(index));
        let apart = (a.position - b.position).norm();
        let energy = 0.5 * (a.velocity - b.velocity).norm_squared() - (a.mass + b.mass) / apart;
        let is_clear = |third: usize| {
            let gaps = [a, b].map(|star| (bodies.at(third).position - star.position).norm());
            pair.contains(&third) || gaps[0].min(gaps[1]) > -2.0 * (a.mass + b.mass) / energy
        };
        energy < 0.0 && (0..900).all(is_clear)
    };
    let expected = Vec::from_iter(pairs.filter(is_binary));
    assert!(expected.len() > 100);
    assert_eq!(analysis::binaries(&bodies, &Units::NBODY), expected);
}
