//! Has each part of the input read by the reader of its format, and hands over where another host's log begins.

use std::sync::Arc;

use super::gathering::Gathering;
use crate::error::Error;
use crate::formats::documents::{self, Document};
use crate::formats::{self, Handover, JobEnd, JobReader, Tree};
use crate::input::PartKind;
use crate::limits;
use crate::model::{NoticeKind, Place, RowIndex, Status, Verdict, words};
use crate::text::{Layout, Rows};

#[derive(Default)]
pub(super) struct Jobs {
    pub tree: Tree,
    /// Each part of the input so far, with its first row.
    pub parts: Vec<(PartKind, RowIndex)>,
    pub ended: Vec<JobEnd>,
    /// The verdict of all that has ended.
    pub verdict: Option<Verdict>,
    reader: Option<PartReader>,
}

enum PartReader {
    Log(Box<JobReader>),
    Json(Document),
}

impl Jobs {
    /// Starts the reader for the part whose text starts with `head`, at `place`.
    pub fn begin_part(&mut self, head: &str, place: Place) -> Arc<Layout> {
        let root = match self.parts.last() {
            Some((PartKind::Job { name, .. }, _)) => Some(self.tree.open_job(name, place)),
            _ => None,
        };
        let document = formats::detect_document(head).filter(|_| root.is_none());
        let is_document = document.is_some();
        let detected = document.unwrap_or_else(|| formats::detect(head));
        self.reader = Some(match is_document {
            true => PartReader::Json(Document::default()),
            false => PartReader::Log(Box::new(JobReader::new(&detected, root, place, &mut self.tree))),
        });
        for text in detected.repairs() {
            self.tree.notice(NoticeKind::Repaired, text);
        }
        detected.layout
    }

    /// Reads `rows` up to one with which another host's log begins, and gives that. Rows that `are_fresh` start
    /// with the last such row.
    pub fn read(
        &mut self,
        rows: &Rows,
        are_fresh: bool,
        gathering: &mut Gathering,
    ) -> Result<Option<(usize, Handover)>, Error> {
        let job = match &mut self.reader {
            Some(PartReader::Log(job)) => job,
            Some(PartReader::Json(document)) => return document.add(rows).map(|()| None),
            None => return Ok(None),
        };
        let may_split = matches!(self.parts.last(), Some((PartKind::Main, _))) && self.ended.len() < limits::FILES;
        for (index, row) in rows.iter().enumerate() {
            if let Some(handover) = job.handover(&row, &self.tree).filter(|_| index > 0 || !are_fresh) {
                if may_split || !handover.is_new_job {
                    return Ok(Some((index, handover)));
                }
                if self.ended.len() >= limits::FILES {
                    let text = format!("The log has over {} jobs.", words::number(limits::FILES as u64));
                    self.tree.notice(NoticeKind::Skipped, text + " The last one stands for all the rest.");
                }
            }
            let (body, note) = job.read(&row, rows, index, &mut self.tree);
            gathering.row(&row, rows, index, body, note);
        }
        Ok(None)
    }

    /// Starts the reader of the host whose log is `text`, at `place`.
    pub fn hand_over(
        &mut self,
        to: Handover,
        text: &str,
        before: &Layout,
        place: Place,
        gathering: &mut Gathering,
    ) -> Arc<Layout> {
        let detected = formats::detect_for(to.host, text, before);
        if to.is_new_job {
            self.end_job(place.index(), true, gathering);
            let root = self.tree.open_job(&format!("Job {}", self.ended.len() + 1), place);
            self.reader = Some(PartReader::Log(Box::new(JobReader::new(&detected, Some(root), place, &mut self.tree))));
        } else if let Some(PartReader::Log(job)) = &mut self.reader {
            job.start_host(&detected, &mut self.tree);
        }
        detected.layout
    }

    /// `end` is the row after the part's last.
    pub fn end_part(&mut self, end: RowIndex, gathering: &mut Gathering) -> Result<(), Error> {
        self.end_job(end, false, gathering);
        if let Some(PartReader::Json(document)) = self.reader.take() {
            let name = if let Some((PartKind::Companion(name), _)) = self.parts.last() { name.as_str() } else { "" };
            let verdict = documents::read(&document, name, &mut self.tree)?;
            // The rows of a document have no readers, but those of a log may follow.
            gathering.notes.fill_to(end);
            self.add_verdict(verdict);
        }
        Ok(())
    }

    /// Ends the job that is being read, if one is. `end` is the row after its last.
    fn end_job(&mut self, end: RowIndex, another_follows: bool, gathering: &mut Gathering) {
        let Some(PartReader::Log(job)) = self.reader.take_if(|reader| matches!(reader, PartReader::Log(_))) else {
            return;
        };
        gathering.silences.start_anew();
        let ended = job.finish(end, &mut self.tree);
        let root = ended.root.or_else(|| another_follows.then(|| self.tree.wrap_job("Job 1", ended.first)));
        if let Some(root) = root {
            let own = std::mem::take(&mut self.tree.build.job);
            match (self.parts.last(), own.name) {
                (Some((PartKind::Job { steps, .. }, _)), _) => self.tree.name_steps(root, steps),
                (_, Some(name)) => self.tree.step(root).name = name,
                _ => {}
            }
            self.tree.close(root, ended.verdict.status);
        }
        self.add_verdict(ended.verdict.clone());
        self.ended.push(ended);
    }

    fn add_verdict(&mut self, verdict: Verdict) {
        let is_companion = matches!(self.parts.last(), Some((PartKind::Companion(_), _)));
        self.verdict = Some(match self.verdict.take() {
            None => verdict,
            // A crash report tells of a build, but the log has the last word.
            Some(so_far) if is_companion && so_far.status != Status::Unknown => so_far,
            Some(so_far) if is_companion => Verdict { status: verdict.status, ..so_far },
            Some(so_far) => {
                let partial = so_far.partial || verdict.partial;
                let worst = if so_far.status.worst(verdict.status) == so_far.status { so_far } else { verdict };
                Verdict { partial, ..worst }
            }
        });
    }
}
