//! Finds the files in which Bazel has left the output of failed tests. A test can print any path, so only a regular file
//! that is called `test.log` or `test.xml` and lies below `testlogs`, once links are resolved, is read.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use whyred_parser::internal::{Bytes, NamedFile, limits, named_test_logs};

/// The summary that names them stands within this many bytes of the log's end.
const SUMMARY_BYTES: u64 = 8 << 20;

pub fn test_logs(console: &dyn Bytes) -> Vec<NamedFile> {
    let end = console.read_range(console.size().saturating_sub(SUMMARY_BYTES)..console.size()).unwrap_or_default();
    let logs: Vec<String> = named_test_logs(&end).into_iter().map(|(_, log)| log).collect();
    let reports: Vec<String> = logs.iter().map(|log| log.replace("/test.log", "/test.xml")).collect();
    let mut room = limits::TEST_LOG_BYTES;
    let read = |path: String| {
        let bytes = whole(Path::new(&path), room)?;
        room -= bytes.len() as u64;
        Some((path, Rc::new(bytes) as Rc<dyn Bytes>))
    };
    logs.into_iter().chain(reports).filter_map(read).collect()
}

fn whole(path: &Path, most_bytes: u64) -> Option<Vec<u8>> {
    let real = fs::canonicalize(path).ok()?;
    let is_bazels = real.file_name() == path.file_name() && real.iter().any(|folder| folder == "testlogs");
    fs::metadata(&real).ok().filter(|file| is_bazels && file.is_file() && file.len() <= most_bytes)?;
    let mut bytes = Vec::new();
    File::open(real).ok()?.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
