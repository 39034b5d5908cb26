//! What dust takes from the light behind it.

use approx::assert_relative_eq;
use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Camera, Colour, Headless, Points, RenderSettings, Size};

use crate::{every_path, headless, plain, positions};

const EXTINCTION: Colour = Colour::new(0.5, 1.0, 2.0);

/// The share of the light of `stars` that passes a sheet of dust. That lies in z = 0, is even across the
/// view, and has this optical depth when seen from above. Lengths are multiplied by `unit`.
fn passed(
    gpu: &mut Headless,
    stars: &[[f64; 3]],
    depth: f64,
    inclination: f64,
    unit: f64,
) -> [f64; 3] {
    let grid =
        |index: usize| Vector3::new((index % 121) as f64 - 60.0, (index / 121) as f64 - 60.0, 0.0);
    let sheet = Vec3Array::from_fn(121 * 121, |index| grid(index) * unit / 60.0);
    let (dust, sizes) =
        (vec![depth * (unit / 60.0).powi(2); sheet.len()], vec![0.03 * unit; sheet.len()]);
    let at: Vec3Array = positions(stars).span().iter().map(|star| star * unit).collect();
    let lights = vec![Colour::WHITE; stars.len()];
    let layers =
        [Points::new(at.span(), &lights), Points::of_dust(sheet.span(), &dust).with_sizes(&sizes)];
    let camera = Camera { inclination, ..Camera::new([0.0; 3], unit) };
    let settings = RenderSettings { extinction: EXTINCTION, ..plain() };
    let image = gpu.measure(&layers, &camera, &settings, Size::new(120, 90)).unwrap();
    let total = image.pixels().iter().fold(Colour::BLACK, |sum, &pixel| sum + pixel);
    total.channels().map(|light| f64::from(light) / stars.len() as f64)
}

fn transmission(depth: f64) -> [f64; 3] {
    EXTINCTION.channels().map(|extinction| (-depth * f64::from(extinction)).exp())
}

#[test]
fn dust_reddens_what_is_behind_it_and_spares_what_is_in_front() {
    for mut gpu in every_path() {
        for unit in [1.0, 3e22] {
            let behind = passed(&mut gpu, &[[0.1, 0.2, -0.02]], 1.5, 0.0, unit);
            assert_relative_eq!(behind[..], transmission(1.5)[..], max_relative = 5e-3);
            let in_front = passed(&mut gpu, &[[0.1, 0.2, 0.02]], 1.5, 0.0, unit);
            assert_relative_eq!(in_front[..], [1.0; 3][..], max_relative = 1e-4);
        }
    }
}

#[test]
fn the_slices_follow_a_tilted_sheet() {
    let mut gpu = headless();
    // On its near side a star behind it is closer to the eye than one in front of its far side.
    for y in [-0.3, 0.3] {
        let behind = passed(&mut gpu, &[[0.0, y, -0.1]], 0.5, 60.0, 1.0);
        assert_relative_eq!(behind[..], transmission(1.0)[..], max_relative = 5e-3);
        let in_front = passed(&mut gpu, &[[0.0, y, 0.1]], 0.5, 60.0, 1.0);
        assert_relative_eq!(in_front[..], [1.0; 3][..], max_relative = 1e-4);
    }
}

#[test]
fn no_light_is_lost_between_slices_and_none_jumps() {
    let mut gpu = headless();
    let mut at_height = |z, depth| passed(&mut gpu, &[[0.0, 0.0, z]], depth, 60.0, 1.0)[1];
    let heights = (-15..=15).map(|step| f64::from(step) * 0.004);
    let shares: Vec<f64> = heights.map(|z| at_height(z, 0.5)).collect();
    assert!(
        shares.array_windows().all(|[low, high]| (-2e-3..0.1).contains(&(high - low))),
        "{shares:?}"
    );
    assert!(shares[0] < 0.4 && shares[30] > 0.97, "{shares:?}");
    assert_relative_eq!(at_height(0.004, 1e-9), 1.0, max_relative = 1e-5);
}

#[test]
fn dust_alone_is_black() {
    let at = positions(&[[0.0; 3]]);
    let (layers, camera) = ([Points::of_dust(at.span(), &[1e300])], Camera::new([0.0; 3], 1e-100));
    let image = headless().measure(&layers, &camera, &plain(), Size::new(4, 4)).unwrap();
    assert_eq!(image.pixels(), [Colour::BLACK; 16]);
}
