//! `whyred FILE...`: reads each build, and prints it in one of its forms.

use std::io::{self, Write};
use std::rc::Rc;

use whyred_parser::internal::{Contrast, Hashing, Log, Options, Purpose, Shared, make_link, markdown};
use whyred_parser::{Error, Status};

use crate::arguments::Input;
use crate::console::Console;
use crate::sharing::{self, Sharing};
use crate::{files, reading, terminal};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Json,
    Markdown,
    Link,
}

pub fn each_build(input: &Input, sharing: &Sharing, form: Form, console: &mut Console) -> Result<(), String> {
    let rules = files::rules(input.rules.as_deref())?;
    let baseline = input.baseline.as_deref().map(|path| reading::baseline(vec![files::open(path)?])).transpose()?;
    let baseline = baseline.map(Rc::new);
    let opened = input.files.iter().filter_map(|path| files::open(path).map_err(|why| console.complain(&why)).ok());
    for input in files::inputs(opened.collect())? {
        let options = Options {
            rules: rules.clone(),
            hashing: if form == Form::Text { Hashing::Never } else { Hashing::Always },
            purpose: baseline.clone().map_or(Purpose::Explain, Purpose::ExplainAgainst),
            store: None,
        };
        let printed = reading::log(input, options).and_then(|(log, contrast)| {
            console.any_red |= log.build.verdict.status != Status::Success;
            let shared = matches!(form, Form::Markdown | Form::Link).then(|| link(&log, sharing)).transpose();
            let shared = shared.map_err(|error| format!("{}: {error}", log.build.source.name))?;
            console.print(|out| print(&log, contrast, shared, form, out));
            Ok(())
        });
        if let Err(complaint) = printed {
            console.complain(&complaint);
        }
    }
    if matches!(form, Form::Markdown | Form::Link) && console.has_printed {
        sharing.warn_if_local();
    }
    Ok(())
}

fn link(log: &Log, sharing: &Sharing) -> Result<Shared, Error> {
    make_link(log, &sharing::secrets(&[&log.text])?, &sharing.options())
}

fn print(
    log: &Log,
    contrast: Option<Contrast>,
    shared: Option<Shared>,
    form: Form,
    out: &mut dyn Write,
) -> io::Result<()> {
    match (form, shared) {
        (Form::Json, _) => log.build.write_json(contrast.as_ref(), out),
        (Form::Link, Some(shared)) => writeln!(out, "{}", shared.url),
        (_, Some(shared)) => write!(out, "{}", markdown(&shared.digest, &shared.url)),
        (_, None) => {
            let against = contrast.map(|it| terminal::comparison::render_against(&it.comparison));
            write!(out, "{}{}", terminal::render(&log.build), against.unwrap_or_default())
        }
    }
}
