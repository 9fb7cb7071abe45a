//! The log or the comparison that this worker has open.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use whyred_parser::internal::{Contrast, Log, LogText};

use super::pace;

#[derive(Default)]
pub struct Document {
    /// The rows so far. They can be shown and searched while the rest is read.
    text: RefCell<Rc<LogText>>,
    /// This is set once all is read.
    pub log: RefCell<Option<Rc<Log>>>,
    pub contrast: RefCell<Option<Rc<Contrast>>>,
    /// The log has its hash, or will never get one.
    pub is_settled: Cell<bool>,
}

impl Document {
    pub fn text(&self) -> Rc<LogText> {
        self.text.borrow().clone()
    }

    pub fn set_text(&self, text: &Rc<LogText>) {
        self.text.replace(text.clone());
    }

    /// The log, once nothing about it will change any more.
    pub async fn settled_log(&self) -> Result<Rc<Log>, String> {
        while !self.is_settled.get() {
            pace::sleep().await;
        }
        self.log.borrow().clone().ok_or("no log is open".into())
    }
}
