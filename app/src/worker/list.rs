//! Several builds that were opened together: their verdicts, and a search through the steps of all.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use web_sys::Blob;
use whyred_parser::internal::{
    Folder, History, Input, Redaction, RunReader, Runs, Secrets, Sighted, Sightings, Triage, UserRules, builds_in,
    read_expectation,
};
use whyred_parser::{Build, Error, NoticeKind, Status};

use super::files::Files;
use super::pace::{Pace, Reports};
use super::reply::Reply;
use super::step_search::{SoughtStep, StepSearch};
use crate::protocol::{Entry, EntryMatch, Listed, Response};

#[derive(Default)]
pub struct List {
    /// The steps of each entry.
    steps: RefCell<Vec<Vec<SoughtStep>>>,
    /// The inputs that were read, which are read again to be shared, and the names of those that were not reached.
    inputs: RefCell<(Vec<Input>, Vec<String>)>,
    files: RefCell<Files>,
    rules: RefCell<UserRules>,
    is_stopped: Cell<bool>,
}

/// A build, with its file's index and its position as [`Entry`] has them.
type Placed = (Option<usize>, usize, Input);

impl List {
    /// Reads each of the `expectations`, or else each build in `files`. It tells the entries as they come, and gives
    /// the last of them.
    pub async fn read(&self, expectations: Option<Folder>, files: &Files, rules: UserRules, reply: Reply) -> Response {
        let (recipes, skipped) = (expectations.is_some(), expectations.as_ref().map_or(0, |folder| folder.skipped));
        self.files.replace(files.clone());
        let has_history = files.0.iter().any(|(_, file)| History::is_stored_in(&**file));
        let builds = expectations.map_or_else(|| logs_in(files), |folder| cases_in(folder, files));
        let mut batch =
            Listed { entries: Vec::new(), done: 0, total: builds.len() as u64, skipped, recipes, has_history };
        let (mut sightings, mut pace, mut reports) =
            (Sightings::new(rules.clone()), Pace::new(), Reports::starting_now());
        self.rules.replace(rules);
        let mut names = HashMap::new();
        for (file, index, input) in builds {
            if self.is_stopped.get() {
                self.inputs.borrow_mut().1.push(input.name);
                continue;
            }
            self.inputs.borrow_mut().0.push(input.clone());
            let is_chosen = file.is_some_and(|file| files.0[file].0 == input.name) && !input.name.contains('/');
            let entry = if recipes { self.case(input) } else { log(input, is_chosen, &mut sightings, &mut pace).await };
            if let Some(file) = file {
                files.0[file].1.rest();
            }
            batch.done += 1;
            batch.skipped += u64::from(entry.is_none());
            batch.entries.extend(entry.map(|it| Entry { file, index, name: distinct(it.name, &mut names), ..it }));
            if reports.is_due() {
                reply.tell(Response::Listed(Listed { entries: std::mem::take(&mut batch.entries), ..batch }));
            }
            pace.yield_if_due().await;
        }
        Response::Listed(batch)
    }

    /// The entries with a step that matches what was typed.
    pub fn search(&self, typed: &str) -> Result<Response, String> {
        let search = StepSearch::new(typed)?;
        let found = |(entry, steps): (usize, &Vec<SoughtStep>)| {
            let mut matching = steps.iter().filter(|step| search.matches(step));
            let first = matching.next()?;
            Some(EntryMatch { entry, step: first.index, name: first.name.clone(), more: matching.count() as u64 })
        };
        Ok(Response::Entries(self.steps.borrow().iter().enumerate().filter_map(found).collect()))
    }

    pub fn stop(&self) -> Response {
        self.is_stopped.set(true);
        Response::Done
    }

    /// Every file is read again, this time for its secrets too.
    pub async fn share(&self, redaction: Redaction, earlier: Option<&Triage>) -> Result<Response, String> {
        let (inputs, unreached) = self.inputs.borrow().clone();
        let blank = Sightings::to_share(self.rules.borrow().clone(), redaction, Secrets::default());
        let mut sightings = sight(inputs, blank).await;
        sightings.unread.extend(unreached);
        Ok(sightings.share(earlier).map_err(|error| error.to_string())?.map_or(Response::Done, Response::SharedTriage))
    }

    /// Reads the files as runs, until it is stopped. With a `redaction` the last response is the shared history.
    pub async fn history(&self, redaction: Option<Redaction>, reply: Reply) -> Result<Response, String> {
        let (files, reader) =
            (self.files.borrow().clone(), RunReader { rules: self.rules.borrow().clone(), redaction });
        let (mut runs, mut pace, mut reports) = (Runs::default(), Pace::new(), Reports::starting_now());
        let (total, mut done) = (files.0.len() as u64, 0);
        self.is_stopped.set(false);
        for (source, (_, file)) in files.sources().into_iter().zip(&files.0).take_while(|_| !self.is_stopped.get()) {
            runs.add(reader.read(source, async || pace.yield_if_due().await).await)?;
            file.rest();
            done += 1;
            // Judging all the runs so far takes ever longer, so it is done ever less often.
            if reader.redaction.is_none() && done % (done / 20 + 1) == 0 && reports.is_due() {
                reply.tell(Response::History(runs.history().overview(), done, total));
            }
        }
        match &reader.redaction {
            Some(redaction) => runs.share(redaction).map(Response::SharedHistory).map_err(|error| error.to_string()),
            None => Ok(Response::History(runs.history().overview(), done, total)),
        }
    }

    fn case(&self, input: Input) -> Option<Entry> {
        let (name, read) = (input.name.clone(), read_expectation(input).transpose()?);
        self.steps.borrow_mut().push(read.as_ref().map(SoughtStep::all_of).unwrap_or_default());
        Some(entry(name, read.as_ref()))
    }
}

/// The triage that `blobs` hold, or that of the logs among them.
pub async fn earlier_triage(blobs: &[Blob], rules: &str) -> Result<Triage, String> {
    let files = Files::new(blobs);
    if let [(_, only)] = &files.0[..]
        && let Some(saved) = Triage::saved_in(&**only)
    {
        return Ok(saved);
    }
    let inputs = files.sources().into_iter().flat_map(builds_in).collect();
    // Its causes may be shared when these logs are no longer at hand, so they are redacted now.
    let blank = Sightings::to_share(UserRules::from_json(rules)?, Redaction::default(), Secrets::default());
    let mut sightings = sight(inputs, blank).await;
    if sightings.logs.is_empty() {
        Err("That is neither a saved triage nor any log.".into())
    } else {
        sightings.take_earlier().map_err(|error| error.to_string())
    }
}

async fn sight(inputs: Vec<Input>, mut sightings: Sightings) -> Sightings {
    let mut pace = Pace::new();
    for input in inputs {
        sightings.add(input, async || pace.yield_if_due().await).await;
    }
    sightings
}

/// Numbers a name that an earlier entry has too. `seen` counts the names so far.
fn distinct(name: String, seen: &mut HashMap<String, u32>) -> String {
    match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name} ({count})"),
    }
}

fn logs_in(files: &Files) -> Vec<Placed> {
    let of_file =
        |(file, source)| builds_in(source).into_iter().zip(0..).map(move |(input, at)| (Some(file), at, input));
    let mut sources: Vec<_> = files.sources().into_iter().enumerate().collect();
    // A browser gives a folder's files in no order.
    sources.retain(|(_, (_, file))| !History::is_stored_in(&**file));
    sources.sort_by_key(|(_, (name, _))| name.contains('/').then(|| name.clone()));
    sources.into_iter().flat_map(of_file).collect()
}

fn cases_in(folder: Folder, files: &Files) -> Vec<Placed> {
    let by_name: HashMap<&str, usize> = files.0.iter().map(|file| file.0.as_str()).zip(0..).collect();
    let placed = |(index, input): (usize, Input)| match by_name.get(input.name.as_str()) {
        Some(&file) => (Some(file), 0, input),
        None => (None, index, input),
    };
    folder.inputs.into_iter().enumerate().map(placed).collect()
}

/// What is no log is passed over, unless the user chose that very file.
async fn log(input: Input, is_chosen: bool, sightings: &mut Sightings, pace: &mut Pace) -> Option<Entry> {
    let name = input.name.clone();
    let Sighted { build, is_log, sighting } = sightings.add(input, async || pace.yield_if_due().await).await;
    (is_log || is_chosen).then(|| Entry { is_log, sighting, ..entry(name, build.as_ref()) })
}

fn entry(name: String, read: Result<&Build, &Error>) -> Entry {
    Entry {
        name,
        file: None,
        index: 0,
        is_log: true,
        status: read.ok().map(|build| build.verdict.status),
        steps: read.map_or(0, |build| build.steps.len() as u64),
        said: read.map_or_else(|why| format!("Cannot be opened: {why}."), said),
        sighting: None,
    }
}

fn said(build: &Build) -> String {
    if build.is_recipe() {
        let is_damaged = build.notices.iter().any(|it| matches!(it.kind, NoticeKind::Damaged | NoticeKind::Truncated));
        let marks = [(is_damaged, "damaged"), (build.verdict.inferred, "inferred: it has no result")];
        let cause = build.findings.first().filter(|_| build.verdict.status != Status::Success);
        let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1);
        return marks.chain(cause.map(|cause| cause.summary.as_str())).collect::<Vec<_>>().join(" · ");
    }
    let tests = build.tests.iter().filter(|tests| tests.failed > 0).map(|tests| tests.summary());
    [build.headline().outcome].into_iter().chain(tests).chain(build.provenance()).collect::<Vec<_>>().join(" · ")
}
