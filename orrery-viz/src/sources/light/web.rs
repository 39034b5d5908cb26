//! Bodies that fill a box, as in cosmology. Seen through all its depth such a box is an even fog, so its
//! matter is made to glow the more the denser it is, as real gas does.

use nalgebra::Vector3;
use orrery_core::Species;

use super::hues::Ramp;
use crate::{
    Colour,
    sources::{moment::Moment, quantile},
};

/// The least share of the bodies in each corner, outside the ellipsoid that touches the sides. An even
/// filling puts 6% there.
const CORNER: f64 = 0.004;
/// The most bodies that are asked.
pub(super) const POLLED: usize = 1 << 18;
/// The densities, over the median, at which the glow stops falling and rising.
const DENSITIES: [f64; 2] = [0.2, 12.0];
/// The power of the density to which the glow is in proportion.
const CONTRAST: f64 = 0.7;

/// The sides of the box along the axes that the `positions` fill, if they fill one.
pub(in crate::sources) fn filled_box(
    positions: impl Iterator<Item = Vector3<f64>> + Clone,
) -> Option<Vector3<f64>> {
    let low = positions.clone().reduce(|a, b| a.inf(&b))?;
    let sides = positions.clone().fold(low, |a, b| a.sup(&b)) - low;
    let (mut corners, mut count) = ([0.0; 8], 0.0);
    for position in positions {
        let place = (position - low).component_div(&sides).add_scalar(-0.5);
        let corner = place.iter().fold(0, |corner, &part| 2 * corner + usize::from(part > 0.0));
        corners[corner] += f64::from(place.norm() > 0.55);
        count += 1.0;
    }
    corners.iter().all(|&held| held > CORNER * count).then_some(sides)
}

/// Gives the `smooth` light of gas and dark matter the colour and brightness of its density.
pub(super) fn light_up(smooth: &mut [Colour], moment: &Moment) {
    let (species, sizes) = (moment.bodies.species(), moment.sizes());
    let diffuse =
        (0..smooth.len()).filter(|&it| matches!(species[it], Species::Gas | Species::Halo));
    let typical = quantile(&mut Vec::from_iter(diffuse.clone().map(|index| sizes[index])), 0.5);
    let [thinnest, densest] = DENSITIES;
    for index in diffuse {
        let density = (typical / sizes[index]).powi(3).max(thinnest).min(densest);
        let hue = Ramp::WEB.at((densest / density).log(densest / thinnest));
        smooth[index] =
            hue * (smooth[index].luminance() / hue.luminance() * density.powf(CONTRAST) as f32);
    }
}
