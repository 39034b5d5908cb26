//! What the targets for snapshot files share.

use std::{fs, sync::LazyLock};

use libfuzzer_sys::Corpus;
use orrery_sim::io::{self, Format};
use tempfile::NamedTempFile;

static INPUT: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

/// Reads a file of these `bytes`, if it looks like the `format`. It may be refused, but if it is not,
/// its parts must agree with the whole.
pub fn read_as(format: Format, bytes: &[u8]) -> Corpus {
    fs::write(&*INPUT, bytes).unwrap();
    if Format::of_content(&*INPUT).ok() != Some(format) {
        return Corpus::Reject;
    }
    if let Ok(whole) = io::read(&*INPUT) {
        let count = whole.bodies.len();
        assert_eq!(io::Summary::from(&whole).count, whole.header.count);
        let last = io::read_range(&*INPUT, count - 1..count).unwrap().bodies;
        assert_eq!(last.at(0), whole.bodies.at(count - 1));
    }
    Corpus::Keep
}
