//! A whole log, redacted and gzipped, for a file that is passed on.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::redact::{Before, Redaction};
use crate::text::{decode, plain};

/// A longer line is redacted in parts.
const LONGEST_LINE: usize = 64 << 20;

/// Takes a log's text in chunks. Lines keep their numbers; one that had a secret loses its colours.
pub struct Archiver {
    redaction: Redaction,
    encoder: GzEncoder<Vec<u8>>,
    carry: Vec<u8>,
    before: Before,
}

impl Archiver {
    pub fn new(redaction: Redaction) -> Self {
        Self {
            redaction,
            encoder: GzEncoder::new(Vec::new(), Compression::default()),
            carry: Vec::new(),
            before: Before::default(),
        }
    }

    /// Gives the compressed bytes so far. An empty chunk ends the log.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.carry);
        let searched = text.len();
        text.extend_from_slice(chunk);
        if !chunk.is_empty() {
            let end = memchr::memrchr(b'\n', chunk).or_else(|| {
                (text.len() > LONGEST_LINE).then(|| memchr::memrchr(b',', chunk).unwrap_or(chunk.len() - 1))
            });
            self.carry = text.split_off(end.map_or(0, |at| searched + at + 1));
        }
        let mut clean = Vec::with_capacity(text.len());
        text.split_inclusive(|&byte| byte == b'\n').for_each(|line| self.line(line, &mut clean));
        // Writing to memory cannot fail.
        let _ = self.encoder.write_all(&clean);
        if chunk.is_empty() {
            let _ = self.encoder.try_finish();
        }
        std::mem::take(self.encoder.get_mut())
    }

    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) {
        let shown = plain(line);
        let redacted = self.redaction.apply_to_row(&shown, &mut self.before);
        // What is overwritten or hidden in an escape is in the file all the same.
        let hides = || {
            let bare = decode(line).replace(['\x1b', '\r'], " ");
            let overwritten = line.split(|&byte| byte == b'\r').map(plain);
            [bare].into_iter().chain(overwritten).any(|text| self.redaction.apply(&text) != text)
        };
        if redacted != shown || shown.len() != line.trim_ascii_end().len().max(line.len().saturating_sub(1)) && hides()
        {
            out.extend(redacted.bytes().chain(line.last().copied().filter(|&byte| byte == b'\n')));
        } else {
            out.extend_from_slice(line);
        }
    }
}
