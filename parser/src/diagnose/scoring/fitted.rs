//! The linear model that scores the blocks of which no rule is sure. `script/fit` writes its table, `weights.tsv`.

use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::features::{Feature, Score};
use super::traits::{self, Surroundings};
use crate::diagnose::blocks::evidence::Evidence;

/// "Why?" names at most this many words that raise the score, and as many that lower it.
const NAMED_WORDS: usize = 4;
/// Whatever the model adds beyond this score counts only a tenth.
const HIGHEST: f32 = 5.0;

/// Each term of the model, as `trait NAME` or `word WORD`, with its degree.
pub type Terms = Vec<(String, f32)>;

/// Collects what the model is fitted on, as a log is read.
#[derive(Default)]
pub struct Study {
    /// Whether to ignore the rules for particular tools, so that the log stands for one from an unknown tool.
    pub forgets_tools: bool,
    pub candidates: RefCell<Vec<Candidate>>,
}

/// A block that could become the first finding.
pub struct Candidate {
    pub line: u64,
    /// The block's score without the model's terms.
    pub base: f32,
    pub terms: Terms,
}

/// Adds the model's terms to `score`, and gives them.
pub(crate) fn add(evidence: &Evidence, around: Surroundings, score: &mut Score) -> Terms {
    let (mut terms, total_before) = (Terms::new(), score.total);
    for it in traits::traits(evidence, around) {
        let term = format!("trait {}", it.name);
        score.add_fitted(weight(&term) * it.degree, it.words.into());
        terms.push((term, it.degree));
    }
    let words = traits::words(evidence);
    // Each word of a long row counts for less, so that the row cannot win by its length alone.
    let degree = (4.0 / words.len().max(4) as f32).sqrt();
    let mut weighed: Vec<(f32, &str)> =
        words.iter().map(|word| (weight(&format!("word {word}")) * degree, word.as_str())).collect();
    weighed.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    for (sign, verb) in [(1.0, "often"), (-1.0, "rarely")] {
        let side: Vec<&(f32, &str)> = weighed.iter().filter(|(weight, _)| weight * sign > 0.0).collect();
        let named: Vec<String> = side.iter().take(NAMED_WORDS).map(|(_, word)| format!("\"{word}\"")).collect();
        score.add_fitted(
            side.iter().map(|(weight, _)| weight).sum(),
            format!("It has words that causes {verb} have: {}.", named.join(", ")),
        );
    }
    let excess = score.total - total_before - HIGHEST;
    if excess > 0.0 {
        score.add_scaled(Feature::NoReport, excess * 0.9, "");
    }
    terms.extend(words.iter().map(|word| (format!("word {word}"), degree)));
    terms
}

fn weight(term: &str) -> f32 {
    static WEIGHTS: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
        let rows = include_str!("weights.tsv").lines().filter_map(|line| line.split_once('\t'));
        rows.filter_map(|(term, weight)| Some((term, weight.parse().ok()?))).collect()
    });
    WEIGHTS.get(term).copied().unwrap_or(0.0)
}
