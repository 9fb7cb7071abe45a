//! What `script/fit` learns from a log.

use std::cell::RefCell;

use super::features::{FittedTerm, Score, excess_of};
use super::weigh::Weighed;
use super::{guess, line_model};
use crate::diagnose::rules::{Origin, Strength};

/// Collects what the weights are fitted on, as a log is read.
#[derive(Default)]
pub struct Study {
    /// Whether to ignore the rules for particular tools, so that the log stands for one from an unknown tool.
    pub forgets_tools: bool,
    pub candidates: RefCell<Vec<Candidate>>,
}

/// A block that could become the first finding.
pub struct Candidate {
    pub line: u64,
    pub text: String,
    /// Whether it is a mere row, which no rule calls an error.
    pub is_guess: bool,
    /// Its score without the fitted `terms`.
    pub base: f32,
    pub terms: Vec<FittedTerm>,
}

impl Candidate {
    pub(crate) fn of(Weighed { evidence, score, .. }: &Weighed) -> Self {
        let (anchor, (base, terms)) = (evidence.anchor(), score.for_fitting());
        let is_guess =
            matches!(evidence.strength(), Strength::Weak | Strength::Tail) && evidence.rule.origin != Origin::Message;
        Self { line: anchor.place.line, text: anchor.text.clone(), is_guess, base, terms }
    }

    /// Its score by another table of weights.
    pub fn score(&self, weight_of: impl Fn(&str) -> f32) -> f32 {
        let fitted: f32 = self.terms.iter().map(|(name, _, degree)| weight_of(name) * degree).sum();
        self.base + fitted - excess_of(fitted)
    }

    /// Scores its words again, by another model of lines.
    pub fn read_with(&mut self, weight_of: impl Fn(&str) -> Option<f32>) {
        let (mut own, mut anew) = (Score::default(), Score::default());
        guess::add_reading(line_model::reads_as_failure(&self.text), &mut own);
        guess::add_reading(line_model::weighed(&line_model::terms(&self.text), weight_of), &mut anew);
        if let Some(term) = self.terms.iter_mut().find(|term| **term == own.for_fitting().1[0]) {
            *term = anew.for_fitting().1[0];
        }
    }
}
