//! A log reads the same behind any prefix, although no list names the prefixes.

use proptest::prelude::*;
use whyred_parser::{Build, Status};

use crate::support::*;

/// One layer of what may stand before each line.
#[derive(Clone, Debug)]
enum Layer {
    Constant(String),
    /// The line's number, padded to this width, and what follows it.
    Counter(usize, &'static str),
    /// A time in one of the styles of [`Layer::before`].
    Time(usize),
}

impl Layer {
    fn before(&self, line: usize) -> String {
        let (minutes, seconds) = (line / 60 % 60, line % 60);
        match self {
            Self::Constant(text) => text.clone(),
            Self::Counter(width, end) => format!("{:>width$}{end}", line + 1),
            Self::Time(0) => format!("2026-03-04T10:{minutes:02}:{seconds:02}.123Z "),
            Self::Time(1) => format!("[10:{minutes:02}:{seconds:02}] "),
            Self::Time(2) => format!("Mar  4 10:{minutes:02}:{seconds:02} box runner[41]: "),
            Self::Time(3) => format!("2026-03-04 10:{minutes:02}:{seconds:02},500 INFO "),
            Self::Time(_) => format!("[{line:>5}.25s] "),
        }
    }
}

/// Pasting adds a layer outside, a logger adds a time, and a tool that runs several programs adds a label.
fn prefix() -> impl Strategy<Value = Vec<Layer>> {
    let pasted = prop_oneof![
        "(> ){1,2}|    ".prop_map(Layer::Constant),
        (4..7usize, prop::sample::select(&["\t", " | ", ": "][..])).prop_map(|(width, end)| Layer::Counter(width, end)),
    ];
    let label = r"(web|api|tests)-[1-9] {1,3}\| |(@shop/)?(ui|core):(test|build): |\[[0-9]\] |[1-9]>";
    let layers = (
        prop::option::of(pasted),
        prop::option::of((0..5usize).prop_map(Layer::Time)),
        prop::option::of(label.prop_map(Layer::Constant)),
    );
    layers.prop_map(|(pasted, time, label)| [pasted, time, label].into_iter().flatten().collect())
}

fn verdict_and_cause(build: &Build) -> (Status, Option<(u64, &str)>) {
    (build.verdict.status, build.findings.first().map(|cause| (cause.anchor.line, cause.summary.as_str())))
}

fn logs() -> Vec<String> {
    fixture_names().into_iter().filter(|name| name.ends_with(".log")).collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_fixture_behind_a_prefix_has_the_same_verdict_and_cause(name in prop::sample::select(logs()), layers in prefix()) {
        let text = fixture(&name);
        let prefixed = behind(&text, |line| layers.iter().map(|layer| layer.before(line)).collect());
        let (plain, prefixed) = (parse(text), parse(prefixed));
        prop_assert_eq!(verdict_and_cause(&prefixed), verdict_and_cause(&plain));
    }
}

#[test]
fn two_programs_that_print_in_turns_are_read_apart() {
    let tests = String::from_utf8(fixture("pytest/assert-fails.log")).unwrap();
    let mixed: String = tests.lines().map(|line| format!("tests-1  | {line}\ntests-2  | checkpoint done\n")).collect();
    let (alone, mixed) = (parse(tests), parse(mixed));
    assert_eq!((mixed.verdict.status, &mixed.findings[0].summary), (Status::Failure, &alone.findings[0].summary));
}

#[test]
fn a_log_of_json_lines_reads_as_its_messages() {
    let tests = String::from_utf8(fixture("pytest/assert-fails.log")).unwrap();
    let wrap = |line: &str| serde_json::json!({"log": format!("{line}\n"), "stream": "stdout"}).to_string() + "\n";
    let wrapped = parse(tests.lines().map(wrap).collect::<String>());
    assert_eq!(verdict_and_cause(&wrapped), verdict_and_cause(&parse(tests)));
}
