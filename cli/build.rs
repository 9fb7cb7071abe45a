//! Puts the viewer into the command, if `script/build` has made it.

use std::path::Path;
use std::{env, fs, io};

const VIEWER: &str = "../dist/whyred.html";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={VIEWER}");
    let folder = env::var_os("OUT_DIR").unwrap_or_default();
    fs::write(Path::new(&folder).join("viewer.html"), fs::read(VIEWER).unwrap_or_default())
}
