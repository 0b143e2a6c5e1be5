//! A result depends on the board and the options alone.

use std::process::Command;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use sudokud::{
    proto::{GetStatusRequest, SolveBatchRequest, SolveOptions, SolveResult},
    solver::InstructionSet,
};

use crate::common::{
    BINARY, Daemon,
    boards::{HARD, Random, SPARSE},
    calls::{batch, boxed, packed, solve, with_options},
};

type Puzzle = (String, (usize, usize));

/// Boards of several shapes, with every outcome and every search among them.
fn puzzles(random: &mut Random) -> Vec<Puzzle> {
    let mut puzzles = vec![(SPARSE.to_owned(), (3, 3))];
    puzzles.extend((0..40).map(|_| (random.shuffle(HARD, (3, 3)), (3, 3))));
    for (shape, count) in
        [((3, 3), 100), ((2, 2), 10), ((3, 2), 10), ((3, 4), 10), ((4, 4), 10), ((5, 5), 2)]
    {
        let cells = usize::pow(shape.0 * shape.1, 2);
        for _ in 0..count {
            let clues = cells / 3 + random.below(cells / 2);
            let puzzle = random.puzzle(shape, clues);
            let wrong_clue = random.below(4) == 0;
            puzzles.push((puzzle.replacen('.', "1", wrong_clue.into()), shape));
        }
    }
    puzzles
}

fn settled(mut result: SolveResult) -> SolveResult {
    result.index = 0;
    result.stats.iter_mut().for_each(|stats| stats.solve_nanos = 0);
    result
}

/// Checks both forms of batch, in a random order of boards, against unary calls to `reference`.
async fn compare(reference: &Daemon, others: &[Daemon], seed: u64, options: SolveOptions) {
    let random = &mut Random(seed);
    let puzzles = puzzles(random);
    let (client, mut expected) = (&mut reference.client().await, Vec::new());
    for (cells, shape) in &puzzles {
        expected.push(settled(solve(client, boxed(cells, *shape), options).await.unwrap()));
    }
    for (daemon, is_packed) in others.iter().flat_map(|daemon| [(daemon, false), (daemon, true)]) {
        let (order, unordered) = (random.permutation(puzzles.len()), random.below(2) == 0);
        let shuffled: Vec<_> = order.iter().map(|&index| &puzzles[index]).collect();
        let mut requests =
            vec![with_options(SolveBatchRequest { unordered, ..Default::default() }, options)];
        if is_packed {
            let runs = shuffled.chunk_by(|a, b| a.1 == b.1);
            requests.extend(runs.map(|run| {
                packed(&run.iter().map(|(cells, _)| cells).collect::<Vec<_>>(), run[0].1)
            }));
        } else {
            let boards = shuffled.iter().map(|(cells, shape)| boxed(cells, *shape)).collect();
            requests.push(SolveBatchRequest { boards, ..Default::default() });
        }
        let mut results = batch(&mut daemon.client().await, requests).await;
        if unordered {
            results.sort_by_key(|result| result.index);
        }
        assert!(results.iter().map(|result| result.index).eq(0..order.len() as u64));
        for (result, index) in results.into_iter().zip(order) {
            assert_eq!(settled(result), expected[index], "{:?}", puzzles[index]);
        }
    }
}

#[test]
fn results_are_the_same_by_every_call_order_worker_count_and_instruction_set() {
    let reference = Daemon::start(&[]);
    let start = |set: InstructionSet| {
        ["1", "4"].map(|n| Daemon::start(&["--workers", n, "--instruction-set", &set.to_string()]))
    };
    let others: Vec<_> = InstructionSet::available().into_iter().flat_map(start).collect();

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let budgets = prop_oneof![Just((1, 0)), (1..=2, 1..300_u64), Just((2, 100_000))];
    let cases = (any::<u64>(), 0..6_u32, 0..3_u32, budgets);
    let config = Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let checked = TestRunner::new(config).run(
        &cases,
        |(seed, solution_limit, extra_solution_limit, (algorithm, max_recursions))| {
            let rate = solution_limit != 1;
            let options = SolveOptions {
                solution_limit,
                extra_solution_limit,
                algorithm,
                max_recursions,
                timeout_ms: 60_000,
                rate,
                ..Default::default()
            };
            runtime.block_on(compare(&reference, &others, seed, options));
            Ok(())
        },
    );
    checked.unwrap();
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[tokio::test]
#[ignore = "needs qemu-x86_64"]
async fn a_processor_without_avx2_gives_the_same_results() {
    let binary = std::env::var("SUDOKUD_RELEASE_BINARY").unwrap_or(BINARY.to_owned());
    let old =
        Daemon::spawn(Command::new("qemu-x86_64").args(["-cpu", "Nehalem", &binary, "serve"]));
    let status = old.client().await.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    assert_eq!(status.instruction_set, "sse4.2");
    let options = SolveOptions { timeout_ms: 60_000, ..Default::default() };
    compare(&Daemon::start(&[]), &[old], 1, options).await;
}
