//! The command line. The comments on its fields are the text of `--help`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use whyred_parser::internal::ShareOptions;

use crate::sharing::{Redacting, Sharing};

const EXAMPLES: &str = "Examples:
  whyred build.log                     the verdict, the cause and the step tree
  whyred logs_1234.zip --json          a whole GitHub run, as a report for programs
  whyred run -- make                   run it, and explain a failure
  whyred build.log --open              the whole log, in the browser
  whyred build.log --markdown          a summary and a link, for a pull request
  whyred build.log --brief             the whole failure as plain text, for an assistant
  whyred triage logs/                  many logs, grouped by cause
  whyred history runs/                 what is new, broken or flaky in many runs
  whyred red.log --baseline main/      lead with what earlier runs do not have
  whyred pr                            the red jobs of this branch's pull request
  whyred diff main..change             what a change did to recipe expectations
  whyred link build.log --base https://example.com/whyred/
  whyred open 'https://example.com/whyred/#d=1b...'";

/// Tells you why your build is red.
#[derive(Parser)]
#[command(name = "whyred", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Command {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    pub input: Input,
    /// Print the report as JSON; one after the other for several builds
    #[arg(long, group = "form")]
    pub json: bool,
    /// Print a summary and a permalink in Markdown
    #[arg(long, group = "form")]
    pub markdown: bool,
    /// Print the whole failure as redacted plain text
    #[arg(long, group = "redacted", conflicts_with_all = ["json", "markdown", "finding", "script", "all"])]
    pub brief: bool,
    /// Print these lines, redacted and numbered
    #[arg(long, value_name = "A-B", groups = ["form", "redacted"], value_parser = line_range)]
    pub lines: Option<(u64, u64)>,
    /// Print the lines that match this regular expression, redacted and numbered
    #[arg(long, value_name = "PATTERN", groups = ["form", "redacted"], allow_hyphen_values = true)]
    pub grep: Option<String>,
    /// Print this many lines around each match
    #[arg(short = 'C', long, value_name = "N", requires = "grep", default_value_t = 0, hide_default_value = true)]
    pub context: u64,
    /// The most bytes that --brief, --lines or --grep prints
    #[arg(long, value_name = "N", requires = "redacted", default_value_t = ShareOptions::BRIEF_BYTES)]
    pub max_bytes: usize,
    /// Print one finding whole; the first is 1
    #[arg(long, value_name = "N", group = "form")]
    pub finding: Option<NonZeroUsize>,
    /// Print the output of the step with this name, or with this in its name; with --brief, its end, redacted
    #[arg(long, value_name = "NAME", group = "form")]
    pub step: Option<String>,
    /// Print a recipe's steps and commands, in order
    #[arg(long, group = "form")]
    pub script: bool,
    /// Print every step, finding and failed test
    #[arg(long, group = "form")]
    pub all: bool,
    #[command(flatten)]
    pub viewing: Viewing,
    /// Exit with 1 if a build did not succeed
    #[arg(long)]
    pub exit_status: bool,
    /// Exit with 0 only if the build passed, or every failure in it is known from the baseline
    #[arg(long, requires = "baseline", conflicts_with = "exit_status")]
    pub fail_on_new: bool,
    #[command(flatten)]
    pub sharing: Sharing,
}

#[derive(Subcommand)]
pub enum Action {
    /// Run a command, pass its output through, explain a failure, and exit as it did
    Run(Run),
    /// Print a permalink
    Link {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        sharing: Sharing,
    },
    /// Compare two recipe expectations, two folders of them, or two logs
    #[command(after_help = "Two folders need no `diff`, so in a checkout:\n  git difftool --dir-diff --extcmd whyred")]
    Diff(Diff),
    /// Group many logs by their causes
    Triage(Triage),
    /// Say of each failure in many runs of a job whether it is new, broken or flaky
    History(History),
    /// Explain the red jobs of a pull request on GitHub, through gh
    Pr(Pr),
    /// Show the digest inside a permalink
    Open {
        /// The link; - for standard input
        link: String,
        /// Print it in the shape of the JSON report
        #[arg(long)]
        json: bool,
    },
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct Run {
    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
    /// Do not pass the output on; print one line on success, and say where the log is kept
    #[arg(long)]
    pub quiet: bool,
    /// Explain a failure as redacted plain text
    #[arg(long)]
    pub brief: bool,
    /// The most bytes that --brief prints
    #[arg(long, value_name = "N", requires = "brief", default_value_t = ShareOptions::BRIEF_BYTES)]
    pub max_bytes: usize,
    /// Print the report as JSON
    #[arg(long, requires = "quiet", conflicts_with = "brief")]
    pub json: bool,
    /// Keep the log here, with a time for each line; it is not redacted
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// An earlier run of the same command, a folder of runs or a history: what is new comes first
    #[arg(long, value_name = "OLD")]
    pub baseline: Option<PathBuf>,
    /// Exit with 0 if every failure is known from the baseline
    #[arg(long, requires = "baseline")]
    pub fail_on_new: bool,
    #[command(flatten)]
    pub viewing: Viewing,
    #[command(flatten)]
    pub sharing: Sharing,
}

impl Run {
    /// The name of the command's program, without its folder.
    pub fn program(&self) -> String {
        Path::new(&self.command[0]).file_name().unwrap_or_default().display().to_string()
    }
}

#[derive(Args, Default)]
pub struct Viewing {
    /// Also write the viewer and the redacted log as one file
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
    /// Also show the redacted log in the browser
    #[arg(long)]
    pub open: bool,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier file or folder, or the passing run; or two revisions of git, as A..B or A...B
    pub before: PathBuf,
    /// The later file or folder, or the failing run; after revisions, paths that narrow them
    pub after: Vec<PathBuf>,
    /// Print the changes as JSON
    #[arg(long, group = "form")]
    pub json: bool,
    /// Print a summary and a permalink in Markdown
    #[arg(long, group = "form")]
    pub markdown: bool,
    /// Print a permalink
    #[arg(long, group = "form")]
    pub link: bool,
    #[command(flatten)]
    pub sharing: Sharing,
}

#[derive(Args)]
pub struct Triage {
    /// Logs, and folders or archives of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// An earlier triage, as its JSON or as its logs: each cause is marked new, still or fixed
    #[arg(long, value_name = "OLD")]
    pub since: Option<PathBuf>,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Print the logs and their causes as redacted JSON
    #[arg(long)]
    pub json: bool,
    /// Print a redacted summary that fits a chat message
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    #[command(flatten)]
    pub redacting: Redacting,
}

#[derive(Args)]
pub struct History {
    /// Runs, each a log, a report, an archive or a folder; a folder of runs; or a history's JSON
    #[arg(value_name = "PATH", required_unless_present = "github")]
    pub paths: Vec<PathBuf>,
    /// Read the last runs of this workflow on the default branch, through gh
    #[arg(long, value_name = "WORKFLOW")]
    pub github: Option<String>,
    /// How many of them
    #[arg(long, value_name = "N", requires = "github", default_value_t = 20)]
    pub runs: usize,
    /// Neither use nor keep downloaded logs
    #[arg(long, requires = "github")]
    pub no_cache: bool,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Print it as redacted JSON, which can be given as a PATH later
    #[arg(long)]
    pub json: bool,
    /// Print it as a redacted table
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    #[command(flatten)]
    pub redacting: Redacting,
}

#[derive(Args)]
pub struct Pr {
    /// A pull request's number, or the address of one, of a run or of a job; else that of the current branch
    #[arg(value_name = "NUMBER | URL")]
    pub target: Option<String>,
    /// Take the open pull request whose head is this commit, and do nothing if there is none
    #[arg(long, value_name = "SHA", conflicts_with = "target")]
    pub commit: Option<String>,
    /// Keep one redacted comment on the pull request up to date
    #[arg(long)]
    pub comment: bool,
    /// Neither use nor keep downloaded logs
    #[arg(long)]
    pub no_cache: bool,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    #[command(flatten)]
    pub sharing: Sharing,
}

#[derive(Args)]
pub struct Input {
    /// Build logs or recipe expectations, compressed or not; - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// An earlier run of the same job, a folder of runs or a history: what is new comes first
    #[arg(long, value_name = "OLD")]
    pub baseline: Option<PathBuf>,
    /// The status that the log's command ended with; it decides the verdict
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub exit_code: Option<i32>,
}

fn line_range(text: &str) -> Result<(u64, u64), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let lines = first.parse().ok().zip(last.parse().ok());
    lines.filter(|&(first, last)| 0 < first && first <= last).ok_or("give the first line and the last, as in 120-180")
}
