//! What the daemon adds to the kernel: messages, round trips, a second worker, and files.

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use sudokud::{proto::SolveOptions, solver::Solver};
use tempfile::NamedTempFile;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    Args, best_of,
    common::{BINARY, calls},
    contenders::{BATCH, Peers, Remote, number_from, solve_text},
    corpus::{CELLS, CLUE_17, Corpus, FORUM_11PLUS},
    table::micros,
};

pub fn messages(args: &Args) {
    let (corpus, remote) = (CLUE_17.load(args), Remote::start(1));
    let in_messages = |size| corpus.boards.chunks(size).map(calls::messages).collect();
    let [packed, messages, single] = best_of(
        args.runs,
        [
            &mut || remote.stream(&corpus, Remote::packed(&corpus, 1024), 2)[0],
            &mut || remote.stream(&corpus, in_messages(1024), 2)[0],
            &mut || remote.stream(&corpus, in_messages(1), 2)[0],
        ],
    );
    println!(
        "Daemon CPU for a 17-clue board, at 1,024 to a request: packed {packed:.0} ns, board messages {messages:.0} ns"
    );
    println!(
        "Board messages cost {:.0} ns more. At one board to a request: {single:.0} ns",
        messages - packed
    );
}

/// How much of a stream's work is left to the one thread that serves it.
pub fn serving(args: &Args) {
    let (corpus, remote) = (CLUE_17.load(args), Remote::start(1));
    let share = |_| {
        let (requests, workers) = (Remote::packed(&corpus, BATCH), remote.cpu_nanos("worker"));
        let [all, _] = remote.stream(&corpus, requests, 2);
        1.0 - corpus.per_board(remote.cpu_nanos("worker") - workers) / all
    };
    let percent = 100.0 * median((0..args.runs).map(share).collect());
    println!("On a packed 17-clue stream, {percent:.1}% of the daemon's CPU is outside its worker");
}

pub fn latency(args: &Args) {
    let remote = Remote::start(2);
    for source in [CLUE_17, FORUM_11PLUS] {
        let corpus = source.sample(args, 4000);
        let [health, solve] = remote.runtime.block_on(round_trips(&remote, &corpus)).map(median);
        let [ratio, name] = [format!("{:.2}x", solve / health), source.name.to_owned()];
        let [health, solve] = [health, solve].map(micros);
        println!(
            "{name}: median round trip of Solve {solve} µs, of a health check {health} µs: {ratio}"
        );
    }
}

/// Health checks and Solve calls, one at a time, in alternating runs of a hundred.
async fn round_trips(remote: &Remote, corpus: &Corpus) -> [Vec<f64>; 2] {
    let (mut health, mut client) =
        (HealthClient::new(remote.channel.clone()), calls::Client::new(remote.channel.clone()));
    let (mut times, mut results) = ([Vec::new(), Vec::new()], Vec::new());
    for boards in corpus.boards.chunks(100) {
        for _ in boards {
            let start = Instant::now();
            health.check(HealthCheckRequest::default()).await.expect("the daemon is healthy");
            times[0].push(start.elapsed().as_nanos() as f64);
        }
        for board in boards {
            let start = Instant::now();
            let result =
                calls::solve(&mut client, calls::board(board), SolveOptions::default()).await;
            times[1].push(start.elapsed().as_nanos() as f64);
            results.push(result.expect("the call succeeds"));
        }
    }
    corpus.check(
        2,
        results.iter().map(|result| (result.solution_count, Some(result.solution.as_bytes()))),
    );
    times
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn scaling(args: &Args) {
    let (corpus, remote) = (FORUM_11PLUS.sample(args, 1 << 16), Remote::start(2));
    let two_processes = &mut || {
        let start = || {
            let mut command = Command::new(env::current_exe().expect("this program's path"));
            command.arg("--kernel-process").arg(corpus.file.path()).stdout(Stdio::piped()).spawn()
        };
        let running = [start(), start()].map(|process| process.expect("the kernel starts"));
        let nanos = running
            .map(|process| number_from(process.wait_with_output().expect("the kernel ends")));
        1.0 / nanos.iter().map(|&nanos| 1.0 / corpus.per_board(nanos)).sum::<f64>()
    };
    let [processes, daemon] = best_of(
        args.runs,
        [two_processes, &mut || remote.stream(&corpus, Remote::packed(&corpus, BATCH), 2)[1]],
    );
    println!(
        "9x9_forum_11plus: two workers {:.0} boards/s, two kernel processes {:.0}: {:.1}%",
        1e9 / daemon,
        1e9 / processes,
        100.0 * processes / daemon
    );
}

pub fn kernel_process(file: &Path) {
    let text = fs::read_to_string(file).expect("the boards").replace('\n', "");
    let (start, mut counts) = (Instant::now(), Vec::new());
    solve_text(&Solver::default(), text.as_bytes(), 2, &mut counts, &mut Vec::new());
    println!("{}", start.elapsed().as_nanos());
    assert!(counts.iter().all(|&count| count == 1));
}

pub fn job(args: &Args, peers: &Peers) {
    let corpus = CLUE_17.sample(args, 1_000_000);
    let output = NamedTempFile::new().expect("a temporary file");
    let run = |command: &mut Command, unique: &str| {
        let before = children_seconds();
        assert!(
            command
                .arg(output.path())
                .stderr(Stdio::null())
                .status()
                .expect("the job runs")
                .success()
        );
        let seconds = children_seconds() - before;
        let text = fs::read_to_string(output.path()).expect("the job's output");
        corpus.check(
            2,
            text.lines().map(|line| {
                (u32::from(line[CELLS..].contains(unique)), Some(&line.as_bytes()[..CELLS]))
            }),
        );
        seconds
    };
    let [ours, theirs] = best_of(
        args.runs,
        [
            &mut || {
                run(
                    Command::new(BINARY).arg("solve").arg(corpus.file.path()).arg("--output"),
                    "unique",
                )
            },
            &mut || run(Command::new(&peers.binary).arg("job").arg(corpus.file.path()), "1"),
        ],
    );
    println!(
        "A million 17-clue boards, file to file: sudokud solve {ours:.2} s of CPU, the sudoku crate {theirs:.2} s: {:.2} of it",
        ours / theirs
    );
}

/// The user and system time of the children that have ended.
fn children_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").expect("Linux's /proc");
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    fields
        .skip(13)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().expect("a number of ticks") / 100.0)
        .sum()
}
