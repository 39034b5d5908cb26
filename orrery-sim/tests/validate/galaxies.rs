//! Models that must stay as they start, and scenes that must do what they are known for.
//!
//! Each test leaves its last stars in `target/tmp`, for `orrery-export` to draw.

use std::path::Path;

use orrery_sim::{
    Bodies, Simulation, Species, Units, Vector3,
    analysis::{Centre, Disc, Part, Population, circular_speeds},
    io::{self, Header},
    models::{self, Galaxy, Hernquist, Nfw},
    scene::Scene,
};

/// The galactic unit of time.
const GYR: f64 = 1.0 / 0.977_792_22;

fn start(scene: Scene) -> Simulation {
    let setup = scene.build().unwrap();
    Simulation::new(setup.bodies, setup.units, setup.settings).unwrap()
}

fn built_in(name: &str, settings: &[&str]) -> Simulation {
    start(Scene::open(name, settings).unwrap())
}

/// What `measure` finds at the start, and after each of some equal `steps` to `end`.
fn follow<const N: usize>(
    name: &str,
    simulation: &mut Simulation,
    (end, steps): (f64, u32),
    measure: impl Fn(&Bodies) -> [f64; N],
) -> Vec<[f64; N]> {
    let mut found = Vec::new();
    for step in 0..=steps {
        simulation.advance_to(end * f64::from(step) / f64::from(steps)).unwrap();
        let now = measure(simulation.bodies());
        println!("{name} at {:.3}: {now:.4?}", simulation.time());
        found.push(now);
    }
    let bodies = simulation.bodies();
    let stars = (0..bodies.len()).filter(|&i| bodies.species()[i] != Species::Halo);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("hdf5");
    let header = Header::new(end, *simulation.units());
    io::write(path, &header, &bodies.select(&Vec::from_iter(stars))).unwrap();
    let error = simulation.diagnostics().unwrap().energy_error;
    println!("{name}: {} steps, energy error {error:.1e}", simulation.steps());
    assert!(error < 5e-3);
    found
}

/// The largest relative change of each quantity from its first value.
fn drifts<const N: usize>(history: &[[f64; N]]) -> [f64; N] {
    let changes = history.iter().map(|now| std::array::from_fn(|k| now[k] / history[0][k] - 1.0));
    let drifts = peaks(&Vec::from_iter(changes));
    println!("the largest changes are {drifts:.4?}");
    drifts
}

/// The largest size of each quantity.
fn peaks<const N: usize>(history: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|k| history.iter().map(|now| now[k].abs()).fold(0.0, f64::max))
}

fn radii(bodies: &Bodies) -> [f64; 3] {
    let all = Population::of(bodies, Part::All).unwrap();
    [0.1, 0.5, 0.9].map(|share| all.lagrangian_radius(share))
}

fn disc(bodies: &Bodies) -> Disc {
    Population::of(bodies, Part::Species(Species::Disc)).unwrap().disc()
}

/// The root mean square of the rings' mean radial speeds, over the circular speed. Each counts by its
/// stars, since the mean of a thin one is mostly noise.
fn ringing(disc: &Disc) -> f64 {
    let rings = disc.profile();
    let speed = rings.iter().map(|ring| ring.rotation).fold(0.0, f64::max);
    let squares = rings.iter().map(|ring| ring.count as f64 * ring.radial_velocity.powi(2));
    (squares.sum::<f64>() / rings.iter().map(|ring| ring.count as f64).sum::<f64>()).sqrt() / speed
}

#[test]
fn a_plummer_sphere_keeps_its_radii_for_twenty_crossing_times() {
    let mut simulation = built_in("plummer", &["count=1e5"]);
    let history = follow("plummer", &mut simulation, (20.0 * 8_f64.sqrt(), 20), radii);
    assert!(drifts(&history).iter().all(|&drift| drift < 0.02));
}

#[test]
fn a_hernquist_sphere_keeps_its_radii_for_twenty_crossing_times() {
    // A scale radius of a third gives it the energy -1/4, and so the standard crossing time.
    let text = "[[bodies]]\nmodel = 'hernquist'\ncount = 1e5\nradius = 0.3333333333333333";
    let mut simulation = start(text.parse().unwrap());
    let history = follow("hernquist", &mut simulation, (20.0 * 8_f64.sqrt(), 20), radii);
    assert!(drifts(&history).iter().all(|&drift| drift < 0.02));
}

#[test]
fn a_light_disc_neither_spreads_nor_rings() {
    let text = "[[bodies]]\nmodel = 'galaxy'\n\
                disc = { mass = 1, radius = 1, toomre_q = 1.5, count = 20000 }\n\
                halo = { mass = 20, radius = 6 }";
    let history = follow("disc", &mut start(text.parse().unwrap()), (15.0, 15), |bodies| {
        let disc = disc(bodies);
        let [inner, half, outer] = [0.1, 0.5, 0.9].map(|share| disc.lagrangian_radius(share));
        [inner, half, outer, disc.half_mass_height(), ringing(&disc)]
    });
    let ([inner, half, outer, height, _], [.., ringing]) = (drifts(&history), peaks(&history));
    assert!(inner.max(half).max(outer) < 0.05 && height < 0.2 && ringing < 0.02);
}

#[test]
fn the_milky_way_stays_as_it_starts_for_a_billion_years() {
    let mut simulation = built_in("milky-way", &[]);
    let pulls = simulation.field().unwrap().accelerations.clone();
    let bodies = simulation.bodies();
    assert_eq!(bodies.len(), 200_000);
    let virial = bodies.iter().zip(pulls.span().iter()).map(|(b, a)| -b.mass * b.position.dot(&a));
    let twice_kinetic: f64 = bodies.iter().map(|b| b.mass * b.velocity.norm_squared()).sum();
    let balance = twice_kinetic / virial.sum::<f64>();

    let radii = [1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 16.0, 20.0, 30.0];
    let model = Galaxy::new()
        .disc(models::Disc::new(4.5, 3.0, 58_000).height(0.6))
        .bulge(Hernquist::new(1.0, 0.6, 13_000).taper(6.0))
        .halo(Nfw::new(100.0, 17.0, 12.0, 129_000));
    let model = model.rotation_curve(&Units::GALACTIC, &radii).unwrap();
    let misfit = |bodies: &Bodies| {
        let stars = Population::of(bodies, Part::Species(Species::Disc)).unwrap();
        let (centre, axis) = (stars.centre(), stars.spin_axis());
        let found = circular_speeds(bodies, &Units::GALACTIC, centre, axis, &radii).unwrap();
        found
            .iter()
            .zip(&model)
            .map(|(found, model)| (found / model - 1.0).abs())
            .fold(0.0, f64::max)
    };
    println!("2T/|W| = {balance:.4}, and the rotation curve is {model:.1?}");
    let history = follow("milky-way", &mut simulation, (GYR, 20), |bodies| {
        let disc = disc(bodies);
        let (radius, height) = (disc.lagrangian_radius(0.5), disc.half_mass_height());
        [radius, height, disc.bar().strength, misfit(bodies), ringing(&disc)]
    });
    let ([radius, height, ..], [.., ringing]) = (drifts(&history), peaks(&history));
    assert!((balance - 1.0).abs() < 0.01 && radius < 0.03 && height < 0.15 && ringing < 0.02);
    assert!(history[0][3] < 0.02 && (model[4] - 220.0).abs() < 5.0);
}

#[test]
fn a_heavy_disc_grows_a_bar() {
    let strength = |bodies: &Bodies| [disc(bodies).bar().strength];
    let history = follow("bar", &mut built_in("bar", &[]), (GYR, 10), strength).concat();
    assert!(history[0] < 0.05 && history[10] > 0.4);
}

/// The times and the distance are those of van der Marel and others (2012), with their errors.
#[test]
fn andromeda_passes_and_merges_on_time() {
    let separation = |bodies: &Bodies| {
        let centre =
            |group| Vector3::from(Centre::of(bodies, Part::Group(group)).unwrap().position);
        [(centre(1) - centre(4)).norm()]
    };
    let mut simulation = built_in("milky-way-andromeda", &[]);
    let history = follow("andromeda", &mut simulation, (6.5 * GYR, 260), separation).concat();
    let passage = history.windows(2).position(|pair| pair[1] > pair[0]).unwrap();
    let merger = history.iter().rposition(|&distance| distance > 25.0).unwrap() + 1;
    let [passes, merges] = [passage, merger].map(|step| 0.025 * step as f64);
    println!("andromeda: {:.0} kpc at {passes:.2} Gyr; merged at {merges:.2}", history[passage]);
    assert!((3.55..4.29).contains(&passes) && (11.2..69.0).contains(&history[passage]));
    assert!((5.14..6.5).contains(&merges));
}
