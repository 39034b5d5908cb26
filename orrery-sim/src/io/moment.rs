//! `PATH@TIME`, which names one time of a run or of a file that holds several.

use std::path::Path;

use super::Problem;

/// The file or folder that `path` names, and the time if it names one. A file's own name wins.
pub(super) fn split(path: &Path) -> (&Path, Option<f64>) {
    let with_time = || {
        let (stored, time) = path.to_str()?.rsplit_once('@')?;
        let time = time.parse().ok().filter(|time: &f64| time.is_finite())?;
        (!path.exists() && Path::new(stored).exists()).then_some((Path::new(stored), Some(time)))
    };
    with_time().unwrap_or((path, None))
}

/// The file or folder that `path` names, which is `path` without any `@TIME`.
pub fn without_time(path: &Path) -> &Path {
    split(path).0
}

/// The index of `wanted` in `times`. It may be typed with fewer digits, if that leaves no doubt.
pub(super) fn find(times: &[f64], wanted: f64) -> Result<usize, Problem> {
    let distances = || times.iter().map(|time| (time - wanted).abs()).enumerate();
    let (index, miss) = distances()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .ok_or_else(|| Problem::Unsupported("it states no time; leave out the @".to_owned()))?;
    let others = distances().filter(|&(other, _)| times[other] != times[index]);
    let slack = others.map(|(_, miss)| 1e-3 * miss).fold(1e-6 * wanted.abs(), f64::min);
    if miss <= slack {
        Ok(index)
    } else {
        Err(Problem::NoSuchTime { wanted, nearest: times[index] })
    }
}

/// For a file of these `times` whose first is read by default, a notice if it was and there are more.
pub(super) fn notice_of_others(times: &[f64], wanted: Option<f64>) -> Option<String> {
    let (&[first, .., last], None) = (times, wanted) else { return None };
    let count = times.len();
    Some(format!(
        "this is the first of {count} times, from {first} to {last}; add @TIME to the file's name for another"
    ))
}
