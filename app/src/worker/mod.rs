//! The worker owns one log: it reads it, and serves its rows, searches and links. Long jobs pause often, so that
//! requests are answered in between.

mod compare;
mod kept;
mod list;
mod open;
mod pace;
mod search;
mod store;

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;
use std::rc::Rc;

use gloo_events::EventListener;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessagePort};
use whyred_parser::Build;
use whyred_parser::internal::{
    Archiver, Contrast, Index, Loader, Opened, ReadText, Redaction, Source, UserRules, comparison_markdown,
    link_comparison, make_link, redact_comparison,
};

use self::kept::Kept;
use self::pace::Pace;
use self::store::Parts;
use crate::protocol::{self, Envelope, Request, Response, Shared};

#[wasm_bindgen]
extern "C" {
    /// Set by the worker's first lines, in `public/boot.js`.
    #[wasm_bindgen(thread_local_v2, js_name = whyredPort)]
    static PORT: MessagePort;
}

/// Rows or bytes handled between two pauses.
const ROWS_AT_ONCE: u64 = 20_000;
const BYTES_AT_ONCE: u64 = 1 << 20;
/// Milliseconds between two reports of progress.
const REPORT_EVERY: f64 = 250.0;

/// The open log.
#[derive(Default)]
struct Log {
    loader: RefCell<Option<Loader>>,
    /// The text, where it is not a given file.
    kept: Rc<Kept>,
    /// Set once all is read.
    build: RefCell<Option<Build>>,
    is_hashed: Cell<bool>,
    is_asked: Cell<bool>,
    search: search::Search,
    contrast: RefCell<Option<Contrast>>,
    /// Of a folder, instead of a log.
    steps: list::Steps,
}

/// Where the responses to a request go.
#[derive(Clone, Copy)]
struct Reply(u32);

pub fn start() {
    let log: &'static Log = Box::leak(Box::default());
    wasm_bindgen_futures::spawn_local(open::warm_up(log));
    let port = PORT.with(Clone::clone);
    let listener = EventListener::new(&port, "message", move |event| {
        if let Some((Envelope { id, body, .. }, blobs)) = protocol::receive(event.unchecked_ref()) {
            log.is_asked.set(true);
            let reply = Reply(id);
            wasm_bindgen_futures::spawn_local(async move {
                match answer(log, body, blobs, reply).await {
                    Ok((response, blob)) => reply.send(response, blob.as_slice(), true),
                    Err(why) => reply.send(Response::Failed(why), &[], true),
                }
            });
        }
    });
    listener.forget();
    port.start();
}

async fn answer(
    log: &'static Log,
    request: Request,
    blobs: Vec<Blob>,
    reply: Reply,
) -> Result<(Response, Option<Blob>), String> {
    let response = match request {
        Request::Open { rules, pick, before } => open::open(log, blobs, &rules, pick, before, reply).await?,
        Request::SearchEntries(query) => log.steps.search(&query)?,
        Request::Rows { ranges, raw } => {
            Response::Rows(log.with(|index, read| index.show(&ranges, log.search.query().as_ref(), raw, read))?)
        }
        Request::Locate { line, column } => Response::Place(log.with(|index, read| index.locate(line, column, read))?),
        Request::Search { query, from } => {
            pace::apart(async move { search::search(log, &query, from, reply).await }).await?
        }
        Request::Seek { from, backward } => log.search.seek(from, backward),
        Request::Filter { filters, context, only_new } => search::filter(log, &filters, context, only_new).await?,
        Request::Text { ranges } => return Ok((Response::Done, Some(text(log, ranges).await?))),
        Request::Archive(redaction) => {
            let name = log.build.borrow().as_ref().map(|build| redaction.apply(&build.source.name)).unwrap_or_default();
            return Ok((Response::Archived(name), Some(archive(log, redaction).await?)));
        }
        Request::CheckRules(json) => UserRules::from_json(&json).map(|_| Response::Done)?,
        Request::Share(options) => {
            while !log.is_hashed.get() {
                pace::sleep().await;
            }
            let build = log.build.borrow();
            let build = build.as_ref().ok_or("the log has not been read yet")?;
            let shared = log
                .with(|index, read| Ok(make_link(build, &options, index, read)))?
                .map_err(|error| error.to_string())?;
            Response::Shared(Box::new(Shared::new(shared.url, Opened::Build(Box::new(shared.digest)))))
        }
        Request::ShareComparison(options) => {
            let contrast = log.contrast.borrow();
            let comparison = &contrast.as_ref().ok_or("nothing has been compared")?.comparison;
            let (url, linked) = link_comparison(comparison, &options).map_err(|error| error.to_string())?;
            let markdown = comparison_markdown(&redact_comparison(comparison, &options.redaction), &url);
            Response::Shared(Box::new(Shared { url, opened: Opened::Comparison(Box::new(linked)), markdown }))
        }
    };
    Ok((response, None))
}

async fn text(log: &Log, ranges: Vec<Range<u64>>) -> Result<Blob, String> {
    let (mut parts, mut pace) = (Parts::default(), Pace::new());
    for range in ranges {
        for start in range.clone().step_by(ROWS_AT_ONCE as usize) {
            let text = log.with(|index, read| index.copy(start..range.end.min(start + ROWS_AT_ONCE), read))?;
            parts.push(if parts.is_empty() { text.strip_prefix('\n').unwrap_or(&text) } else { &text }.as_bytes())?;
            pace.breathe().await;
        }
    }
    parts.push(b"\n")?;
    parts.blob()
}

async fn archive(log: &Log, redaction: Redaction) -> Result<Blob, String> {
    let (mut parts, mut archiver, mut pace) = (Parts::default(), Archiver::new(redaction), Pace::new());
    let size = log.with(|index, _| Ok(index.bytes()))?;
    for start in (0..size).step_by(BYTES_AT_ONCE as usize) {
        parts.push(&archiver.push(&log.with(|_, read| read(start..size.min(start + BYTES_AT_ONCE)))?))?;
        pace.breathe().await;
    }
    parts.push(&archiver.push(&[]))?;
    parts.blob()
}

impl Log {
    /// Runs `job` on the rows that have been read so far.
    fn with<T>(&self, job: impl FnOnce(Index, ReadText) -> io::Result<T>) -> Result<T, String> {
        let loader = self.loader.borrow();
        let loader = loader.as_ref().ok_or("no log is open")?;
        let text: Rc<dyn Source> = loader.original().unwrap_or_else(|| self.kept.clone());
        job(loader.index(), &|range| text.read_range(range)).map_err(|error| error.to_string())
    }

    fn rows(&self) -> u64 {
        self.loader.borrow().as_ref().map_or(0, |loader| loader.index().rows())
    }
}

impl Reply {
    /// Sends a response that is not the last.
    fn tell(self, response: Response) {
        self.send(response, &[], false);
    }

    fn send(self, body: Response, blobs: &[Blob], is_last: bool) {
        PORT.with(|port| protocol::send(port, &Envelope { id: self.0, is_last, body }, blobs));
    }
}
