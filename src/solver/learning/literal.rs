//! Statements about a board that are true or false, and what is known of them.

use std::ops::Not;

/// A variable, or its negation. No shape has more than 22,000 variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Literal(u16);

impl Literal {
    /// Says that the variable is true.
    pub fn of(variable: usize) -> Self {
        Self(2 * variable as u16)
    }

    pub fn variable(self) -> usize {
        usize::from(self.0 >> 1)
    }

    /// Its position in a table that has both literals of each variable.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u16::from(negate))
    }

    /// The one of two literals that is not this one, found without a branch.
    pub fn other_of(self, [first, second]: [Self; 2]) -> Self {
        Self(first.0 ^ second.0 ^ self.0)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// The value of each literal: 1 if true, -1 if false, and 0 while it is open. There is room for any
/// literal, so no lookup checks its bounds.
pub(super) struct Values(Box<[i8; 1 << u16::BITS]>);

impl Values {
    pub const BYTES: usize = 1 << u16::BITS;

    pub fn all_open() -> Self {
        Self(Box::new([0; _]))
    }

    pub fn is_true(&self, literal: Literal) -> bool {
        self.0[literal.index()] > 0
    }

    pub fn is_false(&self, literal: Literal) -> bool {
        self.0[literal.index()] < 0
    }

    pub fn is_open(&self, literal: Literal) -> bool {
        self.0[literal.index()] == 0
    }

    pub fn make_true(&mut self, literal: Literal) {
        self.0[literal.index()] = 1;
        self.0[(!literal).index()] = -1;
    }

    pub fn reopen(&mut self, literal: Literal) {
        self.0[literal.index() & !1..][..2].fill(0);
    }
}
