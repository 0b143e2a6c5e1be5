//! The symbols that a file writes its boards in.

use crate::board::{digits, symbols};

/// The characters that stand for the digits, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Alphabet {
    /// 1-9 then letters, or numbers from 1; 0 is a blank
    #[default]
    #[value(name = "1-9A-P", aliases = ["1-9", "1-G", "1-P", "numbers"])]
    Standard,
    /// 0-9 then letters, as in hexadecimal; 0 is a value
    #[value(name = "0-F", alias = "0-8")]
    FromZero,
    /// Letters alone; from 24x24 up, X is a value
    #[value(name = "A-P", alias = "A-Y")]
    Letters,
}

/// How a board was written, so that its result can be written in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symbols {
    pub alphabet: Alphabet,
    /// Values above 9 are numbers of two digits, not letters.
    pub numbers: bool,
}

/// A board to write, or nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cells<'a> {
    /// In the API's symbols, as the reader gives a board.
    Symbols(&'a [u8]),
    /// As numbers, with 0 for a blank, as a result has it.
    Digits(&'a [u8]),
}

impl Cells<'_> {
    pub const NONE: Self = Self::Digits(&[]);

    pub fn len(self) -> usize {
        let (Self::Symbols(cells) | Self::Digits(cells)) = self;
        cells.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The digit in a cell, or 0.
    #[inline]
    pub fn digit(self, cell: usize) -> u8 {
        match self {
            Self::Symbols(cells) => symbols::cell(cells[cell], 0),
            Self::Digits(cells) => cells[cell],
        }
    }

    /// Appends the board in the API's symbols.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Symbols(cells) => out.extend_from_slice(cells),
            Self::Digits(cells) => symbols::write(cells, out),
        }
    }
}

impl Symbols {
    /// Appends a digit, or for 0 a blank.
    #[inline]
    pub fn write_digit(self, digit: u8, out: &mut Vec<u8>) {
        match self.alphabet {
            _ if digit == 0 => out.push(b'.'),
            Alphabet::Letters => out.push(b'A' + digit - 1),
            alphabet => match digit - u8::from(alphabet == Alphabet::FromZero) {
                value @ ..=9 => out.push(b'0' + value),
                value if self.numbers => out.extend([b'0' + value / 10, b'0' + value % 10]),
                value => out.push(symbols::symbol(value)),
            },
        }
    }

    /// A cell that is given in the API's symbols.
    pub fn name(self, cell: u8) -> String {
        let mut name = Vec::new();
        self.write_digit(symbols::cell(cell, 0), &mut name);
        String::from_utf8_lossy(&name).into()
    }

    /// Appends a set of digits, such as `137`, or `1/13` in numbers. The empty set is `-`.
    pub fn write_set(self, set: u32, out: &mut Vec<u8>) {
        if set == 0 {
            out.push(b'-');
        }
        for (i, digit) in digits(set).enumerate() {
            if self.numbers && i > 0 {
                out.push(b'/');
            }
            self.write_digit(digit, out);
        }
    }

    /// Appends a board on one line.
    #[inline]
    pub fn write(self, board: Cells<'_>, out: &mut Vec<u8>) {
        if self == Self::default() {
            return board.write(out);
        }
        for cell in 0..board.len() {
            if self.numbers && cell > 0 {
                out.push(b',');
            }
            self.write_digit(board.digit(cell), out);
        }
    }
}
