//! Snapshots in files.

mod files;
mod gadget;
#[cfg(feature = "hdf5")]
mod hdf5_foreign;
#[cfg(feature = "hdf5")]
mod hdf5_own;
mod horizons;
mod nemo;
#[cfg(feature = "hdf5")]
mod real_files;
mod round_trips;
mod support;
mod tables;
mod tipsy;
