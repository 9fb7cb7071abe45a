//! Why an input could not be read.

use std::fmt;

/// Why an input could not be read. It displays as a phrase to put after the file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing in it but white space.
    Empty,
    /// The input is no text. The value says what it is.
    Binary(&'static str),
    /// The input is JSON that breaks off or is malformed before anything useful.
    Json {
        /// The line of the fault, counted from 1.
        line: u64,
        /// The column of the fault, counted from 1.
        column: u64,
        /// What is wrong there.
        problem: String,
    },
    /// The input is valid JSON, but of no build. The value says what it is.
    OtherJson(String),
    /// The input is past one of the limits, which the value names.
    TooLarge(String),
    /// The input is an archive from which nothing can be read.
    Damaged(String),
    /// Two inputs cannot be compared. The value says why.
    Unlike(String),
    /// The user's rules are faulty.
    Rules(String),
    /// Reading it failed.
    Io(String),
}

impl Error {
    /// The whole phrase for this error in the input `name`.
    #[doc(hidden)]
    pub fn about(&self, name: &str) -> String {
        match self {
            Self::Unlike(why) => format!("cannot compare: {why}"),
            _ => format!("{name}: {self}"),
        }
    }

    pub(crate) fn too_large(what: &str, limit: u64) -> Self {
        let size = if limit >= 1 << 30 { format!("{} GiB", limit >> 30) } else { format!("{} MiB", limit >> 20) };
        Self::TooLarge(format!("{size} for {what}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "it is empty"),
            Self::Binary(what) => write!(f, "it is {what}, not a text log"),
            Self::Json { line, column, problem } => write!(f, "the JSON {problem} at line {line}, column {column}"),
            Self::OtherJson(what) => {
                write!(f, "it is JSON, but no recipe expectation or Buildbucket build: it holds {what}")
            }
            Self::TooLarge(limit) => write!(f, "it is over the limit of {limit}"),
            Self::Damaged(why) => write!(f, "nothing in it can be read: {why}"),
            Self::Unlike(why) => write!(f, "{why}"),
            Self::Rules(why) => write!(f, "your rules are faulty: {why}"),
            Self::Io(why) => write!(f, "it could not be read: {why}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
