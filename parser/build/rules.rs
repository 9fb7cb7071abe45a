//! The table of rules, from `rules/*.toml`.

use std::error::Error;

use crate::{cues, entries};

/// A rule as `CONTRIBUTING.md` describes it.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(skip)]
    id: String,
    kind: String,
    strength: Strength,
    #[serde(default)]
    generic: bool,
    #[serde(default)]
    exit_code: bool,
    #[serde(default)]
    says_why: bool,
    #[serde(default)]
    recovers: bool,
    #[serde(rename = "match")]
    pattern: String,
    unless: Option<String>,
    block: Option<Shape>,
    end: Option<String>,
    before: Option<String>,
    below: Option<String>,
    detail: Option<String>,
    #[serde(default)]
    headline: Vec<String>,
    #[serde(default)]
    clears: Vec<String>,
    flaky: Option<String>,
    yes: Vec<String>,
    no: Vec<String>,
}

/// Where several rules match a row, the one whose strength is declared first here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Strength {
    Inert,
    Noise,
    Root,
    Summary,
    Strong,
    Likely,
    Weak,
}

#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Line,
    List,
    Indent,
    Paragraph,
    Trace,
    Traceback,
    Compiler,
    Section,
}

pub fn table() -> Result<String, Box<dyn Error>> {
    let mut rules: Vec<Rule> = entries("rules")?.into_iter().map(|(id, rule)| Rule { id, ..rule }).collect();
    rules.sort_by_key(|rule| (rule.precedence(), rule.generic, rule.id.clone()));
    let (mut headlines, mut table, mut samples) = (String::new(), String::new(), String::new());
    let mut faults = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let patterns: String =
            rule.headline.iter().map(|text| format!("Pattern::new({:?}),", format!("(?m){text}"))).collect();
        headlines += &format!("static HEADLINES_{index}: [Pattern; {}] = [{patterns}];\n", rule.headline.len());
        match rule.code(index, &rules) {
            Ok(code) => table += &code,
            Err(why) => faults.push(format!("rule {}: {why}", rule.id)),
        }
        samples += &format!("(&{:?}, &{:?}),\n", rule.yes, rule.no);
    }
    if !faults.is_empty() {
        return Err(faults.join("; ").into());
    }
    let count = rules.len();
    Ok(format!(
        "{headlines}pub(super) static RULES: [Rule; {count}] = [\n{table}];\n\
         #[cfg(test)]\nstatic SAMPLES: [(&[&str], &[&str]); {count}] = [\n{samples}];\n"
    ))
}

impl Rule {
    /// Gives the strength by which the rule is ordered. A tool's own report often starts with what looks like a count
    /// of failures, so generic summaries are tried after the tools' reports.
    fn precedence(&self) -> Strength {
        if self.generic && self.strength == Strength::Summary { Strength::Strong } else { self.strength }
    }

    fn code(&self, index: usize, all: &[Self]) -> Result<String, String> {
        let optional = [&self.unless, &self.end, &self.before, &self.below, &self.detail, &self.flaky];
        for pattern in optional.into_iter().flatten().chain(&self.headline).chain([&self.pattern]) {
            cues::parse(pattern)?;
        }
        let only_overrules =
            self.strength <= Strength::Noise && self.clears.is_empty() && self.flaky.is_none() && !self.recovers;
        let cues = if only_overrules { Vec::new() } else { cues::of(&self.pattern)? };
        let position =
            |id: &String| all.iter().position(|other| other.id == *id).ok_or(format!("there is no rule {id}"));
        let clears = self.clears.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        let [unless, end, before, below, detail, flaky] = optional.map(crate::optional_pattern);
        let shape = self.block.unwrap_or(if self.end.is_some() { Shape::Section } else { Shape::List });
        let origin = if self.generic { "Generic" } else { "Message" };
        let Self { id, kind, strength, pattern, exit_code, says_why, recovers, .. } = self;
        let names_test = !says_why;
        Ok(format!(
            "Rule {{ id: {id:?}, kind: kinds::named({kind:?}), strength: Strength::{strength:?}, origin: Origin::{origin}, \
             pattern: Pattern::new({pattern:?}), unless: {unless}, shape: Shape::{shape:?}, end: {end}, before: {before}, \
             below: {below}, detail: {detail}, headlines: &HEADLINES_{index}, clears: &{clears:?}, flaky: {flaky}, \
             is_exit_code: {exit_code}, names_test: {names_test}, recovers: {recovers}, cues: &{cues:?} }},\n"
        ))
    }
}
