//! Fits the model of lines and the weights of the features for blocks of which no rule is sure, and prints how well they
//! do on projects that they were not fitted on. Run it as `script/fit`.

mod corpus;
mod descent;
mod lines;
mod ranking;
mod strings;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use self::corpus::Choice;

const FOLDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let [corpus, packages, tables] =
        [1, 2, 3].map(|at| PathBuf::from(env::args().nth(at).expect("usage: fit CORPUS PACKAGES TABLES")));
    let (mut choices, strings) = (corpus::read(&corpus)?, strings::gather(&packages)?);
    println!("{} strings, and {} logs", strings.len(), choices.len() / 2);
    let projects: Vec<String> =
        choices.iter().map(|it| it.project.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    let fold = |choice: &Choice| projects.binary_search(&choice.project).unwrap_or(0) % FOLDS;

    fs::write(tables.join("words.tsv"), lines::table(&lines::fit(&strings, choices.iter())))?;
    // The features must learn how far to trust the model on lines that it has not seen.
    for left_out in 0..FOLDS {
        let words = lines::fit(&strings, choices.iter().filter(|it| fold(it) != left_out));
        choices.iter_mut().filter(|it| fold(it) == left_out).for_each(|choice| lines::read_anew(choice, &words));
    }

    let mut hits = [[0, 0, 0]; 2];
    for left_out in 0..FOLDS {
        let (tested, fitted): (Vec<&Choice>, Vec<&Choice>) = choices.iter().partition(|it| fold(it) == left_out);
        let weights = ranking::fit(&fitted);
        for choice in tested.into_iter().filter(|it| it.is_recent) {
            let best = ranking::best(choice, &weights);
            let marks = [best.is_some_and(|it| it.is_right), best.is_some_and(|it| it.is_in_span), true];
            hits[usize::from(choice.forgets_tools)]
                .iter_mut()
                .zip(marks)
                .for_each(|(sum, mark)| *sum += u32::from(mark));
        }
    }
    for (rules, [right, in_span, all]) in ["with all rules", "without the tools' rules"].into_iter().zip(hits) {
        let [right, in_span] = [right, in_span].map(|count| f64::from(count) / f64::from(all));
        println!(
            "cross-validated {rules}: the best block is the cause in {right:.3}, and in its report in {in_span:.3}"
        );
    }
    Ok(fs::write(tables.join("weights.tsv"), ranking::table(&ranking::fit(&choices.iter().collect::<Vec<_>>())))?)
}
