//! Compares two builds step by step, two folders of expectations case by case, or a log with a passing run.

mod contrast;
mod facts;
mod folders;
mod groups;
mod matching;
mod merge;

pub use contrast::Contrast;
pub(crate) use folders::FolderComparer;

use crate::error::Error;
use crate::model::{Build, Case, Change, Comparison, NoticeKind, StepPair, Subject, Tally};

/// These index every two-element array that holds something of each side.
const BEFORE: usize = 0;
const AFTER: usize = 1;

/// What differs between two recipes or two logs. What is new in a log's lines is left to [`Contrast`].
fn compare(before: &Build, after: &Build) -> Result<Comparison, Error> {
    let sort = |build: &Build| match build.is_document() {
        true if build.verdict.expected || build.is_recipe() => "a recipe expectation",
        true => "a Buildbucket build",
        false => "a log",
    };
    if sort(before) != sort(after) {
        let [before, after] = [before, after].map(|build| format!("{} is {}", build.source.name, sort(build)));
        return Err(Error::Unlike(format!("{before}, and {after}")));
    }
    // The missing part of a damaged document would look like steps that were removed.
    for build in [before, after].into_iter().filter(|build| build.is_document()) {
        damage(build).map_or(Ok(()), |why| Err(Error::Unlike(format!("{}: {why}", build.source.name))))?;
    }
    let cases = vec![case(before, after)];
    let mut tally = Tally { results: u64::from(cases[0].has_new_result()), ..Tally::default() };
    let is_only_slower = |step: &&StepPair| step.change().is_none() && step.is_notable();
    cases[0].steps.iter().filter(|step| !is_only_slower(step)).for_each(|step| tally.count(step.change()));
    if !cases[0].has_new_result() && !cases[0].result.is_empty() {
        tally.count(Some(Change::WhiteSpace));
    }
    Ok(Comparison {
        subject: if after.is_document() { Subject::Recipes } else { Subject::Logs },
        names: [before, after].map(|build| build.source.name.clone()),
        tally,
        groups: groups::of(&cases),
        cases,
        ..Comparison::default()
    })
}

fn damage(build: &Build) -> Option<String> {
    let notice =
        build.notices.iter().find(|notice| matches!(notice.kind, NoticeKind::Damaged | NoticeKind::Truncated))?;
    Some(format!("it is not whole ({})", notice.text.split(". ").next().unwrap_or_default().trim_end_matches('.')))
}

fn case(before: &Build, after: &Build) -> Case {
    let sides = [before, after].map(matching::Side::of);
    let mut case = Case {
        paths: [None, None],
        status: [before, after].map(|build| Some(build.verdict.status)),
        result: facts::edits(&facts::of_result(before), &facts::of_result(after)),
        steps: merge::tree(&sides, &matching::partners(&sides)),
    };
    if before.is_recipe() && after.is_recipe() {
        let (old, new) = (&before.imprints, &after.imprints);
        if before.verdict.status == after.verdict.status {
            facts::hold_against_json(&mut case.result, old.result, new.result);
        }
        // The JSON may still differ in the steps' nesting levels, or in the order of steps that ran concurrently.
        if case.change().is_none() {
            facts::hold_against_json(&mut case.result, old.all, new.all);
        }
    }
    case
}

impl Tally {
    fn count(&mut self, change: Option<Change>) {
        *change.map_or(&mut self.unchanged, |change| &mut self.changes[change as usize]) += 1;
    }
}
