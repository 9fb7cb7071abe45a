//! The dialog that asks for the two sides of a comparison.

use leptos::prelude::*;
use web_sys::{DragEvent, Event};

use super::input;
use crate::page::state::App;

pub fn sides(app: App) -> impl IntoView {
    let slot = move |side: usize, name: &'static str, about: &'static str| {
        let chosen = move |event: Event| app.set_side(Some(side), input::chosen(&event));
        let dropped =
            move |event: DragEvent| input::take_drop(app, &event, move |files| app.set_side(Some(side), files));
        let origin = move || app.sides.read()[side].as_ref().map(|origin| origin.name.clone());
        view! {
            <div class="side" class:filled=move || origin().is_some() role="group" aria-label=name on:drop=dropped>
                <strong>{name}</strong>
                <span>{move || origin().unwrap_or(about.into())}</span>
                <div class="fields">
                    <label class="button">"Choose a file" <input type="file" class="unseen" on:change=chosen /></label>
                    <label class="button">"or a folder" {view! { <input type="file" class="unseen" on:change=chosen /> }.attr("webkitdirectory", "")}</label>
                </div>
            </div>
        }
    };
    view! {
        <p class="muted">"Two recipe expectations, two folders of them, or a passing and a failing run of one job."</p>
        <p class="fault">{move || app.fault.get().map(|fault| fault.message)}</p>
        <div class="two-sides">
            {slot(0, "Before", "Drop the old version, or the passing run")}
            <button class="quiet" on:click=move |_| app.sides.update(|sides| sides.swap(0, 1))>"Swap"</button>
            {slot(1, "After", "Drop the new version, or the failing run")}
        </div>
    }
}
