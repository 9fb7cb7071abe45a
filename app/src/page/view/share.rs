//! The share panel: the link, exactly what it holds, and the other ways to pass a failure on.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::internal::{Budget, Choices, Opened, SavedPreview, ShareOptions, Shared, words};

use super::share_preview;
use crate::page::browser;
use crate::page::state::{Pane, Session, Settings};
use crate::protocol::{Request, Response};

type Made = Option<Result<Shared, String>>;

#[derive(Clone, Copy, PartialEq)]
enum Preview {
    Link,
    Markdown,
    Brief,
    SavedPage,
}

pub fn share(session: Session) -> impl IntoView {
    let (app, made) = (session.app, RwSignal::<Made>::new(None));
    let compares = session.only_compares() || session.focus.pane.get_untracked() == Pane::Comparison;
    let can_save = !session.is_linked() && !compares;
    let is_local = ShareOptions::is_private(&browser::own_address());
    let base = Memo::new(move |_| {
        Some(app.settings.read().public_address.clone())
            .filter(|public| is_local && !ShareOptions::is_private(public))
            .unwrap_or_else(browser::own_address)
    });
    let chosen = Memo::new(move |_| session.choices());
    let (asked, noted) = (StoredValue::new(0), StoredValue::new(String::new()));
    Effect::new(move || {
        let options = ShareOptions {
            base: base.get(),
            max_length: app.settings.read().link_length,
            choices: chosen.get(),
            shown_rows: session.filtered_selection(),
            ..ShareOptions::default()
        };
        // The old link was made with other options, and must not be copied while the new one is being made.
        made.set(None);
        asked.update_value(|number| *number += 1);
        let number = asked.get_value();
        if can_save && noted.get_value() != options.choices.note {
            noted.set_value(options.choices.note.clone());
            app.keep_digest(session);
        }
        session.share(options, compares, move |response| match response {
            _ if asked.try_get_value() != Some(number) => {}
            Response::Shared(shared) => made.set(Some(Ok(*shared))),
            Response::Failed(why) => made.set(Some(Err(why))),
            _ => {}
        });
    });
    let ready = move || made.get().and_then(Result::ok);
    // The preview stays while the next link is made, so that the panel does not jump with each key.
    let last = Memo::new(move |last: Option<&Option<Shared>>| ready().or_else(|| last.cloned().flatten()));
    let copy = move |text: fn(Shared) -> String| {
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
        <div class="fields">{link} <button class="primary" disabled=move || ready().is_none() on:click=copy(|made| made.url)>"Copy link"</button></div>
        {move || last.get().and_then(|made| selection_warning(session, &made.opened))}
        {move || last.get().and_then(|made| note_warning(&session.note.read_untracked(), &made.opened))}
        <Show when=move || session.cause.read().is_some() && !compares>
            <p class="fields"><span>"It leads with the cause that you chose."</span> <button class="quiet" on:click=move |_| session.set_cause(None)>"Undo"</button></p>
        </Show>
        {is_local.then(|| public_address(session, base))}
        {choices(session, !compares)}
        {previews(session, last, chosen, can_save)}
        <div class="fields">
            <button disabled=move || ready().is_none() on:click=copy(|made| made.markdown)>"Copy as Markdown"</button>
            {(!compares).then(|| view! {
                <button disabled=move || ready().is_none() on:click=copy(|made| made.brief.unwrap_or_default())>"Copy for an assistant"</button>
            })}
            {can_save.then(|| view! {
                <button title="It has the whole log, your note, your selection and what your rules found in it" on:click=move |_| save_page(session, chosen.get_untracked())>"Save as one HTML file"</button>
            })}
            <span class="spacer" />
            <span class="muted">{move || ready().map(|made| words::count(made.url.len() as u64, "character"))}</span>
        </div>
    }
}

/// Tells the sender if the link lacks some of the selection.
fn selection_warning(session: Session, opened: &Opened) -> Option<impl IntoView + use<>> {
    let Opened::Build(digest) = opened else { return None };
    let held = digest.selected().map(|row| row.place.line).collect::<BTreeSet<_>>().len() as u64;
    let selected = untrack(|| session.selected_lines());
    let said = if digest.selected().count() as u64 != selected && held < selected {
        format!(
            "Only {} of the {} selected lines fit this link. Select fewer, choose a longer link, or save the HTML file.",
            words::number(held),
            words::number(selected)
        )
    } else {
        digest.selected().find(|row| row.text.ends_with('…'))?;
        "The link cuts long lines short. The HTML file has them whole.".into()
    };
    (!session.is_linked()).then(|| warning(said))
}

fn note_warning(note: &str, opened: &Opened) -> Option<impl IntoView + use<>> {
    let Opened::Build(digest) = opened else { return None };
    let is_cut = digest.note.as_ref().is_some_and(|held| held.ends_with('…') && !note.ends_with('…'));
    is_cut.then(|| warning("Only the start of the note fits this link.".into()))
}

fn warning(said: String) -> impl IntoView {
    view! { <p class="field address warning" role="status">{said}</p> }
}

fn public_address(session: Session, base: Memo<String>) -> impl IntoView {
    let app = session.app;
    let is_dead = move || ShareOptions::is_private(&base.read());
    let changed =
        move |event| app.change_settings(|settings| settings.public_address = event_target_value(&event).trim().into());
    view! {
        <label class="field address" class:warning=is_dead>
            {move || if is_dead() { "Others cannot open this link: the page runs on your own machine. Give the address of a public copy of whyred." } else { "Links open at" }}
            <input type="url" placeholder="https://example.com/whyred/" value=app.settings.read_untracked().public_address.clone() on:input=changed />
        </label>
    }
}

fn choices(session: Session, has_note: bool) -> impl IntoView {
    let (app, note, texts) = (session.app, session.note, session.app.named_texts);
    let length = move |(length, name): (usize, &'static str)| {
        let choose = move |_| app.change_settings(|settings| settings.link_length = length);
        view! { <label><input type="radio" name="length" prop:checked=move || app.settings.read().link_length == length on:change=choose /> {name} " " <span class="muted">{words::number(length as u64)}</span></label> }
    };
    let switch = move |name: &'static str, field: fn(&mut Settings) -> &mut bool| {
        let flip = move |event| app.change_settings(|settings| *field(settings) = event_target_checked(&event));
        view! { <label><input type="checkbox" prop:checked=move || *field(&mut app.settings.get()) on:change=flip /> {name}</label> }
    };
    view! {
        <div class="choices">
            <span id="fits">"Fits in"</span>
            <div role="radiogroup" aria-labelledby="fits">{Budget::ALL.map(length)}</div>
            {has_note.then(|| view! {
                <label for="note">"Note"</label>
                <input id="note" type="text" placeholder="Optional" bind:value=note />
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

/// Shows what each way of sharing sends. The whole log is scanned for the saved page only when the sender opens that
/// tab.
fn previews(session: Session, made: Memo<Option<Shared>>, choices: Memo<Choices>, can_save: bool) -> impl IntoView {
    let shown = RwSignal::new(Preview::Link);
    let redacted = RwSignal::new(None::<Result<SavedPreview, String>>);
    Effect::new(move || {
        if shown.get() == Preview::SavedPage {
            redacted.set(None);
            let asked = choices.get();
            session.ask(Request::PreviewSaved(asked.clone()), move |response| match response {
                _ if choices.try_get_untracked().as_ref() != Some(&asked) => {}
                Response::SavedPreview(rows) => redacted.set(Some(Ok(rows))),
                Response::Failed(why) => redacted.set(Some(Err(why))),
                _ => {}
            });
        }
    });
    let tab = move |preview: Preview, name: &'static str| {
        view! { <button class="quiet" aria-pressed=move || (shown.get() == preview).to_string() on:click=move |_| shown.set(preview)>{name}</button> }
    };
    let content = move || match shown.get() {
        Preview::Link => made.get().map(|made| share_preview::of_link(&made)).into_any(),
        Preview::Markdown => made.get().map(|made| share_preview::of_markdown(&made.markdown)).into_any(),
        Preview::Brief => {
            made.get().and_then(|made| made.brief).map(|brief| share_preview::of_markdown(&brief)).into_any()
        }
        Preview::SavedPage => match redacted.get() {
            Some(Ok(redacted)) => share_preview::of_saved_page(&redacted).into_any(),
            Some(Err(why)) => {
                view! { <p class="fault" role="alert">"The log cannot be saved: " {why} "."</p> }.into_any()
            }
            None => view! { <p class="muted">"The file holds the whole log. Looking through it…"</p> }.into_any(),
        },
    };
    view! {
        <div class="previews" role="group" aria-labelledby="previews">
            <h3 id="previews">"See what leaves in"</h3>
            {tab(Preview::Link, "the link")} {tab(Preview::Markdown, "the Markdown")}
            {move || made.read().as_ref().is_some_and(|made| made.brief.is_some()).then(|| tab(Preview::Brief, "the text for an assistant"))}
            {can_save.then(|| tab(Preview::SavedPage, "the HTML file"))}
        </div>
        {content}
    }
}

fn save_page(session: Session, choices: Choices) {
    let app = session.app;
    app.say("Redacting and packing the log…");
    session.ask_with(Request::Save(choices), &[], move |response, blob| match (response, blob) {
        (Response::Saved { name, manifest }, Some(gzipped)) => spawn_local(async move {
            match browser::single_file(&name, &gzipped, &manifest).await {
                Ok(page) => {
                    browser::save(&format!("{name}.html"), &page);
                    app.say("Saved the whole log, with the secrets that were found redacted.");
                }
                Err(why) => app.say(format!("Cannot save the page: {why}.")),
            }
        }),
        (Response::Failed(why), _) => session.report_unreadable(&why),
        _ => {}
    });
}
