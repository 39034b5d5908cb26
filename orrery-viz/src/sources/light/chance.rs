//! Random numbers that a body's id fixes, so that it looks the same in every frame.

use orrery_core::Vector3;

/// One number for each use, so that the draws are independent.
pub(in crate::sources) mod salt {
    pub const STAR: u64 = 0;
    pub const TEMPERATURE: u64 = 1;
    pub const NODE: u64 = 2;
    pub const CLOUD: u64 = 3;
    pub const CLUSTER: u64 = 4;
    pub const NEBULA: u64 = 5;
    pub const LANE: u64 = 6;
    pub const REHEARSAL: u64 = 7;
    pub const SPECKS: u64 = 8;
    pub const STIR: u64 = 9;
}

/// The draws of one body for one use, by SplitMix64.
pub(crate) struct Dice(u64);

impl Dice {
    pub fn new(id: u64, salt: u64) -> Self {
        Self(scramble(scramble(id) ^ salt))
    }

    /// Evenly from 0 to 1.
    pub fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (scramble(self.0) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A vector whose parts are nearly normal, with a deviation of 1.
    pub fn scatter(&mut self) -> Vector3<f64> {
        Vector3::from_fn(|_, _| 2.0 * (self.share() + self.share() + self.share() - 1.5))
    }

    /// A brightness of 1 on average. As among real stars most are faint and a few are bright, the more
    /// so the larger `slope`, which must not be 1; equal ones look like confetti.
    pub fn brightness(&mut self, slope: f64) -> f64 {
        const FLOOR: f64 = 2e-3;
        let rise = 1.0 - slope;
        (self.share() + FLOOR).powf(-slope) * rise / ((1.0 + FLOOR).powf(rise) - FLOOR.powf(rise))
    }
}

/// A number from 0 to 1.
pub(in crate::sources) fn chance(id: u64, salt: u64) -> f64 {
    Dice::new(id, salt).share()
}

fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
