//! What must not leave, by any way out, and what must.

use whyred_parser::internal::{Choices, REDACTED, Redaction, ShareOptions};

use crate::support::*;

/// It is made here, so that no scanner takes this file for a leak.
fn secret() -> String {
    "aB3dE6gH9jK2mN5pQ8sT".chars().rev().collect()
}

/// The forms that hold a secret, and those that hold none.
fn forms() -> [Vec<String>; 2] {
    let text = text_of("tests/fixtures/secrets.txt").replace('␛', "\x1b");
    let (closed, open) = text.split_once("\n# Open\n").unwrap();
    let is_form = |line: &&str| !line.is_empty() && !line.starts_with('#');
    [closed, open].map(|part| part.lines().filter(is_form).map(|line| line.replace('⏎', "\n")).collect())
}

/// `output`, and an error after it, as each of some producers would log them.
fn logs_with(output: &str) -> Vec<String> {
    let output = format!("{output}\na.c:1:1: error: bad\n");
    let behind = |prefix: &str| output.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let json = |text: &str| serde_json::to_string(text).unwrap();
    let each_line = |wrap: &dyn Fn(&str) -> String| output.split_inclusive('\n').map(wrap).collect::<String>();
    vec![
        output.clone(),
        behind("2026-01-01T10:00:00.0000000Z ")
            + "2026-01-01T10:00:00.0000000Z ##[error]Process completed with exit code 1.\n",
        format!(
            "#5 [2/2] RUN make\n{}#5 ERROR: process did not complete successfully: exit code: 1\n",
            behind("#5 0.211 ")
        ),
        format!("starting\nthe services\nnow\n{}", behind("web-1  | ")),
        format!("TASK [build] ****\nfatal: [h]: FAILED! => {{\"rc\": 1, \"stdout\": {}}}\n", json(&output)),
        each_line(&|line| {
            format!(
                "{{\"Time\":\"2026-01-01T10:00:00Z\",\"Action\":\"output\",\"Package\":\"a\",\"Output\":{}}}\n",
                json(line)
            )
        }),
        "{\"msg\":\"one\"}\n{\"msg\":\"two\"}\n".to_string()
            + &each_line(&|line| format!("{{\"level\":\"info\",\"msg\":{}}}\n", json(line.trim_end()))),
    ]
}

/// All that the link, the Markdown and the saved page of `log` hold.
fn ways_out(log: &str) -> [String; 3] {
    let log = open_one("a.log", log);
    let shared = log.share(&ShareOptions { max_length: 30_000, ..ShareOptions::default() });
    let (saved, reopened) = log.save(&Choices::default());
    assert_eq!((&reopened.build.verdict, &reopened.build.formats), (&log.build.verdict, &log.build.formats), "{saved}");
    [shared.digest.to_json(), shared.markdown, saved]
}

#[test]
fn no_form_of_a_secret_leaves_by_any_way_from_any_format() {
    let ([forms, _], secret, mut leaks) = (forms(), secret(), Vec::new());
    for log in forms.iter().flat_map(|form| logs_with(&form.replace('§', &secret))) {
        leaks.extend(
            ways_out(&log).iter().any(|out| out.contains(&secret[..8]) || out.contains(&secret[12..])).then_some(log),
        );
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn what_is_no_secret_stays() {
    let [_, forms] = forms();
    let logs = forms.iter().flat_map(|form| logs_with(form));
    let changed: Vec<String> = logs.filter(|log| ways_out(log).iter().any(|out| out.contains(REDACTED))).collect();
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn tokens_are_known_by_their_start() {
    for start in ["ghp_", "github_pat_", "glpat-", "AIza", "ya29.", "xoxb-", "npm_", "pypi-Ag", "sk_live_", "hvs."] {
        assert_eq!(redacted(&format!("using {start}{} now", secret()), &Redaction::default()), "using [redacted] now");
    }
}

fn redacted(text: &str, choices: &Redaction) -> String {
    let choices = Choices { note: text.into(), redaction: choices.clone(), ..Choices::default() };
    open_one("a.log", "text").share(&choosing(choices)).digest.note.unwrap()
}

#[test]
fn a_hexadecimal_token_needs_a_real_label_to_stay() {
    let token = &blake3::hash(b"token").to_hex()[..32];
    for before in ["hashicorp login with ", "starting container app with ", "POST /v1/deploy/"] {
        assert_eq!(redacted(&format!("{before}{token}"), &Redaction::default()), format!("{before}[redacted]"));
    }
}

#[test]
fn an_ordinary_word_goes_only_beside_its_name() {
    let [link, _, saved] = ways_out("POSTGRES_PASSWORD=postgres\nDB_PW=1\nerror: role postgres failed 1 time\n");
    for out in [link, saved] {
        assert!(
            out.contains("PASSWORD=[redacted]")
                && out.contains("PW=[redacted]")
                && out.contains("role postgres failed 1 time")
        );
    }
}

#[test]
fn a_value_is_known_from_any_distance_and_across_a_blocks_end() {
    let secret = secret();
    for filler in [65_500, 65_520, 3_000_000] {
        let padding = "x".repeat(filler % 50) + &format!("{}\n", "y".repeat(49)).repeat(filler / 50);
        let log = format!("{padding}password: |\n  {secret}\n{padding}a.c:1:1: error: cannot use {secret}\n");
        assert!(!ways_out(&log).concat().contains(&secret));
    }
}

#[test]
fn a_secret_that_a_console_wrapped_goes_from_every_line() {
    let line = format!("fetch https://ci:{0}{0}@example.com/r.git with ghp_{0}{0} and PASSWORD={0} failed", secret());
    for lead in 0..80 {
        let text = format!("{} {line}", "-".repeat(lead)).into_bytes();
        let wrapped: String = text.chunks(80).map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect();
        let all = ways_out(&(wrapped.clone() + "make: *** [a] Error 1\n")).concat();
        assert!(
            secret().as_bytes().windows(6).all(|part| !all.contains(str::from_utf8(part).unwrap())),
            "{wrapped}{all}"
        );
        assert!(all.contains("make: *** [a] Error 1"));
    }
}

#[test]
fn what_the_page_does_not_show_is_redacted_in_the_saved_file() {
    let secret = secret();
    for log in [
        format!("TOKEN={secret}\r\x1b[Kdone\n"),
        format!("\x1b]8;;https://ci:{secret}@example.com\x1b\\docs\x1b]8;;\x1b\\\n"),
        format!("{{\"msg\":\"signing in\",\"password\":\"{secret}\"}}\n").repeat(3),
    ] {
        let [.., saved] = ways_out(&log);
        assert!(!saved.contains(&secret), "{saved}");
    }
}

#[test]
fn json_stays_json() {
    let json = r#"["echo npm_token: abc", "say \"TOKEN=abc\"", {"token": "a\"b"}, "-H Cookie: a=bcde"]"#;
    let expected = json.replace("abc", REDACTED).replace(r#"a\"b"#, REDACTED).replace("a=bcde", REDACTED);
    assert_eq!(redacted(json, &Redaction::default()), expected);
}

#[test]
fn the_switches_and_named_texts() {
    let all = Redaction { emails: true, addresses: true, homes: true, texts: vec!["Órion".into()] };
    for (text, expected) in [
        ("ada@example.com 192.0.2.7 /home/ada/óRION kit@1.2.3", "§ § /home/§/§ kit@1.2.3"),
        (r"C:\Users\Ada Byron\src and c:/users/ada/src", r"C:\Users\§\src and c:/users/§/src"),
        ("FE80::1FF:FE23:4567:890A, GET /api/users/7/a, Face::add", "§, GET /api/users/7/a, Face::add"),
    ] {
        assert_eq!(redacted(text, &all), expected.replace('§', REDACTED));
    }
}

#[test]
fn a_saved_page_reads_as_its_source_did() {
    let run = zip(&[
        ("0_a.txt", &fixture(&fixture_names().into_iter().find(|it| it.starts_with("github/")).unwrap())),
        ("1_b.txt", b"\xff\xfe\0\0"),
    ]);
    let mut inputs: Vec<Vec<u8>> = fixture_names().iter().map(|name| fixture(name)).collect();
    inputs.extend([run, text_of("public/examples/jenkins-mail.txt").into()]);
    for bytes in inputs {
        let log = open_one("a.log", bytes);
        let (_, saved) = log.save(&Choices::default());
        assert_eq!(
            (outline(&saved.build, true), &saved.build.notices),
            (outline(&log.build, true), &log.build.notices)
        );
    }
}

#[test]
fn a_saved_corpus_log_keeps_its_verdict_and_its_cause() {
    for (name, text) in failed_corpus_logs().into_iter().step_by(5) {
        let log = open_one("a.log", text);
        let gist = |build: &whyred_parser::Build| {
            (build.verdict.clone(), build.findings.first().map(|it| it.anchor.line), build.steps.len())
        };
        assert_eq!(gist(&log.save(&Choices::default()).1.build), gist(&log.build), "{name}");
    }
}

/// A seeded stream of random tokens.
fn tokens(alphabet: &'static [u8], length: usize) -> impl Iterator<Item = String> {
    let mut bytes = blake3::Hasher::new().update(&[length as u8]).finalize_xof();
    std::iter::repeat_with(move || {
        let mut token = vec![0; length];
        bytes.fill(&mut token);
        token.iter().map(|&byte| char::from(alphabet[usize::from(byte) % alphabet.len()])).collect()
    })
}

const BASE_62: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// Prints the figures of `docs/sharing.md`.
#[test]
fn a_random_token_goes_whatever_stands_around_it() {
    for (length, least) in [(10, 960), (14, 990), (24, 998)] {
        let tokens: Vec<String> = tokens(BASE_62, length).take(1000).collect();
        let forms = ["connecting with § now", "frob -z §", "<td>§</td>", "a;§;b"].into_iter().cycle();
        let log: String = tokens.iter().zip(forms).map(|(token, form)| form.replace('§', token) + "\n").collect();
        let (saved, _) = open_one("a.log", log).save(&Choices::default());
        let caught = tokens.iter().filter(|token| !saved.contains(*token)).count();
        eprintln!("{caught} of 1,000 random tokens of {length} characters are redacted");
        assert!(caught >= least);
    }
}

/// Prints the figure of `docs/sharing.md`.
#[test]
fn redaction_seldom_touches_the_excerpt_of_a_real_cause() {
    let Some(path) = shared("corpus/wild/labels.jsonl") else { return };
    let (mut count, mut touched) = (0, Vec::new());
    for label in labels(path.clone()) {
        let log = open_one("log", std::fs::read(path.with_file_name(label["path"].as_str().unwrap())).unwrap());
        let Some(cause) = log.share(&ShareOptions::default()).whole.findings.into_iter().next() else { continue };
        count += 1;
        touched.extend(cause.excerpt.into_iter().find(|row| row.text.contains(REDACTED)).map(|row| row.text));
    }
    eprintln!("Redaction touches {} of {count} excerpts", touched.len());
    assert!(touched.len() * 100 <= count * 4, "{touched:#?}");
}

#[test]
fn a_secret_goes_wherever_a_long_line_is_cut() {
    for (known, secret) in [("PASSWORD=tiger-lamp-river\n", "tiger-lamp-river".into()), ("", secret())] {
        for lead in 4096 - secret.len()..4097 {
            let log = format!("{known}{} {secret} failed\na.c:1:1: error: bad\n", &"word ".repeat(900)[..lead - 1]);
            let all = ways_out(&log).concat();
            assert!(!all.contains(&secret[..5]) && !all.contains(&secret[secret.len() - 5..]), "{secret} at {lead}");
        }
    }
}
