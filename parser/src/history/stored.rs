//! A history as JSON. It has the rows for people and programs, and all that it takes to go on with more runs.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{FAILED, Failure, History, JobRecord, Kind, Overview, Run, Series, Subject, key_of};
use crate::diagnose::exact_shape;
use crate::limits;
use crate::model::words;
use crate::redact::Redactor;
use crate::text::{Bytes, Pattern, decode};

const SCHEMA: u32 = 1;
/// The times of a subject that has never taken this long are not stored.
const LEAST_STORED_MS: u64 = 250;
const HEAD_BYTES: u64 = 4096;

#[derive(Deserialize)]
struct Stored {
    schema: u32,
    runs: Vec<Run>,
    rows: Vec<StoredRow>,
    subjects: Option<Vec<Subject>>,
}

/// The rows are read only if they are all that there is.
#[derive(Deserialize)]
struct StoredRow {
    kind: Kind,
    id: String,
    #[serde(default)]
    summary: String,
    marks: String,
}

impl History {
    /// Whether `file` starts like a history's JSON.
    pub fn is_stored_in(file: &dyn Bytes) -> bool {
        static START: Pattern = Pattern::new(r#"^\s*\{\s*(?:"schema":\s*\d+,\s*"runs"|"rows"):\s*\["#);
        file.read_range(0..file.size().min(HEAD_BYTES)).is_ok_and(|head| START.is_match(&decode(&head)))
    }

    /// Adds the runs of the stored history in `file`.
    pub(crate) fn add_stored(&mut self, file: &dyn Bytes) -> Result<(), String> {
        if file.size() > limits::HISTORY_BYTES {
            return Err(format!("it is over the limit of {} for a history", words::size(limits::HISTORY_BYTES)));
        }
        let json = file.read_range(0..file.size()).map_err(|error| error.to_string())?;
        let mut stored: Stored =
            serde_json::from_str(&decode(&json)).map_err(|error| format!("the history is damaged: {error}"))?;
        if stored.schema > SCHEMA {
            return Err("the history is from a newer version of whyred".into());
        }
        let subjects = stored.subjects.take().unwrap_or_else(|| stored.subjects_from_rows());
        let indexes: Vec<usize> = subjects.iter().map(|subject| self.index_of(subject)).collect();
        for job in stored.runs.iter_mut().flat_map(|run| &mut run.jobs) {
            let said = std::mem::take(&mut job.said);
            job.note(indexes.iter().copied().zip(said.bytes()));
            job.times =
                job.times.iter().filter_map(|&(at, ms)| Some((*indexes.get(at as usize)? as u32, ms))).collect();
            job.times.sort();
        }
        self.runs.extend(stored.runs);
        Ok(())
    }

    pub(crate) fn redact(&mut self, redactor: &Redactor) {
        let mut known = foldhash::HashMap::<String, String>::default();
        let mut redact =
            |text: &mut String| *text = known.entry(text.clone()).or_insert_with(|| redactor.text(text)).clone();
        self.subjects.iter_mut().for_each(|subject| redact(&mut subject.id));
        for run in &mut self.runs {
            [&mut run.name].into_iter().chain(&mut run.sha).chain(&mut run.branch).for_each(&mut redact);
            for job in &mut run.jobs {
                let of_failures = job.failures.iter_mut().flat_map(|it| [&mut it.summary, &mut it.file]);
                [&mut job.name, &mut job.file].into_iter().chain(of_failures).for_each(&mut redact);
            }
        }
    }

    /// `overview` is its own. Each run, row and subject stands on a line.
    pub(crate) fn into_json(mut self, overview: &Overview) -> String {
        let is_long = self.subjects_that_took(LEAST_STORED_MS);
        for job in self.runs.iter_mut().flat_map(|run| &mut run.jobs) {
            job.times.retain(|it| is_long[it.0 as usize]);
        }
        let row = |row: &Series| -> Value {
            let Series { kind, id, job, summary, marks, state, since, sole_cause_of, places: _ } = row;
            json!({"kind": kind, "id": id, "job": job, "summary": summary, "marks": marks, "state": state, "since": since, "sole_cause_of": sole_cause_of})
        };
        let lists = [
            ("runs", list(&self.runs)),
            ("rows", list(overview.rows.iter().map(row))),
            ("slower", list(&overview.slower)),
            ("subjects", list(&self.subjects)),
        ];
        let lists: String = lists.iter().map(|(name, list)| format!(",\n  \"{name}\": [{list}\n  ]")).collect();
        format!("{{\n  \"schema\": {SCHEMA}{lists}\n}}\n")
    }
}

impl Stored {
    /// Gives each run a job that has the marks of the rows.
    fn subjects_from_rows(&mut self) -> Vec<Subject> {
        let subject =
            |row: &StoredRow| Subject { key: key_of("test", &row.id), kind: row.kind, id: row.id.clone(), within: 0 };
        for (at, run) in self.runs.iter_mut().enumerate() {
            let mark = |row: &StoredRow| row.marks.as_bytes().get(at).copied().filter(u8::is_ascii).unwrap_or(b'?');
            let failure = |row: &StoredRow| Failure {
                subject: subject(row).key,
                summary: row.summary.clone(),
                reason: key_of("reason", &exact_shape(&row.summary)),
                ..Failure::default()
            };
            let failures = self.rows.iter().filter(|row| mark(row) == FAILED).map(failure).collect();
            let said = self.rows.iter().map(|row| char::from(mark(row))).collect();
            run.jobs = vec![JobRecord { status: run.status, said, failures, ..JobRecord::default() }];
            run.key = key_of("run", &format!("{} {:?} {at}", run.name, run.start_ms));
        }
        self.rows.iter().map(subject).collect()
    }
}

fn list(items: impl IntoIterator<Item = impl serde::Serialize>) -> String {
    let lines = items.into_iter().map(|item| format!("\n    {}", serde_json::to_string(&item).unwrap_or_default()));
    lines.collect::<Vec<_>>().join(",")
}
