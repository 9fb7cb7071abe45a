//! What goes with a failure when it is passed on: its commit, a known issue, the sender's choice, and the brief.

use std::io::Write;

use whyred_parser::Blame;
use whyred_parser::internal::{
    BRIEF_BYTES, Choice, Enclosure, Redaction, Redactor, ShareOptions, UserRules, archive, brief, markdown,
};

use crate::support::{Sharing, labels, open, open_one, parse, shared, text_of};

const SHA: &str = "3f9a1c7e5b2d4a6c8e0f1a3b5c7d9e2f4a6b8c0d";

fn job(remote: &str, output: &str) -> String {
    format!(
        "Started by timer\nBuilding remotely on linux-7 in workspace /srv/ci/shop\nFetching upstream changes from {remote}\n\
         Checking out Revision {SHA} (refs/remotes/origin/main)\n[shop] $ /bin/sh -xe /tmp/jenkins1.sh\n+ python run.py\n{output}\
         Build step 'Execute shell' marked build as failure\nFinished: FAILURE\n"
    )
}

const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"/srv/ci/shop/run.py\", line 3, in <module>\n    main()\n  \
    File \"/srv/ci/shop/shop/cart.py\", line 12, in main\n    json.loads(text)\n  \
    File \"/usr/lib/python3.11/json/__init__.py\", line 346, in loads\n    raise ValueError(why)\nValueError: no cart\n";

#[test]
fn the_deepest_own_frame_links_to_the_commit_also_from_a_link() {
    let log = open_one("log", job("https://bot:hunter22@github.com/acme/shop.git", TRACEBACK));
    for build in [&log.build, &log.share(&ShareOptions::default()).digest.build] {
        assert_eq!(build.provenance(), ["github.com/acme/shop", "main", "3f9a1c7e", "started by timer", "on linux-7"]);
        assert_eq!(
            build.findings[0].source_url,
            Some(format!("https://github.com/acme/shop/blob/{SHA}/shop/cart.py#L12"))
        );
    }
}

#[test]
fn no_link_is_a_guess() {
    let unknown_host = parse(job("git@git.example.com:acme/shop.git", TRACEBACK)).findings.remove(0);
    assert_eq!((unknown_host.file.as_deref(), unknown_host.source_url), (Some("shop/cart.py"), None));
    let bare_name =
        parse(job("https://github.com/acme/shop.git", "cart.c:3:5: error: expected ';'\n")).findings.remove(0);
    assert_eq!(bare_name.source_url, None);
}

#[test]
fn a_known_issue_travels_in_the_link() {
    let rule = r#"{"name": "Cluster timeout", "pattern": "no cart", "blame": "infra", "advice": "Retry.", "link": "https://example.com/41"}"#;
    let rules = UserRules::from_json(&format!(r#"{{"whyred_rules": 1, "rules": [{rule}]}}"#)).unwrap();
    let log = open(vec![("log", TRACEBACK.into())], &rules).remove(0).unwrap();
    let cause = log.share(&ShareOptions::default()).digest.build.findings.remove(0);
    assert_eq!((cause.title.as_str(), cause.blame), ("Cluster timeout", Blame::Infra));
    assert_eq!((cause.advice.as_deref(), cause.link.as_deref()), (Some("Retry."), Some("https://example.com/41")));
}

#[test]
fn what_is_shared_leads_with_the_senders_choice() {
    let log = open_one("log", "a.c:1:1: error: first\nthe moon is full\nb.c:2:2: error: second\n");
    let moon = log.text.locate(2.into(), 0).unwrap().unwrap();
    for (choice, expected) in
        [(Choice::Finding(1), log.build.findings[1].text.as_str()), (Choice::Lines(moon, moon), "the moon is full")]
    {
        let cause =
            log.share(&ShareOptions { cause: Some(choice), ..ShareOptions::default() }).digest.build.findings.remove(0);
        assert_eq!(cause.text, expected);
        assert!(cause.title.ends_with("chosen by the sender"));
    }
}

#[test]
fn the_brief_and_markdown_have_every_distinct_cause_and_no_secret() {
    let log = text_of("public/examples/many-tests.log").replace("division by zero", "division by hunter22x");
    let shared = open_one("log", format!("DB_PASSWORD=hunter22x\n{log}")).share(&ShareOptions::default());
    for text in [brief(&shared.whole, BRIEF_BYTES), markdown(&shared.whole, &shared.url)] {
        for part in ["KeyError", "TypeError", "ZeroDivisionError", "0.30000000000000004", "30 tests failed"] {
            assert!(text.contains(part), "{part} in {text}");
        }
        assert!(!text.contains("hunter22x"));
    }
    for most in [0, 1, 200, 1000, BRIEF_BYTES] {
        assert!(brief(&shared.whole, most).len() <= most);
    }
}

#[test]
fn the_brief_says_what_the_labels_of_recent_logs_say() {
    let Some(path) = shared("corpus/wild/labels.jsonl") else { return };
    let squeezed = |text: &str| text.to_lowercase().split_whitespace().collect::<String>();
    let holds = |label: &serde_json::Value| {
        let log = open_one("log", std::fs::read(path.with_file_name(label["path"].as_str().unwrap())).unwrap());
        let text = squeezed(&brief(&log.share(&ShareOptions::default()).whole, BRIEF_BYTES));
        label["must_say"].as_array().unwrap().iter().any(|words| text.contains(&squeezed(words.as_str().unwrap())))
    };
    let marks: Vec<bool> =
        labels(path.clone()).iter().filter(|label| label["status"] != "success").map(holds).collect();
    let right = marks.iter().filter(|&&mark| mark).count();
    eprintln!("The brief holds the cause for {right} of {}", marks.len());
    assert!(right * 100 >= marks.len() * 95);
}

#[test]
fn a_manifest_of_version_1_keeps_its_note_and_selection() {
    let enclosure = Enclosure::of_manifest(&text_of("tests/fixtures/stored/manifest-1.json"));
    assert_eq!((enclosure.note.as_str(), enclosure.selection), ("Again tonight", Some([(2, 0), (3, 0)])));
}

#[test]
fn a_saved_log_leads_with_the_chosen_cause_although_redaction_has_moved_it() {
    let message =
        r"API_TOKEN=zq8Kd02mVxzq8Kd02mVxzq8Kd02mVxzq8Kd02mVx\nb.c:2:2: error: second\nok one\nok two\nok three";
    let lines = ["one", "two", "three", "four", "five", "a.c:1:1: error: first", message];
    let log = open_one("a.log", lines.map(|text| format!("{{\"log\":\"{text}\"}}\n")).concat());
    let enclosure = Enclosure { cause: Choice::Finding(1).lines(&log.build), ..Enclosure::default() };
    let (secrets, choices, mut packed) = (log.secrets(), Redaction::default(), Vec::new());
    let redactor = Redactor::new(&secrets, &choices).unwrap();
    let saved =
        pollster::block_on(archive(&log, &redactor, &enclosure, async |bytes| packed.write_all(bytes))).unwrap();
    let cause = Enclosure::of_manifest(&saved.manifest).cause.unwrap();
    let files = vec![("a.log", packed), ("manifest", saved.manifest.into())];
    let mut opened = open(files, &UserRules::default()).remove(0).unwrap();
    opened.lead_with(cause).unwrap();
    let first = &opened.build.findings[0];
    assert_eq!((&*first.title, &*first.text), ("Compile error, chosen by the sender", "b.c:2:2: error: second"));
}

#[test]
fn the_log_in_a_saved_page_of_version_1_is_read() {
    let build = parse(text_of("tests/fixtures/stored/saved-page-1.html"));
    assert_eq!((build.source.lines, build.findings[0].summary.as_str()), (3, "'total' undeclared — cart.c:12:5"));
}
