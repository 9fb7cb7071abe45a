//! What a reader has made of a log travels whole, by every path.

use whyred_parser::internal::{Choices, Digest, Log, Redaction, Secrets, Shareable, UserRule, UserRules, share};

use crate::support::*;

const LOG: &str = "a.c:1:1: error: first\nthe moon is full\n\nb.c:2:2: error: second\nmail ada@example.com of Orion\n";

fn pass_on(digest: &Digest, choices: Choices) -> Sent {
    sent(share(Shareable::Digest(digest), &Secrets::default(), &choosing(choices)).unwrap())
}

fn redaction() -> Redaction {
    Redaction { emails: true, texts: vec!["orion".into()], ..Redaction::default() }
}

#[test]
fn every_choice_arrives_by_every_path() {
    let other_rules = UserRules::of(UserRule::like("mail"), false);
    for (cause, text) in [([(4, 0); 2], "b.c:2:2: error: second"), ([(2, 0), (3, 0)], "the moon is full")] {
        let received =
            Choices { note: "Again".into(), selection: Some([(5, 0); 2]), cause: Some(cause), ..Choices::default() };
        let (log, made) = (open_one("a.log", LOG), Choices { redaction: redaction(), ..received.clone() });
        let linked = log.share(&choosing(made.clone()));
        let (saved_text, saved) = log.save(&made);
        let (name, packed, manifest) = log.pack(&made);
        let with_rules = open(vec![(&name, packed), ("manifest", manifest.into())], &other_rules).remove(0).unwrap();
        let unredacted = log.share(&choosing(received.clone())).digest;
        let of_log = |log: &Log| (log.received.clone(), log.shown().unwrap().into_owned());
        let of_link = |sent: Sent| (sent.digest.choices(), sent.digest.build);
        assert!(!(format!("{:?}", linked.digest) + &saved_text).to_lowercase().contains("orion"));
        for (path, (choices, build)) in [
            ("a link from a saved page", of_link(saved.share(&choosing(saved.received.clone())))),
            ("a link from a link", of_link(pass_on(&linked.digest, linked.digest.choices()))),
            ("a link that is redacted later", of_link(pass_on(&unredacted, made))),
            ("a link", of_link(linked)),
            ("a saved page", of_log(&saved)),
            ("a saved page under other rules", of_log(&with_rules)),
            ("a page that is saved again", of_log(&saved.save(&saved.received).1)),
        ] {
            assert_eq!((&choices, build.findings[0].text.as_str()), (&received, text), "{path}");
            assert!(build.findings[0].title.ends_with("chosen by the sender"), "{path}");
        }
    }
}

#[test]
fn a_link_that_is_passed_on_is_redacted_again_and_still_says_what_it_lacks() {
    let first = open_one("a.log", LOG).share(&choosing(Choices::default()));
    let again = pass_on(&first.digest, Choices { redaction: redaction(), ..Choices::default() });
    assert!(first.preview.contains("ada@example.com of Orion") && again.preview.contains("[redacted] of [redacted]"));
    for name in fixture_names() {
        let short = open_one("a.log", fixture(&name)).share(&Default::default()).digest;
        let again = pass_on(&short, Choices::default()).digest;
        assert_eq!(
            (again.coverage(), &again.rows, &again.build.steps),
            (short.coverage(), &short.rows, &short.build.steps),
            "{name}"
        );
    }
}

#[test]
fn a_blank_line_is_no_cause_and_a_selection_is_not_quoted_as_one() {
    let choices = Choices { cause: Some([(3, 0); 2]), selection: Some([(2, 0); 2]), ..Choices::default() };
    let shared = open_one("a.log", LOG).share(&choosing(choices));
    assert_eq!(shared.digest.choices().cause, None);
    let (cause, selection) = shared.markdown.split_once("The sender's selection, from line 2:").unwrap();
    assert!(cause.contains("```text\na.c:1:1: error: first") && selection.contains("the moon is full"), "{cause}");
}

#[test]
fn a_saved_log_leads_with_the_chosen_cause_although_redaction_has_moved_it() {
    let message =
        r"API_TOKEN=zq8Kd02mVxzq8Kd02mVxzq8Kd02mVxzq8Kd02mVx\nb.c:2:2: error: second\nok one\nok two\nok three";
    let lines = ["one", "two", "three", "four", "five", "a.c:1:1: error: first", message];
    let log = open_one("a.log", lines.map(|text| format!("{{\"log\":\"{text}\"}}\n")).concat());
    let (_, saved) = log.save(&Choices { cause: Some(log.build.findings[1].as_choice()), ..Choices::default() });
    for cause in [log.build.findings[1].as_choice(), [(2, 0), (3, 0)]] {
        let whole = log.leading_with(Some(cause)).unwrap().into_owned();
        assert_eq!(log.findings_leading_with(Some(cause)).unwrap(), (whole.findings, whole.tests));
    }
    let first = &saved.shown().unwrap().findings[0];
    assert_eq!((&*first.title, &*first.text), ("Compile error, chosen by the sender", "b.c:2:2: error: second"));
}

#[test]
fn a_saved_page_has_what_the_rules_did_and_none_of_their_patterns() {
    let rules = r#"{"whyred_rules": 1, "silence": [{"pattern": "error: f.rst"}, {"pattern": "sunshine"}], "rules": [
        {"name": "Lunar", "pattern": "m..n is|daylight", "advice": "Wait."}, {"name": "Solar", "pattern": "Summer2024"}]}"#;
    let log = open(vec![("a.log", LOG.into())], &UserRules::from_json(rules).unwrap()).remove(0).unwrap();
    let (text, saved) = log.save(&Choices::default());
    assert!(["f.rst", "sunshine", "daylight", "Solar", "Summer2024"].iter().all(|part| !text.contains(part)), "{text}");
    assert_eq!((&*log.build.findings[0].title, log.build.findings.len()), ("Lunar", 2));
    assert_eq!(saved.build.findings, log.build.findings);
    assert_eq!(saved.save(&Choices::default()).1.build.findings, log.build.findings);
}

/// These pages were saved by earlier releases, and are never made again.
#[test]
fn the_saved_pages_of_earlier_releases_open_whole() {
    let first = open_one("a.html", text_of("tests/fixtures/stored/saved-page-1.html")).build;
    assert_eq!((first.source.lines, first.findings[0].summary.as_str()), (3, "'total' undeclared — cart.c:12:5"));
    let manifest = text_of("tests/fixtures/stored/manifest-1.json");
    let files = vec![("a.log", gzip(LOG.as_bytes())), ("manifest", manifest.into())];
    let received = open(files, &UserRules::default()).remove(0).unwrap().received;
    assert_eq!((received.note.as_str(), received.selection), ("Again tonight", Some([(2, 0), (3, 0)])));

    let second = open_one("a.html", text_of("tests/fixtures/stored/saved-page-2.html"));
    let shown = second.shown().unwrap();
    assert_eq!((second.received.note.as_str(), shown.verdict.word.as_deref()), ("Again tonight", Some("exit code 3")));
    let titles: Vec<&str> = shown.findings.iter().map(|finding| finding.title.as_str()).collect();
    assert_eq!(titles, ["Compile error, chosen by the sender", "Lunar"]);
}
