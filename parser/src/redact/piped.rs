//! A password that `echo` pipes into the command that asks for it.

use std::ops::Range;

use super::shapes::secrets_of;
use super::syntax::{self, line_after, line_before, lines_below};
use crate::text::Pattern;

/// These words show that a command reads a password from its standard input.
static READER: Pattern = Pattern::new(r"-stdin\b|--with-token|sudo -S|--passphrase-fd|chpasswd|kinit");
static ECHO: Pattern = Pattern::new(r#"\b(?:echo|printf)(?: -n| ['"]?%s(?:\\n)?['"]?)? +"#);

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static HERE_STRING: Pattern = Pattern::new(r#"(?:-stdin|--with-token)[^\n<]{0,200}<<< *["']?([^\s"']+)"#);
    found.extend(secrets_of(&HERE_STRING, text));
    for reader in READER.regex().find_iter(text.as_bytes()) {
        let before = line_before(text, reader.start());
        let line_start = reader.start() - before.len();
        let echoes = match before.rfind("| ").or(before.rfind('|')).filter(|&pipe| ECHO.is_match(&before[..pipe])) {
            Some(pipe) => Vec::from_iter(Some(line_start..line_start + pipe)),
            None if is_traced(before) => traced_neighbours(text, line_start, reader.end()),
            None => Vec::new(),
        };
        found.extend(echoes.into_iter().filter_map(|echo| echoed(text, echo, reader.as_bytes() == b"chpasswd")));
    }
}

fn is_traced(line: &str) -> bool {
    line.contains("+ ")
}

/// `set -x` shows the commands of a pipe on a line each, in either order.
fn traced_neighbours(text: &str, line_start: usize, within_line: usize) -> Vec<Range<usize>> {
    let above = text[..line_start].strip_suffix('\n').map(|rest| rest.len() - line_before(text, rest.len()).len());
    let below = lines_below(text, within_line).next().map(|(start, _)| start);
    let lines = above.into_iter().chain(below).map(|start| start..start + line_after(text, start).len());
    lines.filter(|line| is_traced(&text[line.clone()])).collect()
}

/// The one argument of the `echo` in `command`. With `has_user`, that is `user:password`.
fn echoed(text: &str, command: Range<usize>, has_user: bool) -> Option<Range<usize>> {
    let start = command.start + ECHO.regex().find_iter(text[command.clone()].as_bytes()).last()?.end();
    let value = syntax::value_at(&text[..command.end], start).range;
    let is_only_argument = text[value.end..command.end].trim_matches(['"', '\'', ' ']).is_empty();
    let user = text[value.clone()].find(':').filter(|_| has_user).map_or(0, |colon| colon + 1);
    is_only_argument.then_some(value.start + user..value.end)
}
