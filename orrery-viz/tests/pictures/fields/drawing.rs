//! A field's points go the way of any others.

use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{
    Camera, Colour, Points, Projection, RenderSettings, Size, Tile,
    fields::{Code, Moment},
};

use super::{above, both_paths, sky_of};
use crate::{difference, discrepancy, headless, plain, total_red, with_compute};

const CLOUD: &str = "
Point light_of(uint id, int image) {
    vec4 own = chance(id, uint(image));
    return Point(p_reach * (own.xyz - 0.5), 0.02 * own.w, vec3(1.0, own.xy));
}
Point dust_of(uint id) {
    Point point = light_of(id, 2);
    return Point(point.position * 0.5, point.size, vec3(0.05));
}
vec3 backdrop(vec2 place) {
    return vec3(1.0 + place, 0.0);
}";
const SIZE: Size = Size::new(96, 64);

#[test]
fn a_field_makes_the_picture_that_its_points_would() {
    let camera = Camera { inclination: 40.0, projection: Projection::Perspective, ..above() };
    let sample =
        sky_of(Code::new(CLOUD).images(2).with_dust(), &[]).sample(&Moment::new(0.0, camera));
    let mut gpu = headless();
    let [first, second, third] = [0, 1, 2].map(|image| gpu.probe(&sample, &camera, 0..1000, image));
    let points = [first.unwrap(), second.unwrap(), third.unwrap()].concat();
    let at = Vec3Array::from_fn(3000, |index| {
        Vector3::from(points[index].position).cast() * if index < 2000 { 1.0 } else { 0.5 }
    });
    let sizes = Vec::from_iter(points.iter().map(|point| f64::from(point.size)));
    let lights = Vec::from_iter(points.iter().map(|point| point.light * 1e-3));
    let layers = [
        Points::new(at.span().slice(0..2000), &lights[..2000]).with_sizes(&sizes[..2000]),
        Points::of_dust(at.span().slice(2000..3000), &[5e-5; 1000]).with_sizes(&sizes[2000..]),
    ];
    let expected = gpu.measure(&layers, &camera, &plain(), SIZE).unwrap();
    assert!(total_red(&expected) < 1.8, "the dust hides something");
    for mut gpu in both_paths() {
        let found = gpu.measure(&sample, &camera, &plain(), SIZE).unwrap();
        assert!(discrepancy(&expected, &found) < 0.01, "{}", discrepancy(&expected, &found));
    }
}

#[test]
fn the_light_is_the_same_at_any_count_and_selection() {
    for (mut gpu, flocks) in both_paths().into_iter().chain(both_paths()).zip([1, 1, 64, 64]) {
        for (count, slots) in [(1, 256), (1000, 256), (70_001, 256), (76_800, 160), (76_800, 1)] {
            let moment = Moment { count: Some(count), slots, ..Moment::new(0.0, above()) };
            let sample = sky_of(Code::new(CLOUD).in_flocks(flocks), &[]).sample(&moment);
            let light = total_red(&gpu.measure(&sample, &above(), &plain(), SIZE).unwrap());
            assert!((light - 1.0).abs() < 1e-4, "{light} of {count} in {slots} slots");
            let usage = gpu.usage();
            assert_eq!((usage.simulated, usage.selected), (count, count * slots / 256));
        }
    }
}

#[test]
fn one_slot_more_adds_one_point_to_each_block_and_the_gaps_are_even() {
    let rows = "Point light_of(uint id, int image) {
        return Point(vec3((vec2(id % 256u, id / 256u) * 4.0 + 2.5 - vec2(512, 8)) / 1024.0, 0), 0.0, vec3(1));
    }";
    let (sky, mut gpu) = (sky_of(Code::new(rows), &["count=1024"]), with_compute());
    let mut drawn = |slots| {
        let sample = sky.sample(&Moment { slots, ..Moment::new(0.0, above()) });
        let image = gpu.measure(&sample, &above(), &plain(), Size::new(1024, 16)).unwrap();
        let is_lit = |row: u32, &id: &u32| image.at(4 * id + 2, 13 - 4 * row).red > 1e-4;
        [0, 1, 2, 3].map(|row| Vec::from_iter((0..256).filter(|id| is_lit(row, id))))
    };
    let (fewer, more) = (drawn(160), drawn(161));
    assert_ne!(fewer[0], fewer[1]);
    for (fewer, more) in fewer.iter().zip(more) {
        assert_eq!((fewer.len(), more.len()), (160, 161));
        assert!(fewer.iter().all(|id| more.contains(id)));
        assert!(fewer.windows(2).all(|pair| pair[1] - pair[0] <= 3), "{fewer:?}");
    }
}

#[test]
fn a_backdrop_is_light_for_each_area_and_tiles_are_crops() {
    let camera = Camera { width: 2.0, ..above() };
    let sample = sky_of(Code::new(CLOUD).with_backdrop(), &[]).sample(&Moment::new(0.0, camera));
    for mut gpu in both_paths() {
        let corner =
            gpu.measure(&sample, &camera, &plain(), SIZE).unwrap().at(0, 0) * (48.0 * 48.0);
        let expected = [1.0 - 47.5 / 96.0, 1.0 + 31.5 / 96.0, 0.0];
        approx::assert_relative_eq!(corner.channels()[..], expected[..], epsilon = 1e-5);

        let settings = RenderSettings { exposure: 0.3, ..RenderSettings::default() };
        let whole = gpu.draw(&sample, &camera, &settings, SIZE).unwrap();
        let tile = Tile { x: 41, y: 7, size: Size::new(30, 33) };
        let part = gpu.poster(&sample, &camera, &settings, SIZE).unwrap().draw(tile).unwrap();
        let crop = (7..40).flat_map(|y| (41..71).map(move |x| (x, y))).map(|(x, y)| whole.at(x, y));
        assert!(
            difference(&part, &orrery_viz::Image::new(tile.size, crop.collect()).unwrap()) <= 1
        );
    }
}

#[test]
fn what_the_code_cannot_work_out_is_left_out() {
    let spoilt = "Point light_of(uint id, int image) {
        float nan = uintBitsToFloat(0x7fc00000u + id);
        return Point(vec3(id == 0u ? nan : 0.0), id == 1u ? nan : 0.0, vec3(id == 2u ? nan : 1.0));
    }";
    let sample = sky_of(Code::new(spoilt), &["count=4"]).sample(&Moment::new(0.0, above()));
    for mut gpu in both_paths() {
        let light = total_red(&gpu.measure(&sample, &above(), &plain(), SIZE).unwrap());
        assert!((light - 0.25).abs() < 1e-5, "{light}");
    }
}

#[test]
fn a_fault_is_named_and_the_renderer_goes_on() {
    let (mut gpu, now) = (headless(), Moment::new(0.0, above()));
    let good = sky_of(Code::new(CLOUD), &[]);
    for (sample, words) in [
        (
            sky_of(Code::new("\n\nPoint light_of(uint id, int image) { return lost; }"), &[])
                .sample(&now),
            "lost",
        ),
        (good.sample(&Moment { time: f64::NAN, ..now }), "the time is NaN"),
        (good.sample(&Moment { time: 1e10, ..now }), "within 2e9 seconds"),
        (good.sample(&Moment { slots: 0, ..now }), "from 1 to 256"),
    ] {
        let error = gpu.draw(&sample, &above(), &plain(), SIZE).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let light = gpu.measure(&good.sample(&now), &above(), &plain(), SIZE).unwrap();
    assert_ne!(light.at(48, 32), Colour::BLACK);
}

#[test]
fn the_code_and_the_camera_agree_on_places() {
    let placed = "Point light_of(uint id, int image) {
        vec3 position = vec3(chance(id, 0u).xy, 0.0);
        return Point(position, distance(moved_to(position, place_of(position)), position), vec3(place_of(position), 0.0));
    }";
    for projection in [Projection::Orthographic, Projection::Perspective] {
        let level = Camera::new([0.3, 0.1, -0.2], 2.0);
        let camera = Camera { inclination: 50.0, azimuth: 20.0, roll: 70.0, projection, ..level };
        let sample = sky_of(Code::new(placed), &[]).sample(&Moment::new(0.0, camera));
        for point in headless().probe(&sample, &camera, 0..50, 0).unwrap() {
            let position = Vector3::from(point.position).cast();
            let place = [point.light.red, point.light.green].map(f64::from);
            assert!(
                (camera.project(position).unwrap() - Vector3::new(place[0], place[1], 0.0).xy())
                    .norm()
                    < 1e-6
            );
            assert!(
                (camera.on_plane(place).unwrap() - position).norm() < 1e-5 && point.size < 1e-5
            );
        }
    }
}
