//! Gathers evidence as the rows stream by, in bounded memory.

use foldhash::{HashMap, HashMapExt};

use super::blocks::{Block, Fit};
use super::evidence::{self, Evidence};
use super::recent::{Recent, excerpt_row};
use super::rules::{FLAGGED, LAST_WORDS, Match, RED, Rule, RuleBook, Strength, TAIL};
use crate::formats::{Line, Role, Tree};
use crate::model::{Build, ExcerptRow, Place, Status};
use crate::text::{Pattern, RowKind, RowSet};

/// When this much is held, the less promising half goes.
const MOST_EVIDENCE: usize = 3000;
/// A step keeps this many of the first and of the last pieces of each strength.
const KEPT_AT_EACH_END: usize = 24;
const TAIL_ROWS: usize = 3;
/// One row clears evidence no further back than this, so that it costs little.
const MOST_CLEARED: usize = 200;

#[derive(Default)]
pub(crate) struct Collector {
    book: RuleBook,
    evidence: Vec<Evidence>,
    /// By key and step: a repeat in another step may weigh differently.
    index: HashMap<(u64, Option<usize>), usize>,
    open: Option<Open>,
    /// Output since the last failure or the host's last step, but for what only sums up.
    recent: Recent,
    fallback: Option<Fallback>,
}

/// All there is to show for a command that fails with no recent output.
enum Fallback {
    /// The command, as it was echoed.
    Command(ExcerptRow),
    /// Its first summary that says more than an exit code.
    Summary(ExcerptRow),
}

/// The block being read.
struct Open {
    block: Block,
    /// None for a repeat or a silenced block, whose rows are passed over.
    evidence: Option<usize>,
    doubtful: Vec<ExcerptRow>,
}

impl Open {
    /// Whether a row of `rule` ends this block, where it might also be part of the block's message.
    fn yields_to(&self, rule: &Rule) -> bool {
        rule.strength == Strength::Summary
            || rule.strength >= self.block.rule.strength.clamp(Strength::Likely, Strength::Strong)
    }
}

impl Collector {
    pub fn new(book: RuleBook) -> Self {
        Self { book, ..Self::default() }
    }

    /// Takes a row. `cued` are the rules whose literals it holds; at a `boundary` the host has left a step.
    pub fn row(
        &mut self,
        line: &Line,
        place: Place,
        boundary: bool,
        cued: impl Iterator<Item = usize> + Clone,
        tree: &Tree,
    ) {
        if boundary || line.role == Role::Exit {
            self.end_of_output();
            self.make_room(tree);
        }
        if matches!(line.role, Role::Mark | Role::Echo) {
            self.open = None;
            if line.role == Role::Echo && (!self.falls_back_on_command() || line.text.starts_with(['+', '$'])) {
                self.fallback = Some(Fallback::Command(excerpt_row(place, line.text)));
            }
            return;
        }
        if line.kind == RowKind::Piece && cued.clone().next().is_none() {
            return;
        }
        let fit = self.open.as_mut().map_or(Fit::Outside, |open| open.block.fit(line.text));
        // Within a block only what is stronger counts.
        let least = match &self.open {
            Some(open) if fit != Fit::Outside && fit != Fit::Maybe && open.block.rule.strength >= Strength::Strong => {
                Strength::Root
            }
            Some(_) if fit != Fit::Outside && fit != Fit::Maybe => Strength::Strong,
            _ => Strength::Noise,
        };
        let found =
            self.book.first_match(cued, line.text, least).map(|Match { rule, name }| (rule, name.map(String::from)));
        let found = match found {
            Some((rule, _)) if line.flagged && rule.strength == Strength::Weak => Some((&FLAGGED, None)),
            None if line.flagged && least == Strength::Noise && !line.text.trim().is_empty() => Some((&FLAGGED, None)),
            None if least == Strength::Noise && line.is_red && line.text.contains(char::is_alphabetic) => {
                Some((&RED, None))
            }
            found => found,
        };
        let strength = found.as_ref().map(|(rule, _)| rule.strength);
        found.iter().flat_map(|(rule, _)| rule.clears).for_each(|cleared| self.clear(cleared));
        if self.falls_back_on_command() && found.as_ref().is_some_and(|(rule, _)| rule.sums_up_in_words()) {
            self.fallback = Some(Fallback::Summary(excerpt_row(place, line.text)));
        }
        let stronger = |open: &Open| strength > Some(open.block.rule.strength.max(Strength::Weak));
        match (found, fit) {
            (Some((rule, name)), Fit::Inside | Fit::Best) if rule.strength >= Strength::Root => {
                self.explain_block(rule, name, line, place)
            }
            (Some((rule, name)), Fit::Inside | Fit::Best) if self.open.as_ref().is_some_and(stronger) => {
                self.start(rule, name, line, place, tree)
            }
            (_, fit @ (Fit::Inside | Fit::Best)) => self.extend(line, place, fit == Fit::Best),
            (Some((rule, name)), Fit::Maybe) if self.open.as_ref().is_some_and(|open| open.yields_to(rule)) => {
                self.start(rule, name, line, place, tree)
            }
            (Some((rule, name)), Fit::Outside) if rule.strength != Strength::Noise => {
                self.start(rule, name, line, place, tree)
            }
            (_, Fit::Maybe) => self.open.iter_mut().for_each(|open| open.doubtful.push(excerpt_row(place, line.text))),
            (_, Fit::Outside) => self.open = None,
        }
        if strength != Some(Strength::Summary) && line.role != Role::Exit && !line.text.trim_ascii().is_empty() {
            self.recent.push(place, line.text);
        }
    }

    /// The row that was just taken is in a passing run too.
    pub fn excuse(&mut self, place: Place) {
        self.recent.excuse(place);
    }

    /// What came last may be all there is to show for a failure.
    pub fn end_of_output(&mut self) {
        self.open = None;
        let fallback = self.fallback.take().map(|(Fallback::Command(row) | Fallback::Summary(row))| row);
        let fallback = fallback.map(|row| Evidence::new(&TAIL, row.clone(), vec![row]));
        self.evidence.extend(self.last_output(&TAIL).or(fallback));
        self.recent.clear();
    }

    fn falls_back_on_command(&self) -> bool {
        matches!(self.fallback, Some(Fallback::Command(_)))
    }

    fn last_output(&self, rule: &'static Rule) -> Option<Evidence> {
        static TELLING: Pattern =
            Pattern::new(r"(?i)cannot|can't|could ?n.t|unable|not |no such|invalid|missing|denied|undefined");
        static CLOSING: Pattern = Pattern::new(
            r"^\$ |[dD]eprecat|^(\[\w+\])? *((Total |Elapsed )?[tT]ime\b|Randomized with seed|(Done|Finished|Completed) (in|at)\b|\d+ actionable task|real\s|user\s|sys\s|$)",
        );
        let meaningful = |row: &&ExcerptRow| {
            row.text.contains(char::is_alphanumeric) && !CLOSING.is_match(&row.text) && !self.book.silences(&row.text)
        };
        let mut rows: Vec<&ExcerptRow> = Vec::new();
        let has_news = self.recent.unexcused().any(|row| meaningful(&row));
        let telling: Vec<&ExcerptRow> =
            if has_news { self.recent.unexcused().collect() } else { self.recent.iter().collect() };
        for row in telling.into_iter().filter(meaningful).take(TAIL_ROWS) {
            if rows.last().is_some_and(|next| next.place.row > row.place.row + 2) {
                break;
            }
            rows.push(row);
        }
        let latest = rows.first()?.place.row;
        // The very last row of several tends to say only that the program gives up.
        let anchor = rows.iter().copied().find(|row| TELLING.is_match(&row.text)).unwrap_or(rows[rows.len() / 2]);
        Some(Evidence { latest, ..Evidence::new(rule, anchor.clone(), rows.into_iter().rev().cloned().collect()) })
    }

    /// Ranks the evidence, and gives `build` its findings. `new_rows` are those that a passing run does not have.
    pub fn finish(mut self, build: &mut Build, has_host: bool, new_rows: Option<&RowSet>) {
        for (evidence, new) in self.evidence.iter_mut().zip(new_rows.into_iter().cycle()) {
            evidence.is_new = Some(new.contains(evidence.row()) || new.contains(evidence.matched.place.row));
        }
        super::findings::explain(build, self.evidence, has_host);
    }

    fn start(&mut self, rule: &'static Rule, name: Option<String>, line: &Line, place: Place, tree: &Tree) {
        self.open = None;
        self.make_room(tree);
        let follows_output = self.recent.iter().next().is_some_and(|last| last.place.row + 1 == place.row);
        if rule.strength == Strength::Summary && rule.kind.name == "command-failed" && follows_output {
            self.evidence.extend(self.last_output(&LAST_WORDS));
        }
        let mut open = Open { block: Block::new(rule, line.text), evidence: None, doubtful: Vec::new() };
        // A traceback's first row is always the same.
        let distinct = if rule.shape == super::blocks::Shape::Traceback { place.row } else { 0 };
        let key = evidence::key(rule, line.text) ^ distinct;
        let known = self.index.get(&(key, tree.owner())).copied();
        let known = known.filter(|&known| self.evidence[known].aside == (line.role == Role::Aside));
        // Of an error that a command can survive, the last time is the one that it did not.
        if let Some(known) = known.filter(|_| rule.strength != Strength::Likely) {
            self.evidence[known].repeat(place.row);
        } else if !self.book.silences(line.text) {
            let above = self.recent.iter().zip((0..place.row).rev());
            let above = above.take_while(|(row, at)| {
                row.place.row == *at && rule.before.as_ref().is_some_and(|before| before.is_match(&row.text))
            });
            let matched = excerpt_row(place, line.text);
            let mut excerpt: Vec<ExcerptRow> =
                [&matched].into_iter().chain(above.map(|(row, _)| row)).cloned().collect();
            excerpt.reverse();
            // What looked like a report of its own was only the head of this one.
            let is_head = |last: &&mut Evidence| last.span().0.row >= excerpt[0].place.row && last.count == 1;
            self.evidence.last_mut().filter(is_head).into_iter().for_each(|head| head.aside = true);
            let detail = excerpt
                .iter()
                .find(|row| row.place != place && rule.detail.as_ref().is_some_and(|detail| detail.is_match(&row.text)))
                .cloned();
            let evidence = Evidence {
                name,
                detail,
                is_red: line.is_red,
                flagged: line.flagged,
                aside: line.role == Role::Aside,
                ..Evidence::new(rule, matched, excerpt)
            };
            open.evidence = known.or(Some(self.evidence.len()));
            match known {
                Some(known) => self.evidence[known].recur(evidence),
                None => {
                    self.index.insert((key, tree.owner()), self.evidence.len());
                    self.evidence.push(evidence);
                }
            }
        }
        self.open = Some(open);
    }

    fn extend(&mut self, line: &Line, place: Place, is_best: bool) {
        let Some(Open { block, evidence, doubtful }) = &mut self.open else { return };
        let Some(evidence) = evidence.map(|at| &mut self.evidence[at]) else { return doubtful.clear() };
        let (rule, row) = (block.rule, excerpt_row(place, line.text));
        let tells = |row: &&ExcerptRow| rule.detail.as_ref().is_some_and(|detail| detail.is_match(&row.text));
        if evidence.rule.strength < Strength::Root {
            if is_best {
                evidence.key = evidence::key(rule, &row.text);
                evidence.detail = Some(row.clone());
            } else if evidence.detail.is_none() {
                evidence.detail = doubtful.iter().chain([&row]).find(tells).cloned();
            }
        }
        evidence.flagged |= line.flagged;
        doubtful.drain(..).chain([row]).for_each(|row| evidence.extend(row));
    }

    /// The command has survived the blocks of the rule `id`, so they were its tests' own logging.
    fn clear(&mut self, id: &str) {
        let own = self.evidence.iter_mut().rev().take(MOST_CLEARED).take_while(|it| it.rule.strength != Strength::Tail);
        own.filter(|evidence| evidence.rule.id == id).for_each(|evidence| evidence.aside = true);
    }

    /// A full disk within a traceback is what the traceback is about.
    fn explain_block(&mut self, rule: &'static Rule, name: Option<String>, line: &Line, place: Place) {
        let key = evidence::key(rule, line.text);
        let open = self.open.as_ref().and_then(|open| open.evidence);
        let earlier = || {
            self.evidence
                .iter()
                .rev()
                .take(50)
                .position(|evidence| evidence.key == key)
                .map(|back| self.evidence.len() - 1 - back)
        };
        match open.or_else(earlier).map(|at| &mut self.evidence[at]) {
            Some(evidence) if evidence.key == key => evidence.repeat(place.row),
            Some(evidence) if !self.book.silences(line.text) => {
                (evidence.rule, evidence.name, evidence.key, evidence.count) = (rule, name, key, 1);
                (evidence.matched, evidence.detail) = (excerpt_row(place, line.text), None);
            }
            _ => {}
        }
        self.extend(line, place, false);
    }

    /// Keeps, in this order: what is in steps that have not passed; the ends of each step; the stronger; the later.
    fn make_room(&mut self, tree: &Tree) {
        if self.evidence.len() < MOST_EVIDENCE {
            return;
        }
        let group = |evidence: &Evidence| (tree.build.step_at(evidence.row()), evidence.rule.strength as u8);
        let groups: Vec<_> = self.evidence.iter().map(group).collect();
        let mut sizes = HashMap::<_, (usize, usize)>::with_capacity(groups.len());
        groups.iter().for_each(|&group| sizes.entry(group).or_default().0 += 1);
        let promise = |(evidence, &(step, strength)): (&Evidence, _)| {
            let (size, seen) = sizes.entry((step, strength)).or_default();
            *seen += 1;
            let at_an_end = *seen <= KEPT_AT_EACH_END || *size - *seen < KEPT_AT_EACH_END;
            let failed = tree.lineage(step).any(|step| tree.steps()[step].status.is_failure());
            let passed = !failed && step.is_some_and(|step| tree.steps()[step].status == Status::Success);
            (at_an_end, !passed || evidence.rule.strength >= Strength::Root, strength, evidence.row())
        };
        let promises: Vec<_> = self.evidence.iter().zip(&groups).map(promise).collect();
        let mut sorted = promises.clone();
        let bar = *sorted.select_nth_unstable(promises.len() / 2).1;
        // The start and the newest rows stay regardless: first errors are there, and steps whose verdict is not in.
        let recent = promises.len() - MOST_EVIDENCE / 10;
        let mut kept = promises
            .iter()
            .enumerate()
            .map(|(at, promise)| *promise >= bar || at < KEPT_AT_EACH_END || at >= recent && promise.0);
        let steps = groups.iter().zip(kept.clone()).filter(|(_, kept)| *kept).map(|(group, _)| group.0);
        self.evidence.retain(|_| kept.next().unwrap_or(true));
        self.index.clear();
        for (at, (evidence, step)) in self.evidence.iter().zip(steps).enumerate() {
            if evidence.rule.strength != Strength::Tail {
                self.index.insert((evidence.key, step), at);
            }
        }
    }
}
