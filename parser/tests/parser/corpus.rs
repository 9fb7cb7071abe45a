//! Real files, which belong to others and lie beside the checkout in `../shared`. Without them these tests skip.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::Value;
use whyred_parser::internal::{Log, ShareOptions, explain_early};
use whyred_parser::{Build, Finding, NoticeKind, Status};

use crate::fixtures::assert_sound;
use crate::support::*;

fn read(path: PathBuf) -> Log {
    let log = open_one("input", std::fs::read(&path).unwrap());
    assert_sound(&log.build);
    log
}

fn spans(label: &Value) -> Vec<(u64, u64)> {
    serde_json::from_value(label["spans"].clone()).unwrap()
}

fn hits(finding: &Finding, label: &Value) -> bool {
    spans(label).iter().any(|&(first, last)| (first..=last).contains(&finding.anchor.line))
}

fn step<'a>(build: &'a Build, name: &str) -> &'a whyred_parser::Step {
    build.steps.iter().find(|step| step.name.ends_with(name)).unwrap_or_else(|| panic!("no step {name}"))
}

#[test]
fn the_four_samples() {
    let Some(samples) = shared("samples") else { return };
    let recipe = read(samples.join("fuchsia-clang-ml-training.txt"));
    let (build, details) = (&recipe.build, |name| step(&recipe.build, name).details.as_deref().unwrap());
    assert_eq!(
        (build.verdict.status, build.steps.len(), build.steps.iter().map(|step| step.depth).max()),
        (Status::Success, 37, Some(2))
    );
    assert_eq!(step(build, "git.set fetch.uriprotocols").parent, Some(0));
    assert_eq!(
        (&*details("train.archive model").links[0].name, &*details("git.cache.alternates").logs[0].name),
        ("CAS UI", "alternates")
    );
    assert_eq!(recipe.share(&ShareOptions::default()).digest.build.steps.len(), 37);
    assert_eq!(recipe.share(&ShareOptions { max_length: 4000, ..ShareOptions::default() }).digest.omitted.details, 0);

    let build = read(samples.join("jenkins-mail-727.txt")).build;
    let (cause, then, ignored) = (&build.findings[0], &build.findings[1], step(&build, "run TensorFlow git tests"));
    assert_eq!(
        (cause.kind.as_str(), cause.count, ignored.tolerated, ignored.duration_ms),
        ("disk-full", 15, true, Some(22_807_557))
    );
    assert!(then.text.contains("is not running") && then.consequence_of == Some(0));
    assert!(build.notices.iter().any(|notice| notice.kind == NoticeKind::Truncated));

    let build = read(samples.join("jenkins-mail-409.txt")).build;
    assert_eq!((build.findings[0].kind.as_str(), build.findings[0].anchor.line), ("disk-full", 11));
    assert_eq!(step(&build, "git tests").duration_ms, Some(3_595_119));
    let tests: Vec<_> = build.steps.iter().filter(|step| step.name.starts_with("//")).collect();
    assert!(
        tests.iter().all(|test| test.status == Status::Skipped)
            && tests.len() == tests.iter().map(|test| &test.name).collect::<BTreeSet<_>>().len()
    );

    let build = read(samples.join("docsrs-pull-request-page.txt")).build;
    assert_eq!((build.verdict.status, build.findings.len()), (Status::Unknown, 0));
}

#[test]
fn every_recipe_reads_as_stated() {
    let Some(recipes) = shared("corpus/recipes") else { return };
    for label in labels(recipes.join("expected.jsonl")) {
        let build = read(recipes.join(label["path"].as_str().unwrap())).build;
        let failed: Vec<&str> =
            build.steps.iter().filter(|step| step.status.is_failure()).map(|step| step.name.as_str()).collect();
        let read = serde_json::json!({
            "path": label["path"], "status": build.verdict.status, "has_result": !build.verdict.inferred, "step_count": build.steps.len(),
            "max_depth": build.steps.iter().map(|step| step.depth).max().unwrap_or(0), "failed_steps": failed,
        });
        assert_eq!(read, label);
    }
}

#[test]
fn annotator_logs_and_buildbucket_builds() {
    let Some(recipes) = shared("corpus/recipes") else { return };
    for (file, status, steps) in [
        ("annotator/build-canceled.log", Status::Success, 2),
        ("annotator/build-exception.log", Status::InfraFailure, 4),
        ("annotator/build-hang.log", Status::Unknown, 3),
        ("annotator/build-nested.log", Status::InfraFailure, 15),
        ("annotator/build-patch-failure.log", Status::Failure, 5),
        ("annotator/build-running.log", Status::Unknown, 3),
        ("annotator/build_step_seed_step_annotator.log", Status::Success, 2),
        ("annotator/chromium_fyi_android_annotator_stdio.log", Status::Success, 7),
        ("buildbucket/scheduled.build.json", Status::Unknown, 0),
    ] {
        let build = read(recipes.join(file)).build;
        assert_eq!((build.verdict.status, build.steps.len()), (status, steps), "{file}");
    }
    for file in ["buildbucket/MacTests.build.json", "buildbucket/linux-rel.build.json"] {
        let (build, json) = (
            read(recipes.join(file)).build,
            serde_json::from_slice::<Value>(&std::fs::read(recipes.join(file)).unwrap()).unwrap(),
        );
        let stated = json["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| (step["name"].as_str().unwrap(), step["status"].as_str().unwrap().to_lowercase()));
        assert!(build.steps.iter().map(|step| (step.name.as_str(), step.status.name().into())).eq(stated), "{file}");
        assert!(
            build.steps.iter().all(|step| step.depth == step.name.matches('|').count() && step.duration_ms.is_some())
        );
    }
}

#[test]
fn every_logs_status_and_steps_and_nine_causes_in_ten() {
    let Some(logs) = shared("corpus/logs") else { return };
    let (mut causes, mut found) = (0, 0);
    for label in ["labels-hosts.jsonl", "labels-tools.jsonl"].into_iter().flat_map(|file| labels(logs.join(file))) {
        let build = read(logs.join(label["path"].as_str().unwrap())).build;
        assert_eq!(build.verdict.status.name().trim_start_matches("infra_"), label["status"], "{label}");
        for name in label["steps"].as_array().unwrap().iter().filter_map(Value::as_str) {
            assert!(
                build.steps.iter().any(|step| step.name.contains(name) || step.title().contains(name)),
                "no {name} in {label}"
            );
        }
        causes += usize::from(!spans(&label).is_empty());
        found += usize::from(build.findings.first().is_some_and(|cause| hits(cause, &label)));
    }
    eprintln!("corpus/logs: the cause is first in {found} of {causes}");
    assert!(found * 10 >= causes * 9);
}

/// The F1 of the excerpt's lines against the label's, or against the best copy where those are repeats.
fn excerpt_f1(cause: &Finding, label: &Value) -> f64 {
    let f1 = |spans: &[(u64, u64)]| {
        let both: u64 = spans
            .iter()
            .map(|&(first, last)| (last.min(cause.last.line) + 1).saturating_sub(first.max(cause.first.line)))
            .sum();
        2.0 * both as f64
            / (cause.last.line - cause.first.line + 1 + spans.iter().map(|(first, last)| last - first + 1).sum::<u64>())
                as f64
    };
    if label["repeated"] == true { spans(label).chunks(1).map(f1).fold(0.0, f64::max) } else { f1(&spans(label)) }
}

/// Prints the figures of `docs/ranking.md` and `docs/sharing.md`, and fails if they slip.
#[test]
fn failures_are_found_and_fit_a_link() {
    const LEAST: [f64; 4] = [0.805, 0.91, 0.625, 0.99];
    const LEAST_SET_ASIDE: [f64; 4] = [0.692, 0.78, 0.48, 0.99];
    let Some(failures) = shared("corpus/failures") else { return };
    let labels = labels(failures.join("labels.jsonl"));
    let projects: BTreeSet<&str> = labels.iter().filter_map(|label| label["project"].as_str()).collect();
    let set_aside: Vec<&str> = projects.into_iter().skip(2).step_by(3).collect();
    let score = |label: &Value| {
        if let Some(green) = label["baseline"].as_str() {
            assert_eq!(read(failures.join(green)).build.findings, [], "{green}");
        }
        let log = read(failures.join(label["path"].as_str().unwrap()));
        let (findings, shared) = (
            &log.build.findings,
            log.share(&ShareOptions { base: "https://example.github.io/whyred/".into(), ..ShareOptions::default() }),
        );
        assert!(shared.url.len() <= 2000);
        let is_in_link = |row: &whyred_parser::ExcerptRow| {
            shared.digest.texts().any(|kept| (kept.place.line, kept.place.column) == (row.place.line, row.place.column))
        };
        let whole = findings.first().is_none_or(|cause| cause.excerpt.iter().take(40).all(is_in_link));
        let top = |count| f64::from(findings.iter().take(count).any(|finding| hits(finding, label)));
        (
            set_aside.contains(&label["project"].as_str().unwrap()),
            [top(1), top(3), findings.first().map_or(0.0, |cause| excerpt_f1(cause, label)), f64::from(whole)],
        )
    };
    let scores: Vec<(bool, [f64; 4])> = labels.iter().map(score).collect();
    let means = |only_aside: bool| {
        let chosen = || scores.iter().filter(|score| score.0 || !only_aside);
        [0, 1, 2, 3].map(|at| chosen().map(|score| score.1[at]).sum::<f64>() / chosen().count() as f64)
    };
    eprintln!(
        "corpus/failures: top-1, top-3, excerpt F1, excerpt whole in the link\n  all {:.3?}\n  set aside {:.3?}",
        means(false),
        means(true)
    );
    assert!(means(false).iter().zip(LEAST).all(|(mean, least)| *mean >= least));
    assert!(means(true).iter().zip(LEAST_SET_ASIDE).all(|(mean, least)| *mean >= least));
}

#[test]
fn each_pair_of_recipes_reads_as_its_name_says() {
    let Some(pairs) = shared("corpus/recipes/pairs") else { return };
    for (name, summary) in [
        ("annotations-changed", "1 step changed"),
        ("build-status-changed", "Only the result differs"),
        ("duplicates-renumbered", "1 step added, 1 renumbered"),
        ("env-changed-everywhere", "12 steps changed"),
        ("one-cmd-changed", "1 step changed"),
        ("reordered", "1 step moved"),
        ("step-added", "4 steps added"),
        ("step-removed", "1 step removed"),
        ("step-renamed", "2 steps renamed"),
        ("step-status-changed", "1 step changed"),
        ("whitespace-only-logs", "8 steps changed in form only"),
        ("wrapped-in-parent", "1 step added, 5 moved"),
    ] {
        let [before, after] =
            ["before.json", "after.json"].map(|file| std::fs::read(pairs.join(name).join(file)).unwrap());
        let comparison = compare(before, after);
        assert_eq!(comparison.summary(), summary, "{name}");
        assert!(name != "env-changed-everywhere" || comparison.groups.len() == 1);
    }
}

/// Prints the figures of `docs/comparing.md`, and fails if they slip.
#[test]
fn a_passing_run_hides_most_lines_but_never_the_cause() {
    let Some(failures) = shared("corpus/failures") else { return };
    let (mut hidden, mut alone, mut helped) = (Vec::new(), 0, 0);
    for label in labels(failures.join("labels.jsonl")).iter().filter(|label| label["baseline"].is_string()) {
        let [green, red] =
            ["baseline", "path"].map(|key| std::fs::read(failures.join(label[key].as_str().unwrap())).unwrap());
        alone += usize::from(hits(&parse(red.clone()).findings[0], label));
        let (build, contrast) = against(green, red);
        helped += usize::from(hits(&build.findings[0], label));
        assert!(
            spans(label).iter().any(|&(first, last)| contrast.new_lines.count(first.into()..(last + 1).into()) > 0),
            "{label}"
        );
        hidden.push(1.0 - contrast.comparison.news.new_lines as f64 / build.source.lines as f64);
    }
    hidden.sort_by(f64::total_cmp);
    let (pairs, median) = (hidden.len(), hidden[hidden.len() / 2]);
    eprintln!(
        "{pairs} pairs: the cause is first in {helped}, alone in {alone}; a median of {median:.3} of the lines is hidden"
    );
    assert!(helped * 10 >= pairs * 9 && helped >= alone && median >= 0.93);
}

/// The oracle is the full reading of the same log.
#[test]
fn the_early_cause_is_the_final_one() {
    let Some(corpus) = shared("corpus") else { return };
    let (mut given, mut misses) = (BTreeMap::<String, u32>::new(), Vec::new());
    for set in ["wild/labels.jsonl", "wild-more/labels.jsonl", "logs/labels-hosts.jsonl", "failures/labels.jsonl"] {
        for label in labels(corpus.join(set)).iter().step_by(if set.starts_with("failures") { 4 } else { 1 }) {
            let path = corpus.join(set).with_file_name(label["path"].as_str().unwrap());
            let log = open_one("input", std::fs::read(&path).unwrap());
            let (text, rules, mut told) = (log.text.source(), Default::default(), Vec::new());
            pollster::block_on(explain_early(&*text, 20_000, &rules, async |_| {}, |early| told.push(early))).unwrap();
            let has_passed = label["status"] == "success" || log.build.verdict.status == Status::Success;
            assert!(!has_passed || told.iter().all(Option::is_none), "{path:?}");
            let Some(early) = told.pop().flatten() else { continue };
            *given.entry(log.build.formats[0].clone()).or_default() += 1;
            if log.build.findings.first().map(|it| it.anchor.line) != Some(early.cause.anchor.line) {
                misses.push(path);
            }
        }
    }
    eprintln!("early verdicts: {given:?}, of which {} differ: {misses:?}", misses.len());
    assert!(["github", "gitlab", "azure", "buildkite"].iter().all(|host| given.contains_key(*host)));
    assert!(misses.len() as u32 * 50 <= given.values().sum());
}
