//! A session as bytes: a signature that ends in the format's version, MessagePack with named fields,
//! and the little-endian CRC-32 of both.

use std::borrow::Cow;

use orrery_sim::{Bodies, Checkpoint, Simulation, Stepper, integrate::Brake};
use serde::{Deserialize, Serialize};

use super::{
    callbacks::PythonForce,
    session::{Past, Session, Stage},
};
use crate::failure::{Failure, Result};

const SIGNATURE: &[u8] = b"ORRERYPY1";

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    scene: String,
    past: Past,
    /// The name of each force that is written in Python, and whether it reads velocities.
    forces: Vec<(String, bool)>,
    stage: SavedStage<'a>,
}

#[derive(Serialize, Deserialize)]
enum SavedStage<'a> {
    Draft(Cow<'a, Bodies>, f64),
    Running(Box<Checkpoint<'a>>),
}

impl Session {
    pub fn dump(&mut self) -> Result<Vec<u8>> {
        let saved = Saved {
            scene: self.scene.to_toml()?,
            past: self.past.clone(),
            forces: self.forces.iter().map(|it| (it.name.clone(), it.reads_velocities)).collect(),
            stage: match &mut self.stage {
                Stage::Draft(bodies, time) => SavedStage::Draft(Cow::Borrowed(bodies), *time),
                Stage::Running(stepper) => SavedStage::Running(stepper.look()?.checkpoint().into()),
            },
        };
        let mut bytes = SIGNATURE.to_vec();
        rmp_serde::encode::write_named(&mut bytes, &saved).map_err(Failure::value)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The session that was dumped. The `forces` stand for those that it had.
    pub fn restore(bytes: &[u8], mut forces: Vec<PythonForce>) -> Result<Self> {
        let damaged = || Failure::value("the saved simulation is damaged; copy or save it again");
        let (content, _) = (bytes.split_last_chunk())
            .filter(|(content, sum)| crc32fast::hash(content).to_le_bytes() == **sum)
            .ok_or_else(damaged)?;
        let newer =
            || Failure::value("the simulation was saved by a newer Orrery; load it with that");
        let saved: Saved<'_> =
            rmp_serde::from_slice(content.strip_prefix(SIGNATURE).ok_or_else(newer)?)
                .map_err(|_| damaged())?;
        if forces.len() != saved.forces.len() {
            let names = Vec::from_iter(saved.forces.into_iter().map(|(name, _)| name)).join(", ");
            return Err(Failure::value(format!(
                "the simulation had forces that no file can hold; give them as forces=[{names}]"
            )));
        }
        for (force, own) in forces.iter_mut().zip(saved.forces) {
            (force.name, force.reads_velocities) = own;
        }
        let brake = Brake::default();
        let stage = match saved.stage {
            SavedStage::Draft(bodies, time) => Stage::Draft(bodies.into_owned().into(), time),
            SavedStage::Running(checkpoint) => {
                let mut simulation = Simulation::restore(*checkpoint)?;
                simulation.set_brake(brake.clone());
                forces.iter().try_for_each(|force| simulation.add_force(force.clone()))?;
                Stage::Running(Stepper::new(simulation).into())
            }
        };
        let (scene, past) = (saved.scene.parse()?, saved.past);
        Ok(Self { scene, stage, past, forces, notices: Vec::new(), brake })
    }
}
