//! Decodes blocks and cuts them into rows. In a long log some blocks wait, so that a second thread can cut them
//! meanwhile. The page has no threads.

use std::borrow::Cow;
use std::sync::Arc;

use crate::formats::Tree;
use crate::model::NoticeKind;
use crate::text::{Ahead, Checkpoint, Guesser, Rows, cut, decode_block};

/// A second thread starts once this many blocks in a row were UTF-8 and had one layout. Before that it is not worth it.
const STEADY_BLOCKS: usize = 6;
/// Blocks with more rows than this are not cut ahead, since the waiting ones would take too much memory.
const MOST_ROWS_AHEAD: usize = 8192;

#[derive(Default)]
pub(super) struct Cutting {
    /// The rows of the block that was cut last.
    pub rows: Rows,
    ahead: Ahead,
    /// How many blocks have been read since the last one that could not be cut ahead.
    steady_blocks: usize,
    guesser: Guesser,
}

impl Cutting {
    /// Puts `block` in the queue, unless it is to be read at once.
    pub fn lets_wait(&mut self, block: &[u8]) -> bool {
        let waits = !cfg!(target_family = "wasm") && (self.steady_blocks >= STEADY_BLOCKS || !self.ahead.is_empty());
        if waits {
            self.ahead.push(Arc::from(block));
        }
        waits
    }

    pub fn is_full(&self) -> bool {
        self.ahead.is_full()
    }

    pub fn next_waiting(&mut self) -> Option<Arc<[u8]>> {
        self.ahead.pop()
    }

    /// Has the second thread cut the waiting blocks, which start at `start`, if the log is steady.
    pub fn go_ahead_from(&mut self, start: Checkpoint) {
        if self.steady_blocks >= STEADY_BLOCKS {
            self.ahead.resume(start);
        }
    }

    /// Cuts a block, and gives the checkpoint at its end. `start` learns the block's encoding, and `is_fresh` if its
    /// layout is new.
    pub fn cut(&mut self, bytes: &[u8], start: &mut Checkpoint, is_fresh: bool, tree: &mut Tree) -> Checkpoint {
        if is_fresh {
            self.ahead.stop();
            self.steady_blocks = 0;
        }
        let mut end = self.ahead.take_rows(&mut self.rows).unwrap_or_else(|| {
            let block = decode_block(bytes, || {
                start.legacy = self.guesser.guess(bytes);
                start.legacy
            });
            if let Cow::Owned(_) = block {
                self.steady_blocks = 0;
                tree.notice(NoticeKind::Decoded, how_decoded(start));
            }
            cut(&block, start, &mut self.rows)
        });
        end.offset = start.offset + bytes.len() as u64;
        end
    }

    /// Notes that the whole of a block has been read.
    pub fn count_block(&mut self) {
        self.steady_blocks = if self.rows.len() <= MOST_ROWS_AHEAD { self.steady_blocks + 1 } else { 0 };
        if self.steady_blocks == 0 {
            self.ahead.stop();
        }
    }
}

fn how_decoded(block: &Checkpoint) -> String {
    match block.legacy {
        Some(encoding) => format!("Lines that are not UTF-8 were read as {}, which is a guess.", encoding.name()),
        None => "Some bytes are not UTF-8, and are shown as \u{fffd}.".into(),
    }
}
