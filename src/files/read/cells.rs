//! Cells as a file writes them, and what they mean in each alphabet.

use std::{array, sync::LazyLock};

use crate::{
    board::{Board, Rules, Shape},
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
/// The fewest cells of a damaged board: three rows of a 4x4.
pub(super) const MIN_BOARD: usize = 12;
/// The cells of a 6x6 board. Fewer may be a row, so more than this is needed to be sure of a board.
pub(super) const SURE_BOARD: usize = 36;
/// Dates, numbers and names are shorter than this, and hashes shorter than the next.
pub(super) const LONG_WORD: usize = 30;
const LONG_HASH: usize = 90;
/// So many digits are more than a number or two among other text.
pub(super) const MIN_CLUES: usize = 8;

/// A least share of a whole, as so many in so many.
pub(super) struct Share(pub usize, pub usize);

/// What a board keeps of its digits through a few slips of the keyboard.
pub(super) const MOST: Share = Share(4, 5);
/// The same for letters, which ordinary text has too, and for the clues that an attempt keeps.
pub(super) const NEARLY_ALL: Share = Share(9, 10);
/// A plain majority, which settles between two readings that are both common.
pub(super) const HALF: Share = Share(1, 2);
/// The blanks that tell a puzzle in letters from a hash.
const BLANKS: Share = Share(1, 3);

impl Share {
    pub fn is_met(&self, part: usize, whole: usize) -> bool {
        let Self(some, every) = self;
        part * every >= whole * some
    }
}

/// A run of cells. A code is an ASCII character, or one of the constants above.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cells {
    pub codes: Vec<u8>,
    /// The text of the first [`ODD`] code.
    odd: Option<String>,
    /// Whether something stood between the cells, so that they could have been numbers.
    pub spaced: bool,
    /// The text was sentences.
    pub is_prose: bool,
}

/// Whether a character can stand for a blank. `0` and `X` are values in some alphabets.
pub(super) const fn is_blank(code: u8) -> bool {
    matches!(code, b'.' | b'0' | b'_' | b'*' | b'-' | b'x' | b'X' | b'?')
}

/// Whether a line of this blank alone is more likely a rule than a board.
const fn is_filler(code: u8) -> bool {
    matches!(code, b'-' | b'_' | b'*' | b'?')
}

/// Whether 64 codes are the pencilmarks of a 4x4 board. As an 8x8 board they would repeat a digit
/// in a column, since 16 or more of them keep to two columns for each of four digits.
fn are_small_marks(codes: &[u8]) -> bool {
    let marks = || codes.iter().zip(b"1234".iter().cycle()).filter(|(code, _)| !is_blank(**code));
    codes.len() == 64 && marks().all(|(code, digit)| code == digit) && marks().count() >= 16
}

/// Whether `text` is certainly one board with nothing around it. Up to 9x9, it is in digits from 1.
#[inline]
pub(super) fn is_plain(text: &[u8]) -> bool {
    let Some(shape) = Shape::for_cells(text.len()) else { return false };
    if is_filler(text[0]) && text.iter().all(|&code| code == text[0]) {
        return false;
    }
    let side = shape.side() as u8;
    if side == 8 && are_small_marks(text) {
        return false;
    }
    if side > 9 {
        let meanings = &MEANINGS.standard;
        return text.iter().all(|&code| code.is_ascii_graphic() && meanings[code as usize] != NONE);
    }
    // Zeros beside another blank may be values, so a plain board has only one kind.
    let is_digit = |code: u8| code.wrapping_sub(b'1') < side;
    // A solution has no blank, so whole blocks of digits are passed over in the search for one.
    let is_full = |block: &&[u8; 16]| block.iter().fold(true, |all, &code| all & is_digit(code));
    let rest = &text[16 * text.as_chunks().0.iter().take_while(is_full).count()..];
    let blank = rest.iter().copied().find(|&code| !is_digit(code)).unwrap_or(b'.');
    let is_cell = |all, &code: &u8| all & (is_digit(code) | (code == blank));
    let is_sound = |block: &[u8; 16]| block.iter().fold(true, is_cell);
    // The last block overlaps the one before, which leaves no tail for scalar code.
    is_blank(blank)
        && rest.as_chunks().0.iter().all(is_sound)
        && text.last_chunk().is_some_and(is_sound)
}

/// The code of a word that is one cell.
#[inline]
pub(super) fn code_of(word: &[u8]) -> Option<u8> {
    match word {
        &[code] => (code.is_ascii_alphanumeric() || is_blank(code)).then_some(code),
        [] => Some(EMPTY),
        b"-1" | b".." | b"--" | b"__" | b"**" | b"null" | b"None" => Some(b'.'),
        &[b'0', digit @ b'0'..=b'9'] => Some(digit),
        &[tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => {
            Some(NUMBER + (tens - b'0') * 10 + (ones - b'0'))
        }
        // Data frames write 5 as 5.0 in a column that has gaps.
        [.., b'0'..=b'9', b'.', b'0'] if word.len() <= 4 => code_of(&word[..word.len() - 2]),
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

/// The cell that each code stands for, or [`NONE`]. A large board mixes digits, letters and blanks
/// at random, and to branch on each would take longer than to solve it.
struct Meanings {
    standard: [u8; 256],
    from_zero: [u8; 256],
    letters: [u8; 256],
    letters_with_x: [u8; 256],
}

const NONE: u8 = u8::MAX;

/// In letters, X is a value from this side up.
const SIDE_WITH_X: usize = 24;

static MEANINGS: LazyLock<Meanings> = LazyLock::new(|| {
    let table = |alphabet: Alphabet, has_x| {
        array::from_fn(|code| alphabet.meaning(code as u8, has_x).unwrap_or(NONE))
    };
    Meanings {
        standard: table(Alphabet::Standard, false),
        from_zero: table(Alphabet::FromZero, false),
        letters: table(Alphabet::Letters, false),
        letters_with_x: table(Alphabet::Letters, true),
    }
});

impl Alphabet {
    /// The cell that a code stands for: 0 for a blank, or a digit up to `side`.
    #[inline]
    pub(super) fn cell(self, code: u8, side: usize) -> Option<u8> {
        let meanings = match self {
            Self::Standard => &MEANINGS.standard,
            Self::FromZero => &MEANINGS.from_zero,
            Self::Letters if side < SIDE_WITH_X => &MEANINGS.letters,
            Self::Letters => &MEANINGS.letters_with_x,
        };
        Some(meanings[code as usize]).filter(|&cell| usize::from(cell) <= side)
    }

    fn meaning(self, code: u8, has_x: bool) -> Option<u8> {
        let is_value = match self {
            Self::Standard => false,
            Self::FromZero => code == b'0',
            Self::Letters => has_x && code | 0x20 == b'x',
        };
        if !is_value && (is_blank(code) || code == EMPTY) {
            return Some(0);
        }
        Some(match self {
            Self::Standard => ordinal(code)?,
            Self::FromZero => ordinal(code)? + 1,
            Self::Letters => ordinal(code).filter(|_| code.is_ascii_alphabetic())? - 9,
        })
    }
}

impl Cells {
    /// One cell for each character.
    pub fn of_chars(text: &str) -> Self {
        let mut cells = Self::default();
        cells.push_chars(text);
        cells
    }

    /// One cell for each word.
    pub fn of_words(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut cells = Self { spaced: true, codes: Vec::with_capacity(81), ..Self::default() };
        words.into_iter().for_each(|word| cells.push_word(word.as_ref()));
        cells
    }

    pub fn of_codes(codes: &[u8]) -> Self {
        Self { codes: codes.into(), ..Self::default() }
    }

    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut cells = Self { codes: Vec::with_capacity(81), ..Self::default() };
        for part in parts {
            cells.codes.extend_from_slice(&part.codes);
            if cells.odd.is_none() && part.odd.is_some() {
                cells.odd.clone_from(&part.odd);
            }
            cells.spaced |= part.spaced;
        }
        cells
    }

    pub fn push_chars(&mut self, text: &str) {
        self.codes.reserve(text.len());
        for c in text.chars() {
            match c {
                ' '..='~' => self.codes.push(c as u8),
                _ => self.push_odd(c.encode_utf8(&mut [0; 4])),
            }
        }
    }

    #[inline]
    pub fn push_word(&mut self, word: &[u8]) {
        match code_of(word) {
            Some(code) => self.codes.push(code),
            None => self.push_odd(&String::from_utf8_lossy(word)),
        }
    }

    fn push_odd(&mut self, text: &str) {
        self.codes.push(ODD);
        self.odd.get_or_insert_with(|| text.chars().take(20).collect());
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

    /// The side of the largest board that these cells could fill.
    pub fn side(&self) -> usize {
        self.len().isqrt().min(Shape::MAX_SIDE)
    }

    /// The side, if there is a place for each candidate of each cell.
    pub fn side_of_marks(&self) -> Option<usize> {
        let smallest = if are_small_marks(&self.codes) { 4 } else { 5 };
        (smallest..=Rules::MAX_SIDE).find(|side| side.pow(3) == self.len())
    }

    /// The cells of the board that these stand for.
    pub fn board_cells(&self) -> usize {
        self.side_of_marks().map_or(self.len(), |side| side * side)
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    pub fn has_odd(&self) -> bool {
        self.codes.contains(&ODD)
    }

    pub fn count(&self, test: impl Fn(u8) -> bool) -> usize {
        self.codes.iter().filter(|&&code| test(code)).count()
    }

    pub fn blanks(&self) -> usize {
        let meanings = &MEANINGS.standard;
        self.count(|code| meanings[code as usize] == 0)
    }

    /// The number of cells that a board in digits or numbers could hold.
    pub fn numerals(&self) -> usize {
        self.count(|c| matches!(c, b'1'..=b'9' | NUMBER..=LAST_NUMBER | EMPTY) | is_blank(c))
    }

    /// The character of a line such as `---------`, which is all blanks or a rule.
    pub fn filler(&self) -> Option<u8> {
        let mut codes = self.codes.iter().copied().filter(|&code| code != EMPTY);
        let first = codes.next().filter(|&code| is_filler(code))?;
        codes.all(|code| code == first).then_some(first)
    }

    /// Whether this is what programs write in a field that has no value.
    pub fn is_missing(&self) -> bool {
        let words: [&[u8]; 7] = [b"", b"-", b"na", b"<na>", b"nan", b"null", b"none"];
        words.iter().any(|word| word.eq_ignore_ascii_case(self.codes.trim_ascii()))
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
    pub fn alphabets(&self) -> Vec<Alphabet> {
        let side = self.side();
        if side * side != self.len() {
            return Vec::new();
        }
        if self.is_in_digits() && self.codes.contains(&(b'0' + side as u8)) {
            return vec![Alphabet::Standard];
        }
        let zeros = self.count(|code| code == b'0');
        let xs = self.count(|code| code | 0x20 == b'x');
        let other_blanks = self.blanks() - zeros;
        let fits =
            |alphabet: Alphabet| self.codes.iter().all(|&code| alphabet.cell(code, side).is_some());
        // A symbol stands at most once in each row, so more zeros than rows are blanks.
        let from_zero = zeros <= side && fits(Alphabet::FromZero);
        let is_zero_based = match side {
            // Small boards are seldom written so, and must have no sign of being in digits from 1.
            ..=9 => from_zero && (1..other_blanks).contains(&zeros),
            _ => (1..=side).contains(&zeros) && (other_blanks > 0 || from_zero && !self.spaced),
        };
        // A letter or two on a small board is damage, not another alphabet.
        let letters = !is_zero_based
            && fits(Alphabet::Letters)
            && (side > 9 || self.len() - self.blanks() >= side);
        if letters && side >= SIDE_WITH_X && (1..other_blanks).contains(&xs) {
            return vec![Alphabet::Letters];
        }
        let standard = !is_zero_based && fits(Alphabet::Standard);
        let from_zero = from_zero && !(standard && zeros > 0);
        let all = [Alphabet::Standard, Alphabet::FromZero, Alphabet::Letters];
        let fitting = all.into_iter().zip([standard, from_zero, letters]);
        fitting.filter_map(|(alphabet, fits)| fits.then_some(alphabet)).collect()
    }

    /// Whether this is a plain board up to 9x9, which is likeliest to be in digits from 1.
    pub fn is_in_digits(&self) -> bool {
        self.len() <= 81 && is_plain(&self.codes)
    }

    /// The digits in the likeliest alphabet, if this is a board.
    pub fn digits(&self) -> Option<Vec<u8>> {
        if self.is_in_digits() {
            let digit = |&code: &u8| if code.is_ascii_digit() { code - b'0' } else { 0 };
            return Some(self.codes.iter().map(digit).collect());
        }
        let side = Shape::for_cells(self.len())?.side();
        let alphabet = *self.alphabets().first()?;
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
            let others = Shape::all().filter(|shape| shape.cells() == digits.len());
            let mut shapes = Shape::for_cells(digits.len()).into_iter().chain(others);
            shapes.any(|shape| !Board::new(shape, &digits).has_conflict())
        })
    }

    /// Whether this is a sound 4x4 board, and would conflict as one row of a 16x16.
    pub fn speaks_for_4x4(&self) -> bool {
        let repeats =
            |&code: &u8| !is_blank(code) && code != EMPTY && self.count(|c| c == code) > 1;
        self.len() == 16 && self.codes.iter().any(repeats) && self.is_clean()
    }

    /// Whether there are enough cells of the right kind for this to be a board, damaged or not.
    pub fn is_boardlike(&self) -> bool {
        if self.is_in_digits() {
            return true;
        }
        let (len, blanks, numerals) = (self.len(), self.blanks(), self.numerals());
        if len < MIN_BOARD || self.is_prose || self.filler().is_some() {
            return false;
        }
        let symbols = blanks + self.count(|code| !is_blank(code) && ordinal(code).is_some());
        let is_word = len < LONG_WORD || len < LONG_HASH && !BLANKS.is_met(blanks, len);
        // Another character for the blanks, such as `@`, damages a board but does not hide it.
        let stray = self.codes.iter().find(|&&code| !is_blank(code) && !code.is_ascii_digit());
        let explained = numerals + stray.map_or(0, |&stray| self.count(|c| c == stray));
        MOST.is_met(numerals, len)
            || NEARLY_ALL.is_met(symbols, len) && !is_word
            || len >= LONG_WORD && numerals >= MIN_CLUES && explained >= len
            || self.digits().is_some()
    }
}
