//! Chooses the host and the layout of a log from its head.

use std::sync::{Arc, LazyLock};

use memchr::memmem;
use regex::bytes::RegexBuilder;

use super::{FORMATS, Format, Layer};
use crate::text::stamp::{self, Stamper};
use crate::text::{Embedding, Layout, Recovery, decode, plain};

const ENOUGH: usize = 10;
/// Builds print other hosts' markers too, so no sign counts more often than this.
const MOST_REPEATS: usize = 3;
const OPENING_WEIGHT: usize = 60;
const PREFIX_WEIGHT: usize = 200;
/// Lines whose breaks were lost are at least this long.
const COLLAPSED_LENGTH: usize = 120;

/// For documents, whose lines are shown as they are.
pub(crate) fn plain_layout() -> Layout {
    Layout::default()
}

/// The index in [`FORMATS`] of the host, and how the lines are built.
pub(crate) fn layout(head: &[u8]) -> (Option<usize>, Layout) {
    static EMBEDDINGS: LazyLock<Vec<&Embedding>> =
        LazyLock::new(|| FORMATS.iter().filter_map(|f| f.embedding).collect());
    let raw = decode(head);
    let bare = bare_lines(&raw);
    let hosts = FORMATS.iter().enumerate().rev().filter(|(_, format)| format.layer == Layer::Host);
    let scored = hosts.map(|(index, format)| (index, score(format, &raw, &bare)));
    let host = scored.filter(|&(_, score)| score >= ENOUGH).max_by_key(|&(_, score)| score).map(|(index, _)| index);
    let stamper =
        host.and_then(|host| stamper_of(FORMATS[host], &raw)).or_else(|| stamp::detect(&raw, stamp::COMMON, 2));
    (host, Layout { stamper, recovery: is_collapsed(&raw).then(recovery), embeddings: &EMBEDDINGS })
}

/// The prefix style of `host` that `text` has.
pub(super) fn stamper_of(host: &Format, text: &str) -> Option<Stamper> {
    stamp::detect(text, host.own_stampers, 4).or_else(|| stamp::detect(text, host.stampers, 4))
}

/// Each line after a line break, without its colours and any common time stamp.
fn bare_lines(raw: &str) -> String {
    let mut bare = String::with_capacity(raw.len() + 1);
    for line in raw.lines() {
        let line = line.trim_start_matches('\u{feff}');
        let stamp = stamp::COMMON.iter().find_map(|stamper| stamper(line.as_bytes()));
        let line = plain(&line.as_bytes()[stamp.map_or(0, |stamp| stamp.length)..]);
        if !line.trim().is_empty() {
            bare.push('\n');
            bare.push_str(line.trim_start());
        }
    }
    bare
}

fn score(host: &Format, raw: &str, bare: &str) -> usize {
    let count = |sign: &str| {
        let text = if sign.starts_with('\n') { bare } else { raw };
        memmem::find_iter(text.as_bytes(), sign).take(MOST_REPEATS).count()
    };
    let signs: usize = host.signs.iter().map(|&(sign, weight)| count(sign) * weight).sum();
    let opens = bare.lines().take(4).any(|line| host.openings.iter().any(|opening| line.starts_with(opening)));
    let prefixed = stamp::detect(raw, host.own_stampers, 3).is_some();
    signs + usize::from(opens) * OPENING_WEIGHT + usize::from(prefixed) * PREFIX_WEIGHT
}

fn is_collapsed(raw: &str) -> bool {
    static SIGNS: LazyLock<Option<regex::bytes::Regex>> = LazyLock::new(|| {
        RegexBuilder::new(&marks(|format| format.collapsed_signs).join("|")).unicode(false).build().ok()
    });
    let mut long_lines = raw.lines().filter(|line| line.len() >= COLLAPSED_LENGTH && !line.contains("\\n"));
    long_lines.any(|line| SIGNS.as_ref().is_some_and(|signs| signs.is_match(line.as_bytes())))
}

fn recovery() -> Arc<Recovery> {
    Arc::new(Recovery::new(&marks(|format| format.row_starts), &marks(|format| format.row_ends)))
}

fn marks(of: fn(&Format) -> &'static [&'static str]) -> Vec<&'static str> {
    FORMATS.iter().flat_map(|format| of(format)).copied().collect()
}
