//! The text of one file, a chunk at a time.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::compression::DECODER_STEP;
use super::member::{Member, Window};
use super::repair::Repairs;
use super::{HEAD, binary};
use crate::error::Error;
use crate::model::{Notice, NoticeKind, words};

const CHUNK: usize = 1 << 20;

/// A file that has unpacked to this many bytes, at over 100 to 1, is checked against the limit before more is read.
const SUSPICIOUS_BYTES: u64 = 16 << 20;

/// A file's content, decompressed and repaired. UTF-16 becomes UTF-8 here, since its line breaks are other bytes.
pub(super) struct Stream {
    reader: Box<dyn Read>,
    compression: Option<&'static str>,
    is_given: bool,
    is_repaired: bool,
    stored_bytes_read: Rc<Cell<u64>>,
    bytes: u64,
    /// The first chunk decides whether there is a decoder, and whether there are repairs.
    utf16: Option<Decoder>,
    repairs: Option<Repairs>,
    raw: Vec<u8>,
    changed: Vec<u8>,
    ended: bool,
    pub notices: Vec<Notice>,
}

struct Counted(Window, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(|sum| sum + count as u64))
    }
}

impl Stream {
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
            is_given: member.is_given,
            is_repaired: member.is_repaired,
            stored_bytes_read,
            bytes: 0,
            utf16: None,
            repairs: None,
            raw: Vec::new(),
            changed: Vec::new(),
            ended: false,
            notices: Vec::new(),
        })
    }

    /// How much of the stored file has been read.
    pub fn progress(&self) -> u64 {
        self.stored_bytes_read.get()
    }

    /// Whether the compression ratio so far is high enough for a decompression bomb.
    pub fn is_suspicious(&self) -> bool {
        self.bytes >= SUSPICIOUS_BYTES && self.bytes / 100 > self.progress()
    }

    /// Whether `member` unpacks to over `limit` bytes. Unpacking alone is far quicker than reading rows.
    pub fn exceeds(member: &Member, limit: u64) -> bool {
        let Ok(mut text) = Self::open(member) else { return false };
        let mut room = vec![0; CHUNK];
        while let Ok(count @ 1..) = text.reader.read(&mut room) {
            text.bytes += count as u64;
            // Stop early if, at the ratio so far, the whole file would be four times over the limit.
            let projected = u128::from(text.bytes) * u128::from(member.size()) / u128::from(text.progress().max(1));
            if text.bytes > limit || text.bytes > limit / 8 && projected > u128::from(limit) * 4 {
                return true;
            }
        }
        false
    }

    /// The current chunk, decompressed but otherwise as it is in the file.
    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    /// The current chunk as text.
    pub fn text(&self) -> &[u8] {
        if self.utf16.is_some() || self.repairs.is_some() { &self.changed } else { &self.raw }
    }

    /// Whether the text stands at the same offsets in a file that the shell has.
    pub fn is_verbatim(&self) -> bool {
        self.is_given && self.compression.is_none() && self.utf16.is_none() && self.repairs.is_none()
    }

    /// Reads the next chunk, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if self.ended {
            return Ok(false);
        }
        let is_first = self.bytes == 0;
        self.fill(if is_first { HEAD } else { CHUNK })?;
        if is_first {
            self.choose_decoder()?;
        }
        if let Some(decoder) = &mut self.utf16 {
            self.changed.resize(decoder.max_utf8_buffer_length(self.raw.len()).unwrap_or(0), 0);
            let (_, _, length, _) = decoder.decode_to_utf8(&self.raw, &mut self.changed, self.ended);
            self.changed.truncate(length);
        }
        if is_first {
            self.choose_repairs()?;
        }
        if let Some(repairs) = &mut self.repairs {
            self.changed = repairs.apply(if self.utf16.is_some() { &self.changed } else { &self.raw }, self.ended);
        }
        Ok(true)
    }

    fn choose_decoder(&mut self) -> Result<(), Error> {
        if let Some(kind) = binary::kind(&self.raw) {
            return Err(Error::Binary(kind));
        }
        if let Some((encoding, _)) = Encoding::for_bom(&self.raw).filter(|&(encoding, _)| encoding != UTF_8) {
            self.utf16 = Some(encoding.new_decoder_with_bom_removal());
            self.notices.push(Notice::new(NoticeKind::Decoded, "The text was read as UTF-16."));
        }
        Ok(())
    }

    fn choose_repairs(&mut self) -> Result<(), Error> {
        let head = self.text();
        if binary::looks_binary(head) {
            return Err(Error::Binary(binary::unmarked_utf16(head).unwrap_or("binary data")));
        }
        let repairs = if self.is_repaired { Repairs::default() } else { Repairs::detect(head) };
        let described = repairs.describe();
        self.repairs = (!described.is_empty()).then_some(repairs);
        self.notices.extend(described.into_iter().map(|text| Notice::new(NoticeKind::Repaired, text)));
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
