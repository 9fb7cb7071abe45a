//! Counts the pairs of letters in the names that the corpus's logs use, and writes the table by which redaction tells a
//! random token from a name. Run it as `script/fit`.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::rc::Rc;
use std::{env, fs};

use serde_json::Value;
use whyred_parser::internal::fitting::letter_pairs::{START, SYMBOLS, pairs};
use whyred_parser::internal::{Options, RowIndex, explain_now, gather};

/// A word counts only if so many projects use it, which keeps out nearly all hashes and secrets.
const LEAST_PROJECTS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let [corpus, table] = [1, 2].map(|at| env::args().nth(at).expect("usage: letter_pairs CORPUS TABLE"));
    // Every pair starts with a count of one, so that none is impossible.
    let mut counts = [[1.0f64; SYMBOLS]; SYMBOLS + 1];
    for (word, _) in projects_by_word(Path::new(&corpus))?.iter().filter(|(_, it)| it.len() >= LEAST_PROJECTS) {
        pairs(word).for_each(|(before, symbol)| counts[before][symbol] += 1.0);
    }
    let row = |counts: &[f64; SYMBOLS]| {
        let total: f64 = counts.iter().sum();
        counts.map(|count| format!("{:.0}", -10.0 * (count / total).ln())).join("\t") + "\n"
    };
    let heading = "# `script/fit` writes this table. Rows and columns are a digit and a to z, and the last row is a word's start.\n";
    Ok(fs::write(table, heading.to_string() + &counts.iter().map(row).collect::<String>())?)
}

fn projects_by_word(corpus: &Path) -> Result<BTreeMap<String, BTreeSet<String>>, Box<dyn Error>> {
    let mut projects = BTreeMap::<String, BTreeSet<String>>::new();
    for set in ["wild/labels.jsonl", "failures/labels.jsonl"].map(|set| corpus.join(set)) {
        for line in fs::read_to_string(&set)?.lines() {
            let label: Value = serde_json::from_str(line)?;
            let bytes = Rc::new(fs::read(set.with_file_name(label["path"].as_str().unwrap_or("")))?);
            let text = explain_now(gather(vec![(String::new(), bytes)])?.remove(0), Options::default())?
                .text
                .copy(RowIndex::ALL)?;
            let words: BTreeSet<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).collect();
            for word in words.into_iter().filter(|word| is_name(word)) {
                projects.entry(word.into()).or_default().insert(label["project"].to_string());
            }
        }
    }
    Ok(projects)
}

/// Whether `word` is made of words, and is no hash.
fn is_name(word: &str) -> bool {
    let parts = pairs(word).filter(|&(before, symbol)| before == START || (before == 0) != (symbol == 0)).count();
    let is_hash = word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.contains(|c: char| c.is_ascii_digit());
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.len() <= 40 && parts * 3 <= word.len() && !is_hash
}
