//! Text by offset: from a `File`, or from `Blob` parts where it was decompressed or decoded. Both stay outside wasm's
//! memory, which never shrinks.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;

use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DomException, FileReaderSync};
use whyred_parser::internal::Source;

/// Reading ahead keeps this many slices of this size in flight.
const SLICE: u64 = 4 << 20;
const IN_FLIGHT: usize = 3;
/// A read that has to wait fetches at least this much.
const LEAST_READ: u64 = 256 << 10;

pub struct FileSource {
    blob: Blob,
    size: u64,
    /// Slices that have arrived, by offset, oldest first.
    arrived: RefCell<VecDeque<(u64, Uint8Array)>>,
    /// The last slice that was waited for.
    last: RefCell<Option<(u64, Uint8Array)>>,
    pending: RefCell<VecDeque<(u64, Promise)>>,
}

impl FileSource {
    pub fn new(blob: Blob) -> Self {
        Self {
            size: blob.size() as u64,
            blob,
            arrived: RefCell::default(),
            last: RefCell::default(),
            pending: RefCell::default(),
        }
    }

    /// Waits until the slices up to a slice past `position` are here, and asks for the next ones.
    pub async fn read_ahead(&self, position: u64) {
        let first = position / SLICE * SLICE;
        self.arrived.borrow_mut().retain(|slice| (first..first + 2 * SLICE).contains(&slice.0));
        self.pending.borrow_mut().retain(|slice| slice.0 >= first);
        let known =
            self.pending.borrow().back().map(|slice| slice.0).or(self.arrived.borrow().back().map(|slice| slice.0));
        let wanted = known.map_or(first, |known| known + SLICE)..self.size.min(first + (IN_FLIGHT as u64 + 1) * SLICE);
        let request = |start| Some((start, slice(&self.blob, start, SLICE).ok()?.array_buffer()));
        self.pending.borrow_mut().extend(wanted.step_by(SLICE as usize).filter_map(request));
        loop {
            let due = self.pending.borrow_mut().pop_front_if(|slice| slice.0 < position + SLICE / 2);
            let Some((start, promise)) = due else { return };
            // A failure shows again, with its message, when the slice is read.
            if let Ok(buffer) = JsFuture::from(promise).await {
                self.arrived.borrow_mut().push_back((start, Uint8Array::new(&buffer)));
            }
        }
    }

    /// Drops what was read ahead.
    pub fn rest(&self) {
        self.arrived.take();
        self.pending.take();
        self.last.take();
    }
}

impl Source for FileSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset >= self.size {
            return Ok(0);
        }
        let holds = |(start, bytes): &&(u64, Uint8Array)| (*start..start + u64::from(bytes.length())).contains(&offset);
        let known = self.arrived.borrow().iter().chain(&*self.last.borrow()).find(holds).cloned();
        let (start, bytes) = match known {
            Some(known) => known,
            None => {
                let wanted = slice(&self.blob, offset, LEAST_READ.max(buffer.len() as u64));
                let read =
                    wanted.and_then(|blob| FileReaderSync::new()?.read_as_array_buffer(&blob)).map_err(read_error)?;
                self.last.borrow_mut().insert((offset, Uint8Array::new(&read))).clone()
            }
        };
        let from = (offset - start) as u32;
        let count = buffer.len().min((bytes.length() - from) as usize);
        bytes.subarray(from, from + count as u32).copy_to(&mut buffer[..count]);
        Ok(count)
    }
}

/// Bytes that are appended a chunk at a time.
#[derive(Default)]
pub struct Parts {
    parts: RefCell<Vec<(u64, Blob)>>,
    size: Cell<u64>,
}

impl Parts {
    pub fn push(&self, bytes: &[u8]) -> Result<(), String> {
        if !bytes.is_empty() {
            let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(|_| NO_ROOM)?;
            self.parts.borrow_mut().push((self.size.replace(self.size.get() + bytes.len() as u64), blob));
        }
        Ok(())
    }

    pub fn blob(&self) -> Result<Blob, String> {
        Ok(Blob::new_with_blob_sequence(&self.parts.borrow().iter().map(|part| &part.1).collect::<Array>())
            .map_err(|_| NO_ROOM)?)
    }
}

const NO_ROOM: &str = "the browser has no room left for the text";

impl Source for Parts {
    fn size(&self) -> u64 {
        self.size.get()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let parts = self.parts.borrow();
        let Some((start, blob)) = parts[..parts.partition_point(|part| part.0 <= offset)].last() else { return Ok(0) };
        FileSource::new(blob.clone()).read_at(offset - start, buffer).map_err(|_| io::Error::other(NO_ROOM))
    }
}

fn slice(blob: &Blob, start: u64, length: u64) -> Result<Blob, JsValue> {
    blob.slice_with_f64_and_f64(start as f64, (start + length) as f64)
}

fn read_error(error: JsValue) -> io::Error {
    io::Error::other(match error.dyn_ref::<DomException>().map(DomException::name).as_deref() {
        Some("NotFoundError") => "the file has been moved or deleted, or is a folder",
        _ => "the file has changed on disk since it was opened, or may not be read",
    })
}
