//! Cells as a file writes them, and what they mean in each alphabet.

use super::row;
use crate::{
    board::{Board, Shape},
    files::Alphabet,
};

/// The code of an empty field of a spreadsheet.
pub(super) const EMPTY: u8 = b' ';
/// The code of a number from 10 to 99 is this plus the number.
const NUMBER: u8 = 0x80;
const LAST_NUMBER: u8 = NUMBER + 99;
/// The code of anything that no alphabet has.
const ODD: u8 = 0xff;
/// The length of a 9x9 board written as nine candidates for each cell.
pub(super) const PENCILMARKS: usize = 729;

/// A run of cells. A code is an ASCII character, or one of the constants above.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cells {
    pub codes: Vec<u8>,
    /// The text of the first [`ODD`] code.
    odd: Option<String>,
    /// Whether something stood between the cells, so that they could have been numbers.
    pub spaced: bool,
}

/// Whether a character can stand for a blank. `0` and `X` are values in some alphabets.
pub(super) const fn is_blank(code: u8) -> bool {
    // No short circuits, so that loops over this become vector code.
    (code == b'.')
        | (code == b'0')
        | (code == b'_')
        | (code == b'*')
        | (code == b'-')
        | (code | 0x20 == b'x')
}

/// Whether `text` is certainly one board with nothing around it.
#[inline]
pub(super) fn is_plain(text: &[u8]) -> bool {
    let Some(shape) = Shape::for_cells(text.len()) else { return false };
    let all = |allowed: &dyn Fn(u8) -> bool| text.iter().all(|&code| allowed(code));
    if matches!(text[0], b'-' | b'_' | b'*') && all(&|code| code == text[0]) {
        return false;
    }
    match shape.side() as u8 {
        side @ ..=9 => is_small(text, side),
        _ => all(&|code| code.is_ascii_alphanumeric() || is_blank(code)),
    }
}

/// Whether every code of a board is a blank or a digit up to `side`, which is at most 9.
#[inline]
pub(super) fn is_small(codes: &[u8], side: u8) -> bool {
    let is_cell = |code: u8| is_blank(code) | (code.wrapping_sub(b'1') < side);
    let is_sound = |block: &[u8; 16]| block.iter().fold(true, |all, &code| all & is_cell(code));
    // The last block overlaps the one before, which leaves no tail for scalar code.
    codes.as_chunks().0.iter().all(is_sound) && codes.last_chunk().is_some_and(is_sound)
}

/// The code of a word that is one cell.
pub(super) fn code_of(word: &str) -> Option<u8> {
    // Data frames write 5 as 5.0 in a column that has gaps.
    let whole = word.strip_suffix(".0").filter(|whole| whole.parse::<i8>().is_ok());
    match whole.unwrap_or(word).as_bytes() {
        [] => Some(EMPTY),
        b"-1" | b".." | b"--" | b"__" | b"**" | b"null" | b"None" => Some(b'.'),
        &[b'0', digit @ b'0'..=b'9'] => Some(digit),
        &[tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => {
            Some(NUMBER + (tens - b'0') * 10 + (ones - b'0'))
        }
        &[code] if code.is_ascii_alphanumeric() || is_blank(code) => Some(code),
        _ => None,
    }
}

/// The number that a code stands for, where `A` follows 9.
pub(super) fn ordinal(code: u8) -> Option<u8> {
    match code {
        NUMBER..=LAST_NUMBER => Some(code - NUMBER),
        _ => char::from(code).to_digit(36).map(|value| value as u8),
    }
}

impl Alphabet {
    /// The cell that a code stands for: 0 for a blank, or a digit up to `side`.
    pub(super) fn cell(self, code: u8, side: usize) -> Option<u8> {
        let is_value = match self {
            Self::Standard => false,
            Self::FromZero => code == b'0',
            Self::Letters => side >= 24 && code | 0x20 == b'x',
        };
        if !is_value && (is_blank(code) || code == EMPTY) {
            return Some(0);
        }
        let digit = match self {
            Self::Standard => ordinal(code)?,
            Self::FromZero => ordinal(code)? + 1,
            Self::Letters => ordinal(code).filter(|_| code.is_ascii_alphabetic())? - 9,
        };
        Some(digit).filter(|&digit| usize::from(digit) <= side)
    }
}

impl Cells {
    /// One cell for each character.
    pub fn of_chars(text: &str) -> Self {
        let mut cells = Self::default();
        for c in text.chars() {
            match c {
                '!'..='~' => cells.codes.push(c as u8),
                _ => cells.push_odd(c.encode_utf8(&mut [0; 4])),
            }
        }
        cells
    }

    /// One cell for each word.
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut cells = Self { spaced: true, ..Self::default() };
        words.into_iter().for_each(|word| cells.push_word(word));
        cells
    }

    pub fn push_word(&mut self, word: &str) {
        match code_of(word) {
            Some(code) => self.codes.push(code),
            None => self.push_odd(word),
        }
    }

    fn push_odd(&mut self, text: &str) {
        self.codes.push(ODD);
        self.odd.get_or_insert_with(|| text.chars().take(20).collect());
    }

    pub fn append(&mut self, other: &Self) {
        self.codes.extend_from_slice(&other.codes);
        self.odd = self.odd.take().or_else(|| other.odd.clone());
        self.spaced |= other.spaced;
    }

    /// Drops the first cell, which is a label.
    pub fn drop_first(&mut self) {
        if self.codes.remove(0) == ODD {
            self.odd = None;
        }
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    pub fn count(&self, test: impl Fn(u8) -> bool) -> usize {
        self.codes.iter().filter(|&&code| test(code)).count()
    }

    pub fn blanks(&self) -> usize {
        self.count(|code| is_blank(code) || code == EMPTY)
    }

    /// The number of cells that a board in digits or numbers could hold.
    pub fn numerals(&self) -> usize {
        self.blanks() + self.count(|code| matches!(code, b'1'..=b'9' | NUMBER..=LAST_NUMBER))
    }

    /// One cell as the file has it.
    pub fn text_of(&self, cell: usize) -> String {
        match self.codes[cell] {
            ODD => self.odd.clone().unwrap_or_else(|| char::REPLACEMENT_CHARACTER.into()),
            EMPTY => ".".into(),
            code @ NUMBER.. => (code - NUMBER).to_string(),
            code => char::from(code).into(),
        }
    }

    /// The cells on one line, cut short if there are more than any board has.
    pub fn text(&self) -> String {
        let has_numbers = self.count(|code| (NUMBER..ODD).contains(&code)) > 0;
        let cells: Vec<_> = (0..self.len().min(800)).map(|cell| self.text_of(cell)).collect();
        cells.join(if has_numbers { " " } else { "" })
    }

    /// The alphabets that these cells can be written in, the likeliest first.
    pub fn alphabets(&self, side: usize) -> Vec<Alphabet> {
        let zeros = self.count(|code| code == b'0');
        let xs = self.count(|code| code | 0x20 == b'x');
        let other_blanks = self.blanks() - zeros;
        // A symbol stands at most once in each row, so more zeros than rows are blanks.
        let zero_is_value = side > 9 && (1..=side).contains(&zeros);
        let fits =
            |alphabet: Alphabet| self.codes.iter().all(|&code| alphabet.cell(code, side).is_some());
        let is_zero_based = zero_is_value && other_blanks > 0;
        // A letter or two on a small board is damage, not another alphabet.
        let letters = fits(Alphabet::Letters)
            && !is_zero_based
            && (side > 9 || self.len() - self.blanks() >= side);
        if letters && side >= 24 && (1..other_blanks).contains(&xs) {
            return vec![Alphabet::Letters];
        }
        let from_zero = side > 9 && zeros <= side && fits(Alphabet::FromZero);
        let is_full_from_zero = zero_is_value && from_zero && !self.spaced;
        let standard = fits(Alphabet::Standard) && !is_zero_based && !is_full_from_zero;
        let from_zero = from_zero && !(standard && zeros > 0);
        let all = [Alphabet::Standard, Alphabet::FromZero, Alphabet::Letters];
        let fitting = all.into_iter().zip([standard, from_zero, letters]);
        fitting.filter_map(|(alphabet, fits)| fits.then_some(alphabet)).collect()
    }

    /// The digits in the likeliest alphabet, if this is a board.
    pub fn digits(&self) -> Option<Vec<u8>> {
        let side = Shape::for_cells(self.len())?.side();
        let alphabet = *self.alphabets(side).first()?;
        self.codes.iter().map(|&code| alphabet.cell(code, side)).collect()
    }

    /// Whether this is a board with a blank.
    pub fn is_open(&self) -> bool {
        self.digits().is_some_and(|digits| digits.contains(&0))
    }

    /// Whether this is a board with no blank.
    pub fn is_full(&self) -> bool {
        self.digits().is_some_and(|digits| !digits.contains(&0))
    }

    /// Whether this is a board that has no conflict under some shape of box.
    pub fn is_clean(&self) -> bool {
        self.digits().is_some_and(|digits| {
            let mut shapes = Shape::all().filter(|shape| shape.cells() == digits.len());
            shapes.any(|shape| !Board::new(shape, &digits).has_conflict())
        })
    }

    /// Whether there are enough cells of the right kind for this to be a board, damaged or not.
    pub fn is_boardlike(&self) -> bool {
        let len = self.len();
        let symbols = self.blanks() + self.count(|code| !is_blank(code) && ordinal(code).is_some());
        // Another character for the blanks, such as `?`, damages a board but does not hide it.
        let stray = self.codes.iter().find(|&&code| !is_blank(code) && !code.is_ascii_digit());
        let explained = self.numerals() + stray.map_or(0, |&stray| self.count(|c| c == stray));
        len >= 12
            && row::filler(self).is_none()
            && (self.numerals() * 5 >= len * 4
                || symbols * 10 >= len * 9 && (len >= 90 || len >= 30 && self.blanks() * 3 >= len)
                || len >= 30 && self.numerals() >= 8 && explained >= len
                || self.digits().is_some())
    }
}
