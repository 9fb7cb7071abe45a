//! What differs inside a line that was replaced by another.

use super::{Edit, Sign, words};
use crate::align::{common, key, likeness};

/// In a run of changed lines, a line's partner is sought among this many of the other side.
const REACH: usize = 50;
/// Lines that share less of their words than this are no partners, unless they are alone in their run.
const LEAST_LIKENESS: f32 = 0.3;

/// A line in stretches, each with whether it differs from the line's partner. The stretches that do not are the same,
/// in the same order, in both.
pub type Marked = Vec<(String, bool)>;

impl Edit {
    /// Each line with its differences marked.
    pub fn marked(&self) -> Vec<Marked> {
        let mut all = Vec::new();
        for run in self.runs() {
            let (first, removed) = (all.len(), run.iter().take_while(|line| line.0 == Sign::Removed).count());
            all.extend(run.iter().map(|line| vec![(line.1.clone(), false)]));
            let lines: Vec<&str> = run.iter().map(|line| line.1.as_str()).collect();
            for (old, new) in partners(&lines[..removed], &lines[removed..]) {
                [all[first + old], all[first + removed + new]] = marked_pair(lines[old], lines[removed + new]);
            }
        }
        all
    }

    /// Shortens the edit's lines to about `longest` bytes. A long line keeps the parts that differ. Text that leaves
    /// the machine must be redacted before this, since a secret is recognised by what stands before it.
    pub fn shortened(&self, longest: usize) -> Self {
        let text = |line: Marked| folded(&line, longest).into_iter().map(|stretch| stretch.0).collect::<String>();
        let shortened = self.marked().into_iter().map(|line| words::shorten(&text(line), longest));
        Self { lines: self.lines.iter().map(|line| line.0).zip(shortened).collect(), ..self.clone() }
    }
}

/// If `line` has more than `longest` bytes, leaves out the middle of its long stretches. Every difference stays.
pub fn folded(line: &Marked, longest: usize) -> Marked {
    let is_long = line.iter().map(|stretch| stretch.0.len()).sum::<usize>() > longest;
    let fold = |(text, differs): &(String, bool)| {
        let kept = if *differs || line.len() == 1 { longest / 2 } else { longest / 10 };
        if !is_long || text.len() <= 2 * kept + 10 {
            return (text.clone(), *differs);
        }
        let (head, tail) = (text.floor_char_boundary(kept), text.ceil_char_boundary(text.len() - kept));
        (format!("{}…{}", &text[..head], &text[tail..]), *differs)
    };
    line.iter().map(fold).collect()
}

/// Pairs each of the `old` lines with the one of the `new` that is most like it, the best pairs first.
fn partners(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    if let ([_], [_]) = (old, new) {
        return vec![(0, 0)];
    }
    let traits = |line: &&str| {
        let mut keys: Vec<u64> =
            tokens(line).into_iter().filter(|it| it.starts_with(char::is_alphanumeric)).map(key).collect();
        keys.sort();
        keys.dedup();
        keys
    };
    let [old, new]: [Vec<Vec<u64>>; 2] = [old, new].map(|lines| lines.iter().map(traits).collect());
    let near = |at: usize| (at.saturating_sub(REACH)..new.len().min(at + REACH)).map(move |other| (at, other));
    let scored = (0..old.len()).flat_map(near).map(|(a, b)| (likeness(&old[a], &new[b]), a, b));
    let mut pairs: Vec<_> = scored.filter(|pair| pair.0 >= LEAST_LIKENESS).collect();
    pairs.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.abs_diff(x.2).cmp(&y.1.abs_diff(y.2))));
    let (mut has_old, mut has_new) = (vec![false; old.len()], vec![false; new.len()]);
    pairs.retain(|&(_, a, b)| {
        let is_free = !has_old[a] && !has_new[b];
        (has_old[a], has_new[b]) = (has_old[a] || is_free, has_new[b] || is_free);
        is_free
    });
    pairs.into_iter().map(|(_, a, b)| (a, b)).collect()
}

/// Lines that have nothing in common get no marks.
fn marked_pair(old: &str, new: &str) -> [Marked; 2] {
    let sides = [old, new].map(tokens);
    let [old_keys, new_keys] = sides.each_ref().map(|tokens| tokens.iter().map(key).collect::<Vec<_>>());
    let same = common(&old_keys, &new_keys);
    let kept: [Vec<usize>; 2] = same.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>().into();
    [0, 1].map(|side| {
        let mut line = Marked::new();
        for (at, token) in sides[side].iter().enumerate() {
            let differs = !same.is_empty() && kept[side].binary_search(&at).is_err();
            match line.last_mut().filter(|last| last.1 == differs) {
                Some(last) => last.0 += token,
                None => line.push((token.to_string(), differs)),
            }
        }
        line
    })
}

/// The words of `line`, and each of its other characters.
fn tokens(line: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edit(removed: &[&str], added: &[&str]) -> Edit {
        let lines = |sign, texts: &[&str]| texts.iter().map(|text| (sign, text.to_string())).collect::<Vec<_>>();
        Edit { lines: [lines(Sign::Removed, removed), lines(Sign::Added, added)].concat(), ..Edit::default() }
    }

    fn stretches(line: &Marked, differs: bool) -> Vec<&str> {
        line.iter().filter(|it| it.1 == differs).map(|it| it.0.as_str()).collect()
    }

    #[test]
    fn a_long_line_keeps_every_part_that_differs() {
        let line = |quote: &str| format!("{0} {quote}a{quote} {0} {quote}b{quote} {0}", "é z ".repeat(300));
        let edit = edit(&[&line("")], &[&line("'")]);
        let shown = folded(&edit.marked()[1], 600);
        assert_eq!(stretches(&shown, true), ["'"; 4]);
        assert!(stretches(&shown, false).concat().len() < 600 && edit.shortened(600).lines[1].1.contains("'b'"));
    }

    #[test]
    fn arguments_are_paired_by_likeness() {
        let marked = edit(&["--jobs=4"], &["--verbose", "--jobs=8"]).marked();
        assert_eq!(marked.iter().map(|line| stretches(line, true).concat()).collect::<Vec<_>>(), ["4", "", "8"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn applying_the_marks_gives_the_other_side(old in "=[ab é'=]{0,30}", new in "=[ab é'=]{0,30}") {
            let marked = edit(&[&old], &[&new]).marked();
            prop_assert_eq!(stretches(&marked[0], false).concat(), stretches(&marked[1], false).concat());
            prop_assert_eq!(marked[1].iter().map(|it| it.0.as_str()).collect::<String>(), new);
        }
    }
}
