//! Prints how a build ended, and why: `cargo run --example cause -- build.log`

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a build log")?;
    let build = whyred_parser::parse(&path, std::fs::read(&path)?)?;
    println!("The build {}.", build.verdict.status.word());
    if let Some(cause) = build.findings.first() {
        println!("{} at line {}: {}", cause.title, cause.anchor.line, cause.summary);
        for step in cause.step.map(|step| build.path(step)).unwrap_or_default() {
            println!("  in {}", build.steps[step].title());
        }
    }
    Ok(())
}
