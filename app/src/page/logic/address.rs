//! The forms of the address's fragment.

use whyred_parser::Place;
use whyred_parser::internal::{LineSpan, Position};

#[derive(Debug, PartialEq)]
pub enum Fragment<'a> {
    None,
    Lines(Position, Position),
    /// `#src=` names the path of a log to fetch, and may add a range of its lines.
    Source(&'a str, Option<(Position, Position)>),
    Digest,
}

impl Fragment<'_> {
    pub fn lines(&self) -> Option<LineSpan> {
        match *self {
            Self::Lines(first, last) => Some([first, last]),
            Self::Source(_, lines) => lines.map(Into::into),
            Self::None | Self::Digest => None,
        }
    }
}

pub fn parse(fragment: &str) -> Fragment<'_> {
    let fragment = fragment.strip_prefix('#').unwrap_or(fragment);
    if let Some(path) = fragment.strip_prefix("src=") {
        let with_lines =
            path.rsplit_once('&').and_then(|(path, rest)| Some(Fragment::Source(path, Some(lines(rest)?))));
        with_lines.unwrap_or(Fragment::Source(path, None))
    } else if fragment.starts_with("d=") || fragment.starts_with("d%") {
        Fragment::Digest
    } else {
        lines(fragment).map_or(Fragment::None, |(first, last)| Fragment::Lines(first, last))
    }
}

fn lines(text: &str) -> Option<(Position, Position)> {
    if text.starts_with('L') { span(text) } else { None }
}

/// Parses one position, or two with a hyphen between them. The earlier one comes first.
pub fn span(text: &str) -> Option<(Position, Position)> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) = (position(first)?, position(last)?);
    Some((first.min(last), first.max(last)))
}

/// Parses a position such as `L120`, `120` or `3:472`.
fn position(text: &str) -> Option<Position> {
    let text = text.trim().trim_start_matches('L').replace(',', "");
    let (line, column) = text.split_once(':').unwrap_or((&text, "0"));
    Some((line.parse().ok().filter(|&line| line > 0)?, column.parse().ok()?))
}

/// Writes the fragment that names the path that a log was fetched from and its selected lines. Either may be absent.
pub fn of(source: Option<&str>, lines: Option<(Place, Place)>) -> String {
    let one = |place: Place| {
        if place.column == 0 { format!("L{}", place.line) } else { format!("L{}:{}", place.line, place.column) }
    };
    let lines =
        lines.map(|(first, last)| if first == last { one(first) } else { format!("{}-{}", one(first), one(last)) });
    let parts: Vec<String> = source.map(|path| format!("src={path}")).into_iter().chain(lines).collect();
    if parts.is_empty() { String::new() } else { format!("#{}", parts.join("&")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments() {
        assert_eq!(parse("#L140-L120"), Fragment::Lines((120, 0), (140, 0)));
        assert_eq!(parse("#L3:472"), Fragment::Lines((3, 472), (3, 472)));
        assert_eq!(
            [parse("#d=1b"), parse("#src=a-b.log"), parse("#L0"), parse("")],
            [Fragment::Digest, Fragment::Source("a-b.log", None), Fragment::None, Fragment::None]
        );
        let lines = Some((Place { row: 5, line: 3, column: 472 }, Place { row: 9, line: 4, column: 0 }));
        assert_eq!(of(None, lines), "#L3:472-L4");
        assert_eq!(parse(&of(Some("log?a&b"), lines)), Fragment::Source("log?a&b", Some(((3, 472), (4, 0)))));
    }
}
