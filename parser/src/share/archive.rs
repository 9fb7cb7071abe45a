//! A whole log, redacted and gzipped, for a page that is passed on.
//!
//! Each row is redacted as the link's rows are, and written back in the form that it came in, so that the saved log
//! reads as its source did. What the page does not show, such as overwritten text, is in the file too, and is checked.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::Error;
use crate::input::PartKind;
use crate::input::saved::{Enclosure, Manifest};
use crate::log::Log;
use crate::model::{
    Choices, KnownIssue, Notice, NoticeKind, Place, Position, Redaction, RowIndex, RuleEffects, merged,
};
use crate::redact::{REDACTED, Redactor, RowRedactor, replace};
use crate::text::{Pattern, Row, Rows, plain};

/// What goes into a saved page beside the log's text.
pub struct Archive {
    pub name: String,
    /// This JSON has to be opened with the text, as a second file.
    pub manifest: String,
}

/// The redacted text as it is written.
#[derive(Default)]
struct Rewritten {
    /// The text that has not been packed yet.
    text: String,
    /// The column at which the next text will stand.
    column: u64,
    /// Redaction moves the later rows of a line. This holds the new column of each row that the manifest points at.
    new_columns: BTreeMap<Position, u64>,
}

impl Rewritten {
    fn following(rows: impl Iterator<Item = Position>) -> Self {
        Self { new_columns: rows.map(|(line, column)| ((line, column), column)).collect(), ..Self::default() }
    }

    fn begin_row(&mut self, place: Place) {
        if let Some(column) = self.new_columns.get_mut(&place.position()) {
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

    fn moved(&self, (line, column): Position) -> Position {
        (line, self.new_columns[&(line, column)])
    }
}

/// Gives `write` the gzipped text of `log` in pieces. It can pause in between.
pub(crate) async fn archive(
    log: &Log,
    redactor: &Redactor<'_>,
    choices: &Choices,
    mut write: impl AsyncFnMut(&[u8]) -> io::Result<()>,
) -> Result<Archive, Error> {
    let (mut parts, in_rows) = (Vec::new(), RowRedactor::new(redactor, &log.text, RowIndex::ALL)?);
    let chosen = choices.selection.into_iter().chain(choices.cause).flatten();
    let mut rewritten = Rewritten::following(chosen.chain(log.rule_effects.positions()));
    for (kind, rows) in log.rows_of_parts() {
        let (mut encoder, mut length) = (GzEncoder::new(Vec::new(), Compression::default()), 0);
        for blocks in log.text.portions_of(&[rows]) {
            log.text.each_block(blocks, |rows| rewrite_block(rows, &in_rows, &mut rewritten))?;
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
    let manifest =
        Manifest { whyred_saved: 1, parts, notices, enclosure: enclosure(log, choices, &rewritten, redactor) };
    let manifest = serde_json::to_string(&manifest).map_err(io::Error::other)?;
    Ok(Archive { name: redactor.text(&log.build.source.name), manifest })
}

fn enclosure(log: &Log, choices: &Choices, rewritten: &Rewritten, redactor: &Redactor) -> Enclosure {
    // An address or a name that is partly redacted is of no use, so it is left out.
    let is_intact = |text: &String| redactor.text(text) == *text;
    let mut known = log.known.clone();
    let of_commit = known.commit.iter_mut().flat_map(|it| [&mut it.repository, &mut it.sha, &mut it.branch]);
    for text in of_commit.chain([&mut known.checkout, &mut known.directory, &mut known.job_url]) {
        text.take_if(|text| !is_intact(text));
    }
    let moved = |rows: &BTreeSet<Position>| rows.iter().map(|&row| rewritten.moved(row)).collect();
    let marked = log.rule_effects.marked.iter().map(|(issue, rows)| {
        let (name, advice) = (redactor.text(&issue.name), issue.advice.as_ref().map(|advice| redactor.text(advice)));
        (KnownIssue { name, advice, link: issue.link.clone().filter(is_intact), blame: issue.blame }, moved(rows))
    });
    let effects = RuleEffects { marked: marked.collect(), silenced: moved(&log.rule_effects.silenced) };
    let [selection, cause] = [choices.selection, choices.cause].map(|span| Some(span?.map(|row| rewritten.moved(row))));
    // The texts to redact are as private as what they hide.
    let choices = Choices { note: redactor.text(&choices.note), selection, cause, redaction: Redaction::default() };
    Enclosure { choices, effects, rules: None, known }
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

fn rewrite_block(rows: &Rows, in_rows: &RowRedactor, out: &mut Rewritten) {
    let redactor = in_rows.redactor;
    out.push(&rewrite_unshown(rows.before_first(), redactor));
    for (index, row) in rows.iter().enumerate() {
        let (before, source, after) = rows.parts_of(index);
        out.begin_row(row.place);
        out.push(&rewrite_unshown(before, redactor));
        out.push(&rewrite_row(&row, source, &in_rows.find(row.place.index(), row.text), redactor));
        out.push(&rewrite_unshown(after, redactor));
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
