//! A build's permalink: as much of the build as fits a length, in the fragment of a URL.

use super::envelope::{self, KIND_BUILD};
use super::frames::Frames;
use super::redacted_rows::RedactedRows;
use super::select::Selection;
use super::{Digest, LinkError, ShareOptions};
use crate::Error;
use crate::load::Log;
use crate::redact::{Redactor, Secrets};

/// A link, and what opening it gives.
#[derive(Clone, Debug)]
pub struct Shared {
    pub url: String,
    pub digest: Digest,
    /// This digest has every finding, whether or not it fits the link. Markdown and the brief are made from it.
    pub whole: Digest,
}

/// The longest link that `options` allow. `secrets` are those of `log`, and any others that are known.
pub fn make_link(log: &Log, secrets: &Secrets, options: &ShareOptions) -> Result<Shared, Error> {
    let redactor = Redactor::new(secrets, &options.redaction)?;
    let chosen = options.cause.map(|choice| choice.applied_to(log, &redactor)).transpose()?;
    let build = chosen.as_ref().unwrap_or(&log.build);
    let rows_at_hand = RedactedRows::read(log, build, options, &redactor)?;
    let selection = Selection::new(build, options, &rows_at_hand, &redactor);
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
    Ok(Shared { url, digest, whole })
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
