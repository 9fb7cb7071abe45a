//! Reads a whole log for its secrets, since a value that is marked as secret anywhere must be redacted everywhere.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{judge, names, shapes, wrapped};
use crate::error::Error;
use crate::limits;
use crate::model::{RowIndex, words};
use crate::text::{LogText, Row, Rows, plain};

/// This much of the text before a block is read again with it, for a secret whose name or header stands there.
const LEAD_IN: usize = 8 << 10;

/// What is known to be secret.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Where secrets stand in the text of the log's rows, sorted.
    places: Vec<(RowIndex, Range<u32>)>,
    /// The rows that continue the one before, sorted.
    pub(super) cuts: Vec<RowIndex>,
    /// The secret values that are distinct enough to be redacted wherever they stand.
    pub(super) values: BTreeSet<String>,
    /// There were more values than can be kept.
    pub(super) is_overfull: bool,
}

/// The text of some rows.
#[derive(Default)]
struct Texts {
    plain: Passage,
    /// A program's output that stands in JSON strings is one text, whatever JSON comes between its lines.
    escaped: Passage,
    /// The JSON around the escaped rows, which the page does not show.
    unshown: String,
}

/// Some rows as one text. A row that continues the one before follows it without a line break.
#[derive(Default)]
struct Passage {
    text: String,
    /// Each row, and where it stands in the text.
    rows: Vec<(RowIndex, Range<usize>)>,
}

impl Secrets {
    /// Adds the secrets of `log`. The places of any earlier log are dropped, but its values are kept. It awaits `pause`
    /// now and then.
    pub(crate) async fn with_log(self, log: &LogText, mut pause: impl AsyncFnMut()) -> Result<Self, Error> {
        let (mut secrets, mut texts) =
            (Self { values: self.values, is_overfull: self.is_overfull, ..Self::default() }, Texts::default());
        for blocks in log.portions_of(&[RowIndex::ALL]) {
            log.each_block(blocks, |rows| {
                secrets.cuts.extend(rows.iter().filter(|row| row.continues).map(|row| row.place.index()));
                texts.add(rows);
            })?;
            for passage in [&mut texts.plain, &mut texts.escaped] {
                secrets.read(passage);
                passage.keep_end();
            }
            secrets.learn_from(&std::mem::take(&mut texts.unshown));
            if secrets.places.len() > limits::SECRETS {
                return Err(Error::TooLarge(format!(
                    "{} secrets in a log that is shared",
                    words::number(limits::SECRETS as u64)
                )));
            }
            pause().await;
        }
        secrets.places.sort_by_key(|(row, range)| (*row, range.start, range.end));
        secrets.places.dedup();
        Ok(secrets)
    }

    /// Learns the values of those `variables` whose names say that they are secret.
    pub fn learn_variables(&mut self, variables: impl IntoIterator<Item = (String, String)>) {
        for (name, value) in variables {
            if names::is_secret_value(names::secrecy(&name), &value) {
                for line in value.lines().filter(|line| !line.starts_with("-----")) {
                    self.learn(line);
                }
            }
            self.learn_from(&value);
        }
    }

    /// Learns the values of the secrets in a program's `output`, which no log holds.
    pub fn learn_from_output(&mut self, output: &[u8]) {
        self.learn_from(&output.split(|&byte| byte == b'\n').map(|line| plain(line) + "\n").collect::<String>());
    }

    /// Adds the values that are secret in `other`, which may be of another log.
    pub(crate) fn learn_values_of(&mut self, other: &Self) -> Result<(), Error> {
        self.is_overfull |= other.is_overfull;
        self.values.extend(other.values.iter().cloned());
        if self.values.len() > limits::SECRET_VALUES_TOGETHER {
            let most = words::number(limits::SECRET_VALUES_TOGETHER as u64);
            return Err(Error::TooLarge(format!("{most} distinct secrets in logs that are shared together")));
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The same values, without the places of any log.
    pub(crate) fn values_only(&self) -> Self {
        Self { values: self.values.clone(), is_overfull: self.is_overfull, ..Self::default() }
    }

    /// Learns the values of the secrets in `text`.
    pub(crate) fn learn_from(&mut self, text: &str) {
        for range in super::find::find(text) {
            self.learn(&text[range]);
        }
        self.learn_masked(text);
    }

    /// Where the secrets stand in the text of `row`.
    pub(super) fn places_in(&self, row: RowIndex) -> impl Iterator<Item = Range<usize>> {
        let from_row = &self.places[self.places.partition_point(|(other, _)| *other < row)..];
        from_row
            .iter()
            .take_while(move |(other, _)| *other == row)
            .map(|(_, range)| range.start as usize..range.end as usize)
    }

    fn read(&mut self, passage: &Passage) {
        let mut found = super::find::find(&passage.text);
        wrapped::find(&passage.text, &mut found);
        self.learn_masked(&passage.text);
        for secret in found {
            self.learn(&passage.text[secret.clone()]);
            let first = passage.rows.partition_point(|(_, row)| row.end <= secret.start);
            for (index, row) in passage.rows[first..].iter().take_while(|(_, row)| row.start < secret.end) {
                let part = secret.start.max(row.start)..secret.end.min(row.end);
                self.places.push((*index, (part.start - row.start) as u32..(part.end - row.start) as u32));
                if part != secret {
                    self.learn(&passage.text[part]);
                }
            }
        }
    }

    /// What a log asks to mask goes everywhere, however plain it is.
    fn learn_masked(&mut self, text: &str) {
        for value in shapes::secrets_of(&shapes::MASK, text).map(|range| text[range].trim()) {
            if !judge::is_placeholder(value) {
                self.remember_in_pieces(value);
            }
        }
    }

    /// Learns `value` in each form in which it may recur: without the escapes of a URL, a shell or JSON, or with them.
    fn learn(&mut self, value: &str) {
        let value = value.trim();
        let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        let unquoted = value.replace(r"'\''", "'").replace(r#"'"'"'"#, "'");
        let unescaped = serde_json::from_str(&format!("\"{value}\"")).unwrap_or_default();
        let escaped = value.replace('\\', r"\\").replace('"', r#"\""#);
        let forms = [decoded.into_owned(), unquoted, unescaped, escaped, value.replace('\'', r"'\''")];
        // The password of `user:password` may stand alone elsewhere.
        let password = value.split_once(':').map(|(_, password)| password).filter(|it| judge::looks_generated(it));
        for form in forms.iter().map(String::as_str).chain([value]).chain(password) {
            if judge::is_worth_hiding_everywhere(form) {
                self.remember_in_pieces(form);
            }
        }
    }

    /// A long value is kept in pieces of about the same length, so that a part of it is known too.
    fn remember_in_pieces(&mut self, mut value: &str) {
        while !value.is_empty() {
            let length = value.len().div_ceil(value.len().div_ceil(limits::SECRET_BYTES));
            let (piece, rest) = value.split_at(value.ceil_char_boundary(length));
            self.remember(piece);
            value = rest;
        }
    }

    fn remember(&mut self, value: &str) {
        if self.values.contains(value) {
            return;
        }
        if self.values.len() < limits::SECRET_VALUES {
            self.values.insert(value.into());
        } else {
            self.is_overfull = true;
        }
    }
}

impl Texts {
    fn add(&mut self, rows: &Rows) {
        for (index, row) in rows.iter().enumerate() {
            if row.is_escaped {
                let (before, _, after) = rows.parts_of(index);
                self.unshown.extend([before, after]);
                self.escaped.add(&row);
            } else {
                self.plain.add(&row);
            }
        }
    }
}

impl Passage {
    fn add(&mut self, row: &Row) {
        if !row.continues {
            self.text.push('\n');
        }
        self.rows.push((row.place.index(), self.text.len()..self.text.len() + row.text.len()));
        self.text += row.text;
    }

    fn keep_end(&mut self) {
        let first = self.rows.partition_point(|(_, row)| row.end + LEAD_IN < self.text.len());
        self.rows.drain(..first);
        let start = self.rows.first().map_or(self.text.len(), |(_, row)| row.start);
        self.text.drain(..start);
        for (_, row) in &mut self.rows {
            *row = row.start - start..row.end - start;
        }
    }
}
