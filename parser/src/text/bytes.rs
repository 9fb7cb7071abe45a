//! Where bytes come from. The shells supply files, since the parser touches no file system.

use std::io::{self, Read};
use std::ops::Range;

/// Bytes that can be read at any offset: a file, a packed copy of a text, or a stream that is unpacked once more.
pub trait Bytes {
    fn size(&self) -> u64;

    /// Reads like [`Read::read`], from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Reads all of `range`.
    fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.read_exactly(range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills all of `buffer`, from `offset`.
    fn read_exactly(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read_at(offset + filled as u64, &mut buffer[filled..])? {
                0 => return Err(io::Error::other("the file has become shorter")),
                count => filled += count,
            }
        }
        Ok(())
    }
}

impl Bytes for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default().read(buffer)
    }
}
