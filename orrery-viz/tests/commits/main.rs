//! The field `commits`: real repositories, a mock GitHub on loopback, and the real shader.

mod cache;
mod github;
mod local;
mod mock;
mod pointing;
mod spiral;
mod token;
#[cfg(feature = "viewer")]
mod viewer;

use std::{fs::File, io::Read, path::PathBuf, time::Duration};

use orrery_viz::fields::{
    Moment, Sky,
    commits::{Commit, Commits, CommitsError, GitHub, History, Repository, Strand, Watcher},
};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use crate::mock::{Mock, TOKEN};

/// Reads a mock into a file of its own, and notes the waits without sitting them out.
struct Reader {
    folder: TempDir,
    waits: Vec<u64>,
}

impl Watcher for Reader {
    fn wait(&mut self, time: Duration) {
        self.waits.push(time.as_secs());
    }
}

impl Reader {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), waits: Vec::new() }
    }

    fn cache(&self) -> PathBuf {
        self.folder.path().join("history.json.gz")
    }

    fn read(&mut self, github: &GitHub) -> Result<History, CommitsError> {
        github.read(&self.cache(), self)
    }

    fn cached_text(&self) -> String {
        let (file, mut text) = (File::open(self.cache()).unwrap(), String::new());
        flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
        text
    }
}

fn account(mock: &Mock) -> GitHub {
    GitHub::new("observatory").unwrap().with_api(&mock.address).unwrap().with_token(TOKEN).unwrap()
}

fn sizes(history: &History) -> Vec<(&str, usize)> {
    history.repositories.iter().map(|it| (it.name.as_str(), it.commit_count())).collect()
}

/// Each strand as `branch: subject subject ...`.
fn strands(repository: &Repository) -> Vec<String> {
    let strands = repository.strands.iter().map(|strand| {
        let subjects = Vec::from_iter(strand.commits.iter().map(|commit| commit.subject.as_str()));
        format!("{}: {}", strand.branch.as_deref().unwrap_or("merged"), subjects.join(" "))
    });
    strands.collect()
}

fn sky(history: History) -> Sky {
    Sky::new("commits", Commits::of(history).unwrap(), &[]).unwrap()
}

/// The sky at a time, as its own camera sees it.
fn moment(sky: &Sky, time: f64) -> Moment {
    Moment::new(time, sky.staging(time).0)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() }
}

/// Repositories `000`, `001` and so on, each with the commits `c0`, `c1` and so on, a day apart.
fn even_history(repositories: usize, each: usize) -> History {
    let commit = |rank| Commit { time: 86_400 * rank as i64, subject: format!("c{rank}") };
    let strand = Strand { branch: Some("main".into()), commits: (0..each).map(commit).collect() };
    let repository = |number| Repository {
        name: format!("{number:03}"),
        strands: vec![strand.clone()],
        ..Repository::default()
    };
    History { repositories: (0..repositories).map(repository).collect(), notices: Vec::new() }
}
