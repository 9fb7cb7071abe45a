//! The share panel: the link, exactly what it holds, and the other ways to pass a failure on.

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::internal::{Budget, Digest, DigestRow, Opened, REDACTED, Redaction, ShareOptions, open_link, words};

use super::text::with_placeholders;
use crate::page::browser;
use crate::page::logic::address;
use crate::page::state::{Pane, Session, Settings};
use crate::protocol::{Request, Response, Shared};

type Made = Option<Result<Shared, String>>;

pub fn share(session: Session) -> impl IntoView {
    let (app, made) = (session.app, RwSignal::<Made>::new(None));
    let (note, texts) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let compares = session.only_compares() || session.pane.get_untracked() == Pane::Comparison;
    let is_private = address::is_private(&browser::own_address());
    let base = Memo::new(move |_| {
        Some(app.settings.read().public_address.clone())
            .filter(|public| is_private && !address::is_private(public))
            .unwrap_or_else(browser::own_address)
    });
    let redaction = move || {
        let (settings, texts) =
            (app.settings.read(), texts.read().split(',').map(|text| text.trim().to_string()).collect());
        Redaction {
            emails: settings.redact_emails,
            addresses: settings.redact_addresses,
            homes: settings.redact_homes,
            texts,
        }
    };
    let asked = StoredValue::new(0);
    Effect::new(move || {
        let options = ShareOptions {
            base: base.get(),
            max_length: app.settings.read().link_length,
            note: note.get(),
            selection: session.selected_places(),
            redaction: redaction(),
        };
        if session.is_linked() {
            return made.set(passed_on(session, &options.base).map(|(url, opened)| Ok(Shared::new(url, opened))));
        }
        // A link that was made for other choices must not be copied meanwhile.
        made.set(None);
        asked.update_value(|number| *number += 1);
        let number = asked.get_value();
        session.ask(if compares { Request::ShareComparison } else { Request::Share }(options), move |response| {
            match response {
                _ if asked.try_get_value() != Some(number) => {}
                Response::Shared(shared) => made.set(Some(Ok(*shared))),
                Response::Failed(why) => made.set(Some(Err(why))),
                _ => {}
            }
        });
    });
    let ready = move || made.get().and_then(Result::ok);
    let last = Memo::new(move |last: Option<&Option<Opened>>| {
        ready().map(|made| made.opened).or_else(|| last.cloned().flatten())
    });
    let copy = move |as_markdown: bool| {
        let text = move |made: Shared| if as_markdown { made.markdown } else { made.url };
        move |_| ready().into_iter().for_each(|made| app.copy(text(made), "Copied.".into()))
    };
    let select_all = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    let link = move || {
        match made.get() {
        Some(Ok(Shared { url, .. })) => view! { <input type="text" class="mono" readonly data-share-url aria-label="Permalink" value=url on:focus=select_all /> }.into_any(),
        Some(Err(why)) => view! { <p class="fault" role="alert">"No link: " {why} "."</p> }.into_any(),
        None => view! { <input type="text" disabled aria-label="Permalink" value="Making the link…" /> }.into_any(),
    }
    };
    view! {
        <div class="fields">{link} <button class="primary" on:click=copy(false)>"Copy link"</button></div>
        {is_private.then(|| public_address(session, base))}
        {(!session.is_linked()).then(|| choices(session, (!compares).then_some(note), texts))}
        <h3>"What the link holds"</h3>
        {move || last.get().map(|opened| preview(&opened))}
        <div class="fields">
            <button on:click=copy(true)>"Copy as Markdown"</button>
            {(!session.is_linked() && !compares).then(|| view! { <button on:click=move |_| save_page(session, redaction())>"Save as one HTML file"</button> })}
            <span class="spacer" />
            <span class="muted">{move || ready().map(|made| words::count(made.url.len() as u64, "character"))}</span>
        </div>
    }
}

/// The link that is open, at this page's address.
fn passed_on(session: Session, base: &str) -> Option<(String, Opened)> {
    let link = session.link.get_value()?;
    let rebased = |(_, rest): (&str, &str)| format!("{base}#d={}", rest.split_whitespace().collect::<String>());
    Some((link.split_once("#d=").map_or(link.trim().into(), rebased), open_link(&link).ok()?))
}

fn public_address(session: Session, base: Memo<String>) -> impl IntoView {
    let app = session.app;
    let is_dead = move || address::is_private(&base.read());
    let changed =
        move |event| app.change_settings(|settings| settings.public_address = event_target_value(&event).trim().into());
    view! {
        <label class="field address" class:warning=is_dead>
            {move || if is_dead() { "Others cannot open this link: the page runs on your own machine. Give the address of a public copy of whyred." } else { "Links open at" }}
            <input type="url" placeholder="https://example.com/whyred/" value=app.settings.read_untracked().public_address.clone() on:input=changed />
        </label>
    }
}

fn choices(session: Session, note: Option<RwSignal<String>>, texts: RwSignal<String>) -> impl IntoView {
    let app = session.app;
    let length = move |(length, name): (usize, &'static str)| {
        let choose = move |_| app.change_settings(|settings| settings.link_length = length);
        view! { <label><input type="radio" name="length" checked=app.settings.read_untracked().link_length == length on:change=choose /> {name} " " <span class="muted">{words::number(length as u64)}</span></label> }
    };
    let switch = move |name: &'static str, field: fn(&mut Settings) -> &mut bool| {
        let flip = move |event| app.change_settings(|settings| *field(settings) = event_target_checked(&event));
        view! { <label><input type="checkbox" checked=*field(&mut app.settings.get_untracked()) on:change=flip /> {name}</label> }
    };
    view! {
        <div class="choices">
            <span id="fits">"Fits in"</span>
            <div role="radiogroup" aria-labelledby="fits">{Budget::ALL.map(length)}</div>
            {note.map(|note| view! {
                <label for="note">"Note"</label>
                <input id="note" type="text" maxlength="240" placeholder="Optional" bind:value=note />
            })}
            <span id="redact">"Also redact"</span>
            <div role="group" aria-labelledby="redact">
                {switch("E-mail addresses", |it| &mut it.redact_emails)}
                {switch("IP addresses", |it| &mut it.redact_addresses)}
                {switch("Home folder names", |it| &mut it.redact_homes)}
            </div>
            <label for="texts">"And this text"</label>
            <input id="texts" type="text" spellcheck="false" placeholder="Any words, with commas between them" bind:value=texts />
        </div>
    }
}

fn preview(opened: &Opened) -> impl IntoView + use<> {
    let (coverage, text) = match opened {
        Opened::Build(digest) => (digest.coverage(), contents(digest).join("\n")),
        Opened::Comparison(comparison) => {
            (format!("The comparison. {}", comparison.omissions()), comparison.texts().join("\n"))
        }
    };
    let redacted = Some(text.matches(REDACTED).count() as u64).filter(|&count| count > 0);
    let redacted = redacted.map_or("Nothing in it looked like a secret.".into(), |count| {
        format!("{} redacted.", words::count(count, "place"))
    });
    view! {
        <p class="muted">{coverage} " " {redacted}</p>
        <pre class="preview" tabindex="0" aria-label="What the link holds">{with_placeholders(&text)}</pre>
    }
}

/// Every string in the digest.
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

fn save_page(session: Session, redaction: Redaction) {
    let app = session.app;
    app.say("Redacting and packing the log…");
    session.ask_with(Request::Archive(redaction), &[], move |response, blob| match (response, blob) {
        (Response::Archived(name), Some(gzipped)) => spawn_local(async move {
            match browser::single_file(&name, &gzipped).await {
                Ok(page) => {
                    browser::save(&format!("{name}.html"), &page);
                    app.say("Saved, with its secrets redacted.");
                }
                Err(why) => app.say(format!("Cannot save the page: {why}.")),
            }
        }),
        (Response::Failed(why), _) => session.lose(&why),
        _ => {}
    });
}
