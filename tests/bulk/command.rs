//! The commands on the embedded daemon.

use std::{fs, io::Write};

use crate::{
    Running,
    common::boards::{EASY, EASY_SOLUTION, HARD, Random, shuffles, solves},
    lines, piped, run, watchdog,
};

#[test]
fn text_shows_each_solution_with_its_recursions_and_a_summary_follows() {
    let ended = run(&["solve", "--algorithm", "backtracking", "--solution-limit", "1"], EASY);
    assert_eq!(ended.stdout, format!("{EASY_SOLUTION} solved recursions=6428\n"));
    assert!(ended.stderr.ends_with(" boards/s: 1 solved; 6428 recursions\n"), "{ended:?}");
    assert_eq!(ended.status, 0);
}

#[test]
fn verdicts_exit_0_and_damage_or_a_limit_exits_1() {
    let conflict = EASY.replacen('.', "5", 1);
    assert_eq!(run(&["solve"], &conflict).status, 0);
    assert_eq!(run(&["solve", "--max-recursions", "2"], HARD).status, 1);

    let ended = run(&["solve", "--format", "jsonl"], &lines(&[&EASY[..80], &conflict, EASY]));
    assert_eq!(ended.column("outcome"), ["malformed", "conflict", "unique"]);
    assert_eq!(ended.column("line"), ["1", "2", "3"]);
    assert_eq!(ended.records()[1]["conflicts"][0]["cells"], serde_json::json!([0, 2]));
    assert!(ended.stderr.starts_with("-:1: 80 cells, but a 9x9 board has 81\n"));
    assert_eq!(ended.status, 1);
}

#[test]
fn mixed_sizes_come_back_in_input_order() {
    let mut random = Random(1);
    let shapes: Vec<_> =
        (0..3000).map(|_| [(2, 2), (3, 2), (3, 3), (3, 4)][random.below(4)]).collect();
    let puzzle =
        |&(rows, cols): &(usize, usize)| random.puzzle((rows, cols), (rows * cols).pow(2) * 3 / 4);
    let boards: Vec<_> = shapes.iter().map(puzzle).collect();
    let boxes = ["--box=2x2", "--box=3x2", "--box=3x3", "--box=3x4"];
    let ended = run(&[&["solve", "--format=jsonl"][..], &boxes].concat(), &lines(&boards));
    assert_eq!(ended.column("puzzle"), boards);
    for (i, solution) in ended.column("solution").iter().enumerate() {
        assert!(solves(boards[i].as_bytes(), solution.as_bytes(), shapes[i]), "board {i}");
    }
}

#[test]
fn a_pipe_is_answered_while_it_stays_open() {
    let grid: Vec<_> = (0..9).map(|row| &EASY[row * 9..][..9]).collect();
    for (command, verdict) in [("solve", "unique"), ("validate", "valid")] {
        let mut running = Running::start(&[command]);
        for input in [lines(&[EASY]), lines(&grid), lines(&["12343412214343.."]), lines(&[HARD])] {
            running.feed(&input);
            assert_eq!(running.read(1).split(' ').nth(1), Some(verdict));
        }
        assert_eq!(running.end().stdout.lines().count(), 4);
    }
}

#[test]
fn ratings_and_pencilmarks_reach_the_daemon() {
    // Two candidates in every cell leave no clue, and only one solution.
    let marks =
        |digit: u8| (b'1'..=b'9').map(move |d| if d == digit || d == b'1' { d } else { b'.' });
    let marks = String::from_utf8(EASY_SOLUTION.bytes().flat_map(marks).collect()).unwrap();
    let ended = run(&["solve", "--rate", "--format=jsonl"], &lines(&[EASY, &marks, HARD]));
    assert_eq!(ended.column("solution")[..2], [EASY_SOLUTION; 2]);
    assert_eq!(ended.column("puzzle")[1], marks);
    assert_eq!(ended.column("difficulty"), ["simple", "simple", "expert"]);
    assert_eq!(ended.records()[0]["techniques"], serde_json::json!({ "naked_single": 51 }));
}

#[test]
fn validate_judges_the_answers_that_a_file_has() {
    let swapped = EASY_SOLUTION.replace('5', "x").replace('3', "5").replace('x', "3");
    let unfinished = EASY_SOLUTION.replacen('4', ".", 1);
    let answers = [EASY_SOLUTION, "", &swapped, &unfinished, &EASY_SOLUTION[..80]];
    let rows: Vec<_> = answers.iter().map(|answer| format!("{EASY},{answer}")).collect();
    let ended = run(&["validate", "--format=jsonl"], &format!("puzzle,answer\n{}", lines(&rows)));
    assert_eq!(ended.column("outcome"), ["valid", "wrong", "wrong", "wrong", "malformed"]);
    let details = [
        "the answer changes the clue at row 1, column 1, and 5 more",
        "the answer leaves 1 cell blank",
        "in the answer, 80 cells, but a 9x9 board has 81",
    ];
    assert_eq!(ended.column("detail")[2..], details);
    assert_eq!(ended.status, 1);
    assert_eq!(run(&["validate"], &lines(&shuffles(HARD, 100))).status, 0);
}

#[test]
fn skip_carries_on_in_the_same_output_file() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.csv");
    let args = ["solve", "--format=csv", "--output", out.to_str().unwrap()];
    let indices = || -> Vec<String> {
        let text = fs::read_to_string(&out).unwrap();
        text.lines().map(|line| line.split(',').next().unwrap().into()).collect()
    };
    run(&args, &lines(&[EASY; 5]));
    run(&args, &lines(&[EASY; 2]));
    assert_eq!(indices(), ["index", "0", "1"]);
    run(&[&args[..], &["--skip=2"]].concat(), &lines(&[EASY; 3]));
    assert_eq!(indices(), ["index", "0", "1", "2"]);
}

#[test]
fn a_job_that_cannot_run_leaves_files_as_they_were() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, EASY).unwrap();
    let path = file.path().to_str().unwrap();
    run(&["solve", path, "--output", path], "").assert_failed("is also an input");
    run(&["solve", "missing.txt", "--output", path], "").assert_failed("missing.txt: ");
    run(&["solve", "--output", path], "prose").assert_failed("standard input: no board found");
    run(&["solve", "--solution-limit=2000000", "-o", path], EASY).assert_failed("solution_limit");
    run(&["solve", "--max-recursions=0", "-o", path], EASY).assert_failed("--max-recursions");
    run(&["solve", "--skip=5", "-o", path], EASY).assert_failed("last board is number 1");
    assert_eq!(fs::read_to_string(&file).unwrap(), EASY);
}

#[test]
fn results_before_a_fault_in_the_input_are_written() {
    let ended = run(&["solve"], &lines(&[EASY, &"1".repeat(2 << 20)]));
    ended.assert_failed("standard input:2: this line is longer");
    assert!(ended.stdout.starts_with(EASY_SOLUTION));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = piped(&["solve"]).spawn().unwrap();
    let _watchdog = watchdog(&child);
    child.stdout = None;
    child.stdin.take().unwrap().write_all(lines(&[EASY; 10_000]).as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_is_an_error() {
    run(&["solve", "--output=/dev/full"], EASY).assert_failed("cannot write to /dev/full");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&["completions", shell], "").stdout.contains("solution-limit"), "{shell}");
    }
}
