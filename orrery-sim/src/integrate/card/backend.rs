//! The leapfrog's arithmetic, on bodies in a card's memory.

use super::{
    super::{
        IntegrationError, StepRule,
        host::Tracks,
        leapfrog::{Backend, Clock, TOP_LEVEL},
        step_rule::{COMPANY_CAUTION, POINT_MASS_CAUTION},
    },
    resident::Resident,
};
use crate::{
    card::{Commands, Shader},
    gravity::{
        GravityError,
        card::{Request, SWEEPING_TEAMS, Solver, basics, shared_words},
    },
};

shared_words! { census:
    /// The census begins with the number of bodies on each level.
    LEVELS = TOP_LEVEL as usize + 1;
    /// The complement of the first body that no step is short enough for.
    STALLED = LEVELS;
    /// The bits of the greatest speed of the active bodies.
    FASTEST = LEVELS + 1;
    CENSUS_LENGTH = LEVELS + 2;
}

const LEAPFROG: Shader = Shader {
    name: "leapfrog",
    threads: 256,
    text: |_| basics() + &census() + include_str!("leapfrog.wgsl"),
};

pub(super) struct Card<'a> {
    pub commands: Commands<'a>,
    pub solver: &'a mut Solver,
    pub request: Request,
    pub bodies: &'a mut Resident,
    pub ids: &'a [u64],
    pub tracks: &'a Tracks,
    /// The clock, for its tick.
    pub clock: Clock,
    /// The highest level of the active bodies.
    pub ceiling: u8,
}

impl Card<'_> {
    /// Runs a `kernel` on `teams`, or else with a thread for each body.
    fn run(&mut self, kernel: &'static str, level: u8, teams: Option<usize>) {
        let Resident { placed, velocities, accelerations, census, voyage, .. } = &*self.bodies;
        let accuracy = match self.tracks.rule {
            StepRule::Adaptive(accuracy) => accuracy,
            StepRule::Fixed(_) => 0.0,
        };
        let finest = self.tracks.finest.map_or(0.0, |finest| voyage.length(finest));
        let arguments = [
            ("coarse", placed.coarse.write()),
            ("fine", placed.fine.write()),
            ("levels", placed.levels.write()),
            ("field", placed.field.read()),
            ("velocities", velocities.write()),
            ("accelerations", accelerations.write()),
            ("census", census.atomic()),
            ("count", placed.len().into()),
            ("level", usize::from(level).into()),
            ("tick", voyage.duration(self.clock.step(0)).into()),
            ("root_of_accuracy", accuracy.sqrt().into()),
            ("reach", self.request.kernel.reach().into()),
            ("point_mass_caution", POINT_MASS_CAUTION.into()),
            ("company_caution", COMPANY_CAUTION.into()),
            ("finest", finest.into()),
        ];
        let each = placed.len().div_ceil(LEAPFROG.threads);
        self.commands.run(&LEAPFROG, kernel, teams.unwrap_or(each).min(each), &arguments);
    }
}

impl Backend for Card<'_> {
    fn drift(&mut self, duration: f64) {
        self.run("drift", self.clock.level_for(duration.abs()).unwrap_or_default(), None);
        self.bodies.voyage.extent += self.bodies.voyage.travel(duration);
    }

    fn forces(&mut self, _: &Clock, level: u8) -> Result<(), IntegrationError> {
        let Resident { placed, populations, voyage, .. } = self.bodies;
        let active = populations[..=level.into()].iter().sum();
        let request = self.request.among(placed.len(), active, level);
        self.ceiling = level;
        let solved = self.solver.solve(&mut self.commands, placed, &request, &mut voyage.words);
        Ok(solved.map_err(GravityError::from)?)
    }

    fn kick(&mut self, _: &Clock) {
        self.run("kick", self.ceiling, None);
    }

    fn assign_steps(&mut self, clock: &Clock, ceiling: u8) -> Result<u8, IntegrationError> {
        self.commands.clear(&self.bodies.census);
        self.run("assign_steps", ceiling, Some(2 * SWEEPING_TEAMS));
        let census =
            self.bodies.census.to_vec_after(&mut self.commands).map_err(GravityError::from)?;
        if census[STALLED] > 0 {
            let id = self.ids[!census[STALLED] as usize];
            return Err(IntegrationError::Stalled { id, time: clock.time() });
        }
        let Resident { populations, voyage, .. } = self.bodies;
        voyage.fastest = voyage.fastest.max(f32::from_bits(census[FASTEST]).into());
        *populations = std::array::from_fn(|level| census[level] as usize);
        let lowest = populations.iter().position(|&count| count > 0).unwrap_or_default();
        if self.tracks.shared {
            *populations = [0; LEVELS];
            populations[lowest] = self.ids.len();
            self.run("share_level", lowest as u8, None);
        }
        Ok(lowest as u8)
    }
}
