//! The numbered snapshots in a folder that another code wrote.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use super::{Error, error::InFile, parts};

/// Fewer digits than this number the parts of one snapshot.
const FEWEST_DIGITS: usize = 3;

/// The first file of each snapshot in `folder`, in order. They are the only series there, or else the
/// only one whose name starts with `snap`, as catalogues of groups are numbered too.
pub(super) fn snapshots_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut series = BTreeMap::<String, BTreeMap<u64, PathBuf>>::new();
    for entry in fs::read_dir(folder).in_file(folder)? {
        let entry = entry.in_file(folder)?;
        let (name, path) = (entry.file_name(), entry.path());
        if let Some((stem, number)) = name.to_str().and_then(stem_and_number)
            && let Some(first) = parts::locate(&path).filter(|first| first.is_file())
        {
            series.entry(stem.to_owned()).or_default().insert(number, first.into_owned());
        }
    }
    series.retain(|_, files| files.len() > 1);
    if series.len() > 1 {
        series.retain(|stem, _| stem.starts_with("snap"));
    }
    let only = series.pop_first().filter(|_| series.is_empty());
    Ok(only.into_iter().flat_map(|(_, files)| files.into_values()).collect())
}

fn stem_and_number(name: &str) -> Option<(&str, u64)> {
    let name = [".hdf5", ".gadget", ".tipsy"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(name);
    let name = name.strip_suffix(".0").unwrap_or(name);
    let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    Some((stem, digits.parse().ok()?)).filter(|_| digits.len() >= FEWEST_DIGITS)
}
