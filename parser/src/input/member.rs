//! A file, or a file within one.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use super::compression::{self, DECODER_STEP};
use crate::error::Error;
use crate::text::Bytes;

/// A range of a source, as a stream. Each clone has its own read position.
#[derive(Clone)]
pub(super) struct Window {
    source: Rc<dyn Bytes>,
    start: u64,
    length: u64,
    position: u64,
}

impl Window {
    pub fn new(source: Rc<dyn Bytes>) -> Self {
        Self { start: 0, length: source.size(), position: 0, source }
    }

    pub fn slice(&self, start: u64, length: u64) -> Self {
        let start = start.min(self.length);
        Self {
            source: self.source.clone(),
            start: self.start + start,
            length: length.min(self.length - start),
            position: 0,
        }
    }

    pub fn length(&self) -> u64 {
        self.length
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let count = self.source.read_at(self.start + self.position, &mut buffer[..wanted])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Window {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(delta) => self.length.checked_add_signed(delta),
            SeekFrom::Current(delta) => self.position.checked_add_signed(delta),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[derive(Clone)]
pub(super) struct Member {
    pub name: String,
    pub window: Window,
    /// The window holds a raw deflate stream, as in a zip.
    pub deflated: bool,
    /// What a zip says the content's CRC is.
    pub crc: Option<u32>,
    /// The window is a whole file that the shell can read back.
    pub is_given: bool,
    /// Whether this is text taken out of a mail, a page or an API's reply. It must not be opened as one of those again.
    pub is_text: bool,
    /// Whether the text has been through the repairs already.
    pub is_repaired: bool,
}

impl Member {
    /// [`Self::head`] gives this many bytes at most.
    pub const HEAD_BYTES: usize = 4096;

    pub fn of(name: String, window: Window) -> Self {
        Self { name, window, deflated: false, crc: None, is_given: false, is_text: false, is_repaired: false }
    }

    /// A file that the shell gave.
    pub fn given(name: String, source: Rc<dyn Bytes>) -> Self {
        Self { is_given: true, ..Self::of(name, Window::new(source)) }
    }

    pub fn in_memory(name: String, bytes: Vec<u8>) -> Self {
        Self::of(name, Window::new(Rc::new(bytes)))
    }

    /// Text that has been decoded from an envelope.
    pub fn text(name: String, bytes: Vec<u8>) -> Self {
        Self { is_text: true, ..Self::in_memory(name, bytes) }
    }

    /// The source that holds this member: the file itself, or its container.
    pub fn source(&self) -> Rc<dyn Bytes> {
        self.window.source.clone()
    }

    /// The stored size.
    pub fn size(&self) -> u64 {
        self.window.length()
    }

    /// Gives a reader of the decompressed content, and the name of the outermost compression. `stored` reads the
    /// window.
    pub fn unpack(&self, stored: impl Read + 'static) -> io::Result<(Box<dyn Read>, Option<&'static str>)> {
        let mut reader: Box<dyn Read> = Box::new(stored);
        if self.deflated {
            reader = Box::new(flate2::bufread::DeflateDecoder::new(BufReader::with_capacity(1 << 16, reader)));
        }
        if let Some(crc) = self.crc {
            reader = compression::checked(reader, crc);
        }
        let (reader, name) = compression::unpack(reader)?;
        Ok((reader, (self.deflated || self.crc.is_some()).then_some("zip").or(name)))
    }

    /// The content's first bytes, as far as they can be read.
    pub fn head(&self) -> Vec<u8> {
        let mut head = Vec::with_capacity(Self::HEAD_BYTES);
        // An error is reported when the member is opened.
        let _ = self
            .unpack(self.window.clone())
            .and_then(|(reader, _)| reader.take(Self::HEAD_BYTES as u64).read_to_end(&mut head));
        head
    }

    /// Reads the whole content. `what` names it in the error if it is too large.
    pub fn whole(&self, what: &str) -> Result<Vec<u8>, Error> {
        match self.salvage(what)? {
            (bytes, None) => Ok(bytes),
            (_, Some(damage)) => Err(damage.into()),
        }
    }

    /// Reads as much of the content as can be had, and gives the error that ended that, if one did.
    pub fn salvage(&self, what: &str) -> Result<(Vec<u8>, Option<io::Error>), Error> {
        let limit = crate::limits::DOCUMENT_BYTES;
        if self.size() > limit {
            return Err(Error::too_large(what, limit));
        }
        let (mut reader, compression) = self.unpack(self.window.clone())?;
        let (mut bytes, mut piece) = (Vec::new(), vec![0; if compression.is_some() { DECODER_STEP } else { 1 << 20 }]);
        while bytes.len() as u64 <= limit {
            match reader.read(&mut piece) {
                Ok(0) => return Ok((bytes, None)),
                Ok(count) => bytes.extend_from_slice(&piece[..count]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Ok((bytes, Some(error))),
            }
        }
        Err(Error::too_large(what, limit))
    }
}
