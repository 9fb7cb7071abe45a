//! Reads the rows of a plan, a chunk at a time, and keeps the evidence in them.
//!
//! The `plan` says which rows are read, and the `shortlist` bounds what is kept.

pub(crate) mod plan;
pub(crate) mod shortlist;

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use self::plan::{Need, Sweep};
use self::shortlist::Shortlist;
use crate::diagnose::blocks::Block;
use crate::diagnose::blocks::cutter::Cutter;
use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::matched_row::MatchedRow;
use crate::diagnose::blocks::setting::Setting;
use crate::diagnose::material::Material;
use crate::diagnose::rules::Strength;
use crate::diagnose::rules::book::{Matcher, exhaustion_cues};
use crate::formats::Role;
use crate::limits;
use crate::model::{Build, RowIndex};
use crate::testing::Run;
use crate::text::Rows;

pub(crate) struct Found {
    /// The evidence that was kept, in the order of the log.
    pub evidence: Vec<Evidence>,
    /// The user has silenced these blocks. They are no findings, but a success still has to explain them.
    pub silenced: Vec<Evidence>,
    /// There was more evidence than could be kept.
    pub is_thinned: bool,
    /// Rows of failed steps were searched only for an exhausted resource, since a sure cause had been found and the budget was spent.
    pub is_cut_short: bool,
}

pub(crate) async fn search(
    build: &Build,
    plan: Vec<Sweep>,
    material: &Material<'_>,
    pause: &mut impl AsyncFnMut(),
) -> io::Result<Found> {
    let collector = Collector { build, shortlist: Shortlist::default(), has_sure_cause: false, has_root_cause: false };
    let matcher = Matcher::new(material.book);
    let mut expected_failures: Vec<_> = material.tests.iter().flat_map(Run::rows_of_expected_failures).collect();
    expected_failures.sort_by_key(|rows| rows.end);
    let mut search = Search {
        material,
        matcher,
        expected_failures,
        cutters: BTreeMap::new(),
        collector,
        prompts: BTreeMap::new(),
        rows_read: 0,
    };
    let mut is_cut_short = false;
    for sweep in plan {
        if sweep.need == Need::WithoutCause && search.collector.has_sure_cause {
            continue;
        }
        for blocks in material.text.portions_of(&sweep.rows) {
            let is_spent = search.collector.has_sure_cause && search.rows_read > limits::SEARCHED_ROWS;
            if sweep.need == Need::WithinBudget && is_spent {
                is_cut_short = true;
                if search.collector.has_root_cause {
                    break;
                }
                // What ran out explains the cause that was found, so the rest is still searched for that.
                for block in material.text.blocks_with(blocks, exhaustion_cues())? {
                    material.text.each_block(block..block + 1, |rows| search.read(rows, &sweep.rows))?;
                }
            } else {
                material.text.each_block(blocks, |rows| search.read(rows, &sweep.rows))?;
            }
            pause().await;
        }
        search.finish_commands_before(RowIndex::END);
    }
    let Collector { shortlist, .. } = search.collector;
    let (is_thinned, (mut evidence, silenced)) = (shortlist.is_thinned, shortlist.finish());
    for it in &mut evidence {
        it.is_left_behind = search.prompts.get(&it.setting.command) > Some(&it.latest);
    }
    Ok(Found { is_thinned, evidence, silenced, is_cut_short })
}

struct Search<'a> {
    material: &'a Material<'a>,
    matcher: Matcher<'a>,
    /// The rows of tests that were expected to fail, in order. They are no evidence of anything.
    expected_failures: Vec<Range<RowIndex>>,
    /// Commands and labelled programs can print in turns, so the rows of each are cut apart from the others'.
    cutters: BTreeMap<(Option<usize>, u8), Cutter>,
    collector: Collector<'a>,
    /// For each step, this is the last row at which its script showed a command behind a prompt.
    prompts: BTreeMap<Option<usize>, RowIndex>,
    rows_read: u64,
}

struct Collector<'a> {
    build: &'a Build,
    shortlist: Shortlist,
    has_sure_cause: bool,
    /// Whether that cause is a resource that ran out.
    has_root_cause: bool,
}

impl Search<'_> {
    /// Reads those of `rows` that are among the `wanted`.
    fn read(&mut self, rows: &Rows, wanted: &[Range<RowIndex>]) {
        let (build, Some(first)) = (self.collector.build, rows.iter().next()) else { return };
        let first = first.place.index();
        let mut wanted = &wanted[wanted.partition_point(|range| range.end <= first)..];
        let mut runs = &build.runs[build.runs.partition_point(|run| run.row <= first)..];
        let mut command = Setting::of(build, build.step_at(first)).command;
        for (row, note) in rows.iter().zip(self.material.notes.from(first)) {
            let index = row.place.index();
            while let Some(run) = runs.first().filter(|run| run.row <= index) {
                (command, runs) = (Setting::of(build, run.step).command, &runs[1..]);
            }
            while wanted.first().is_some_and(|range| range.end <= index) {
                wanted = &wanted[1..];
            }
            if wanted.first().is_some_and(|range| range.contains(&index)) && !self.is_expected(index) {
                self.rows_read += 1;
                let is_new = self.material.new_rows.map(|new| new.contains(index));
                if let Some(row) = MatchedRow::of(&row, note, is_new, &mut self.matcher) {
                    // A shell that traces `a || true` shows the second command only when the first has failed.
                    if note.role == Role::Echo && row.body.starts_with("$ ") || &*row.body == "+ true" {
                        self.prompts.insert(command, index);
                    }
                    let cutter = self.cutters.entry((command, note.source)).or_default();
                    cutter.push(row, &mut |block| self.collector.take(&block));
                }
            }
        }
        self.finish_commands_before(first + rows.len() as u64);
    }

    fn is_expected(&self, row: RowIndex) -> bool {
        let next = self.expected_failures.partition_point(|rows| rows.end <= row);
        self.expected_failures.get(next).is_some_and(|rows| rows.contains(&row))
    }

    fn finish_commands_before(&mut self, end: RowIndex) {
        let build = self.collector.build;
        let last_row =
            |command: Option<usize>| command.map_or(RowIndex(build.source.rows), |at| build.steps[at].last.index());
        for (_, cutter) in self.cutters.extract_if(.., |&(command, _), _| last_row(command) < end) {
            cutter.finish(&mut |block| self.collector.take(&block));
        }
    }
}

impl Collector<'_> {
    fn take(&mut self, block: &Block) {
        let evidence = Evidence::of(block, |row| Setting::of(self.build, self.build.step_at(row)));
        let is_excused = evidence.is_aside() || evidence.is_silenced || evidence.is_new == Some(false);
        let counts = !is_excused && !evidence.setting.is_harmless();
        self.has_sure_cause |= counts && evidence.strength() >= Strength::Strong;
        self.has_root_cause |= counts && evidence.strength() == Strength::Root;
        self.shortlist.add(evidence, self.build);
    }
}
