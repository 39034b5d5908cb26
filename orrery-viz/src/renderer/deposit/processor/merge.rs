//! Merges the levels from the coarsest down, as `gather.glsl` and `blur.glsl` do.

use rayon::prelude::*;

use super::{Plane, bands::Bands};
use crate::renderer::{
    deposit::{Output, levels::Level},
    gl::Blend,
};

/// How many rows a thread merges at a time.
const STRIP: usize = 32;

pub(super) fn merge<const C: usize>(bands: &Bands<C>, levels: &[Level], output: Output<'_, Plane>) {
    let mut coarser = Vec::new();
    for number in (1..levels.len()).rev() {
        let merger = Merger { bands, levels, number, coarser: &coarser };
        let [width, height] = inner(&levels[number]);
        let mut merged = vec![0.0; C * width * height];
        merger
            .fill(&mut merged, C * width, |_, sums, row| row.copy_from_slice(sums.as_flattened()));
        coarser = merged;
    }
    let Output { plane, blend, weight, veil } = output;
    let (merger, width) =
        (Merger { bands, levels, number: 0, coarser: &coarser }, plane.size.width as usize);
    merger.fill(&mut plane.pixels, width, |y, sums, row| {
        if blend == Blend::Replace {
            row.fill([0.0; 4]);
        }
        for (x, (pixel, sum)) in row.iter_mut().zip(sums).enumerate() {
            let mut light = [0, 1, 2].map(|channel| sum[channel % C] * weight);
            if let Some((dust, extinction)) = veil {
                let column = dust.pixels[y * width + x][0];
                if column > 0.0 {
                    light =
                        [0, 1, 2].map(|c| light[c] * (-(column * extinction[c]).min(80.0)).exp());
                }
            }
            *pixel = [pixel[0] + light[0], pixel[1] + light[1], pixel[2] + light[2], 0.0];
        }
    });
}

/// The blur leaves a level a pixel smaller on every side.
fn inner(level: &Level) -> [usize; 2] {
    level.size.sides().map(|side| side as usize - 2)
}

struct Merger<'a, const C: usize> {
    bands: &'a Bands<C>,
    levels: &'a [Level],
    number: usize,
    /// The next level, merged.
    coarser: &'a [f32],
}

impl<const C: usize> Merger<'_, C> {
    /// Gives `write` each row's number, its merged sums and its `length` places in `output`.
    fn fill<T: Send>(
        &self,
        output: &mut [T],
        length: usize,
        write: impl Fn(usize, &[[f32; C]], &mut [T]) + Sync,
    ) {
        output.par_chunks_mut(STRIP * length).enumerate().for_each(|(strip, output)| {
            let mut gathered = [0, 1, 2].map(|_| Vec::new());
            let mut scratch = [Vec::new(), Vec::new()];
            for y in 0..output.len() / length + 2 {
                gathered.rotate_left(1);
                self.gather(strip * STRIP + y, &mut gathered[2], &mut scratch[0]);
                let Some(y) = y.checked_sub(2) else { continue };
                let ([low, middle, high], [column, blurred]) = (&gathered, &mut scratch);
                blur([low, middle, high], column);
                blur([column, &column[C..], &column[2 * C..]], blurred);
                write(
                    strip * STRIP + y,
                    blurred.as_chunks().0,
                    &mut output[y * length..][..length],
                );
            }
        });
    }

    /// A row of this level's own sums, with the interpolated sums of all coarser ones.
    fn gather(&self, y: usize, row: &mut Vec<f32>, mixed: &mut Vec<f32>) {
        let level = &self.levels[self.number];
        let length = C * level.size.width as usize;
        row.clear();
        if let Some(coarser) = self.levels.get(self.number + 1) {
            // Counted from the first pixel that lies between two of the coarser level's inner ones.
            let [left, bottom] =
                [0, 1].map(|axis| (level.corner[axis] - 2 * coarser.corner[axis] - 3) as usize);
            let (stride, y) = (C * inner(coarser)[0], y + bottom);
            let coarse_row = |y: usize| &self.coarser[y * stride..][..stride];
            let (near, far) = (coarse_row(y / 2 + y % 2), coarse_row(y / 2 + 1 - y % 2));
            mixed.clear();
            mixed.extend(near.iter().zip(far).map(|(near, far)| (3.0 * near + far) / 64.0));
            row.resize(2 * (stride - C), 0.0);
            let pairs = row.as_chunks_mut::<C>().0.as_chunks_mut::<2>().0;
            for (pair, [a, b]) in pairs.iter_mut().zip(mixed.as_chunks::<C>().0.array_windows()) {
                *pair = [(a, b), (b, a)]
                    .map(|(near, far)| std::array::from_fn(|c| 3.0 * near[c] + far[c]));
            }
            row.drain(..C * left);
        }
        row.resize(length, 0.0);
        for own in self.bands.row(self.number, y) {
            row.iter_mut().zip(own.as_flattened()).for_each(|(sum, own)| *sum += own);
        }
    }
}

fn blur([before, middle, after]: [&[f32]; 3], blurred: &mut Vec<f32>) {
    blurred.clear();
    blurred
        .extend(before.iter().zip(middle).zip(after).map(|((a, b), c)| 0.125 * (a + c) + 0.75 * b));
}
