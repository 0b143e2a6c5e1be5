//! Finds a board among the other fields of a line that has no header.

use super::{
    Draft, Error, Fault, Form,
    cells::{self, Cells, EMPTY},
    choose::{self, Choice},
    row,
};
use crate::board::Shape;

/// Only these part a board from other fields. Any other character inside a board is damage, and
/// splitting at it could leave a piece that passes for a smaller board.
fn is_separator(byte: u8) -> bool {
    const SEPARATORS: [bool; 256] = {
        let (mut table, mut i) = ([false; 256], 0);
        let bytes = b" \t\x0b\x0c,;:|\"'`<>=()[]{}#/&";
        while i < bytes.len() {
            table[bytes[i] as usize] = true;
            i += 1;
        }
        table
    };
    SEPARATORS[usize::from(byte)]
}

fn words(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_ascii() && is_separator(c as u8);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}

/// Reads one-line boards, and remembers where the last line had its puzzle.
#[derive(Default)]
pub(super) struct LineBoards {
    /// The number of words before the puzzle, and its length.
    habit: Option<(usize, usize)>,
}

impl LineBoards {
    /// The id and the puzzle of a line that is like the last one.
    #[inline]
    pub fn as_usual<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (position, len) = self.habit?;
        if matches!(line.first(), Some(b'#' | b'/' | b'<' | b'{' | b'[')) {
            return None;
        }
        let span =
            |text: &[u8], wanted: bool| text.iter().position(|&byte| is_separator(byte) != wanted);
        let mut rest = &line[span(line, true)?..];
        for _ in 0..position {
            rest = &rest[span(rest, false)?..];
            rest = &rest[span(rest, true)?..];
        }
        let (puzzle, after) = rest.split_at_checked(len)?;
        let is_open = || memchr::memchr2(b'.', b'0', puzzle).is_some();
        (after.first().is_none_or(|&b| is_separator(b)) && cells::is_plain(puzzle) && is_open())
            .then(|| (id(&line[..line.len() - rest.len()]), puzzle))
    }

    /// The board on a line, if it has one, sound or damaged.
    pub fn parse(&mut self, line: u64, text: &str) -> Result<Option<Draft>, Error> {
        let words = words(text);
        let long = words.iter().enumerate().filter(|(_, word)| word.len() >= 12);
        let long: Vec<_> = long.map(|(i, word)| (i, Cells::of_chars(word))).collect();
        let cells_at = |i: usize| Cells::of_chars(words[i]);
        if let Some(draft) = Self::spread(line, text, &words) {
            return Ok(Some(draft));
        }
        let (puzzle, answer) = match choose::by_content(long.iter().map(|(i, cells)| (*i, cells))) {
            Choice::One { puzzle, answer } => (puzzle, answer),
            Choice::Either(a, b) => match self.habit {
                Some((position, _)) if position == a => (a, Some(b)),
                Some((position, _)) if position == b => (b, Some(a)),
                _ => return Err(two_puzzles(line, words[a], words[b])),
            },
            Choice::None => return Ok(rounded(line, text).or_else(|| scattered(line, text))),
        };
        let mut cells = cells_at(puzzle);
        let is_open = cells.is_open();
        if !is_open && let Some(draft) = rounded(line, text) {
            return Ok(Some(draft));
        }
        // A long number in a sentence is no board.
        let is_number = cells.len() < 30 && cells.codes.iter().all(u8::is_ascii_digit);
        let is_prose = words.len() > 1 && answer.is_none() && self.habit.is_none();
        if is_number && is_prose && cells.digits().is_none() {
            return Ok(None);
        }
        // A separator inside a 9x9 board can leave a piece of the size of a smaller one.
        let is_rest = |(i, rest): &&(usize, Cells)| {
            i.abs_diff(puzzle) == 1
                && rest.is_boardlike()
                && (80..=81).contains(&(rest.len() + cells.len()))
        };
        if let Some((rest, _)) = long.iter().find(is_rest) {
            let (start, end) = (words[puzzle.min(*rest)], words[puzzle.max(*rest)]);
            let why = format!("the board is broken in two after cell {}", start.chars().count());
            cells = Cells::of_chars(&[start, end].concat());
            return Ok(Some(Draft::damaged(line, cells, why)));
        }
        let before = &text[..words[puzzle].as_ptr().addr() - text.as_ptr().addr()];
        let form = label(before).map_or(Form::Record, Form::named);
        let id = if form == Form::Record { id(before.as_bytes()) } else { &[] };
        if is_open {
            self.habit = (form == Form::Record).then_some((puzzle, cells.len()));
        }
        Ok(Some(Draft {
            id: String::from_utf8_lossy(id).into_owned(),
            form,
            answer: answer.map(cells_at).unwrap_or_default(),
            ..Draft::new(line, cells)
        }))
    }

    /// A board with something between its cells or its rows, and perhaps an id and an answer.
    fn spread(line: u64, text: &str, words: &[&str]) -> Option<Draft> {
        if words.iter().any(|word| word.len() >= 36 && cells::is_plain(word.as_bytes())) {
            return None;
        }
        let (mut cells, _) = row::split(text);
        if !cells.spaced {
            // Rows or bands are all of one length, and are not boards themselves.
            let is_even = words.len() > 2 && words.iter().all(|w| w.len() == words[0].len());
            let is_board = |word: &&str| cells::is_plain(word.as_bytes());
            let is_whole = is_even && !words.iter().all(is_board) && cells.digits().is_some();
            return is_whole.then(|| Draft::new(line, cells));
        }
        let is_size = |len: usize| len >= 36 && Shape::for_cells(len).is_some();
        let fits = |len: usize| is_size(len) || len.is_multiple_of(2) && is_size(len / 2);
        let mut draft = Draft::new(line, Cells::default());
        if !fits(cells.len()) && cells.codes.last() == Some(&EMPTY) {
            cells.codes.pop();
        }
        let is_label = cells::code_of(words.first()?).is_none();
        if !fits(cells.len()) && fits(cells.len() - 1) && is_label {
            cells.drop_first();
            draft.id = words[0].into();
        }
        if !is_size(cells.len()) && fits(cells.len()) {
            draft.answer = cells.clone();
            draft.answer.codes.drain(..cells.len() / 2);
            cells.codes.truncate(cells.len() / 2);
        }
        let is_board = is_size(cells.len()) && cells.is_boardlike();
        (is_board && (draft.answer.is_empty() || draft.answer.is_full()))
            .then_some(Draft { puzzle: cells, ..draft })
    }
}

/// The board in an XML element, given from its name up to the next `<`.
pub(super) fn in_element(line: u64, element: &str) -> Option<Draft> {
    let attribute = |name: &str| {
        let (_, rest) = element.split_once(&format!(" {name}="))?;
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        rest[1..].split(quote).next()
    };
    let fields: Vec<_> = words(element).into_iter().map(Cells::of_chars).collect();
    let is_long = |cells: &&Cells| cells.len() >= 30 || cells.digits().is_some();
    let long = fields.iter().enumerate().filter(|(_, cells)| is_long(cells));
    let (puzzle, answer) = match choose::by_content(long) {
        Choice::One { puzzle, answer } => (fields[puzzle].clone(), answer),
        Choice::Either(puzzle, answer) => (fields[puzzle].clone(), Some(answer)),
        Choice::None => (row::flatten(attribute("data").or(attribute("puzzle"))?), None),
    };
    Some(Draft {
        id: attribute("id").unwrap_or_default().into(),
        form: element.split([' ', '>']).next().map_or(Form::Record, Form::named),
        answer: answer.map(|answer| fields[answer].clone()).unwrap_or_default(),
        ..Draft::new(line, puzzle)
    })
}

/// The name in the text before a board, if that is like `Solution:` or `- puzzle = "`.
fn label(before: &str) -> Option<&str> {
    let name = before.trim_end_matches([' ', '\t', '"', '\'']).strip_suffix([':', '='])?;
    Some(name.trim_start_matches([' ', '\t', '-']))
}

/// The text before a board, if it is one field.
#[inline]
fn id(before: &[u8]) -> &[u8] {
    let is_edge = |byte: &u8| matches!(byte, b' ' | b'\t' | b',' | b';' | b':' | b'|' | b'"');
    let start = before.iter().position(|byte| !is_edge(byte)).unwrap_or(0);
    let end = before.iter().rposition(|byte| !is_edge(byte)).map_or(0, |last| last + 1);
    let id = &before[start..end];
    if id.iter().any(|byte| matches!(byte, b'\t' | b',' | b';' | b'|' | b'=')) { &[] } else { id }
}

fn rounded(line: u64, text: &str) -> Option<Draft> {
    let fields = text.split([';', '\t', ' ', '"']);
    let number =
        fields.flat_map(|f| [f].into_iter().chain(f.split(','))).find(|f| choose::is_rounded(f))?;
    let fault = Some(Fault::Rounded(number.into()));
    Some(Draft { fault, ..Draft::new(line, Cells::of_chars(number)) })
}

/// Too many cells for a row, with separators among them.
fn scattered(line: u64, text: &str) -> Option<Draft> {
    let (cells, _) = row::split(text);
    let filled = cells.len() - cells.count(|code| code == EMPTY);
    let is_numerals = (cells.len() - cells.numerals()) * 5 <= filled;
    (cells.len() > 25 && filled >= 8 && is_numerals && row::filler(&cells).is_none()).then(|| {
        match cells.digits() {
            Some(_) => Draft::damaged(line, cells, "the cells are parted unevenly".into()),
            None => Draft::new(line, cells),
        }
    })
}

fn two_puzzles(line: u64, a: &str, b: &str) -> Error {
    let [a, b] = [a, b].map(|word| word.chars().take(12).collect::<String>());
    Error::Line(
        line,
        format!(
            "the puzzle is either the field that starts {a} or the one that starts {b}: \
             pass --column with its number"
        ),
    )
}
