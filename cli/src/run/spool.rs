//! Holds a running command's log without ever failing: its end in memory, and its start in a temporary file as far as
//! there is room. That file has no name, so it cannot stay behind.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};

use whyred_parser::internal::{Bytes, Secrets, journal};

use super::journal::LONGEST_LINE;
use super::system;
use crate::files;

/// At least this much of the log's end is in memory, and at most twice as much.
const TAIL_BYTES: usize = 8 << 20;
/// The temporary file stops growing at this size, or when it has taken as much room as its disk has left.
const MOST_HEAD_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Spool {
    head: Option<RefCell<File>>,
    head_bytes: u64,
    /// How many bytes are missing between the head and the tail.
    dropped: u64,
    /// Those bytes may have named a secret that the rest prints bare.
    pub dropped_secrets: Secrets,
    tail: Vec<u8>,
}

impl Spool {
    /// Adds whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.tail.extend_from_slice(lines);
        if self.tail.len() < 2 * TAIL_BYTES {
            return;
        }
        let older = self.tail[..TAIL_BYTES].iter().rposition(|&byte| byte == b'\n').map_or(TAIL_BYTES, |at| at + 1);
        if self.dropped > 0 || self.head_bytes >= MOST_HEAD_BYTES {
            self.drop_tail(older);
        } else if self.write_head(older).is_err() {
            // The disk is short of room, which the command may need more than we do.
            self.drop_head();
            self.drop_tail(older);
        }
        self.tail.drain(..older);
    }

    /// Marks the gap, if there is one, with a line that starts with `stamp`.
    pub fn finish(mut self, stamp: &str) -> Self {
        if self.dropped > 0 {
            self.tail.splice(..0, format!("{stamp}{}\n", journal::gap(self.dropped)).into_bytes());
        }
        self
    }

    fn drop_tail(&mut self, count: usize) {
        self.dropped_secrets.learn_from_output(&self.tail[..count]);
        self.dropped += count as u64;
    }

    fn drop_head(&mut self) {
        for start in (0..self.head_bytes).step_by(TAIL_BYTES) {
            // The parts overlap, so that each line is whole in one of them.
            let part = self.read_range(start..self.head_bytes.min(start + (TAIL_BYTES + LONGEST_LINE) as u64));
            self.dropped_secrets.learn_from_output(&part.unwrap_or_default());
        }
        (self.dropped, self.head) = (std::mem::take(&mut self.head_bytes), None);
    }

    /// Adds the first `count` bytes of the tail to the head.
    fn write_head(&mut self, count: usize) -> io::Result<()> {
        let head = match &mut self.head {
            Some(head) => head.get_mut(),
            None => self.head.insert(tempfile::tempfile()?.into()).get_mut(),
        };
        if system::free_bytes(head) < self.head_bytes + 2 * count as u64 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        head.write_all(&self.tail[..count])?;
        self.head_bytes += count as u64;
        Ok(())
    }
}

impl Bytes for Spool {
    fn size(&self) -> u64 {
        self.head_bytes + self.tail.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.head {
            Some(head) if offset < self.head_bytes => files::read_at(&mut *head.borrow_mut(), offset, buffer),
            _ => self.tail.read_at(offset - self.head_bytes, buffer),
        }
    }
}
