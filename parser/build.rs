//! Turns the data in `rules/` into Rust tables, so that the parser starts without reading or compiling any of it.

#[path = "src/diagnose/cues.rs"]
mod cues;
#[path = "build/rules.rs"]
mod rules;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=rules");
    fs::write(out.join("rules.rs"), rules::table()?)?;
    Ok(())
}
