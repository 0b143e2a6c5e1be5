//! `dedup` and `shuffle`.

use std::fs;

use tempfile::TempDir;

use crate::{
    common::{
        boards::{EASY, EASY_SOLUTION, HARD, SPARSE, shuffles},
        shared,
    },
    file, lines, run,
};

#[test]
fn dedup_keeps_the_first_of_each_class_and_says_what_matched() {
    let folder = TempDir::new().unwrap();
    let (easy, hard, sparse) = (shuffles(EASY, 3), shuffles(HARD, 3), shuffles(SPARSE, 2));
    let test = file(&folder, "test.txt", &lines(&sparse[..1]));
    let train = lines(&[&easy[0], &hard[0], &easy[1], &sparse[1], &hard[1], &easy[2]]);

    let ended = run(&["dedup", "--against", &test], &train);
    assert_eq!((ended.status, &ended.stdout), (0, &lines(&[&easy[0], &hard[0]])));
    assert!(
        ended.stderr.starts_with(&format!(
            "-:3: the same puzzle as -:1\n-:4: the same puzzle as {test}:1\n"
        ))
    );
    assert!(ended.stderr.contains("2 kept, 3 duplicate, 1 excluded"), "{ended:?}");

    let matches = file(&folder, "matches.jsonl", "old");
    let ended = run(&["dedup", "-f", "jsonl", "--against", &test, "--matches", &matches], &train);
    assert_eq!(ended.column("index"), ["0", "1"]);
    let matched = crate::Ended { stdout: fs::read_to_string(&matches).unwrap(), ..ended };
    assert_eq!(matched.column("line"), ["3", "4", "5", "6"]);
    assert_eq!(matched.column("first_line"), ["1", "1", "2", "1"]);
    assert_eq!(matched.column("outcome")[..2], ["duplicate", "excluded"]);
}

#[test]
fn dedup_keeps_what_it_cannot_compare_and_says_so() {
    let (large, small) = (".".repeat(256), ".".repeat(36));
    let ended = run(
        &["dedup", "-f", "jsonl"],
        &lines(&[&large, &large, &small, &".".repeat(16), &EASY[1..], &small]),
    );
    assert_eq!(ended.column("outcome"), ["unchecked", "unchecked", "kept", "kept", "malformed"]);
    assert!(
        ended.status == 1 && ended.stderr.contains("-:1: no canonical form: only 4x4, 6x6 and 9x9")
    );
}

#[test]
fn dedup_writes_over_no_input_and_leaves_no_old_output() {
    let folder = TempDir::new().unwrap();
    let (test, out) = (file(&folder, "test.txt", EASY), file(&folder, "out.txt", "old\n"));
    run(&["dedup", "--against", &test, "-o", &test], HARD).assert_failed("is also an input");
    run(&["dedup", &test, "--matches", &test], "").assert_failed("is also an input");
    run(&["dedup", "-o", &out, "--matches", &out], HARD).assert_failed("are both");
    assert_eq!(run(&["dedup", &test, "--against", &test, "-o", &out], "").status, 0);
    assert_eq!([test, out].map(|path| fs::read_to_string(path).unwrap()), [EASY, ""]);
}

#[test]
fn copies_keep_their_answers_and_their_class_in_every_format() {
    let input = format!("puzzle,solution\n{EASY},{EASY_SOLUTION}\n");
    for format in ["text", "grid", "jsonl", "csv"] {
        let shuffle =
            |seed| run(&["shuffle", "--copies", "20", "--seed", seed, "-f", format], &input).stdout;
        let copies = shuffle("1");
        assert!(copies == shuffle("1") && copies != shuffle("2"));
        let judged = run(&["validate", "-f", "jsonl"], &copies);
        assert_eq!((judged.status, judged.column("complete")), (0, vec!["true".to_owned(); 20]));
        let mut puzzles = judged.column("puzzle");
        puzzles.dedup();
        assert_eq!(puzzles.len(), 20);
        let kept = run(&["dedup", "-f", format], &copies).stdout;
        assert_eq!(
            run(&["validate", "-f", "jsonl"], &kept).column("answer"),
            judged.column("answer")[..1]
        );
    }
}

#[test]
fn shuffle_takes_any_classic_shape_and_refuses_rules() {
    let made = run(&["generate", "--box", "4x3", "--solutions", "--seed", "1"], "").stdout;
    let copies = run(&["shuffle", "--box", "4x3", "--copies", "5"], &made);
    assert!(copies.stderr.starts_with("seed "));
    assert_eq!(
        run(&["validate", "--box", "4x3", "-f", "jsonl"], &copies.stdout).column("outcome"),
        ["valid"; 5]
    );

    let ruled = run(&["shuffle", "--rule", "diagonal", "-n", "3", "-f", "jsonl"], EASY);
    assert_eq!(
        (ruled.status, ruled.column("outcome"), ruled.column("puzzle")),
        (1, vec!["unshuffled".into()], vec![EASY.replace('0', ".")])
    );
}

#[test]
fn a_job_cut_anywhere_resumes_to_the_same_output() {
    let folder = TempDir::new().unwrap();
    let (easy, hard) = (shuffles(EASY, 2), shuffles(HARD, 2));
    let input = lines(&[&easy[0], &easy[1], &hard[0], SPARSE, &hard[1], EASY_SOLUTION]);
    for command in [&["dedup"][..], &["shuffle", "--copies", "2", "--seed", "1"]] {
        for format in ["jsonl", "csv"] {
            let whole = run(&[command, &["-f", format]].concat(), &input).stdout;
            for cut in (0..=whole.len()).rev().step_by(whole.len() / 7) {
                let out = file(&folder, "out", &whole[..cut]);
                let ended =
                    run(&[command, &["-f", format, "-o", &out, "--resume"]].concat(), &input);
                assert_eq!(
                    (ended.status, &fs::read_to_string(&out).unwrap()),
                    (0, &whole),
                    "{ended:?}"
                );
            }
            let out = file(&folder, "out", &whole);
            let resume = [command, &["-f", format, "-o", &out, "--resume"]].concat();
            run(&resume, &lines(&[HARD; 6])).assert_failed("not one of this job's");
            run(&resume, EASY).assert_failed("the input has fewer");
        }
    }
}

#[test]
#[ignore = "needs the shared corpora"]
fn dedup_keeps_every_17_clue_board_and_drops_their_shuffles() {
    let corpus = shared("corpora/9x9_17_clue.txt").display().to_string();
    let copies = run(&["shuffle", &corpus, "--seed", "1"], "").stdout;
    let folder = TempDir::new().unwrap();
    let ended = run(&["dedup", &corpus, &file(&folder, "copies.txt", &copies)], "");
    assert!(ended.stderr.contains("49158 kept, 49158 duplicate"), "{}", ended.stderr);
}
