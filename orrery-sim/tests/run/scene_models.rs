//! The keys of models, single bodies and orbits in a scene.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Column, Species, Units, Vector3,
    elements::Elements,
    gravity::Kernel,
    models::{Disc, Galaxy, Hernquist, Nfw},
    scene::{BuiltIn, Scene, SceneError, Setup},
};

const GALAXY: &str = r#"
units = "galactic"
[[bodies]]
model = "galaxy"
count = 900
disk = { mass = "4e10 Msun", scale_length = 3, scale_height = "500 pc", Q = 1.6 }
bulge = { mass = 1, radius = 0.5 }
halo = { model = "nfw", mass = 100, radius = 20, concentration = 10 }
"#;

const PLANETS: &str = r#"
units = "solar"
[[bodies]]
name = "Sun"
mass = 1
radius = "1 Rsun"
position = [10, 0, 0]
[[bodies]]
name = "Giant"
mass = 0.01
orbit = { period = "8 yr", e = 0.3, i = 20, Omega = 40, omega = 60, M = 80 }
[[bodies]]
mass = 1e-5
around = "giant"
orbit = { pericentre = 0.01 }
[[bodies]]
mass = 0
around = ["Sun", "Giant"]
orbit = { pericentre = 5, eccentricity = 1.5, distance = 50 }
"#;

fn build(text: &str, settings: &[&str]) -> Result<Setup, SceneError> {
    Scene::with_settings(text.parse().unwrap(), settings)?.build()
}

fn of_groups(bodies: &Bodies, groups: std::ops::Range<u16>) -> Bodies {
    let members = (0..bodies.len()).filter(|&i| groups.contains(&bodies.groups()[i]));
    bodies.select(&Vec::from_iter(members))
}

fn orbit(body: &Bodies, primary: &Bodies, units: &Units) -> Elements {
    let position = body.centre_of_mass() - primary.centre_of_mass();
    let velocity = body.centre_of_mass_velocity() - primary.centre_of_mass_velocity();
    Elements::of(units.g() * (body.total_mass() + primary.total_mass()), position, velocity)
        .unwrap()
}

#[test]
fn a_scenes_galaxy_is_the_librarys_and_is_built_for_the_scenes_softening() {
    let settings =
        ["gravity.softening.halo=2", "gravity.kernel=plummer", "bodies.0.black_hole=0.01"];
    let galaxy = Galaxy::new()
        .disc(Disc::new(4.0, 3.0, 240).height(0.5).toomre_q(1.6))
        .bulge(Hernquist::new(1.0, 0.5, 60))
        .halo(Nfw::new(100.0, 20.0, 10.0, 600).softening(2.0))
        .black_hole(0.01)
        .kernel(Kernel::Plummer);
    let (found, expected) =
        (build(GALAXY, &settings).unwrap(), galaxy.sample(&Units::GALACTIC, 1).unwrap());
    assert_eq!(found.bodies.groups(), expected.groups());
    for (found, expected) in found.bodies.iter().zip(expected.iter()) {
        assert_relative_eq!(found.softening, expected.softening, max_relative = 1e-9);
        assert_relative_eq!(found.velocity, expected.velocity, epsilon = 1e-5);
    }
}

#[test]
fn a_galaxys_parts_share_its_count_or_keep_their_own() {
    let uncounted = GALAXY.replace("count = 900", "");
    for (text, settings, expected) in [
        (GALAXY, &["count=90"][..], [24, 6, 60]),
        (GALAXY, &["bodies.0.halo.count=400"], [400, 100, 400]),
        (GALAXY, &["bodies.0.halo.mass=10"], [360, 90, 450]),
        (&uncounted, &["count=3"], [1, 1, 1]),
        (&uncounted, &["bodies.0.disk.count=40"], [40, 10, 100]),
        (&uncounted, &["bodies.0.disk.count=40", "count=300"], [80, 20, 200]),
    ] {
        let bodies = build(text, settings).unwrap().bodies;
        let count = |species| bodies.iter().filter(|body| body.species == species).count();
        assert_eq!([Species::Disc, Species::Bulge, Species::Halo].map(count), expected);
    }
}

#[test]
fn single_bodies_have_their_elements_names_and_radii_and_the_system_stays_put() {
    let Setup { bodies, units, notices, .. } = build(PLANETS, &[]).unwrap();
    assert_eq!(notices, [""; 0]);
    assert_eq!(bodies.softenings(), [0.0; 4]);
    assert_relative_eq!(bodies.centre_of_mass(), Vector3::x() * 10.0, epsilon = 1e-12);
    assert_relative_eq!(bodies.centre_of_mass_velocity(), Vector3::zeros(), epsilon = 1e-12);
    let between =
        |body, primary: &[usize]| orbit(&bodies.select(&[body]), &bodies.select(primary), &units);
    let giant = between(1, &[0]);
    let angles =
        [giant.inclination(), giant.node(), giant.argument_of_pericentre(), giant.mean_anomaly()];
    assert_relative_eq!(angles.map(f64::to_degrees)[..], [20.0, 40.0, 60.0, 80.0], epsilon = 1e-9);
    assert_relative_eq!(giant.period().unwrap(), 8.0, epsilon = 1e-9);
    assert_relative_eq!(between(2, &[1]).semi_major_axis(), 0.01, epsilon = 1e-12);
    let comet = between(3, &[0, 1]);
    assert_relative_eq!(comet.state().0.norm(), 50.0, epsilon = 1e-9);
    assert!((comet.pericentre() - 5.0).abs() < 1e-9 && comet.time_since_pericentre() < 0.0);

    assert_eq!(
        bodies.columns()["name"],
        Column::Text(["Sun", "Giant", "", ""].map(String::from).into())
    );
    let Column::Numbers(radii) = &bodies.columns()["radius"] else { panic!("no radii") };
    assert_relative_eq!(radii[0], 0.004_650_467, epsilon = 1e-9);
}

#[test]
fn two_galaxies_get_their_orbit_and_spins() {
    let Setup { bodies, units, .. } =
        Scene::open("collision", &["count=4000"]).unwrap().build().unwrap();
    assert_eq!(bodies.len(), 4000);
    assert!(bodies.centre_of_mass().norm() + bodies.centre_of_mass_velocity().norm() < 1e-9);
    let encounter = orbit(&of_groups(&bodies, 3..6), &of_groups(&bodies, 0..3), &units);
    assert_relative_eq!(encounter.eccentricity(), 1.0, epsilon = 1e-9);

    let bodies = build(GALAXY, &["bodies.0.spin=[1,-2,2]"]).unwrap().bodies;
    let spin: Vector3<f64> =
        of_groups(&bodies, 0..1).iter().map(|b| b.position.cross(&b.velocity)).sum();
    assert_relative_eq!(spin.normalize(), Vector3::new(1.0, -2.0, 2.0) / 3.0, epsilon = 0.03);
}

#[test]
fn a_body_can_orbit_one_that_a_file_names() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("pair.csv");
    std::fs::write(&path, "name,mass,x,y,z,vx,vy,vz\nA,9,0,0,0,0,0,0\nB,4,50,0,0,0,1,0\n").unwrap();
    let text = "units = 'nbody'\n[[bodies]]\n[[bodies]]\nmass = 0\naround = 'B'\norbit.a = 1";
    let bodies = build(text, &[&format!("bodies.0.file={}", path.display())]).unwrap().bodies;
    assert_relative_eq!(bodies.at(2).position, Vector3::new(51.0, 0.0, 0.0), epsilon = 1e-12);
    assert_relative_eq!(bodies.at(2).velocity, Vector3::new(0.0, 3.0, 0.0), epsilon = 1e-12);
}

#[test]
fn a_clusters_stars_keep_their_masses_unless_the_scene_weighs_it() {
    let text = "units = 'cluster'\n[[bodies]]\nmodel = 'cluster'\ncount = 2000\nimf = 'Kroupa'\n\
                profile = 'king'\nW0 = 5\nhalf_mass_radius = 2\nmin_mass = 0.5\nmax_mass = '8 Msun'";
    let bodies = build(text, &[]).unwrap().bodies;
    assert!(bodies.masses().iter().all(|mass| (0.5..8.0).contains(mass)));
    assert!(bodies.iter().filter(|star| star.position.norm() < 2.0).count().abs_diff(1000) < 70);
    let weighed = build(text, &["bodies.0.mass=1e3"]).unwrap();
    assert_relative_eq!(weighed.bodies.total_mass(), 1e3, max_relative = 1e-12);
    assert!(weighed.notices[0].contains("to a mean of 0.5 Msun"));
}

#[test]
fn every_built_in_scene_rescales_and_is_rebuilt_from_its_resolved_form() {
    for BuiltIn { name, text } in BuiltIn::ALL {
        let table: toml::Table = text.parse().unwrap();
        let entries = table["bodies"].as_array().unwrap();
        let singles = entries.iter().filter(|entry| entry.get("model").is_none()).count();
        let count = if singles < entries.len() { 500 } else { 0 };
        let setup = build(text, if count > 0 { &["count=500"] } else { &[] }).unwrap();
        assert_eq!(setup.bodies.len(), count + singles, "{name}");
        assert!(setup.scene.camera.is_some(), "{name}");
        assert!(
            build(&setup.scene.to_toml().unwrap(), &[]).unwrap().bodies == setup.bodies,
            "{name}"
        );
    }
}

#[test]
fn each_mistake_in_a_model_or_an_orbit_is_named() {
    let cluster = "[[bodies]]\nmodel = 'cluster'\ncount = 20";
    let king = "[[bodies]]\nmodel = 'king'\ncount = 20";
    for (text, setting, expected) in [
        (GALAXY, "bodies.0.mass=1", "the keys of the model `galaxy` are model, count, disc, bulge"),
        (GALAXY, "bodies.0.disk.taper=1", "a disc are count, mass, radius, height, toomre_q"),
        (GALAXY, "bodies.0.bulge.w0=1", "`bodies.0.bulge.w0`: this key is for the model `king`"),
        (GALAXY, "bodies.0.bulge.profile=ring", "no shape of a sphere"),
        (GALAXY, "bodies.0.bulge.mass=0", "`bodies.0.bulge.mass`"),
        (GALAXY, "bodies.0.disk.scale_height=0", "`bodies.0.disc.height`"),
        (GALAXY, "bodies.0.halo.taper=90", "`concentration` already settles this"),
        (
            GALAXY,
            "bodies.0.halo={profile='plummer',mass=100,radius=20}",
            "the halo has no equilibrium",
        ),
        (GALAXY, "bodies.0.halo.count=900", "leaves a part with no bodies"),
        (GALAXY, "bodies.0.spin=[0,0,0]", "`bodies.0.spin`"),
        (GALAXY, "bodies.0.end=1", "did you mean `time.end`?"),
        (GALAXY, "bodies.0.orbit.a=1", "no mass to go round"),
        (PLANETS, "bodies.0.count=5", "a single body (an entry with no `file` or `model`)"),
        (PLANETS, "bodies.1.e=0.1", "did you mean `orbit = { e = ... }`?"),
        (PLANETS, "bodies.1.orbit.a=1", "`semi_major_axis` already settles this"),
        (PLANETS, "bodies.1.orbit.e=[0,1]", "only a belt takes a range"),
        (PLANETS, "bodies.1.orbit.e=2", "`bodies.1.orbit`: the eccentricity is 2"),
        (PLANETS, "bodies.1.orbit.nod=2", "did you mean `node`?"),
        (PLANETS, "bodies.1.position=[1,0,0]", "`orbit` already settles this"),
        (PLANETS, "bodies.1.name=sun", "`bodies.2.around`"),
        (PLANETS, "bodies.2.around=Gaint", "did you mean `Giant`?"),
        (PLANETS, "bodies.3.around=[Sun,Sun]", "twice"),
        (PLANETS, "bodies.3.orbit.distance=1", "at least the pericentre"),
        (PLANETS, "bodies.0.radius=-1", "`bodies.0.radius`"),
        (PLANETS, "count=10", "only files or single bodies"),
        (king, "seed=1", "`bodies.0.w0`: the model needs this key"),
        (king, "bodies.0.w0=40", "from 0.5 to 16"),
        (king, "bodies.0.imf=kroupa", "this key is for the model `cluster`"),
        (cluster, "bodies.0.min_mass=1", "needs an `imf`"),
        (cluster, "bodies.0.binary_fraction=30", "from 0 to 1"),
    ] {
        let message = build(text, &[setting]).map(drop).unwrap_err().to_string();
        assert!(message.contains(expected), "{setting}: {message}");
    }
}
