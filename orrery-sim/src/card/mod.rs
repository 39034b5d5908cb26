//! Computing on a graphics card, through wgpu: the device, arrays on it, and shaders to run there.

mod array;
mod commands;
mod context;
mod shader;

pub use array::Array;
pub use commands::Commands;
pub use context::{Adapter, Context};
pub use shader::{Argument, Shader};

/// Keeps other tests off the card, since one of them destroys it.
#[cfg(test)]
pub fn in_turn() -> impl Sized {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock()
}
