//! What the page and the worker say to each other. A message is a JavaScript array: its `postcard` bytes, then any
//! files or blobs that go with it.

use std::ops::Range;

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{Blob, MessageEvent, MessagePort};
use whyred_parser::internal::{
    Cause, Comparison, Covering, Growth, Known, Opened, Redacted, Redaction, ShareOptions, ShownRow, Triage, View,
};
use whyred_parser::{Build, Place, Status};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Reads the files that come with it.
    Open(Opening),
    /// The listed cases that have a step like this.
    SearchEntries(String),
    /// No more builds are added to the list.
    StopListing,
    /// The list's causes as Markdown, perhaps against an earlier triage.
    TriageMarkdown {
        choices: Redaction,
        earlier: Option<Triage>,
        unread: u64,
    },
    /// Reads the files that come with it, which are a saved triage or logs, under these rules.
    Triage(String),
    Rows {
        ranges: Vec<Range<u64>>,
        view: View,
    },
    Locate {
        line: u64,
        column: u64,
    },
    /// Ends the search before it. Matches are reported from `from` on, and then from the start.
    Search {
        sought: Sought,
        from: u64,
        view: View,
    },
    /// The nearest match before or after `from`.
    Seek {
        from: u64,
        backward: bool,
    },
    Filter {
        filters: Vec<Filter>,
        context: u64,
        /// Hide what the baseline has too.
        only_new: bool,
        view: View,
    },
    Text {
        ranges: Vec<Range<u64>>,
        view: View,
    },
    Share(ShareOptions),
    ShareComparison(ShareOptions),
    /// The whole log, redacted and gzipped.
    Archive(Redaction, Covering),
    /// What that would redact.
    PreviewArchive(Redaction),
    CheckRules(String),
}

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub rules: String,
    /// Some of them are from the file beside the page.
    pub has_found_rules: bool,
    pub known: Known,
    /// If there are several builds, this one is read. Otherwise they are listed.
    pub pick: Option<usize>,
    /// To compare, this says how many of the files, from the first, are the earlier side, and which of their builds.
    pub before: Option<(usize, Option<usize>)>,
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Listed(Listed),
    /// Each entry with a match has its index here, the first step that matches, and how many more do.
    Entries(Vec<(usize, String, u64)>),
    /// So much is done of so much, of which nothing can be shown yet.
    Working(u64, u64, Unit),
    /// If two logs were compared, `Ready` follows.
    Compared(Box<Comparison>),
    Progress {
        done: u64,
        total: u64,
        rows: u64,
        name: String,
        growth: Growth,
        first_rows: Vec<ShownRow>,
    },
    /// The hash may follow.
    Ready(Box<Build>),
    Hash(String),
    Rows(Vec<ShownRow>),
    Place(Option<Place>),
    Found(Found),
    /// A row, and which of the matches it is, from 1.
    Match(u64, u64),
    Hidden(Vec<Range<u64>>),
    Shared(Box<Shared>),
    /// The archive comes with it. The log's name is redacted too.
    Archived {
        name: String,
        manifest: String,
    },
    Redacted(Redacted),
    Triage(Triage),
    Markdown(String),
    /// Done; any result is the blob that comes with it.
    Done,
    Failed(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    pub url: String,
    /// What opening it gives.
    pub opened: Opened,
    pub markdown: String,
    /// A comparison has none.
    pub brief: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    Bytes,
    Files,
    /// Bytes that have come from the server.
    Downloaded,
}

/// Some more entries of a list of builds.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub entries: Vec<Entry>,
    /// Files so far, and in all.
    pub done: u64,
    pub total: u64,
    pub skipped: u64,
    /// It is a folder of expectations.
    pub recipes: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Which of the builds it is, and which of the files if it is all of one.
    pub index: usize,
    pub file: Option<usize>,
    /// An entry that cannot be read has no status.
    pub status: Option<Status>,
    pub steps: u64,
    pub said: String,
    pub cause: Option<Cause>,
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

/// How a search stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub count: u64,
    pub is_complete: bool,
    /// The first match from where the search began, and which of the matches it is.
    pub first: Option<(u64, u64)>,
    /// This says which of [`STRIP_PARTS`] equal parts of the log have a match.
    pub strip: Vec<bool>,
    /// Steps with matches in them or below them, by rising index.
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
    // It fails only once the other side is gone.
    let _ = port.post_message_with_transferable(&message, &Array::of1(&bytes.buffer()));
}

pub fn receive<T: DeserializeOwned>(event: &MessageEvent) -> Option<(Envelope<T>, Vec<Blob>)> {
    let message: Array = event.data().dyn_into().ok()?;
    let envelope = postcard::from_bytes(&message.get(0).dyn_into::<Uint8Array>().ok()?.to_vec()).ok()?;
    Some((envelope, message.iter().skip(1).map(JsCast::unchecked_into).collect()))
}
