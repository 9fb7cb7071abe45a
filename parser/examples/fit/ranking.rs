//! The weights of the features, which make the labelled blocks likely.

use std::collections::BTreeMap;

use crate::corpus::{Choice, Labelled};
use crate::descent::descend;

const DECAY: f32 = 0.3;

pub type Weights = BTreeMap<&'static str, f32>;

pub fn fit(choices: &[&Choice]) -> Weights {
    let terms = choices.iter().flat_map(|it| &it.blocks).flat_map(|it| &it.block.terms);
    let signs: BTreeMap<&str, bool> = terms.map(|&(name, raises, _)| (name, raises)).collect();
    let names: Vec<&str> = signs.keys().copied().collect();
    let bounds: Vec<_> = signs.values().map(|&raises| if raises { 0.0..=f32::MAX } else { f32::MIN..=0.0 }).collect();
    let number = |it: &Labelled| -> Vec<(usize, f32)> {
        it.block.terms.iter().map(|(name, _, degree)| (names.partition_point(|known| known < name), *degree)).collect()
    };
    let numbered: Vec<Vec<_>> = choices.iter().map(|it| it.blocks.iter().map(number).collect()).collect();
    // A project with twenty logs of one failure must not count twenty times.
    let share =
        |choice: &&Choice| (2.0 / choices.iter().filter(|it| it.project == choice.project).count() as f32).powf(0.75);
    let shares: Vec<f32> = choices.iter().map(share).collect();
    let weights = descend(&bounds, DECAY, |weights, gradient| {
        for ((choice, terms), share) in choices.iter().zip(&numbered).zip(&shares) {
            add_gradient(&choice.blocks, terms, *share, weights, gradient);
        }
    });
    names.into_iter().zip(weights).collect()
}

/// The first of the blocks that score best.
pub fn best<'a>(choice: &'a Choice, weights: &Weights) -> Option<&'a Labelled> {
    let score = |it: &Labelled| it.block.score(|name| weights.get(name).copied().unwrap_or(0.0));
    choice.blocks.iter().rev().max_by(|a, b| score(a).total_cmp(&score(b)))
}

pub fn table(weights: &Weights) -> String {
    let rows: String = weights.iter().map(|(name, weight)| format!("{name}\t{weight:.2}\n")).collect();
    format!("# `script/fit` writes this table. `features.rs` says what each feature is.\n{rows}")
}

fn add_gradient(blocks: &[Labelled], terms: &[Vec<(usize, f32)>], share: f32, weights: &[f32], gradient: &mut [f32]) {
    let sum = |terms: &[(usize, f32)]| terms.iter().map(|&(term, degree)| weights[term] * degree).sum::<f32>();
    let odds: Vec<f64> =
        blocks.iter().zip(terms).map(|(it, terms)| f64::from(it.block.base + sum(terms)).exp()).collect();
    let all: f64 = odds.iter().sum();
    let right: f64 = odds.iter().zip(blocks).filter(|(_, it)| it.is_right).map(|(odds, _)| odds).sum();
    if right == 0.0 {
        return;
    }
    for ((terms, odds), it) in terms.iter().zip(odds).zip(blocks) {
        let excess = odds / all - if it.is_right { odds / right } else { 0.0 };
        terms.iter().for_each(|&(term, degree)| gradient[term] += share * excess as f32 * degree);
    }
}
