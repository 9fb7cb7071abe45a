//! A browser compiles each function when it is first called, and the parser builds its tables when they are first used.
//! A worker that waits for its file gets much of that done beforehand, by reading a small log.

use std::rc::Rc;

use whyred_parser::internal::{Options, RowIndex, View, explain, gather};

use super::pace::next_task;

const LOG: &[u8] = include_bytes!("rehearsal.log");

/// It gives way to requests between its stages. A file that is there already loses little, since it needs the same work.
pub async fn rehearse() {
    next_task().await;
    let inputs = gather(vec![(String::new(), Rc::new(LOG.to_vec()))]);
    for input in inputs.into_iter().flatten() {
        let log = explain(input, Options::default(), async |_| next_task().await).await;
        drop(log.map(|log| log.text.show(&[RowIndex::ALL], None, View::Drawn)));
    }
}
