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
    proto::{Board, Outcome, SolveOptions, ValidateRequest},
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, shuffles, solves},
    calls::board,
};

#[tokio::test]
async fn results_come_once_and_in_order_when_a_daemon_dies() {
    let [first, second] = [(); 2].map(|()| Daemon::start(&[]));
    // The job has only the first daemon, and that has boards which it cannot answer, when it dies.
    second.signal("STOP");
    let client = Client::builder(first.url()).server(second.url()).build().unwrap();
    let mut puzzles = shuffles(EASY, 20_000);
    puzzles[5] = "not a board".into();
    let named = |(i, cells): (usize, String)| Board { id: i.to_string(), ..board(&cells) };
    let mut boards = puzzles.clone().into_iter().enumerate().map(named);
    let (sender, receiver) = mpsc::channel(puzzles.len());
    let mut send =
        move |count| boards.by_ref().take(count).for_each(|board| sender.try_send(board).unwrap());
    send(10_000);
    let mut job = client.solve(ReceiverStream::new(receiver), SolveOptions::default());
    for (i, puzzle) in puzzles.iter().enumerate() {
        let result = job.next().await.unwrap().unwrap();
        assert_eq!((result.index, &result.id), (i as u64, &i.to_string()));
        match i {
            5 => assert_eq!(result.outcome(), Outcome::Malformed),
            _ => assert!(solves(puzzle.as_bytes(), result.solution.as_bytes(), (3, 3))),
        }
        if i == 9999 {
            first.signal("STOP");
            send(10_000);
            // The job is on this thread, and deals its boards before the timer can fire.
            tokio::time::sleep(Duration::from_millis(1)).await;
            first.signal("KILL");
            second.signal("CONT");
        }
    }
    drop(send);
    assert!(job.next().await.unwrap().is_none());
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
        assert_eq!(job.next().await.unwrap().unwrap().solution, EASY_SOLUTION);
    }
}

#[tokio::test]
async fn an_endless_job_draws_a_bounded_number_of_boards_ahead() {
    let daemon = Daemon::start(&[]);
    let drawn = Arc::new(AtomicUsize::new(0));
    let counter = drawn.clone();
    let boards = std::iter::repeat(board(EASY_SOLUTION)).inspect(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
    });
    let client = Client::builder(daemon.url()).build().unwrap();
    let mut job = client.solve(tokio_stream::iter(boards), SolveOptions::default());
    job.next().await.unwrap();
    let mut last = 0;
    while std::mem::replace(&mut last, drawn.load(Ordering::Relaxed)) < last {
        assert!(last < 50_000, "{last} boards drawn");
        tokio::time::sleep(Duration::from_millis(300)).await;
    }
}

#[tokio::test]
async fn a_refused_job_keeps_giving_its_error() {
    let daemon = Daemon::start(&[]);
    let client = Client::builder(daemon.url()).build().unwrap();
    let options = SolveOptions { solution_limit: u32::MAX, ..SolveOptions::default() };
    let mut job = client.solve(tokio_stream::iter([board(EASY)]), options);
    for _ in 0..2 {
        assert_eq!(job.next().await.unwrap_err().code(), Some(Code::InvalidArgument));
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
        let result = job.next().await.unwrap().unwrap();
        let response = result.response.unwrap();
        let is_wrong = u64::is_multiple_of(i, 3);
        assert_eq!(
            (result.index, response.valid, response.mistakes.len()),
            (i, !is_wrong, is_wrong.into())
        );
    }
    assert!(job.next().await.unwrap().is_none() && job.resent() == 0);
}
