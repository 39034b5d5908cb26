//! Bodies and the vector lists that they are made of.

use orrery_core::*;
use proptest::{prelude::*, test_runner::RngSeed};
use rayon::prelude::*;
use serde::Deserialize;

fn pair() -> Bodies {
    Bodies::from_iter([
        Body::new(3.0, [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]),
        Body { species: Species::BlackHole, ..Body::new(1.0, [4.0, 0.0, 8.0], [0.0, -3.0, 0.0]) },
    ])
}

#[test]
fn the_centre_of_mass_is_weighted_unless_nothing_has_mass() {
    let mut bodies = pair();
    assert_eq!(bodies.centre_of_mass(), Vector3::new(1.0, 0.0, 2.0));
    assert_eq!(bodies.centre_of_mass_velocity(), Vector3::zeros());
    bodies.masses_mut().fill(0.0);
    assert_eq!(bodies.centre_of_mass(), Vector3::new(2.0, 0.0, 4.0));
}

#[test]
fn appending_keeps_every_column_and_repeated_ids_are_replaced() {
    let (mut first, mut second) = (pair(), pair());
    first.set_column("age", Column::Integers(vec![5, 6])).unwrap();
    second.set_column("name", Column::Text(vec!["a".into(), "b".into()])).unwrap();
    first.append(second);
    assert_eq!(first.make_ids_unique(), 2);
    assert_eq!(first.ids(), [1, 2, 3, 4]);
    assert_eq!(first.columns()[Bodies::ORIGINAL_ID], Column::Integers(vec![1, 2, 1, 2]));
    assert_eq!(first.columns()["age"], Column::Integers(vec![5, 6, 0, 0]));
    let chosen = first.select(&[3, 0]);
    assert_eq!(chosen.columns()["name"], Column::Text(vec!["b".into(), String::new()]));
    assert_eq!(chosen.at(0), pair().at(1));
}

#[test]
fn columns_of_two_kinds_join_as_the_plainest_that_holds_both() {
    let text = |all: [&str; 4]| Column::Text(all.map(String::from).into());
    for (whole, real, expected) in [
        (5, 0.5, Column::Numbers(vec![5.0, 6.0, 0.5, 1.5])),
        ((1 << 53) + 1, f64::NAN, text(["9007199254740993", "6", "", "1.5"])),
    ] {
        let (mut first, mut second) = (pair(), pair());
        first.set_column("radius", Column::Integers(vec![whole, 6])).unwrap();
        second.set_column("radius", Column::Numbers(vec![real, 1.5])).unwrap();
        first.append(second);
        assert_eq!(first.columns()["radius"], expected);
    }
}

#[test]
fn validation_names_the_body_and_the_value() {
    assert_eq!(Bodies::default().validate(), Err(BodiesError::Empty));
    let mut bodies = pair();
    assert_eq!(bodies.validate(), Ok(()));
    bodies.velocities_mut().set(1, Vector3::new(0.0, f64::NAN, 0.0));
    assert!(bodies.validate().unwrap_err().to_string().contains("vy of the body with id 2 is NaN"));
    bodies.masses_mut()[0] = -1.0;
    assert!(
        bodies.validate().unwrap_err().to_string().contains("mass of the body with id 1 is -1")
    );
}

#[test]
fn bodies_survive_serialisation_and_uneven_arrays_are_refused() {
    let json = serde_json::to_string(&pair()).unwrap();
    assert_eq!(serde_json::from_str::<Bodies>(&json).unwrap(), pair());
    let uneven: serde_json::Value = json.replace("[1,2]", "[1]").parse().unwrap();
    assert!(Bodies::deserialize(uneven).is_err());
    assert!(Bodies::new(vec![1.0], Vec3Array::zeros(2), Vec3Array::zeros(1)).is_err());
    assert_eq!(Vec3Span::new(&[0.0], &[], &[0.0]), Err(LengthMismatch([1, 0, 1])));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_way_through_a_list_gives_the_same_vectors(len in 0..9000_usize, size in 1..5000_usize) {
        let vector = |i: usize| Vector3::new(i as f64, -(i as f64), 0.5 * i as f64);
        let expected: Vec<_> = (0..len).map(vector).collect();
        let mut array = Vec3Array::from_fn(len, vector);
        prop_assert_eq!(&array, &expected.iter().copied().collect());
        prop_assert_eq!(&array.span().par_iter().collect::<Vec<_>>(), &expected);
        let chunks: Vec<_> = array.span().par_chunks(size).collect();
        prop_assert_eq!(&Vec3Array::concat(&chunks), &array);

        let middle = size.min(len);
        array.span_mut().split_at(middle).1.par_update(|_, v| -v);
        let (kept, negated) = (array.span().slice(0..middle), array.span().slice(middle..len));
        prop_assert!(kept.iter().chain(negated.iter().map(|v| -v)).eq(expected));
    }
}

#[test]
fn a_fault_or_a_repeated_id_is_found_at_any_place() {
    for index in [0, 7, 65_535, 65_536, 70_002] {
        for wrong in [f64::NAN, f64::INFINITY, -1e-300] {
            let mut bodies = Bodies::zeros(70_003);
            bodies.masses_mut()[index] = wrong;
            assert!(bodies.validate().is_err(), "{wrong} at {index}");
        }
        let mut bodies = Bodies::zeros(70_004);
        bodies.ids_mut()[index + 1] -= 1;
        assert_eq!(bodies.make_ids_unique(), 1, "{index}");
    }
}
