//! A set of rows, one bit each: the matches of a search or a filter.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct RowSet {
    words: Vec<u64>,
}

impl RowSet {
    pub fn insert(&mut self, row: u64) {
        let at = (row / 64) as usize;
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
        }
        self.words[at] |= 1 << (row % 64);
    }

    pub fn contains(&self, row: u64) -> bool {
        self.words.get((row / 64) as usize).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    pub fn remove(&mut self, rows: Range<u64>) {
        for (at, mask) in masks(rows, self.words.len()) {
            self.words[at] &= !mask;
        }
    }

    /// How many of `rows` it holds.
    pub fn count(&self, rows: Range<u64>) -> u64 {
        masks(rows, self.words.len()).map(|(at, mask)| u64::from((self.words[at] & mask).count_ones())).sum()
    }

    /// The first of `rows` that it holds.
    pub fn first(&self, rows: Range<u64>) -> Option<u64> {
        let (at, word) =
            masks(rows, self.words.len()).map(|(at, mask)| (at, self.words[at] & mask)).find(|found| found.1 != 0)?;
        Some(at as u64 * 64 + u64::from(word.trailing_zeros()))
    }

    /// The last of `rows` that it holds.
    pub fn last(&self, rows: Range<u64>) -> Option<u64> {
        let (at, word) =
            masks(rows, self.words.len()).map(|(at, mask)| (at, self.words[at] & mask)).rfind(|found| found.1 != 0)?;
        Some(at as u64 * 64 + u64::from(word.ilog2()))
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
            let (mut set, range) = (RowSet::default(), start..start + length);
            rows.iter().for_each(|&row| set.insert(row));
            let within: Vec<u64> = rows.range(range.clone()).copied().collect();
            prop_assert_eq!(set.count(range.clone()), within.len() as u64);
            prop_assert_eq!((set.first(range.clone()), set.last(range.clone())), (within.first().copied(), within.last().copied()));
            set.remove(range);
            prop_assert_eq!(set.count(0..u64::MAX), (rows.len() - within.len()) as u64);
        }
    }
}
