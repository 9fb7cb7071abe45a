//! A browser compiles each function when it is first called, and the parser builds its tables when they are first used.
//! A worker that waits for its file gets much of that done beforehand, by reading a small log.

use std::rc::Rc;

use whyred_parser::internal::{Options, RowIndex, View, explain, gather};

use super::pace::next_task;

const LOG: &str = "\
2026-01-01T10:00:00.0000000Z ##[group]Run make check
2026-01-01T10:00:00.0000000Z \x1b[36;1mmake check\x1b[0m
2026-01-01T10:00:00.0000000Z ##[endgroup]
2026-01-01T10:00:01.0000000Z main.c:3:5: error: expected ';' before 'return'
2026-01-01T10:00:01.0000000Z FAILED test_main.py::test_sum - assert 1 == 2
2026-01-01T10:00:01.0000000Z === 1 failed in 0.01s ===
2026-01-01T10:00:01.0000000Z make: *** [Makefile:2: check] Error 1
2026-01-01T10:00:01.0000000Z ##[error]Process completed with exit code 2.
";

/// It gives way to requests between its stages. Its result is of no use.
pub async fn rehearse() {
    next_task().await;
    let inputs = gather(vec![(String::new(), Rc::new(LOG.as_bytes().to_vec()))]);
    for input in inputs.into_iter().flatten() {
        let log = explain(input, Options::default(), async |_| next_task().await).await;
        drop(log.map(|log| log.text.show(&[RowIndex::ALL], None, View::Drawn)));
    }
}
