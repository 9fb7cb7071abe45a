//! Terminal escapes, as rows are drawn and searched, and as Ansible escapes them once more.
#![no_main]

use whyred_parser::internal::{Query, Span};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for spans in Span::lines_of(&text) {
        let shown: String = spans.iter().map(|span| span.text.as_str()).collect();
        assert!(!shown.contains(['\x1b', '\r', '\x08']), "{shown:?}");
        let marked = Query::new("e").unwrap().mark("", spans, "");
        assert_eq!(marked.iter().map(|span| span.text.as_str()).collect::<String>(), shown);
    }
    whyred_fuzz::open(text.as_bytes(), bytes.len().is_multiple_of(4));
    whyred_fuzz::open(&[b"TASK [a] ****\nfatal: [b]: FAILED! => {\"stdout\": \"", bytes].concat(), false);
});
