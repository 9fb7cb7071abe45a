//! Lets a long job give way to the page's requests.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Date, Promise};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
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

/// Runs a job that pauses often as a task of its own. Otherwise it would resume through all its callers each time, and
/// the browser would take them for hot code, and optimise them while the parser's code waits.
pub async fn apart<T: 'static>(job: impl Future<Output = T> + 'static) -> T {
    let result = Rc::new(Cell::new(None));
    let slot = result.clone();
    let task = future_to_promise(async move {
        slot.set(Some(job.await));
        Ok(JsValue::NULL)
    });
    let _ = JsFuture::from(task).await;
    result.take().expect("the task has ended")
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
