//! Which keys each kind of entry takes.

use toml::{Table, Value};

use super::{AtKey, Entry, Model, OrbitTable, SceneError, mistakes::home_of};
use crate::nearest_name;

const SPHERE: [&str; 5] = ["count", "mass", "radius", "half_mass_radius", "anisotropy_radius"];
const DISC: [&str; 5] = ["count", "mass", "radius", "height", "toomre_q"];
const CLUSTER: [&str; 8] = [
    "profile",
    "virial_radius",
    "virial_ratio",
    "imf",
    "min_mass",
    "max_mass",
    "binary_fraction",
    "binary_separation",
];
const COMMON: [&str; 3] = ["name", "softening", "around"];
const PLACING: [&str; 3] = ["position", "velocity", "orbit"];

impl Model {
    const ALL: [Self; 10] = [
        Self::Plummer,
        Self::Hernquist,
        Self::Dehnen,
        Self::Nfw,
        Self::King,
        Self::Uniform,
        Self::Galaxy,
        Self::Cluster,
        Self::Ring,
        Self::Belt,
    ];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The keys that give a sphere of this shape; `None` if it is no shape of a sphere.
    fn shape_keys(self) -> Option<Vec<&'static str>> {
        let own: &[&str] = match self {
            Self::Plummer | Self::Hernquist => &["taper"],
            Self::Dehnen => &["gamma", "taper"],
            Self::Nfw => &["concentration", "taper"],
            Self::King => &["w0"],
            _ => return None,
        };
        Some([&SPHERE, own].concat())
    }

    /// Its keys, given those of a cluster's `shape`.
    fn keys(self, shape: &[&'static str]) -> Vec<&'static str> {
        let own = match self {
            Self::Uniform => vec!["count", "mass", "radius", "virial_ratio", "species"],
            Self::Galaxy => vec!["count", "disc", "bulge", "halo", "black_hole", "spin"],
            Self::Cluster => [shape, &CLUSTER, &["species"]].concat(),
            Self::Ring => vec!["count", "inner_radius", "outer_radius", "species", "spin"],
            Self::Belt => vec!["count", "orbit", "species", "spin"],
            _ => [self.shape_keys().unwrap_or_default(), vec!["black_hole", "species"]].concat(),
        };
        let placing = if matches!(self, Self::Ring | Self::Belt) { &[][..] } else { &PLACING };
        [&["model"], &own[..], &COMMON, placing].concat()
    }
}

impl Entry {
    const FILE_KEYS: &[&str] = &["file", "units", "isolated", "species", "spin"];

    /// Whether any kind of entry has a key of this `name`.
    pub(super) fn has_key(name: &str) -> bool {
        Self::FILE_KEYS.contains(&name)
            || Model::ALL.iter().any(|model| model.keys(&[]).contains(&name))
    }

    /// Checks that the entry at `key`, and each of its parts, has only keys of its own kind.
    pub(super) fn check_keys(&self, key: &str) -> Result<(), SceneError> {
        let (kind, keys) = match (&self.file, self.model) {
            (Some(_), Some(_)) => {
                return Err(SceneError::key(key, "give either a `file` or a `model`"));
            }
            (Some(_), None) => ("a file".to_owned(), [Self::FILE_KEYS, &COMMON, &PLACING].concat()),
            (None, None) => (
                "a single body (an entry with no `file` or `model`)".to_owned(),
                [&["mass", "radius", "species"][..], &COMMON, &PLACING].concat(),
            ),
            (None, Some(model)) => {
                let shape = shape_keys(self.profile.unwrap_or(Model::Plummer), key, "profile")?;
                (format!("the model `{}`", model.name()), model.keys(&shape))
            }
        };
        self.allow(key, &kind, &keys)?;
        if let Some(disc) = &self.disc {
            disc.allow(&format!("{key}.disc"), "a disc", &DISC)?;
        }
        for (name, part) in [("bulge", &self.bulge), ("halo", &self.halo)] {
            let (Some(part), key) = (part, format!("{key}.{name}")) else { continue };
            let chooser = if part.model.is_some() { "model" } else { "profile" };
            let shape = part.model.or(part.profile).unwrap_or(Model::Hernquist);
            let keys = [vec![chooser], shape_keys(shape, &key, chooser)?].concat();
            part.allow(&key, &format!("this {} {name}", shape.name()), &keys)?;
        }
        Ok(())
    }

    fn allow(&self, key: &str, kind: &str, keys: &[&str]) -> Result<(), SceneError> {
        let given = Table::try_from(self).at_key(key)?;
        let Some(stray) = given.keys().find(|name| !keys.contains(&name.as_str())) else {
            return Ok(());
        };
        let own = format!("the keys of {kind} are {}", keys.join(", "));
        let problem = match advice(stray, keys) {
            Some(advice) if Self::has_key(stray) => format!("{advice}; {own}"),
            Some(advice) => format!("unknown key; {advice} ({own})"),
            None => format!("unknown key; {own}"),
        };
        Err(SceneError::key(format!("{key}.{stray}"), problem))
    }
}

fn shape_keys(shape: Model, key: &str, name: &str) -> Result<Vec<&'static str>, SceneError> {
    let problem = "this is no shape of a sphere; use plummer, hernquist, dehnen, nfw or king";
    shape.shape_keys().ok_or(problem).at_key(format!("{key}.{name}"))
}

/// What was likely meant by a `stray` key, in an entry that takes these `keys`.
fn advice(stray: &str, keys: &[&str]) -> Option<String> {
    if stray == "units" {
        let advice = "only a file has units of its own, and the scene's go above the first [table]";
        return Some(advice.to_owned());
    }
    if Entry::has_key(stray) {
        let takers = Model::ALL.into_iter().filter(|model| model.keys(&[]).contains(&stray));
        return Some(match &Vec::from_iter(takers.map(Model::name))[..] {
            [only] => format!("this key is for the model `{only}`"),
            _ => "this key does not belong here".to_owned(),
        });
    }
    let as_element = Table::from_iter([(stray.to_owned(), Value::Integer(1))]);
    if keys.contains(&"orbit") && as_element.try_into::<OrbitTable>().is_ok() {
        return Some(format!("did you mean `orbit = {{ {stray} = ... }}`?"));
    }
    let nearest = || nearest_name(stray, keys.iter().copied());
    home_of(stray).or_else(|| nearest().map(|name| format!("did you mean `{name}`?")))
}
