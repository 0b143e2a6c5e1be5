//! Splits a line into cells: a row of a grid, or a whole board with marks between its cells.

use std::borrow::Cow;

use super::{
    cells::{self, Cells, EMPTY, HALF, NEARLY_ALL, SURE_BOARD, Share},
    entry::{Error, Result},
};
use crate::board::Shape;

/// The most cells in a damaged row; a longer run is a damaged board.
pub(super) const MAX_WIDTH: usize = Shape::MAX_SIDE + 5;
/// A word this long is no box of a row, so it may be a board among other fields.
const BOARD_WORD: usize = 13;
/// The most digits in a count of boards, or in a size.
const MAX_COUNT: usize = 7;
/// Even the row of a 4x4 may have one slip.
const NUMERALS: Share = Share(3, 4);

/// A line that may be a row of a grid.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub line: u64,
    /// Blank lines stand before it, which may part two bands as well as two grids.
    pub follows_gap: bool,
    pub cells: Cells,
    /// The cells are fields, and an empty one counts.
    pub is_sheet: bool,
    /// It may be a count or a size instead.
    pub is_number: bool,
}

impl Row {
    /// The row on a line that has only digits and dots, bare or in a frame. It is too long for a
    /// count, so none of the doubts of [`Self::parse`] arise.
    #[inline]
    pub fn plain(line: u64, text: &[u8]) -> Option<Self> {
        let is_plain = |codes: &[u8]| {
            (MAX_COUNT + 1..=MAX_WIDTH).contains(&codes.len())
                && codes.iter().fold(true, |all, &code| all & matches!(code, b'0'..=b'9' | b'.'))
        };
        let cells = match text.first()? {
            b'|' => framed(text).filter(|cells| is_plain(&cells.codes)),
            _ => is_plain(text).then(|| Cells::of_codes(text)),
        };
        Some(Self { line, cells: cells?, ..Self::default() })
    }

    /// The row on a line, without the source code before it or a note after it.
    pub fn parse(line: u64, text: &str) -> Option<Self> {
        if text.contains("\":") || is_date(text) || is_rule(text) || with_spaces(text).is_some() {
            return None;
        }
        let text = assigned(text).unwrap_or(text);
        let text =
            [" #", " //", "</"].iter().fold(text, |t, mark| t.split(mark).next().unwrap_or(t));
        let is_sound = |row: &Self| Shape::for_side(row.width()).is_some() && !row.cells.has_odd();
        let whole = Self::of(line, text);
        if whole.as_ref().is_some_and(is_sound) {
            return whole;
        }
        let noted = before_note(text).and_then(|text| {
            let is_number = text.trim().parse::<u64>().is_ok();
            Some(Self { is_number, ..Self::of(line, text).filter(is_sound)? })
        });
        noted.or(whole)
    }

    fn of(line: u64, text: &str) -> Option<Self> {
        if words(text).any(|word| word.len() >= BOARD_WORD) && words(text).count() > 1 {
            return None;
        }
        let (cells, is_sheet) = split(text);
        let is_even = || words(text).map(str::len).min() == words(text).map(str::len).max();
        let len = cells.len();
        // A sheet may have empty columns beside the board.
        let used = cells.codes.trim_ascii_end().len();
        let filled = len - cells.count(|code| code == EMPTY);
        let is_row = len >= 4 && used <= MAX_WIDTH && (len < SURE_BOARD || filled == used);
        let is_record = !cells.spaced && text.contains([',', ';']) && !is_even();
        let is_cells = NUMERALS.is_met(filled - (len - cells.numerals()), filled)
            || (cells.spaced || is_even()) && is_in_letters(&cells)
            || has_unknown_blanks(&cells);
        let is_number = len <= MAX_COUNT
            && text.split_whitespace().count() <= 2
            && text.split_whitespace().all(|w| !w.starts_with('0') && w.parse::<u32>().is_ok());
        let row = Self { line, follows_gap: false, cells, is_sheet, is_number };
        (is_row && is_cells && !is_record).then_some(row)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether this is a row of a sheet with nothing in it.
    pub fn is_vacant(&self) -> bool {
        self.is_sheet && self.cells.codes.iter().all(|&code| code == EMPTY)
    }

    /// Whether the cells count up as the headings of columns do.
    pub fn is_ruler(&self) -> bool {
        let codes = self.cells.codes.trim_ascii();
        codes.len() >= 4 && counts_up(codes)
    }
}

/// Whether up to sixteen `rows` are 4x4 boards, and not a 16x16 grid. `is_whole` says that the rows
/// in view end where a grid would.
pub(super) fn are_4x4(rows: &[Row], is_whole: bool) -> Result<bool> {
    let is_small = |row: &&Row| row.width() == 16 && row.cells.digits().is_some();
    let for_lines = rows.iter().filter(|row| row.cells.speaks_for_4x4()).count();
    let for_grid = rows.len() - rows.iter().filter(is_small).count();
    if rows.len() < 16 {
        return Ok(HALF.is_met(rows.len() - for_grid, rows.len()) || for_lines > 0);
    }
    let grid = Cells::join(rows.iter().map(|row| &row.cells));
    match (rows.iter().all(|row| row.cells.is_clean()), grid.is_clean()) {
        (lines_fit, grid_fits) if lines_fit != grid_fits => Ok(lines_fit),
        (false, _) if for_grid > for_lines => Ok(false),
        _ if for_lines > for_grid + 1 || !is_whole => Ok(true),
        _ if grid.blanks() == grid.len() => Ok(false),
        _ => Err(Error::Line(rows[0].line, EITHER_SIZE.into())),
    }
}

const EITHER_SIZE: &str = "these lines are either sixteen 4x4 boards or one 16x16 grid: pass --layout lines or --layout grid";

/// The list in a line of source code, such as `int grid[9][9] = { { 5, 3`.
pub(super) fn assigned(text: &str) -> Option<&str> {
    memchr::memchr2(b'[', b'{', text.as_bytes())?;
    let mut lists = text.match_indices(['=', ':', '(']).map(|(at, _)| text.split_at(at + 1));
    let (name, list) = lists.find(|(_, list)| list.trim_start().starts_with(['[', '{']))?;
    let is_name = name.contains(char::is_alphabetic) && !name.contains(['"', '{', ',']);
    is_name.then(|| list.trim().trim_end_matches([')', ';']))
}

/// The text up to the end of a list, or up to the first word in small letters.
fn before_note(text: &str) -> Option<&str> {
    if text.trim_start().starts_with(['[', '{']) {
        return text.rfind([']', '}']).map(|end| &text[..=end]);
    }
    tokens(text).all(|word| word.len() < BOARD_WORD).then_some(())?;
    let is_letters = |pair: &[u8]| pair.iter().all(|&b| b.is_ascii_lowercase() && b != b'x');
    let word = text.as_bytes().windows(2).position(is_letters)?;
    let row = text[..text[..word].rfind([' ', '\t'])?].trim_end_matches([' ', '<']);
    let row = ["<-", "<--"].iter().fold(row, |row, arrow| row.trim_end_matches(arrow));
    (!row.contains([',', ';', '\t'])).then_some(row)
}

/// Whether digits and one other character, such as `@`, fill a row. Its grid is damaged, and must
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
    let are_few = |count: usize| NEARLY_ALL.is_met(cells.len().saturating_sub(count), cells.len());
    are_few(strays) && distinct + 2 >= lower + upper && are_few(lower.min(upper))
}

/// Whether `codes` run 0, 1, 2 or 1, 2, 3 or A, B, C.
pub(super) fn counts_up(codes: &[u8]) -> bool {
    let mut ordinals = codes.iter().copied().map(cells::ordinal);
    let Some(Some(first @ (0 | 1 | 10))) = ordinals.next() else { return false };
    ordinals.zip(usize::from(first) + 1..).all(|(found, next)| found.map(usize::from) == Some(next))
}

fn is_date(text: &str) -> bool {
    let day = text.trim().split([' ', ',', ';', '\t', 'T']).next().unwrap_or_default();
    let parts: Vec<_> = day.split(['-', '/']).collect();
    let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1970..2100).contains(&year));
    matches!(parts[..], [a, b, c] if day.len() == 10 && b.len() == 2 && (is_year(a) || is_year(c)))
}

/// Replaces the digits, spaces, dots, dashes and box drawing of word processors and terminals with ASCII.
pub(super) fn simplify(text: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from);
    if text.bytes().fold(true, |all, byte| all & byte.is_ascii() & (byte != 0x1a)) {
        return text;
    }
    // Wide digits among narrow ones are damage.
    let is_wide = !text.contains(|c: char| c.is_ascii_digit());
    let plain = |c: char| match c {
        '│' | '┃' | '║' | '┆' | '┊' | '¦' => Some('|'),
        '\u{2500}'..='\u{257f}' => Some('='),
        '‐' | '‑' | '–' | '—' | '−' => Some('-'),
        '·' | '•' | '□' | '．' => Some('.'),
        '０'..='９' if is_wide => char::from_digit(u32::from(c) - u32::from('０'), 10),
        '\u{200b}' | '\u{feff}' | '\x1a' => None,
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    text.chars().filter_map(plain).collect()
}

/// Whether `text` only draws a frame or a line between bands.
pub(super) fn is_rule(text: &str) -> bool {
    let mut marks = text.bytes().filter(|&byte| !is_divider(byte.into()));
    let Some(first) = marks.clone().next() else { return false };
    marks.clone().all(|byte| !byte.is_ascii_digit() && b"-=+*_.:~#\\/".contains(&byte))
        && (!cells::is_blank(first) || marks.any(|byte| byte != first))
}

/// Whether `text` is the commonest rule, as in `+---+---+`.
pub(super) fn is_border(text: &[u8]) -> bool {
    text.starts_with(b"+") && text.iter().fold(true, |all, byte| all & matches!(byte, b'+' | b'-'))
}

/// Whether `c` stands between cells or around them.
#[inline]
fn is_divider(c: char) -> bool {
    matches!(c, ' ' | '\t' | '|' | '!' | ',' | ';' | '"' | '\'') || is_wrapping(c)
}

#[inline]
fn is_wrapping(c: char) -> bool {
    matches!(c, '[' | ']' | '{' | '}' | '(' | ')')
}

pub(super) fn is_comment(text: &str) -> bool {
    matches!(text.trim_start().as_bytes(), [b'#' | b'%', ..] | [b'/', b'/', ..])
}

/// Whether `text` has nothing but space and what divides empty fields.
pub(super) fn is_empty(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
}

/// The cells of a whole 9x9 board that has a space for each blank.
pub(super) fn with_spaces(text: &str) -> Option<Cells> {
    let is_board = text.len() == 81
        && text.bytes().all(|byte| matches!(byte, b' ' | b'1'..=b'9'))
        && text.bytes().filter(u8::is_ascii_digit).count() > 9;
    is_board.then(|| Cells::of_chars(text))
}

/// The cells of a field or a string, which may hold a whole grid.
pub(super) fn flatten(text: &[u8]) -> Cells {
    if cells::is_plain(text) {
        return Cells::of_codes(text);
    }
    let text = simplify(text);
    if let Some(cells) = with_spaces(&text) {
        return cells;
    }
    // Spreadsheets keep a field as text when it is written as ="0043" or '0043.
    let text = text.trim().trim_start_matches('=');
    let mut rows: Vec<_> = text.lines().filter(|l| !is_rule(l)).map(|l| split(l).0).collect();
    let uses_dashes = |row: &Cells| (1..row.len()).contains(&row.count(|code| code == b'-'));
    if rows.len() > 1 && !rows.iter().any(uses_dashes) {
        rows.retain(|row| row.count(|code| code != b'-') > 0);
    }
    // Short lines above a square give its size.
    let side = rows.last().map_or(0, Cells::len);
    let top = rows.len().saturating_sub(side);
    let has_size = side >= 4
        && rows[..top].iter().all(|row| HALF.is_met(side.saturating_sub(row.len()), side));
    let mut cells = Cells::join(&rows[if has_size { top } else { 0 }..]);
    // Rows in letters are all of one length, and the words of a sentence are not.
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase());
    let lengths = text.split_whitespace().filter(is_word).map(|word| 1u64 << word.len().min(63));
    cells.is_prose = lengths.fold(0, |set, length| set | length).count_ones() >= 3;
    cells
}

/// The cells of a line, and whether they were fields.
pub(super) fn split(text: &str) -> (Cells, bool) {
    let list = text.bytes().any(|byte| is_wrapping(byte.into())).then(|| {
        let list = text.trim().trim_end_matches([',', ';']).replace(is_wrapping, " ") + " ";
        // NumPy prints 5 as `5.`, where every cell is a number.
        let is_float = |word: &str| word.strip_suffix('.').is_some_and(|n| n.parse::<i8>().is_ok());
        if words(&list).all(is_float) { list.replace('.', "") } else { list }
    });
    let text = list.as_deref().unwrap_or(text);
    if let Some(cells) = framed(text.trim().as_bytes()) {
        return (cells, false);
    }
    if let Some(cells) = fields(text) {
        return (cells, true);
    }
    let (mut chars, mut count, mut single, mut pairs) = (Cells::default(), 0, 0, 0);
    for word in words(text) {
        chars.push_chars(word);
        count += 1;
        single += usize::from(cells::code_of(word.as_bytes()).is_some());
        pairs += usize::from(word.len() == 2);
    }
    // Pairs such as `1. .2` are the boxes of a narrow shape, not numbers.
    let in_pairs = pairs == count && single < count;
    let are_cells = count >= 4 && !HALF.is_met(count - single, count) && !in_pairs;
    (if are_cells { Cells::of_words(words(text)) } else { chars }, false)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_mark = |c: char| !c.is_ascii_digit() && (c.is_whitespace() || is_divider(c) || c == '/');
    text.split(is_mark).filter(|word| !matches!(*word, "" | ":"))
}

/// The cells of a row such as `| 6   5 | 3     |     1 |`, by their places.
fn framed(text: &[u8]) -> Option<Cells> {
    let (places, []) = text.strip_prefix(b"|")?.as_chunks() else { return None };
    let width = places.iter().position(|place| place == b" |")?;
    let (mut cells, mut boxes) = (Cells::of_words([""; 0]), 0);
    for places in places.chunks(width + 1) {
        let (inside, [[b' ', b'|']]) = places.split_at_checked(width)? else { return None };
        for place in inside {
            match place {
                [b' ', code @ (b'0'..=b'9' | b'.')] => cells.codes.push(*code),
                [b' ', code] if *code != b'|' => cells.push_word(place.trim_ascii()),
                _ => return None,
            }
        }
        boxes += 1;
    }
    // A table with padded columns has one cell between two bars, and never more.
    (width >= 2 && boxes <= 5 && width.abs_diff(boxes) <= 2).then_some(cells)
}

/// The cells of a line that has one in each field.
fn fields(text: &str) -> Option<Cells> {
    let count = |&delimiter: &u8| text.bytes().filter(|&byte| byte == delimiter).count();
    let delimiter = b",;\t|".iter().copied().max_by_key(count).filter(|d| count(d) >= 3)?;
    let mut fields: Vec<_> = text.as_bytes().split(|&byte| byte == delimiter).collect();
    if delimiter == b'|' && fields.iter().any(|field| field.starts_with(b" ")) {
        // A drawn table pads its cells, so what is left is its frame and its double bars.
        fields = text.trim().split('|').filter(|f| !f.is_empty()).map(str::as_bytes).collect();
        let is_framed = |text: &str| text.trim().starts_with('|') || text.trim().ends_with('|');
        if let [left, inner @ .., right] = &fields[..]
            && !is_framed(text)
            && left.trim_ascii() == right.trim_ascii()
            && cells::code_of(left.trim_ascii()).is_some_and(|c| c != EMPTY && !cells::is_blank(c))
            && Shape::for_side(inner.len()).is_some()
        {
            // The row's label stands on both sides of it.
            fields = inner.into();
        }
    }
    let is_padding = |byte: &u8| matches!(byte, b' ' | b'\t' | b'"' | b'\'' | b'|');
    for field in &mut fields {
        let start = field.iter().position(|byte| !is_padding(byte)).unwrap_or(0);
        *field = &field[start..field.iter().rposition(|b| !is_padding(b)).map_or(0, |at| at + 1)];
    }
    let filled = fields.iter().filter(|field| !field.is_empty());
    let strays = filled.clone().filter(|field| cells::code_of(field).is_none()).count();
    let has_group = filled.clone().count() == 1 && filled.clone().any(|field| field.len() >= 4);
    let filled = filled.count();
    (fields.len() >= 4 && HALF.is_met(filled - strays, filled) && !has_group)
        .then(|| Cells::of_words(fields))
}

/// The words of a line that may hold a board among other fields. Any other character inside a board
/// is damage, and splitting at it could leave a piece that passes for a smaller board.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && is_separator(c as u8)).filter(|word| !word.is_empty())
}

#[inline]
pub(super) fn is_separator(byte: u8) -> bool {
    !byte.is_ascii_alphanumeric() && b" \t\n\x0b\x0c,;:|\"'`<>=()[]{}#/&".contains(&byte)
}
