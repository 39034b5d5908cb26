//! What the caller asks of a simulation.

use serde::{Deserialize, Serialize};

use crate::{
    external::ExternalField, force::ExtraForce, gravity::GravitySettings, integrate::IntegratorKind,
};

/// How a [`Simulation`](crate::Simulation) is run. The default suits any bodies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How gravity is computed.
    pub gravity: GravitySettings,
    /// How the bodies are moved.
    pub integrator: IntegratorKind,
    /// A fixed step for all bodies. Without it the integrator chooses.
    pub step: Option<f64>,
    /// The accuracy by which the integrator chooses its steps, in place of its
    /// [default](IntegratorKind::default_accuracy).
    pub accuracy: Option<f64>,
    /// The time at the start.
    pub start: f64,
    /// The gravity of matter that is not among the bodies.
    pub fields: Vec<ExternalField>,
    /// Other forces.
    pub forces: Vec<ExtraForce>,
    /// Lets bodies with a `radius` column pass through each other, where they would merge.
    pub pass_through: bool,
    /// Removes the bodies that get farther than this from the centre of mass and from each field's.
    pub escape_radius: Option<f64>,
}
