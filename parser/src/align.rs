//! Lines up two sequences.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;
use imara_diff::{Algorithm, Diff, Token};

/// Finds a long common subsequence, and gives each of its keys as a pair of indexes into `before` and `after`.
pub(crate) fn common(before: &[u64], after: &[u64]) -> Vec<(usize, usize)> {
    let mut known = HashMap::default();
    let mut tokens = |keys: &[u64]| -> Vec<Token> {
        let token = |key: &u64| {
            let next = Token(known.len() as u32);
            *known.entry(*key).or_insert(next)
        };
        keys.iter().map(token).collect()
    };
    let (before, after) = (tokens(before), tokens(after));
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &before, &after, known.len() as u32);
    let kept = (0..before.len()).filter(|&at| !diff.is_removed(at as u32));
    kept.zip((0..after.len()).filter(|&at| !diff.is_added(at as u32))).collect()
}

pub(crate) fn key(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Gives the fraction of their keys, from 0 to 1, that two sorted lists have in common.
pub(crate) fn likeness(a: &[u64], b: &[u64]) -> f32 {
    let shared = a.iter().filter(|key| b.binary_search(key).is_ok()).count();
    shared as f32 / a.len().max(b.len()).max(1) as f32
}
