//! Gathers the same change from wherever it was made, so that the rare ones stand out.

use foldhash::HashMap;

use crate::align::key;
use crate::model::{Case, Change, Edit, Group, StepPair, unnumbered};

const MOST_TITLES: usize = 20;

pub(super) fn of(cases: &[Case]) -> Vec<Group> {
    // First there is one group for each pair of a change and a title. It is stored with a hash of the change alone.
    let (mut by_title, mut index) = (Vec::<(u64, Group)>::new(), HashMap::default());
    for (number, case) in (0..).zip(cases) {
        // The steps of a case that was added or removed as a whole do not count as changed steps.
        for step in case.steps.iter().filter(|_| !case.status.contains(&None)) {
            let title = unnumbered(&step.title);
            for (change, edit) in changes(step) {
                let old_title = step.old_title.as_deref().map(unnumbered).filter(|_| change == Change::Renamed);
                let what = key((change, edit.map(signature), old_title));
                let at = *index.entry((what, title)).or_insert(by_title.len());
                if at == by_title.len() {
                    let (edit, old_title, titles) = (edit.cloned(), old_title.map(String::from), vec![title.into()]);
                    let group = Group { change, edit, old_title, titles, title_count: 1, cases: vec![], case_count: 0 };
                    by_title.push((what, group));
                }
                let cases = &mut by_title[at].1.cases;
                cases.extend(Some(number).filter(|number| cases.last() != Some(number)));
            }
        }
    }
    let (mut groups, mut index) = (Vec::<Group>::new(), HashMap::default());
    for (what, group) in by_title {
        let is_trivial = matches!(group.change, Change::WhiteSpace | Change::Renumbered);
        let at = *index.entry(key((what, (!is_trivial).then_some(&group.cases)))).or_insert(groups.len());
        match groups.get_mut(at) {
            Some(known) => {
                known.title_count += 1;
                known.titles.extend(group.titles.into_iter().filter(|_| known.title_count <= MOST_TITLES as u64));
                known.cases.extend(group.cases.into_iter().filter(|_| is_trivial));
            }
            None => groups.push(group),
        }
    }
    for group in &mut groups {
        group.cases.sort();
        group.cases.dedup();
        group.case_count = group.cases.len() as u64;
    }
    // Changes that mean nothing go last, however rare.
    groups.sort_by_key(|group| (group.change.max(Change::Changed), group.case_count));
    groups
}

fn changes(step: &StepPair) -> Vec<(Change, Option<&Edit>)> {
    let Some(gravest) = step.change() else { return Vec::new() };
    if matches!(gravest, Change::Added | Change::Removed) {
        return vec![(gravest, None)];
    }
    let renaming =
        step.old_title.as_ref().map(|_| if gravest == Change::Renamed { gravest } else { Change::Renumbered });
    let edits = step.edits.iter().filter(|edit| edit.part != Edit::PLACE);
    let edits =
        edits.map(|edit| if edit.is_white_space { (Change::WhiteSpace, None) } else { (Change::Changed, Some(edit)) });
    renaming.into_iter().chain(step.moved.then_some(Change::Moved)).map(|change| (change, None)).chain(edits).collect()
}

/// Hashes the lines that an edit adds and removes, and ignores the context around them.
fn signature(edit: &Edit) -> u64 {
    let mut lines = edit.changed_lines();
    lines.sort();
    key((&edit.part, &edit.name, edit.present, lines))
}
