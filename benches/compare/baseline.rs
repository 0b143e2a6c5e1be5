//! The daemon beside another build of it.

use crate::{
    Args, best_of,
    contenders::{BATCH, Remote},
    corpus::SOURCES,
    table::micros,
};

pub fn run(args: &Args) {
    let Some(binary) = &args.baseline else { return };
    println!("Microseconds of the daemon's CPU time a board, beside {}\n", binary.display());
    println!("| Corpus | Baseline | This build | Ratio |\n|---|--:|--:|--:|");
    let (baseline, ours) = (Remote::of(binary, 1), Remote::start(1));
    for source in SOURCES {
        let corpus = source.load(args);
        let time = |remote: &Remote| remote.stream(&corpus, Remote::packed(&corpus, BATCH), 2)[0];
        let times @ [before, now] =
            best_of(args.runs, [&mut || time(&baseline), &mut || time(&ours)]);
        println!(
            "| `{}` | {} | {:.2}x |",
            source.name,
            times.map(micros).join(" | "),
            before / now
        );
    }
}
