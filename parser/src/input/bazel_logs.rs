//! Bazel's console names only the file of each failed test's output. Where those files come with it, they are added to
//! its end, in the form that `--test_output=errors` gives them.

use foldhash::HashMap;

use super::member::Member;
use super::test_report;
use crate::error::Error;
use crate::limits;
use crate::text::{Pattern, decode, plain};

/// The part of `path` below Bazel's folder of test logs, if it lies there.
pub(super) fn below_testlogs(path: &str) -> Option<&str> {
    static FOLDER: Pattern = Pattern::new(r"(?:^|/)(?:bazel-)?testlogs/(.+)");
    FOLDER.captures(path).map(|[below]| below)
}

/// Each `test.log` that `console` names, with the label of its test.
pub fn named_test_logs(console: &[u8]) -> Vec<(String, String)> {
    static RESULT: Pattern =
        Pattern::new(r"(?:FAIL|TIMEOUT|FAILED): (@*[\w.~+-]*//\S+)|(?:^| )(@*[\w.~+-]*//\S+) +(?:\(.*\) )?[A-Z]{5}");
    static PATH: Pattern = Pattern::new(r"[ (]((?:[A-Za-z]:)?/[^ ()]*/testlogs/[^ ()]+/test\.log)\)?\s*$");
    let (mut named, mut label) = (Vec::<(String, String)>::new(), String::new());
    for line in console.split(|&byte| byte == b'\n').filter(|line| line.contains(&b'/')).map(plain) {
        label = RESULT.captures::<2>(&line).map_or(label, |forms| forms.concat());
        if let Some([path]) = PATH.captures(&line).filter(|_| !label.is_empty() && named.len() < limits::TEST_LOGS)
            && named.iter().all(|known| known.1 != path)
        {
            named.push((label.clone(), path.into()));
        }
    }
    named
}

/// The outputs of the tests that `console` names, as far as they are among `files`, and whether those are all.
pub(super) fn outputs(console: &Member, files: &[Member]) -> Result<(String, bool), Error> {
    static SHARD: Pattern = Pattern::new(r"/shard_(\d+)_of_(\d+)");
    let named = named_test_logs(&console.whole("a console log that comes with its tests' logs")?);
    let files: HashMap<_, _> = files.iter().map(|file| (below_testlogs(&file.name), file)).collect();
    let (mut text, mut has_all) = (String::new(), named.len() < limits::TEST_LOGS);
    for (label, path) in named {
        let read = |path: &str| {
            let file = files.get(&below_testlogs(path))?;
            file.whole("a test's log").ok().filter(|bytes| (text.len() + bytes.len()) as u64 <= limits::TEST_LOG_BYTES)
        };
        let Some(log) = read(&path) else {
            has_all = false;
            continue;
        };
        let output = output_of(&log, read(&path.replace("/test.log", "/test.xml")).as_deref());
        let shard = SHARD.captures(&path).map(|[number, count]| format!(" (shard {number} of {count})"));
        let (opening, closing) = ("=".repeat(20), "=".repeat(80));
        text += &format!("\n{opening} Test output for {label}{}:\n{output}\n{closing}\n", shard.unwrap_or_default());
    }
    Ok((text, has_all))
}

/// What a test printed, and below that each failure that only its `report` tells of.
fn output_of(log: &[u8], report: Option<&[u8]>) -> String {
    let log = decode(log);
    // Bazel starts the file with a banner that ends in a rule.
    let banner = log.split_once(&format!("{}\n", "-".repeat(77))).filter(|(banner, _)| banner.len() < 500);
    let mut output = banner.map_or(&*log, |(_, rest)| rest).trim_end().to_string();
    // For a test that writes no report, Bazel makes one of its log.
    let own = report.filter(|report| !decode(report).contains("Generated test.log"));
    for (name, failure) in own.map(test_report::failures).unwrap_or_default() {
        if failure.lines().next().is_some_and(|message| !output.contains(message.trim())) {
            output += &format!("\n{name} failed: {failure}");
        }
    }
    output.trim_start_matches('\n').into()
}
