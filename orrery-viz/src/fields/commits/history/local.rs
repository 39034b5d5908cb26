//! Reads repositories on this machine, through git's plumbing commands.

use std::{
    collections::{HashSet, VecDeque},
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

use super::{
    Commit, CommitsError, History, Repository, check_size,
    graph::{Graph, Tip},
    plain_line,
};

/// How many folders down repositories are looked for.
const DEEPEST: usize = 4;
/// Within a hook git sets these, and they would lead to the hook's repository.
const OTHER_REPOSITORY: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];

impl History {
    /// Reads the repository at `path`, or those up to four folders below it, with their local and
    /// remote branches. It needs the `git` program, and changes and fetches nothing.
    pub fn of_folder(path: impl AsRef<Path>) -> Result<Self, CommitsError> {
        let path = path.as_ref();
        let root = fs::canonicalize(path).map_err(CommitsError::in_file(path))?;
        let folders = find_repositories(&root)?;
        if folders.is_empty() {
            return Err(CommitsError::NoRepository(path.to_owned()));
        }
        check_size(folders.len(), 0)?;
        let stores: Vec<_> = folders.par_iter().map(|folder| store(folder)).collect();
        // The worktrees of one repository share a store, which is read once.
        let mut seen = HashSet::new();
        let distinct =
            Vec::from_iter(folders.iter().zip(stores).filter(|(_, store)| {
                store.as_ref().map_or(true, |store| seen.insert(store.clone()))
            }));
        // Counted on the way, so that too many are refused before they fill the memory.
        let commits = AtomicUsize::new(0);
        let read_one = |(folder, store): (&PathBuf, Result<PathBuf, CommitsError>)| {
            check_size(0, commits.load(Ordering::Relaxed))?;
            let repository = store.and_then(|_| read(folder, &root))?;
            commits.fetch_add(repository.commit_count(), Ordering::Relaxed);
            Ok(repository)
        };
        let results: Vec<Result<_, CommitsError>> =
            distinct.into_par_iter().map(read_one).collect();

        let (mut history, is_any_sound) = (Self::default(), results.iter().any(Result::is_ok));
        for result in results {
            match result {
                Err(error @ CommitsError::Git { .. }) if is_any_sound => {
                    history.notices.push(format!("left out: {error}"));
                }
                result => history.repositories.push(result?),
            }
        }
        check_size(0, history.commit_count())?;
        Ok(history)
    }
}

/// Repositories with a store of their own come first, and so give their names to their worktrees.
fn find_repositories(root: &Path) -> Result<Vec<PathBuf>, CommitsError> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut queue = VecDeque::from([(root.to_owned(), 0)]);
    while let Some((folder, depth)) = queue.pop_front() {
        if !fs::canonicalize(&folder).is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        if is_bare || folder.join(".git").exists() {
            found.push(folder);
        } else if depth < DEEPEST {
            let entries = match fs::read_dir(&folder) {
                Err(cause) if depth == 0 => return Err(CommitsError::in_file(root)(cause)),
                entries => entries.into_iter().flatten().flatten(),
            };
            let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
            let mut inner = Vec::from_iter(shown.map(|it| it.path()).filter(|it| it.is_dir()));
            inner.sort_by_cached_key(|path| (path.is_symlink(), path.clone()));
            queue.extend(inner.into_iter().map(|path| (path, depth + 1)));
        }
    }
    found.sort_by_cached_key(|folder| folder.join(".git").is_file());
    Ok(found)
}

/// The folder that holds the repository's objects.
fn store(folder: &Path) -> Result<PathBuf, CommitsError> {
    let store = folder.join(git(folder, &["rev-parse", "--git-common-dir"])?.trim_end());
    Ok(fs::canonicalize(&store).unwrap_or(store))
}

fn read(folder: &Path, root: &Path) -> Result<Repository, CommitsError> {
    let strands = graph(folder)?.into_strands(tips(folder)?);
    Ok(Repository { name: name(folder, root), strands, ..Repository::default() })
}

/// The way from `root`, so that `old/site` and `new/site` differ, and nothing above it is told.
fn name(folder: &Path, root: &Path) -> String {
    let within = folder.strip_prefix(root).ok().filter(|way| !way.as_os_str().is_empty());
    let own = || root.iter().rfind(|part| *part != ".git").unwrap_or_default();
    let way = within.map_or_else(own, Path::as_os_str).to_string_lossy();
    plain_line(way.strip_suffix(".git").unwrap_or(&way))
}

/// The default branch first, whichever is checked out; then local ones, then remote ones.
fn tips(folder: &Path) -> Result<Vec<Tip>, CommitsError> {
    let format = "--format=%(objectname)%00%(refname:lstrip=2)%00%(symref:lstrip=3)%00%(HEAD)";
    let listing = git(folder, &["for-each-ref", format, "refs/heads", "refs/remotes"])?;
    let rows = Vec::from_iter(listing.lines().filter_map(fields::<4>));
    let named_by_remote =
        rows.iter().find(|[_, name, ..]| *name == "origin/HEAD").map(|row| row[2]);
    let defaults = Vec::from_iter(named_by_remote.into_iter().chain(["main", "master", "trunk"]));
    let mut branches = Vec::from_iter(rows.into_iter().filter(|[_, _, link, _]| link.is_empty()));
    branches.sort_by_key(|[_, name, _, mark]| {
        let name = name.strip_prefix("origin/").unwrap_or(name);
        let rank = defaults.iter().position(|default| *default == name);
        (rank.unwrap_or(defaults.len()), *mark != "*")
    });
    let tip = |[id, name, ..]: [&str; 4]| Tip { branch: plain_line(name), id: id.to_owned() };
    Ok(branches.into_iter().map(tip).collect())
}

fn graph(folder: &Path) -> Result<Graph, CommitsError> {
    let most = format!("--max-count={}", History::MOST_COMMITS + 1);
    let how = ["rev-list", &most, "--encoding=UTF-8", "--format=%H%x00%P%x00%at%x00%s"];
    // In a repository with no commits, HEAD is missing.
    let which = ["--branches", "--remotes", "--ignore-missing", "HEAD", "--"];
    let listing = git(folder, &[&how[..], &which].concat())?;
    let mut graph = Graph::default();
    for [id, parents, time, subject] in listing.lines().filter_map(fields) {
        let commit = Commit { time: time.parse().unwrap_or(0), subject: plain_line(subject) };
        graph.insert(id.to_owned(), parents.split_whitespace().map(String::from).collect(), commit);
    }
    Ok(graph)
}

fn fields<const N: usize>(line: &str) -> Option<[&str; N]> {
    Vec::from_iter(line.splitn(N, '\0')).try_into().ok()
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, CommitsError> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).stdin(Stdio::null());
    for variable in OTHER_REPOSITORY {
        command.env_remove(variable);
    }
    // Given a damaged repository, git would otherwise answer for one that surrounds it.
    let real = fs::canonicalize(folder).map_err(CommitsError::in_file(folder))?;
    command.env("GIT_CEILING_DIRECTORIES", real.parent().unwrap_or(&real));
    let output = command.env("GIT_NO_LAZY_FETCH", "1").output().map_err(CommitsError::NoGit)?;
    if !output.status.success() {
        let message = plain_line(&String::from_utf8_lossy(&output.stderr));
        return Err(CommitsError::Git { path: folder.to_owned(), message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
