//! What the tests of `whyred run` share.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const FAILS: &str = "echo DB_PASSWORD=hunter22x; echo 'src/a.c:3:5: error: hunter22x ##[add-mask]xy' >&2; exit 3";

/// A folder in which `whyred` is on the path, and no CI's variables are set.
pub struct Job(pub TempDir);

impl Job {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn shell(&self, script: &str, variables: &[(&str, &str)]) -> Output {
        let own = Path::new(env!("CARGO_BIN_EXE_whyred")).parent().unwrap();
        let path = format!("{}:{}:{}", own.display(), self.0.path().display(), std::env::var("PATH").unwrap());
        // A test run in the background inherits ignored signals, which a shell cannot take back.
        let mut bash = Command::new("env");
        bash.args(cfg!(target_os = "linux").then_some("--default-signal"))
            .args(["bash", "-c", script])
            .current_dir(&self.0)
            .env_clear()
            .env("PATH", path)
            .env("FAILS", FAILS)
            .env("ROOT", ROOT);
        bash.envs(variables.iter().copied()).stdin(Stdio::null()).output().unwrap()
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

pub fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}
