//! Where a point falls and what it adds there. `shaders/shading.glsl` has the same, with the reasons.

use super::Plane;
use crate::{
    renderer::deposit::{LEAST_VARIANCE, NEAR, Shading, THINNEST_DUST, TRACE_OF_DUST, View},
    smoothstep,
};

/// How many points are seen at a time.
pub(super) const RUN: usize = 256;

pub(super) struct Shader<'a> {
    pub shading: &'a Shading<'a, Plane>,
    pub view: View,
    pub top_level: i32,
}

/// Points as the camera sees them, with an array for each property so that loops use vectors.
pub(super) struct Spots {
    pub pixel: [[f32; RUN]; 2],
    pub light: [[f32; RUN]; 3],
    pub level: [i32; RUN],
    pub broad_share: [f32; RUN],
}

impl Shader<'_> {
    /// Takes up to [`RUN`] points.
    #[inline(always)]
    pub fn see(&self, [x, y, z, size, lights @ ..]: [&[f32]; 7]) -> Spots {
        let View { rotation, shift, scale, inverse_distance, seeing, picture, .. } = self.view;
        let (width, middle) =
            (picture.width as f32, picture.sides().map(|side| (side % 2) as f32 / 2.0));
        let (blur, top) = ((seeing * seeing).max(LEAST_VARIANCE), power_of_two(2 * self.top_level));
        let zeros = [0.0; RUN];
        let mut spots =
            Spots { pixel: [zeros; 2], light: [zeros; 3], level: [0; RUN], broad_share: zeros };
        let (mut flux, mut near) = (zeros, zeros);
        let count = x.len().min(RUN);
        let (y, z, size) = (&y[..count], &z[..count], &size[..count]);
        for i in 0..count {
            let along = |axis| {
                rotation[(axis, 0)] * x[i]
                    + rotation[(axis, 1)] * y[i]
                    + rotation[(axis, 2)] * z[i]
                    + shift[axis]
            };
            let depth = 1.0 - along(2) * inverse_distance;
            let zoom = depth.max(NEAR).recip();
            let size = (size[i] * scale * zoom * width).min(1e18);
            let growth = (1.2 * (size * size + blur) + 0.4).max(1.0);
            let shrink = (top / growth).min(1.0);
            let growth = growth * shrink;
            let level = (((growth.to_bits() >> 23) as i32 - 127) >> 1).min(self.top_level - 1);
            for (axis, pixels) in spots.pixel.iter_mut().enumerate() {
                pixels[i] = along(axis) * (zoom * width) * shrink.sqrt() + middle[axis];
            }
            spots.level[i] = level;
            spots.broad_share[i] = ((growth * power_of_two(-2 * level) - 1.0) / 3.0).min(1.0);
            flux[i] = zoom * zoom * smoothstep(NEAR, 4.0 * NEAR, depth) * shrink;
            near[i] = 0.5 + 0.5 * along(2) / (1.0 + along(2).abs());
        }
        if let Shading::Slice { slices: [nearer, slice, further], depths } = *self.shading {
            let to_map = depths.size.width as f32 / width;
            // Fetching has a loop to itself, which leaves the next one free to use vectors.
            let mut sums = [[0.0; 4]; RUN];
            for (i, sum) in sums[..count].iter_mut().enumerate() {
                let place = [0, 1].map(|axis| (spots.pixel[axis][i] - middle[axis]) * to_map);
                *sum = depths.about_middle(place);
            }
            for i in 0..count {
                let [dust, first, second] =
                    [0, 1, 2].map(|power| sums[i][power] + TRACE_OF_DUST[power]);
                let mean = first / dust;
                let spread = (second / dust - mean * mean).max(THINNEST_DUST).sqrt();
                let ahead = smoothstep(-2.0, 2.0, (mean - near[i]) / spread);
                let side = |other: f32| (ahead - other) / (slice - other);
                flux[i] *= side(nearer).min(side(further)).max(0.0);
            }
        }
        for (seen, given) in spots.light.iter_mut().zip(lights) {
            seen.iter_mut()
                .zip(given)
                .zip(&flux)
                .for_each(|((seen, given), flux)| *seen = given * flux);
            if matches!(self.shading, Shading::Depths) {
                flux.iter_mut().zip(&near).for_each(|(flux, near)| *flux *= near);
            }
        }
        spots
    }
}

impl Plane {
    /// Interpolates as a texture does, at a place given from the middle.
    #[inline(always)]
    fn about_middle(&self, place: [f32; 2]) -> [f32; 4] {
        let axis = |place: f32, side: u32| {
            let last = side as f32 - 1.0;
            let place = (place + 0.5 * last).max(0.0).min(last);
            (
                place as u32 as usize,
                (place as u32 + 1).min(side - 1) as usize,
                place - place.floor(),
            )
        };
        let (left, right, across) = axis(place[0], self.size.width);
        let (low, high, up) = axis(place[1], self.size.height);
        let mix =
            |a: [f32; 4], b: [f32; 4], share| std::array::from_fn(|c| a[c] + share * (b[c] - a[c]));
        let at = |x, y| self.pixels[x + y * self.size.width as usize];
        mix(
            mix(at(left, low), at(right, low), across),
            mix(at(left, high), at(right, high), across),
            up,
        )
    }
}

#[inline(always)]
pub(super) fn weights(place: f32) -> [f32; 3] {
    [0.5 * (1.0 - place) * (1.0 - place), 0.5 + place * (1.0 - place), 0.5 * place * place]
}

#[inline(always)]
pub(super) fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) << 23) as u32)
}
