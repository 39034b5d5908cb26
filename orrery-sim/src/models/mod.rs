//! Systems to start a simulation from. `docs/models.md` explains the methods.
//!
//! Every model is drawn about the origin and at rest, and its bits depend on the seed but not on the
//! number of threads.
//!
//! ```
//! use orrery_sim::{Units, models::{Disc, Galaxy, Hernquist, Plummer, tilt}};
//!
//! let galaxy = Galaxy::new()
//!     .disc(Disc::new(5.0, 3.0, 2000).toomre_q(1.8))
//!     .halo(Hernquist::new(100.0, 25.0, 4000));
//! let mut bodies = galaxy.sample(&Units::GALACTIC, 1)?;
//! tilt(&mut bodies, [0.0, 1.0, 1.0])?;
//!
//! let mut satellite = Plummer::new(0.5, 1.0, 500).sample(&Units::GALACTIC, 2)?;
//! satellite.shift([60.0, 0.0, 0.0].into(), [0.0, 150.0, 0.0].into());
//! bodies.append(satellite);
//! bodies.make_ids_unique();
//! assert_eq!(bodies.len(), 6500);
//! # Ok::<(), orrery_sim::models::ModelError>(())
//! ```

mod background;
mod belt;
mod cluster;
mod disc;
mod draws;
mod eddington;
mod error;
mod galaxy;
mod king;
mod mass_function;
mod placing;
mod profiles;
mod ring;
mod shells;
mod smoothing;
mod softening;
mod sphere;
mod tables;
mod uniform;
mod virial;
mod well;

pub use background::Background;
pub use belt::Belt;
pub use cluster::{Binaries, Cluster};
pub use disc::Disc;
pub use error::ModelError;
pub use galaxy::Galaxy;
pub use king::{King, KingProfile};
pub use mass_function::MassFunction;
pub use placing::{put_in_orbit, tilt};
pub use profiles::{
    Dehnen, DehnenProfile, Hernquist, HernquistProfile, Nfw, NfwProfile, Plummer, PlummerProfile,
    Profile,
};
pub use ring::Ring;
pub use softening::estimate_softening;
pub use sphere::{AnyProfile, Sphere};
pub use uniform::Uniform;

pub(crate) use placing::recoil;
pub(crate) use softening::estimate_softening_among;
pub(crate) use well::Well;
