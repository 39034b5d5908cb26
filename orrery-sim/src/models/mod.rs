//! Systems to start a simulation from.
//!
//! ```
//! use orrery_sim::{Units, models::{Hernquist, Plummer}};
//!
//! let mut bodies = Hernquist::new(10.0, 5.0, 2000).sample(&Units::GALACTIC, 1)?;
//! let satellite = Plummer::new(0.5, 1.0, 500).at([60.0, 0.0, 0.0]).moving([0.0, 50.0, 0.0]);
//! bodies.append(satellite.sample(&Units::GALACTIC, 2)?);
//! bodies.make_ids_unique();
//! assert_eq!(bodies.len(), 2500);
//! # Ok::<(), orrery_sim::models::ModelError>(())
//! ```

mod hernquist;
mod plummer;
mod softening;
mod speed;
mod sphere;

pub use hernquist::{Hernquist, HernquistProfile};
pub use plummer::{Plummer, PlummerProfile};
pub use softening::estimate_softening;
pub use sphere::{ModelError, Profile, Sphere};
