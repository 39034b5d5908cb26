//! What was committed and when, wherever it is read from.

mod cache;
mod github;
mod graph;
mod local;
mod made_up;

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

pub use self::github::{GitHub, Watcher};
use super::CommitsError;

/// The most letters of a name or a subject that are kept.
const LONGEST_LINE: usize = 120;
/// The last second of the year 9999.
const LAST_TIME: i64 = 253_402_300_799;

/// The commits of some repositories. It holds no authors, addresses, paths or contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The repositories, empty ones too.
    pub repositories: Vec<Repository>,
    /// What the user should know about how it was read.
    pub notices: Vec<String>,
}

/// One repository, which becomes an arm.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// Its name.
    pub name: String,
    /// Whether GitHub keeps it from the public.
    #[serde(rename = "private")]
    pub is_private: bool,
    /// When GitHub last received a push to it. Until that changes, it is not read again.
    pub pushed: Option<String>,
    /// Every commit is in one of these. The first is the default branch.
    pub strands: Vec<Strand>,
}

/// A line of commits, each the first parent of the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strand {
    /// The branch that ends here, unless it was merged and deleted.
    pub branch: Option<String>,
    /// The commits, the earliest first.
    pub commits: Vec<Commit>,
}

/// One commit, which becomes a star.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// When it was authored, in seconds since 1970.
    pub time: i64,
    /// The first line of its message.
    pub subject: String,
}

impl History {
    /// The most repositories that are read or drawn.
    pub const MOST_REPOSITORIES: usize = 10_000;
    /// The most commits that are read or drawn.
    const MOST_COMMITS: usize = 5_000_000;

    /// The number of commits in all.
    pub fn commit_count(&self) -> usize {
        self.repositories.iter().map(Repository::commit_count).sum()
    }
}

impl Repository {
    /// The number of its commits.
    pub fn commit_count(&self) -> usize {
        self.strands.iter().map(|strand| strand.commits.len()).sum()
    }
}

pub(super) fn check_size(repositories: usize, commits: usize) -> Result<(), CommitsError> {
    if repositories > History::MOST_REPOSITORIES {
        return Err(CommitsError::TooMany("repositories", History::MOST_REPOSITORIES));
    }
    if commits > History::MOST_COMMITS {
        return Err(CommitsError::TooMany("commits", History::MOST_COMMITS));
    }
    Ok(())
}

/// The first line of someone else's text, with nothing in it that steers a terminal or reorders
/// what follows.
pub(super) fn plain_line(text: &str) -> String {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    line.chars().take(LONGEST_LINE).map(|it| if steers(it) { ' ' } else { it }).collect()
}

/// A time as `2031-05-17 09:30 UTC`.
pub(super) fn minute(time: i64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(time.clamp(0, LAST_TIME) as u64);
    let text = humantime::format_rfc3339_seconds(time).to_string();
    format!("{} {} UTC", &text[..10], &text[11..16])
}

/// The day of a time in UTC, as `2031-05-17`.
pub(super) fn day(time: i64) -> String {
    minute(time)[..10].to_owned()
}
