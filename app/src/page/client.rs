//! The page's end of a worker.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use gloo_events::EventListener;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::browser::{self, WorkerHandle};
use crate::protocol::{self, Envelope, Request, Response};

type Handler = Rc<dyn Fn(Response, Option<Blob>)>;

/// A connection to one worker. Dropping it ends the worker, which frees the log.
pub struct Client {
    worker: WorkerHandle,
    handlers: Rc<RefCell<HashMap<u32, Handler>>>,
    next_id: Cell<u32>,
    _listener: EventListener,
}

impl Client {
    /// `on_death` gets a message for the user if the worker crashes or cannot start.
    pub fn new(on_death: impl FnOnce(String) + 'static) -> Self {
        let worker = browser::take_worker(&Closure::once_into_js(on_death));
        let handlers = Rc::<RefCell<HashMap<u32, Handler>>>::default();
        let listener = EventListener::new(&worker.port(), "message", {
            let handlers = handlers.clone();
            move |event| {
                let Some((Envelope { id, is_last, body }, mut blobs)) = protocol::receive(event.unchecked_ref()) else {
                    return;
                };
                let handler =
                    if is_last { handlers.borrow_mut().remove(&id) } else { handlers.borrow().get(&id).cloned() };
                if let Some(handler) = handler {
                    handler(body, blobs.pop());
                }
            }
        });
        worker.port().start();
        Self { worker, handlers, next_id: Cell::new(0), _listener: listener }
    }

    /// `handler` gets each response to `request`.
    pub fn ask(&self, request: Request, blobs: &[Blob], handler: Handler) {
        let id = self.next_id.replace(self.next_id.get() + 1);
        self.handlers.borrow_mut().insert(id, handler);
        protocol::send(&self.worker.port(), &Envelope { id, is_last: true, body: request }, blobs);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
