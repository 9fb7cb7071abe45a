//! Lets a long job give way to the page's requests.

use js_sys::{Date, Promise};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

/// A job runs this long, in milliseconds, before requests get their turn.
const TURN: f64 = 12.0;

pub struct Pace {
    since: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { since: Date::now() }
    }

    /// Pauses if this job has had its turn.
    pub async fn breathe(&mut self) {
        if Date::now() - self.since >= TURN {
            next_task().await;
            self.since = Date::now();
        }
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

/// For a job that waits on another.
pub async fn sleep() {
    gloo_timers::future::TimeoutFuture::new(15).await;
}
