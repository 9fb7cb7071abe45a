//! Regular expressions that are compiled when first needed.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A regular expression of ours. Its classes are ASCII, and `.` is any byte.
pub(crate) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// The first `N` groups; one that took no part is empty.
    pub fn captures<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        if !self.is_match(text) {
            return None;
        }
        let captures = self.regex().captures(text.as_bytes())?;
        Some(std::array::from_fn(|n| captures.get(n + 1).and_then(|group| text.get(group.range())).unwrap_or("")))
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(self.source))
    }
}

pub(super) fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the tests compile every built-in pattern")
}
