//! A recipe as a script.

use whyred_parser::Build;
use whyred_parser::internal::script;
use whyred_parser::internal::words::printable;

use super::{BOLD, DIM, head, look};

pub fn render(build: &Build) -> Result<String, String> {
    if !build.is_document() {
        return Err("it is a log, and only a recipe's expectation has a script".into());
    }
    let mut lines = head(build);
    lines.push(String::new());
    for line in script(build) {
        let step = &build.steps[line.step];
        let (indent, (_, color)) = ("  ".repeat(step.depth), look(step.status));
        let style = if step.details.as_ref().is_some_and(|details| details.infra) { DIM } else { BOLD };
        let status =
            if line.outcome.is_empty() { String::new() } else { format!("  {color}{}{color:#}", line.outcome) };
        lines.extend(line.changes.iter().map(|change| format!("{indent}{DIM}{}{DIM:#}", printable(change))));
        let title = printable(step.title());
        lines.push(match line.command.as_str() {
            "" => format!("{indent}{BOLD}# {title}{BOLD:#}{status}"),
            command => format!("{indent}{style}{}{style:#}  {DIM}# {title}{DIM:#}{status}", printable(command)),
        });
        lines.extend(line.input.iter().map(|input| format!("{indent}  {DIM}<{DIM:#} {}", printable(input))));
    }
    Ok(lines.join("\n") + "\n")
}
