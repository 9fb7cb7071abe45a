//! Virtual scrolling. The browser scrolls an empty spacer, and the slots in view are drawn over it.
//!
//! The position is a number of slots, so it is exact however many there are. The spacer is kept below the height that
//! browsers can lay out; past that the scrollbar is scaled, and the wheel is handled here so that it stays exact.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{ResizeObserver, WheelEvent};

use crate::page::state::Session;

const TALLEST: f64 = 6_000_000.0;

#[derive(Clone, Copy)]
pub struct Scroller {
    pub node: NodeRef<Div>,
    spacer: NodeRef<Div>,
    /// The slot at the top edge. The fraction is the part of that slot that is scrolled out of view.
    pub top: RwSignal<f64>,
    /// The width and the height of the visible area, in pixels.
    pub size: RwSignal<(f64, f64)>,
    pub total: Signal<u64>,
    /// This is the height of a slot of one line.
    line_height: f64,
    /// Gives the number of lines that a slot takes. Without it, every slot takes one line.
    pub lines_of: RwSignal<Option<Callback<u64, f64>>>,
    /// The greatest value of `top`. There, the last slot has one blank line below it.
    last_top: Memo<f64>,
    /// The scroll position that this code set last. A scroll event at that position does not come from the user.
    expected: StoredValue<f64>,
    /// How many slots there were when the reader asked for the end, if they have not moved since.
    wants_end: StoredValue<Option<u64>>,
    /// This is told of each move that does not merely follow a change of size.
    pub on_move: StoredValue<Option<Callback<()>>>,
}

impl Scroller {
    pub fn new(total: Signal<u64>, line_height: f64) -> Self {
        let (node, spacer, top, size) =
            (NodeRef::new(), NodeRef::new(), RwSignal::new(0.0), RwSignal::new((0.0, 0.0f64)));
        let (lines_of, expected) = (RwSignal::new(None), StoredValue::new(0.0));
        let last_top = Memo::new(move |_| top_for(total.get(), size.get().1 / line_height - 1.0, lines_of.get()));
        let (wants_end, on_move) = Default::default();
        let scroller =
            Self { node, spacer, top, size, total, line_height, lines_of, last_top, expected, wants_end, on_move };
        scroller.watch_size();
        Effect::new(move || {
            let height = scroller.travel();
            if let Some(spacer) = spacer.get() {
                let _ = web_sys::HtmlElement::style(&spacer).set_property("height", &format!("{height}px"));
                scroller.place(if scroller.is_held_at_end() { f64::MAX } else { top.get_untracked() });
            }
        });
        scroller
    }

    /// Whether the list stays at its end, although its last slots may turn out taller.
    pub fn is_held_at_end(self) -> bool {
        self.wants_end.get_value() == Some(self.total.get_untracked())
    }

    /// How many slots of one line fit.
    pub fn page(self) -> f64 {
        self.size.get().1 / self.line_height
    }

    /// The slots on screen.
    pub fn visible(self) -> Range<u64> {
        let (top, total) = (self.top.get() as u64, self.total.get());
        top.min(total)..total.min(top + self.page() as u64 + 2)
    }

    /// `f64::MAX` asks for the end.
    pub fn scroll_to(self, top: f64) {
        self.note_move(top == f64::MAX);
        self.place(top);
    }

    /// Keeps the list's position under `key`, for when it is drawn again.
    pub fn keep_place(self, session: Session, key: &'static str) {
        let kept = session.kept(key.into(), 0.0);
        Effect::new(move || {
            session.places.restored.track();
            if self.node.get().is_some() {
                self.place(session.places.get(key).unwrap_or(0.0));
            }
        });
        Effect::watch(move || self.top.get(), move |&top, _, _| kept.set(top), false);
    }

    fn note_move(self, is_to_end: bool) {
        self.wants_end.set_value(is_to_end.then(|| self.total.get_untracked()));
        self.on_move.get_value().inspect(|told| told.run(()));
    }

    fn place(self, top: f64) {
        untrack(|| {
            let last = self.last_top.get();
            self.top.set(top.clamp(0.0, last));
            // Setting the scroll position forces a layout, so it is skipped while a growing list stays at its start.
            let rests = self.top.get() == 0.0 && self.expected.get_value() == 0.0;
            if let Some(node) = self.node.get().filter(|_| !rests) {
                node.scroll_to_with_x_and_y(0.0, self.top.get() / last.max(1e-9) * self.travel());
                self.expected.set_value(f64::from(node.scroll_top()));
            }
        });
    }

    pub fn scroll_by(self, pixels: f64) {
        let mut lines = pixels / self.line_height;
        let mut top = self.top.get_untracked();
        // Slots differ in height, so the distance is converted to slots one slot at a time.
        while lines.abs() > 1e-6 && (0.0..=self.total.get_untracked() as f64).contains(&top) {
            let slot = if lines > 0.0 { top.floor() } else { top.ceil() - 1.0 };
            let height = untrack(|| self.lines(slot.max(0.0) as u64));
            let step = (lines / height).clamp(slot - top, slot + 1.0 - top);
            (top, lines) = (top + step, lines - step * height);
        }
        self.scroll_to(top);
    }

    /// Gives the value of `top` at which there are `lines` lines above `slot` on screen.
    pub fn top_for(self, slot: u64, lines: f64) -> f64 {
        top_for(slot, lines, self.lines_of.get())
    }

    /// Scrolls no further than it takes to show `slot`.
    pub fn show(self, slot: u64) {
        untrack(|| {
            let lowest = self.top_for(slot, self.page() - self.lines(slot) - 0.5).min(slot as f64);
            self.scroll_to(self.top.get().clamp(lowest, slot as f64));
        });
    }

    /// Draws the scrolling element around `slots`. If the slots also scroll sideways, `region` is the accessible name
    /// of the area in which they do.
    pub fn view(self, slots: impl IntoView + 'static, region: Option<&'static str>) -> impl IntoView {
        let scrolled = move |_| {
            let Some(position) = self.node.get_untracked().map(|node| f64::from(node.scroll_top())) else { return };
            if position != self.expected.get_value() {
                self.expected.set_value(position);
                untrack(|| {
                    let share = (position / self.travel().floor().max(1.0)).clamp(0.0, 1.0);
                    self.note_move(share == 1.0);
                    self.top.set(share * self.last_top.get());
                });
            }
        };
        let wheeled = move |event: WheelEvent| {
            let is_native = untrack(|| self.travel() < TALLEST && self.visible().all(|slot| self.lines(slot) == 1.0));
            if !is_native && !event.ctrl_key() && !event.shift_key() && event.delta_y().abs() > event.delta_x().abs() {
                event.prevent_default();
                self.scroll_by(
                    event.delta_y()
                        * [1.0, self.line_height, self.size.get_untracked().1][event.delta_mode().min(2) as usize],
                );
            }
        };
        let shift = move || {
            format!("0 {}px", (-self.top.get().fract() * self.lines(self.top.get() as u64) * self.line_height).round())
        };
        view! {
            <div class="scroller" node_ref=self.node on:scroll=scrolled on:wheel=wheeled>
                <div class="viewport" role=region.map_or("presentation", |_| "region") aria-label=region tabindex=region.map(|_| 0)><div class="slots" role="presentation" style:translate=shift>{slots}</div></div>
                <div node_ref=self.spacer role="presentation" />
            </div>
        }
    }

    fn lines(self, slot: u64) -> f64 {
        self.lines_of.get().map_or(1.0, |lines_of| lines_of.run(slot))
    }

    fn travel(self) -> f64 {
        (self.last_top.get() * self.line_height).min(TALLEST)
    }

    fn watch_size(self) {
        Effect::new(move || {
            let Some(node) = self.node.get() else { return };
            let measure = move || {
                // A hidden pane measures zero, so it keeps the size that it had.
                if let Some(node) = self.node.try_get_untracked().flatten().filter(|node| node.client_height() > 0) {
                    self.size.set((node.client_width().into(), node.client_height().into()));
                    self.place(self.top.get_untracked());
                }
            };
            // Measuring forces a layout. An empty list can wait for the observer, which reports before the next frame.
            if self.total.get_untracked() > 0 {
                measure();
            }
            let callback = Closure::<dyn Fn()>::new(measure);
            if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
                observer.observe(&node);
                let held = StoredValue::new_local((observer, callback));
                on_cleanup(move || _ = held.try_with_value(|held| held.0.disconnect()));
            }
        });
    }
}

fn top_for(slot: u64, mut lines: f64, lines_of: Option<Callback<u64, f64>>) -> f64 {
    let height = |slot: u64| lines_of.and_then(|lines_of| lines_of.try_run(slot)).unwrap_or(1.0);
    let mut top = slot;
    while top > 0 && lines > 0.0 {
        top -= 1;
        lines -= height(top);
    }
    top as f64 - lines.min(0.0) / height(top)
}
