//! Files in each layout, beside the boards that they hold.

use std::{fs, path::Path};

use crate::{common::shared, run};

/// Checks each file that has an `.expected` beside it, and counts them.
fn check_folder(folder: &Path) -> usize {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_sample = |path: &Path| {
        path.extension().unwrap() != "expected" && path.with_extension("expected").exists()
    };
    let check = |path: &Path| {
        let ended = run(&["solve", "--format=jsonl", path.to_str().unwrap()], "");
        let expected = fs::read_to_string(path.with_extension("expected")).unwrap();
        assert_eq!(ended.column("puzzle"), expected.lines().collect::<Vec<_>>(), "{path:?}");
        assert_eq!(ended.status, 0, "{ended:?}");
    };
    paths.filter(|path| is_sample(path)).inspect(|path| check(path)).count()
}

#[test]
fn each_fixture_gives_its_boards_with_no_flags() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/layouts");
    assert_eq!(check_folder(&folder) * 2, fs::read_dir(folder).unwrap().count());
}

#[test]
fn the_example_puzzles_are_unique() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/puzzles.txt");
    let outcomes = run(&["solve", "--format=jsonl", path], "").column("outcome");
    assert!(outcomes.len() > 5 && outcomes.iter().all(|outcome| outcome == "unique"));
}

#[test]
#[ignore = "needs the shared data"]
fn each_real_sample_gives_its_boards_with_no_flags() {
    assert!(check_folder(&shared("formats")) >= 49);
}

#[test]
#[ignore = "needs the shared data"]
fn each_reported_file_gives_its_boards_or_if_it_is_rare_one_message() {
    let (mut read, mut named) = (0, 0);
    for folder in ["common", "rare"] {
        for entry in fs::read_dir(shared("reports").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            if matches!(path.extension().unwrap().to_str(), Some("expected" | "candidates")) {
                continue;
            }
            let ended = run(&["solve", "--format=jsonl", path.to_str().unwrap()], "");
            if folder == "rare" && ended.status == 2 {
                ended.assert_failed("this seems to be");
                assert_eq!((&ended.stdout[..], ended.stderr.lines().count()), ("", 1));
                named += 1;
                continue;
            }
            let beside = |kind| fs::read_to_string(path.with_extension(kind));
            let expected = beside("candidates").or_else(|_| beside("expected")).unwrap();
            assert_eq!(ended.column("puzzle"), expected.lines().collect::<Vec<_>>(), "{path:?}");
            let outcome = |board: &str| match board.len() {
                80 => "malformed",
                _ if board.bytes().all(|cell| cell == b'.') => "multiple",
                _ => "unique",
            };
            assert_eq!(
                ended.column("outcome"),
                expected.lines().map(outcome).collect::<Vec<_>>(),
                "{path:?}"
            );
            read += 1;
        }
    }
    assert!(read >= 20 && read + named >= 26, "{read} read, {named} named");
}

#[test]
#[ignore = "needs the shared data"]
fn real_pencilmark_boards_are_unique() {
    for (name, count) in [("sukaku", 2), ("tdoku", 3)] {
        let path = shared(&format!("formats/pencilmark_729_{name}.txt"));
        let ended = run(&["solve", "--format=jsonl", path.to_str().unwrap()], "");
        assert_eq!(ended.column("outcome"), vec!["unique"; count]);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn each_known_case_gets_its_outcome_in_its_table_and_on_a_line_alone() {
    let path = shared("cases.tsv");
    let text = fs::read_to_string(&path).unwrap();
    let cases: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let ended = run(&["solve", "--format=jsonl", path.to_str().unwrap()], "");
    assert_eq!(ended.column("id"), cases.iter().map(|case| case[0]).collect::<Vec<_>>());
    assert_eq!(ended.column("outcome"), cases.iter().map(|case| case[2]).collect::<Vec<_>>());
    for case in cases {
        assert_eq!(run(&["solve", "--format=jsonl"], case[1]).column("outcome"), [case[2]]);
    }
}
