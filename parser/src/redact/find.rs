//! Tells where the secrets in a text are, from its structure alone.

use std::ops::Range;

use super::{commands, judge, keys, pairs, piped, shapes};
use crate::text::Pattern;

/// Finds the byte ranges of the secrets in `text`, which may have many lines, each behind any prefix. The ranges may
/// overlap.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    static COLOUR_IN_JSON: Pattern = Pattern::new(r"\\+u001[bB]\[[\d;]*m");
    // A colour code may stand within a secret, so `plain` is the text without them. `gaps` has each offset in `plain`
    // where one was removed, and how many bytes had been removed up to there.
    let (mut plain, mut gaps, mut at) = (String::new(), Vec::new(), 0);
    for code in COLOUR_IN_JSON.regex().find_iter(text.as_bytes()) {
        plain += &text[at..code.start()];
        at = code.end();
        gaps.push((plain.len(), at - plain.len()));
    }
    if gaps.is_empty() {
        return find_in_plain(text);
    }
    plain += &text[at..];
    let in_text = |at: usize| at + gaps[..gaps.partition_point(|gap| gap.0 <= at)].last().map_or(0, |gap| gap.1);
    find_in_plain(&plain).into_iter().map(|secret| in_text(secret.start)..in_text(secret.end - 1) + 1).collect()
}

fn find_in_plain(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    shapes::find(text, &mut found);
    keys::find(text, &mut found);
    pairs::find(text, &mut found);
    commands::find(text, &mut found);
    piped::find(text, &mut found);
    for range in &mut found {
        *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    }
    found.retain(|range| !judge::is_placeholder(&text[range.clone()]));
    found
}
