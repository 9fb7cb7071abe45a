//! A progress bar, which draws only on a terminal and clears itself when dropped.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A shorter job shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Progress {
    template: &'static str,
    started: Instant,
    counted: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn of_bytes() -> Self {
        Self::new("{bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left")
    }

    pub fn of_files() -> Self {
        Self::new("{bar:30} {human_pos} of {human_len} files, {eta} left")
    }

    fn new(template: &'static str) -> Self {
        Self { template, started: Instant::now(), counted: AtomicU64::new(0), bar: OnceLock::new() }
    }

    /// One more of `total` files is done, on any thread.
    pub fn count_one_of(&self, total: usize) {
        self.show(self.counted.fetch_add(1, Ordering::Relaxed) + 1, total as u64);
    }

    pub fn show(&self, done: u64, total: u64) {
        if self.started.elapsed() > PATIENCE {
            let style = || ProgressStyle::with_template(self.template).unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar.get_or_init(|| ProgressBar::new(total).with_style(style())).set_position(done);
        }
    }
}
