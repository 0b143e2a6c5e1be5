//! Boards with regions and rules, on every call.

use std::{env, fs, process::Command};

use serde_json::Value;
use sudokud::proto::*;
use tonic::Code;

use crate::common::{
    BINARY, Daemon,
    boards::EASY,
    calls::{Client, batch, board, solve, try_batch},
    shared,
};

/// No clue, and one solution under its cages.
const CAGES: [(&[u32], u32); 6] =
    [(&[0], 1), (&[1, 5], 6), (&[2, 6, 7], 6), (&[8, 9], 3), (&[10, 14], 6), (&[11], 3)];
const SOLUTION: &str = "1234341221434321";
const OTHER_GRID: &str = "1234341223414123";

fn rule(kind: RuleKind, cells: &[u32], value: u32) -> Rule {
    Rule { kind: kind.into(), cells: cells.into(), value, digits: Vec::new() }
}

fn killer(cells: &str) -> Board {
    let rules = CAGES.map(|(cells, total)| rule(RuleKind::Cage, cells, total)).into();
    Board { rules, box_rows: 2, box_cols: 2, ..board(cells) }
}

fn blank() -> String {
    ".".repeat(16)
}

/// A 5x5 board with one solution, whose clues would fit many Latin squares.
fn jigsaw() -> Board {
    let regions = "0001100211322213324433444".bytes().map(|byte| u32::from(byte - b'0')).collect();
    Board { regions, ..board(".........254.........1.2.") }
}

fn pack(like: &Board, boards: &[&str]) -> PackedBoards {
    let Board { box_rows, box_cols, regions, rules, .. } = like.clone();
    PackedBoards { cells: boards.concat().into(), box_rows, box_cols, regions, rules }
}

fn listed(boards: Vec<Board>) -> SolveBatchRequest {
    SolveBatchRequest { boards, ..Default::default() }
}

fn timeless(result: SolveResult) -> SolveResult {
    let stats = result.stats.map(|stats| Stats { solve_nanos: 0, ..stats });
    SolveResult { index: 0, stats, ..result }
}

#[tokio::test]
async fn every_way_to_solve_gives_the_same_result() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let impossible = Board { rules: vec![rule(RuleKind::Sum, &[0, 1], 2)], ..killer(&blank()) };
    let cases = [
        (killer(&blank()), Outcome::Unique, SOLUTION),
        (jigsaw(), Outcome::Unique, "1245335142542312351441325"),
        (killer("2..............."), Outcome::Conflict, ""),
        (impossible, Outcome::Unsolvable, ""),
    ];
    for (board, outcome, solution) in cases {
        let alone = timeless(solve(&mut client, board.clone(), <_>::default()).await.unwrap());
        assert_eq!((alone.outcome(), &alone.solution[..]), (outcome, solution));
        assert_eq!(alone.broken_rules.is_empty(), outcome != Outcome::Conflict);

        let packed = Some(pack(&board, &[&board.cells, &board.cells]));
        let plain = Board { rules: Vec::new(), ..killer(&blank()) };
        let requests = vec![
            SolveBatchRequest { packed: packed.clone(), ..Default::default() },
            SolveBatchRequest { packed: Some(pack(&plain, &[&blank()])), ..Default::default() },
            listed(vec![board.clone(), plain, board.clone()]),
        ];
        for (index, result) in batch(&mut client, requests).await.into_iter().enumerate() {
            match index {
                2 | 4 => assert_eq!(result.outcome(), Outcome::Multiple),
                _ => assert_eq!(timeless(result), alone),
            }
        }
        let options = SolveOptions { algorithm: Algorithm::Backtracking.into(), ..<_>::default() };
        let textbook = solve(&mut client, board, options).await.unwrap();
        assert_eq!((textbook.outcome(), &textbook.solution[..]), (outcome, solution));
    }
    assert_eq!(daemon.metric("sudokud_boards_total", &["unique", "side=\"5\""]), 6.0);
}

async fn validate_all(client: &mut Client, request: ValidateBatchRequest) -> Vec<ValidateResponse> {
    let mut responses = client.validate_batch(tokio_stream::once(request)).await.unwrap();
    let mut all = Vec::new();
    while let Some(response) = responses.get_mut().message().await.unwrap() {
        let results = response.packed.map_or(response.results, |packed| packed.details);
        all.extend(results.into_iter().filter_map(|result| result.response));
    }
    all
}

#[tokio::test]
async fn an_answer_that_breaks_only_rules_is_wrong_on_every_call() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let board = Some(killer(&blank()));
    let request =
        ValidateRequest { board, answer: OTHER_GRID.into(), find_mistakes: true, ..<_>::default() };
    let wrong = client.validate(request.clone()).await.unwrap().into_inner();
    assert!(!wrong.valid && wrong.conflicts.is_empty());
    assert_eq!((&wrong.broken_rules[..], &wrong.mistakes[..]), (&[3, 5][..], &[9, 11, 13, 15][..]));
    assert_eq!(
        wrong.detail,
        "rules[3] (cage) is broken at r3c1 r3c2: the digits must differ and add up to 3, \
         and there is 1 more broken rule"
    );

    let items = ValidateBatchRequest { items: vec![request], ..Default::default() };
    let packed = ValidateBatchRequest {
        packed: Some(pack(&killer(""), &[&blank(), &blank()])),
        packed_answers: [SOLUTION, OTHER_GRID].concat().into(),
        find_mistakes: true,
        ..Default::default()
    };
    for request in [items, packed] {
        assert_eq!(validate_all(&mut client, request).await, std::slice::from_ref(&wrong));
    }
}

#[tokio::test]
async fn a_repeat_in_a_region_is_a_conflict() {
    let daemon = Daemon::start(&[]);
    let board = Some(Board { cells: format!("3.....3{}", ".".repeat(18)), ..jigsaw() });
    let request = ValidateRequest { board, ..Default::default() };
    let response = daemon.client().await.validate(request).await.unwrap().into_inner();
    assert_eq!(response.detail, "3 repeats in the region of r1c1");
    assert_eq!((response.conflicts.len(), &response.conflicts[0].cells[..]), (1, &[0, 6][..]));
}

#[tokio::test]
async fn senseless_rules_are_malformed_with_their_place() {
    use RuleKind::*;
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let with = |rules: Vec<Rule>| Board { rules, ..killer(&blank()) };
    let second = |senseless| with(vec![rule(Diagonal, &[], 0), senseless]);
    let regions = |regions: Vec<u32>| Board { regions, ..jigsaw() };
    let cases = [
        (second(rule(Cage, &[0, 16], 3)), "rules[1] (cage) has the cell 16, but"),
        (second(rule(Cage, &[1, 1], 3)), "rules[1] (cage) has the cell 1 twice"),
        (second(rule(Arrow, &[1], 0)), "rules[1] (arrow) has 1 cell but takes from 2"),
        (second(rule(Double, &[1, 2, 3], 0)), "has 3 cells but takes 2"),
        (second(rule(Whisper, &[1; 999], 1)), "has more than 256 cells"),
        (second(rule(AntiKing, &[1], 0)), "takes none"),
        (second(rule(Sum, &[1], 0)), "needs a value"),
        (second(rule(Odd, &[1], 1)), "takes no value"),
        (second(rule(Quad, &[1], 0)), "needs from 1 to 256 digits"),
        (second(Rule { digits: vec![5], ..rule(Quad, &[1], 0) }), "has the digit 5"),
        (second(Rule { digits: vec![1], ..rule(Odd, &[1], 0) }), "takes no digits"),
        (second(rule(Sandwich, &[1, 2, 3, 4], 0)), "a whole row or column"),
        (second(Rule { kind: 99, ..<_>::default() }), "rules[1] has the unknown kind 99"),
        (second(Rule::default()), "rules[1] has the unknown kind 0"),
        (with(vec![rule(Odd, &[1], 0); 5000]), "max_rules"),
        (with(vec![rule(Palindrome, &[1; 256], 0); 33]), "rules[32] brings"),
        (Board { rules: vec![rule(Windoku, &[], 0)], ..jigsaw() }, "needs boxes"),
        (Board { box_rows: 2, box_cols: 2, ..jigsaw() }, "regions are for a 5x5 board"),
        (regions(vec![0; 24]), "regions has 24 numbers"),
        (regions(vec![0; 25]), "region 0 has 25 cells, but each must have 5"),
        (regions(vec![5; 25]), "regions[0] is 5"),
        (Board { rules: vec![rule(Diagonal, &[], 0)], ..board(&".".repeat(625)) }, "16x16"),
    ];
    for (senseless, cause) in cases {
        let status = solve(&mut client, senseless.clone(), <_>::default()).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().contains(cause),
            "{status}"
        );

        let boards = vec![Board { id: "it".into(), ..senseless.clone() }, killer(&blank())];
        let results = batch(&mut client, vec![listed(boards)]).await;
        assert_eq!((results[0].outcome(), &results[0].id[..]), (Outcome::Malformed, "it"));
        assert!(
            results[0].detail.contains(cause) && results[1].solution == SOLUTION,
            "{results:?}"
        );

        if senseless.cells.len() < 625 {
            let packed = Some(pack(&senseless, &[&senseless.cells]));
            let request = SolveBatchRequest { packed, ..Default::default() };
            let status = try_batch(&mut client, vec![request]).await.1.unwrap_err();
            assert!(status.message().starts_with("packed.") && status.message().contains(cause));
        }
    }
}

#[tokio::test]
async fn rating_explaining_and_generating_take_rules() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let board = Board { rules: vec![rule(RuleKind::Odd, &[0], 0)], ..board(EASY) };
    let options = Some(SolveOptions { rate: true, ..Default::default() });
    let packed =
        SolveBatchRequest { options, packed: Some(pack(&board, &[EASY])), ..<_>::default() };
    for result in batch(&mut client, vec![packed, listed(vec![board.clone()])]).await {
        assert_eq!(result.outcome(), Outcome::Unique);
        assert_ne!(result.difficulty(), Difficulty::Unspecified);
    }
    let rules = Some(WholeBoardRules { diagonal: true, ..Default::default() });
    let hard = GenerateRequest { rules, difficulty: Difficulty::Hard.into(), ..Default::default() };
    let made = client.generate(hard).await.unwrap().into_inner().message().await.unwrap().unwrap();
    let request = ExplainRequest { board: made.puzzles[0].board.clone(), ..Default::default() };
    let explained = client.explain(request).await.unwrap().into_inner();
    assert_eq!((explained.ending(), explained.difficulty()), (Ending::Solved, Difficulty::Hard));
    assert_eq!(explained.cells, made.puzzles[0].solution);
}

#[tokio::test]
async fn a_hard_board_does_not_hold_up_its_neighbours_and_ends_by_its_timeout() {
    let daemon = Daemon::start(&["--workers=1"]);
    let endless =
        Board { rules: vec![rule(RuleKind::AntiKing, &[], 0)], ..board(&".".repeat(256)) };
    let options =
        SolveOptions { solution_limit: 1_000_000, timeout_ms: 1100, ..Default::default() };
    let boards = listed(vec![endless, killer(&blank())]);
    let request = SolveBatchRequest { options: Some(options), unordered: true, ..boards };
    let results = batch(&mut daemon.client().await, vec![request]).await;
    assert_eq!((results[0].index, &results[0].solution[..]), (1, SOLUTION));
    assert!(results[1].detail.starts_with("timeout_ms (1100) ran out"), "{:?}", results[1]);
}

fn message(record: &Value) -> Board {
    let number = |value: &Value| value.as_u64().unwrap_or(0) as u32;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let numbers = |value: &Value| list(value).iter().map(number).collect::<Vec<_>>();
    let stated = |stated: &Value| {
        let name = format!("RULE_KIND_{}", stated["kind"].as_str().unwrap().to_uppercase());
        let (kind, cells) = (RuleKind::from_str_name(&name).unwrap(), numbers(&stated["cells"]));
        Rule { digits: numbers(&stated["digits"]), ..rule(kind, &cells, number(&stated["value"])) }
    };
    Board {
        box_rows: number(&record["box_rows"]),
        box_cols: number(&record["box_cols"]),
        regions: numbers(&record["regions"]),
        rules: list(&record["rules"]).iter().map(stated).collect(),
        ..board(record["cells"].as_str().unwrap())
    }
}

/// Solves the sets that are `wanted`, and gives the number of their boards.
async fn check_sets(wanted: fn(&str) -> bool) -> usize {
    let binary = env::var("SUDOKUD_RELEASE_BINARY").unwrap_or(BINARY.to_owned());
    let daemon = Daemon::spawn(Command::new(binary).arg("serve"));
    let (mut client, mut boards) = (daemon.client().await, 0);
    for path in fs::read_dir(shared("variants")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if !name.strip_suffix(".jsonl").is_some_and(wanted) {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let records: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        let results = batch(&mut client, vec![listed(records.iter().map(message).collect())]).await;
        assert_eq!(results.len(), records.len());
        for (record, result) in records.iter().zip(results) {
            let outcome = match result.outcome() {
                Outcome::Unique if record["solution"] == result.solution => "unique",
                Outcome::Multiple => "multiple",
                Outcome::Unsolvable | Outcome::Conflict => "unsolvable",
                _ => "wrong",
            };
            assert_eq!(record["outcome"], outcome, "{}: {result:?}", record["id"]);
        }
        boards += records.len();
    }
    boards
}

#[tokio::test]
#[ignore = "needs the corpora"]
async fn variant_corpora_get_their_outcomes() {
    assert_eq!(check_sets(|name| name != "killer_hard").await, 2216);
}

#[tokio::test]
#[ignore = "needs the corpora, and half a minute with full optimisation"]
async fn hardest_killers_get_their_outcomes() {
    assert_eq!(check_sets(|name| name == "killer_hard").await, 55);
}
