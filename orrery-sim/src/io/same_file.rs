//! Telling whether an output would replace an input.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::files_of;

/// The first of `outputs` that is one of the [files of](files_of) the `inputs`, through whatever
/// symbolic links and `..`.
pub(crate) fn find_input<P: AsRef<Path>>(
    outputs: impl IntoIterator<Item = P>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Option<P> {
    let mut outputs = outputs.into_iter().filter(|output| output.as_ref().exists()).peekable();
    outputs.peek()?;
    let files = inputs.into_iter().flat_map(files_of);
    let files: HashSet<PathBuf> = files.filter_map(|file| file.canonicalize().ok()).collect();
    outputs.find(|output| output.as_ref().canonicalize().is_ok_and(|file| files.contains(&file)))
}

/// Whether writing `output` would replace `input`, or one of the files that it stands for.
pub fn is_same_file(input: impl AsRef<Path>, output: impl AsRef<Path>) -> bool {
    find_input([output], [input]).is_some()
}
