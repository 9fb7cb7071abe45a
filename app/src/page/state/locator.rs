//! Where a document comes from: all that is needed to read it again.

use serde::{Deserialize, Serialize};
use web_sys::{Blob, File};
use whyred_parser::internal::{Choices, words};

use crate::protocol::Given;

/// A smaller file, even a compressed one, is read so soon that anything shown ahead of its rows would only flicker.
const LARGE_FILE_BYTES: u64 = 4 << 20;

/// Everything here except the files can be written as JSON. An entry of the history holds that JSON and the files.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Locator {
    pub origin: Origin,
    /// The earlier side, if this is a comparison.
    pub before: Option<Origin>,
    /// The link that the document came from. A log that was dropped on a link keeps that link.
    pub link: Option<String>,
    /// The path on this site from which the document is fetched.
    pub path: Option<String>,
    /// Whether the address's fragment names `path`.
    pub is_in_address: bool,
    /// Whether this is the log that the page was saved with.
    pub is_embedded: bool,
    /// What the document's sender made of it.
    pub received: Choices,
    /// The page of the job, if the log was handed over from there.
    pub job_url: Option<String>,
}

/// Files that were given together, or one of the builds in them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    /// The names of the files, or of their folder, as the user gave them.
    pub given: String,
    #[serde(skip)]
    pub files: Vec<Blob>,
    /// The index of the one file that holds the build. The others are kept so that its list can be read again.
    pub file: Option<usize>,
    pub pick: Option<usize>,
}

impl Origin {
    pub fn of(files: Vec<File>) -> Self {
        let first = files.first().map(File::name).unwrap_or_default();
        let is_saved = files.get(1).is_some_and(|file| file.name() == "whyred-manifest.json");
        let name = match first.split_once('/') {
            Some((folder, _)) => format!("{folder}/"),
            None if files.len() > 1 && !is_saved => words::count(files.len() as u64, "file"),
            None => first,
        };
        let are_loose = files.len() > 1 && !is_saved && !name.ends_with('/');
        let given = if are_loose { files.iter().map(File::name).collect::<Vec<_>>().join(", ") } else { name.clone() };
        Self { name, given, files: files.into_iter().map(Blob::from).collect(), file: None, pick: None }
    }

    fn files_to_read(&self) -> &[Blob] {
        self.file.and_then(|at| self.files.get(at..=at)).unwrap_or(&self.files)
    }
}

impl Locator {
    pub fn of(origin: Origin, before: Option<Origin>) -> Self {
        Self { origin, before, ..Self::default() }
    }

    /// Whether the document comes from a link alone, with no files behind it.
    pub fn is_only_link(&self) -> bool {
        self.link.is_some() && self.origin.name.is_empty()
    }

    pub fn is_one_large_file(&self) -> bool {
        self.before.is_none() && matches!(self.origin.files_to_read(), [file] if file.size() as u64 >= LARGE_FILE_BYTES)
    }

    /// The earlier side, if there is one, and then its own.
    fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.before.iter().chain([&self.origin])
    }

    /// The files of the earlier side and then its own, and how many the former are. Files that were fetched, or came
    /// with the page, can be read from there again and need not be kept.
    pub fn files_to_keep(&self) -> (Vec<Blob>, usize) {
        let sides = self.origins().filter(|_| self.path.is_none() && !self.is_embedded);
        (sides.flat_map(|side| side.files.clone()).collect(), self.before.as_ref().map_or(0, |it| it.files.len()))
    }

    /// Takes back what [`Self::files_to_keep`] gave.
    pub fn with_files(mut self, mut files: Vec<Blob>, earlier: usize) -> Self {
        self.origin.files = files.split_off(earlier.min(files.len()));
        if let Some(before) = &mut self.before {
            before.files = files;
        }
        self
    }

    /// The files to read, and how they make up the sides.
    pub fn sides(&self) -> (Vec<Blob>, Vec<Given>) {
        let given =
            |side: &Origin| Given { name: side.name.clone(), file_count: side.files_to_read().len(), pick: side.pick };
        (self.origins().flat_map(Origin::files_to_read).cloned().collect(), self.origins().map(given).collect())
    }

    /// Names the files that the user has to drop to open the document again.
    pub fn names(&self) -> String {
        self.origins().map(|side| side.given.as_str()).collect::<Vec<_>>().join(" and ")
    }

    /// Gives the path to put into the address's fragment, if any.
    pub fn addressed_path(&self) -> Option<&str> {
        self.path.as_deref().filter(|_| self.is_in_address)
    }
}
