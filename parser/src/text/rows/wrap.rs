//! PowerShell wraps what a program writes to standard error at the console's width, even on its way into a file. It
//! breaks a line after a space, which it leaves at the line's end. Only a word that is wider than the console is cut.
//! In some languages it cuts at the very width instead.

/// Consoles are at least and at most this wide.
const WIDTHS: std::ops::Range<usize> = 16..400;
/// Without PowerShell's own words in the text, so many lines must look wrapped.
const LEAST_BREAKS: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Wrap {
    pub columns: usize,
    cuts_anywhere: bool,
}

/// How the lines of `text` were wrapped, if they were.
pub(crate) fn detect(text: &str) -> Option<Wrap> {
    let lines: Vec<&str> = text.lines().take(3000).map(|line| line.trim_end_matches('\r')).collect();
    match width_of_cuts(&lines) {
        Some(columns) => Some(Wrap { columns, cuts_anywhere: true }),
        None => Some(Wrap { columns: width_of_breaks(&lines, is_powershell(text))?, cuts_anywhere: false }),
    }
}

/// The width at which PowerShell has broken its own record, if lines of that width end within words that would have fit.
fn width_of_cuts(lines: &[&str]) -> Option<usize> {
    let columns = width(lines.iter().find(|line| line.starts_with("    + CategoryInfo"))?);
    let is_cut = |pair: &&[&str]| {
        let is_within_word = !pair[0].ends_with(' ') && pair[1].starts_with(char::is_alphanumeric);
        width(pair[0]) == columns && is_within_word && !cuts_word(pair[0], pair[1], columns)
    };
    (WIDTHS.contains(&columns) && lines.windows(2).filter(is_cut).count() >= LEAST_BREAKS).then_some(columns)
}

fn width_of_breaks(lines: &[&str], is_powershell: bool) -> Option<usize> {
    let pairs = || lines.windows(2).map(|pair| (pair[0], pair[1])).filter(|(_, next)| !next.trim().is_empty());
    // Each line that ends in a space allows the widths that it fits in, but its next word would not.
    let spaced = pairs().filter(|(line, _)| line.ends_with(' ') && !line.ends_with("  ") && !line.trim().is_empty());
    let allowed: Vec<_> = spaced.map(|(line, next)| width(line)..width(line) + width(first_word(next)) + 1).collect();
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
    text.contains("NativeCommandError") || text.contains("+ FullyQualifiedErrorId : Native")
}

/// Whether `next` is the rest of `line`, which was wrapped in this way.
pub(crate) fn continues(line: &str, next: &str, Wrap { columns, cuts_anywhere }: Wrap) -> bool {
    if cuts_anywhere {
        return width(line) == columns && !next.is_empty();
    }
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
        let long = text.replace(
            "At line",
            &("and then every one of the jars that stand on those shelves\n".repeat(9) + "At line"),
        );
        for columns in [38, 43, 47] {
            let cut: Vec<&[u8]> = long.lines().flat_map(|line| line.as_bytes().chunks(columns)).collect();
            let build = crate::parse("", cut.join(&b'\n')).unwrap();
            assert!(build.findings[0].text.ends_with(message), "{columns}: {}", build.findings[0].text);
        }
    }
}
