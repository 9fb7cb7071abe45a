//! `whyred FILE...`: reads each build, and prints it in one of its forms.

use std::rc::Rc;

use whyred_parser::internal::{
    self, Baseline, Contrast, Hashing, Known, Log, Options, Purpose, Secrets, Shared, brief, make_link, markdown,
};
use whyred_parser::{Error, Status};

use crate::arguments::{Input, Viewing};
use crate::console::Console;
use crate::rules::Rules;
use crate::sharing::{self, Sharing};
use crate::terminal::Extent;
use crate::terminal::part::Part;
use crate::{files, reading, terminal};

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
}

pub fn each_build(
    input: &Input,
    sharing: &Sharing,
    viewing: &Viewing,
    form: Form,
    console: &mut Console,
) -> Result<(), String> {
    let has_link = matches!(form, Form::Markdown | Form::Link);
    let is_shared = has_link || matches!(form, Form::Brief(_));
    if sharing.cause.is_some() && !is_shared && !viewing.is_wanted() {
        return Err("--cause is for what you share: a link, --markdown, --brief or --html".into());
    }
    sharing.check_base()?;
    viewing.check_is_no_input(input.files.iter().chain(&input.baseline))?;
    let rules = Rules::read(input.rules.as_deref())?;
    let baseline = input.baseline.as_deref().map(|path| reading::baseline(vec![files::open(path)?])).transpose()?;
    let baseline = baseline.map(Rc::new);
    let opened = input.files.iter().filter_map(|path| files::open(path).map_err(|why| console.complain(&why)).ok());
    let known = Known { exit_code: input.exit_code, ..Known::default() };
    let inputs = files::inputs(opened.collect())?;
    if inputs.len() > 1 && (viewing.is_wanted() || known.exit_code.is_some()) {
        return Err(format!("--html, --open and --exit-code take one build, and there are {}", inputs.len()));
    }
    let other_secrets = if is_shared || viewing.is_wanted() {
        secrets_of_others(&inputs, baseline.as_deref()).map_err(|error| error.to_string())?
    } else {
        Secrets::default()
    };
    for input in inputs {
        let options = Options {
            known: known.clone(),
            hashing: if has_link || form == Form::Json { Hashing::Always } else { Hashing::Never },
            purpose: baseline.clone().map_or(Purpose::Explain, Purpose::ExplainAgainst),
            ..rules.options()
        };
        let printed = reading::log(input, options).and_then(|(log, contrast)| {
            console.any_red |= log.build.verdict.status != Status::Success;
            print(&log, contrast, form, sharing, &other_secrets, console)
                .map_err(|why| format!("{}: {why}", log.build.source.name))?;
            sharing.check_cause(&log)?;
            viewing.deliver(
                &log,
                &rules.enclosure(&log, known.clone(), sharing),
                &sharing.options().redaction,
                &other_secrets,
            )
        });
        if let Err(complaint) = printed {
            console.complain(&complaint);
        }
    }
    if form == Form::Link && console.has_printed {
        sharing.warn_if_local();
    }
    Ok(())
}

/// One log may print bare a secret that only another names, or only the baseline does.
fn secrets_of_others(inputs: &[internal::Input], baseline: Option<&Baseline>) -> Result<Secrets, Error> {
    let mut secrets = if inputs.len() > 1 { sharing::secrets_of_all(inputs)? } else { Secrets::default() };
    if let Some(baseline) = baseline {
        secrets.learn_values_of(&sharing::secrets(&[&baseline.text])?)?;
    }
    Ok(secrets)
}

fn print(
    log: &Log,
    contrast: Option<Contrast>,
    form: Form,
    sharing: &Sharing,
    other_secrets: &Secrets,
    console: &mut Console,
) -> Result<(), String> {
    let build = &log.build;
    match form {
        Form::Json => console.print(|out| build.write_json(contrast.as_ref(), out)),
        Form::Text(extent) => {
            let against = contrast.map(|it| terminal::comparison::render_against(&it.comparison));
            console.print_text(&(terminal::render(build, extent) + &against.unwrap_or_default()));
        }
        Form::Script => console.print_text(&terminal::script::render(build)?),
        Form::Link => console.print_text(&(share(log, sharing, other_secrets)?.url + "\n")),
        Form::Markdown => {
            console.print_text(&share(log, sharing, other_secrets).map(|it| markdown(&it.whole, &it.url))?)
        }
        Form::Brief(max_bytes) => console.print_text(&brief(&share(log, sharing, other_secrets)?.whole, max_bytes)),
        Form::Finding(number) => {
            Part::of_finding(build, number).map(|part| console.print(|out| part.write(log, out)))?
        }
        Form::Step(name) => Part::of_step(build, name).map(|part| console.print(|out| part.write(log, out)))?,
    }
    Ok(())
}

/// Makes the link to `log`. `other_secrets` are taken out along with its own.
pub fn share(log: &Log, sharing: &Sharing, other_secrets: &Secrets) -> Result<Shared, String> {
    sharing.check_cause(log)?;
    let shared = sharing::secrets_with(log, other_secrets).and_then(|all| make_link(log, &all, &sharing.options()));
    shared.map_err(|error| error.to_string())
}
