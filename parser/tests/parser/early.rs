//! The early verdict of a large log.

use whyred_parser::internal::explain_early;

#[test]
fn a_short_failed_step_is_found_between_long_ones_and_a_long_one_is_left_to_the_full_reading() {
    let section =
        |name: &str, output: &str| format!("section_start:1:{name}\r\x1b[0K\n{output}section_end:1:{name}\r\x1b[0K\n");
    let (noise, error) =
        ("one more file was copied to its place\n".repeat(250_000), "a.c:1:1: error: too few arguments\n");
    let early_line = |script: &str, after: &str| {
        let sections = [section("get_sources", &noise), section("step_script", script), section("after_script", after)];
        let log = format!("Running with gitlab-runner 17.0.0\n{}ERROR: Job failed: exit code 2\n", sections.concat());
        let (rules, mut told) = (Default::default(), None);
        pollster::block_on(explain_early(&log.into_bytes(), 1 << 19, &rules, async |_| {}, |early| told = early))
            .unwrap();
        told.map(|early| early.cause.anchor.line)
    };
    assert_eq!(
        [early_line(error, &noise[..noise.len() / 2]), early_line(&(noise.clone() + error), "")],
        [Some(250_005), None]
    );
}
