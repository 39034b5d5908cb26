use std::path::Path;

use hdf5::{File, H5Type, types::VarLenUnicode};
use orrery_sim::{
    Bodies,
    Species::{Disc, Gas, Halo},
    io,
};

use crate::support::*;

fn put<T: H5Type>(file: &File, group: &str, name: &str, values: &[T]) {
    let group = file.group(group).or_else(|_| file.create_group(group)).unwrap();
    if group.attr(name).is_ok() {
        group.delete_attr(name).unwrap();
    }
    group.new_attr_builder().with_data(values).create(name).unwrap();
}

/// Writes `bodies` as a script might: counts as reals, short arrays, narrow types, compression.
fn build(path: &Path, bodies: &Bodies, amend: impl FnOnce(&File)) {
    let file = File::create(path).unwrap();
    let mut counts = [0.0; 3];
    for (kind, count) in counts.iter_mut().enumerate() {
        let of_kind = (0..bodies.len()).filter(|&i| bodies.species()[i].index() == kind);
        let bodies = bodies.select(&Vec::from_iter(of_kind));
        *count = bodies.len() as f64;
        if bodies.is_empty() {
            continue;
        }
        let group = file.create_group(&format!("PartType{kind}")).unwrap();
        for (name, vectors) in
            [("Coordinates", bodies.positions()), ("Velocities", bodies.velocities())]
        {
            let dataset =
                group.new_dataset::<f32>().chunk((1, 3)).shuffle().deflate(4).fletcher32();
            let flat = Vec::from_iter(vectors.iter().flat_map(<[f64; 3]>::from));
            dataset.shape((bodies.len(), 3)).create(name).unwrap().write_raw(&flat).unwrap();
        }
        let ids = group.new_dataset::<i32>().shape(bodies.len()).create("ParticleIDs").unwrap();
        ids.write_raw(bodies.ids()).unwrap();
        if kind != Halo.index() {
            group.new_dataset_builder().with_data(bodies.masses()).create("Masses").unwrap();
        }
    }
    put(&file, "Header", "NumPart_ThisFile", &counts);
    put(&file, "Header", "MassTable", &[0.0, 0.5]);
    put(&file, "Header", "Time", &[2]);
    amend(&file);
}

fn sample() -> Bodies {
    bodies_of(&[Gas, Halo, Disc, Disc])
}

fn read_amended(amend: impl FnOnce(&File)) -> Result<io::Snapshot, io::Error> {
    let scratch = Scratch::new();
    build(&scratch.path("input"), &sample(), amend);
    io::read(scratch.path("input"))
}

#[test]
fn a_hand_made_file_is_read_whole_or_in_ranges() {
    let scratch = Scratch::new();
    build(&scratch.path("input"), &sample(), |file| put(file, "Header", "Redshift", &[15]));
    let io::Snapshot { header, bodies, .. } = io::read(scratch.path("input")).unwrap();
    assert_eq!((bodies, header.time, header.units), (sample(), Some(2.0), None));
    assert!(
        header.collisionless && !header.cosmological && !header.periodic && !header.has_softening
    );
    assert_ranges_agree(&scratch.path("input"));
}

#[test]
fn gadgets_parameters_give_units_g_and_softenings() {
    let parameters = [
        ("UnitLength_in_cm", 2e5),
        ("UnitMass_in_g", 3e3),
        ("UnitVelocity_in_cm_per_s", 1e5),
        ("GravityConstantInternal", 1.0),
        ("SofteningClassOfPartType0", 1.0),
        ("SofteningClassOfPartType1", 0.0),
        ("SofteningClassOfPartType2", 1.0),
        ("SofteningComovingClass0", 0.75),
        ("SofteningComovingClass1", 0.25),
    ];
    let amend = |file: &File| {
        parameters.iter().for_each(|&(name, value)| put(file, "Parameters", name, &[value]))
    };
    let io::Snapshot { header, bodies, .. } = read_amended(amend).unwrap();
    let (units, scale) = (header.units.unwrap(), header.units.unwrap().scale().unwrap());
    assert_eq!([scale.length, scale.mass, scale.time, units.g()], [2e3, 3.0, 2.0, 1.0]);
    assert_eq!(bodies.softenings(), [0.25, 0.75, 0.25, 0.25]);
}

#[test]
fn swifts_units_and_flags_are_read() {
    let snapshot = read_amended(|file| {
        put(file, "Units", "Unit length in cgs (U_L)", &[100]);
        put(file, "Units", "Unit mass in cgs (U_M)", &[1000]);
        put(file, "Units", "Unit time in cgs (U_t)", &[1]);
        put(file, "Cosmology", "Cosmological run", &[1]);
        put(
            file,
            "Parameters",
            "InitialConditions:periodic",
            &["1".parse::<VarLenUnicode>().unwrap()],
        );
        file.new_dataset::<f32>().shape(1).create("PartType0/Density").unwrap();
    });
    let io::Snapshot { header, notices, .. } = snapshot.unwrap();
    assert_eq!(header.units, Some(orrery_sim::Units::SI));
    assert!(header.cosmological && header.periodic);
    assert_says(&notices, "not read: Density");
}

#[test]
fn swifts_parameters_give_g_and_softenings() {
    let scratch = Scratch::new();
    build(&scratch.path("input"), &bodies_of(&[Gas, Halo]), |file| {
        for unit in ["length in cgs (U_L)", "mass in cgs (U_M)", "time in cgs (U_t)"] {
            put(file, "Units", &format!("Unit {unit}"), &[1]);
        }
        for (name, value) in [
            ("PhysicalConstants:G", "1"),
            ("Gravity:max_physical_DM_softening", "0.5"),
            ("Gravity:max_physical_baryon_softening", "0.25"),
        ] {
            put(file, "Parameters", name, &[value.parse::<VarLenUnicode>().unwrap()]);
        }
    });
    let io::Snapshot { header, bodies, .. } = io::read(scratch.path("input")).unwrap();
    assert_eq!((header.units.unwrap().g(), bodies.softenings()), (1.0, &[0.25, 0.5][..]));
}

#[test]
fn a_split_snapshot_is_read_whole_and_none_of_its_files_is_overwritten() {
    let scratch = Scratch::new();
    let paths = ["snap.0.hdf5", "snap.1.hdf5"].map(|name| scratch.path(name));
    for (path, indices) in paths.iter().zip([[0, 2], [1, 3]]) {
        build(path, &sample().select(&indices), |file| {
            put(file, "Header", "NumFilesPerSnapshot", &[2])
        });
    }
    assert_eq!(io::read(&paths[1]).unwrap().bodies, sample().select(&[0, 2, 1, 3]));
    assert_ranges_agree(&paths[0]);
    let options = io::ConvertOptions { overwrite: true, ..Default::default() };
    assert_refused(io::convert(&paths[0], &paths[1], options), &["replace the input"]);
}

#[test]
fn a_header_that_disagrees_with_the_groups_is_refused() {
    let counts =
        |counts: [f64; 3]| read_amended(|file| put(file, "Header", "NumPart_ThisFile", &counts));
    assert_refused(counts([1.0, 1e15, 2.0]), &["/PartType1/Coordinates", "promises"]);
    assert_refused(counts([1.0, 1.0, 0.0]), &["/PartType2/Coordinates", "promises"]);
    let without = |name| read_amended(|file| file.unlink(name).unwrap());
    assert_refused(without("PartType0"), &["/PartType0 is missing"]);
    assert_refused(without("PartType2/Masses"), &["/PartType2/Masses is missing"]);
    assert_refused(without("Header"), &["not a snapshot"]);
}

#[test]
fn a_count_beyond_memory_is_refused() {
    const COUNT: usize = 1 << 46;
    let scratch = Scratch::new();
    build(&scratch.path("input"), &Bodies::default(), |file| {
        put(file, "Header", "NumPart_ThisFile", &[0, COUNT]);
        for name in ["PartType1/Coordinates", "PartType1/Velocities"] {
            let dataset =
                file.new_dataset::<f32>().chunk((1, 3)).shape((COUNT, 3)).create(name).unwrap();
            dataset.write_slice(&[1.0, 2.0, 3.0], (0, ..)).unwrap();
        }
    });
    assert_refused(io::read(scratch.path("input")), &["70368744177664 bodies need", "memory"]);
    assert_eq!(io::read_range(scratch.path("input"), 0..1).unwrap().bodies.at(0).position.z, 3.0);
}

#[test]
fn the_mass_table_overrules_the_dataset_but_not_in_swift() {
    let table = |file: &File| put(file, "Header", "MassTable", &[0.25, 0.5, 8.0]);
    let gadget = read_amended(table).unwrap();
    assert_eq!(gadget.bodies.masses(), [0.25, 0.5, 8.0, 8.0]);
    assert!(matches!(&gadget.notices[..], [only] if only.contains("/PartType2/Masses differs")));
    let swift = read_amended(|file| {
        table(file);
        put(file, "Units", "Unit length in cgs (U_L)", &[1.0]);
    });
    assert_eq!(swift.unwrap().bodies, sample());
}

#[test]
fn a_conversion_keeps_the_cosmology_and_the_box_or_says_that_it_does_not() {
    let scratch = Scratch::new();
    let header = [("Time", 0.25), ("Redshift", 3.0), ("BoxSize", 50.0)];
    let parameters = [("Omega0", 0.3), ("OmegaLambda", 0.7), ("HubbleParam", 0.68)];
    build(&scratch.path("gadget"), &sample(), |file| {
        header.iter().for_each(|&(name, value)| put(file, "Header", name, &[value]));
        parameters.iter().for_each(|&(name, value)| put(file, "Parameters", name, &[value]));
    });
    build(&scratch.path("swift"), &sample(), |file| {
        put(file, "Header", "BoxSize", &[50.0; 3]);
        put(file, "Header", "Scale-factor", &[0.25]);
        let all = [("Cosmological run", 1.0), ("Omega_m", 0.3), ("Omega_lambda", 0.7), ("h", 0.68)];
        all.iter().for_each(|&(name, value)| put(file, "Cosmology", name, &[value]));
    });
    for input in ["gadget", "swift"] {
        let convert = |end| {
            let output = scratch.path(&format!("{input}.{end}"));
            (io::convert(scratch.path(input), &output, Default::default()).unwrap(), output)
        };
        for (_, output) in ["hdf5", "gadget"].map(convert) {
            let header = io::read_header(output).unwrap();
            assert!(header.cosmological && header.periodic && header.box_size == Some([50.0; 3]));
            let kept = header.cosmology.unwrap();
            assert_eq!(kept.redshift(), 3.0);
            assert_eq!(
                [kept.omega_matter, kept.omega_lambda, kept.hubble],
                [0.3, 0.7, 0.68].map(Some)
            );
        }
        for (losses, _) in ["csv", "tipsy"].map(convert) {
            assert_says(&losses, "the periodic box");
            assert_says(&losses, "Omega0 = 0.3, OmegaLambda = 0.7, HubbleParam = 0.68");
        }
    }
}

#[test]
fn a_split_snapshot_goes_by_its_base_name_and_its_folder() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("snapdir_005")).unwrap();
    for (number, bodies) in [sample().select(&[0, 1]), sample().select(&[2, 3])].iter().enumerate()
    {
        let path = scratch.path(&format!("snapdir_005/snap_005.{number}.hdf5"));
        build(&path, bodies, |file| put(file, "Header", "NumFilesPerSnapshot", &[2]));
    }
    for name in ["/snap_005", "/snap_005.hdf5", "/snap_005@2", ""] {
        let path = scratch.path(&format!("snapdir_005{name}"));
        assert_eq!(io::read(&path).unwrap().bodies, sample(), "{name}");
        assert_eq!(io::Summary::of(&path).unwrap().count, 4, "{name}");
        assert!(io::is_same_file(&path, scratch.path("snapdir_005/snap_005.1.hdf5")), "{name}");
    }
}

#[test]
fn bodies_are_handed_back_with_their_types_and_gas_properties() {
    let (scratch, later) = (Scratch::new(), moved(&sample()));
    // The time is a whole number unless it is amended.
    for is_real in [false, true] {
        build(&scratch.path("original"), &sample(), |file| {
            file.new_dataset_builder()
                .with_data(&[7.5f32])
                .create("PartType0/InternalEnergy")
                .unwrap();
            if is_real {
                put(file, "Header", "Time", &[0.5]);
            }
        });
        let path = hand_back(&scratch, "original", &later).unwrap();
        let io::Snapshot { header, bodies, .. } = io::read(&path).unwrap();
        assert_eq!((header.time, &bodies), (Some(0.75), &later));
        let file = File::open(path).unwrap();
        let heat = file.dataset("PartType0/InternalEnergy").unwrap();
        assert_eq!(heat.read_raw::<f32>().unwrap(), [7.5]);
        assert!(file.dataset("PartType2/Coordinates").unwrap().dtype().unwrap().is::<f32>());
    }
}

#[test]
fn handing_back_never_writes_through_a_link() {
    let scratch = Scratch::new();
    build(&scratch.path("linked"), &sample(), |_| {});
    build(&scratch.path("original"), &sample(), |file| {
        file.unlink("PartType1").unwrap();
        file.link_external(scratch.path("linked").to_str().unwrap(), "PartType1", "PartType1")
            .unwrap();
    });
    assert!(hand_back(&scratch, "original", &moved(&sample())).is_err());
    assert_eq!(io::read(scratch.path("linked")).unwrap().bodies, sample());
}
