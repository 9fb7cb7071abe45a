//! Terminal colours as CSS.

use whyred_parser::internal::{Color, Style};

/// Gives the classes, the text colour and the background of a span. Each is empty if the style does not set it.
pub fn css(style: Style) -> (String, String, String) {
    const CLASSES: [(u16, &str); 5] = [
        (Style::BOLD, "bold"),
        (Style::DIM, "dim"),
        (Style::ITALIC, "italic"),
        (Style::UNDERLINE, "underline"),
        (Style::STRIKE, "strike"),
    ];
    let classes: Vec<&str> = CLASSES.iter().filter(|class| style.flags & class.0 != 0).map(|class| class.1).collect();
    let (text, fill) = match (value(style.foreground), value(style.background)) {
        (text, _) if style.flags & Style::INVERSE != 0 => (None, text.or(Some("var(--text)".into()))),
        colors => colors,
    };
    // Programs choose colours for a dark terminal. The theme bounds the lightness of text, and thins backgrounds.
    let text = text.map(|color| format!("oklch(from {color} clamp(var(--least-light), l, var(--most-light)) c h)"));
    let fill = fill.map(|color| format!("color-mix(in oklab, {color} 22%, transparent)"));
    (classes.join(" "), text.unwrap_or_default(), fill.unwrap_or_default())
}

fn value(color: Color) -> Option<String> {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let (red, green, blue) = match color {
        // White is the colour of a terminal's plain text, so it is drawn in the theme's text colour.
        Color::Default | Color::Indexed(7 | 15) => return None,
        Color::Indexed(index @ ..16) => return Some(format!("var(--ansi-{})", if index == 8 { 8 } else { index % 8 })),
        Color::Indexed(index @ 232..) => [8 + 10 * (index - 232); 3].into(),
        Color::Indexed(index) => (level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6)),
        Color::Rgb(red, green, blue) => (red, green, blue),
    };
    Some(format!("rgb({red} {green} {blue})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cube_and_the_greys_are_xterms() {
        assert_eq!(
            [208, 255, 9].map(|index| value(Color::Indexed(index)).unwrap()),
            ["rgb(255 135 0)", "rgb(238 238 238)", "var(--ansi-1)"]
        );
    }
}
