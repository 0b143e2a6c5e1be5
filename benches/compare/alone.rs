//! One board at a time, in process, beside tdoku.

use sudokud::solver::Solver;

use crate::{
    Args, best_of,
    contenders::{Peers, solve_text, thread_time},
    corpus::{CELLS, SOURCES},
    table::micros,
};

const BOARDS: usize = 2000;
const SOLUTIONS: u32 = 1_000_000;

pub fn run(args: &Args, peers: &Peers) {
    println!("Microseconds of CPU time for a lone board\n");
    println!("| Boards | tdoku | Kernel | Ratio |\n|---|--:|--:|--:|");
    let row = |name: &str, times @ [tdoku, kernel]: [f64; 2]| {
        println!("| {name} | {} | {:.2}x |", times.map(micros).join(" | "), tdoku / kernel);
    };
    let solver = Solver::default();
    for source in SOURCES {
        let corpus = source.sample(args, BOARDS);
        let kernel = &mut || {
            let (mut counts, mut solutions, start) = (Vec::new(), Vec::new(), thread_time());
            for board in &corpus.boards {
                solve_text(&solver, board.as_bytes(), 2, &mut counts, &mut solutions);
            }
            let time = thread_time() - start;
            corpus.check(2, counts.into_iter().zip(solutions.chunks(CELLS).map(Some)));
            corpus.per_board(time.as_nanos() as f64)
        };
        row(
            &format!("`{}`", source.name),
            best_of(args.runs, [&mut || peers.tdoku(&corpus, 2), kernel]),
        );
    }

    let kernel = &mut || {
        let (mut counts, start) = (Vec::new(), thread_time());
        solve_text(&solver, &[b'.'; CELLS], SOLUTIONS, &mut counts, &mut Vec::new());
        let time = thread_time() - start;
        assert_eq!(counts, [SOLUTIONS]);
        time.as_nanos() as f64
    };
    let times = best_of(args.runs, [&mut || peers.tdoku_count(SOLUTIONS), kernel]);
    row("A million solutions of the empty board", times);
}
