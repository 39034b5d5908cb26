use orrery_sim::{
    Bodies,
    Species::{Disc, Gas, Halo, Stars},
    Units, io,
};

use crate::support::*;

/// Builds files from the format's definition, with none of the library's code.
#[derive(Clone, Copy, Debug, Default)]
struct Builder {
    big_endian: bool,
    labelled: bool,
    wide: bool,
    files: u32,
    time: f64,
    redshift: f64,
    omega: f64,
}

impl Builder {
    fn ordered<const N: usize>(self, mut little: [u8; N]) -> Vec<u8> {
        if self.big_endian {
            little.reverse();
        }
        little.to_vec()
    }

    fn block(self, label: &str, content: Vec<u8>) -> Vec<u8> {
        let word = |value: usize| self.ordered((value as u32).to_le_bytes());
        let record =
            |content: Vec<u8>| [word(content.len()), content.clone(), word(content.len())].concat();
        let name = record([format!("{label:4}").into_bytes(), word(content.len() + 8)].concat());
        [if self.labelled { name } else { Vec::new() }, record(content)].concat()
    }

    fn reals(self, values: impl Iterator<Item = f64>) -> Vec<u8> {
        let bytes = |value: f64| match self.wide {
            true => self.ordered(value.to_le_bytes()),
            false => self.ordered((value as f32).to_le_bytes()),
        };
        values.flat_map(bytes).collect()
    }

    /// The halo's mass goes into the header, and the others into the MASS block.
    fn build(self, bodies: &Bodies) -> Vec<u8> {
        let mut head = vec![0; 256];
        let mut put =
            |at: usize, bytes: Vec<u8>| head[at..at + bytes.len()].copy_from_slice(&bytes);
        for kind in 0..6 {
            let count = bodies.species().iter().filter(|species| species.index() == kind).count();
            put(4 * kind, self.ordered((count as u32).to_le_bytes()));
        }
        for (at, value) in
            [(32, HALO_MASS), (72, self.time), (80, self.redshift), (136, self.omega)]
        {
            put(at, self.ordered(value.to_le_bytes()));
        }
        put(124, self.ordered(self.files.to_le_bytes()));
        put(168, vec![0xAB; 88]);
        let id = |&id: &u64| match self.wide {
            true => self.ordered(id.to_le_bytes()),
            false => self.ordered((id as u32).to_le_bytes()),
        };
        let listed = bodies.iter().filter(|body| body.species != Halo).map(|body| body.mass);
        [
            self.block("HEAD", head),
            self.block("POS", self.reals(bodies.positions().iter().flat_map(<[f64; 3]>::from))),
            self.block("VEL", self.reals(bodies.velocities().iter().flat_map(<[f64; 3]>::from))),
            self.block("ID", bodies.ids().iter().flat_map(id).collect()),
            self.block("MASS", self.reals(listed)),
        ]
        .concat()
    }
}

const HALO_MASS: f64 = 0.1;

fn sample() -> Bodies {
    let mut bodies = bodies_of(&[Gas, Halo, Halo, Stars, Stars]);
    bodies.masses_mut()[1..3].fill(HALO_MASS);
    bodies.ids_mut().copy_from_slice(&[7, 4_000_000_000, 0, 3, 9]);
    bodies
}

fn variants() -> impl Iterator<Item = Builder> {
    (0..8).map(|bits| Builder {
        big_endian: bits & 1 != 0,
        labelled: bits & 2 != 0,
        wide: bits & 4 != 0,
        time: 1.5,
        ..Builder::default()
    })
}

#[test]
fn gadget_4s_own_header_is_read() {
    for builder in variants() {
        let whole = builder.build(&sample());
        let integers = [1u64, 2, 0, 0, 2, 1, 2, 0, 0, 2].map(|n| builder.ordered(n.to_le_bytes()));
        let reals = [0.0, HALO_MASS, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0];
        let reals = reals.map(|value: f64| builder.ordered(value.to_le_bytes()));
        let files_and_trees = [builder.ordered(1u32.to_le_bytes()), vec![0; 20]];
        let head = [&integers[..], &reals, &files_and_trees].concat().concat();
        let blocks = &whole[builder.block("HEAD", vec![0; 256]).len()..];
        let snapshot = read([&builder.block("HEAD", head), blocks].concat()).unwrap();
        assert_eq!((snapshot.bodies, snapshot.header.time), (sample(), Some(0.5)), "{builder:?}");
    }
}

#[test]
fn every_variant_gives_the_same_bodies_whole_or_in_ranges() {
    for builder in variants() {
        let scratch = Scratch::new();
        let path = scratch.file("misnamed.csv", builder.build(&sample()));
        let io::Snapshot { header, bodies, notices } = io::read(&path).unwrap();
        assert_eq!(bodies, sample(), "{builder:?}");
        assert_eq!(
            (header.format, header.time, header.units),
            (io::Format::Gadget, Some(1.5), None)
        );
        assert!(header.collisionless && !header.has_softening && notices.is_empty());
        assert_ranges_agree(&path);
    }
}

#[test]
fn every_truncation_is_refused() {
    variants().for_each(|builder| assert_every_truncation_is_refused(&builder.build(&sample())));
    let whole = Builder::default().build(&sample());
    assert_refused(read(&whole[..300]), &["cut off", "300 bytes"]);
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let whole = Builder { labelled: true, ..Builder::default() }.build(&sample());
    let scratch = Scratch::new();
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xFF;
        if let Ok(snapshot) = io::read(scratch.file("input", damaged)) {
            assert_eq!(snapshot.bodies.len(), 5, "byte {at}");
        }
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused_before_memory_is_taken() {
    let mut bytes = Builder::default().build(&sample());
    bytes[4..28].fill(0xFF);
    assert_refused(read(bytes), &["promises 25769803770 bodies", "60 bytes"]);
}

#[test]
fn masses_beyond_single_precision_do_not_stop_handing_back() {
    let scratch = Scratch::new();
    let [original, later, back] = ["a.gadget", "b.csv", "c"].map(|name| scratch.path(name));
    let (header, mut bodies) = (io::Header::default(), bodies_of(&[orrery_sim::Species::Halo]));
    io::write(&original, &header, &bodies).unwrap();
    // The header has a type's one mass in double precision.
    let mut bytes = std::fs::read(&original).unwrap();
    bytes[36..44].copy_from_slice(&2e43f64.to_le_bytes());
    std::fs::write(&original, bytes).unwrap();
    bodies.masses_mut().fill(2e43);
    io::write(&later, &header, &moved(&bodies)).unwrap();
    io::convert_like(later, &back, original, Default::default()).unwrap();
    assert_eq!(io::read(back).unwrap().bodies, moved(&bodies));
}

#[test]
fn unknown_blocks_are_named() {
    let builder = Builder { labelled: true, ..Builder::default() };
    let snapshot =
        read([builder.build(&sample()), builder.block("RHO", vec![1; 4])].concat()).unwrap();
    assert_eq!(snapshot.bodies, sample());
    assert_says(&snapshot.notices, "not read: RHO");
}

#[test]
fn a_split_snapshot_is_read_whole_from_any_of_its_files() {
    let (scratch, builder) = (Scratch::new(), Builder { files: 2, ..Builder::default() });
    let first = scratch.file("snap_007.0", builder.build(&sample().select(&[0, 1, 3])));
    assert_refused(io::read(&first), &["snap_007.1 is missing"]);

    let rest = sample().select(&[2, 4]);
    scratch.file("snap_007.1", Builder { time: 2.0, ..builder }.build(&rest));
    assert_refused(io::read(&first), &["another snapshot"]);

    let second = scratch.file("snap_007.1", builder.build(&rest));
    for path in [first, second] {
        assert_eq!(io::read(&path).unwrap().bodies, sample().select(&[0, 1, 3, 2, 4]));
        assert_ranges_agree(&path);
    }
    assert_refused(read(builder.build(&rest)), &["one of a snapshot's 2 files"]);
}

#[test]
fn a_comoving_header_is_told_from_its_physical_twin() {
    let physical = Builder { time: 0.25, ..Builder::default() };
    let comoving = Builder { redshift: 3.0, omega: 0.3, ..physical };
    let is_cosmological =
        |builder: Builder| read(builder.build(&sample())).unwrap().header.cosmological;
    assert!(is_cosmological(comoving));
    assert!(!is_cosmological(physical));
    assert!(!is_cosmological(Builder { time: 1.0, ..physical }));
}

#[test]
fn repeated_ids_are_replaced_and_kept() {
    let mut bodies = sample();
    bodies.ids_mut().fill(2);
    let snapshot = read(Builder::default().build(&bodies)).unwrap();
    assert_eq!(snapshot.bodies.ids(), [2, 1, 3, 4, 5]);
    assert_eq!(
        snapshot.bodies.columns()[Bodies::ORIGINAL_ID],
        orrery_sim::Column::Integers(vec![2; 5])
    );
    assert_says(&snapshot.notices, "repeated ids");
}

#[test]
fn bad_values_name_the_body() {
    let mut bodies = sample();
    bodies.masses_mut()[3] = -1.0;
    assert_refused(read(Builder::default().build(&bodies)), &["mass", "id 3", "-1"]);
    let mut bodies = sample();
    bodies.velocities_mut().components()[1][0] = f64::NAN;
    assert_refused(read(Builder::default().build(&bodies)), &["vy", "id 7", "NaN"]);
    assert_refused(read(Builder::default().build(&Bodies::default())), &["no bodies"]);
}

#[test]
fn writing_says_what_it_loses() {
    let scratch = Scratch::new();
    let path = scratch.path("out.gadget");
    let mut header = io::Header::default();
    header.collisionless = true;
    assert_eq!(io::write(&path, &header, &bodies_of(&[Halo, Disc])).unwrap(), [""; 0]);

    let mut bodies = bodies_of(&[Disc, Halo, Disc]);
    bodies.masses_mut()[0] = 0.1;
    bodies.ids_mut()[1] = u64::MAX;
    let losses = io::write(&path, &io::Header::new(2.0, Units::GALACTIC), &bodies).unwrap();
    for words in ["units (galactic)", "softening", "single precision", "sorted", "point masses"] {
        assert_says(&losses, words);
    }
    bodies.masses_mut()[0] = f64::from(0.1f32);
    assert_eq!(io::read(&path).unwrap().bodies, bodies.select(&[1, 0, 2]));

    bodies.masses_mut()[0] = 2e40;
    assert_refused(io::write(&path, &io::Header::default(), &bodies), &["2e40", "too large"]);
}

#[test]
fn bodies_are_handed_back_in_every_variant_with_all_else_kept() {
    let (scratch, later) = (Scratch::new(), moved(&sample()));
    for builder in variants() {
        let heat = builder.block("U", builder.reals([7.5].into_iter()));
        let build = |time, bodies: &Bodies| {
            [Builder { time, ..builder }.build(bodies), heat.clone()].concat()
        };
        scratch.file("original", build(0.5, &sample()));
        let back = std::fs::read(hand_back(&scratch, "original", &later).unwrap()).unwrap();
        assert_eq!(back, build(0.75, &later), "{builder:?}");
    }
}

#[test]
fn only_the_originals_own_bodies_are_handed_back_and_never_over_it() {
    let scratch = Scratch::new();
    let original = scratch.file("original", Builder::default().build(&sample()));
    let (mut heavier, mut renamed) = (sample(), sample());
    (heavier.masses_mut()[0], renamed.ids_mut()[0]) = (3.0, 8);
    assert_refused(hand_back(&scratch, "original", &heavier), &["body 7 weighs 3e0"]);
    assert_refused(hand_back(&scratch, "original", &renamed), &["no body has the id 7"]);
    assert_refused(hand_back(&scratch, "original", &sample().select(&[0, 1])), &["2 bodies here"]);
    scratch.file("part.0", Builder { files: 2, ..Builder::default() }.build(&sample()));
    scratch.file("table", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n");
    for name in ["part.0", "table"] {
        assert_refused(hand_back(&scratch, name, &sample()), &[name, "one file"]);
    }
    assert!(!scratch.path("back").exists());
    let options = io::ConvertOptions { overwrite: true, units: None };
    let over = io::convert_like(scratch.path("later.gadget"), &original, &original, options);
    assert_refused(over, &["replace the input"]);
}
