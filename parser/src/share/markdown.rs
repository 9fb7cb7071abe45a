//! A digest as Markdown for a pull request or a chat. Text from the log stands only in code spans and fences.

use super::Digest;
use crate::model::words::{self, printable};

const EXCERPT_ROWS: usize = 20;

/// `url` is the digest's link.
pub fn markdown(digest: &Digest, url: &str) -> String {
    let (build, headline) = (&digest.build, digest.build.headline());
    let job = [&build.job.name, &build.job.number].into_iter().flatten().cloned().collect::<Vec<_>>().join(" #");
    let qualifiers: String =
        headline.qualifiers.iter().map(|word| format!(" {}", escaped(word))).collect::<Vec<_>>().join(",");
    let mut blocks = vec![format!(
        "**{}**{qualifiers}: {}",
        headline.outcome,
        code(if job.is_empty() { &build.source.name } else { &job })
    )];
    blocks.extend(digest.note.iter().map(|note| format!("> {}", escaped(note))));
    blocks.extend(headline.caveat.map(String::from));
    blocks.extend(build.verdict.reason.iter().map(|reason| fenced(reason.lines())));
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
    let rows: Vec<_> = match (digest.selection, cause) {
        (Some(_), _) => digest.selected().collect(),
        (None, Some(cause)) => {
            let anchor = cause.excerpt.iter().position(|row| row.place == cause.anchor).unwrap_or(0);
            cause.excerpt.iter().skip((anchor + 4).saturating_sub(EXCERPT_ROWS)).collect()
        }
        (None, None) => Vec::new(),
    };
    if !rows.is_empty() {
        let more = (rows.len() > EXCERPT_ROWS).then_some("…");
        blocks.push(fenced(rows.iter().take(EXCERPT_ROWS).map(|row| row.text.as_str()).chain(more)));
    }
    blocks.extend(cause.and_then(|cause| cause.advice.as_deref()).map(escaped));
    blocks.push(format!("[Open in whyred](<{}>)", printable(url).replace(['<', '>', ' '], "")));
    blocks.join("\n\n") + "\n"
}

/// More backticks than any run in `text`.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn code(text: &str) -> String {
    let text = printable(text);
    let (ticks, padding) = (backticks(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text =
        lines.map(|line| printable(&words::shorten(&line.replace('\t', "    "), 200))).collect::<Vec<_>>().join("\n");
    let fence = backticks(&text, 3);
    format!("{fence}text\n{text}\n{fence}")
}

fn escaped(text: &str) -> String {
    printable(text).chars().flat_map(|c| [r"\`*_[]<>|#!&~@".contains(c).then_some('\\'), Some(c)]).flatten().collect()
}
