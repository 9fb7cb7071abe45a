//! The dialogs' frame, and the two small ones.

use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, Event, MouseEvent, SubmitEvent};

use super::icon::{self, icon_button};
use super::{rules, share, sides};
use crate::page::logic::address;
use crate::page::state::{App, Dialog, Session};

const KEYS: [(&str, &str); 18] = [
    ("/ Ctrl+F", "Search"),
    (". ,", "Next and previous log of a list"),
    ("n N", "Next and previous match"),
    ("e E", "Next and previous finding"),
    ("j k", "Next and previous line; with Shift, select"),
    ("f b", "Page down and up"),
    ("g G", "First and last line"),
    ("] [", "Next and previous step"),
    (":", "Go to a line"),
    ("Enter", "Unfold the lines below the selected one"),
    ("Ctrl+C Ctrl+A", "Copy the selected lines; select all"),
    ("Esc", "Clear the selection"),
    ("t l", "Focus the tree, or the log"),
    ("w r", "Wrap; raw text"),
    ("o", "Open a file"),
    ("c", "Compare"),
    ("s", "Share"),
    ("?", "This list"),
];

pub fn dialogs(app: App) -> impl IntoView {
    move || match (app.dialog.get()?, untrack(|| app.on_screen())) {
        (Dialog::Share, Some(session)) => Some(frame(app, "Share", share::share(session).into_any())),
        (Dialog::GoTo, Some(session)) => Some(frame(app, "Go to line", go_to(session).into_any())),
        (Dialog::Compare, _) => Some(frame(app, "Compare", sides::sides(app).into_any())),
        (Dialog::Rules(pattern), _) => Some(frame(app, "Your rules", rules::rules(app, pattern).into_any())),
        _ => Some(frame(app, "Keys", keys().into_any())),
    }
}

fn frame(app: App, title: &'static str, content: AnyView) -> impl IntoView {
    let node = NodeRef::<html::Dialog>::new();
    Effect::new(move || node.get().into_iter().for_each(|dialog| drop(dialog.show_modal())));
    // `dialog.close()` gives the focus back to where it was. The browser's `close` event comes a frame later, which is
    // too late for the next key, and another dialog may be open by then. So the state is cleared here at once.
    let close = move || {
        if let Some(dialog) = node.try_get_untracked().flatten() {
            dialog.close();
            app.dialog.set(None);
        }
    };
    let closed = move |event: Event| {
        if !event_target::<Element>(&event).has_attribute("open") {
            close();
        }
    };
    let pressed = move |event: MouseEvent| {
        if event_target::<Element>(&event).tag_name() == "DIALOG" {
            close();
        }
    };
    view! {
        <dialog node_ref=node aria-label=title on:cancel=move |_: Event| close() on:close=closed on:mousedown=pressed>
            <div class="dialog"><h2>{title}</h2> {content} {icon_button(icon::CLOSE, "Close", close)}</div>
        </dialog>
    }
}

fn keys() -> impl IntoView {
    let row = |(keys, what): (&'static str, &'static str)| view! { <dt>{keys.split(' ').map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dt> <dd>{what}</dd> };
    view! { <dl class="keys">{KEYS.map(row)}</dl> }
}

fn go_to(session: Session) -> impl IntoView {
    let (typed, is_bad) = (RwSignal::new(String::new()), RwSignal::new(false));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match address::span(&typed.get_untracked()) {
            Some(lines) => {
                session.go_to_lines(lines.into(), true);
                session.app.dialog.set(None);
            }
            None => is_bad.set(true),
        }
    };
    view! {
        <form class="fields" on:submit=submit>
            <input type="text" inputmode="numeric" aria-label="Line" placeholder="120, or 120-140" bind:value=typed />
            <button class="primary">"Go"</button>
        </form>
        <p class="fault" role="status">{move || is_bad.get().then_some("Type a line number, or two with a hyphen between them.")}</p>
    }
}
