//! Splits a line into cells: a row of a grid, or a whole board with marks between its cells.

use std::borrow::Cow;

use super::cells::{self, Cells, EMPTY};
use crate::board::Shape;

/// The most cells in a damaged row; a longer run is a damaged board.
pub(super) const MAX_WIDTH: usize = Shape::MAX_SIDE + 5;

/// What stands between two rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    #[default]
    None,
    /// Blank lines, which may part two bands as well as two grids.
    Gap,
    Text,
    /// A caption such as "Solution".
    Answer,
    /// The caption of a player's saved progress, which is no puzzle.
    State,
}

/// A line that may be a row of a grid.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub line: u64,
    pub before: Break,
    pub cells: Cells,
    /// The cells are fields, and an empty one counts.
    pub is_sheet: bool,
    /// It may be a count or a size instead.
    pub is_number: bool,
}

impl Row {
    pub fn parse(line: u64, text: &str) -> Option<Self> {
        let text = text.split_once(" #").map_or(text, |(row, _comment)| row);
        let words = words(text);
        let is_even = words.iter().all(|word| word.len() == words[0].len());
        let has_board = words.len() > 1 && words.iter().any(|word| word.len() >= 13);
        if has_board || is_date(text) {
            return None;
        }
        let (cells, is_sheet) = split(text);
        let len = cells.len();
        // A sheet may have empty columns beside the board.
        let used = cells.codes.trim_ascii_end().len();
        let filled = len - cells.count(|code| code == EMPTY);
        let is_row = len >= 4 && used <= MAX_WIDTH && (len < 36 || filled == used);
        let is_record = !cells.spaced && !is_even && text.contains([',', ';']);
        let is_cells = (len - cells.numerals()) * 4 <= filled
            || (cells.spaced || is_even) && is_in_letters(&cells)
            || has_unknown_blanks(&cells);
        let is_number = len <= 7
            && text.split_whitespace().count() <= 2
            && text.split_whitespace().all(|w| !w.starts_with('0') && w.parse::<u32>().is_ok());
        let row = Self { line, before: Break::None, cells, is_sheet, is_number };
        (is_row && is_cells && !is_record).then_some(row)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether this is a row of a sheet with nothing in it.
    pub fn is_vacant(&self) -> bool {
        self.cells.codes.iter().all(|&code| code == EMPTY)
    }

    /// Whether the cells count up as the headings of columns do.
    pub fn is_ruler(&self) -> bool {
        let codes = self.cells.codes.trim_ascii();
        codes.len() >= 4 && counts_up(codes.iter().copied())
    }
}

/// The character of a line such as `---------`, which is all blanks or a rule.
pub(super) fn filler(cells: &Cells) -> Option<u8> {
    let mut codes = cells.codes.iter().copied().filter(|&code| code != EMPTY);
    let first = codes.next().filter(|code| matches!(code, b'-' | b'_' | b'*'))?;
    codes.all(|code| code == first).then_some(first)
}

/// Whether digits and one other character, such as `?`, fill a row. Its grid is damaged, and must
/// not pass for text. The characters that decorate captions do not count.
fn has_unknown_blanks(cells: &Cells) -> bool {
    let is_stray = |&&code: &&u8| !code.is_ascii_digit() && !cells::is_blank(code);
    Shape::for_side(cells.len()).is_some()
        && cells.codes.iter().filter(is_stray).any(|&stray| {
            !b"=+~:<>".contains(&stray)
                && cells.numerals() + cells.count(|code| code == stray) == cells.len()
        })
}

/// A row in letters keeps to one case and to those that its width allows, and seldom repeats one.
fn is_in_letters(cells: &Cells) -> bool {
    let count = |test: fn(&u8) -> bool| cells.count(|code| test(&code) && !cells::is_blank(code));
    let (lower, upper) = (count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase));
    let is_beyond = |code: u8| code.is_ascii_alphabetic() && usize::from(code & 0x1f) > cells.len();
    let beyond = cells.count(|code| is_beyond(code) && !cells::is_blank(code));
    let strays = cells.len() - cells.numerals() - lower - upper + beyond;
    let letters = cells.codes.iter().filter(|c| c.is_ascii_alphabetic() && !cells::is_blank(**c));
    let distinct = letters.fold(0u32, |set, code| set | 1 << (code & 0x1f)).count_ones() as usize;
    strays * 10 <= cells.len()
        && distinct + 2 >= lower + upper
        && lower.min(upper) * 10 <= cells.len()
}

/// Whether `codes` run 0, 1, 2 or 1, 2, 3 or A, B, C.
pub(super) fn counts_up(codes: impl Iterator<Item = u8>) -> bool {
    let mut ordinals = codes.map(cells::ordinal);
    let Some(Some(first @ (0 | 1 | 10))) = ordinals.next() else { return false };
    ordinals.zip(usize::from(first) + 1..).all(|(found, next)| found.map(usize::from) == Some(next))
}

fn is_date(text: &str) -> bool {
    let day = text.trim().split([' ', ',', ';', '\t', 'T']).next().unwrap_or_default();
    let parts: Vec<_> = day.split(['-', '/']).collect();
    let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1970..2100).contains(&year));
    matches!(parts[..], [a, b, c] if day.len() == 10 && b.len() == 2 && (is_year(a) || is_year(c)))
}

/// Replaces the spaces, dots and box drawing of word processors and terminals with ASCII.
pub(super) fn simplify(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\x1a') {
        return text;
    }
    let plain = |c: char| match c {
        '│' | '┃' | '║' | '┆' | '┊' | '¦' => Some('|'),
        '\u{2500}'..='\u{257f}' => Some('='),
        '·' | '•' | '□' => Some('.'),
        '\u{200b}' | '\u{feff}' | '\x1a' => None,
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    text.chars().filter_map(plain).collect::<String>().into()
}

/// Whether `text` only draws a frame or a line between bands.
pub(super) fn is_rule(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !b" \t|!,;\"'[]{}()".contains(byte));
    let Some(first) = marks.clone().next() else { return false };
    marks.clone().all(|byte| b"-=+*_.:~#\\/".contains(&byte))
        && (!cells::is_blank(first) || marks.any(|byte| byte != first))
}

/// The cells of a field or a string, which may hold a whole grid.
pub(super) fn flatten(text: &str) -> Cells {
    // Spreadsheets keep a field as text when it is written as ="0043" or '0043.
    let text = simplify(text.trim().trim_start_matches('=').into());
    if !text.contains('\n') {
        return split(&text).0;
    }
    let rows: Vec<_> = text.lines().filter(|line| !is_rule(line)).map(|l| split(l).0).collect();
    let uses_dashes = |row: &Cells| (1..row.len()).contains(&row.count(|code| code == b'-'));
    let has_dash_blanks = rows.iter().any(uses_dashes);
    let mut cells = Cells::default();
    for row in &rows {
        if has_dash_blanks || row.count(|code| code != b'-') > 0 {
            cells.append(row);
        }
    }
    cells
}

/// The cells of a line, and whether they were fields.
pub(super) fn split(text: &str) -> (Cells, bool) {
    let is_wrapping = |c| matches!(c, '[' | ']' | '{' | '}' | '(' | ')');
    let is_list = text.contains(is_wrapping);
    let text = if is_list { text.trim().trim_end_matches([',', ';']) } else { text };
    let text = text.replace(is_wrapping, " ");
    if let Some(fields) = fields(&text) {
        return (Cells::of_words(fields), true);
    }
    let words = words(&text);
    let single = words.iter().filter(|word| cells::code_of(word).is_some()).count();
    // Pairs such as `1. .2` are the boxes of a narrow shape, not numbers.
    let in_pairs = words.iter().all(|word| word.len() == 2) && (single < words.len() || single < 4);
    if words.len() >= 4 && single * 2 > words.len() && !in_pairs {
        return (Cells::of_words(words), false);
    }
    (Cells::of_chars(&words.concat()), false)
}

fn words(text: &str) -> Vec<&str> {
    let is_mark = |c: char| c.is_whitespace() || "|!,;/\"'[]{}()".contains(c);
    text.split(is_mark).filter(|word| !matches!(*word, "" | ":")).collect()
}

/// The fields of a line that has one cell in each.
fn fields(text: &str) -> Option<Vec<&str>> {
    let delimiter = [',', ';', '\t', '|'].into_iter().max_by_key(|&d| text.matches(d).count())?;
    let mut fields: Vec<_> = text.split(delimiter).collect();
    if delimiter == '|' && fields.iter().any(|field| field.starts_with(' ')) {
        // A drawn table pads its cells, so what is left is its frame and its double bars.
        fields = text.trim().split('|').filter(|field| !field.is_empty()).collect();
    }
    for field in &mut fields {
        *field = field.trim().trim_matches(['"', '\'']).trim();
    }
    let filled = fields.iter().filter(|field| !field.is_empty());
    let strays = filled.clone().filter(|field| cells::code_of(field).is_none()).count();
    let has_group = filled.clone().any(|field| field.len() >= 4) && filled.clone().count() == 1;
    (fields.len() >= 4 && strays * 2 <= filled.count() && !has_group).then_some(fields)
}
