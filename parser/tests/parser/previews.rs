//! A preview shows all that leaves. Every field is filled with a marker, and the link or the file is decoded here by
//! other means than the preview's.

use std::collections::BTreeSet;

use serde_json::json;
use whyred_parser::internal::{Choices, Log, UserRules, open_link, preview_saved};

use crate::support::*;

/// The words in `text` that start with "zq".
fn markers(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.starts_with("zq")).collect()
}

fn recipe(last: &str) -> String {
    let notes = [
        "STEP_TEXT@zqtext",
        "STEP_SUMMARY_TEXT@zqsummary",
        "STEP_LINK@zqlabel@https://example.com/zqurl",
        "STEP_LOG_LINE@zqlog@zqline",
        "SET_BUILD_PROPERTY@zqproperty@1",
        "STEP_FAILURE",
    ];
    json!([
        {"name": "zqstep", "cmd": ["zqprogram", last], "cwd": "zqfolder", "stdin": "zqinput", "env": {"zqname": last}, "zqkey": "zqother",
         "~followup_annotations": notes.map(|note| format!("@@@{note}@@@"))},
        {"name": "$result", "failure": {"failure": {}, "humanReason": "zqreason"}},
    ])
    .to_string()
}

fn logs() -> [Log; 2] {
    let rules = r#"{"whyred_rules": 1, "rules": [
        {"name": "zqrule", "pattern": "zqknown", "advice": "zqadvice", "link": "https://example.com/zqissue"}]}"#;
    let job = format!(
        "Started by user zqauthor\nBuilding remotely on zqmachine in workspace /srv/zqworkspace\n\
         Fetching upstream changes from https://github.com/zqowner/shop.git\nChecking out Revision {} (origin/zqbranch)\n\
         [shop] $ /bin/sh -xe /tmp/jenkins1.sh\n+ pytest\n=== test session starts ===\nzqknown\n=== short test summary info ===\n\
         FAILED t.py::zqfirst - KeyError: zqwhy\nFAILED t.py::zqsecond - KeyError: zqwhy\n=== 2 failed in 0.1s ===\nFinished: FAILURE\n",
        "3f".repeat(20)
    );
    [job, recipe("zqlast")]
        .map(|text| open(vec![("zqfile", text.into())], &UserRules::from_json(rules).unwrap()).remove(0).unwrap())
}

fn noted() -> Choices {
    Choices { note: "zqnote".into(), ..Choices::default() }
}

#[test]
fn the_preview_of_a_link_has_every_marker_in_it() {
    let (comparison, _) = share_comparison(&compare(recipe("zqold"), recipe("zqnew")), 30_000);
    let links = logs().map(|log| log.share(&choosing(noted()))).map(|sent| (sent.url, sent.preview));
    let mut all = String::new();
    for (url, preview) in links.into_iter().chain([(comparison.url, comparison.preview)]) {
        let decoded = format!("{:?}", open_link(&url).unwrap()).replace("\\n", " ");
        assert_eq!(markers(&decoded), markers(&preview));
        all += &preview;
    }
    let expected = ["zqauthor", "zqmachine", "zqbranch", "zqadvice", "zqissue", "zqnote", "zqinput", "zqold"];
    assert!(markers(&all).is_superset(&expected.into()), "{all}");
}

#[test]
fn the_preview_of_a_saved_page_has_every_marker_beside_its_log() {
    let [job, _] = logs();
    let (name, packed, manifest) = job.pack(&noted());
    let preview = pollster::block_on(preview_saved(file(&name, packed), manifest.clone(), async || {})).unwrap();
    assert_eq!(markers(&format!("{name} {manifest}")), markers(&preview.enclosed.join(" ")));
    assert_eq!(markers(&manifest), ["zqadvice", "zqissue", "zqnote", "zqrule"].into());
}

#[test]
fn the_preview_of_a_saved_page_counts_its_redacted_lines_as_grep_would() {
    let log = open_one("a.log", "one\nTOKEN=sunshine\r\x1b[Kdone\nPASSWORD=daylight\nuse daylight\n");
    let (name, packed, manifest) = log.pack(&Choices::default());
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap();
    let lines: Vec<u64> = (1..).zip(text.split('\n')).filter(|it| it.1.contains("[redacted]")).map(|it| it.0).collect();
    let preview = pollster::block_on(preview_saved(file(&name, packed), manifest, async || {})).unwrap();
    assert_eq!((preview.count, preview.rows.iter().map(|row| row.place.line).collect()), (3, lines));
}
