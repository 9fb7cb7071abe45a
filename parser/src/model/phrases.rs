//! A comparison in words, the same in the page, the terminal and Markdown.

use super::comparison::{Case, Change, Comparison, Edit, Group, Sign, StepPair, Subject};
use super::{Status, words};

/// A piece of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    /// Text that whyred wrote.
    Plain(String),
    /// Text that comes from the input.
    Quoted(String),
}

const LONGEST_QUOTE: usize = 70;

impl Word {
    /// `words` as one text, with those from the input as `quote` writes them.
    pub(crate) fn joined(words: Vec<Self>, quote: fn(&str) -> String) -> String {
        let text = |word| match word {
            Self::Plain(text) => text,
            Self::Quoted(text) => quote(&text),
        };
        words.into_iter().map(text).collect()
    }
}

impl Change {
    pub const ALL: [Self; 7] =
        [Self::Added, Self::Removed, Self::Renamed, Self::Moved, Self::Changed, Self::Renumbered, Self::WhiteSpace];

    pub fn word(self) -> &'static str {
        ["added", "removed", "renamed", "moved", "changed", "renumbered", "white space only"][self as usize]
    }

    /// Gives the words for this change. A step that a later log lacks "did not run", since the job ended before it.
    fn phrase(self, subject: Subject) -> &'static str {
        match (self, subject) {
            (Self::Removed, Subject::Logs) => "did not run",
            (Self::Added, Subject::Logs) => "new",
            (Self::WhiteSpace, _) => "changed in form only",
            _ => self.word(),
        }
    }

    pub fn mark(self) -> char {
        ['+', '-', '≠', '↕', '~', '#', '·'][self as usize]
    }
}

impl Sign {
    pub(super) fn is_change(self) -> bool {
        matches!(self, Self::Added | Self::Removed)
    }

    pub fn mark(self) -> char {
        [' ', '-', '+', '…'][self as usize]
    }
}

impl Comparison {
    /// Whether two logs were compared that both failed. What matters most then is whether the cause is the same.
    pub fn are_both_red(&self) -> bool {
        let is_red = |case: &Case| case.status.iter().all(|status| status.is_some_and(Status::is_failure));
        self.subject == Subject::Logs && self.cases.iter().any(is_red)
    }

    /// Sums the comparison up, as in "3 steps added, 1 moved" or "No difference".
    pub fn summary(&self) -> String {
        let noun = if self.subject == Subject::Folders { "case" } else { "step" };
        let counted = Change::ALL.into_iter().zip(self.tally.changes).filter(|&(_, count)| count > 0);
        let phrase = |(at, (change, count)): (usize, (Change, u64))| {
            let count = if at == 0 { words::count(count, noun) } else { words::number(count) };
            format!("{count} {}", change.phrase(self.subject))
        };
        let mut parts: Vec<String> = counted.enumerate().map(phrase).collect();
        match (self.subject, self.tally.results) {
            (_, 0) | (Subject::Logs, _) => {}
            (Subject::Folders, count) => parts.push(format!("{} with another result", words::number(count))),
            _ => parts.push(if parts.is_empty() { "Only the result differs" } else { "and another result" }.into()),
        }
        if self.subject == Subject::Logs {
            parts.insert(
                0,
                format!("{} of {} new", words::number(self.news.new_lines), words::count(self.news.lines, "line")),
            );
        }
        if parts.is_empty() { "No difference".into() } else { parts.join(", ") }
    }

    /// Gives side remarks, such as "12 cases unchanged" or "3 other files skipped".
    pub fn remarks(&self) -> Vec<String> {
        let noun = if self.subject == Subject::Folders { "case" } else { "step" };
        let (tally, count) = (&self.tally, words::count);
        let remarks = [
            (tally.unchanged, format!("{} unchanged", count(tally.unchanged, noun))),
            (tally.skipped, format!("{} skipped", count(tally.skipped, "other file"))),
            (tally.omitted, format!("{} left out of the link", count(tally.omitted, "item"))),
        ];
        remarks.into_iter().filter(|remark| remark.0 > 0).map(|remark| remark.1).collect()
    }

    /// Says in a sentence what a link had no room for. It is empty if the link holds everything.
    pub fn omissions(&self) -> String {
        match self.tally.omitted {
            0 => String::new(),
            count => format!("The link has no room for {}.", words::count(count, "more item")),
        }
    }

    /// Lists every string in the comparison.
    pub fn texts(&self) -> Vec<String> {
        let edit = |edit: &Edit| {
            let lines = edit.lines.iter().map(|(sign, line)| format!("\n    {} {line}", sign.mark()));
            format!("  {} {}{}", edit.part, edit.name, lines.collect::<String>())
        };
        let mut texts = vec![self.summary(), self.names.join(" → ")];
        texts.extend(self.news.cause.clone());
        texts.extend(self.news.versions.iter().map(|(name, sides)| format!("{name} {}", sides.join(" to "))));
        texts.extend(self.news.warnings.iter().map(|warning| warning.1.clone()));
        for group in &self.groups {
            texts.push(group.old_title.iter().chain(&group.titles).cloned().collect::<Vec<_>>().join(", "));
            texts.extend(group.edit.iter().map(edit));
        }
        let both = |names: &[Option<String>; 2]| {
            let mut names: Vec<String> = names.iter().flatten().cloned().collect();
            names.dedup();
            Some(names.join(" → ")).filter(|names| !names.is_empty())
        };
        for case in &self.cases {
            texts.extend(both(&case.paths).into_iter().chain(case.result.iter().map(edit)));
            case.steps
                .iter()
                .for_each(|step| texts.extend(both(&step.names).into_iter().chain(step.edits.iter().map(edit))));
        }
        texts
    }

    /// The groups that say more than the tree of a single case does.
    pub fn telling_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| match self.subject {
            Subject::Folders => true,
            Subject::Logs => false,
            Subject::Recipes => group.title_count > 2 && group.edit.is_some(),
        })
    }

    /// Gives the cases of two folders that were added, removed or renamed, or have another result.
    pub fn leading_cases(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| self.subject == Subject::Folders && case.leads())
    }
}

impl Case {
    pub(crate) fn leads(&self) -> bool {
        self.paths[0] != self.paths[1] || self.has_new_result()
    }

    /// Gives the two statuses, as in "passed → failed", or just one if there is no other.
    pub fn outcome(&self) -> String {
        let mut statuses: Vec<&str> = self.status.iter().flatten().map(|status| status.word()).collect();
        statuses.dedup();
        statuses.join(" → ")
    }

    /// Says what happened to the case, as in "renamed from `a.json`, passed → failed".
    pub fn sentence(&self) -> Vec<Word> {
        let mut said = match &self.paths {
            [Some(before), Some(after)] if before != after => {
                vec![plain("renamed from "), Word::Quoted(before.clone())]
            }
            _ if self.has_new_result() => Vec::new(),
            _ => self.change().map(|change| plain(change.word())).into_iter().collect(),
        };
        if self.has_new_result() {
            let result = if self.status[0] == self.status[1] { "another result".into() } else { self.outcome() };
            said.push(plain(&format!("{}{result}", if said.is_empty() { "" } else { ", " })));
        }
        said
    }
}

impl StepPair {
    /// Says what happened to the step, as in "renamed from `build`, moved, 3× slower".
    pub fn sentence(&self, subject: Subject) -> Vec<Word> {
        let change = self.change();
        let mut parts = match (change, &self.old_title) {
            (Some(change @ (Change::Renamed | Change::Renumbered)), Some(old)) => {
                vec![vec![plain(change.word()), plain(" from "), quoted(old)]]
            }
            _ => change.map(|change| vec![plain(change.phrase(subject))]).into_iter().collect(),
        };
        parts.extend((self.moved && change != Some(Change::Moved)).then(|| vec![plain("moved")]));
        let old_place = self.edits.iter().find(|edit| edit.part == Edit::PLACE).and_then(|edit| edit.lines.first());
        if let Some((moved, (Sign::Removed, place))) = parts.last_mut().zip(old_place) {
            moved.extend([plain(" from "), quoted(place)]);
        }
        parts.extend(self.slowdown().map(|times| vec![plain(&format!("{}× slower", words::number(times)))]));
        parts.join(&plain(", "))
    }
}

impl Edit {
    /// Names the part that was edited, as in "variable `PATH`".
    pub fn subject(&self) -> Vec<Word> {
        match self.name.is_empty() {
            true => vec![quoted_unless_ours(&self.part)],
            false => vec![quoted_unless_ours(&self.part), plain(" "), quoted(&self.name)],
        }
    }

    /// Gives on one line a part that only one side has, as in `variable CC: clang`.
    pub fn in_one_line(&self) -> String {
        let text = self
            .lines
            .iter()
            .map(|(sign, line)| if *sign == Sign::Gap { "…" } else { line.trim() })
            .collect::<Vec<_>>()
            .join(" ");
        if self.part == "arguments" {
            format!("$ {text}")
        } else {
            format!("{}: {text}", [&*self.part, &self.name].join(" ").trim())
        }
    }

    /// Gives the words that go before the step's name, as in "`--flag` added to ".
    fn lead(&self) -> Vec<Word> {
        let changed = self.shortened(LONGEST_QUOTE - 20).changed_lines();
        let signed = |sign: Sign| changed.iter().filter(|line| line.0 == sign).map(|line| line.1.as_str()).collect();
        let (removed, added): (Vec<&str>, Vec<&str>) = (signed(Sign::Removed), signed(Sign::Added));
        let quote = |lines: &[&str]| quoted(&lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" "));
        let is_short = removed.len().max(added.len()) <= 4;
        let within = if self.part == "arguments" { Vec::new() } else { [self.subject(), vec![plain(" of ")]].concat() };
        let (what, verb) = match (self.present, removed.is_empty(), added.is_empty()) {
            ([false, _], ..) => return [self.subject(), vec![plain(" added to ")]].concat(),
            ([_, false], ..) => return [self.subject(), vec![plain(" removed from ")]].concat(),
            _ if !is_short => return [self.subject(), vec![plain(" changed in ")]].concat(),
            (_, true, _) => (vec![quote(&added)], " added to "),
            (_, _, true) => (vec![quote(&removed)], " removed from "),
            _ => (vec![quote(&removed), plain(" became "), quote(&added)], " in "),
        };
        [what, vec![plain(verb)], within].concat()
    }
}

impl Group {
    /// Describes the change, as in "`--flag` added to `compile` in 212 cases".
    pub fn sentence(&self, subject: Subject) -> Vec<Word> {
        let steps = match self.title_count {
            ..=2 => self.titles.iter().map(|title| vec![quoted(title)]).collect::<Vec<_>>().join(&plain(" and ")),
            count => vec![plain(&words::count(count, "step"))],
        };
        let mut said = match (&self.edit, &self.old_title) {
            _ if self.change == Change::WhiteSpace => {
                [vec![plain("Only the form of JSON differs in ")], steps].concat()
            }
            (Some(Edit { part, lines, .. }), _) if part == "status" => {
                let statuses = lines.iter().map(|line| vec![quoted(&line.1)]).collect::<Vec<_>>().join(&plain(" to "));
                [steps, vec![plain(" went from ")], statuses].concat()
            }
            (Some(edit), _) => [edit.lead(), steps].concat(),
            (None, Some(old)) => [vec![quoted(old), plain(" renamed to ")], steps].concat(),
            (None, None) => [steps, vec![plain(" "), plain(self.change.word())]].concat(),
        };
        if subject == Subject::Folders {
            said.push(plain(&format!(" in {}", words::count(self.case_count, "case"))));
        }
        said
    }
}

fn plain(text: &str) -> Word {
    Word::Plain(text.into())
}

fn quoted(text: &str) -> Word {
    Word::Quoted(words::shorten(text, LONGEST_QUOTE))
}

/// Quotes `part` unless it is a plain lower-case word, since a forged link can put any text there.
fn quoted_unless_ours(part: &str) -> Word {
    if part.bytes().all(|byte| byte.is_ascii_lowercase()) { plain(part) } else { quoted(part) }
}
