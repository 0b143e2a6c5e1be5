//! `sudokud::client`.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use sudokud::{
    client::Client,
    proto::{
        Board, ExplainRequest, GenerateRequest, Outcome, SolveOptions, SolveRequest, SolveResult,
        Stats, ValidateRequest,
    },
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use crate::{
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION, HARD, Random, shuffles, solves},
        calls::board,
        eventually,
    },
    in_time,
    proxies::Balancer,
};

#[tokio::test]
async fn results_come_once_and_in_order_when_a_daemon_dies() {
    let daemon = Daemon::start(&[]);
    // The job has only the first, until that has died with boards on their way to it.
    let (first, second) = (Balancer::of(&[&daemon]), Balancer::of(&[]));
    first.die_after(500_000);
    let client = Client::builder(&first.address).server(&second.address);
    let client = client.retry_for(Duration::MAX).build().unwrap();
    let mut puzzles = shuffles(EASY, 10_000);
    puzzles[5] = "not a board".into();
    let named = |(i, cells): (usize, String)| Board { id: i.to_string(), ..board(&cells) };
    let boards = puzzles.clone().into_iter().enumerate().map(named);
    let mut job = client.solve(tokio_stream::iter(boards), SolveOptions::default());
    eventually("the job misses the first", || first.turned_away() > 0).await;
    second.serve(&[&daemon]);
    for (i, puzzle) in puzzles.iter().enumerate() {
        let result = in_time(job.next()).await.unwrap().unwrap();
        assert_eq!((result.index, &result.id), (i as u64, &i.to_string()));
        match i {
            5 => assert_eq!(result.outcome(), Outcome::Malformed),
            _ => assert!(solves(puzzle.as_bytes(), result.solution.as_bytes(), (3, 3))),
        }
    }
    assert!(in_time(job.next()).await.unwrap().is_none());
    assert!(job.resent() > 0);
}

#[tokio::test]
async fn one_board_is_answered_without_waiting_for_the_next() {
    let daemon = Daemon::start(&[]);
    let (sender, boards) = mpsc::channel(1);
    let client = Client::builder(&daemon.address).build().unwrap();
    let mut job = client.solve(ReceiverStream::new(boards), SolveOptions::default());
    for _ in 0..3 {
        sender.send(board(EASY)).await.unwrap();
        assert_eq!(in_time(job.next()).await.unwrap().unwrap().solution, EASY_SOLUTION);
    }
}

#[tokio::test]
async fn an_endless_job_draws_a_bounded_number_of_boards_ahead() {
    let daemon = Daemon::start(&[]);
    let drawn = Arc::new(AtomicUsize::new(0));
    let counter = drawn.clone();
    // These take far longer to solve than to draw.
    let boards = std::iter::repeat(board(HARD)).inspect(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
    });
    let client = Client::builder(daemon.url()).build().unwrap();
    let mut job = client.solve(tokio_stream::iter(boards), SolveOptions::default());
    for taken in 0..10_000 {
        in_time(job.next()).await.unwrap();
        let ahead = drawn.load(Ordering::Relaxed) - taken;
        assert!(ahead < 70_000, "{ahead} boards drawn ahead");
    }
}

#[tokio::test]
async fn boards_that_travel_packed_have_the_results_of_their_own_calls() {
    let daemon = Daemon::start(&[]);
    let (client, mut stub) =
        (Client::builder(daemon.url()).build().unwrap(), daemon.client().await);
    let classic = [
        EASY,
        EASY_SOLUTION,
        &EASY.replace('.', "0"),
        &EASY.replacen('.', "5", 1),
        &".".repeat(81),
    ];
    let lists = [
        classic.map(board).to_vec(),
        vec![Board { box_rows: 3, box_cols: 2, ..board(&Random(1).puzzle((3, 2), 20)) }],
        vec![board(&Random(1).puzzle((4, 4), 200).to_lowercase())],
        vec![board(EASY), board("12..34..2...4..."), board(&format!("{EASY}\n"))],
    ];
    let questions = SolveOptions {
        extra_solution_limit: 1,
        rate: true,
        score: true,
        canonical: true,
        ..SolveOptions::default()
    };
    for boards in lists {
        for options in [SolveOptions::default(), questions] {
            let mut job = client.solve(tokio_stream::iter(boards.clone()), options);
            for (board, index) in boards.iter().zip(0..) {
                let request = SolveRequest { board: Some(board.clone()), options: Some(options) };
                let alone = stub.solve(request).await.unwrap().into_inner().result.unwrap();
                let result = in_time(job.next()).await.unwrap().unwrap();
                let stats = Stats {
                    solve_nanos: result.stats.unwrap().solve_nanos,
                    ..alone.stats.unwrap()
                };
                assert_eq!(result, SolveResult { index, stats: Some(stats), ..alone });
            }
        }
        for has_answers in [false, true] {
            let item = |board: &Board| ValidateRequest {
                board: Some(board.clone()),
                answer: if has_answers { board.cells.replacen('.', "4", 1) } else { String::new() },
                find_mistakes: true,
                ..ValidateRequest::default()
            };
            let mut job =
                client.validate(tokio_stream::iter(Vec::from_iter(boards.iter().map(item))));
            for board in &boards {
                let alone = stub.validate(item(board)).await.unwrap().into_inner();
                assert_eq!(in_time(job.next()).await.unwrap().unwrap().response, Some(alone));
            }
        }
    }
}

#[tokio::test]
async fn plain_boards_take_no_more_bytes_than_their_cells() {
    let daemon = Daemon::start(&[]);
    let front = Balancer::of(&[&daemon]);
    // As messages, they would take 85 bytes each.
    front.die_after(20_000 * 82);
    let client = Client::builder(&front.address).retry_for(Duration::ZERO).build().unwrap();
    let mut job =
        client.solve(tokio_stream::iter(vec![board(EASY); 20_000]), SolveOptions::default());
    while in_time(job.next()).await.unwrap().is_some() {}
}

#[tokio::test]
async fn explanations_come_in_order_and_a_bad_board_is_a_result() {
    let daemon = Daemon::start(&[]);
    let (client, mut stub) =
        (Client::builder(daemon.url()).build().unwrap(), daemon.client().await);
    let hint =
        |cells| ExplainRequest { board: Some(board(cells)), step_limit: 1, ..Default::default() };
    let too_large = ".".repeat(100_000);
    let mut job = client.explain(tokio_stream::iter([HARD, "oops", &too_large, EASY].map(hint)));
    assert_eq!(
        in_time(job.next()).await.unwrap(),
        Some(stub.explain(hint(HARD)).await.unwrap().into_inner())
    );
    for _ in 0..2 {
        assert_eq!(in_time(job.next()).await.unwrap().unwrap().outcome(), Outcome::Malformed);
    }
    assert_eq!(
        in_time(job.next()).await.unwrap(),
        Some(stub.explain(hint(EASY)).await.unwrap().into_inner())
    );
    assert_eq!(in_time(job.next()).await.unwrap(), None);

    let endless = ExplainRequest { timeout_ms: u32::MAX, ..hint(EASY) };
    let mut job = client.explain(tokio_stream::iter([hint(EASY), endless]));
    assert!(in_time(job.next()).await.unwrap().is_some());
    assert_eq!(in_time(job.next()).await.unwrap_err().code(), Some(Code::InvalidArgument));
}

#[tokio::test]
async fn generated_puzzles_are_those_of_one_call_with_the_jobs_seed() {
    let daemon = Daemon::start(&[]);
    let client = Client::builder(daemon.url()).build().unwrap();
    let request = GenerateRequest {
        count: 2000,
        box_rows: 2,
        box_cols: 2,
        first_index: 7,
        ..Default::default()
    };
    let mut job = client.generate(request);
    let call =
        daemon.client().await.generate(GenerateRequest { seed: Some(job.seed()), ..request }).await;
    let mut responses = call.unwrap().into_inner();
    while let Some(response) = responses.message().await.unwrap() {
        for puzzle in response.puzzles {
            assert_eq!(in_time(job.next()).await.unwrap(), Some(puzzle));
        }
    }
    assert_eq!(in_time(job.next()).await.unwrap(), None);
    let mut job = client.generate(GenerateRequest { first_index: u64::MAX, ..request });
    assert_eq!(in_time(job.next()).await.unwrap_err().code(), Some(Code::InvalidArgument));
}

#[tokio::test]
async fn a_refused_job_keeps_giving_its_error() {
    let daemon = Daemon::start(&[]);
    let client = Client::builder(daemon.url()).build().unwrap();
    let options = SolveOptions { solution_limit: u32::MAX, ..SolveOptions::default() };
    let mut job = client.solve(tokio_stream::iter([board(EASY)]), options);
    for _ in 0..2 {
        assert_eq!(in_time(job.next()).await.unwrap_err().code(), Some(Code::InvalidArgument));
    }
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_without_showing_secrets() {
    let local = || Client::builder("127.0.0.1:50051");
    for builder in [
        Client::builder("ftp://127.0.0.1"),
        Client::builder("127.0.0.1:port"),
        Client::builder("http://user:secret@127.0.0.1"),
        Client::builder("http://127.0.0.1:50051").ca_certificate(""),
        Client::builder("unix:"),
        local().streams(0),
        local().token("secret\nsecret"),
    ] {
        assert!(!builder.build().unwrap_err().to_string().contains("secret"));
    }
    let builder = local().token("secret");
    assert!(!format!("{builder:?} {:?}", builder.clone().build().unwrap()).contains("secret"));
}

#[tokio::test]
async fn validations_come_in_order_through_a_daemon_with_a_small_limit() {
    let daemon = Daemon::start(&["--max-message-bytes=4096"]);
    let client = Client::builder(daemon.url()).name("grader").build().unwrap();
    let item = |i: u64| ValidateRequest {
        board: Some(board(EASY)),
        answer: if i.is_multiple_of(3) { EASY.replacen('.', "1", 1) } else { EASY_SOLUTION.into() },
        find_mistakes: true,
        ..ValidateRequest::default()
    };
    let mut job = client.validate(tokio_stream::iter((0..3000).map(item)));
    for i in 0..3000 {
        let result = in_time(job.next()).await.unwrap().unwrap();
        let response = result.response.unwrap();
        let is_wrong = u64::is_multiple_of(i, 3);
        assert_eq!(
            (result.index, response.valid, response.mistakes.len()),
            (i, !is_wrong, is_wrong.into())
        );
    }
    assert!(in_time(job.next()).await.unwrap().is_none() && job.resent() == 0);
}
