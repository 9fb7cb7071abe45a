//! The log or the comparison that this worker has open.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;
use std::rc::Rc;

use whyred_parser::internal::{Contrast, Log, LogText, Query, RowIndex, ShownRow, View};

use super::pace;
use super::store::FileSource;

#[derive(Default)]
pub struct Document {
    /// The rows so far. They can be shown and searched while the rest is read.
    text: RefCell<Rc<LogText>>,
    /// The log, once all of it has been read.
    pub log: RefCell<Option<Rc<Log>>>,
    pub contrast: RefCell<Option<Rc<Contrast>>>,
    /// The file that the text is read from, if the text is that file byte for byte. It is set once all is read.
    pub file: RefCell<Option<Rc<FileSource>>>,
    /// The log has its hash, or will never get one.
    pub is_settled: Cell<bool>,
    /// The number of searches and filters that are under way.
    pub scans: Cell<u32>,
}

impl Document {
    pub fn text(&self) -> Rc<LogText> {
        self.text.borrow().clone()
    }

    pub fn set_text(&self, text: &Rc<LogText>) {
        self.text.replace(text.clone());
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

    /// Work that nobody waits for calls this between its pieces, so that a search has the worker to itself.
    pub async fn wait_for_scans(&self) {
        while self.scans.get() > 0 {
            pace::sleep().await;
        }
    }

    /// The log, once nothing about it will change any more.
    pub async fn settled_log(&self) -> Result<Rc<Log>, String> {
        while !self.is_settled.get() {
            pace::sleep().await;
        }
        self.log.borrow().clone().ok_or("no log is open".into())
    }
}
