//! What the first pass keeps of each row besides the tree.

use crate::baseline::Watcher;
use crate::formats::{Note, Notes, Role};
use crate::known::Known;
use crate::model::{Build, NoticeKind, Silence, words};
use crate::text::{Folds, Row, RowKind, Rows, Silences};
use crate::{limits, run_marks, testing};

#[derive(Default)]
pub(super) struct Gathering {
    pub notes: Notes,
    pub tests: testing::Watcher,
    pub watcher: Option<Watcher>,
    pub silences: Silences,
    folds: Folds,
    run_marks: run_marks::Marks,
}

impl Gathering {
    pub fn with(watcher: Option<Watcher>, lists_all_tests: bool) -> Self {
        Self { watcher, tests: testing::Watcher::new(lists_all_tests), ..Self::default() }
    }

    /// Takes `row`, which is at `index` of `rows`, with its `body` and what the readers said of it.
    pub fn row(&mut self, row: &Row, rows: &Rows, index: usize, body: &str, mut note: Note) {
        if self.run_marks.row(body) {
            note.role = Role::Mark;
        }
        self.notes.push(note);
        match note.role {
            Role::Echo => {}
            Role::Exit => self.tests.end_command(),
            _ if row.kind == RowKind::Piece || row.kind == RowKind::Wrapper => {}
            _ => self.tests.row(row.place, note.source, body),
        }
        if row.kind == RowKind::Piece {
            self.folds.piece(row.place.index(), rows.get(index.saturating_sub(1)).text);
        } else {
            self.folds.row(row.place.index(), body, row.replaces);
        }
        if let Some(time) = row.time {
            self.silences.row(row.place, time);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.row(row.place, body);
        }
    }

    /// Gives `build` its folds and its silences, and gives what `whyred run` has written into the log.
    pub fn add_to(&mut self, build: &mut Build) -> Known {
        let known = std::mem::take(&mut self.run_marks).finish(build);
        add_folds(build, std::mem::take(&mut self.folds));
        add_silences(build, std::mem::take(&mut self.silences));
        known
    }
}

fn add_folds(build: &mut Build, folds: Folds) {
    build.folds = folds.finish();
    if build.folds.len() >= limits::FOLDS {
        let text = format!("Only the first {} stack traces are folded.", words::number(limits::FOLDS as u64));
        build.add_notice(NoticeKind::Limit, text);
    }
}

fn add_silences(build: &mut Build, silences: Silences) {
    let (found, is_thinned) = silences.finish();
    build.silences = found.into_iter().map(|it| Silence { step: build.step_at(it.after.index()), ..it }).collect();
    if is_thinned {
        let text = format!("Only the {} longest silences are listed.", words::number(limits::SILENCES as u64));
        build.add_notice(NoticeKind::Limit, text);
    }
}
