//! Turns `rules/*.toml` into a table, so that the parser starts without reading or compiling any of them.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::{env, fs, path};

#[path = "src/diagnose/cues.rs"]
mod cues;

/// A rule as `docs/extending.md` describes it.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    kind: String,
    strength: String,
    #[serde(rename = "match")]
    pattern: String,
    unless: Option<String>,
    block: Option<String>,
    end: Option<String>,
    before: Option<String>,
    detail: Option<String>,
    #[serde(default)]
    headline: Vec<String>,
    #[serde(default)]
    clears: Vec<String>,
    yes: Vec<String>,
    no: Vec<String>,
}

/// Of the rules that match a row, the one whose strength comes first here has it. Noise only overrules the last two.
const STRENGTHS: [&str; 6] = ["noise", "root", "summary", "strong", "likely", "weak"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut rules = Vec::new();
    for entry in fs::read_dir("rules")? {
        let path = entry?.path();
        let file: BTreeMap<String, Rule> =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        for (id, rule) in file {
            let precedence =
                STRENGTHS.iter().position(|known| *known == rule.strength).ok_or(format!("{id}: no such strength"))?;
            // A tool's own report often starts with what looks like a count of failures.
            let is_generic = id.starts_with("any-");
            let precedence = precedence + usize::from(is_generic && rule.strength == "summary");
            rules.push(((precedence, is_generic), id, rule));
        }
    }
    rules.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));

    let (mut table, mut samples) = (String::new(), String::new());
    for (_, id, rule) in &rules {
        let cues =
            if rule.strength == "noise" && rule.clears.is_empty() { Ok(Vec::new()) } else { cues::of(&rule.pattern) };
        let cues = cues.inspect_err(|why| println!("cargo::error=rule {id}: {why}")).unwrap_or_default();
        let optional = |pattern: &Option<String>| {
            pattern.as_ref().map_or("None".into(), |text| format!("Some(Pattern::new({text:?}))"))
        };
        for pattern in [&rule.unless, &rule.end, &rule.before, &rule.detail].into_iter().flatten().chain(&rule.headline)
        {
            cues::parse(pattern).map_err(|why| format!("rule {id}: {why}"))?;
        }
        if rule.clears.iter().any(|cleared| rules.iter().all(|other| other.1 != *cleared)) {
            return Err(format!("rule {id}: it clears a rule that does not exist").into());
        }
        let headlines: Vec<String> = rule.headline.iter().map(|text| format!("(?m){text}")).collect();
        let variant = |word: &str| word[..1].to_uppercase() + &word[1..];
        writeln!(
            table,
            "Rule {{ id: {id:?}, kind: kinds::named({:?}), strength: Strength::{}, pattern: Pattern::new({:?}), unless: {}, \
             shape: Shape::{}, end: {}, before: {}, detail: {}, headlines: &{headlines:?}, clears: &{:?}, cues: &{cues:?} }},",
            rule.kind,
            variant(&rule.strength),
            rule.pattern,
            optional(&rule.unless),
            variant(rule.block.as_deref().unwrap_or(if rule.end.is_some() { "section" } else { "list" })),
            optional(&rule.end),
            optional(&rule.before),
            optional(&rule.detail),
            rule.clears,
        )?;
        writeln!(samples, "(&{:?}, &{:?}),", rule.yes, rule.no)?;
    }
    let count = rules.len();
    let code = format!(
        "pub(super) static RULES: [Rule; {count}] = [\n{table}];\n\
         #[cfg(test)]\nconst SAMPLES: [(&[&str], &[&str]); {count}] = [\n{samples}];\n"
    );
    Ok(fs::write(path::Path::new(&env::var("OUT_DIR")?).join("rules.rs"), code)?)
}
