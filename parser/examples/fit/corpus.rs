//! Each failed log is a choice among its candidate blocks. Every log is used twice: as it is, and without the rules for
//! its tools, which stands for a log from a tool that we do not know.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value;
use whyred_parser::internal::fitting::{Candidate, Study};
use whyred_parser::internal::{Hashing, Options, explain_now, gather};

const SETS: [&str; 5] = [
    "wild/labels.jsonl",
    "wild-more/labels.jsonl",
    "failures/labels.jsonl",
    "logs/labels-hosts.jsonl",
    "logs/labels-tools.jsonl",
];

pub struct Choice {
    pub project: String,
    pub is_recent: bool,
    pub forgets_tools: bool,
    pub blocks: Vec<Labelled>,
}

pub struct Labelled {
    pub block: Candidate,
    pub is_in_span: bool,
    /// A span also has a block's frames and notes, so a mere row must be one that the label quotes.
    pub is_right: bool,
}

/// The failed logs of the corpus, less those of the projects that are set aside.
pub fn read(corpus: &Path) -> Result<Vec<Choice>, Box<dyn Error>> {
    let mut choices = Vec::new();
    for set in SETS {
        let text = fs::read_to_string(corpus.join(set))?;
        let labels = text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let project = |label: &Value| label["project"].as_str().or(label["dialect"].as_str()).unwrap_or("").to_string();
        let projects: BTreeSet<String> = labels.iter().map(project).filter(|_| set.starts_with("failures")).collect();
        let set_aside: Vec<&String> = projects.iter().skip(2).step_by(3).collect();
        for label in labels.iter().filter(|label| !set_aside.contains(&&project(label))) {
            let spans: Vec<(u64, u64)> = serde_json::from_value(label["spans"].clone()).unwrap_or_default();
            let quoted: Option<Vec<u64>> = serde_json::from_value(label["key"].clone()).ok();
            let labelled = |block: Candidate| {
                let is_in_span = spans.iter().any(|&(first, last)| (first..=last).contains(&block.line));
                let is_quoted = quoted.as_ref().is_none_or(|lines| lines.contains(&block.line));
                Labelled { is_in_span, is_right: is_in_span && (is_quoted || !block.is_guess), block }
            };
            let bytes = Rc::new(fs::read(corpus.join(set).with_file_name(label["path"].as_str().unwrap_or("")))?);
            for forgets_tools in [false, true].into_iter().filter(|_| !spans.is_empty()) {
                let study = Rc::new(Study { forgets_tools, ..Study::default() });
                let options = Options { study: Some(study.clone()), hashing: Hashing::Never, ..Options::default() };
                explain_now(gather(vec![(String::new(), bytes.clone())])?.remove(0), options)?;
                let blocks = study.candidates.take().into_iter().map(labelled).collect();
                choices.push(Choice {
                    project: project(label),
                    is_recent: set.starts_with("wild"),
                    forgets_tools,
                    blocks,
                });
            }
        }
    }
    Ok(choices)
}
