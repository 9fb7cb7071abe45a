//! Makes a row fit for a headline, and tells its message from its place.

use crate::text::Pattern;

/// Removes the prefixes and frames that tools put around a message, collapses blanks, and shortens long paths.
pub(crate) fn tidy(text: &str) -> String {
    static LEAD: Pattern = Pattern::new(concat!(
        r"^\s*(?:\[(?:ERROR|error|warn|INFO|info)\]:?|E   |npm (?:ERR!|error)|ERROR:|::error[^:]*::|##\[error\]",
        r"|-->|——▶|┌─|at file://|[|#>] |│ |✖|✗|✘|×|⨯|❌|•|\*{2,3} |╰─▶|Cause: |cause: )\s*(\S.*)",
    ));
    static FRAMED_PLACE: Pattern = Pattern::new(r"^\s*(?:╭─|,-)\[ ?(.+?) ?\]\s*$");
    static LONG_PATH: Pattern =
        Pattern::new(r#"(^|[\s'"(])(?:[A-Z]:)?(?:[/\\][\w.@+~-]+){3,}?((?:[/\\][\w.@+~-]+){2})(?:$|([\s:'"(),]))"#);
    let mut text = text.replace("%0A", " ").replace("%0D", "").replace('\n', " ");
    while let Some([rest]) = LEAD.captures(&text).or_else(|| FRAMED_PLACE.captures(&text)) {
        text = rest.into();
    }
    let is_underline = |word: &&str| word.len() > 2 && word.bytes().all(|byte| b"^~".contains(&byte));
    let text = text.split_whitespace().filter(|word| !is_underline(word)).collect::<Vec<_>>().join(" ");
    String::from_utf8_lossy(&LONG_PATH.regex().replace_all(text.as_bytes(), "$1…$2$3".as_bytes())).into_owned()
}

/// Whether `text` is only a file's name, perhaps with a line.
pub(crate) fn is_place(text: &str) -> bool {
    static PLACE: Pattern = Pattern::new(concat!(
        r"^(?:\S*[/\\])?[\w.@+\[\]-]+\.[A-Za-z]\w{0,9}(?::\d+(?::\d+)?(?:-\d+)?|\(\d+, ?\d+\)| line \d+| @ \d+)$",
        r"|^\S*file:\d+(?::\d+)?$|^\S*[/\\][\w.@+\[\]-]+\.[a-z]{1,6}$|^[\w-]+(?:\.\w+)*\.(?:[cm]?[jt]sx?|py|rb|go|rs|php|lua|sql|md|json|ya?ml|html|s?css|vue)$",
    ));
    PLACE.is_match(text)
}

/// Splits `text` into the source position that it starts with, if any, and the message. A leading "error" after the
/// position is dropped.
pub(crate) fn split_place(text: &str) -> (Option<&str>, &str) {
    static PLACE_FIRST: Pattern = Pattern::new(concat!(
        r"^(?:e: )?((?:\S*[/\\])?[\w.@+\[\]-]+\.[A-Za-z]\w{0,9}(?::\d+(?::\d+)?|\(\d+(?:, ?\d+)*\)|:\[\d+,\d+\])|\d+:\d+)(?: -| ?:)? ",
        r"(?:(?:fatal )?[eE]rror(?: ?:)? |✖ )?(\S.*)",
    ));
    PLACE_FIRST.captures(text).map_or((None, text), |[place, message]| (Some(place), message))
}
