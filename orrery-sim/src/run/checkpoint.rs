//! Checkpoint files: a signature, a format version, MessagePack with named fields, and the CRC-32
//! of all that. Numbers outside the MessagePack are little-endian.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{RunError, driver::Record, error::in_file, folder, parts::Parts};
use crate::{
    Checkpoint,
    io::{RunFolder, create_atomically},
    ranks::Ranks,
};

const SIGNATURE: [u8; 8] = *b"ORRERYCP";
/// The format versions of a checkpoint that is one file, and of one that has [`Parts`].
const WHOLE: u32 = 1;
pub(super) const IN_PARTS: u32 = 2;
const BUFFER_BYTES: usize = 1 << 18;

pub(super) type Checksum = [u8; 4];

/// All that resuming needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved<'a> {
    /// The release of Orrery that wrote it.
    pub release: Cow<'a, str>,
    /// The resolved scene, as TOML.
    pub scene: Cow<'a, str>,
    pub record: Cow<'a, Record>,
    pub simulation: Checkpoint<'a>,
    #[serde(default)]
    pub parts: Parts,
}

/// Where the last checkpoint is, and where the one before it is.
pub(super) fn paths(folder: &RunFolder) -> [PathBuf; 2] {
    ["checkpoint.bin", "checkpoint.previous.bin"].map(|name| folder.path().join(name))
}

/// Whether a file begins as checkpoints and their parts do.
pub(super) fn is_one(path: &Path) -> bool {
    folder::begins_with(path, &SIGNATURE)
}

/// Writes a checkpoint and keeps the one before it. A sound one exists at every moment.
///
/// `saved` has this rank's share, and the last checkpoint's generation. The new one's is returned.
pub(super) fn save(
    folder: &RunFolder,
    mut saved: Saved<'_>,
    ranks: &Ranks,
) -> Result<u64, RunError> {
    saved.parts = Parts::write(folder, saved.parts.generation, &saved.simulation, ranks)?;
    if ranks.is_first() {
        let [last, previous] = paths(folder);
        if last.exists() {
            fs::rename(&last, previous).map_err(in_file(&last))?;
        }
        if !saved.parts.are_none() {
            saved.simulation = saved.simulation.without_bodies();
        }
        write(&last, if saved.parts.are_none() { WHOLE } else { IN_PARTS }, &saved)?;
        saved.parts.remove_others(folder)?;
    }
    // No rank may begin the next parts while old ones are being removed.
    ranks.wait();
    Ok(saved.parts.generation)
}

pub(super) fn write(
    path: &Path,
    version: u32,
    content: &impl Serialize,
) -> Result<Checksum, RunError> {
    create_atomically(path, |draft| {
        let mut file = File::options().read(true).write(true).open(draft)?;
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, &file);
        writer.write_all(&SIGNATURE)?;
        writer.write_all(&version.to_le_bytes())?;
        rmp_serde::encode::write_named(&mut writer, content).map_err(|error| match error {
            rmp_serde::encode::Error::InvalidValueWrite(cause) => cause.into(),
            other => io::Error::other(other),
        })?;
        writer.into_inner()?.rewind()?;
        let sum = checksum(&file)?;
        file.write_all(&sum).map(|()| sum)
    })
    .map_err(in_file(path))
}

/// Reads this rank's share of the last sound checkpoint. A damaged one is named in `notices` and
/// removed, so that it does not take the sound one's place at the next save.
pub(super) fn load(
    folder: &RunFolder,
    ranks: &Ranks,
    notices: &mut Vec<String>,
) -> Result<Saved<'static>, RunError> {
    let [last, previous] = paths(folder);
    if !ranks.any(ranks.is_first() && last.exists()) {
        return read_share(folder, &previous, ranks);
    }
    match read_share(folder, &last, ranks) {
        Err(RunError::Damaged(file)) => {
            let saved = read_share(folder, &previous, ranks);
            let saved = saved.map_err(|_| RunError::Damaged(file.clone()))?;
            if ranks.is_first() {
                fs::remove_file(&last).map_err(in_file(&last))?;
            }
            notices.push(format!("{} is damaged; using the checkpoint before it", file.display()));
            Ok(saved)
        }
        result => result,
    }
}

/// The first rank reads the file at `path`, and tells the others all of it but any bodies.
fn read_share(folder: &RunFolder, path: &Path, ranks: &Ranks) -> Result<Saved<'static>, RunError> {
    let own = match ranks.is_first().then(|| read::<Saved<'static>>(path)) {
        None | Some(Err(RunError::Damaged(_))) => None,
        Some(result) => Some(result?.0),
    };
    let told = ranks.first_some(own.as_ref().map(|saved| Saved {
        release: saved.release.clone(),
        scene: saved.scene.clone(),
        record: saved.record.clone(),
        simulation: saved.simulation.without_bodies(),
        parts: saved.parts.clone(),
    }));
    let mut saved = own.or(told).ok_or_else(|| RunError::Damaged(path.to_owned()))?;
    saved.parts.read(folder, &mut saved.simulation, ranks).map(|()| saved)
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, Checksum), RunError> {
    let damaged = || RunError::Damaged(path.to_owned());
    let file = File::open(path).map_err(in_file(path))?;
    let (version, sum) = version(&file).map_err(in_file(path))?.ok_or_else(damaged)?;
    if version > IN_PARTS {
        return Err(RunError::Newer(path.to_owned()));
    }
    let content = rmp_serde::from_read(BufReader::with_capacity(BUFFER_BYTES, file));
    Ok((content.map_err(|_| damaged())?, sum))
}

/// The format version and the checksum of a sound file, which is left at the start of its MessagePack.
fn version(mut file: &File) -> io::Result<Option<(u32, Checksum)>> {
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
    Ok((sum == stored_sum && signature == SIGNATURE).then_some((u32::from_le_bytes(version), sum)))
}

fn checksum(source: impl Read) -> io::Result<Checksum> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, source);
    let mut hasher = crc32fast::Hasher::new();
    while let length @ 1.. = reader.fill_buf()?.len() {
        hasher.update(reader.buffer());
        reader.consume(length);
    }
    Ok(hasher.finalize().to_le_bytes())
}
