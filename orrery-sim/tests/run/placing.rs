//! Models and orbits inside fields, galaxies and binaries.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Simulation, Vector3,
    elements::Elements,
    gravity::Gravity,
    scene::{Scene, SceneError, Setup},
};

const MILKY_WAY: &str = "units = 'galactic'\nfields = [{ model = 'milky-way' }]\n";

fn build(text: &str, settings: &[&str]) -> Result<Setup, SceneError> {
    Scene::with_settings(text.parse().unwrap(), settings)?.build()
}

/// Twice the kinetic energy over the virial of all the forces, along each axis through `centre`.
fn balance(Setup { bodies, units, settings, .. }: &Setup, centre: Vector3<f64>) -> Vector3<f64> {
    let own = Gravity::new(units, settings.gravity).unwrap().field(bodies).unwrap().accelerations;
    let (mut kinetic, mut virial) = (Vector3::zeros(), Vector3::zeros());
    for (body, own) in bodies.iter().zip(own.span().iter()) {
        let fields =
            settings.fields.iter().map(|it| it.at(units.g(), settings.start, body.position));
        let pull = own + fields.map(|sample| sample.acceleration).sum::<Vector3<f64>>();
        kinetic += body.mass * body.velocity.component_mul(&body.velocity);
        virial -= body.mass * pull.component_mul(&(body.position - centre));
    }
    kinetic.component_div(&virial)
}

#[test]
fn a_model_at_the_centre_of_a_field_is_built_in_it() {
    let growing = "units = 'galactic'\ntime.start = 1\n[[fields]]\nmodel = 'hernquist'\nmass = 50\n\
                   radius = 4\nposition = [30, 0, 0]\ngrowth = { end = 2 }\n";
    let (origin, aside) = (Vector3::zeros(), Vector3::x() * 30.0);
    for (fields, model, centre) in [
        (MILKY_WAY, "model = 'galaxy'\ndisc = { mass = 1, radius = 3 }", origin),
        (growing, "model = 'galaxy'\ndisc = { mass = 1, radius = 3 }\nspin = [1, 1, 1]", aside),
        (growing, "model = 'hernquist'\nmass = 1\nradius = 2\ntaper = 20", aside),
        (
            growing,
            "model = 'cluster'\nprofile = 'hernquist'\nmass = 1\nradius = 2\ntaper = 20",
            aside,
        ),
    ] {
        let text =
            format!("{fields}[[bodies]]\ncount = 6000\n{model}\nposition = [{}, 0, 0]", centre.x);
        let setup = build(&text, &[]).unwrap();
        assert_relative_eq!(balance(&setup, centre), Vector3::repeat(1.0), epsilon = 0.08);
        assert!(!setup.notices.concat().contains("equilibrium"), "{model}");
    }
}

#[test]
fn a_model_that_a_field_would_upset_is_called_out() {
    let disc = format!(
        "{MILKY_WAY}[[bodies]]\nmodel = 'galaxy'\ncount = 500\ndisc = {{ mass = 1, radius = 3 }}"
    );
    let notices = |setting| build(&disc, &[setting]).unwrap().notices.concat();
    assert!(notices("bodies.0.position=[5,0,0]").contains("a field is strong there"));
    assert!(notices("bodies.0.spin=[0,1,1]").contains("not symmetric"));
    assert!(notices("time.end=1").contains("will thicken its disc"));
    assert!(!notices("time.end=0.001").contains("thicken"));
    let stream = Scene::open("stream", &["count=500"]).unwrap().build().unwrap();
    assert!(!stream.notices.concat().contains("equilibrium"));
}

/// The least and the greatest distance of each of the last `count` bodies from the origin, over `time`.
fn ends(Setup { bodies, units, settings, .. }: Setup, count: usize, time: f64) -> Vec<[f64; 2]> {
    let mut simulation = Simulation::new(bodies, units, settings).unwrap();
    let mut ends = vec![[f64::INFINITY, 0.0]; count];
    for step in 0..300 {
        simulation.advance_to(time * f64::from(step) / 300.0).unwrap();
        let bodies = simulation.bodies();
        for (ends, body) in ends.iter_mut().zip(bodies.iter().skip(bodies.len() - count)) {
            *ends = [ends[0].min(body.position.norm()), ends[1].max(body.position.norm())];
        }
    }
    ends
}

#[test]
fn rings_belts_and_satellites_go_round_a_field() {
    let text = format!(
        "{MILKY_WAY}time.integrator = 'ias15'\nbodies = [
            {{ mass = 1e-7, orbit = {{ a = 8 }} }},
            {{ mass = 1e-7, orbit = {{ a = 20, e = 0.5, f = 100 }} }},
            {{ mass = 1e-7, orbit = {{ pericentre = 4, apocentre = 12 }} }},
            {{ model = 'ring', count = 3, inner_radius = 5, outer_radius = 5 }},
            {{ model = 'belt', count = 3, orbit = {{ a = 12, e = 0.25 }} }},
        ]"
    );
    let setup = build(&text, &[]).unwrap();
    assert_relative_eq!(setup.bodies.at(0).velocity.y, 220.0, max_relative = 1e-4);
    let expected =
        [&[[8.0, 8.0], [10.0, 30.0], [4.0, 12.0]][..], &[[5.0, 5.0]; 3], &[[9.0, 15.0]; 3]]
            .concat();
    assert_relative_eq!(
        ends(setup, 9, 0.5).as_flattened(),
        expected.as_flattened(),
        max_relative = 2e-3
    );
    for (setting, words) in [
        ("bodies.0.orbit={period=1}", "period"),
        ("bodies.0.orbit={q=8,e=1}", "closed"),
        ("bodies.0.orbit.apocentre=9", "give a `pericentre`"),
        ("bodies.2.orbit.apocentre=3", "no greater"),
        ("bodies.2.orbit.e=0.5", "already settles"),
    ] {
        assert!(build(&text, &[setting]).unwrap_err().to_string().contains(words), "{setting}");
    }
}

#[test]
fn an_orbit_inside_a_model_feels_the_mass_that_is_there() {
    let text = "bodies = [
        { model = 'plummer', count = 20000, radius = 1 },
        { model = 'belt', count = 50, orbit = { a = [0.7, 2] } },
        { mass = 0, orbit = { q = 1, e = 0.5 } },
        { mass = 0, orbit = { q = 1, e = 1 } },
    ]";
    let bodies = build(text, &[]).unwrap().bodies;
    for tracer in bodies.iter().skip(20_000).take(50) {
        let radius = tracer.position.norm();
        let circular = radius * (1.0 + radius * radius).powf(-0.75);
        assert_relative_eq!(tracer.velocity.norm(), circular, max_relative = 0.04);
    }
    let potential = |radius: f64| -(1.0 + radius * radius).powf(-0.5);
    let [closed, open] = [20_050, 20_051].map(|index| bodies.at(index).velocity.norm_squared());
    assert_relative_eq!(closed, 2.25 * (potential(3.0) - potential(1.0)), max_relative = 0.03);
    assert_relative_eq!(open, -2.0 * potential(1.0), max_relative = 0.03);
}

fn elements(Setup { bodies, units, .. }: &Setup, index: usize, about: &[usize]) -> Elements {
    let (body, primary): (_, Bodies) = (bodies.at(index), bodies.select(about));
    let gm = units.g() * (body.mass + primary.total_mass());
    let velocity = body.velocity - primary.centre_of_mass_velocity();
    Elements::of(gm, body.position - primary.centre_of_mass(), velocity).unwrap()
}

#[test]
fn a_planet_goes_round_both_stars_if_it_is_outside_them() {
    let text = "units = 'solar'\nbodies = [
        { mass = 0.7 },
        { mass = 0.2, orbit = { a = 0.22, e = 0.16 } },
        { mass = 3e-4, orbit = { a = 0.7, i = '30 deg', f = '1 rad' } },
        { mass = 0, orbit = { a = 0.02 } },
    ]";
    let setup = build(text, &[]).unwrap();
    let (outer, inner) = (elements(&setup, 2, &[0, 1]), elements(&setup, 3, &[0]));
    assert!(outer.eccentricity() + inner.eccentricity() < 1e-10);
    assert_relative_eq!(outer.inclination().to_degrees(), 30.0, epsilon = 1e-9);
}

#[test]
fn a_setting_may_use_any_name_of_a_key() {
    let open = |settings: &[&str]| Scene::open("collision", settings).unwrap();
    let scene = open(&["bodies.0.disk.Q=2", "bodies.1.orbit.e=0.9"]);
    let written: toml::Table = scene.to_toml().unwrap().parse().unwrap();
    assert_eq!(written["bodies"][0]["disc"]["toomre_q"].as_float(), Some(2.0));
    assert_eq!(scene, open(&["bodies.0.disc.toomre_q=2", "bodies.1.orbit.eccentricity=0.9"]));
    assert_ne!(scene, open(&["bodies.0.disc.toomre_q=2"]));
    let twice = "[[bodies]]\nmodel = 'galaxy'\ndisc = { Q = 1, toomre_q = 2 }".parse::<Scene>();
    assert!(twice.unwrap_err().to_string().contains("`toomre_q` is given twice"));
}
