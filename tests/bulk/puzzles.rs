//! `sudokud generate` and `sudokud explain`, and their agreement with qqwing.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Read, Seek, Write},
    process::{Command, Stdio},
    sync::mpsc::Sender,
};

use serde_json::{Value, json};

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, EASY_SOLUTION, HARD},
    },
    watchdog,
};

/// It has no single until candidates have been removed.
const LOCKED: &str =
    "...4.87..1......3.......4....735.8....1.2..6.95.8.4......57..8........9.26.......";

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

fn run(program: &str, args: &str, input: &str) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    let mut command = Command::new(program);
    command.args(args.split(' ')).stdin(file).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().expect(program);
    let _watchdog = watchdog(&child);
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), out, err }
}

/// The output of a command that must succeed.
fn sudokud(args: &str, input: &str) -> String {
    let ran = run(BINARY, args, input);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out
}

fn records(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(jsonl: &str, name: &str) -> Vec<String> {
    records(jsonl).iter().map(|record| record[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn generate_reports_the_seed_that_it_drew() {
    let drawn = run(BINARY, "generate --count 3", "");
    let seed = drawn.err.trim().strip_prefix("seed ").unwrap();
    let again = run(BINARY, &format!("generate --count 3 --seed {seed}"), "");
    assert_eq!(drawn.out.lines().map(str::len).collect::<Vec<_>>(), [81; 3]);
    assert_eq!((again.out, again.err), (drawn.out, String::new()));
    assert_eq!(sudokud("generate --count 0", ""), "");
}

#[test]
fn every_format_of_generate_reads_back() {
    for shape in ["2x2", "3x2", "3x3", "3x4"] {
        let generate = format!("generate --count 3 --seed 5 --box {shape}");
        let puzzles: Vec<_> = sudokud(&generate, "").lines().map(str::to_owned).collect();
        for format in ["text", "grid", "jsonl", "csv"] {
            let file = sudokud(&format!("{generate} --solutions --format {format}"), "");
            let judged = sudokud(&format!("validate --box {shape} --format jsonl"), &file);
            assert_eq!(column(&judged, "puzzle"), puzzles, "{shape} {format}");
            assert!(column(&judged, "answer").iter().all(|answer| !answer.is_empty()));
        }
    }
}

#[test]
fn each_flag_value_reaches_the_daemon() {
    for difficulty in ["simple", "easy", "intermediate", "hard", "expert"] {
        let puzzles = sudokud(&format!("generate -n 2 --seed 1 --difficulty {difficulty}"), "");
        let rated = sudokud("solve --rate --format jsonl", &puzzles);
        assert_eq!(column(&rated, "difficulty"), [difficulty; 2]);
    }
    type Image = fn(usize, usize) -> usize;
    let images: [(&str, Image); 5] = [
        ("rotate180", |r, c| 80 - 9 * r - c),
        ("rotate90", |r, c| 9 * c + 8 - r),
        ("mirror", |r, c| 9 * r + 8 - c),
        ("flip", |r, c| 9 * (8 - r) + c),
        ("diagonal", |r, c| 9 * c + r),
    ];
    for (symmetry, image) in images {
        let puzzle = sudokud(&format!("generate --seed 1 --symmetry {symmetry}"), "").into_bytes();
        let agrees = |cell| (puzzle[cell] == b'.') == (puzzle[image(cell / 9, cell % 9)] == b'.');
        assert!((0..81).all(agrees), "{symmetry}");
    }
}

#[test]
fn generate_fails_with_one_line_when_it_cannot_be_done() {
    for (args, cause) in [("--box 2x2 --difficulty expert", "expert 4x4"), ("--box 5x5", "16x16")] {
        let ran = run(BINARY, &format!("generate {args}"), "");
        assert_eq!((ran.status, ran.out.as_str(), ran.err.lines().count()), (Some(2), "", 1));
        assert!(ran.err.contains(cause), "{}", ran.err);
    }
}

/// Starts a job without end, and waits for its first puzzle.
fn endless(flags: &[&str]) -> (std::process::Child, impl Read + use<>, Sender<()>) {
    let mut command = Command::new(BINARY);
    command.args(["generate", "--seed=1", "--count=1000000000"]).args(flags);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    let watchdog = watchdog(&child);
    out.fill_buf().unwrap();
    (child, out, watchdog)
}

#[test]
fn generate_ends_quietly_on_a_closed_pipe() {
    let (child, out, _watchdog) = endless(&[]);
    drop(out);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn generate_says_how_to_carry_on_after_losing_its_daemon() {
    let daemon = Daemon::start(&[]);
    let (child, out, _watchdog) = endless(&["--server", &daemon.url(), "--retry-for=100ms"]);
    daemon.signal("TERM");
    let written = std::io::read_to_string(out).unwrap().lines().count();
    let output = child.wait_with_output().unwrap();
    let advice = format!("--seed 1 --first-index {written} --count {}\n", 1_000_000_000 - written);
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.ends_with(advice.as_bytes()), "{output:?}");
}

#[test]
fn explain_prints_numbered_steps_and_why_they_end() {
    let hint =
        "   1. Naked single: The cell at row 5, column 5 must be 5, its only remaining candidate.";
    let expected = format!(
        "{EASY} unique difficulty=simple steps=1\n{hint}\nThe step limit is reached, and more steps follow.\n"
    );
    assert_eq!(sudokud("explain --hint", EASY), expected);

    let all = sudokud("explain --format grid", EASY);
    assert!(all.contains(hint) && all.contains("  51. ") && all.contains("| 5 3 . |"), "{all}");
    assert!(all.ends_with("The board is solved.\n\n"), "{all}");
    assert!(sudokud("explain --step-limit 2 --format csv", EASY).contains(&hint[20..]));
}

#[test]
fn a_hint_until_a_placement_ends_in_its_only_digit() {
    let steps =
        |flag| records(&sudokud(&format!("explain -f jsonl {flag}"), LOCKED))[0]["steps"].clone();
    let (hint, all) = (steps("--until-placement"), steps("--step-limit 20"));
    let (hint, all) = (hint.as_array().unwrap(), all.as_array().unwrap());
    let first = all.iter().position(|step| step["placements"] != json!([])).unwrap();
    assert!(first > 0 && hint[..] == all[..=first], "{hint:?}");
}

#[test]
fn explain_answers_every_board_of_a_file() {
    let file = format!("{EASY}\n{}\n{}\n{HARD}\n", &EASY[1..], ".".repeat(81));
    let ran = run(BINARY, "explain --format jsonl --timeout 20ms", &file);
    assert_eq!(ran.status, Some(1));
    assert_eq!(column(&ran.out, "outcome"), ["unique", "malformed", "multiple", "unique"]);
    assert_eq!(column(&ran.out, "ending"), ["solved", "", "no_single_solution", "limit_reached"]);
    let easy = &records(&ran.out)[0];
    assert_eq!(easy["cells"], EASY_SOLUTION);
    assert_eq!(easy["steps"][0]["placements"], json!([{ "cell": 40, "symbol": "5" }]));
}

#[test]
fn explain_goes_on_from_a_files_answers_in_the_files_own_symbols() {
    let letters = |board: &str| {
        board
            .bytes()
            .map(|cell| if cell == b'.' { '.' } else { char::from(cell - b'1' + b'A') })
            .collect::<String>()
    };
    let (nearly, wrong) = (EASY_SOLUTION.replacen('4', ".", 1), EASY.replacen('.', "1", 1));
    let rows = [&*nearly, &wrong, EASY_SOLUTION]
        .map(|answer| format!("{},{}\n", letters(EASY), letters(answer)));
    let file = format!("puzzle,answer\n{}", rows.concat());

    let ran = run(BINARY, "explain", &file);
    let lines: Vec<_> = ran.out.lines().collect();
    assert_eq!(lines[0], format!("{} unique difficulty=simple steps=1", letters(&nearly)));
    assert!(lines[1].ends_with("column 3 must be D, its only remaining candidate."), "{}", ran.out);
    assert_eq!(lines[4], "The game has 1 mistake: the A at row 1, column 3 is wrong.");
    assert_eq!(
        (lines[5], ran.status),
        (&*format!("{} unique difficulty=simple steps=51", letters(EASY)), Some(1))
    );

    let records = records(&run(BINARY, "explain --format jsonl", &file).out);
    assert_eq!(
        (&records[0]["cells"], &records[1]["mistakes"]),
        (&json!(EASY_SOLUTION), &json!([2]))
    );
}

#[test]
fn a_score_is_the_last_figure_of_each_format_and_a_lower_bound_is_marked() {
    // Its first step is a single, so it has a score however soon the time runs out.
    let hard = "8..........36......7..9.2...5...7.......457.....1...3...1.7..68..85...1..9....4..";
    let file = format!("{EASY}\n{}\n{hard}\n", ".".repeat(81));
    let ends = |format: &str| {
        let out = sudokud(&format!("solve --score --timeout 20ms --format {format}"), &file);
        out.lines()
            .map(|line| line[line.rfind("score=").unwrap_or(line.len() - 10)..].to_owned())
            .collect::<Vec<_>>()
    };
    let (text, csv) = (ends("text"), ends("csv"));
    assert!(
        text[0] == "score=1.2"
            && !text[1].contains("score")
            && text[2].contains("+ -:3: the score is a lower"),
        "{text:?}"
    );
    assert!(
        csv[1] == ",1.2,false" && csv[2].ends_with(",,false") && csv[3].ends_with(",true"),
        "{csv:?}"
    );
    let records = records(&sudokud("solve --score --timeout 20ms --format jsonl", &file));
    assert_eq!([&records[0]["score"], &records[1]["score"]], [&json!(1.2), &json!(null)]);
}

/// One column of qqwing's CSV output.
fn qqwing(args: &str, input: &str, name: &str) -> Vec<String> {
    let csv = run("qqwing", &format!("{args} --csv"), input).out;
    let mut rows = csv.lines().map(|line| line.split(','));
    let place = rows.next().unwrap().position(|title| title == name).expect(name);
    rows.map(|mut row| row.nth(place).unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs qqwing"]
fn qqwing_confirms_that_generated_puzzles_are_unique_and_minimal() {
    let counts = |boards: &str| qqwing("--solve --count-solutions", boards, "Solution Count");
    let puzzles = sudokud("generate --count 2000 --seed 1", "");
    assert_eq!(counts(&puzzles), ["1"; 2000]);

    let mut fewer = String::new();
    for puzzle in puzzles.lines().step_by(40) {
        for (cell, _) in puzzle.match_indices(|symbol| symbol != '.') {
            fewer += &format!("{}.{}\n", &puzzle[..cell], &puzzle[cell + 1..]);
        }
    }
    let counts = counts(&fewer);
    assert_eq!(counts.len(), fewer.lines().count());
    assert!(counts.iter().all(|count| count.parse::<u32>().unwrap() > 1));
}

#[test]
#[ignore = "needs qqwing"]
fn difficulties_agree_with_qqwing_on_its_own_puzzles() {
    let puzzles = run("qqwing", "--generate 2000 --one-line", "").out;
    let theirs = qqwing("--solve --stats", &puzzles, "Difficulty");
    let ours = column(&sudokud("solve --rate --format jsonl", &puzzles), "difficulty");
    assert_eq!((ours.len(), theirs.len()), (2000, 2000));
    for ((puzzle, ours), theirs) in puzzles.lines().zip(&ours).zip(theirs) {
        assert_eq!(ours.replace("hard", "expert"), theirs.to_lowercase(), "{puzzle}");
    }
    assert_eq!(ours.iter().collect::<HashSet<_>>().len(), 5, "every class was compared");
}
