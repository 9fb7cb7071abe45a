//! A block of rows that may say why the build failed.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::rules::{Rule, Strength};
use crate::model::{ExcerptRow, Place};

/// An excerpt keeps this many rows from its start, and this many from its end. Between them it keeps each "Caused by".
const HEAD_ROWS: usize = 40;
const TAIL_ROWS: usize = 8;
const MOST_ROWS: usize = 80;
const MOST_REPEATS: usize = 200;
/// Rows that start alike for so long are repeats.
const KEY_BYTES: usize = 300;

pub(super) struct Evidence {
    pub rule: &'static Rule,
    /// What the user called their rule.
    pub name: Option<String>,
    /// The same for repeats.
    pub key: u64,
    /// The row that the rule matched.
    pub matched: ExcerptRow,
    /// The row that says most, if that is another.
    pub detail: Option<ExcerptRow>,
    pub excerpt: Vec<ExcerptRow>,
    pub count: u64,
    pub repeats: Vec<u64>,
    /// The last row of the block or of a repeat.
    pub latest: u64,
    pub flagged: bool,
    pub is_red: bool,
    pub aside: bool,
    /// Whether a passing run lacks it, if one is known.
    pub is_new: Option<bool>,
}

impl Evidence {
    pub fn new(rule: &'static Rule, matched: ExcerptRow, excerpt: Vec<ExcerptRow>) -> Self {
        let (key, latest) = (key(rule, &matched.text), matched.place.row);
        Self {
            rule,
            name: None,
            key,
            matched,
            detail: None,
            excerpt,
            count: 1,
            repeats: Vec::new(),
            latest,
            flagged: false,
            is_red: false,
            aside: false,
            is_new: None,
        }
    }

    pub fn anchor(&self) -> &ExcerptRow {
        self.detail.as_ref().unwrap_or(&self.matched)
    }

    pub fn row(&self) -> u64 {
        self.anchor().place.row
    }

    pub fn span(&self) -> (Place, Place) {
        let place = |row: Option<&ExcerptRow>| row.unwrap_or(&self.matched).place;
        (place(self.excerpt.first()), place(self.excerpt.last()))
    }

    pub fn repeat(&mut self, row: u64) {
        self.count += 1;
        self.latest = row;
        if self.repeats.len() < MOST_REPEATS {
            self.repeats.push(row);
        }
    }

    /// Takes a repeat, which from now on stands for all.
    pub fn recur(&mut self, again: Self) {
        let row = self.row();
        let earlier = std::mem::replace(self, again);
        (self.count, self.repeats) = (earlier.count + 1, earlier.repeats);
        if self.repeats.len() < MOST_REPEATS {
            self.repeats.push(row);
        }
    }

    pub fn extend(&mut self, row: ExcerptRow) {
        self.latest = self.latest.max(row.place.row);
        self.excerpt.push(row);
        if let Some(middle) = self.excerpt.len().checked_sub(TAIL_ROWS + 1).filter(|&middle| middle >= HEAD_ROWS) {
            let row = &self.excerpt[middle];
            let tells = self.excerpt.len() < MOST_ROWS && row.text.trim_start().starts_with("Caused by");
            if !tells && row.place != self.anchor().place {
                self.excerpt.remove(middle);
            }
        }
    }
}

/// Rows that differ only in their numbers are repeats; so are all signs of one exhausted resource.
pub(super) fn key(rule: &Rule, text: &str) -> u64 {
    let (mut kept, mut length) = ([0; KEY_BYTES], 0);
    if rule.strength != Strength::Root {
        // Tests are often told apart by a number alone.
        let keeps_digits = rule.kind.name == "test-failure";
        for &byte in text.as_bytes()[..text.len().min(KEY_BYTES)].trim_ascii() {
            kept[length] = byte;
            length += usize::from(keeps_digits || !byte.is_ascii_digit());
        }
    }
    FixedState::default().hash_one((rule.kind.name, &kept[..length]))
}
