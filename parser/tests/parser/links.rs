//! Permalinks, Markdown and the saved log.

use proptest::prelude::*;
use whyred_parser::internal::{self, Choices, Digest, LinkError, ShareOptions};

use crate::support::*;

fn open_link(link: &str) -> Result<Digest, LinkError> {
    internal::open_link(link).map(|opened| match opened {
        internal::Opened::Build(digest) => *digest,
        internal::Opened::Comparison(_) => panic!("{link} is a comparison"),
    })
}

fn noting(note: &str) -> Choices {
    Choices { note: note.into(), ..Choices::default() }
}

fn stored_link() -> String {
    text_of("tests/fixtures/links/version-1-log.txt").trim().into()
}

/// These links were made by earlier releases. They are never made again.
#[test]
fn links_of_version_1_open_whole() {
    for kind in ["log", "recipe", "comparison", "runs", "chosen"] {
        let json = match internal::open_link(&text_of(&format!("tests/fixtures/links/version-1-{kind}.txt"))).unwrap() {
            internal::Opened::Build(digest) => digest.to_json(),
            internal::Opened::Comparison(comparison) => comparison.to_json(),
        };
        let stored: serde_json::Value =
            serde_json::from_str(&text_of(&format!("tests/fixtures/links/version-1-{kind}.json"))).unwrap();
        assert_holds(&serde_json::from_str(&json).unwrap(), &stored);
    }
}

/// The report may gain keys.
fn assert_holds(now: &serde_json::Value, then: &serde_json::Value) {
    match then {
        serde_json::Value::Object(members) => members.iter().for_each(|(key, value)| assert_holds(&now[key], value)),
        serde_json::Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&now[at], item));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn a_link_survives_chats_and_mailers() {
    let link = stored_link();
    let wrapped =
        link.as_bytes().chunks(72).map(|line| format!("> {}\r\n", str::from_utf8(line).unwrap())).collect::<String>();
    let encoded = link.replace('#', "%23").replace('=', "%3D");
    let forms = [
        wrapped.replace('\n', "%0A"),
        wrapped,
        encoded.replace('%', "%25"),
        encoded,
        format!("<{link}>."),
        format!("[log]({link}), any idea?"),
    ];
    for form in forms {
        assert_eq!(open_link(&form), open_link(&link), "{form}");
    }
}

#[test]
fn a_cut_link_says_so_and_keeps_the_verdict_if_that_arrived() {
    let (link, whole) = (stored_link(), open_link(&stored_link()).unwrap());
    let start = link.find("#d=").unwrap() + 3;
    let verdicts = (start..link.len()).filter(|&end| match open_link(&link[..end]) {
        Ok(cut) => {
            cut.cut_short
                && cut.build.verdict.status == whole.build.verdict.status
                && cut.build.findings[0].summary == whole.build.findings[0].summary
        }
        Err(error) => (error != LinkError::CutShort).then(|| panic!("{error} at {end}")).is_some(),
    });
    assert!(verdicts.count() > (link.len() - start) * 2 / 3);
    assert_eq!(open_link(&link.replace("#d=1", "#d=2")), Err(LinkError::Newer));
}

#[test]
fn no_field_leaks_a_secret() {
    let secret = ["ghp", "_", &"aB3".repeat(12)].concat();
    let recipe = serde_json::json!([
        {"name": secret, "cmd": ["up", &secret, "--token", "aB3aB3aB3"], "cwd": secret, "stdin": secret, "env": {"A": secret, "DB_PASSWORD": "aB3aB3aB3"}, "other": [secret],
         "~followup_annotations": [format!("@@@STEP_TEXT@{secret}@@@"), format!("@@@STEP_LINK@{secret}@https://a.test/{secret}@@@"),
            format!("@@@STEP_LOG_LINE@{secret}@\x1b[1m{}\x1b[0m{}@@@", &secret[..6], &secret[6..]), format!("@@@SET_BUILD_PROPERTY@p@\"{secret}\"@@@"), secret, "@@@STEP_FAILURE@@@"]},
        {"name": "$result", "failure": {"failure": {}, "humanReason": secret}},
    ]);
    let log = format!(
        "##[group]Run up {secret}\nup {secret}\n##[endgroup]\nghp_\x1b[31m{}\na.c:1:1: error: {secret}\n##[error]Process completed with exit code 1.\n",
        &secret[4..]
    );
    for text in [serde_json::to_string_pretty(&recipe).unwrap(), log] {
        let shared = open_one(&secret, text.as_str()).share(&choosing(noting(&secret)));
        let (saved, reopened) = open_one(&secret, text.as_str()).save(&noting(&secret));
        assert_eq!(reopened.build.source.lines, text.lines().count() as u64);
        for shown in [format!("{:?}", shared.digest), shared.markdown, saved] {
            assert!(!shown.contains("aB3aB3") && shown.contains("[redacted]"), "{shown}");
        }
    }
}

#[test]
fn no_log_text_breaks_out_of_markdown() {
    let log = "##[group]Run `x` | <b>\n`x` | <b>\n##[endgroup]\na.c:1:1: error: ``` [a](b)\n  ````\n  # heading\n##[error]Process completed with exit code 1.\n";
    let shared = open_one("*name*", log).share(&choosing(noting("<script>\n# x")));
    let text = shared.markdown;
    for part in [
        "`*name*`",
        "> \\<script\\> \\# x",
        "In `` Run `x` | <b> ``",
        "\n`````text\n",
        "```` ``` [a](b) — a.c:1:1 ````",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn links_round_trip(name in prop::sample::select(fixture_names()), max_length in 700..6000usize, note in "[a-zé ]{1,40}") {
        let log = open_one("a.log", fixture(&name));
        let shared = log.share(&ShareOptions { max_length, choices: noting(&note), ..ShareOptions::default() });
        prop_assert!(shared.url.len() <= max_length && shared.url.split_once("#d=").unwrap().1.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let digest = open_link(&shared.url).unwrap();
        prop_assert_eq!((&digest.build.verdict, &digest.build.source.blake3, digest.note), (&log.build.verdict, &log.build.source.blake3, Some(note)));
        prop_assert_eq!(digest.omitted.steps as usize + digest.build.steps.len(), log.build.steps.len());
        if max_length > 4000 {
            let mut whole = log.build.clone();
            whole.annotations.clear();
            prop_assert_eq!(outline(&digest.build, true), outline(&whole, true));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_changed_link_is_refused_or_says_the_same(at: prop::sample::Index, text in ".{0,3}", removed in 0..3usize) {
        let (mut link, whole) = (stored_link(), open_link(&stored_link()).unwrap());
        let at = at.index(link.len() - removed);
        link.replace_range(at..at + removed, &text);
        prop_assert!(open_link(&link).ok().is_none_or(|digest| digest == whole || digest.cut_short));
    }
}

#[test]
fn markdown_has_every_notice() {
    let log = open_one("a.log", b"> caf\xe9 cr\xe8me\n> two\n> a.c:1:1: error: bad\n".as_slice());
    let text = log.share(&ShareOptions::default()).markdown.replace('\\', "");
    assert_eq!(log.build.notices.len(), 2);
    assert!(log.build.notices.iter().all(|notice| text.contains(&notice.text)), "{text}");
}

#[test]
fn a_shell_line_cannot_start_with_an_assignment() {
    let build = parse(r#"[{"cmd": ["FOO=1", "two words", "-x"], "name": "a"}, {"name": "$result"}]"#);
    assert_eq!(build.steps[0].details.as_ref().unwrap().shell_line(), "'FOO=1' 'two words' -x");
}
