//! Gives the parser files and standard input.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tempfile::SpooledTempFile;
use whyred_parser::Status;
use whyred_parser::internal::{Bytes, Input, NamedFile, gather, limits, words};

/// A pipe is held in memory up to this size, and past it in a temporary file.
const PIPE_IN_MEMORY: usize = 32 << 20;

/// A file in a folder. Unlike an open one, it can be given to another thread.
pub struct Found {
    name: String,
    pub path: PathBuf,
    size: u64,
    /// How the job ended whose log it is, if its host has told us, and its name if the log is only a stand-in.
    pub concluded: Option<(Status, Option<String>)>,
}

impl Found {
    /// The file at `path`, under another `name`.
    pub fn named(name: String, path: PathBuf) -> Self {
        Self { name, size: fs::metadata(&path).map_or(0, |file| file.len()), path, concluded: None }
    }

    pub fn opened(&self) -> NamedFile {
        (self.name.clone(), on_disk(&self.path, self.size))
    }
}

/// The file at `path`, named as it was given, or the files of the folder there.
pub fn at(path: &Path) -> Result<Vec<Found>, String> {
    match fs::metadata(path).map_err(|error| complaint(path, &error))? {
        metadata if metadata.is_dir() => in_folder(path),
        metadata if metadata.is_file() => Ok(vec![Found::named(path.display().to_string(), path.into())]),
        _ => Err(format!("{}: it is neither a file nor a folder", path.display())),
    }
}

/// The files at all of `paths`, each once.
pub fn at_all(paths: &[PathBuf]) -> Result<Vec<Found>, String> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        found.extend(at(path)?);
    }
    found.retain(|file| seen.insert(fs::canonicalize(&file.path).unwrap_or(file.path.clone())));
    if found.len() > limits::FILES {
        return Err(format!("there are more than {}", words::count(limits::FILES as u64, "file")));
    }
    Ok(found)
}

/// All files in and below `folder`, in order. Each is named by its path, starting with the folder's own name.
fn in_folder(folder: &Path) -> Result<Vec<Found>, String> {
    let (mut files, own_name) =
        (Vec::new(), std::path::absolute(folder).ok().and_then(|path| Some(path.file_name()?.to_owned())));
    walk(folder, &format!("{}/", own_name.unwrap_or_default().to_string_lossy()), &mut files)?;
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// Follows links to files, as `git difftool --dir-diff` makes them, but none to folders, which may loop.
fn walk(folder: &Path, prefix: &str, files: &mut Vec<Found>) -> Result<(), String> {
    for entry in fs::read_dir(folder).map_err(|error| complaint(folder, &error))? {
        let entry = entry.map_err(|error| complaint(folder, &error))?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        if files.len() > limits::FILES {
            break;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != ".git" {
            walk(&path, &format!("{name}/"), files)?;
        } else if let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
            files.push(Found { name, path, size: metadata.len(), concluded: None });
        }
    }
    Ok(())
}

pub fn complaint(path: &Path, error: &io::Error) -> String {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder; name the files in it, or use `whyred triage`".into(),
        _ => error.to_string(),
    };
    format!("{}: {why}", path.display())
}

pub fn open(path: &Path) -> Result<NamedFile, String> {
    let opened = || -> io::Result<NamedFile> {
        if path == Path::new("-") {
            return Ok(("standard input".into(), spooled(io::stdin())?));
        }
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let source = if metadata.is_file() { on_disk(path, metadata.len()) } else { spooled(file)? };
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), source))
    };
    opened().map_err(|error| complaint(path, &error))
}

pub fn open_folder(folder: &Path) -> Result<Vec<NamedFile>, String> {
    Ok(in_folder(folder)?.iter().map(Found::opened).collect())
}

pub fn inputs(files: Vec<NamedFile>) -> Result<Vec<Input>, String> {
    gather(files).map_err(|error| format!("the input cannot be read: {error}"))
}

/// The file at `path`, or the files in Bazel's folder of test logs there.
pub fn open_with_test_logs(path: &Path) -> Result<Vec<NamedFile>, String> {
    if path.is_dir() && path.file_name().is_some_and(|name| name == "bazel-testlogs" || name == "testlogs") {
        return open_folder(path);
    }
    Ok(vec![open(path)?])
}

/// The one build in `file`, with the `test_logs` that belong to it.
pub fn only_input(file: NamedFile, test_logs: Vec<NamedFile>) -> Result<Input, String> {
    let name = file.0.clone();
    let [input] = inputs([vec![file], test_logs].concat())?
        .try_into()
        .map_err(|_| format!("cannot compare {name}: it holds several builds"))?;
    Ok(input)
}

/// A zip's directory stands at its end, so a pipe has to be kept.
fn spooled(pipe: impl Read) -> io::Result<Rc<dyn Bytes>> {
    let mut spool = tempfile::spooled_tempfile(PIPE_IN_MEMORY);
    let size = io::copy(&mut pipe.take(limits::LOG_BYTES + 1), &mut spool)?;
    Ok(Rc::new(Spool { content: RefCell::new(spool), size }))
}

/// The file at `path`, which is open only while it is read. There may be more files than a process can have open.
fn on_disk(path: &Path, size: u64) -> Rc<dyn Bytes> {
    Rc::new(OnDisk { path: path.into(), size })
}

struct OnDisk {
    path: Box<Path>,
    size: u64,
}

struct Spool {
    content: RefCell<SpooledTempFile>,
    size: u64,
}

impl Bytes for OnDisk {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        read_at(&mut File::open(&self.path)?, offset, buffer)
    }
}

impl Bytes for Spool {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        read_at(&mut *self.content.borrow_mut(), offset, buffer)
    }
}

pub fn read_at(file: &mut (impl Read + Seek), offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    file.seek(SeekFrom::Start(offset))?;
    file.read(buffer)
}
