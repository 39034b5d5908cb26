//! Bodies as one integrator hands them to another.

use orrery_core::{Bodies, Vec3Array, Vector3};

use super::{Contact, IntegrationError, System};

/// One point mass, or tracer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    /// Its index among the system's bodies.
    pub body: u32,
    /// The mass times G.
    pub gm: f64,
    pub radius: f64,
    pub position: Vector3<f64>,
    pub velocity: Vector3<f64>,
}

impl Member {
    /// The positions and the velocities of `len` bodies, all of which are among the `members`.
    pub fn arrays(members: impl Iterator<Item = Self>, len: usize) -> [Vec3Array; 2] {
        let [mut positions, mut velocities] = [(); 2].map(|()| Vec3Array::zeros(len));
        for member in members {
            positions.set(member.body as usize, member.position);
            velocities.set(member.body as usize, member.velocity);
        }
        [positions, velocities]
    }
}

impl System<'_> {
    /// All the bodies.
    pub(super) fn members(&self) -> impl Iterator<Item = Member> + Clone {
        let (bodies, g, radii) = (&*self.bodies, self.forces.g, &self.forces.radii);
        (0..bodies.len()).map(move |index| Member {
            body: index as u32,
            gm: g * bodies.masses()[index],
            radius: radii.get(index).copied().unwrap_or(0.0),
            position: bodies.positions().at(index),
            velocity: bodies.velocities().at(index),
        })
    }

    /// Gives the bodies the positions and the velocities of these `members`.
    pub(super) fn set(&mut self, members: impl Iterator<Item = Member>) {
        self.forces.field_is_current = false;
        let (mut positions, mut velocities) = self.bodies.phase_space_mut();
        members.for_each(|member| {
            positions.set(member.body as usize, member.position);
            velocities.set(member.body as usize, member.velocity);
        });
    }
}

/// Why a step was not taken.
#[derive(Debug)]
pub(super) enum Halt {
    Contact(Contact),
    /// No step is short enough at this `time` for this `body`, whose nearest attractor is `other`.
    Stall {
        body: usize,
        other: Option<usize>,
        time: f64,
    },
    Error(IntegrationError),
}

impl Halt {
    /// What this means for the simulation.
    pub fn explain(self, bodies: &Bodies) -> Result<Option<Contact>, IntegrationError> {
        match self {
            Self::Contact(contact) => Ok(Some(contact)),
            Self::Stall { body, other, time } => {
                Err(IntegrationError::stall(bodies, body, other, time))
            }
            Self::Error(error) => Err(error),
        }
    }
}
