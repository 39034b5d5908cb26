//! Checkpoint files: a signature, a format version, MessagePack with named fields, and the CRC-32
//! of all that. Numbers outside the MessagePack are little-endian.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{RunError, driver::Record, error::in_file};
use crate::{
    Checkpoint,
    io::{RunFolder, create_atomically},
};

pub(super) const SIGNATURE: [u8; 8] = *b"ORRERYCP";
const VERSION: u32 = 1;
const BUFFER_BYTES: usize = 1 << 18;

/// All that resuming needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved<'a> {
    /// The release of Orrery that wrote it.
    pub release: Cow<'a, str>,
    /// The resolved scene, as TOML.
    pub scene: Cow<'a, str>,
    pub record: Cow<'a, Record>,
    pub simulation: Checkpoint<'a>,
}

/// Where the last checkpoint is, and where the one before it is.
pub(super) fn paths(folder: &RunFolder) -> [PathBuf; 2] {
    ["checkpoint.bin", "checkpoint.previous.bin"].map(|name| folder.path().join(name))
}

/// Writes a checkpoint and keeps the one before it. A sound one exists at every moment.
pub(super) fn save(folder: &RunFolder, saved: &Saved<'_>) -> Result<(), RunError> {
    let [last, previous] = paths(folder);
    if last.exists() {
        fs::rename(&last, previous).map_err(in_file(&last))?;
    }
    create_atomically(&last, |draft| {
        let mut file = File::options().read(true).write(true).open(draft)?;
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, &file);
        writer.write_all(&SIGNATURE)?;
        writer.write_all(&VERSION.to_le_bytes())?;
        rmp_serde::encode::write_named(&mut writer, saved).map_err(|error| match error {
            rmp_serde::encode::Error::InvalidValueWrite(cause) => cause.into(),
            other => io::Error::other(other),
        })?;
        writer.into_inner()?.rewind()?;
        let sum = checksum(&file)?;
        file.write_all(&sum)
    })
    .map_err(in_file(&last))
}

/// Reads the last sound checkpoint. A damaged one is named in `notices` and removed, so that it
/// does not take the sound one's place at the next save.
pub(super) fn load(
    folder: &RunFolder,
    notices: &mut Vec<String>,
) -> Result<Saved<'static>, RunError> {
    let [last, previous] = paths(folder);
    if !last.exists() {
        return read(&previous);
    }
    match read(&last) {
        Err(damaged @ RunError::Damaged(_)) => {
            let saved = read(&previous).map_err(|_| damaged)?;
            fs::remove_file(&last).map_err(in_file(&last))?;
            notices.push(format!("{} is damaged; using the checkpoint before it", last.display()));
            Ok(saved)
        }
        result => result,
    }
}

fn read(path: &Path) -> Result<Saved<'static>, RunError> {
    let damaged = || RunError::Damaged(path.to_owned());
    let file = File::open(path).map_err(in_file(path))?;
    if version(&file).map_err(in_file(path))?.ok_or_else(damaged)? > VERSION {
        return Err(RunError::Newer(path.to_owned()));
    }
    rmp_serde::from_read(BufReader::with_capacity(BUFFER_BYTES, file)).map_err(|_| damaged())
}

/// The format version of a sound file, which is left at the start of its MessagePack.
fn version(mut file: &File) -> io::Result<Option<u32>> {
    let [mut stored_sum, mut version] = [[0; 4]; 2];
    let mut signature = [0; SIGNATURE.len()];
    let length = file.metadata()?.len();
    if length < (signature.len() + version.len() + stored_sum.len()) as u64 {
        return Ok(None);
    }
    let sum = checksum(file.take(length - stored_sum.len() as u64))?;
    file.read_exact(&mut stored_sum)?;
    file.rewind()?;
    file.read_exact(&mut signature)?;
    file.read_exact(&mut version)?;
    Ok((sum == stored_sum && signature == SIGNATURE).then_some(u32::from_le_bytes(version)))
}

fn checksum(source: impl Read) -> io::Result<[u8; 4]> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, source);
    let mut hasher = crc32fast::Hasher::new();
    while let length @ 1.. = reader.fill_buf()?.len() {
        hasher.update(reader.buffer());
        reader.consume(length);
    }
    Ok(hasher.finalize().to_le_bytes())
}
