//! Finds the long pauses between two rows that have a time stamp.

use crate::limits;
use crate::model::{Place, Silence};

#[derive(Default)]
pub(crate) struct Silences {
    found: Vec<Silence>,
    /// The last row that had a stamp, and its time.
    last: Option<(Place, i64)>,
    /// There were more than can be kept, so the shorter ones are gone.
    is_thinned: bool,
}

impl Silences {
    /// Takes the next row that has a stamp.
    pub fn row(&mut self, place: Place, time: i64) {
        let Some((after, start_ms)) = self.last.replace((place, time)) else { return };
        if time - start_ms >= Silence::SHORTEST_MS {
            self.found.push(Silence { after, start_ms, duration_ms: (time - start_ms).unsigned_abs(), step: None });
            if self.found.len() == 2 * limits::SILENCES {
                self.keep_longest();
            }
        }
    }

    /// Another job begins, so the time since the last row is no pause of one.
    pub fn start_anew(&mut self) {
        self.last = None;
    }

    /// The silences in the order of the log, and whether some were left out.
    pub fn finish(mut self) -> (Vec<Silence>, bool) {
        self.keep_longest();
        self.found.sort_by_key(|silence| silence.after);
        (self.found, self.is_thinned)
    }

    fn keep_longest(&mut self) {
        self.is_thinned |= self.found.len() > limits::SILENCES;
        self.found.sort_by_key(|silence| std::cmp::Reverse(silence.duration_ms));
        self.found.truncate(limits::SILENCES);
    }
}
