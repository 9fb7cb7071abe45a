//! The `whyred` command: a thin shell around the parser.

mod files;
mod terminal;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use whyred_parser::internal::{Budget, LOCAL_BASE, Redaction, ShareOptions, Shared, markdown, open_link, words};
use whyred_parser::{Build, Status};

const EXAMPLES: &str = "Examples:
  whyred build.log                     the verdict, the cause and the step tree
  whyred logs_1234.zip --json          a whole GitHub run, as a report for programs
  make 2>&1 | whyred - --exit-status   exit with 1 unless the build passed
  whyred build.log --markdown          a summary and a link, for a pull request
  whyred link build.log --base https://example.com/whyred/
  whyred open 'https://example.com/whyred/#d=1b...'";

/// Tells you why your build is red.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Command {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    input: Input,
    /// Print the report as JSON; one after the other for several builds
    #[arg(long)]
    json: bool,
    /// Print a summary and a permalink in Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Exit with 1 if a build did not succeed
    #[arg(long)]
    exit_status: bool,
    #[command(flatten)]
    sharing: Sharing,
}

#[derive(Subcommand)]
enum Action {
    /// Print a permalink
    Link {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        sharing: Sharing,
    },
    /// Show the digest inside a permalink
    Open {
        /// The link; - for standard input
        link: String,
        /// Print it in the shape of the JSON report
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct Input {
    /// Build logs or recipe expectations, compressed or not; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Links")]
struct Sharing {
    /// The address of the page that links open in
    #[arg(long, value_name = "URL", env = "WHYRED_BASE_URL", value_parser = web_address)]
    base: Option<String>,
    /// The longest link, in characters
    #[arg(long, value_name = "N", default_value_t = Budget::DEFAULT)]
    max_length: usize,
    /// A note for whoever opens the link
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
    /// Redact these too; secrets always are
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = ["emails", "ips", "homes"])]
    redact: Vec<String>,
    /// Redact this text wherever it stands; may be repeated
    #[arg(long, value_name = "TEXT")]
    redact_text: Vec<String>,
}

/// What to print, and what went wrong.
#[derive(Default)]
struct Outcome {
    outputs: Vec<String>,
    complaints: Vec<String>,
    any_red: bool,
}

fn main() -> ExitCode {
    let command = Command::parse();
    let outcome = match &command.action {
        Some(Action::Link { input, sharing }) => {
            each_build(input, Some(sharing), |_, shared| shared.map_or(String::new(), |shared| shared.url + "\n"))
        }
        Some(Action::Open { link, json }) => open(link, *json),
        None => {
            each_build(&command.input, command.markdown.then_some(&command.sharing), |build, shared| match shared {
                Some(shared) => markdown(&shared.digest, &shared.url),
                None if command.json => build.to_json(),
                None => terminal::render(build),
            })
        }
    };
    let mut complaints = outcome.complaints;
    let written = anstream::stdout().write_all(outcome.outputs.join("\n").as_bytes());
    complaints.extend(
        written
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
            .map(|error| format!("cannot write: {error}")),
    );
    complaints.iter().for_each(|complaint| eprintln!("whyred: {}", words::printable(complaint)));
    ExitCode::from(if complaints.is_empty() { u8::from(command.exit_status && outcome.any_red) } else { 2 })
}

fn each_build(input: &Input, sharing: Option<&Sharing>, print: impl Fn(&Build, Option<Shared>) -> String) -> Outcome {
    let mut outcome = Outcome::default();
    for result in files::read(&input.files, input.rules.as_deref(), sharing.map(Sharing::options).as_ref()) {
        match result {
            Ok((build, shared)) => {
                outcome.any_red |= build.verdict.status != Status::Success;
                outcome.outputs.push(print(&build, shared));
            }
            Err(complaint) => outcome.complaints.push(complaint),
        }
    }
    if sharing.is_some_and(|sharing| sharing.base.is_none()) && !outcome.outputs.is_empty() {
        eprintln!("whyred: the link opens only on this machine, at {LOCAL_BASE}; give --base or set WHYRED_BASE_URL");
    }
    outcome
}

fn open(link: &str, json: bool) -> Outcome {
    let text =
        if link == "-" { io::read_to_string(io::stdin()).map_err(|error| error.to_string()) } else { Ok(link.into()) };
    match text.and_then(|text| open_link(&text).map_err(|error| error.to_string())) {
        Ok(digest) => Outcome {
            outputs: vec![if json { digest.to_json() } else { terminal::render_digest(&digest) }],
            ..Outcome::default()
        },
        Err(complaint) => Outcome { complaints: vec![complaint], ..Outcome::default() },
    }
}

impl Sharing {
    fn options(&self) -> ShareOptions {
        let [emails, addresses, homes] =
            ["emails", "ips", "homes"].map(|what| self.redact.iter().any(|chosen| chosen == what));
        ShareOptions {
            base: self.base.clone().unwrap_or(LOCAL_BASE.into()),
            max_length: self.max_length,
            note: self.note.clone(),
            selection: None,
            redaction: Redaction { emails, addresses, homes, texts: self.redact_text.clone() },
        }
    }
}

fn web_address(text: &str) -> Result<String, &'static str> {
    let is_address = ["https://", "http://", "file://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains(char::is_whitespace);
    if is_address { Ok(text.into()) } else { Err("it must be the page's whole address, starting with https://") }
}
