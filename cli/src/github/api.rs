//! Calls `gh api`, and says what is missing if that fails.

use std::fs::File;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// `gh` exits with this if nobody is logged in.
const NO_LOGIN: i32 = 4;

pub struct Repository {
    /// Without this, `gh` takes its usual one.
    pub host: Option<String>,
    /// `OWNER/NAME`.
    pub name: String,
}

pub struct Refusal {
    pub status: Option<u16>,
    pub message: String,
}

impl Repository {
    /// The repository that `gh` takes the working directory for, and GitHub's description of it.
    pub fn of_checkout() -> Result<(Self, Value), String> {
        let about = Self { host: None, name: "{owner}/{repo}".into() }.get("")?;
        Ok((Self::at(text(&about["html_url"])).ok_or("GitHub gave no address for the repository")?.0, about))
    }

    /// The repository of an address such as `https://github.com/OWNER/NAME/pull/1`, and the rest of its path.
    pub fn at(address: &str) -> Option<(Self, Vec<&str>)> {
        let parts: Vec<&str> = address.strip_prefix("https://")?.split(['?', '#']).next()?.split('/').collect();
        let is_name = |part: &&str| {
            part.starts_with(|c: char| c != '-')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c))
        };
        let [host, owner, name] = *parts.first_chunk().filter(|first| first.iter().all(is_name))?;
        Some((Self { host: Some(host.into()), name: format!("{owner}/{name}") }, parts[3..].to_vec()))
    }

    pub fn get(&self, path: &str) -> Result<Value, Refusal> {
        Ok(self.pages(&[&self.path(path)], None)?.pop().unwrap_or_default())
    }

    /// The items on every page of a list. They stand under `key`, unless a page is itself a list.
    pub fn list(&self, path: &str, key: &str) -> Result<Vec<Value>, Refusal> {
        let joint = if path.contains('?') { '&' } else { '?' };
        let pages = self.pages(&["--paginate", &self.path(&format!("{path}{joint}per_page=100"))], None)?;
        Ok(pages.iter().flat_map(|page| page.as_array().or(page[key].as_array())).flatten().cloned().collect())
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<(), Refusal> {
        self.pages(&["--method", method, "--input", "-", &self.path(path)], Some(body)).map(drop)
    }

    pub fn download(&self, path: &str, to: &File) -> Result<(), Refusal> {
        let get = |flags: &[&str]| {
            let file = to.try_clone().map_err(|error| error.to_string())?;
            self.gh(&[flags, &[&self.path(path)]].concat(), None, file.into()).map(drop)
        };
        // A log has colours. A recent `gh` gives those only on request, and an older one lacks the flag.
        match get(&["--allow-escape-sequences"]) {
            Err(refusal) if refusal.message.starts_with("unknown flag") => get(&[]),
            result => result,
        }
    }

    /// The login that `gh` acts as. A workflow's own token may not ask for that.
    pub fn own_login(&self) -> Result<String, Refusal> {
        match self.pages(&["user"], None) {
            Err(Refusal { status: Some(403), .. }) => Ok("github-actions[bot]".into()),
            pages => Ok(text(&pages?.pop().unwrap_or_default()["login"]).into()),
        }
    }

    fn path(&self, path: &str) -> String {
        format!("repos/{}/{path}", self.name).trim_end_matches('/').into()
    }

    fn pages(&self, words: &[&str], body: Option<&Value>) -> Result<Vec<Value>, Refusal> {
        let output = self.gh(words, body, Stdio::piped())?;
        let pages: Result<_, _> = serde_json::Deserializer::from_slice(&output).into_iter().collect();
        Ok(pages.map_err(|error| format!("gh gave no JSON: {error}"))?)
    }

    fn gh(&self, words: &[&str], body: Option<&Value>, stdout: Stdio) -> Result<Vec<u8>, Refusal> {
        let run = || {
            let mut gh = Command::new("gh");
            gh.arg("api").args(self.host.iter().flat_map(|host| ["--hostname", host])).args(words);
            // With these set, `gh` would colour its JSON.
            gh.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
            let mut gh = gh.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped()).spawn()?;
            // If `gh` has left already, its own message says why.
            let _ = gh.stdin.take().zip(body).map(|(mut input, body)| input.write_all(body.to_string().as_bytes()));
            gh.wait_with_output()
        };
        let output = run().map_err(|error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => "this needs GitHub's own command, gh; get it from https://cli.github.com".into(),
            _ => format!("gh cannot be run: {error}"),
        })?;
        let said = String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_string();
        let status = said.rsplit_once("HTTP ").and_then(|(_, rest)| rest.get(..3)?.parse().ok());
        let message = match (output.status.code(), status) {
            (Some(0), _) => return Ok(output.stdout),
            (Some(NO_LOGIN), _) | (_, Some(401)) => {
                "gh has no valid login; run `gh auth login`, or set GH_TOKEN".into()
            }
            (_, Some(403 | 404)) if !said.contains("rate limit") => {
                let path = words.last().and_then(|path| path.split('?').next()).unwrap_or_default();
                let needed = if path.contains("/actions/") {
                    "actions: read"
                } else if body.is_some() {
                    "pull-requests: write"
                } else {
                    "pull-requests: read"
                };
                format!("{path} does not exist, or gh's login lacks the permission `{needed}` ({said})")
            }
            _ => said,
        };
        Err(Refusal { status, message })
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { status: None, message }
    }
}

impl From<Refusal> for String {
    fn from(refusal: Refusal) -> Self {
        refusal.message
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn encoded(value: &str) -> String {
    utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
}
