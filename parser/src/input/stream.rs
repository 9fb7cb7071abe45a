//! The text of one file, a chunk at a time.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use super::HEAD;
use super::encoding::{self, Encoding};
use super::repair::Repairs;
use super::source::{Member, Window};
use crate::Error;
use crate::model::{Notice, NoticeKind, words};

const CHUNK: usize = 1 << 20;
/// Decoders lose what they decoded in the call that fails, so they are asked for little at a time.
const DECODER_STEP: usize = 4096;

/// Once this much has come from a hundredth as much, the rest is sized up before it is read.
const SUSPICIOUS_BYTES: u64 = 16 << 20;

/// A file's content, decompressed, in UTF-8 and repaired.
pub(crate) struct Text {
    reader: Box<dyn Read>,
    compression: Option<&'static str>,
    original: bool,
    stored_bytes_read: Rc<Cell<u64>>,
    bytes: u64,
    /// Decided by the first chunk.
    encoding: Option<Encoding>,
    half_character: Vec<u8>,
    repairs: Option<Repairs>,
    raw: Vec<u8>,
    decoded: Vec<u8>,
    ended: bool,
    pub notices: Vec<Notice>,
}

/// The next stretch of a file.
pub(crate) struct Chunk<'a> {
    /// Decompressed, but otherwise as in the file.
    pub raw: &'a [u8],
    pub text: &'a [u8],
    /// The text is at the same offsets in a file that the shell has.
    pub verbatim: bool,
}

struct Counted(Window, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(|sum| sum + count as u64))
    }
}

impl Text {
    pub fn open(member: &Member) -> Result<Self, Error> {
        let stored_bytes_read = Rc::<Cell<u64>>::default();
        let (reader, compression) =
            member.unpack(Counted(member.window.clone(), stored_bytes_read.clone())).map_err(|error| {
                match (stored_bytes_read.get(), error.kind()) {
                    (0, _) => error.into(),
                    (_, io::ErrorKind::UnexpectedEof) => Error::Damaged("the compressed data is cut off".into()),
                    _ => Error::Damaged(format!("the compressed data is damaged or cut off ({error})")),
                }
            })?;
        if compression.is_none() && member.size() > crate::limits::LOG_BYTES {
            return Err(Error::too_large("a log", crate::limits::LOG_BYTES));
        }
        Ok(Self {
            reader,
            compression,
            original: member.original,
            stored_bytes_read,
            bytes: 0,
            encoding: None,
            half_character: Vec::new(),
            repairs: None,
            raw: Vec::new(),
            decoded: Vec::new(),
            ended: false,
            notices: Vec::new(),
        })
    }

    /// How much of the stored file has been read.
    pub fn progress(&self) -> u64 {
        self.stored_bytes_read.get()
    }

    /// Whether it has unpacked so well that it may be a bomb.
    pub fn is_suspicious(&self) -> bool {
        self.bytes >= SUSPICIOUS_BYTES && self.bytes / 100 > self.progress()
    }

    /// Whether `member` unpacks to over `limit` bytes. Unpacking alone is far quicker than reading rows.
    #[inline(never)]
    pub fn exceeds(member: &Member, limit: u64) -> bool {
        let Ok(mut text) = Self::open(member) else { return false };
        let mut room = vec![0; CHUNK];
        while let Ok(count @ 1..) = text.reader.read(&mut room) {
            text.bytes += count as u64;
            // At this rate it would be far over, even if the rest were packed a good deal less well.
            let projected = u128::from(text.bytes) * u128::from(member.size()) / u128::from(text.progress().max(1));
            if text.bytes > limit || text.bytes > limit / 8 && projected > u128::from(limit) * 4 {
                return true;
            }
        }
        false
    }

    pub fn next(&mut self) -> Result<Option<Chunk<'_>>, Error> {
        if self.ended {
            return Ok(None);
        }
        let first = self.bytes == 0;
        self.fill(if first { HEAD } else { CHUNK })?;
        if first {
            encoding::binary_kind(&self.raw).map_or(Ok(()), |kind| Err(Error::Binary(kind)))?;
            self.encoding = Encoding::detect(&self.raw);
        }
        if let Some(encoding) = self.encoding {
            self.decoded = encoding.transcode(&self.raw, &mut self.half_character);
            if self.ended {
                self.decoded.extend(encoding.transcode(&[], &mut self.half_character));
            }
        }
        if first {
            self.inspect_head()?;
        }
        if let Some(repairs) = &mut self.repairs {
            self.decoded = repairs.apply(if self.encoding.is_some() { &self.decoded } else { &self.raw }, self.ended);
        }
        let changed = self.encoding.is_some() || self.repairs.is_some();
        let verbatim = !changed && self.original && self.compression.is_none();
        Ok(Some(Chunk { raw: &self.raw, text: if changed { &self.decoded } else { &self.raw }, verbatim }))
    }

    #[inline(never)]
    fn inspect_head(&mut self) -> Result<(), Error> {
        let head = if self.encoding.is_some() { &self.decoded } else { &self.raw };
        if encoding::looks_binary(head) {
            return Err(Error::Binary("binary data"));
        }
        if let Some(encoding) = self.encoding {
            self.notices.push(Notice::new(NoticeKind::Decoded, format!("The text was read as {}.", encoding.name())));
        }
        let repairs = Repairs::detect(head);
        let done = repairs.describe();
        self.repairs = (!done.is_empty()).then_some(repairs);
        self.notices.extend(done.into_iter().map(|text| Notice::new(NoticeKind::Repaired, text)));
        Ok(())
    }

    fn fill(&mut self, size: usize) -> Result<(), Error> {
        self.raw.resize(size, 0);
        let step = if self.compression.is_some() { DECODER_STEP } else { size };
        let mut filled = 0;
        while filled < size && !self.ended {
            match (self.reader.read(&mut self.raw[filled..size.min(filled + step)]), self.compression) {
                (Ok(0), _) => self.ended = true,
                (Ok(count), _) => filled += count,
                (Err(error), _) if error.kind() == io::ErrorKind::Interrupted => {}
                (Err(error), None) => return Err(error.into()),
                (Err(error), Some(name)) => {
                    let why = match error.kind() {
                        io::ErrorKind::UnexpectedEof => format!("the {name} data is cut off"),
                        _ => format!("the {name} data is damaged or cut off ({error})"),
                    };
                    let read = self.bytes + filled as u64;
                    if read == 0 {
                        return Err(Error::Damaged(why));
                    }
                    let text = format!("Only {} could be read: {why}.", words::size(read));
                    self.notices.push(Notice::new(NoticeKind::Damaged, text));
                    self.ended = true;
                }
            }
        }
        self.raw.truncate(filled);
        self.bytes += filled as u64;
        Ok(())
    }
}
