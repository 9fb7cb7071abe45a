//! Fits the model that scores blocks of which no rule is sure, and prints how well it does on projects and hosts that it
//! was not fitted on. Run it as `script/fit`.
//!
//! Each log is a choice among its candidate blocks, and the fit makes the labelled ones likely. Every log is used twice:
//! as it is, and without the rules for its tools, which stands for a log from a tool that we do not know.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::rc::Rc;
use std::{env, fs};

use serde_json::Value;
use whyred_parser::internal::fitting::{Candidate, Study};
use whyred_parser::internal::{Hashing, Options, explain_now, gather};

/// A word gets a weight only if the logs of so many projects have it, so that none is particular to a project.
const LEAST_PROJECTS: usize = 8;
/// How strongly weights are drawn towards zero.
const TRAIT_DECAY: f32 = 0.5;
const WORD_DECAY: f32 = 2.0;
const ROUNDS: usize = 300;
/// A row of these sorts is no block's head.
const WEAK_SORTS: [&str; 3] = ["trait last-output", "trait error-word", "trait red-row"];
/// A log without its tools' rules is only a stand-in, and counts this much.
const STAND_IN_SHARE: f32 = 0.4;
const FOLDS: usize = 5;
/// A smaller weight is left out of the table.
const SMALLEST: f32 = 0.05;

/// One log's candidates.
struct Choice {
    project: String,
    host: String,
    is_wild: bool,
    forgets_tools: bool,
    candidates: Vec<Candidate>,
    /// For each candidate, this says whether it is in a labelled span.
    are_right: Vec<bool>,
}

type Weights = BTreeMap<String, f32>;

fn main() -> Result<(), Box<dyn Error>> {
    let [corpus, table] = [1, 2].map(|at| env::args().nth(at).expect("usage: fit CORPUS TABLE"));
    let choices = read_corpus(Path::new(&corpus))?;
    let projects: Vec<&str> =
        choices.iter().map(|it| it.project.as_str()).collect::<BTreeSet<_>>().into_iter().collect();
    let fold = |choice: &Choice| projects.binary_search(&choice.project.as_str()).unwrap_or(0) % FOLDS;
    report("by project", &choices, |choice| fold(choice).to_string());
    report("by host", &choices, |choice| choice.host.clone());
    let mut weights: Vec<(String, f32)> = fit(&choices.iter().collect::<Vec<_>>()).into_iter().collect();
    weights.retain(|(_, weight)| weight.abs() >= SMALLEST);
    weights.sort_by(|a, b| a.0[..1].cmp(&b.0[..1]).then(b.1.total_cmp(&a.1)));
    let rows: String = weights.iter().map(|(term, weight)| format!("{term}\t{weight:.2}\n")).collect();
    Ok(fs::write(table, format!("# `script/fit` writes this table. `traits.rs` says what each trait is.\n{rows}"))?)
}

/// The failed logs of the corpus, less those of the projects that are set aside.
fn read_corpus(corpus: &Path) -> Result<Vec<Choice>, Box<dyn Error>> {
    let mut choices = Vec::new();
    for set in ["wild/labels.jsonl", "failures/labels.jsonl", "logs/labels-hosts.jsonl", "logs/labels-tools.jsonl"] {
        let text = fs::read_to_string(corpus.join(set))?;
        let labels = text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let project = |label: &Value| label["project"].as_str().or(label["dialect"].as_str()).unwrap_or("").to_string();
        let projects: BTreeSet<String> = labels.iter().map(project).filter(|_| set.starts_with("failures")).collect();
        let set_aside: Vec<&String> = projects.iter().skip(2).step_by(3).collect();
        for label in labels.iter().filter(|label| !set_aside.contains(&&project(label))) {
            let spans: Vec<(u64, u64)> = serde_json::from_value(label["spans"].clone()).unwrap_or_default();
            let bytes = Rc::new(fs::read(corpus.join(set).with_file_name(label["path"].as_str().unwrap_or("")))?);
            for forgets_tools in [false, true].into_iter().filter(|_| !spans.is_empty()) {
                let study = Rc::new(Study { forgets_tools, ..Study::default() });
                let options = Options { study: Some(study.clone()), hashing: Hashing::Never, ..Options::default() };
                explain_now(gather(vec![(String::new(), bytes.clone())])?.remove(0), options)?;
                let candidates = study.candidates.take();
                // A span also has a block's frames and notes. A row that is no block's head must be one that is worth quoting.
                let quoted: Option<Vec<u64>> = serde_json::from_value(label["key"].clone()).ok();
                let is_right = |it: &Candidate| {
                    let is_row = it.terms.iter().any(|(term, _)| WEAK_SORTS.contains(&term.as_str()));
                    let is_quoted = quoted.as_ref().is_none_or(|lines| lines.contains(&it.line));
                    spans.iter().any(|&(first, last)| (first..=last).contains(&it.line)) && (is_quoted || !is_row)
                };
                choices.push(Choice {
                    project: project(label),
                    host: label["host"].as_str().unwrap_or("").into(),
                    is_wild: set.starts_with("wild"),
                    forgets_tools,
                    are_right: candidates.iter().map(is_right).collect(),
                    candidates,
                });
            }
        }
    }
    Ok(choices)
}

/// Leaves out each group in turn, and prints how often the best block of its recent logs is the cause.
fn report(name: &str, choices: &[Choice], group: impl Fn(&Choice) -> String) {
    let mut hits = [(0, 0); 2];
    for left_out in choices.iter().filter(|it| it.is_wild).map(&group).collect::<BTreeSet<_>>() {
        let (tested, fitted): (Vec<&Choice>, Vec<&Choice>) = choices.iter().partition(|it| group(it) == left_out);
        let weights = fit(&fitted);
        for choice in tested.into_iter().filter(|it| it.is_wild) {
            let weight = |(term, degree): &(String, f32)| weights.get(term).map_or(0.0, |weight| weight * degree);
            let scores = choice.candidates.iter().map(|it| it.base + it.terms.iter().map(weight).sum::<f32>());
            let best = scores.zip(&choice.are_right).rev().max_by(|a, b| a.0.total_cmp(&b.0));
            let (right, all) = &mut hits[usize::from(choice.forgets_tools)];
            *right += u32::from(best.is_some_and(|(_, is_right)| *is_right));
            *all += 1;
        }
    }
    let [with, without] = hits.map(|(right, all)| f64::from(right) / f64::from(all));
    println!("cross-validated {name}: the cause is first in {with:.3}, and in {without:.3} without the tools' rules");
}

/// Descends the gradient of the labelled blocks' likelihood, with a step for each weight that suits its history.
fn fit(choices: &[&Choice]) -> Weights {
    let terms = shared_terms(choices);
    let number = |(term, degree): &(String, f32)| Some((terms.binary_search(term).ok()?, *degree));
    let numbered =
        |choice: &&Choice| choice.candidates.iter().map(|it| it.terms.iter().filter_map(number).collect()).collect();
    let numbered: Vec<Vec<Vec<(usize, f32)>>> = choices.iter().map(numbered).collect();
    // A project with twenty logs of one failure must not count twenty times.
    let share =
        |choice: &&Choice| (2.0 / choices.iter().filter(|it| it.project == choice.project).count() as f32).powf(0.75);
    let shares: Vec<f32> =
        choices.iter().map(|it| share(it) * if it.forgets_tools { STAND_IN_SHARE } else { 1.0 }).collect();
    let (mut weights, mut history) = (vec![0.0f32; terms.len()], vec![1e-6f32; terms.len()]);
    for _ in 0..ROUNDS {
        let decay = |term: &String| if term.starts_with("word") { WORD_DECAY } else { TRAIT_DECAY };
        let mut gradient: Vec<f32> = terms.iter().zip(&weights).map(|(term, weight)| decay(term) * weight).collect();
        for ((choice, blocks), share) in choices.iter().zip(&numbered).zip(&shares) {
            add_gradient(choice, blocks, *share, &weights, &mut gradient);
        }
        for ((weight, history), slope) in weights.iter_mut().zip(&mut history).zip(gradient) {
            *history += slope * slope;
            *weight -= 0.5 * slope / history.sqrt();
        }
    }
    terms.into_iter().zip(weights).collect()
}

fn add_gradient(choice: &Choice, blocks: &[Vec<(usize, f32)>], share: f32, weights: &[f32], gradient: &mut [f32]) {
    let sum = |terms: &[(usize, f32)]| terms.iter().map(|&(term, degree)| weights[term] * degree).sum::<f32>();
    let odds: Vec<f64> =
        choice.candidates.iter().zip(blocks).map(|(it, terms)| f64::from(it.base + sum(terms)).exp()).collect();
    let all: f64 = odds.iter().sum();
    let right: f64 = odds.iter().zip(&choice.are_right).filter(|(_, is_right)| **is_right).map(|(odds, _)| odds).sum();
    if right == 0.0 {
        return;
    }
    for ((terms, odds), is_right) in blocks.iter().zip(odds).zip(&choice.are_right) {
        let excess = odds / all - if *is_right { odds / right } else { 0.0 };
        for &(term, degree) in terms {
            gradient[term] += share * excess as f32 * degree;
        }
    }
}

/// Every trait, and the words that many projects share, sorted.
fn shared_terms(choices: &[&Choice]) -> Vec<String> {
    let mut projects = BTreeMap::<&str, BTreeSet<&str>>::new();
    for choice in choices {
        for (term, _) in choice.candidates.iter().flat_map(|it| &it.terms) {
            projects.entry(term).or_default().insert(&choice.project);
        }
    }
    projects.retain(|term, projects| term.starts_with("trait") || projects.len() >= LEAST_PROJECTS);
    projects.into_keys().map(String::from).collect()
}
