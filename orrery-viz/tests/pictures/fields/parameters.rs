//! What is typed, and what reaches the code.

use orrery_viz::{
    Colour,
    fields::{self, Code, Moment, Sky},
};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{above, both_paths, sky_of};

const ECHO: &str = "Point light_of(uint id, int image) {
    return Point(vec3(p_reach, p_shape, p_lit), item(t_numbers, id).x + float(u_seed), p_hue);
}";

#[test]
fn parameters_and_tables_reach_the_code() {
    let settings =
        ["reach = 0.75", "shape=disc", "lit=False", "hue=[1, 0.5, 2]", "count=1e4", "seed=7"];
    let sample = sky_of(Code::new(ECHO), &settings).sample(&Moment::new(0.0, above()));
    for mut gpu in both_paths() {
        let points = gpu.probe(&sample, &above(), 9998..20_000, 0).unwrap();
        let [_, last] = points[..] else { panic!("there are {} points", points.len()) };
        assert_eq!((last.position, last.size), ([0.75, 1.0, 0.0], 10_006.0));
        assert_eq!(last.light, Colour::new(1.0, 0.5, 2.0));
    }
}

#[test]
fn a_wrong_setting_is_named_and_changes_nothing() {
    let mut sky = sky_of(Code::new(ECHO), &["title= 2024 = \"true\""]);
    assert_eq!(sky.values().text("title"), " 2024 = \"true\"");
    let before = sky.values().clone();
    for (setting, words) in [
        ("raech=1", "did you mean `reach`?"),
        ("zzz=secret", "use one of count, reach"),
        ("reach=2", "a number from 0 to 1"),
        ("reach=nan", "a number from 0 to 1"),
        ("reach=", "a number from 0 to 1"),
        ("reach", "KEY=VALUE"),
        ("count=1.5", "a whole number"),
        ("count=0", "from 1 to 4294967295"),
        ("count=5e9", "from 1 to 4294967295"),
        ("seed=-1", "from 0 to"),
        ("lit=2", "true or false"),
        ("shape=disk", "did you mean `disc`?"),
        ("hue=[1, 2]", "red, green and blue"),
    ] {
        let error = sky.set(&["seed=3", setting]).unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains("secret"), "{setting}: {error}");
        assert_eq!(sky.values(), &before);
    }
    let error = Sky::open("blackhole", &[]).err().unwrap().to_string();
    assert!(error.contains("did you mean `black-hole`?"), "{error}");
}

#[test]
fn every_default_is_a_value_that_could_be_typed() {
    // One that must be told what to show has no defaults to open with.
    for sky in fields::names().filter_map(|name| Sky::open(name, &[]).ok()) {
        for (parameter, value) in sky.values().iter() {
            assert_eq!(&parameter.parse(&value.to_string()).unwrap(), value);
            assert!(!parameter.help.is_empty(), "{}", parameter.name);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_taken_prints_as_the_same_value(
        key in "(count|reach|lit|shape|hue|title)",
        text in r"[-0-9.e_ ]{0,6}|\[[0-9.]{1,3},[0-9.]{1,3}, ?[0-9e]{1,3}\]|true|ring|\PC{0,8}",
    ) {
        let mut sky = sky_of(Code::new(ECHO), &[]);
        if sky.set(&[&format!("{key}={text}")]).is_ok() {
            let taken = sky.values().clone();
            sky.set(&[&format!("{key}={}", taken.get(&key).unwrap())]).unwrap();
            prop_assert_eq!(sky.values(), &taken);
        }
    }
}
