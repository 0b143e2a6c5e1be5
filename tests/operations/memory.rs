//! The memory budget: who waits, who is refused, and that everything comes back.

use prost::Message;
use sudokud::proto::{Board, GetStatusRequest, Outcome, SolveBatchRequest, SolveOptions};
use tokio::task::JoinSet;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    common::{
        Daemon,
        boards::{EASY, Random, SPARSE, solves},
        calls::{board, messages, packed, solve},
        eventually,
        raw::{Connection, framed, gzipped},
    },
    support::*,
};

fn reserved(daemon: &Daemon) -> f64 {
    daemon.metric("sudokud_memory_reserved_bytes", &[])
}

#[tokio::test]
async fn when_the_budget_is_spent_streams_wait_and_only_large_unary_calls_are_told_to_retry() {
    let daemon = Daemon::start(&["--max-memory=32MiB", "--max-message-bytes=16777216"]);
    let connection = Connection::open(&daemon).await;
    let mut hog = connection.call("SolveBatch", &[]).await;
    hog.send([0, 1, 0, 0, 0].as_slice().into()).await;
    eventually("its 16 MiB are reserved", || reserved(&daemon) > f64::from(16 << 20)).await;

    // A small request would still find room.
    let mut waiting = connection.call("SolveBatch", &[]).await;
    let waiting = tokio::spawn(async move {
        waiting.send(framed(&packed(&[EASY; 4000], (3, 3)))).await;
        waiting.end();
        waiting.results().await
    });
    until_gauge(&daemon, "open_streams", 2.0).await;
    let mut client = daemon.client().await;
    let large = board(&".".repeat(625));
    let status = solve(&mut client, large, SolveOptions::default()).await.unwrap_err();
    assert_full(&status, "(max_memory)");
    assert_eq!(daemon.rejected("memory"), 1.0);
    let status = client.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    assert_eq!(status.limits.unwrap().max_memory_bytes, 32 << 20);
    HealthClient::new(daemon.channel().await).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 0.0);
    assert_serves(&mut client).await;

    hog.cancel();
    let (results, status) = waiting.await.unwrap();
    assert_eq!((results.len(), status.ok()), (4000, Some(())));
    assert_serves(&mut client).await;
}

#[tokio::test]
async fn an_idle_daemon_with_the_least_budget_solves_the_largest_board() {
    let daemon = Daemon::start(&["--max-memory=32MiB"]);
    let large = board(&".".repeat(625));
    let result = solve(&mut daemon.client().await, large, SolveOptions::default()).await.unwrap();
    assert_eq!(result.outcome(), Outcome::Multiple);
}

#[tokio::test]
async fn far_more_work_than_the_budget_holds_is_all_answered_and_then_let_go() {
    let daemon = Daemon::start(&["--workers=2", "--max-memory=32MiB"]);
    let large = Random(1).puzzle((5, 5), 600);
    let marked = Board { candidates: vec![(1 << 25) - 1; 625], ..board(&large) };
    let requests = [
        gzipped(
            &SolveBatchRequest { boards: vec![marked; 100], ..Default::default() }.encode_to_vec(),
        ),
        framed(&packed(&[EASY; 5000], (3, 3))),
        framed(&messages(&[SPARSE; 3])),
    ];
    let mut clients = JoinSet::new();
    for stream in 0..24 {
        let connection = Connection::open(&daemon).await;
        let (requests, large, name) = (requests.clone(), large.clone(), (stream % 3).to_string());
        clients.spawn(async move {
            let mut call = connection
                .call("SolveBatch", &[("grpc-encoding", "gzip"), ("sudokud-client", &name)])
                .await;
            call.send(requests.concat().into()).await;
            call.end();
            let (results, status) = call.results().await;
            assert_eq!((results.len(), status.ok()), (5103, Some(())));
            assert!(results[..100].iter().all(|r| solves(
                large.as_bytes(),
                r.solution.as_bytes(),
                (5, 5)
            )));
            assert!(results[100..5100].iter().all(|r| solves(
                EASY.as_bytes(),
                r.solution.as_bytes(),
                (3, 3)
            )));
            assert!(results[5100..].iter().all(|result| result.outcome() == Outcome::Unsolvable));
        });
    }
    clients.join_all().await;
    until_gauge(&daemon, "memory_reserved_bytes", 0.0).await;
}

#[tokio::test]
async fn a_message_that_stops_halfway_loses_its_memory_and_its_stream() {
    let daemon = Daemon::start(&["--stall-timeout=200ms"]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.call("SolveBatch", &[]).await;
    stream.send(framed(&packed(&[EASY; 1000], (3, 3))).slice(..100)).await;
    assert_status(&stream.failure().await, Code::ResourceExhausted, "the request did not arrive");
    drop((stream, connection));
    until_gauge(&daemon, "memory_reserved_bytes", 0.0).await;
}
