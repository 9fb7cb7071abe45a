//! A comparison as a permalink. Its first frame is the summary; its second all that fits.

use super::frames::Frames;
use super::link::{self, KIND_COMPARISON};
use super::{LinkError, REDACTED, Redaction, ShareOptions};
use crate::Error;
use crate::model::{Case, Comparison, Edit, News, Sign, StepPair, Subject, words};
use crate::text::Pattern;

/// An edit in a link has no more lines than this, and a text no more bytes.
const MOST_LINES: usize = 24;
const LONGEST_TEXT: usize = 200;

/// The longest link that `options` allow, and what opening it gives.
pub fn link_comparison(comparison: &Comparison, options: &ShareOptions) -> Result<(String, Comparison), Error> {
    let redaction = &options.redaction;
    let head = postcard::to_allocvec(&part(comparison, 0, redaction)).unwrap_or_default();
    let attempt = |count| {
        let body = postcard::to_allocvec(&part(comparison, count, redaction)).ok()?;
        link::url(KIND_COMPARISON, [head.clone(), body], options)
    };
    let shortest = attempt(0).ok_or_else(|| link::too_short(options))?;
    let url = link::longest(shortest, part(comparison, 0, redaction).tally.omitted as usize, attempt);
    match link::open_link(&url) {
        Ok(link::Opened::Comparison(opened)) => Ok((url, *opened)),
        _ => Err(Error::Damaged("the link does not open".into())),
    }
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
    let count = comparison.cases.len();
    comparison.groups.iter_mut().for_each(|group| group.cases.retain(|&case| (case as usize) < count));
    for step in comparison.cases.iter_mut().flat_map(|case| &mut case.steps) {
        step.depth = step.depth.min(crate::limits::DEPTH as u32);
    }
    Ok(comparison)
}

/// The first `room` items of `whole`, redacted. By priority: versions, leading cases, groups, steps, and warnings.
fn part(whole: &Comparison, room: usize, redaction: &Redaction) -> Comparison {
    let text = |text: &String| words::shorten(&redaction.apply(text), LONGEST_TEXT);
    let (mut room, mut omitted) = (room, 0);
    let mut take = |count: usize| {
        let taken = count.min(room);
        (room, omitted) = (room - taken, omitted + count - taken);
        taken
    };
    let News { cause, versions, warnings, .. } = &whole.news;
    let first_versions = take(versions.len().min(10));
    let leading = if whole.subject == Subject::Folders { take(whole.leading_cases().count()) } else { 1 };
    let mut groups: Vec<_> = whole.telling_groups().take(take(whole.telling_groups().count())).cloned().collect();
    let others = take(whole.cases.len().saturating_sub(whole.leading_cases().count().max(leading)));
    let mut cases = Vec::new();
    for (at, case) in whole.cases.iter().enumerate() {
        let mut steps = case.condensed();
        steps.truncate(take(steps.len()));
        if at < leading + others {
            let steps = steps.into_iter().map(|step| StepPair {
                names: step.names.each_ref().map(|name| name.as_ref().map(text)),
                title: text(&step.title),
                old_title: step.old_title.as_ref().map(text),
                index: None,
                edits: step.edits.iter().map(|it| edit(it, redaction)).collect(),
                ..step
            });
            let paths = case.paths.each_ref().map(|path| path.as_ref().map(text));
            let result = case.result.iter().map(|it| edit(it, redaction)).collect();
            cases.push(Case { paths, status: case.status, result, steps: steps.collect() });
        }
    }
    for group in &mut groups {
        group.cases.retain(|&case| (case as usize) < cases.len());
        group.titles = group.titles.iter().take(3).map(text).collect();
        group.old_title = group.old_title.as_ref().map(text);
        group.edit = group.edit.as_ref().map(|it| edit(it, redaction));
    }
    let warnings = warnings.iter().take(take(warnings.len())).map(|(line, warning)| (*line, text(warning))).collect();
    let versions = versions.iter().take(first_versions + take(versions.len().saturating_sub(10)));
    let versions = versions.map(|(name, sides)| (text(name), sides.each_ref().map(text))).collect();
    Comparison {
        subject: whole.subject,
        names: whole.names.each_ref().map(text),
        tally: crate::model::Tally { omitted: omitted as u64, ..whole.tally.clone() },
        cases,
        groups,
        news: News { cause: cause.as_ref().map(text), versions, warnings, ..whole.news },
    }
}

fn edit(edit: &Edit, redaction: &Redaction) -> Edit {
    let mut lines: Vec<(Sign, String)> = edit.lines.iter().take(MOST_LINES).cloned().collect();
    // A secret is known by what stands before it on its own side: a flag, or the first row of a key.
    for other_side in [Sign::Added, Sign::Removed] {
        let mut own: Vec<&mut String> =
            lines.iter_mut().filter(|line| line.0 != other_side).map(|line| &mut line.1).collect();
        let texts: Vec<String> =
            edit.lines.iter().filter(|line| line.0 != other_side).map(|line| line.1.clone()).take(MOST_LINES).collect();
        let mut key_rows_left = 0;
        let redacted = match edit.part.as_str() {
            "arguments" => redaction.apply_to_command(&texts),
            _ => {
                let one = |text: &String| {
                    redaction.apply_to_value(&edit.name, &redaction.apply_to_row(text, &mut key_rows_left))
                };
                texts.iter().map(one).collect()
            }
        };
        for ((line, before), after) in own.iter_mut().zip(&texts).zip(redacted) {
            if after != *before && !before.is_empty() {
                **line = after;
            }
        }
    }
    // The row that says that a key begins may be too far above to be here.
    static KEY_ROW: Pattern = Pattern::new(r"^[A-Za-z0-9+/]*[g-zG-Z+][A-Za-z0-9+/]*=*$");
    for (_, line) in &mut lines {
        let is_key = (64..=76).contains(&line.len()) && !line.starts_with('/') && KEY_ROW.is_match(line);
        *line = if is_key { REDACTED.into() } else { words::shorten(line, LONGEST_TEXT) };
    }
    lines.extend((edit.lines.len() > MOST_LINES).then(|| (Sign::Gap, String::new())));
    Edit { part: edit.part.clone(), name: redaction.apply(&edit.name), lines, ..*edit }
}
