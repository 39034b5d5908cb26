//! The scenes that come with Orrery.

/// A scene that can be named in place of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its commented TOML.
    pub text: &'static str,
}

impl BuiltIn {
    /// Every built-in scene.
    pub const ALL: &[Self] = &[
        Self { name: "collision", text: include_str!("../../scenes/collision.toml") },
        Self { name: "hernquist", text: include_str!("../../scenes/hernquist.toml") },
        Self { name: "plummer", text: include_str!("../../scenes/plummer.toml") },
    ];

    /// The scene of this name, in any letter case.
    pub fn named(name: &str) -> Result<Self, super::SceneError> {
        let found = Self::ALL.iter().find(|scene| scene.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| super::SceneError::NotFound(name.to_owned()))
    }

    /// What it shows, which is the first line of its text.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}
