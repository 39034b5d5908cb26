//! Numbers in files of either byte order.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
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
