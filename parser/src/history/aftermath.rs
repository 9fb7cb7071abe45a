//! What a failed step did besides the failures that we can name. A step has one exit code for all its commands, so
//! that code may be another's, and the commands that it never got to could have failed too.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;

use super::{Key, key_of};
use crate::diagnose::{is_inert, shape};
use crate::formats::Role;
use crate::log::Log;
use crate::model::RowIndex;
use crate::testing::Run;
use crate::text::Pattern;

/// No more remarks than this are kept of a step. With so many, its failures do not account for it.
pub(super) const MOST_REMARKS: usize = 5000;

static RUNS_TESTS: Pattern = Pattern::new(
    r"(?:^|[^a-z])(?:(?:py|c|vi|nex|unit|mini)?tests?|r?spec|make check|jest|mocha|phpunit|tox|nox|pest|ava|tap|ginkgo)(?:$|[^a-z])",
);
static COUNT_OF_FAULTS: Pattern = Pattern::new(concat!(
    r"(?i)\b(\d+) (?:[a-z]+ ){0,2}(?:errors?|problems?|issues?|violations?|offenses?|vulnerabilit(?:y|ies))\b",
    r"|\b(?:errors|problems|issues|violations)(?: found)?(?:: +|=)(\d+)\b",
));

/// The keys of what programs printed in `rows`, outside any failed test's output. From the row `after_failures` on,
/// that is each sentence. Above it, it is each uncaught error, and each complaint outside the `runs` of tests, since a
/// script may go on after a command has failed.
pub(super) fn remarks(
    log: &Log,
    rows: Range<RowIndex>,
    runs: &[&Run],
    after_failures: RowIndex,
) -> io::Result<BTreeSet<Key>> {
    static SENTENCE: Pattern = Pattern::new(r"(?i)[a-z]{2}[:,]? +[a-z]{2}|fail|error|fatal");
    static UNCAUGHT: Pattern = Pattern::new(r"^\W*[\w.]*(?:Error|Exception): .*(?i:uncaught|unhandled)");
    let failed: Vec<_> = log.tests.iter().flat_map(|run| run.failed()).collect();
    let is_of_test = |row| failed.iter().any(|(test, _)| test.has_row(row));
    let is_of_run = |row| runs.iter().any(|run| (run.began..=run.last_place().index()).contains(&row));
    let (mut keys, mut notes) = (BTreeSet::new(), log.notes.from(rows.start));
    log.text.each_row(rows, |row| {
        let Some(note) = notes.next().filter(|note| note.role != Role::Mark && keys.len() < MOST_REMARKS) else {
            return;
        };
        let (body, index) = (note.body(row.text), row.place.index());
        let is_remark = match index >= after_failures {
            true => SENTENCE.is_match(body) || COUNT_OF_FAULTS.is_match(body),
            false if body.contains(": ") && UNCAUGHT.is_match(body) => true,
            false => note.role != Role::Echo && is_complaint(body) && !is_of_run(index),
        };
        if is_remark && !is_of_test(index) {
            keys.insert(key_of("remark", &(shape(body) + &counts_of_faults(body))));
        }
    })?;
    Ok(keys)
}

/// Some runners list the titles of their tests, which may have any words. They indent or mark those.
fn is_complaint(body: &str) -> bool {
    static COMPLAINT: Pattern = Pattern::new(concat!(
        r"(?i)(?:^|[\s\[(])(?:errors?|fail(?:ed|s|ures?)?|fatal|cannot|could not|must|would|not \w+ed|out of date)",
        r"(?:$|[\s\]):,!]|\.$)",
    ));
    let may_be_title = body.starts_with(char::is_whitespace) || body.starts_with('▶');
    !may_be_title && (COMPLAINT.is_match(body) || COUNT_OF_FAULTS.is_match(body)) && !is_inert(body)
}

/// A shape has no numbers, but a tool that counts its faults differently than before may have found a new one.
fn counts_of_faults(body: &str) -> String {
    let counts = COUNT_OF_FAULTS.regex().captures_iter(body.as_bytes()).filter_map(|it| it.get(1).or(it.get(2)));
    counts.map(|count| format!(" {}", String::from_utf8_lossy(count.as_bytes()))).collect()
}

/// The exit code that a host gives at the end of `rows`.
pub(super) fn exit_code(log: &Log, rows: Range<RowIndex>) -> io::Result<Option<i32>> {
    static CODE: Pattern = Pattern::new(r"(?i)exit(?:ed with| code| status)+ '?(\d{1,3})\b");
    let rows = rows.start.max(rows.end.back(20))..rows.end;
    let noted = log.text.excerpt(rows.clone())?.into_iter().zip(log.notes.from(rows.start));
    let exits = noted.filter(|(_, note)| note.role == Role::Exit);
    Ok(exits.filter_map(|(row, _)| CODE.captures(&row.text).and_then(|[code]| code.parse().ok())).last())
}

/// The scripts that are shown in `rows`. A shell shows each command as it starts it, so only the last of those counts.
pub(super) fn scripts(log: &Log, rows: Range<RowIndex>) -> io::Result<Vec<String>> {
    static PROMPT: Pattern = Pattern::new(r"^(?:\$|\++) ");
    const MOST_ECHOES: usize = 200;
    let notes = (rows.start.0..rows.end.0).map(RowIndex).zip(log.notes.from(rows.start));
    let mut echoes: Vec<_> = notes.filter(|(_, note)| note.role == Role::Echo).collect();
    // A script stands at the step's start, and the last command at its end.
    if echoes.len() > MOST_ECHOES {
        echoes.drain(MOST_ECHOES..echoes.len() - 1);
    }
    let (mut scripts, mut last_started) = (Vec::new(), None);
    for stretch in echoes.chunk_by(|above, below| above.0 + 1 == below.0) {
        let shown = log.text.excerpt(stretch[0].0..stretch[0].0 + stretch.len() as u64)?;
        let bodies = shown.iter().zip(stretch).map(|(row, (_, note))| note.body(&row.text));
        // GitHub lists a step's settings below its script.
        let lines = bodies.take_while(|line| !["shell: ", "with:", "env:"].iter().any(|key| line.starts_with(key)));
        let (started, whole): (Vec<&str>, Vec<&str>) = lines.partition(|line| PROMPT.is_match(line));
        last_started = started.last().map(|line| line.trim_start_matches(['$', '+']).to_string()).or(last_started);
        scripts.push(whole.join("\n"));
    }
    scripts.extend(last_started);
    Ok(scripts)
}

/// Whether `script` has a command after the one that failed. `test_runs` counts the runs of tests in its output.
pub(super) fn goes_on(script: &str, test_runs: usize) -> bool {
    static CHORE: Pattern = Pattern::new(concat!(
        r"^\W*$|^#|^\w+=\S*$",
        r"|^(?:\.|cd|set|export|source|mkdir|cp|mv|rm|ls|cat|echo|printf|pushd|popd|sleep|true|exit|fi|done|esac|else)(?: |$)",
    ));
    static INSTALLS: Pattern = Pattern::new(
        r"\b(?:pip3?|npm|yarn|pnpm|bundle|gem|poetry|composer|apt|apt-get|brew|conda) (?:-\S+ )*(?:install|ci)\b",
    );
    let script = script.replace("\\\n", " ").replace("&&", "\n");
    let commands = script.split(['\n', ';']).map(str::trim).filter(|it| !CHORE.is_match(it));
    let commands: Vec<&str> = commands.skip_while(|it| INSTALLS.is_match(it)).collect();
    let first_tests = commands.iter().position(|it| RUNS_TESTS.is_match(it)).filter(|_| test_runs > 0);
    match &commands[first_tests.unwrap_or(0)..] {
        [] | [_] => false,
        rest => rest.len() > test_runs || !rest.iter().all(|it| RUNS_TESTS.is_match(it)),
    }
}

/// Whether `script` keeps the exit code of a command that runs no tests, and goes on. Such a command may have failed
/// without a word.
pub(super) fn defers_failure(script: &str) -> bool {
    static DEFERS: Pattern = Pattern::new(r"([^\n;]*?)(?:\|\| *\{? *\w+\+?=|[\n;]\s*\w+=\$\?)");
    let script = script.replace("\\\n", " ");
    DEFERS.regex().captures_iter(script.as_bytes()).any(|command| !RUNS_TESTS.regex().is_match(&command[1]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_goes_on_with_any_command_but_a_chore() {
        let goes_on = |script| super::goes_on(script, 1);
        let longer = [
            "make check && docker push app:latest",
            "pytest && mvn install",
            "pytest; ls-lint",
            "mvn install && ./lint.sh",
            "$PYTHON -m pytest\nmypy .",
        ];
        let ended =
            ["pip install pytest\npytest", "cd a && npm ci && npm test; exit $?", "mypy .\npytest \\\n -q\necho done"];
        assert_eq!((longer.map(goes_on), ended.map(goes_on)), ([true; 5], [false; 3]));
    }
}
