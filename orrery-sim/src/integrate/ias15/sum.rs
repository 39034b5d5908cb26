//! A sum that keeps what rounding takes from it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sum {
    pub value: f64,
    /// What the true sum has beyond `value`.
    pub remainder: f64,
}

impl Sum {
    pub fn new(value: f64) -> Self {
        Self { value, remainder: 0.0 }
    }

    /// The sum with a `large` and a `small` term more.
    #[inline(always)]
    pub fn plus(self, large: f64, small: f64) -> Self {
        let add = |to: f64, term: f64| {
            let value = to + term;
            Self { value, remainder: term - (value - to) }
        };
        let first = add(self.value, large);
        let second = add(first.value, small);
        // Added to a term, the remainders would be rounded to its last digit, and not at random.
        add(second.value, self.remainder + first.remainder + second.remainder)
    }

    /// The sum with a term more that is far below rounding.
    #[inline(always)]
    pub fn with_trifle(self, trifle: f64) -> Self {
        Self { remainder: self.remainder + trifle, ..self }
    }

    /// The sum of two, to twice the precision of `f64`.
    pub fn and(self, other: Self) -> Self {
        let (larger, smaller) =
            if self.value.abs() < other.value.abs() { (other, self) } else { (self, other) };
        larger.plus(smaller.value, smaller.remainder)
    }

    /// The product of two, as closely.
    pub fn times(self, other: Self) -> Self {
        let value = self.value * other.value;
        let cross = self.value * other.remainder + self.remainder * other.value;
        Self::new(value).plus(0.0, self.value.mul_add(other.value, -value) + cross)
    }

    /// The reciprocal, as closely: one Newton step from that of the `value`.
    pub fn recip(self) -> Self {
        let estimate = self.value.recip();
        Self::new(2.0).and(self.times(Self::new(-estimate))).times(Self::new(estimate))
    }
}
