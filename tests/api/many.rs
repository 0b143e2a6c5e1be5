//! SolveMany, ValidateMany and GenerateMany, beside the streams that they are forms of.

use sudokud::proto::{
    Board, GenerateManyRequest, GenerateRequest, GetStatusRequest, Outcome, SolveManyRequest,
    SolveOptions, SolveResult, ValidateBatchRequest, ValidateManyRequest, ValidateRequest,
};
use tokio::task::JoinSet;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, Random, SPARSE, shuffles},
    calls::{Client, batch, board, messages, with_options},
};

async fn solve_many(
    client: &mut Client,
    boards: &[impl AsRef<str>],
    options: SolveOptions,
) -> Result<Vec<SolveResult>, Status> {
    let request = SolveManyRequest { boards: messages(boards).boards, options: Some(options) };
    Ok(client.solve_many(request).await?.into_inner().results)
}

fn untimed(mut results: Vec<SolveResult>) -> Vec<SolveResult> {
    results.iter_mut().for_each(|result| result.stats.as_mut().unwrap().solve_nanos = 0);
    results
}

#[track_caller]
fn assert_points_to(stream: &str, status: &Status) {
    assert_eq!(status.code(), Code::ResourceExhausted, "{status:?}");
    assert!(status.message().contains(&format!("the {stream} stream")), "{status:?}");
}

#[tokio::test]
async fn solve_many_gives_the_results_of_a_batch() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let (conflict, large) = (format!("{:.<81}", "11"), Random(1).puzzle((5, 5), 500));
    let easy = [EASY, "123", &conflict, &".".repeat(16)].map(String::from).to_vec();
    let mixed = [easy.clone(), [HARD, SPARSE, &large].map(String::from).into()].concat();
    let asking = SolveOptions { rate: true, extra_solution_limit: 1, ..Default::default() };
    for boards in [Vec::new(), easy, shuffles(HARD, 30), mixed, shuffles(EASY, 1024)] {
        for options in [SolveOptions::default(), asking] {
            let expected = batch(&mut client, vec![with_options(messages(&boards), options)]).await;
            let results = solve_many(&mut client, &boards, options).await.unwrap();
            assert_eq!(untimed(results), untimed(expected));
        }
    }
    assert_eq!(daemon.metric("sudokud_boards_total", &["malformed"]), 8.0);
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 4.0 * (4.0 + 30.0 + 7.0 + 1024.0));
}

#[tokio::test]
async fn validate_many_gives_the_results_of_a_batch() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let item = |cells: &str, answer: &str, find_mistakes| ValidateRequest {
        board: Some(Board { id: format!("{answer:.4}"), ..board(cells) }),
        answer: answer.into(),
        find_mistakes,
        ..Default::default()
    };
    let few = vec![
        item(EASY, EASY_SOLUTION, false),
        item("12", "", true),
        item(EASY, "12", true),
        item(EASY, &EASY.replacen('.', "1", 1), true),
        item(HARD, EASY_SOLUTION, false),
    ];
    for items in [few.clone(), [few.as_slice(); 100].concat()] {
        let request = ValidateBatchRequest { items: items.clone(), ..Default::default() };
        let responses = client.validate_batch(tokio_stream::once(request)).await.unwrap();
        let responses: Vec<_> = responses.into_inner().collect::<Result<_, _>>().await.unwrap();
        let expected: Vec<_> = responses.into_iter().flat_map(|it| it.results).collect();
        let results =
            client.validate_many(ValidateManyRequest { items }).await.unwrap().into_inner().results;
        assert_eq!(results, expected);
        assert_eq!(results[3].response.as_ref().unwrap().mistakes, [2]);
    }
}

#[tokio::test]
async fn generate_many_gives_the_puzzles_of_the_stream() {
    let daemon = Daemon::start(&["--workers=2"]);
    let mut client = daemon.client().await;
    let one = client.generate_many(GenerateManyRequest::default()).await.unwrap().into_inner();
    assert_eq!(one.puzzles.len(), 1);

    let request = GenerateRequest { count: 50, seed: Some(one.seed), ..Default::default() };
    let responses = client.generate(request).await.unwrap().into_inner();
    let responses: Vec<_> = responses.collect::<Result<_, _>>().await.unwrap();
    let many = client
        .generate_many(GenerateManyRequest { request: Some(request) })
        .await
        .unwrap()
        .into_inner();
    assert_eq!((many.seed, &many.puzzles[..1]), (one.seed, &one.puzzles[..]));
    assert!(many.puzzles.into_iter().eq(responses.into_iter().flat_map(|it| it.puzzles)));
}

#[tokio::test]
async fn a_request_past_the_limits_is_refused_with_no_work_and_points_to_its_stream() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let plain = SolveOptions::default();
    let counting = SolveOptions { solution_limit: 1001, extra_solution_limit: 1000, ..plain };
    let padded = format!("{EASY:2000}");
    for (boards, options) in
        [(vec![EASY; 1025], plain), (vec![&padded; 600], plain), (vec![EASY; 60], counting)]
    {
        assert_points_to(
            "SolveBatch",
            &solve_many(&mut client, &boards, options).await.unwrap_err(),
        );
    }
    let items = vec![ValidateRequest::default(); 1025];
    assert_points_to(
        "ValidateBatch",
        &client.validate_many(ValidateManyRequest { items }).await.unwrap_err(),
    );
    let request = Some(GenerateRequest { count: 1025, ..Default::default() });
    assert_points_to(
        "Generate",
        &client.generate_many(GenerateManyRequest { request }).await.unwrap_err(),
    );
    assert_eq!(daemon.metric("sudokud_work_seconds_total", &["solve"]), 0.0);
    assert_eq!(daemon.metric("sudokud_work_seconds_total", &["generate"]), 0.0);
}

#[tokio::test]
async fn four_hundred_callers_at_once_are_all_served() {
    let daemon = Daemon::start(&[]);
    let client = daemon.client().await;
    let mut callers = JoinSet::new();
    for caller in 0..400 {
        let (mut client, cells) = (client.clone(), [EASY, HARD][caller % 2]);
        callers.spawn(async move {
            solve_many(&mut client, &[cells; 20], SolveOptions::default()).await
        });
    }
    for results in callers.join_all().await {
        assert!(results.unwrap().iter().map(SolveResult::outcome).eq([Outcome::Unique; 20]));
    }
}

#[tokio::test]
async fn the_daemon_lists_each_rpc_and_option_that_an_older_one_lacks() {
    let daemon = Daemon::start(&[]);
    let status = daemon.client().await.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    for name in [
        "SolveMany",
        "ValidateMany",
        "GenerateMany",
        "ValidateBatch",
        "rules",
        "score",
        "on_track",
        "until_placement",
    ] {
        assert!(status.capabilities.iter().any(|listed| listed == name), "{name}");
    }
}
