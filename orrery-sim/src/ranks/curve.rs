//! Space, cut into boxes that lie along a Hilbert curve and are small where a sample is dense.

use rayon::prelude::*;

use super::lattice::cube_about_origin;
use crate::{Vec3Span, Vector3};

/// The most points of the sample in a box.
const FULLEST: usize = 8;
/// How often a box is halved before its points are taken to coincide.
const DEEPEST: usize = 100;
/// How many points a thread takes at a time.
const CHUNK: usize = 8192;

/// An octree, whose leaves are the bins.
pub(super) struct Curve {
    nodes: Vec<Node>,
    pub bins: usize,
}

#[derive(Clone, Copy)]
struct Node {
    centre: Vector3<f64>,
    /// Half the length of an edge.
    half: f64,
    parent: u32,
    /// The first of its eight children, or 0.
    children: u32,
    /// A leaf's place along the curve.
    bin: u32,
}

impl Node {
    /// The child that has a bit for each axis on which `point` lies beyond the centre.
    #[inline]
    fn octant(&self, point: Vector3<f64>) -> usize {
        (0..3).map(|axis| usize::from(point[axis] > self.centre[axis]) << axis).sum()
    }
}

/// How the curve lies in a box: the corner at which it enters, and the axis along which it leaves
/// from there (Hamilton 2006, *Compact Hilbert indices*).
#[derive(Clone, Copy, Default)]
struct Pose {
    corner: usize,
    axis: u32,
}

impl Pose {
    /// The octant that the curve visits at this `turn`, and how it lies in that.
    fn child(self, turn: usize) -> (usize, Self) {
        let gray = |number: usize| number ^ number >> 1;
        let by = (self.axis + 1) % 3;
        let place = |bits: usize| (bits << by | bits >> (3 - by)) & 7 ^ self.corner;
        let before = turn.saturating_sub(1);
        let bend = if turn.is_multiple_of(2) { before } else { turn }.trailing_ones();
        (place(gray(turn)), Self { corner: place(gray(before & !1)), axis: (by + bend) % 3 })
    }
}

impl Curve {
    pub fn through(sample: &mut [Vector3<f64>]) -> Self {
        let reach = sample.iter().map(Vector3::amax).fold(f64::MIN_POSITIVE, f64::max);
        let (centre, half) = cube_about_origin(reach);
        let root = Node { centre, half, parent: 0, children: 0, bin: 0 };
        let mut curve = Self { nodes: vec![root], bins: 0 };
        curve.divide(0, Pose::default(), sample, 0);
        curve
    }

    fn divide(&mut self, own: usize, pose: Pose, sample: &mut [Vector3<f64>], depth: usize) {
        let (node, children) = (self.nodes[own], self.nodes.len());
        if sample.len() <= FULLEST || depth == DEEPEST {
            self.nodes[own].bin = self.bins as u32;
            self.bins += 1;
            return;
        }
        self.nodes[own].children = children as u32;
        self.nodes.extend((0..8).map(|octant| {
            let half = node.half / 2.0;
            let offset = Vector3::from_fn(|axis, _| [-half, half][octant >> axis & 1]);
            Node { centre: node.centre + offset, half, parent: own as u32, ..node }
        }));
        sample.sort_unstable_by_key(|&point| node.octant(point));
        let ends: [usize; 9] =
            std::array::from_fn(|octant| sample.partition_point(|&at| node.octant(at) < octant));
        for (octant, pose) in (0..8).map(|turn| pose.child(turn)) {
            let inside = &mut sample[ends[octant]..ends[octant + 1]];
            self.divide(children + octant, pose, inside, depth + 1);
        }
    }

    /// The bin of each of the `points`. It is quickest where each is near the one before.
    pub fn bins_of(&self, points: Vec3Span<'_>) -> Vec<u32> {
        let mut bins = vec![0; points.len()];
        bins.par_chunks_mut(CHUNK).zip(points.par_chunks(CHUNK)).for_each(|(bins, points)| {
            let mut own = 0;
            for (bin, point) in bins.iter_mut().zip(points.iter()) {
                while own != 0 && (point - self.nodes[own].centre).amax() >= self.nodes[own].half {
                    own = self.nodes[own].parent as usize;
                }
                while let node @ Node { children: 1.., .. } = &self.nodes[own] {
                    own = node.children as usize + node.octant(point);
                }
                *bin = self.nodes[own].bin;
            }
        });
        bins
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec3Array;

    #[test]
    fn each_bin_shares_a_face_with_the_next_and_holds_its_points() {
        let spiral = |i| Vector3::new(f64::sin(i), f64::cos(1.7 * i), 0.3 * f64::sin(2.9 * i)) * i;
        let mut sample = Vec::from_iter((0..3000).map(f64::from).map(spiral));
        let (points, curve) = (Vec3Array::from_iter(sample.clone()), Curve::through(&mut sample));
        let mut leaves = Vec::from_iter(curve.nodes.iter().filter(|node| node.children == 0));
        leaves.sort_by_key(|leaf| leaf.bin);
        assert!(leaves.len() == curve.bins && curve.bins > 3000 / FULLEST);
        for [one, next] in leaves.array_windows::<2>() {
            let gaps = (one.centre - next.centre).abs() / (one.half + next.half);
            let touching = gaps.iter().filter(|&&gap| gap > 1.0 - 1e-9).count();
            assert!(gaps.max() < 1.0 + 1e-9 && touching == 1, "after bin {}", one.bin);
        }
        for (point, bin) in points.span().iter().zip(curve.bins_of(points.span())) {
            let Node { centre, half, .. } = leaves[bin as usize];
            assert!((point - centre).amax() <= half * (1.0 + 1e-9));
        }
    }
}
