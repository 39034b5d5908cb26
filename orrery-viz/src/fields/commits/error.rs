//! Why a history cannot be read or drawn.

use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a history cannot be read or drawn. None of these ever holds the token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CommitsError {
    /// A file or a folder cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A folder holds no repository.
    #[error(
        "{} is no git repository, and has none within four folders; name a repository's top \
         folder, or a folder of repositories", .0.display()
    )]
    NoRepository(PathBuf),
    /// The `git` program cannot be started.
    #[error("git cannot be started ({0}); install it, or open a history with cache=FILE")]
    NoGit(io::Error),
    /// Git cannot read a repository.
    #[error("git cannot read {path:?}: {message}")]
    Git {
        /// The repository.
        path: PathBuf,
        /// What git said.
        message: String,
    },
    /// There is nothing to draw.
    #[error("there are no commits to draw; name a repository or an account that has some")]
    NoCommits,
    /// There is more than can be drawn.
    #[error("there are over {1} {0}, which is the limit; name fewer repositories")]
    TooMany(&'static str, usize),
    /// A file is not a history.
    #[error("{} is not a history of commits, and is left as it is; name another cache", .0.display())]
    NotACache(PathBuf),
    /// A history's file is cut short or spoilt.
    #[error("{} is damaged ({cause}); get it again, or delete it to read afresh", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: String,
    },
    /// A history's file is of another version.
    #[error("{} is in version {version} of the format; open it with a newer Orrery", path.display())]
    Version {
        /// The file.
        path: PathBuf,
        /// Its version.
        version: u32,
    },
    /// A file would be replaced by a history from another source.
    #[error("{} holds a history from elsewhere, and is left as it is; name another cache", .0.display())]
    OtherHistory(PathBuf),
    /// The user has no folder for caches.
    #[error("there is no home folder to keep the history in; name a file with cache=FILE")]
    NoHome,
    /// The name of an account is not one.
    #[error("github takes the bare name of a user or an organisation, such as github=rust-lang")]
    Account,
    /// The server knows no such account.
    #[error("there is no account {0}; check its spelling")]
    NoAccount(String),
    /// The address of the API is malformed or unsafe.
    #[error(
        "GITHUB_API_URL must be like https://example.com/api/v3, with no password or query; \
         only loopback may be plain http"
    )]
    Api,
    /// The token cannot be one.
    #[error("the token has a space or a stray character in it; check GITHUB_TOKEN and GH_TOKEN")]
    MalformedToken,
    /// The program's logger would record the token.
    #[error("the log would record the token; set the level of `ureq_proto` below trace")]
    TokenWouldBeLogged,
    /// Private repositories were asked for with no token.
    #[error("private repositories need a token; put one in GITHUB_TOKEN")]
    PrivateWithoutToken,
    /// The server wants a valid token.
    #[error("GitHub wants a valid token; renew the one in GITHUB_TOKEN or GH_TOKEN, or unset it")]
    Unauthorised,
    /// No answer came.
    #[error("{host} cannot be reached ({cause})")]
    Unreachable {
        /// The API's host.
        host: String,
        /// Why.
        cause: String,
    },
    /// No more requests are allowed for a long time.
    #[error(
        "GitHub's rate limit is used up until {until}; run this again then, and it goes on from \
         the last whole repository. {}",
        if *has_token { "Forks, if they are read, need the most requests" } else { "A token in GITHUB_TOKEN raises the limit" }
    )]
    RateLimit {
        /// When it ends.
        until: String,
        /// Whether a token was sent.
        has_token: bool,
    },
    /// The server refused a request, or kept failing.
    #[error("GitHub answered {status}: {message}")]
    Refused {
        /// The HTTP status.
        status: u16,
        /// What it said.
        message: String,
    },
    /// A redirection or a paging link leads to another host.
    #[error("{0} points to another address, which is not followed; check GITHUB_API_URL")]
    Elsewhere(String),
    /// An answer is not what GitHub's API gives.
    #[error("the server's answer is not GitHub's: {0}; check GITHUB_API_URL")]
    Unintelligible(&'static str),
}

impl CommitsError {
    pub(super) fn in_file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    /// Whether trying again later may be all that is needed.
    pub(super) fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::Unreachable { .. } | Self::RateLimit { .. } | Self::Refused { status: 500.., .. }
        )
    }
}
