//! Cuts blocks into rows on a second thread, while the readers work on earlier blocks and the next chunk is fetched.
//!
//! The thread assumes that each block is UTF-8, and that it goes on in the layout of the one before. Where either turns
//! out to be wrong, the first pass cuts that block itself, and a new thread starts after it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::Rows;
use super::cutter::{Checkpoint, cut};

/// The thread has this many blocks to work on, which is enough to keep it busy while a chunk is fetched.
const WAITING_BLOCKS: usize = 12;

/// A queue of blocks that have arrived, and that the readers have not seen yet.
#[derive(Default)]
pub(crate) struct Ahead {
    waiting: VecDeque<Arc<[u8]>>,
    thread: Option<Channels>,
    /// The readers are done with these buffers, so the thread can fill them again.
    spare: Vec<Rows>,
}

/// The two ends of the thread. It stops when they are dropped.
struct Channels {
    blocks: Sender<(Arc<[u8]>, Rows)>,
    rows: Receiver<(Rows, Checkpoint)>,
}

impl Ahead {
    pub fn push(&mut self, block: Arc<[u8]>) {
        if let Some(thread) = &self.thread {
            // A thread that has stopped is noticed when its rows are asked for.
            _ = thread.blocks.send((block.clone(), self.spare.pop().unwrap_or_default()));
        }
        self.waiting.push_back(block);
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() > WAITING_BLOCKS
    }

    pub fn pop(&mut self) -> Option<Arc<[u8]>> {
        self.waiting.pop_front()
    }

    /// Gives `rows` those of the block that was popped last, if the thread has cut it, and returns the block's end.
    pub fn take_rows(&mut self, rows: &mut Rows) -> Option<Checkpoint> {
        let Ok((cut_rows, end)) = self.thread.as_ref()?.rows.recv() else {
            self.stop();
            return None;
        };
        self.spare.push(std::mem::replace(rows, cut_rows));
        Some(end)
    }

    /// Starts a thread, unless one is running. The first waiting block begins at `start`.
    pub fn resume(&mut self, mut start: Checkpoint) {
        if self.thread.is_some() || self.waiting.is_empty() {
            return;
        }
        let (blocks, to_cut) = mpsc::channel::<(Arc<[u8]>, Rows)>();
        let (finished, rows) = mpsc::channel();
        let cut_all = move || {
            for (bytes, mut rows) in to_cut {
                let Ok(block) = simdutf8::basic::from_utf8(&bytes) else { return };
                start = cut(block, &start, &mut rows);
                if finished.send((rows, start.clone())).is_err() {
                    return;
                }
            }
        };
        if thread::Builder::new().spawn(cut_all).is_ok() {
            self.thread = Some(Channels { blocks, rows });
            for block in std::mem::take(&mut self.waiting) {
                self.push(block);
            }
        }
    }

    /// Drops what has been cut ahead, which is of no use once the layout has changed.
    pub fn stop(&mut self) {
        self.thread = None;
    }
}
