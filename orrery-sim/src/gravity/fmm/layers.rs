//! Keeping bodies of different softenings in different cells.
//!
//! A cell is judged by its widest softening, so one halo body among a disc's stars makes them all look
//! soft. Where that is dear, each softening gets a subtree of its own, and these lie through each other.

/// The most softenings that are kept apart. Where there are more, they are likely all different.
const MOST_LAYERS: usize = 8;

/// The softening of each layer, or none if all the bodies are in one.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    softenings: [f64; MOST_LAYERS],
    len: usize,
}

impl Layers {
    pub fn of(softenings: &[f64]) -> Self {
        let mut layers = Self::default();
        for run in softenings.chunk_by(|a, b| a == b) {
            if !layers.softenings[..layers.len].contains(&run[0]) {
                let Some(slot) = layers.softenings.get_mut(layers.len) else {
                    return Self::default();
                };
                (*slot, layers.len) = (run[0], layers.len + 1);
            }
        }
        layers
    }

    /// How many bits a layer's number takes.
    pub fn bits(&self) -> u32 {
        self.len.next_power_of_two().ilog2()
    }

    /// The number of the layer for a `softening`.
    #[inline]
    pub fn number(&self, softening: f64) -> u64 {
        self.softenings[..self.len].iter().position(|&own| own == softening).unwrap_or(0) as u64
    }
}
