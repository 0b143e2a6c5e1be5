//! Well-known boards, seeded shuffles of them, and a checker that shares no code with the solver.

const SYMBOLS: &[u8] = b"123456789ABCDEFGHIJKLMNOP";

/// Wikipedia's example, which singles solve.
pub const EASY: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const EASY_SOLUTION: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
/// Arto Inkala's board of 2012, which is unique and takes many guesses.
pub const HARD: &str =
    "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
/// Random clues that leave no solution. They stall the lanes, and move to learning.
pub const SPARSE: &str =
    "....6..42....9...1.4........7.................23...9.....9.....6..8...1.9......24";
/// Peter Norvig's unsolvable board, for which backtracking outlasts any test.
pub const STALLER: &str =
    ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........";

/// Whether `solution` fills `puzzle` by the rules, with boxes of `rows` by `cols`.
pub fn solves(puzzle: &[u8], solution: &[u8], (rows, cols): (usize, usize)) -> bool {
    let side = rows * cols;
    if puzzle.len() != side * side || solution.len() != side * side {
        return false;
    }
    let mut seen = [[false; 256]; 75];
    puzzle.iter().zip(solution).enumerate().all(|(cell, (&clue, &symbol))| {
        let (row, column) = (cell / side, cell % side);
        let units = [row, side + column, 2 * side + row / rows * rows + column / cols];
        SYMBOLS[..side].contains(&symbol)
            && (matches!(clue, b'.' | b'0') || clue.eq_ignore_ascii_case(&symbol))
            && units
                .iter()
                .all(|&unit| !std::mem::replace(&mut seen[unit][usize::from(symbol)], true))
    })
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ z >> 31) % bound as u64) as usize
    }

    pub fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..len).collect();
        (1..len).rev().for_each(|i| order.swap(i, self.below(i + 1)));
        order
    }

    /// A board like `board`, with its digits, rows, columns, bands and stacks shuffled.
    pub fn shuffle(&mut self, board: &str, (rows, cols): (usize, usize)) -> String {
        let side = rows * cols;
        let mut lines = |size: usize| -> Vec<usize> {
            let groups = self.permutation(side / size).into_iter();
            groups
                .flat_map(|group| self.permutation(size).into_iter().map(move |i| group * size + i))
                .collect()
        };
        let (row_order, column_order) = (lines(rows), lines(cols));
        let digits = self.permutation(side);
        let cell = |index: usize| {
            let old = board.as_bytes()[row_order[index / side] * side + column_order[index % side]];
            SYMBOLS
                .iter()
                .position(|&symbol| symbol == old)
                .map_or('.', |digit| SYMBOLS[digits[digit]].into())
        };
        (0..side * side).map(cell).collect()
    }

    /// A solvable board with boxes of `rows` by `cols`, and this many clues.
    pub fn puzzle(&mut self, (rows, cols): (usize, usize), clues: usize) -> String {
        let side = rows * cols;
        let mut cells = vec![b'.'; side * side];
        for cell in self.permutation(side * side).into_iter().take(clues) {
            let row = cell / side;
            cells[cell] = SYMBOLS[(row % rows * cols + row / rows + cell) % side];
        }
        self.shuffle(&String::from_utf8(cells).unwrap(), (rows, cols))
    }
}

/// This many seeded shuffles of a 9x9 board.
pub fn shuffles(board: &str, count: usize) -> Vec<String> {
    let mut random = Random(count as u64);
    (0..count).map(|_| random.shuffle(board, (3, 3))).collect()
}
