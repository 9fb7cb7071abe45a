//! The table of simple hosts, from `hosts/*.toml`.

use std::error::Error;

use crate::{cues, entries};

/// A host as `CONTRIBUTING.md` describes it.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Host {
    signs: Vec<String>,
    prefix: Option<String>,
    step: Option<String>,
    cleanup: Option<String>,
    echo: Option<String>,
    mark: Option<String>,
    failed: String,
    canceled: Option<String>,
    passed: Option<String>,
    start: String,
    #[serde(default)]
    steps: Vec<String>,
    failing: Vec<String>,
    #[serde(default)]
    passing: Vec<String>,
}

pub fn table() -> Result<String, Box<dyn Error>> {
    let hosts: Vec<(String, Host)> = entries("hosts")?;
    let (mut marks, mut table, mut samples) = (String::new(), String::new(), String::new());
    for (index, (name, host)) in hosts.iter().enumerate() {
        let Host { signs, prefix, step, cleanup, echo, mark, failed, canceled, passed, .. } = host;
        let optional = [prefix, step, cleanup, echo, mark, canceled, passed];
        for pattern in optional.into_iter().flatten().chain([failed]) {
            cues::parse(pattern).map_err(|why| format!("host {name}: {why}"))?;
        }
        let [prefix, step, cleanup, echo, mark, canceled, passed] = optional.map(crate::optional_pattern);
        marks += &format!(
            "Marks {{ prefix: {prefix}, step: {step}, cleanup: {cleanup}, echo: {echo}, mark: {mark}, \
             failed: Pattern::new({failed:?}), canceled: {canceled}, passed: {passed} }},\n"
        );
        let at_line_start = |sign: &String| sign.strip_prefix('^').map_or(sign.clone(), |start| format!("\n{start}"));
        let signs: Vec<(String, usize)> = signs.iter().map(|sign| (at_line_start(sign), 10)).collect();
        table += &format!("&Host::simple({name:?}, &{signs:?}, || Box::new(Simple::new(&MARKS[{index}]))),\n");
        let Host { start, steps, failing, passing, .. } = host;
        samples += &format!(
            "Sample {{ start: {start:?}, steps: &{steps:?}, failing: &{failing:?}, passing: &{passing:?} }},\n"
        );
    }
    let count = hosts.len();
    Ok(format!(
        "static MARKS: [Marks; {count}] = [\n{marks}];\npub(in crate::formats) static SIMPLE_HOSTS: [&Host; {count}] = [\n{table}];\n\
         #[cfg(test)]\nstatic SAMPLES: [Sample; {count}] = [\n{samples}];\n"
    ))
}
