//! Forces beside the bodies' gravity. They are kicks, for the bodies that kicks can follow.

use orrery_core::Vector3;

use super::{
    layout::Pair,
    map::{ACCELERATION, Map},
};
use crate::{
    external,
    force::Targets,
    integrate::{IntegrationError, System, member::Member},
};

/// The largest share of a body's speed that these forces may add in one kick.
const HARDEST_KICK: f64 = 0.02;
/// The fewest steps that a field may take to change much.
const BRIEFEST_FIELD: f64 = 2.0;

impl Map {
    /// Adds the extra forces, as they are in the middle of the `kick`. Returns the rate at which
    /// they change the planets' momentum.
    pub fn add_extras(
        &mut self,
        kick: f64,
        system: &mut System<'_>,
    ) -> Result<Vector3<f64>, IntegrationError> {
        if self.targets.is_empty() {
            self.targets = self.members(0.0).map(|member| member.body).collect();
        }
        let targets = Targets::Bodies(&self.targets);
        system.set(self.members(0.5 * kick));
        system.evaluate_extras(self.time, targets)?;
        if system.forces.extras.forces().any(|force| force.abilities().does_work) {
            // The midpoint rule: the velocities there include half of these forces' own kick.
            let (pulls, mut velocities) =
                (system.forces.extras.sum.accelerations.span(), system.bodies.velocities_mut());
            for (&body, pull) in self.targets.iter().zip(pulls.iter()) {
                velocities.set(body as usize, velocities.at(body as usize) + pull * (0.5 * kick));
            }
            system.evaluate_extras(self.time, targets)?;
        }
        self.work += kick * system.forces.extras.power(system.bodies, targets);

        let pulls = system.forces.extras.sum.accelerations.span();
        let on_planets: Vector3<f64> =
            (0..self.planets).map(|slot| pulls.at(slot + 1) * self.identities[slot].gm).sum();
        let of_centre = (on_planets + pulls.at(0) * self.star.gm) / self.total_gm;
        self.centre_velocity += of_centre * kick;
        self.strained.clear();
        for (slot, pull) in self.slots().zip(pulls.iter().skip(1)) {
            self.add(slot, ACCELERATION, pull - of_centre);
            let gain = (pull - of_centre) * (self.step / HARDEST_KICK);
            if gain.norm_squared() > self.state(slot)[1].norm_squared() {
                self.strained.push(slot);
            }
        }
        Ok(on_planets - of_centre * (self.total_gm - self.star.gm))
    }

    /// Has those bodies handed over whole whose extra forces are too strong or too quick for kicks.
    /// That includes close pairs, whose drift knows only gravity.
    pub fn raise_for_extras(&mut self, system: &System<'_>) {
        let extras = &system.forces.extras;
        let mut slots = self.strained.clone();
        if extras.forces().next().is_some() {
            let pairs = self.alarms.iter().filter(|pair| pair.planet != Pair::STAR);
            let felt = pairs.filter(|&&pair| extras.act_between_bodies() || self.is_bound(pair));
            slots.extend(felt.map(|pair| pair.body));
        }
        if !extras.fields.is_empty() {
            let is_hurried = |member: &Member| {
                external::time_scale(&extras.fields, self.time, member.position, member.velocity)
                    < BRIEFEST_FIELD * self.step.abs()
            };
            let mut members = self.members(0.0);
            let is_star_hurried = members.next().as_ref().is_some_and(is_hurried);
            let others = self.slots().zip(members);
            slots.extend(others.filter(|(_, it)| is_star_hurried || is_hurried(it)).map(|it| it.0));
        }
        self.alarms.extend(slots.into_iter().map(|body| Pair { body, planet: Pair::STAR }));
        self.alarms.sort_unstable();
        self.alarms.dedup();
    }

    fn is_bound(&self, Pair { body, planet }: Pair) -> bool {
        let [[x, v], [own_x, own_v]] = [body, planet].map(|slot| self.state(slot));
        let gm = self.identities[body].gm + self.identities[planet].gm;
        (v - own_v).norm_squared() * (x - own_x).norm() < 2.0 * gm
    }
}
