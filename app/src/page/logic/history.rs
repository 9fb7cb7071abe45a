//! What the page shows, and how that follows the browser's history. Nothing here touches the browser: an [`Event`] goes
//! in, and the [`Effect`]s that come out say what to do.
//!
//! Each entry of the history names its document. Only the document that is shown, the list that it came from and the one
//! that is being read are open. Any other is read again from its files when Back or Forward returns to it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// An id names one document for as long as the tab lives, across reloads too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shown {
    #[default]
    Nothing,
    Log(DocumentId),
    Digest(DocumentId),
    List(DocumentId),
    Comparison(DocumentId),
}

/// One entry of the browser's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The entry's position in the history, counted from the entry at which the page was first opened.
    pub index: u32,
    pub document: Option<DocumentId>,
    /// The list that the document was opened from, and the index of that list's entry.
    pub list: Option<(DocumentId, u32)>,
}

/// Why a document is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The user has opened the document, so it gets a new entry.
    Given,
    /// The user has chosen the document from a list, or has stepped to it from its neighbour in that list.
    Listed,
    /// The address names the document, so it takes the current entry.
    Addressed,
    /// The document replaces the one that is shown, as when the same log is read under other rules.
    Replacing,
    /// Back, Forward or a reload has arrived at an entry that names the document.
    Returning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Began(DocumentId, Reason),
    /// The document that was being read is ready to be shown.
    Ready(Shown),
    /// The reading has failed or was canceled.
    GaveUp,
    /// The reader goes elsewhere in the document, in a way that Back undoes.
    Moved,
    Closed,
    /// The browser has gone to this entry, by Back, Forward or a reload.
    Arrived(Entry),
    /// The user has typed an address, for which the browser has made an entry.
    Typed,
    /// The rules have changed, so the list behind the document is out of date.
    ListOutdated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Remember the reader's place in the entry with this index.
    Leave(u32),
    Push(Entry),
    Replace(Entry),
    /// Read the document from its files. [`Event::Ready`] or [`Event::GaveUp`] follows.
    Read(DocumentId),
    /// Go to the place that is remembered for the current entry.
    Resume,
    /// End the document's worker.
    Close(DocumentId),
    /// No entry names the document any more, so its files can go.
    Forget(DocumentId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub shown: Shown,
    pub loading: Option<(DocumentId, Reason)>,
    pub entry: Entry,
    /// The list that stays open behind the document that is shown.
    list: Option<DocumentId>,
    /// The document of each entry that has been visited since the page was loaded, by the entry's index.
    named: BTreeMap<u32, DocumentId>,
}

impl Shown {
    pub fn document(self) -> Option<DocumentId> {
        match self {
            Self::Nothing => None,
            Self::Log(id) | Self::Digest(id) | Self::List(id) | Self::Comparison(id) => Some(id),
        }
    }
}

impl History {
    pub fn apply(&mut self, event: Event) -> Vec<Effect> {
        let (was_open, was_known) = (self.open(), self.known());
        let mut effects = match event {
            Event::Began(id, reason) => {
                self.loading = Some((id, reason));
                vec![Effect::Read(id)]
            }
            Event::Ready(shown) => self.show(shown),
            Event::GaveUp => {
                self.loading = None;
                Vec::new()
            }
            Event::Moved => self.push(self.entry.document, self.entry.list),
            Event::Closed => self.close(),
            Event::Arrived(entry) => self.arrive(entry),
            Event::Typed => {
                let left = self.entry.index;
                self.entry.index += 1;
                self.named.split_off(&self.entry.index);
                vec![Effect::Leave(left), Effect::Replace(self.entry)]
            }
            Event::ListOutdated => {
                self.list = None;
                Vec::new()
            }
        };
        match self.entry.document {
            Some(id) => self.named.insert(self.entry.index, id),
            None => self.named.remove(&self.entry.index),
        };
        effects.extend(was_open.difference(&self.open()).copied().map(Effect::Close));
        effects.extend(was_known.difference(&self.known()).copied().map(Effect::Forget));
        effects
    }

    /// The documents that have a worker.
    fn open(&self) -> BTreeSet<DocumentId> {
        [self.shown.document(), self.list, self.loading.map(|(id, _)| id)].into_iter().flatten().collect()
    }

    fn known(&self) -> BTreeSet<DocumentId> {
        self.named.values().copied().chain(self.open()).collect()
    }

    fn show(&mut self, shown: Shown) -> Vec<Effect> {
        let Some((id, reason)) = self.loading.take() else { return Vec::new() };
        let list = match (reason, self.shown) {
            (Reason::Listed, Shown::List(list)) => {
                self.list = Some(list);
                Some((list, self.entry.index))
            }
            (Reason::Listed | Reason::Replacing | Reason::Returning, _) => self.entry.list,
            _ => {
                self.list = None;
                None
            }
        };
        self.shown = shown;
        match reason {
            Reason::Given | Reason::Listed => self.push(Some(id), list),
            Reason::Returning => vec![Effect::Resume],
            Reason::Addressed | Reason::Replacing => {
                self.entry = Entry { document: Some(id), list, ..self.entry };
                vec![Effect::Replace(self.entry)]
            }
        }
    }

    fn push(&mut self, document: Option<DocumentId>, list: Option<(DocumentId, u32)>) -> Vec<Effect> {
        let left = self.entry.index;
        self.entry = Entry { index: left + 1, document, list };
        self.named.split_off(&self.entry.index);
        vec![Effect::Leave(left), Effect::Push(self.entry)]
    }

    fn close(&mut self) -> Vec<Effect> {
        (self.shown, self.list, self.loading) = (Shown::Nothing, None, None);
        if self.entry.document.is_some() { self.push(None, None) } else { Vec::new() }
    }

    /// Moves to `entry`, and keeps the open documents that it needs. If its document has to be read again, nothing is
    /// shown until then.
    fn arrive(&mut self, entry: Entry) -> Vec<Effect> {
        let mut effects = vec![Effect::Leave(std::mem::replace(&mut self.entry, entry).index)];
        let open_list = if let Shown::List(id) = self.shown { Some(id) } else { self.list };
        self.list = entry.list.map(|(id, _)| id).filter(|&id| Some(id) == open_list);
        self.loading = None;
        match entry.document {
            None => self.shown = Shown::Nothing,
            Some(id) if self.shown.document() == Some(id) => effects.push(Effect::Resume),
            Some(id) if open_list == Some(id) => {
                self.shown = Shown::List(id);
                effects.push(Effect::Resume);
            }
            Some(id) => {
                (self.shown, self.loading) = (Shown::Nothing, Some((id, Reason::Returning)));
                effects.push(Effect::Read(id));
            }
        }
        effects
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests;
