//! The flags for what leaves the machine, and the secrets that it must not hold.

use std::num::NonZeroUsize;

use clap::Args;
use whyred_parser::Error;
use whyred_parser::internal::{
    Budget, Choice, Hashing, Input, LOCAL_BASE, Log, LogText, Options, Redaction, Secrets, ShareOptions, load_now,
};

use crate::console::tell;
use crate::terminal::part;

#[derive(Args, Clone)]
#[command(next_help_heading = "Links")]
pub struct Sharing {
    /// The address of the page that links open in
    #[arg(long, value_name = "URL", env = "WHYRED_BASE_URL")]
    base: Option<String>,
    /// The longest link, in characters
    #[arg(long, value_name = "N", default_value_t = Budget::DEFAULT)]
    max_length: usize,
    /// A note for whoever opens the link
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub note: String,
    /// Lead with this finding, marked as your choice; the first is 1
    #[arg(long, value_name = "N")]
    pub cause: Option<NonZeroUsize>,
    #[command(flatten)]
    redacting: Redacting,
}

#[derive(Args, Clone)]
pub struct Redacting {
    /// Redact these too; secrets always are
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = ["emails", "ips", "homes"])]
    redact: Vec<String>,
    /// Redact this text wherever it stands; may be repeated
    #[arg(long, value_name = "TEXT")]
    redact_text: Vec<String>,
}

impl Sharing {
    pub fn has_base(&self) -> bool {
        self.valid_base().is_some()
    }

    /// Complains if the page's address is none. An empty one counts as not given, since an unset variable of a CI is
    /// empty. Clap does not check this, because a bad address must not keep `whyred run` from running its command.
    pub fn check_base(&self) -> Result<(), String> {
        match self.base.as_deref() {
            Some(base) if !base.is_empty() && !is_web_address(base) => Err(format!(
                "--base or WHYRED_BASE_URL is {base:?}, but must be the page's whole address, starting with https://"
            )),
            _ => Ok(()),
        }
    }

    fn valid_base(&self) -> Option<&str> {
        self.base.as_deref().filter(|base| is_web_address(base))
    }

    /// Complains if `--cause` names a finding that `log` does not have.
    pub fn check_cause(&self, log: &Log) -> Result<(), String> {
        if let Some(number) = self.cause {
            part::numbered(&log.build, number.get())?;
        }
        Ok(())
    }

    pub fn warn_if_local(&self) {
        if !self.has_base() {
            tell(&format!("the link opens only on this machine, at {LOCAL_BASE}; give --base or set WHYRED_BASE_URL"));
        }
    }

    pub fn options(&self) -> ShareOptions {
        ShareOptions {
            base: self.valid_base().unwrap_or(LOCAL_BASE).into(),
            max_length: self.max_length,
            note: self.note.clone(),
            selection: None,
            cause: self.cause.map(|number| Choice::Finding(number.get() - 1)),
            redaction: self.redacting.choices(),
        }
    }
}

impl Redacting {
    pub fn choices(&self) -> Redaction {
        let [emails, addresses, homes] =
            ["emails", "ips", "homes"].map(|what| self.redact.iter().any(|chosen| chosen == what));
        Redaction { emails, addresses, homes, texts: self.redact_text.clone() }
    }
}

/// The secrets of our own environment and of `logs`, the last of which is the one that is shared. A CI masks the
/// secrets that it gave a job in the job's log, but not in a link that the job prints.
pub fn secrets(logs: &[&LogText]) -> Result<Secrets, Error> {
    let mut secrets = Secrets::default();
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    secrets.learn_variables(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))));
    // The command that we run may have been given one, too.
    secrets.learn_variables([(String::new(), std::env::args_os().map(lossy).collect::<Vec<_>>().join(" "))]);
    for log in logs {
        secrets = pollster::block_on(secrets.with_log(log, async || {}))?;
    }
    Ok(secrets)
}

/// The secret values of all `inputs`. What cannot be read is passed over here, and reported when its own turn comes.
pub fn secrets_of_all(inputs: &[Input]) -> Result<Secrets, Error> {
    let mut all = Secrets::default();
    for input in inputs {
        let log = load_now(input.clone(), Options { hashing: Hashing::Never, ..Options::default() });
        if let Ok(log) = log {
            all.learn_values_of(&secrets(&[&log.text])?)?;
        }
    }
    Ok(all)
}

/// The secrets of `log`, together with `others`.
pub fn secrets_with(log: &Log, others: &Secrets) -> Result<Secrets, Error> {
    let mut all = secrets(&[&log.text])?;
    all.learn_values_of(others)?;
    Ok(all)
}

fn is_web_address(text: &str) -> bool {
    ["https://", "http://", "file://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains(char::is_whitespace)
}
