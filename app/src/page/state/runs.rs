//! A list's files as runs of one job.

use leptos::prelude::*;
use whyred_parser::internal::{Overview, Series, SharedHistory};

use super::Listing;
use crate::protocol::{Request, Response};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Runs {
    /// Whether the history is shown in place of the triage.
    pub is_shown: RwSignal<bool>,
    /// The files are read for this when it is first shown.
    pub overview: RwSignal<Option<Overview>>,
    /// How many files have been read, and how many there are.
    pub progress: RwSignal<(u64, u64)>,
    pub is_stopped: RwSignal<bool>,
    /// The row and the run of the cell that was opened last.
    pub last_read: RwSignal<Option<(usize, usize)>>,
}

impl Listing {
    pub fn show_runs(self, is_shown: bool) {
        let runs = self.runs;
        runs.is_shown.set(is_shown);
        if !is_shown || runs.overview.read_untracked().is_some() {
            return;
        }
        runs.overview.set(Some(Overview::default()));
        runs.progress.set((0, 1));
        self.reader.ask(Request::History, move |response| match response {
            Response::History(overview, done, total) => {
                runs.overview.set(Some(overview));
                runs.progress.set((done, total));
            }
            Response::Failed(why) => {
                runs.is_stopped.set(true);
                self.reader.app.fail(format!("Cannot read {why}."));
            }
            _ => {}
        });
    }

    pub fn stop_runs(self) {
        self.runs.is_stopped.set(true);
        self.reader.ask(Request::StopListing, |_| {});
    }

    /// Opens the log that the mark of `row` in `run` is from, at the failure if there was one.
    pub fn open_cell(self, row: &Series, run: usize) {
        let of_run = |overview: &Overview| {
            let files = &overview.runs.get(run)?.files;
            Some(files.iter().find(|(job, _)| *job == row.job).or(files.first())?.1.clone())
        };
        let place = row.places.iter().find(|place| place.0 == run);
        let file = place.map(|it| it.1.clone()).or_else(|| of_run(self.runs.overview.read_untracked().as_ref()?));
        let entry = self.entries.read_untracked().iter().position(|entry| Some(&entry.name) == file.as_ref());
        match entry {
            Some(entry) => self.open(entry, place.map(|it| it.2)),
            None => self.reader.app.say("That run's log is not here. Open it together with the history."),
        }
    }

    /// Has the worker read the runs again, and gives `then` their history without its secrets.
    pub fn share_runs(self, then: impl Fn(SharedHistory) + 'static) {
        let app = self.reader.app;
        self.reader.ask(Request::ShareHistory(untrack(|| app.redaction())), move |response| match response {
            Response::SharedHistory(shared) => then(shared),
            Response::Failed(why) => app.fail(format!("Cannot write the history: {why}.")),
            _ => {}
        });
    }
}
