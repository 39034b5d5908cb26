//! The universe of a comoving snapshot.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a comoving snapshot says of its universe. Orrery carries it along, and computes nothing from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cosmology {
    /// The scale factor. GADGET and AREPO store it as the time, and SWIFT beside the time.
    pub scale_factor: f64,
    /// Today's density of matter, over the critical one.
    pub omega_matter: Option<f64>,
    /// That of the cosmological constant.
    pub omega_lambda: Option<f64>,
    /// h, which is Hubble's constant over 100 km/s/Mpc.
    pub hubble: Option<f64>,
}

impl Cosmology {
    /// The redshift.
    pub fn redshift(&self) -> f64 {
        self.scale_factor.recip() - 1.0
    }

    /// The parameters, under their names in GADGET's header.
    pub(super) fn parameters(&self) -> [(&'static str, Option<f64>); 3] {
        [
            ("Omega0", self.omega_matter),
            ("OmegaLambda", self.omega_lambda),
            ("HubbleParam", self.hubble),
        ]
    }
}

impl fmt::Display for Cosmology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a = {:.4}", self.scale_factor)?;
        let mut stated = self.parameters().into_iter().filter_map(|(name, it)| Some((name, it?)));
        stated.try_for_each(|(name, value)| write!(f, ", {name} = {value}"))
    }
}
