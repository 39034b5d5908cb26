//! Scenes: what to simulate, with which physics, for how long, and what to keep.
//!
//! A [`Scene`] is the description, with its keys checked; `docs/scenes.md` lists them. Building it
//! gives a [`Setup`], which holds the bodies and every choice that the scene left open.
//!
//! ```
//! use orrery_sim::{Simulation, scene::Scene};
//!
//! let setup = Scene::open("plummer", &["count=500"])?.build()?;
//! let mut simulation = Simulation::new(setup.bodies, setup.units, setup.settings)?;
//! simulation.advance_to(0.1)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aliases;
mod built_in;
mod counts;
mod drawing;
mod entry;
mod entry_keys;
mod equilibrium;
mod error;
mod evolvable;
mod fields;
mod forces;
mod held;
mod inheritance;
mod keys;
mod magnitudes;
mod mistakes;
mod orbit;
mod output;
mod part;
mod physics;
mod placing;
mod primary;
mod reader;
#[cfg(feature = "schema")]
mod schema;
mod setting;
mod setup;
mod softening;
mod source;
mod unit_hint;
mod values;

pub use built_in::BuiltIn;
pub use entry::Entry;
pub use error::SceneError;
pub use forces::BodyName;
pub use keys::{GravityTable, Scene, TimeTable};
pub use setting::apply_setting;
pub use setup::Setup;
pub use softening::Softening;
pub use values::OneOrMore;

use entry::{Imf, Model};
pub(crate) use error::{AtKey, positive_time};
use fields::FieldTable;
use forces::ForceTable;
use orbit::OrbitTable;
use output::OutputTable;
