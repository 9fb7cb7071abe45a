//! Rows that were cut and scanned on one thread, to be read on another.

use std::ops::Range;

use super::{Fingerprint, Row, RowKind, Scanner, fingerprint, scan::Hit};
use crate::model::Place;

/// Its buffers are reused.
#[derive(Default)]
pub(super) struct Batch {
    rows: Vec<Stored>,
    /// For each row in turn: its prefix and, unless that is its text, its raw bytes.
    bytes: Vec<u8>,
    texts: String,
    hits: Vec<Hit>,
}

/// A row, with the lengths of what it has in the batch's buffers.
struct Stored {
    place: Place,
    time: Option<i64>,
    print: Option<Fingerprint>,
    prefix: u32,
    raw: Option<u32>,
    text: u32,
    hits: u32,
    replaces: u32,
    kind: RowKind,
    is_red: bool,
}

impl Batch {
    pub fn push(&mut self, row: &Row, scanner: &Scanner, prints: bool) {
        let raw = Some(row.raw).filter(|raw| !std::ptr::eq(*raw, row.text.as_bytes()));
        let known_hits = self.hits.len();
        self.bytes.extend_from_slice(row.prefix);
        self.bytes.extend_from_slice(raw.unwrap_or_default());
        self.texts.push_str(row.text);
        scanner.locate(row.text, &mut self.hits);
        self.rows.push(Stored {
            place: row.place,
            time: row.time,
            print: prints.then(|| fingerprint(row.text)),
            prefix: row.prefix.len() as u32,
            raw: raw.map(|raw| raw.len() as u32),
            text: row.text.len() as u32,
            hits: (self.hits.len() - known_hits) as u32,
            replaces: row.replaces.try_into().unwrap_or(u32::MAX),
            kind: row.kind,
            is_red: row.is_red,
        });
    }

    /// Gives `read` each row, and is empty afterwards. The rows have no offsets, which only a document needs.
    pub fn drain(&mut self, mut read: impl FnMut(Row)) {
        let (mut bytes, mut texts, mut hits) = (0, 0, 0);
        let next = |start: &mut usize, length: u32| -> Range<usize> {
            *start += length as usize;
            *start - length as usize..*start
        };
        for Stored { place, time, print, prefix, raw, text, hits: count, replaces, kind, is_red } in self.rows.drain(..)
        {
            let (prefix, text) = (&self.bytes[next(&mut bytes, prefix)], &self.texts[next(&mut texts, text)]);
            let raw = raw.map_or(text.as_bytes(), |length| &self.bytes[next(&mut bytes, length)]);
            let (hits, replaces) = (Some(&self.hits[next(&mut hits, count)]), replaces as usize);
            read(Row {
                place,
                offset: 0,
                kind,
                prefix,
                raw,
                text,
                time,
                spans: Vec::new(),
                replaces,
                is_red,
                hits,
                print,
            });
        }
        self.bytes.clear();
        self.texts.clear();
        self.hits.clear();
    }
}
