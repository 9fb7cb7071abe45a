//! A comparison as a permalink. Its first frame is the summary; its second all that fits.

use super::frames::Frames;
use super::link::{self, KIND_COMPARISON};
use super::redact::Before;
use super::{LinkError, REDACTED, Redaction, ShareOptions};
use crate::Error;
use crate::model::{Case, Comparison, Edit, News, Sign, StepPair, Subject, Tally, words};
use crate::order::Order;
use crate::text::Pattern;

/// An edit in a link has no more lines and bytes than this, and a text no more bytes.
const MOST_LINES: usize = 24;
const LONGEST_EDIT: usize = 1200;
const LONGEST_TEXT: usize = 200;

/// The longest link that `options` allow, and what opening it gives.
pub fn link_comparison(comparison: &Comparison, options: &ShareOptions) -> Result<(String, Comparison), Error> {
    let redaction = &options.redaction;
    let summary = part(comparison, 0, redaction);
    let head = postcard::to_allocvec(&summary).unwrap_or_default();
    let attempt = |count| {
        let body = postcard::to_allocvec(&part(comparison, count, redaction)).ok()?;
        link::url(KIND_COMPARISON, [head.clone(), body], options)
    };
    let shortest = attempt(0).ok_or_else(|| link::too_short(options))?;
    let url = link::longest(shortest, summary.tally.omitted as usize, attempt);
    match link::open_link(&url) {
        Ok(link::Opened::Comparison(opened)) => Ok((url, *opened)),
        _ => Err(Error::Damaged("the link does not open".into())),
    }
}

/// As much as Markdown can show, which may be more than a link has room for.
pub fn redact_comparison(whole: &Comparison, redaction: &Redaction) -> Comparison {
    let mut redacted = part(whole, whole.cases.len() + whole.groups.len() + 2000, redaction);
    redacted.tally.omitted = 0;
    redacted
}

/// Without its second frame it has only the summary, whose tally counts everything as left out.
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
        group.cases.order();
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

    /// Those that fit. One without lines stands for the rest, so that what changed still reads as changed.
    fn take_edits(&mut self, edits: &[Edit], redaction: &Redaction) -> Vec<Edit> {
        let (taken, rest) = edits.split_at(self.take(edits.len()));
        let gravest = rest.iter().min_by_key(|it| it.is_white_space);
        let bare = gravest.map(|it| Edit { lines: vec![(Sign::Gap, String::new())], ..it.clone() });
        taken.iter().chain(&bare).map(|it| edit(it, redaction)).collect()
    }
}

/// The first `items` of `whole`, redacted. By priority: versions, leading cases, groups, steps, edits, and warnings.
fn part(whole: &Comparison, items: usize, redaction: &Redaction) -> Comparison {
    let text = |text: &String| words::shorten(&redaction.apply(text), LONGEST_TEXT);
    let mut room = Room { left: items, omitted: 0 };
    let News { cause, warnings, .. } = &whole.news;
    let versions = open_versions(&whole.news);
    let first_versions = room.take(versions.len().min(10));
    let all_leading = if whole.subject == Subject::Folders { whole.leading_cases().count() } else { whole.cases.len() };
    let leading = if whole.subject == Subject::Folders { room.take(all_leading) } else { all_leading };
    let mut groups: Vec<_> = whole.telling_groups().take(room.take(whole.telling_groups().count())).cloned().collect();
    let kept = leading + room.take(whole.cases.len() - all_leading);
    let trees: Vec<Vec<StepPair>> = whole.cases.iter().map(Case::condensed).collect();
    let rows: Vec<usize> = trees.iter().map(|steps| room.take(steps.len())).collect();
    let mut cases = Vec::new();
    for ((case, mut steps), rows) in whole.cases.iter().zip(trees).zip(rows) {
        let refused = steps.split_off(rows).iter().map(|step| step.edits.len()).sum::<usize>();
        room.omitted += refused;
        if cases.len() == kept {
            room.omitted += case.result.len();
            continue;
        }
        let result = room.take_edits(&case.result, redaction);
        let steps = steps.into_iter().map(|step| StepPair {
            names: step.names.each_ref().map(|name| name.as_ref().map(text)),
            title: text(&step.title),
            old_title: step.old_title.as_ref().map(text),
            index: None,
            edits: room.take_edits(&step.edits, redaction),
            ..step
        });
        let paths = case.paths.each_ref().map(|path| path.as_ref().map(text));
        cases.push(Case { paths, status: case.status, result, steps: steps.collect() });
    }
    for group in &mut groups {
        group.cases.retain(|&case| (case as usize) < cases.len());
        group.titles = group.titles.iter().take(3).map(text).collect();
        group.old_title = group.old_title.as_ref().map(text);
        group.edit = group.edit.as_ref().map(|it| edit(it, redaction));
    }
    let warnings = warnings.iter().take(room.take(warnings.len())).map(|(line, it)| (*line, text(it))).collect();
    let versions = versions.iter().take(first_versions + room.take(versions.len().saturating_sub(10)));
    let versions = versions.map(|(name, sides)| (text(name), sides.each_ref().map(text))).collect();
    Comparison {
        subject: whole.subject,
        names: whole.names.each_ref().map(text),
        tally: Tally { omitted: room.omitted as u64, ..whole.tally.clone() },
        cases,
        groups,
        news: News { cause: cause.as_ref().map(text), versions, version_sources: Vec::new(), warnings, ..whole.news },
    }
}

/// All but those that may be part of a secret.
fn open_versions(news: &News) -> Vec<&(String, [String; 2])> {
    let is_open = |at: usize| news.version_sources.get(at).is_none_or(|text| Redaction::default().apply(text) == *text);
    news.versions.iter().enumerate().filter(|(at, _)| is_open(*at)).map(|(_, version)| version).collect()
}

fn edit(edit: &Edit, redaction: &Redaction) -> Edit {
    // The row that says that a key begins may be too far above to be here.
    static KEY_ROW: Pattern = Pattern::new(r"^[A-Za-z0-9+/]*[g-zG-Z+][A-Za-z0-9+/]*=*$");
    let redacted = |text: &str, before: &mut Before| match edit.part.as_str() {
        _ if (64..=76).contains(&text.len()) && !text.starts_with('/') && KEY_ROW.is_match(text) => {
            before.enter_key();
            REDACTED.into()
        }
        "arguments" => redaction.apply_to_argument(text, before),
        _ => redaction.apply_to_value(&edit.name, &redaction.apply_to_row(text, before)),
    };
    // A secret is known by what stands before it on its own side, so the line after a gap only vouches for the next.
    let [mut old, mut new] = <[Before; 2]>::default();
    let (mut lines, mut bytes, mut follows_gap) = (Vec::new(), 0, false);
    for (sign, text) in &edit.lines {
        if lines.len() == MOST_LINES || bytes > LONGEST_EDIT {
            lines.push((Sign::Gap, String::new()));
            break;
        }
        let shown = match sign {
            Sign::Gap => {
                [&mut old, &mut new].into_iter().for_each(Before::skip);
                String::new()
            }
            Sign::Removed => redacted(text, &mut old),
            Sign::Added => redacted(text, &mut new),
            Sign::Same => {
                let [as_old, as_new] = [&mut old, &mut new].map(|before| redacted(text, before));
                if as_old == *text { as_new } else { as_old }
            }
        };
        if !std::mem::replace(&mut follows_gap, *sign == Sign::Gap) {
            bytes += shown.len().min(LONGEST_TEXT);
            lines.push((*sign, words::shorten(&shown, LONGEST_TEXT)));
        }
    }
    let name = words::shorten(&redaction.apply(&edit.name), LONGEST_TEXT);
    Edit { part: edit.part.clone(), name, lines, ..*edit }
}
