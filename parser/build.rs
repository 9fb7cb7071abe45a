//! Turns the data in `rules/` and `hosts/` into Rust tables, so that the parser starts without reading or compiling any.

#[path = "src/diagnose/rules/cues.rs"]
mod cues;
#[path = "build/hosts.rs"]
mod hosts;
#[path = "build/rules.rs"]
mod rules;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("rules.rs"), rules::table()?)?;
    fs::write(out.join("hosts.rs"), hosts::table()?)?;
    Ok(())
}

/// The entries of all TOML files in `folder`, sorted by their names.
fn entries<T: serde::de::DeserializeOwned>(folder: &str) -> Result<Vec<(String, T)>, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut all = BTreeMap::new();
    for file in fs::read_dir(folder)? {
        let path = file?.path();
        let text = fs::read_to_string(&path)?;
        for (name, entry) in
            toml::from_str::<BTreeMap<String, T>>(&text).map_err(|error| format!("{}: {error}", path.display()))?
        {
            if all.insert(name.clone(), entry).is_some() {
                return Err(format!("{}: the name {name} is taken", path.display()).into());
            }
        }
    }
    Ok(all.into_iter().collect())
}

/// The code for an `Option<Pattern>`.
fn optional_pattern(text: &Option<String>) -> String {
    text.as_ref().map_or("None".into(), |text| format!("Some(Pattern::new({text:?}))"))
}
