//! A set of rows or of lines, with one bit for each: the matches of a search, or what a passing run lacks.

use std::marker::PhantomData;
use std::ops::Range;

use crate::model::{LineNumber, RowIndex};

pub type RowSet = PositionSet<RowIndex>;
pub type LineSet = PositionSet<LineNumber>;

#[derive(Clone, Debug, Default)]
pub struct PositionSet<P> {
    words: Vec<u64>,
    position: PhantomData<P>,
}

impl<P: From<u64> + Into<u64>> PositionSet<P> {
    pub fn insert(&mut self, position: P) {
        let number = position.into();
        let at = (number / 64) as usize;
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
        }
        self.words[at] |= 1 << (number % 64);
    }

    pub fn contains(&self, position: P) -> bool {
        let number = position.into();
        self.words.get((number / 64) as usize).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    pub fn remove(&mut self, range: Range<P>) {
        for (at, mask) in masks(range.start.into()..range.end.into(), self.words.len()) {
            self.words[at] &= !mask;
        }
    }

    /// How many positions of `range` it holds.
    pub fn count(&self, range: Range<P>) -> u64 {
        self.words_in(range).map(|(_, word)| u64::from(word.count_ones())).sum()
    }

    /// The first position of `range` that it holds.
    pub fn first(&self, range: Range<P>) -> Option<P> {
        let (at, word) = self.words_in(range).find(|&(_, word)| word != 0)?;
        Some((at as u64 * 64 + u64::from(word.trailing_zeros())).into())
    }

    /// The last position of `range` that it holds.
    pub fn last(&self, range: Range<P>) -> Option<P> {
        let (at, word) = self.words_in(range).rfind(|&(_, word)| word != 0)?;
        Some((at as u64 * 64 + u64::from(word.ilog2())).into())
    }

    fn words_in(&self, range: Range<P>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        masks(range.start.into()..range.end.into(), self.words.len()).map(|(at, mask)| (at, self.words[at] & mask))
    }
}

/// Each word that `rows` touches, with the bits that are theirs.
fn masks(rows: Range<u64>, words: usize) -> impl DoubleEndedIterator<Item = (usize, u64)> {
    let (start, end) = (rows.start, rows.end.min(words as u64 * 64));
    let below = |row: u64, at: u64| {
        u64::MAX.checked_shl(row.saturating_sub(at * 64).min(64) as u32).map_or(u64::MAX, |above| !above)
    };
    (start / 64..end.div_ceil(64)).map(move |at| (at as usize, below(end, at) & !below(start, at)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn it_agrees_with_a_sorted_set(rows in prop::collection::btree_set(0..300u64, 0..40), start in 0..320u64, length in 0..200u64) {
            let (mut set, range) = (PositionSet::<u64>::default(), start..start + length);
            rows.iter().for_each(|&row| set.insert(row));
            let within: Vec<u64> = rows.range(range.clone()).copied().collect();
            prop_assert_eq!(set.count(range.clone()), within.len() as u64);
            prop_assert_eq!((set.first(range.clone()), set.last(range.clone())), (within.first().copied(), within.last().copied()));
            set.remove(range);
            prop_assert_eq!(set.count(0..u64::MAX), (rows.len() - within.len()) as u64);
        }
    }
}
