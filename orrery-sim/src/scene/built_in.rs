//! The scenes that come with Orrery.

/// A scene that can be named in place of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its commented TOML.
    pub text: &'static str,
}

macro_rules! built_in {
    ($($name:literal,)*) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../scenes/", $name, ".toml")) }),*]
    };
}

impl BuiltIn {
    /// Every built-in scene.
    pub const ALL: &[Self] = built_in![
        "collision",
        "antennae",
        "milky-way",
        "milky-way-andromeda",
        "bar",
        "hernquist",
        "plummer",
        "cluster",
        "cold-collapse",
        "stream",
        "solar-system",
        "trojans",
        "figure-eight",
        "pythagorean",
        "kozai",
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
