//! The page. `state` holds what the user has done, `logic` derives what to show from it, and `view` shows that.

mod browser;
mod client;
mod logic;
mod state;
mod view;

pub fn start() {
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("booting") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(view::Shell);
}
