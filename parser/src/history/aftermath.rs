//! What a failed step did after its last failure that we can name. A step has one exit code for all its commands, so
//! that code may be another's, and the commands that it never got to could have failed too.

use std::io;
use std::ops::Range;

use super::{Key, key_of};
use crate::diagnose::shape;
use crate::formats::Role;
use crate::log::Log;
use crate::model::RowIndex;
use crate::text::Pattern;

/// Only the last so many rows of a step are searched for remarks, and the first so many for its script.
const MOST_ROWS: u64 = 200;

/// The keys of the sentences that programs printed in `rows`, outside any test's output.
pub(super) fn remarks(log: &Log, rows: Range<RowIndex>) -> io::Result<Vec<Key>> {
    static SENTENCE: Pattern = Pattern::new(r"(?i)[a-z]{2}[:,]? +[a-z]{2}|fail|error|fatal");
    let rows = rows.start.max(rows.end.back(MOST_ROWS))..rows.end;
    let is_of_test = |row| log.tests.iter().flat_map(|run| run.failed()).any(|(test, _)| test.has_row(row));
    let mut keys = Vec::new();
    for (row, note) in log.text.excerpt(rows.clone())?.iter().zip(log.notes.from(rows.start)) {
        let body = note.body(&row.text);
        if !matches!(note.role, Role::Mark | Role::Exit) && SENTENCE.is_match(body) && !is_of_test(row.place.index()) {
            keys.push(key_of("remark", &shape(body)));
        }
    }
    Ok(keys)
}

/// The scripts that are shown in `rows`. A shell shows each command as it starts it, so only the last of those counts.
pub(super) fn scripts(log: &Log, rows: Range<RowIndex>) -> io::Result<Vec<String>> {
    let notes = (rows.start.0..rows.end.0).map(RowIndex).zip(log.notes.from(rows.start));
    let echoes: Vec<_> = notes.filter(|(_, note)| note.role == Role::Echo).take(MOST_ROWS as usize).collect();
    let (mut scripts, mut last_started) = (Vec::new(), None);
    for stretch in echoes.chunk_by(|above, below| above.0 + 1 == below.0) {
        let shown = log.text.excerpt(stretch[0].0..stretch[0].0 + stretch.len() as u64)?;
        let bodies = shown.iter().zip(stretch).map(|(row, (_, note))| note.body(&row.text));
        // GitHub lists a step's settings below its script.
        let lines = bodies.take_while(|line| !["shell: ", "with:", "env:"].iter().any(|key| line.starts_with(key)));
        let (started, whole): (Vec<&str>, Vec<&str>) = lines.partition(|line| line.starts_with(['$', '+']));
        last_started = started.last().map(|line| line.to_string()).or(last_started);
        scripts.push(whole.join("\n"));
    }
    scripts.extend(last_started);
    Ok(scripts)
}

/// Whether `script` has a command after the one that failed. `test_runs` counts the runs of tests in its output.
pub(super) fn goes_on(script: &str, test_runs: usize) -> bool {
    static CHORE: Pattern = Pattern::new(concat!(
        r"^\W*(?:$|(?:cd|set|export|source|mkdir|cp|mv|rm|ls|cat|echo|printf|pushd|popd|sleep|true|exit|fi|done|esac|else)\b|\w+=\S*$)",
        r"|^#|^\. |\binstall\b|\bnpm ci\b",
    ));
    static RUNS_TESTS: Pattern = Pattern::new(r"test|spec|jest|mocha|phpunit|\b(?:tox|nox|pest|ava|tap|ginkgo)\b");
    let script = script.replace("\\\n", " ").replace("&&", "\n");
    let commands: Vec<&str> = script.split(['\n', ';']).map(str::trim).filter(|it| !CHORE.is_match(it)).collect();
    let first_tests = commands.iter().position(|it| RUNS_TESTS.is_match(it)).filter(|_| test_runs > 0);
    match &commands[first_tests.unwrap_or(0)..] {
        [] | [_] => false,
        rest => rest.len() > test_runs || !rest.iter().all(|it| RUNS_TESTS.is_match(it)),
    }
}
