//! The colour of a black body.

use std::sync::LazyLock;

use nalgebra::{Matrix3, Vector3};

use crate::Colour;

/// Beyond these temperatures, in kelvin, the colour hardly changes.
const RANGE: [f64; 2] = [1000.0, 100_000.0];
const STEPS: usize = 256;

/// The CIE 1931 observer as sums of lopsided bells, fitted by Wyman, Sloan and Shirley (2013): each
/// bell's height, its middle in nanometres, and its widths below and above that.
const OBSERVER: [&[[f64; 4]]; 3] = [
    &[[1.056, 599.8, 37.9, 31.0], [0.362, 442.0, 16.0, 26.7], [-0.065, 501.1, 20.4, 26.2]],
    &[[0.821, 568.8, 46.9, 40.5], [0.286, 530.9, 16.3, 31.1]],
    &[[1.217, 437.0, 11.8, 36.0], [0.681, 459.0, 26.0, 13.8]],
];
/// Planck's constant times the speed of light over Boltzmann's, in nanometre kelvins.
const RADIATION_CONSTANT: f64 = 1.438_777e7;
const XYZ_TO_RGB: Matrix3<f64> =
    Matrix3::new(3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570);

static COLOURS: LazyLock<[Colour; STEPS + 1]> = LazyLock::new(|| {
    let ratio = RANGE[1] / RANGE[0];
    std::array::from_fn(|step| observe(RANGE[0] * ratio.powf(step as f64 / STEPS as f64)))
});

/// The colour of a black body at a temperature in kelvin, with a luminance of 1.
pub fn black_body(kelvin: f64) -> Colour {
    let share = (kelvin.max(RANGE[0]) / RANGE[0]).ln() / (RANGE[1] / RANGE[0]).ln();
    let place = share.min(1.0) * STEPS as f64;
    COLOURS[place as usize].mix(COLOURS[place.ceil() as usize], place.fract() as f32)
}

fn observe(kelvin: f64) -> Colour {
    let seen = |wavelength: f64| {
        let bell = |&[height, middle, below, above]: &[f64; 4]| {
            let width = if wavelength < middle { below } else { above };
            height * (-0.5 * ((wavelength - middle) / width).powi(2)).exp()
        };
        let planck = wavelength.powi(-5) / (RADIATION_CONSTANT / (wavelength * kelvin)).exp_m1();
        Vector3::from(OBSERVER.map(|bells| bells.iter().map(bell).sum::<f64>())) * planck
    };
    let xyz: Vector3<f64> = (380..=780).step_by(5).map(f64::from).map(seen).sum();
    let rgb = (XYZ_TO_RGB * xyz / xyz.y).map(|light| light.max(0.0) as f32);
    let colour = Colour::new(rgb.x, rgb.y, rgb.z);
    colour * colour.luminance().recip()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::Vector3;

    use super::black_body;

    #[test]
    fn black_bodies_lie_on_the_planckian_locus() {
        // The CIE's illuminant A, and two more points of the locus in its 1931 diagram.
        for (kelvin, x, y) in
            [(2856.0, 0.4476, 0.4074), (6500.0, 0.3135, 0.3237), (1e4, 0.2807, 0.2884)]
        {
            let colour = Vector3::from(black_body(kelvin).channels());
            let to_xyz =
                [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];
            let xyz = Vector3::from(to_xyz.map(|row| Vector3::from(row).dot(&colour)));
            assert_relative_eq!(xyz.xy() / xyz.sum(), nalgebra::Vector2::new(x, y), epsilon = 2e-3);
        }
        for odd in [f64::NAN, -1.0, 0.0, f64::INFINITY] {
            assert_relative_eq!(black_body(odd).luminance(), 1.0, epsilon = 1e-5);
        }
    }
}
