//! Shows the page how a reading goes, with its rows and steps as they come, and keeps what was read.

use std::rc::Rc;

use whyred_parser::internal::{
    Bytes, Comparison, LineSpan, Log, LogText, Progress, RowIndex, UserRules, View, explain_early,
};

use super::Worker;
use super::document::Document;
use super::files::Files;
use super::pace::{self, Pace, Reports};
use super::reply::Reply;
use super::store::FileBytes;
use crate::protocol::{Response, Unit};

/// The first report of progress brings this many rows, so that the page need not ask for them.
const FIRST_ROWS: u64 = 120;
/// The growing tree is shown up to this many steps. The rest comes with the verdict.
const MOST_LIVE_STEPS: usize = 2000;
/// The finished build's steps are sent in portions of this many.
const STEPS_AT_ONCE: usize = 5000;
/// A smaller file is read so soon that an early verdict would only flicker.
const LEAST_SKIMMED_BYTES: u64 = 16 << 20;
/// An early verdict is first sought in so many last bytes.
const TAIL_BYTES: u64 = 512 << 10;
/// The number of bytes that are hashed between two pauses.
const BYTES_AT_ONCE: u64 = 1 << 20;

pub struct Reader<'a> {
    worker: &'a Worker,
    pub files: &'a Files,
    /// The rows that the log's sender says are the cause.
    cause: Option<LineSpan>,
    reply: Reply,
    pace: Pace,
    reports: Reports,
    has_shown_rows: bool,
}

impl<'a> Reader<'a> {
    pub fn new(worker: &'a Worker, files: &'a Files, cause: Option<LineSpan>, reply: Reply) -> Self {
        Self { worker, files, cause, reply, pace: Pace::new(), reports: Reports::starting_now(), has_shown_rows: false }
    }

    pub async fn show_files(&mut self, done: u64, total: u64) {
        if self.reports.is_due() {
            self.reply.tell(Response::Working(done, total, Unit::Files));
            self.files.rest();
        }
        self.pace.yield_if_due().await;
    }

    /// This is for a log that is not going to be shown.
    pub async fn show_bytes(&mut self, progress: Progress<'_>) {
        if self.reports.is_due() {
            self.reply.tell(Response::Working(progress.done, progress.total, Unit::Bytes));
        }
        self.read_on(&progress).await;
    }

    pub async fn show_rows(&mut self, mut progress: Progress<'_>, name: &str) {
        self.worker.document.set_text(progress.text);
        let (is_first, is_unfinished) =
            (!self.has_shown_rows, progress.done < progress.total || !progress.is_growing());
        if progress.text.rows() > 0 && is_unfinished && (is_first && progress.is_growing() || self.reports.is_due()) {
            self.reply.tell(report(&mut progress, name, is_first));
            self.has_shown_rows = true;
            if is_first {
                pace::let_page_draw().await;
            }
        }
        self.read_on(&progress).await;
    }

    /// Tells the likely cause of a large plain file, before the reading goes on.
    pub async fn show_early_verdict(&mut self, text: &LogText, rules: &UserRules) {
        let Some(file) = self.files.behind(text).filter(|file| file.size() >= LEAST_SKIMMED_BYTES) else { return };
        let read_on = async |offset| {
            if let Some(offset) = offset {
                file.read_ahead(offset).await;
            }
            self.pace.yield_if_due().await;
        };
        // The full reading meets any error too, and reports it.
        let _ = explain_early(&*file, TAIL_BYTES, rules, read_on, |early| {
            self.reply.tell(Response::Early(early.map(Box::new)))
        })
        .await;
    }

    pub fn tell_comparison(&self, comparison: &Comparison) {
        self.reply.tell(Response::Compared(Box::new(comparison.clone())));
        self.worker.document.comparison.replace(Some(Rc::new(comparison.clone())));
    }

    /// Keeps `log`. The last response is its hash, which can wait until the verdict is shown.
    pub async fn finish(self, mut log: Log) -> Result<Response, String> {
        let Worker { document, search, .. } = self.worker;
        let is_shown = log.contrast.is_none() || !log.build.is_document();
        if is_shown {
            self.tell_build(&mut log)?;
        }
        let (file, known_hash, text) =
            (self.files.behind(&log.text), log.build.source.blake3.clone(), log.text.clone());
        self.files.rest();
        document.file.replace(file.clone());
        document.log.replace(Some(Rc::new(log)));
        document.set_text(&text);
        if !is_shown {
            return Ok(Response::Done);
        }
        pace::let_page_draw().await;
        search.prepare(document).await;
        let hash = match (known_hash, file) {
            (None, Some(file)) => hash(&file, document).await?,
            (known, _) => known.unwrap_or_default(),
        };
        // A filter holds the log while it runs. Nothing else does before the log is settled.
        document.wait_for_scans().await;
        if let Some(log) = document.log.borrow_mut().as_mut().and_then(Rc::get_mut) {
            log.build.source.blake3 = Some(hash.clone());
        }
        Ok(Response::Hash(hash))
    }

    fn tell_build(&self, log: &mut Log) -> Result<(), String> {
        // The steps are put aside, so that they are not copied with the rest. Leading with a cause does not need them.
        let steps = std::mem::take(&mut log.build.steps);
        for portion in steps.chunks(STEPS_AT_ONCE) {
            self.reply.tell(Response::Steps(portion.to_vec()));
        }
        let rest = log.leading_with(self.cause.or(log.received.cause)).map_err(|error| error.to_string())?.into_owned();
        self.reply.tell(Response::Ready(rest.into(), log.received.clone()));
        log.build.steps = steps;
        Ok(())
    }

    async fn read_on(&mut self, progress: &Progress<'_>) {
        if let Some(file) = self.files.behind(progress.text).filter(|_| progress.is_growing()) {
            file.read_ahead(progress.done).await;
        }
        self.pace.yield_if_due().await;
    }
}

fn report(progress: &mut Progress, name: &str, is_first: bool) -> Response {
    let growth = progress.growth(MOST_LIVE_STEPS);
    let wanted = RowIndex(0)..RowIndex(if is_first { FIRST_ROWS } else { 0 });
    // The page asks for rows that it lacks, and then hears why they cannot be read.
    let first_rows = progress.text.show(&[wanted], None, View::Drawn).unwrap_or_default();
    let Progress { done, total, .. } = *progress;
    Response::Progress { done, total, rows: progress.text.rows(), name: name.into(), growth, first_rows }
}

async fn hash(file: &FileBytes, document: &Document) -> Result<String, String> {
    let (mut hasher, mut pace) = (blake3::Hasher::new(), Pace::new());
    file.rest();
    for start in (0..file.size()).step_by(BYTES_AT_ONCE as usize) {
        document.wait_for_scans().await;
        file.read_ahead(start).await;
        let bytes = file.read_range(start..file.size().min(start + BYTES_AT_ONCE));
        hasher.update(&bytes.map_err(|error| error.to_string())?);
        pace.yield_if_due().await;
    }
    file.rest();
    Ok(hasher.finalize().to_hex().to_string())
}
