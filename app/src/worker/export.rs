//! What leaves the page: copied text, links, Markdown and the saved log.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use web_sys::Blob;
use whyred_parser::Error;
use whyred_parser::internal::{
    Archive, Choices, LogText, Opened, RowIndex, Secrets, ShareOptions, Shareable, View, open_link, preview_saved,
    save, share, survey,
};

use super::document::Document;
use super::pace::Pace;
use super::store::{FileBytes, Parts};
use crate::protocol::Response;

#[derive(Default)]
pub struct Exporter {
    /// The document is read for its secrets when it is first shared.
    secrets: RefCell<Option<Rc<Secrets>>>,
}

impl Exporter {
    pub async fn link(&self, document: &Document, options: &ShareOptions) -> Result<Response, String> {
        let log = document.settled_log().await?;
        shared(Shareable::Log(&log), &*self.secrets(document).await?, options)
    }

    pub async fn comparison_link(&self, document: &Document, options: &ShareOptions) -> Result<Response, String> {
        let comparison = document.comparison.borrow().clone().ok_or("nothing has been compared")?;
        shared(Shareable::Comparison(&comparison), &*self.secrets(document).await?, options)
    }

    pub async fn preview(&self, document: &Document, choices: &Choices) -> Result<Response, String> {
        let ((Archive { name, manifest }, packed), mut pace) = (self.save(document, choices).await?, Pace::new());
        let preview =
            preview_saved((name, Rc::new(FileBytes::new(packed))), manifest, async || pace.yield_if_due().await);
        preview.await.map(Response::SavedPreview).map_err(reason)
    }

    /// The whole log, redacted and gzipped.
    pub async fn save(&self, document: &Document, choices: &Choices) -> Result<(Archive, Blob), String> {
        let (log, secrets) = (document.settled_log().await?, self.secrets(document).await?);
        let (mut parts, mut pace) = (Parts::default(), Pace::new());
        let write = async |packed: &[u8]| {
            pace.yield_if_due().await;
            parts.push(packed).map_err(io::Error::other)
        };
        Ok((save(&log, &secrets, choices, write).await.map_err(reason)?, parts.blob()?))
    }

    /// Two folders have no log, and so no secrets but those in their differences.
    async fn secrets(&self, document: &Document) -> Result<Rc<Secrets>, String> {
        if let Some(known) = self.secrets.borrow().clone() {
            return Ok(known);
        }
        let (Ok(log), mut pace) = (document.settled_log().await, Pace::new()) else { return Ok(Rc::default()) };
        let pause = async || {
            pace.yield_if_due().await;
            document.wait_for_scans().await;
        };
        let secrets = survey(&log, &Secrets::default(), pause).await.map_err(reason)?;
        Ok(self.secrets.borrow_mut().insert(Rc::new(secrets)).clone())
    }
}

/// Shares what `link` holds.
pub fn pass_on(link: &str, options: &ShareOptions) -> Result<Response, String> {
    match open_link(link).map_err(|error| error.to_string())? {
        Opened::Build(digest) => shared(Shareable::Digest(&digest), &Secrets::default(), options),
        Opened::Comparison(comparison) => shared(Shareable::Comparison(&comparison), &Secrets::default(), options),
    }
}

fn shared(what: Shareable, secrets: &Secrets, options: &ShareOptions) -> Result<Response, String> {
    Ok(Response::Shared(share(what, secrets, options).map_err(reason)?.into()))
}

/// The text of the rows in `ranges`. It ends with a line break.
pub async fn copy(text: &LogText, ranges: Vec<Range<u64>>, view: View) -> Result<Blob, String> {
    let (mut parts, mut pace) = (Parts::default(), Pace::new());
    let ranges = ranges.into_iter().map(|rows| RowIndex(rows.start)..RowIndex(rows.end)).collect();
    for part in text.copy_in_parts(ranges, view) {
        parts.push(part.map_err(|error| error.to_string())?.as_bytes())?;
        pace.yield_if_due().await;
    }
    parts.blob()
}

fn reason(error: Error) -> String {
    error.to_string()
}
