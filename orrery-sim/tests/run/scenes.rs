//! Reading and building scenes.

use std::{fs, path::Path};

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Species, Units, Vector3,
    io::{self, Header},
    models::Plummer,
    scene::{Scene, SceneError, Setup},
};
use proptest::prelude::*;
use tempfile::tempdir;

const PAIR: &str = r#"
units = "galactic"
[[bodies]]
model = "hernquist"
species = "halo"
count = 300
mass = "1e12 Msun"
radius = 20
[[bodies]]
model = "plummer"
count = 100
mass = 1
radius = "500 pc"
position = ["0.2 Mpc", 0, 0]
velocity = [0, "1e5 m/s", 0]
"#;

fn build(text: &str, settings: &[&str]) -> Result<Setup, SceneError> {
    Scene::with_settings(text.parse().unwrap(), settings)?.build()
}

fn build_file(path: &Path, settings: &[&str]) -> Result<Setup, SceneError> {
    Scene::open(path, settings)?.build()
}

fn noted(setup: &Setup, text: &str) -> bool {
    setup.notices.iter().any(|notice| notice.contains(text))
}

/// Writes bodies as another program would: with no units and no softening.
fn write_bare(path: &Path, mut bodies: Bodies) {
    bodies.softenings_mut().fill(0.0);
    io::write(path, &Header::default(), &bodies).unwrap();
}

#[test]
fn quantities_are_converted_and_models_are_placed() {
    let Setup { bodies, .. } = build(PAIR, &[]).unwrap();
    assert_relative_eq!(bodies.total_mass(), 101.0, max_relative = 1e-12);
    assert_eq!(bodies.ids(), Vec::from_iter(1..=400));
    assert!(bodies.columns().is_empty());
    let satellite = bodies.select(&Vec::from_iter(300..400));
    assert_eq!(satellite.groups(), [1; 100]);
    assert_relative_eq!(satellite.centre_of_mass(), Vector3::x() * 200.0, epsilon = 1e-9);
    assert_relative_eq!(satellite.centre_of_mass_velocity(), Vector3::y() * 100.0, epsilon = 1e-9);
}

#[test]
fn a_scene_draws_what_the_library_draws_and_equal_entries_differ() {
    let setup = Scene::open("plummer", &["count=1e2", "seed=7"]).unwrap().build().unwrap();
    assert_eq!(setup.bodies, Plummer::henon(100).sample(&Units::NBODY, 7).unwrap());
    let twins = build(&"[[bodies]]\nmodel = 'plummer'\ncount = 10\n".repeat(2), &[]).unwrap();
    assert_ne!(twins.bodies.at(0), twins.bodies.at(10));
}

#[test]
fn built_in_scenes_start_in_equilibrium_and_a_model_inside_another_is_called_out() {
    for name in ["collision", "antennae", "milky-way-andromeda", "trojans"] {
        let setup = Scene::open(name, &["count=3000"]).unwrap().build().unwrap();
        assert!(!noted(&setup, "equilibrium"), "{name}");
    }
    let nested = build(PAIR, &["bodies.1.position=[0,0,0]", "bodies.1.radius=3"]).unwrap();
    assert!(noted(&nested, "`bodies.1` starts out of equilibrium"));
    assert!(!noted(&nested, "`bodies.0` starts"));
}

#[test]
fn each_mistake_is_named_with_its_remedy() {
    for (setting, expected) in [
        ("unit=si", "`unit`: unknown key; did you mean `units`?"),
        ("gravity.softning=1", "`gravity.softning`: unknown key; did you mean `softening`?"),
        ("end=3", "did you mean `time.end`?"),
        ("time.seed=3", "at the top of the scene"),
        ("bodies.1.raduis=3", "`bodies.1.raduis`: unknown key; did you mean `radius`?"),
        ("bodies.0.model=plumer", "`bodies.0.model`: `plumer` is unknown; did you mean `plummer`?"),
        ("gravity.method=tree", "use one of auto, direct, fmm"),
        ("gravity.softening.hallo=1", "did you mean `halo`?"),
        ("gravity.softening=-1", "`gravity.softening`: -1 is negative"),
        ("gravity.softening=nan", "a finite number"),
        ("gravity.tolerance=tight", "expected a number"),
        ("bodies.0.radius=3 Gyr", "`bodies.0.radius`: `3 Gyr` is a time, but a length is needed"),
        ("bodies.0.radius=3 kcp", "unknown unit `kcp`"),
        ("bodies.0.radius=1,5", "decimal point"),
        ("bodies.0.mass=-1", "`bodies.0.mass`"),
        ("bodies.0.count=2.5", "a whole number of bodies"),
        ("bodies.0.count=0", "at least 1"),
        ("bodies.0.position=[1,2]", "found 2 values; give 3"),
        ("bodies.0.units=si", "only a file has units"),
        ("bodies.0.file=a.csv", "either a `file` or a `model`"),
        ("bodies.2.count=1", "a list of 2"),
        ("bodies=[]", "no bodies"),
        ("count=1", "leaves a model with no bodies"),
        ("count=1e15", "of memory"),
        ("count=1e30", "of memory"),
        ("units=nbody", "no physical scale"),
        ("time.step=0", "`time.step`: 0 must be above zero"),
        ("output.times=3", "a list such as"),
        ("version=2", "newer Orrery"),
        ("seed", "KEY=VALUE"),
    ] {
        let message = build(PAIR, &[setting]).unwrap_err().to_string();
        assert!(message.contains(expected), "{setting}: {message}");
    }
}

#[test]
fn text_that_is_not_a_scene_is_refused_with_its_line_and_cause() {
    for (text, expected) in [
        ("seed = 1\n[time]\nend = 3 Gyr", "line 3: write a number as"),
        ("[gravity]\ntolerance = 0,01", "line 2: write a number as 0.5"),
        ("seed = 1\nseed = 2", "line 2: duplicate key"),
        ("seed =\u{a0}1", "no-break space"),
        ("units = “si”", "curly quotes"),
        ("# Old Mac\rseed = 1\r", "carriage return"),
        ("```toml\nseed = 1\n```", "Markdown fence"),
        ("[[bodies]]\nfile = \"C:\\data\\galaxy.dat\"", "use / in a path"),
        ("[bodies]\nmodel = 'plummer'", "[[bodies]]"),
    ] {
        let message = text.parse::<Scene>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved() {
    let dir = tempdir().unwrap();
    let utf16 = format!("\u{feff}{PAIR}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [(&str, Vec<u8>); 4] = [
        ("names.toml", (PAIR.replace("plummer", "Plummer") + "[gravity]\nmethod = 'FMM'").into()),
        ("notepad.toml.txt", format!("\u{feff}{PAIR}").replace('\n', "\r\n").into()),
        ("wide.TOML", utf16),
        ("latin.toml", [b"# H\xe9non", PAIR.as_bytes()].concat()),
    ];
    for (name, bytes) in variants {
        let path = dir.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_eq!(build_file(&path, &[]).unwrap().bodies, build(PAIR, &[]).unwrap().bodies);
    }
}

#[test]
fn softening_comes_from_the_entry_then_gravity_then_the_estimate() {
    let lengths = |text: &str, settings: &[&str]| {
        let setup = build(text, settings).unwrap();
        [0, 399].map(|index| setup.bodies.softenings()[index])
    };
    let [_, estimate] = lengths(PAIR, &[]);
    assert_eq!(estimate, Plummer::new(1.0, 0.5, 100).softening_length());
    assert_eq!(lengths(PAIR, &["gravity.softening.halo=400 pc"]), [0.4, estimate]);
    assert_eq!(lengths(PAIR, &["gravity.softening=2", "bodies.1.softening=0"]), [2.0, 0.0]);
    let with_one_length = format!("{PAIR}[gravity]\nsoftening = 2");
    assert_eq!(lengths(&with_one_length, &["gravity.softening.halo=3"]), [3.0, 2.0]);
    assert_eq!(lengths(&format!("{PAIR}softening = 5"), &["gravity.softening=1"]), [1.0, 1.0]);
    assert!(noted(
        &build(PAIR, &["gravity.softening.disk=1"]).unwrap(),
        "softening.disc` has no effect"
    ));
}

#[test]
fn a_lone_body_takes_the_smallest_softening_of_the_others() {
    let lone = "[[bodies]]\nmodel = 'plummer'\ncount = 1\nmass = 1\nradius = 1\n";
    let scene = format!("{PAIR}{lone}species = 'black_hole'");
    let setup = build(&scene, &["bodies.0.softening=0.02", "bodies.1.softening=0.5"]).unwrap();
    assert_eq!(setup.bodies.softenings()[400], 0.02);
    assert!(noted(&setup, "black_hole = 0.02 (the smallest of the other bodies)"));
    assert_eq!(setup.scene.build().unwrap().bodies, setup.bodies);
    assert_eq!(build(&scene, &["bodies.2.softening=3"]).unwrap().bodies.softenings()[400], 3.0);
    assert_eq!(build(lone, &[]).unwrap().bodies.softenings(), [0.0]);
}

#[test]
fn a_files_softening_is_its_own_or_follows_from_its_kind() {
    let dir = tempdir().unwrap();
    let sphere = Plummer::henon(20_002);
    let bodies = sphere.sample(&Units::NBODY, 1).unwrap();
    let softening = |name: &str, settings: &[&str]| {
        let setup = build_file(&dir.path().join(name), &[&["units=nbody"], settings].concat());
        setup.map(|setup| setup.bodies.softenings()[0]).map_err(|error| error.to_string())
    };
    io::write(dir.path().join("own.csv"), &Header::new(0.0, Units::NBODY), &bodies).unwrap();
    write_bare(&dir.path().join("small.csv"), bodies.select(&Vec::from_iter(0..20_000)));
    write_bare(&dir.path().join("large.csv"), bodies.clone());
    write_bare(&dir.path().join("galaxy.gadget"), bodies);

    assert_eq!(softening("own.csv", &[]), Ok(sphere.softening_length()));
    assert_eq!(softening("own.csv", &["gravity.softening=0.5"]), Ok(0.5));
    assert_eq!(softening("small.csv", &[]), Ok(0.0));
    let estimate = softening("galaxy.gadget", &[]).unwrap();
    assert_relative_eq!(estimate, sphere.softening_length(), max_relative = 0.15);
    assert_eq!(
        softening("large.csv", &[]).unwrap_err().matches("--set gravity.softening=").count(),
        2
    );
    assert_eq!(softening("large.csv", &["gravity.softening=0"]), Ok(0.0));
}

#[test]
fn a_file_without_units_is_refused_with_the_system_that_suits_it() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("sphere.gadget");
    for (name, units) in Units::NAMED {
        write_bare(&path, Plummer::new(5.0, 2.0, 9000).sample(&units, 1).unwrap());
        let message = build_file(&path, &[]).unwrap_err().to_string();
        for (other, _) in Units::NAMED {
            assert_eq!(message.contains(&format!("units={other}")), other == name, "{message}");
        }
    }
}

#[test]
fn a_file_in_its_own_units_mixes_with_a_model() {
    let dir = tempdir().unwrap();
    let scene = dir.path().join("scene.toml");
    fs::write(dir.path().join("cloud.csv"), "id,mass,x,y,z,vx,vy,vz\n2,1e6,3000,0,0,0,1,0\n")
        .unwrap();
    let entry =
        "[[bodies]]\nfile = 'cloud.csv'\nunits = 'cluster'\nspecies = 'gas'\nposition = [1, 0, 0]";
    fs::write(&scene, format!("{PAIR}{entry}")).unwrap();

    let setup = build_file(&scene, &[]).unwrap();
    let cloud = setup.bodies.at(400);
    assert_relative_eq!(cloud.mass, 1e-4, max_relative = 1e-12);
    assert_relative_eq!(cloud.position.x, 4.0, max_relative = 1e-12);
    assert_relative_eq!(cloud.velocity.y, 1.0 / 1.022_712_17, max_relative = 1e-8);
    assert_eq!((cloud.species, setup.bodies.ids()[400]), (Species::Gas, 2));
    assert!(noted(&setup, "collisionless") && !noted(&setup, "ids"));
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn count_is_shared_in_proportion_and_adds_up(count in 4..500_usize) {
        let Setup { bodies, .. } = build(PAIR, &[&format!("count={count}")]).unwrap();
        let stars = bodies.species().iter().filter(|&&species| species == Species::Stars).count();
        prop_assert_eq!(bodies.len(), count);
        prop_assert!((4 * stars).abs_diff(count) <= 2);
    }

    #[test]
    fn any_setting_is_refused_or_survives_being_stored(
        key in "(bodies\\.[01]\\.(mass|position|softening|taper|around|orbit\\.[ae]|black_hole)|gravity\\.softening(\\.halo)?|time\\.end|look\\.[a-z.]{1,3})",
        value in "[-0-9e.]{1,4}( kpc)?|\\[[0-9,]{0,6}\\]|[ -~]{0,6}",
    ) {
        if let Ok(setup) = build(PAIR, &[&format!("{key}={value}")]) {
            prop_assert_eq!(setup.scene.to_toml().unwrap().parse::<Scene>().unwrap(), setup.scene);
        }
    }
}

#[test]
fn a_bare_number_that_is_outsized_in_the_scenes_units_gets_a_note() {
    let notes = |mass: &str, end: &str| {
        let text = PAIR.replace("mass = 1\n", &format!("mass = {mass}\n"));
        let scene: Scene = format!("time.end = {end}{text}").parse().unwrap();
        let notices = scene.build().unwrap().notices;
        Vec::from_iter(notices.into_iter().filter(|notice| notice.contains("bare number")))
    };
    let [mass, end] = &notes("4e10", "500")[..] else { panic!("two notes are due") };
    assert!(mass.starts_with("`bodies.1.mass` comes to 4e20 Msun"), "{mass}");
    assert!(end.starts_with("`time.end` comes to 489 Gyr"), "{end}");
    assert!(notes("400", "14").is_empty() && notes("'4e20 Msun'", "'500 Gyr'").is_empty());
}
