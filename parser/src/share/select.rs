//! What goes into a digest, most important first. Every string is redacted here, on its way in.

use std::collections::{BTreeMap, BTreeSet};

use super::extras::{Extra, Extras};
use super::redacted_rows::RedactedRows;
use super::wire::{self, Body, Cause, Head};
use crate::model::{Build, Choices, Details, ExcerptRow, Field, Finding, Notice, NoticeKind, Place, words};
use crate::redact::Redactor;

/// More than the longest link can hold.
const MOST_ITEMS: usize = 12_000;
/// The rows of the first finding that come before anything else of the build.
const FIRST_ROWS: usize = 40;

enum Item<'a> {
    Row(&'a ExcerptRow),
    /// A step, together with its ancestors.
    Step(usize),
    Finding(usize),
    Reasons(usize),
    Command(usize),
    Attachments(usize),
    /// The named logs' text.
    Logs(usize),
    Fields,
    Extra(Extra),
}

/// A build's content in order of priority; a digest holds some first part of it.
pub(super) struct Selection<'a> {
    build: &'a Build,
    choices: &'a Choices,
    redactor: &'a Redactor<'a>,
    items: Vec<Item<'a>>,
    rows_at_hand: &'a RedactedRows,
}

impl<'a> Selection<'a> {
    pub fn new(
        build: &'a Build,
        choices: &'a Choices,
        rows_at_hand: &'a RedactedRows,
        redactor: &'a Redactor<'a>,
    ) -> Self {
        let (selected, context) = (&rows_at_hand.selected, &rows_at_hand.context);
        let (steps, cause) = (&build.steps, build.findings.first());
        let nearest_first = |rows: &'a [ExcerptRow], centre: u64| {
            let mut rows: Vec<&ExcerptRow> = rows.iter().collect();
            rows.sort_by_key(|row| row.place.row.abs_diff(centre));
            rows.into_iter().map(Item::Row)
        };
        let anchor =
            |finding: &'a Finding| finding.excerpt.iter().find(|row| row.place == finding.anchor).map(Item::Row);
        let (start, rest) =
            cause.map_or((&[][..], &[][..]), |cause| cause.excerpt.split_at(cause.excerpt.len().min(FIRST_ROWS)));
        let centre = selected
            .first()
            .map(|row| row.place.row)
            .or(cause.map(|cause| cause.anchor.row))
            .unwrap_or(build.source.rows);
        let mut by_depth: Vec<usize> = (0..steps.len()).collect();
        by_depth.sort_by_key(|&step| steps[step].depth);
        by_depth.truncate(MOST_ITEMS / 3);
        let detailed = || by_depth.iter().copied().filter(|&step| steps[step].details.is_some());

        let mut items: Vec<Item> = build.standing.iter().map(|_| Item::Extra(Extra::News)).collect();
        items.extend(selected.iter().map(Item::Row));
        items.extend(cause.and_then(anchor));
        items.push(Item::Extra(Extra::KnownIssues));
        items.extend(start.iter().map(Item::Row));
        items.extend(cause.and_then(|cause| cause.step).map(Item::Step));
        items.extend([Extra::Provenance, Extra::Tests].map(Item::Extra));
        items.extend(rest.iter().map(Item::Row));
        items.extend((0..steps.len()).filter(|&step| steps[step].status.is_failure()).take(40).map(Item::Step));
        for (index, finding) in build.findings.iter().enumerate().skip(1) {
            items.extend([Item::Finding(index)].into_iter().chain(anchor(finding)).chain(finding.step.map(Item::Step)));
        }
        items.extend(cause.map(|_| Item::Reasons(0)));
        items.push(Item::Extra(Extra::Rerun));
        items.extend(by_depth.iter().copied().map(Item::Step));
        items.extend(
            detailed().map(Item::Command).chain(detailed().map(Item::Attachments)).chain(detailed().map(Item::Logs)),
        );
        items.push(Item::Fields);
        items.extend(
            build
                .findings
                .iter()
                .skip(1)
                .flat_map(|finding| nearest_first(&finding.excerpt, finding.anchor.row).take(12)),
        );
        items.extend(nearest_first(context, centre));
        items.extend((1..build.findings.len()).map(Item::Reasons));
        items.truncate(MOST_ITEMS);

        Self { build, choices, redactor, items, rows_at_hand }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Makes the link's first frame. Its texts are shortened to `longest` bytes.
    pub fn head(&self, longest: usize) -> Head {
        let Build { verdict, source, job, .. } = self.build;
        let short = |text: &str| words::shorten(&self.clean(text), longest);
        let optional = |text: &Option<String>| short(text.as_deref().unwrap_or(""));
        Head {
            status: wire::code(&wire::STATUSES, verdict.status),
            inferred: verdict.inferred,
            partial: verdict.partial,
            expected: verdict.expected,
            word: optional(&verdict.word),
            duration_ms: verdict.duration_ms,
            cause: self.build.findings.first().map(|finding| self.cause(finding, longest)),
            notices: self.notices(longest),
            formats: self.build.formats.iter().take(6).cloned().collect(),
            job: [
                optional(&job.name),
                optional(&job.number),
                Some(optional(&job.url)).filter(|url| !url.ends_with('…')).unwrap_or_default(),
            ],
            name: short(&source.name),
            bytes: source.bytes,
            lines: source.lines,
            blake3: source
                .blake3
                .as_ref()
                .and_then(|hex| blake3::Hash::from_hex(hex).ok())
                .map(|hash| *hash.as_bytes()),
        }
    }

    /// The body with the first `count` items.
    pub fn body(&self, count: usize, longest: usize) -> (Body, Extras) {
        let (build, mut extras) = (self.build, Extras::default());
        let (mut rows, mut steps, mut reasoned) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        let (mut findings, mut details, mut has_fields) = (build.findings.len().min(1), BTreeMap::new(), false);
        for item in &self.items[..count] {
            match *item {
                Item::Row(row) => _ = rows.insert(row.place.row, row.place),
                Item::Step(step) => steps.extend(build.path(step)),
                Item::Finding(index) => findings = index + 1,
                Item::Reasons(index) => _ = reasoned.insert(index),
                Item::Command(step) => _ = details.insert(step, 0),
                Item::Attachments(step) => _ = details.insert(step, 1),
                Item::Logs(step) => _ = details.insert(step, 2),
                Item::Fields => has_fields = true,
                Item::Extra(extra) => extras.add(extra, build, self.redactor),
            }
        }
        let steps: Vec<usize> = steps.into_iter().collect();
        let kept = |step: Option<usize>| {
            build.path(step?).iter().rev().find_map(|step| steps.binary_search(step).ok()).map(|at| at as u32)
        };
        let whole_details = details.values().filter(|&&level| level == 2).count();
        let all_details = build.steps.iter().filter(|step| step.details.is_some()).count();
        let earlier = self.rows_at_hand.omitted;
        let mut body = Body {
            reason: words::shorten(&self.clean(build.verdict.reason.as_deref().unwrap_or("")), longest * 2),
            note: words::shorten(&self.clean(&self.choices.note), longest * 2),
            selection: self.choices.selection.map(Into::into),
            omitted: [
                earlier.steps + (build.steps.len() - steps.len()) as u64,
                earlier.findings + (build.findings.len() - findings) as u64,
                earlier.details + (all_details - whole_details) as u64,
            ],
            fields: if has_fields { self.fields(&build.fields) } else { Vec::new() },
            ..Body::default()
        };
        for (index, finding) in build.findings[..findings].iter().enumerate() {
            let [anchor, first, last] = [finding.anchor, finding.first, finding.last].map(Place::position);
            let reasons =
                finding.reasons.iter().filter(|_| reasoned.contains(&index)).map(|reason| self.clean(reason)).collect();
            let (cause, advice) = (
                (index > 0).then(|| self.cause(finding, longest)),
                self.clean(finding.advice.as_deref().unwrap_or("")),
            );
            let (step, is_consequence) = (kept(finding.step), finding.consequence_of.is_some());
            body.findings.push(wire::Finding {
                cause,
                rule: finding.rule.clone(),
                anchor,
                first,
                last,
                step,
                is_consequence,
                advice,
                reasons,
            });
        }
        self.write_steps(&steps, &mut body);
        let mut previous = None::<Place>;
        for place in rows.into_values() {
            let gap = previous.map_or(0, |previous| previous.row + 1) != place.row;
            let advance =
                (place.line - previous.replace(place).map_or(0, |previous| previous.line)) * 2 + u64::from(gap);
            body.rows.push(wire::PackedRow {
                advance,
                column: place.column,
                step: kept(build.step_at(place.index())).map_or(0, |step| step + 1),
            });
            body.texts.extend([self.rows_at_hand.texts.get(&place.index()).map_or("", String::as_str), "\n"]);
        }
        let attached = |(step, level)| {
            Some((steps.binary_search(&step).ok()? as u32, self.details(build.steps[step].details.as_ref()?, level)))
        };
        body.details = details.into_iter().filter_map(attached).collect();
        (body, extras)
    }

    /// Packs the notices that fit, which are fewer the smaller `longest` is. If some must go, those that the headline
    /// needs are kept first.
    fn notices(&self, longest: usize) -> Vec<(u8, String)> {
        let mut notices: Vec<Notice> = self.build.notices.iter().cloned().chain(self.redactor.notice()).collect();
        let room = longest / 30 + 1;
        if notices.len() > room {
            notices.sort_by_key(|notice| !matches!(notice.kind, NoticeKind::Doubt | NoticeKind::Truncated));
            let more = words::count(notices.split_off(room - 1).len() as u64, "more notice");
            notices.push(Notice::new(NoticeKind::Limit, format!("{more} did not fit.")));
        }
        let packed =
            |it: &Notice| (wire::code(&wire::NOTICE_KINDS, it.kind), words::shorten(&self.clean(&it.text), longest));
        notices.iter().map(packed).collect()
    }

    fn write_steps(&self, steps: &[usize], body: &mut Body) {
        let (mut line, mut start) = (0, 0);
        let one_line = |text: &str| self.clean(text).replace(['\n', '\0'], " ");
        for (at, step) in steps.iter().map(|&step| &self.build.steps[step]).enumerate() {
            let (name, title) = (one_line(&step.name), one_line(step.title()));
            let continues = step
                .parent
                .is_some_and(|parent| name == format!("{}.{title}", one_line(&self.build.steps[parent].name)));
            match () {
                _ if continues || name == title => body.names.extend([&title, "\n"]),
                _ => body.names.extend([&name, "\0", &title, "\n"]),
            }
            body.steps.push(wire::Step {
                parent: step
                    .parent
                    .and_then(|parent| steps.binary_search(&parent).ok())
                    .map_or(0, |parent| (at - parent) as u32),
                status: wire::code(&wire::STATUSES, step.status),
                kind: wire::code(&wire::STEP_KINDS, step.kind),
                tolerated: step.tolerated,
                continues,
                columns: (step.first.column, step.last.column),
                start_ms: step
                    .start_ms
                    .filter(|_| step.duration_ms.is_some())
                    .map(|ms| ms - std::mem::replace(&mut start, ms)),
                first_line: step.first.line as i64 - std::mem::replace(&mut line, step.first.line as i64),
                lines: step.last.line.saturating_sub(step.first.line),
                duration_ms: step.duration_ms,
                note: self.clean(step.note.as_deref().unwrap_or("")),
            });
        }
    }

    fn details(&self, details: &Details, level: u8) -> wire::Details {
        let optional = |text: &Option<String>| self.clean(text.as_deref().unwrap_or(""));
        let command = self.redactor.arguments(&details.command.iter().map(String::as_str).collect::<Vec<_>>());
        let (directory, timeout_ms, infra) = (optional(&details.directory), details.timeout_ms, details.infra);
        let basic = wire::Details { command, directory, timeout_ms, infra, ..wire::Details::default() };
        if level == 0 {
            return basic;
        }
        let variable = |(name, value): &(String, Option<String>)| {
            (self.clean(name), value.as_ref().map(|value| self.redactor.value(name, value)))
        };
        let log_text = |text: &str| if level == 2 { self.clean(text) } else { "(left out of the link)\n".into() };
        wire::Details {
            environment: details.environment.iter().map(variable).collect(),
            texts: [&details.stdin, &details.summary, &details.text].map(optional),
            links: details.links.iter().map(|link| (self.clean(&link.name), self.clean(&link.url))).collect(),
            logs: details
                .logs
                .iter()
                .map(|log| [self.clean(&log.name), log_text(&log.text), optional(&log.url)])
                .collect(),
            properties: self.fields(&details.properties),
            output: self.redactor.lines(&details.output.iter().map(String::as_str).collect::<Vec<_>>()),
            other: self.fields(&details.other),
            ..basic
        }
    }

    fn cause(&self, finding: &Finding, longest: usize) -> Cause {
        let summary = self.redactor.summary(finding);
        let (kind, title, blame) =
            (finding.kind.clone(), self.clean(&finding.title), wire::code(&wire::BLAMES, finding.blame));
        Cause {
            kind,
            title: words::shorten(&title, longest),
            summary: words::shorten(&summary, longest),
            blame,
            tentative: finding.tentative,
            count: finding.count,
        }
    }

    fn fields(&self, fields: &[Field]) -> Vec<(String, String)> {
        fields.iter().map(|field| (self.clean(&field.name), self.redactor.value(&field.name, &field.value))).collect()
    }

    fn clean(&self, text: &str) -> String {
        self.redactor.text(text)
    }
}
