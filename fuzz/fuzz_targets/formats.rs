//! Every format's reader, the rules, and the comparison of two builds.
#![no_main]

use std::rc::Rc;

use whyred_parser::internal::{Bytes, Options, Side, compare};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(build) = whyred_fuzz::open(bytes, bytes.len().is_multiple_of(16)) else { return };
    build.to_json();
    let side = |name: &str| {
        let files = vec![(name.into(), Rc::new(bytes.to_vec()) as Rc<dyn Bytes>)];
        Side { name: name.into(), files, is_folder: false, pick: None, is_excerpt: false }
    };
    let compared = pollster::block_on(compare(["a", "b"].map(side), Options::default(), async |_| {}));
    if let Some(comparison) = compared.as_ref().ok().and_then(|it| it.comparison()) {
        assert_eq!(comparison.tally.unchanged, build.steps.len() as u64);
    }
});
