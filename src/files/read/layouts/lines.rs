//! A board on each line, perhaps among other fields that have no header.

use crate::files::{read::parser::*, variant::jigsaw};

#[derive(Default)]
pub(super) struct Lines {
    /// Where the last line had its boards.
    habit: Option<Habit>,
    last_puzzle: Cells,
}

#[derive(Clone, Copy)]
struct Habit {
    /// The number of words before each board.
    puzzle: usize,
    answer: Option<usize>,
    cells: usize,
}

impl Habit {
    /// The boards of a line that has them in the same places.
    #[inline]
    fn find(self, line: &[u8], answers: bool) -> Option<Plain<'_>> {
        if b"#%/<{[:".contains(line.first()?) {
            return None;
        }
        let (mut plain, mut rest) = (Plain::default(), line);
        for position in 0..=if answers { usize::MAX } else { self.puzzle } {
            let Some(start) = rest.iter().position(|&byte| !row::is_separator(byte)) else { break };
            let (before, word) = (&line[..line.len() - rest.len() + start], &rest[start..]);
            if position != self.puzzle && !(answers && Some(position) == self.answer) {
                let length =
                    word.iter().position(|&byte| row::is_separator(byte)).unwrap_or(word.len());
                rest =
                    Some(&word[length..]).filter(|_| !fields::ANSWER.is_met(length, self.cells))?;
                continue;
            }
            let board;
            (board, rest) = word.split_at_checked(self.cells)?;
            if !rest.first().is_none_or(|&byte| row::is_separator(byte)) || !cells::is_plain(board)
            {
                return None;
            }
            match position == self.puzzle {
                true => (plain.id, plain.puzzle) = (id(before), board),
                false => plain.answer = Some(board),
            }
        }
        // What has not been looked at may be a jigsaw's regions, and so may an answer.
        let side = self.cells.isqrt();
        if jigsaw::may_hold_map(plain.answer.unwrap_or(rest), side) {
            return None;
        }
        memchr::memchr2(b'.', b'0', plain.puzzle).map(|_| plain)
    }
}

impl Lines {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (number, options) = (input.text.number, input.options);
        let mut next = if row::is_rule(line) { None } else { self.parse(number, line, options)? };
        let has_board = next.is_some();
        while let Some(draft) = next {
            self.last_puzzle.clone_from(&draft.puzzle);
            input.text.skip(1);
            input.push(draft)?;
            input.push_plain(|line| match line.len() {
                ..=16 => None,
                _ => Plain::alone(line).or_else(|| self.habit?.find(line, options.answers)),
            })?;
            input.pace()?;
            let line =
                input.text.string(0).filter(|l| self.last_puzzle.spaced && !row::is_comment(l));
            next = line.and_then(|line| spread(input.text.number, &line));
            next = next.filter(|draft| draft.puzzle.spaced && draft.puzzle.digits().is_some());
        }
        Ok(has_board)
    }

    /// The board on a line, if it has one, sound or damaged.
    fn parse(&mut self, line: u64, text: &str, options: &Options) -> Result<Option<Draft>> {
        if let Some(name) = foreign(text.trim()) {
            return Err(Error::Line(line, format!("this seems to be {name}: export it as a grid")));
        }
        if let Some(draft) = spread(line, text) {
            return Ok(Some(draft));
        }
        let words: Vec<_> = row::tokens(text).collect();
        let long: Vec<_> =
            (0..words.len()).filter(|&at| words[at].len() >= cells::MIN_BOARD).take(64).collect();
        let mut fields: Vec<_> = long.iter().map(|&at| Field::word(words[at])).collect();
        let regions = fields::take_regions(&mut fields);
        let is_usual = |&at: &usize| self.habit.is_some_and(|habit| habit.puzzle == long[at]);
        let usual = fields::puzzles(&fields).into_iter().find(is_usual);
        let Some((puzzle, answer)) = fields::pick(line, &fields, usual, options)? else {
            return Ok(rounded(line, text).or_else(|| self.scattered(line, text)));
        };
        let (cells, word) = (&fields[puzzle].cells, words[long[puzzle]]);
        if let Some(draft) = rounded(line, text).filter(|_| !cells.is_open()) {
            return Ok(Some(draft));
        }
        // A long number in a sentence is no board.
        let is_number =
            cells.len() < cells::LONG_WORD && cells.codes.iter().all(u8::is_ascii_digit);
        let is_prose = words.len() > 1 && answer.is_none() && self.habit.is_none();
        if is_number && is_prose && cells.digits().is_none() {
            return Ok(None);
        }
        // A separator inside a 9x9 board can leave a piece of the size of a smaller one.
        let is_rest = |&at: &usize| {
            long[at].abs_diff(long[puzzle]) == 1
                && fields[at].cells.is_boardlike()
                && (80..=81).contains(&(fields[at].cells.len() + cells.len()))
        };
        if let Some(rest) = (0..long.len()).find(is_rest) {
            let pieces = [puzzle.min(rest), puzzle.max(rest)].map(|at| &fields[at].cells);
            let why = format!("the board is broken in two after cell {}", pieces[0].len());
            return Ok(Some(Draft::damaged(line, Cells::join(pieces), why)));
        }
        let before = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
        let cue = label(before).map_or(Cue::Record, Cue::named);
        let id = if cue == Cue::Record { id(before.as_bytes()) } else { &[] };
        if cells.is_open() {
            let (puzzle, answer) = (long[puzzle], answer.map(|at| long[at]));
            self.habit =
                (cue == Cue::Record).then_some(Habit { puzzle, answer, cells: cells.len() });
        }
        self.habit.take_if(|_| regions.is_some());
        let id = String::from_utf8_lossy(id).into();
        let draft = Draft { id, cue, ..Draft::of_fields(line, &fields, (puzzle, answer)) };
        Ok(Some(draft.with_variant(regions.unwrap_or_default())))
    }

    /// Too many cells for a row, with separators among them; or an empty board of dashes.
    fn scattered(&self, line: u64, text: &str) -> Option<Draft> {
        let (cells, _) = row::split(text);
        if let Some(filler) = cells.filler() {
            let is_board = cells.digits().is_some() && self.last_puzzle.codes.contains(&filler);
            return is_board.then(|| Draft::new(line, cells));
        }
        let filled = cells.len() - cells.count(|code| code == EMPTY);
        let is_numerals = cells::MOST.is_met(filled - (cells.len() - cells.numerals()), filled);
        let is_total = text.trim_start_matches('"').to_lowercase().starts_with("total");
        let is_board = cells.len() > Shape::MAX_SIDE && filled >= cells::MIN_CLUES && is_numerals;
        (is_board && !is_total).then(|| match cells.digits() {
            Some(_) => Draft::damaged(line, cells, "the cells are parted unevenly"),
            None => Draft::new(line, cells),
        })
    }
}

/// A board with something between its cells or its rows, and perhaps an id and an answer.
fn spread(line: u64, text: &str) -> Option<Draft> {
    if let Some(cells) = row::with_spaces(text) {
        return Some(Draft::new(line, cells));
    }
    let words = || row::tokens(text);
    let is_board = |word: &str| cells::is_plain(word.as_bytes());
    if words().any(|word| word.len() >= cells::SURE_BOARD && is_board(word)) {
        return None;
    }
    let (first, (mut cells, _)) = (words().next()?, row::split(text));
    if !cells.spaced {
        // Rows or bands are all of one length, and are not boards themselves.
        let is_even = words().count() > 2 && words().all(|word| word.len() == first.len());
        let is_whole = is_even
            && !words().all(is_board)
            && cells.digits().is_some()
            && cells.filler().is_none();
        return is_whole.then(|| Draft::new(line, cells));
    }
    let is_size = |len: usize| len >= cells::SURE_BOARD && Shape::for_cells(len).is_some();
    let fits = |len: usize| is_size(len) || len.is_multiple_of(2) && is_size(len / 2);
    let mut draft = Draft::new(line, Cells::default());
    if !fits(cells.len()) && cells.codes.last() == Some(&EMPTY) {
        cells.codes.pop();
    }
    if !fits(cells.len()) && fits(cells.len() - 1) && cells::code_of(first.as_bytes()).is_none() {
        cells.drop_first();
        draft.id = first.into();
    }
    if !is_size(cells.len()) && fits(cells.len()) {
        draft.answer = Some(Cells::of_codes(&cells.codes.split_off(cells.len() / 2)));
    }
    let is_board = is_size(cells.len()) && cells.is_boardlike();
    (is_board && draft.answer.as_ref().is_none_or(Cells::is_full))
        .then_some(Draft { puzzle: cells, ..draft })
}

/// The name of another program's code for a board, which could pass for a damaged one.
fn foreign(line: &str) -> Option<&'static str> {
    if line.split('=').any(|code| code.starts_with("S9B") && code.len() >= 165) {
        return Some("a board in SudokuWiki's packed S9B form");
    }
    let (size, code) = line.split_once(':')?;
    let is_solo = matches!(size.as_bytes(), [b'2'..=b'5', b'x', b'2'..=b'5', ..])
        && code.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b','))
        && code.contains(|c| ('a'..'x').contains(&c));
    is_solo.then_some("a game id from Simon Tatham's Solo")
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
    let words = text.split([';', '\t', ' ', '"']);
    let number =
        words.flat_map(|f| [f].into_iter().chain(f.split(','))).find(|f| fields::is_rounded(f))?;
    let fault = Some(Fault::Rounded(number.into()));
    Some(Draft { fault, ..Draft::new(line, Cells::of_chars(number)) })
}
