//! The frame of the page.

use leptos::prelude::*;
use whyred_parser::internal::words;

use super::icon::{self, icon, icon_button};
use super::{comparison, dialogs, header, input, listing, welcome, workspace};
use crate::page::browser::Memory;
use crate::page::logic::history::Shown;
use crate::page::state::{App, Fault, NAMED_TEXTS_KEY, Phase, Session, Theme};
use crate::protocol::Unit;

#[component]
pub fn Shell() -> impl IntoView {
    let app = App::new();
    let on_screen = Memo::new(move |_| app.on_screen());
    let shown = Memo::new(move |_| on_screen.get().filter(|session| session.listing().is_none()));
    let open = Memo::new(move |_| app.open().filter(|session| session.listing().is_none()));
    let is_dragging = input::listen(app);
    app.start();

    Effect::new(move || {
        Memory::Tab.set(NAMED_TEXTS_KEY, &app.named_texts.read());
    });
    Effect::new(move || {
        let theme = match app.settings.read().theme {
            Theme::System => "system",
            Theme::Light => "light",
            Theme::Dark => "dark",
        };
        document().document_element().inspect(|root| drop(root.set_attribute("data-theme", theme)));
    });
    Effect::new(move || {
        let title = |session: Session| match session.comparison().filter(|_| session.only_compares()) {
            Some(comparison) => format!("{} · whyred", comparison.summary()),
            None => session.build.with(|build| format!("{}: {} · whyred", build.source.name, build.headline().outcome)),
        };
        document().set_title(&open.get().map_or("whyred: why is the build red?".into(), title));
    });

    let is_compared =
        Memo::new(move |_| matches!(app.history.read().shown, Shown::Comparison(_)) && open.get() == shown.get());
    let (busy, mismatched) = (Memo::new(move |_| app.busy()), Memo::new(move |_| app.mismatched()));
    let is_returning = Memo::new(move |_| app.history.read().entry.document.is_some() && busy.read().is_some());
    let content = move |session: Session| {
        move || match session.listing() {
            Some(listing) => listing::listing(listing).into_any(),
            None if is_compared.get() => comparison::comparison(session).into_any(),
            None => workspace::workspace(session).into_any(),
        }
    };
    let is_empty = move || on_screen.read().is_none() && !is_returning.get();
    view! {
        <main data-state=move || app.state()>
            {header::header(app, shown)}
            {move || busy.get().map(progress)}
            {move || app.fault.get().map(|fault| alert(app, fault))}
            {move || mismatched.get().map(mismatch)}
            // The key gives each document its own elements, so that none inherits the scroll position of the one
            // before.
            <For each=move || on_screen.get() key=|session| (session.id, session.is_linked()) children=content />
            <Show when=is_empty>{welcome::welcome(app)}</Show>
            {dialogs::dialogs(app)}
            <p class="unseen" aria-live="polite">{move || open.get().map(announcement)}</p>
            <Show when=move || on_screen.get().is_some_and(|it| it.awaited_answers.get() > 0)><div class="working" role="status">"Working…"</div></Show>
            <div class="toast" role="status">{move || app.toast.get()}</div>
            <div class="drop" hidden=move || !is_dragging.get() || app.dialog.read().is_some()>{icon(icon::DROP)} "Drop to open"</div>
        </main>
    }
}

/// What a screen reader says when something has opened.
fn announcement(session: Session) -> String {
    let build = session.build.read();
    let cause =
        build.findings.get(session.focus.finding.get()).map(|cause| format!(" {}: {}", cause.label(), cause.summary));
    match session.comparison().filter(|_| session.only_compares()) {
        Some(comparison) => format!("Compared: {}.", comparison.summary()),
        None => format!("{}.{}", build.headline().outcome, cause.unwrap_or_default()),
    }
}

fn progress(session: Session) -> impl IntoView {
    let numbers = move || match session.phase.get() {
        Phase::Loading { done, total, since, .. } => (done, total, js_sys::Date::now() - since),
        _ => (1, 1, 0.0),
    };
    let is_download = move || matches!(session.phase.get(), Phase::Loading { unit: Unit::Downloaded, .. });
    let text = move || match numbers() {
        _ if session.phase.get() == Phase::Checking => "Checking that this is the link's log…".into(),
        (0, ..) if is_download() => "Downloading…".into(),
        (0, ..) => "Reading…".into(),
        (done, 0, _) => format!("Downloaded {}", words::size(done)),
        (done, total, elapsed) => {
            let left = (elapsed * total.saturating_sub(done) as f64 / done as f64 / 1000.0).ceil() as u64;
            // The first bytes come slowly, and would give a wild estimate.
            let left = (elapsed > 400.0 && (done * 20 > total || done > 50_000_000))
                .then(|| format!(", {} left", words::duration(left * 1000).replace(".0", "")));
            let (done, total) = match session.phase.get() {
                Phase::Loading { unit: Unit::Files, .. } => (words::number(done), words::count(total, "file")),
                _ => (words::size(done), words::size(total)),
            };
            let verb = if is_download() { "Downloaded" } else { "Read" };
            format!("{verb} {done} of {total}{}", left.unwrap_or_default())
        }
    };
    view! {
        <div class="progress">
            <progress aria-label="Reading" max="1" value=move || Some(numbers()).filter(|n| n.1 > 0).map(|n| n.0 as f64 / n.1 as f64) />
            <span>{text}</span>
            <button on:click=move |_| session.app.cancel()>"Cancel"</button>
        </div>
    }
}

fn alert(app: App, Fault { message, retry }: Fault) -> impl IntoView {
    let retry = retry.map(StoredValue::new_local);
    view! {
        <div class="banner error">
            <p role="alert">{message}</p>
            {retry.map(|retry| view! { <button on:click=move |_| app.load(retry.get_value().0, retry.get_value().1)>"Try again"</button> })}
            {icon_button(icon::CLOSE, "Dismiss", move || app.fault.set(None))}
        </div>
    }
}

fn mismatch(session: Session) -> impl IntoView {
    let name = session.build.read_untracked().source.name.clone();
    view! {
        <div class="banner warning">
            <p role="alert">{name} " is not the log that this link was made from: its hash differs."</p>
            <button on:click=move |_| session.app.show(session)>"Open it anyway"</button>
            {icon_button(icon::CLOSE, "Dismiss", move || session.app.cancel())}
        </div>
    }
}
