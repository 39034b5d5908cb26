//! Typing commands in a scratch folder.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use tempfile::TempDir;

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` as a shell would run it, with this build's `orrery` first on the path.
    pub fn command(&self, line: &str) -> Command {
        let built = Path::new(env!("CARGO_BIN_EXE_orrery")).parent().unwrap().to_owned();
        let others = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([built].into_iter().chain(env::split_paths(&others))).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {line}")]).current_dir(&self.0).env("PATH", path);
        command
    }

    /// The standard output of a `line` that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}\n{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Checks that `line` fails with one message and nothing else, and that it holds `expected`.
    pub fn refuses(&self, line: &str, expected: &str) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), &stdout[..]), (Some(1), &[][..]), "{line}\n{message}");
        assert_eq!(message.rfind("error: "), Some(0), "{line}\n{message}");
        assert!(message.contains(expected), "{line}\n{message}");
    }
}

/// A shell with the folder of other programs' snapshots as `real`.
pub fn with_real_snapshots() -> Shell {
    let (shell, folder) = (Shell::new(), env::var_os("ORRERY_SNAPSHOTS").unwrap());
    std::os::unix::fs::symlink(fs::canonicalize(folder).unwrap(), shell.path("real")).unwrap();
    shell
}
