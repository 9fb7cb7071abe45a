//! The flags for what leaves the machine, and the secrets that it must not hold.

use std::io::Write;
use std::num::NonZeroUsize;

use clap::Args;
use whyred_parser::internal::{
    Archive, Budget, Choices, Log, Redaction, Secrets, ShareOptions, Shareable, Shared, save, share, survey,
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

/// A log that is ready to leave the machine.
pub struct Outgoing<'a> {
    pub log: &'a Log,
    pub secrets: Secrets,
    pub options: ShareOptions,
}

impl<'a> Outgoing<'a> {
    /// What the flags do not say is as the log's sender chose it. `outside` are secrets that are known from elsewhere.
    pub fn new(log: &'a Log, sharing: &Sharing, outside: &Secrets) -> Result<Self, String> {
        let mut options = sharing.options();
        let (given, received) = (options.choices, log.received.clone());
        let shown = log.shown().map_err(|error| error.to_string())?;
        let cause = sharing.cause.map(|number| part::numbered(&shown, number.get())).transpose()?;
        options.choices = Choices {
            note: if given.note.is_empty() { received.note } else { given.note },
            selection: received.selection,
            cause: cause.map(|finding| finding.as_choice()).or(received.cause),
            redaction: given.redaction,
        };
        Ok(Self { log, secrets: secrets_of(log, outside)?, options })
    }

    pub fn share(&self) -> Result<Shared, String> {
        share(Shareable::Log(self.log), &self.secrets, &self.options).map_err(|error| error.to_string())
    }

    /// Writes the whole log, redacted and gzipped.
    pub fn save(&self, to: &mut impl Write) -> Result<Archive, String> {
        let saved = save(self.log, &self.secrets, &self.options.choices, async |bytes| to.write_all(bytes));
        pollster::block_on(saved).map_err(|error| error.to_string())
    }
}

impl Sharing {
    /// Whether others can open the links.
    pub fn has_public_base(&self) -> bool {
        self.valid_base().is_some_and(|base| !ShareOptions::is_private(base))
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

    pub fn warn_if_local(&self) {
        if self.valid_base().is_none() {
            tell(&format!(
                "the link opens only on this machine, at {}; give --base or set WHYRED_BASE_URL",
                ShareOptions::LOCAL_BASE
            ));
        }
    }

    pub fn options(&self) -> ShareOptions {
        ShareOptions {
            base: self.valid_base().unwrap_or(ShareOptions::LOCAL_BASE).into(),
            max_length: self.max_length,
            choices: Choices { note: self.note.clone(), redaction: self.redacting.choices(), ..Choices::default() },
            ..ShareOptions::default()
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

/// The secrets of our own environment and arguments. A CI masks the secrets that it gave a job in the job's log, but not
/// in a link that the job prints.
pub fn secrets_at_hand() -> Secrets {
    with_secrets_at_hand(Secrets::default())
}

pub fn with_secrets_at_hand(mut secrets: Secrets) -> Secrets {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    secrets.learn_variables(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))));
    // The command that we run may have been given one, too.
    secrets.learn_variables([(String::new(), std::env::args_os().map(lossy).collect::<Vec<_>>().join(" "))]);
    secrets
}

pub fn secrets_of(log: &Log, outside: &Secrets) -> Result<Secrets, String> {
    pollster::block_on(survey(log, outside, async || {})).map_err(|error| error.to_string())
}

fn is_web_address(text: &str) -> bool {
    ["https://", "http://", "file://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains(char::is_whitespace)
}
