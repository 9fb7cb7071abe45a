//! How much a line reads like the statement of a failure, by its words and pairs of words. `script/fit` writes the
//! weights, in `words.tsv`: each of its lines has a weight, and then the terms that have it.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Only this many words of a line are weighed.
const MOST_WORDS: usize = 30;
/// This stands for paths, numbers and all else that is no plain word.
const NAME: &str = "_";
/// No line reads more or less like a failure than this.
const SUREST: f32 = 6.0;

/// The logarithm of the odds that `text` states a failure, against a line of which nothing is known.
pub(crate) fn reads_as_failure(text: &str) -> f32 {
    static WEIGHTS: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
        let lines = include_str!("words.tsv").lines().filter_map(|line| line.split_once('\t'));
        let weighed = lines.filter_map(|(weight, terms)| Some((weight.parse().ok()?, terms)));
        weighed.flat_map(|(weight, terms)| terms.split('\t').map(move |term| (term, weight))).collect()
    });
    weighed(&terms(text), |term| WEIGHTS.get(term).copied())
}

/// The same for a line with these `terms`, by any table of weights.
pub fn weighed(terms: &[String], weight_of: impl Fn(&str) -> Option<f32>) -> f32 {
    (terms.iter().filter_map(|term| weight_of(term)).sum::<f32>() * degree(terms)).clamp(-SUREST, SUREST)
}

/// How much each of a line's `terms` counts. That is less in a long line, so that it cannot win by its length alone.
pub fn degree(terms: &[String]) -> f32 {
    2.0 / (terms.len().max(4) as f32).sqrt()
}

/// The distinct words and pairs of words of `text`, in lower case.
pub fn terms(text: &str) -> Vec<String> {
    let plain = |word: &str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation()).to_ascii_lowercase();
        match word.len() {
            _ if !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\'') => NAME.into(),
            10.. if word.ends_with("error") || word.ends_with("exception") => "exception".into(),
            2..=20 => word,
            _ => NAME.into(),
        }
    };
    let mut words: Vec<String> = text.split_whitespace().take(MOST_WORDS).map(plain).collect();
    words.dedup();
    let mut terms: Vec<String> = words.windows(2).map(|pair| pair.join(" ")).collect();
    terms.extend(words.into_iter().filter(|word| word != NAME));
    terms.sort();
    terms.dedup();
    terms
}
