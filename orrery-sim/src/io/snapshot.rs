//! Bodies at one time, and what a file says about them.

use serde::{Deserialize, Serialize};

use super::{Cosmology, Ephemeris, Format};
use crate::{Bodies, Column, Dimension, UnitError, Units};

/// The extra column that holds a length.
pub(super) const RADIUS: &str = "radius";

/// What a file says about its bodies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The format that was read. Writers go by the file's extension instead.
    pub format: Format,
    /// The number of bodies in the whole snapshot. Writers count the bodies instead.
    pub count: usize,
    /// The time, if the file has one. In a cosmological file it is usually the scale factor.
    pub time: Option<f64>,
    /// How many times the file holds, in the formats that can hold several.
    pub epochs: Option<usize>,
    /// The units, if the file states them.
    pub units: Option<Units>,
    /// Whether the coordinates are comoving.
    pub cosmological: bool,
    /// The universe of comoving coordinates, as far as the file states it.
    pub cosmology: Option<Cosmology>,
    /// Whether the bodies fill a periodic box.
    pub periodic: bool,
    /// The sides of that box, if the file states them.
    pub box_size: Option<[f64; 3]>,
    /// Whether the file cannot say if the box is periodic, and the bodies fill a cube. Only a reading
    /// of all the bodies sets it.
    pub fills_a_cube: bool,
    /// Whether the file gives softening lengths. If not, the bodies' are all 0.
    pub has_softening: bool,
    /// Whether the bodies come from a code (GADGET, AREPO, SWIFT, tipsy) whose particles sample a
    /// smooth distribution of mass, and so are not meant as point masses. Conversion to HDF5 keeps it.
    pub collisionless: bool,
    /// The origin, axes and date of a table from JPL Horizons.
    pub ephemeris: Option<Ephemeris>,
    /// The resolved scene, as TOML, in a file that a run wrote.
    pub scene: Option<String>,
}

impl Header {
    /// The header with which to write bodies at `time` in `units`, softenings included.
    pub fn new(time: f64, units: Units) -> Self {
        Self { time: Some(time), units: Some(units), has_softening: true, ..Self::default() }
    }

    /// Whether the file is comoving in GADGET's way, in which the time is the scale factor.
    pub fn is_time_the_scale_factor(&self) -> bool {
        self.cosmological && self.cosmology.is_none_or(|it| Some(it.scale_factor) == self.time)
    }

    /// The same header, carrying a resolved scene.
    pub fn with_scene(self, scene: impl Into<String>) -> Self {
        Self { scene: Some(scene.into()), ..self }
    }
}

/// What was read from a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// What the file says about the bodies.
    pub header: Header,
    /// The bodies, in the file's order and units.
    pub bodies: Bodies,
    /// What the reader assumed, changed or passed over, to be shown to the user.
    pub notices: Vec<String>,
}

impl Snapshot {
    /// Takes the snapshot to be in `units`, if any are given and it does not state others.
    pub fn assume_units(&mut self, units: Option<Units>) -> Result<(), super::Problem> {
        match (self.header.units, units) {
            (Some(own), Some(given)) if own != given => Err(super::Problem::Unsupported(format!(
                "the file states its units ({own}); leave out `units`, or change them with `orrery convert`"
            ))),
            (own, _) => {
                self.header.units = own.or(units);
                Ok(())
            }
        }
    }

    /// Converts the bodies, their `radius` column and the time to `units`. A snapshot that states no
    /// units is taken to be in them already.
    pub fn express_in(&mut self, units: Units) -> Result<(), UnitError> {
        let from = self.header.units.unwrap_or(units);
        let factor = |dimension| from.factor_to(&units, dimension);
        let (length, speed) = (factor(Dimension::LENGTH)?, factor(Dimension::VELOCITY)?);
        let (mass, time) = (factor(Dimension::MASS)?, factor(Dimension::TIME)?);
        let bodies = &mut self.bodies;
        bodies.masses_mut().iter_mut().for_each(|value| *value *= mass);
        bodies.softenings_mut().iter_mut().for_each(|value| *value *= length);
        bodies.positions_mut().par_update(|_, position| position * length);
        bodies.velocities_mut().par_update(|_, velocity| velocity * speed);
        if let Some(Column::Numbers(radii)) = bodies.columns().get(RADIUS) {
            let radii = Column::Numbers(radii.iter().map(|radius| radius * length).collect());
            bodies.set_column(RADIUS, radii).expect("the column keeps its length");
        }
        self.header.box_size = self.header.box_size.map(|sides| sides.map(|side| side * length));
        if !self.header.is_time_the_scale_factor() {
            self.header.time = self.header.time.map(|value| value * time);
        }
        if from != units {
            // The scene's bare numbers are in the old units.
            self.header.scene = None;
        }
        self.header.units = Some(units);
        Ok(())
    }
}
