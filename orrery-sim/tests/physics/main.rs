//! Gravity and orbits against independent truth: plain sums, closed forms and published figures.

#[cfg(feature = "gpu")]
mod card_gravity;
#[cfg(feature = "gpu")]
mod card_leapfrog;
mod clusters;
mod distributions;
mod encounters;
mod events;
mod extra_forces;
mod failures;
mod gravity;
mod hard_extras;
mod hard_forces;
mod integrators;
mod leapfrog;
mod published;
mod reference;
mod systems;
mod tracers;
