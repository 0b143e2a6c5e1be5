//! What one client gets while another takes all that it can.

use std::{
    fs,
    time::{Duration, Instant},
};

use sudokud::proto::{Difficulty, GenerateRequest, Outcome, SolveBatchRequest, SolveRequest};
use tokio::time::sleep;

use crate::{
    Report,
    common::{
        Daemon,
        boards::{HARD, SPARSE, STALLER},
        calls::{board, for_a_minute, messages, packed, with_options},
        hog::{Hog, large_gzip_request},
        raw::{Connection, framed},
    },
    milliseconds,
};

const GUEST: &[(&str, &str)] = &[("sudokud-client", "guest")];
const ROUNDS: usize = 300;

pub async fn latencies(report: &mut Report, frisch: Option<&SolveBatchRequest>) {
    let backtracking = framed(&with_options(messages(&[STALLER; 100]), for_a_minute()));
    let hopeless = GenerateRequest {
        count: 1 << 40,
        box_rows: 4,
        box_cols: 4,
        difficulty: Difficulty::Simple.into(),
        ..Default::default()
    };
    let hard = framed(&packed(&[HARD; 2000], (3, 3)));
    let mut hogs = vec![
        ("4 streams of backtracking", Hog::streams(4, backtracking)),
        ("2 hard Generate calls", Hog { method: "Generate", ..Hog::streams(2, framed(&hopeless)) }),
        ("16 streams of hard boards", Hog::streams(16, hard)),
        ("256 idle streams", Hog::streams(256, Default::default())),
        ("1,024 idle connections", Hog { method: "", ..Hog::streams(1024, Default::default()) }),
        ("64 streams of large gzip", Hog::streams(64, large_gzip_request())),
    ];
    hogs.extend(
        frisch.map(|frisch| ("4 streams of minimal 25x25", Hog::streams(4, framed(frisch)))),
    );
    for (name, hog) in hogs {
        let daemon = Daemon::start(&[]);
        let running = hog.start(&daemon);
        sleep(Duration::from_secs(2)).await;
        let [solve, batch, generate] = guest(&daemon).await;
        let note = format!(
            "Solve {solve:.1}, batch {batch:.1}, Generate {generate:.1}; peak {:.0} MiB",
            daemon.peak_memory()
        );
        report.at_most(
            &format!("p99 beside {name}"),
            solve.max(batch).max(generate),
            100.0,
            "ms",
            &note,
        );
        running.stop();
    }
}

/// The 99th percentiles of a hard Solve, a batch with a stalling board, and a Generate.
async fn guest(daemon: &Daemon) -> [f64; 3] {
    let connection = Connection::open(daemon).await;
    let solve = SolveRequest { board: Some(board(HARD)), options: None };
    let mut times = [(); 3].map(|()| Vec::new());
    for seed in 0..ROUNDS as u64 {
        let start = Instant::now();
        connection.unary("Solve", GUEST, &solve).await.message::<()>().await.unwrap();
        times[0].push(milliseconds(start));

        let start = Instant::now();
        let mut call = connection.unary("SolveBatch", GUEST, &messages(&[HARD, SPARSE])).await;
        assert_eq!(call.results().await.0[1].outcome(), Outcome::Unsolvable);
        times[1].push(milliseconds(start));

        let (start, request) =
            (Instant::now(), GenerateRequest { seed: Some(seed), ..Default::default() });
        let mut call = connection.unary("Generate", GUEST, &request).await;
        while call.message::<()>().await.unwrap().is_some() {}
        times[2].push(milliseconds(start));
        sleep(Duration::from_millis(10)).await;
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS * 99 / 100]
    })
}

/// The share of the boards that goes to a client, against what its weight entitles it to.
pub async fn shares(report: &mut Report, request: &SolveBatchRequest) {
    for (name, weight, streams) in
        [("1 stream against 16", 1, [1, 16]), ("weight 3 against 1", 3, [1, 1])]
    {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, format!("[[client]]\nname = 'guest'\nweight = {weight}")).unwrap();
        let daemon = Daemon::start(&["--clients-file", file.path().to_str().unwrap()]);
        let [guest, hog] = streams.map(|streams| Hog::streams(streams, framed(request)));
        let running = [Hog { name: "guest", ..guest }, hog].map(|hog| hog.start(&daemon));
        let boards = || {
            ["guest", "other"].map(|client| daemon.metric("sudokud_client_boards_total", &[client]))
        };
        sleep(Duration::from_secs(2)).await;
        let before = boards();
        sleep(Duration::from_secs(6)).await;
        let after = boards();
        let [own, other] = [0, 1].map(|client| after[client] - before[client]);
        let (share, due) = (own / (own + other), f64::from(weight) / f64::from(weight + 1));
        let note = format!("{:.1}% of the boards", 100.0 * share);
        report.at_most(
            &format!("Error of the share, {name}"),
            100.0 * (share / due - 1.0).abs(),
            10.0,
            "%",
            &note,
        );
        for running in running {
            running.stop();
        }
    }
}
