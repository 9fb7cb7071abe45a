//! One row of a terminal: acts on escapes, so that overwritten text is gone and colours carry on.

use serde::{Deserialize, Serialize};

use super::escape::{Token, Tokens, split_at_style};
use super::style::{Color, Style};
use crate::text::decoding::decode;

/// A cursor move past this column adds a single space, whatever it asks for.
const WIDEST_PADDING: usize = 256;
const LONGEST_LINK: usize = 2048;

/// A stretch of a row that looks the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// The target of a terminal hyperlink, as written.
    pub link: Option<String>,
    /// It is a match of the search.
    pub found: bool,
}

impl Span {
    /// What a terminal would show of each line of `text`.
    pub fn lines_of(text: &str) -> Vec<Vec<Self>> {
        let mut screen = Screen::default();
        text.lines().map(|line| screen.paint(line.as_bytes())).collect()
    }
}

/// What a terminal would show of `raw`, without colours.
pub(crate) fn plain(raw: &[u8]) -> String {
    decode(Screen::default().draw(raw).text).into_owned()
}

/// A row once its escapes have acted.
pub(crate) struct Drawn<'a> {
    pub text: &'a [u8],
    /// The number of rows above that this row replaces.
    pub replaces: usize,
    pub is_red: bool,
}

#[derive(Default)]
pub(crate) struct Screen {
    /// The style carries from row to row.
    pub style: Style,
    /// How many rows the last one moved up before it wrote: those were redrawn.
    moved_up: usize,
    /// The last row set the colour to red.
    turned_red: bool,
    text: Vec<u8>,
    /// The cursor is a byte offset into `text`, at a character's start.
    cursor: usize,
    paint: Option<Paint>,
}

/// The look of each byte of the text. Only rows that are shown pay for it.
#[derive(Default)]
struct Paint {
    /// For each byte of the text, this holds an index into `pens`.
    bytes: Vec<u32>,
    pens: Vec<(Style, Option<String>)>,
    link: Option<String>,
}

impl Screen {
    pub fn with_style(style: Style) -> Self {
        Self { style, ..Self::default() }
    }

    /// Draws a row, and gives its text alone.
    pub fn draw(&mut self, raw: &[u8]) -> Drawn<'_> {
        (self.cursor, self.moved_up, self.turned_red) = (0, 0, false);
        self.text.clear();
        for token in (Tokens { rest: raw }) {
            self.act(token);
        }
        Drawn { text: &self.text, replaces: self.moved_up, is_red: self.turned_red }
    }

    /// Most rows with escapes are only coloured. This is a quicker [`Self::draw`] for those: it adds the row's text to
    /// `shown`, and says whether the row turns red. For any other row it changes nothing, and gives `None`.
    pub fn draw_coloured(&mut self, mut raw: &str, shown: &mut String) -> Option<bool> {
        let (first_style, first_length) = (self.style, shown.len());
        self.turned_red = false;
        while !raw.is_empty() {
            let Some((text, parameters, rest)) = split_at_style(raw) else {
                self.style = first_style;
                shown.truncate(first_length);
                return None;
            };
            if !text.is_empty() {
                shown.push_str(text);
            }
            if let Some(parameters) = parameters {
                self.set_style(parameters);
            }
            raw = rest;
        }
        Some(self.turned_red)
    }

    /// Draws a row, and gives each stretch of it with its look.
    pub fn paint(&mut self, raw: &[u8]) -> Vec<Span> {
        self.paint = Some(Paint::default());
        self.draw(raw);
        let paint = self.paint.take().unwrap_or_default();
        let (mut spans, mut start) = (Vec::new(), 0);
        for run in paint.bytes.chunk_by(|a, b| a == b) {
            let (style, link) = paint.pens[run[0] as usize].clone();
            let text = decode(&self.text[start..start + run.len()]).into_owned();
            spans.push(Span { text, style, link, found: false });
            start += run.len();
        }
        spans
    }

    fn act(&mut self, token: Token) {
        match token {
            Token::Text(text) => self.write(text),
            Token::Style(parameters) => self.set_style(parameters),
            Token::Link(target) => {
                if let Some(paint) = &mut self.paint {
                    paint.link = (1..LONGEST_LINK).contains(&target.len()).then(|| decode(target).into_owned());
                }
            }
            Token::Column(column) => {
                self.cursor = 0;
                self.forward(column);
            }
            Token::Forward(columns) => self.forward(columns),
            Token::Back(columns) => {
                let starts = (0..self.cursor).rev().filter(|&at| starts_char(self.text[at]));
                self.cursor = starts.take(columns).last().unwrap_or(0);
            }
            Token::Up(rows) if self.text.is_empty() => self.moved_up = self.moved_up.saturating_add(rows),
            // Tools that redraw one row of many go back down afterwards.
            Token::Down(rows) => self.moved_up = self.moved_up.saturating_sub(rows),
            Token::EraseToEnd => self.truncate(),
            Token::EraseToStart | Token::EraseLine => {
                self.cursor = 0;
                self.truncate();
            }
            Token::Up(_) | Token::Ignored => {}
        }
    }

    fn set_style(&mut self, parameters: &[u8]) {
        let before = self.style.foreground;
        self.style.apply(parameters);
        self.turned_red |= self.style.foreground != before && matches!(self.style.foreground, Color::Indexed(1 | 9));
    }

    fn write(&mut self, text: &[u8]) {
        if self.cursor == self.text.len() && self.paint.is_none() {
            self.text.extend_from_slice(text);
            self.cursor += text.len();
        } else {
            self.overwrite(text);
        }
    }

    fn overwrite(&mut self, text: &[u8]) {
        let start = self.cursor;
        let end = if start == self.text.len() { start } else { self.overwritten_by(text) };
        if end == self.text.len() {
            self.text.truncate(start);
            self.text.extend_from_slice(text);
        } else if end - start == text.len() {
            self.text[start..end].copy_from_slice(text);
        } else {
            self.text.splice(start..end, text.iter().copied());
        }
        self.cursor += text.len();
        if let Some(paint) = &mut self.paint {
            if paint.pens.last().is_none_or(|(style, link)| *style != self.style || *link != paint.link) {
                paint.pens.push((self.style, paint.link.clone()));
            }
            paint.bytes.splice(start..end, std::iter::repeat_n(paint.pens.len() as u32 - 1, text.len()));
        }
    }

    fn forward(&mut self, columns: usize) {
        let missing;
        (self.cursor, missing) = self.skip(columns.min(WIDEST_PADDING));
        if missing > 0 {
            let room = WIDEST_PADDING.saturating_sub(self.text.len()).max(1);
            self.write(&[b' '; WIDEST_PADDING][..missing.min(room)]);
        }
    }

    /// Where the characters end that `text` would cover.
    fn overwritten_by(&self, text: &[u8]) -> usize {
        let end = self.text.len().min(self.cursor + text.len());
        if text.is_ascii() && self.text[self.cursor..end].is_ascii() { end } else { self.skip(count_chars(text)).0 }
    }

    /// The offset `chars` characters past the cursor, and how many of them the text lacks.
    fn skip(&self, chars: usize) -> (usize, usize) {
        let mut missing = chars;
        for (at, &byte) in self.text.iter().enumerate().skip(self.cursor) {
            if starts_char(byte) {
                if missing == 0 {
                    return (at, 0);
                }
                missing -= 1;
            }
        }
        (self.text.len(), missing)
    }

    fn truncate(&mut self) {
        self.text.truncate(self.cursor);
        if let Some(paint) = &mut self.paint {
            paint.bytes.truncate(self.cursor);
        }
    }
}

fn starts_char(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

fn count_chars(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| starts_char(byte)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn a_coloured_row_is_drawn_as_any_other(raw in "([a-zé ]{0,9}|\x1b\\[(|0|1|8|31|1;91|38:5:1)[mmmK]|ha:|\r|\x1b){0,6}") {
            let (mut quick, mut plain, mut shown) = (Screen::default(), Screen::default(), String::new());
            if let Some(is_red) = quick.draw_coloured(&raw, &mut shown) {
                let drawn = plain.draw(raw.as_bytes());
                prop_assert_eq!((shown.as_bytes(), is_red, 0), (drawn.text, drawn.is_red, drawn.replaces));
            } else {
                prop_assert_eq!(shown, "");
            }
            prop_assert_eq!(quick.style, plain.style);
        }
    }

    #[test]
    fn rows_show_what_a_terminal_would() {
        for (raw, shown) in [
            ("10%\r50%\r100%", "100%"),
            ("longer\rab", "abnger"),
            ("ééé\rx", "xéé"),
            ("marker\r\x1b[0Kheader", "header"),
            ("spin|\x08/\x08-", "spin-"),
            ("old\x1b[2K\x1b[1Gnew", "new"),
            ("a\x1b[3Cb", "a   b"),
            ("\x1b_bk;t=1\x07--- group", "--- group"),
            ("by \x1b[8mha:////AAA=\x1b[0madmin", "by admin"),
            ("cut \x1b[3", "cut "),
        ] {
            assert_eq!(plain(raw.as_bytes()), shown);
        }
    }

    #[test]
    fn a_move_of_a_billion_columns_stays_small() {
        assert!(plain("\x1b[1000000000Cx".repeat(100).as_bytes()).len() < 500);
    }

    #[test]
    fn colour_carries_across_rows_and_out_of_overwritten_text() {
        let rows = Span::lines_of("\x1b[38;5;208mold\rnew\nnext \x1b[1;48:2::1:2:3mbold\x1b[0m");
        assert_eq!((rows[0][0].text.as_str(), rows[0][0].style.foreground), ("new", Color::Indexed(208)));
        assert_eq!(rows[1][0].style.foreground, Color::Indexed(208));
        assert_eq!((rows[1][1].style.background, rows[1][1].style.flags), (Color::Rgb(1, 2, 3), Style::BOLD));
    }

    #[test]
    fn hyperlinks_keep_their_target() {
        let row = &Span::lines_of("\x1b]8;;https://example.com\x1b\\docs\x1b]8;;\x1b\\ more")[0];
        assert_eq!((row[0].link.as_deref(), row[1].link.as_deref()), (Some("https://example.com"), None));
    }
}
