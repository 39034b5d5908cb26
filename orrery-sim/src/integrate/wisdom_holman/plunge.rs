//! Handing a tracer over whole while it passes the star too fast for the step (Lu et al. 2024).

use super::{corrector::Real, encounter::Arrivals, map::Map};
use crate::integrate::{System, ias15::Ias15, member::Halt};

impl Map {
    /// Adds the tracers that begin to plunge to those that do, and returns where all of them are
    /// after the next step. Those that can be mapped again from there are added to `leaving`.
    pub fn follow_plunges(
        &mut self,
        leaving: &mut Vec<usize>,
        system: &mut System<'_>,
    ) -> Result<Arrivals, Halt> {
        let mut slots =
            Vec::from_iter(self.plunging_tracers().chain(self.plunging.iter().copied()));
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        slots.sort_unstable();
        slots.dedup();
        let start = self.subset(&slots).into_real(system).map_err(Halt::Error)?;
        self.close.retain(|pair| slots.binary_search(&pair.body).is_err());
        self.plunging = slots;

        // Few tracers go with each copy of the massive bodies, since they all share its steps.
        let (massive, tracers) = start.members.split_at(1 + self.planets);
        let (mut ias15, mut halt) = (Ias15::for_handing_over(), Ok(Vec::new()));
        let mut end = Real { members: massive.to_vec(), time: self.time + self.step, work: 0.0 };
        for batch in tracers.chunks(massive.len()) {
            ias15.restart(massive.iter().chain(batch).copied(), self.time, self.step);
            halt = self.join(halt, ias15.run_for(self.step, Some(system)).map(|()| Vec::new()));
            end.members.splice(..massive.len(), ias15.members().take(massive.len()));
            end.members.extend(ias15.members().skip(massive.len()));
        }
        halt?;

        let real = Self::arrange(&end.members, end.time, 0.0, self.step);
        let mapped = Self::new(&end, self.step, system).map_err(Halt::Error)?;
        let arrivals = self.plunging.iter().zip(self.first_tracer()..).map(|(&slot, own)| {
            let is_clear = |map: &&Self| {
                map.plunging.binary_search(&own).is_err()
                    && map.close.binary_search_by_key(&own, |pair| pair.body).is_err()
            };
            let mapped = mapped.as_ref().filter(is_clear).inspect(|_| leaving.push(slot));
            (slot, mapped.unwrap_or(&real).state(own))
        });
        Ok(arrivals.collect())
    }
}
