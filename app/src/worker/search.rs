//! Searches and filters over the whole log.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;

use whyred_parser::Build;
use whyred_parser::internal::{FoldKind, PackedText, PlainText, Query, RowIndex, RowSet, View};

use super::document::Document;
use super::pace::{Pace, Reports};
use super::reply::Reply;
use crate::protocol::{Filter, Found, Response, STRIP_PARTS, Sought};

/// The log's start is kept as it is shown, packed into this much memory. The rest is cut into rows for each search.
const MOST_KEPT: usize = 256 << 20;
const MOST_HIDDEN_RUNS: usize = 1_000_000;
const START: RowIndex = RowIndex(0);

#[derive(Default)]
pub struct Search {
    /// This text runs from the first row on, without gaps.
    kept: RefCell<Vec<PackedText>>,
    kept_bytes: Cell<usize>,
    query: RefCell<Option<Query>>,
    matches: RefCell<RowSet>,
    /// Each new search or filter counts up, which ends the one before.
    searches: Cell<u32>,
    filters: Cell<u32>,
    /// The filters hide these rows, so no search finds them.
    hidden: RefCell<Vec<Range<u64>>>,
}

impl Search {
    pub fn query(&self) -> Option<Query> {
        self.query.borrow().clone()
    }

    /// Makes the log's start ready for the first search.
    pub async fn prepare(&self, document: &Document) {
        let (text, mut plain, mut pace) = (document.text(), PlainText::default(), Pace::new());
        while self.kept_end().0 < text.rows() && self.kept_bytes.get() < MOST_KEPT {
            document.wait_for_scans().await;
            document.read_ahead(self.kept_end()).await;
            if self.fill(document, self.kept_end(), View::Drawn, &mut plain).is_err() {
                return;
            }
            let packed = plain.pack();
            self.kept_bytes.update(|bytes| bytes + packed.bytes.len());
            self.kept.borrow_mut().push(packed);
            pace.yield_if_due().await;
        }
    }

    /// Finds the lines that match, first those from the row `from` on.
    pub async fn find(
        &self,
        document: &Document,
        sought: &Sought,
        from: RowIndex,
        view: View,
        reply: Reply,
    ) -> Result<Response, String> {
        let number = self.searches.get() + 1;
        self.searches.set(number);
        self.matches.take();
        self.query.take();
        if sought.text.is_empty() {
            return Ok(Response::Done);
        }
        let query = query_for(sought)?;
        self.query.replace(Some(query.clone()));
        let (mut reports, mut has_first) = (Reports::starting_now(), false);
        let from = document.text().start_of_line(from).map_err(|error| error.to_string())?;
        for rows in [from..RowIndex::END, START..from] {
            let each = |plain: &PlainText| {
                query.find(plain, &mut self.matches.borrow_mut());
                self.drop_hidden_matches(&plain.rows);
                let searched = plain.rows.start.max(rows.start)..plain.rows.end;
                let is_first = !has_first && self.matches.borrow().first(searched).is_some();
                if is_first || reports.is_due() {
                    has_first |= is_first;
                    reply.tell(Response::Found(self.found(document, has_first.then_some(from))));
                }
            };
            if !self.scan(document, rows.clone(), view, || self.searches.get() == number, each).await? {
                return Ok(Response::Done);
            }
        }
        let Some(log) = document.log.borrow().clone() else { return Ok(Response::Done) };
        for fold in log.build.folds.iter().filter(|fold| fold.kind == FoldKind::Redrawn && view == View::Drawn) {
            self.matches.borrow_mut().remove(fold.rows.clone());
        }
        let by_step = counts_by_step(&self.matches.borrow(), &log.build);
        Ok(Response::Found(Found { is_complete: true, by_step, ..self.found(document, Some(from)) }))
    }

    /// The nearest match before or after the row `from`. Past either end it goes on at the other.
    pub fn seek(&self, from: RowIndex, backward: bool) -> Response {
        let matches = self.matches.borrow();
        let row = match backward {
            true => matches.last(START..from).or_else(|| matches.last(RowIndex::ALL)),
            false => matches.first(from + 1..RowIndex::END).or_else(|| matches.first(RowIndex::ALL)),
        };
        row.map_or(Response::Done, |row| Response::Match(row.0, matches.count(START..row + 1)))
    }

    /// The rows to hide. A line stays if it matches any filter that includes, or none does, and no filter that excludes.
    pub async fn filter(
        &self,
        document: &Document,
        filters: &[Filter],
        context: u64,
        only_new: bool,
        view: View,
    ) -> Result<Response, String> {
        let number = self.filters.get() + 1;
        self.filters.set(number);
        let query = |filter: &Filter| query_for(&filter.sought).map_err(|why| format!("{}: {why}", filter.sought.text));
        let queries = filters.iter().map(query).collect::<Result<Vec<_>, _>>()?;
        let [mut included, mut excluded, mut pieces] = <[RowSet; 3]>::default();
        let each = |plain: &PlainText| {
            plain.pieces.iter().for_each(|&(row, _)| pieces.insert(row));
            for (filter, query) in filters.iter().zip(&queries) {
                query.find(plain, if filter.exclude { &mut excluded } else { &mut included });
            }
        };
        let is_filtering = !filters.is_empty() || only_new;
        if is_filtering && !self.scan(document, RowIndex::ALL, view, || self.filters.get() == number, each).await? {
            return Ok(Response::Done);
        }
        let includes = filters.iter().any(|filter| !filter.exclude);
        let log = document.log().ok().filter(|_| only_new);
        let contrast = log.as_ref().and_then(|log| log.contrast.as_ref());
        let judge = |line: &Range<RowIndex>| {
            let is_in = |set: &RowSet| set.first(line.clone()).is_some();
            match is_in(&excluded) {
                true => Judged::Excluded,
                false if (!includes || is_in(&included)) && contrast.is_none_or(|it| is_in(&it.new_rows)) => {
                    Judged::Picked
                }
                false => Judged::Other,
            }
        };
        let end = RowIndex(if is_filtering { document.text().rows() } else { 0 });
        let hidden = hidden_rows(lines(&pieces, end).map(|line| (judge(&line), line.start.0..line.end.0)), context)?;
        self.hidden.replace(hidden.clone());
        Ok(Response::Hidden(hidden))
    }

    fn drop_hidden_matches(&self, searched: &Range<RowIndex>) {
        let hidden = self.hidden.borrow();
        let near = hidden[hidden.partition_point(|rows| rows.end <= searched.start.0)..].iter();
        for rows in near.take_while(|rows| rows.start < searched.end.0) {
            self.matches
                .borrow_mut()
                .remove(RowIndex(rows.start.max(searched.start.0))..RowIndex(rows.end.min(searched.end.0)));
        }
    }

    /// Gives `each` the text of `rows`, waiting for those that are still being read. Says whether it is still wanted.
    async fn scan(
        &self,
        document: &Document,
        rows: Range<RowIndex>,
        view: View,
        is_wanted: impl Fn() -> bool,
        mut each: impl FnMut(&PlainText),
    ) -> Result<bool, String> {
        let (mut row, mut plain, mut pace) = (rows.start, PlainText::default(), Pace::new());
        let _scan = document.begin_scan();
        while is_wanted() && row < rows.end {
            if row.0 < document.text().rows() {
                if row >= self.kept_end() || view != View::Drawn {
                    document.read_ahead(row).await;
                }
                // Another search may have taken this one's place during that wait.
                if !is_wanted() {
                    break;
                }
                self.fill(document, row, view, &mut plain)?;
                each(&plain);
                row = plain.rows.end;
                pace.yield_if_due().await;
            } else if !document.wait_for_row(row).await {
                break;
            }
        }
        Ok(is_wanted())
    }

    /// Makes `plain` some text that holds `row`.
    fn fill(&self, document: &Document, row: RowIndex, view: View, plain: &mut PlainText) -> Result<(), String> {
        if row < self.kept_end() && view == View::Drawn {
            let kept = self.kept.borrow();
            kept[kept.partition_point(|packed| packed.rows.end <= row)].unpack(plain);
            return Ok(());
        }
        document.text().plain_text(row, view, plain).map_err(|error| error.to_string())?;
        if plain.rows.is_empty() { Err("the file has changed on disk since it was opened".into()) } else { Ok(()) }
    }

    fn kept_end(&self) -> RowIndex {
        self.kept.borrow().last().map_or(START, |plain| plain.rows.end)
    }

    /// How the search stands. `from` is where it began, once the first match from there on is known.
    fn found(&self, document: &Document, from: Option<RowIndex>) -> Found {
        let (matches, rows) = (self.matches.borrow(), document.text().rows());
        let first = from.and_then(|from| matches.first(from..RowIndex::END).or_else(|| matches.first(RowIndex::ALL)));
        let part = |part: u64| RowIndex(part * rows / STRIP_PARTS)..RowIndex(((part + 1) * rows).div_ceil(STRIP_PARTS));
        Found {
            count: matches.count(RowIndex::ALL),
            first: first.map(|row| (row.0, matches.count(START..row + 1))),
            strip: (0..STRIP_PARTS).map(|at| matches.first(part(at)).is_some()).collect(),
            ..Found::default()
        }
    }
}

fn query_for(sought: &Sought) -> Result<Query, String> {
    if sought.is_regex { Query::regex(&sought.text) } else { Query::literal(&sought.text) }
}

/// What the filters make of a line.
#[derive(Clone, Copy, PartialEq)]
enum Judged {
    Picked,
    Excluded,
    Other,
}

/// The rows of each line before `end`, given the `pieces` that go on with a line.
fn lines(pieces: &RowSet, end: RowIndex) -> impl Iterator<Item = Range<RowIndex>> {
    let mut next = START;
    std::iter::from_fn(move || {
        let start = Some(next).filter(|&start| start < end)?;
        next = start + 1 + (1..).take_while(|&after| pieces.contains(start + after)).count() as u64;
        Some(start..next)
    })
}

/// The stretches of rows that are hidden. A line stays if it is picked, or lies within `context` lines of one that is
/// and is not excluded.
fn hidden_rows(lines: impl Iterator<Item = (Judged, Range<u64>)>, context: u64) -> Result<Vec<Range<u64>>, String> {
    let (mut hidden, mut waiting) = (Vec::new(), VecDeque::new());
    let (mut shown_until, mut lines_to_show, mut end) = (0, 0, 0);
    for (judged, rows) in lines {
        end = rows.end;
        waiting.push_back((judged, rows));
        lines_to_show = if judged == Judged::Picked { context + 1 } else { lines_to_show };
        if lines_to_show > 0 {
            lines_to_show -= 1;
            for (_, rows) in waiting.drain(..).filter(|line| line.0 != Judged::Excluded) {
                hidden.extend(Some(shown_until..rows.start).filter(|gap| !gap.is_empty()));
                shown_until = rows.end;
            }
        } else if waiting.len() as u64 > context {
            waiting.pop_front();
        }
        if hidden.len() > MOST_HIDDEN_RUNS {
            return Err("the filters leave over a million separate stretches; narrow them".into());
        }
    }
    hidden.extend(Some(shown_until..end).filter(|gap| !gap.is_empty()));
    Ok(hidden)
}

/// The steps that have matches in them or below them, and how many.
fn counts_by_step(matches: &RowSet, build: &Build) -> Vec<(usize, u64)> {
    let mut counts = vec![0; build.steps.len()];
    let ends = build.runs.iter().skip(1).map(|run| run.row).chain([RowIndex::END]);
    for (run, end) in build.runs.iter().zip(ends) {
        if let Some(step) = run.step {
            counts[step] += matches.count(run.row..end);
        }
    }
    for (step, parent) in build.steps.iter().enumerate().rev().filter_map(|(at, step)| Some((at, step.parent?))) {
        counts[parent] += counts[step];
    }
    counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_does_not_bring_back_an_excluded_row() {
        let judged = |row| {
            [(4, Judged::Picked), (5, Judged::Excluded)].iter().find(|it| it.0 == row).map_or(Judged::Other, |it| it.1)
        };
        let hidden = hidden_rows((0..10).map(|row| (judged(row), row..row + 1)), 2);
        assert_eq!(hidden, Ok(vec![0..2, 5..6, 7..10]));
    }
}
