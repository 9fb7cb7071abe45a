//! What a link holds, as a build again. A link may be forged, so no index or number in it is trusted.

use serde::{Deserialize, Serialize};

use super::wire::{self, Body, Cause, Head};
use crate::limits;
use crate::model::{
    Build, Choices, Details, ExcerptRow, Field, Finding, Job, LineSpan, Link, NamedLog, Notice, Place, Redaction, Run,
    Source, Status, Step, Verdict, words,
};

/// The sender's excerpt of a build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// The build. Its places have the source's line numbers, but their `row` indexes [`Self::rows`].
    pub build: Build,
    pub rows: Vec<DigestRow>,
    pub note: Option<String>,
    /// The first and last row that the sender selected.
    pub selection: Option<(Place, Place)>,
    pub omitted: Omitted,
    /// Whether the link's end was lost or damaged, so that there is only the verdict.
    pub cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DigestRow {
    Text(ExcerptRow),
    /// This many whole lines are not in the link; 0 if only part of a line.
    Gap(u64),
}

/// What did not fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Omitted {
    pub steps: u64,
    pub findings: u64,
    /// How many steps lack some of their commands, annotations or logs.
    pub details: u64,
}

/// Lines and durations past this are forged; capping them keeps sums from overflowing.
const HUGE: u64 = 1 << 48;

impl Digest {
    /// Says how much the link holds, as in "It holds 40 of 9,000 lines, 12 of 30 steps."
    pub fn coverage(&self) -> String {
        let part = |kept: usize, omitted: u64, noun: &str| match omitted {
            0 => (kept > 0).then(|| words::count(kept as u64, noun)),
            _ => Some(format!("{} of {}", words::number(kept as u64), words::count(omitted + kept as u64, noun))),
        };
        let mut lines: Vec<u64> = self.texts().map(|row| row.place.line).collect();
        lines.dedup();
        let parts = [
            match self.rows.contains(&DigestRow::Gap(0)) {
                true => Some(format!(
                    "{} out of {}",
                    words::count(self.texts().count() as u64, "row"),
                    words::size(self.build.source.bytes)
                )),
                false => part(lines.len(), self.build.source.lines.saturating_sub(lines.len() as u64), "line")
                    .filter(|_| !lines.is_empty()),
            },
            part(self.build.steps.len(), self.omitted.steps, "step"),
            part(self.build.findings.len(), self.omitted.findings, "finding"),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        let details = (self.omitted.details > 0)
            .then(|| format!(" Details of {} were left out.", words::count(self.omitted.details, "step")));
        format!(
            "It holds {}.{}",
            if parts.is_empty() { "only the verdict".into() } else { parts.join(", ") },
            details.unwrap_or_default()
        )
    }

    /// What the sender made of the log.
    pub fn choices(&self) -> Choices {
        Choices {
            note: self.note.clone().unwrap_or_default(),
            selection: self.selection.map(|(first, last)| [first, last].map(Place::position)),
            cause: self.build.findings.first().filter(|cause| cause.is_chosen()).map(Finding::as_choice),
            redaction: Redaction::default(),
        }
    }

    /// Gives the rows of the sender's selection that the link holds.
    pub fn selected(&self) -> impl Iterator<Item = &ExcerptRow> {
        self.choices().selection.into_iter().flat_map(|span| self.texts_in(span))
    }

    pub fn texts_in(&self, [first, last]: LineSpan) -> impl Iterator<Item = &ExcerptRow> {
        self.texts().filter(move |row| (first..=last).contains(&row.place.position()))
    }

    pub fn texts(&self) -> impl Iterator<Item = &ExcerptRow> {
        self.rows.iter().filter_map(|row| if let DigestRow::Text(row) = row { Some(row) } else { None })
    }

    pub(super) fn from_head(head: Head) -> Self {
        let [name, number, url] = head.job.map(present);
        let status = wire::value(&wire::STATUSES, head.status).of_build();
        let verdict = Verdict {
            // Links of earlier releases call a part without a failure a success.
            status: if head.partial && status == Status::Success { Status::Unknown } else { status },
            inferred: head.inferred,
            partial: head.partial,
            expected: head.expected,
            word: present(head.word),
            reason: None,
            duration_ms: head.duration_ms.map(|ms| ms.min(HUGE)),
        };
        let blake3 = head.blake3.map(|bytes| blake3::Hash::from_bytes(bytes).to_hex().to_string());
        let build = Build {
            source: Source { name: head.name, bytes: head.bytes, lines: head.lines.min(HUGE), rows: 0, blake3 },
            formats: head.formats.into_iter().take(20).collect(),
            verdict,
            job: Job { name, number, url, ..Job::default() },
            findings: head.cause.map(finding).into_iter().collect(),
            notices: head
                .notices
                .into_iter()
                .take(20)
                .map(|(kind, text)| Notice::new(wire::value(&wire::NOTICE_KINDS, kind), text))
                .collect(),
            ..Build::default()
        };
        Self { build, ..Self::default() }
    }

    pub(super) fn add_body(&mut self, body: Body) {
        let [steps, findings, details] = body.omitted.map(|count| count.min(HUGE));
        (self.note, self.omitted) = (present(body.note), Omitted { steps, findings, details });
        self.build.verdict.reason = present(body.reason);
        self.build.fields = fields(body.fields);
        self.add_rows(&body.rows, &body.texts, body.steps.len().min(body.names.split_terminator('\n').count()));
        let places: Vec<Place> = self.texts().map(|row| row.place).collect();
        let place = |(line, column): (u64, u64)| {
            let next = places.partition_point(|place| (place.line, place.column) < (line, column));
            Place { row: places.get(next).or(places.last()).map_or(0, |place| place.row), line: line.min(HUGE), column }
        };
        let up_to = |(line, column): (u64, u64)| {
            let next = places.partition_point(|place| (place.line, place.column) <= (line, column));
            Place { row: places[..next].last().map_or(0, |place| place.row), ..place((line, column)) }
        };
        self.selection =
            body.selection.filter(|(first, last)| first <= last).map(|(first, last)| (place(first), up_to(last)));
        self.add_steps(body.steps, &body.names, &place, &up_to);
        for (step, attached) in body.details {
            if let Some(step) = self.build.steps.get_mut(step as usize) {
                step.details = Some(Box::new(unpack(attached)));
            }
        }
        let mut first_cause = self.build.findings.pop();
        for (index, stored) in body.findings.into_iter().take(100).enumerate() {
            let (anchor, first, last) = (place(stored.anchor), place(stored.first), up_to(stored.last));
            let excerpt: Vec<ExcerptRow> =
                self.texts().filter(|row| (first..=last).contains(&row.place)).take(200).cloned().collect();
            self.build.findings.push(Finding {
                text: excerpt.iter().find(|row| row.place == anchor).map(|row| row.text.clone()).unwrap_or_default(),
                rule: stored.rule,
                anchor,
                first,
                last,
                excerpt,
                step: stored.step.map(|step| step as usize).filter(|&step| step < self.build.steps.len()),
                reasons: stored.reasons.into_iter().take(20).collect(),
                advice: present(stored.advice),
                consequence_of: (stored.is_consequence && index > 0).then_some(0),
                ..stored.cause.map(finding).or(first_cause.take()).unwrap_or_default()
            });
        }
    }

    fn add_rows(&mut self, rows: &[wire::PackedRow], texts: &str, steps: usize) {
        let mut line = 0;
        for (row, text) in rows.iter().zip(texts.split_terminator('\n')) {
            let advance = (row.advance / 2).min(HUGE - line);
            if row.advance % 2 == 1 {
                self.rows.push(DigestRow::Gap(advance.saturating_sub(1)));
            }
            line += advance;
            let place = Place { row: self.rows.len() as u64, line, column: row.column };
            self.build.runs.push(Run {
                row: place.index(),
                step: (row.step as usize).checked_sub(1).filter(|&step| step < steps),
            });
            self.rows.push(DigestRow::Text(ExcerptRow { place, text: words::shorten(text, 4096) }));
        }
        if !self.rows.is_empty() && line < self.build.source.lines {
            self.rows.push(DigestRow::Gap(self.build.source.lines - line));
        }
        self.build.source.rows = self.rows.len() as u64;
    }

    fn add_steps(
        &mut self,
        stored: Vec<wire::Step>,
        names: &str,
        place: &dyn Fn((u64, u64)) -> Place,
        up_to: &dyn Fn((u64, u64)) -> Place,
    ) {
        let (steps, mut line, mut start) = (&mut self.build.steps, 0u64, 0i64);
        for (stored, name) in stored.into_iter().zip(names.split_terminator('\n')) {
            line = line.saturating_add_signed(stored.first_line).min(HUGE);
            start = start.saturating_add(stored.start_ms.unwrap_or(0)).clamp(0, HUGE as i64);
            let parent = steps
                .len()
                .checked_sub(stored.parent as usize)
                .filter(|&parent| stored.parent > 0 && steps[parent].depth + 1 < limits::DEPTH);
            let (name, title) = match (name.split_once('\0'), parent.filter(|_| stored.continues)) {
                (Some((name, title)), _) => (name.into(), Some(title.into())),
                (None, Some(parent)) => {
                    (words::shorten(&format!("{}.{name}", steps[parent].name), 1000), Some(name.into()))
                }
                (None, None) => (name.into(), None),
            };
            steps.push(Step {
                name,
                title,
                parent,
                depth: parent.map_or(0, |parent| steps[parent].depth + 1),
                kind: wire::value(&wire::STEP_KINDS, stored.kind),
                status: wire::value(&wire::STATUSES, stored.status),
                tolerated: stored.tolerated,
                first: place((line, stored.columns.0)),
                last: up_to((line + stored.lines.min(HUGE), stored.columns.1)),
                start_ms: stored.start_ms.map(|_| start),
                duration_ms: stored.duration_ms.map(|ms| ms.min(HUGE)),
                note: present(stored.note),
                ..Step::default()
            });
        }
        for at in (0..steps.len()).rev() {
            if let Some(parent) = steps[at].parent {
                steps[parent].contains_failure |= steps[at].status.is_failure() || steps[at].contains_failure;
            }
        }
    }
}

fn present(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn finding(Cause { kind, title, summary, blame, tentative, count }: Cause) -> Finding {
    Finding { kind, title, summary, blame: wire::value(&wire::BLAMES, blame), tentative, count, ..Finding::default() }
}

fn fields(pairs: Vec<(String, String)>) -> Vec<Field> {
    pairs.into_iter().map(|(name, value)| Field { name, value }).collect()
}

fn unpack(stored: wire::Details) -> Details {
    let [stdin, summary, text] = stored.texts.map(present);
    Details {
        command: stored.command,
        directory: present(stored.directory),
        environment: stored.environment,
        timeout_ms: stored.timeout_ms,
        stdin,
        infra: stored.infra,
        summary,
        text,
        links: stored.links.into_iter().map(|(name, url)| Link { name, url }).collect(),
        logs: stored.logs.into_iter().map(|[name, text, url]| NamedLog { name, text, url: present(url) }).collect(),
        properties: fields(stored.properties),
        output: stored.output,
        other: fields(stored.other),
        shares_context: false,
    }
}
