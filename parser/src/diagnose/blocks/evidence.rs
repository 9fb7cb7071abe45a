//! What a block is: the rule that has it, the row that says most, and the excerpt that is shown.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::matched_row::MatchedRow;
use super::setting::Setting;
use super::{Block, chain};
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Origin, Rule, Strength};
use crate::formats::{Note, Role};
use crate::model::{ExcerptRow, Place, RowIndex};
use crate::text::Pattern;

/// An excerpt keeps `HEAD_ROWS` from its start and `TAIL_ROWS` from its end. Between them it keeps the "Caused by"
/// rows, up to `MOST_ROWS` in all.
const HEAD_ROWS: usize = 40;
const TAIL_ROWS: usize = 8;
const MOST_ROWS: usize = 80;
const MOST_REPEATS: usize = 200;
/// Only this many leading bytes of a row decide whether it repeats another.
const KEY_BYTES: usize = 300;

/// A block that may say why the build failed, and its repeats.
pub(crate) struct Evidence {
    pub rule: &'static Rule,
    /// The rule's index in the book, if it is one of the user's.
    pub user_cause: Option<usize>,
    /// Repeats have the same key.
    pub key: u64,
    /// The row that the rule matched.
    pub matched: ExcerptRow,
    /// The most informative row, if that is not the matched one.
    pub detail: Option<ExcerptRow>,
    /// The innermost reason of the chain that stands below those.
    pub inner: Option<ExcerptRow>,
    /// Whether its anchor only points to another message.
    pub only_wraps: bool,
    pub excerpt: Vec<ExcerptRow>,
    pub count: u64,
    /// The rows of the block's first repeats.
    pub repeats: Vec<RowIndex>,
    /// The last row of the block or of a repeat.
    pub latest: RowIndex,
    /// What the readers said of the block's head row. The note is flagged if any of the block's rows is.
    pub note: Note,
    pub is_red: bool,
    pub is_silenced: bool,
    /// Whether the passing run lacks this row. It is `None` if there is no passing run to compare with.
    pub is_new: Option<bool>,
    pub setting: Setting,
    /// Whether the script began another command after this block.
    pub is_left_behind: bool,
    /// Whether its program says, there or just below, that it does without what failed.
    pub is_got_over: bool,
}

impl Evidence {
    /// `setting_of` tells where in the tree a row stands.
    pub fn of(block: &Block, setting_of: impl Fn(RowIndex) -> Setting) -> Self {
        let head = block.rows[block.head];
        let deciding = deciding_rows(block);
        let matched = deciding.first().copied().unwrap_or(head);
        let rule = deciding.first().and_then(|row| row.rule()).unwrap_or(block.rule);
        let detail = if deciding.is_empty() { detail(block) } else { None };
        let outer = detail.unwrap_or(matched);
        let inner = if deciding.is_empty() && rule.kind.class != Class::Test { inner(block, outer) } else { None };
        let anchor = inner.unwrap_or(outer);
        // A traceback's first row is always the same, so its key is made from its exception.
        let keyed = if block.best.is_some() || inner.is_some() { anchor } else { matched };
        let others = || deciding.iter().skip(1).filter(|row| row.rule() == Some(rule));
        let has_its_list =
            anchor.body.trim_end().ends_with(':') && block.rows.last().is_some_and(|last| last.place > anchor.place);
        let is_by_position = rule.origin == Origin::Position;
        Self {
            rule,
            user_cause: matched.hit.and_then(|hit| hit.user_cause).filter(|_| !is_by_position),
            key: key(rule, &keyed.body),
            matched: matched.excerpt(),
            detail: detail.map(MatchedRow::excerpt),
            inner: inner.map(MatchedRow::excerpt),
            only_wraps: rule.strength < Strength::Root && !has_its_list && chain::only_wraps(&anchor.body),
            excerpt: shortened(&block.rows, |row| (row.place, &row.body), anchor.place)
                .map(|row| row.excerpt())
                .collect(),
            count: 1 + others().count() as u64,
            repeats: others().map(|row| row.place.index()).take(MOST_REPEATS).collect(),
            latest: block.rows[block.rows.len() - 1].place.index(),
            note: if is_by_position { Note::default() } else { head.note }
                .flagged_if(!is_by_position && block.rows.iter().any(|row| row.note.flagged)),
            is_red: head.is_red && !is_by_position,
            is_silenced: [head, matched, outer, anchor].iter().any(|row| row.is_silenced),
            is_new: anchor.is_new.max(matched.is_new),
            setting: setting_of(anchor.place.index()),
            is_left_behind: false,
            is_got_over: is_got_over(anchor, block.below),
        }
    }

    pub fn anchor(&self) -> &ExcerptRow {
        self.inner.as_ref().unwrap_or(self.outer())
    }

    /// The row that says most, before any chain is followed.
    pub fn outer(&self) -> &ExcerptRow {
        self.detail.as_ref().unwrap_or(&self.matched)
    }

    pub fn row(&self) -> RowIndex {
        self.anchor().place.index()
    }

    pub fn strength(&self) -> Strength {
        self.rule.strength
    }

    /// Whether the block stands in a test's own logging, or in a repeat of earlier output.
    pub fn is_aside(&self) -> bool {
        self.note.role == Role::Aside
    }

    /// Gives the names of the tests that, according to this block, passed their retry.
    pub fn flaky_tests(&self) -> impl Iterator<Item = &str> {
        let names = |pattern: &'static Pattern| self.excerpt.iter().filter_map(|row| pattern.captures(&row.text));
        self.rule.flaky.iter().flat_map(names).map(|[name]| name)
    }

    /// The first and the last row of its excerpt.
    pub fn span(&self) -> (Place, Place) {
        let place = |row: Option<&ExcerptRow>| row.unwrap_or(&self.matched).place;
        (place(self.excerpt.first()), place(self.excerpt.last()))
    }

    pub fn covers(&self, row: RowIndex) -> bool {
        let (first, last) = self.span();
        (first.index()..=last.index()).contains(&row)
    }

    /// Counts `repeat` as a further occurrence of this evidence.
    pub fn absorb(&mut self, repeat: &Self) {
        self.count += repeat.count;
        self.is_got_over &= repeat.is_got_over;
        self.latest = self.latest.max(repeat.latest);
        let room = MOST_REPEATS.saturating_sub(self.repeats.len());
        self.repeats.extend([repeat.row()].iter().chain(&repeat.repeats).take(room));
    }

    /// Lets the excerpt run on through `more` rows.
    pub fn extend(&mut self, more: impl Iterator<Item = ExcerptRow>) {
        let all: Vec<ExcerptRow> = self.excerpt.drain(..).chain(more).collect();
        self.excerpt = shortened(&all, |row| (row.place, &row.text), self.anchor().place).cloned().collect();
    }
}

/// Finds the rows that decide what the whole block is about: those that match a user's rule, or tell of an exhausted
/// resource.
fn deciding_rows<'a>(block: &Block<'a>) -> Vec<&'a MatchedRow> {
    // Test runners quote the source of a test, which may name the very error that it provokes.
    static OPEN_STRING: Pattern = Pattern::new(r#"(?:[(=,]|[eE]xpected:?) ?[rfb]?["'`][^"'`]*$"#);
    let is_quoted = |row: &MatchedRow, rule: &Rule| {
        let start = rule.pattern.regex().find(row.body.as_bytes()).map_or(0, |found| found.start());
        block.rule.kind.class == Class::Test && row.body.get(..start).is_some_and(|lead| OPEN_STRING.is_match(lead))
    };
    let decides = |row: &&MatchedRow| row.rule().is_some_and(|it| it.strength >= Strength::Root && !is_quoted(row, it));
    let mut rows: Vec<&MatchedRow> = block.rows[block.head..].iter().copied().filter(decides).collect();
    if block.rule.origin == Origin::Position {
        rows.clear();
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.strength()));
    rows
}

fn detail<'a>(block: &Block<'a>) -> Option<&'a MatchedRow> {
    let by_rule = || {
        let pattern = block.rule.detail.as_ref()?;
        block.rows.iter().enumerate().find(|&(at, row)| at != block.head && pattern.is_match(&row.body)).map(|it| it.0)
    };
    block.best.or_else(by_rule).map(|at| block.rows[at])
}

fn is_got_over(anchor: &MatchedRow, below: &[MatchedRow]) -> bool {
    static GOES_ON: Pattern = Pattern::new(
        r"(?i)(?:^|[,;.:(-] ?)(?:continuing|will retry|carrying on|proceeding (?:with|any)|falling back|ignoring|starting from|non-?fatal|not fatal|tolerated)\b",
    );
    // What stands below another error is said of that one.
    let own = below.iter().take_while(|row| row.is_output() && row.strength() < Some(Strength::Likely));
    let remarks =
        own.filter(|row| row.strength() != Some(Strength::Weak) || anchor.strength() >= Some(Strength::Likely));
    [anchor].into_iter().chain(remarks).any(|row| GOES_ON.is_match(&row.body))
}

fn inner<'a>(block: &Block<'a>, outer: &MatchedRow) -> Option<&'a MatchedRow> {
    let at = block.rows.iter().position(|row| row.place == outer.place).filter(|_| block.rows.len() > 1)?;
    let bodies: Vec<&str> = block.rows.iter().map(|row| &*row.body).collect();
    chain::innermost(&bodies, at).map(|at| block.rows[at])
}

/// The `rows` that an excerpt keeps. `view` gives a row's place and text.
fn shortened<T>(rows: &[T], view: fn(&T) -> (Place, &str), anchor: Place) -> impl Iterator<Item = &T> {
    let mut room = MOST_ROWS - HEAD_ROWS - TAIL_ROWS;
    let is_kept = move |&(at, row): &(usize, &T)| {
        let (place, text) = view(row);
        let is_at_an_end = at < HEAD_ROWS || at + TAIL_ROWS >= rows.len();
        let is_cause = !is_at_an_end && room > 0 && chain::is_link(text);
        room -= usize::from(is_cause);
        is_at_an_end || is_cause || place == anchor
    };
    rows.iter().enumerate().filter(is_kept).map(|(_, row)| row)
}

/// Gives the key that repeats share. Rows that differ only in their numbers are repeats, unless they are about tests.
/// All signs of one exhausted resource are repeats too.
fn key(rule: &Rule, text: &str) -> u64 {
    let start = text.as_bytes()[..text.len().min(KEY_BYTES)].trim_ascii().iter();
    let counts =
        |byte: &&u8| rule.strength != Strength::Root && (rule.kind.class == Class::Test || !byte.is_ascii_digit());
    FixedState::default().hash_one((rule.kind.name, start.filter(counts).copied().collect::<Vec<u8>>()))
}
