//! Where bytes come from. The shells supply files; the parser touches no file system.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use super::compression;
use crate::Error;

/// Bytes that can be read at any offset.
pub trait Source {
    fn size(&self) -> u64;
    /// Like [`Read::read`], from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// All of `range`.
    fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let (mut bytes, mut filled) = (vec![0; (range.end - range.start) as usize], 0);
        while filled < bytes.len() {
            match self.read_at(range.start + filled as u64, &mut bytes[filled..])? {
                0 => return Err(io::Error::other("the file has become shorter")),
                count => filled += count,
            }
        }
        Ok(bytes)
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default().read(buffer)
    }
}

/// A range of a source, as a stream. Its clones read on their own.
#[derive(Clone)]
pub(super) struct Window {
    source: Rc<dyn Source>,
    start: u64,
    length: u64,
    position: u64,
}

impl Window {
    pub fn new(source: Rc<dyn Source>) -> Self {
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

/// A file, or a file within one.
#[derive(Clone)]
pub(crate) struct Member {
    pub name: String,
    pub(super) window: Window,
    /// The window holds a raw deflate stream, as in a zip.
    pub(super) deflated: bool,
    /// What a zip says the content's CRC is.
    pub(super) crc: Option<u32>,
    /// The window is a whole file that the shell can read back.
    pub(super) original: bool,
}

impl Member {
    /// A file that the shell gave.
    pub(super) fn given(name: String, source: Rc<dyn Source>) -> Self {
        Self { name, window: Window::new(source), deflated: false, crc: None, original: true }
    }

    pub(super) fn in_memory(name: String, bytes: Vec<u8>) -> Self {
        Self { name, window: Window::new(Rc::new(bytes)), deflated: false, crc: None, original: false }
    }

    /// The file that it is, or is in.
    pub fn source(&self) -> Rc<dyn Source> {
        self.window.source.clone()
    }

    /// The stored size.
    pub fn size(&self) -> u64 {
        self.window.length()
    }

    /// The content, decompressed, and the outermost compression's name. `stored` reads the window.
    pub(super) fn unpack(&self, stored: impl Read + 'static) -> io::Result<(Box<dyn Read>, Option<&'static str>)> {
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
    pub(super) fn head(&self) -> Vec<u8> {
        let mut head = Vec::with_capacity(4096);
        // An error is reported when the member is opened.
        let _ = self.unpack(self.window.clone()).and_then(|(reader, _)| reader.take(4096).read_to_end(&mut head));
        head
    }

    /// The whole content, which is `what` in a refusal.
    pub(super) fn whole(&self, what: &str) -> Result<Vec<u8>, Error> {
        let limit = crate::limits::DOCUMENT_BYTES;
        let mut bytes = Vec::new();
        if self.size() <= limit {
            self.unpack(self.window.clone())?.0.take(limit + 1).read_to_end(&mut bytes)?;
        }
        if self.size().max(bytes.len() as u64) > limit { Err(Error::too_large(what, limit)) } else { Ok(bytes) }
    }
}
