//! The tests that failed, by their reason.

use whyred_parser::Tests;
use whyred_parser::internal::words::{self, printable};

use super::{BOLD, DIM, Extent};

/// Unless all is asked for, no more groups than this are shown, and no longer a command.
const GROUPS: usize = 5;
const LONGEST_RERUN: usize = 400;

pub fn render(tests: &Tests, extent: Extent) -> Vec<String> {
    let is_whole = extent == Extent::All;
    let mut lines = Vec::new();
    if tests.failed > 1 || tests.flaky > 0 || is_whole {
        lines.push(format!("{BOLD}{}{BOLD:#}", tests.summary()));
        lines.extend(tests.shortfall().map(|said| format!("  {DIM}{said}{DIM:#}")));
        for group in tests.groups.iter().take(if is_whole { usize::MAX } else { GROUPS }) {
            lines.push(format!(
                "  {} with {}",
                words::number(group.count),
                printable(&words::shorten(&group.reason(), 160))
            ));
            let names = group.tests.iter().filter(|_| is_whole);
            lines.extend(
                names.map(|test| format!("    {} {DIM}(line {}){DIM:#}", printable(&test.name), test.output.line)),
            );
        }
        for test in tests.flaky_tests.iter().filter(|_| is_whole) {
            lines.push(format!("  flaky: {} {DIM}(line {}){DIM:#}", printable(&test.name), test.output.line));
        }
        let more = tests.groups.len().saturating_sub(GROUPS);
        lines.extend((more > 0 && !is_whole).then(|| format!("  {DIM}and {more} more in --all{DIM:#}")));
    }
    lines.extend(tests.rerun.iter().map(|line| match line.len() {
        length if length > LONGEST_RERUN && !is_whole => {
            format!("  {DIM}--all has the command that reruns them{DIM:#}")
        }
        _ => format!("  {DIM}rerun:{DIM:#} {}", printable(line)),
    }));
    lines
}
