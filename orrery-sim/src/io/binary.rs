//! Numbers in files of either byte order.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
};

/// Rows are read this many at a time, so that a buffer stays in the cache.
const BATCH: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const BOTH: [Self; 2] = [Self::Little, Self::Big];

    /// The whole number that these 4 or 8 bytes hold.
    #[inline]
    pub fn integer(self, bytes: &[u8]) -> u64 {
        let little = match *bytes {
            [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => u64::from_le_bytes(bytes.try_into().expect("a number has 4 or 8 bytes")),
        };
        match self {
            Self::Little => little,
            Self::Big => little.swap_bytes() >> (64 - 8 * bytes.len()),
        }
    }

    /// The real number that these 4 or 8 bytes hold.
    #[inline]
    pub fn real(self, bytes: &[u8]) -> f64 {
        let bits = self.integer(bytes);
        if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// Fills `bytes` with these real numbers, which take 4 or 8 each.
    pub fn put_reals(self, values: &[f64], bytes: &mut [u8]) {
        let width = bytes.len() / values.len();
        for (value, bytes) in values.iter().zip(bytes.chunks_mut(width)) {
            match bytes.len() {
                4 => bytes.copy_from_slice(&(*value as f32).to_le_bytes()),
                _ => bytes.copy_from_slice(&value.to_le_bytes()),
            }
            if self == Self::Big {
                bytes.reverse();
            }
        }
    }
}

/// The `N` bytes at `offset`.
pub(super) fn bytes_at<const N: usize>(mut file: &File, offset: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// Hands `take` each index in `at`, with the next `row_bytes` bytes from `offset` on.
pub(super) fn for_each_row(
    mut file: &File,
    offset: u64,
    row_bytes: usize,
    at: Range<usize>,
    mut take: impl FnMut(usize, &[u8]),
) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    let mut buffer = Vec::new();
    for batch in at.clone().step_by(BATCH).map(|start| start..at.end.min(start + BATCH)) {
        buffer.resize(batch.len() * row_bytes, 0);
        file.read_exact(&mut buffer)?;
        batch.zip(buffer.chunks_exact(row_bytes)).for_each(|(index, row)| take(index, row));
    }
    Ok(())
}

/// As [`for_each_row`], but writes back what `edit` makes of each row.
pub(super) fn edit_each_row(
    mut file: &File,
    offset: u64,
    row_bytes: usize,
    at: Range<usize>,
    mut edit: impl FnMut(usize, &mut [u8]),
) -> io::Result<()> {
    let mut edited = Vec::new();
    for start in at.clone().step_by(BATCH) {
        let offset = offset + ((start - at.start) * row_bytes) as u64;
        edited.clear();
        for_each_row(file, offset, row_bytes, start..at.end.min(start + BATCH), |index, row| {
            edited.extend_from_slice(row);
            edit(index, &mut edited[(index - start) * row_bytes..]);
        })?;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(&edited)?;
    }
    Ok(())
}
