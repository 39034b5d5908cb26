//! Attributes, whatever type their writer chose.

use hdf5::{
    Attribute, File, H5Type, Location,
    types::{FixedAscii, FixedUnicode, TypeDescriptor, VarLenAscii, VarLenUnicode},
};

use crate::io::Problem;

/// Enough for a number or a flag that is stored as text of fixed length.
const SHORT_TEXT: usize = 256;

/// The attribute `name` of the group `group`, if both exist.
pub(super) fn find(file: &File, group: &str, name: &str) -> Option<Attribute> {
    file.group(group).and_then(|group| group.attr(name)).ok()
}

/// The numbers in an attribute, which may be stored as any numeric type, a boolean or text.
pub(super) fn numbers(file: &File, group: &str, name: &str) -> Result<Vec<f64>, Problem> {
    let Some(attribute) = find(file, group, name) else { return Ok(Vec::new()) };
    let values = match attribute.dtype()?.to_descriptor()? {
        TypeDescriptor::Integer(_) | TypeDescriptor::Unsigned(_) | TypeDescriptor::Float(_) => {
            Some(attribute.read_raw()?)
        }
        TypeDescriptor::Boolean => {
            Some(attribute.read_raw::<bool>()?.into_iter().map(f64::from).collect())
        }
        _ => text(&attribute).ok().and_then(|text| text.trim().parse().ok()).map(|one| vec![one]),
    };
    values.ok_or_else(|| {
        Problem::Malformed(format!("the attribute {name} of /{group} must be a number"))
    })
}

/// The first number in the first of these attributes that exists.
pub(super) fn number(file: &File, places: &[(&str, &str)]) -> Result<Option<f64>, Problem> {
    for (group, name) in places {
        if let Some(&value) = numbers(file, group, name)?.first() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// The text in an attribute.
pub(super) fn text(attribute: &Attribute) -> hdf5::Result<String> {
    fn read<T: H5Type + AsRef<[u8]>>(attribute: &Attribute) -> hdf5::Result<String> {
        Ok(attribute.read_raw::<T>()?.iter().map(to_string).collect())
    }
    match attribute.dtype()?.to_descriptor()? {
        TypeDescriptor::FixedAscii(_) => read::<FixedAscii<SHORT_TEXT>>(attribute),
        TypeDescriptor::FixedUnicode(_) => read::<FixedUnicode<SHORT_TEXT>>(attribute),
        TypeDescriptor::VarLenAscii => read::<VarLenAscii>(attribute),
        _ => read::<VarLenUnicode>(attribute),
    }
}

/// Goes by the bytes, because the `hdf5` crate takes a file's word that they are UTF-8.
pub(super) fn to_string(stored: &impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(stored.as_ref()).into_owned()
}

pub(super) fn to_stored(text: &str) -> Result<VarLenUnicode, Problem> {
    text.parse().map_err(|_| {
        Problem::Unsupported(format!("HDF5 cannot hold the NUL character in {text:?}; remove it"))
    })
}

pub(super) fn put<T: H5Type>(place: &Location, name: &str, value: T) -> hdf5::Result<()> {
    place.new_attr::<T>().create(name)?.write_scalar(&value)
}

pub(super) fn put_array<T: H5Type>(place: &Location, name: &str, values: &[T]) -> hdf5::Result<()> {
    place.new_attr::<T>().shape(values.len()).create(name)?.write_raw(values)
}
