//! The bar at the top.

use leptos::prelude::*;
use whyred_parser::internal::words;

use super::icon::{self, icon, icon_button};
use super::input;
use crate::page::state::{App, Dialog, Session, Theme};

pub fn header(app: App, shown: Memo<Option<Session>>) -> impl IntoView {
    let chosen = move |event: web_sys::Event| app.open_files(input::chosen(&event));
    let next_theme = move || {
        let (theme, name) = match app.settings.read_untracked().theme {
            Theme::System => (Theme::Dark, "Dark theme"),
            Theme::Dark => (Theme::Light, "Light theme"),
            Theme::Light => (Theme::System, "The system's theme"),
        };
        app.change_settings(|settings| settings.theme = theme);
        app.say(name);
    };
    let show = move |dialog: Dialog| move |_| app.dialog.set(Some(dialog.clone()));
    let back = move || {
        view! { <button class="quiet" aria-label="All files" on:click=move |_| app.back_to_list()>{icon(icon::BACK)} <span class="wide-only">"All files"</span></button>
        {icon_button(icon::CHEVRON, "Next in the list", move || app.open_neighbour(false))} }
    };
    view! {
        <header>
            <h1><button class="brand" title="Close this build" on:click=move |_| app.close()>"why"<span>"red"</span></button></h1>
            <Show when=move || app.history.read().entry.list.is_some()>{back}</Show>
            <div class="source">{move || shown.get().filter(|session| !session.only_compares()).map(source)}</div>
            <input type="file" multiple hidden on:change=chosen />
            {view! { <input id="folder" type="file" hidden on:change=chosen /> }.attr("webkitdirectory", "")}
            <button on:click=move |_| input::choose_files()>"Open"</button>
            <button class="quiet" on:click=move |_| app.start_comparing()>"Compare"</button>
            <button class="quiet" on:click=show(Dialog::Rules(String::new()))>"Rules"</button>
            <Show when=move || shown.get().is_some()>
                <button class="primary" disabled=move || app.busy().is_some() on:click=show(Dialog::Share)>"Share"</button>
            </Show>
            {icon_button(icon::THEME, "Change the theme", next_theme)}
            <button class="quiet square wide-only" aria-label="Keyboard keys" title="Keyboard keys" on:click=show(Dialog::Keys)>"?"</button>
        </header>
    }
}

fn source(session: Session) -> impl IntoView {
    move || {
        let build = session.build.read();
        let lines = (build.source.lines > 0).then(|| format!(" · {}", words::count(build.source.lines, "line")));
        view! {
            <strong title=build.source.name.clone()>{build.source.name.clone()}</strong>
            <span class="wide-only">{words::size(build.source.bytes)} {lines}</span>
            <span class="wide-only formats">{build.formats.join(" › ")}</span>
        }
    }
}
