//! What goes with a failure when it is passed on: its commit, a known issue, and the brief.

use whyred_parser::Blame;
use whyred_parser::internal::{ShareOptions, UserRules};

use crate::support::*;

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
fn the_brief_and_markdown_have_every_distinct_cause_and_no_secret() {
    let log = text_of("public/examples/many-tests.log").replace("division by zero", "division by hunter22x");
    let log = open_one("log", format!("DB_PASSWORD=hunter22x\n{log}"));
    let shared = log.share(&ShareOptions::default());
    for text in [shared.brief, shared.markdown] {
        for part in ["KeyError", "TypeError", "ZeroDivisionError", "0.30000000000000004", "30 tests failed"] {
            assert!(text.contains(part), "{part} in {text}");
        }
        assert!(!text.contains("hunter22x"));
    }
    for brief_bytes in [0, 1, 200, 1000, 4000] {
        assert!(log.share(&ShareOptions { brief_bytes, ..ShareOptions::default() }).brief.len() <= brief_bytes);
    }
}

#[test]
fn the_brief_says_what_the_labels_of_recent_logs_say() {
    let Some(path) = shared("corpus/wild/labels.jsonl") else { return };
    let squeezed = |text: &str| text.to_lowercase().split_whitespace().collect::<String>();
    let holds = |label: &serde_json::Value| {
        let log = open_one("log", std::fs::read(path.with_file_name(label["path"].as_str().unwrap())).unwrap());
        let text = squeezed(&log.share(&ShareOptions::default()).brief);
        label["must_say"].as_array().unwrap().iter().any(|words| text.contains(&squeezed(words.as_str().unwrap())))
    };
    let marks: Vec<bool> =
        labels(path.clone()).iter().filter(|label| label["status"] != "success").map(holds).collect();
    let right = marks.iter().filter(|&&mark| mark).count();
    eprintln!("The brief holds the cause for {right} of {}", marks.len());
    assert!(right * 100 >= marks.len() * 95);
}
