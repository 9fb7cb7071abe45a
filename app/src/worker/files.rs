//! The files that came with a request.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Blob, File};
use whyred_parser::internal::{Bytes, LogText, NamedFile};

use super::store::FileBytes;

/// Each file with its name, which in a folder is its path.
#[derive(Clone, Default)]
pub struct Files(pub Vec<(String, Rc<FileBytes>)>);

impl Files {
    pub fn new(blobs: &[Blob]) -> Self {
        let name = |blob: &Blob| blob.dyn_ref::<File>().map(File::name).unwrap_or_default();
        Self(blobs.iter().map(|blob| (name(blob), Rc::new(FileBytes::new(blob.clone())))).collect())
    }

    pub fn sources(&self) -> Vec<NamedFile> {
        self.0.iter().map(|(name, file)| (name.clone(), file.clone() as Rc<dyn Bytes>)).collect()
    }

    /// The file that `text` is, byte for byte.
    pub fn behind(&self, text: &LogText) -> Option<Rc<FileBytes>> {
        let source = text.source();
        let is_source = |file: &&Rc<FileBytes>| std::ptr::addr_eq(Rc::as_ptr(file), Rc::as_ptr(&source));
        self.0.iter().map(|(_, file)| file).find(is_source).cloned()
    }

    /// Drops what has been read of them.
    pub fn rest(&self) {
        for (_, file) in &self.0 {
            file.rest();
        }
    }
}

/// One of the library's errors as a sentence. It starts with "cannot", or else with the name of a file.
pub fn complaint(phrase: String) -> String {
    phrase.strip_prefix("cannot ").map_or(format!("Cannot open {phrase}."), |rest| format!("Cannot {rest}."))
}
