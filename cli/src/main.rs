//! The `whyred` command: a thin shell around the parser.

mod files;
mod terminal;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use whyred_parser::internal::words;
use whyred_parser::{Build, Status};

const EXAMPLES: &str = "Examples:
  whyred build.log                   the verdict, the cause and the step tree
  whyred logs_1234.zip --json        a whole GitHub run, as a report for programs
  make 2>&1 | whyred - --exit-status";

/// Tells you why your build is red.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true)]
struct Command {
    #[command(flatten)]
    input: Input,
    /// Print the report as JSON; one report after the other for several builds
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a build did not succeed
    #[arg(long)]
    exit_status: bool,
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

fn main() -> ExitCode {
    let command = Command::parse();
    let mut unread = false;
    let mut builds = Vec::new();
    for result in files::read(&command.input.files, command.input.rules.as_deref()) {
        match result {
            Ok(build) => builds.push(build),
            Err(message) => {
                eprintln!("whyred: {}", words::printable(&message));
                unread = true;
            }
        }
    }
    match print(&builds, command.json) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("whyred: cannot write the output: {error}");
            ExitCode::from(2)
        }
        _ if unread => ExitCode::from(2),
        _ if command.exit_status && builds.iter().any(|build| build.verdict.status != Status::Success) => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    }
}

fn print(builds: &[Build], json: bool) -> io::Result<()> {
    if json {
        return builds.iter().try_for_each(|build| io::stdout().write_all(build.to_json().as_bytes()));
    }
    let texts: Vec<String> = builds.iter().map(terminal::render).collect();
    anstream::stdout().write_all(texts.join("\n").as_bytes())
}
