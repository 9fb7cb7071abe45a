//! A recipe as a script, and a comparison that is exact and can be read.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use whyred_parser::internal::{Change, Comparison, Word, script};

use crate::support::*;

fn compared(before: &Value, after: &Value) -> Comparison {
    compare(before.to_string(), after.to_string())
}

#[test]
fn a_script_says_what_changes_and_what_helpers_do() {
    let file = |rest: &[&str]| {
        [
            &["vpython3", "-u", "RECIPE_MODULE[e::file]/resources/fileutil.py", "--json-output", "/path/to/tmp/json"],
            rest,
        ]
        .concat()
        .into_iter()
        .map(String::from)
        .collect::<Vec<_>>()
    };
    let recipe = json!([
        {"name": "make out", "cmd": file(&["ensure-directory", "--mode", "0o777", "[CACHE]/out"])},
        {"name": "note", "cmd": file(&["copy", "two words", "[CACHE]/note"]), "cwd": "[CACHE]/out", "env": {"CC": "clang"}},
        {"name": "tools", "cmd": ["cipd", "ensure", "-root", "[CACHE]/t", "-ensure-file", "a/ninja latest"], "cwd": "[CACHE]/out"},
        {"name": "trigger", "cmd": ["prpc", "call"], "cwd": "[CACHE]/out", "stdin": r#"{"jobs": [{"job": "nightly"}]}"#},
    ]);
    let lines = script(&parse(recipe.to_string()))
        .into_iter()
        .flat_map(|line| [line.changes, vec![line.command], line.input].concat());
    let expected = [
        "mkdir -p [CACHE]/out",
        "cd [CACHE]/out",
        "export CC=clang",
        "printf 'two words' > [CACHE]/note",
        "inherit CC",
        "cipd install a/ninja@latest → [CACHE]/t",
        "prpc call",
        "jobs.job: nightly",
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[test]
fn small_differences_are_reported_and_those_of_form_as_such() {
    let step = |more: Value| {
        let mut step = json!({"name": "a", "cmd": ["x"]});
        step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!([step, {"name": "$result"}])
    };
    let links = |names: [&str; 2]| {
        step(json!({"~followup_annotations": names.map(|name| format!("@@@STEP_LINK@{name}@https://example.com@@@"))}))
    };
    let result =
        |failure: Value, summary: &str| json!([{"name": "$result", "failure": failure, "summaryMarkdown": summary}]);
    let pairs = [
        (step(json!({"stdin": "a"})), step(json!({"stdin": "a\n"})), "1 step changed"),
        (links(["a", "b"]), links(["b", "a"]), "1 step changed"),
        (step(json!({"env": {"A": null, "B": "1"}})), step(json!({"env": {"B": "1"}})), "1 step changed"),
        (step(json!({"cost": {"cpu": 1}})), step(json!({"cost": {"cpu": 1.0}})), "1 step changed in form only"),
        (step(json!({"cwd": null})), step(json!({})), "1 step changed in form only"),
        (
            result(json!({"humanReason": "r"}), "one"),
            result(json!({"humanReason": "r"}), "two"),
            "Only the result differs",
        ),
        (result(json!({"timeout": {}}), "s"), result(json!({}), "s"), "Only the result differs"),
    ];
    for (before, after, summary) in pairs {
        assert_eq!(compared(&before, &after).summary(), summary, "{before} against {after}");
    }
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> =
        paths.flat_map(|path| if path.is_dir() { json_files(&path) } else { vec![path] }).collect();
    files.retain(|path| path.extension().is_some_and(|it| it == "json"));
    files.sort();
    files
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(object) => object.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

#[test]
fn a_change_to_any_one_value_of_an_expectation_shows() {
    let folders = [Some(repository().join("tests/fixtures/formats/recipe")), shared("corpus/recipes")];
    let files = folders.iter().flatten().flat_map(|folder| json_files(folder));
    let texts = files.map(|path| std::fs::read(path).unwrap()).filter(|text| text.len() < 200_000);
    let all: Vec<Value> =
        texts.filter_map(|text| serde_json::from_slice(&text).ok()).filter(|it: &Value| it.get(0).is_some()).collect();
    proptest!(seeded(400), |(file: Index, leaf: Index)| {
        let (before, mut after) = (file.get(&all), file.get(&all).clone());
        let mut values = leaves(&mut after);
        let value = leaf.get_mut(&mut values);
        **value = match &**value {
            Value::String(text) => json!(format!("{text} ")),
            Value::Bool(flag) => json!(!flag),
            other => json!(other.as_f64().unwrap_or(0.0) + 1.0),
        };
        prop_assert_ne!(compared(before, &after).summary(), "No difference");
    });
}

#[test]
fn a_change_late_in_a_long_argument_shows_in_the_link_and_in_markdown_with_its_program() {
    let recipe = |word: &str| json!([{"name": "a", "cmd": ["ninja", "-a", "-b", "-c", "-d", "-e", "-f", "-g", format!("{}/{word}", "folder/".repeat(900))]}]);
    let (shared, linked) = share_comparison(&compared(&recipe("debug"), &recipe("release")), 2000);
    let linked = linked.texts().concat();
    for text in [&linked, &shared.markdown] {
        assert!(text.contains("/debug") && text.contains("/release"), "{text}");
    }
    assert!(linked.contains("ninja"));
}

#[test]
fn a_moved_step_says_from_where_and_an_added_one_has_its_settings() {
    let step = |name: &str| json!({"name": name, "cmd": [name], "env": {"CC": "clang"}});
    let comparison = compared(&json!(["a", "b", "c", "d"].map(step)), &json!(["d", "a", "b", "c", "e"].map(step)));
    let steps = &comparison.cases[0].steps;
    assert_eq!(steps[0].sentence(comparison.subject).last(), Some(&Word::Quoted("the top level, after c".into())));
    assert_eq!(
        steps[4].listed_edits().map(|edit| edit.in_one_line()).collect::<Vec<_>>(),
        ["$ e", "variable CC: clang"]
    );
}

#[test]
fn a_thousand_renamed_cases_are_found_and_an_added_one_has_its_steps() {
    let folder = |side: &str, count: usize| {
        let case = |at: usize| {
            let text =
                json!([{"name": format!("step {at}"), "cmd": [format!("tool{at}")]}, {"name": "$result"}]).to_string();
            file(&format!("{side}/r.expected/{side}{at}.json"), text)
        };
        (0..count).map(case).collect()
    };
    let comparison = compare_folders([folder("old", 1000), folder("new", 1001)]).unwrap();
    assert_eq!(comparison.summary(), "1 case added, 1,000 renamed");
    assert_eq!((comparison.cases[0].steps[0].title.as_str(), comparison.groups.len()), ("step 1000", 0));
}

#[test]
fn a_wrapper_with_another_title_does_not_unpair_the_steps_below_it() {
    let log = |command: &str| {
        format!("##[group]Run {command}\n##[endgroup]\n> Task :app:compileJava\n> Task :app:jar\n\nBUILD SUCCESSFUL in 2s\nCleaning up orphan processes\n").into_bytes()
    };
    let comparison = against(log("./gradlew build"), log("ci/with-cache")).1.comparison;
    let changes: Vec<Change> = comparison.cases[0].steps.iter().filter_map(|step| step.change()).collect();
    assert!(comparison.cases[0].steps.len() >= 3 && changes.is_empty(), "{comparison:?}");
}

/// The oracle is the expectation's JSON. The script's lines about variables are played as a shell would.
#[test]
fn the_script_of_each_recipe_of_the_corpus_tells_the_truth() {
    let Some(path) = shared("corpus/recipes/expected.jsonl") else { return };
    for label in labels(path.clone()) {
        let name = label["path"].as_str().unwrap();
        let Ok(build) = whyred_parser::parse(name, std::fs::read(path.with_file_name(name)).unwrap()) else { continue };
        let mut unset = std::collections::BTreeSet::new();
        for line in script(&build).into_iter().filter(|line| !line.command.is_empty()) {
            for (word, names) in line.changes.iter().filter_map(|change| change.split_once(' ')) {
                for name in names.split('=').next().unwrap().split(' ') {
                    _ = if word == "unset" { unset.insert(name.to_string()) } else { unset.remove(name) };
                }
            }
            let details = build.steps[line.step].details.as_ref().unwrap();
            let is_null = |name: &String| details.environment.contains(&(name.clone(), None));
            assert!(unset.iter().all(is_null), "{name}: {unset:?}");
            // Only a helper's name, its operation and the flags that say where its results go may be missing.
            let from = details.command.iter().position(|word| word.ends_with("fileutil.py")).map_or(2, |at| at + 4);
            for word in details.command.iter().skip(from).flat_map(|word| word.split_whitespace()) {
                let is_routine = word.starts_with(['-', '@'])
                    || word.contains("/path/to/tmp/")
                    || word.contains("777")
                    || word == "0";
                assert!(
                    is_routine || line.command.contains(word) || details.command.contains(&"-log-level".into()),
                    "{name}: {word} in {}",
                    line.command
                );
            }
        }
    }
}
