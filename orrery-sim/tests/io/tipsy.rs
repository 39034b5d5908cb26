use orrery_sim::{
    Bodies, Body,
    Species::{Disc, Gas, Halo, Stars},
    Vector3, io,
};

use crate::support::*;

/// A gas, a dark and a star record at time 0.5, each with tipsy's softening `h`.
fn build(big_endian: bool, h: f32) -> Vec<u8> {
    let ordered = |little: &[u8]| -> Vec<u8> {
        if big_endian { little.iter().rev().copied().collect() } else { little.to_vec() }
    };
    let mut bytes = ordered(&0.5f64.to_le_bytes());
    bytes.extend([3, 3, 1, 1, 1, -77].iter().flat_map(|count: &i32| ordered(&count.to_le_bytes())));
    let tails: [&[f32]; 3] = [&[9.0, 9.0, h, 9.0, 9.0], &[h, 9.0], &[9.0, 9.0, h, 9.0]];
    for (body, tail) in bodies_of(&[Gas, Halo, Stars]).iter().zip(tails) {
        let state = [&[body.mass], body.position.as_slice(), body.velocity.as_slice()].concat();
        let fields = state.into_iter().map(|value| value as f32).chain(tail.iter().copied());
        bytes.extend(fields.flat_map(|value| ordered(&value.to_le_bytes())));
    }
    bytes
}

#[test]
fn either_byte_order_is_read_with_plummer_equivalent_softenings() {
    let mut expected = bodies_of(&[Gas, Halo, Stars]);
    expected.softenings_mut().fill(5.0);
    for big_endian in [false, true] {
        let scratch = Scratch::new();
        let path = scratch.file("run.00100", build(big_endian, 7.0));
        let io::Snapshot { header, bodies, .. } = io::read(&path).unwrap();
        assert_eq!(bodies, expected);
        assert_eq!((header.format, header.time), (io::Format::Tipsy, Some(0.5)));
        assert!(header.has_softening);
        assert_ranges_agree(&path);
    }
}

#[test]
fn zero_or_an_id_in_place_of_the_softening_is_none() {
    for h in [0.0, f32::from_bits(12345)] {
        let snapshot = read(build(false, h)).unwrap();
        assert!(!snapshot.header.has_softening);
        assert_eq!(snapshot.bodies.softenings(), [0.0; 3]);
    }
}

#[test]
fn a_file_of_the_wrong_size_is_refused() {
    assert_every_truncation_is_refused(&build(true, 7.0));
    assert_refused(read(build(true, 7.0).repeat(2)), &["320 bytes", "promises 160"]);
}

#[test]
fn writing_says_what_it_loses() {
    let scratch = Scratch::new();
    let (path, mut bodies) = (scratch.path("out.tipsy"), bodies_of(&[Disc, Halo]));
    bodies.softenings_mut().fill(5.0);
    let losses = io::write(&path, &io::Header::default(), &bodies).unwrap();
    for words in ["the ids", "sorted", "become stars"] {
        assert_says(&losses, words);
    }
    bodies.species_mut()[0] = Stars;
    assert!(io::read(&path).unwrap().bodies.iter().eq(bodies.select(&[1, 0]).iter()));
}

#[test]
fn bodies_that_fill_a_cube_are_told_from_an_isolated_system() {
    let scratch = Scratch::new();
    let fills_a_cube = |keep: fn(Vector3<f64>) -> bool| {
        let at = |i: i32| Vector3::new(i % 12, i / 12 % 12, i / 144).cast::<f64>().add_scalar(-5.5);
        let positions = (0..12 * 144).map(at).filter(|&position| keep(position));
        let bodies = Bodies::from_iter(positions.map(|at| Body::new(1.0, at, [0.0; 3])));
        io::write(scratch.path("box.tipsy"), &io::Header::default(), &bodies).unwrap();
        io::read(scratch.path("box.tipsy")).unwrap().header.fills_a_cube
    };
    assert!(fills_a_cube(|_| true));
    assert!(fills_a_cube(|at| at.x.abs() > 2.0 && (at.y * at.z).sin() > 0.0), "with voids");
    assert!(!fills_a_cube(|at| at.norm() < 5.6), "a sphere");
    assert!(!fills_a_cube(|at| at.z.abs() < 2.0), "a slab");
    assert!(!fills_a_cube(|at| at.min() > 2.0 || at.max() < -2.0), "two galaxies on a diagonal");
}

#[test]
fn bodies_are_handed_back_with_their_other_fields() {
    let (scratch, later) = (Scratch::new(), moved(&bodies_of(&[Gas, Halo, Stars])));
    for big_endian in [false, true] {
        let original = build(big_endian, 7.0);
        scratch.file("original", &original);
        let path = hand_back(&scratch, "original", &later).unwrap();
        let (snapshot, back) = (io::read(&path).unwrap(), std::fs::read(&path).unwrap());
        assert_eq!(snapshot.header.time, Some(0.75));
        assert!(snapshot.bodies.positions().iter().eq(later.positions().iter()));
        assert!(snapshot.bodies.velocities().iter().eq(later.velocities().iter()));
        for kept in [8..36, 60..84, 108..120, 144..160] {
            assert_eq!(back[kept.clone()], original[kept]);
        }
    }
}
