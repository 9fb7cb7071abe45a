//! The command's tests, as one program so that it is linked once.

#[cfg(target_os = "linux")]
mod asking;
mod bare;
mod command;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod support;
