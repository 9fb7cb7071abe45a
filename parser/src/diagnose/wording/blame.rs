//! Whom a finding blames. The innermost error decides, so a test that could not reach its database is not the code's
//! fault for certain.

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::rules::Origin;
use crate::diagnose::rules::kinds::{Class, Kind};
use crate::model::Blame;
use crate::text::Pattern;

/// These are signs of the network, of a service, or of the machine and what is installed on it.
static OUTSIDE: Pattern = Pattern::new(concat!(
    r"(?i)connection ?(?:refused|reset|closed|error|timed)|ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|ERR_CONNECTION|net::ERR",
    r"|i/o timeout|timed out|unreachable|could not (?:connect|resolve host|reach)|(?:failed|unable) to (?:connect|download|fetch|launch|install)",
    r"|dial tcp|unknown ?host|name resolution|\b(?:50[234]|429)\b.{0,3}(?:bad|serv|gate|too)|service unavailable|rate limit|quota",
    r"|\block\b.*(?:held|acquir)|acquir.*\block\b|certificate|permission denied|access is denied|being used by another",
    r"|\bkilled\b|SIGKILL|not enough memory|no space|not installed|find a device|simulator|\bcache path|module ?cache|daemon",
    r"|failed to (?:get|load source|query|update) .*(?:dependency|registry|index)|download of|could not (?:GET|HEAD|transfer|download)|spurious network|already ?exists|\bcreating |cannot patch",
));

static SLIP: Pattern = Pattern::new(concat!(
    r"\b(?:Type|Name|Syntax|Indentation|Reference|Attribute|Index|ZeroDivision|UnboundLocal|Recursion|Assertion|NoMethod)Error",
    r"|Null(?:Pointer|Reference)|OutOf(?:Bounds|Range)|ClassCast|out of (?:bounds|range)|nil pointer|on a `None` value|assertion .*failed",
));

pub(crate) fn of_test(reason: &str) -> Blame {
    if OUTSIDE.is_match(reason) { Blame::Unknown } else { Blame::Code }
}

/// `is_infra_step` says that the producer blames the infrastructure for the step.
pub(crate) fn of(evidence: &Evidence, kind: &Kind, is_infra_step: bool) -> Blame {
    let anchor = evidence.anchor().place;
    let near =
        evidence.excerpt.iter().filter(|row| row.place.row.abs_diff(anchor.row) <= 6 || row.text.contains("Caused by"));
    // Any fault can come as an exception, so only one that is a programmer's slip blames the code.
    let is_thrown = kind.class == Class::Thrown && !SLIP.is_match(&evidence.anchor().text);
    let is_guess = is_thrown || evidence.rule.origin != Origin::Message && kind.class != Class::Test;
    match kind.blame {
        Blame::Unknown if is_infra_step => Blame::Infra,
        Blame::Code if is_guess || near.into_iter().any(|row| OUTSIDE.is_match(&row.text)) => Blame::Unknown,
        blame => blame,
    }
}
