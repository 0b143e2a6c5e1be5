//! Parse, beside the command whose reader it runs.

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use sudokud::proto::{Board, Outcome, ParseRequest, ParsedText, SolveOptions};
use tonic::{Code, Status};

use crate::common::{
    BINARY, Daemon,
    boards::{EASY, EASY_SOLUTION, HARD},
    calls::solve,
    shared,
};

async fn parse(
    daemon: &Daemon,
    texts: &[impl ToString],
    extract: bool,
) -> Result<Vec<ParsedText>, Status> {
    let request = ParseRequest { texts: texts.iter().map(ToString::to_string).collect(), extract };
    Ok(daemon.client().await.parse(request).await?.into_inner().texts)
}

fn cells(text: &ParsedText) -> Vec<&str> {
    text.boards.iter().map(|board| &board.cells[..]).collect()
}

#[tokio::test]
async fn each_text_gives_its_boards_and_its_problems() {
    let daemon = Daemon::start(&[]);
    let table = format!(
        "id,puzzle,solution\n{},{EASY},{EASY_SOLUTION}\n2,{}\n",
        "é".repeat(200),
        &HARD[1..]
    );
    let killer = include_str!("../../examples/variants.jsonl").lines().next().unwrap();
    let texts = parse(&daemon, &[&table, "", killer], false).await.unwrap();
    assert_eq!(cells(&texts[0]), [EASY]);
    assert_eq!(texts[0].problems, ["line 3: 80 cells, but a 9x9 board has 81"]);
    assert!(texts[1].boards.is_empty() && texts[1].problems[0].starts_with("no board found"));
    // What comes back can be sent on as it is.
    for board in [&texts[0].boards[0], &texts[2].boards[0]] {
        let solved =
            solve(&mut daemon.client().await, board.clone(), SolveOptions::default()).await;
        assert_eq!(solved.unwrap().outcome(), Outcome::Unique);
    }
    assert_eq!(daemon.handled("Parse", "OK"), 1.0);
    assert!(daemon.metric("sudokud_work_seconds_total", &["parse"]) > 0.0);
}

#[tokio::test]
async fn with_extract_a_text_is_prose_whatever_it_looks_like() {
    let daemon = Daemon::start(&[]);
    let reply = format!("id,puzzle\nGiven {EASY}, I get <answer>{EASY_SOLUTION}</answer>, or 123.");
    let texts = parse(&daemon, &[&reply, "No idea."], true).await.unwrap();
    assert_eq!((cells(&texts[0]), texts[0].problems.len()), (vec![EASY, EASY_SOLUTION], 0));
    assert_eq!(cells(&texts[1]), [""; 0]);
}

#[tokio::test]
async fn input_past_a_limit_is_refused_and_input_at_it_is_read() {
    let daemon = Daemon::start(&["--max-memory=32MiB"]);
    let lines = |count| vec![format!("{EASY}\n").repeat(count)];
    for texts in [vec![EASY.to_owned(); 1024], lines(1024)] {
        let parsed = parse(&daemon, &texts, false).await.unwrap();
        assert_eq!(parsed.iter().map(|text| text.boards.len()).sum::<usize>(), 1024);
    }
    // A link has 1,000 rules in 1 KiB.
    let clone = serde_json::json!({ "cells": vec!["R1C1"; 100], "cloneCells": vec!["R5C5"; 100] });
    let grid = vec![vec![serde_json::json!({}); 9]; 9];
    let file = serde_json::json!({ "grid": grid, "clone": vec![clone; 10] });
    let link = lz_str::compress_to_base64(&file.to_string());
    for (texts, limit) in [
        (vec![String::new(); 1025], "1024 texts"),
        (lines(1025), "1024 boards"),
        (vec!["#".repeat(1 << 20)], "1048576 bytes"),
        (vec![link; 600], "4 MiB"),
    ] {
        let status = parse(&daemon, &texts, false).await.unwrap_err();
        assert!(
            status.code() == Code::ResourceExhausted && status.message().contains(limit),
            "{status}"
        );
    }
    let bomb = lz_str::compress_to_base64(&format!("{{\"title\":\"{}\"}}", "a".repeat(1 << 20)));
    let parsed = parse(&daemon, &[bomb, "1 ".repeat(40_000)], false).await.unwrap();
    for text in parsed {
        assert!(text.problems[0].ends_with("longer than the limit of 64 KiB"), "{text:?}");
    }
}

/// A board as the command's `jsonl` has it: its id, its cells or pencilmarks, and its rules' cells.
fn described(board: &Board) -> Value {
    let symbols = "123456789ABCDEFGHIJKLMNOP";
    let side = board.cells.len().isqrt();
    let marks = board.cells.chars().zip(&board.candidates).flat_map(|(clue, &set)| {
        let is_kept =
            move |digit: usize, symbol| set >> digit & 1 == 1 && (clue == '.' || clue == symbol);
        symbols[..side]
            .char_indices()
            .map(move |(digit, symbol)| if is_kept(digit, symbol) { symbol } else { '.' })
    });
    let puzzle = if board.candidates.is_empty() { board.cells.clone() } else { marks.collect() };
    let rules: Vec<_> = board.rules.iter().map(|rule| (&rule.cells, rule.value)).collect();
    serde_json::json!([board.id, puzzle, board.regions, rules])
}

/// Compares Parse with the command on each text file in a folder and below, and counts them.
async fn compare(daemon: &Daemon, folder: &Path) -> usize {
    let mut compared = 0;
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            compared += Box::pin(compare(daemon, &path)).await;
        }
        let Ok(text) = fs::read_to_string(&path) else { continue };
        if path.extension().is_some_and(|it| it == "expected") {
            continue;
        }
        let output =
            Command::new(BINARY).args(["solve", "--format=jsonl"]).arg(&path).output().unwrap();
        let records = str::from_utf8(&output.stdout)
            .unwrap()
            .lines()
            .map(|line| line.parse::<Value>().unwrap());
        let (damaged, sound): (Vec<_>, Vec<_>) =
            records.partition(|record| record["outcome"] == "malformed");
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let expected = sound.iter().map(|record| {
            let rule = |rule: &Value| (list(&rule["cells"]), rule["value"].as_u64().unwrap_or(0));
            let rules: Vec<_> = list(&record["rules"]).iter().map(rule).collect();
            serde_json::json!([record["id"], record["puzzle"], list(&record["regions"]), rules])
        });
        let parsed = parse(daemon, &[text], false).await.unwrap().remove(0);
        assert_eq!(
            parsed.boards.iter().map(described).collect::<Vec<_>>(),
            expected.collect::<Vec<_>>(),
            "{path:?}"
        );
        let faults = parsed.problems.iter().filter(|problem| !problem.contains("warning"));
        let has_stopped = output.status.code() == Some(2);
        assert_eq!(faults.count(), damaged.len() + usize::from(has_stopped), "{path:?}");
        compared += 1;
    }
    compared
}

#[tokio::test]
async fn parse_agrees_with_the_command_on_each_fixture() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/layouts");
    assert!(compare(&Daemon::start(&[]), &folder).await >= 10);
}

#[tokio::test]
#[ignore = "needs the shared data"]
async fn parse_agrees_with_the_command_on_each_sample() {
    let daemon = Daemon::start(&[]);
    for (folder, files) in
        [("formats", 45), ("reports", 26), ("imports", 30), ("variants/formats", 17)]
    {
        assert!(compare(&daemon, &shared(folder)).await >= files, "{folder}");
    }
}
