//! Numbers in files of either byte order.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use crate::Bodies;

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
    fn put_reals(self, values: &[f64], bytes: &mut [u8]) {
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
fn edit_each_row(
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

/// Where a file keeps its time and its bodies' motion.
pub(super) struct MotionPlaces {
    pub order: ByteOrder,
    /// The offset of the time and its number of bytes, if the file has one.
    pub time: Option<(u64, usize)>,
    pub tables: Vec<MotionRows>,
}

/// Rows of one length, a row to a body.
pub(super) struct MotionRows {
    pub offset: u64,
    pub row_bytes: usize,
    pub bodies: Range<usize>,
    /// The bytes of a row that hold the position, if any do.
    pub position: Option<Range<usize>>,
    pub velocity: Option<Range<usize>>,
}

impl MotionPlaces {
    /// Puts the `time` and the motion of `bodies` in these places of the file at `path`.
    pub fn overwrite(self, path: &Path, time: Option<f64>, bodies: &Bodies) -> io::Result<()> {
        let (file, order) = (File::options().read(true).write(true).open(path)?, self.order);
        if let Some((time, (offset, width))) = time.zip(self.time) {
            edit_each_row(&file, offset, width, 0..1, |_, bytes| order.put_reals(&[time], bytes))?;
        }
        for rows in self.tables {
            let fields =
                [(rows.position, bodies.positions()), (rows.velocity, bodies.velocities())];
            edit_each_row(&file, rows.offset, rows.row_bytes, rows.bodies, |i, row| {
                for (bytes, vectors) in &fields {
                    if let Some(bytes) = bytes {
                        order.put_reals(vectors.at(i).as_slice(), &mut row[bytes.clone()]);
                    }
                }
            })?;
        }
        Ok(())
    }
}
