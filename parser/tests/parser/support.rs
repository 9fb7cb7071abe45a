//! What the tests share.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use whyred_parser::internal::{Contrast, Loader, ShareOptions, Shared, Source, UserRules, gather, make_link};
use whyred_parser::{Build, Error};

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository().join("tests/fixtures/formats").join(name)).unwrap()
}

pub fn text_of(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// Every fixture, as `format/file`.
pub fn fixture_names() -> Vec<String> {
    let names = |folder: PathBuf| {
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    let root = repository().join("tests/fixtures/formats");
    let mut all: Vec<String> = names(root.clone())
        .flat_map(|format| names(root.join(&format)).map(move |file| format!("{format}/{file}")))
        .collect();
    all.sort();
    all
}

pub fn parse(bytes: impl Into<Vec<u8>>) -> Build {
    whyred_parser::parse("input", bytes.into()).unwrap()
}

pub fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    whyred_parser::parse("input", bytes.into()).unwrap_err().to_string()
}

/// A log that has been read, with its text.
pub struct Opened {
    pub build: Build,
    pub loader: Loader,
    pub text: Rc<dyn Source>,
}

pub fn open(files: Vec<(&str, Vec<u8>)>, rules: &UserRules) -> Vec<Result<Opened, Error>> {
    let files = files.into_iter().map(|(name, bytes)| (name.to_string(), Rc::new(bytes) as Rc<dyn Source>));
    let read = |input| {
        let (mut loader, mut kept) = (Loader::new(input, rules)?.on_two_threads(), Vec::new());
        while loader.step(&mut |text| Ok(kept.write_all(text)?))? {}
        Ok(Opened { build: loader.finish()?, text: loader.original().unwrap_or(Rc::new(kept)), loader })
    };
    gather(files.collect()).unwrap().into_iter().map(read).collect()
}

pub fn open_one(name: &str, bytes: impl Into<Vec<u8>>) -> Opened {
    open(vec![(name, bytes.into())], &UserRules::default()).remove(0).unwrap()
}

/// `red` as it reads with `green` for a baseline.
pub fn against(green: Vec<u8>, red: Vec<u8>) -> (Build, Contrast) {
    let loader = |bytes: Vec<u8>| {
        Loader::new(gather(vec![("input".into(), Rc::new(bytes))]).unwrap().remove(0), &UserRules::default()).unwrap()
    };
    let mut learner = loader(green).learning();
    while learner.step(&mut |_| Ok(())).unwrap() {}
    let mut loader = loader(red).against(learner.into_baseline().unwrap());
    let mut build = loader.run().unwrap();
    let contrast = loader.contrast(&mut build).unwrap().unwrap();
    (build, contrast)
}

impl Opened {
    pub fn share(&self, options: &ShareOptions) -> Shared {
        make_link(&self.build, options, self.loader.index(), &|range| self.text.read_range(range)).unwrap()
    }
}

/// A build as a reviewer would read it. Without `lines`, it is the same for any packaging of one log.
pub fn outline(build: &Build, lines: bool) -> String {
    let mut text = format!("{} {:?}\n", build.headline().outcome, build.formats);
    for step in &build.steps {
        let range = if lines { format!(" L{}-{}", step.first.line, step.last.line) } else { String::new() };
        let extras = [
            step.tolerated.then(|| "tolerated".into()),
            step.note.clone(),
            step.duration_ms.map(|ms| format!("{ms} ms")),
        ];
        let extras: String = extras.into_iter().flatten().map(|extra| format!(" ({extra})")).collect();
        writeln!(text, "{}{} {}{range}{extras}", "  ".repeat(step.depth), step.status.name(), step.title()).unwrap();
    }
    for finding in &build.findings {
        writeln!(text, "finding {} x{}: {}", finding.kind, finding.count, finding.summary).unwrap();
    }
    for it in &build.annotations {
        writeln!(
            text,
            "{:?} x{} {}:{}: {}",
            it.severity,
            it.count,
            it.file.as_deref().unwrap_or(""),
            it.line.unwrap_or(0),
            it.message
        )
        .unwrap();
    }
    text
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Property tests take the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
