//! What differs inside a line that was replaced by another.

use std::ops::Range;

use super::{Edit, Sign};

impl Edit {
    /// For each line, the bytes in which it differs from the line that it replaces or is replaced by, if there is one.
    pub fn differences(&self) -> Vec<Option<Range<usize>>> {
        let mut all = Vec::new();
        for run in self.runs() {
            let (old, new) = run.split_at(run.iter().take_while(|line| line.0 == Sign::Removed).count());
            for (own, other) in [(old, new), (new, old)] {
                all.extend(own.iter().enumerate().map(|(at, line)| difference(&line.1, &other.get(at)?.1)));
            }
        }
        all
    }

    /// Shortens the edit's lines to about `longest` bytes. A long line keeps the part that differs. Text that leaves
    /// the machine must be redacted before this, since a secret is recognised by what stands before it.
    pub fn shortened(&self, longest: usize) -> Self {
        let shorten = |((sign, text), difference): (&(Sign, String), Option<Range<usize>>)| {
            let Range { start: first, end: last } = difference.unwrap_or(0..0);
            let is_in_reach =
                text.len() <= longest || first < longest / 2 || last <= longest && first < longest * 3 / 4;
            let start = text.floor_char_boundary(if is_in_reach { 0 } else { first - longest / 3 });
            let end = text.floor_char_boundary(start + longest);
            let mark = |is_cut: bool| if is_cut { "…" } else { "" };
            (*sign, [mark(start > 0), &text[start..end], mark(end < text.len())].concat())
        };
        Self { lines: self.lines.iter().zip(self.differences()).map(shorten).collect(), ..self.clone() }
    }
}

/// The part of `own` between what it has in common with `other` at each end, if there is anything in common.
fn difference(own: &str, other: &str) -> Option<Range<usize>> {
    let length = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let head: usize = own.chars().zip(other.chars()).map_while(length).sum();
    let tail: usize = own[head..].chars().rev().zip(other[head..].chars().rev()).map_while(length).sum();
    (head + tail > 0).then_some(head..own.len() - tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_the_part_that_differs() {
        let line = |sign, word: &str| (sign, format!("{}={word},{}", "é".repeat(300), "z".repeat(300)));
        let edit =
            Edit { lines: vec![line(Sign::Removed, "old"), line(Sign::Added, "new")], ..Edit::default() }.shortened(60);
        let marked: Vec<&str> =
            edit.lines.iter().zip(edit.differences()).map(|(line, at)| &line.1[at.unwrap()]).collect();
        assert_eq!(marked, ["old", "new"]);
        assert!(edit.lines[0].1.len() < 70);
    }
}
