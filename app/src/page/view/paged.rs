//! Content that is built only when it is asked for.

use leptos::prelude::*;

const AT_ONCE: usize = 200;

/// Draws the first of `count` items, and a button that shows more.
pub fn paged(count: usize, item: impl Fn(usize) -> AnyView + Send + Sync + 'static) -> AnyView {
    paged_by(RwSignal::new(1.0), count, item)
}

/// Does that with the number of `pages` that are shown.
pub fn paged_by(
    pages: RwSignal<f64>,
    count: usize,
    item: impl Fn(usize) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let (shown, item) = (move || pages.get() as usize, std::sync::Arc::new(item));
    let page = move |page: usize| (page * AT_ONCE..count.min((page + 1) * AT_ONCE)).map(|at| item(at)).collect_view();
    let more = move || {
        (shown() * AT_ONCE < count)
            .then(|| view! { <button class="more" on:click=move |_| *pages.write() += 1.0>"Show more"</button> })
    };
    view! { <For each=move || 0..shown() key=|page| *page children=page /> {more} }.into_any()
}

/// `content` is built when the fold is first opened. `openness` is 1 while it is open, and else 0.
pub fn lazy_fold(head: AnyView, openness: RwSignal<f64>, content: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let was_opened = Memo::new(move |before: Option<&bool>| before == Some(&true) || openness.get() > 0.0);
    let toggled = move |event: web_sys::Event| {
        openness.set(event_target::<web_sys::Element>(&event).has_attribute("open").into())
    };
    view! {
        <details class="fold" open=openness.get_untracked() != 0.0 on:toggle=toggled>
            <summary>{head}</summary>
            {move || was_opened.get().then(|| untrack(&content))}
        </details>
    }
    .into_any()
}
