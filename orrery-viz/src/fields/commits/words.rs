//! What is written beside the arms and the pointer.

use super::{
    Pose,
    galaxy::{Galaxy, Star},
    history::{day, plain_line},
};
use crate::{Colour, fields::Label};

/// The most arms that are named at once, and the most branches and commits of a selected one.
const MOST_ARMS: usize = 24;
const MOST_BRANCHES: usize = 8;
const MOST_COMMITS: u32 = 14;
const GOLD: Colour = Colour::new(1.0, 0.7, 0.0);
const ROSE: Colour = Colour::new(1.0, 0.2, 0.4);

impl Galaxy {
    /// The most important first. An arm that is `selected` is named at the share of the way along it
    /// where the camera looks, and the other labels tell its history.
    pub fn labels(
        &self,
        selected: Option<(u32, f64)>,
        hovered: Option<u32>,
        pose: Pose,
    ) -> Vec<Label> {
        let name = |(number, along): (u32, f64)| {
            let arm = self.arms.get(number as usize)?;
            let position = self.spiral.star(number, arm.radius_at(along), 0.0, pose).push(0.0);
            let is_lit = selected.is_some_and(|(selected, _)| number == selected);
            let colour = if is_lit { GOLD } else { arm.tint };
            Some(Label { text: arm.name().to_owned(), position, colour })
        };
        let at_tip = |arm| (arm, 1.0);
        let hovered = hovered.filter(|&arm| selected.is_none_or(|(selected, _)| arm != selected));
        let mut labels =
            Vec::from_iter(selected.into_iter().chain(hovered.map(at_tip)).filter_map(name));
        if let Some((arm, _)) = selected {
            labels.extend(self.history_labels(arm, pose));
        } else {
            let largest = self.by_size.iter().copied().take(MOST_ARMS);
            labels.extend(largest.filter(|&arm| Some(arm) != hovered).map(at_tip).filter_map(name));
        }
        labels
    }

    fn history_labels(&self, number: u32, pose: Pose) -> impl Iterator<Item = Label> {
        let arm = &self.arms[number as usize];
        let label = move |star: &Star, text: &str, colour| Label {
            text: plain_line(text),
            position: self.position(number, star, pose),
            colour,
        };
        let branches = arm.branch_tips.iter().take(MOST_BRANCHES).filter_map(move |&rank| {
            let star = &arm.stars[rank];
            Some(label(star, arm.strand(star).branch.as_ref()?, ROSE))
        });
        let mut stars = Vec::from_iter((0..MOST_COMMITS).map(|step| {
            let along = 1.0 - (f64::from(step) + 0.5) / f64::from(MOST_COMMITS);
            arm.star_at(arm.radius_at(along))
        }));
        stars.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let subject = move |star| label(star, &arm.commit(star).subject, Colour::WHITE);
        branches.chain(stars.into_iter().map(subject))
    }

    /// The repository, and its commit at this radius.
    pub fn describe(&self, arm: u32, radius: f64) -> String {
        let arm = &self.arms[arm as usize];
        let [first, here, last] = [0.0, radius, f64::MAX].map(|it| arm.commit(arm.star_at(it)));
        let commits = counted(arm.stars.len(), "commit", "commits");
        let branches = counted(arm.branch_tips.len(), "branch", "branches");
        let [from, on, to] = [first, here, last].map(|commit| day(commit.time));
        let subject = plain_line(&here.subject);
        format!("{}\n{commits} on {branches}, {from} to {to}\n{on}: {subject}", arm.name())
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
