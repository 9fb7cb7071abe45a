//! What producers attach to steps and to lines.

use serde::{Deserialize, Serialize};

use super::Place;

/// What the producer attached to a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Details {
    /// The command as a list of arguments, rather than as shell text.
    pub command: Vec<String>,
    /// The working directory.
    pub directory: Option<String>,
    /// The variables that the step overrides. `None` unsets one.
    pub environment: Vec<(String, Option<String>)>,
    /// The time limit, which need not have been hit.
    pub timeout_ms: Option<u64>,
    /// Standard input.
    pub stdin: Option<String>,
    /// If the step fails, the infrastructure is to blame.
    pub infra: bool,
    /// The step's summary in Markdown, which is shown before `text`.
    pub summary: Option<String>,
    /// The step's text, in Markdown.
    pub text: Option<String>,
    /// Every link as written, whatever its target.
    pub links: Vec<Link>,
    /// Named logs.
    pub logs: Vec<NamedLog>,
    /// Build properties that the step set, with JSON values.
    pub properties: Vec<Field>,
    /// Output that is neither an annotation nor in a named log.
    pub output: Vec<String>,
    /// All other keys, with JSON values.
    pub other: Vec<Field>,
    /// Whether the step's `luci_context` has been moved to the build's fields.
    pub(crate) shares_context: bool,
}

impl Details {
    /// Lists every string in the details.
    #[doc(hidden)]
    pub fn texts(&self) -> Vec<String> {
        let mut texts: Vec<String> = (!self.command.is_empty()).then(|| self.shell_line()).into_iter().collect();
        texts.extend(
            [&self.directory, &self.stdin, &self.summary, &self.text]
                .into_iter()
                .flatten()
                .chain(&self.output)
                .cloned(),
        );
        texts.extend(self.environment.iter().map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or(""))));
        texts.extend(self.links.iter().map(|link| format!("{}: {}", link.name, link.url)));
        texts.extend(
            self.logs.iter().map(|log| format!("{}: {}{}", log.name, log.url.as_deref().unwrap_or(""), log.text)),
        );
        texts.extend(self.properties.iter().chain(&self.other).map(|field| format!("{}: {}", field.name, field.value)));
        texts
    }

    /// The command as one line for a POSIX shell.
    pub fn shell_line(&self) -> String {
        let quoter = shlex::Quoter::new().allow_nul(true);
        let quoted = |word: &String| quoter.quote(word).map(|quoted| quoted.into_owned()).unwrap_or_default();
        self.command.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// A named link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// The label.
    pub name: String,
    /// The target, which need not be a web address.
    pub url: String,
}

/// A log that a step keeps apart from its output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NamedLog {
    /// The label.
    pub name: String,
    /// The content, each line ended by LF.
    pub text: String,
    /// Where the log is, if the input has only its address.
    pub url: Option<String>,
}

/// A name and a JSON value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The key.
    pub name: String,
    /// The value as JSON text. It is invalid if the producer wrote invalid JSON.
    pub value: String,
}

/// An error or a warning that a producer attached to a place in a source file, or to the build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Annotation {
    /// The severity that the producer gave it.
    pub severity: Severity,
    /// The source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// The column in that line.
    pub column: Option<u32>,
    /// What it says.
    pub message: String,
    /// Where in the log it first stands.
    pub place: Place,
    /// How often it stands there.
    pub count: u64,
}

/// How grave an [`Annotation`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// An error, which by itself fails nothing.
    Error,
    /// A warning.
    Warning,
    /// A remark.
    Notice,
}
