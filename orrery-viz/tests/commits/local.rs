//! Repositories that git itself makes.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use orrery_viz::fields::{
    Sky,
    commits::{CommitsError, History},
};

use crate::{sizes, strands};

fn run(folder: &Path, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(folder);
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
    let output = git.env("GIT_AUTHOR_DATE", "2020-01-01T02:00:00+02:00").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Runs git's commands, which are parted by commas. A single word is a commit with that message.
fn git(folder: &Path, script: &str) {
    fs::create_dir_all(folder).unwrap();
    for command in script.split(", ") {
        match Vec::from_iter(command.split(' '))[..] {
            [message] => run(folder, &["commit", "--allow-empty", "-m", message]),
            ref arguments => run(folder, arguments),
        }
    }
}

fn branched(folder: &Path) -> PathBuf {
    let path = folder.join("dome");
    git(&path, "init -b main, a, checkout -b fix, b, c, checkout main, d, merge fix -m e");
    git(&path, "branch -d fix, checkout -b idea, f");
    path
}

#[test]
fn branches_are_strands_whichever_is_checked_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = branched(folder.path());
    let history = History::of_folder(&path).unwrap();
    assert_eq!(sizes(&history), [("dome", 6)]);
    assert_eq!(strands(&history.repositories[0]), ["main: a d e", "idea: f", "merged: b c"]);
    assert_eq!(history.repositories[0].strands[0].commits[0].time, 1_577_836_800);
    assert_eq!(History::of_folder(path.join(".git")).unwrap(), history);

    git(&path, "checkout --detach, g");
    assert_eq!(sizes(&History::of_folder(&path).unwrap()), [("dome", 7)]);
}

#[test]
fn a_folder_gives_each_kind_of_repository_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    git(&branched(root), "worktree add ../a-worktree main");
    git(root, "clone -b main dome old/dome, clone --bare dome bare.git, init empty");
    git(root, "clone --no-local --depth 2 dome shallow");
    git(&root.join("-wide é"), "init --object-format=sha256, a, b");
    fs::create_dir_all(root.join("broken/.git")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(root, root.join("old/loop")).unwrap();

    let history = History::of_folder(root).unwrap();
    let expected =
        [("-wide é", 2), ("bare", 6), ("dome", 6), ("empty", 0), ("shallow", 2), ("old/dome", 6)];
    assert_eq!(sizes(&history), expected);
    assert!(history.notices.len() == 1 && history.notices[0].contains("broken"));
}

#[test]
fn what_is_no_repository_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let of = |name: &str| History::of_folder(folder.path().join(name));
    assert!(matches!(of(""), Err(CommitsError::NoRepository(_))));
    assert!(of("absent").unwrap_err().to_string().contains("absent"));
    // The repository around a broken one does not answer for it.
    fs::create_dir_all(branched(folder.path()).join("broken/.git")).unwrap();
    assert!(matches!(of("dome/broken"), Err(CommitsError::Git { .. })));

    git(folder.path(), "init empty");
    let setting = format!("repos={}", folder.path().join("empty").display());
    assert!(Sky::open("commits", &[&setting]).err().unwrap().to_string().contains("no commits"));
}

#[test]
fn messages_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), "init -b main");
    for message in ["$(true) <b>%H%x00</b> \"星\"\n\nMore.", "\u{1b}[2Ja\u{202e}b", ""] {
        run(folder.path(), &["commit", "--allow-empty", "--allow-empty-message", "-m", message]);
    }
    let history = History::of_folder(folder.path()).unwrap();
    let subjects = history.repositories[0].strands[0].commits.iter().map(|it| &it.subject);
    assert!(subjects.eq(["$(true) <b>%H%x00</b> \"星\"", " [2Ja b", ""]));
}
