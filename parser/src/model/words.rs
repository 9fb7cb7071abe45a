//! Numbers and text as people read them.

/// Writes a duration, such as `7 h 46 min`, `12 s` or `80 ms`.
pub fn duration(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds {
        0 => format!("{ms} ms"),
        1..10 => format!("{seconds}.{} s", ms % 1000 / 100),
        10..60 => format!("{seconds} s"),
        60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Writes a size in powers of ten, such as `48 KB` or `1.3 GB`.
pub fn size(bytes: u64) -> String {
    let units = [(1_000_000_000, "GB"), (1_000_000, "MB"), (1000, "KB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit) {
        Some((unit, name)) if bytes < unit * 10 => format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit),
        Some((unit, name)) => format!("{} {name}", bytes / unit),
        None => count(bytes, "byte"),
    }
}

/// Writes a number with commas, such as `1,400,000`.
pub fn number(n: u64) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", number(n / 1000), n % 1000) }
}

/// Writes a number with its noun, such as `1 step` or `37 steps`.
pub fn count(n: u64, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(n))
}

/// `text` in a Markdown fence that nothing in it can close.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Gives a run of at least `least` backticks that is longer than any in `text`.
pub(crate) fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

/// At most `limit` bytes of `text`, and an ellipsis if that is not all.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    // Cut at a space if one is near, since half a word may be half a secret, which no pattern would recognise.
    let kept = &text[..text.floor_char_boundary(limit)];
    format!(
        "{}…",
        kept.rsplit_once(' ')
            .map(|(words, _)| words)
            .filter(|words| words.len() + 80 > limit && words.len() > limit / 4)
            .unwrap_or(kept)
    )
}

/// `text` on one line, without the characters that steer a terminal or reorder text.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let keep = |c: char| match c {
        '\t' | '\n' => Some(' '),
        _ => (!c.is_control() && !reorders(c)).then_some(c),
    };
    text.chars().filter_map(keep).collect()
}

/// `text` without what a CI would take for a command if it were printed in a job. Runners look for `##[…]`, `##vso[…]`
/// and their like anywhere in a line, and for `::…::` at its start.
pub fn defused(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::")) {
            safe += "| ";
        }
        let mut copied = 0;
        for (bracket, _) in line.match_indices('[') {
            let before_word = line[..bracket].trim_end_matches(|c: char| c.is_ascii_alphabetic());
            if before_word.ends_with("##") {
                safe.extend([&line[copied..before_word.len() - 1], " "]);
                copied = before_word.len() - 1;
            }
        }
        safe += &line[copied..];
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(
            [80, 1250, 59_000, 3_595_120, 28_010_157].map(duration),
            ["80 ms", "1.2 s", "59 s", "59 min 55 s", "7 h 46 min"]
        );
        assert_eq!([1, 999, 48_307, 5_300_000_000].map(size), ["1 byte", "999 bytes", "48 KB", "5.3 GB"]);
        assert_eq!(count(1_004_000, "match"), "1,004,000 matches");
    }

    #[test]
    fn a_runners_commands_are_defused_and_other_text_stays() {
        let commands = " ::error file=a::b\nsee ###[error]c and ##vso[task.complete]\n";
        assert_eq!(defused(commands), "|  ::error file=a::b\nsee ## #[error]c and # #vso[task.complete]\n");
        assert_eq!(defused("## [1/2] a::b::c #####"), "## [1/2] a::b::c #####");
    }

    #[test]
    fn text_is_cut_between_characters_and_cannot_steer_a_terminal() {
        assert_eq!(shorten("añb", 2), "a…");
        assert_eq!(printable("a\x1b[2J\u{9b}\tb\u{202e}"), "a[2J b");
    }
}
