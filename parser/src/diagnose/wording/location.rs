//! Where in the project's own source a failure lies.

use std::fmt;

use crate::diagnose::blocks::evidence::Evidence;
use crate::model::{Build, Commit, ExcerptRow, RowIndex};
use crate::text::Pattern;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Location {
    pub file: String,
    pub line: u32,
}

impl Location {
    /// Gives the `place` in the evidence's headline, or else the deepest frame of its block that is not a library's.
    pub fn of(evidence: &Evidence, place: Option<&str>) -> Option<Self> {
        let frames: Vec<Self> = evidence.excerpt.iter().filter_map(|row| Self::in_text(&row.text)).collect();
        // Python prints the deepest frame last, and other languages first.
        let is_python = frames.first().is_some_and(|frame| frame.file.ends_with(".py"));
        let named = place.and_then(Self::in_text).or_else(|| Self::in_text(&evidence.anchor().text));
        named.or_else(|| if is_python { frames.last() } else { frames.first() }.cloned())
    }

    /// Gives the place in the project at which the error in the `anchor` of a test's `rows` was raised.
    pub fn in_rows(rows: &[ExcerptRow], anchor: &ExcerptRow) -> Option<Self> {
        // What the test printed follows its trace.
        let rows = rows.iter().take_while(|row| !row.text.contains("- Captured "));
        let frames: Vec<(&ExcerptRow, Self)> = rows.filter_map(|row| Some((row, Self::in_text(&row.text)?))).collect();
        let is_python = frames.first().is_some_and(|(_, frame)| frame.file.ends_with(".py"));
        // Rust names the place in the row above the message.
        let from_anchor = frames.iter().find(|(row, _)| row.place.row + 1 >= anchor.place.row);
        if is_python { frames.last() } else { from_anchor.or(frames.last()) }.map(|(_, frame)| frame.clone())
    }

    /// Makes a relative path absolute, if `row` was printed in a known directory below the checkout's root. A bare file
    /// name stays, since test runners and stack traces print those wherever the file is.
    pub fn resolved(self, row: RowIndex, build: &Build) -> Self {
        static COMPILED: Pattern = Pattern::new(r"\.(?:c|cc|cpp|cxx|h|hpp|m|mm|s|S|f90)$");
        let Some((directory, checkout)) = build.directories.at(row).zip(build.checkout.as_deref()) else { return self };
        let (directory, checkout) = (directory.replace('\\', "/"), checkout.replace('\\', "/"));
        let inner = directory.strip_prefix(checkout.trim_end_matches('/')).unwrap_or_default();
        let is_path = self.file.contains(['/', '\\']) || COMPILED.is_match(&self.file);
        if self.is_absolute() || !is_path || !inner.starts_with('/') || inner == "/" {
            return self;
        }
        let mut parts: Vec<&str> = directory.trim_end_matches('/').split('/').collect();
        for part in self.file.split(['/', '\\']) {
            match part {
                "." => {}
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        Self { file: parts.join("/"), line: self.line }
    }

    /// The same place, with its path relative to the `checkout` if it lies there.
    pub fn within(&self, checkout: Option<&str>) -> Self {
        let (file, checkout) = (self.file.replace('\\', "/"), checkout.map(|path| path.replace('\\', "/")));
        let inner = checkout.and_then(|checkout| file.strip_prefix(checkout.trim_end_matches('/'))?.strip_prefix('/'));
        Self { file: inner.unwrap_or(&self.file).trim_start_matches("./").into(), line: self.line }
    }

    fn is_absolute(&self) -> bool {
        self.file.starts_with(['/', '\\', '~']) || self.file.get(1..2) == Some(":")
    }

    /// Gives the URL of this place at `commit`, on GitHub or GitLab. The path must be relative to the repository's
    /// root.
    fn url(&self, commit: &Commit) -> Option<String> {
        const UNSAFE: &percent_encoding::AsciiSet =
            &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
        let (repository, sha) = (commit.repository.as_ref()?, commit.sha.as_ref()?);
        let blob = match repository.split('/').nth(2)? {
            _ if self.is_absolute() || self.file.contains("..") => return None,
            "github.com" => "blob",
            host if host.split('.').any(|part| part == "gitlab") => "-/blob",
            _ => return None,
        };
        Some(format!(
            "{repository}/{blob}/{sha}/{}#L{}",
            percent_encoding::utf8_percent_encode(&self.file, UNSAFE),
            self.line
        ))
    }

    fn in_text(text: &str) -> Option<Self> {
        static PLACE: Pattern = Pattern::new(concat!(
            r#"(?:^|[\s('"`\[]|file://)((?:[A-Z]:)?(?:[\w.@+~/\\-]|[/\\][(\[][\w.-]+[)\]])*[\w-]\.[a-zA-Z][a-zA-Z+]{0,6})"#,
            r#"(?:", line | line |:line |:\[?|\()(\d{1,7})\b"#
        ));
        static FOREIGN: Pattern = Pattern::new(concat!(
            r"node_modules|node:|-packages|[/\\]lib[/\\]python\d|/gems/|/rustc/|\.cargo[/\\]|/vendor/|/pkg/mod/|/src/(?:testing|runtime|reflect)/\w+\.go|^/usr/|/hostedtoolcache/",
            r"|\.(?:com|org|net|io|local)$|^\d|(?:^|/)(?:target|build|dist)/(?:debug|release|generated)"
        ));
        static FOREIGN_FRAME: Pattern = Pattern::new(
            r"\bat (?:\S+/)?(?:java|javax|jdk|sun|kotlin|scala|junit|org\.(?:junit|assertj|hamcrest|opentest4j|springframework|apache|gradle))\.|…",
        );
        let [file, line] = PLACE.captures(text)?;
        let is_own = !FOREIGN.is_match(file) && !FOREIGN_FRAME.is_match(text);
        Some(Self { file: file.into(), line: line.parse().ok().filter(|&line| line > 0 && is_own)? })
    }
}

/// Gives the URL of the location `found`, which `step` printed. A relative path is trusted only if no command seems to
/// have left the checkout's root. A bare file name is never trusted.
pub(crate) fn source_url(found: &Location, step: Option<usize>, build: &Build) -> Option<String> {
    static LEAVES_ROOT: Pattern = Pattern::new(
        r"\b(?:cd|pushd|docker|RUN|ninja|cmake|lerna|turbo|nx)\b| -C |--(?:prefix|cwd|filter|workspace)|^make\[|^make .*/",
    );
    let has_left_root = build.lineage(step).any(|at| LEAVES_ROOT.is_match(&build.steps[at].name));
    let is_certain = found.is_absolute() || found.file.trim_start_matches("./").contains('/') && !has_left_root;
    found.within(build.checkout.as_deref()).url(build.commit.as_ref()?).filter(|_| is_certain)
}

/// Replaces a path that the headline shortened with the path from the checkout, if that is known.
pub(crate) fn restore_folders(place: &mut String, location: &Location) {
    let name = location.file.rsplit('/').next().unwrap_or_default();
    if let Some((folders, position)) = place.rsplit_once(name).filter(|_| !location.is_absolute())
        && folders.starts_with(['…', '/'])
    {
        *place = format!("{}{position}", location.file);
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
