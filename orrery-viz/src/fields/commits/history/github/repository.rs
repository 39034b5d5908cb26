//! Reads one repository from GitHub.

use std::{collections::HashSet, time::UNIX_EPOCH};

use serde::Deserialize;

use super::client::Client;
use crate::fields::commits::{
    Commit, CommitsError, Repository,
    history::{
        check_size,
        graph::{Graph, Tip},
    },
};

/// What GitHub answers for a repository that is empty, or is still being made.
const CONFLICT: u16 = 409;

/// A repository in the list of an account.
#[derive(Deserialize)]
pub(super) struct Listed {
    pub name: String,
    #[serde(default)]
    pub private: bool,
    #[serde(default)]
    pub fork: bool,
    pub owner: Option<Owner>,
    pub pushed_at: Option<String>,
    default_branch: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Owner {
    pub login: String,
}

#[derive(Deserialize)]
struct Branch {
    name: String,
    commit: Id,
}

#[derive(Deserialize)]
struct Id {
    sha: String,
}

#[derive(Deserialize)]
struct Entry {
    sha: String,
    parents: Vec<Id>,
    commit: Details,
}

#[derive(Deserialize)]
struct Details {
    message: String,
    author: Option<Signature>,
    committer: Option<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    date: Option<String>,
}

impl Details {
    fn time(&self) -> i64 {
        let dates = [&self.author, &self.committer].into_iter().flatten().flat_map(|it| &it.date);
        let mut times = dates.filter_map(|date| humantime::parse_rfc3339(date).ok());
        let age = times.next().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        age.map_or(0, |age| age.as_secs() as i64)
    }
}

/// Whether a name from the user or the server can stand in an address as it is.
pub(super) fn is_plain_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    name.bytes().all(is_allowed) && !matches!(name, "" | "." | "..")
}

impl Listed {
    pub fn read(&self, account: &str, client: &mut Client<'_>) -> Result<Repository, CommitsError> {
        let path = format!("/repos/{account}/{}", checked(&self.name)?);
        let (mut graph, mut tips) = (Graph::default(), Vec::new());
        let result = client.list(&format!("{path}/branches?per_page=100")).and_then(|branches| {
            let mut branches: Vec<Branch> = branches;
            branches.sort_by_key(|branch| Some(&branch.name) != self.default_branch.as_ref());
            branches.into_iter().try_for_each(|Branch { name, commit }| {
                read_ancestors(&path, &commit.sha, &mut graph, client)?;
                tips.push(Tip { branch: client.tidy(&name), id: commit.sha });
                Ok(())
            })
        });
        let pushed = match result {
            // Without the time of a push, it is asked for again the next time.
            Err(CommitsError::Refused { status: CONFLICT, .. }) if tips.is_empty() => None,
            result => result.map(|()| self.pushed_at.as_deref().map(|time| client.tidy(time)))?,
        };
        let (name, strands) = (client.tidy(&self.name), graph.into_strands(tips));
        Ok(Repository { name, is_private: self.private, pushed, strands })
    }
}

/// Pages back from `tip` only until every parent is known, so shared history is fetched once.
fn read_ancestors(
    path: &str,
    tip: &str,
    graph: &mut Graph,
    client: &mut Client<'_>,
) -> Result<(), CommitsError> {
    if graph.contains(tip) {
        return Ok(());
    }
    let mut wanted = HashSet::from([tip.to_owned()]);
    let list = format!("{path}/commits?sha={}&per_page=100", checked(tip)?);
    client.pages(&list, |client, page: Vec<Entry>| {
        for Entry { sha, parents, commit } in page {
            let parents = Vec::from_iter(parents.into_iter().map(|parent| parent.sha));
            wanted.extend(parents.iter().cloned());
            let commit = Commit { time: commit.time(), subject: client.tidy(&commit.message) };
            graph.insert(sha, parents, commit);
        }
        check_size(0, graph.len())?;
        wanted.retain(|id| !graph.contains(id));
        Ok(!wanted.is_empty())
    })
}

fn checked(name: &str) -> Result<&str, CommitsError> {
    let complaint = CommitsError::Unintelligible("it has a name that GitHub does not allow");
    is_plain_name(name).then_some(name).ok_or(complaint)
}
