//! Several builds that were opened together: their verdicts, and a search through the steps of all.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use web_sys::Blob;
use whyred_parser::internal::{
    Folder, Hashing, Input, Log, Options, Query, Redaction, ScriptLine, Secrets, Sighting, Source, Triage, UserRules,
    gather, limits, load, read_expectation, script, triage_markdown,
};
use whyred_parser::{Build, Error, NoticeKind, Status};

use super::files::{Files, complaint};
use super::pace::{Pace, Reports};
use crate::protocol::{Entry, Listed, Response};

#[derive(Default)]
pub struct List {
    /// For each entry, this has each step's name, and its command as it is, as it is copied and as the script shows it.
    steps: RefCell<Vec<Vec<(String, String)>>>,
    /// Each log that was read, and which of the builds it is.
    sightings: RefCell<Vec<(usize, Sighting)>>,
    /// The files, which are kept so that a log can be read again.
    sources: RefCell<Vec<(String, Rc<dyn Source>)>>,
    rules: RefCell<UserRules>,
    is_stopped: Cell<bool>,
}

impl List {
    /// Reads each build of `folder`. Of `recipes`, only the expectations are listed. It tells the entries as they come,
    /// and gives the last of them.
    pub async fn read(
        &self,
        folder: Folder,
        recipes: bool,
        files: &Files,
        rules: UserRules,
        tell: impl Fn(Listed),
    ) -> Listed {
        self.sources.replace(files.sources());
        self.rules.replace(rules);
        let total = folder.inputs.len() as u64;
        let mut batch = Listed { entries: Vec::new(), done: 0, total, skipped: folder.skipped, recipes };
        let (mut pace, mut reports) = (Pace::new(), Reports::starting_now());
        let by_name: HashMap<&str, usize> = files.0.iter().map(|file| file.0.as_str()).zip(0..).collect();
        for (index, input) in folder.inputs.into_iter().enumerate().take_while(|_| !self.is_stopped.get()) {
            let file = by_name.get(input.name.as_str()).copied();
            let entry =
                if recipes { self.case(input, index, file) } else { self.log(input, index, file, &mut pace).await };
            if let Some(file) = file {
                files.0[file].1.rest();
            }
            batch.done += 1;
            batch.skipped += u64::from(entry.is_none());
            batch.entries.extend(entry);
            if reports.is_due() {
                tell(Listed { entries: std::mem::take(&mut batch.entries), ..batch });
            }
            pace.yield_if_due().await;
        }
        batch
    }

    pub fn stop(&self) -> Response {
        self.is_stopped.set(true);
        Response::Done
    }

    /// The triage that `blobs` hold, or that of the logs among them.
    pub async fn triage(&self, blobs: &[Blob], rules: &str) -> Result<Triage, String> {
        let files = Files::new(blobs);
        if let [(_, only)] = &files.0[..]
            && only.size() <= limits::DOCUMENT_BYTES
            && let Some(saved) = only.read_range(0..only.size()).ok().and_then(|json| Triage::from_json(&json))
        {
            return Ok(saved);
        }
        let inputs = gather(files.sources()).map_err(|error| complaint("these files", &error))?;
        self.read(Folder { inputs, ..Folder::default() }, false, &files, UserRules::from_json(rules)?, |_| {}).await;
        let sightings: Vec<Sighting> = self.sightings.take().into_iter().map(|(_, sighting)| sighting).collect();
        if sightings.is_empty() {
            return Err("That is neither a saved triage nor any log.".into());
        }
        Ok(Triage::new(&sightings, 0, None))
    }

    /// Every file is read again for its secrets, since one may print bare what only another names.
    pub async fn markdown(
        &self,
        choices: &Redaction,
        earlier: Option<&Triage>,
        unread: u64,
    ) -> Result<Response, String> {
        let reason = |error: Error| error.to_string();
        let (indexes, mut sightings): (Vec<usize>, Vec<Sighting>) = self.sightings.borrow().iter().cloned().unzip();
        let inputs = gather(self.sources.borrow().clone()).map_err(reason)?;
        let (mut secrets_of_all, mut pace) = (Secrets::default(), Pace::new());
        for (index, input) in inputs.into_iter().enumerate() {
            let listed = indexes.binary_search(&index).ok();
            let log = match self.load(input, &mut pace).await {
                Ok(log) => log,
                Err(_) if listed.is_none() => continue,
                Err(error) => return Err(reason(error)),
            };
            let own =
                Secrets::default().with_log(&log.text, async || pace.yield_if_due().await).await.map_err(reason)?;
            secrets_of_all.learn_values_of(&own).map_err(reason)?;
            if let Some(at) = listed {
                sightings[at] = sightings[at].clone().redacted(&log, &own, choices).map_err(reason)?;
            }
        }
        triage_markdown(&Triage { unread, ..Triage::new(&sightings, 0, earlier) }, &secrets_of_all, choices)
            .map(Response::Markdown)
            .map_err(reason)
    }

    fn case(&self, input: Input, index: usize, file: Option<usize>) -> Option<Entry> {
        let (name, read) = (input.name.clone(), read_expectation(input).transpose()?);
        let commands = |build: &Build| {
            let of_line = |line: ScriptLine| {
                let step = &build.steps[line.step];
                let exact = step.details.iter().flat_map(|it| [it.command.join(" "), it.shell_line()]);
                (step.name.clone(), exact.chain([line.command]).collect::<Vec<_>>().join("\n"))
            };
            script(build).into_iter().map(of_line).collect()
        };
        self.steps.borrow_mut().push(read.as_ref().map(commands).unwrap_or_default());
        Some(Entry { file, ..entry(name, index, read.as_ref()) })
    }

    /// What is no log is passed over, unless the user chose that very file.
    async fn log(&self, input: Input, index: usize, file: Option<usize>, pace: &mut Pace) -> Option<Entry> {
        let (name, log) = (input.name.clone(), self.load(input, pace).await);
        let read = log.as_ref().map(|log| &log.build);
        let sighting = match Sighting::of(&name, read) {
            Some(sighting) => sighting.ok(),
            None if file.is_none() || name.contains('/') => return None,
            None => read.ok().map(|build| Sighting { name: name.clone(), status: build.verdict.status, cause: None }),
        };
        let cause = sighting.as_ref().and_then(|sighting| sighting.cause.clone());
        self.sightings.borrow_mut().extend(sighting.map(|sighting| (index, sighting)));
        Some(Entry { cause, ..entry(name, index, read) })
    }

    async fn load(&self, input: Input, pace: &mut Pace) -> Result<Log, Error> {
        let options = Options { rules: self.rules.borrow().clone(), hashing: Hashing::Never, ..Options::default() };
        load(input, options, async |_| pace.yield_if_due().await).await
    }
}

fn entry(name: String, index: usize, read: Result<&Build, &Error>) -> Entry {
    Entry {
        name,
        index,
        file: None,
        status: read.ok().map(|build| build.verdict.status),
        steps: read.map_or(0, |build| build.steps.len() as u64),
        said: read.map_or_else(|why| format!("Cannot be opened: {why}."), said),
        cause: None,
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
