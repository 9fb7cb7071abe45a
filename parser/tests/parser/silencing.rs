//! "Silence lines like this" and "Make a rule", as the page does them.

use whyred_parser::internal::{UserRule, UserRules};

use crate::support::*;

fn logs() -> Vec<(String, Vec<u8>)> {
    fixture_names().into_iter().map(|name| (name.clone(), fixture(&name))).chain(failed_corpus_logs()).collect()
}

#[test]
fn silencing_the_first_finding_removes_it() {
    let mut stayed = Vec::new();
    for (name, text) in logs() {
        let build = parse(text.clone());
        let Some(cause) = build.findings.first().filter(|_| !build.is_document()) else { continue };
        let after =
            open(vec![("input", text)], &UserRules::of(UserRule::like(&cause.text), true)).remove(0).unwrap().build;
        let is_same =
            |it: &whyred_parser::Finding| it.anchor == cause.anchor || it.first == cause.first && it.rule == cause.rule;
        stayed.extend(after.findings.iter().any(is_same).then_some(name));
    }
    assert!(stayed.is_empty(), "{stayed:#?}");
}

#[test]
fn a_rule_made_from_a_row_as_it_is_shown_matches_behind_any_prefix() {
    let log = "#5 [2/2] RUN make\n#5 0.211 the shelf is 3 short\n#5 0.300 a.c:1:1: error: bad\n#5 ERROR: process failed: exit code: 1\n";
    for text in ["#5 0.211 the shelf is 3 short", "the shelf is 3 short"] {
        let build =
            open(vec![("input", log.into())], &UserRules::of(UserRule::like(text), false)).remove(0).unwrap().build;
        assert_eq!((build.findings[0].kind.as_str(), build.findings[0].anchor.line), ("custom", 2));
    }
}
