//! A comparison as a permalink. The first frame holds the summary, and the second as much of the rest as fits.

use super::envelope::{self, KIND_COMPARISON};
use super::frames::Frames;
use super::markdown::comparison_markdown;
use super::{LinkError, Opened, ShareOptions, Shared, preview};
use crate::error::Error;
use crate::model::{Case, Comparison, Edit, News, Sign, StepPair, Subject, Tally, words};
use crate::redact::{Redactor, Secrets};

/// An edit in a link has at most `MOST_LINES` lines and about `LONGEST_EDIT` bytes. Any one text has at most
/// `LONGEST_TEXT` bytes.
const MOST_LINES: usize = 24;
const LONGEST_EDIT: usize = 1200;
const LONGEST_TEXT: usize = 200;

/// `secrets` are those of the logs that were compared, if they were logs.
pub(crate) fn of_comparison(whole: &Comparison, secrets: &Secrets, options: &ShareOptions) -> Result<Shared, Error> {
    let secrets = with_secrets_of_edits(whole, secrets);
    let redactor = &Redactor::new(&secrets, &options.choices.redaction)?;
    let summary = part(whole, 0, redactor);
    let head = postcard::to_allocvec(&summary).unwrap_or_default();
    let attempt = |count| {
        let body = postcard::to_allocvec(&part(whole, count, redactor)).ok()?;
        envelope::url(KIND_COMPARISON, [head.clone(), body], options)
    };
    let shortest = attempt(0).ok_or_else(|| envelope::too_short(options))?;
    let url = envelope::longest(shortest, (summary.tally.omitted - whole.tally.omitted) as usize, attempt);
    let linked =
        open(Frames::new(envelope::payload(&url))).map_err(|_| Error::Damaged("the link does not open".into()))?;
    let mut shown = part(whole, whole.cases.len() + whole.groups.len() + 2000, redactor);
    shown.tally.omitted = whole.tally.omitted;
    let (markdown, preview) = (comparison_markdown(&shown, &url), preview::of_comparison(&linked));
    Ok(Shared { url, opened: Opened::Comparison(linked.into()), preview, markdown, brief: None, whole: None })
}

/// Adds the secrets in the edits to those that are `known`. Folders are not scanned for secrets, so what one edit shows
/// to be secret must be redacted in all.
fn with_secrets_of_edits(whole: &Comparison, known: &Secrets) -> Secrets {
    let mut secrets = known.values_only();
    for edit in whole.cases.iter().flat_map(|case| case.steps.iter().flat_map(|step| &step.edits).chain(&case.result)) {
        secrets.learn_variables(edit.lines.iter().map(|(_, line)| (edit.name.clone(), line.clone())));
        // A value may be known only by the flag or the line before it.
        for other in [Sign::Added, Sign::Removed] {
            let side: Vec<&str> =
                edit.lines.iter().filter(|line| line.0 != other).map(|line| line.1.as_str()).collect();
            secrets.learn_from(&side.join(if edit.part == "arguments" { " " } else { "\n" }));
        }
    }
    secrets
}

/// Reads a comparison from a link's frames. If the second is lost, only the summary is left, and its tally counts
/// everything as left out.
pub(super) fn open(mut frames: Frames) -> Result<Comparison, LinkError> {
    let read = |bytes: Vec<u8>| postcard::from_bytes::<Comparison>(&bytes).map_err(|_| LinkError::Damaged);
    let head = read(frames.next()?)?;
    let mut comparison = match frames.next() {
        Ok(body) => read(body)?,
        Err(LinkError::CutShort | LinkError::Damaged) => head,
        Err(error) => return Err(error),
    };
    // A forged link could name one long path a million times.
    let count = comparison.cases.len();
    for group in &mut comparison.groups {
        group.cases.retain(|&case| (case as usize) < count);
        group.cases.sort();
        group.cases.dedup();
        group.case_count = group.case_count.max(group.cases.len() as u64);
    }
    for case in &mut comparison.cases {
        case.paths.iter_mut().flatten().for_each(|path| *path = words::shorten(path, LONGEST_TEXT + '…'.len_utf8()));
        case.steps.iter_mut().for_each(|step| step.depth = step.depth.min(crate::limits::DEPTH as u32));
    }
    Ok(comparison)
}

/// How many more items may be taken, and how many were refused.
struct Room {
    left: usize,
    omitted: usize,
}

impl Room {
    /// How many of `count` items fit.
    fn take(&mut self, count: usize) -> usize {
        let taken = count.min(self.left);
        (self.left, self.omitted) = (self.left - taken, self.omitted + count - taken);
        taken
    }

    /// Takes and redacts the edits that fit. One edit without lines stands for the rest, so that the step still reads
    /// as changed.
    fn take_edits(&mut self, edits: &[Edit], redactor: &Redactor) -> Vec<Edit> {
        let (taken, rest) = edits.split_at(self.take(edits.len()));
        let gravest = rest.iter().min_by_key(|it| it.is_white_space);
        let bare = gravest.map(|it| Edit { lines: vec![(Sign::Gap, String::new())], ..it.clone() });
        taken.iter().chain(&bare).map(|it| edit(it, redactor)).collect()
    }
}

/// The first `items` of `whole`, redacted. By priority: versions, leading cases, groups, steps, edits, and warnings.
fn part(whole: &Comparison, items: usize, redactor: &Redactor) -> Comparison {
    let text = |text: &String| words::shorten(&redactor.text(text), LONGEST_TEXT);
    let mut room = Room { left: items, omitted: 0 };
    let News { cause, warnings, .. } = &whole.news;
    let versions = open_versions(&whole.news, redactor);
    let first_versions = room.take(versions.len().min(10));
    let all_leading = if whole.subject == Subject::Folders { whole.leading_cases().count() } else { whole.cases.len() };
    let leading = if whole.subject == Subject::Folders { room.take(all_leading) } else { all_leading };
    let mut groups: Vec<_> = whole.telling_groups().take(room.take(whole.telling_groups().count())).cloned().collect();
    let kept = leading + room.take(whole.cases.len() - all_leading);
    // A case that was added or removed is only named.
    let tree = |case: &Case| if case.status.contains(&None) { Vec::new() } else { case.condensed() };
    let trees: Vec<Vec<StepPair>> = whole.cases.iter().map(tree).collect();
    let rows: Vec<usize> = trees.iter().map(|steps| room.take(steps.len())).collect();
    let mut cases = Vec::new();
    for ((case, mut steps), rows) in whole.cases.iter().zip(trees).zip(rows) {
        let refused = steps.split_off(rows).iter().map(|step| step.edits.len()).sum::<usize>();
        room.omitted += refused;
        if cases.len() == kept {
            room.omitted += case.result.len();
            continue;
        }
        let result = room.take_edits(&case.result, redactor);
        let steps = steps.into_iter().map(|step| StepPair {
            names: step.names.each_ref().map(|name| name.as_ref().map(text)),
            title: text(&step.title),
            old_title: step.old_title.as_ref().map(text),
            index: None,
            edits: room.take_edits(&step.edits, redactor),
            ..step
        });
        let paths = case.paths.each_ref().map(|path| path.as_ref().map(text));
        cases.push(Case { paths, status: case.status, result, steps: steps.collect() });
    }
    for group in &mut groups {
        group.cases.retain(|&case| (case as usize) < cases.len());
        group.titles = group.titles.iter().take(3).map(text).collect();
        group.old_title = group.old_title.as_ref().map(text);
        group.edit = group.edit.as_ref().map(|it| edit(it, redactor));
    }
    let warnings = warnings.iter().take(room.take(warnings.len())).map(|(line, it)| (*line, text(it))).collect();
    let versions = versions.iter().take(first_versions + room.take(versions.len().saturating_sub(10)));
    let versions = versions.map(|(name, sides)| (text(name), sides.each_ref().map(text))).collect();
    Comparison {
        subject: whole.subject,
        names: whole.names.each_ref().map(text),
        tally: Tally { omitted: whole.tally.omitted.saturating_add(room.omitted as u64), ..whole.tally.clone() },
        cases,
        groups,
        news: News { cause: cause.as_ref().map(text), versions, version_sources: Vec::new(), warnings, ..whole.news },
    }
}

/// Gives the changed versions, except those that may be part of a secret.
fn open_versions<'a>(news: &'a News, redactor: &Redactor) -> Vec<&'a (String, [String; 2])> {
    let is_open = |at: usize| news.version_sources.get(at).is_none_or(|text| redactor.find(text).is_empty());
    news.versions.iter().enumerate().filter(|(at, _)| is_open(*at)).map(|(_, version)| version).collect()
}

fn edit(edit: &Edit, redactor: &Redactor) -> Edit {
    let source = &edit.lines[..edit.lines.len().min(2 * MOST_LINES)];
    let [old, new] = [Sign::Added, Sign::Removed].map(|other| side(edit, source, other, redactor));
    let (mut lines, mut bytes, mut follows_gap) = (Vec::new(), 0, false);
    for (at, (sign, text)) in source.iter().enumerate() {
        if lines.len() == MOST_LINES
            || bytes > LONGEST_EDIT
            || at + 1 == source.len() && source.len() < edit.lines.len()
        {
            lines.push((Sign::Gap, String::new()));
            break;
        }
        let shown = match sign {
            Sign::Gap => "",
            Sign::Removed => &old[at],
            Sign::Same if old[at] != *text => &old[at],
            Sign::Same | Sign::Added => &new[at],
        };
        // A secret is recognised by what stands before it. The line after a gap lacks that context, so it is left out.
        if !std::mem::replace(&mut follows_gap, *sign == Sign::Gap) {
            bytes += shown.len().min(LONGEST_TEXT);
            lines.push((*sign, shown.to_string()));
        }
    }
    let name = words::shorten(&redactor.text(&edit.name), LONGEST_TEXT);
    Edit { part: edit.part.clone(), name, lines, ..*edit }.shortened(LONGEST_TEXT)
}

/// Redacts each of `lines` as part of one side's text. The lines with the `other` side's sign come back empty.
fn side(edit: &Edit, lines: &[(Sign, String)], other: Sign, redactor: &Redactor) -> Vec<String> {
    let is_command = edit.part == "arguments";
    // The arguments in a gap may name a command whose `-p` takes a password, so `login`, which is one, stands in for
    // them.
    let gap = if is_command { "login" } else { "\"login\"," };
    let own = lines.iter().filter(|(sign, _)| *sign != other);
    let own: Vec<&str> = own.map(|(sign, text)| if *sign == Sign::Gap { gap } else { text.as_str() }).collect();
    let mut redacted = if is_command { redactor.arguments(&own) } else { redactor.lines(&own) }.into_iter();
    let mut next = || redactor.value(&edit.name, &redacted.next().unwrap_or_default());
    lines.iter().map(|(sign, _)| if *sign == other { String::new() } else { next() }).collect()
}
