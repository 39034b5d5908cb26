//! Gravity and orbits against independent truth: plain sums, closed forms and published figures.

mod distributions;
mod gravity;
mod hard_forces;
mod orbits;
mod reference;
