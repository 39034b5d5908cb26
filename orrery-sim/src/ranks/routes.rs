//! Sending the rows of many arrays the same way, one array at a time, which keeps the buffers small.

use bytemuck::Pod;
use rayon::prelude::*;

use super::{Ranks, consecutive};
use crate::{Arrays, Bodies, Column, Field, Species, Vec3Array, pages::prefer_huge_pages};

/// How many rows a thread takes at a time.
const CHUNK: usize = 8192;

/// Which rows go to which rank. They arrive in the order of their senders.
pub(crate) struct Routes<'a> {
    ranks: &'a Ranks,
    /// For each rank, the indices of the rows that it gets.
    lists: Vec<Vec<u32>>,
    /// How many rows come from each rank.
    arriving: Vec<usize>,
    /// Which arrival goes to each index, if they are put in another order.
    order: Option<Vec<u32>>,
}

impl<'a> Routes<'a> {
    pub fn new(ranks: &'a Ranks, lists: Vec<Vec<u32>>) -> Self {
        Self { ranks, arriving: ranks.announce(lists.iter().map(Vec::len)), lists, order: None }
    }

    /// For `rows` that are each an index and the rank that it goes to.
    pub fn by(ranks: &'a Ranks, rows: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut lists = vec![Vec::new(); ranks.count()];
        rows.for_each(|(index, rank)| lists[rank].push(index as u32));
        Self::new(ranks, lists)
    }

    /// Routes that put rows in the order of their `places`, with an even slice for each rank.
    pub fn home(ranks: &'a Ranks, places: &[u64]) -> Self {
        let count = ranks.reduce(places.iter().max().map_or(0, |last| last + 1), u64::max);
        let holders = places.iter().map(|&place| ranks.holder_of(place, count));
        let routes = Self::by(ranks, holders.enumerate());
        let mut arrivals = Vec::from_iter(routes.carry(|row| places[row]).into_iter().zip(0..));
        arrivals.par_sort_unstable();
        Self { order: Some(arrivals.iter().map(|&(_, arrival)| arrival).collect()), ..routes }
    }

    pub fn ranks(&self) -> &Ranks {
        self.ranks
    }

    /// How many rows come from each rank.
    pub fn arriving(&self) -> &[usize] {
        &self.arriving
    }

    /// How many rows arrive.
    pub fn len(&self) -> usize {
        self.arriving.iter().sum()
    }

    /// The rows that arrive, where `row` gives each that leaves.
    pub fn carry<T: Pod + Send + Sync>(&self, row: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut rows = vec![T::zeroed(); self.len()];
        self.carry_into(row, &mut rows);
        rows
    }

    /// The same, into `rows` that are as many as arrive. It uses rayon only for rows that stay.
    pub fn carry_into<T: Pod + Send + Sync>(
        &self,
        row: impl Fn(usize) -> T + Sync,
        rows: &mut [T],
    ) {
        prefer_huge_pages(rows);
        let (own, row) = (self.ranks.rank(), |&index: &u32| row(index as usize));
        let mut leaving = Vec::with_capacity(self.leaving().map(<[u32]>::len).sum());
        self.leaving().for_each(|list| leaving.extend(list.iter().map(row)));
        let messages = self.messages(&leaving, 1);
        let staying = self.ranks.transfer(&messages, &self.arriving, rows);
        if !staying.is_empty() {
            let pairs = staying.par_iter_mut().zip(&self.lists[own]).with_min_len(CHUNK);
            pairs.for_each(|(slot, index)| *slot = row(index));
        }
        drop(leaving);
        if let Some(order) = &self.order {
            let arrivals = rows.to_vec();
            let pairs = rows.par_iter_mut().zip(order).with_min_len(CHUNK);
            pairs.for_each(|(slot, &arrival)| *slot = arrivals[arrival as usize]);
        }
    }

    /// Sends rows that are `width` of the `values` each, none of which stays, into `rows`.
    pub fn carry_wide<T: Pod>(&self, values: &[T], width: usize, rows: &mut [T]) {
        let row = |&index: &u32| &values[index as usize * width..][..width];
        let mut leaving =
            Vec::with_capacity(width * self.leaving().map(<[u32]>::len).sum::<usize>());
        self.leaving().flatten().for_each(|index| leaving.extend_from_slice(row(index)));
        let lengths = Vec::from_iter(self.arriving.iter().map(|count| count * width));
        self.ranks.transfer(&self.messages(&leaving, width), &lengths, rows);
    }

    /// For each rank, the rows that are sent to it.
    fn leaving(&self) -> impl Iterator<Item = &[u32]> {
        let lists = self.lists.iter().enumerate();
        lists.map(|(rank, list)| if rank == self.ranks.rank() { &[] } else { &list[..] })
    }

    /// Each rank's part of the `leaving` rows, which are `width` values each. They are in one block,
    /// as the allocator would keep many small ones.
    fn messages<'b, T>(&self, leaving: &'b [T], width: usize) -> Vec<&'b [T]> {
        let parts = consecutive(self.leaving().map(|list| width * list.len()));
        parts.map(|part| &leaving[part]).collect()
    }

    /// Returns one of the `replies` for each arrival, and hands `take` each with its row's index.
    pub fn carry_back<T: Pod>(&self, replies: &[T], mut take: impl FnMut(usize, T)) {
        debug_assert!(self.order.is_none());
        let messages = consecutive(self.arriving.iter().copied()).map(|range| &replies[range]);
        let (replies, _) = self.ranks.exchange(&Vec::from_iter(messages));
        let indices = self.lists.iter().flatten();
        indices.zip(replies).for_each(|(&index, reply)| take(index as usize, reply));
    }

    pub fn move_values<T: Pod + Send + Sync>(&self, values: &mut Vec<T>) {
        *values = self.carry(|index| values[index]);
    }

    pub fn move_vectors(&self, vectors: &mut Vec3Array) {
        let mut moved = Vec3Array::zeros(self.len());
        for (from, to) in vectors.span().components().into_iter().zip(moved.span_mut().components())
        {
            self.carry_into(|index| from[index], to);
        }
        *vectors = moved;
    }

    pub fn move_field(&self, field: &mut Field) {
        self.move_vectors(&mut field.accelerations);
        self.move_values(&mut field.potentials);
    }

    /// Every rank's `bodies` have the same columns.
    pub fn move_bodies(&self, bodies: &mut Bodies) {
        let mut arrays = Arrays::from(std::mem::take(bodies));
        self.move_vectors(&mut arrays.positions);
        self.move_vectors(&mut arrays.velocities);
        self.move_values(&mut arrays.masses);
        self.move_values(&mut arrays.softenings);
        self.move_values(&mut arrays.ids);
        self.move_values(&mut arrays.groups);
        let codes = self.carry(|index| arrays.species[index] as u8);
        arrays.species = codes.into_iter().map(|code| Species::ALL[usize::from(code)]).collect();
        for column in arrays.columns.values_mut() {
            match column {
                Column::Numbers(values) => self.move_values(values),
                Column::Integers(values) => self.move_values(values),
                Column::Text(values) => self.move_text(values),
            }
        }
        *bodies = arrays.try_into().expect("every array has gone the same way");
    }

    fn move_text(&self, texts: &mut Vec<String>) {
        /// No UTF-8 has this byte.
        const END: u8 = 0xff;
        let bytes = |&index: &u32| texts[index as usize].bytes().chain([END]);
        let leaving = self.lists.iter().map(|list| Vec::from_iter(list.iter().flat_map(bytes)));
        let leaving = Vec::from_iter(leaving);
        let (joined, _) = self.ranks.exchange(&Vec::from_iter(leaving.iter().map(Vec::as_slice)));
        let arrivals = Vec::from_iter(joined.split(|&byte| byte == END));
        let arrival = |index| self.order.as_ref().map_or(index, |order| order[index] as usize);
        let text = |index| String::from_utf8_lossy(arrivals[arrival(index)]).into_owned();
        *texts = (0..self.len()).map(text).collect();
    }
}
