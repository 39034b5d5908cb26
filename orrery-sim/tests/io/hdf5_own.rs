use std::fs;

use orrery_sim::{
    Bodies, Column,
    Species::{BlackHole, Disc, Gas, Halo, Stars},
    Units,
    io::{self, Header},
};

use crate::support::*;

fn sample() -> Bodies {
    let mut bodies = bodies_of(&[Stars, Gas, Halo, Stars, BlackHole, Gas, Disc]);
    bodies.softenings_mut()[2] = 0.5;
    bodies.set_column("name", Column::Text("abcdefg".chars().map(String::from).collect())).unwrap();
    bodies
}

fn written(scratch: &Scratch, header: &Header, bodies: &Bodies) -> std::path::PathBuf {
    assert_eq!(io::write(scratch.path("out.hdf5"), header, bodies).unwrap(), [""; 0]);
    scratch.path("out.hdf5")
}

#[test]
fn named_units_and_the_order_of_mixed_species_come_back() {
    let scratch = Scratch::new();
    for units in Units::NAMED.map(|(_, units)| units).into_iter().chain(Units::NBODY.with_g(4.0)) {
        let snapshot = io::read(written(&scratch, &Header::new(0.1, units), &sample())).unwrap();
        assert_eq!((snapshot.header.units, snapshot.bodies), (Some(units), sample()));
    }
    assert_ranges_agree(&scratch.path("out.hdf5"));
}

#[test]
fn what_a_source_did_not_state_stays_unstated() {
    let mut header = Header::default();
    (header.count, header.cosmological, header.periodic, header.collisionless) =
        (1, true, true, true);
    assert_eq!(
        io::read_header(written(&Scratch::new(), &header, &bodies_of(&[Halo]))).unwrap(),
        header
    );
}

#[test]
fn a_long_scene_is_kept() {
    let header = Header::new(0.0, Units::NBODY).with_scene("# é\n".repeat(100_000));
    assert!(
        io::read_header(written(&Scratch::new(), &header, &sample())).unwrap().scene
            == header.scene
    );
}

#[test]
fn the_layout_is_gadgets_without_gas() {
    let scratch = Scratch::new();
    let file =
        hdf5::File::open(written(&scratch, &Header::new(2.0, Units::SOLAR), &sample())).unwrap();
    let numbers =
        |group, name| file.group(group).unwrap().attr(name).unwrap().read_raw::<f64>().unwrap();
    assert_eq!(numbers("Header", "NumPart_Total"), [0.0, 3.0, 1.0, 0.0, 2.0, 1.0]);
    approx::assert_relative_eq!(numbers("Header", "Time_GYR")[0], 2e-9, max_relative = 1e-15);
    assert_eq!(numbers("Header", "BoxSize"), [0.0]);
    assert_eq!(numbers("Units", "UnitLength_in_cm"), [1.495978707e13]);
    let stored = |name| file.dataset(name).unwrap().read_raw::<f64>().unwrap();
    assert_eq!(stored("PartType1/ParticleIDs"), [2.0, 3.0, 6.0]);
    assert_eq!(stored("PartType4/Coordinates"), [1.0, 1.5, -1.0, 4.0, 4.5, -4.0]);
    assert!(!file.link_exists("PartType0") && !file.link_exists("PartType3"));
}

#[test]
fn the_same_state_gives_the_same_bytes_at_another_time() {
    let bytes =
        || fs::read(written(&Scratch::new(), &Header::new(1.0, Units::SI), &sample())).unwrap();
    let first = bytes();
    // HDF5's time stamps are in seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert!(first == bytes());
}

#[test]
fn a_newer_format_is_refused() {
    let scratch = Scratch::new();
    let path = written(&scratch, &Header::default(), &sample());
    let edit = |file: hdf5::File| file.group("Orrery")?.attr("FormatVersion")?.write_scalar(&3);
    hdf5::File::open_rw(&path).and_then(edit).unwrap();
    assert_refused(io::read(&path), &["format version 3", "newer Orrery"]);
}

#[test]
fn species_that_contradict_the_types_are_refused() {
    let scratch = Scratch::new();
    let path = written(&scratch, &Header::default(), &sample());
    let edit = |file: hdf5::File| file.dataset("Orrery/Species")?.write_raw(&[4u8; 7]);
    hdf5::File::open_rw(&path).and_then(edit).unwrap();
    assert_refused(io::read(&path), &["Species in /Orrery"]);
}

#[test]
fn damage_to_any_byte_is_refused() {
    let scratch = Scratch::new();
    let mut bytes = fs::read(written(&scratch, &Header::default(), &bodies_of(&[Halo]))).unwrap();
    for at in 0..bytes.len() {
        bytes[at] ^= 1 << (at % 8);
        assert!(io::read(scratch.file("damaged", &bytes)).is_err(), "byte {at}");
        bytes[at] ^= 1 << (at % 8);
    }
}

#[test]
fn the_bulk_of_a_large_file_is_checked_where_it_is_read() {
    let (scratch, count) = (Scratch::new(), 20_000);
    let path = written(&scratch, &Header::default(), &Bodies::zeros(count));
    let positions = hdf5::File::open(&path).and_then(|file| file.dataset("PartType4/Coordinates"));
    let middle = positions.unwrap().offset().unwrap() as usize + 24 * count / 2;
    let mut bytes = fs::read(&path).unwrap();
    bytes[middle] ^= 1;
    let path = scratch.file("damaged", bytes);
    assert!(io::read_header(&path).is_ok() && io::read_range(&path, 0..1000).is_ok());
    assert_refused(io::read_range(&path, count / 2..count / 2 + 1), &["damaged", "checksums"]);
    assert_refused(io::read(&path), &["damaged", "checksums"]);
}

#[test]
fn a_file_that_another_program_edited_is_read_with_a_notice() {
    let scratch = Scratch::new();
    let path = written(&scratch, &Header::default(), &bodies_of(&[Halo]));
    let edit = |file: hdf5::File| file.dataset("PartType1/Masses")?.write_raw(&[8.0]);
    hdf5::File::open_rw(&path).and_then(edit).unwrap();
    let edited = io::read(&path).unwrap();
    assert_eq!(edited.bodies.masses(), [8.0]);
    assert_says(&edited.notices, "another program has changed it");
}

#[test]
fn every_truncation_is_refused() {
    let whole =
        fs::read(written(&Scratch::new(), &Header::default(), &bodies_of(&[Halo]))).unwrap();
    assert_every_truncation_is_refused(&whole);
    assert_refused(read(&whole[..whole.len() / 2]), &["cut off"]);
}
