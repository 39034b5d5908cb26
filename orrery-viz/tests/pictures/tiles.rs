//! Posters, a tile at a time.

use orrery_viz::{Camera, Colour, Image, Points, RenderError, RenderSettings, Size, Tile};

use crate::{Sphere, difference, discrepancy, every_path, headless, plain, positions};

fn crop<Pixel: Copy>(image: &Image<Pixel>, Tile { x, y, size }: Tile) -> Image<Pixel> {
    let rows = (y..y + size.height).flat_map(|y| (x..x + size.width).map(move |x| image.at(x, y)));
    Image::new(size, rows.collect()).unwrap()
}

fn tile(x: u32, y: u32, width: u32, height: u32) -> Tile {
    Tile { x, y, size: Size::new(width, height) }
}

#[test]
fn a_tile_is_a_crop_of_its_picture_with_dust_glow_and_dither() {
    let (sphere, size) = (Sphere::new(2000), Size::new(333, 250));
    let (layers, camera) = (sphere.layers(), Camera::new([0.0; 3], 6.0));
    let settings = RenderSettings { exposure: 30.0, ..Default::default() };
    for mut gpu in every_path() {
        let light = gpu.measure(&layers, &camera, &settings, size).unwrap();
        let picture = gpu.draw(&layers, &camera, &settings, size).unwrap();
        let mut poster = gpu.poster(&layers, &camera, &settings, size).unwrap();
        for tile in [
            tile(0, 0, 167, 124),
            tile(166, 125, 167, 125),
            tile(101, 7, 1, 1),
            tile(170, 3, 30, 247),
        ] {
            assert!(discrepancy(&crop(&light, tile), &poster.measure(tile).unwrap()) < 1e-4);
            let (whole, part) = (crop(&picture, tile), poster.draw(tile).unwrap());
            let changed = whole.pixels().iter().zip(part.pixels()).filter(|(a, b)| a != b).count();
            assert!(
                difference(&whole, &part) <= 1 && changed <= tile.size.area() / 500,
                "{changed}"
            );
        }
    }
}

#[test]
fn a_huge_poster_has_no_seam_and_the_glow_of_a_small_picture() {
    let at = positions(&[[0.01, 0.02, 0.0]]);
    let layers = [Points::new(at.span(), &[Colour::WHITE]).with_sizes(&[0.002])];
    let (camera, settings) =
        (Camera::new([0.0; 3], 1.0), RenderSettings { glow: 0.5, exposure: 1e-3, ..plain() });
    let mut gpu = headless();
    let small = gpu.draw(&layers, &camera, &settings, Size::new(4096, 512)).unwrap();
    let mut poster = gpu.poster(&layers, &camera, &settings, Size::new(32_768, 4096)).unwrap();
    // Beyond the star's own light, 90 of the small picture's pixels to its right.
    let (x, y) = (2048 + 41 + 90, 256 - 82);
    let left = poster.draw(tile(8 * x - 92, 8 * y, 120, 16)).unwrap();
    let right = poster.draw(tile(8 * x, 8 * y, 120, 16)).unwrap();
    assert!(difference(&crop(&left, tile(92, 0, 28, 16)), &crop(&right, tile(0, 0, 28, 16))) == 0);
    let (found, expected) = (right.at(4, 4)[0], small.at(x, y)[0]);
    assert!(expected > 30 && found.abs_diff(expected) <= 1, "{found} and {expected}");
}

#[test]
fn a_tile_outside_its_picture_is_refused() {
    let (mut gpu, picture) = (headless(), Size::new(20_000, 10));
    let mut poster = gpu.poster(&[], &Camera::new([0.0; 3], 1.0), &plain(), picture).unwrap();
    for tile in [tile(19_999, 0, 2, 2), tile(0, u32::MAX, 2, 2)] {
        assert_eq!(poster.draw(tile), Err(RenderError::TileOutside { tile, picture }));
    }
    assert!(matches!(poster.measure(Tile::whole(picture)), Err(RenderError::TooLarge(..))));
}
