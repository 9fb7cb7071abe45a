//! Ansible's `profile_tasks`: a time line after each banner, and a table of the slowest tasks at the end.

use super::ansible_task::name_task;
use crate::formats::prelude::*;

#[derive(Default)]
pub(super) struct Timing {
    /// When the run began.
    origin: Option<i64>,
    /// The task that the next time line gives the duration of.
    timed: Option<Id>,
    /// The task that has had no time line yet.
    waiting: Option<Id>,
    /// A time line that came before its banner, as it does when hosts are hidden.
    early: Option<i64>,
    /// The task whose banner was cut off.
    nameless: Option<Id>,
}

impl Timing {
    pub fn task_began(&mut self, task: Id, cx: &mut Cx) {
        self.waiting = Some(task);
        if let Some(start) = self.early.take() {
            self.start(start, cx);
        }
    }

    pub fn task_was_cut(&mut self, task: Id) {
        (self.timed, self.nameless) = (Some(task), Some(task));
    }

    /// Reads a time line. The value in brackets is the previous task's duration, and the last value is the time since
    /// the run began.
    pub fn read(&mut self, text: &str, play: Option<Id>, cx: &mut Cx) -> bool {
        static LINE: Pattern =
            Pattern::new(r"^\S+ +(\d+) (\S+) (\d{4}) +(\d\d:\d\d:\d\d) (\S+) \(([\d:.]+)\) +([\d:.]+)$");
        let Some([day, month, year, clock, zone, last, elapsed]) = LINE.captures(text) else { return false };
        let elapsed = time::duration(elapsed).unwrap_or(0) as i64;
        let first = self.origin.is_none();
        let now = *self.origin.get_or_insert_with(|| date(day, month, year, clock, zone).unwrap_or(elapsed) - elapsed)
            + elapsed;
        if let (Some(task), Some(ms)) = (self.timed.take(), time::duration(last)) {
            let end = cx.tree.now.unwrap_or(now);
            cx.step(task).duration_ms = Some(ms);
            cx.step(task).start_ms.get_or_insert(end - ms as i64);
        }
        if let Some(play) = play.filter(|&play| !cx.is_stamped() && (first || cx.step(play).start_ms.is_some())) {
            // The first play also stands for whatever was cut off before it.
            let start = *cx.step(play).start_ms.get_or_insert(now - elapsed);
            if cx.tree.is_open(play) || self.nameless.is_some() {
                cx.step(play).duration_ms = self.nameless.and(u64::try_from(now - start).ok());
            }
        }
        self.early = self.waiting.is_none().then_some(now);
        self.start(now, cx);
        true
    }

    /// Reads a row of the table. A task that lost its banner gets its name back if its duration is there.
    pub fn read_table(&mut self, text: &str, cx: &mut Cx) -> bool {
        static ROW: Pattern = Pattern::new(r"^(.+?) -* ?(\d+\.\d\d)s$");
        static PATH: Pattern = Pattern::new(r"^\S+:\d+ ?-*$");
        let Some([name, seconds]) = ROW.captures(text) else { return self.origin.is_some() && PATH.is_match(text) };
        let fits = |task: &mut Id| {
            cx.tree.steps()[*task].duration_ms.zip(time::duration(seconds)).is_some_and(|(a, b)| a.abs_diff(b) <= 10)
        };
        if let Some(task) = self.nameless.take_if(fits) {
            name_task(task, name, cx);
        }
        true
    }

    fn start(&mut self, start: i64, cx: &mut Cx) {
        if let Some(task) = self.waiting.take() {
            cx.step(task).start_ms.get_or_insert(start);
            self.timed = Some(task);
        }
    }
}

/// Gives the time in Unix milliseconds, or `None` if the month's name is not English.
fn date(day: &str, month: &str, year: &str, clock: &str, zone: &str) -> Option<i64> {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let month = MONTHS.iter().position(|name| month.starts_with(name))? as i64 + 1;
    let days = time::days_since_1970(year.parse().ok()?, month, day.parse().ok()?)?;
    Some(days * time::DAY + time::clock(clock.as_bytes())?.0 - time::zone(zone.as_bytes())?.0)
}
