//! Compares two folders of expectations, a pair of files at a time.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{AFTER, BEFORE, case, facts, groups};
use crate::align::{key, likeness};
use crate::error::Error;
use crate::input::{Folder, Input};
use crate::model::{Build, Case, Comparison, Subject};

/// A removed case and an added one count as a rename if they have this fraction of their steps' lines in common.
const ALIKE: f32 = 0.8;
const SKETCH_KEYS: usize = 200;
/// Past this many steps in all, runs of unchanged ones are left out of each further case.
const MOST_STEPS: usize = 50_000;
/// To find renames, a removed case is looked up by its file name and by its `RAREST_KEYS` rarest lines. It is compared
/// with at most `CANDIDATES` added cases for each of those.
const CANDIDATES: usize = 20;
const RAREST_KEYS: usize = 8;

/// Reads an expectation, or gives `None` for a file that is something else.
type Reader = fn(Input) -> Result<Option<Build>, Error>;

pub(crate) struct FolderComparer {
    read_expectation: Reader,
    comparison: Comparison,
    /// The paths that have yet to be compared, each with its file on either side. They are in reverse order, for `pop`.
    waiting: Vec<(String, [Option<Input>; 2])>,
    depths: [usize; 2],
    /// Whether two folders without any expectation count as equal, rather than as an error.
    allows_none: bool,
    total: usize,
    steps: usize,
    /// The cases that only one side has.
    single: [Vec<Single>; 2],
}

struct Single {
    path: String,
    input: Input,
    status: crate::model::Status,
    sketch: Vec<u64>,
}

impl FolderComparer {
    pub fn new(names: [String; 2], folders: [Folder; 2], read_expectation: Reader) -> Self {
        let mut comparison = Comparison { subject: Subject::Folders, names, ..Comparison::default() };
        comparison.tally.skipped = folders[BEFORE].skipped + folders[AFTER].skipped;
        let depths = root_depths(&folders);
        let mut by_path = BTreeMap::<String, [Option<Input>; 2]>::new();
        for (side, folder) in folders.into_iter().enumerate() {
            for input in folder.inputs {
                let path = relative(&input.name, depths[side]).into();
                by_path.entry(path).or_default()[side] = Some(input);
            }
        }
        let waiting: Vec<_> = by_path.into_iter().rev().collect();
        Self {
            read_expectation,
            comparison,
            total: waiting.len(),
            waiting,
            depths,
            allows_none: false,
            steps: 0,
            single: Default::default(),
        }
    }

    /// This allows folders without expectations, as when they hold only the files that a change touched.
    pub fn allowing_none(self, allows_none: bool) -> Self {
        Self { allows_none, ..self }
    }

    /// Gives how many paths have been compared, and how many there are in all.
    pub fn progress(&self) -> (u64, u64) {
        ((self.total - self.waiting.len()) as u64, self.total as u64)
    }

    /// Compares the files of the next path. Returns false if none is left. An error comes with the name of its file.
    pub fn step(&mut self) -> Result<bool, (String, Error)> {
        let Some((path, inputs)) = self.waiting.pop() else { return Ok(false) };
        let mut builds = [None, None];
        for (side, input) in inputs.iter().enumerate() {
            let Some(input) = input else { continue };
            builds[side] = self.read(input, side)?;
            self.comparison.tally.skipped += u64::from(builds[side].is_none());
        }
        if let [Some(before), Some(after)] = &builds {
            self.add([path.clone(), path], before, after);
            return Ok(true);
        }
        for (side, (build, input)) in builds.into_iter().zip(inputs).enumerate() {
            let Some((build, input)) = build.zip(input) else { continue };
            let (status, sketch) = (build.verdict.status, sketch(&build));
            self.single[side].push(Single { path: path.clone(), input, status, sketch });
        }
        Ok(true)
    }

    pub fn finish(mut self) -> Result<Comparison, (String, Error)> {
        let mut single = std::mem::take(&mut self.single).map(|side| side.into_iter().map(Some).collect::<Vec<_>>());
        for (before, after) in renames(&single) {
            if single[BEFORE][before].is_some()
                && let Some(new) = single[AFTER][after].take()
                && let Some(old) = single[BEFORE][before].take()
                && let (Some(a), Some(b)) = (self.read(&old.input, BEFORE)?, self.read(&new.input, AFTER)?)
            {
                self.add([old.path, new.path], &a, &b);
            }
        }
        for (side, single) in single.into_iter().enumerate() {
            for single in single.into_iter().flatten() {
                self.add_single(single, side)?;
            }
        }
        let Comparison { cases, tally, names, .. } = &mut self.comparison;
        if cases.is_empty() && tally.unchanged == 0 && !self.allows_none {
            return Err((
                names.join(" and "),
                Error::Unlike("neither holds a recipe expectation; for folders of logs, use a triage".into()),
            ));
        }
        cases.sort_by(|a, b| a.path().cmp(b.path()));
        cases.sort_by_key(|case| {
            (
                !case.leads(),
                case.paths[BEFORE] == case.paths[AFTER],
                case.paths[BEFORE].is_some(),
                case.paths[AFTER].is_some(),
            )
        });
        cases.iter().for_each(|case| tally.count(case.change()));
        tally.results = cases.iter().filter(|case| case.has_new_result()).count() as u64;
        Ok(Comparison { groups: groups::of(&self.comparison.cases), ..self.comparison })
    }

    /// Adds a case that only `side` has, with its steps while there is room for them.
    fn add_single(&mut self, Single { path, input, status, .. }: Single, side: usize) -> Result<(), (String, Error)> {
        let mut single = Case::default();
        (single.paths[side], single.status[side]) = (Some(path), Some(status));
        if self.steps < MOST_STEPS {
            let mut builds = [Build::default(), Build::default()];
            builds[side] = self.read(&input, side)?.unwrap_or_default();
            single.steps = case(&builds[BEFORE], &builds[AFTER]).steps;
            self.steps += single.steps.len();
        }
        self.comparison.cases.push(single);
        Ok(())
    }

    fn read(&self, input: &Input, side: usize) -> Result<Option<Build>, (String, Error)> {
        let named =
            |error| (format!("{} in {}", relative(&input.name, self.depths[side]), self.comparison.names[side]), error);
        let build = (self.read_expectation)(input.clone()).map_err(named)?;
        build.as_ref().and_then(super::damage).map_or(Ok(build), |why| Err(named(Error::Unlike(why))))
    }

    fn add(&mut self, paths: [String; 2], before: &Build, after: &Build) {
        let is_same_file = paths[BEFORE] == paths[AFTER] && before.source.blake3 == after.source.blake3;
        let case = (!is_same_file).then(|| Case { paths: paths.map(Some), ..case(before, after) });
        let Some(mut case) = case.filter(|case| case.change().is_some()) else {
            return self.comparison.tally.count(None);
        };
        self.steps += case.steps.len();
        if self.steps > MOST_STEPS {
            case.steps = case.condensed();
        }
        self.comparison.cases.push(case);
    }
}

/// Samples a build by the smallest hashes of its steps' lines, sorted. Builds that are alike get similar samples.
fn sketch(build: &Build) -> Vec<u64> {
    let mut keys = vec![key(build.verdict.status.name())];
    for step in &build.steps {
        for (label, lines) in facts::of_step(build, step) {
            keys.extend(lines.iter().map(|line| key((&step.name, &label, line))));
        }
    }
    keys.sort();
    keys.dedup();
    keys[..keys.len().min(SKETCH_KEYS)].to_vec()
}

/// Gives the pairs of a removed and an added case that may be a rename, the likeliest first.
fn renames([old, new]: &[Vec<Option<Single>>; 2]) -> Vec<(usize, usize)> {
    fn file_name(single: &Single) -> &str {
        single.path.rsplit('/').next().unwrap_or_default()
    }
    let new: Vec<&Single> = new.iter().flatten().collect();
    let mut holders = HashMap::<u64, Vec<usize>>::new();
    for (after, single) in new.iter().enumerate() {
        for key in single.sketch.iter().copied().chain([key(file_name(single))]) {
            holders.entry(key).or_default().push(after);
        }
    }
    let mut found = Vec::new();
    for (before, a) in old.iter().flatten().enumerate() {
        let mut lists: Vec<&Vec<usize>> = a.sketch.iter().filter_map(|key| holders.get(key)).collect();
        lists.sort_by_key(|list| list.len());
        lists.truncate(RAREST_KEYS);
        lists.extend(holders.get(&key(file_name(a))));
        // Each removed case starts at a different index of the list, so that many alike cases all find a partner.
        let some_of = |list: &Vec<usize>| {
            (0..list.len().min(CANDIDATES)).map(|at| list[(before + at) % list.len()]).collect::<Vec<_>>()
        };
        let mut tried = HashSet::new();
        for after in lists.into_iter().flat_map(some_of).filter(|&after| tried.insert(after)) {
            let (score, keeps_name) = (likeness(&a.sketch, &new[after].sketch), file_name(a) == file_name(new[after]));
            found.extend((score >= ALIKE).then_some((score + if keeps_name { 0.1 } else { 0.0 }, before, after)));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, before, after)| (before, after)).collect()
}

/// Decides how many leading folders to strip from each side's paths. A zip's common root is stripped or kept, whichever
/// makes more paths pair up.
fn root_depths(folders: &[Folder; 2]) -> [usize; 2] {
    let has_root = |side: usize| {
        let mut roots = folders[side].inputs.iter().map(|input| input.name.split_once('/').map(|(root, _)| root));
        roots.next().flatten().is_some_and(|first| roots.all(|root| root == Some(first)))
    };
    let paired = |depths: &[usize; 2]| {
        let paths = |side: usize| folders[side].inputs.iter().map(move |input| relative(&input.name, depths[side]));
        let before: HashSet<&str> = paths(BEFORE).collect();
        paths(AFTER).filter(|path| before.contains(path)).count()
    };
    let possible = |depths: &[usize; 2]| {
        (0..2).all(|side| depths[side] == usize::from(has_root(side)) || depths[side] == 0 && folders[side].is_zip)
    };
    [[0, 1], [1, 0], [1, 1], [0, 0]].into_iter().filter(possible).max_by_key(paired).unwrap_or_default()
}

fn relative(path: &str, depth: usize) -> &str {
    path.splitn(depth + 1, '/').last().unwrap_or(path)
}
