//! Parts a stream of bytes into blocks of whole lines. Where a block ends depends on the bytes alone, and never on the
//! chunks in which they came.

use std::borrow::Cow;

use memchr::memchr;

use crate::text::decoding::char_boundary;

/// A block ends with the line that takes it to this many bytes.
const BLOCK: usize = 64 << 10;
/// If that line goes on past this many bytes, the block ends within it, which bounds memory.
const LONGEST_BLOCK: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Splitter {
    /// The start of a block whose end has not come yet.
    pending: Vec<u8>,
}

impl Splitter {
    /// The blocks that `chunk` completes. Only one that spans two chunks is a copy.
    pub fn push<'a>(&mut self, mut chunk: &'a [u8]) -> Vec<Cow<'a, [u8]>> {
        let mut blocks = Vec::new();
        while !self.pending.is_empty() && !chunk.is_empty() {
            let missing = BLOCK.saturating_sub(self.pending.len() + 1).min(chunk.len());
            let room = chunk.len().min(LONGEST_BLOCK + 1 - self.pending.len());
            let line_end = memchr(b'\n', &chunk[missing..room]).map(|at| missing + at + 1);
            let (taken, rest) = chunk.split_at(line_end.unwrap_or(room));
            self.pending.extend_from_slice(taken);
            chunk = rest;
            if line_end.is_some() || self.pending.len() > LONGEST_BLOCK {
                let rest = self.pending.split_off(block_length(&self.pending).unwrap_or(self.pending.len()));
                blocks.push(Cow::Owned(std::mem::replace(&mut self.pending, rest)));
            }
        }
        while let Some(block) = block_length(chunk).and_then(|length| chunk.split_off(..length)) {
            blocks.push(Cow::Borrowed(block));
        }
        self.pending.extend_from_slice(chunk);
        blocks
    }

    /// The last block, which may be empty.
    pub fn finish(self) -> Vec<u8> {
        self.pending
    }
}

/// The length of the block that `bytes` starts with, if its end is among them.
fn block_length(bytes: &[u8]) -> Option<usize> {
    let window = bytes.get(BLOCK - 1..bytes.len().min(LONGEST_BLOCK + 1))?;
    match memchr(b'\n', window) {
        Some(at) => Some(BLOCK + at),
        None if bytes.len() > LONGEST_BLOCK => Some(break_in_line(bytes)),
        None => None,
    }
}

/// A line that is too long is parted after a space if one is near, so that no escape is cut in two.
fn break_in_line(bytes: &[u8]) -> usize {
    let near = LONGEST_BLOCK - 256;
    let end = match memchr::memrchr(b' ', &bytes[near..LONGEST_BLOCK]) {
        Some(space) => near + space + 1,
        None => char_boundary(bytes, LONGEST_BLOCK),
    };
    let backslashes = bytes[near..end].iter().rev().take_while(|&&byte| byte == b'\\').count();
    end - backslashes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn blocks(text: &[u8], sizes: &[usize]) -> Vec<Vec<u8>> {
        let (mut splitter, mut blocks, mut rest) = (Splitter::default(), Vec::new(), text);
        for &size in sizes.iter().cycle() {
            let Some(chunk) = rest.split_off(..size.min(rest.len())).filter(|chunk| !chunk.is_empty()) else { break };
            blocks.extend(splitter.push(chunk).into_iter().map(Cow::into_owned));
        }
        blocks.push(splitter.finish());
        blocks
    }

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn any_chunking_gives_the_same_blocks(
            lines in prop::collection::vec(prop_oneof![0..200usize, BLOCK - 3..BLOCK + 3, LONGEST_BLOCK - 3..LONGEST_BLOCK + 3], 1..6),
            sizes in prop::collection::vec(prop_oneof![1..8usize, 1..2_000_000usize], 1..5),
        ) {
            let text: Vec<u8> = lines.iter().flat_map(|&length| [vec![b'x'; length], vec![b'\n']].concat()).collect();
            let whole = blocks(&text, &[usize::MAX]);
            prop_assert!(blocks(&text, &sizes) == whole && whole.concat() == text);
        }
    }
}
