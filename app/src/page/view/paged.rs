//! Content that is built only when it is asked for.

use leptos::prelude::*;

const AT_ONCE: usize = 200;

/// Draws the first of `count` items, and a button that shows more.
pub fn paged(count: usize, item: impl Fn(usize) -> AnyView + Send + Sync + 'static) -> AnyView {
    let (pages, item) = (RwSignal::new(1), std::sync::Arc::new(item));
    let page = move |page: usize| (page * AT_ONCE..count.min((page + 1) * AT_ONCE)).map(|at| item(at)).collect_view();
    let more = move || {
        let more = move |_| pages.update(|pages| *pages += 1);
        (pages.get() * AT_ONCE < count).then(|| view! { <button class="more" on:click=more>"Show more"</button> })
    };
    view! { <For each=move || 0..pages.get() key=|page| *page children=page /> {more} }.into_any()
}

/// `content` is built when the fold is first opened.
pub fn lazy_fold(head: AnyView, open: bool, content: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let was_opened = RwSignal::new(open);
    let opened = move |_| was_opened.maybe_update(|opened| !std::mem::replace(opened, true));
    view! {
        <details class="fold" open=open on:toggle=opened>
            <summary>{head}</summary>
            {move || was_opened.get().then(|| untrack(&content))}
        </details>
    }
    .into_any()
}
