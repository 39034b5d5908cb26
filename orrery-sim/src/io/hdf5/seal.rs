//! Checksums that follow the end of the HDF5 content, where other programs do not look.
//!
//! The HDF5 library trusts a file's structure, and damage there can hang it. So all but the bulk of
//! the numbers is checked before the library sees the file, and that bulk when it is read.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use hdf5::Dataset;

use crate::io::{Problem, binary::bytes_at};

/// The content has one entry for each block of this many bytes.
const BLOCK: u64 = 1 << 15;
/// A block's CRC-32, then 1 if it holds nothing but numbers and 0 if not.
const ENTRY: usize = 5;
/// The last bytes of a sealed file. The digit is the version of the seal.
const MARK: [u8; 8] = *b"ORRERYS1";
/// After the entries: the length of the content, the CRC-32 of the seal so far, and the mark.
const FOOT: usize = 8 + 4 + MARK.len();

/// Seals the closed file at `path`, in which the bytes in `numbers` are arrays of plain numbers.
pub(super) fn append(path: &Path, numbers: &[Range<u64>]) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).open(path)?;
    let length = file.metadata()?.len();
    let mut is_bulk = vec![false; length.div_ceil(BLOCK) as usize];
    for bytes in numbers {
        (bytes.start.div_ceil(BLOCK)..bytes.end / BLOCK).for_each(|k| is_bulk[k as usize] = true);
    }
    let (mut seal, mut buffer) = (Vec::new(), Vec::new());
    for (block, is_bulk) in (0..).zip(is_bulk) {
        seal.extend(sum_of_block(&file, block, length, &mut buffer)?.to_le_bytes());
        seal.push(is_bulk.into());
    }
    seal.extend(length.to_le_bytes());
    seal.extend(crc32fast::hash(&seal).to_le_bytes());
    seal.extend(MARK);
    file.write_all(&seal)
}

fn sum_of_block(mut file: &File, block: u64, length: u64, buffer: &mut Vec<u8>) -> io::Result<u32> {
    buffer.resize(BLOCK.min(length - block * BLOCK) as usize, 0);
    file.seek(SeekFrom::Start(block * BLOCK))?;
    file.read_exact(buffer).map(|()| crc32fast::hash(buffer))
}

/// A file's checksums. One that has none passes every check.
pub(super) struct Seal {
    file: File,
    /// The length of the content, which without a seal is the whole file.
    length: u64,
    /// For each block, its checksum until it has been checked.
    unchecked: Vec<Option<u32>>,
}

impl Seal {
    /// Reads the seal of the file at `path`, and checks the file's structure.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        let foot = size.checked_sub(FOOT as u64).map(|at| bytes_at::<FOOT>(&file, at));
        let Some(foot) = foot.transpose()?.filter(|foot| foot.ends_with(&MARK)) else {
            return Ok(Self { file, length: size, unchecked: Vec::new() });
        };
        let length = u64::from_le_bytes(std::array::from_fn(|k| foot[k]));
        let entries = length.div_ceil(BLOCK) * ENTRY as u64;
        if size.checked_sub(length) != Some(entries + FOOT as u64) {
            return Err(Problem::Damaged);
        }
        let mut seal = vec![0; entries as usize + 8];
        file.seek(SeekFrom::Start(length))?;
        file.read_exact(&mut seal)?;
        if crc32fast::hash(&seal).to_le_bytes() != foot[8..12] {
            return Err(Problem::Damaged);
        }
        let entries = seal[..entries as usize].as_chunks::<ENTRY>().0;
        let sums = entries.iter().map(|&[sum @ .., _]| Some(u32::from_le_bytes(sum)));
        let mut seal = Self { file, length, unchecked: sums.collect() };
        seal.check_blocks((0..entries.len()).filter(|&block| entries[block][ENTRY - 1] == 0))?;
        Ok(seal)
    }

    /// Judges a file that Orrery wrote. A program that changes one ends it with the content, so the
    /// seal may be absent, which earns a notice, but there must be no remains of it.
    pub fn notice_of_absence(&self) -> Result<Option<String>, Problem> {
        if !self.unchecked.is_empty() {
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

    /// Checks the bytes in `range`, unless that has been done.
    pub fn check(&mut self, range: Range<u64>) -> Result<(), Problem> {
        let end = range.end.div_ceil(BLOCK).min(self.unchecked.len() as u64);
        self.check_blocks((range.start / BLOCK) as usize..end as usize)
    }

    fn check_blocks(&mut self, blocks: impl Iterator<Item = usize>) -> Result<(), Problem> {
        let mut buffer = Vec::new();
        for block in blocks {
            if let Some(sum) = self.unchecked[block]
                && sum != sum_of_block(&self.file, block as u64, self.length, &mut buffer)?
            {
                return Err(Problem::Damaged);
            }
            self.unchecked[block] = None;
        }
        Ok(())
    }
}

/// Where in its file `dataset` has `rows`. Orrery's datasets are contiguous; others give no bytes.
pub(super) fn bytes_of(dataset: &Dataset, rows: Range<usize>) -> Range<u64> {
    let count = dataset.shape().first().map_or(1, |&count| count.max(1));
    let each = dataset.storage_size() / count as u64;
    let at = |offset: u64, row: usize| offset.saturating_add(each.saturating_mul(row as u64));
    dataset.offset().map_or(0..0, |offset| at(offset, rows.start)..at(offset, rows.end))
}
