//! Colours in linear light.

use std::ops::{Add, Mul};

/// What red, green and blue each add to luminance, from ITU-R BT.709.
pub(crate) const LUMINANCE: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// A colour in linear light with the primaries of sRGB. It has no upper bound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Colour {
    /// The red light.
    pub red: f32,
    /// The green light.
    pub green: f32,
    /// The blue light.
    pub blue: f32,
}

impl Colour {
    /// No light.
    pub const BLACK: Self = Self::new(0.0, 0.0, 0.0);
    /// A unit of white light.
    pub const WHITE: Self = Self::new(1.0, 1.0, 1.0);

    /// The colour with these amounts of light.
    pub const fn new(red: f32, green: f32, blue: f32) -> Self {
        Self { red, green, blue }
    }

    /// Red, green and blue.
    pub const fn channels(self) -> [f32; 3] {
        [self.red, self.green, self.blue]
    }

    /// How bright it looks. That of white is 1.
    pub fn luminance(self) -> f32 {
        self.channels().into_iter().zip(LUMINANCE).map(|(light, share)| light * share).sum()
    }

    /// The colour a `share` of the way from this one to `other`.
    pub(crate) fn mix(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }
}

impl Add for Colour {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.red + other.red, self.green + other.green, self.blue + other.blue)
    }
}

impl Mul<f32> for Colour {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.red * factor, self.green * factor, self.blue * factor)
    }
}
