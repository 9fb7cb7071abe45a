//! What the tests share.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use whyred_parser::internal::{
    Choices, Compared, Comparison, Contrast, Digest, Input, Log, NamedFile, Opened, Options, Secrets, ShareOptions,
    Shareable, Shared, Side, UserRules, explain_now, gather, save, share, survey,
};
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

pub fn file(name: &str, bytes: impl Into<Vec<u8>>) -> NamedFile {
    (name.into(), Rc::new(bytes.into()))
}

pub fn inputs(files: Vec<(&str, Vec<u8>)>) -> Vec<Input> {
    gather(files.into_iter().map(|(name, bytes)| file(name, bytes)).collect()).unwrap()
}

pub fn open(files: Vec<(&str, Vec<u8>)>, rules: &UserRules) -> Vec<Result<Log, Error>> {
    inputs(files)
        .into_iter()
        .map(|input| explain_now(input, Options { rules: rules.clone(), ..Options::default() }))
        .collect()
}

pub fn open_one(name: &str, bytes: impl Into<Vec<u8>>) -> Log {
    open(vec![(name, bytes.into())], &UserRules::default()).remove(0).unwrap()
}

fn compare_sides(sides: [Side; 2]) -> Result<Compared, String> {
    pollster::block_on(whyred_parser::internal::compare(sides, Options::default(), async |_| {}))
}

pub fn compare_files(before: Vec<u8>, after: Vec<u8>) -> Result<Compared, String> {
    compare_sides([before, after].map(|bytes| Side {
        name: "input".into(),
        files: vec![file("input", bytes)],
        ..Side::default()
    }))
}

/// `red` as it reads with `green` for a baseline.
pub fn against(green: Vec<u8>, red: Vec<u8>) -> (Build, Contrast) {
    let Compared::Builds(log) = compare_files(green, red).unwrap() else { panic!("they are folders") };
    (log.build, log.contrast.unwrap())
}

pub fn compare(before: impl Into<Vec<u8>>, after: impl Into<Vec<u8>>) -> Comparison {
    against(before.into(), after.into()).1.comparison
}

pub fn compare_folders([old, new]: [Vec<NamedFile>; 2]) -> Result<Comparison, String> {
    let side = |(name, files): (&str, _)| Side { name: name.into(), files, is_folder: true, ..Side::default() };
    Ok(compare_sides([("old", old), ("new", new)].map(side))?.comparison().unwrap().clone())
}

/// What is shared of `comparison`, and what its link gives.
pub fn share_comparison(comparison: &Comparison, max_length: usize) -> (Shared, Comparison) {
    let options = ShareOptions { max_length, ..ShareOptions::default() };
    let shared = share(Shareable::Comparison(comparison), &Secrets::default(), &options).unwrap();
    let Opened::Comparison(linked) = shared.opened.clone() else { panic!("it is a build") };
    (shared, *linked)
}

/// What is shared of a build.
pub struct Sent {
    pub url: String,
    pub digest: Digest,
    pub preview: String,
    pub markdown: String,
    pub brief: String,
    pub whole: Build,
}

pub fn sent(Shared { url, opened, preview, markdown, brief, whole }: Shared) -> Sent {
    let Opened::Build(digest) = opened else { panic!("it is a comparison") };
    Sent { url, digest: *digest, preview, markdown, brief: brief.unwrap(), whole: *whole.unwrap() }
}

/// Options with `choices`, and room for all of a small log.
pub fn choosing(choices: Choices) -> ShareOptions {
    ShareOptions { base: "https://example.com/".into(), max_length: 30_000, choices, ..ShareOptions::default() }
}

/// The ways in which a log leaves.
pub trait Sharing {
    fn share(&self, options: &ShareOptions) -> Sent;
    /// The name, the packed text and the manifest of its saved page.
    fn pack(&self, choices: &Choices) -> (String, Vec<u8>, String);

    /// The text in its saved page, and that as it reads when the page is opened.
    fn save(&self, choices: &Choices) -> (String, Log) {
        let (name, packed, manifest) = self.pack(choices);
        let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(&packed[..])).unwrap() + &manifest;
        (text, open(vec![(&name, packed), ("manifest", manifest.into())], &UserRules::default()).remove(0).unwrap())
    }
}

impl Sharing for Log {
    fn share(&self, options: &ShareOptions) -> Sent {
        sent(share(Shareable::Log(self), &secrets_of(self), options).unwrap())
    }

    fn pack(&self, choices: &Choices) -> (String, Vec<u8>, String) {
        let mut packed = Vec::new();
        let saved = pollster::block_on(save(self, &secrets_of(self), choices, async |bytes| packed.write_all(bytes)));
        saved.map(|saved| (saved.name, packed, saved.manifest)).unwrap()
    }
}

fn secrets_of(log: &Log) -> Secrets {
    pollster::block_on(survey(log, &Secrets::default(), async || {})).unwrap()
}

/// A file or folder of the corpus, which belongs to others and lies beside the checkout. Without it, a test skips.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = repository().join("../shared").join(path);
    if !path.exists() {
        eprintln!("SKIPPED: there is no {}", path.display());
    }
    Some(path).filter(|path| path.exists())
}

/// The rows of a file of JSON lines.
pub fn labels(path: PathBuf) -> Vec<serde_json::Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The name and the text of each labelled log of the corpus that failed.
pub fn failed_corpus_logs() -> Vec<(String, Vec<u8>)> {
    let sets = ["logs/labels-hosts.jsonl", "logs/labels-tools.jsonl", "wild/labels.jsonl", "failures/labels.jsonl"];
    let mut logs = Vec::new();
    for path in sets.into_iter().filter_map(|set| shared(&format!("corpus/{set}"))) {
        for label in
            labels(path.clone()).iter().filter(|label| label["status"] == "failure" || label["status"].is_null())
        {
            let name = label["path"].as_str().unwrap();
            let log = open_one(name, std::fs::read(path.with_file_name(name)).unwrap());
            logs.push((name.into(), log.text.source().read_range(0..log.text.size()).unwrap()));
        }
    }
    logs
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

/// `text` with a prefix before each line. `prefix` is given the line's index.
pub fn behind(text: &[u8], prefix: impl Fn(usize) -> String) -> Vec<u8> {
    let lines = text.split_inclusive(|&byte| byte == b'\n').enumerate();
    lines.flat_map(|(at, line)| [prefix(at).as_bytes(), line].concat()).collect()
}
