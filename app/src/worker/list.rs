//! Several builds that were opened together: their verdicts, and a search through the steps of all.

use std::cell::{Cell, RefCell};

use whyred_parser::internal::{Folder, Hashing, Options, Query, UserRules, load, read_expectation};
use whyred_parser::{Build, Status};

use super::files::Files;
use super::pace::{Pace, Reports};
use super::reply::Reply;
use crate::protocol::{Entry, Listed, Response};

#[derive(Default)]
pub struct List {
    /// For each entry, this has the name and the command line of each step.
    steps: RefCell<Vec<Vec<(String, String)>>>,
    is_stopped: Cell<bool>,
}

impl List {
    /// Reads each build of `folder`. Of `recipes`, only the expectations are listed.
    pub async fn read(
        &self,
        folder: Folder,
        recipes: bool,
        files: &Files,
        rules: &UserRules,
        reply: Reply,
    ) -> Response {
        let total = folder.inputs.len() as u64;
        let mut batch = Listed { entries: Vec::new(), done: 0, total, skipped: folder.skipped, recipes };
        let (mut pace, mut reports) = (Pace::new(), Reports::starting_now());
        let by_name: std::collections::HashMap<&str, usize> =
            files.0.iter().map(|file| file.0.as_str()).zip(0..).collect();
        for (index, input) in folder.inputs.into_iter().enumerate().take_while(|_| !self.is_stopped.get()) {
            let name = input.name.clone();
            let file = by_name.get(name.as_str()).copied();
            let read = if recipes {
                read_expectation(input).transpose()
            } else {
                let options = Options { rules: rules.clone(), hashing: Hashing::Never, ..Options::default() };
                Some(load(input, options, async |_| pace.yield_if_due().await).await.map(|log| log.build))
            };
            if let Some(file) = file {
                files.0[file].1.rest();
            }
            batch.done += 1;
            batch.skipped += u64::from(read.is_none());
            if let Some(read) = read {
                let steps = read.iter().flat_map(|build| &build.steps).filter(|_| recipes);
                let command = |step: &whyred_parser::Step| step.details.iter().map(|it| it.command.join(" ")).collect();
                self.steps.borrow_mut().push(steps.map(|step| (step.name.clone(), command(step))).collect());
                batch.entries.push(Entry {
                    name,
                    index,
                    file: file.filter(|_| recipes),
                    status: read.as_ref().ok().map(|build| build.verdict.status),
                    steps: read.as_ref().map_or(0, |build| build.steps.len() as u64),
                    said: read.map_or_else(|why| format!("Cannot be opened: {why}."), |build| said(&build)),
                });
            }
            if reports.is_due() {
                reply.tell(Response::Listed(Listed { entries: std::mem::take(&mut batch.entries), ..batch }));
            }
            pace.yield_if_due().await;
        }
        Response::Listed(batch)
    }

    pub fn stop(&self) -> Response {
        self.is_stopped.set(true);
        Response::Done
    }
}

fn said(build: &Build) -> String {
    let cause = build.findings.first().filter(|_| build.verdict.status != Status::Success);
    match cause {
        _ if build.verdict.expected => cause.map_or(String::new(), |cause| cause.summary.clone()),
        Some(cause) => format!("{} · {}: {}", build.headline().outcome, cause.label(), cause.summary),
        None => build.headline().outcome,
    }
}

impl List {
    /// The entries with a step whose name and command hold each word that was typed, or match it as a pattern.
    pub fn search(&self, typed: &str) -> Result<Response, String> {
        let is_pattern = Query::between_slashes(typed).is_some();
        let words: Vec<&str> = if is_pattern { vec![typed] } else { typed.split_whitespace().collect() };
        let queries = words.into_iter().map(Query::new).collect::<Result<Vec<_>, _>>()?;
        let matches =
            |(name, command): &&(String, String)| queries.iter().all(|it| it.is_in(name) || it.is_in(command));
        let found = |(entry, steps): (usize, &Vec<(String, String)>)| {
            let mut matching = steps.iter().filter(matches);
            Some((entry, matching.next()?.0.clone(), matching.count() as u64))
        };
        Ok(Response::Entries(self.steps.borrow().iter().enumerate().filter_map(found).collect()))
    }
}
