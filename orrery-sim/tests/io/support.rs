use std::{fs, path::PathBuf};

use orrery_sim::{Bodies, Body, Species, io};
use tempfile::TempDir;

/// A folder that is removed at the end of a test.
pub struct Scratch(pub TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }
}

/// Reads a file of this content, whose name says nothing of its format.
pub fn read(content: impl AsRef<[u8]>) -> Result<io::Snapshot, io::Error> {
    io::read(Scratch::new().file("input", content))
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, io::Error>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, instead of refused with {words:?}") };
    let message = error.to_string();
    assert!(message.starts_with(error.path.to_str().unwrap()), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "expected {words:?} in: {message}");
}

#[track_caller]
pub fn assert_says(notices: &[String], words: &str) {
    assert!(
        notices.iter().any(|notice| notice.contains(words)),
        "expected {words:?} in {notices:?}"
    );
}

#[track_caller]
pub fn assert_every_truncation_is_refused(whole: &[u8]) {
    let scratch = Scratch::new();
    io::read(scratch.file("input", whole)).unwrap();
    for length in 0..whole.len() {
        let result = io::read(scratch.file("input", &whole[..length]));
        // HDF5 that lacks all of its checksums and nothing else is what an editor leaves.
        let is_whole = |read: io::Snapshot| read.notices.concat().contains("has no checksums");
        assert!(
            result.ok().is_none_or(is_whole),
            "{length} of {} bytes were accepted",
            whole.len()
        );
    }
}

/// Checks that each range of the file is that part of the whole.
pub fn assert_ranges_agree(path: &std::path::Path) {
    let whole = io::read(path).unwrap();
    assert_eq!(io::read_header(path).unwrap(), whole.header);
    let count = whole.bodies.len();
    for (start, end) in (0..=count).flat_map(|start| (start..=count).map(move |end| (start, end))) {
        let part = io::read_range(path, start..end).unwrap();
        assert_eq!(part.bodies, whole.bodies.select(&Vec::from_iter(start..end)), "{start}..{end}");
        assert_eq!(part.header, whole.header);
    }
    assert_refused(io::read_range(path, 0..count + 1), &[&format!("holds 0..{count}")]);
}

/// A body of each of these species, with numbers that single precision holds exactly.
pub fn bodies_of(species: &[Species]) -> Bodies {
    let body = |(i, &species)| {
        let n = f64::from(i);
        Body { species, ..Body::new(n / 4.0, [n, n + 0.5, -n], [-2.0 * n, 0.25, n * n]) }
    };
    (1..).zip(species).map(body).collect()
}

/// The `bodies`, moved as single precision can hold.
pub fn moved(bodies: &Bodies) -> Bodies {
    let mut moved = bodies.clone();
    moved.shift([0.5, -1.0, 2.0].into(), [4.0, 0.25, -8.0].into());
    moved
}

/// The file that `convert_like` makes of `later` bodies at time 0.75, which it gets in reverse order.
pub fn hand_back(scratch: &Scratch, original: &str, later: &Bodies) -> Result<PathBuf, io::Error> {
    let reversed = later.select(&Vec::from_iter((0..later.len()).rev()));
    let (mut header, [input, output]) =
        (io::Header::default(), ["later.gadget", "back"].map(|it| scratch.path(it)));
    header.time = Some(0.75);
    io::write(&input, &header, &reversed)?;
    let options = io::ConvertOptions { overwrite: true, units: None };
    io::convert_like(input, &output, scratch.path(original), options).map(|_| output)
}
