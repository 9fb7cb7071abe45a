//! What arrives from outside any one component: drops, pastes, keys and changes of address.

use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Element, Event, File, FileList, HtmlInputElement, KeyboardEvent};
use whyred_parser::internal::limits;

use crate::page::browser;
use crate::page::logic::opening::is_named_as_earlier;
use crate::page::state::{App, Dialog, Origin, Pane};

/// Listens for as long as the page lives. The signal is true while files are dragged over it.
pub fn listen(app: App) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
    on("dragover", move |event: &DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            is_dragging.maybe_update(|dragging| !std::mem::replace(dragging, true));
        }
    });
    on("dragleave", move |event: &DragEvent| {
        is_dragging.set(event.related_target().is_some() && is_dragging.get_untracked())
    });
    on("drop", move |event: &DragEvent| {
        is_dragging.set(false);
        let is_comparing = app.dialog.get_untracked() == Some(Dialog::Compare);
        take_drop(
            app,
            event,
            move |files| if is_comparing { app.set_side(None, files) } else { app.open_files(files) },
        );
    });
    on("paste", move |event: &ClipboardEvent| {
        if let Some(data) =
            event.clipboard_data().filter(|_| !is_typing(event) && app.dialog.read_untracked().is_none())
        {
            match data.get_data("text/plain") {
                Ok(text) if files(data.files()).is_empty() => app.open_pasted(&text),
                _ => app.open_files(files(data.files())),
            }
        }
    });
    on("copy", move |event: &ClipboardEvent| {
        if let Some(session) = untrack(|| app.on_screen())
            && !browser::has_selection()
            && !is_typing(event)
            && session.selected_places().is_some()
        {
            event.prevent_default();
            session.copy_selection();
        }
    });
    on("keydown", move |event: &KeyboardEvent| {
        if !event.default_prevented() && app.dialog.read_untracked().is_none() && key(app, event) {
            event.prevent_default();
        }
    });
    on("storage", move |_: &Event| app.follow_storage());
    on("popstate", move |_: &Event| app.follow_history());
    on("pagehide", move |_: &Event| app.remember());
    is_dragging
}

/// Calls `then` with the dropped files, including those in dropped folders, unless another handler has taken the drop.
/// Two folders of expectations are compared instead.
pub fn take_drop(app: App, event: &DragEvent, then: impl FnOnce(Vec<File>) + 'static) {
    let data = event.data_transfer().filter(|data| data.files().is_some_and(|files| files.length() > 0));
    let Some(data) = data.filter(|_| !event.default_prevented()) else { return };
    event.prevent_default();
    let dropped = browser::dropped(&data, limits::FILES + 1);
    spawn_local(async move {
        match dropped.await {
            Ok(items) if items.iter().all(Vec::is_empty) => app.fail("Cannot open that folder: it is empty."),
            Ok(mut items) if items.len() == 2 && items.iter().all(|files| is_folder_of_expectations(files)) => {
                items.sort_by_key(|files| !is_named_as_earlier(&files[0].name()));
                app.sides.set([0, 1].map(|side| Some(Origin::of(items[side].clone()))));
                app.compare_sides();
            }
            Ok(items) => then(items.concat()),
            Err(why) => app.fail(format!("Cannot open that folder: {why}")),
        }
    });
}

fn is_folder_of_expectations(files: &[File]) -> bool {
    let has = |part: &str| files.iter().any(|file| file.name().contains(part));
    has(".expected/") || has("/") && has(".json") && !has(".log")
}

/// The files that were chosen in the input that has changed; those of a folder are named by their paths.
pub fn chosen(event: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(event);
    let files = files(input.files()).iter().filter_map(browser::with_path).collect();
    // The input is cleared, so that choosing the same files again fires another change event.
    input.set_value("");
    files
}

fn files(list: Option<FileList>) -> Vec<File> {
    list.map_or(Vec::new(), |list| (0..list.length()).filter_map(|index| list.get(index)).collect())
}

pub fn choose_files() {
    browser::click("input[type=file]");
}

/// Whether the target of `event` is a form field.
pub fn is_typing(event: &Event) -> bool {
    target_matches(event, "input, textarea, select")
}

pub fn target_matches(event: &Event, selector: &str) -> bool {
    let element = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    element.is_some_and(|element| element.matches(selector).unwrap_or(false))
}

/// Listens on the window until the result is dropped.
pub fn listener<E: JsCast>(name: &'static str, handler: impl Fn(&E) + 'static) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&window(), name, options, move |event| handler(event.unchecked_ref()))
}

fn on<E: JsCast>(name: &'static str, handler: impl Fn(&E) + 'static) {
    listener(name, handler).forget();
}

/// Handles a page-wide key, and returns whether it was one. The log and the tree handle their own movement keys.
fn key(app: App, event: &KeyboardEvent) -> bool {
    let (key, session) = (event.key(), untrack(|| app.on_screen()));
    let has_modifier = event.ctrl_key() || event.meta_key();
    let is_find = has_modifier && key == "f" && !event.alt_key();
    if key == "Escape" && is_typing(event) {
        let _ = event_target::<web_sys::HtmlElement>(event).blur();
    }
    if !is_find && (has_modifier || event.alt_key() || is_typing(event)) {
        return false;
    }
    let session = session.filter(|session| untrack(|| session.listing()).is_none());
    match (key.as_str(), session.filter(|session| !session.only_compares() || key == "s")) {
        ("?", _) => app.dialog.set(Some(Dialog::Keys)),
        ("o", _) => choose_files(),
        ("." | ",", _) => app.open_neighbour(key == ","),
        ("c", _) => app.start_comparing(),
        (_, Some(session)) if is_find || key == "/" => {
            // On a narrow screen the search box appears only in the next frame. It is focused then only if it lacks the
            // focus, since selecting its text again would swallow what a fast typist has typed.
            session.focus.shows_tree.set(false);
            request_animation_frame(|| browser::focus("[role=searchbox]:not(:focus)"));
            browser::focus("[role=searchbox]");
        }
        ("n" | "N", Some(session)) => session.step_match(key == "N"),
        ("e" | "E", Some(session)) => session.step_finding(key == "E"),
        (":", Some(_)) => app.dialog.set(Some(Dialog::GoTo)),
        ("s", Some(_)) if untrack(|| app.busy()).is_none() => app.dialog.set(Some(Dialog::Share)),
        ("w", Some(_)) => app.toggle_wrap(),
        ("r", Some(session)) if !session.is_digest() => session.toggle_raw(),
        ("t", Some(_)) => browser::focus("[role=tree]"),
        ("l", Some(session)) => {
            session.focus.pane.set(Pane::Log);
            request_animation_frame(|| browser::focus("#log .viewport"));
        }
        _ => return false,
    }
    true
}
