//! Shows the sender all that will leave: the link's content, the Markdown, and what is redacted in a saved page.

use leptos::prelude::*;
use whyred_parser::internal::{Opened, REDACTED, SavedPreview, Shared, words};

use super::text::with_placeholders;

pub fn of_link(Shared { opened, preview: text, .. }: &Shared) -> impl IntoView + use<> {
    let coverage = match opened {
        Opened::Build(digest) => digest.coverage(),
        Opened::Comparison(comparison) => format!("The comparison. {}", comparison.omissions()),
    };
    preview(format!("{coverage} {}", redactions(text)), "What the link holds", text)
}

pub fn of_markdown(markdown: &str) -> impl IntoView + use<> {
    preview(format!("This is all that is copied. {}", redactions(markdown)), "What the Markdown holds", markdown)
}

pub fn of_saved_page(redacted: &SavedPreview) -> impl IntoView + use<> {
    let changes = match (redacted.count, redacted.rows.len() as u64) {
        (0, _) => "Nothing in it looked like a secret.".into(),
        (count, listed) if listed < count => {
            format!("{} are redacted; these are the first.", words::count(count, "line"))
        }
        (count, _) => format!("Redacted: {}.", words::count(count, "line")),
    };
    let rows: Vec<String> = redacted.rows.iter().map(|row| format!("{:>5}  {}", row.place.line, row.text)).collect();
    view! {
        {preview(format!("The file holds the whole log. {changes}"), "What is redacted in the file", &rows.join("\n"))}
        {preview("Beside the log, it holds:".into(), "What the file holds beside the log", &redacted.enclosed.join("\n"))}
    }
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
