//! Sorts the files that were opened together into builds.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::source::{Member, Source, Window};
use super::{archive, envelope};
use crate::model::Notice;
use crate::order::Order;
use crate::text::{Pattern, plain};
use crate::{Error, limits};

/// A zip in a mail in a zip is as deep as anyone goes on purpose.
const DEEPEST_CONTAINER: usize = 3;

/// The files of one build.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// Or why there are none.
    pub(crate) parts: Result<Vec<Part>, Error>,
    pub(crate) notices: Vec<Notice>,
}

/// Text that one host printed from start to end.
#[derive(Clone)]
pub(crate) struct Part {
    pub kind: PartKind,
    /// Read one after the other.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PartKind {
    Main,
    /// One job of a run. For each step that has a file: the file's first line, and the step's real name.
    Job {
        name: String,
        steps: Vec<(String, String)>,
    },
    /// A file of this name from rustc's metrics folder.
    Companion(String),
}

/// One input for each build in `files`, which are names and contents.
pub fn gather(files: Vec<(String, Rc<dyn Source>)>) -> Result<Vec<Input>, Error> {
    if files.len() > limits::FILES {
        return Err(archive::too_many());
    }
    let mut found = Found::default();
    for (name, source) in files {
        found.add(Member::given(name, source), &[], 0);
    }
    if found.inputs.len() + found.companions.len() > limits::FILES {
        return Err(archive::too_many());
    }
    let Found { mut inputs, companions, .. } = found;
    match (&mut inputs[..], &companions[..]) {
        (_, []) => {}
        ([Input { parts: Ok(parts), .. }], _) => parts.extend(companions),
        (_, [first, others @ ..]) => {
            let name = if others.is_empty() { first.members[0].name.clone() } else { "rustc metrics".into() };
            inputs.push(Input { name, parts: Ok(companions), notices: Vec::new() });
        }
    }
    Ok(inputs)
}

#[derive(Default)]
struct Found {
    inputs: Vec<Input>,
    companions: Vec<Part>,
    /// Bytes of mails and packed zips that have been read into memory.
    held: u64,
}

impl Found {
    fn add(&mut self, member: Member, inherited: &[Notice], depth: usize) {
        let name = member.name.clone();
        let mut notices = inherited.to_vec();
        if let Some(parts) = self.expand(member, &mut notices, depth).transpose() {
            self.inputs.push(Input { name, parts, notices });
        }
    }

    fn hold(&mut self, bytes: u64) -> Result<(), Error> {
        self.held += bytes;
        if bytes > 0 && self.held > 2 * limits::DOCUMENT_BYTES {
            Err(Error::too_large("mails and zips within zips", 2 * limits::DOCUMENT_BYTES))
        } else {
            Ok(())
        }
    }

    /// The parts of the build that `member` is, or None once its content has been added in its place.
    fn expand(&mut self, member: Member, notices: &mut Vec<Notice>, depth: usize) -> Result<Option<Vec<Part>>, Error> {
        let head = member.head();
        let inner = if depth == DEEPEST_CONTAINER || self.inputs.len() > limits::FILES {
            None
        } else if archive::is_zip(&head) {
            let seekable = member.original && member.unpack(member.window.clone())?.1.is_none();
            let window =
                if seekable { member.window.clone() } else { Window::new(Rc::new(member.whole("a packed zip")?)) };
            self.hold(if seekable { 0 } else { window.length() })?;
            let members = archive::members(&window, notices)?;
            if let Some(jobs) = jobs_of_a_run(&members) {
                return Ok(Some(jobs));
            }
            Some(members)
        } else {
            let opened = envelope::open(&member, &head, notices)?;
            self.hold(opened.iter().flatten().map(Member::size).sum())?;
            opened
        };
        let file_name = member.name.rsplit('/').next().unwrap_or_default().to_string();
        match inner {
            Some(members) => members.into_iter().for_each(|inner| self.add(inner, notices, depth + 1)),
            None if is_metrics_file(&head) => {
                self.companions.push(Part { kind: PartKind::Companion(file_name), members: vec![member] });
            }
            None => return Ok(Some(vec![Part { kind: PartKind::Main, members: vec![member] }])),
        }
        Ok(None)
    }
}

fn is_metrics_file(head: &[u8]) -> bool {
    static START: Pattern = Pattern::new(
        r#"^\s*(\{\s*"(lib|lang)_features"|thread '(rustc|rustdoc)'( \(\d+\))? panicked at [^\n]*\n[^\n]*\nstack backtrace)"#,
    );
    START.regex().is_match(head)
}

/// The jobs in the zip of a GitHub or Azure run: `<n>_<job>.txt` is a job, `<job>/<n>_<step>.txt` one of its steps.
fn jobs_of_a_run(members: &[Member]) -> Option<Vec<Part>> {
    static NUMBERED: Pattern = Pattern::new(r"^(?:(.*)/)?-?(\d+)_([^/]+)\.txt$");
    static STAMPED: Pattern = Pattern::new(r"^(\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ");
    let mut folders = BTreeMap::<&str, Vec<(u64, &str, &Member)>>::new();
    for member in members {
        if let Some([folder, number, name]) = NUMBERED.captures(&member.name) {
            folders.entry(folder).or_default().push((number.parse().unwrap_or(u64::MAX), name, member));
        }
    }
    folders.values().flatten().take(8).find(|file| STAMPED.regex().is_match(&file.2.head()))?;
    folders.values_mut().for_each(|files| files.order_by_key(|file| file.0));
    // The whole zip may have been wrapped in one more folder.
    let first = *folders.keys().next()?;
    let wraps = folders.keys().any(|folder| folder.strip_prefix(first).is_some_and(|rest| rest.starts_with('/')));
    let root = if wraps { first } else { "" };
    let whole = folders.remove(root).unwrap_or_default();
    let job = |name: &str, step_files: &[(u64, &str, &Member)], members| {
        let first_line = |member: &Member| plain(member.head().split(|&byte| byte == b'\n').next().unwrap_or_default());
        let steps = step_files.iter().map(|&(_, name, member)| (first_line(member), name.to_string())).collect();
        Part { kind: PartKind::Job { name: name.into(), steps }, members }
    };
    let mut jobs = Vec::new();
    for &(_, name, member) in &whole {
        // Azure logs the preparation of a job as `<job> (1)`.
        if name.strip_suffix(" (1)").is_none_or(|job| whole.iter().all(|file| file.1 != job)) {
            let folder = if root.is_empty() { name.to_string() } else { format!("{root}/{name}") };
            jobs.push(job(name, &folders.remove(folder.as_str()).unwrap_or_default(), vec![member.clone()]));
        }
    }
    for (folder, files) in folders {
        let members = files.iter().map(|file| file.2.clone()).collect();
        jobs.push(job(folder.rsplit('/').next().unwrap_or(folder), &files, members));
    }
    Some(jobs)
}
