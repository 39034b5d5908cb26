//! What the colours tell.

use std::f64::consts::TAU;

use approx::assert_relative_eq;
use orrery_core::{Bodies, Body, Column, Species, Units, Vector3};
use orrery_viz::{
    Colour, Image,
    sources::{ColourMap, Playback, Source},
};

use super::{disc, film, frame, light, moved, still, write_run};
use crate::total_red;

/// Two discs side by side, whose middles are at (40, 45) and (120, 45) in this view.
const PAIR: [&str; 3] = ["camera.width=8", "camera.centre=[0,0,0]", "camera.inclination=0"];

fn pair(species: Species) -> Bodies {
    let mut bodies = moved(disc(2000), |position| position - Vector3::x() * 2.0);
    bodies.append(moved(disc(2000), |position| position + Vector3::x() * 2.0));
    bodies.species_mut().fill(species);
    bodies.number_from(1);
    bodies
}

fn with_column(mut pair: Bodies, name: &str, values: [f64; 2]) -> Bodies {
    pair.set_column(name, Column::Numbers(values.map(|value| vec![value; 2000]).concat())).unwrap();
    pair
}

/// The light in the middle of each disc of a pair.
fn sides(pair: Bodies, settings: &[&str]) -> [Colour; 2] {
    let light = light(&frame(pair, &[&PAIR, settings, &["look.stars=0"]].concat()));
    [40, 120].map(|x| light.at(x, 45))
}

fn blueness(colour: Colour) -> f32 {
    colour.blue / colour.red
}

#[test]
fn each_of_a_few_bodies_is_seen_whatever_its_mass() {
    let planets = [(1.0, 0.0, 0.0), (1e-3, 5.0, 1.0), (3e-6, -4.0, 3.0), (0.0, 9.0, -3.0)];
    for count in 1..=planets.len() {
        let bodies: Bodies =
            planets[..count].iter().map(|&(m, x, y)| Body::new(m, [x, y, 0.0], [0.0; 3])).collect();
        let (camera, image) = still(bodies.clone(), &[]);
        for position in bodies.positions().iter() {
            let view = camera.rotation() * (position - camera.centre) * (160.0 / camera.width);
            let pixel = image.at((80.0 + view.x) as u32, (45.0 - view.y) as u32);
            assert!(pixel[..3].iter().any(|&level| level > 80), "{pixel:?} among {count}");
        }
    }
}

#[test]
fn a_single_body_shines_in_a_crowd() {
    let mut bodies = moved(disc(3000), |position| position + Vector3::x() * 3.0);
    bodies.append(Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3])]));
    let mut light = |group| {
        bodies.groups_mut()[3000] = group;
        let view = ["camera.centre=[0,0,0]", "camera.width=10", "camera.inclination=0"];
        still(bodies.clone(), &view).1.at(80, 45)[0]
    };
    let (alone, as_one_of_many) = (light(1), light(0));
    assert!(alone > 200 && alone > as_one_of_many, "{alone} against {as_one_of_many}");
}

#[test]
fn dark_matter_is_hidden_only_where_something_else_shines() {
    let seen = |others: Species, settings: &[&str]| {
        let mut bodies = disc(100);
        bodies.species_mut().fill(Species::Halo);
        bodies.species_mut()[..10].fill(others);
        Playback::new(Source::of_bodies(bodies, Units::NBODY, settings).unwrap())
            .map(|all| all.count())
    };
    assert_eq!(seen(Species::Disc, &[]).unwrap(), 10);
    assert_eq!(seen(Species::BlackHole, &[]).unwrap(), 100);
    assert_eq!(seen(Species::Disc, &["look.species=halo"]).unwrap(), 90);
    assert_eq!(seen(Species::Disc, &["look.species=[halo,disk]"]).unwrap(), 100);
    let absent = seen(Species::Disc, &["look.species=gas"]).unwrap_err();
    assert!(absent.to_string().contains("halo, disc"));
}

#[test]
fn groups_differ_in_colour() {
    let mut bodies = moved(disc(2000), |position| position - Vector3::x() * 2.0);
    bodies.append(moved(disc(2000), |position| position + Vector3::x() * 2.0));
    bodies.species_mut().fill(Species::Stars);
    bodies.groups_mut()[2000..].fill(1);
    let (_, image) = still(bodies, &["camera.width=8"]);
    let (left, right) = (image.at(40, 45), image.at(120, 45));
    assert!(left[0] > left[2] && right[2] > right[0], "{left:?} {right:?}");
}

#[test]
fn galaxies_differ_in_colour_with_or_without_groups() {
    let mut grouped = pair(Species::Disc);
    // Each galaxy is two groups.
    (0..4000).for_each(|index| grouped.groups_mut()[index] = (index / 2000 * 2 + index % 2) as u16);
    for bodies in [pair(Species::Disc), grouped] {
        let [a, b] = sides(bodies, &["look.colour=galaxy"]).map(blueness);
        assert!(a.min(b) < 0.5 && a.max(b) > 2.0, "{a} {b}");
    }
}

#[test]
fn species_differ_in_colour() {
    let mut bodies = pair(Species::Bulge);
    bodies.species_mut()[2000..].fill(Species::Disc);
    let [bulge, disc] = sides(bodies, &["look.colour=species"]).map(blueness);
    assert!(bulge < 0.5 && disc > 2.0);
}

#[test]
fn stated_temperatures_and_ages_set_the_colour() {
    let bodies = with_column(pair(Species::Stars), "Temperature", [3000.0, 20_000.0]);
    // Blue over red in linear sRGB, from Planck's law.
    let expected = [0.1545, 2.454];
    for (seen, ratio) in sides(bodies, &["look.colour=temperature"]).into_iter().zip(expected) {
        assert_relative_eq!(blueness(seen), ratio, max_relative = 0.01);
    }
    let [young, old] = sides(with_column(pair(Species::Stars), "age", [0.01, 10.0]), &[]);
    assert!(blueness(young) > 2.0 && blueness(old) < 0.5 && young.green > 5.0 * old.green);
}

#[test]
fn stars_of_true_masses_shine_as_on_the_main_sequence() {
    let mut bodies = pair(Species::Stars);
    bodies.softenings_mut().fill(0.0);
    // These have 3,000 and 20,000 K.
    bodies.masses_mut().copy_from_slice(&[0.3043, 9.579].map(|suns| [suns; 2000]).concat());
    let look = [&PAIR[..], &["look.stars=0"]].concat();
    let source = Source::of_bodies(bodies, Units::SOLAR, &look).unwrap();
    let light = light(&film(source)(0.0));
    let [dwarfs, giants] = [40, 120].map(|x| light.at(x, 45));
    assert_relative_eq!(blueness(dwarfs), 0.1545, max_relative = 0.01);
    assert_relative_eq!(blueness(giants), 2.454, max_relative = 0.01);
    assert!(giants.green > 5.0 * dwarfs.green);
}

#[test]
fn a_number_is_shown_through_its_map_and_its_bar() {
    let mut bodies = pair(Species::Stars);
    let speed = |index| if index < 2000 { 100.0 } else { 300.0 };
    bodies.velocities_mut().par_update(|index, _| Vector3::z() * speed(index));
    let settings = ["look.colour=speed", "look.map=viridis", "look.colour_bar=true"];
    // Viridis runs from #440154 to #fde725, which in linear light have these ratios of blue to red.
    let [slow, fast] = sides(bodies.clone(), &settings).map(blueness);
    assert_relative_eq!(slow, 1.534, max_relative = 0.01);
    assert_relative_eq!(fast, 0.01883, max_relative = 0.01);
    let bar = frame(bodies, &settings).captions.colour_bar.unwrap();
    assert_eq!((bar.title.as_str(), bar.map), ("speed (km/s)", ColourMap::Viridis));
    let (share, _) = bar.ticks.iter().find(|tick| tick.1 == "200").unwrap();
    assert_relative_eq!(*share, 0.5, epsilon = 1e-9);

    let unknown = Source::of_bodies(
        with_column(pair(Species::Gas), "metals", [0.0; 2]),
        Units::SI,
        &["look.colour=metal"],
    );
    assert!(
        Playback::new(unknown.unwrap())
            .err()
            .unwrap()
            .to_string()
            .contains("did you mean `metals`?")
    );
}

#[test]
fn stated_dust_dims_what_is_behind_it_by_its_opacity() {
    // A kilogram blocks 2,600 square metres, so this sheet of radius 1 m has an optical depth of 0.5.
    let mut sheet = moved(disc(4000), |position| position + Vector3::z());
    let each = 0.5 * std::f64::consts::PI / 2600.0 / 4000.0;
    sheet.set_column("dust", Column::Numbers(vec![each; 4000])).unwrap();
    sheet.masses_mut().fill(1e-9);
    sheet.append(moved(disc(8000), |position| position * 0.2));
    sheet.species_mut().fill(Species::Bulge);
    sheet.number_from(1);
    let [clear, dusty] = ["look.dust=0", "look.dust=1"].map(|dust| {
        let settings = ["camera.width=2", "camera.inclination=0", "look.stars=0", dust];
        let source = Source::of_bodies(sheet.clone(), Units::SI, &settings).unwrap();
        light(&film(source)(0.0)).at(80, 45)
    });
    assert_relative_eq!(dusty.green / clear.green, (-0.5_f32).exp(), max_relative = 0.02);
    assert!(blueness(dusty) < 0.8 * blueness(clear));
}

#[test]
fn a_disc_is_painted_with_young_stars_and_dust_that_move_smoothly() {
    let galaxy = |settings: &[&str]| {
        let small = ["count=12000", "time.end=2 Myr", "camera.centre=[0,0,0]", "camera.width=40"];
        film(Source::open("milky-way", &[&small, settings].concat()).unwrap())
    };
    let sum = |frame| light(&frame).pixels().iter().fold(Colour::BLACK, |sum, &pixel| sum + pixel);
    let [bare, young, dusty] = [
        ["look.young=0", "look.dust=0"],
        ["look.young=1", "look.dust=0"],
        ["look.young=0", "look.dust=1"],
    ]
    .map(|settings| sum(galaxy(&settings)(0.0)));
    assert!(blueness(young) > 1.1 * blueness(bare) && young.green > bare.green);
    assert!(blueness(dusty) < 0.98 * blueness(bare) && dusty.green < 0.97 * bare.green);

    // What changes in an instant is in proportion to the instant, as it would not be if anything jumped.
    let mut film = galaxy(&[]);
    let [start, soon, later] = [0.0, 1e-6, 1e-4].map(|time| light(&film(time)));
    let change = |other: &Image<Colour>| -> f32 {
        start.pixels().iter().zip(other.pixels()).map(|(a, b)| (a.blue - b.blue).abs()).sum()
    };
    assert!(change(&soon) < 0.02 * change(&later), "{} {}", change(&soon), change(&later));
}

#[test]
fn nothing_is_painted_on_a_disc_whose_orbits_are_scrambled() {
    let painted_share = |scatter: f64| {
        let mut bodies = moved(disc(3000), |at| at * at.norm());
        let places = Vec::from_iter(bodies.positions().iter());
        bodies.velocities_mut().par_update(|index, _| {
            let (sin, cos) = (scatter * (index * index) as f64).sin_cos();
            Vector3::z().cross(&places[index]) * cos + Vector3::z() * (places[index].norm() * sin)
        });
        let [painted, bare] = [&["look.dust=0"][..], &["look.young=0", "look.dust=0"]]
            .map(|look| total_red(&light(&frame(bodies.clone(), look))));
        painted / bare - 1.0
    };
    assert!(painted_share(0.0) > 0.02, "{}", painted_share(0.0));
    assert!(painted_share(1.0).abs() < 1e-6, "{}", painted_share(1.0));
}

#[test]
fn a_disc_of_coincident_bodies_is_drawn() {
    assert!(total_red(&light(&frame(moved(disc(3000), |_| Vector3::zeros()), &[]))) > 0.0);
}

#[test]
fn a_body_keeps_its_colour_when_it_moves_or_the_file_is_shuffled() {
    let folder = tempfile::tempdir().unwrap();
    // The disc turns inside out, so those that began in the crowded middle end at the rim.
    write_run(folder.path(), [0.0, 1.0], |time| match time {
        0.0 => moved(disc(4000), |at| at * at.norm_squared()),
        _ => moved(disc(4000), |at| at.normalize() * (1.0 - at.norm_squared()).sqrt())
            .select(&Vec::from_iter((0..4000).rev())),
    });
    let settings =
        ["look.stars=0", "look.young=0", "look.dust=0", "camera.width=4", "camera.centre=[0,0,0]"];
    let mut film = film(Source::open(folder.path(), &settings).unwrap());
    let mut warmth = |time| {
        let light = light(&film(time));
        [80, 116].map(|x| blueness(light.at(x, 45)) < 1.0)
    };
    assert_eq!([warmth(0.0), warmth(1.0)], [[true, false], [false, true]]);
}

/// The green of each pixel.
fn greens(image: &Image) -> Vec<u8> {
    image.pixels().iter().map(|pixel| pixel[1]).collect()
}

#[test]
fn a_galaxy_or_gas_is_smooth_and_unclipped_however_few_its_bodies() {
    for (species, count) in [(Species::Disc, 150), (Species::Bulge, 900), (Species::Gas, 150)] {
        let mut bodies = moved(disc(count), |position| position * position.norm());
        bodies.species_mut().fill(species);
        let greens = greens(&still(bodies, &[]).1);
        let bend =
            |row: &[u8]| (2 * i32::from(row[1]) - i32::from(row[0]) - i32::from(row[2])).abs();
        let roughest = greens.windows(3).map(bend).max().unwrap();
        let [lit, white] = [60, 235].map(|level| greens.iter().filter(|&&it| it > level).count());
        assert!(roughest < 30 && 50 * white < lit, "{count}: {roughest}, {white} of {lit}");
    }
}

#[test]
fn every_tone_curve_is_exposed_to_show_as_much() {
    let [asinh, aces, exponential] = ["asinh", "aces", "exponential"].map(|tone| {
        let mut bodies = moved(disc(4000), |position| position * position.norm().powi(2));
        bodies.species_mut().fill(Species::Bulge);
        let image = still(bodies, &[&format!("look.tone={tone}")]).1;
        greens(&image).into_iter().filter(|&green| green > 90).count() as f64
    });
    assert!(asinh > 200.0, "{asinh}");
    assert_relative_eq!(aces, asinh, max_relative = 0.2);
    assert_relative_eq!(exponential, asinh, max_relative = 0.2);
}

#[test]
fn a_box_is_seen_along_an_axis_and_shows_its_web() {
    // A lattice whose bodies are drawn toward slanting walls, where they are three times as dense as between.
    let body = |index: usize| {
        let place =
            Vector3::from([index % 24, index / 24 % 24, index / 576].map(|i| i as f64 / 24.0));
        let pull = -0.5 / (2.0 * TAU) * (TAU * (place.x - place.y)).sin();
        let place = (place + Vector3::new(pull, -pull, 0.0)).map(|part| part.rem_euclid(1.0));
        Body { species: Species::Gas, ..Body::new(1.0, place, [0.0; 3]) }
    };
    let (camera, image) = still((0..24 * 24 * 24).map(body).collect(), &[]);
    assert_relative_eq!(
        camera.rotation() * Vector3::new(1.0, 2.0, 3.0),
        Vector3::new(1.0, 2.0, 3.0),
        epsilon = 1e-9
    );
    let quarter = (40.0 / camera.width) as u32;
    let (wall, void) = (image.at(80, 45), image.at(80 + quarter, 45 + quarter));
    assert!(wall[0] / 2 > void[0] && wall[0] > wall[2] && void[2] > void[0], "{wall:?} {void:?}");
}
