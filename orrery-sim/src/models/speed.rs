//! Speeds drawn exactly from an isotropic distribution function.

use rand::{Rng, RngExt};

use super::Profile;

/// Enough halvings of the escape speed to reach the slow bodies deep in a cusp.
const BANDS: usize = 16;

/// Draws a speed v, with probability proportional to v² f(E), where the potential is `depth` deep.
///
/// This is rejection sampling. As f falls with speed, its value at the slow end of a band of speeds
/// bounds it over that band; bands an octave wide keep the bound tight even where f diverges.
pub(super) fn draw(profile: &impl Profile, depth: f64, random: &mut impl Rng) -> f64 {
    let f = |speed: f64| profile.distribution((depth - 0.5 * speed * speed).max(0.0));
    let mut fast = (2.0 * depth).sqrt();
    let mut total = 0.0;
    let bands: [Band; BANDS] = std::array::from_fn(|band| {
        let slow = if band + 1 < BANDS { 0.5 * fast } else { 0.0 };
        let (ceiling, span) = (f(slow), fast.powi(3) - slow.powi(3));
        total += ceiling * span;
        fast = slow;
        Band { slow_cubed: slow.powi(3), span, ceiling, weight_so_far: total }
    });
    loop {
        let [which, where_in, height] = random.random::<[f64; 3]>();
        let band = &bands[bands.partition_point(|band| band.weight_so_far < which * total)];
        let speed = (band.slow_cubed + where_in * band.span).cbrt();
        if height * band.ceiling <= f(speed) {
            return speed;
        }
    }
}

/// A shell of velocity space, measured in cubes of speed, and the largest f within it.
struct Band {
    slow_cubed: f64,
    span: f64,
    ceiling: f64,
    weight_so_far: f64,
}
