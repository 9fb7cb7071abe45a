//! The timeline: a chart of the steps that can be zoomed and moved, and below it the biggest costs.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};
use whyred_parser::internal::words;
use whyred_parser::{Build, Status};

use super::icon::{self, icon_button, status_icon};
use crate::page::logic::timeline::{self, Bar, Cost, Timeline, Window};
use crate::page::state::Session;

const LANE_HEIGHT: usize = 22;
const LISTED_COSTS: usize = 25;
/// A bar narrower than this fraction of the window is not drawn, and at most `MOST_BARS` are.
const THINNEST: f64 = 0.001;
const MOST_BARS: usize = 2000;
/// A pointer that moves further than this many pixels is dragging, and does not choose a bar.
const SLACK: i32 = 4;

#[derive(Clone, Copy)]
struct Chart {
    session: Session,
    timeline: Memo<Timeline>,
    /// The part of the timeline that is in view, or `None` while all of it is.
    zoom: RwSignal<Option<Window>>,
    node: NodeRef<Div>,
    /// The pointer's x position and the window at the start of a drag.
    drag: StoredValue<Option<(i32, Window)>>,
}

pub fn timeline(session: Session) -> impl IntoView {
    let timeline = Memo::new(move |_| Timeline::of(&session.build.read()));
    let chart =
        Chart { session, timeline, zoom: session.places.zoom, node: NodeRef::new(), drag: StoredValue::new(None) };
    let costs = move || {
        let build = session.build.read();
        let all = timeline::costs(&build, LISTED_COSTS);
        all.iter().map(|&cost| chart.cost(&build, cost, &all)).collect_view()
    };
    view! {
        <div class="tools">
            <span class="muted spacer">"Scroll to zoom, drag to move"</span>
            {icon_button(icon::MINUS, "Zoom out", move || chart.zoom_by(2.0, 0.5))}
            {icon_button(icon::PLUS, "Zoom in", move || chart.zoom_by(0.5, 0.5))}
            <button class="quiet" disabled=move || chart.zoom.read().is_none() on:click=move |_| chart.zoom.set(None)>"All"</button>
        </div>
        <div class="axis">{move || chart.window().labels().map(|label| view! { <span>{label}</span> })}</div>
        <div
            class="chart"
            role="group"
            aria-label="Timeline. Plus and minus zoom, and the arrows move."
            tabindex="0"
            on:wheel=move |event| chart.wheel(&event)
            on:keydown=move |event| chart.key(&event)
            on:pointerdown=move |event| chart.drag.set_value(Some((event.client_x(), untrack(|| chart.window()))))
            on:pointermove=move |event| chart.follow(&event)
        >
            <div class="lanes" node_ref=chart.node style:height=move || format!("{}px", timeline.read().lanes.max(1) * LANE_HEIGHT)>
                {move || chart.bars()}
                {move || chart.silences()}
            </div>
        </div>
        <h3 class="costs-title">"Where the time went"</h3>
        <div class="cards costs" node_ref=session.scrolled("costs")>{costs}</div>
    }
}

impl Chart {
    fn window(self) -> Window {
        self.zoom.get().unwrap_or_else(|| self.timeline.read().whole())
    }

    fn bars(self) -> impl IntoView {
        let (window, build, timeline) = (self.window(), self.session.build.read(), self.timeline.read());
        let bar = |bar: &Bar| {
            let (left, width) = window.place(bar.start, bar.end).filter(|&(_, width)| width >= THINNEST)?;
            let (session, index, step) = (self.session, bar.step, build.steps.get(bar.step)?);
            let choose = move |_| {
                session.go_to_step(index);
                session.focus.shows_tree.set(false);
            };
            Some(view! {
                <span
                    class=format!("bar {}", step.status.name())
                    class:chosen=move || session.focus.step.get() == Some(index)
                    title=format!("{}: {}, {}", step.title(), words::duration((bar.end - bar.start) as u64), step.status.word())
                    style:left=percent(left)
                    style:width=percent(width)
                    style:top=format!("{}px", bar.lane * LANE_HEIGHT)
                    on:click=choose
                >{(width > 0.04).then(|| step.title().to_string())}</span>
            })
        };
        timeline.bars.iter().filter_map(bar).take(MOST_BARS).collect_view()
    }

    fn silences(self) -> impl IntoView {
        let (window, timeline) = (self.window(), self.timeline.read());
        let placed = timeline.silences.iter().filter_map(|&(start, end)| window.place(start, end));
        placed
            .map(|(left, width)| view! { <span class="silence" style:left=percent(left) style:width=percent(width) /> })
            .collect_view()
    }

    fn cost(self, build: &Build, (cost, ms): (Cost, u64), all: &[(Cost, u64)]) -> impl IntoView + use<> {
        let session = self.session;
        let (status, name, row) = match cost {
            Cost::Step(step) => (build.steps[step].status, timeline::name_among(all, step, build), 0),
            Cost::Silence(at) => {
                let after = build.silences[at].after;
                (Status::Running, format!("Nothing printed after line {}", words::number(after.line)), after.row)
            }
        };
        let go = move |_| {
            session.focus.shows_tree.set(false);
            if let Cost::Step(step) = cost { session.go_to_step(step) } else { session.go_to_row(row) }
        };
        let share = (ms as f64 / self.timeline.read().length).min(1.0);
        view! {
            <button class="cost" title=name.clone() style=("--share", percent(share)) on:click=go>
                {if matches!(cost, Cost::Silence(_)) { view! { <span class="silence" /> }.into_any() } else { status_icon(status).into_any() }}
                <span class="title">{name.clone()}</span>
                <span class="duration">{words::duration(ms)}</span>
                <span class="duration share">{format!("{}%", (share * 100.0).round() as u32)}</span>
            </button>
        }
    }

    fn set_window(self, change: impl FnOnce(Window, f64) -> Window) {
        let (window, length) = untrack(|| (self.window(), self.timeline.read().length));
        self.zoom.set(Some(change(window, length)).filter(|window| window.width < length));
    }

    fn zoom_by(self, factor: f64, pivot: f64) {
        self.set_window(|window, length| window.zoomed(factor, pivot, length));
    }

    fn pan_by(self, share: f64) {
        self.set_window(|window, length| window.panned(share, length));
    }

    fn wheel(self, event: &WheelEvent) {
        let Some(area) = self.node.get_untracked().map(|node| node.get_bounding_client_rect()) else { return };
        event.prevent_default();
        if event.delta_x().abs() > event.delta_y().abs() {
            self.pan_by(event.delta_x() / area.width());
        } else {
            let factor = 1.003f64.powf(event.delta_y().clamp(-150.0, 150.0));
            self.zoom_by(factor, (f64::from(event.client_x()) - area.left()) / area.width());
        }
    }

    fn follow(self, event: &PointerEvent) {
        let (Some((from, window)), Some(node)) = (self.drag.get_value(), self.node.get_untracked()) else { return };
        let moved = from - event.client_x();
        if event.buttons() != 1 {
            self.drag.set_value(None);
        } else if moved.abs() > SLACK || node.has_pointer_capture(event.pointer_id()) {
            // Capturing the pointer keeps its release from counting as a click on a bar.
            let _ = node.set_pointer_capture(event.pointer_id());
            self.set_window(|_, length| window.panned(f64::from(moved) / f64::from(node.client_width()), length));
        }
    }

    fn key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => self.zoom_by(0.5, 0.5),
            "-" => self.zoom_by(2.0, 0.5),
            "ArrowLeft" => self.pan_by(-0.2),
            "ArrowRight" => self.pan_by(0.2),
            "0" => self.zoom.set(None),
            _ => return,
        }
        event.prevent_default();
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}
