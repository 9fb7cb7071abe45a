//! Reads the numbers in a test runner's closing line. Runners differ in order and wording, but all pair each number
//! with a word.

use crate::text::Pattern;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counts {
    pub passed: Option<u64>,
    pub failed: u64,
    pub skipped: u64,
    /// These were not selected, and are not among the total.
    pub deselected: u64,
    pub flaky: u64,
    pub total: Option<u64>,
}

impl Counts {
    /// Reads `3 failed, 1 passed` and `Failures: 3, Passed: 1` alike.
    pub(super) fn of(line: &str) -> Self {
        static NUMBER_LAST: Pattern = Pattern::new(
            r"([A-Za-z]+(?: [a-z]+)?) ?[:=] *(\d{1,12})\b|\b(succeeded|failed|ignored|pending) (\d{1,12})(?:,|$)",
        );
        static NUMBER_FIRST: Pattern = Pattern::new(r"\b(\d{1,12}) ((?:tests?(?:\(s\))? )?[A-Za-z]+)");
        static LISTS_NUMBER_LAST: Pattern =
            Pattern::new(r"(?i)(?:fail\w*|errors|assertions|passed|incomplete|skipped)[:=] *\d|succeeded \d");
        let is_number_last = LISTS_NUMBER_LAST.is_match(line);
        let pattern = if is_number_last { &NUMBER_LAST } else { &NUMBER_FIRST };
        let mut counts = Self::default();
        for pair in pattern.regex().captures_iter(line.as_bytes()) {
            let mut parts = pair.iter().skip(1).flatten().map(|part| &line[part.range()]);
            let (first, second) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            let (words, number) = if is_number_last { (first, second) } else { (second, first) };
            counts.add(&words.to_ascii_lowercase(), number.parse().unwrap_or(0));
        }
        counts
    }

    /// Where a runner gives only the total, the tests that it does not mention have passed.
    pub(super) fn completed(self) -> Self {
        let rest = self.total.map(|total| total.saturating_sub(self.failed + self.skipped + self.flaky));
        Self { passed: self.passed.or(rest), total: None, ..self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            passed: self.passed.into_iter().chain(other.passed).reduce(|a, b| a + b),
            failed: self.failed + other.failed,
            skipped: self.skipped + other.skipped,
            deselected: self.deselected + other.deselected,
            flaky: self.flaky + other.flaky,
            total: None,
        }
    }

    fn add(&mut self, words: &str, number: u64) {
        match words.rsplit(' ').next().unwrap_or(words) {
            _ if words.starts_with("expected ") => self.skipped += number,
            _ if words == "unexpected successes" => self.failed += number,
            "fail" | "failed" | "failing" | "failure" | "failures" | "error" | "errors" | "errored" | "cancelled" => {
                self.failed += number
            }
            "pass" | "passed" | "passing" | "succeeded" | "successes" => self.passed = Some(number),
            "skip" | "skips" | "skipped" | "ignored" | "pending" | "todo" | "excluded" | "xfailed" | "incomplete" => {
                self.skipped += number
            }
            "deselected" | "filtered" => self.deselected += number,
            "flaky" | "flakes" | "flaked" => self.flaky += number,
            "total" | "run" | "runs" | "completed" => self.total = Some(number),
            "doctest" | "doctests" | "property" | "properties" => self.total = Some(self.total.unwrap_or(0) + number),
            "example" | "examples" | "spec" | "specs" | "scenario" | "scenarios" => self.total = Some(number),
            _ if words.starts_with("test") => self.total = Some(self.total.unwrap_or(0) + number),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Counts;

    #[test]
    fn an_expected_failure_is_skipped_and_a_deselected_test_is_not() {
        let counts = Counts::of("1 failed, 2 passed, 3 skipped, 4 deselected, 5 xfailed in 0.04s");
        assert_eq!(counts, Counts { passed: Some(2), failed: 1, skipped: 8, deselected: 4, ..Counts::default() });
    }
}
