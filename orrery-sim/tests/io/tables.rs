use approx::assert_relative_eq;
use orrery_sim::{Bodies, Body, Column, Species, Units, constants::*, io};

use crate::support::*;

const HEADINGS: &str = "mass,x,y,z,vx,vy,vz";
const FIRST: &str = "1.5,-0.25,2,0.001,0,0.5,-3";
const SECOND: &str = "0.5,1234.5,0,-1,0.125,0,0";

fn clean() -> String {
    format!("{HEADINGS}\n{FIRST}\n{SECOND}\n")
}

fn expected() -> Bodies {
    Bodies::from_iter([
        Body::new(1.5, [-0.25, 2.0, 0.001], [0.0, 0.5, -3.0]),
        Body::new(0.5, [1234.5, 0.0, -1.0], [0.125, 0.0, 0.0]),
    ])
}

fn text(values: &[&str]) -> Column {
    Column::Text(values.iter().map(|&value| value.to_owned()).collect())
}

#[test]
fn tables_as_people_save_them_give_the_clean_result() {
    let (clean, rows) = (clean(), format!("{FIRST}\n{SECOND}\n"));
    let forms = [
        clean.clone(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        clean.replace(',', "\t"),
        clean.replace(',', " \t  "),
        clean.replace(',', " , "),
        clean.replace(',', "|"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace('\n', ",,\n"),
        clean.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        clean.replace("0.001", "1.0D-3").replace('-', "\u{2212}"),
        clean.to_uppercase(),
        clean.replace("vx", "\"x\nvelocity\""),
        clean.repeat(2).replacen(&rows, "", 1),
        format!("Two bodies, 3 May 2024\n\n{clean}"),
        format!("positions x y z in kpc\n{clean}"),
        format!("sep=,\n{clean}"),
        format!("# a \"comment\n{HEADINGS}\n\n{FIRST} # the primary\n,,,,,,\n% more\n{SECOND}\n\n"),
        format!("M,X Position,pos_y,rz,V_x,Y Velocity,zdot\n{rows}"),
        "vz,vy,vx,z,y,x,mass\n-3,0.5,0,0.001,2,-0.25,1.5\n0,0,0.125,-1,0,1234.5,0.5\n".to_owned(),
        "# x y z vx vy vz m\n-0.25 2 0.001 0 0.5 -3 1.5\n1234.5 0 -1 0.125 0 0 0.5\n".to_owned(),
        "# 1:x 2:y 3:z 4:vx 5:vy 6:vz 7:m\n-0.25 2 0.001 0 0.5 -3 1.5\n1234.5 0 -1 0.125 0 0 0.5\n"
            .to_owned(),
        format!("{HEADINGS}\n,-,-,,,-,\n{rows}"),
        clean.replace("0.001", "1.0-003"),
        rows.clone(),
        format!("0,1,2,3,4,5,6\n{rows}"),
        format!("V1,V2,V3,V4,V5,V6,V7\n{rows}").replace(',', "\t"),
        " 1.50D+00-2.50D-01 2.0 0.001 0.0 0.5-3.0\n 0.5 1234.5 0.0-1.0 0.125 0.0 0.0\n".to_owned(),
        "m x y z vx vy vz\n1.5-.25 2.0 1.0-003 0.0 0.5-3.0\n0.5 1234.5 0.-1. .125 0 0\n".to_owned(),
        clean.replace(',', ";").replace('.', ",").replace("1234", "1.234"),
        clean.replace("1234.5", "\"1,234.5\""),
        rows.replace(',', " "),
        rows.replace(',', ";").replace('.', ","),
        format!("-1,{FIRST}\n-1,{SECOND}\n\n").replace(',', "  "),
        format!("1.0e+00,{FIRST}\n2.0e+00,{SECOND}\n"),
    ];
    for form in forms {
        let snapshot = read(&form).unwrap_or_else(|error| panic!("{form:?}: {error}"));
        assert_eq!(snapshot.bodies, expected(), "{form:?}");
        assert_eq!((snapshot.header.units, snapshot.header.time), (None, None));
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect();
        assert_eq!(read(utf16).unwrap().bodies, expected());
    }
    assert_eq!(read([b"# caf\xe9\n", clean.as_bytes()].concat()).unwrap().bodies, expected());
    assert_ranges_agree(&Scratch::new().file("input", clean));
}

#[test]
fn what_is_assumed_or_passed_over_is_said() {
    assert_eq!(read(clean()).unwrap().notices, [""; 0]);
    let cases = [
        (format!("{FIRST}\n{SECOND}\n"), "read as mass x y z vx vy vz"),
        (format!("A title\n{}", clean()), "line 1"),
        (format!("name,{HEADINGS}\n#1,{FIRST}\nB,{SECOND}\n"), "left out (1, from line 2)"),
        ("m,x,y,vx,vy\n1,2,3,4,5\n".to_owned(), "in a plane"),
        (format!("id,{HEADINGS}\nsun,{FIRST}\n"), "original_id"),
    ];
    for (table, words) in cases {
        assert_says(&read(table).unwrap().notices, words);
    }
}

#[test]
fn faults_and_ambiguities_name_the_line_and_the_cause() {
    let with_row = |row: &str| format!("{HEADINGS}\r\n{FIRST}\r\n\r\n{row}\r\n");
    let cases: &[(String, &[&str])] = &[
        (with_row("1,NaN,0,0,0,0,0"), &["line 4", "x is `NaN`"]),
        (with_row("1,1e999,0,0,0,0,0"), &["line 4", "finite"]),
        (with_row("-1,0,0,0,0,0,0"), &["line 4", "mass is `-1`", "zero or more"]),
        (with_row("mass,y,x,z,vx,vy,vz"), &["line 4", "a second table"]),
        (with_row("1,0,,0,0,0,0"), &["line 4", "y is empty"]),
        (with_row("#N/A,0,0,0,0,0,0"), &["line 4", "#N/A"]),
        (with_row("1,0,0,0,0,0"), &["line 4", "6 cells"]),
        (with_row("1,0,0,0,0,0,0,9"), &["line 4", "8 cells"]),
        (with_row("1,\"0,0,0,0,0,0"), &["line 4", "quote"]),
        (with_row("1,\"1.234,5\",0,0,0,0,0"), &["line 4", "one decimal mark"]),
        (with_row("1,\"12,34.5\",0,0,0,0,0"), &["line 4", "a plain number"]),
        ("m;x;y;z;vx;vy;vz\n1;149.598;0;0;0;30;0\n".into(), &["line 2", "decimals or thousands"]),
        ("m;x;y;z;vx;vy;vz;radius\n1,5;0;0;0;0;0;0;6.371\n".into(), &["line 2", "`6.371`"]),
        (format!("{HEADINGS},radius\n{FIRST},3 km\n"), &["line 2", "radius is `3 km`"]),
        (format!("{HEADINGS}\n{FIRST},9\n{SECOND},9\n"), &["line 2", "8 cells"]),
        (format!("name,{HEADINGS}\nA,{FIRST}\nTotal,{FIRST}\n"), &["line 3", "not a body"]),
        (
            format!(
                "{HEADINGS}\n.333,1,2,0,0,1,0\n.333,3,-5,0,0,1,0\n.333,4,1,0,0,-2,0\n.9991,8,-2,0,0,0,0\n"
            ),
            &["line 5", "sum of the others"],
        ),
        (format!("{HEADINGS},species\n{FIRST},planet\n"), &["line 2", "planet"]),
        (format!("{HEADINGS}\n"), &["no bodies"]),
        (
            "m;x;y;z;vx;vy;vz\n1,5;0;0;0;0;0;0\n1.234;0;0;0;0;0;0\n".into(),
            &["line 2", "`1.234` on line 3"],
        ),
        ("m x y z vx vy vz\n1,234 0 0 0 0 0 0\n".into(), &["line 2", "decimals or thousands"]),
        (format!("weight,x,y,z,vx,vy,vz\n{FIRST}\n"), &["line 1", "no column for mass"]),
        (format!("{HEADINGS},X\n{FIRST},1\n"), &["line 1", "`x` and `X`"]),
        (format!("a,b,c,d,e,f,g\n{FIRST}\n"), &["line 1", "name the columns"]),
        (format!("# x y z vx vy vz m in SI\n{FIRST}\n"), &["line 1", "comment names columns"]),
        ("0 0 0 0 0 0 1\n1 0 0 0 1 0 0.001\n".into(), &["line 1", "after the velocities"]),
        ("#DIV/0! 0 0 0 0 0 0\n1 1 0 0 0 1 0\n".into(), &["line 1", "#DIV/0!"]),
        ("1.0100.0200.0300.0 0.0 0.0 0.0\n1 1 0 0 0 1 0\n".into(), &["line 1", "neither a title"]),
        (format!("a (au),e,i,node,peri,M,mass\n{FIRST}\n"), &["line 1", "orbital elements"]),
        ("1 2 3 4 5 6\n".into(), &["line 1", "6 columns"]),
        ("0.5 1 0 0 0 1 0 0\n".into(), &["line 1", "does not hold ids"]),
        (format!("name,date,{HEADINGS}\nA,1,{FIRST}\nA,2,{SECOND}\n"), &["several times"]),
        (format!("mass,x (au),y,z,vx (km/s),vy,vz\n{FIRST}\n"), &["line 1", "mass (Msun)"]),
        (format!("mass (kg),x (kg),y,z,vx (m/s),vy,vz\n{FIRST}\n"), &["`x (kg)`", "a length"]),
        (format!("mass (kg),x (furlong),y,z,vx (m/s),vy,vz\n{FIRST}\n"), &["furlong"]),
        ("Dear reader,\nthere is no table.\n".into(), &["no table"]),
    ];
    for (table, words) in cases {
        assert_refused(read(table), words);
    }
    let latin = [format!("{HEADINGS},name\n{FIRST},").as_bytes(), b"\xc9ris\n"].concat();
    assert_refused(read(latin), &["line 2", "UTF-8"]);
    let heading = [HEADINGS.as_bytes(), b",Gr\xf6\xdfe\n1,0,0,0,0,0,0,2\n"].concat();
    assert_refused(read(heading), &["line 1", "UTF-8"]);
    let dash = [HEADINGS.as_bytes(), b"\n1,\x961,0,0,0,0,0\n"].concat();
    assert_refused(read(dash), &["line 2", "UTF-8"]);
}

#[test]
fn a_table_that_is_cut_within_a_row_is_refused_or_flagged() {
    let whole = clean();
    for length in (0..whole.len()).filter(|&length| !whole[..length].ends_with('\n')) {
        if let Ok(snapshot) = read(&whole[..length]) {
            assert_says(&snapshot.notices, "cut off");
        }
    }
}

#[test]
fn a_table_that_is_read_in_many_pieces_keeps_its_rows_and_line_numbers() {
    const ROWS: usize = 100_000;
    let comments = "# a long preamble\r\n".repeat(20_000);
    // Wherever a piece ends in the middle, it is within a quoted cell or between the halves of CRLF.
    let name = |i: usize| if (20_000..60_000).contains(&i) { "a\r\n1,2\r\n#b" } else { "c" };
    let row = |i: usize| format!("1.000000000000000000,{i},0,0,0,0,0,\"{}\"\r\n", name(i));
    let table = format!("{comments}{HEADINGS},name\r\n{}", String::from_iter((0..ROWS).map(row)));
    let bodies = read(&table).unwrap().bodies;
    assert!(bodies.positions().iter().map(|position| position.x as usize).eq(0..ROWS));
    assert!(bodies.columns()["name"] == text(&Vec::from_iter((0..ROWS).map(name))));
    let last = format!("line {}:", table.lines().count() + 1);
    assert_refused(read(table + "1,oops,0,0,0,0,0,d\n"), &[&last, "oops"]);
}

#[test]
fn headings_give_the_units() {
    let cases = [
        ("mass (Msun),x (AU),y (AU),z (AU),vx (AU/yr),vy (AU/yr),vz (AU/yr)", Units::SOLAR),
        ("mass （kg）,x,y,z,vx,vy,vz\n,m,m,m,m/s,-,-", Units::SI),
        ("mass_kg,x_m,y_m,z_m,vx_m_s,vy_m_per_s,vz_m/s", Units::SI),
        ("mass_kg,x_m,y_m,z_m,vx_ms,vy_mps,vz (ms-1)", Units::SI),
        ("m [1e10 Msun],x_kpc,y,z,vx_kms,vy_kmps,vz (kms^-1)", Units::GALACTIC),
        ("m [1e10 Msun] x [kpc] y z vx [km s-1] vy vz", Units::GALACTIC),
        ("mass,x,y,z,vx,vy,vz\nMsun,pc,pc,pc,pc/Myr,pc/Myr,pc/Myr", Units::CLUSTER),
    ];
    for (headings, units) in cases {
        let separator = if headings.contains(',') { "," } else { " " };
        let snapshot = read(clean().replace(',', separator).replacen(
            &HEADINGS.replace(',', separator),
            headings,
            1,
        ));
        let snapshot = snapshot.unwrap();
        assert_eq!(
            (snapshot.header.units, snapshot.bodies),
            (Some(units), expected()),
            "{headings}"
        );
    }

    let mixed =
        "mass (10^24 kg),x (km),y (m),z,vx (km/s),vy (au/day),vz,radius (m)\n1,1,500,0,0,1,0,250\n";
    let io::Snapshot { header, bodies, .. } = read(mixed).unwrap();
    let scale = header.units.unwrap().scale().unwrap();
    assert_eq!([scale.length, scale.mass, scale.time], [1e3, 1e24, 1.0]);
    assert_eq!(bodies.at(0).position.y, 0.5);
    assert_relative_eq!(
        bodies.at(0).velocity.y,
        ASTRONOMICAL_UNIT / DAY / 1e3,
        max_relative = 1e-15
    );
    assert_eq!(bodies.columns()["radius"], Column::Numbers(vec![0.25]));
}

#[test]
fn optional_and_unknown_columns_come_along() {
    let table = format!(
        "Name,{HEADINGS},ID,species,softening,Age,gaia,code,x_error\n\
         \"Alpha, \"\"A\"\"\",{FIRST},7,Dark Matter,0.5,1.5,5853498713190525696,007,1\n\
         42,{SECOND},3,5,0,2,1,12,0.5\n"
    );
    let io::Snapshot { header, bodies, .. } = read(table).unwrap();
    assert!(header.has_softening && !header.collisionless);
    assert_eq!((bodies.ids(), bodies.softenings()), (&[7, 3][..], &[0.5, 0.0][..]));
    assert_eq!(bodies.species(), [Species::Halo, Species::BlackHole]);
    let columns = [
        ("name", text(&["Alpha, \"A\"", "42"])),
        ("Age", Column::Numbers(vec![1.5, 2.0])),
        ("gaia", Column::Integers(vec![5_853_498_713_190_525_696, 1])),
        ("code", text(&["007", "12"])),
        ("x_error", Column::Numbers(vec![1.0, 0.5])),
    ];
    assert_eq!(bodies.columns(), &columns.map(|(name, column)| (name.to_owned(), column)).into());
}

#[test]
fn csv_is_plain_and_keeps_names_from_being_evaluated() {
    let scratch = Scratch::new();
    let path = scratch.path("out.csv");
    let names = ["=1+1", "@sum", "-2", "1E5", "MARCH1", "TRUE", "'7", "'t Hooft", "51 Peg b"];
    let mut bodies = Bodies::zeros(names.len());
    bodies.set_column("name", text(&names)).unwrap();
    let losses = io::write(&path, &io::Header::new(2.5, Units::SOLAR), &bodies).unwrap();
    assert_says(&losses, "the units (solar), the time (2.5)");

    let written = std::fs::read_to_string(&path).unwrap();
    assert!(written.starts_with("mass,x,y,z,vx,vy,vz,id,softening,name\n"));
    let cells: Vec<_> =
        written.lines().skip(1).filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!(
        cells,
        ["'=1+1", "'@sum", "'-2", "'1E5", "'MARCH1", "'TRUE", "''7", "'t Hooft", "51 Peg b"]
    );
    assert_eq!(io::read(&path).unwrap().bodies, bodies);
}

#[test]
fn the_manuals_example_is_the_sun_and_the_earth() {
    let manual = include_str!("../../../docs/formats.md");
    let example = manual.split("```").find_map(|block| block.strip_prefix("csv")).unwrap();
    let io::Snapshot { header, bodies, .. } = read(example).unwrap();
    let circular_speed = (header.units.unwrap().g() * bodies.total_mass()).sqrt();
    assert_relative_eq!(bodies.at(1).velocity.y, circular_speed, max_relative = 1e-3);
}

#[test]
fn the_row_names_of_r_and_the_index_of_pandas_are_no_masses() {
    let [first, second] = [FIRST, SECOND].map(|row| row.replace(',', " "));
    let quoted = format!("\"{}\"", HEADINGS.replace(',', "\" \""));
    for table in [
        format!("{quoted}\n\"1\" {first}\n\"7\" {second}\n"),
        format!("{quoted}\n\"Sun\" {first}\n\"Earth\" {second}\n"),
        format!("{HEADINGS}\n1,{FIRST}\n2,{SECOND}\n"),
        format!(",0,1,2,3,4,5,6\n0,{FIRST}\n1,{SECOND}\n"),
    ] {
        let bodies = read(&table).unwrap().bodies;
        assert!(bodies.iter().eq(expected().iter()), "{table}");
    }
}

#[test]
fn ecsv_gives_its_units() {
    let table = "# %ECSV 1.0\n# ---\n# datatype:\n\
        # - {name: mass, unit: 1e+10 solMass, datatype: float64}\n\
        # - name: x\n#   unit: kpc\n#   datatype: float64\n\
        # - {name: y, unit: pc, datatype: float64}\n# - {name: z, datatype: float64}\n\
        # - {name: vx, unit: km / s, datatype: float64}\n\
        # - {name: vy, datatype: float64}\n# - {name: vz, datatype: float64}\n\
        # meta: !!omap\n# - {unit: au}\n# schema: astropy-2.0\n\
        mass x y z vx vy vz\n1 2 500 0 3 0 0\n";
    let io::Snapshot { header, bodies, .. } = read(table).unwrap();
    assert_eq!(header.units, Some(Units::GALACTIC));
    assert_eq!(bodies.at(0), Body::new(1.0, [2.0, 0.5, 0.0], [3.0, 0.0, 0.0]));
}

/// Four equal bodies whose positions and velocities sum to zero.
const RING: [&str; 4] = ["1,1,0,0,0,1,0", "1,0,1,0,-1,0,0", "1,-1,0,0,0,-1,0", "1,0,-1,0,1,0,0"];
const AT_THE_CENTRE: &str = "4,0,0,0,0,0,0";

fn ring_and(last: &str) -> String {
    format!("{HEADINGS}\n{}\n{last}\n", RING.join("\n"))
}

fn labelled_ring(heading: &str, labels: [&str; 5]) -> String {
    let rows = RING.into_iter().chain([AT_THE_CENTRE]).zip(labels);
    let rows = String::from_iter(rows.map(|(row, label)| format!("{label},{row}\n")));
    format!("{heading},{HEADINGS}\n{rows}")
}

#[test]
fn a_row_of_sums_is_refused_at_its_line_even_if_the_positions_sum_to_zero() {
    let figure_eight = "1,.97,-.24,0,.47,.43,0\n1,-.97,.24,0,.47,.43,0\n1,0,0,0,-.94,-.86,0";
    let cases = [
        (ring_and("4,1.1e-16,0,0,0,0,0"), 6),
        (ring_and("\n# Checks\n4,0,0,0,0,0,2").replace(",0\n", ",0.5\n") + ",,,\n", 8),
        (ring_and("4,0.00001,0,0,0,0,0").replace("\n1,1,", "\n1,1.00001,"), 6),
        (labelled_ring("name", ["a", "b", "c", "d", ""]), 6),
        (labelled_ring("name", ["a", "b", "c", "d", "0"]), 6),
        (labelled_ring("id", ["1", "2", "3", "4", "10"]), 6),
        (format!("{HEADINGS}\n{figure_eight}\n3,0,0,0,0,0,0\n"), 5),
        (format!("{}2,1234.25,2,-0.999,0.125,0.5,-3\n", clean()), 4),
        (
            format!(
                "name,{HEADINGS}\nA,{FIRST}\nB,{SECOND}\nAll,2,1234.25,2,-0.999,0.125,0.5,-3\n"
            ),
            4,
        ),
    ];
    for (table, line) in cases {
        assert_refused(read(table), &[&format!("line {line}: the last row is the sum")]);
    }
}

#[test]
fn a_body_that_may_be_a_row_of_sums_is_read_with_a_note() {
    let cases = [
        (format!("{HEADINGS}\n1,1,0,0,0,1,0\n1,-1,0,0,0,-1,0\n2,0,0,0,0,0,0\n"), 3),
        (format!("{HEADINGS}\n1,1,0,0,0,0,0\n1,0,1,0,0,0,0\n2,1,1,0,0,0,0\n"), 3),
        (ring_and(AT_THE_CENTRE), 5),
        (ring_and("4,0.0001,0,0,0,0,0"), 5),
    ];
    for (table, count) in cases {
        let snapshot = read(table).unwrap();
        assert_eq!(snapshot.bodies.len(), count);
        assert_says(&snapshot.notices, &format!("line {}: the last row is the sum", count + 1));
    }
}

#[test]
fn a_star_as_heavy_as_its_ring_is_no_row_of_sums_if_it_has_a_label() {
    for table in [
        labelled_ring("name", ["a", "b", "c", "d", "Star"]),
        labelled_ring("id", ["1", "2", "3", "4", "5"]),
    ] {
        let snapshot = read(table).unwrap();
        assert_eq!(snapshot.bodies.masses(), [1.0, 1.0, 1.0, 1.0, 4.0]);
        assert_eq!(snapshot.notices, [""; 0]);
    }
}
