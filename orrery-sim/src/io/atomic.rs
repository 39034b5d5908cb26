//! Files that appear whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{Error, error::InFile};

const BUFFER_BYTES: usize = 1 << 18;

/// Creates or replaces the file at `path` with what `write` writes, whole or not at all.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    create_atomically(path, |draft| {
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, File::create(draft)?);
        write(&mut file)?;
        file.flush()
    })
    .in_file(path)
}

/// Like [`write_atomically`], for a library or program that opens the file itself.
///
/// `create` gets the path of an empty, hidden file in the same folder, whose name ends in
/// `.partial`. If it succeeds that file goes to the disk and is renamed; if not, it is removed.
pub fn create_atomically<T, E: From<io::Error>>(
    path: impl AsRef<Path>,
    create: impl FnOnce(&Path) -> Result<T, E>,
) -> Result<T, E> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    if !folder.try_exists()? {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist").into());
    }
    // Opened here because `tempfile` would make it readable by its owner alone.
    let draft = tempfile::Builder::new()
        .prefix(".orrery-")
        .suffix(".partial")
        .make_in(folder, |draft| File::create_new(draft))?
        .into_temp_path();
    let result = create(&draft)?;
    File::options().write(true).open(&draft)?.sync_all()?;
    draft.persist(&path).map_err(io::Error::from)?;
    // This makes the new name last too. Not every system can sync a folder, and the file is whole.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(result)
}
