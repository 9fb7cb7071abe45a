//! `whyred FILE...`: reads each build, and prints it in one of its forms.

use std::path::PathBuf;

use whyred_parser::Status;
use whyred_parser::internal::{Hashing, Known, Log, Options, Query, Quoting, Secrets, Wanted, quote, survey_all};

use crate::arguments::{Input, Viewing};
use crate::console::Console;
use crate::history::Earlier;
use crate::rules::Rules;
use crate::sharing::{self, Outgoing, Sharing};
use crate::terminal::Extent;
use crate::terminal::part::Part;
use crate::{files, outputs, reading, terminal};

#[derive(Clone, Copy, PartialEq)]
pub enum Form<'a> {
    Text(Extent),
    Json,
    Markdown,
    Link,
    Script,
    /// The brief, in at most this many bytes.
    Brief(usize),
    /// One finding, by its number. The first is 1.
    Finding(usize),
    Step(&'a str),
    /// Some lines, redacted, in at most this many bytes.
    Quoted(Asked<'a>, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Asked<'a> {
    Lines(u64, u64),
    /// A pattern, and the number of lines around each match.
    Matches(&'a str, u64),
    Step(&'a str),
}

pub fn each_build(
    input: &Input,
    sharing: &Sharing,
    viewing: &Viewing,
    form: Form,
    console: &mut Console,
) -> Result<(), String> {
    let has_link = matches!(form, Form::Markdown | Form::Link);
    let is_shared = has_link || matches!(form, Form::Brief(_) | Form::Quoted(..));
    if sharing.cause.is_some() && !is_shared && !viewing.is_wanted() {
        return Err("--cause is for what you share: a link, --markdown, --brief or --html".into());
    }
    sharing.check_base()?;
    if let Some(page) = &viewing.html {
        outputs::check_page(
            page,
            &input.files.iter().chain(&input.baseline).chain(&input.rules).cloned().collect::<Vec<_>>(),
        )?;
    }
    let rules = Rules::read(input.rules.as_deref())?;
    let earlier = Earlier::at(input.baseline.as_deref(), &rules)?;
    let opened = input
        .files
        .iter()
        .filter_map(|path| files::open_with_test_logs(path).map_err(|why| console.complain(&why)).ok());
    let known = Known { exit_code: input.exit_code, ..Known::default() };
    let inputs = files::inputs(opened.flatten().collect())?;
    if inputs.len() > 1 && (viewing.is_wanted() || known.exit_code.is_some()) {
        return Err(format!("--html, --open and --exit-code take one build, and there are {}", inputs.len()));
    }
    if inputs.len() > 1 && matches!(form, Form::Quoted(..)) {
        return Err(format!("--lines, --grep and --step --brief take one build, and there are {}", inputs.len()));
    }
    let others = if is_shared && inputs.len() > 1 { &inputs[..] } else { &[] };
    let at_hand = if is_shared || viewing.is_wanted() { sharing::secrets_at_hand() } else { Secrets::default() };
    let outside = pollster::block_on(survey_all(others, at_hand, async || {}));
    let outside = outside.map_err(|error| error.to_string())?;
    let command = if inputs.len() == 1 { command_for(&input.files) } else { String::new() };
    for input in inputs {
        let hashing = if has_link || form == Form::Json { Hashing::Always } else { Hashing::Never };
        let options = Options { known: known.clone(), hashing, ..earlier.options(&rules) };
        let told = reading::log(input, options).and_then(|log| {
            let is_red = log.build.verdict.status != Status::Success;
            console.any_red |= is_red;
            console.any_unexcused |= is_red && !log.build.standing.as_ref().is_some_and(|it| it.is_excused);
            tell(&log, form, sharing, viewing, (&outside, &command), console)
                .map_err(|why| format!("{}: {why}", log.build.source.name))
        });
        if let Err(complaint) = told {
            console.complain(&complaint);
        }
    }
    if form == Form::Link && console.has_printed {
        sharing.warn_if_local();
    }
    Ok(())
}

/// Prints `log`, and writes its page if that is wanted. `outside` are the secrets that are known from elsewhere,
/// and `command` reads the log again.
fn tell(
    log: &Log,
    form: Form,
    sharing: &Sharing,
    viewing: &Viewing,
    (outside, command): (&Secrets, &str),
    console: &mut Console,
) -> Result<(), String> {
    let (build, outgoing) = (log.shown().map_err(|error| error.to_string())?, || Outgoing::new(log, sharing, outside));
    match form {
        Form::Json => console.print(|out| build.write_json(log.contrast.as_ref(), out)),
        Form::Text(extent) => {
            let note = terminal::note(&log.received.note);
            let against = log.contrast.as_ref().map(|it| terminal::comparison::render_against(&it.comparison));
            console.print_text(&terminal::defused(
                &(note + &terminal::render(&build, extent) + &against.unwrap_or_default()),
            ));
        }
        Form::Script => console.print_text(&terminal::script::render(&build)?),
        Form::Link => console.print_text(&(outgoing()?.share()?.url + "\n")),
        Form::Markdown => console.print_text(&outgoing()?.share()?.markdown),
        Form::Brief(max_bytes) => {
            let mut outgoing = outgoing()?;
            (outgoing.options.brief_bytes, outgoing.options.reading_command) = (max_bytes, command.into());
            console.print_text(&outgoing.share()?.brief.unwrap_or_default());
        }
        Form::Quoted(asked, max_bytes) => {
            let wanted = match asked {
                Asked::Lines(first, last) => Wanted::Lines(first, last),
                Asked::Matches(pattern, context) => {
                    let query = Query::regex(pattern).map_err(|why| format!("bad pattern: {why}"))?;
                    Wanted::Matches(Box::new(query), context)
                }
                Asked::Step(name) => Wanted::End(Part::of_step(log, name)?.rows()),
            };
            let Outgoing { secrets, options, .. } = outgoing()?;
            let command = if command.is_empty() { "whyred FILE" } else { command };
            let how = Quoting { secrets: &secrets, redaction: &options.choices.redaction, max_bytes, command };
            console.print_text(&quote(log, &wanted, &how).map_err(|error| error.to_string())?);
        }
        Form::Finding(number) => {
            Part::of_finding(&build, number).map(|part| console.print(|out| part.write(log, out)))?
        }
        Form::Step(name) => Part::of_step(log, name).map(|part| console.print(|out| part.write(log, out)))?,
    }
    if viewing.is_wanted() { viewing.deliver(&outgoing()?) } else { Ok(()) }
}

/// The command that reads `files` again. There is none for standard input.
pub fn command_for(files: &[PathBuf]) -> String {
    let paths: Option<Vec<&str>> = files.iter().map(|path| path.to_str().filter(|it| !it.starts_with('-'))).collect();
    paths.and_then(|paths| shlex::try_join(["whyred"].into_iter().chain(paths)).ok()).unwrap_or_default()
}
