//! PowerShell wraps what a program writes to standard error at the console's width, even on its way into a file. It
//! breaks a line after a space, which it leaves at the line's end. Only a word that is wider than the console is cut.

/// Consoles are at least and at most this wide.
const WIDTHS: std::ops::Range<usize> = 16..400;
/// Without PowerShell's own words in the text, so many lines must look wrapped.
const LEAST_BREAKS: usize = 6;

/// The width at which the lines of `text` were wrapped, if they were.
pub(crate) fn detect(text: &str) -> Option<usize> {
    let lines: Vec<&str> = text.lines().take(3000).map(|line| line.trim_end_matches('\r')).collect();
    let pairs = || lines.windows(2).map(|pair| (pair[0], pair[1])).filter(|(_, next)| !next.trim().is_empty());
    // Each line that ends in a space allows the widths that it fits in, but its next word would not.
    let spaced = pairs().filter(|(line, _)| line.ends_with(' ') && !line.ends_with("  ") && !line.trim().is_empty());
    let allowed: Vec<_> = spaced.map(|(line, next)| width(line)..width(line) + width(first_word(next)) + 1).collect();
    let is_powershell = is_powershell(text);
    if allowed.len() < if is_powershell { 1 } else { LEAST_BREAKS } {
        return None;
    }
    let mut votes = [0usize; WIDTHS.end];
    for columns in allowed.iter().flat_map(|widths| widths.start.max(WIDTHS.start)..widths.end.min(WIDTHS.end)) {
        votes[columns] += 1;
    }
    let most = votes.iter().copied().max().unwrap_or(0);
    if most * 10 < allowed.len() * if is_powershell { 5 } else { 9 } {
        return None;
    }
    // Where a word was cut, the line has the very width.
    let cuts = |&columns: &usize| {
        pairs().filter(|(line, next)| line.len() >= columns && cuts_word(line, next, columns)).count()
    };
    let columns = WIDTHS.filter(|&columns| votes[columns] == most).rev().max_by_key(cuts)?;
    // Repeats of one message that ends in a space agree on a width too.
    let mut lengths: Vec<usize> = allowed.iter().map(|widths| widths.start).collect();
    lengths.sort_unstable();
    lengths.dedup();
    let wider = lines.iter().filter(|line| line.len() > columns && width(line) > columns).count();
    (is_powershell || lengths.len() >= 4 && most > wider).then_some(columns)
}

/// Whether PowerShell has written its record of a program's standard error into `text`.
pub(crate) fn is_powershell(text: &str) -> bool {
    text.contains("NativeCommandError")
}

/// Whether `next` is the rest of `line`, in a console of so many `columns`.
pub(crate) fn continues(line: &str, next: &str, columns: usize) -> bool {
    if next.trim().is_empty() || line.len() > 4 * columns {
        return false;
    }
    let is_full = || width(line) <= columns && width(line) + width(first_word(next)) >= columns;
    if line.ends_with(' ') { is_full() && !line.trim().is_empty() } else { cuts_word(line, next, columns) }
}

fn cuts_word(line: &str, next: &str, columns: usize) -> bool {
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    !line.ends_with(' ') && width(line) == columns && width(last_word) + width(first_word(next)) >= columns
}

fn first_word(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

fn width(text: &str) -> usize {
    text.chars().count()
}

#[cfg(test)]
mod tests {
    /// `text` as PowerShell wraps it.
    fn wrapped(text: &str, columns: usize) -> String {
        let mut lines = Vec::<String>::new();
        for line in text.lines() {
            lines.push(String::new());
            for mut word in line.split_inclusive(' ') {
                while let Some(room) = lines.last().map(|last| columns - last.len()).filter(|&room| word.len() > room) {
                    if word.trim_end().len() > columns {
                        *lines.last_mut().unwrap() += &word[..room];
                        word = &word[room..];
                    }
                    lines.push(String::new());
                }
                *lines.last_mut().unwrap() += word;
            }
        }
        lines.join("\r\n")
    }

    #[test]
    fn a_wrapped_error_reads_whole_at_any_width() {
        let message = "Property 'shelf' does not exist on type 'Larder<StorageOptions,never,DefaultArguments>' here";
        let text = format!(
            "npm.cmd : building the larder and all of its many shelves for you\nAt line:1 char:1\n+ npm run build\n    \
             + CategoryInfo          : NotSpecified: (:) [], RemoteException\n    + FullyQualifiedErrorId : NativeCommandError\n\n\
             a.ts(1,2): error TS2339: {message}\n"
        );
        for columns in [24, 31, 40, 79] {
            let build = crate::parse("", wrapped(&text, columns).into()).unwrap();
            assert!(build.findings[0].text.ends_with(message), "{columns}: {}", build.findings[0].text);
        }
    }
}
