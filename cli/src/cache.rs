//! A folder of logs that only its owner can read. It forgets what is old, and keeps to a size.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::{NamedTempFile, TempDir};

use crate::files::complaint;

const LONGEST_STAY: Duration = Duration::from_secs(14 * 24 * 3600);
const MOST_BYTES: u64 = 500_000_000;

pub struct Cache {
    folder: PathBuf,
    /// A cache that is not to last goes when this is dropped.
    _passing: Option<TempDir>,
}

impl Cache {
    pub fn open(is_lasting: bool) -> Result<Self, String> {
        if !is_lasting {
            let passing = tempfile::tempdir().map_err(|error| format!("no temporary folder can be made: {error}"))?;
            return Ok(Self { folder: passing.path().into(), _passing: Some(passing) });
        }
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let root = variable("XDG_CACHE_HOME")
            .or(variable("LOCALAPPDATA"))
            .or(variable("HOME").map(|home| home.join(".cache")));
        let folder = root.ok_or("there is no folder for a cache; set XDG_CACHE_HOME")?.join("whyred").join("logs");
        DirBuilder::new().recursive(true).create(&folder).map_err(|error| complaint(&folder, &error))?;
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(|error| complaint(&folder, &error))?;
        prune(&folder);
        Ok(Self { folder, _passing: None })
    }

    /// The file for `key`, which may not exist yet. Different keys have different files.
    pub fn path(&self, key: &[&str], ending: &str) -> PathBuf {
        let parts: Vec<String> =
            key.iter().map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string()).collect();
        self.folder.join(parts.join("-") + ending)
    }

    /// Makes the file at `path` whole or not at all.
    pub fn keep<E: From<String>>(
        &self,
        path: &Path,
        write: impl FnOnce(&mut fs::File) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut file = NamedTempFile::new_in(&self.folder).map_err(|error| complaint(&self.folder, &error))?;
        write(file.as_file_mut())?;
        Ok(file.persist(path).map(drop).map_err(|error| complaint(path, &error.error))?)
    }
}

fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let dated =
        |entry: fs::DirEntry| entry.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len(), entry.path())));
    let (mut files, mut total): (Vec<(SystemTime, u64, PathBuf)>, u64) = (entries.filter_map(dated).collect(), 0);
    files.sort_by_key(|file| Reverse(file.0));
    for (modified, size, path) in files {
        total += size;
        if total > MOST_BYTES || modified.elapsed().is_ok_and(|age| age > LONGEST_STAY) {
            let _ = fs::remove_file(path);
        }
    }
}
