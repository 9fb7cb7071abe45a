//! Cuts blocks into rows on a second thread, ahead of the readers. That takes a quarter off the first pass.
//!
//! The thread assumes that each block is UTF-8, and that it goes on in the layout of the one before. Where either turns
//! out to be wrong, the first pass cuts the rest of the chunk itself.

use std::borrow::Cow;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, Scope};

use super::{Checkpoint, Rows, cut};

/// Fewer blocks are not worth a thread.
const LEAST_BLOCKS: usize = 4;

/// The rows of the next blocks, each with the checkpoint at its end.
#[derive(Default)]
pub(crate) struct Ahead(Option<Receiver<(Rows, Checkpoint)>>);

impl Ahead {
    /// Starts on `blocks`, the first of which begins at `start`. In the page there are no threads, so it cuts nothing.
    pub fn start<'a>(scope: &'a Scope<'a, '_>, blocks: &'a [Cow<[u8]>], mut start: Checkpoint) -> Self {
        if cfg!(target_family = "wasm") || blocks.len() < LEAST_BLOCKS {
            return Self::default();
        }
        let (sender, receiver) = mpsc::channel();
        let cut_all = move || {
            for block in blocks.iter().map_while(|bytes| simdutf8::basic::from_utf8(bytes).ok()) {
                let mut rows = Rows::default();
                start = cut(block, &start, &mut rows);
                if sender.send((rows, start.clone())).is_err() {
                    return;
                }
            }
        };
        Self(thread::Builder::new().spawn_scoped(scope, cut_all).ok().map(|_| receiver))
    }

    pub fn next(&mut self) -> Option<(Rows, Checkpoint)> {
        self.0.as_ref()?.recv().ok()
    }

    /// The layout has changed, so what was cut ahead is of no use.
    pub fn give_up(&mut self) {
        self.0 = None;
    }
}
