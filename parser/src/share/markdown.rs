//! A digest or a comparison as Markdown for a pull request or a chat. Text from the log stands only in code spans and fences.

use super::{Digest, ShareOptions};
use crate::model::words::{self, printable};
use crate::model::{Build, Case, Change, Comparison, Edit, ExcerptRow, Finding, Group, Subject, Word};

const EXCERPT_ROWS: usize = 20;
const LONGEST_RERUN: usize = 600;
const LIST_ROWS: usize = 40;

/// Writes `digest` as Markdown. `url` is the digest's link.
pub(super) fn markdown(digest: &Digest, url: &str) -> String {
    let (build, headline) = (&digest.build, digest.build.headline());
    let job = [&build.job.name, &build.job.number].into_iter().flatten().cloned().collect::<Vec<_>>().join(" #");
    let qualifiers: String =
        headline.qualifiers.iter().map(|word| format!(" {}", escaped(word))).collect::<Vec<_>>().join(",");
    let mut blocks = vec![format!(
        "**{}**{qualifiers}: {}",
        headline.outcome,
        code(if job.is_empty() { &build.source.name } else { &job })
    )];
    blocks.extend(build.news().map(|news| format!("**{}**", escaped(news))));
    blocks.extend(Some(build.provenance().join(" · ")).filter(|facts| !facts.is_empty()).map(|facts| code(&facts)));
    blocks.extend(digest.note.iter().map(|note| format!("> {}", escaped(note))));
    blocks.extend(headline.caveat.as_deref().map(escaped));
    blocks.extend(build.verdict.reason.iter().map(|reason| fenced("text", reason.lines())));
    let cause = build.findings.first();
    if let Some(cause) = cause {
        let qualifiers =
            Some(cause.qualifiers().join(", ")).filter(|text| !text.is_empty()).map(|text| format!(" ({text})"));
        blocks.push(format!(
            "**{}**{}: {}",
            escaped(&cause.label()),
            qualifiers.unwrap_or_default(),
            code(&cause.summary)
        ));
        let path = cause
            .step
            .map(|step| build.path(step).into_iter().map(|step| code(&words::shorten(build.steps[step].title(), 80))));
        blocks.extend(path.map(|path| format!("In {}", path.collect::<Vec<_>>().join(" › "))));
    }
    let selected: Vec<&ExcerptRow> = digest.selected().collect();
    let selects_cause = selected.iter().take(EXCERPT_ROWS).any(|row| cause.is_some_and(|it| it.anchor == row.place));
    if let Some(cause) = cause.filter(|_| !selects_cause) {
        let anchor = cause.excerpt.iter().position(|row| row.place == cause.anchor).unwrap_or(0);
        blocks.extend(quoted(cause.excerpt.iter().skip((anchor + 4).saturating_sub(EXCERPT_ROWS)).collect()));
    }
    if let Some(first) = selected.first().filter(|_| !selects_cause) {
        blocks.push(format!("The sender's selection, from line {}:", words::number(first.place.line)));
    }
    blocks.extend(quoted(selected));
    blocks.extend(cause.and_then(|cause| cause.advice.as_deref()).map(escaped));
    blocks.extend(cause.and_then(|cause| link("Known issue", cause.link.as_ref()?)));
    blocks.extend(cause.and_then(|cause| link("The line at this commit", cause.source_url.as_ref()?)));
    blocks.extend(other_causes(build));
    blocks.extend(bullets(build.remarks().map(|notice| format!("Note: {}", escaped(&notice.text)))));
    blocks.push(open_in(url));
    words::defused(&(blocks.join("\n\n") + "\n"))
}

fn quoted(rows: Vec<&ExcerptRow>) -> Option<String> {
    let more = (rows.len() > EXCERPT_ROWS).then_some("…");
    (!rows.is_empty()).then(|| fenced("text", rows.iter().take(EXCERPT_ROWS).map(|row| row.text.as_str()).chain(more)))
}

/// The groups of failed tests, and each further finding that is another cause.
fn other_causes(build: &Build) -> Vec<String> {
    let tests = build.tests.as_ref().filter(|tests| tests.failed > 1);
    let groups = tests.map_or(&[][..], |tests| &tests.groups);
    let mut blocks: Vec<String> = tests.iter().map(|tests| format!("**{}**", tests.summary())).collect();
    blocks.extend(bullets(
        groups.iter().map(|group| format!("{} with {}", words::number(group.count), code(&group.reason()))),
    ));
    let without_numbers = |text: &str| text.replace(char::is_numeric, "");
    let is_told = |it: &&Finding| {
        groups.iter().any(|group| without_numbers(&group.summary) == without_numbers(it.summary_parts().0))
    };
    let others = build.distinct_causes().into_iter().skip(1).filter(|it| !is_told(it));
    blocks.extend(bullets(
        others.map(|it| format!("Also, {}: {}", escaped(&it.label().to_lowercase()), code(&it.summary))),
    ));
    let rerun = build.tests.as_ref().and_then(|tests| tests.rerun.as_ref()).filter(|line| line.len() <= LONGEST_RERUN);
    blocks.extend(rerun.map(|line| format!("Run again: {}", code(line))));
    blocks
}

/// Only a web address becomes a link.
fn link(name: &str, url: &str) -> Option<String> {
    (url.starts_with("https://") || url.starts_with("http://")).then(|| any_link(name, url))
}

fn any_link(name: &str, url: &str) -> String {
    format!("[{name}](<{}>)", printable(url).replace(['<', '>', ' '], ""))
}

pub(super) fn code(text: &str) -> String {
    let text = printable(text);
    let (ticks, padding) = (words::backticks(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn fenced<'a>(language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let text =
        lines.map(|line| printable(&words::shorten(&line.replace('\t', "    "), 200))).collect::<Vec<_>>().join("\n");
    words::fenced(language, &text)
}

pub(super) fn escaped(text: &str) -> String {
    printable(text).chars().flat_map(|c| [r"\`*_[]<>|#!&~@".contains(c).then_some('\\'), Some(c)]).flatten().collect()
}

/// A comparison that has been redacted, for a review comment. `url` is its link.
pub(super) fn comparison_markdown(comparison: &Comparison, url: &str) -> String {
    let sentence = |words| Word::joined(words, code);
    let [before, after] = comparison.names.each_ref().map(|name| code(name));
    let mut blocks = vec![format!("**{}**: {before} → {after}", comparison.summary())];
    blocks.extend(comparison.news.cause.iter().map(|cause| code(cause)));
    let case = |case: &Case| format!("{} {}", code(case.path()), sentence(case.sentence()));
    blocks.extend(bullets(comparison.leading_cases().map(case)));
    let group = |group: &Group| {
        let cases = group.cases.iter().filter(|_| comparison.subject == Subject::Folders && group.case_count <= 3);
        let paths: Vec<String> = cases.map(|&case| code(comparison.cases[case as usize].path())).collect();
        let colon = if paths.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", sentence(group.sentence(comparison.subject)), paths.join(", "))
    };
    blocks.extend(bullets(comparison.telling_groups().map(group)));
    for case in comparison.cases.iter().filter(|_| comparison.subject != Subject::Folders) {
        blocks.extend(case.has_new_result().then(|| format!("Result: {}", sentence(case.sentence()))));
        let mut lines = Vec::new();
        for step in case.steps.iter().filter(|step| step.is_notable()) {
            let said = Word::joined(step.sentence(comparison.subject), str::to_string);
            let name = step.names.iter().rev().flatten().next().unwrap_or(&step.title);
            lines.push(format!("{} {name} ({said})", step.change().map_or('!', Change::mark)));
            if step.is_on_one_side() {
                let sign = if step.names[0].is_none() { '+' } else { '-' };
                lines.extend(step.listed_edits().take(4).map(|edit| format!("{sign}     {}", edit.in_one_line())));
                continue;
            }
            for edit in step.edits.iter().filter(|edit| !edit.is_white_space && edit.part != Edit::PLACE) {
                let changed = edit.shortened(120).changed_lines().into_iter().take(8);
                lines.extend(changed.map(|(sign, line)| {
                    format!("{}     {} {}: {line}", sign.mark(), edit.part, edit.name).replacen(" : ", ": ", 1)
                }));
            }
        }
        let more = (lines.len() > LIST_ROWS).then_some("…");
        let shown = lines.iter().take(LIST_ROWS).map(String::as_str).chain(more);
        blocks.extend((!lines.is_empty()).then(|| fenced("diff", shown)));
    }
    let version =
        |(name, [old, new]): &(String, [String; 2])| format!("{} {} to {}", code(name), escaped(old), escaped(new));
    blocks.extend(bullets(comparison.news.versions.iter().map(version)));
    blocks.extend(bullets(comparison.news.warnings.iter().map(|(_, text)| format!("New: {}", code(text)))));
    blocks.extend(Some(comparison.remarks().join(", ")).filter(|remarks| !remarks.is_empty()));
    blocks.push(open_in(url));
    words::defused(&(blocks.join("\n\n") + "\n"))
}

/// Writes the closing link, or a hint if it points at the sender's own machine, where nobody else can open it.
fn open_in(url: &str) -> String {
    if ShareOptions::is_private(url) {
        return "_For a link here, give the address of a whyred page: in Share, with `--base`, or in `WHYRED_BASE_URL`._".into();
    }
    any_link("Open in whyred", url)
}

fn bullets(items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<String> = items.collect();
    if let Some(more) = items.len().checked_sub(LIST_ROWS).filter(|&more| more > 0) {
        items.splice(LIST_ROWS.., [format!("and {} more", words::number(more as u64))]);
    }
    (!items.is_empty()).then(|| format!("- {}", items.join("\n- ")))
}
