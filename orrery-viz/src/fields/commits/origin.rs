//! Where the settings say that the history is.

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use super::{CommitsError, GitHub, History, Watcher};
use crate::fields::{FieldError, Parameter, Values};

/// The repositories and the commits of the history that is shown when none is named.
const SAMPLE: (usize, usize) = (18, 60_000);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The history that the field was made with, or else a sample.
    Unnamed,
    Folder {
        path: PathBuf,
        cache: Option<PathBuf>,
    },
    GitHub {
        account: String,
        cache: Option<PathBuf>,
        has_private: bool,
        has_forks: bool,
    },
    File(PathBuf),
}

impl Origin {
    pub fn parameters() -> [Parameter; 5] {
        [
            Parameter::text("repos", "", "A git repository, or a folder of them."),
            Parameter::text("github", "", "A user or an organisation on GitHub."),
            Parameter::text(
                "cache",
                "",
                "The file that keeps the history; alone, the one to open.",
            ),
            Parameter::switch(
                "private",
                false,
                "Read and keep private repositories on GitHub too.",
            ),
            Parameter::switch("forks", false, "Read forks on GitHub too."),
        ]
    }

    pub fn named_by(values: &Values) -> Result<Self, FieldError> {
        let [repos, github, cache] = ["repos", "github", "cache"]
            .map(|key| Some(values.text(key)).filter(|it| !it.is_empty()));
        let (has_private, has_forks) = (values.switch("private"), values.switch("forks"));
        if github.is_none() && (has_private || has_forks) {
            let key = if has_private { "private" } else { "forks" };
            return Err(FieldError::key(key, "it applies only with github=USER"));
        }
        match (repos.map(path), github.map(String::from), cache.map(path)) {
            (Some(_), Some(_), _) => Err(FieldError::key("github", "give it or repos, not both")),
            (Some(path), None, cache) => Ok(Self::Folder { path, cache }),
            (None, Some(account), cache) => {
                Ok(Self::GitHub { account, cache, has_private, has_forks })
            }
            (None, None, Some(cache)) => Ok(Self::File(cache)),
            (None, None, None) => Ok(Self::Unnamed),
        }
    }

    pub fn read(&self) -> Result<History, CommitsError> {
        match self {
            Self::Unnamed => {
                let notice = "this history is made up; name yours with repos=PATH or github=USER";
                Ok(History { notices: vec![notice.into()], ..History::made_up(SAMPLE.0, SAMPLE.1) })
            }
            Self::Folder { path, cache } => {
                let history = History::of_folder(path)?;
                cache.iter().try_for_each(|cache| history.save(cache))?;
                Ok(history)
            }
            Self::GitHub { account, cache, has_private, has_forks } => {
                let github = GitHub::new(account)?.with_environment()?;
                let github = github.with_private(*has_private).with_forks(*has_forks);
                let cache = cache.clone().map_or_else(|| github.usual_cache(), Ok)?;
                github.read(&cache, &mut Terminal)
            }
            Self::File(cache) => History::load(cache),
        }
    }
}

/// Not every shell expands the tilde in `repos=~/code`.
fn path(text: &str) -> PathBuf {
    let at_home = Path::new(text).strip_prefix("~").ok().zip(env::home_dir());
    at_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

/// Tells someone who waits at a terminal what is taking the time.
struct Terminal;

impl Terminal {
    fn say(line: &str) {
        if io::stderr().is_terminal() {
            let _ = writeln!(io::stderr(), "{line}");
        }
    }
}

impl Watcher for Terminal {
    fn reading(&mut self, name: &str, done: usize, all: usize) {
        Self::say(&format!("Reading {name} ({} of {all})", done + 1));
    }

    fn wait(&mut self, time: Duration) {
        Self::say(&format!("Asking GitHub again in {} s", time.as_secs()));
        thread::sleep(time);
    }
}
