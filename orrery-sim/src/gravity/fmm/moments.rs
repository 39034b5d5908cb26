//! The upward pass: each cell's centre, size and multipoles.
//!
//! Multipoles are stored for the degrees below the order, each divided by the power of the cell's
//! radius that leaves it a mass. So they fit `f32` whatever the cell's size.

use fearless_simd::{Level, prelude::*};
use orrery_core::Vector3;

use super::{
    super::{
        Kernel,
        points::{PointArrays, Points, Selection},
        survey::{Interval, SMALLEST_LENGTH, Scaling},
    },
    expansion::{multiply, powers, scale},
    tree::{Cell, POINTS_A_TASK, Tree},
};
use crate::simd::{Lanes, Real, lanes, lanes_from, norm_squared, splat, with_simd};

/// The most points in a cell whose size is found from the points. Larger cells get a bound from their
/// children, which is looser, but they take part in few interactions.
const MEASURED: usize = 512;

/// Fills in the `cells` of a tree of sources, and their `multipoles`. The `points` are in its order.
pub fn measure_sources<T: Real, const P: usize, const LEN: usize>(
    level: Level,
    kernel: Kernel,
    points: Points<'_>,
    cells: &mut [Cell],
    multipoles: &mut [T],
) {
    let pass = Pass { points, first: 0, kernel, weighted: true };
    upward(cells, multipoles, &|cells, multipoles: &mut [T], count| {
        with_simd!(level, simd => for own in (0..count).rev() {
            pass.measure::<T, _, P>(simd, &mut cells[own..]);
            pass.expand::<T, _, P, LEN>(simd, &cells[own..], &mut multipoles[own * P * P..]);
            cells[own].effective_radius = effective_radius::<T, P>(&cells[own], &multipoles[own * P * P..]);
        })
    });
}

/// Fills in the cells of a `tree` of `targets`, in which every point counts the same.
pub fn measure_targets<T: Real>(
    level: Level,
    kernel: Kernel,
    targets: Selection<'_>,
    scaling: Scaling,
    Tree { cells, order }: &mut Tree,
) {
    upward(cells, &mut [(); 0], &|cells, _, count| {
        // Targets are not kept in order, to save memory, so each task fetches its own.
        let (first, mut points) = (cells[0].start as usize, PointArrays::default());
        if cells[0].len() < POINTS_A_TASK {
            let index = |i| targets.index(order.point(first + i));
            points.gather(targets.points, scaling, cells[0].len(), index);
        }
        let pass = Pass { points: points.points(), first, kernel, weighted: false };
        with_simd!(level, simd => for own in (0..count).rev() {
            pass.measure::<T, _, 2>(simd, &mut cells[own..]);
        })
    });
}

/// Calls `visit(cells, extras, count)` to fill in the first `count` cells of a subtree, last first,
/// once the others are done. Each cell has the same number of `extras`.
fn upward<E: Send>(
    cells: &mut [Cell],
    extras: &mut [E],
    visit: &(impl Fn(&mut [Cell], &mut [E], usize) + Sync),
) {
    if cells[0].len() < POINTS_A_TASK {
        return visit(cells, extras, cells.len());
    }
    let (each, second) = (extras.len() / cells.len(), cells[0].second_child as usize);
    let (low, high) = cells.split_at_mut(second);
    let (low_extras, high_extras) = extras.split_at_mut(second * each);
    rayon::join(
        || upward(&mut low[1..], &mut low_extras[each..], visit),
        || upward(high, high_extras, visit),
    );
    visit(cells, extras, 1);
}

#[derive(Clone, Copy)]
struct Pass<'a> {
    points: Points<'a>,
    /// The place in the tree of the first of the points.
    first: usize,
    kernel: Kernel,
    weighted: bool,
}

impl Pass<'_> {
    /// Fills in the first of the `cells`, whose descendants follow it.
    #[inline(always)]
    fn measure<T: Real, S: Simd, const P: usize>(&self, simd: S, cells: &mut [Cell]) {
        let mut cell = cells[0];
        let mut size = if cell.is_leaf() {
            self.weigh(&mut cell)
        } else {
            let (a, b) = (&cells[1], &cells[cell.second_child as usize]);
            join::<P>(&mut cell, a, b)
        };
        if cell.len() <= MEASURED {
            size = self.extent::<T, S, P>(simd, &cell, size.radius);
        }
        cell.radius = (size.radius * (1.0 + 1e-6) + SMALLEST_LENGTH) as f32;
        cell.spread = cell.radius * size.moment.powf(1.0 / P as f32);
        cells[0] = cell;
    }

    /// Finds a leaf's mass, centre and softenings, and its size to within a small factor.
    #[inline(always)]
    fn weigh(&self, cell: &mut Cell) -> Size {
        let own = cell.start as usize - self.first..cell.end as usize - self.first;
        let positions = self.points.positions.slice(own.clone());
        let (first, mut moment, mut distances) = (positions.at(0), Vector3::zeros(), 0.0);
        let mut softenings = Interval::EMPTY;
        let properties = self.points.masses[own.clone()].iter().zip(&self.points.softenings[own]);
        for (position, (&mass, &softening)) in positions.iter().zip(properties) {
            let weight = if self.weighted { mass } else { 1.0 };
            cell.mass += weight;
            moment += (position - first) * weight;
            distances += (position - first).norm_squared();
            softenings.include(softening);
        }
        cell.centre = first + moment / cell.mass;
        cell.reach = [softenings.low, softenings.high].map(|e| (e * self.kernel.reach()) as f32);
        Size { radius: distances.sqrt() + SMALLEST_LENGTH, moment: 1.0 }
    }

    /// A cell's size from its points, given its radius `roughly`.
    #[inline(always)]
    fn extent<T: Real, S: Simd, const P: usize>(&self, simd: S, cell: &Cell, roughly: f64) -> Size {
        let (mut greatest, mut sum) = (splat::<T, S>(simd, 1e-12), splat::<T, S>(simd, 0.0));
        for start in cell.points().step_by(Lanes::<T, S>::LEN) {
            let (offset, mut term) = self.load::<T, S>(simd, cell, start, 1.0 / roughly);
            let square = norm_squared(offset);
            greatest = greatest.max(square);
            for _ in 0..P / 2 {
                term *= square;
            }
            sum += term;
        }
        let greatest = greatest.reduce_max().widen();
        let moment = sum.reduce_sum().widen() / (cell.mass * greatest.powi(P as i32 / 2));
        Size { radius: roughly * greatest.sqrt(), moment: (moment as f32).max(f32::MIN_POSITIVE) }
    }

    /// The vector from each point to the cell's centre, times `factor`, and the point's mass, for the
    /// points from `start` on. Both are zero in lanes beyond the cell.
    #[inline(always)]
    fn load<T: Real, S: Simd>(
        &self,
        simd: S,
        cell: &Cell,
        start: usize,
        factor: f64,
    ) -> ([Lanes<T, S>; 3], Lanes<T, S>) {
        let zero = splat::<T, S>(simd, 0.0);
        let left = (cell.end as usize - start) as f64;
        let is_inside = lanes::<T, S>(simd, |lane| lane as f64).simd_lt(T::narrow(left));
        let (start, mut offset) = (start - self.first, [zero; 3]);
        for (axis, values) in self.points.positions.components().into_iter().enumerate() {
            let all =
                lanes_from::<T, S>(simd, &values[start..], |x| (cell.centre[axis] - x) * factor);
            offset[axis] = is_inside.select(all, zero);
        }
        (
            offset,
            is_inside.select(lanes_from::<T, S>(simd, &self.points.masses[start..], |m| m), zero),
        )
    }

    /// Finds the multipoles of the first of the `cells`, whose descendants follow it.
    #[inline(always)]
    fn expand<T: Real, S: Simd, const P: usize, const LEN: usize>(
        &self,
        simd: S,
        cells: &[Cell],
        multipoles: &mut [T],
    ) {
        let (cell, zero) = (&cells[0], splat::<T, S>(simd, 0.0));
        let per_radius = 1.0 / f64::from(cell.radius);
        let mut sums = [zero; LEN];
        if cell.is_leaf() {
            for start in cell.points().step_by(Lanes::<T, S>::LEN) {
                let (offset, mass) = self.load::<T, S>(simd, cell, start, per_radius);
                let terms = powers::<T, S, LEN>(simd, offset);
                for term in 0..P * P {
                    sums[term] = terms[term].mul_add(mass, sums[term]);
                }
            }
            for term in 0..P * P {
                multipoles[term] = sums[term].reduce_sum();
            }
        } else {
            // The first lane moves the first child, and every other lane the second.
            let second = cell.second_child as usize;
            let is_first = lanes::<T, S>(simd, |lane| lane as f64).simd_eq(zero);
            let [a, b] = [&cells[1], &cells[second]];
            let both =
                |a: f64, b: f64| is_first.select(splat::<T, S>(simd, a), splat::<T, S>(simd, b));
            let mut children = [zero; LEN];
            for term in 0..P * P {
                children[term] = both(
                    multipoles[P * P + term].widen(),
                    multipoles[second * P * P + term].widen(),
                );
            }
            let shrink = both(f64::from(a.radius) * per_radius, f64::from(b.radius) * per_radius);
            scale::<T, S, LEN>(&mut children, shrink);
            let (from_a, from_b) =
                ((cell.centre - a.centre) * per_radius, (cell.centre - b.centre) * per_radius);
            let shift =
                [both(from_a.x, from_b.x), both(from_a.y, from_b.y), both(from_a.z, from_b.z)];
            sums = multiply::<T, S, P, LEN>(simd, &children, &powers::<T, S, LEN>(simd, shift));
            for term in 0..P * P {
                multipoles[term] = sums[term][0] + sums[term][1];
            }
        }
    }
}

/// The multipoles of a round cell largely cancel, and those of a needle not at all. The quadrupole
/// tells which a cell is.
#[inline(always)]
fn effective_radius<T: Real, const P: usize>(cell: &Cell, multipoles: &[T]) -> f32 {
    let round = 0.13_f32.powf(1.0 / P as f32);
    let term = |index: usize| (multipoles[4 + index].widen() / cell.mass) as f32;
    let (xx, xy, yy, xz, yz) = (2.0 * term(0), term(1), 2.0 * term(2), term(3), term(4));
    // For a single point this is its squared distance.
    let quadrupole = (xx * xx + yy * yy - xx * yy + 3.0 * (xy * xy + xz * xz + yz * yz)).sqrt();
    let of_needle =
        (P as f32 + 1.0).powf(2.0 / P as f32) / 3.0 * (cell.spread / cell.radius).powi(2);
    // More than the bound for a needle, whose neighbours lie along it, so that all their errors add.
    cell.spread * (round + 6.0 * (1.0 - round) * (quadrupole / of_needle).min(1.0).powi(4))
}

/// How far a cell's points lie from its centre.
struct Size {
    radius: f64,
    /// The mean over the mass of the distance, as a share of the radius, to the power of the order.
    moment: f32,
}

/// Finds a cell's mass, centre and softenings from its children, and estimates its size.
#[inline(always)]
fn join<const P: usize>(cell: &mut Cell, a: &Cell, b: &Cell) -> Size {
    cell.mass = a.mass + b.mass;
    cell.centre = a.centre + (b.centre - a.centre) * (b.mass / cell.mass);
    cell.reach = [a.reach[0].min(b.reach[0]), a.reach[1].max(b.reach[1])];
    let distance = |child: &Cell| (child.centre - cell.centre).norm();
    let radius = (distance(a) + f64::from(a.radius)).max(distance(b) + f64::from(b.radius));
    let moment = |child: &Cell| {
        let square = distance(child).powi(2) + f64::from(child.spread).powi(2);
        child.mass / cell.mass * (square / (radius * radius)).powi(P as i32 / 2)
    };
    Size { radius, moment: ((moment(a) + moment(b)) as f32).max(f32::MIN_POSITIVE) }
}
