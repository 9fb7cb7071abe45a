//! Finds the files in which Bazel has left the output of failed tests. A test can print any path, so only a regular file
//! that is called `test.log` and lies below `testlogs`, once links are resolved, is read.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use whyred_parser::internal::{Bytes, NamedFile, named_test_logs};

/// The summary that names them stands within this many bytes of the log's end.
const SUMMARY_BYTES: u64 = 8 << 20;
/// Of a longer file, only the end is read.
const LONGEST_LOG: u64 = 2 << 20;

pub fn test_logs(console: &dyn Bytes) -> Vec<NamedFile> {
    let end = console.read_range(console.size().saturating_sub(SUMMARY_BYTES)..console.size()).unwrap_or_default();
    let read = |(_, path): (String, String)| Some((path.clone(), Rc::new(end_of(Path::new(&path))?) as Rc<dyn Bytes>));
    named_test_logs(&end).into_iter().filter_map(read).collect()
}

fn end_of(path: &Path) -> Option<Vec<u8>> {
    let real = fs::canonicalize(path).ok()?;
    let is_test_log = real.ends_with("test.log") && real.iter().any(|folder| folder == "testlogs");
    let size = fs::metadata(&real).ok().filter(|file| is_test_log && file.is_file())?.len();
    let (mut file, mut bytes) = (File::open(real).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(LONGEST_LOG))).ok()?;
    file.take(LONGEST_LOG).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
