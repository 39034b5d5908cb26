use orrery_sim::{Bodies, Species::Stars, io};

use crate::support::*;

/// Builds files from the format's definition, with none of the library's code.
#[derive(Clone, Copy, Debug, Default)]
struct Builder {
    big_endian: bool,
    single: bool,
    /// Whether positions and velocities are two arrays, and not one `PhaseSpace`.
    apart: bool,
}

impl Builder {
    fn ordered<const N: usize>(self, mut little: [u8; N]) -> Vec<u8> {
        if self.big_endian {
            little.reverse();
        }
        little.to_vec()
    }

    fn item(self, kind: char, tag: &str, shape: &[usize], data: Vec<u8>) -> Vec<u8> {
        let magic = self.ordered(u16::to_le_bytes(if shape.is_empty() { 0x0992 } else { 0x0B92 }));
        let names = if kind == ')' { ")\0".to_owned() } else { format!("{kind}\0{tag}\0") };
        let lengths = shape.iter().chain(shape.first().map(|_| &0));
        let lengths = lengths.flat_map(|&length| self.ordered((length as u32).to_le_bytes()));
        [magic, names.into_bytes(), lengths.collect(), data].concat()
    }

    fn set(self, tag: &str, items: &[Vec<u8>]) -> Vec<u8> {
        [self.item('(', tag, &[], vec![]), items.concat(), self.item(')', "", &[], vec![])].concat()
    }

    fn integers(self, tag: &str, shape: &[usize], values: &[u32]) -> Vec<u8> {
        self.item(
            'i',
            tag,
            shape,
            values.iter().flat_map(|n| self.ordered(n.to_le_bytes())).collect(),
        )
    }

    fn reals(self, tag: &str, shape: &[usize], values: &[f64]) -> Vec<u8> {
        let bytes = |&value: &f64| match self.single {
            true => self.ordered((value as f32).to_le_bytes()),
            false => self.ordered(value.to_le_bytes()),
        };
        self.item(
            if self.single { 'f' } else { 'd' },
            tag,
            shape,
            values.iter().flat_map(bytes).collect(),
        )
    }

    fn motion(self, bodies: &Bodies) -> Vec<u8> {
        let flat =
            |pick: fn(orrery_sim::Body) -> Vec<f64>| Vec::from_iter(bodies.iter().flat_map(pick));
        let count = bodies.len();
        if !self.apart {
            let both = flat(|body| [body.position.as_slice(), body.velocity.as_slice()].concat());
            return self.reals("PhaseSpace", &[count, 2, 3], &both);
        }
        [
            self.reals("Position", &[count, 3], &flat(|body| body.position.as_slice().to_vec())),
            self.reals("Velocity", &[count, 3], &flat(|body| body.velocity.as_slice().to_vec())),
        ]
        .concat()
    }

    fn snapshot(self, time: f64, count: u32, particles: &[Vec<u8>]) -> Vec<u8> {
        let parameters = [self.integers("Nobj", &[], &[count]), self.reals("Time", &[], &[time])];
        self.set(
            "SnapShot",
            &[self.set("Parameters", &parameters), self.set("Particles", particles)],
        )
    }

    fn sample(self, more: &[Vec<u8>]) -> Vec<u8> {
        let system = self.integers("CoordSystem", &[], &[0x01_03_02]);
        let masses = self.reals("Mass", &[3], sample().masses());
        self.snapshot(0.5, 3, &[system, masses, self.motion(&sample()), more.concat()])
    }
}

fn sample() -> Bodies {
    bodies_of(&[Stars; 3])
}

#[test]
fn every_byte_order_precision_and_layout_is_read() {
    for bits in 0..8 {
        let builder =
            Builder { big_endian: bits & 1 != 0, single: bits & 2 != 0, apart: bits & 4 != 0 };
        let history = builder.item('c', "History", &[6], b"made \0".to_vec());
        let scratch = Scratch::new();
        let path = scratch.file("input", [history, builder.sample(&[])].concat());
        let io::Snapshot { header, bodies, notices } = io::read(&path).unwrap();
        assert_eq!((bodies, header.time, header.units), (sample(), Some(0.5), None), "{builder:?}");
        assert!(notices.is_empty() && !header.collisionless && !header.has_softening);
        assert_ranges_agree(&path);
    }
}

#[test]
fn bodies_are_handed_back_in_every_byte_order_precision_and_layout() {
    let (scratch, later) = (Scratch::new(), moved(&sample()));
    for bits in 0..8 {
        let builder =
            Builder { big_endian: bits & 1 != 0, single: bits & 2 != 0, apart: bits & 4 != 0 };
        let file = |time, bodies: &Bodies| {
            let masses = builder.reals("Mass", &[3], bodies.masses());
            builder.snapshot(time, 3, &[masses, builder.motion(bodies)])
        };
        scratch.file("original", file(0.5, &sample()));
        let back = std::fs::read(hand_back(&scratch, "original", &later).unwrap()).unwrap();
        assert_eq!(back, file(0.75, &later), "{builder:?}");
    }
}

#[test]
fn handing_back_refuses_several_times_and_the_extension_of_another_format() {
    let (scratch, one) = (Scratch::new(), Builder::default().sample(&[]));
    scratch.file("several", one.repeat(2));
    assert_refused(hand_back(&scratch, "several", &sample()), &["of one time", "ends in .hdf5"]);
    let original = scratch.file("original", one);
    let copy =
        |name| io::convert_like(&original, scratch.path(name), &original, Default::default());
    assert_refused(copy("back.tipsy"), &["says tipsy", "end the name in .nemo"]);
    assert!(!scratch.path("back.tipsy").exists() && copy("back.nemo").is_ok());
}

#[test]
fn keys_and_softenings_come_along_and_the_rest_is_named() {
    let builder = Builder::default();
    let io::Snapshot { header, bodies, notices } = read(builder.sample(&[
        builder.integers("Key", &[3], &[7, 0, 3]),
        builder.reals("Eps", &[3], &[0.5, 0.25, 0.5]),
        builder.reals("Potential", &[3], &[-1.0; 3]),
    ]))
    .unwrap();
    assert_eq!((bodies.ids(), bodies.softenings()), (&[7, 0, 3][..], &[0.5, 0.25, 0.5][..]));
    assert!(header.has_softening);
    assert_says(&notices, "not read: Potential");
}

#[test]
fn a_plane_system_gets_a_third_axis() {
    let builder = Builder::default();
    let particles = [
        builder.reals("Mass", &[1], &[1.0]),
        builder.reals("PhaseSpace", &[1, 2, 2], &[1.0, 2.0, 3.0, 4.0]),
    ];
    let body = read(builder.snapshot(0.0, 1, &particles)).unwrap().bodies.at(0);
    assert_eq!(
        [body.position, body.velocity].map(<[f64; 3]>::from),
        [[1.0, 2.0, 0.0], [3.0, 4.0, 0.0]]
    );
}

#[test]
fn a_later_snapshot_is_named_by_its_time_and_keeps_the_first_masses() {
    let (builder, scratch, mut later) = (Builder::default(), Scratch::new(), sample());
    later.shift([1.0; 3].into(), [2.0; 3].into());
    let diagnostics_alone = builder.set("SnapShot", &[builder.set("Diagnostics", &[])]);
    let frames = [
        builder.sample(&[]),
        diagnostics_alone,
        builder.snapshot(1.5, 3, &[builder.motion(&later)]),
    ];
    let first = io::read(scratch.file("input", frames.concat())).unwrap();
    assert_says(&first.notices, "the first of 2 times, from 0.5 to 1.5");
    assert_eq!(first.bodies, sample());
    assert_eq!(io::read(scratch.path("input@1.5")).unwrap().bodies, later);
    assert_refused(io::read(scratch.path("input@1.4")), &["the nearest is @1.5"]);
}

#[test]
fn what_is_inconsistent_or_unusable_is_refused() {
    let builder = Builder::default();
    let (masses, motion) = (builder.reals("Mass", &[3], &[1.0; 3]), builder.motion(&sample()));
    let spherical = builder.integers("CoordSystem", &[], &[0x02_03_02]);
    let promise = builder.reals("Mass", &[1 << 30, 1 << 30, 1 << 30], &[]);
    assert_refused(read(builder.snapshot(0.0, 3, std::slice::from_ref(&motion))), &["no Mass"]);
    assert_refused(read(builder.snapshot(0.0, u32::MAX, &[masses, motion])), &["Nobj promises"]);
    assert_refused(read(builder.sample(&[spherical])), &["not Cartesian"]);
    assert_refused(read(builder.sample(&[promise])), &["cut off"]);
    assert_refused(read(builder.sample(&[vec![1, 2, 3]])), &["damaged"]);
    assert_refused(read(builder.set("Image", &[])), &["no SnapShot"]);
}

#[test]
fn every_truncation_is_refused() {
    assert_every_truncation_is_refused(&Builder::default().sample(&[]));
}
