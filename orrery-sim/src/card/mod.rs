//! Computing on a graphics card, through wgpu: the device, arrays on it, and shaders to run there.

mod array;
mod commands;
mod context;
mod shader;

pub use array::Array;
pub use commands::Commands;
pub use context::{Adapter, Context};
pub use shader::{Argument, Shader};
