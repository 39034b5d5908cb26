use approx::assert_relative_eq;
use orrery_sim::{Column, constants::*, io};

use crate::support::*;

/// A made-up planet, in the layout of Horizons.
const TABLE: &str = "\
*******************************************************************************
 Revised: today                      Vulcan                                 1099
  GM 1-sigma (km^3/s^2) =  +- 1.5      GM (km^3/s^2)         = 1000.25+-2
  Equivalent cartesian coordinates:
   X= 9.0E+00  Y=-9.0E+00  Z=-9.0E+00
*******************************************************************************
Target body name: Vulcan (1099)                   {source: none}
Center body name: Sun (10)                        {source: DE441}
Center-site name: BODY CENTER
Output units    : AU-D
Output type     : GEOMETRIC cartesian states
Reference frame : ICRF
*******************************************************************************
";
const LABELLED: &str = "\
JDTDB
   X     Y     Z
   VX    VY    VZ
   LT    RG    RR
*******************************************************************************
$$SOE
2451545.000000000 = A.D. 2000-Jan-01 12:00:00.0000 TDB
 X =-1.500000000000000E+00 Y = 2.500000000000000E-01 Z = 3.000000000000000E+00
 VX= 4.000000000000000E-03 VY=-5.000000000000000E-03 VZ= 6.000000000000000E-03
 LT= 1.000000000000000E-02 RG= 3.000000000000000E+00 RR=-1.000000000000000E-04
2451546.000000000 = A.D. 2000-Jan-02 12:00:00.0000 TDB
 X = 7.000000000000000E+00 Y = 0.000000000000000E+00 Z = 0.000000000000000E+00
 VX= 0.000000000000000E+00 VY= 0.000000000000000E+00 VZ= 0.000000000000000E+00
 LT= 1.000000000000000E-02 RG= 7.000000000000000E+00 RR= 0.000000000000000E+00
$$EOE";
const COMMAS: &str = "\
   JDTDB,            Calendar Date (TDB),  X,  Y,  Z,  VX,  VY,  VZ,
*******************************************************************************
$$SOE
2451545.000000000, A.D. 2000-Jan-01 12:00:00.0000, -1.5E+00, 2.5E-01, 3.0E+00, 4.0E-03, -5.0E-03, 6.0E-03,
2451546.000000000, A.D. 2000-Jan-02 12:00:00.0000,  7.0E+00, 0.0E+00, 0.0E+00, 0.0E+00,  0.0E+00, 0.0E+00,
$$EOE";

fn vulcan() -> String {
    format!("{TABLE}{LABELLED}\n")
}

fn gm(snapshot: &io::Snapshot) -> f64 {
    snapshot.bodies.total_mass() * GRAVITATIONAL_CONSTANT / 1e9
}

#[test]
fn every_layout_gives_the_same_body() {
    let labels = ["VX=", "VY=", "VZ=", "X =", "Y =", "Z =", "LT=", "RG=", "RR="];
    let commas = format!("{TABLE}{COMMAS}\n");
    let forms = [
        vulcan(),
        commas.clone(),
        labels.iter().fold(vulcan(), |text, label| text.replace(label, " ")),
        vulcan().replace('\n', "\r"),
        format!("\u{feff}{}", vulcan().replace('\n', "\r\n\r\n")),
        format!("{{\"result\":\"{}\"}}", vulcan().replace('\n', "\\n")),
        commas.replace('\n', ",,,\n"),
        commas.replace("(TDB),", "(TDB), delta-T,").replace(":00.0000,", ":00.0000, 64.18,"),
        vulcan().replace("ICRF", "ICRF/J2000.0\nCoordinate systm: Earth Mean Equator and Equinox"),
    ];
    for form in forms {
        let snapshot = read(&form).unwrap_or_else(|error| panic!("{form}: {error}"));
        let (header, body) = (&snapshot.header, snapshot.bodies.at(0));
        let state = [body.position, body.velocity].map(<[f64; 3]>::from);
        assert_eq!(state, [[-1.5, 0.25, 3.0], [4e-3, -5e-3, 6e-3]], "{form}");
        assert_eq!(
            (header.time, header.epochs, snapshot.bodies.ids()),
            (Some(2451545.0), Some(2), &[1099][..])
        );
        assert_eq!(header.units.unwrap().scale().unwrap().length, ASTRONOMICAL_UNIT);
        assert_eq!(header.ephemeris.as_ref().unwrap().frame, "ICRF");
        assert_eq!(snapshot.bodies.columns()["name"], Column::Text(vec!["Vulcan".to_owned()]));
        assert_relative_eq!(gm(&snapshot), 1000.25, max_relative = 1e-15);
    }
}

#[test]
fn gm_is_found_in_each_spelling_or_its_absence_is_said() {
    let with = |text| vulcan().replace("GM (km^3/s^2)         = 1000.25+-2", text);
    for spelling in [
        "GM, km^3/s^2 = 62.5",
        "GM= 62.5   RAD= 4",
        "GM (planet) km^3/s^2  = 62.5",
        "GM (10^2 km^3/s^2) = 0.625",
    ] {
        assert_relative_eq!(gm(&read(with(spelling)).unwrap()), 62.5, max_relative = 1e-15);
    }
    let tracer = read(with("GM= n.a.   RAD= 4")).unwrap();
    assert_says(&tracer.notices, "Vulcan has no GM");
    assert_eq!(gm(&tracer), 0.0);
    let system = read(with("").replace("Vulcan (1099)", "Jupiter Barycenter (5)")).unwrap();
    assert_relative_eq!(SOLAR_MASS / system.bodies.total_mass(), 1047.3486, max_relative = 1e-7);
}

#[test]
fn a_date_chooses_the_record_and_is_shown_whatever_the_unit_of_time() {
    let scratch = Scratch::new();
    let path = scratch.file("input", vulcan().replace("AU-D", "KM-S"));
    assert_says(&io::read(path).unwrap().notices, "the first of 2 times");
    let later = io::read(scratch.path("input@2451546")).unwrap();
    assert_eq!((later.bodies.at(0).position.x, later.header.time), (7.0, Some(2451546.0 * DAY)));
    assert_eq!(io::Summary::from(&later).time, Some(2451546.0));
    assert_refused(io::read(scratch.path("input@2451545.4")), &["the nearest is @2451545"]);
}

#[test]
fn tables_in_a_row_combine_only_if_they_agree() {
    let with = |from, to| read(vulcan() + &vulcan().replace("1099", "1199").replace(from, to));
    let both = with("AU-D", "KM-S").unwrap().bodies;
    assert_eq!(both.ids(), [1099, 1199]);
    assert_relative_eq!(both.at(1).position.z, 3e3 / ASTRONOMICAL_UNIT, max_relative = 1e-15);
    assert_refused(with("Sun (10)", "Earth (399)"), &["centres, Sun (10) and Earth (399)"]);
    assert_refused(with("ICRF", "Ecliptic of J2000.0"), &["frames"]);
    assert_refused(with("JDTDB", "JDUT"), &["ICRF in UT"]);
    assert_refused(with("2451545.0", "2451545.1"), &["Julian dates"]);
}

#[test]
fn other_output_of_horizons_is_refused_with_what_to_ask_for() {
    let with = |from, to| read(vulcan().replace(from, to));
    assert_refused(with("cartesian states", "osculating elements"), &["Vector Table"]);
    assert_refused(with("Output units", "Table format"), &["Vector Table"]);
    assert_refused(with("VY=-5", "RY=-5"), &["line 20", "no VY"]);
    assert_refused(with("Y = 2.5", "Y = n.a."), &["line 21", "Y is `n.a."]);
    assert_refused(read(LABELLED), &["Target body name"]);
}

#[test]
fn a_table_that_quotes_horizons_in_a_comment_is_a_table() {
    let table = read("# Target body name: Mars\nm,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n").unwrap();
    assert_eq!(table.header.format, io::Format::Table);
}

#[test]
fn every_truncation_is_refused() {
    for records in [LABELLED, COMMAS] {
        assert_every_truncation_is_refused(format!("{TABLE}{records}").as_bytes());
    }
}
