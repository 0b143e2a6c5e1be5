//! Splits a line into cells: a row of a grid, or a whole board with marks between its cells.

use super::{
    cells::{self, Cells, EMPTY},
    entry::{Error, Result},
};
use crate::board::Shape;

/// The most cells in a damaged row; a longer run is a damaged board.
pub(super) const MAX_WIDTH: usize = Shape::MAX_SIDE + 5;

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
        let words = words(text);
        if words.len() > 1 && words.iter().any(|word| word.len() >= 13) {
            return None;
        }
        let is_even = words.iter().all(|word| word.len() == words[0].len());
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
        return Ok(for_grid * 2 <= rows.len() || for_lines > 0);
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
    tokens(text).all(|word| word.len() < 13).then_some(())?;
    let is_letters = |pair: &[u8]| pair.iter().all(|&b| b.is_ascii_lowercase() && b != b'x');
    let word = text.as_bytes().windows(2).position(is_letters)?;
    let row = text[..text[..word].rfind([' ', '\t'])?].trim_end_matches([' ', '<']);
    let row = ["<-", "<--"].iter().fold(row, |row, arrow| row.trim_end_matches(arrow));
    (!row.contains([',', ';', '\t'])).then_some(row)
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

/// Replaces the digits, spaces, dots and box drawing of word processors and terminals with ASCII.
pub(super) fn simplify(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    if text.is_ascii() && !text.contains('\x1a') {
        return text.into();
    }
    // Wide digits among narrow ones are damage.
    let is_wide = !text.contains(|c: char| c.is_ascii_digit());
    let plain = |c: char| match c {
        '│' | '┃' | '║' | '┆' | '┊' | '¦' => Some('|'),
        '\u{2500}'..='\u{257f}' => Some('='),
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
    let mut marks = text.bytes().filter(|byte| !b" \t|!,;\"'[]{}()".contains(byte));
    let Some(first) = marks.clone().next() else { return false };
    marks.clone().all(|byte| b"-=+*_.:~#\\/".contains(&byte))
        && (!cells::is_blank(first) || marks.any(|byte| byte != first))
}

pub(super) fn is_comment(text: &str) -> bool {
    ["#", "%", "//"].iter().any(|mark| text.trim_start().starts_with(mark))
}

/// Whether `text` has nothing but space and what divides empty fields.
pub(super) fn is_empty(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))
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
    let has_size = side >= 4 && rows[..top].iter().all(|row| row.len() * 2 <= side);
    let mut cells = Cells::join(&rows[if has_size { top } else { 0 }..]);
    // Rows in letters are all of one length, and the words of a sentence are not.
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase());
    let lengths = text.split_whitespace().filter(is_word).map(|word| 1u64 << word.len().min(63));
    cells.is_prose = lengths.fold(0, |set, length| set | length).count_ones() >= 3;
    cells
}

/// The cells of a line, and whether they were fields.
pub(super) fn split(text: &str) -> (Cells, bool) {
    let is_wrapping = |c| matches!(c, '[' | ']' | '{' | '}' | '(' | ')');
    let list = text.bytes().any(|byte| is_wrapping(byte.into())).then(|| {
        let list = text.trim().trim_end_matches([',', ';']).replace(is_wrapping, " ") + " ";
        // NumPy prints 5 as `5.`, where every cell is a number.
        let is_float =
            |word: &&str| word.strip_suffix('.').is_some_and(|n| n.parse::<i8>().is_ok());
        if words(&list).iter().all(is_float) { list.replace('.', "") } else { list }
    });
    let text = list.as_deref().unwrap_or(text);
    if let Some(cells) = framed(text) {
        return (cells, false);
    }
    if let Some(cells) = fields(text) {
        return (cells, true);
    }
    let words = words(text);
    let single = words.iter().filter(|word| cells::code_of(word.as_bytes()).is_some()).count();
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

/// The cells of a row such as `| 6   5 | 3     |     1 |`, by their places.
fn framed(text: &str) -> Option<Cells> {
    let boxes: Vec<_> = text.trim().strip_prefix('|')?.strip_suffix('|')?.split('|').collect();
    let is_box = |text: &&str| {
        text.len() == boxes[0].len() && text.bytes().step_by(2).all(|byte| byte == b' ')
    };
    let is_framed = boxes[0].len() >= 5 && boxes[0].len() % 2 == 1 && boxes.iter().all(is_box);
    let places = boxes.iter().flat_map(|text| text.as_bytes().chunks_exact(2));
    // A table with padded columns has one cell between two bars, and never more.
    let is_boxes = boxes.len() <= 5 && boxes.len().abs_diff(boxes[0].len() / 2) <= 2;
    (is_framed && is_boxes).then(|| Cells::of_words(places.map(|place| place.trim_ascii())))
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
    (fields.len() >= 4 && strays * 2 <= filled.count() && !has_group)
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
