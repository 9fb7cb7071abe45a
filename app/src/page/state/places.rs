//! The reader's place in the views beside the log: how far each is scrolled, and what is unfolded. A view is built anew
//! after a change of tab, Back or a reload, and takes its place from here.

use std::collections::BTreeMap;

use gloo_events::EventListener;
use leptos::html::Div;
use leptos::prelude::*;

use super::Session;
use crate::page::logic::timeline::Window;

#[derive(Clone, Copy, Default)]
pub struct Places {
    /// Each number has a key of its view's choosing. One that has its default value is left out.
    pub(super) numbers: StoredValue<BTreeMap<String, f64>>,
    /// This is notified when a bookmark has replaced the numbers.
    pub restored: Trigger,
    /// What is typed into the filters of the tree and of a comparison.
    pub step_filter: RwSignal<String>,
    pub change_filter: RwSignal<String>,
    /// The part of the timeline that is in view, unless all of it is.
    pub zoom: RwSignal<Option<Window>>,
}

impl Places {
    pub fn get(self, key: &str) -> Option<f64> {
        self.numbers.read_value().get(key).copied()
    }

    fn set(self, key: &str, number: f64, default: f64) {
        let mut numbers = self.numbers.write_value();
        if number == default {
            numbers.remove(key)
        } else {
            numbers.insert(key.into(), number)
        };
    }
}

impl Session {
    /// A number that outlives the view that calls this.
    pub fn kept(self, key: String, default: f64) -> RwSignal<f64> {
        let number = RwSignal::new(self.places.get(&key).unwrap_or(default));
        Effect::watch(move || number.get(), move |&now, _, _| self.places.set(&key, now, default), false);
        number
    }

    /// The reference for an element that keeps its scroll position under `key`.
    pub fn scrolled(self, key: &'static str) -> NodeRef<Div> {
        let (node, places) = (NodeRef::<Div>::new(), self.places);
        Effect::new(move |_: Option<Option<EventListener>>| {
            places.restored.track();
            let element = node.get()?;
            if let Some(top) = places.get(key) {
                element.set_scroll_top(top as i32);
            }
            let keep = move |event: &web_sys::Event| {
                // Even the top is kept, to tell it from a view that has not been scrolled.
                places.set(key, event_target::<web_sys::Element>(event).scroll_top().into(), -1.0)
            };
            Some(EventListener::new(&element, "scroll", keep))
        });
        node
    }
}
