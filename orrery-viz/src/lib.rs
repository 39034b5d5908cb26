//! Pictures of bodies.
