//! The kernel and the daemon beside the peers, on each corpus.

use sudokud::solver::{InstructionSet, Solver};

use crate::{
    Args, best_of,
    contenders::{BATCH, Peers, Remote, kernel},
    corpus::{CLUE_17, FORUM_11PLUS, SOURCES},
};

/// Nanoseconds of CPU time for a board.
pub struct Row {
    pub corpus: &'static str,
    pub fastest_peer: f64,
    pub kernel: f64,
    pub daemon: f64,
}

pub fn run(args: &Args, peers: &Peers, limit: u32) -> Vec<Row> {
    println!(
        "Microseconds of CPU time a board, with solution_limit {limit}, on {}\n",
        InstructionSet::default()
    );
    println!(
        "| Corpus | tdoku | `sudoku` crate | Kernel | Daemon | Kernel against the fastest peer | Daemon against the fastest peer |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let remote = Remote::start(1);
    let row = |source: crate::corpus::Source| {
        let corpus = source.load(args);
        let times @ [tdoku, sudoku_crate, kernel, daemon] = best_of(
            args.runs,
            [
                &mut || peers.tdoku(&corpus, limit),
                &mut || peers.sudoku_crate(&corpus, limit),
                &mut || kernel(&Solver::default(), &corpus, limit),
                &mut || remote.stream(&corpus, Remote::packed(&corpus, BATCH), limit)[0],
            ],
        );
        let fastest_peer = tdoku.min(sudoku_crate);
        let (name, times) = (source.name, times.map(micros).join(" | "));
        println!(
            "| `{name}` | {times} | {:.2}x | {:.2}x |",
            fastest_peer / kernel,
            fastest_peer / daemon
        );
        Row { corpus: name, fastest_peer, kernel, daemon }
    };
    SOURCES.map(row).into()
}

pub fn instruction_sets(args: &Args) {
    println!("The kernel on each instruction set, in microseconds a board\n");
    for source in [CLUE_17, FORUM_11PLUS] {
        let (corpus, sets) = (source.load(args), InstructionSet::available());
        let mut best = vec![f64::INFINITY; sets.len()];
        for (index, &set) in sets.iter().enumerate().cycle().take(args.runs * sets.len()) {
            best[index] = best[index].min(kernel(&Solver::new(set), &corpus, 2));
        }
        let times: Vec<_> =
            sets.iter().zip(best).map(|(set, time)| format!("{set} {}", micros(time))).collect();
        println!("{}: {}", source.name, times.join(", "));
    }
}

/// Three significant digits.
pub fn micros(nanos: f64) -> String {
    let decimals = (5.0 - nanos.log10().floor()).clamp(0.0, 3.0) as usize;
    if nanos.is_finite() { format!("{:.decimals$}", nanos / 1e3) } else { "not run".to_owned() }
}
