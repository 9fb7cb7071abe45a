//! Standard output and standard error. Either may have been closed, which is never a reason to panic.

use std::io::{self, BufWriter, Write};

use whyred_parser::internal::words;

/// Standard output, and what the exit status depends on.
pub struct Console {
    out: BufWriter<anstream::Stdout>,
    pub has_printed: bool,
    pub has_complained: bool,
    /// A build was read that did not succeed.
    pub any_red: bool,
    /// One of those has a failure that its baseline does not account for.
    pub any_unexcused: bool,
}

/// Writes a line to standard error.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "whyred: {}", words::printable(message));
}

impl Console {
    /// Output that has no colours is not searched for some to take out, which would cost as much as writing it.
    pub fn new(has_colours: bool) -> Self {
        let out = if has_colours { anstream::stdout() } else { anstream::AutoStream::always_ansi(io::stdout()) };
        Self {
            out: BufWriter::with_capacity(1 << 16, out),
            has_printed: false,
            has_complained: false,
            any_red: false,
            any_unexcused: false,
        }
    }

    /// A blank line stands between two outputs. A reader that has left, as `head` does, is no fault.
    pub fn print(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let gap = if std::mem::replace(&mut self.has_printed, true) { "\n" } else { "" };
        let out = &mut self.out;
        let written = out.write_all(gap.as_bytes()).and_then(|()| write(out)).and_then(|()| out.flush());
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.complain(&format!("cannot write: {error}"));
        }
    }

    pub fn print_text(&mut self, text: &str) {
        self.print(|out| out.write_all(text.as_bytes()));
    }

    pub fn complain(&mut self, complaint: &str) {
        self.has_complained = true;
        tell(complaint);
    }
}
