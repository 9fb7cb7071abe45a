//! The features of a block that no rule is sure of: of its sort, of its words, and of its place among the others.

use foldhash::HashSet;

use super::features::{Feature, Score};
use super::line_model::reads_as_failure;
use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::rules::book::harmless_rules;
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Origin, Strength};
use crate::model::RowIndex;
use crate::text::Pattern;

/// Blocks that are no further apart than this many rows are one burst of errors.
const BURST_GAP: u64 = 8;
/// A row announces or sums up what stands within this many rows of it.
const REACH: u64 = 3;

/// Where a block stands among the others of its command.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    /// How many rows the block's command printed after the block.
    rows_after: u64,
    is_announced: bool,
    is_summed_up: bool,
    follows_error: bool,
    is_like_earlier: bool,
}

static FORMS: [(Feature, Pattern); 5] = [
    (Feature::NamesException, Pattern::new(r"[a-z](?:Error|Exception)\b")),
    (Feature::QuotesName, Pattern::new(r#"[ (](?:'[^']+'|"[^"]+"|`[^`]+`)"#)),
    (Feature::Explains, Pattern::new(r"[a-z')]: (?:\S+ )?[A-Za-z']{2,} (?:\S+ )?[a-z]{2}")),
    (
        Feature::Advises,
        Pattern::new(
            r"(?i)^\W*(?:hint|note|help|tip|see|try|for more|learn more|read more|please|run|re-?run|use|check|ask|to \w+|if|you can|docs?)(?:[ :,]|$)",
        ),
    ),
    (Feature::TellsActivity, Pattern::new(r"^\W*[A-Z][a-z]+ing\b|\.\.\.$|\d%")),
];

static FLAGS: Pattern = Pattern::new(r"(?: -\w\S*){5}");

pub(crate) fn add(evidence: &Evidence, around: Surroundings, score: &mut Score) {
    let (rule, text) = (evidence.rule, &evidence.anchor().text);
    let is_by_place = rule.origin == Origin::Position;
    let is_weak = rule.strength < Strength::Likely;
    let may_wrap =
        evidence.only_wraps || around.follows_error && text.trim_end_matches(['.', '!']).ends_with(" failed");
    let facts = [
        (Feature::GenericError, !is_weak && rule.origin == Origin::Generic),
        (Feature::WeakSign, is_weak && !is_by_place),
        (Feature::NearEnd, is_by_place),
        (Feature::NamesTest, rule.origin == Origin::Generic && rule.kind.class == Class::Test),
        (Feature::HasDetails, !is_by_place && evidence.excerpt.len() >= 3),
        (Feature::Harmless, is_by_place && harmless_rules().any(|rule| rule.matches(text)) || FLAGS.is_match(text)),
        (Feature::MayWrap, may_wrap),
        (Feature::Announced, around.is_announced && !may_wrap),
        (Feature::BeforeSummary, around.is_summed_up && !may_wrap),
        (Feature::LikeEarlier, around.is_like_earlier),
    ];
    let forms = FORMS.iter().map(|(feature, pattern)| (*feature, pattern.is_match(text)));
    facts.into_iter().chain(forms).filter(|it| it.1).for_each(|(feature, _)| score.add(feature));
    // A rule for the tool knows better than the model that its row is no mere remark.
    let reading = reads_as_failure(text);
    if reading > 0.0 || !rule.knows_the_tool() {
        add_reading(reading, score);
    }
    if around.rows_after > 0 {
        score.add_scaled(Feature::OutputFollows, (around.rows_after as f32 + 1.0).log10(), "");
    }
    score.cap_fitted();
}

/// `reading` is what the model of lines makes of the block's words.
pub(super) fn add_reading(reading: f32, score: &mut Score) {
    score.add_scaled(if reading > 0.0 { Feature::ReadsAsFailure } else { Feature::ReadsAsRemark }, reading.abs(), "");
}

/// Gives the surroundings of each of one command's `blocks`, which are in the order of the log. The command's output
/// ends at `end`.
pub(crate) fn surroundings(blocks: &[&Evidence], end: RowIndex) -> Vec<Surroundings> {
    let is_summary = |it: &&Evidence| it.strength() == Strength::Summary;
    let mut forms = HashSet::default();
    let around = |(at, it): (usize, &&Evidence)| {
        let last = if it.rule.origin == Origin::Position { it.row() } else { it.span().1.index() };
        let above = |reach| {
            let earlier = blocks[..at].iter().rev().filter(|other| other.row() < it.row());
            earlier.take_while(move |other| it.row().since(other.span().1.index()) <= reach)
        };
        let announces = |other: &&Evidence| {
            it.row().since(other.row()) <= REACH && (other.only_wraps || other.anchor().text.trim_end().ends_with(':'))
        };
        let is_error = |other: &&Evidence| other.strength() >= Strength::Weak && other.rule.origin != Origin::Position;
        Surroundings {
            rows_after: end.since(if it.count > 1 { it.latest } else { last }),
            is_announced: above(REACH).any(announces),
            is_summed_up: blocks[at + 1..].iter().take_while(|next| next.row().since(last) < REACH).any(is_summary),
            follows_error: above(BURST_GAP).any(is_error),
            is_like_earlier: form(&it.anchor().text).is_some_and(|form| !forms.insert((it.rule.id, form))),
        }
    };
    blocks.iter().enumerate().map(around).collect()
}

/// The first signs of `text`, with one letter for each word or path between them. The rows of a list have one form.
fn form(text: &str) -> Option<Vec<char>> {
    const SIGNS: usize = 6;
    let sort = |c: char| if c.is_alphanumeric() || "_./\\-".contains(c) { 'a' } else { c };
    let mut form: Vec<char> = text.trim().chars().map(sort).collect();
    form.dedup();
    form.truncate(SIGNS);
    (form.len() == SIGNS && form.iter().any(|c| !"a ".contains(*c))).then_some(form)
}
