//! A picture of the weight for each unit of area, smoothed more where the points are fewer.

use rayon::prelude::*;

use super::{
    mark::{Colour, Image},
    panel::{FRAME, View},
};

/// The picture's width and height: three pixels to two of the frame.
const SIZE: [usize; 2] = [FRAME[0] as usize * 3 / 2, FRAME[1] as usize * 3 / 2];
/// The standard deviations of the blurs, in pixels.
const BLURS: [f64; 7] = [0.7, 1.2, 2.0, 3.2, 5.0, 8.0, 12.0];
/// The points that a blur should cover.
const NEIGHBOURS: f64 = 48.0;
/// Up to this many points are drawn as stars, all with one small blur.
const COUNTABLE: usize = 4096;
const STAR_BLUR: f64 = 1.3;
/// The foot of the ramp, as a share of the density at nearly the loneliest point.
const FAINT: f64 = 0.15;
const WIDEST_RANGE: f64 = 1e6;

/// From the faintest to the brightest, rising evenly in lightness.
const RAMP: [Colour; 7] = [
    [7, 8, 20],
    [32, 28, 86],
    [94, 44, 132],
    [172, 62, 124],
    [234, 110, 88],
    [252, 186, 104],
    [255, 250, 224],
];

pub struct Map {
    pub(super) image: Image,
    /// The values at the ends of the ramp.
    pub(super) range: [f64; 2],
    pub(super) unit: String,
}

impl Map {
    /// The map of weighted `points` within `view`. The `unit` is that of a weight over an area. If they
    /// leave no empty space, the ramp begins at their own faintest.
    pub fn of(
        points: impl Iterator<Item = ([f64; 2], f64)>,
        view: View,
        unit: String,
        fill_it: bool,
    ) -> Self {
        let [[left, right], [_, top]] = view.ranges(FRAME);
        let side = (right - left) / SIZE[0] as f64;
        let mut counts = vec![0.0; SIZE[0] * SIZE[1]];
        let (mut weights, mut count) = (counts.clone(), 0);
        for ([x, y], weight) in points {
            let (column, row) = ((x - left) / side, (top - y) / side);
            if (0.0..SIZE[0] as f64).contains(&column) && (0.0..SIZE[1] as f64).contains(&row) {
                let pixel = row as usize * SIZE[0] + column as usize;
                counts[pixel] += 1.0;
                weights[pixel] += weight / (side * side);
                count += 1;
            }
        }
        let density = if count <= COUNTABLE {
            blurred(&weights, STAR_BLUR)
        } else {
            adaptive(weights, &counts)
        };
        let lit = density.iter().zip(&counts).filter(|&(&value, &count)| value * count > 0.0);
        let mut lit = Vec::from_iter(lit.map(|(&value, _)| value));
        lit.sort_by(f64::total_cmp);
        let high = one_digit(*lit.last().unwrap_or(&1.0));
        let faint = if fill_it { 0.7 } else { FAINT } * lit.get(lit.len() / 100).unwrap_or(&1.0);
        let low = one_digit(faint.max(high / WIDEST_RANGE).min(0.5 * high));
        let pixels = density.iter().map(|value| shade((value / low).ln() / (high / low).ln()));
        let image = Image { size: SIZE.map(|side| side as u32), pixels: pixels.collect() };
        Self { image, range: [low, high], unit }
    }

    /// The ramp, from left to right.
    pub(super) fn ramp() -> Image {
        Image { size: [128, 1], pixels: (0..128).map(|i| shade(f64::from(i) / 127.0)).collect() }
    }
}

/// Spreads each pixel's weight by the least blur that covers enough points there.
fn adaptive(mut weights: Vec<f64>, counts: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; weights.len()];
    for blur in BLURS {
        let (area, is_last) =
            (4.0 * std::f64::consts::PI * blur * blur, Some(&blur) == BLURS.last());
        let taken = weights.iter_mut().zip(blurred(counts, blur)).map(|(weight, count)| {
            if is_last || count * area >= NEIGHBOURS { std::mem::take(weight) } else { 0.0 }
        });
        sum.iter_mut()
            .zip(blurred(&Vec::from_iter(taken), blur))
            .for_each(|(sum, part)| *sum += part);
    }
    sum
}

/// `grid` under a Gaussian blur. Near an edge, the part of the kernel that is inside counts for all.
fn blurred(grid: &[f64], deviation: f64) -> Vec<f64> {
    let reach = (3.5 * deviation) as usize;
    let gaussian = |i: usize| (-0.5 * ((i as f64 - reach as f64) / deviation).powi(2)).exp();
    let kernel = Vec::from_iter((0..=2 * reach).map(gaussian));
    // Each pass blurs along the rows and transposes.
    let pass = |grid: &[f64], width: usize| -> Vec<f64> {
        let columns = (0..width).into_par_iter().flat_map_iter(|column| {
            let span = column.saturating_sub(reach)..(column + reach + 1).min(width);
            let kernel = &kernel[span.start + reach - column..][..span.len()];
            let total: f64 = kernel.iter().sum();
            grid.chunks(width).map(move |row| {
                row[span.clone()].iter().zip(kernel).map(|(value, k)| value * k).sum::<f64>()
                    / total
            })
        });
        columns.collect()
    };
    pass(&pass(grid, SIZE[0]), SIZE[1])
}

fn shade(share: f64) -> Colour {
    let place = if share > 0.0 { share.min(1.0) * (RAMP.len() - 1) as f64 } else { 0.0 };
    let (below, above) = (RAMP[place as usize], RAMP[place.ceil() as usize]);
    let mixed = |i: usize| {
        f64::from(below[i]) + (f64::from(above[i]) - f64::from(below[i])) * place.fract()
    };
    [0, 1, 2].map(|i| mixed(i).round() as u8)
}

fn one_digit(value: f64) -> f64 {
    format!("{value:.0e}").parse().unwrap_or(value)
}
