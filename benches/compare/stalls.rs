//! The slowest single board among those that stall depth-first search.

use std::time::Duration;

use sudokud::{
    board::Boards,
    solver::{Options, Search, Solver},
};

use crate::{
    Args,
    common::boards::{Random, solves},
    contenders::thread_time,
    corpus,
};

pub fn run(args: &Args) {
    let mut random = Random(args.seed);
    let pigeonhole = format!("{:.>196}{:.>20}{:.>20}{:.>20}", "1234", "1234", "1234", "5");
    report("9x9_stallers", corpus::lines(args, "9x9_stallers"), (3, 3));
    report(
        "a million random boards of 8 to 25 clues",
        (0..1_000_000).map(|_| sparse(&mut random)),
        (3, 3),
    );
    report("the empty 25x25 board", [".".repeat(625)], (5, 5));
    report("a 16x16 board where 4 digits must share 3 cells", [pigeonhole], (4, 4));
}

/// Solves each board alone, so that its time is its own.
fn report(name: &str, boards: impl IntoIterator<Item = String>, shape: (usize, usize)) {
    let (mut slowest, mut most_recursions, mut learning) = (Duration::ZERO, 0, 0);
    for text in boards {
        let mut board = Boards::new();
        board.push_text(&text, None).expect("a board");
        let start = thread_time();
        let answers = Solver::default().solve(&board, &Options::default());
        slowest = slowest.max(thread_time() - start);

        let answer = &answers[0];
        assert_eq!(answer.limit, None, "{text}");
        assert!(answers.solution(answer).is_none_or(|solution| solves(
            text.as_bytes(),
            solution.as_bytes(),
            shape
        )));
        most_recursions = most_recursions.max(answer.stats.recursion_count);
        learning += usize::from(answer.stats.search == Some(Search::Learning));
    }
    println!(
        "{name}: slowest {slowest:.1?}, at most {most_recursions} recursions, {learning} moved to learning"
    );
}

/// Random clues that do not conflict, whether or not they leave a solution.
fn sparse(random: &mut Random) -> String {
    let mut cells = [b'.'; 81];
    let mut clues = 8 + random.below(18);
    while clues > 0 {
        let (cell, symbol) = (random.below(81), b'1' + random.below(9) as u8);
        let units = |cell: usize| [cell / 9, cell % 9, cell / 27 * 3 + cell % 9 / 3];
        let sees = |other: usize| units(cell).into_iter().zip(units(other)).any(|(a, b)| a == b);
        if cells[cell] == b'.' && !(0..81).any(|other| cells[other] == symbol && sees(other)) {
            cells[cell] = symbol;
            clues -= 1;
        }
    }
    cells.map(char::from).iter().collect()
}
