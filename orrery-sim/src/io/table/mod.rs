//! Text tables, one body to a row.

mod write;

pub(super) use write::write;

pub(super) fn read(_: &std::path::Path) -> Result<super::Snapshot, super::Problem> {
    Err(super::Problem::Unsupported("this version does not read text tables".to_owned()))
}
