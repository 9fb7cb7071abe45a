//! The text of a log that was decompressed or decoded, packed into `Blob`s: wasm's own memory never shrinks.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use web_sys::Blob;
use whyred_parser::internal::{Bytes, Store};

use super::store::{FileBytes, NO_ROOM, blob_of};

/// A browser that is out of room hands out `Blob`s that cannot be read. Past this many bytes, each is tried at once.
const SURELY_ROOM: u64 = 128 << 20;

#[derive(Default)]
pub struct Kept {
    parts: RefCell<Vec<Part>>,
    packed_bytes: Cell<u64>,
    /// The part that was read last: its offset and its text.
    unpacked: RefCell<(u64, Vec<u8>)>,
}

struct Part {
    start: u64,
    length: usize,
    packed: Blob,
}

impl Store for Kept {
    fn append(&self, text: &[u8]) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let mut room = vec![0; lz4_flex::block::get_maximum_output_size(text.len())];
        let size =
            lz4_flex::block::compress_into(text, &mut room).map_err(|error| io::Error::other(error.to_string()))?;
        let part =
            Part { start: self.size(), length: text.len(), packed: blob_of(&room[..size]).map_err(io::Error::other)? };
        self.packed_bytes.update(|bytes| bytes + size as u64);
        if self.packed_bytes.get() > SURELY_ROOM {
            part.read().ok_or_else(|| io::Error::other(NO_ROOM))?;
        }
        self.parts.borrow_mut().push(part);
        Ok(())
    }
}

impl Part {
    fn read(&self) -> Option<Vec<u8>> {
        let source = FileBytes::new(self.packed.clone());
        source.read_range(0..source.size()).ok()
    }

    fn unpack(&self) -> Option<Vec<u8>> {
        let mut text = vec![0; self.length];
        lz4_flex::block::decompress_into(&self.read()?, &mut text).ok()?;
        Some(text)
    }
}

impl Bytes for Kept {
    fn size(&self) -> u64 {
        self.parts.borrow().last().map_or(0, |part| part.start + part.length as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (parts, mut unpacked) = (self.parts.borrow(), self.unpacked.borrow_mut());
        let Some(part) = parts[..parts.partition_point(|part| part.start <= offset)].last() else { return Ok(0) };
        if unpacked.0 != part.start || unpacked.1.is_empty() {
            *unpacked = (part.start, part.unpack().ok_or_else(|| io::Error::other(NO_ROOM))?);
        }
        unpacked.1.get((offset - part.start) as usize..).unwrap_or_default().read(buffer)
    }
}
