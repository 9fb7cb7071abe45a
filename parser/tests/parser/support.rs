//! What the tests share.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use whyred_parser::internal::{
    Contrast, Input, Log, Options, Purpose, Redaction, Redactor, Secrets, ShareOptions, Shared, Source, UserRules,
    archive, gather, load_now, make_link,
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

pub fn inputs(files: Vec<(&str, Vec<u8>)>) -> Vec<Input> {
    let files = files.into_iter().map(|(name, bytes)| (name.to_string(), Rc::new(bytes) as Rc<dyn Source>));
    gather(files.collect()).unwrap()
}

pub fn open(files: Vec<(&str, Vec<u8>)>, rules: &UserRules) -> Vec<Result<Log, Error>> {
    inputs(files)
        .into_iter()
        .map(|input| load_now(input, Options { rules: rules.clone(), ..Options::default() }))
        .collect()
}

pub fn open_one(name: &str, bytes: impl Into<Vec<u8>>) -> Log {
    open(vec![(name, bytes.into())], &UserRules::default()).remove(0).unwrap()
}

/// `red` as it reads with `green` for a baseline.
pub fn against(green: Vec<u8>, red: Vec<u8>) -> (Build, Contrast) {
    let read =
        |bytes, purpose| load_now(inputs(vec![("input", bytes)]).remove(0), Options { purpose, ..Options::default() });
    let baseline = read(green, Purpose::Learn).unwrap().into_baseline();
    let mut log = read(red, Purpose::ExplainAgainst(Rc::new(baseline))).unwrap();
    let contrast = Contrast::take_from(&mut log).unwrap().unwrap();
    (log.build, contrast)
}

/// The ways in which a log leaves.
pub trait Sharing {
    fn secrets(&self) -> Secrets;
    fn share(&self, options: &ShareOptions) -> Shared;
    /// The text in its saved page, and that as it reads when the page is opened.
    fn save(&self, choices: &Redaction) -> (String, Log);
}

impl Sharing for Log {
    fn secrets(&self) -> Secrets {
        pollster::block_on(Secrets::default().with_log(&self.text, async || {})).unwrap()
    }

    fn share(&self, options: &ShareOptions) -> Shared {
        make_link(self, &self.secrets(), options).unwrap()
    }

    fn save(&self, choices: &Redaction) -> (String, Log) {
        let (secrets, mut packed) = (self.secrets(), Vec::new());
        let redactor = Redactor::new(&secrets, choices).unwrap();
        let saved =
            pollster::block_on(archive(self, &redactor, &Default::default(), async |bytes| packed.write_all(bytes)))
                .unwrap();
        let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(&packed[..])).unwrap() + &saved.manifest;
        let files = vec![(saved.name.as_str(), packed), ("manifest", saved.manifest.into())];
        (text, open(files, &UserRules::default()).remove(0).unwrap())
    }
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
