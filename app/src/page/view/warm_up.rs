//! Browsers compile each function of a wasm module when it is first called, which would hold up the first rows.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::workspace::workspace;
use crate::page::state::App;

/// A link to the example of a Jenkins Pipeline.
const LINK: &str = include_str!("warm_up.txt");

/// Draws a build once, outside the document, unless the page has something to open.
pub fn warm_up(app: App) {
    let draw = move || {
        let unseen = document().create_element("div").ok().filter(|_| untrack(|| app.state()) == "idle");
        if let Some((unseen, session)) = unseen.and_then(|unseen| Some((unseen, app.session_of(LINK, false).ok()?))) {
            let mounted = leptos::mount::mount_to(unseen.unchecked_into(), move || workspace(session));
            set_timeout(move || drop(mounted), Duration::from_millis(100));
        }
    };
    set_timeout(draw, Duration::from_millis(200));
}
