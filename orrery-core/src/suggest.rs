//! Suggestions for misspelt names.

/// The name in `known` that `typed` most resembles, ignoring letter case, if any is close.
pub fn nearest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    // In a short name, one slip leaves little likeness.
    let is_one_slip =
        |name: &str| name.len() > 2 && strsim::osa_distance(&typed, &name.to_lowercase()) == 1;
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|&(likeness, name)| likeness > 0.75 || is_one_slip(name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
