//! The whole failure as plain text of a given size, for an assistant or a ticket. It is made from a digest, so all of it
//! has been redacted.

use super::Digest;
use crate::model::words::{self, printable};
use crate::model::{Build, Finding, Step, StepKind};

/// How many bytes are reserved for saying what was left out.
const CLOSING_BYTES: usize = 160;
/// A line has at most `LONGEST_LINE` bytes, and an excerpt at most `MOST_ROWS` rows.
const LONGEST_LINE: usize = 300;
const MOST_ROWS: usize = 40;

/// A cause, and how many rows of its excerpt there is room for.
struct Told<'a> {
    finding: &'a Finding,
    rows: usize,
}

/// The brief of `digest`, in at most `max_bytes`. It names the command that failed and the one that `reads` its log, unless
/// they are empty.
pub(super) fn brief(digest: &Digest, max_bytes: usize, [failed, reads]: [String; 2]) -> String {
    let (build, causes) = (&digest.build, digest.build.distinct_causes());
    let line = build.findings.first().map_or(build.source.lines, |cause| cause.anchor.line);
    let (first, last) = (line.saturating_sub(MOST_ROWS as u64).max(1), build.source.lines.min(line + MOST_ROWS as u64));
    let way_on = (!reads.is_empty()).then(|| {
        short(&format!("See: {reads} --lines {first}-{last}, or --grep PATTERN -C 3, or --brief with more --max-bytes"))
            + "\n"
    });
    let mut room = max_bytes.saturating_sub(CLOSING_BYTES + way_on.as_ref().map_or(0, String::len));
    let mut spend = |bytes: usize| room.checked_sub(bytes).map(|rest| room = rest).is_some();
    let mut opening = opening(digest, &failed);
    let verdict = opening.remove(0);
    spend(verdict.len() + 1);
    opening.retain(|line| spend(line.len() + 1));
    opening.insert(0, verdict);
    // Each cause gets its headline and the row that says most, before any gets more.
    let mut told: Vec<Told> = causes.iter().map(|&finding| Told { finding, rows: 1 }).collect();
    told.retain(|it| spend(it.text(build).len()));
    let (mut tests, rerun) = (tests(build), build.tests.as_ref().and_then(|tests| tests.rerun.as_ref()));
    tests.extend(rerun.map(|line| format!("Run them again: {}", words::defused(&printable(line)))));
    let lines_of_tests = tests.len();
    tests.retain(|line| spend(line.len() + 2));
    for rows in 2..=MOST_ROWS {
        for it in told.iter_mut().filter(|it| it.rows + 1 == rows && rows <= it.finding.excerpt.len()) {
            if spend(Told { rows, ..*it }.text(build).len().saturating_sub(it.text(build).len())) {
                it.rows = rows;
            }
        }
    }
    let shown: u64 = told.iter().map(|it| it.rows.min(it.finding.excerpt.len()) as u64).sum();
    let left_out = [
        (build.source.lines.saturating_sub(shown), "other line"),
        ((causes.len() - told.len()) as u64 + digest.omitted.findings, "more finding"),
        ((lines_of_tests - tests.len()) as u64, "more detail"),
    ];
    let left_out: Vec<String> =
        left_out.iter().filter(|it| it.0 > 0).map(|&(count, noun)| words::count(count, noun)).collect();
    let mut text = opening.join("\n") + "\n";
    text.extend(told.iter().map(|it| it.text(build)));
    text.extend((!tests.is_empty()).then(|| format!("\n{}\n", tests.join("\n"))));
    text.extend((!left_out.is_empty()).then(|| format!("\nLeft out: {}.\n", left_out.join(", "))));
    text.extend(way_on.filter(|_| !left_out.is_empty()));
    text.truncate(text.floor_char_boundary(max_bytes));
    text
}

fn opening(digest: &Digest, failed_command: &str) -> Vec<String> {
    let (build, headline) = (&digest.build, digest.build.headline());
    let mut lines =
        vec![format!("{}: {}", [vec![headline.outcome], headline.qualifiers].concat().join(", "), build.source.name)];
    lines.extend(build.news().map(String::from));
    lines.extend(headline.caveat);
    lines.extend(digest.note.iter().map(|note| format!("Note: {note}")));
    lines.extend(build.commit.iter().map(|commit| format!("Commit: {}", commit.facts(40).join(", "))));
    let step = build.findings.first().and_then(|cause| cause.step);
    let command = build
        .lineage(step)
        .map(|at| &build.steps[at])
        .find(|step| step.kind == StepKind::Work)
        .or(build.steps.iter().find(|it| it.is_fatal()));
    lines.extend(match (failed_command, command.map(|step| (step, command_of(step, build)))) {
        ("", Some((step, None))) => Some(format!("Failed step: {}", step.name)),
        ("", Some((_, Some(command)))) => Some(format!("Failed command: {command}")),
        ("", None) => None,
        (command, _) => Some(format!("Failed command: {command}")),
    });
    lines.extend(build.verdict.reason.iter().map(|reason| format!("Reason: {reason}")));
    lines.extend(build.remarks().map(|notice| format!("Notice: {}", notice.text)));
    lines.iter().map(|line| short(line)).collect()
}

/// GitHub names a step after its script unless it has a name of its own, and some hosts have a step for each command.
fn command_of<'a>(step: &'a Step, build: &Build) -> Option<&'a str> {
    match build.formats.first()?.as_str() {
        "github" => step.name.strip_prefix("Run ").filter(|rest| rest.contains(' ') || !rest.contains(['@', '/'])),
        "travis" | "gitlab"
            if step.depth > 0 || step.name.contains(' ') && !step.name.starts_with(char::is_uppercase) =>
        {
            Some(&step.name)
        }
        _ => None,
    }
}

fn tests(build: &Build) -> Vec<String> {
    let Some(tests) = build.tests.as_ref().filter(|tests| tests.failed > 0) else { return Vec::new() };
    let groups = tests.groups.iter().map(|group| {
        let example = group.tests.first().map(|test| format!(", such as {}", test.name)).unwrap_or_default();
        short(&format!("- {} with {}{example}", words::number(group.count), group.reason()))
    });
    [tests.summary()].into_iter().chain(groups).collect()
}

impl Told<'_> {
    fn text(&self, build: &Build) -> String {
        let finding = self.finding;
        let qualifiers = Some(finding.qualifiers().join(", ")).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
        let mut lines = vec![format!(
            "{}{}: {}",
            finding.label(),
            qualifiers.unwrap_or_default(),
            words::defused(&printable(&finding.summary))
        )];
        lines.extend(finding.step.map(|step| short(&format!("In: {}", build.steps[step].title()))));
        lines.extend(finding.advice.iter().chain(&finding.link).map(|advice| short(&format!("Try: {advice}"))));
        let anchor = finding.excerpt.iter().position(|row| row.place == finding.anchor).unwrap_or(0);
        let first = anchor.saturating_sub(self.rows / 2).min(finding.excerpt.len().saturating_sub(self.rows));
        lines.extend(
            finding
                .excerpt
                .iter()
                .skip(first)
                .take(self.rows)
                .map(|row| short(&format!("{}| {}", row.place.line, row.text))),
        );
        format!("\n{}\n", lines.join("\n"))
    }
}

fn short(line: &str) -> String {
    words::defused(&printable(&words::shorten(line.trim_end(), LONGEST_LINE)))
}
