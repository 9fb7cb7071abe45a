//! Where the responses to a request go.

use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessagePort};

use crate::protocol::{self, Envelope, Response};

#[wasm_bindgen]
extern "C" {
    /// The worker's first lines set this, in `public/boot.js`.
    #[wasm_bindgen(thread_local_v2, js_name = whyredPort)]
    pub static PORT: MessagePort;
}

/// The way to answer one request, whose id it holds.
#[derive(Clone, Copy)]
pub struct Reply(pub u32);

impl Reply {
    /// Sends a response that is not the last.
    pub fn tell(self, response: Response) {
        self.send(response, &[], false);
    }

    pub fn finish(self, response: Response, blobs: &[Blob]) {
        self.send(response, blobs, true);
    }

    fn send(self, body: Response, blobs: &[Blob], is_last: bool) {
        PORT.with(|port| protocol::send(port, &Envelope { id: self.0, is_last, body }, blobs));
    }
}
