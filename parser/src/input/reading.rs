//! The text of a whole input, a chunk at a time: each file of each part in turn.

use std::collections::VecDeque;
use std::rc::Rc;

use super::member::Member;
use super::parts::{Input, PartKind};
use super::stream::Stream;
use crate::error::Error;
use crate::limits;
use crate::model::{Notice, NoticeKind};
use crate::text::Bytes;

pub(crate) struct Reading {
    /// The files still to read. The first of each part has the part's kind.
    queue: VecDeque<(Option<PartKind>, Member)>,
    current: Option<(Stream, Member)>,
    is_single: bool,
    ends_line: bool,
    /// The most bytes that a compressed file may unpack to, and the error to give beyond that.
    unpacked_limit: (u64, Error),
    /// Whether the current file has been checked for being a decompression bomb.
    is_sized_up: bool,
    /// The stored size of the files that have been read. `total` is that of all the files.
    done: u64,
    total: u64,
    /// How many bytes have been read, after decompression.
    pub bytes: u64,
    pub notices: Vec<Notice>,
}

pub(crate) enum Event<'a> {
    PartBegins(PartKind),
    Text {
        /// The bytes as they are in the file, after decompression.
        raw: &'a [u8],
        text: &'a [u8],
        /// The file that the shell gave, if the whole text equals it byte for byte.
        verbatim: Option<Rc<dyn Bytes>>,
    },
}

impl Reading {
    pub fn new(input: Input, unpacked_limit: Option<(u64, Error)>) -> Result<Self, Error> {
        let mut queue = VecDeque::new();
        for part in input.parts? {
            let mut kind = Some(part.kind);
            queue.extend(part.members.into_iter().map(|member| (kind.take(), member)));
        }
        Ok(Self {
            is_single: queue.len() == 1,
            total: queue.iter().map(|(_, member)| member.size()).sum(),
            queue,
            current: None,
            ends_line: true,
            unpacked_limit: unpacked_limit.unwrap_or((limits::LOG_BYTES, Error::too_large("a log", limits::LOG_BYTES))),
            is_sized_up: false,
            done: 0,
            bytes: 0,
            notices: input.notices,
        })
    }

    /// How many stored bytes have been read, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.done + self.current.as_ref().map_or(0, |(stream, _)| stream.progress()), self.total)
    }

    pub fn next(&mut self) -> Result<Option<Event<'_>>, Error> {
        while !self.advance()? {
            if self.queue.is_empty() {
                return Ok(None);
            }
            if !std::mem::replace(&mut self.ends_line, true) {
                return Ok(Some(Event::Text { raw: b"", text: b"\n", verbatim: None }));
            }
            if let Some(kind) = self.open_next()? {
                return Ok(Some(Event::PartBegins(kind)));
            }
        }
        let Some((stream, member)) = &self.current else { return Ok(None) };
        let (raw, text) = (stream.raw(), stream.text());
        let verbatim = (self.is_single && stream.is_verbatim()).then(|| member.source());
        self.bytes += raw.len() as u64;
        if self.bytes > limits::LOG_BYTES {
            return Err(Error::too_large("a log", limits::LOG_BYTES));
        }
        if verbatim.is_none() && self.bytes > self.unpacked_limit.0 {
            return Err(self.unpacked_limit.1.clone());
        }
        self.ends_line = text.last().map_or(self.ends_line, |&byte| byte == b'\n');
        Ok(Some(Event::Text { raw, text, verbatim }))
    }

    /// Reads the next chunk of the current file, and says whether there was one.
    fn advance(&mut self) -> Result<bool, Error> {
        let Some((stream, member)) = &mut self.current else { return Ok(false) };
        if !self.is_sized_up && stream.is_suspicious() {
            self.is_sized_up = true;
            if Stream::exceeds(member, self.unpacked_limit.0) {
                return Err(self.unpacked_limit.1.clone());
            }
        }
        let result = stream.advance();
        if result == Ok(true) {
            return Ok(true);
        }
        let name = member.name.clone();
        self.notices.append(&mut stream.notices);
        self.done += member.size();
        self.current = None;
        result.or_else(|error| self.leave_out(&name, error).map(|()| false))
    }

    /// Opens the next file, and gives the kind of the part that it begins.
    fn open_next(&mut self) -> Result<Option<PartKind>, Error> {
        let Some((kind, member)) = self.queue.pop_front() else { return Ok(None) };
        match Stream::open(&member) {
            Ok(stream) => (self.current, self.is_sized_up) = (Some((stream, member)), false),
            Err(error) => self.leave_out(&member.name, error)?,
        }
        Ok(kind)
    }

    /// Skips a file that cannot be read, with a notice. If it is the only file, the error is returned instead.
    fn leave_out(&mut self, name: &str, error: Error) -> Result<(), Error> {
        if self.is_single {
            return Err(error);
        }
        self.notices.push(Notice::new(NoticeKind::Skipped, format!("{name} was left out: {error}.")));
        Ok(())
    }
}
