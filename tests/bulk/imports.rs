//! Variant puzzles and answers as other programs and people save them.

use std::{fs, path::PathBuf};

use crate::{Ended, common::shared, run};

/// Each sample in a folder, with the lines that are expected of it.
fn samples(folder: &str) -> Vec<(PathBuf, Vec<String>)> {
    let paths =
        fs::read_dir(shared("imports").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let with_expected = |path: PathBuf| {
        let expected = fs::read_to_string(path.with_extension("expected")).unwrap();
        (path, expected.lines().map(String::from).collect())
    };
    paths.filter(|path| path.extension().unwrap() != "expected").map(with_expected).collect()
}

fn verdicts(ended: &Ended) -> Vec<String> {
    let verdict = |(outcome, solution): (String, String)| match &outcome[..] {
        "malformed" => "refused".to_owned(),
        _ => format!("{outcome} {solution}"),
    };
    ended.column("outcome").into_iter().zip(ended.column("solution")).map(verdict).collect()
}

#[test]
#[ignore = "needs the shared data"]
fn each_common_file_gives_its_puzzles_which_read_back() {
    let samples = [samples("common"), samples("rules")].concat();
    assert!(samples.len() >= 25);
    for (path, expected) in samples {
        let ended = run(&["solve", "--format=jsonl", path.to_str().unwrap()], "");
        assert_eq!(verdicts(&ended), expected, "{path:?}: {ended:?}");
        assert!(!ended.stderr.contains("warning"), "{ended:?}");
        assert_eq!(
            verdicts(&run(&["solve", "--format=jsonl"], &ended.stdout)),
            expected,
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs the shared data"]
fn each_rare_file_gives_its_puzzles_or_one_message_that_names_it() {
    let samples = samples("rare");
    assert!(samples.len() >= 9);
    for (path, expected) in samples {
        let flags = ["solve", "--format=jsonl", path.to_str().unwrap()];
        let ended = run(&flags, "");
        if ended.stderr.contains("--extract") {
            assert_eq!(ended.stderr.lines().count(), 1, "{ended:?}");
            assert_eq!(verdicts(&run(&[&flags[..], &["--extract"]].concat(), "")), expected);
        } else {
            assert_eq!(verdicts(&ended), ["refused"], "{path:?}");
            assert!(ended.column("detail")[0].starts_with("this seems to be"), "{ended:?}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn each_answer_gets_its_grade() {
    let samples = samples("answers");
    assert!(samples.len() >= 2);
    for (path, expected) in samples {
        let mut flags = vec!["validate", "--format=jsonl", path.to_str().unwrap()];
        flags.extend((path.extension().unwrap() == "csv").then_some("--extract"));
        assert_eq!(run(&flags, "").column("outcome"), expected, "{path:?}");
    }
}

#[test]
fn pencilmarks_of_any_size_read_back_with_their_clues() {
    for side in [4, 6, 9, 16] {
        let mut grid = serde_json::json!(vec![vec![serde_json::json!({}); side]; side]);
        grid[0][0] = serde_json::json!({ "value": 2, "given": true });
        grid[0][1] = serde_json::json!({ "givenPencilMarks": [2, side] });
        let file = serde_json::json!({ "grid": grid }).to_string();
        for format in ["--format=jsonl", "--format=csv"] {
            let again = run(&["solve", "--format=jsonl"], &run(&["solve", format], &file).stdout);
            let last = char::from_digit(side as u32, 17).unwrap().to_ascii_uppercase();
            assert!(
                again.column("solution")[0].starts_with(&format!("2{last}")),
                "{format} {again:?}"
            );
        }
    }
}
