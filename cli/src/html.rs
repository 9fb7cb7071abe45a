//! `--html` and `--open`: the viewer and the redacted log as one file.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::arguments::Viewing;
use crate::sharing::Outgoing;

/// The page as one file. It is empty in a command that was built without the page.
const VIEWER: &str = include_str!(concat!(env!("OUT_DIR"), "/viewer.html"));
/// A browser cannot open a page that holds more than this.
const MOST_PACKED_BYTES: usize = 300_000_000;

impl Viewing {
    pub fn is_wanted(&self) -> bool {
        self.html.is_some() || self.open
    }

    /// Writes the page, and shows it if that was asked for.
    pub fn deliver(&self, outgoing: &Outgoing) -> Result<(), String> {
        let path = self.html.clone().map_or_else(temporary_path, Ok)?;
        write(outgoing, &path)?;
        if self.open { show(&path) } else { Ok(()) }
    }
}

/// Writes the page to `path`. `public/boot.js` reads what this adds to the viewer.
pub fn write(outgoing: &Outgoing, path: &Path) -> Result<(), String> {
    let Some((head, body)) = VIEWER.find("<noscript").map(|at| VIEWER.split_at(at)) else {
        return Err("this whyred was built without the viewer; use one from a release or from `script/build`".into());
    };
    let mut packed = Vec::new();
    let saved = outgoing.save(&mut packed)?;
    if packed.len() > MOST_PACKED_BYTES {
        return Err("the log is over 300 MB even when compressed, which is too much for one HTML file".into());
    }
    let script = |attribute: &str, content: &[u8]| {
        format!(r#"<script type="application/octet-stream" {attribute}>{}</script>"#, BASE64_STANDARD.encode(content))
    };
    let log = script(&format!(r#"data-log="{}""#, utf8_percent_encode(&saved.name, NON_ALPHANUMERIC)), &packed);
    let manifest = script(r#"data-manifest="whyred-manifest.json""#, saved.manifest.as_bytes());
    fs::write(path, [head, &log, &manifest, body].concat())
        .map_err(|error| format!("{} cannot be written: {error}", path.display()))
}

/// A file for `--open` that outlives the command, since the browser reads it later.
fn temporary_path() -> Result<PathBuf, String> {
    let file = tempfile::Builder::new().prefix("whyred-").suffix(".html").disable_cleanup(true).tempfile();
    file.map(|file| file.path().into()).map_err(|error| format!("no temporary file can be made: {error}"))
}

fn show(path: &Path) -> Result<(), String> {
    open::that_detached(path)
        .map_err(|_| format!("{} is written, but no browser could be started to open it", path.display()))
}
