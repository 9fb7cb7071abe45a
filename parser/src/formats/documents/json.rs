//! Reads a JSON text a value at a time, so that each value has a place, and those before any damage are kept.

use std::ops::Range;

use serde_json::{Deserializer, Value};

use crate::error::Error;
use crate::formats::Tree;
use crate::limits;
use crate::model::{NoticeKind, Place};
use crate::text::Rows;

/// A whole JSON text, and where its rows start.
#[derive(Default)]
pub(crate) struct Document {
    pub text: Vec<u8>,
    /// Each row's offset in `text`, and its place in the log.
    pub rows: Vec<(u32, Place)>,
}

/// A JSON value, and the range of bytes that it takes in the text.
pub(super) struct Located {
    pub value: Value,
    pub bytes: Range<usize>,
}

/// Gives the offset at which the JSON starts: after a byte order mark, white space, comments, and the `)]}'` that
/// LUCI's API puts before a reply.
pub(super) fn start(text: &[u8]) -> usize {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
    while rest.starts_with(b"//") || rest.starts_with(b"# ") {
        rest = rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..].trim_ascii_start();
    }
    text.len() - rest.strip_prefix(b")]}'").unwrap_or(rest).trim_ascii_start().len()
}

impl Document {
    /// Adds the text of a block, without the gutters of its lines.
    pub fn add(&mut self, rows: &Rows) -> Result<(), Error> {
        if (self.text.len() + rows.source().len()) as u64 > limits::DOCUMENT_BYTES {
            return Err(Error::too_large("a JSON document", limits::DOCUMENT_BYTES));
        }
        for (index, row) in rows.iter().enumerate() {
            // Only a row with a brace or a name can start or end a step.
            if row.text.contains(['{', '}']) || row.text.contains("\"name\"") {
                self.rows.push((self.text.len() as u32, row.place));
            }
            self.text.extend_from_slice(&rows.source_of(index).as_bytes()[row.gutter.len()..]);
        }
        Ok(())
    }

    pub(super) fn is_array(&self) -> bool {
        self.text.get(start(&self.text)) == Some(&b'[')
    }

    /// The row that holds the byte at `offset`.
    pub(super) fn place(&self, offset: usize) -> Place {
        let row = self.rows.partition_point(|row| row.0 as usize <= offset);
        self.rows.get(row.saturating_sub(1)).map_or_else(Place::default, |row| row.1)
    }

    /// Reads the top-level values one after the other. Also gives the error that stopped the reading early, if any.
    pub(super) fn values(&self) -> (Vec<Located>, Option<Error>) {
        let (mut values, mut at) = (Vec::new(), start(&self.text));
        while at < self.text.len() {
            match self.value_at(at) {
                Ok(value) => {
                    at = self.skip_space(value.bytes.end);
                    values.push(value);
                }
                Err(error) => return (values, Some(error)),
            }
        }
        (values, None)
    }

    /// Gives each element of the top-level array to `each`, which may refuse it.
    pub(super) fn elements(&self, mut each: impl FnMut(Located) -> Result<(), Error>) -> Result<(), Error> {
        let mut at = self.skip_space(start(&self.text) + 1);
        while self.text.get(at) != Some(&b']') {
            let element = self.value_at(at)?;
            at = self.skip_space(element.bytes.end);
            each(element)?;
            match self.text.get(at) {
                Some(b',') => at = self.skip_space(at + 1),
                Some(b']') => {}
                Some(_) => return Err(self.error(at, "lacks a comma".into())),
                None => return Err(self.cut_off()),
            }
        }
        let end = self.skip_space(at + 1);
        if end < self.text.len() { Err(self.error(end, "has more text after its end".into())) } else { Ok(()) }
    }

    fn value_at(&self, at: usize) -> Result<Located, Error> {
        let mut stream = Deserializer::from_slice(&self.text[at..]).into_iter();
        match stream.next() {
            Some(Ok(value)) => Ok(Located { value, bytes: at..at + stream.byte_offset() }),
            Some(Err(error)) if !error.is_eof() => {
                let lines = self.text[at..].split_inclusive(|&byte| byte == b'\n').take(error.line() - 1);
                let offset = at + lines.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
                let message = error.to_string();
                Err(self
                    .error(offset, format!("is malformed ({})", message.split(" at line ").next().unwrap_or_default())))
            }
            _ => Err(self.cut_off()),
        }
    }

    fn skip_space(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_ascii_start().len()
    }

    fn cut_off(&self) -> Error {
        self.error(self.text.trim_ascii_end().len(), "is cut off".into())
    }

    fn error(&self, offset: usize, problem: String) -> Error {
        let before = &self.text[..offset.min(self.text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let column = crate::text::decode(&before[line_start..]).chars().count() as u64 + 1;
        Error::Json { line: memchr::memchr_iter(b'\n', before).count() as u64 + 1, column, problem }
    }
}

/// Says that only the part before `damage` is shown.
pub(super) fn notice_damage(damage: &Error, tree: &mut Tree) {
    let text = damage.to_string();
    tree.notice(NoticeKind::Damaged, format!("T{}. What stands before that is shown.", &text[1..]));
}

/// Gives a string's own text, or any other value as JSON.
pub(super) fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
