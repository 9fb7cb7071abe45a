//! Makes runs of the logs and reports that were read, by their paths, and puts them in order.

use std::collections::{BTreeMap, BTreeSet};

use super::{FAILED, History, JobRecord, Observation, ObservedJob, Run, UNSAID, key_of};
use crate::diagnose::overlap;
use crate::model::Status;
use crate::text::Pattern;

/// A history that is still being read.
#[derive(Clone, Default)]
pub(crate) struct Collection {
    /// This has the subjects, and the runs of stored histories.
    pub history: History,
    files: Vec<File>,
}

/// One log or report, as a run of its own. Its jobs have only the names that its host gives them.
#[derive(Clone)]
pub(super) struct File {
    pub run: Run,
    pub is_report: bool,
    pub bytes: u64,
    /// What the host calls this run, if the log says.
    pub host_id: Option<String>,
}

impl Collection {
    pub fn add(&mut self, path: String, Observation { name, mut file, jobs }: Observation) {
        file.run.jobs = jobs.into_iter().map(|job| self.job(job, &name)).collect();
        file.run.name = path;
        self.files.push(file);
    }

    /// The history so far.
    pub fn history(&self) -> History {
        let mut history = self.history.clone();
        let mut fresh: Vec<Run> = self.files_by_run().into_iter().map(|(name, files)| self.run(name, files)).collect();
        // A name that changes with every run, as a pull request's does, tells no jobs apart.
        let names: BTreeSet<&str> = fresh.iter().flat_map(|run| &run.jobs).map(|job| job.name.as_str()).collect();
        if names.len() > 2 && names.len() == fresh.len() && fresh.iter().all(|run| run.jobs.len() == 1) {
            fresh.iter_mut().for_each(|run| run.jobs[0].name.clear());
        }
        fresh.sort_by_cached_key(|run| in_natural_order(&run.name));
        history.runs.extend(fresh);
        let mut seen = BTreeSet::new();
        history.runs.retain(|run| seen.insert(run.key));
        if history.runs.iter().all(|run| run.start_ms.is_some()) {
            history.runs.sort_by_key(|run| run.start_ms);
        } else if are_numbered_alike(&history.runs) {
            history.runs.sort_by_cached_key(|run| in_natural_order(&run.name));
        }
        history
    }

    fn job(&mut self, observed: ObservedJob, file: &str) -> JobRecord {
        let ObservedJob { name, status, facts, suites, failures, remarks, exit_code, has_unknown_failure, .. } =
            observed;
        let failures = failures.into_iter().map(|(failure, ..)| failure).collect();
        let mut job = JobRecord {
            name: name.unwrap_or_default(),
            file: file.into(),
            status,
            suites,
            failures,
            remarks,
            exit_code,
            has_unknown_failure,
            ..JobRecord::default()
        };
        let indexes: Vec<usize> = facts.iter().map(|(subject, ..)| self.history.index_of(subject)).collect();
        job.note(indexes.iter().zip(&facts).map(|(&at, fact)| (at, fact.1)));
        job.times =
            indexes.iter().zip(&facts).filter_map(|(&at, fact)| Some((at as u32, fact.2?.try_into().ok()?))).collect();
        job.times.sort();
        job
    }

    /// Below the folder that all files share, each file or folder is a run. Files of one stem belong together.
    fn files_by_run(&self) -> Vec<(String, Vec<&File>)> {
        let all: Vec<&File> = self.files.iter().collect();
        let depth = shared_depth(&all);
        let logs = all.iter().filter(|file| !file.is_report).count();
        let is_numbered = |file: &&File| below(&file.run.name, depth).contains(|c: char| c.is_ascii_digit());
        let may_be_jobs = logs == 1
            || !self.history.runs.is_empty() && all.iter().all(|it| below(&it.run.name, depth).split('/').count() == 1);
        if depth > 0 && may_be_jobs && all.len() > 1 && !all.iter().any(is_numbered) {
            return vec![(all[0].run.name.split('/').nth(depth - 1).unwrap_or_default().into(), all)];
        }
        let children = children_at(all, depth);
        let mut uses = BTreeMap::<&str, usize>::new();
        for file in children.iter().flat_map(|(_, files)| files) {
            *uses.entry(below(&file.run.name, depth + 1)).or_default() += 1;
        }
        // The jobs of a matrix recur in each run. Numbered logs that no other folder has are runs themselves.
        let holds_runs = |files: &[&File]| {
            let is_run = |file: &&File| {
                let name = below(&file.run.name, depth + 1);
                uses[name] == 1 && name.contains(|c: char| c.is_ascii_digit())
            };
            files.iter().all(is_run)
                && children_at(files.to_vec(), depth + 1).len() > 1
                && files.iter().filter(|it| !it.is_report).count() != 1
        };
        let runs = |(name, files): &(String, Vec<_>)| {
            if holds_runs(files) { children_at(files.clone(), depth + 1) } else { vec![(name.clone(), files.clone())] }
        };
        children.iter().flat_map(runs).collect()
    }

    fn run(&self, name: String, mut files: Vec<&File>) -> Run {
        files.sort_by_key(|file| (file.is_report, &file.run.name));
        files.dedup_by(|a, b| a.run.name == b.run.name && a.bytes == b.bytes);
        let (depth, logs) = (shared_depth(&files), files.iter().filter(|file| !file.is_report).count());
        let mut jobs = Vec::<JobRecord>::new();
        for file in &files {
            let by_path = stem(below(&file.run.name, depth));
            for job in &file.run.jobs {
                // A report belongs to the only log, or to the one that its path names.
                let is_its_log = |log: &&mut JobRecord| {
                    logs <= 1 || by_path.contains(log.name.as_str()) || stem(&log.file).ends_with(by_path)
                };
                let is_matrix_of_reports = logs == 0 && by_path.contains('/');
                let own_name = match &job.name {
                    _ if is_matrix_of_reports => by_path.split('/').next().unwrap_or_default(),
                    name if name.is_empty() && logs > 1 => by_path,
                    name => name,
                };
                let is_taken = jobs.iter().any(|it| it.name == own_name);
                let may_take_it =
                    |it: &&mut JobRecord| file.is_report && (!is_matrix_of_reports || it.name == own_name);
                let taker = jobs.iter_mut().filter(may_take_it).find(is_its_log);
                match taker {
                    Some(log) => self.add_report(log, job, logs > 0),
                    None if is_taken => jobs.push(JobRecord { name: format!("{own_name} {by_path}"), ..job.clone() }),
                    None => jobs.push(JobRecord { name: own_name.into(), ..job.clone() }),
                }
            }
        }
        let (first, start_ms) = (files[0], files.iter().filter_map(|file| file.run.start_ms).min());
        let identity = match &first.host_id {
            Some(id) => format!("{id} {} {start_ms:?}", jobs[0].name),
            None => format!("{name} {start_ms:?} {}", files.iter().map(|file| file.bytes).sum::<u64>()),
        };
        Run {
            name,
            status: jobs.iter().map(|job| job.status).reduce(Status::worst).unwrap_or_default(),
            start_ms,
            duration_ms: files.iter().filter_map(|file| file.run.duration_ms).max(),
            sha: files.iter().find_map(|file| file.run.sha.clone()),
            branch: files.iter().find_map(|file| file.run.branch.clone()),
            key: key_of("run", &identity),
            jobs,
        }
    }

    /// Adds `report` to `job`. A runner's log and its report spell a test's name differently, so where `job` is a
    /// log's, a failure that it names in nearly the same words is left out.
    fn add_report(&self, job: &mut JobRecord, report: &JobRecord, is_log: bool) {
        let index = |key| self.history.by_key[&key];
        let id = |key| &self.history.subjects[index(key)].id;
        let mut unmatched = BTreeMap::<&str, Vec<&str>>::new();
        for own in job.failures.iter().filter(|_| is_log).map(|own| id(own.subject)) {
            unmatched.entry(last_name(own)).or_default().push(own);
        }
        let mut is_known = |key| {
            let namesakes = unmatched.entry(last_name(id(key))).or_default();
            namesakes.iter().position(|own| overlap(own, id(key)) >= 0.75).map(|at| namesakes.swap_remove(at)).is_some()
        };
        let (repeated, fresh): (Vec<_>, Vec<_>) = report.failures.iter().cloned().partition(|it| is_known(it.subject));
        let repeated: BTreeSet<usize> = repeated.iter().map(|failure| index(failure.subject)).collect();
        let unrepeated = |(at, mark)| (at, if mark == FAILED && repeated.contains(&at) { UNSAID } else { mark });
        job.note(report.said.bytes().enumerate().map(unrepeated));
        job.failures.extend(fresh);
        job.times.extend(&report.times);
        job.times.sort();
        for suite in &report.suites {
            match job.suites.iter_mut().find(|own| own.key == suite.key) {
                Some(own) => {
                    (own.ran, own.failed, own.skipped) =
                        (own.ran + suite.ran, own.failed + suite.failed, own.skipped + suite.skipped)
                }
                None => job.suites.push(*suite),
            }
        }
        job.has_unknown_failure |= report.has_unknown_failure;
        if !is_log || job.status == Status::Unknown {
            job.status = job.status.worst(report.status);
        }
    }
}

/// The last word of a test's `id`, with its parameters.
fn last_name(id: &str) -> &str {
    let name = id.split(['[', '(']).next().unwrap_or(id).trim_end();
    let word = name.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(name);
    id[name.len() - word.len()..].trim_end_matches("()")
}

/// How many leading folders the paths of all `files` share.
fn shared_depth(files: &[&File]) -> usize {
    let folders = |file: &File| {
        file.run.name.rsplit_once('/').map(|it| it.0.split('/').map(String::from).collect()).unwrap_or_default()
    };
    let common =
        |a: Vec<String>, b: Vec<String>| a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|it| it.0).collect();
    files.iter().map(|file| folders(file)).reduce(common).map_or(0, |shared| shared.len())
}

/// `path` without its first `depth` folders.
fn below(path: &str, depth: usize) -> &str {
    path.splitn(depth + 1, '/').nth(depth).unwrap_or_default()
}

/// Groups `files` by the part of their paths at `depth`. A group is named after its log.
fn children_at(mut files: Vec<&File>, depth: usize) -> Vec<(String, Vec<&File>)> {
    files.sort_by_key(|file| file.is_report);
    let mut children = BTreeMap::<&str, (String, Vec<&File>)>::new();
    for file in files {
        let child = below(&file.run.name, depth).split('/').next().unwrap_or_default();
        children.entry(stem(child)).or_insert((child.into(), Vec::new())).1.push(file);
    }
    children.into_values().collect()
}

/// `name` without the endings that tell its format.
pub(super) fn stem(name: &str) -> &str {
    static ENDINGS: Pattern = Pattern::new(r"(?:\.(?:log|txt|out|junit|xml|trx|json|gz|zst|xz|bz2|zip|tar|tgz))+$");
    &name[..ENDINGS.regex().find(name.as_bytes()).map_or(name.len(), |endings| endings.start())]
}

/// With this as their key, `run9` goes before `run10`.
fn in_natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number = |digits: &[u8]| digits.iter().copied().skip_while(|&digit| digit == b'0').collect::<Vec<_>>();
    let key = |part: &[u8]| match part[0] {
        b'0'..=b'9' => (number(part).len(), number(part)),
        _ => (usize::MAX, part.into()),
    };
    parts.map(key).collect()
}

/// Otherwise the names of a stored history's runs and those of fresh ones tell nothing of their order.
fn are_numbered_alike(runs: &[Run]) -> bool {
    let without_digits = |run: &Run| stem(&run.name).replace(|c: char| c.is_ascii_digit(), "");
    runs.iter().all(|run| without_digits(run) == without_digits(&runs[0]))
}
