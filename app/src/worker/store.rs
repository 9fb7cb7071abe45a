//! Reads `File`s by offset, and makes `Blob`s.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;

use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DomException, FileReaderSync};
use whyred_parser::internal::Bytes;

/// Reading ahead takes slices of this size, and has them ready this far past the position.
const SLICE: u32 = 512 << 10;
const AHEAD: u64 = 5 << 18;
/// A read that has to wait fetches at least this much.
const LEAST_READ: u64 = 256 << 10;

/// Bytes of a file, and their offset.
type Slice = (u64, Uint8Array);

pub struct FileBytes {
    blob: Blob,
    size: u64,
    /// Slices that have been read ahead, by offset.
    arrived: RefCell<VecDeque<Slice>>,
    /// The last slice that was waited for.
    last: RefCell<Option<Slice>>,
    /// The stream that reads ahead, and its position.
    stream: RefCell<Option<(Reader, u64)>>,
    /// A job is waiting for the stream.
    is_waiting: Cell<bool>,
    /// These buffers are filled again. New ones would pile up by the hundred megabytes until the collector comes.
    spare: RefCell<Vec<Uint8Array>>,
}

#[wasm_bindgen]
extern "C" {
    /// A `ReadableStreamBYOBReader`, which fills the buffers that it is given.
    #[wasm_bindgen(js_name = ReadableStreamBYOBReader)]
    type Reader;
    #[wasm_bindgen(constructor, catch, js_class = ReadableStreamBYOBReader)]
    fn new(stream: &JsValue) -> Result<Reader, JsValue>;
    #[wasm_bindgen(method)]
    fn read(this: &Reader, into: &Uint8Array) -> Promise;
    #[wasm_bindgen(method)]
    fn cancel(this: &Reader) -> Promise;
}

impl FileBytes {
    pub fn new(blob: Blob) -> Self {
        let (arrived, last, stream, is_waiting, spare) = Default::default();
        Self { size: blob.size() as u64, blob, arrived, last, stream, is_waiting, spare }
    }

    /// Waits until what lies just past `position` is here. Meanwhile the browser reads further on another thread.
    /// Where that fails, or the browser cannot do it, the bytes are read when they are asked for.
    /// The same goes for a second job that asks while the first is still waiting.
    pub async fn read_ahead(&self, position: u64) {
        if !self.is_waiting.replace(true) {
            self.fetch_past(position).await;
            self.is_waiting.set(false);
        }
    }

    async fn fetch_past(&self, position: u64) -> Option<()> {
        let is_behind = |slice: &mut Slice| slice.0 + u64::from(slice.1.length()) <= position;
        while let Some((_, used)) = self.arrived.borrow_mut().pop_front_if(is_behind) {
            self.spare.borrow_mut().push(Uint8Array::new(&used.buffer()));
        }
        let start = self.arrived.borrow().front().map(|slice| slice.0);
        if !self.stream.borrow().as_ref().is_some_and(|&(_, next)| (start.unwrap_or(next)..=next).contains(&position)) {
            self.rest();
            let reader = Reader::new(&slice(&self.blob, position, self.size).ok()?.stream()).ok()?;
            self.stream.replace(Some((reader, position)));
        }
        let (reader, mut next) = self.stream.take()?;
        while next < self.size.min(position + AHEAD) {
            let buffer = self.spare.borrow_mut().pop().unwrap_or_else(|| Uint8Array::new_with_length(SLICE));
            let result: Object = JsFuture::from(reader.read(&buffer)).await.ok()?.into();
            let bytes: Uint8Array = Reflect::get(&result, &"value".into()).ok()?.dyn_into().ok()?;
            let length = Some(u64::from(bytes.length())).filter(|&length| length > 0)?;
            self.arrived.borrow_mut().push_back((next, bytes));
            next += length;
        }
        self.stream.replace(Some((reader, next)));
        Some(())
    }

    /// Drops what was read.
    pub fn rest(&self) {
        self.arrived.take();
        self.last.take();
        self.spare.take();
        if let Some((reader, _)) = self.stream.take() {
            // It is refused if the stream has failed, which nobody needs to hear.
            wasm_bindgen_futures::spawn_local(async move { drop(JsFuture::from(reader.cancel()).await) });
        }
    }
}

impl Bytes for FileBytes {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset >= self.size {
            return Ok(0);
        }
        let holds = |(start, bytes): &&Slice| (*start..start + u64::from(bytes.length())).contains(&offset);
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

/// A file in the making.
#[derive(Default)]
pub struct Parts(Vec<Blob>);

impl Parts {
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        if !bytes.is_empty() {
            self.0.push(blob_of(bytes)?);
        }
        Ok(())
    }

    pub fn blob(&self) -> Result<Blob, String> {
        Ok(Blob::new_with_blob_sequence(&self.0.iter().collect::<Array>()).map_err(|_| NO_ROOM)?)
    }
}

pub const NO_ROOM: &str = "the browser has no room left for the text";

pub fn blob_of(bytes: &[u8]) -> Result<Blob, String> {
    Ok(Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(|_| NO_ROOM)?)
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
