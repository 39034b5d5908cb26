//! Models, scenes, runs and the `orrery` command.

mod models;
