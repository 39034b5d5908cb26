//! A simulation that writes a folder, and that can be stopped and resumed.
//!
//! ```
//! use orrery_sim::{run::{Existing, Run}, scene::Scene};
//!
//! # let parent = tempfile::tempdir()?;
//! # let folder = parent.path().join("cluster");
//! let scene = Scene::open("plummer", &["count=200", "time.end=1", "output.every=0.5"])?;
//! Run::create(scene, &folder, Existing::Refuse)?.complete(&mut ())?;
//!
//! let outcome = Run::resume(&folder, &["time.end=2"])?.complete(&mut ())?;
//! assert_eq!((outcome.time, outcome.snapshots), (2.0, 5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod checkpoint;
mod driver;
mod energy;
mod error;
mod folder;
mod forces;
mod observer;
mod parts;
mod schedule;
mod start;
mod store;

pub use driver::{Outcome, Run};
pub use energy::{bound as energy_bound, breach as energy_breach};
pub use error::RunError;
pub use folder::Existing;
pub use forces::Forces;
pub use observer::{Observer, Progress};
