//! Text that was unpacked or repaired has no file to be read from again, so it is either stored or unpacked once more.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use super::{Event, Input, Reading};
use crate::text::Bytes;

/// The start of a text is kept in memory up to this size, which is all of most logs.
const KEPT_BYTES: usize = 32 << 20;
/// How many bytes before the last read are kept, since readers step back a little.
const LOOK_BACK: u64 = 4 << 20;

/// Takes a text as it is first read, and gives any part of it back.
pub trait Store: Bytes {
    fn append(&self, text: &[u8]) -> io::Result<()>;
}

/// A store that holds little, since it unpacks the input again from its start. Reading forwards is cheap.
pub(crate) struct Replay {
    input: Input,
    start: RefCell<Vec<u8>>,
    size: Cell<u64>,
    cursor: RefCell<Option<Cursor>>,
}

struct Cursor {
    reading: Reading,
    /// The text that was unpacked last, and its offset.
    window: Vec<u8>,
    offset: u64,
}

impl Replay {
    pub fn new(input: Input) -> Self {
        Self { input, start: RefCell::default(), size: Cell::new(0), cursor: RefCell::default() }
    }
}

impl Store for Replay {
    fn append(&self, text: &[u8]) -> io::Result<()> {
        let mut start = self.start.borrow_mut();
        let room = KEPT_BYTES - start.len();
        start.extend_from_slice(&text[..text.len().min(room)]);
        self.size.update(|size| size + text.len() as u64);
        Ok(())
    }
}

impl Bytes for Replay {
    fn size(&self) -> u64 {
        self.size.get()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset < KEPT_BYTES as u64 {
            return self.start.borrow().read_at(offset, buffer);
        }
        let mut cursor = self.cursor.borrow_mut();
        let cursor = match &mut *cursor {
            Some(cursor) if cursor.offset <= offset => cursor,
            other => {
                let reading = Reading::new(self.input.clone(), None).map_err(io::Error::other)?;
                other.insert(Cursor { reading, window: Vec::new(), offset: 0 })
            }
        };
        while cursor.offset + cursor.window.len() as u64 <= offset {
            let stale = offset.saturating_sub(LOOK_BACK).saturating_sub(cursor.offset).min(cursor.window.len() as u64);
            cursor.window.drain(..stale as usize);
            cursor.offset += stale;
            match cursor.reading.next().map_err(io::Error::other)? {
                Some(Event::Text { text, .. }) => cursor.window.extend_from_slice(text),
                Some(Event::PartBegins(_)) => {}
                None => return Ok(0),
            }
        }
        (&cursor.window[(offset - cursor.offset) as usize..]).read(buffer)
    }
}
