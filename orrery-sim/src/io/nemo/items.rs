//! NEMO's structured files: a stream of tagged items, in sets.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader, ErrorKind, Read},
};

use crate::io::{
    Problem,
    binary::{ByteOrder, bytes_at},
};

/// The first two bytes of an item that is one value, and of one that is an array.
const MAGIC: [u16; 2] = [0x0992, 0x0B92];
/// These are well above NEMO's own limits.
const LONGEST_TAG: u64 = 256;
const MOST_DIMENSIONS: usize = 16;

/// The byte order of an item that begins with `start`, and whether it is an array.
pub(in crate::io) fn recognise(start: &[u8]) -> Option<(ByteOrder, bool)> {
    let bytes = *start.first_chunk()?;
    let magics = [u16::from_le_bytes(bytes), u16::from_be_bytes(bytes)];
    let known = ByteOrder::BOTH.into_iter().zip(magics).find(|(_, magic)| MAGIC.contains(magic));
    known.map(|(order, magic)| (order, magic == MAGIC[1]))
}

/// Where an item's values are.
#[derive(Clone)]
pub(super) struct Item {
    pub order: ByteOrder,
    /// NEMO's letter for the type.
    kind: u8,
    /// The bytes of one value.
    pub width: usize,
    pub shape: Vec<usize>,
    pub offset: u64,
}

impl Item {
    pub fn is_real(&self) -> bool {
        b"fd".contains(&self.kind)
    }

    pub fn is_integer(&self) -> bool {
        b"il".contains(&self.kind)
    }

    /// The bytes that an array has for each body.
    pub fn row_bytes(&self) -> usize {
        self.width * self.shape.iter().skip(1).product::<usize>()
    }

    /// Its value, if it is one number.
    pub fn number(&self, file: &File) -> Result<Option<f64>, Problem> {
        if !self.shape.is_empty() || !(self.is_real() || self.is_integer()) {
            return Ok(None);
        }
        let bytes = match self.width {
            4 => bytes_at::<4>(file, self.offset)?.to_vec(),
            _ => bytes_at::<8>(file, self.offset)?.to_vec(),
        };
        let order = self.order;
        Ok(Some(if self.is_real() { order.real(&bytes) } else { order.integer(&bytes) as f64 }))
    }
}

/// The items in the two sets of a `SnapShot` that matter, by tag.
#[derive(Default)]
pub(super) struct Frame {
    pub parameters: BTreeMap<String, Item>,
    pub particles: BTreeMap<String, Item>,
}

/// The snapshots in `file` that hold positions.
pub(super) fn frames(file: &File) -> Result<Vec<Frame>, Problem> {
    Scanner { file: BufReader::new(file), at: 0, size: file.metadata()?.len() }.frames()
}

/// Steps through a file's items without reading their values.
struct Scanner<'a> {
    file: BufReader<&'a File>,
    at: u64,
    size: u64,
}

impl Scanner<'_> {
    /// That every set is closed shows the file to be whole.
    fn frames(mut self) -> Result<Vec<Frame>, Problem> {
        let (mut frames, mut sets) = (Vec::<Frame>::new(), Vec::<String>::new());
        while self.at < self.size || !sets.is_empty() {
            let start = self.at;
            let (tag, item) = self.item().map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => Problem::CutOff(format!(
                    "it has {} bytes, and the NEMO item at byte {start} needs more",
                    self.size
                )),
                ErrorKind::InvalidData => damaged_at(start),
                _ => error.into(),
            })?;
            match (item.kind, &sets[..], frames.last_mut()) {
                (b'(' | b'[', ..) => {
                    if sets.is_empty() && tag == "SnapShot" {
                        frames.push(Frame::default());
                    }
                    sets.push(tag);
                }
                (b')' | b']', ..) => drop(sets.pop().ok_or_else(|| damaged_at(start))?),
                (_, [outer, inner], Some(frame)) if outer == "SnapShot" => match inner.as_str() {
                    "Parameters" => drop(frame.parameters.insert(tag, item)),
                    "Particles" => drop(frame.particles.insert(tag, item)),
                    _ => {}
                },
                _ => {}
            }
        }
        frames.retain(|it| {
            ["PhaseSpace", "Position"].iter().any(|&tag| it.particles.contains_key(tag))
        });
        Ok(frames)
    }

    fn item(&mut self) -> std::io::Result<(String, Item)> {
        let (order, is_array) = recognise(&self.bytes::<2>()?).ok_or(ErrorKind::InvalidData)?;
        let &[kind] = self.word()?.as_bytes() else { return Err(ErrorKind::InvalidData.into()) };
        let width = match kind {
            b'(' | b')' | b'[' | b']' => 0,
            b'a' | b'b' | b'c' => 1,
            b'h' | b's' => 2,
            b'f' | b'i' => 4,
            b'd' | b'l' => 8,
            _ => return Err(ErrorKind::InvalidData.into()),
        };
        let tag = if b")]".contains(&kind) { String::new() } else { self.word()? };
        let mut shape = Vec::new();
        while is_array && let length @ 1.. = order.integer(&self.bytes::<4>()?) {
            shape.push(length as usize);
            if shape.len() > MOST_DIMENSIONS {
                return Err(ErrorKind::InvalidData.into());
            }
        }
        let bytes = shape.iter().fold(width as u64, |bytes, &n| bytes.saturating_mul(n as u64));
        if bytes > self.size.saturating_sub(self.at) {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let item = Item { order, kind, width, shape, offset: self.at };
        self.file.seek_relative(bytes as i64)?;
        self.at += bytes;
        Ok((tag, item))
    }

    fn bytes<const N: usize>(&mut self) -> std::io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.at += N as u64;
        self.file.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Text that ends in a NUL.
    fn word(&mut self) -> std::io::Result<String> {
        let mut bytes = Vec::new();
        self.at += (&mut self.file).take(LONGEST_TAG).read_until(0, &mut bytes)? as u64;
        match bytes.strip_suffix(&[0]) {
            Some(word) => Ok(word.escape_ascii().to_string()),
            None if self.at >= self.size => Err(ErrorKind::UnexpectedEof.into()),
            None => Err(ErrorKind::InvalidData.into()),
        }
    }
}

fn damaged_at(byte: u64) -> Problem {
    Problem::Malformed(format!(
        "the NEMO item at byte {byte} is damaged; copy or write the file again"
    ))
}
