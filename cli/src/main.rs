//! The `whyred` command: a thin shell around the parser.

mod arguments;
mod cache;
mod console;
mod diff;
mod explain;
mod files;
mod github;
mod history;
mod html;
mod outputs;
mod progress;
mod reading;
mod revisions;
mod rules;
mod run;
mod sharing;
mod terminal;
mod triage;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use whyred_parser::internal::{Opened, open_link};

use crate::arguments::{Action, Command, Diff, Viewing};
use crate::console::Console;
use crate::explain::{Asked, Form, each_build};
use crate::terminal::Extent;

fn main() -> ExitCode {
    run::act_as_helper();
    let command = Command::parse();
    let mut console = Console::new(!command.json);
    if let Err(complaint) = act(&command, &mut console) {
        console.complain(&complaint);
    }
    ExitCode::from(if console.has_complained {
        2
    } else {
        u8::from(command.exit_status && console.any_red || command.fail_on_new && console.any_unexcused)
    })
}

fn act(command: &Command, console: &mut Console) -> Result<(), String> {
    let Command { ref input, json, markdown, ref sharing, .. } = *command;
    let (text, is_for_people) = match &command.action {
        Some(Action::Link { input, sharing }) => {
            return each_build(input, sharing, &Viewing::default(), Form::Link, console);
        }
        Some(Action::Diff(diff)) => (diff::report(diff)?, !diff.json),
        Some(Action::Triage(asked)) => (triage::report(asked, console)?, !asked.json),
        Some(Action::History(asked)) => (history::report(asked, console)?, !asked.json),
        Some(Action::Pr(asked)) => (github::pull::report(asked)?, true),
        Some(Action::Open { link, json }) => (open(link, *json)?, !json),
        Some(Action::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Command::command(), "whyred", &mut script);
            (String::from_utf8_lossy(&script).into(), false)
        }
        Some(Action::Man) => {
            console.print(|out| clap_mangen::Man::new(Command::command()).render(out));
            return Ok(());
        }
        Some(Action::Run(asked)) => return run::run(asked),
        // Git runs a tool for folders without a shell, so it cannot be given a subcommand.
        None if input.files.len() == 2 && input.files.iter().all(|path| path.is_dir()) => {
            if command.exit_status || input.rules.is_some() || input.baseline.is_some() {
                return Err("two folders are compared, which takes no --exit-status, --rules or --baseline".into());
            }
            let (before, after) = (input.files[0].clone(), vec![input.files[1].clone()]);
            (diff::report(&Diff { before, after, json, markdown, link: false, sharing: sharing.clone() })?, !json)
        }
        None => return each_build(input, sharing, &command.viewing, form(command), console),
    };
    console.print_text(&if is_for_people { terminal::defused(&text) } else { text });
    Ok(())
}

fn form(command: &Command) -> Form<'_> {
    match command {
        Command { json: true, .. } => Form::Json,
        Command { markdown: true, .. } => Form::Markdown,
        Command { lines: Some((first, last)), max_bytes, .. } => Form::Quoted(Asked::Lines(*first, *last), *max_bytes),
        Command { grep: Some(pattern), context, max_bytes, .. } => {
            Form::Quoted(Asked::Matches(pattern, *context), *max_bytes)
        }
        Command { brief: true, step: Some(name), max_bytes, .. } => Form::Quoted(Asked::Step(name), *max_bytes),
        Command { brief: true, max_bytes, .. } => Form::Brief(*max_bytes),
        Command { finding: Some(number), .. } => Form::Finding(number.get()),
        Command { step: Some(name), .. } => Form::Step(name),
        Command { script: true, .. } => Form::Script,
        Command { all: true, .. } => Form::Text(Extent::All),
        _ => Form::Text(Extent::Folded),
    }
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
