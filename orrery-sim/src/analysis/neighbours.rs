//! The nearest few bodies to each.

use super::tree::{Cell, LEAF, Point, both};

/// The squared distances and the places of the nearest points to one, in order. If there are too
/// few, the rest are infinitely far away.
pub(super) type Nearest<const N: usize> = [(f64, usize); N];

/// Puts the `points` in an order of its own, and finds the nearest others to each.
pub(super) fn nearest<const N: usize>(points: &mut [Point]) -> Vec<Nearest<N>> {
    let root = Cell::grow(points, 0);
    let mut found = vec![[(f64::INFINITY, 0); N]; points.len()];
    fill(points, &root, &root, &mut found);
    found
}

fn fill<const N: usize>(points: &[Point], root: &Cell, cell: &Cell, found: &mut [Nearest<N>]) {
    if let Some([lower, upper]) = cell.halves.as_deref() {
        let (low, high) = found.split_at_mut(lower.places.len());
        let half = |half, found| fill(points, root, half, found);
        both(cell.places.len(), || half(lower, low), || half(upper, high));
    } else {
        let everyone = (1 << found.len()) - 1;
        let mut search = Search { points, leaf: cell, found };
        search.compare(cell, everyone);
        search.visit(root, everyone);
    }
}

/// The points of a `leaf` search together. Those that a cell may concern have a bit each in a mask.
struct Search<'a, const N: usize> {
    points: &'a [Point],
    leaf: &'a Cell,
    found: &'a mut [Nearest<N>],
}

impl<const N: usize> Search<'_, N> {
    fn visit(&mut self, cell: &Cell, mut seekers: u32) {
        let first = self.leaf.places.start;
        let is_ancestor = cell.places.contains(&first);
        if !is_ancestor {
            for one in members(seekers) {
                let at = &self.points[first + one].at;
                seekers ^= u32::from(cell.gap(at, at) >= self.found[one][N - 1].0) << one;
            }
        }
        match cell.halves.as_deref() {
            _ if seekers == 0 => {}
            Some([lower, upper]) => {
                let gap = |half: &Cell| half.gap(&self.leaf.low, &self.leaf.high);
                let is_upper_nearer = upper.places.contains(&first) || gap(upper) < gap(lower);
                let halves = if is_upper_nearer { [upper, lower] } else { [lower, upper] };
                halves.into_iter().for_each(|half| self.visit(half, seekers));
            }
            None if is_ancestor => {}
            None => self.compare(cell, seekers),
        }
    }

    fn compare(&mut self, other: &Cell, seekers: u32) {
        for one in members(seekers) {
            let (own, found) = (self.leaf.places.start + one, &mut self.found[one]);
            for place in other.places.clone() {
                let square = (self.points[place].at - self.points[own].at).norm_squared();
                if square < found[N - 1].0 && place != own {
                    let rank = found.iter().filter(|nearer| nearer.0 <= square).count();
                    found.copy_within(rank..N - 1, rank + 1);
                    found[rank] = (square, place);
                }
            }
        }
    }
}

fn members(mask: u32) -> impl Iterator<Item = usize> {
    const { assert!(LEAF < u32::BITS as usize) };
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Vector3;

    #[test]
    fn they_are_those_of_a_search_of_all_pairs() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        for count in [0, 1, 3, 17, 900] {
            // Rounding makes some coincide, and the cube gives outliers.
            let mut coordinate = || (5.0 / random.random_range(-5.0..5.0_f64).powi(3)).round();
            let point = |index| Point { at: Vector3::from_fn(|_, _| coordinate()), index };
            let mut points = Vec::from_iter((0..count).map(point));
            for (own, found) in nearest::<4>(&mut points).into_iter().enumerate() {
                let square = |other: usize| (points[other].at - points[own].at).norm_squared();
                let others = (0..count).filter(|&other| other != own).map(square);
                let mut squares = Vec::from_iter(others.chain([f64::INFINITY; 4]));
                squares.sort_by(f64::total_cmp);
                assert_eq!(found.map(|it| it.0), squares[..4]);
                assert!(found.iter().all(|it| it.0.is_infinite() || it.0 == square(it.1)));
            }
        }
    }
}
