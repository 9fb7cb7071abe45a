//! Bytes as the letters and digits of a link, in frames that can each be checked and read without those after it.

use flate2::{Compress, Compression, Crc, Decompress, FlushCompress, FlushDecompress, Status};

use super::LinkError;
use crate::limits;

/// This dictionary must never change, since every link of version 1 was deflated with it.
const DICTIONARY: &[u8] = include_bytes!("dictionary-1.txt");
const DIGITS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// Eleven digits of base 62 hold eight bytes.
const GROUP: usize = 11;

/// Each frame is its length, a CRC, and its content deflated with the dictionary and the frames before it.
pub(super) fn pack(contents: &[Vec<u8>]) -> String {
    let (mut bytes, mut dictionary) = (Vec::new(), DICTIONARY.to_vec());
    for content in contents {
        let mut deflater = Compress::new(Compression::best(), false);
        let mut deflated = Vec::with_capacity(content.len() + content.len() / 8 + 64);
        deflater.set_dictionary(&dictionary).expect("a new raw stream takes a dictionary");
        deflater.compress_vec(content, &mut deflated, FlushCompress::Finish).expect("deflate takes any bytes");
        bytes.extend(&(deflated.len() as u32).to_le_bytes()[..3]);
        bytes.extend(crc(&deflated));
        bytes.extend(deflated);
        dictionary.extend(content);
    }
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let digits = |group: &[u8; 8]| {
        let number = u64::from_be_bytes(*group);
        (0..GROUP as u32).rev().map(move |place| char::from(DIGITS[(number / 62u64.pow(place) % 62) as usize]))
    };
    bytes.as_chunks().0.iter().flat_map(digits).collect()
}

/// Reads the frames of a link, one after the other.
pub(super) struct Frames {
    bytes: Vec<u8>,
    at: usize,
    dictionary: Vec<u8>,
}

impl Frames {
    /// `digits` holds only letters and digits. What follows the last frame is ignored.
    pub fn new(digits: &[u8]) -> Self {
        let value = |digit: &u8| DIGITS.iter().position(|known| known == digit).unwrap_or(0) as u64;
        let number =
            |group: &[u8; GROUP]| group.iter().fold(0u64, |sum, digit| sum.wrapping_mul(62).wrapping_add(value(digit)));
        Self {
            bytes: digits.as_chunks().0.iter().flat_map(|group| number(group).to_be_bytes()).collect(),
            at: 0,
            dictionary: DICTIONARY.to_vec(),
        }
    }

    pub fn next(&mut self) -> Result<Vec<u8>, LinkError> {
        let Some((&[a, b, c, ref stated @ ..], rest)) = self.bytes[self.at..].split_first_chunk::<7>() else {
            return Err(LinkError::CutShort);
        };
        let length = u32::from_le_bytes([a, b, c, 0]) as usize;
        let deflated = rest.get(..length).ok_or(if length > limits::LINK_BYTES {
            LinkError::Damaged
        } else {
            LinkError::CutShort
        })?;
        if crc(deflated) != *stated {
            return Err(LinkError::Damaged);
        }
        let mut inflater = Decompress::new(false);
        let room = limits::LINK_BYTES - (self.dictionary.len() - DICTIONARY.len());
        let mut content = vec![0; room + 1];
        inflater.set_dictionary(&self.dictionary).map_err(|_| LinkError::Damaged)?;
        let status = inflater.decompress(deflated, &mut content, FlushDecompress::Finish);
        content.truncate(inflater.total_out() as usize);
        match status {
            _ if content.len() > room => return Err(LinkError::TooLarge),
            Ok(Status::StreamEnd) => {}
            _ => return Err(LinkError::Damaged),
        }
        self.at += 7 + length;
        self.dictionary.extend(&content);
        Ok(content)
    }
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dictionary_is_frozen() {
        assert_eq!(&blake3::hash(DICTIONARY).to_hex()[..16], "0509d9d402c34342");
    }

    #[test]
    fn a_payload_inflates_up_to_the_limit_and_no_further() {
        let read = |size| Frames::new(pack(&[vec![0; size]]).as_bytes()).next().map(|content| content.len());
        assert_eq!(read(limits::LINK_BYTES), Ok(limits::LINK_BYTES));
        assert_eq!(read(limits::LINK_BYTES + 1), Err(LinkError::TooLarge));
    }
}
