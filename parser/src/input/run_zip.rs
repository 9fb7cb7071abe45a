//! The zip of a GitHub or Azure run: `<n>_<job>.txt` is a whole job, and `<job>/<n>_<step>.txt` is one of its steps.

use std::collections::BTreeMap;

use super::binary;
use super::member::Member;
use super::parts::{Part, PartKind};
use crate::text::{Pattern, decode, plain};

/// A file whose name starts with a number.
struct Numbered {
    number: u64,
    name: String,
    member: Member,
}

/// Splits the files of a zip into the jobs of a run and the other files. A zip that is not a run's has no jobs.
pub(super) fn split(members: Vec<Member>) -> (Vec<Part>, Vec<Member>) {
    static NUMBERED: Pattern = Pattern::new(r"^(?:(.*)/)?-?(\d+)_([^/]+)\.txt$");
    static STAMPED: Pattern = Pattern::new(r"^(\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ");
    let mut numbered = members.iter().filter(|member| NUMBERED.is_match(&member.name)).take(8);
    if !numbered.any(|member| STAMPED.is_match(&decode(&member.head()))) {
        return (Vec::new(), members);
    }
    let (mut folders, mut others) = (BTreeMap::<String, Vec<Numbered>>::new(), Vec::new());
    for member in members {
        if let Some([folder, number, name]) = NUMBERED.captures(&member.name) {
            let (folder, number, name) = (folder.into(), number.parse().unwrap_or(u64::MAX), name.into());
            folders.entry(folder).or_default().push(Numbered { number, name, member });
        } else if !member.name.ends_with("/system.txt") && binary::kind(&member.head()).is_none() {
            // `system.txt` only tells how the job waited for a runner.
            others.push(member);
        }
    }
    folders.values_mut().for_each(|files| files.sort_by_key(|file| file.number));
    (jobs(folders), others)
}

fn jobs(mut folders: BTreeMap<String, Vec<Numbered>>) -> Vec<Part> {
    // The whole zip may have been wrapped in one more folder.
    let root = folders.keys().next().filter(|&first| holds_whole_jobs(first, &folders)).cloned().unwrap_or_default();
    let whole_jobs = folders.remove(&root).unwrap_or_default();
    let mut jobs = Vec::new();
    for file in whole_jobs.iter().filter(|file| !is_azure_preparation(file, &whole_jobs)) {
        let folder = if root.is_empty() { file.name.clone() } else { format!("{root}/{}", file.name) };
        jobs.push(job(&file.name, &folders.remove(&folder).unwrap_or_default(), vec![file.member.clone()]));
    }
    for (folder, steps) in folders {
        let members = steps.iter().map(|step| step.member.clone()).collect();
        jobs.push(job(folder.rsplit('/').next().unwrap_or(&folder), &steps, members));
    }
    jobs
}

fn job(name: &str, step_files: &[Numbered], members: Vec<Member>) -> Part {
    let first_line = |member: &Member| plain(member.head().split(|&byte| byte == b'\n').next().unwrap_or_default());
    let steps = step_files.iter().map(|file| (first_line(&file.member), file.name.clone())).collect();
    Part { kind: PartKind::Job { name: name.into(), steps }, members }
}

/// Whether the files in `folder` are jobs. Of the steps of one job, only the first starts as a job does.
fn holds_whole_jobs(folder: &str, folders: &BTreeMap<String, Vec<Numbered>>) -> bool {
    let starts_job = |file: &Numbered| {
        let head = decode(&file.member.head()).into_owned();
        head.contains("Z Current runner version: ") || head.matches("Z ##[section]Starting: ").count() > 1
    };
    let has_subfolders = folders.keys().any(|other| other.strip_prefix(folder).is_some_and(|it| it.starts_with('/')));
    has_subfolders || folders[folder].iter().all(|file| file.name != "Set up job" && starts_job(file))
}

/// Azure logs how it prepared a job in a short file `<job> (1)`. A matrix can give a real job such a name too.
fn is_azure_preparation(file: &Numbered, all: &[Numbered]) -> bool {
    let has_job = file.name.strip_suffix(" (1)").is_some_and(|job| all.iter().any(|other| other.name == job));
    let head = file.member.head();
    has_job && head.len() < Member::HEAD_BYTES && !decode(&head).contains("##[")
}
