//! The model of lines: logistic regression on words and pairs of words, from the packages' strings and the corpus's rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use whyred_parser::internal::fitting::line_model;

use crate::corpus::Choice;
use crate::descent::descend;

/// A term gets a weight only if so many projects or packages have it, so that none is particular to one.
const LEAST_PROJECTS: usize = 8;
/// A real row counts this many times as much as a string.
const ROW_SHARE: f32 = 3.0;
const DECAY: f32 = 1.0;
/// A smaller weight is left out.
const SMALLEST: f32 = 0.15;

pub struct Example {
    pub terms: Vec<String>,
    is_failure: bool,
    project: String,
    share: f32,
}

/// Each term's weight, in tenths.
pub type Words = HashMap<String, i32>;

impl Example {
    pub fn new(text: &str, is_failure: bool, project: String, share: f32) -> Self {
        Self { terms: line_model::terms(text), is_failure, project, share }
    }
}

pub fn fit<'a>(strings: &[Example], choices: impl Iterator<Item = &'a Choice>) -> Words {
    let (mut rows, mut seen) = (Vec::new(), BTreeSet::new());
    for choice in choices {
        // An error that is not the cause still states a failure, so only guesses serve as remarks.
        for it in choice.blocks.iter().filter(|it| it.is_right || it.block.is_guess && !it.is_in_span) {
            let row = Example::new(&it.block.text, it.is_right, choice.project.clone(), ROW_SHARE);
            rows.extend(seen.insert((row.terms.clone(), &choice.project)).then_some(row));
        }
    }
    let examples: Vec<&Example> = strings.iter().chain(&rows).collect();
    let terms = shared_terms(&examples);
    let number = |it: &&Example| it.terms.iter().filter_map(|term| terms.binary_search(&term.as_str()).ok()).collect();
    let numbered: Vec<Vec<usize>> = examples.iter().map(number).collect();
    // The last weight is the odds of a line of which nothing is known.
    let weights = descend(&vec![f32::MIN..=f32::MAX; terms.len() + 1], DECAY, |weights, gradient| {
        for (example, own) in examples.iter().zip(&numbered) {
            let degree = line_model::degree(&example.terms);
            let log_odds = weights[terms.len()] + degree * own.iter().map(|&term| weights[term]).sum::<f32>();
            let excess = example.share * (1.0 / (1.0 + (-log_odds).exp()) - f32::from(example.is_failure));
            own.iter().for_each(|&term| gradient[term] += excess * degree);
            gradient[terms.len()] += excess;
        }
    });
    let kept = terms.into_iter().zip(weights).filter(|(_, weight)| weight.abs() >= SMALLEST);
    kept.map(|(term, weight)| (term.into(), (weight * 10.0).round() as i32)).collect()
}

/// Gives the blocks of `choice` the features that they would have if the model had these `words`.
pub fn read_anew(choice: &mut Choice, words: &Words) {
    for block in choice.blocks.iter_mut().map(|it| &mut it.block) {
        block.read_with(|term| words.get(term).map(|&tenths| tenths as f32 / 10.0));
    }
}

pub fn table(words: &Words) -> String {
    let mut by_weight = BTreeMap::<i32, BTreeSet<&str>>::new();
    words.iter().for_each(|(term, &tenths)| _ = by_weight.entry(tenths).or_default().insert(term));
    let line = |(tenths, terms): (i32, BTreeSet<&str>)| {
        format!("{:.1}\t{}\n", f64::from(tenths) / 10.0, Vec::from_iter(terms).join("\t"))
    };
    by_weight.into_iter().rev().map(line).collect()
}

fn shared_terms<'a>(examples: &[&'a Example]) -> Vec<&'a str> {
    let mut projects = BTreeMap::<&str, BTreeSet<&str>>::new();
    for example in examples {
        example.terms.iter().for_each(|term| _ = projects.entry(term).or_default().insert(&example.project));
    }
    projects.into_iter().filter(|(_, projects)| projects.len() >= LEAST_PROJECTS).map(|(term, _)| term).collect()
}
