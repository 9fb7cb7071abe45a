//! The log or the comparison that this worker has open.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;
use std::rc::Rc;

use event_listener::Event;
use whyred_parser::internal::{Comparison, Log, LogText, Query, RowIndex, ShownRow, View};

use super::store::FileBytes;

#[derive(Default)]
pub struct Document {
    /// The rows so far. They can be shown and searched while the rest is read.
    text: RefCell<Rc<LogText>>,
    /// The log, once all of it has been read.
    pub log: RefCell<Option<Rc<Log>>>,
    pub comparison: RefCell<Option<Rc<Comparison>>>,
    /// The file that the text is read from, if the text is that file byte for byte. It is set once all is read.
    pub file: RefCell<Option<Rc<FileBytes>>>,
    /// The log has its hash, or will never get one.
    is_settled: Cell<bool>,
    /// The number of searches and filters that are under way.
    scans: Cell<u32>,
    /// This is told when either of those two has changed, and when the text has grown.
    changed: Event,
}

pub struct Scan<'a>(&'a Document);

impl Drop for Scan<'_> {
    fn drop(&mut self) {
        self.0.scans.update(|scans| scans - 1);
        self.0.changed.notify(usize::MAX);
    }
}

impl Document {
    pub fn text(&self) -> Rc<LogText> {
        self.text.borrow().clone()
    }

    pub fn set_text(&self, text: &Rc<LogText>) {
        self.text.replace(text.clone());
        self.changed.notify(usize::MAX);
    }

    pub fn show(&self, ranges: &[Range<u64>], query: Option<&Query>, view: View) -> io::Result<Vec<ShownRow>> {
        let ranges: Vec<_> = ranges.iter().map(|rows| RowIndex(rows.start)..RowIndex(rows.end)).collect();
        let mut rows = self.text().show(&ranges, query, view)?;
        if let Some(log) = self.log.borrow().as_ref().filter(|_| view == View::Drawn) {
            for row in &mut rows {
                log.set_apart(row);
            }
        }
        Ok(rows)
    }

    /// Has the browser fetch the text from `row` on, and keep reading past it while the worker is busy.
    pub async fn read_ahead(&self, row: RowIndex) {
        let file = self.file.borrow().clone();
        if let Some(file) = file {
            file.read_ahead(self.text().offset_before(row).0).await;
        }
    }

    pub fn log(&self) -> Result<Rc<Log>, String> {
        self.log.borrow().clone().ok_or("no log is open".into())
    }

    pub fn settle(&self) {
        self.is_settled.set(true);
        self.changed.notify(usize::MAX);
    }

    /// The log, once nothing about it will change any more.
    pub async fn settled_log(&self) -> Result<Rc<Log>, String> {
        self.wait_until(|| self.is_settled.get()).await;
        self.log()
    }

    /// A search or a filter has the worker to itself until it drops this.
    pub fn begin_scan(&self) -> Scan<'_> {
        self.scans.update(|scans| scans + 1);
        Scan(self)
    }

    /// Work that nobody waits for calls this between its pieces.
    pub async fn wait_for_scans(&self) {
        self.wait_until(|| self.scans.get() == 0).await;
    }

    /// Waits until `row` has been read. It gives false if the log ends before that.
    pub async fn wait_for_row(&self, row: RowIndex) -> bool {
        let is_read = || row.0 < self.text().rows();
        self.wait_until(|| is_read() || self.log.borrow().is_some() || self.is_settled.get()).await;
        is_read()
    }

    async fn wait_until(&self, holds: impl Fn() -> bool) {
        while !holds() {
            self.changed.listen().await;
        }
    }
}
