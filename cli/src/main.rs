//! The `whyred` command: a thin shell around the parser.

mod diff;
mod files;
mod progress;
mod terminal;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use whyred_parser::Status;
use whyred_parser::internal::{
    Budget, LOCAL_BASE, Opened, Redaction, ShareOptions, comparison_markdown, link_comparison, markdown, open_link,
    redact_comparison, words,
};

use crate::files::{Loaded, Wanted};

const EXAMPLES: &str = "Examples:
  whyred build.log                     the verdict, the cause and the step tree
  whyred logs_1234.zip --json          a whole GitHub run, as a report for programs
  make 2>&1 | whyred - --exit-status   exit with 1 unless the build passed
  whyred build.log --markdown          a summary and a link, for a pull request
  whyred red.log --baseline green.log  rank by what the passing run does not have
  whyred diff old/ new/                what a change did to recipe expectations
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
    /// Compare two recipe expectations, two folders of them, or two logs
    #[command(after_help = "Two folders need no `diff`, so in a checkout:\n  git difftool --dir-diff --extcmd whyred")]
    Diff(Diff),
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
struct Diff {
    /// The earlier file or folder, or the passing run
    before: PathBuf,
    /// The later file or folder, or the failing run
    after: PathBuf,
    /// Print the changes as JSON
    #[arg(long, group = "form")]
    json: bool,
    /// Print a summary and a permalink in Markdown
    #[arg(long, group = "form")]
    markdown: bool,
    /// Print a permalink
    #[arg(long, group = "form")]
    link: bool,
    #[command(flatten)]
    sharing: Sharing,
}

#[derive(Args)]
struct Input {
    /// Build logs or recipe expectations, compressed or not; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Your own rules, as the page exports them
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// A passing run of the same job: what it has too ranks lower
    #[arg(long, value_name = "GOOD")]
    baseline: Option<PathBuf>,
}

#[derive(Args, Clone)]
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

/// Standard output, and what else the exit status depends on.
struct Console {
    out: BufWriter<anstream::Stdout>,
    has_printed: bool,
    has_complained: bool,
    any_red: bool,
}

fn main() -> ExitCode {
    let command = Command::parse();
    // JSON has no colours, and looking for some to take out would cost as much as writing it.
    let out = if command.json { anstream::AutoStream::always_ansi(io::stdout()) } else { anstream::stdout() };
    let out = BufWriter::with_capacity(1 << 16, out);
    let mut console = Console { out, has_printed: false, has_complained: false, any_red: false };
    if let Err(complaint) = run(&command, &mut console) {
        console.complain(&complaint);
    }
    ExitCode::from(if console.has_complained { 2 } else { u8::from(command.exit_status && console.any_red) })
}

fn run(command: &Command, console: &mut Console) -> Result<(), String> {
    let Command { input, json, markdown, sharing, .. } = command;
    let text = match &command.action {
        Some(Action::Link { input, sharing }) => return each_build(input, sharing, Form::Link, console),
        Some(Action::Diff(diff)) => compare(diff)?,
        Some(Action::Open { link, json }) => open(link, *json)?,
        // Git runs a tool for folders without a shell, so it cannot be given a subcommand.
        None if input.files.len() == 2 && input.files.iter().all(|path| path.is_dir()) => {
            if command.exit_status || input.rules.is_some() || input.baseline.is_some() {
                return Err("two folders are compared, which takes no --exit-status, --rules or --baseline".into());
            }
            let [before, after] = [0, 1].map(|side| input.files[side].clone());
            compare(&Diff { before, after, json: *json, markdown: *markdown, link: false, sharing: sharing.clone() })?
        }
        None if *json => return each_build(input, sharing, Form::Json, console),
        None => return each_build(input, sharing, if *markdown { Form::Markdown } else { Form::Text }, console),
    };
    console.print(|out| out.write_all(text.as_bytes()));
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Json,
    Markdown,
    Link,
}

fn each_build(input: &Input, sharing: &Sharing, form: Form, console: &mut Console) -> Result<(), String> {
    let (rules, options) = (files::rules(input.rules.as_deref())?, sharing.options());
    let wanted = match form {
        Form::Text => Wanted::Text,
        Form::Json => Wanted::Report,
        Form::Markdown | Form::Link => Wanted::Link(&options),
    };
    let baseline = input.baseline.as_deref().map(files::open).transpose()?;
    let opened = input.files.iter().filter_map(|path| files::open(path).map_err(|why| console.complain(&why)).ok());
    for input in files::inputs(opened.collect())? {
        let baseline = baseline.clone().map(|file| files::baseline(vec![file], &rules)).transpose()?;
        match files::load(input, &rules, baseline, wanted) {
            Ok(loaded) => {
                console.any_red |= loaded.build.verdict.status != Status::Success;
                console.print(|out| print(loaded, form, out));
            }
            Err(complaint) => console.complain(&complaint),
        }
    }
    if matches!(wanted, Wanted::Link(_)) && console.has_printed {
        sharing.warn_if_local();
    }
    Ok(())
}

fn print(Loaded { build, contrast, shared }: Loaded, form: Form, out: &mut dyn Write) -> io::Result<()> {
    match (form, shared) {
        (Form::Json, _) => build.write_json(contrast.as_ref(), out),
        (Form::Link, Some(shared)) => writeln!(out, "{}", shared.url),
        (_, Some(shared)) => write!(out, "{}", markdown(&shared.digest, &shared.url)),
        (_, None) => {
            let against = contrast.map(|it| terminal::comparison::render_against(&it.comparison));
            write!(out, "{}{}", terminal::render(&build), against.unwrap_or_default())
        }
    }
}

fn compare(diff: &Diff) -> Result<String, String> {
    if !diff.sharing.note.is_empty() {
        return Err("a comparison's link holds no note; leave out --note".into());
    }
    let is_from_git = std::env::var_os("GIT_DIFFTOOL_EXTCMD").is_some();
    let comparison = diff::compare([&diff.before, &diff.after], is_from_git)?;
    if !diff.link && !diff.markdown {
        return Ok(if diff.json { comparison.to_json() } else { terminal::comparison::render(&comparison) });
    }
    let options = diff.sharing.options();
    let (url, _) = link_comparison(&comparison, &options).map_err(|error| format!("no link: {error}"))?;
    diff.sharing.warn_if_local();
    Ok(if diff.link {
        url + "\n"
    } else {
        comparison_markdown(&redact_comparison(&comparison, &options.redaction), &url)
    })
}

fn open(link: &str, json: bool) -> Result<String, String> {
    let text =
        if link == "-" { io::read_to_string(io::stdin()).map_err(|error| error.to_string())? } else { link.into() };
    Ok(match open_link(&text).map_err(|error| error.to_string())? {
        Opened::Build(digest) if json => digest.to_json(),
        Opened::Build(digest) => terminal::render_digest(&digest),
        Opened::Comparison(comparison) if json => comparison.to_json(),
        Opened::Comparison(comparison) => terminal::comparison::render(&comparison),
    })
}

impl Console {
    /// A blank line stands between two outputs. A reader that has left, as `head` does, is no fault.
    fn print(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let gap = if std::mem::replace(&mut self.has_printed, true) { "\n" } else { "" };
        let out = &mut self.out;
        let written = out.write_all(gap.as_bytes()).and_then(|()| write(out)).and_then(|()| out.flush());
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.complain(&format!("cannot write: {error}"));
        }
    }

    fn complain(&mut self, complaint: &str) {
        self.has_complained = true;
        let _ = writeln!(io::stderr(), "whyred: {}", words::printable(complaint));
    }
}

impl Sharing {
    fn warn_if_local(&self) {
        if self.base.is_none() {
            eprintln!(
                "whyred: the link opens only on this machine, at {LOCAL_BASE}; give --base or set WHYRED_BASE_URL"
            );
        }
    }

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
