//! Icons, as strokes on a grid of 16.

use leptos::prelude::*;
use whyred_parser::Status;

pub const CHEVRON: &str = "M6 4l4 4-4 4";
pub const UP: &str = "M4 10l4-4 4 4";
pub const DOWN: &str = "M4 6l4 4 4-4";
pub const BACK: &str = "M10 4L6 8l4 4";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
pub const MINUS: &str = "M3.5 8h9";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14";
pub const EXPAND: &str = "M5 6l3-3 3 3M5 10l3 3 3-3";
pub const COLLAPSE: &str = "M5 3l3 3 3-3M5 13l3-3 3 3";
pub const COPY: &str = "M6 6h7v7H6zM10 6V3H3v7h3";
pub const SAVE: &str = "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10";
pub const THEME: &str = "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM8 2.5v11M8 5.5h4.5M8 8h5.5M8 10.5h4.5";
pub const INFO: &str = "M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5v.2";
pub const DROP: &str = "M8 2v8M5 7l3 3 3-3M2.5 10v3.5h11V10";

pub fn icon(path: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
}

/// A button that shows only an icon.
pub fn icon_button(path: &'static str, label: &'static str, action: impl Fn() + 'static) -> impl IntoView {
    view! { <button class="quiet square" aria-label=label title=label on:click=move |_| action()>{icon(path)}</button> }
}

/// Draws a status with its own shape and label, so that it never depends on colour alone.
pub fn status_icon(status: Status) -> impl IntoView {
    let path = match status {
        Status::Success => "M5 8.2l2 2L11 6",
        Status::Failure => "M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6",
        Status::InfraFailure => "M8.8 4.5L6 8.3h4L7.2 11.5",
        Status::Canceled => "M5.5 10.5l5-5",
        Status::Warning => "M8 4.8v3.7M8 11v.2",
        Status::Skipped => "M5.5 8h5",
        Status::Running => "M8 5v3.2l2 1.2",
        _ => "M6.4 6.5a1.6 1.6 0 112.2 1.5c-.4.2-.6.5-.6.9M8 11v.2",
    };
    view! {
        <svg class=format!("status {}", status.name()) viewBox="0 0 16 16" role="img" aria-label=status.word()>
            <circle cx="8" cy="8" r="7" />
            <path d=path />
        </svg>
    }
}
