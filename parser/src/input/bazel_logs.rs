//! Bazel's console names only the file of each failed test's output. Where those files come with it, they are added to
//! its end, in the form that `--test_output=errors` gives them.

use super::member::Member;
use crate::error::Error;
use crate::text::{Pattern, decode, plain};

/// No more outputs than this are added, and of each only this many of its last bytes.
const MOST_TEST_LOGS: usize = 200;
const LONGEST_OUTPUT: usize = 1 << 20;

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
        if let Some([path]) = PATH.captures(&line).filter(|_| !label.is_empty() && named.len() < MOST_TEST_LOGS)
            && named.iter().all(|known| known.1 != path)
        {
            named.push((label.clone(), path.into()));
        }
    }
    named
}

/// The outputs of the tests that `console` names, as far as they are among `files`.
pub(super) fn outputs(console: &Member, files: &[Member]) -> Result<Option<Member>, Error> {
    static SHARD: Pattern = Pattern::new(r"/shard_(\d+)_of_(\d+)");
    let mut text = String::new();
    for (label, path) in named_test_logs(&console.whole("a console log that comes with its tests' logs")?) {
        let Some(file) = files.iter().find(|file| below_testlogs(&file.name) == below_testlogs(&path)) else {
            continue;
        };
        let (bytes, shard) = (file.whole("a test's log")?, SHARD.captures(&path));
        let start = bytes.len().saturating_sub(LONGEST_OUTPUT);
        // Bazel starts the file with a banner that ends in a rule.
        let output = decode(&bytes[start..]).to_string();
        let output = output
            .split_once(&format!("{}\n", "-".repeat(77)))
            .filter(|it| it.0.len() < 500)
            .map_or(&*output, |it| it.1);
        let shard = shard.map(|[number, count]| format!(" (shard {number} of {count})")).unwrap_or_default();
        let cut = if start > 0 { "(whyred: the start of this output is left out)\n" } else { "" };
        text += &format!(
            "\n{} Test output for {label}{shard}:\n{cut}{}\n{}\n",
            "=".repeat(20),
            output.trim_end(),
            "=".repeat(80)
        );
    }
    Ok((!text.is_empty()).then(|| Member::text(console.name.clone(), text.into_bytes())))
}
