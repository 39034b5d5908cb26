//! Pictures that are measurements.

use std::{f64::consts::PI, fs};

use exr::prelude::{ReadChannels, ReadLayers};
use orrery_export::{Colour, Options, Size, Source, render};
use orrery_sim::{Bodies, Body, Units};

use crate::{Desk, report};

/// The width of an EXR, and its pixels from the top left.
pub fn read_exr(desk: &Desk, name: &str) -> (usize, Vec<[f32; 3]>) {
    let create = |size: exr::math::Vec2<usize>, _: &_| (size.0, vec![[0.0; 3]; size.area()]);
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .rgb_channels(create, |(width, pixels), at, (r, g, b): (f32, f32, f32)| {
            pixels[at.1 * *width + at.0] = [r, g, b]
        });
    let image = reader.first_valid_layer().all_attributes().from_file(desk.path(name)).unwrap();
    image.layer_data.channel_data.pixels
}

/// Each pixel's place, from the middle and with y up, and the density there.
fn measure(desk: &Desk, source: &str, size: &str, width: f64) -> Vec<([f64; 2], f64)> {
    let view = format!(
        "--set camera.width={width:e} --set camera.centre=[0,0,0] --set camera.inclination=0"
    );
    report(&mut desk.command(&format!(
        "{source} --out a.exr --size {size} --set look.quantity=density {view}"
    )));
    let (columns, pixels) = read_exr(desk, "a.exr");
    assert!(pixels.iter().all(|[red, green, blue]| red == green && green == blue));
    let headers = exr::meta::MetaData::read_from_file(desk.path("a.exr"), true).unwrap().headers;
    let stated = &headers[0].own_attributes.other[&exr::prelude::Text::from("cameraWidth")];
    assert!(
        matches!(stated, exr::prelude::AttributeValue::F64(it) if (it / width - 1.0).abs() < 1e-12)
    );
    let (side, rows) = (width / columns as f64, pixels.len() / columns);
    let along = |index: usize, count: usize| (index as f64 + 0.5 - count as f64 / 2.0) * side;
    let place = |index| [along(index % columns, columns), -along(index / columns, rows)];
    pixels.iter().enumerate().map(|(index, pixel)| (place(index), pixel[0].into())).collect()
}

#[test]
fn one_body_has_its_mass_and_its_place_at_any_size_and_in_any_units() {
    let desk = Desk::new();
    for (mass, length) in [(3.0, 1.0), (2e41, 3e20)] {
        let row = format!("{mass:e},{:e},{:e},0,0,0,0", 0.3 * length, 0.01 * length);
        fs::write(desk.path("one.csv"), format!("mass,x,y,z,vx,vy,vz\n{row}\n")).unwrap();
        for (size, columns) in [("128x40", 128.0), ("16x9000", 16.0), ("4096x300", 4096.0)] {
            let (pixels, side) = (measure(&desk, "one.csv", size, length), length / columns);
            let total: f64 = pixels.iter().map(|pixel| pixel.1).sum();
            let mean = |axis: usize| pixels.iter().map(|it| it.0[axis] * it.1).sum::<f64>() / total;
            assert!((total * side * side / mass - 1.0).abs() < 5e-3, "{size}");
            assert!((mean(0) - 0.3 * length).hypot(mean(1) - 0.01 * length) < 0.05 * side);
        }
    }
}

#[test]
fn a_plummer_sphere_has_its_mass_in_view_and_its_profile() {
    let desk = Desk::new();
    let sphere = "plummer --set count=1000000 --set bodies.0.radius=1";
    for (size, columns) in [("128x32", 128.0), ("4096x1024", 4096.0)] {
        let (pixels, side) = (measure(&desk, sphere, size, 12.0), 12.0 / columns);
        // The integral of 1 / (pi (1 + R^2)^2) over the rectangle of half-sides a and b.
        let part = |a: f64, b: f64| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
        let in_view = 2.0 / PI * (part(6.0, 1.5) + part(1.5, 6.0));
        let total: f64 = pixels.iter().map(|pixel| pixel.1 * side * side).sum();
        assert!((total / in_view - 1.0).abs() < 5e-3, "{size}: {total} against {in_view}");
        for ring in [0.0..0.25, 0.25..0.5, 0.5..1.0, 1.0..1.5, 1.5..2.5, 2.5..4.0] {
            let radii = pixels.iter().map(|([x, y], density)| (x.hypot(*y), density));
            let (found, expected) = (radii.filter(|pixel| ring.contains(&pixel.0)))
                .fold((0.0, 0.0), |sums, (r, density)| {
                    (sums.0 + density, sums.1 + (1.0 + r * r).powi(-2) / PI)
                });
            assert!((found / expected - 1.0).abs() < 0.03, "{size} {ring:?}: {}", found / expected);
        }
    }
}

#[test]
fn density_counts_dark_matter_and_nothing_that_is_painted() {
    let desk = Desk::new();
    let pixels =
        measure(&desk, "collision --set count=20000 --set look.dust=50", "128x128", 2000.0);
    let total: f64 = pixels.iter().map(|pixel| pixel.1 * (2000.0_f64 / 128.0).powi(2)).sum();
    let bodies = orrery_sim::scene::Scene::open("collision", &["count=20000"])
        .unwrap()
        .build()
        .unwrap()
        .bodies;
    assert!((total / bodies.total_mass() - 1.0).abs() < 5e-3);
}

#[test]
fn a_faint_body_is_not_lost_beside_a_heavy_one() {
    let mut bodies = Bodies::from_iter(
        [(1e7, -1.0), (1.0, 1.0)].map(|(mass, x)| Body::new(mass, [x, 0.0, 0.0], [0.0; 3])),
    );
    bodies.groups_mut()[1] = 1;
    let source =
        Source::of_bodies(bodies, Units::NBODY, &["look.quantity=density", "camera.width=4"]);
    let options = Options { size: Size::new(128, 128), ..Options::default() };
    let image = render::<Colour>(source.unwrap(), &options).unwrap();
    let right = image.pixels().chunks(128).flat_map(|row| &row[64..]);
    assert!((right.map(|pixel| pixel.red).sum::<f32>() / 32.0 / 32.0 - 1.0).abs() < 5e-3);
}

#[test]
fn a_png_of_density_goes_through_the_colour_map() {
    let desk = Desk::new();
    let look = "--set look.quantity=density --set look.map=viridis --set look.range=[0.01,0.1]";
    report(
        &mut desk.command(&format!("plummer --set count=5000 --out a.png --size 160x120 {look}")),
    );
    let picture = desk.png("a.png");
    assert_eq!([picture.at(0, 0), picture.at(80, 60)], [[0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]]);
}

#[test]
fn a_map_that_frames_itself_tells_its_width() {
    let desk = Desk::new();
    fs::write(desk.path("one.csv"), "mass,x,y,z,vx,vy,vz\n3,7,0,0,0,0,0\n").unwrap();
    let map = "one.csv --out a.exr --size 200x200 --set look.quantity=density";
    let view = report(&mut desk.command(map));
    let side = view["width"].as_f64().unwrap() / 200.0;
    let total: f64 = read_exr(&desk, "a.exr").1.iter().map(|pixel| f64::from(pixel[0])).sum();
    assert!((total * side * side / 3.0 - 1.0).abs() < 5e-3 && view["centre"][0] == 7.0);
}

#[test]
fn a_map_of_an_empty_place_is_zero_and_one_that_overflows_is_refused() {
    let desk = Desk::new();
    fs::write(desk.path("far.csv"), "mass,x,y,z,vx,vy,vz\n1e45,5,0,0,0,0,0\n").unwrap();
    assert!(measure(&desk, "far.csv", "64x64", 2.0).iter().all(|pixel| pixel.1 == 0.0));
    let map = "far.csv --out b.exr --size 64x64 --set look.quantity=density --set camera.width=9";
    let refusal = desk.command(map).output().unwrap().stderr;
    assert!(String::from_utf8(refusal).unwrap().contains("3e38") && !desk.path("b.exr").exists());
}
