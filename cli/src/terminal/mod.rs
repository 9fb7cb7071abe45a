//! A build as text for a terminal. All that comes from the log passes through `printable`.

pub mod comparison;
pub mod history;
pub mod part;
pub mod script;
mod test_run;
pub mod triage;

use std::collections::{HashMap, HashSet};

use anstyle::{AnsiColor, Style};
use whyred_parser::internal::Digest;
use whyred_parser::internal::words::{self, printable};
use whyred_parser::{Build, Finding, Status, Step};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const EXCERPT_ROWS: usize = 16;
const OTHER_FINDINGS: usize = 4;
/// No more than this many of a step's children are shown.
const SIBLINGS: usize = 40;
/// A shorter step is not worth naming, whatever its share of the time.
const LONG_STEP_MS: u64 = 10_000;

/// The children of each step that has any. The top level is under `None`.
type Children = HashMap<Option<usize>, Vec<usize>>;

/// How much of a build is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What failed is shown, and the rest is folded.
    Folded,
    All,
}

pub fn render(build: &Build, extent: Extent) -> String {
    let mut lines = head(build);
    if let Some(cause) = build.findings.first().filter(|_| !build.verdict.expected) {
        lines.push(String::new());
        lines.extend(explain(build, cause));
        lines.extend(others(build, extent));
    }
    let tests = build.tests.as_ref().map(|tests| test_run::render(tests, extent)).unwrap_or_default();
    lines.extend((!tests.is_empty()).then(String::new));
    lines.extend(tests);
    let mut children = Children::new();
    for (index, step) in build.steps.iter().enumerate() {
        children.entry(step.parent).or_default().push(index);
    }
    if !build.steps.is_empty() {
        lines.push(String::new());
        tree(build, &children, None, extent, &mut lines);
    }
    for of in &build.features {
        let names: Vec<&str> =
            of.language.iter().map(|(name, _)| name).chain(&of.library).map(String::as_str).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        lines.push(printable(&format!("Unstable features of {}: {names}", of.name)));
    }
    lines.join("\n") + "\n"
}

pub fn render_digest(digest: &Digest) -> String {
    let mut lines = vec![format!("{DIM}The sender's excerpt, not proof. {}{DIM:#}", digest.coverage())];
    lines.extend(digest.cut_short.then(|| "This link was cut short: only the verdict arrived.".into()));
    lines.extend(digest.note.iter().map(|text| note(text).trim_end().into()));
    let selected = digest.selected();
    lines.extend(selected.map(|row| format!("  {DIM}{} │{DIM:#} {}", row.place.line, printable(&row.text))));
    lines.join("\n") + "\n\n" + &render(&digest.build, Extent::Folded)
}

/// A sender's note as a line, or nothing.
pub fn note(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("Note: {}\n", printable(text)) }
}

/// `text` without what a CI would take for a command. It may have colours, behind which a line's start is looked for.
pub fn defused(text: &str) -> String {
    let line = |line: &str| {
        let shown = anstream::adapter::strip_str(line).to_string();
        let is_command =
            ["::", "--- ", "+++ ", "~~~ ", "^^^ ", "@@@"].iter().any(|mark| shown.trim_start().starts_with(mark));
        words::defused(&format!("{}{line}", if is_command { "| " } else { "" }))
    };
    text.split_inclusive('\n').map(line).collect()
}

fn head(build: &Build) -> Vec<String> {
    let (headline, (icon, color)) = (build.headline(), look(build.verdict.status));
    let facts = [build.source.name.clone(), words::size(build.source.bytes), build.formats.join(" > ")];
    let strong = color.bold();
    let mut lines = vec![
        format!("{strong}{icon} {}{strong:#} {}", headline.outcome, printable(&headline.qualifiers.join(", ")))
            .trim_end()
            .into(),
        format!("  {DIM}{}{DIM:#}", printable(facts.join("  ").trim_end())),
    ];
    lines.splice(1..1, build.news().map(|news| format!("  {BOLD}{}{BOLD:#}", printable(news))));
    let provenance = build.provenance();
    lines.extend((!provenance.is_empty()).then(|| format!("  {DIM}{}{DIM:#}", printable(&provenance.join(", ")))));
    let reason = build.verdict.reason.iter().flat_map(|reason| reason.lines().take(12));
    lines.extend(
        headline
            .caveat
            .as_deref()
            .into_iter()
            .chain(reason)
            .chain(build.job.url.as_deref())
            .map(|line| format!("  {}", printable(line))),
    );
    lines.extend(build.remarks().map(|notice| format!("  {DIM}note: {}{DIM:#}", printable(&notice.text))));
    lines
}

fn explain(build: &Build, cause: &Finding) -> Vec<String> {
    let qualifiers = Some(cause.qualifiers().join(", ")).filter(|text| !text.is_empty());
    let qualifiers = qualifiers.map_or(String::new(), |text| format!(" {DIM}({text}){DIM:#}"));
    let mut lines =
        vec![format!("{BOLD}{}:{BOLD:#} {}{qualifiers}", printable(&cause.label()), printable(&cause.summary))];
    if let Some(step) = cause.step {
        let path: Vec<String> =
            build.path(step).into_iter().map(|step| words::shorten(build.steps[step].title(), 60)).collect();
        lines.push(format!("  {DIM}in{DIM:#} {}", printable(&path.join(" > "))));
    }
    let anchor = cause.excerpt.iter().position(|row| row.place == cause.anchor).unwrap_or(0);
    let shown = cause.excerpt.iter().skip((anchor + 4).saturating_sub(EXCERPT_ROWS)).take(EXCERPT_ROWS);
    let width = cause.last.line.to_string().len();
    let mut next_row = None;
    for row in shown {
        if next_row.replace(row.place.row + 1).is_some_and(|expected| expected != row.place.row) {
            lines.push(format!("  {DIM}  {:>width$}{DIM:#}", "…"));
        }
        let (mark, style) =
            if row.place == cause.anchor { ('>', AnsiColor::Red.on_default()) } else { (' ', Style::new()) };
        lines.push(format!(
            "  {style}{mark}{style:#} {DIM}{:>width$} │{DIM:#} {style}{}{style:#}",
            row.place.line,
            printable(&row.text)
        ));
    }
    if let Some(more) = next_row.and_then(|next| (cause.last.row + 1).checked_sub(next)).filter(|&more| more > 0) {
        lines.push(format!("  {DIM}  {:>width$}   {} in --finding 1{DIM:#}", "…", words::count(more, "more row")));
    }
    lines.extend(cause.advice.iter().map(|advice| format!("  {DIM}try:{DIM:#} {}", printable(advice))));
    lines
        .extend(cause.link.iter().chain(&cause.source_url).map(|url| format!("  {DIM}see:{DIM:#} {}", printable(url))));
    lines
}

/// What followed from the first finding, and the other findings.
fn others(build: &Build, extent: Extent) -> Vec<String> {
    let line = |word: &str, finding: &Finding| {
        let summary = printable(&words::shorten(&finding.summary, 140));
        format!("  {DIM}{word}:{DIM:#} {summary} {DIM}(line {}){DIM:#}", finding.anchor.line)
    };
    if extent == Extent::All {
        return (1..).zip(&build.findings).skip(1).map(|(number, it)| line(&format!("finding {number}"), it)).collect();
    }
    let consequences = build.consequences(0).filter(|finding| !finding.only_names_command());
    let mut lines: Vec<String> = consequences.map(|finding| line("then", finding)).collect();
    let others = || build.findings.iter().skip(1).filter(|finding| finding.consequence_of.is_none());
    let mut told: HashSet<&str> = build.findings.iter().take(1).map(|cause| cause.summary_parts().0).collect();
    let distinct: Vec<&Finding> =
        others().filter(|it| told.insert(it.summary_parts().0)).take(OTHER_FINDINGS).collect();
    lines.extend(distinct.iter().map(|finding| line("also", finding)));
    if let Some(more) = others().count().checked_sub(distinct.len()).filter(|&more| more > 0) {
        lines.push(format!("  {DIM}and {more} more in --all{DIM:#}"));
    }
    lines
}

/// Opens what failed, and folds runs of steps that did not.
fn tree(build: &Build, children: &Children, parent: Option<usize>, extent: Extent, lines: &mut Vec<String>) {
    let Some(own) = children.get(&parent) else { return };
    let is_unfolded = build.verdict.expected || extent == Extent::All;
    let failed = !matches!(build.verdict.status, Status::Success | Status::Unknown);
    let is_plain = |step: &Step| matches!(step.status, Status::Success | Status::Skipped) && !step.contains_failure;
    let alike = |&a: &usize, &b: &usize| {
        let (a, b) = (&build.steps[a], &build.steps[b]);
        (failed || parent.is_some()) && !is_unfolded && is_plain(a) && is_plain(b) && a.status == b.status
    };
    for (number, run) in own.chunk_by(alike).enumerate() {
        let step = &build.steps[run[0]];
        let (indent, (icon, color)) = ("  ".repeat(step.depth), look(step.status));
        if number == SIBLINGS && !is_unfolded {
            return lines.push(format!("{indent}{DIM}… more in --all{DIM:#}"));
        } else if run.len() > 3 {
            let (count, word, costly) = (run.len(), step.status.word(), costliest(build, run).unwrap_or_default());
            lines.push(format!("{indent}{color}{icon}{color:#} {DIM}{count} steps {word}{costly}{DIM:#}"));
            continue;
        }
        for &index in run {
            let step = &build.steps[index];
            let word = (step.status != Status::Success).then(|| step.status.word().to_string());
            let notes: Vec<String> =
                [word, step.note.clone(), step.duration_ms.map(words::duration)].into_iter().flatten().collect();
            let notes = if notes.is_empty() {
                String::new()
            } else {
                format!("  {DIM}{}{DIM:#}", printable(&notes.join(", ")))
            };
            lines.push(format!(
                "{indent}{color}{icon}{color:#} {}{notes}",
                printable(&words::shorten(step.title(), 100))
            ));
            if !is_plain(step) || is_unfolded || own.len() == 1 && parent.is_none() {
                tree(build, children, Some(index), extent, lines);
            }
        }
    }
}

/// Names the one of `steps` that took longest, if that was a large share of the build's time.
fn costliest(build: &Build, steps: &[usize]) -> Option<String> {
    let step = steps.iter().map(|&step| &build.steps[step]).max_by_key(|step| step.duration_ms)?;
    let ms =
        step.duration_ms.filter(|&ms| ms >= LONG_STEP_MS && Some(ms.saturating_mul(5)) >= build.verdict.duration_ms)?;
    Some(format!("; \"{}\" took {}", printable(&words::shorten(step.title(), 60)), words::duration(ms)))
}

fn look(status: Status) -> (char, Style) {
    let style = match status {
        Status::Success => AnsiColor::Green.on_default(),
        Status::Failure => AnsiColor::Red.on_default(),
        Status::InfraFailure => AnsiColor::Magenta.on_default(),
        Status::Canceled => AnsiColor::Blue.on_default(),
        Status::Warning => AnsiColor::Yellow.on_default(),
        _ => DIM,
    };
    (status.sign(), style)
}
