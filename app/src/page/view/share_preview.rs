//! Shows the sender all that will leave: the link's content, the Markdown, and what is redacted in a saved page.

use leptos::prelude::*;
use whyred_parser::internal::{Digest, DigestRow, Opened, REDACTED, Redacted, words};

use super::text::with_placeholders;

pub fn of_link(opened: &Opened) -> impl IntoView + use<> {
    let (coverage, text) = match opened {
        Opened::Build(digest) => (digest.coverage(), contents(digest).join("\n")),
        Opened::Comparison(comparison) => {
            (format!("The comparison. {}", comparison.omissions()), comparison.texts().join("\n"))
        }
    };
    preview(format!("{coverage} {}", redactions(&text)), "What the link holds", &text)
}

pub fn of_markdown(markdown: &str) -> impl IntoView + use<> {
    preview(format!("This is all that is copied. {}", redactions(markdown)), "What the Markdown holds", markdown)
}

pub fn of_saved_page(redacted: &Redacted) -> impl IntoView + use<> {
    let changes = match (redacted.count, redacted.rows.len() as u64) {
        (0, _) => "Nothing in it looked like a secret.".into(),
        (count, listed) if listed < count => {
            format!("{} are redacted; these are the first.", words::count(count, "line"))
        }
        (count, _) => format!("Redacted: {}.", words::count(count, "line")),
    };
    let rows: Vec<String> = redacted.rows.iter().map(|row| format!("{:>5}  {}", row.place.line, row.text)).collect();
    preview(format!("The file holds the whole log. {changes}"), "What is redacted in the file", &rows.join("\n"))
}

fn preview(caption: String, label: &'static str, text: &str) -> impl IntoView + use<> {
    view! {
        <p class="muted">{caption}</p>
        {(!text.is_empty()).then(|| view! { <pre class="preview" tabindex="0" aria-label=label>{with_placeholders(text)}</pre> })}
    }
}

fn redactions(text: &str) -> String {
    match text.matches(REDACTED).count() as u64 {
        0 => "Nothing in it looked like a secret.".into(),
        count => format!("{} redacted.", words::count(count, "place")),
    }
}

/// Lists every string in the digest, so that the sender can check them.
fn contents(digest: &Digest) -> Vec<String> {
    let (build, headline) = (&digest.build, digest.build.headline());
    let mut lines = vec![
        format!("{} {}", headline.outcome, headline.qualifiers.join(", ")),
        format!("{}, {}", build.source.name, words::size(build.source.bytes)),
    ];
    lines.extend(
        [&build.job.name, &build.job.number, &build.job.url, &build.verdict.reason, &digest.note]
            .into_iter()
            .flatten()
            .cloned(),
    );
    lines.extend(build.notices.iter().map(|notice| notice.text.clone()));
    lines.extend(build.findings.iter().map(|finding| format!("{}: {}", finding.label(), finding.summary)));
    lines.push(String::new());
    lines.extend(digest.rows.iter().map(|row| {
        if let DigestRow::Text(row) = row { format!("{:>5}  {}", row.place.line, row.text) } else { "    …".into() }
    }));
    for step in &build.steps {
        let indent = "  ".repeat(step.depth);
        let name = if step.name.contains(step.title()) {
            step.name.clone()
        } else {
            format!("{} ({})", step.title(), step.name)
        };
        lines.push(format!("{indent}{name}: {} {}", step.status.word(), step.note.as_deref().unwrap_or("")));
        lines.extend(
            step.details
                .iter()
                .flat_map(|details| details.texts())
                .map(|text| format!("{indent}    {}", text.trim_end())),
        );
    }
    lines.extend(build.fields.iter().map(|field| format!("{}: {}", field.name, field.value)));
    lines.extend(build.findings.iter().flat_map(|finding| finding.reasons.iter().cloned()));
    lines
}
