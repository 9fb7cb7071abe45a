//! Searches and filters over the whole log.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use js_sys::Date;
use whyred_parser::internal::{PackedText, PlainText, Query, RowSet};

use super::pace::{self, Pace};
use super::store::FileSource;
use super::{Log, Reply};
use crate::protocol::{Filter, Found, Response, STRIP_PARTS};

/// The log's start is kept as it is shown, packed into this much memory. The rest is cut into rows for each search.
const MOST_KEPT: usize = 256 << 20;
const REPORT_EVERY: f64 = 200.0;
const MOST_HIDDEN_RUNS: usize = 1_000_000;

#[derive(Default)]
pub struct Search {
    /// From row 0 on, without gaps.
    kept: RefCell<Vec<PackedText>>,
    kept_bytes: Cell<usize>,
    query: RefCell<Option<Query>>,
    matches: RefCell<RowSet>,
    /// Each new search or filter counts up, which ends the one before.
    searches: Cell<u32>,
    filters: Cell<u32>,
    /// How many searches and filters are under way.
    scans: Cell<u32>,
}

impl Search {
    pub fn query(&self) -> Option<Query> {
        self.query.borrow().clone()
    }

    pub fn seek(&self, from: u64, backward: bool) -> Response {
        let matches = self.matches.borrow();
        let row = match backward {
            true => matches.last(0..from).or_else(|| matches.last(0..u64::MAX)),
            false => matches.first(from.saturating_add(1)..u64::MAX).or_else(|| matches.first(0..u64::MAX)),
        };
        row.map_or(Response::Done, |row| Response::Match(row, matches.count(0..row + 1)))
    }

    /// Work that can wait does so while this is true.
    pub fn is_busy(&self) -> bool {
        self.scans.get() > 0
    }

    fn kept_rows(&self) -> u64 {
        self.kept.borrow().last().map_or(0, |plain| plain.rows.end)
    }
}

/// Makes the log's start ready for the first search.
pub async fn prepare(log: &Log, file: Option<&FileSource>) {
    let mut pace = Pace::new();
    while log.search.kept_rows() < log.rows() && log.search.kept_bytes.get() < MOST_KEPT {
        if let Some((file, offset)) =
            file.zip(log.with(|index, _| Ok(index.offset_before(log.search.kept_rows()))).ok())
        {
            file.read_ahead(offset).await;
        }
        if fill(log, log.search.kept_rows(), &mut PlainText::default()).is_err() {
            return;
        }
        pace.breathe().await;
    }
}

pub async fn search(log: &Log, typed: &str, from: u64, reply: Reply) -> Result<Response, String> {
    let search = &log.search;
    let number = search.searches.replace(search.searches.get() + 1) + 1;
    search.matches.take();
    search.query.take();
    if typed.is_empty() {
        return Ok(Response::Done);
    }
    let query = Query::new(typed)?;
    search.query.replace(Some(query.clone()));
    let (mut reported, mut has_first) = (Date::now(), false);
    for rows in [from..u64::MAX, 0..from] {
        let is_current = || search.searches.get() == number;
        let each = |plain: &PlainText| {
            query.find(plain, &mut search.matches.borrow_mut());
            let is_first =
                !has_first && search.matches.borrow().first(plain.rows.start.max(rows.start)..plain.rows.end).is_some();
            if is_first || Date::now() - reported > REPORT_EVERY {
                has_first |= is_first;
                reply.tell(Response::Found(found(log, from, has_first, false)));
                reported = Date::now();
            }
        };
        if !scan(log, rows.clone(), is_current, each).await? {
            return Ok(Response::Done);
        }
    }
    for fold in log.build.borrow().iter().flat_map(|build| &build.folds).filter(|fold| fold.redrawn) {
        search.matches.borrow_mut().remove(fold.rows.clone());
    }
    Ok(Response::Found(found(log, from, true, true)))
}

/// The rows to hide: a row stays if it matches any filter that includes, or none does, and no filter that excludes.
pub async fn filter(log: &Log, filters: &[Filter], context: u64, only_new: bool) -> Result<Response, String> {
    let number = log.search.filters.replace(log.search.filters.get() + 1) + 1;
    let queries =
        filters.iter().map(|filter| Query::new(&filter.query).map_err(|why| format!("{}: {why}", filter.query)));
    let queries = queries.collect::<Result<Vec<_>, _>>()?;
    let (mut included, mut excluded) = (RowSet::default(), RowSet::default());
    let each = |plain: &PlainText| {
        for (filter, query) in filters.iter().zip(&queries) {
            query.find(plain, if filter.exclude { &mut excluded } else { &mut included });
        }
    };
    if !filters.is_empty() && !scan(log, 0..u64::MAX, || log.search.filters.get() == number, each).await? {
        return Ok(Response::Done);
    }
    let (rows, includes) = (log.rows(), filters.iter().any(|filter| !filter.exclude));
    let contrast = log.contrast.borrow();
    let new = contrast.as_ref().map(|contrast| &contrast.new_rows).filter(|_| only_new);
    let context = if includes || only_new { context } else { 0 };
    let (mut hidden, mut shown_until) = (Vec::new(), 0);
    for row in (0..rows)
        .filter(|&row| {
            (!includes || included.contains(row)) && !excluded.contains(row) && new.is_none_or(|new| new.contains(row))
        })
        .chain([rows + context])
    {
        hidden.extend(Some(shown_until..row.saturating_sub(context)).filter(|gap| !gap.is_empty()));
        shown_until = row + context + 1;
        if hidden.len() > MOST_HIDDEN_RUNS {
            return Err("the filters leave over a million separate stretches; narrow them".into());
        }
    }
    Ok(Response::Hidden(hidden))
}

/// Gives `each` the text of `rows`, waiting for those that are still being read. False if it was called off.
async fn scan(
    log: &Log,
    rows: Range<u64>,
    is_current: impl Fn() -> bool,
    mut each: impl FnMut(&PlainText),
) -> Result<bool, String> {
    let (mut row, mut plain, mut pace, mut result) = (rows.start, PlainText::default(), Pace::new(), Ok(()));
    log.search.scans.update(|scans| scans + 1);
    while is_current() && row < rows.end && result.is_ok() {
        if row < log.rows() {
            result = fill(log, row, &mut plain).map(|()| each(&plain));
            row = plain.rows.end;
            pace.breathe().await;
        } else if log.build.borrow().is_none() {
            pace::sleep().await;
        } else {
            break;
        }
    }
    log.search.scans.update(|scans| scans - 1);
    result.map(|()| is_current())
}

/// Makes `plain` some text that holds `row`.
fn fill(log: &Log, row: u64, plain: &mut PlainText) -> Result<(), String> {
    let (search, kept_rows) = (&log.search, log.search.kept_rows());
    let mut kept = search.kept.borrow_mut();
    if row < kept_rows {
        kept[kept.partition_point(|packed| packed.rows.end <= row)].unpack(plain);
        return Ok(());
    }
    *plain = log.with(|index, read| index.plain_text(row, read))?;
    if plain.rows.is_empty() {
        return Err("the file has changed on disk since it was opened".into());
    }
    if row == kept_rows && search.kept_bytes.get() < MOST_KEPT {
        let packed = plain.pack();
        search.kept_bytes.update(|bytes| bytes + packed.bytes.len());
        kept.push(packed);
    }
    Ok(())
}

fn found(log: &Log, from: u64, has_first: bool, is_complete: bool) -> Found {
    let (matches, rows) = (log.search.matches.borrow(), log.rows());
    let first = matches.first(from..rows).or_else(|| matches.first(0..rows)).filter(|_| has_first);
    let part =
        |part: u64| matches.first(part * rows / STRIP_PARTS..((part + 1) * rows).div_ceil(STRIP_PARTS)).is_some();
    let mut by_step = Vec::new();
    if let Some(build) = log.build.borrow().as_ref().filter(|_| is_complete) {
        let mut counts = vec![0; build.steps.len()];
        let ends = build.runs.iter().skip(1).map(|run| run.row).chain([rows]);
        build
            .runs
            .iter()
            .zip(ends)
            .for_each(|(run, end)| run.step.into_iter().for_each(|step| counts[step] += matches.count(run.row..end)));
        for (step, parent) in build.steps.iter().enumerate().rev().filter_map(|(at, step)| Some((at, step.parent?))) {
            counts[parent] += counts[step];
        }
        by_step = counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect();
    }
    let first = first.map(|row| (row, matches.count(0..row + 1)));
    Found { count: matches.count(0..rows), is_complete, first, strip: (0..STRIP_PARTS).map(part).collect(), by_step }
}
