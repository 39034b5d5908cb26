//! Gives each commit its place along and across its arm.

use std::{collections::HashSet, mem};

use nalgebra::Vector3;
use rayon::prelude::*;

use super::{
    Commit, CommitsError, History, Pose, Repository, Spiral, Strand,
    history::{check_size, plain_line},
};
use crate::{Colour, fields::Table, sources::Dice};

/// The radius at which an arm of one commit would end. That of the largest repository is 1.
const SHORTEST_ARM: f64 = 0.3;
/// Each commit lies one step beyond the last, and up to this many more for the pause before it. So
/// busy weeks show as knots, and neither an idle year nor a wrong clock leaves a hole.
const LONGEST_PAUSE: f64 = 5.0;
/// Where branches run beside the default one, in turn, and how far stars lie from their strand.
const SIDES: [f64; 4] = [0.43, -0.43, 0.83, -0.83];
const SCATTER: f64 = 0.17;
/// A branch takes so many commits to swing out from the centre line, and back if it was merged.
const SWING: f64 = 3.0;
/// The tints of the arms, in turn.
const TINTS: [Colour; 5] = [
    Colour::new(0.42, 0.66, 1.5),
    Colour::new(0.34, 0.85, 1.25),
    Colour::new(0.72, 0.56, 1.5),
    Colour::new(0.5, 0.76, 1.35),
    Colour::new(1.05, 0.6, 1.05),
];

/// A repository with commits.
pub(super) struct Arm {
    repository: Repository,
    pub tint: Colour,
    /// The radius at which it ends.
    pub tip: f64,
    /// Its commits, the earliest and innermost first.
    pub stars: Vec<Star>,
    /// Which of those stars end a named branch, the latest first.
    pub branch_tips: Vec<usize>,
}

pub(super) struct Star {
    pub radius: f32,
    across: f32,
    strand: u32,
    step: u32,
}

/// A history, laid out.
pub(super) struct Galaxy {
    pub spiral: Spiral,
    pub arms: Vec<Arm>,
    /// The arms' numbers, from the one with the most commits.
    pub by_size: Vec<u32>,
    pub star_count: u32,
    /// For each star: its radius, how far across it lies, its arm, and 1 if it ends a strand.
    pub star_table: Table,
    /// For each arm two rows: its stars' first id and count, its tip and its strands; and its tint.
    pub arm_table: Table,
    pub notices: Vec<String>,
}

impl Galaxy {
    pub fn new(history: History) -> Result<Self, CommitsError> {
        let star_count = history.commit_count();
        check_size(history.repositories.len(), star_count)?;
        let History { mut repositories, mut notices } = history;
        let empty = repositories.extract_if(.., |it| it.commit_count() == 0).count();
        notices
            .extend((empty > 0).then(|| format!("empty repositories, which have no arm: {empty}")));
        let most = repositories.iter().map(Repository::commit_count).max();
        let most = most.ok_or(CommitsError::NoCommits)?;

        repositories.sort_by(|a, b| a.name.cmp(&b.name));
        make_names_plain_and_distinct(&mut repositories);
        let arms: Vec<Arm> = (repositories.into_par_iter().enumerate())
            .map(|(number, repository)| Arm::new(number, repository, most))
            .collect();
        let mut by_size = Vec::from_iter(0..arms.len() as u32);
        by_size.sort_by_key(|&arm| std::cmp::Reverse(arms[arm as usize].stars.len()));

        let (mut star_rows, mut arm_rows) = (Vec::with_capacity(star_count), Vec::new());
        for (number, arm) in arms.iter().enumerate() {
            let [red, green, blue] = arm.tint.channels();
            let [first, count, strands] =
                [star_rows.len(), arm.stars.len(), arm.repository.strands.len()]
                    .map(|it| it as f32);
            arm_rows.push([first, count, arm.tip as f32, strands]);
            arm_rows.push([red, green, blue, 0.0]);
            star_rows.extend(arm.stars.iter().map(|star| {
                [star.radius, star.across, number as f32, f32::from(arm.ends_strand(star))]
            }));
        }
        Ok(Self {
            spiral: Spiral::new(arms.len() as u32),
            arms,
            by_size,
            star_count: star_count as u32,
            star_table: Table::list(star_rows),
            arm_table: Table::list(arm_rows),
            notices,
        })
    }

    /// The arm at a point of the disc, and the point's radius.
    pub fn arm_at(&self, point: Vector3<f64>, pose: Pose) -> Option<(u32, f64)> {
        const MARGIN: f64 = 1.03;
        let (arm, radius) = self.spiral.arm_at(point.xy(), pose);
        let reach = MARGIN * self.spiral.reach();
        let radii = Spiral::INNER_RADIUS / reach..self.arms[arm as usize].tip * reach;
        radii.contains(&radius).then_some((arm, radius))
    }

    pub fn position(&self, arm: u32, star: &Star, pose: Pose) -> Vector3<f64> {
        self.spiral.star(arm, star.radius.into(), star.across.into(), pose).push(0.0)
    }
}

impl Arm {
    fn new(number: usize, repository: Repository, most: usize) -> Self {
        let mut order = Vec::with_capacity(repository.commit_count());
        for (strand, Strand { commits, .. }) in repository.strands.iter().enumerate() {
            order.extend(commits.iter().enumerate().map(|(step, it)| (it.time, strand, step)));
        }
        order.sort_unstable();
        let count = order.len() as f64;
        let size = (1.0 + count).ln() / (1.0 + most as f64).ln();
        let tip = SHORTEST_ARM + (1.0 - SHORTEST_ARM) * size * size;
        let steps = steps(&Vec::from_iter(order.iter().map(|&(time, ..)| time as f64)));

        let star = |(rank, &(_, strand, step)): (usize, &(i64, usize, usize))| {
            let radius = radius_at(steps[rank] / steps[steps.len() - 1], tip);
            let across = side(&repository.strands, strand, step) + SCATTER * scatter(number, rank);
            let (strand, step) = (strand as u32, step as u32);
            Star { radius: radius as f32, across: across as f32, strand, step }
        };
        let ends_branch = |&rank: &usize| {
            let (_, strand, step) = order[rank];
            let Strand { branch, commits } = &repository.strands[strand];
            branch.is_some() && step + 1 == commits.len()
        };
        Self {
            stars: order.iter().enumerate().map(star).collect(),
            tint: TINTS[number % TINTS.len()],
            branch_tips: (0..order.len()).rev().filter(ends_branch).collect(),
            tip,
            repository,
        }
    }

    pub fn name(&self) -> &str {
        &self.repository.name
    }

    /// The radius at a share of the way `along` it.
    pub fn radius_at(&self, along: f64) -> f64 {
        radius_at(along, self.tip)
    }

    /// The inverse of that, from 0 to 1.
    pub fn along_at(&self, radius: f64) -> f64 {
        ((radius - Spiral::INNER_RADIUS) / (self.tip - Spiral::INNER_RADIUS)).clamp(0.0, 1.0)
    }

    pub fn strand(&self, star: &Star) -> &Strand {
        &self.repository.strands[star.strand as usize]
    }

    pub fn commit(&self, star: &Star) -> &Commit {
        &self.strand(star).commits[star.step as usize]
    }

    fn ends_strand(&self, star: &Star) -> bool {
        star.step as usize + 1 == self.strand(star).commits.len()
    }

    /// The star whose radius is nearest to this one.
    pub fn star_at(&self, radius: f64) -> &Star {
        let next = self.stars.partition_point(|star| f64::from(star.radius) < radius);
        let [inner, outer] =
            [next.saturating_sub(1), next.min(self.stars.len() - 1)].map(|it| &self.stars[it]);
        if 2.0 * radius < f64::from(inner.radius + outer.radius) { inner } else { outer }
    }
}

/// An arm is selected by its name, and `site` and `site.git` would share one.
fn make_names_plain_and_distinct(repositories: &mut [Repository]) {
    let mut taken = HashSet::from([String::new()]);
    for (number, Repository { name, .. }) in (1..).zip(repositories) {
        *name = plain_line(name);
        while !taken.insert(name.clone()) {
            *name += &format!("#{number}");
        }
    }
}

/// How many steps out each of some rising `times` lies.
fn steps(times: &[f64]) -> Vec<f64> {
    let usual_pause = ((times[times.len() - 1] - times[0]) / times.len() as f64).max(1.0);
    let step = |(before, so_far): &mut (f64, f64), &time: &f64| {
        *so_far += 1.0 + ((time - mem::replace(before, time)) / usual_pause).min(LONGEST_PAUSE);
        Some(*so_far)
    };
    times.iter().scan((times[0], 0.0), step).collect()
}

fn radius_at(along: f64, tip: f64) -> f64 {
    Spiral::INNER_RADIUS + (tip - Spiral::INNER_RADIUS) * along
}

/// How far across its arm a strand runs at one of its commits.
fn side(strands: &[Strand], strand: usize, step: usize) -> f64 {
    let Some(turn) = strand.checked_sub(1) else { return 0.0 };
    let Strand { branch, commits } = &strands[strand];
    let from_an_end = if branch.is_some() { step } else { step.min(commits.len() - 1 - step) };
    SIDES[turn % SIDES.len()] * ((from_an_end as f64 + 2.0) / (SWING + 1.0)).min(1.0)
}

/// From -1 to 1, mostly near 0.
fn scatter(arm: usize, rank: usize) -> f64 {
    let mut dice = Dice::new(rank as u64, arm as u64);
    dice.share() - dice.share()
}
