//! Gives the parser files and standard input.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

use whyred_parser::internal::{
    Baseline, Contrast, Input, Loader, ShareOptions, Shared, Source, UserRules, gather, limits, make_link,
};
use whyred_parser::{Build, Error};

use crate::progress::Progress;

/// A pipe is held in memory up to this size, and past it in a temporary file.
const PIPE_IN_MEMORY: usize = 32 << 20;

/// Names and contents.
pub type Files = Vec<(String, Rc<dyn Source>)>;

/// What is to be printed.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// It shows no hash.
    Text,
    Report,
    Link(&'a ShareOptions),
}

/// A build, with what else was asked for.
pub struct Loaded {
    pub build: Build,
    pub contrast: Option<Contrast>,
    pub shared: Option<Shared>,
}

pub fn rules(path: Option<&Path>) -> Result<UserRules, String> {
    let Some(path) = path else { return Ok(UserRules::default()) };
    let json = fs::read_to_string(path).map_err(|error| complaint(path, &error))?;
    UserRules::from_json(&json).map_err(|why| format!("{}: {why}", path.display()))
}

pub fn complaint(path: &Path, error: &io::Error) -> String {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder; name the files in it".into(),
        _ => error.to_string(),
    };
    format!("{}: {why}", path.display())
}

pub fn open(path: &Path) -> Result<(String, Rc<dyn Source>), String> {
    let opened = || -> io::Result<(String, Rc<dyn Source>)> {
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
    };
    opened().map_err(|error| complaint(path, &error))
}

pub fn inputs(files: Files) -> Result<Vec<Input>, String> {
    gather(files).map_err(|error| format!("the input cannot be read: {error}"))
}

/// The build in the one file of `files`, to be compared.
pub fn only_input(files: Files) -> Result<Input, String> {
    let name = files.first().map(|file| file.0.clone()).unwrap_or_default();
    let [input] = inputs(files)?.try_into().map_err(|_| format!("cannot compare {name}: it holds several builds"))?;
    Ok(input)
}

pub fn baseline(files: Files, rules: &UserRules) -> Result<Baseline, String> {
    let input = only_input(files)?;
    let name = input.name.clone();
    let read = || {
        let mut loader = loader(input, rules)?.learning();
        drain(&mut loader, &mut |_| Ok(()))?;
        loader.into_baseline()
    };
    read().map_err(|error| format!("{name}: {error}"))
}

pub fn load(input: Input, rules: &UserRules, baseline: Option<Baseline>, wanted: Wanted) -> Result<Loaded, String> {
    let name = input.name.clone();
    let sharing = if let Wanted::Link(options) = wanted { Some(options) } else { None };
    let read = || {
        let mut loader = baseline.into_iter().fold(loader(input, rules)?, Loader::against);
        if matches!(wanted, Wanted::Text) {
            loader = loader.defer_hash();
        }
        // A link holds the rows around the cause, so decoded text is kept to read them back.
        let mut kept = tempfile::spooled_tempfile(PIPE_IN_MEMORY);
        drain(&mut loader, &mut |text| if sharing.is_some() { Ok(kept.write_all(text)?) } else { Ok(()) })?;
        let mut build = loader.finish()?;
        let contrast = loader.contrast(&mut build)?;
        let text = loader.original().unwrap_or_else(|| Rc::new(Seekable(RefCell::new(kept), loader.index().bytes())));
        let shared = sharing.map(|options| make_link(&build, options, loader.index(), &|range| text.read_range(range)));
        Ok(Loaded { shared: shared.transpose()?, build, contrast })
    };
    read().map_err(|error| match error {
        Error::Unlike(why) => format!("cannot compare: {why}"),
        error => format!("{name}: {error}"),
    })
}

fn loader(input: Input, rules: &UserRules) -> Result<Loader, Error> {
    let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    Loader::new(input, rules).map(|loader| if has_cores { loader.on_two_threads() } else { loader })
}

fn drain(loader: &mut Loader, keep: &mut dyn FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> {
    let mut progress = Progress::of_bytes();
    while loader.step(keep)? {
        progress.show(loader.progress());
    }
    Ok(())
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
        read_at(&mut *self.0.borrow_mut(), offset, buffer)
    }
}

pub fn read_at(file: &mut (impl Read + Seek), offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    file.seek(SeekFrom::Start(offset))?;
    file.read(buffer)
}
