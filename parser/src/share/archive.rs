//! A whole log, redacted and gzipped, for a page that is passed on.
//!
//! Each row is redacted as the link's rows are, and written back in the form that it came in, so that the saved log
//! reads as its source did. What the page does not show, such as overwritten text, is in the file too, and is checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::diagnose::{UserRule, UserRules};
use crate::input::PartKind;
use crate::input::saved::{Enclosure, LineSpan, Manifest};
use crate::load::Log;
use crate::model::{ExcerptRow, Notice, NoticeKind, Place, words};
use crate::redact::{REDACTED, Redactor, merged, replace};
use crate::text::{Pattern, Row, Rows, plain};

/// How many of the changed rows are listed for the sender.
const LISTED_ROWS: usize = 200;

/// What the sender is told of a saved log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Redacted {
    /// How many rows were changed.
    pub count: u64,
    /// The first of the changed rows, as they now read.
    pub rows: Vec<ExcerptRow>,
}

/// What goes into a saved page beside the log's text.
pub struct Archive {
    pub name: String,
    /// This JSON has to be opened with the text, as a second file.
    pub manifest: String,
    pub redacted: Redacted,
}

/// The redacted text as it is written.
#[derive(Default)]
struct Rewritten {
    /// The text that has not been packed yet.
    text: String,
    /// The column at which the next text will stand.
    column: u64,
    /// Redaction moves the later rows of a line. This holds the line and the column of each row that the sender points
    /// at, and its new column.
    new_columns: BTreeMap<(u64, u64), u64>,
}

impl Rewritten {
    fn following(spans: impl Iterator<Item = LineSpan>) -> Self {
        Self {
            new_columns: spans.flatten().map(|(line, column)| ((line, column), column)).collect(),
            ..Self::default()
        }
    }

    fn begin_row(&mut self, place: Place) {
        if let Some(column) = self.new_columns.get_mut(&(place.line, place.column)) {
            *column = self.column;
        }
    }

    fn push(&mut self, text: &str) {
        self.text += text;
        self.column = match text.rfind('\n') {
            Some(line_break) => (text.len() - line_break - 1) as u64,
            None => self.column + text.len() as u64,
        };
    }

    fn moved(&self, span: LineSpan) -> LineSpan {
        span.map(|(line, column)| (line, self.new_columns[&(line, column)]))
    }
}

/// Gives `write` the gzipped text of `log` in pieces. It can pause in between.
pub async fn archive(
    log: &Log,
    redactor: &Redactor<'_>,
    enclosure: &Enclosure,
    mut write: impl AsyncFnMut(&[u8]) -> io::Result<()>,
) -> Result<Archive, Error> {
    let (mut parts, mut redacted) = (Vec::new(), Redacted::default());
    let mut rewritten = Rewritten::following(enclosure.selection.into_iter().chain(enclosure.cause));
    for (kind, rows) in log.rows_of_parts() {
        let (mut encoder, mut length) = (GzEncoder::new(Vec::new(), Compression::default()), 0);
        for blocks in log.text.portions_of(&[rows]) {
            log.text.each_block(blocks, |rows| rewrite_block(rows, redactor, &mut rewritten, &mut redacted))?;
            encoder.write_all(std::mem::take(&mut rewritten.text).as_bytes())?;
            let packed = std::mem::take(encoder.get_mut());
            length += packed.len() as u64;
            write(&packed).await?;
        }
        let packed = encoder.finish()?;
        write(&packed).await?;
        parts.push((redacted_kind(kind, redactor), length + packed.len() as u64));
    }
    // The saved text is UTF-8, so reading it again will not tell how it was decoded.
    let decodings = log.build.notices.iter().filter(|notice| notice.kind == NoticeKind::Decoded);
    let notices = log.input_notices.iter().chain(decodings).map(|it| Notice::new(it.kind, redactor.text(&it.text)));
    let notices = notices.chain(redactor.notice()).collect();
    let [selection, cause] = [enclosure.selection, enclosure.cause].map(|span| span.map(|span| rewritten.moved(span)));
    let enclosure = Enclosure { selection, cause, ..redacted_enclosure(enclosure, redactor) };
    let manifest = Manifest { whyred_saved: 1, parts, notices, enclosure };
    let manifest = serde_json::to_string(&manifest).map_err(io::Error::other)?;
    Ok(Archive { name: redactor.text(&log.build.source.name), manifest, redacted })
}

/// What [`archive`] would change in `log`.
pub async fn preview_archive(
    log: &Log,
    redactor: &Redactor<'_>,
    mut pause: impl AsyncFnMut(),
) -> Result<Redacted, Error> {
    let mut redacted = Redacted::default();
    for blocks in log.text.portions_of(&[crate::model::RowIndex::ALL]) {
        log.text.each_block(blocks, |rows| rewrite_block(rows, redactor, &mut Rewritten::default(), &mut redacted))?;
        pause().await;
    }
    Ok(redacted)
}

/// Redacts `enclosure`. A rule whose pattern holds something to redact is left out, since it would no longer match what
/// it did.
fn redacted_enclosure(enclosure: &Enclosure, redactor: &Redactor) -> Enclosure {
    let clean = |rules: &mut Vec<UserRule>| {
        let is_clean = |text: &str| redactor.text(text) == text;
        rules.retain(|rule| is_clean(&rule.pattern) && is_clean(&rule.pattern.replace('\\', "")));
        for rule in rules {
            rule.name = redactor.text(&rule.name);
            rule.advice = rule.advice.as_ref().map(|advice| redactor.text(advice));
            rule.link.take_if(|link| !is_clean(link));
        }
    };
    let rules = enclosure.rules.as_ref().and_then(|json| UserRules::from_json(json).ok()).map(|mut rules| {
        clean(&mut rules.rules);
        clean(&mut rules.silence);
        rules.to_json()
    });
    // An address or a name that is partly redacted is of no use, so it is left out.
    let mut known = enclosure.known.clone();
    let of_commit = known.commit.iter_mut().flat_map(|it| [&mut it.repository, &mut it.sha, &mut it.branch]);
    for text in of_commit.chain([&mut known.checkout, &mut known.job_url]) {
        text.take_if(|text| redactor.text(text) != *text);
    }
    Enclosure { note: redactor.text(&enclosure.note), rules, known, ..*enclosure }
}

fn redacted_kind(kind: &PartKind, redactor: &Redactor) -> PartKind {
    match kind {
        PartKind::Main => PartKind::Main,
        PartKind::Companion(name) => PartKind::Companion(redactor.text(name)),
        PartKind::Job { name, steps } => PartKind::Job {
            name: redactor.text(name),
            steps: steps.iter().map(|(line, name)| (redactor.text(line), redactor.text(name))).collect(),
        },
    }
}

fn rewrite_block(rows: &Rows, redactor: &Redactor, out: &mut Rewritten, redacted: &mut Redacted) {
    out.push(&rewrite_unshown(rows.before_first(), redactor));
    for (index, row) in rows.iter().enumerate() {
        let (before, source, after) = rows.parts_of(index);
        let secrets = redactor.find_in_row(row.place.index(), row.text);
        let rewritten = [
            rewrite_unshown(before, redactor),
            rewrite_row(&row, source, &secrets, redactor),
            rewrite_unshown(after, redactor),
        ];
        if rewritten.iter().any(|part| matches!(part, Cow::Owned(_))) {
            redacted.count += 1;
            if redacted.rows.len() < LISTED_ROWS {
                let text = replace(row.text, secrets);
                let start = text.find(REDACTED).map_or(0, |at| text.floor_char_boundary(at.saturating_sub(200)));
                redacted.rows.push(ExcerptRow { place: row.place, text: words::shorten(&text[start..], 400) });
            }
        }
        out.begin_row(row.place);
        for part in rewritten {
            out.push(&part);
        }
    }
}

/// Rewrites the source of `row` without `secrets`, which are ranges of its visible text, and without any secrets in its
/// hidden text.
fn rewrite_row<'a>(row: &Row, source: &'a str, secrets: &[Range<usize>], redactor: &Redactor) -> Cow<'a, str> {
    let raw = String::from_utf8_lossy(row.raw);
    if secrets.is_empty() && (raw == row.text || hidden_secrets(&raw, row.text, redactor).is_empty()) {
        return source.into();
    }
    let shown = replace(row.text, secrets.to_vec());
    // Colours and a host's invisible marks stay, if the secrets can be taken from between them.
    let mut kept = raw.into_owned();
    for range in merged(secrets.to_vec()) {
        let secret = &row.text[range.clone()];
        let later_copies = row.text[range.end..].matches(secret).count();
        if let Some(at) = kept.rmatch_indices(secret).nth(later_copies).map(|(at, _)| at) {
            kept.replace_range(at..at + secret.len(), REDACTED);
        }
    }
    for secret in hidden_secrets(&kept, &shown, redactor) {
        kept = kept.replace(&secret, REDACTED);
    }
    let is_clean = |text: &String| plain(text.as_bytes()) == shown && hidden_secrets(text, &shown, redactor).is_empty();
    let marks_only = kept.rsplit_once('\r').map(|(marks, _)| format!("{marks}\r\x1b[0K{shown}"));
    let text = [Some(kept), marks_only].into_iter().flatten().find(is_clean).unwrap_or(shown);
    if !row.is_escaped {
        // A row that was joined from several lines keeps their number.
        return (text + &"\n".repeat(source.matches('\n').count())).into();
    }
    let quoted = serde_json::Value::String(text).to_string();
    quoted[1..quoted.len() - 1].to_string().into()
}

/// The secrets in `raw` that a terminal would not show: in overwritten text, or in the target of a link.
fn hidden_secrets(raw: &str, shown: &str, redactor: &Redactor) -> Vec<String> {
    static COLOUR: Pattern = Pattern::new(r"\x1b\[[\d;:]*m");
    static CONTROL: Pattern = Pattern::new(r"\x1b\[[\d;?]*[A-Za-z]|\x1b\\|[\x00-\x08\x0b-\x1f]");
    let uncoloured = COLOUR.regex().replace_all(raw.as_bytes(), b"");
    if uncoloured == shown.as_bytes() {
        return Vec::new();
    }
    let pieces = CONTROL.regex().replace_all(&uncoloured, b"\n");
    let pieces = String::from_utf8_lossy(&pieces);
    redactor
        .find(&pieces)
        .into_iter()
        .map(|range| pieces[range].to_string())
        .filter(|it| !it.contains(REDACTED))
        .collect()
}

/// Redacts what stands around a row's text: its gutter, or the rest of its JSON.
fn rewrite_unshown<'a>(text: &'a str, redactor: &Redactor) -> Cow<'a, str> {
    let found = if text.trim().is_empty() { Vec::new() } else { redactor.find_in_margin(text) };
    if found.is_empty() { text.into() } else { replace(text, found).into() }
}
