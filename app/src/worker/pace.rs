//! Lets a long job give way to the page's requests.

use js_sys::{Date, Promise};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

/// A job runs this long, in milliseconds, before requests get their turn.
const TURN: f64 = 12.0;
/// The milliseconds between two reports of progress.
const REPORT_EVERY: f64 = 250.0;

pub struct Pace {
    since: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { since: Date::now() }
    }

    /// Pauses if this job has had its turn.
    pub async fn yield_if_due(&mut self) {
        if Date::now() - self.since >= TURN {
            next_task().await;
            self.since = Date::now();
        }
    }
}

/// Tells a job when to report its progress.
pub struct Reports {
    last: f64,
}

impl Reports {
    pub fn starting_now() -> Self {
        Self { last: Date::now() }
    }

    /// If this is true, the caller reports.
    pub fn is_due(&mut self) -> bool {
        let is_due = Date::now() - self.last > REPORT_EVERY;
        if is_due {
            self.last = Date::now();
        }
        is_due
    }
}

/// A message to ourselves comes back at once, where a timer would wait 4 ms.
pub async fn next_task() {
    let Ok(channel) = MessageChannel::new() else { return };
    let arrival = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        let _ = JsFuture::from(arrival).await;
    }
    channel.port1().close();
}

/// Leaves the machine to the page for about a frame, so that it can draw what it has just been told.
pub async fn let_page_draw() {
    gloo_timers::future::TimeoutFuture::new(15).await;
}
