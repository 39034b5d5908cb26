//! Steadies the camera through a film.

use nalgebra::{Vector3, Vector4};

/// How long the camera takes to respond, as a share of the film.
const INERTIA: f64 = 0.1;
/// How many times the path is widened by what it still lacks.
const WIDENINGS: usize = 12;

/// A smooth path through the frames that suit single snapshots.
pub(super) struct Track {
    /// The share of the film at which each frame is, and its centre and the logarithm of its width.
    frames: Vec<(f64, Vector4<f64>)>,
}

impl Track {
    /// There must be at least one frame.
    pub fn new(frames: impl Iterator<Item = (f64, (Vector3<f64>, f64))>) -> Self {
        Self { frames: frames.map(|(at, (centre, width))| (at, centre.push(width.ln()))).collect() }
    }

    /// Draws back, as smoothly as ever, until the path has about the width that each frame `needs`.
    pub fn widen_to(&mut self, needs: &[f64]) {
        for _ in 0..WIDENINGS {
            let widths = Vec::from_iter(self.frames.iter().map(|frame| self.at(frame.0).1));
            for ((_, frame), (need, width)) in self.frames.iter_mut().zip(needs.iter().zip(widths))
            {
                frame.w += (need / width).ln().max(0.0);
            }
        }
    }

    /// The centre and width at a share of the film, from a straight line fitted to the frames nearby.
    /// Unlike their mean, that does not lag behind a steady drift at either end.
    pub fn at(&self, share: f64) -> (Vector3<f64>, f64) {
        let widest_gap =
            self.frames.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(0.0, f64::max);
        let reach = INERTIA.max(widest_gap / 2.0);
        let origin = self.frames[0].1;
        let (mut moments, mut sums) = (Vector3::zeros(), [Vector4::zeros(); 2]);
        for (at, frame) in &self.frames {
            let lag = (at - share) / reach;
            let weight = (-0.5 * lag * lag).exp();
            moments += Vector3::new(1.0, lag, lag * lag) * weight;
            sums[0] += (frame - origin) * weight;
            sums[1] += (frame - origin) * (weight * lag);
        }
        // With one frame the line has no slope, which this small term settles.
        let (count, first, second) = (moments.x, moments.y, moments.z + 1e-9 * moments.x);
        let fitted =
            origin + (sums[0] * second - sums[1] * first) / (count * second - first * first);
        (fitted.xyz(), fitted.w.exp())
    }
}
