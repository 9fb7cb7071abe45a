//! What leaves the machine. A log is [`survey`]ed once for its secrets, and can then be shared or saved many times.

use std::io;

use serde::{Deserialize, Serialize};

use super::explain::{Options, explain};
use crate::diagnose::UserRules;
use crate::error::Error;
use crate::input::{Input, NamedFile, gather};
use crate::log::Log;
use crate::model::{Choices, Comparison, ExcerptRow, Redaction, RowIndex, words};
use crate::redact::{REDACTED, Redactor, Secrets};
use crate::share::{self, Archive, Digest, RowSource, ShareOptions, Shared};
use crate::text::plain;

/// How many of a saved log's redacted rows are listed for the sender.
const LISTED_ROWS: usize = 200;

#[derive(Clone, Copy)]
pub enum Shareable<'a> {
    Log(&'a Log),
    /// What a link holds is redacted again, since its new sender may want more taken out.
    Digest(&'a Digest),
    Comparison(&'a Comparison),
}

/// What a saved page holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPreview {
    /// Every text that is in the file besides the log.
    pub enclosed: Vec<String>,
    /// How many rows have something redacted, and the first of them.
    pub count: u64,
    pub rows: Vec<ExcerptRow>,
}

/// The secrets of `log` and of its baseline, together with those that are known from `outside`.
pub async fn survey(log: &Log, outside: &Secrets, mut pause: impl AsyncFnMut()) -> Result<Secrets, Error> {
    let mut secrets = Secrets::default();
    for text in log.contrast.iter().map(|contrast| &contrast.baseline_text).chain([&log.text]) {
        secrets = secrets.with_log(text, &mut pause).await?;
    }
    secrets.learn_values_of(outside)?;
    Ok(secrets)
}

/// Adds the secret values of all `inputs` to those that are `known`, since one log may print bare what only another
/// names. What cannot be read is passed over.
pub async fn survey_all(inputs: &[Input], mut known: Secrets, mut pause: impl AsyncFnMut()) -> Result<Secrets, Error> {
    for input in inputs {
        let options = Options::unhashed(&UserRules::default());
        if let Ok(log) = explain(input.clone(), options, async |_| pause().await).await {
            known.learn_values_of(&survey(&log, &Secrets::default(), &mut pause).await?)?;
        }
    }
    Ok(known)
}

/// Makes the longest link that `options` allow, and the texts that go with it.
pub fn share(what: Shareable, secrets: &Secrets, options: &ShareOptions) -> Result<Shared, Error> {
    match what {
        Shareable::Log(log) => share::of_build(&log.build, RowSource::Log(&log.text), secrets, options),
        Shareable::Digest(digest) => share::of_build(&digest.build, RowSource::Digest(digest), secrets, options),
        Shareable::Comparison(comparison) => share::of_comparison(comparison, secrets, options),
    }
}

/// A `text` that leaves beside a log, such as its job's name.
pub fn redacted(text: &str, secrets: &Secrets, redaction: &Redaction) -> Result<String, Error> {
    Ok(Redactor::new(secrets, redaction)?.text(text))
}

/// Gives `write` the redacted and gzipped text of `log` in pieces.
pub async fn save(
    log: &Log,
    secrets: &Secrets,
    choices: &Choices,
    write: impl AsyncFnMut(&[u8]) -> io::Result<()>,
) -> Result<Archive, Error> {
    share::archive(log, &Redactor::new(secrets, &choices.redaction)?, choices, write).await
}

/// Opens what [`save`] has written, as its recipient would: the `packed` log, and its manifest.
pub async fn preview_saved(
    packed: NamedFile,
    manifest: String,
    mut pause: impl AsyncFnMut(),
) -> Result<SavedPreview, Error> {
    let mut preview = SavedPreview { enclosed: vec![packed.0.clone()], ..SavedPreview::default() };
    preview.enclosed.extend(share::strings_in(&serde_json::from_str(&manifest).map_err(io::Error::other)?));
    let files = vec![packed, (String::new(), std::rc::Rc::new(manifest.into_bytes()))];
    let (input, options) = (gather(files)?.pop().ok_or(Error::Empty)?, Options::unhashed(&UserRules::default()));
    let text = explain(input, options, async |_| pause().await).await?.text;
    for blocks in text.portions_of(&[RowIndex::ALL]) {
        text.each_block(blocks, |rows| {
            for (index, row) in rows.iter().enumerate().filter(|&(index, _)| rows.source_of(index).contains(REDACTED)) {
                preview.count += 1;
                if preview.rows.len() < LISTED_ROWS {
                    let shown = if row.text.contains(REDACTED) {
                        row.text.into()
                    } else {
                        plain(rows.source_of(index).trim_end().as_bytes())
                    };
                    let start = shown.find(REDACTED).map_or(0, |at| shown.floor_char_boundary(at.saturating_sub(200)));
                    preview.rows.push(ExcerptRow { place: row.place, text: words::shorten(&shown[start..], 400) });
                }
            }
        })?;
        pause().await;
    }
    Ok(preview)
}
