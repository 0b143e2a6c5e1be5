//! What one client gets while another has slow searches under way.

use std::{
    fs,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::future::join_all;
use sudokud::proto::{
    Board, ExplainRequest, Rule, RuleKind, SolveOptions, SolveRequest, ValidateBatchRequest,
    ValidateRequest,
};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::sleep};

use crate::{
    Report,
    common::{
        Daemon,
        boards::{EASY, HARD, STALLER},
        calls::{board, endless, for_a_minute},
        raw::{Connection, framed},
        shared,
    },
    milliseconds,
};

const GUEST: &[(&str, &str)] = &[("sudokud-client", "guest")];

/// Calls that the first client keeps open, making each again when it ends.
struct Slow {
    name: &'static str,
    memory: &'static str,
    method: &'static str,
    /// None, for HTTP requests that are followed by a line's end and a close.
    requests: Vec<Bytes>,
    calls: usize,
    names: usize,
}

pub async fn beside_slow_work(report: &mut Report) {
    let hardest = fs::read_to_string(shared("corpora/9x9_forum_11plus.txt"));
    let hardest = hardest.unwrap_or_else(|_| HARD.to_owned());
    let hardest: Vec<_> = hardest.lines().take(40).collect();
    let solve = |cells, options| {
        framed(&SolveRequest { board: Some(board(cells)), options: Some(options) })
    };
    let scoring = SolveOptions { score: true, ..SolveOptions::default() };
    let scores = || hardest.iter().map(|cells| solve(cells, scoring)).collect();
    let explain = ExplainRequest { board: Some(board(hardest[0])), ..Default::default() };
    let rule = |first: u32| Rule {
        kind: RuleKind::Distinct.into(),
        cells: (0..8).map(|cell| (first + cell) % 256).collect(),
        ..Default::default()
    };
    let ruled = Board { rules: (0..1024).map(rule).collect(), ..board(&".".repeat(256)) };
    let item = |board, find_mistakes| ValidateRequest {
        board: Some(board),
        find_mistakes,
        ..Default::default()
    };
    let items = [vec![item(board(EASY), true); 50], vec![item(endless(), true)]].concat();
    let batch = framed(&ValidateBatchRequest { items, ..Default::default() });

    let row = |name, method, requests, calls| Slow {
        name,
        memory: "768MiB",
        method,
        requests,
        calls,
        names: 1,
    };
    for slow in [
        Slow { names: 6, ..row("40 scores, six names", "Solve", scores(), 40) },
        Slow { memory: "128MiB", ..row("20 scores in 128 MiB", "Solve", scores(), 20) },
        Slow { memory: "96MiB", ..row("Explain in 96 MiB", "Explain", vec![framed(&explain)], 1) },
        row("1,024 backtracking", "Solve", vec![solve(STALLER, for_a_minute())], 1024),
        row("1,024 rules", "Validate", vec![framed(&item(ruled, false))], 500),
        row("a slow validation", "ValidateBatch", vec![batch], 4),
        row("HTTP, then closed", "Solve", Vec::new(), 4),
    ] {
        let flags = ["--workers=2", "--http-listen=127.0.0.1:0", "--max-memory", slow.memory];
        let daemon = Daemon::start(&flags);
        let [easy, score, threads] = tokio::select! {
            () = slow.keep_up(&daemon) => unreachable!(),
            figures = guest(&daemon, solve(hardest[0], SolveOptions { timeout_ms: 200, ..scoring })) => figures,
        };
        let note = format!("{threads} threads, peak {:.0} MiB", daemon.peak_memory());
        report.at_most(&format!("Solve p99 beside {}", slow.name), easy, 20.0, "ms", &note);
        report.at_most(
            &format!("200 ms score beside {}", slow.name),
            score / 1e3,
            2.0,
            "s",
            "the worst of 5",
        );
    }
}

impl Slow {
    async fn keep_up(&self, daemon: &Daemon) {
        let connection = Connection::with_window(&daemon.address, 4 << 20).await;
        let caller = async |number: usize| {
            let name = format!("hog {}", number % self.names);
            loop {
                if self.requests.is_empty() {
                    abandon_request(daemon).await;
                    continue;
                }
                let mut call = connection.call(self.method, &[("sudokud-client", &name)]).await;
                call.send(self.requests[number % self.requests.len()].clone()).await;
                call.end();
                loop {
                    match call.message::<()>().await {
                        Ok(Some(())) => {}
                        Ok(None) => break,
                        Err(status) => {
                            assert!(status.message().contains("retry in"), "{status:?}");
                            break sleep(Duration::from_millis(100)).await;
                        }
                    }
                }
            }
        };
        join_all((0..self.calls).map(caller)).await;
    }
}

async fn abandon_request(daemon: &Daemon) {
    let body = format!(r#"{{"board":{{"cells":"{STALLER}"}},"options":{{"algorithm":2}}}}"#);
    let request = format!(
        "POST /sudoku.v1.SudokuService/Solve HTTP/1.1\r\nhost: localhost\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}\r\n",
        body.len()
    );
    let mut socket = TcpStream::connect(daemon.http_address.as_ref().unwrap()).await.unwrap();
    socket.write_all(request.as_bytes()).await.unwrap();
    sleep(Duration::from_millis(20)).await;
}

/// The 99th percentile of an easy Solve and the slowest score, in ms, and the daemon's most threads.
async fn guest(daemon: &Daemon, scored: Bytes) -> [f64; 3] {
    sleep(Duration::from_secs(3)).await;
    let connection = Connection::open(daemon).await;
    let time = async |request: &Bytes| {
        let start = Instant::now();
        let mut call = connection.call("Solve", GUEST).await;
        call.send(request.clone()).await;
        call.end();
        call.message::<()>().await.unwrap().unwrap();
        milliseconds(start)
    };
    let easy = framed(&SolveRequest { board: Some(board(EASY)), options: None });
    let (mut times, mut slowest_score, mut threads) = (Vec::new(), 0.0_f64, 0.0_f64);
    for _ in 0..5 {
        for _ in 0..100 {
            times.push(time(&easy).await);
            sleep(Duration::from_millis(3)).await;
        }
        slowest_score = slowest_score.max(time(&scored).await);
        threads = threads.max(daemon.metric("process_threads", &[]));
    }
    times.sort_by(f64::total_cmp);
    [times[times.len() * 99 / 100], slowest_score, threads]
}
