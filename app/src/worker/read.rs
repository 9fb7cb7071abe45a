//! Reads one log, and shows the page its rows and steps as they come.

use std::rc::Rc;

use whyred_parser::internal::{
    Contrast, Hashing, Input, LineSpan, Log, Options, Progress, RowIndex, Source, View, load,
};

use super::document::Document;
use super::files::{Files, complaint};
use super::kept::Kept;
use super::pace::{self, Pace, Reports};
use super::reply::Reply;
use super::search::Search;
use super::store::FileSource;
use crate::protocol::Response;

/// The first report of progress brings this many rows, so that the page need not ask for them.
const FIRST_ROWS: u64 = 120;
/// The growing tree is shown up to this many steps. The rest comes with the verdict.
const MOST_LIVE_STEPS: usize = 2000;
/// The number of bytes that are hashed between two pauses.
const BYTES_AT_ONCE: u64 = 1 << 20;

/// What is needed to read a log.
pub struct Job<'a> {
    pub input: Input,
    pub files: &'a Files,
    pub options: Options,
    /// The rows that the sender of a saved page says are the cause.
    pub cause: Option<LineSpan>,
    pub reply: Reply,
}

/// Reads the log into `document`. The last response is its hash, which can wait until the verdict is shown.
pub async fn read(job: Job<'_>, document: &Document, search: &Search) -> Result<Response, String> {
    let (files, cause, reply) = (job.files, job.cause, job.reply);
    let mut log = load_showing_progress(job, document).await?;
    if let Some(lines) = cause {
        log.lead_with(lines).map_err(|error| complaint(&log.build.source.name, &error))?;
    }
    if let Some(contrast) = Contrast::take_from(&mut log).map_err(|why| format!("Cannot compare these two: {why}."))? {
        reply.tell(Response::Compared(Box::new(contrast.comparison.clone())));
        document.contrast.replace(Some(Rc::new(contrast)));
    }
    let is_shown = document.contrast.borrow().is_none() || !log.build.is_document();
    if is_shown {
        reply.tell(Response::Ready(Box::new(log.build.clone())));
    }
    let (file, known_hash) = (files.behind(&log.text), log.build.source.blake3.clone());
    document.set_text(&log.text);
    document.file.replace(file.clone());
    document.log.replace(Some(Rc::new(log)));
    if !is_shown {
        return Ok(Response::Done);
    }
    pace::sleep().await;
    search.prepare(document).await;
    let hash = match (known_hash, file) {
        (None, Some(file)) => hash(&file, document).await?,
        (known, _) => known.unwrap_or_default(),
    };
    // Nothing else holds the log before it is settled.
    if let Some(log) = document.log.borrow_mut().as_mut().and_then(Rc::get_mut) {
        log.build.source.blake3 = Some(hash.clone());
    }
    Ok(Response::Hash(hash))
}

async fn load_showing_progress(job: Job<'_>, document: &Document) -> Result<Log, String> {
    let Job { input, files, options, reply, .. } = job;
    let name = input.name.clone();
    let options = Options { hashing: Hashing::UnlessVerbatim, store: Some(Rc::new(Kept::default())), ..options };
    let (mut pace, mut reports, mut has_shown_rows) = (Pace::new(), Reports::starting_now(), false);
    let pause = async |mut progress: Progress<'_>| {
        document.set_text(progress.text);
        let is_unfinished = progress.done < progress.total || !progress.is_growing();
        if progress.text.rows() > 0 && is_unfinished && (!has_shown_rows && progress.is_growing() || reports.is_due()) {
            reply.tell(report(&mut progress, &name, !has_shown_rows));
            if !std::mem::replace(&mut has_shown_rows, true) {
                // The page has the machine to itself while it draws its first rows.
                pace::sleep().await;
            }
        }
        if let Some(file) = files.behind(progress.text).filter(|_| progress.is_growing()) {
            file.read_ahead(progress.done).await;
        }
        pace.yield_if_due().await;
    };
    load(input, options, pause).await.map_err(|error| complaint(&name, &error))
}

fn report(progress: &mut Progress, name: &str, is_first: bool) -> Response {
    let growth = progress.growth(MOST_LIVE_STEPS);
    let wanted = RowIndex(0)..RowIndex(if is_first { FIRST_ROWS } else { 0 });
    // The page asks for rows that it lacks, and then hears why they cannot be read.
    let first_rows = progress.text.show(&[wanted], None, View::Drawn).unwrap_or_default();
    let Progress { done, total, .. } = *progress;
    Response::Progress { done, total, rows: progress.text.rows(), name: name.into(), growth, first_rows }
}

async fn hash(file: &FileSource, document: &Document) -> Result<String, String> {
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
