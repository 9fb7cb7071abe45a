//! Every format's reader, the rules, and the comparison of two builds.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(build) = whyred_fuzz::open(bytes, bytes.len().is_multiple_of(16)) else { return };
    build.to_json();
    if let Ok(comparison) = whyred_parser::internal::compare(&build, &build) {
        assert_eq!(comparison.tally.unchanged, build.steps.len() as u64);
    }
});
