//! A comparison as text for a terminal.

use anstyle::{AnsiColor, Style};
use whyred_parser::internal::words::{self, printable};
use whyred_parser::internal::{Case, Change, Comparison, Edit, Sign, StepPair, Subject, Word, marking};

use super::{BOLD, DIM};

const RED: Style = AnsiColor::Red.on_default();
/// No more than this many lines of an edit are shown, and this many items of a list.
const EDIT_LINES: usize = 24;
const ITEMS: usize = 30;
/// A change that was made in no more cases than this has them listed.
const FEW_CASES: u64 = 5;

pub fn render(comparison: &Comparison) -> String {
    let [before, after] = comparison.names.each_ref().map(|name| printable(name));
    let (lead, cause) = match comparison.news.cause.as_deref().map(printable) {
        cause if comparison.are_both_red() => (cause, None),
        cause => (None, cause),
    };
    let mut lines: Vec<String> =
        lead.into_iter().chain([comparison.summary()]).map(|it| format!("{BOLD}{it}{BOLD:#}")).collect();
    lines.push(format!("  {DIM}{before} → {after}{DIM:#}"));
    lines.extend(comparison.remarks().iter().map(|remark| format!("  {DIM}{remark}{DIM:#}")));
    lines.extend(cause.map(|cause| format!("  {cause}")));
    let leading =
        |case: &Case| format!("{} {}  {}", mark(case.change()), printable(case.path()), sentence(case.sentence()));
    let mut sections: Vec<Vec<String>> =
        vec![lines, comparison.leading_cases().map(leading).collect(), groups(comparison)];
    sections.extend(
        comparison
            .cases
            .iter()
            .filter(|_| comparison.subject != Subject::Folders)
            .map(|case| tree(case, comparison.subject)),
    );
    sections.push(news(comparison));
    sections.retain(|section| !section.is_empty());
    sections.iter().map(|section| section.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// What follows a build that was held against a passing run.
pub fn render_against(comparison: &Comparison) -> String {
    let mut lines =
        vec![format!("{BOLD}Against {}:{BOLD:#} {}", printable(&comparison.names[0]), comparison.summary())];
    let slower = comparison.cases.iter().flat_map(|case| &case.steps).filter(|step| step.slowdown().is_some());
    lines.extend(slower.take(ITEMS).map(|step| format!("  {}", line_of(step, Subject::Logs))));
    lines.extend(news(comparison).into_iter().map(|line| format!("  {line}")));
    format!("\n{}\n", lines.join("\n"))
}

fn groups(comparison: &Comparison) -> Vec<String> {
    let mut lines = Vec::new();
    for group in comparison.telling_groups() {
        lines.push(format!("{} {}", mark(Some(group.change)), sentence(group.sentence(comparison.subject))));
        if comparison.subject == Subject::Folders && group.case_count <= FEW_CASES {
            let path = |&case: &u32| format!("    {DIM}{}{DIM:#}", printable(comparison.cases[case as usize].path()));
            lines.extend(group.cases.iter().map(path));
            lines.extend(group.edit.iter().flat_map(|it| edit(it, "    ").into_iter().skip(1)));
        }
    }
    lines
}

fn tree(case: &Case, subject: Subject) -> Vec<String> {
    let mut lines = Vec::new();
    if case.has_new_result() {
        lines.push(format!("{} Result: {}", mark(Some(Change::Changed)), sentence(case.sentence())));
        lines.extend(case.result.iter().flat_map(|it| edit(it, "    ")));
    }
    for step in case.condensed().iter().filter(|_| case.steps.iter().any(StepPair::is_notable)) {
        let indent = "  ".repeat(step.depth as usize);
        if step.left_out > 0 {
            lines.push(format!("{indent}  {DIM}{}{DIM:#}", words::count(step.left_out.into(), "unchanged step")));
            continue;
        }
        lines.push(format!("{indent}{}", line_of(step, subject)));
        if step.is_on_one_side() {
            let setting =
                |it: &Edit| format!("{indent}    {DIM}{}{DIM:#}", printable(&words::shorten(&it.in_one_line(), 200)));
            lines.extend(step.listed_edits().take(ITEMS).map(setting));
        } else {
            lines.extend(
                step.listed_edits().filter(|it| !it.is_white_space).flat_map(|it| edit(it, &format!("{indent}    "))),
            );
        }
    }
    lines
}

fn line_of(step: &StepPair, subject: Subject) -> String {
    let mut said = vec![sentence(step.sentence(subject))];
    if let [Some(before), Some(after)] = step.status {
        said.extend((before != after).then(|| format!("{} → {}", before.word(), after.word())));
    }
    if let ([Some(before), Some(after)], Some(_)) = (step.duration_ms, step.slowdown()) {
        said.push(format!("{} → {}", words::duration(before), words::duration(after)));
    }
    let title = printable(&words::shorten(&step.title, 120));
    said.extend(step.is_new_and_failed().then(|| "failed".into()));
    let mark = if step.is_new_and_failed() { format!("{RED}+{RED:#}") } else { mark(step.change()) };
    format!("{mark} {title}  {}", said.join(", ")).trim_end().into()
}

fn edit(edit: &Edit, indent: &str) -> Vec<String> {
    let line = |((sign, _), marked): (&(Sign, String), marking::Marked)| {
        let style = match sign {
            Sign::Added => AnsiColor::Green.on_default(),
            Sign::Removed => RED,
            _ => DIM,
        };
        let stretch = |(text, differs): &(String, bool)| {
            let style = if *differs { style.invert() } else { style };
            format!("{style}{}{style:#}", printable(text))
        };
        let text: String = marking::folded(&marked, 160).iter().map(stretch).collect();
        format!("{indent}  {style}{}{style:#} {text}", sign.mark())
    };
    let more = (edit.lines.len() > EDIT_LINES).then(|| format!("{indent}  {DIM}… more in --json{DIM:#}"));
    let head = format!("{indent}{}", sentence(edit.subject()));
    [head].into_iter().chain(edit.lines.iter().zip(edit.marked()).take(EDIT_LINES).map(line)).chain(more).collect()
}

fn news(comparison: &Comparison) -> Vec<String> {
    let mut lines = Vec::new();
    let mut list = |title: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("{title}:")));
        lines.extend(items.iter().take(ITEMS).map(|item| format!("  {}", printable(item))));
        lines
            .extend((items.len() > ITEMS).then(|| format!("  {DIM}and {} more in --json{DIM:#}", items.len() - ITEMS)));
    };
    let news = &comparison.news;
    list("Changed versions", news.versions.iter().map(|(name, [old, new])| format!("{name} {old} to {new}")).collect());
    list(
        "New warnings",
        news.warnings.iter().map(|(line, text)| format!("{line}: {}", words::shorten(text, 160))).collect(),
    );
    lines
}

fn mark(change: Option<Change>) -> String {
    let style: Style = match change {
        Some(Change::Added) => AnsiColor::Green.on_default(),
        Some(Change::Removed) => RED,
        Some(Change::Changed) => AnsiColor::Yellow.on_default(),
        Some(Change::Renamed | Change::Moved) => AnsiColor::Blue.on_default(),
        _ => DIM,
    };
    format!("{style}{}{style:#}", change.map_or(' ', Change::mark))
}

fn sentence(words: Vec<Word>) -> String {
    let word = |word| match word {
        Word::Plain(text) => text,
        Word::Quoted(text) => format!("{BOLD}`{}`{BOLD:#}", printable(&text)),
    };
    words.into_iter().map(word).collect()
}
