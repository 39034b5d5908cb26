//! Why a picture cannot be drawn.

use crate::{Size, Tile};

const DRIVER_ADVICE: &str = if cfg!(any(target_os = "macos", windows)) {
    "a graphics card and its driver are needed"
} else {
    "install Mesa, which needs no GPU or display: \
     `apt install libegl1 libegl-mesa0 libgl1-mesa-dri` on Debian and Ubuntu, \
     `dnf install mesa-libEGL mesa-dri-drivers` on Fedora"
};

/// Why a picture cannot be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No driver gives an OpenGL 3.3 context.
    #[error("no OpenGL 3.3 driver was found ({0}); {DRIVER_ADVICE}")]
    NoDriver(String),
    /// The driver refused a shader or a call.
    #[error("the OpenGL driver failed: {0}")]
    Driver(String),
    /// The card has no room. What the renderer already held is unharmed.
    #[error("the OpenGL driver is out of memory; ask for a smaller picture or fewer points")]
    OutOfMemory,
    /// The driver has reset the context.
    #[error("the OpenGL context was lost; make a new context and a new renderer")]
    ContextLost,
    /// The compute path was asked of a driver that lacks it.
    #[error("the compute path needs OpenGL 4.3, which this driver lacks; use the sprite path")]
    NoCompute,
    /// The picture is larger than the renderer or the driver allows.
    #[error(
        "a picture of {0} pixels is too large; the limit is {1} a side, so ask for a smaller one"
    )]
    TooLarge(Size, u32),
    /// A tile reaches beyond its picture.
    #[error("a tile of {} pixels at ({}, {}) is not within a picture of {picture}", .tile.size, .tile.x, .tile.y)]
    TileOutside {
        /// The tile.
        tile: Tile,
        /// The size of the picture.
        picture: Size,
    },
    /// [`Uploaded`](crate::Uploaded) points were given to another renderer.
    #[error("these points were uploaded to another renderer; upload them to this one")]
    OtherRenderer,
    /// The camera has left the region in which [`Uploaded`](crate::Uploaded) points are exact.
    #[error(
        "the camera is too far from the one for which these points were uploaded; upload them again"
    )]
    CameraTooFar,
    /// The arrays of some points are not equally long.
    #[error(
        "there are {positions} positions, {sizes} sizes and {lights} lights; give one of each for every point"
    )]
    Lengths {
        /// The number of positions.
        positions: usize,
        /// The number of sizes.
        sizes: usize,
        /// The number of lights, or of cross sections.
        lights: usize,
    },
    /// A number is out of its range.
    #[error("{name} is {value}; it must be {requirement}")]
    Value {
        /// What the number is.
        name: &'static str,
        /// The number.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
    /// The renderer was used after [`destroy`](crate::PointRenderer::destroy).
    #[error("the renderer has been destroyed; make a new one")]
    Destroyed,
}

/// Passes a `value` that is finite and `in_range`.
pub(crate) fn require(
    name: &'static str,
    value: f64,
    in_range: bool,
    requirement: &'static str,
) -> Result<(), RenderError> {
    if in_range && value.is_finite() {
        return Ok(());
    }
    Err(RenderError::Value { name, value, requirement })
}

pub(crate) fn require_not_negative(name: &'static str, value: f64) -> Result<(), RenderError> {
    require(name, value, value >= 0.0, "finite, and zero or more")
}
