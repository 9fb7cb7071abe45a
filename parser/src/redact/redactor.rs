//! Rewrites text without its secrets and without what the sender has chosen to leave out.

use std::borrow::Cow;
use std::ops::{Bound, Range};

use aho_corasick::AhoCorasick;
use regex::{Regex, RegexBuilder};

use super::{Secrets, names, random, wrapped};
use crate::error::Error;
use crate::limits;
use crate::model::{Finding, Notice, NoticeKind, Redaction, merged, words};
use crate::text::plain;

/// What stands in for a secret.
pub const REDACTED: &str = "[redacted]";
/// A secret that was cut to fewer bytes than this gives nothing away, and is left alone.
const SHORTEST_STUB: usize = 4;

pub struct Redactor<'a> {
    pub(super) secrets: &'a Secrets,
    choices: &'a Redaction,
    known_values: AhoCorasick,
    named_texts: Option<Regex>,
}

impl<'a> Redactor<'a> {
    pub fn new(secrets: &'a Secrets, choices: &'a Redaction) -> Result<Self, Error> {
        let too_large = || Error::TooLarge("the texts to redact".into());
        let known_values = AhoCorasick::new(&secrets.values);
        let mut texts: Vec<&String> = choices.texts.iter().filter(|text| !text.is_empty()).collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let pattern = texts.iter().map(|text| regex::escape(text)).collect::<Vec<_>>().join("|");
        let named_texts = (!texts.is_empty()).then(|| RegexBuilder::new(&pattern).case_insensitive(true).build());
        let named_texts = named_texts.transpose().map_err(|_| too_large())?;
        Ok(Self { secrets, choices, known_values: known_values.map_err(|_| too_large())?, named_texts })
    }

    /// `text` without its secrets, and without colour codes, which could split one.
    pub fn text(&self, text: &str) -> String {
        let text = without_escapes(text);
        replace(&text, self.find(&text))
    }

    pub(crate) fn summary(&self, finding: &Finding) -> String {
        self.quotation(&finding.summary, &finding.text)
    }

    /// Redacts `text`, which quotes parts of `row`. It may hold a secret without the name that marked it in `row`.
    pub(crate) fn quotation(&self, text: &str, row: &str) -> String {
        let mut found = self.find(text);
        for secret in super::find::find(row).into_iter().map(|range| &row[range]) {
            let is_word = |at: &usize| !text[at + secret.len()..].starts_with(char::is_alphanumeric);
            let starts = text.match_indices(secret).map(|(at, _)| at).filter(is_word);
            found.extend(starts.filter(|_| secret.len() >= SHORTEST_STUB).map(|at| at..at + secret.len()));
        }
        replace(text, found)
    }

    /// Redacts the value of the variable, flag or key `name`.
    pub(crate) fn value(&self, name: &str, value: &str) -> String {
        if names::is_secret_value(names::secrecy(name), value.trim_matches('"')) {
            REDACTED.into()
        } else {
            self.text(value)
        }
    }

    /// Redacts consecutive lines of one text.
    pub(crate) fn lines(&self, lines: &[&str]) -> Vec<String> {
        self.pieces(lines, ["", "\n"])
    }

    /// Redacts the arguments of a command, where a flag and its value may be separate arguments.
    pub(crate) fn arguments(&self, words: &[&str]) -> Vec<String> {
        self.pieces(words, ["\"", "\",\n"])
    }

    /// Finds the ranges to redact in `text`, without any knowledge of where it stood in a log.
    pub(crate) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = super::find::find(text);
        if text.trim_end().contains('\n') {
            wrapped::find(text, &mut found);
        }
        self.find_known(text, &mut found);
        found.extend(text.match_indices('…').filter_map(|(at, _)| self.stub_before(&text[..at])));
        found
    }

    /// Finds the ranges to redact in the text around a row. That is mostly a time stamp, so the full search runs only
    /// if it has a word.
    pub(crate) fn find_in_margin(&self, text: &str) -> Vec<Range<usize>> {
        let has_word = text.as_bytes().windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic));
        let mut found = if has_word { super::find::find(text) } else { Vec::new() };
        self.find_known(text, &mut found);
        found
    }

    /// Gives a notice if the log had too many secrets to remember, so that an unmarked copy of one may remain.
    pub(crate) fn notice(&self) -> Option<Notice> {
        let count = words::number(limits::SECRET_VALUES as u64);
        let text = format!(
            "The log has over {count} secrets. Later ones were redacted only where a name or a shape marks them."
        );
        self.secrets.is_overfull.then(|| Notice::new(NoticeKind::Limit, text))
    }

    pub(super) fn find_known(&self, text: &str, found: &mut Vec<Range<usize>>) {
        if !self.secrets.values.is_empty() {
            // A log may ask to mask a value so short that it stands within many words.
            let is_apart = |value: &Range<usize>| {
                !text[..value.start].ends_with(char::is_alphanumeric)
                    && !text[value.end..].starts_with(char::is_alphanumeric)
            };
            let values = self.known_values.find_overlapping_iter(text).map(|value| value.range());
            found.extend(values.filter(|value| value.len() >= SHORTEST_STUB || is_apart(value)));
            self.find_known_in_address(text, found);
        }
        random::find(text, found);
        if let Some(named_texts) = &self.named_texts {
            found.extend(named_texts.find_iter(text).map(|named| named.range()));
        }
        self.choices.find(text, found);
    }

    /// Finds the known secrets that are written as in a URL, whichever of their characters are escaped.
    fn find_known_in_address(&self, text: &str, found: &mut Vec<Range<usize>>) {
        for plus in b"+ ".iter().filter(|&&plus| text.contains(if plus == b'+' { '%' } else { '+' })) {
            // `starts` has the offset in `text` of each decoded byte.
            let (mut decoded, mut starts, mut at) = (Vec::new(), Vec::new(), 0);
            while let Some(&byte) = text.as_bytes().get(at) {
                let escaped =
                    text.get(at + 1..at + 3).filter(|_| byte == b'%').and_then(|it| u8::from_str_radix(it, 16).ok());
                starts.push(at);
                decoded.push(escaped.unwrap_or(if byte == b'+' { *plus } else { byte }));
                at += if escaped.is_some() { 3 } else { 1 };
            }
            starts.push(at);
            found.extend(
                self.known_values
                    .find_overlapping_iter(&decoded)
                    .filter(|it| it.len() >= SHORTEST_STUB)
                    .map(|it| starts[it.start()]..starts[it.end()]),
            );
        }
    }

    /// Finds the start of a known secret at the end of `text`, whose rest was cut off.
    fn stub_before(&self, text: &str) -> Option<Range<usize>> {
        let starts = text.len().saturating_sub(limits::SECRET_BYTES)..=text.len().checked_sub(SHORTEST_STUB)?;
        let begins_value = |stub: &str| {
            let next = self.secrets.values.range::<str, _>((Bound::Included(stub), Bound::Unbounded)).next();
            next.is_some_and(|value| value.starts_with(stub))
        };
        starts.into_iter().find(|&start| text.get(start..).is_some_and(begins_value)).map(|start| start..text.len())
    }

    /// Redacts each of `pieces`, both alone and as part of the text that they make when each is put between `before`
    /// and `after`.
    fn pieces(&self, pieces: &[&str], [before, after]: [&str; 2]) -> Vec<String> {
        let pieces: Vec<Cow<str>> = pieces.iter().map(|piece| without_escapes(piece)).collect();
        let (mut whole, mut starts) = (String::new(), Vec::new());
        for piece in &pieces {
            whole += before;
            starts.push(whole.len());
            // A quote within an argument would seem to end it.
            whole += &if before.is_empty() { piece.to_string() } else { piece.replace(['"', '\\', '\n'], "_") };
            whole += after;
        }
        let mut found: Vec<Vec<Range<usize>>> = pieces.iter().map(|piece| self.find(piece)).collect();
        for secret in self.find(&whole) {
            let first = starts.partition_point(|&start| start <= secret.start).saturating_sub(1);
            for at in (first..pieces.len()).take_while(|&at| starts[at] < secret.end) {
                found[at].push(secret.start.saturating_sub(starts[at])..pieces[at].len().min(secret.end - starts[at]));
            }
        }
        pieces.iter().zip(found).map(|(piece, found)| replace(piece, found)).collect()
    }
}

/// `text` with [`REDACTED`] in place of each of `ranges`.
pub(crate) fn replace(text: &str, ranges: Vec<Range<usize>>) -> String {
    let (mut out, mut at) = (String::with_capacity(text.len()), 0);
    for range in merged(ranges) {
        out.extend([&text[at..range.start], REDACTED]);
        at = range.end;
    }
    out + &text[at..]
}

fn without_escapes(text: &str) -> Cow<'_, str> {
    if !text.contains(['\x1b', '\r']) {
        return text.into();
    }
    text.split('\n').map(|line| plain(line.as_bytes())).collect::<Vec<_>>().join("\n").into()
}
