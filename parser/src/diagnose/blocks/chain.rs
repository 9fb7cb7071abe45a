//! A message that only wraps, announces or relays another points to it. This finds the innermost one.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::extent::indent;
use super::last_output::TELLING;
use crate::text::Pattern;

const FAILURE_WORDS: &str = "fail fails failed failing failure failures error errors problem problems exception \
    exceptions abort aborted aborting traceback panicked rejected declined wrong exited terminated";
/// These name the work that failed. The word before one of them is a tool's name, as in "Gradle build failed".
const WORK_WORDS: &str =
    "build builds command commands process script task tasks job step stage phase deploy deployment release";
const OTHER_WORDS: &str = "a an the after to of in on at for with while during when by from was were are has have had been \
    did not and or some one more multiple following previous above below check log logs output details information \
    most recent call last occurred occured encountered returned reported raised thrown unhandled uncaught fatal building \
    compile compilation run running execute executing execution evaluating configuring applying processing subprocess \
    child goal target project root settings plugin action recipe hook pre-receive remote push refs custom exit code status \
    non-zero signal got successfully due because thread core dumped something went what poms err npm please complete completed see inner message location subprocess-exited-with-error";

/// Whether `text` says no more than that some work failed, apart from that work's name.
pub(crate) fn only_wraps(text: &str) -> bool {
    static RELAYS: Pattern = Pattern::new(concat!(
        r"hook declined\)$|CalledProcessError|(?:Error|Exception): Command (?:failed|'.*returned non-zero)",
        r"|Could not (?:resolve all (?:files|dependencies|artifacts|task)|determine the dependencies|compile (?:build|settings))[^:]*(?:'.*')?\.?$",
    ));
    static KNOWN: LazyLock<[HashSet<&str>; 3]> =
        LazyLock::new(|| [FAILURE_WORDS, WORK_WORDS, OTHER_WORDS].map(|words| words.split(' ').collect()));
    let [failures, work, others] = &*KNOWN;
    let words = text.split_whitespace().filter(|word| !is_name(word));
    let mut words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase()).peekable();
    let mut has_failure = text.contains("Error: ") || text.contains("Exception: ");
    while let Some(word) = words.next() {
        let next = words.peek().map_or("", String::as_str);
        let is_vague = next == "error" && ["unknown", "unexpected", "internal"].contains(&word.as_str());
        has_failure |= failures.contains(&*word);
        let is_tool = work.contains(next) && !TELLING.is_match(&word);
        if !(is_vague || is_tool || [failures, work, others].iter().any(|known| known.contains(&*word))) {
            return RELAYS.is_match(text);
        }
    }
    has_failure
}

pub(crate) fn names_work(text: &str) -> bool {
    text.split(' ').any(|word| WORK_WORDS.split(' ').any(|work| work.eq_ignore_ascii_case(word)))
}

/// Whether `word` is a path, a number, a code or a quoted name. An exception's name is a reason, unless it is a wrapper's.
fn is_name(word: &str) -> bool {
    static WRAPPER: Pattern =
        Pattern::new(r"(?:Execution|Invocation|Target|Aggregate|Completion|Build|Failure|Runtime)E\w+$");
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    if bare.len() > "Exception".len() && (bare.ends_with("Exception") || bare.ends_with("Error")) {
        return WRAPPER.is_match(bare);
    }
    // Some languages write a sentence without spaces.
    if bare.contains(|c: char| c.is_alphabetic() && !c.is_ascii()) {
        return false;
    }
    let is_quoted = word.starts_with(['\'', '"', '`']) && word[1..].contains(['\'', '"', '`']);
    bare.is_empty() || is_quoted || bare.contains(|c: char| c.is_ascii_digit() || "./\\:_@".contains(c))
}

/// The index of the innermost reason in the chain that `rows[outer]` starts, if there is one.
pub(crate) fn innermost(rows: &[&str], outer: usize) -> Option<usize> {
    cause_below(rows, outer).or_else(|| cause_above(rows, outer))
}

/// Python prints the innermost exception first. One that was only being handled is the reason if the next gives none.
fn cause_above(rows: &[&str], outer: usize) -> Option<usize> {
    let mut found = outer;
    for (at, row) in rows[..outer].iter().map(|row| row.trim_start()).enumerate().rev() {
        if row.starts_with("During handling of the above") && !only_wraps(rows[found]) {
            break;
        } else if row.starts_with("During handling of the above") || row.starts_with("The above exception was") {
            found = rows[..at].iter().rposition(|row| !row.trim().is_empty())?;
        }
    }
    (found != outer && rows[found].contains(": ")).then_some(found)
}

fn cause_below(rows: &[&str], outer: usize) -> Option<usize> {
    let (mut found, mut level, mut is_listed) = (None, None, false);
    let mut suppressed = usize::MAX;
    for (at, row) in rows.iter().enumerate().skip(outer + 1).filter(|(_, row)| !row.trim().is_empty()) {
        if row.trim_start().starts_with("Suppressed: ") {
            suppressed = suppressed.min(indent(row));
        }
        let is_link = match link(row) {
            // An exception that was suppressed on the way out has a chain of its own.
            Some(_) if indent(row) >= suppressed => false,
            Some((">", "")) => false,
            // Gradle sets each cause further in. One that is not begins a second chain.
            Some((">", _)) if level.is_some_and(|level| indent(row) <= level) => break,
            Some((">", _)) => {
                level = Some(indent(row));
                rows[..at].iter().any(|row| row.contains("What went wrong"))
            }
            Some((_, message)) => {
                is_listed = message.is_empty();
                !is_listed
            }
            // Rust lists the causes below one heading, with numbers if there are several.
            None => std::mem::replace(&mut is_listed, false) || found == Some(at - 1) && is_numbered(row),
        };
        if is_link && (found.is_none() || !only_wraps(message(row))) {
            found = Some(at);
        }
    }
    found.filter(|&at| !only_wraps(message(rows[at])) || only_wraps(rows[outer]))
}

/// `row` without the words or the sign that make it a link of a chain.
pub(crate) fn message(row: &str) -> &str {
    let numbered = || row.split_once(": ").filter(|_| is_numbered(row));
    link(row).or_else(numbered).map_or(row, |(_, message)| message).trim()
}

/// Whether `row` is a link of a chain of errors, or heads several.
pub(crate) fn is_link(row: &str) -> bool {
    link(row).is_some_and(|(sign, _)| sign != ">")
}

fn link(row: &str) -> Option<(&str, &str)> {
    const SIGNS: [&str; 10] =
        ["Caused by:", "Caused:", "caused by:", "Cause:", "cause:", "[cause]:", "--->", "├─▶", "╰─▶", ">"];
    let row = row.trim_start().trim_start_matches("[ERROR]").trim_start_matches("[error]").trim_start();
    SIGNS.into_iter().find_map(|sign| Some((sign, row.strip_prefix(sign)?.trim())))
}

fn is_numbered(row: &str) -> bool {
    row.trim_start().split_once(": ").is_some_and(|(number, _)| number.parse::<u8>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_names_only_the_work_wraps_another() {
        let wrappers = [
            "A problem occurred evaluating project ':app'.",
            "[ERROR] Some problems were encountered while processing the POMs:",
            " ! [remote rejected] (pre-receive hook declined)",
            "Traceback (most recent call last):",
            "Aborted (core dumped)",
            "Error: Gradle build failed with unknown error. See logs for more information.",
            "java.lang.reflect.InvocationTargetException: Execution failed for task ':a'",
            "> Could not resolve all files for configuration ':a:b'.",
        ];
        let reasons = [
            "Failed to open cart.db",
            "error: unknown command 'pack'",
            "Exception in thread \"main\" java.lang.NullPointerException",
            "Could not resolve com.example:cart:1.0.",
            "Build completed",
            "错误 error",
        ];
        assert_eq!((wrappers.map(only_wraps), reasons.map(only_wraps)), ([true; 8], [false; 6]));
    }
}
