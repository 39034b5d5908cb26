//! Telling whether an output would replace an input.

use std::path::Path;

/// Whether two paths lead to one existing file, through whatever symbolic links and `..`.
pub fn is_same_file(a: impl AsRef<Path>, b: impl AsRef<Path>) -> bool {
    a.as_ref().canonicalize().is_ok_and(|a| b.as_ref().canonicalize().is_ok_and(|b| a == b))
}
