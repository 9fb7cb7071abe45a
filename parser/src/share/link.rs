//! A build's permalink: as much of the build as fits a length, in the fragment of a URL.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::brief::brief;
use super::envelope::{self, KIND_BUILD};
use super::frames::Frames;
use super::markdown::markdown;
use super::redacted_rows::{RedactedRows, RowSource};
use super::select::Selection;
use super::{Digest, LinkError, Opened, ShareOptions, preview};
use crate::error::Error;
use crate::model::Build;
use crate::redact::{Redactor, Secrets};

/// A link, and the texts that go with it. Those may tell more than the link has room for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    pub url: String,
    /// What a recipient gets by opening `url`, and every text in that.
    pub opened: Opened,
    pub preview: String,
    pub markdown: String,
    /// The text for an assistant. A comparison has none.
    pub brief: Option<String>,
    /// The redacted build with all its findings. A comparison has none.
    #[serde(skip)]
    pub whole: Option<Box<Build>>,
}

/// `rows` are those of `build`, and `secrets` those of its log and any others that are known.
pub(crate) fn of_build(
    build: &Build,
    rows: RowSource,
    secrets: &Secrets,
    options: &ShareOptions,
) -> Result<Shared, Error> {
    let (choices, mut build) = (&options.choices, Cow::Borrowed(build));
    let redactor = Redactor::new(secrets, &choices.redaction)?;
    if let Some(cause) = choices.cause {
        build.to_mut().lead_with(cause, rows.redacted(rows.range_of(cause, Build::MOST_CHOSEN_ROWS)?, &redactor)?);
    }
    let rows_at_hand = RedactedRows::read(rows, &build, options, &redactor)?;
    let selection = Selection::new(&build, choices, &rows_at_hand, &redactor);
    let attempt = |count: usize, longest: usize| {
        let (body, extras) = selection.body(count, longest);
        let body = [postcard::to_allocvec(&body).ok()?, extras.to_bytes()].concat();
        envelope::url(KIND_BUILD, [postcard::to_allocvec(&selection.head(longest)).ok()?, body], options)
    };
    let shortest = [240, 100, 30].into_iter().find_map(|longest| Some((longest, attempt(0, longest)?)));
    let (longest_text, shortest) = shortest.ok_or_else(|| envelope::too_short(options))?;
    let url = envelope::longest(shortest, selection.len(), |count| attempt(count, longest_text));
    let digest =
        open(Frames::new(envelope::payload(&url))).map_err(|_| Error::Damaged("the link does not open".into()))?;
    let (mut whole, (body, extras)) = (Digest::from_head(selection.head(240)), selection.body(selection.len(), 240));
    whole.add_body(body);
    whole.add_extras(&extras.to_bytes());
    // A link has room for the first finding's file alone, but an annotation wants that of each.
    for (shown, own) in whole.build.findings.iter_mut().zip(&build.findings) {
        (shown.file, shown.file_line) = (own.file.as_ref().map(|file| redactor.text(file)), own.file_line);
    }
    Ok(Shared {
        markdown: markdown(&whole, &url),
        brief: Some(brief(
            &whole,
            options.brief_bytes,
            [&options.failed_command, &options.reading_command].map(|it| redactor.text(it)),
        )),
        preview: preview::of_digest(&digest),
        opened: Opened::Build(digest.into()),
        whole: Some(whole.build.into()),
        url,
    })
}

pub(super) fn open(mut frames: Frames) -> Result<Digest, LinkError> {
    let mut digest = Digest::from_head(postcard::from_bytes(&frames.next()?).map_err(|_| LinkError::Damaged)?);
    match frames.next() {
        Ok(frame) => {
            let (body, extras) = postcard::take_from_bytes(&frame).map_err(|_| LinkError::Damaged)?;
            digest.add_body(body);
            digest.add_extras(extras);
        }
        // If words follow a link that was cut, its end looks damaged, so both errors count as a cut.
        Err(LinkError::CutShort | LinkError::Damaged) => digest.cut_short = true,
        Err(error) => return Err(error),
    }
    Ok(digest)
}
