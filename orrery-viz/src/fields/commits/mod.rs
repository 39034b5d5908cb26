//! The field `commits`: each repository is an arm, each commit a star and each branch a strand.
//!
//! A [`History`] comes from a folder, from [`GitHub`] or from a file. [`Commits`] lays it along a
//! [`Spiral`], whose formula is also in the shader, so that pointing needs nothing from the card.

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/commits.md")]
struct Manual;

mod error;
mod field;
mod galaxy;
mod history;
mod origin;
mod spiral;
mod words;

pub use self::{
    error::CommitsError,
    field::Commits,
    history::{Commit, GitHub, History, Repository, Strand, Watcher},
    spiral::{Pose, Spiral},
};
