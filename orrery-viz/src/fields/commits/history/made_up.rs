//! A history for pictures and trials.

use super::{Commit, History, Repository, Strand};
use crate::sources::Dice;

const NAMES: [&str; 18] = [
    "alidade",
    "almanac",
    "armillary",
    "astrolabe",
    "azimuth",
    "ecliptic",
    "ephemeris",
    "gnomon",
    "heliostat",
    "meridian",
    "nocturnal",
    "octant",
    "parallax",
    "quadrant",
    "reticle",
    "sextant",
    "tellurion",
    "zenith",
];
const VERBS: [&str; 8] =
    ["Mend", "Test", "Simplify", "Describe", "Speed up", "Calibrate", "Rename", "Rewrite"];
const PARTS: [&str; 12] = [
    "clock",
    "dial",
    "tables",
    "vernier",
    "catalogue",
    "mount",
    "drive",
    "lens",
    "log",
    "shutter",
    "finder",
    "dome",
];
/// The start of 2015, and the seconds over which the longest history runs.
const START: f64 = 1_420_070_400.0;
const SPAN: f64 = 3.2e8;

impl History {
    /// A history of just so many commits in so many repositories, large and small, with busy spells
    /// and branches. It is the same every time.
    pub fn made_up(repositories: usize, commits: usize) -> Self {
        let weight = |number: usize| (4.2 * Dice::new(number as u64, 1).share()).exp();
        let total: f64 = (0..repositories).map(weight).sum();
        let (mut so_far, mut given) = (0.0, 0);
        let repositories = (0..repositories).map(|number| {
            so_far += weight(number);
            let count = (commits as f64 * so_far / total).round() as usize - given;
            given += count;
            repository(number, count)
        });
        Self { repositories: repositories.collect(), notices: Vec::new() }
    }
}

fn repository(number: usize, count: usize) -> Repository {
    let mut dice = Dice::new(number as u64, 2);
    let mut strands = vec![Strand { branch: Some("main".into()), commits: Vec::new() }];
    let (mut open, mut time, mut pace) = (Vec::new(), START + 0.4 * SPAN * dice.share(), 1.0);
    let (gap, change) = (0.3 * SPAN / count as f64, (22.0 / count as f64).min(0.2));
    for _ in 0..count {
        if dice.share() < change {
            pace = 6.0 * dice.share().powi(2);
        }
        if dice.share() < change && open.len() < 4 && !strands[0].commits.is_empty() {
            open.push(strands.len());
            strands.push(Strand::default());
        } else if dice.share() < 0.8 * change && !open.is_empty() {
            open.remove(0);
        }
        time += 2.0 * gap * pace * dice.share();
        let strand =
            open.get((dice.share() * (open.len() + 2) as f64) as usize).map_or(0, |it| *it);
        let subject = format!("{} the {}", one_of(&VERBS, &mut dice), one_of(&PARTS, &mut dice));
        strands[strand].commits.push(Commit { time: time as i64, subject });
    }
    for strand in open {
        strands[strand].branch = Some(format!("new-{}", PARTS[strand % PARTS.len()]));
    }
    strands.retain(|strand| !strand.commits.is_empty());
    let name = match (NAMES[number % NAMES.len()], number / NAMES.len()) {
        (name, 0) => name.to_owned(),
        (name, round) => format!("{name}-{}", round + 1),
    };
    Repository { name, strands, ..Repository::default() }
}

fn one_of<'a>(words: &[&'a str], dice: &mut Dice) -> &'a str {
    words[(dice.share() * words.len() as f64) as usize]
}
