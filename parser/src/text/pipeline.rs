//! Cuts and scans rows on a thread of its own, a few chunks ahead of their reader.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use super::batch::Batch;
use super::{Cutter, Row, Scanner};

/// Some stretches of a log are more work to cut, and others to read; so many chunks between the two even that out.
const AHEAD: usize = 32;
/// A chunk of blank lines takes up to seventy times its size as rows.
const PIECE: usize = 128 << 10;

/// A chunk, and its rows. Both are passed back and forth, to be filled again.
type Parcel = (Vec<u8>, Batch);

pub(crate) struct Pipeline {
    chunks: Sender<Parcel>,
    rows: Receiver<Parcel>,
    under_way: usize,
    thread: JoinHandle<Cutter>,
}

impl Pipeline {
    /// With `prints`, it takes each row's fingerprint too.
    pub fn start(mut cutter: Cutter, scanner: Arc<Scanner>, prints: bool) -> io::Result<Self> {
        let ((chunks, uncut), (cut, rows)) = (channel::<Parcel>(), channel());
        let work = move || {
            for (chunk, mut batch) in uncut {
                cutter.push(&chunk, &mut |row: Row| {
                    batch.push(&row, &scanner, prints);
                    None
                });
                // Nobody listens once the reading has been given up.
                let _ = cut.send((chunk, batch));
            }
            cutter
        };
        Ok(Self { chunks, rows, under_way: 0, thread: thread::Builder::new().spawn(work)? })
    }

    /// Takes `text`, and gives `read` the rows of an earlier chunk.
    pub fn push(&mut self, text: &[u8], mut read: impl FnMut(Row)) {
        for piece in text.chunks(PIECE) {
            let mut parcel = Parcel::default();
            if self.under_way < AHEAD {
                self.under_way += 1;
            } else if let Ok(done) = self.rows.recv() {
                parcel = done;
                parcel.1.drain(&mut read);
            }
            piece.clone_into(&mut parcel.0);
            let _ = self.chunks.send(parcel);
        }
    }

    /// Gives `read` the remaining rows, and gives the cutter back.
    pub fn finish(self, mut read: impl FnMut(Row)) -> Cutter {
        drop(self.chunks);
        self.rows.iter().for_each(|(_, mut batch)| batch.drain(&mut read));
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
