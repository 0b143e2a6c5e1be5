//! The symbols that a file writes its boards in.

use crate::board::{digits, symbols::symbol};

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

impl Symbols {
    /// Appends a cell that is given in the API's symbols.
    pub fn write_cell(self, cell: u8, out: &mut Vec<u8>) {
        let digit = match cell {
            b'1'..=b'9' => cell - b'0',
            b'A'..=b'P' => cell - b'A' + 10,
            _ => return out.push(b'.'),
        };
        match self.alphabet {
            Alphabet::Letters => out.push(b'A' + digit - 1),
            alphabet => match digit - u8::from(alphabet == Alphabet::FromZero) {
                value @ ..=9 => out.push(b'0' + value),
                value if self.numbers => out.extend([b'0' + value / 10, b'0' + value % 10]),
                value => out.push(symbol(value)),
            },
        }
    }

    /// A cell that is given in the API's symbols.
    pub fn name(self, cell: u8) -> String {
        let mut name = Vec::new();
        self.write_cell(cell, &mut name);
        String::from_utf8_lossy(&name).into()
    }

    /// A set of digits, such as `137`, or `1/13` in numbers. The empty set is `-`.
    pub fn set(self, set: u32) -> String {
        let names: Vec<_> = digits(set).map(|digit| self.name(symbol(digit))).collect();
        if set == 0 { "-".into() } else { names.join(if self.numbers { "/" } else { "" }) }
    }

    /// Appends a board that is given in the API's symbols, on one line.
    pub fn write(self, cells: &[u8], out: &mut Vec<u8>) {
        if self == Self::default() {
            return out.extend_from_slice(cells);
        }
        for (i, &cell) in cells.iter().enumerate() {
            if self.numbers && i > 0 {
                out.push(b',');
            }
            self.write_cell(cell, out);
        }
    }
}
