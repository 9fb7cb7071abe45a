//! The checks that every fixture goes through: a new one inherits them all.

use proptest::prelude::*;
use whyred_parser::Build;

use crate::support::*;

#[test]
fn outlines() {
    for name in fixture_names() {
        let build = whyred_parser::parse(name.rsplit('/').next().unwrap(), fixture(&name)).unwrap();
        assert_sound(&build);
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name.replace(['/', '.'], "-"), outline(&build, true));
        });
    }
}

#[test]
fn each_has_its_stated_status_and_cause() {
    let causes = text_of("tests/fixtures/causes.tsv");
    for name in fixture_names() {
        let stated = causes.lines().map(|line| line.split('\t').collect::<Vec<_>>()).find(|fields| fields[0] == name);
        let (stated, build) = (stated.unwrap_or_else(|| panic!("causes.tsv lacks {name}")), parse(fixture(&name)));
        assert_eq!(build.verdict.status.name(), stated[1], "{name}");
        assert_eq!(build.findings.first().map(|finding| finding.kind.as_str()), stated.get(2).copied(), "{name}");
        assert!(
            build.findings.first().is_none_or(|cause| cause.text.contains(stated[3]) && !cause.reasons.is_empty()),
            "{name}: {:?}",
            build.findings[0]
        );
    }
}

#[test]
fn no_detector_claims_another_formats_fixtures() {
    // Tools that really ran within a fixture of another format.
    let nested = [("libtest", "cargo"), ("nextest", "cargo"), ("rustwide", "cargo")];
    for name in fixture_names() {
        let folder = name.split('/').next().unwrap();
        let mut formats = parse(fixture(&name)).formats;
        formats.retain(|format| !nested.contains(&(folder, format)));
        assert_eq!(formats, [folder].into_iter().filter(|&folder| folder != "plain").collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn each_tool_reads_the_same_inside_a_host() {
    let hosts = [
        "jenkins",
        "github",
        "azure",
        "gitlab",
        "buildkite",
        "travis",
        "teamcity",
        "circleci",
        "taskcluster",
        "annotator",
        "rustwide",
    ];
    let is_tool = |name: &String| name.ends_with(".log") && !hosts.contains(&name.split('/').next().unwrap());
    for name in fixture_names().into_iter().filter(is_tool) {
        let (tool, alone) = (String::from_utf8(fixture(&name)).unwrap(), parse(fixture(&name)));
        let job =
            format!("##[group]Run ./ci\n./ci\n##[endgroup]\n{tool}##[error]Process completed with exit code 1.\n");
        let hosted =
            parse(job.lines().map(|line| format!("2026-02-01T10:00:00.0000000Z {line}\n")).collect::<String>());
        let shape = |build: &Build, skip: usize| {
            build.steps[skip..]
                .iter()
                .map(|step| (step.name.clone(), step.depth - skip, step.status))
                .collect::<Vec<_>>()
        };
        assert_eq!(shape(&hosted, 1), shape(&alone, 0), "{name}");
        assert!(alone.findings.first().is_none_or(|cause| cause.text == hosted.findings[0].text), "{name}");
    }
}

pub fn assert_sound(build: &Build) {
    for (index, step) in build.steps.iter().enumerate() {
        assert!(step.parent < Some(index) && step.first <= step.last, "{step:?}");
        let parent = step.parent.map(|parent| &build.steps[parent]);
        assert_eq!(step.depth, parent.map_or(0, |parent| parent.depth + 1));
        assert!(
            parent.is_none_or(|parent| parent.first <= step.first && step.last <= parent.last),
            "{step:?} lies outside {parent:?}"
        );
    }
    assert!(
        build
            .findings
            .iter()
            .all(|it| it.first <= it.anchor && it.anchor <= it.last && it.step < Some(build.steps.len()))
    );
    assert!(
        build.runs.is_sorted_by_key(|run| run.row) && build.runs.iter().all(|run| run.step < Some(build.steps.len()))
    );
    assert!(build.verdict.status != whyred_parser::Status::Success || build.findings.is_empty());
}

fn all_lines() -> Vec<Vec<u8>> {
    let logs = fixture_names().into_iter().filter(|name| name.ends_with(".log")).map(|name| fixture(&name));
    logs.flat_map(|log| log.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect::<Vec<_>>()).collect()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_part_of_a_fixture_gives_a_sound_tree_or_a_refusal(name in prop::sample::select(fixture_names()), from: prop::sample::Index, to: prop::sample::Index) {
        let bytes = fixture(&name);
        let (from, to) = (from.index(bytes.len()), to.index(bytes.len()));
        for part in [&bytes[..to], &bytes[from..]] {
            whyred_parser::parse("", part.into()).iter().for_each(assert_sound);
        }
    }

    #[test]
    fn any_mixture_of_formats_gives_a_sound_tree(
        lines in Just(std::sync::Arc::new(all_lines())).prop_flat_map(|all| {
            let stretch = (0..all.len(), 1..12usize, 0..40usize);
            prop::collection::vec(stretch.prop_map(move |(at, count, cut)| {
                let mut text = all[at..all.len().min(at + count)].concat();
                text.truncate(text.len().saturating_sub(cut.saturating_sub(30)));
                text
            }), 1..12)
        }),
    ) {
        whyred_parser::parse("", lines.concat()).iter().for_each(assert_sound);
    }
}
