//! A step of a few points, however close: the time-transformed leapfrog (Mikkola & Aarseth 2002),
//! extrapolated to a step of no length (Gragg, Bulirsch and Stoer).
//!
//! Time runs as dt = ds / Ω, where Ω is the sum over pairs of G (m₁ + m₂) / r. The leapfrog then follows
//! any two-body orbit exactly but for its phase, through a collision too, and with a massless body too.

use super::{Member, Tides};
use crate::integrate::hermite::motion::{Moving, Vector};

/// The most leapfrog steps into which a step is cut.
const MOST_CUTS: usize = 8;
/// The number at which a step of the best length converges.
const BEST_CUTS: usize = 6;

/// The length of a step.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// In time itself, which is not regular but ends where it is asked to.
    Time(f64),
    /// In the regular variable s.
    Regular(f64),
}

/// A step that converged.
pub struct Step<'a> {
    /// The change of each member's position and velocity.
    pub changes: &'a [Moving],
    pub duration: f64,
    /// What the length of the next step should be multiplied by.
    pub growth: f64,
}

#[derive(Clone, Debug)]
struct Link {
    pair: [usize; 2],
    masses: [f64; 2],
    /// Its part of Ω, times its length.
    weight: f64,
    /// At the start of the step. Only changes are added to it, so a tight pair keeps its digits.
    relative: Moving,
}

/// Memory that steps reuse.
#[derive(Clone, Debug, Default)]
pub struct Extrapolation {
    links: Vec<Link>,
    changes: Vec<Moving>,
    /// For each member, the acceleration and the gradient of Ω.
    slopes: Vec<[Vector; 2]>,
    offsets: Vec<Vector>,
    outside: Vec<Vector>,
    /// The last row of Neville's table, for each member and for the time.
    table: Vec<[Moving; MOST_CUTS]>,
    durations: [f64; MOST_CUTS],
}

impl Extrapolation {
    /// Takes note of where the `members` start, and returns Ω.
    pub fn start(&mut self, members: &[Member]) -> f64 {
        self.links.clear();
        for (b, second) in members.iter().enumerate() {
            for (a, first) in members[..b].iter().enumerate() {
                let (masses, relative) = ([first.gm(), second.gm()], second.place - first.place);
                if masses != [0.0; 2] {
                    self.links.push(Link {
                        pair: [a, b],
                        masses,
                        weight: masses[0] + masses[1],
                        relative,
                    });
                }
            }
        }
        let count = members.len();
        self.changes.resize(count, Moving::default());
        self.slopes.resize(count, Default::default());
        self.offsets.resize(count, Vector::zeros());
        self.outside.resize(count, Vector::zeros());
        self.table.resize(count, Default::default());
        let term = |link: &Link| link.weight / link.relative.value.norm();
        let omega: f64 = self.links.iter().map(term).sum();
        // A collision is exactly regular only if no other pair has a part in Ω.
        let Some(closest) = self.links.iter().position(|link| term(link) > 0.99 * omega) else {
            return omega;
        };
        self.links
            .iter_mut()
            .enumerate()
            .filter(|(k, _)| *k != closest)
            .for_each(|(_, link)| link.weight = 0.0);
        term(&self.links[closest])
    }

    /// A step from the start, which is `elapsed` into the `tides`, or none if it is too long.
    pub fn step(
        &mut self,
        members: &[Member],
        (length, omega): (Length, f64),
        (tides, elapsed): (&mut Tides, f64),
        tolerance: f64,
    ) -> Option<Step<'_>> {
        let mut growth = 2.0;
        for cuts in 1..=MOST_CUTS {
            let duration = self.leapfrog(members, (length, omega), cuts, (tides, elapsed));
            let weights: [f64; MOST_CUTS] = WEIGHTS[cuts - 1];
            neville(&mut self.durations[..cuts], duration, &weights);
            for (row, &change) in self.table.iter_mut().zip(&self.changes) {
                neville(&mut row[..cuts], change, &weights);
            }
            if cuts == 1 {
                continue;
            }
            let error = self.error(cuts - 1) / tolerance;
            if cuts == BEST_CUTS {
                growth = (0.85 * error.powf(-1.0 / (2 * cuts - 1) as f64)).clamp(0.5, 1.4);
            }
            let duration = self.durations[cuts - 1];
            if error <= 1.0 && duration > 0.0 {
                for (change, row) in self.changes.iter_mut().zip(&self.table) {
                    *change = row[cuts - 1];
                }
                let growth = if cuts + 1 == BEST_CUTS { 1.3 } else { growth };
                return Some(Step { changes: &self.changes, duration, growth });
            }
        }
        None
    }

    /// How far the `column` of the table differs from the one before, relative to each pair's orbit.
    fn error(&self, column: usize) -> f64 {
        let mut square = (1.0 - self.durations[column - 1] / self.durations[column]).powi(2);
        for Link { pair: [a, b], masses, relative, .. } in &self.links {
            let change = |column: usize| self.table[*b][column] - self.table[*a][column];
            let (end, error) = (*relative + change(column), change(column) - change(column - 1));
            let distance_squared = end.value.norm_squared();
            let speed_squared =
                end.rate.norm_squared() + (masses[0] + masses[1]) / distance_squared.sqrt();
            square += error.value.norm_squared() / distance_squared
                + error.rate.norm_squared() / speed_squared;
        }
        square.sqrt()
    }

    /// Leaves in `changes` the outcome of `cuts` leapfrog steps, and returns the time that they took.
    fn leapfrog(
        &mut self,
        members: &[Member],
        (length, omega): (Length, f64),
        cuts: usize,
        (tides, elapsed): (&mut Tides, f64),
    ) -> f64 {
        let interval = |omega: f64| match length {
            Length::Time(time) => time / cuts as f64,
            Length::Regular(stride) => stride / (cuts as f64 * omega),
        };
        self.changes.fill(Moving::default());
        // A drift may not read positions, so it uses Ω as integrated through the kicks.
        let (mut time, mut integrated) = (0.0, omega);
        for cut in 0..=cuts {
            let drift = interval(integrated) * if cut == 0 || cut == cuts { 0.5 } else { 1.0 };
            for (change, member) in self.changes.iter_mut().zip(members) {
                change.value += (member.phase().rate + change.rate) * drift;
            }
            time += drift;
            if cut == cuts {
                break;
            }
            let kick = interval(self.find_slopes());
            if tides.act() {
                self.add_tides(members, tides, elapsed + time);
            }
            for ((change, member), [acceleration, gradient]) in
                self.changes.iter_mut().zip(members).zip(&self.slopes)
            {
                let midway = member.phase().rate + change.rate + acceleration * (0.5 * kick);
                integrated += kick * gradient.dot(&midway);
                change.rate += acceleration * kick;
            }
        }
        time
    }

    /// Returns Ω.
    fn find_slopes(&mut self) -> f64 {
        self.slopes.fill(Default::default());
        let mut omega = 0.0;
        for &Link { pair: [a, b], masses: [first, second], weight, ref relative } in &self.links {
            let separation = relative.value + (self.changes[b].value - self.changes[a].value);
            let square = separation.norm_squared();
            let inverse_square = square.recip();
            let inverse = square.sqrt() * inverse_square;
            let toward = separation * (inverse * inverse_square);
            omega += weight * inverse;
            self.slopes[a][0] += toward * second;
            self.slopes[a][1] += toward * weight;
            self.slopes[b][0] -= toward * first;
            self.slopes[b][1] -= toward * weight;
        }
        omega
    }

    fn add_tides(&mut self, members: &[Member], tides: &mut Tides, elapsed: f64) {
        for ((offset, change), member) in self.offsets.iter_mut().zip(&self.changes).zip(members) {
            *offset = member.phase().value + change.value;
        }
        tides.accelerate(elapsed, &self.offsets, &mut self.outside);
        // What all feel alike moves the centre of mass.
        let (force, gm) = members
            .iter()
            .zip(&self.outside)
            .fold((Vector::zeros(), 0.0), |(force, gm), (member, outside)| {
                (force + outside * member.gm(), gm + member.gm())
            });
        let mean = force / gm;
        for ([acceleration, _], outside) in self.slopes.iter_mut().zip(&self.outside) {
            *acceleration += outside - mean;
        }
    }
}

/// For a row of Neville's table and a column, the weight of the difference from the row above.
const WEIGHTS: [[f64; MOST_CUTS]; MOST_CUTS] = {
    let mut weights = [[0.0; MOST_CUTS]; MOST_CUTS];
    let mut entry = 0;
    while entry < MOST_CUTS * MOST_CUTS {
        let (row, column) = (entry / MOST_CUTS, entry % MOST_CUTS);
        if column < row {
            let (fine, coarse) = ((row + 1) as f64, (row - column) as f64);
            weights[row][column] = coarse * coarse / (fine * fine - coarse * coarse);
        }
        entry += 1;
    }
    weights
};

/// Replaces the last `row` of Neville's table with the next, which begins with `value`.
fn neville<T>(row: &mut [T], mut value: T, weights: &[f64])
where
    T: Copy
        + std::ops::Add<Output = T>
        + std::ops::Sub<Output = T>
        + std::ops::Mul<f64, Output = T>,
{
    for (entry, &weight) in row.iter_mut().zip(weights) {
        let above = std::mem::replace(entry, value);
        value = value + (value - above) * weight;
    }
}
