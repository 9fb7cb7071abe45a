//! What leaves the page: copied text, links, Markdown and the saved log.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use web_sys::Blob;
use whyred_parser::Error;
use whyred_parser::internal::{
    BRIEF_BYTES, Enclosure, LogText, Opened, Redaction, Redactor, RowIndex, Secrets, ShareOptions, View, archive,
    brief, link_comparison, make_link, markdown, preview_archive,
};

use super::document::Document;
use super::pace::Pace;
use super::store::Parts;
use crate::protocol::{Response, Shared};

/// The number of rows that are copied between two pauses.
const ROWS_AT_ONCE: u64 = 20_000;

#[derive(Default)]
pub struct Exporter {
    /// The document is read for its secrets when it is first shared.
    secrets: RefCell<Option<Rc<Secrets>>>,
}

impl Exporter {
    pub async fn link(&self, document: &Document, options: &ShareOptions) -> Result<Response, String> {
        let (log, secrets) = (document.settled_log().await?, self.secrets(document).await?);
        let shared = make_link(&log, &secrets, options).map_err(reason)?;
        let (markdown, brief) = (markdown(&shared.whole, &shared.url), Some(brief(&shared.whole, BRIEF_BYTES)));
        let opened = Opened::Build(Box::new(shared.digest));
        Ok(Response::Shared(Box::new(Shared { url: shared.url, opened, markdown, brief })))
    }

    pub async fn comparison_link(&self, document: &Document, options: &ShareOptions) -> Result<Response, String> {
        let contrast = document.contrast.borrow().clone().ok_or("nothing has been compared")?;
        let shared = link_comparison(&contrast.comparison, &*self.secrets(document).await?, options).map_err(reason)?;
        let opened = Opened::Comparison(Box::new(shared.linked));
        Ok(Response::Shared(Box::new(Shared { url: shared.url, opened, markdown: shared.markdown, brief: None })))
    }

    /// What would be redacted in the saved log.
    pub async fn preview(&self, document: &Document, choices: &Redaction) -> Result<Response, String> {
        let (log, secrets, mut pace) = (document.settled_log().await?, self.secrets(document).await?, Pace::new());
        let redactor = Redactor::new(&secrets, choices).map_err(reason)?;
        let redacted = preview_archive(&log, &redactor, async || pace.yield_if_due().await).await;
        redacted.map(Response::Redacted).map_err(reason)
    }

    /// The whole log, redacted and gzipped.
    pub async fn save(
        &self,
        document: &Document,
        choices: &Redaction,
        enclosure: &Enclosure,
    ) -> Result<(Response, Blob), String> {
        let (log, secrets) = (document.settled_log().await?, self.secrets(document).await?);
        let (redactor, mut parts, mut pace) =
            (Redactor::new(&secrets, choices).map_err(reason)?, Parts::default(), Pace::new());
        let write = async |packed: &[u8]| {
            pace.yield_if_due().await;
            parts.push(packed).map_err(io::Error::other)
        };
        let archive = archive(&log, &redactor, enclosure, write).await.map_err(reason)?;
        Ok((Response::Archived { name: archive.name, manifest: archive.manifest }, parts.blob()?))
    }

    async fn secrets(&self, document: &Document) -> Result<Rc<Secrets>, String> {
        if let Some(known) = self.secrets.borrow().clone() {
            return Ok(known);
        }
        let baseline = document.contrast.borrow().as_ref().map(|contrast| contrast.baseline_text.clone());
        let (mut secrets, mut pace) = (Secrets::default(), Pace::new());
        for text in baseline.into_iter().chain([document.text()]) {
            let pause = async || {
                pace.yield_if_due().await;
                document.wait_for_scans().await;
            };
            secrets = secrets.with_log(&text, pause).await.map_err(reason)?;
        }
        Ok(self.secrets.borrow_mut().insert(Rc::new(secrets)).clone())
    }
}

/// The text of the rows in `ranges`. It ends with a line break.
pub async fn copy(text: &LogText, ranges: Vec<Range<u64>>, view: View) -> Result<Blob, String> {
    let (mut parts, mut pace) = (Parts::default(), Pace::new());
    for range in ranges {
        let mut ends_line = false;
        for start in range.clone().step_by(ROWS_AT_ONCE as usize) {
            let rows = RowIndex(start)..RowIndex(range.end.min(start + ROWS_AT_ONCE));
            let copied = if view == View::Raw { text.copy_raw(rows) } else { text.copy(rows) };
            let copied = copied.map_err(|error| error.to_string())?;
            let has_leading_break =
                view == View::Drawn && start == range.start && start > 0 && copied.starts_with('\n');
            parts.push(&copied.as_bytes()[usize::from(has_leading_break)..])?;
            ends_line = view == View::Raw && copied.ends_with('\n');
            pace.yield_if_due().await;
        }
        parts.push(if ends_line { b"" } else { b"\n" })?;
    }
    parts.blob()
}

fn reason(error: Error) -> String {
    error.to_string()
}
