//! Telling formats apart.

use std::{fmt, fs::File, io::Read, path::Path};

use serde::{Deserialize, Serialize};

use super::{Problem, gadget, horizons, nemo, text, tipsy};

const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// HDF5's signature is at the start, or follows a user block of one of these sizes.
const HDF5_OFFSETS: [usize; 5] = [0, 512, 1024, 2048, 4096];
/// A binary header has a zero within this many bytes, and text has none.
const TEXT_BYTES: usize = 32;
const SNIFFED_BYTES: u64 = 8192;
/// More than Horizons says about a spacecraft before it names the target.
const SNIFFED_TEXT_BYTES: u64 = 1 << 17;

/// The extensions of the formats that can be written with no original.
pub(super) const WRITTEN: &str = ".hdf5, .csv, .gadget or .tipsy";

/// The beginnings of files that people try and Orrery cannot read, each with what to do.
const REFUSED: &[(&[&[u8]], &str)] = &[
    (&[b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"], "the file is compressed; unpack it first"),
    (
        &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"],
        "this is an archive or a workbook; unpack it, or save the sheet as CSV",
    ),
];

/// A kind of snapshot file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// HDF5 in GADGET's layout, from Orrery, GADGET, AREPO, SWIFT or a script.
    #[default]
    Hdf5,
    /// Many outputs of one of Orrery's runs, in HDF5.
    Trajectory,
    /// GADGET's binary formats 1 and 2.
    Gadget,
    /// The tipsy binary format.
    Tipsy,
    /// NEMO's binary format.
    Nemo,
    /// A vector table from JPL Horizons.
    Horizons,
    /// A text table.
    Table,
}

impl Format {
    /// The name that `orrery info` shows.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Hdf5 => "hdf5",
            Self::Trajectory => "trajectory",
            Self::Gadget => "gadget",
            Self::Tipsy => "tipsy",
            Self::Nemo => "nemo",
            Self::Horizons => "horizons",
            Self::Table => "table",
        }
    }

    /// The format of the file at `path`, from its first bytes. Text from anywhere but Horizons
    /// counts as a table.
    pub fn of_content(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let path = path.as_ref();
        if path.metadata().map(|found| !found.is_file() && !found.is_dir())? {
            let why = "this is a pipe or a device, and cannot be read twice; save it as a file";
            return Err(Problem::Unsupported(why.to_owned()));
        }
        let mut start = Vec::new();
        File::open(path)?.take(SNIFFED_BYTES).read_to_end(&mut start)?;
        let begins_with = |marks: &[&[u8]]| marks.iter().any(|mark| start.starts_with(mark));
        let is_hdf5_at =
            |at| start.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(HDF5_SIGNATURE));
        if start.is_empty() {
            Err(Problem::Empty)
        } else if HDF5_OFFSETS.into_iter().any(is_hdf5_at) {
            Ok(Self::Hdf5)
        } else if gadget::recognise(&start).is_some() {
            Ok(Self::Gadget)
        } else if tipsy::recognise(&start).is_some() {
            Ok(Self::Tipsy)
        } else if nemo::recognise(&start).is_some() {
            Ok(Self::Nemo)
        } else if let Some((_, advice)) = REFUSED.iter().find(|(marks, _)| begins_with(marks)) {
            Err(Problem::Unsupported((*advice).to_owned()))
        } else if begins_with(&[b"\xff\xfe", b"\xfe\xff"])
            || !start.iter().take(TEXT_BYTES).any(|&byte| byte == 0)
        {
            let is_horizons = horizons::recognise(&text::read(path, SNIFFED_TEXT_BYTES)?);
            Ok(if is_horizons { Self::Horizons } else { Self::Table })
        } else {
            Err(Problem::Unsupported(
                "the file is cut off or in an unknown format; Orrery reads HDF5, GADGET, tipsy, NEMO, and text in UTF-8 or in UTF-16 with a byte-order mark"
                    .to_owned(),
            ))
        }
    }

    /// The format that the extension of `path` asks for.
    pub(super) fn of_extension(path: &Path) -> Result<Self, Problem> {
        let why = match Self::named_by(path) {
            Some(Self::Nemo) => "a NEMO file can be written only as a copy of another",
            Some(format) => return Ok(format),
            None => "the extension does not say what format to write",
        };
        Err(Problem::Unsupported(format!("{why}; end the name in {WRITTEN}")))
    }

    /// The format that the extension of `path` stands for, whether or not it can be written.
    pub(super) fn named_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "hdf5" | "h5" => Some(Self::Hdf5),
            "gadget" => Some(Self::Gadget),
            "tipsy" => Some(Self::Tipsy),
            "nemo" => Some(Self::Nemo),
            "csv" => Some(Self::Table),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Format> for &str {
    fn from(format: Format) -> Self {
        format.name()
    }
}
