//! Sums and other values that every rank has a part in. All get the same bits, as the parts are
//! taken in the order of the ranks.

use std::{
    iter,
    ops::{Add, Range},
};

use bytemuck::Pod;
use serde::{Serialize, de::DeserializeOwned};

use super::Ranks;

/// About the most answers that a rank takes in at once.
const ANSWERS: usize = 1 << 17;

impl Ranks {
    /// Each rank's `value`.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        if !self.are_several() {
            return vec![value];
        }
        let bytes = rmp_serde::to_vec_named(&value).expect("a value can be encoded");
        let (joined, lengths) = self.concat(&bytes);
        let decode = |range| rmp_serde::from_slice(&joined[range]);
        let all = consecutive(lengths).map(decode).collect::<Result<_, _>>();
        all.expect("every rank is the same build, and has made the same call")
    }

    /// All the ranks' `values` in one list, and how many each gave.
    pub(crate) fn concat<T: Pod>(&self, values: &[T]) -> (Vec<T>, Vec<usize>) {
        self.exchange(&vec![values; self.count()])
    }

    /// Joins each rank's `value` to the next one's.
    #[inline]
    pub(crate) fn reduce<T>(&self, value: T, join: impl Fn(T, T) -> T) -> T
    where
        T: Serialize + DeserializeOwned,
    {
        if !self.are_several() {
            return value;
        }
        self.gather(value).into_iter().reduce(join).expect("there is a rank")
    }

    #[inline]
    pub(crate) fn sum<T: Serialize + DeserializeOwned + Add<Output = T>>(&self, value: T) -> T {
        self.reduce(value, T::add)
    }

    #[inline]
    pub(crate) fn any(&self, holds: bool) -> bool {
        self.reduce(holds, |a, b| a | b)
    }

    #[inline]
    pub(crate) fn all(&self, holds: bool) -> bool {
        !self.any(!holds)
    }

    /// This rank's `value`, if every rank has one.
    pub(crate) fn if_all<T>(&self, value: Option<T>) -> Option<T> {
        if self.all(value.is_some()) { value } else { None }
    }

    /// The value of the first rank that has one.
    pub(crate) fn first_some<T>(&self, value: Option<T>) -> Option<T>
    where
        T: Serialize + DeserializeOwned,
    {
        self.reduce(value, Option::or)
    }

    /// Returns once every rank has come this far.
    #[cfg(feature = "hdf5")]
    pub(crate) fn wait(&self) {
        self.announce(iter::repeat_n(0, self.count()));
    }

    /// The sums, place by place, of equally long lists.
    pub(crate) fn sum_each(&self, values: Vec<f64>) -> Vec<f64> {
        if !self.are_several() {
            return values;
        }
        let slices = (0..self.count()).map(|rank| &values[self.slice_for(rank, values.len())]);
        let (terms, lengths) = self.exchange(&Vec::from_iter(slices));
        let sum = |place: usize| terms[place..].iter().step_by(lengths[0]).sum::<f64>();
        self.concat(&Vec::from_iter((0..lengths[0]).map(sum))).0
    }

    /// Puts each rank's `questions` to every rank, a batch at a time, and hands `take` the index of
    /// each of this rank's with every answer to it. Returns whether there were any.
    ///
    /// `answer` gets a batch, and the range of this rank's own questions in it.
    pub(crate) fn ask<Q: Pod, A: Pod>(
        &self,
        questions: &[Q],
        mut answer: impl FnMut(&[Q], Range<usize>) -> Vec<A>,
        mut take: impl FnMut(usize, A),
    ) -> bool {
        let (own, total) = self.place_of(questions.len());
        let batch = (ANSWERS / self.count()).max(1024);
        for start in (0..total).step_by(batch) {
            let asked = within(start..start + batch, &own);
            let (all, lengths) = self.concat(&questions[asked.clone()]);
            let ranges = Vec::from_iter(consecutive(lengths));
            let answers = answer(&all, ranges[self.rank()].clone());
            let replies = Vec::from_iter(ranges.into_iter().map(|range| &answers[range]));
            let (replies, _) = self.exchange(&replies);
            iter::zip(asked.cycle(), replies).for_each(|(index, reply)| take(index, reply));
        }
        total > 0
    }
}

/// Ranges of these `lengths`, each after the other.
pub(crate) fn consecutive(
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = Range<usize>> {
    lengths.into_iter().scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}

/// What a `range` has in common with a `part`, counted from the start of that.
pub(crate) fn within(range: Range<usize>, part: &Range<usize>) -> Range<usize> {
    let place = |index: usize| index.clamp(part.start, part.end) - part.start;
    place(range.start)..place(range.end)
}
