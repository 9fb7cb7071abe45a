//! Finds the steps of a folder's cases by their names and their commands.

use whyred_parser::Build;
use whyred_parser::internal::{Query, ScriptLine, script};

/// What is kept of a step for searching.
pub struct SoughtStep {
    pub index: usize,
    pub name: String,
    arguments: Vec<String>,
    /// Its command as the script shows it.
    shown: String,
}

pub struct StepSearch {
    whole: Query,
    /// The words that were typed, if there are several and they are no pattern.
    words: Vec<String>,
}

impl SoughtStep {
    pub fn all_of(build: &Build) -> Vec<Self> {
        let of_line = |line: ScriptLine| {
            let step = &build.steps[line.step];
            let arguments = step.details.as_ref().map(|details| details.command.clone()).unwrap_or_default();
            Self { index: line.step, name: step.name.clone(), arguments, shown: line.command }
        };
        script(build).into_iter().map(of_line).collect()
    }
}

impl StepSearch {
    pub fn new(typed: &str) -> Result<Self, String> {
        let words: Vec<String> = typed.split_whitespace().map(String::from).collect();
        let are_words = words.len() > 1 && Query::between_slashes(typed).is_none();
        Ok(Self { whole: Query::new(typed.trim())?, words: if are_words { words } else { Vec::new() } })
    }

    /// One word or a pattern may stand anywhere. Several words must be arguments, in their order, or a whole name.
    pub fn matches(&self, step: &SoughtStep) -> bool {
        if self.words.is_empty() {
            return [&step.name, &step.shown, &step.arguments.join(" ")].into_iter().any(|text| self.whole.is_in(text));
        }
        let name = self.words.join(" ");
        let is_named = step.name == name || step.name.ends_with(&format!(".{name}"));
        let is_shortened = step.shown.split(' ').next() != step.arguments.first().map(String::as_str);
        is_named
            || self.are_among(step.arguments.iter().map(String::as_str))
            || is_shortened && self.are_among(step.shown.split(' '))
    }

    fn are_among<'a>(&self, mut arguments: impl Iterator<Item = &'a str>) -> bool {
        self.words.iter().all(|word| arguments.any(|argument| is_meant_by(word, argument)))
    }
}

/// A program may be named without its folder and its ending, a flag without its value, and a flag with its value without its dashes.
fn is_meant_by(word: &str, argument: &str) -> bool {
    let program = argument.rsplit(['/', '\\']).next().unwrap_or(argument);
    let forms = [argument, program, program.trim_end_matches(".exe").trim_end_matches(".bat")];
    let is_flag = |(flag, _)| flag == word && word.starts_with('-') || argument.trim_start_matches('-') == word;
    forms.contains(&word) || argument.split_once('=').is_some_and(is_flag)
}
