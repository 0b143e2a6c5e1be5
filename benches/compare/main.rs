//! Compares sudokud with the fastest other solvers. `docs/performance.md` gives the method.
//!
//! Every answer is checked, outside the timed part. It runs on Linux, which reports CPU time.

mod alone;
mod baseline;
mod chart;
#[path = "../../tests/common/mod.rs"]
mod common;
mod contenders;
mod corpus;
mod overheads;
mod stalls;
mod table;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::contenders::Peers;

#[derive(Parser)]
struct Args {
    /// A folder of corpora named like 9x9_17_clue.txt, with one board a line
    corpora: PathBuf,
    /// tdoku, built as a shared library
    #[arg(long, value_name = "LIBRARY")]
    tdoku: Option<PathBuf>,
    /// Another build of sudokud, to time beside this one
    #[arg(long, value_name = "BINARY")]
    baseline: Option<PathBuf>,
    /// Draw the table here, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run just these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Interleaved runs of each contender, of which the best counts
    #[arg(long, default_value_t = 9)]
    runs: usize,
    /// The seed of the shuffles
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
    /// Time the kernel on the one file `corpora`, and print nanoseconds of wall time
    #[arg(long, hide = true)]
    kernel_process: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Table,
    FirstSolution,
    Baseline,
    Alone,
    InstructionSets,
    Messages,
    Serving,
    Latency,
    Scaling,
    Job,
    Stalls,
}

fn main() {
    let args = Args::parse();
    if args.kernel_process {
        return overheads::kernel_process(&args.corpora);
    }
    let peers = Peers::build(args.tdoku.clone());
    for part in Part::value_variants()
        .iter()
        .filter(|part| args.only.is_empty() || args.only.contains(part))
    {
        match part {
            Part::Table => {
                let rows = table::run(&args, &peers, 2);
                args.chart.iter().for_each(|path| {
                    std::fs::write(path, chart::draw(&rows)).expect("the chart is written")
                });
            }
            Part::FirstSolution => drop(table::run(&args, &peers, 1)),
            Part::Baseline => baseline::run(&args),
            Part::Alone => alone::run(&args, &peers),
            Part::InstructionSets => table::instruction_sets(&args),
            Part::Messages => overheads::messages(&args),
            Part::Serving => overheads::serving(&args),
            Part::Latency => overheads::latency(&args),
            Part::Scaling => overheads::scaling(&args),
            Part::Job => overheads::job(&args, &peers),
            Part::Stalls => stalls::run(&args),
        }
        println!();
    }
}

/// Runs the contenders in turn, `runs` times over, and gives each one's lowest figure.
fn best_of<const N: usize>(runs: usize, mut contenders: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..runs {
        for (best, contender) in best.iter_mut().zip(&mut contenders) {
            *best = best.min(contender());
        }
    }
    best
}
