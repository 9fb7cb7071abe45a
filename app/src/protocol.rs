//! What the page and the worker say to each other. A message is a JavaScript array: its `postcard` bytes, then any
//! files or blobs that go with it.

use std::ops::Range;

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{Blob, MessageEvent, MessagePort};
use whyred_parser::internal::{
    Choices, Comparison, EarlyVerdict, Growth, LineSpan, Overview, Redaction, SavedPreview, ShareOptions, Shared,
    SharedHistory, SharedTriage, ShownRow, Sighting, Triage, View,
};
use whyred_parser::{Build, Finding, Place, Status, Step, Tests};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Reads the files that come with the message.
    Open(Opening),
    /// Finds the listed cases that have a step which matches this query.
    SearchEntries(String),
    /// Stops adding builds to the list, or runs to its history.
    StopListing,
    /// Redacts the list's triage, marked against an earlier one if that is given.
    ShareTriage(Redaction, Option<Triage>),
    /// Reads the list's files as runs of one job. It tells the overview as it grows.
    History,
    /// Does that again, and redacts it.
    ShareHistory(Redaction),
    /// Has the open log's findings lead with these rows.
    Lead(Option<LineSpan>),
    /// Makes a triage from the files that come with the message, which are a saved triage or logs. The string is the
    /// user's rules as JSON.
    Triage(String),
    Rows {
        ranges: Vec<Range<u64>>,
        view: View,
    },
    Locate {
        line: u64,
        column: u64,
    },
    /// Starts a search, and ends any earlier one. It runs from the row `from` to the end, and then from the start.
    Search {
        sought: Sought,
        from: u64,
        view: View,
    },
    /// Finds the nearest match before or after the row `from`.
    Seek {
        from: u64,
        backward: bool,
    },
    Filter {
        filters: Vec<Filter>,
        context: u64,
        /// Whether to hide the rows that the baseline has too.
        only_new: bool,
        view: View,
    },
    Text {
        ranges: Vec<Range<u64>>,
        view: View,
    },
    Share(ShareOptions),
    ShareComparison(ShareOptions),
    /// Shares what this link holds.
    ShareLink(String, ShareOptions),
    /// Redacts and gzips the whole log.
    Save(Choices),
    /// Does that, and tells what the result holds.
    PreviewSaved(Choices),
    CheckRules(String),
}

#[cfg(feature = "page")]
impl Request {
    /// Whether it has one response, which may take long, and nothing else shows that it is under way.
    pub fn keeps_user_waiting(&self) -> bool {
        matches!(
            self,
            Self::Filter { .. }
                | Self::Text { .. }
                | Self::Save(_)
                | Self::ShareTriage(..)
                | Self::ShareHistory(_)
                | Self::SearchEntries(_)
        )
    }
}

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub rules: String,
    /// Whether some of the rules come from the file that is served beside the page.
    pub has_found_rules: bool,
    pub job_url: Option<String>,
    /// The rows that the log's sender says are the cause.
    pub cause: Option<LineSpan>,
    /// The files that come with the message, in order. There are two sides in a comparison, and else one.
    pub sides: Vec<Given>,
}

/// Some of the files that come with a message.
#[derive(Serialize, Deserialize)]
pub struct Given {
    pub name: String,
    pub file_count: usize,
    /// The index of the build to read, if the files hold several. Without it, they are listed.
    pub pick: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Listed(Listed),
    Entries(Vec<EntryMatch>),
    /// The amount done and the total, for work of which nothing can be shown yet.
    Working(u64, u64, Unit),
    /// The result of a comparison. If it is of two logs, `Ready` follows.
    Compared(Box<Comparison>),
    Progress {
        done: u64,
        total: u64,
        rows: u64,
        name: String,
        growth: Growth,
        first_rows: Vec<ShownRow>,
    },
    /// The likely cause of a large log, which is still being read.
    Early(Option<Box<EarlyVerdict>>),
    /// Some more steps of the finished build. To take in tens of thousands at once would stall the page.
    Steps(Vec<Step>),
    /// The rest of the finished build, and what its sender made of it. A `Hash` response may follow.
    Ready(Box<Build>, Choices),
    /// What another cause changes in a build.
    Led(Vec<Finding>, Option<Tests>),
    Hash(String),
    Rows(Vec<ShownRow>),
    Place(Option<Place>),
    Found(Found),
    /// The row of a match, and its number among the matches, counted from 1.
    Match(u64, u64),
    Hidden(Vec<Range<u64>>),
    Shared(Box<Shared>),
    /// The archive is the blob that comes with this message. `name` is the log's name, redacted.
    Saved {
        name: String,
        manifest: String,
    },
    SavedPreview(SavedPreview),
    Triage(Triage),
    SharedTriage(SharedTriage),
    /// The history so far, and how many of how many files it is made of.
    History(Overview, u64, u64),
    SharedHistory(SharedHistory),
    /// The request is done. Its result, if it has one, is the blob that comes with this message.
    Done,
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    Bytes,
    Files,
    /// Bytes that have come from the server.
    Downloaded,
}

/// An entry that a search has found.
#[derive(Clone, Serialize, Deserialize)]
pub struct EntryMatch {
    pub entry: usize,
    /// The index and the name of its first step that matches, and how many more do.
    pub step: usize,
    pub name: String,
    pub more: u64,
}

/// Some more entries of a list of builds.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub entries: Vec<Entry>,
    /// `done` counts the files that have been read, out of `total`.
    pub done: u64,
    pub total: u64,
    pub skipped: u64,
    /// Whether the list is a folder of recipe expectations.
    pub recipes: bool,
    /// Whether one of the files is a stored history.
    pub has_history: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// The index of the build's file, and the build's position in that. Without a file, it is among all the builds.
    pub file: Option<usize>,
    pub index: usize,
    /// Whether it counts in the triage. A file that the user chose is listed even if it is no log.
    pub is_log: bool,
    /// An entry that cannot be read has no status.
    pub status: Option<Status>,
    pub steps: u64,
    pub said: String,
    pub sighting: Option<Sighting>,
}

#[cfg(feature = "page")]
impl Entry {
    /// The cause that ranks highest.
    pub fn cause(&self) -> Option<&whyred_parser::internal::Cause> {
        self.sighting.as_ref()?.causes.first()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sought {
    pub text: String,
    pub is_regex: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub sought: Sought,
    pub exclude: bool,
}

/// The result of a search so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub count: u64,
    pub is_complete: bool,
    /// The row of the first match after the place where the search began, and its number among the matches.
    pub first: Option<(u64, u64)>,
    /// This says which of [`STRIP_PARTS`] equal parts of the log have a match.
    pub strip: Vec<bool>,
    /// The index and the number of matches of each step that has any in it or below it, sorted by index.
    pub by_step: Vec<(usize, u64)>,
}

pub const STRIP_PARTS: u64 = 300;

/// A request, or one of the responses to it.
#[derive(Serialize, Deserialize)]
pub struct Envelope<T> {
    pub id: u32,
    /// No more responses to this request will come.
    pub is_last: bool,
    pub body: T,
}

pub fn send<T: Serialize>(port: &MessagePort, envelope: &Envelope<T>, blobs: &[Blob]) {
    let Ok(bytes) = postcard::to_allocvec(envelope) else { return };
    let bytes = Uint8Array::from(&bytes[..]);
    let message = Array::of1(&bytes);
    blobs.iter().for_each(|blob| _ = message.push(blob));
    // Posting fails only if the other side is gone, and then there is nobody to tell.
    let _ = port.post_message_with_transferable(&message, &Array::of1(&bytes.buffer()));
}

pub fn receive<T: DeserializeOwned>(event: &MessageEvent) -> Option<(Envelope<T>, Vec<Blob>)> {
    let message: Array = event.data().dyn_into().ok()?;
    let envelope = postcard::from_bytes(&message.get(0).dyn_into::<Uint8Array>().ok()?.to_vec()).ok()?;
    Some((envelope, message.iter().skip(1).map(JsCast::unchecked_into).collect()))
}
