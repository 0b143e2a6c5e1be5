//! `validate` on files of answers, and columns that are carried to the results.

use serde_json::json;

use crate::{
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION, HARD},
    },
    run,
};

/// The same records as CSV, JSON and JSON Lines. `NaN` and `null` are written bare.
fn saved(keys: &[&str], rows: &[Vec<&str>]) -> [String; 3] {
    let member = |(key, value): (&&str, &&str)| match *value {
        "NaN" | "null" => format!("{key:?}:{value}"),
        _ => format!("{key:?}:{value:?}"),
    };
    let members = |row| keys.iter().zip(row).map(member).collect::<Vec<_>>().join(",");
    let objects: Vec<_> = rows.iter().map(|row| format!("{{{}}}\n", members(row))).collect();
    let csv = rows.iter().fold(keys.join(","), |csv, row| csv + "\n" + &row.join(","));
    [csv, format!("[\n{}]", objects.join(",")), objects.concat()]
}

#[test]
fn predictions_beside_solutions_are_graded_only_when_one_is_named() {
    let wrong = EASY_SOLUTION.replace('4', "2");
    let row = |i: usize| vec![EASY, EASY_SOLUTION, if i < 713 { EASY_SOLUTION } else { &wrong }];
    let rows: Vec<_> = (0..1000).map(row).collect();
    for keys in [["question", "answer", "prediction"], ["puzzle", "solution", "output"]] {
        for text in saved(&keys, &rows) {
            let both = format!("either {:?} or {:?}: pass --answer-column", keys[1], keys[2]);
            run(&["validate"], &text).assert_failed(&both);
            let ended = run(&["validate", "--answer-column", keys[2]], &text);
            assert!(
                ended.status == 1 && ended.stderr.contains("713 valid, 287 wrong"),
                "{ended:?}"
            );
        }
    }
}

#[test]
fn a_missing_answer_is_wrong() {
    let rows = ["", "NaN", "null", EASY_SOLUTION].map(|answer| vec![EASY, answer]);
    for text in saved(&["puzzle", "answer"], &rows) {
        let ended = run(&["validate", "--format=jsonl"], &text);
        assert_eq!(ended.column("outcome"), ["wrong", "wrong", "wrong", "valid"], "{text}");
        assert_eq!(ended.column("detail"), ["no answer", "no answer", "no answer", ""]);
        assert_eq!(ended.column("valid"), ["false", "false", "false", "true"]);
        assert_eq!(ended.status, 1);
    }
}

#[test]
fn mistakes_are_listed_and_the_summary_has_the_share_that_is_right() {
    // The 2 in the third cell repeats nothing, and the solution has a 4 there.
    let (begun, empty) = (EASY.replacen('.', "2", 1), ".".repeat(81));
    let swapped = EASY_SOLUTION.replacen("46", "64", 1);
    let rows = [
        [EASY, EASY_SOLUTION],
        [EASY, &begun],
        [EASY, &swapped],
        [EASY, ""],
        [&empty, EASY_SOLUTION],
    ];
    let [text, ..] = saved(&["puzzle", "answer"], &rows.map(Vec::from));
    let run = |format| run(&["validate", "--mistakes", "--format", format], &text);
    let ended = run("jsonl");
    assert_eq!(ended.column("mistakes"), ["[]", "[2]", "[2,3]", "[]", "[]"]);
    assert_eq!(
        ended.column("puzzle_outcome"),
        ["unique", "unique", "unique", "unique", "multiple"]
    );
    let shares = "; 2 of 5 boards right (40.0%); 100 of 204 cells right (49.0%)\n";
    assert!(ended.stderr.ends_with(shares), "{ended:?}");
    let csv = run("csv").stdout;
    assert!(
        csv.contains(",detail,puzzle_outcome,mistakes\n") && csv.contains(",unique,2 3\n"),
        "{csv}"
    );
    let text = run("text").stdout;
    assert!(
        text.contains(" wrong answer mistakes=r1c3,r1c4 ") && text.contains(" puzzle=multiple"),
        "{text}"
    );
}

#[test]
fn several_daemons_share_a_file_of_mixed_rows_and_its_order_is_kept() {
    let daemons = [Daemon::start(&[]), Daemon::start(&[])];
    let marks = "123456789".repeat(81);
    let kinds = [
        ([EASY, EASY_SOLUTION], "valid"),
        ([HARD, EASY_SOLUTION], "wrong"),
        (["12..34..2...4...", "1234341221434321"], "valid"),
        ([EASY, ""], "wrong"),
        ([&marks, EASY_SOLUTION], "valid"),
        ([&EASY[1..], EASY_SOLUTION], "malformed"),
    ];
    let rows = || kinds.iter().cycle().take(12_000);
    let [text, ..] = saved(&["puzzle", "answer"], &Vec::from_iter(rows().map(|row| row.0.into())));
    let [a, b] = daemons.each_ref().map(Daemon::url);
    let ended = run(&["validate", "--format=jsonl", "--server", &a, "--server", &b], &text);
    assert!(ended.column("outcome").iter().eq(rows().map(|row| row.1)), "{}", ended.stderr);
    let judged = |daemon: &Daemon| daemon.metric("sudokud_validations_total", &[]);
    assert_eq!(daemons.iter().map(judged).sum::<f64>(), 10_000.0);
}

#[test]
fn carried_columns_come_last_and_stay_text() {
    let text = format!("source,puzzle,=rating\n\"=1+1,\x1b[2J\",{EASY},7.20\n");
    for command in ["solve", "validate", "explain"] {
        let run = |format| run(&[command, "--carry=source,=rating", "--format", format], &text);
        let csv = run("csv").stdout;
        assert!(csv.lines().next().unwrap().ends_with(",source,'=rating"), "{csv}");
        assert!(csv.ends_with(",\"'=1+1,\\u{1b}[2J\",7.20\n"), "{csv}");
        let record = run("jsonl").records().remove(0);
        assert_eq!(
            (&record["source"], &record["=rating"]),
            (&json!("=1+1,\x1b[2J"), &json!("7.20"))
        );
        assert!(run("text").stdout.contains(" source==1+1,\\u{1b}[2J =rating=7.20\n"));
    }
    run(&["solve", "--carry=puzzle", "--format=csv"], &text).assert_failed("of that name already");
    run(&["solve", "--carry=rank"], &text).assert_failed("no column named \"rank\"");
}
