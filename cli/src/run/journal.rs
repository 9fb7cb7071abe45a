//! The log of a command that is running: both of its streams, with a time before each line.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use tempfile::{NamedTempFile, TempPath};
use whyred_parser::internal::is_binary_byte;

/// A line that has not ended by this length is written as it is, so that memory stays flat.
const LONGEST_LINE: usize = 1 << 20;
/// The command has streams 0 and 1.
const OWN_STREAM: usize = 2;

/// After a failure to write, it holds only that error.
pub struct Journal(Mutex<io::Result<Open>>);

struct Open {
    file: BufWriter<File>,
    kept: Kept,
    /// Each stream's last line waits here until it ends, so that the other stream cannot split it.
    unfinished: [Vec<u8>; 3],
}

pub enum Kept {
    Given(PathBuf),
    /// The file is removed when this is dropped.
    Temporary(TempPath),
}

impl Kept {
    pub fn path(&self) -> &Path {
        match self {
            Self::Given(path) => path,
            Self::Temporary(path) => path,
        }
    }
}

impl Journal {
    /// Without a `path`, the log goes to a temporary file.
    pub fn new(path: Option<&Path>) -> Self {
        let created = match path {
            Some(path) => File::create(path).map(|file| (file, Kept::Given(path.into()))),
            None => {
                NamedTempFile::new().map(NamedTempFile::into_parts).map(|(file, path)| (file, Kept::Temporary(path)))
            }
        };
        Self(Mutex::new(created.map(|(file, kept)| Open {
            file: BufWriter::new(file),
            kept,
            unfinished: Default::default(),
        })))
    }

    pub fn add(&self, stream: usize, bytes: &[u8]) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(open) = &mut *state
            && let Err(error) = open.add(stream, bytes)
        {
            *state = Err(error);
        }
    }

    /// Adds a line that the command did not print, after all that it did.
    pub fn add_own_line(&self, text: &str) {
        // A stream's unfinished line is written when the log is finished, in the order of the streams.
        self.add(OWN_STREAM, text.as_bytes());
    }

    pub fn finish(&self) -> Result<Kept, String> {
        let state = std::mem::replace(
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner),
            Err(io::Error::other("it is closed")),
        );
        let close = |mut open: Open| {
            for stream in 0..open.unfinished.len() {
                if !open.unfinished[stream].is_empty() {
                    open.add(stream, b"\n")?;
                }
            }
            Ok(open.kept)
        };
        state.and_then(close).map_err(|error| format!("the log could not be kept: {error}"))
    }
}

impl Open {
    fn add(&mut self, stream: usize, bytes: &[u8]) -> io::Result<()> {
        let (stamp, line) =
            (format!("{} ", humantime::format_rfc3339_millis(SystemTime::now())), &mut self.unfinished[stream]);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            // With binary output left in, the whole log would be refused as no text.
            line.extend(piece.iter().map(|&byte| if is_binary_byte(byte) { b'?' } else { byte }));
            if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
                line.push(b'\n');
            }
            if line.ends_with(b"\n") {
                self.file.write_all(stamp.as_bytes())?;
                self.file.write_all(line)?;
                line.clear();
            }
        }
        self.file.flush()
    }
}
