use orrery_sim::{Bodies, Body, Column, Species, io};
use proptest::{
    collection::vec, num::f64 as real, prelude::*, sample::select, test_runner::RngSeed,
};

use crate::support::*;

fn finite() -> impl Strategy<Value = f64> {
    real::POSITIVE | real::NEGATIVE | real::NORMAL | real::SUBNORMAL | real::ZERO
}

/// Text made of the pieces that mean something to a table's reader or to a spreadsheet.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = "a|é|x|m|id|name|radius|group|Total|nan|1|0|.|e|,|;|\"|'|=|-|#|/|(|)| |\t|\r|\n";
    vec(select(Vec::from_iter(pieces.split('|'))), 0..4).prop_map(|pieces| pieces.concat())
}

fn body() -> impl Strategy<Value = Body> {
    (vec(finite(), 8), select(&Species::ALL)).prop_map(|(n, species)| Body {
        softening: n[7].abs(),
        species,
        ..Body::new(n[0].abs(), [n[1], n[2], n[3]], [n[4], n[5], n[6]])
    })
}

fn bodies() -> impl Strategy<Value = Bodies> {
    (1..8usize).prop_flat_map(|count| {
        let column = prop_oneof![
            vec(real::ANY, count).prop_map(Column::Numbers),
            vec(any::<u64>(), count).prop_map(Column::Integers),
            vec(awkward_text(), count).prop_map(Column::Text),
        ];
        let ids = proptest::collection::btree_set(any::<u64>(), count)
            .prop_map(Vec::from_iter)
            .prop_shuffle();
        let columns =
            vec((awkward_text().prop_filter("a name", |name| !name.is_empty()), column), 0..4);
        (vec(body(), count), ids, vec(any::<u16>(), count), columns).prop_map(
            |(rows, ids, groups, columns)| {
                let mut bodies = Bodies::from_iter(rows);
                bodies.ids_mut().copy_from_slice(&ids);
                bodies.groups_mut().copy_from_slice(&groups);
                for (name, column) in columns {
                    bodies.set_column(&name, column).unwrap();
                }
                bodies
            },
        )
    })
}

fn write_and_read(name: &str, header: &io::Header, bodies: &Bodies) -> io::Snapshot {
    let scratch = Scratch::new();
    io::write(scratch.path(name), header, bodies).unwrap();
    io::read(scratch.path(name)).unwrap()
}

/// Unlike `==`, this tells -0 from 0 and takes NaN as equal to itself.
fn exactly(bodies: &Bodies) -> String {
    format!("{bodies:?}")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn csv_keeps_the_bodies_to_the_bit(bodies in bodies()) {
        let snapshot = write_and_read("out.csv", &io::Header::default(), &bodies);
        prop_assert_eq!(exactly(&snapshot.bodies), exactly(&bodies));
    }

    #[cfg(feature = "hdf5")]
    #[test]
    fn hdf5_keeps_the_bodies_and_the_header_to_the_bit(
        bodies in bodies(),
        time in finite(),
        [length, mass, duration, g] in [1e-9..1e30, 1e-9..1e30, 1e-9..1e30, 1e-9..1e9],
        scene in awkward_text(),
    ) {
        use orrery_sim::{Scale, Units};
        let units = Units::new(Scale { length, mass, time: duration }).unwrap().with_g(g).unwrap();
        let mut header = io::Header::new(time, units).with_scene(scene);
        let snapshot = write_and_read("out.hdf5", &header, &bodies);
        header.count = bodies.len();
        prop_assert_eq!(snapshot.header, header);
        prop_assert_eq!(exactly(&snapshot.bodies), exactly(&bodies));
    }

    #[test]
    fn no_text_in_a_table_causes_a_panic(cells in vec(awkward_text(), 0..12), below in any::<bool>()) {
        let (table, junk) = ("m,x,y,z,vx,vy,vz,note\n1,2,3,4,5,6,7,", cells.join(","));
        if let Ok(snapshot) = read(if below { format!("{table}{junk}") } else { format!("{junk}\n{table}") }) {
            prop_assert_eq!(snapshot.bodies.at(0), Body::new(1.0, [2.0, 3.0, 4.0], [5.0, 6.0, 7.0]));
        }
    }
}

#[test]
fn many_batches_of_bodies_survive_every_format() {
    let species =
        [Species::Gas, Species::Halo, Species::Stars].map(|species| vec![species; 20_000]);
    let mut bodies = bodies_of(&species.concat());
    bodies.velocities_mut().components()[2].fill(1.0);
    let names = ["out.csv", "out.gadget", "out.tipsy"].into_iter();
    for name in names.chain(cfg!(feature = "hdf5").then_some("out.hdf5")) {
        assert!(write_and_read(name, &io::Header::default(), &bodies).bodies == bodies, "{name}");
    }
}
