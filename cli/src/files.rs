//! Gives the parser files and standard input, and shows progress on a terminal.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use whyred_parser::internal::{Input, Loader, ShareOptions, Shared, Source, UserRules, gather, limits, make_link};
use whyred_parser::{Build, Error};

/// A pipe is held in memory up to this size, and past it in a temporary file.
const PIPE_IN_MEMORY: usize = 32 << 20;
/// A shorter read shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

/// Each build in `paths`, with its link if that is wanted, or a line that says why it could not be read.
pub fn read(
    paths: &[PathBuf],
    rules: Option<&Path>,
    sharing: Option<&ShareOptions>,
) -> Vec<Result<(Build, Option<Shared>), String>> {
    let rules = match rules.map_or(Ok(UserRules::default()), read_rules) {
        Ok(rules) => rules,
        Err(message) => return vec![Err(message)],
    };
    let (mut files, mut results) = (Vec::new(), Vec::new());
    for path in paths {
        match open(path) {
            Ok(file) => files.push(file),
            Err(error) => results.push(Err(complaint(path, &error))),
        }
    }
    match gather(files) {
        Ok(inputs) => results.extend(inputs.into_iter().map(|input| {
            let name = input.name.clone();
            load(input, &rules, sharing).map_err(|error| format!("{name}: {error}"))
        })),
        Err(error) => results.push(Err(format!("the input cannot be read: {error}"))),
    }
    results
}

fn read_rules(path: &Path) -> Result<UserRules, String> {
    let json = fs::read_to_string(path).map_err(|error| complaint(path, &error))?;
    UserRules::from_json(&json).map_err(|why| format!("{}: {why}", path.display()))
}

fn complaint(path: &Path, error: &io::Error) -> String {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder; name the files in it".into(),
        _ => error.to_string(),
    };
    format!("{}: {why}", path.display())
}

fn open(path: &Path) -> io::Result<(String, Rc<dyn Source>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), spooled(io::stdin())?));
    }
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let source =
        if metadata.is_file() { Rc::new(Seekable(RefCell::new(file), metadata.len())) } else { spooled(file)? };
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), source))
}

/// A zip's directory stands at its end, so a pipe has to be kept.
fn spooled(pipe: impl Read) -> io::Result<Rc<dyn Source>> {
    let mut spool = tempfile::spooled_tempfile(PIPE_IN_MEMORY);
    let size = io::copy(&mut pipe.take(limits::LOG_BYTES + 1), &mut spool)?;
    Ok(Rc::new(Seekable(RefCell::new(spool), size)))
}

struct Seekable<T>(RefCell<T>, u64);

impl<T: Read + Seek> Source for Seekable<T> {
    fn size(&self) -> u64 {
        self.1
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.0.borrow_mut();
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

fn load(input: Input, rules: &UserRules, sharing: Option<&ShareOptions>) -> Result<(Build, Option<Shared>), Error> {
    let mut loader = Loader::new(input, rules)?;
    // A link holds the rows around the cause, so decoded text is kept to read them back.
    let mut kept = tempfile::spooled_tempfile(PIPE_IN_MEMORY);
    let (started, mut bar) = (Instant::now(), None);
    while loader.step(&mut |text| if sharing.is_some() { Ok(kept.write_all(text)?) } else { Ok(()) })? {
        if started.elapsed() > PATIENCE {
            let (done, total) = loader.progress();
            bar.get_or_insert_with(|| progress_bar(total)).set_position(done);
        }
    }
    let build = loader.finish()?;
    let text = loader.original().unwrap_or_else(|| Rc::new(Seekable(RefCell::new(kept), loader.index().bytes())));
    let shared = sharing
        .map(|options| make_link(&build, options, loader.index(), &|range| text.read_range(range)))
        .transpose()?;
    Ok((build, shared))
}

/// It draws only on a terminal, and clears itself when dropped.
fn progress_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
