//! Finds the direction and the frame that show a cloud of bodies best.

use nalgebra::{Matrix3, Vector3};
use orrery_core::Vec3Array;

use super::peak::peak_weights;
use crate::{
    Camera,
    sources::{light::filled_box, median_point, neighbour_sizes, quantile, smoothstep},
};

/// The share of a crowd that may lie beyond each edge of the frame, before the margin is added.
const OUTSKIRTS: f64 = 0.015;
/// The frame's size over that of what it must hold.
const MARGIN: f64 = 1.32;
/// The least to which a gliding camera may let that fall.
const LEAST_MARGIN: f64 = 1.25;
/// The least room beyond each edge, in the size of a typical body's light, which for few bodies is large.
const SPILL: f64 = 3.0;
/// A body has escaped if it is this many times further from the middle than three quarters of them.
const ESCAPED: f64 = 12.0;

/// The least difference in two axes' shares of the second moment that makes one of them the longer.
const DISTINCT: f64 = 0.1;
/// A cloud that is lopsided by less than this share of its size is centred on its middle.
const LOPSIDED: f64 = 0.03;
/// How many times more a frame on the densest place must show than one on the bulk, to be chosen.
const CLEARLY_FULLER: f64 = 1.5;

/// Positions to be framed, without the escapers.
pub(super) struct Cloud {
    middle: Vector3<f64>,
    /// From the middle.
    offsets: Vec<Vector3<f64>>,
    /// The share that may be left beyond each edge.
    outskirts: f64,
    /// The least room beyond each edge.
    spill: f64,
}

impl Cloud {
    /// A cloud of which every member must be seen.
    pub fn of_individuals(positions: Vec<Vector3<f64>>) -> Self {
        let middle = median_point(positions.iter().copied());
        let mut offsets: Vec<_> = positions.into_iter().map(|position| position - middle).collect();
        let mut distances: Vec<f64> =
            offsets.iter().map(Vector3::norm).filter(|&r| r > 0.0).collect();
        let reach = ESCAPED * quantile(&mut distances, 0.75);
        offsets.retain(|offset| offset.norm() <= reach);
        Self { middle, offsets, outskirts: 0.0, spill: 0.0 }
    }

    /// A cloud whose thin outskirts may be cut.
    pub fn of_crowd(positions: Vec<Vector3<f64>>) -> Self {
        let mut sizes = neighbour_sizes(Vec3Array::from_iter(positions.iter().copied()).span());
        let spill = SPILL * quantile(&mut sizes, 0.5);
        Self { outskirts: OUTSKIRTS, spill, ..Self::of_individuals(positions) }
    }

    /// The second moments of the directions from the mean, which no outlier can sway. The trace is 1.
    fn shape(&self) -> Matrix3<f64> {
        // Whatever clumps a box holds, it is seen squarely.
        if let Some(sides) = filled_box(self.offsets.iter().copied()) {
            return Matrix3::from_diagonal(&sides.normalize().map(|side| side * side));
        }
        let count = self.offsets.len() as f64;
        let mean = self.offsets.iter().sum::<Vector3<f64>>() / count;
        let mut distances: Vec<f64> =
            self.offsets.iter().map(|offset| (offset - mean).norm()).collect();
        let scale = quantile(&mut distances, 0.9).max(f64::MIN_POSITIVE);
        let moment = |offset: &Vector3<f64>| {
            let arm = ((offset - mean) / scale).cap_magnitude(1.0);
            arm * arm.transpose()
        };
        let sum: Matrix3<f64> = self.offsets.iter().map(moment).sum();
        sum / sum.trace().max(f64::MIN_POSITIVE)
    }

    /// The centre and width at which `camera`, turned as it is, holds the cloud. A centre that the user
    /// has `fixed` is kept.
    pub fn frame(
        &self,
        camera: &Camera,
        aspect: f64,
        fixed: Option<Vector3<f64>>,
    ) -> (Vector3<f64>, f64) {
        let rotation = camera.rotation();
        let edges = |axis: usize| {
            let mut along: Vec<f64> =
                self.offsets.iter().map(|offset| (rotation * offset)[axis]).collect();
            [self.outskirts, 1.0 - self.outskirts].map(|share| quantile(&mut along, share))
        };
        let edges = [0, 1, 2].map(edges);
        let halfway = Vector3::from(edges.map(|[low, high]| {
            let (halfway, slack) = ((low + high) / 2.0, LOPSIDED * (high - low));
            halfway * smoothstep(slack, 2.0 * slack + f64::MIN_POSITIVE, halfway.abs())
        }));
        let aim = fixed.map_or(halfway, |centre| rotation * (centre - self.middle));
        let span = |axis: usize| 2.0 * (aim[axis] - edges[axis][0]).max(edges[axis][1] - aim[axis]);
        let [across, up] = [0, 1].map(span).map(|it| (MARGIN * it).max(it + 2.0 * self.spill));
        let width = across.max(up * aspect);
        // A single point has no size to go by.
        let width = if width > 0.0 { width } else { self.middle.amax().max(1.0) };
        (fixed.unwrap_or(self.middle + rotation.inverse() * halfway), width)
    }

    /// The centre for a `camera` whose width is given. Where that is too narrow for the cloud, as many
    /// bodies are left out on one side as on the other, so that no tail draws it off the bulk. If little is
    /// there, as between two galaxies, it is the densest place.
    pub fn centre_within(&self, camera: &Camera, aspect: f64) -> Vector3<f64> {
        let (rotation, widest) = (camera.rotation(), self.frame(camera, aspect, None).0);
        let mut aim = rotation * (widest - self.middle);
        for (axis, side) in
            [camera.width, camera.width / aspect, camera.width].into_iter().enumerate()
        {
            let mut along = Vec::from_iter(self.offsets.iter().map(|it| (rotation * it)[axis]));
            along.sort_unstable_by(f64::total_cmp);
            let cut = (self.outskirts * along.len() as f64).ceil() as usize;
            let mut ends = along.iter().zip(along.iter().rev()).skip(cut).enumerate();
            if let Some((1.., (low, high))) =
                ends.find(|(_, (low, high))| MARGIN * (*high - *low) <= side)
            {
                aim[axis] = (low + high) / 2.0;
            }
        }
        let bulk = rotation.inverse() * aim;
        let weights = peak_weights(&self.offsets);
        let peak = self.offsets.iter().zip(weights).map(|(offset, weight)| offset * weight).sum();
        let [of_bulk, of_peak] =
            [bulk, peak].map(|centre| self.fullness(&Camera { centre, ..*camera }, aspect));
        self.middle + if of_peak > CLEARLY_FULLER * of_bulk { peak } else { bulk }
    }

    /// How many of the offsets `camera` shows. Those near an edge count for less.
    fn fullness(&self, camera: &Camera, aspect: f64) -> f64 {
        let inside = |along: f64| smoothstep(0.5, 0.3, along.abs());
        let places = self.offsets.iter().copied().filter_map(camera.projector());
        places.map(|place| inside(place.x) * inside(place.y * aspect)).sum()
    }

    /// The least width at which `camera` holds the cloud when it aims at `centre`, and not at the `best` one.
    pub fn least_width(
        &self,
        camera: &Camera,
        aspect: f64,
        best: Vector3<f64>,
        centre: Vector3<f64>,
    ) -> f64 {
        // A cloud that outruns the camera may, between two sightings, be as far off in any direction.
        let stray = (camera.rotation() * (best - centre)).xy().norm();
        let held = self.frame(camera, aspect, Some(centre)).1 / MARGIN;
        LEAST_MARGIN * held.max(2.0 * stray * aspect.max(1.0))
    }
}

/// Turns `camera` to look through the clouds' thinnest direction, with their longest along the
/// picture's longer side. Where no direction stands out, it looks down z with x along that side.
pub(super) fn face(camera: Camera, clouds: &[Cloud], aspect: f64) -> Camera {
    let shape = clouds.iter().map(Cloud::shape).sum::<Matrix3<f64>>() / clouds.len() as f64;
    let Some(axes) = shape.try_symmetric_eigen(1e-12, 100) else { return camera };
    // Of the axes with about the extreme moment, the direction that is nearest to a usual one.
    let nearest = |extreme: f64, usual: [Vector3<f64>; 3]| {
        let moments = axes.eigenvalues.map(|moment| f64::from((moment - extreme).abs() < DISTINCT));
        let projection =
            axes.eigenvectors * Matrix3::from_diagonal(&moments) * axes.eigenvectors.transpose();
        usual
            .into_iter()
            .find_map(|axis| (projection * axis).try_normalize(0.1))
            .unwrap_or(usual[0])
    };
    let [x, y, z] = [Vector3::x(), Vector3::y(), Vector3::z()];
    let eye = nearest(axes.eigenvalues.min(), [z, -y, x]);
    let longest = nearest(axes.eigenvalues.max(), [x, y, z]);
    camera.facing(eye, if aspect >= 1.0 { longest } else { longest.cross(&eye) })
}
