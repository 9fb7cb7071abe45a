//! A worker owns one document: it reads it, and serves its rows, searches and links. Long jobs pause often, so that
//! requests are answered in between.

mod document;
mod export;
mod files;
mod kept;
mod list;
mod open;
mod pace;
mod read;
mod rehearsal;
mod reply;
mod search;
mod step_search;
mod store;

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::Blob;
use whyred_parser::internal::{Archive, RowIndex, UserRules};

use self::reply::{PORT, Reply};
use crate::protocol::{self, Envelope, Request, Response};

#[derive(Default)]
struct Worker {
    document: document::Document,
    search: search::Search,
    list: list::List,
    exporter: export::Exporter,
}

pub fn start() {
    let worker: &'static Worker = Box::leak(Box::default());
    let port = PORT.with(Clone::clone);
    let listener = EventListener::new(&port, "message", move |event| {
        if let Some((Envelope { id, body, .. }, blobs)) = protocol::receive(event.unchecked_ref()) {
            wasm_bindgen_futures::spawn_local(async move {
                match worker.answer(body, &blobs, Reply(id)).await {
                    Ok((response, blob)) => Reply(id).finish(response, blob.as_slice()),
                    Err(why) => Reply(id).finish(Response::Failed(why), &[]),
                }
            });
        }
    });
    listener.forget();
    port.start();
    wasm_bindgen_futures::spawn_local(rehearsal::rehearse());
}

impl Worker {
    /// Gives the last response to `request`, and the blob that goes with it.
    async fn answer(&self, request: Request, blobs: &[Blob], reply: Reply) -> Result<(Response, Option<Blob>), String> {
        let Self { document, search, list, exporter } = self;
        let reason = |error: std::io::Error| error.to_string();
        let response = match request {
            Request::Open(opening) => {
                let opened = open::open(self, opening, blobs, reply).await;
                document.settle();
                opened?
            }
            Request::SearchEntries(query) => list.search(&query)?,
            Request::StopListing => list.stop(),
            Request::ShareTriage(redaction, earlier) => list.share(redaction, earlier.as_ref()).await?,
            Request::Triage(rules) => Response::Triage(list::earlier_triage(blobs, &rules).await?),
            Request::History => list.history(None, reply).await?,
            Request::ShareHistory(redaction) => list.history(Some(redaction), reply).await?,
            Request::Lead(cause) => {
                let (findings, tests) = document.log()?.findings_leading_with(cause).map_err(reason)?;
                Response::Led(findings, tests)
            }
            Request::Rows { ranges, view } => {
                Response::Rows(document.show(&ranges, search.query().as_ref(), view).map_err(reason)?)
            }
            Request::Locate { line, column } => {
                Response::Place(document.text().locate(line.into(), column).map_err(reason)?)
            }
            Request::Search { sought, from, view } => {
                search.find(document, &sought, RowIndex(from), view, reply).await?
            }
            Request::Seek { from, backward } => search.seek(RowIndex(from), backward),
            Request::Filter { filters, context, only_new, view } => {
                search.filter(document, &filters, context, only_new, view).await?
            }
            Request::Text { ranges, view } => {
                return Ok((Response::Done, Some(export::copy(&document.text(), ranges, view).await?)));
            }
            Request::Share(options) => exporter.link(document, &options).await?,
            Request::ShareComparison(options) => exporter.comparison_link(document, &options).await?,
            Request::ShareLink(link, options) => export::pass_on(&link, &options)?,
            Request::PreviewSaved(choices) => exporter.preview(document, &choices).await?,
            Request::Save(choices) => {
                let (Archive { name, manifest }, packed) = exporter.save(document, &choices).await?;
                return Ok((Response::Saved { name, manifest }, Some(packed)));
            }
            Request::CheckRules(json) => UserRules::from_json(&json).map(|_| Response::Done)?,
        };
        Ok((response, None))
    }
}
