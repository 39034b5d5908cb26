//! Checksums that follow the end of the HDF5 content, where other programs do not look.
//!
//! The HDF5 library trusts a file's structure, and damage there can hang it. So all but the bulk of
//! the numbers is checked before the library sees the file, and that bulk as it is read.

use std::{
    fs::{File, Metadata},
    io::{self, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use positioned_io::ReadAt;

use super::hints::{reserve, start_saving};
use crate::io::{Problem, binary::bytes_at};

/// The content has one entry for each block of this many bytes.
const BLOCK: u64 = 1 << 14;
/// A block's CRC-32, then 1 if it holds nothing but numbers and 0 if not.
const ENTRY: usize = 5;
/// The last bytes of a sealed file. The digit is the version of the seal.
const MARK: [u8; 8] = *b"ORRERYS1";
/// After the entries: the length of the content, the CRC-32 of the seal so far, and the mark.
const FOOT: usize = 8 + 4 + MARK.len();

/// Writes plain numbers into a file beside the HDF5 library, and seals it once that has closed it.
pub(super) struct Sealer {
    file: File,
    /// An entry for each block so far. The lock is also the turn to write: the system takes one write
    /// to a file at a time, and would keep the other threads spinning.
    entries: Mutex<Vec<Entry>>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    sum: Option<u32>,
    is_numbers: bool,
}

/// The blocks that lie wholly within `bytes`.
fn blocks_within(bytes: &Range<u64>) -> Range<usize> {
    let first = bytes.start.div_ceil(BLOCK);
    first as usize..(bytes.end / BLOCK).max(first) as usize
}

impl Sealer {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::options().read(true).write(true).open(path)?,
            entries: Mutex::default(),
        })
    }

    /// The entries, of which there are now at least `count`.
    fn entries(&self, count: usize) -> MutexGuard<'_, Vec<Entry>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let count = count.max(entries.len());
        entries.resize(count, Entry::default());
        entries
    }

    /// Notes that these `bytes` are about to be written with plain numbers.
    pub fn expect_numbers(&self, bytes: Range<u64>) {
        let blocks = blocks_within(&bytes);
        if !blocks.is_empty() {
            reserve(&self.file, bytes);
        }
        self.entries(blocks.end)[blocks].iter_mut().for_each(|entry| entry.is_numbers = true);
    }

    /// Writes `bytes` at an offset that nothing else writes, and sums them while they are at hand.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let blocks = blocks_within(&(offset..offset + bytes.len() as u64));
        let whole =
            bytes.get((blocks.start as u64 * BLOCK - offset) as usize..).unwrap_or_default();
        let sums = Vec::from_iter(whole.chunks_exact(BLOCK as usize).map(crc32fast::hash));
        let mut entries = self.entries(blocks.end);
        entries[blocks.clone()].iter_mut().zip(sums).for_each(|(entry, sum)| entry.sum = Some(sum));
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).write_all(bytes)?;
        drop(entries);
        if !blocks.is_empty() {
            start_saving(&self.file, blocks.start as u64 * BLOCK..blocks.end as u64 * BLOCK);
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        let length = (&self.file).seek(SeekFrom::End(0))?;
        let count = length.div_ceil(BLOCK) as usize;
        let (mut seal, mut buffer) = (Vec::new(), Vec::new());
        for (start, entry) in (0..).step_by(BLOCK as usize).zip(&self.entries(count)[..count]) {
            let block = start..length.min(start + BLOCK);
            let read =
                || read_into(&self.file, block, &mut buffer).map(|()| crc32fast::hash(&buffer));
            seal.extend(entry.sum.map_or_else(read, Ok)?.to_le_bytes());
            seal.push(entry.is_numbers.into());
        }
        seal.extend(length.to_le_bytes());
        seal.extend(crc32fast::hash(&seal).to_le_bytes());
        seal.extend(MARK);
        self.write(length, &seal)
    }
}

fn read_into(file: &File, bytes: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.resize((bytes.end - bytes.start) as usize, 0);
    file.read_exact_at(bytes.start, buffer)
}

/// A file whose bytes are checked as they are read, if it has checksums.
pub(super) struct Seal {
    path: PathBuf,
    file: File,
    /// The length of the content, which without a seal is the whole file.
    length: u64,
    sums: Vec<u32>,
}

impl Seal {
    /// Reads the seal of the file at `path`, and checks the file's structure.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let (file, path) = (File::open(path)?, path.to_owned());
        let size = file.metadata()?.len();
        let foot = size.checked_sub(FOOT as u64).map(|at| bytes_at::<FOOT>(&file, at));
        let Some(foot) = foot.transpose()?.filter(|foot| foot.ends_with(&MARK)) else {
            return Ok(Self { path, file, length: size, sums: Vec::new() });
        };
        let length = u64::from_le_bytes(std::array::from_fn(|k| foot[k]));
        let entries = length.div_ceil(BLOCK) * ENTRY as u64;
        if size.checked_sub(length) != Some(entries + FOOT as u64) {
            return Err(Problem::Damaged);
        }
        let (mut stored, mut buffer) = (Vec::new(), Vec::new());
        read_into(&file, length..length + entries + 8, &mut stored)?;
        if crc32fast::hash(&stored).to_le_bytes() != foot[8..12] {
            return Err(Problem::Damaged);
        }
        let entries = stored[..entries as usize].as_chunks::<ENTRY>().0;
        let sums = entries.iter().map(|&[sum @ .., _]| u32::from_le_bytes(sum)).collect();
        let seal = Self { path, file, length, sums };
        for (block, _) in (0..).zip(entries).filter(|(_, entry)| entry[ENTRY - 1] == 0) {
            seal.read(block * BLOCK..block * BLOCK + 1, &mut buffer)?;
        }
        Ok(seal)
    }

    /// Whether this is the file that the library knows by `name`, and not one that links to it.
    pub fn is_of(&self, name: &str) -> bool {
        self.path == Path::new(name)
    }

    /// Checks that the file has not been replaced since it was opened.
    pub fn ensure_current(&self) -> Result<(), Problem> {
        let stamp = |file: Metadata| (file.len(), file.modified().ok());
        let is_same = stamp(self.file.metadata()?) == stamp(self.path.metadata()?);
        if is_same { Ok(()) } else { Err(Problem::Changed) }
    }

    /// Judges a file that Orrery wrote. A program that changes one ends it with the content, so the
    /// seal may be absent, which earns a notice, but there must be no remains of it.
    pub fn notice_of_absence(&self) -> Result<Option<String>, Problem> {
        if !self.sums.is_empty() {
            return Ok(None);
        }
        // Where each version of HDF5's superblock has the address of the content's end.
        let at = match bytes_at::<9>(&self.file, 0)? {
            [0x89, .., 0] => Some(40),
            [0x89, .., 2 | 3] => Some(28),
            _ => None,
        };
        match at.map(|at| bytes_at(&self.file, at).map(u64::from_le_bytes)).transpose()? {
            Some(end) if end != self.length => {
                Err(Problem::CutOff("its checksums are incomplete".to_owned()))
            }
            _ => Ok(Some("it has no checksums, so another program has changed it".to_owned())),
        }
    }

    /// Reads and checks some `bytes` of the content.
    pub fn read<'a>(
        &self,
        bytes: Range<u64>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], Problem> {
        if bytes.end > self.length {
            return Err(Problem::CutOff("a dataset reaches beyond its end".to_owned()));
        }
        let first = bytes.start / BLOCK;
        let whole = first * BLOCK..self.length.min(bytes.end.next_multiple_of(BLOCK));
        read_into(&self.file, whole.clone(), buffer)?;
        let mut blocks = buffer.chunks(BLOCK as usize).zip(self.sums.iter().skip(first as usize));
        if blocks.any(|(block, &sum)| crc32fast::hash(block) != sum) {
            return Err(Problem::Damaged);
        }
        Ok(&buffer[(bytes.start - whole.start) as usize..(bytes.end - whole.start) as usize])
    }

    /// Checks the whole content.
    pub fn check(&self) -> Result<(), Problem> {
        let mut buffer = Vec::new();
        (0..self.length)
            .step_by(BLOCK as usize)
            .try_for_each(|at| self.read(at..at + 1, &mut buffer).map(drop))
    }
}
