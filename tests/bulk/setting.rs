//! What a setter or a publisher asks of `solve` and `generate`.

use std::fs;

use crate::{
    common::boards::{EASY, EASY_SOLUTION},
    lines, run,
};

/// Its last two rows can trade 1 for 3 in one way, and 2 for 4 in another.
const LOOSE: &str = "12343412........";

const QUESTIONS: [&str; 5] =
    ["--canonical", "--true-candidates", "--minimize", "--extra-solutions", "3"];

#[test]
fn grid_output_shows_where_a_draft_is_loose() {
    let ended = run(&["solve", "--true-candidates", "-f", "grid"], LOOSE);
    let drawing = "+-------+-------+\n\
                   |  1  2 |  3  4 |\n\
                   |  3  4 |  1  2 |\n\
                   +-------+-------+\n\
                   | 24 13 | 24 13 |\n\
                   | 24 13 | 24 13 |\n\
                   +-------+-------+\n\n";
    assert!(ended.stdout.ends_with(drawing), "{}", ended.stdout);
}

#[test]
fn answers_to_questions_come_last_and_leave_the_results_readable() {
    let input = lines(&[LOOSE, EASY]);
    let solve = |format| run(&[&["solve", "-f", format][..], &QUESTIONS].concat(), &input);
    let csv = solve("csv").stdout;
    assert!(
        csv.lines()
            .next()
            .unwrap()
            .ends_with(",detail,extra_solutions,canonical,true_candidates,redundant_clues,minimal")
    );

    let jsonl = solve("jsonl");
    let [loose, easy] = &jsonl.records()[..] else { panic!("{jsonl:?}") };
    assert_eq!(loose["extra_solutions"].as_array().unwrap().len(), 3);
    assert_eq!((&loose["canonical"], &loose["minimal"]), (&"........12343412".into(), &"".into()));
    let minimal = easy["minimal"].as_str().unwrap();
    assert!(run(&["solve", "--minimize"], minimal).stdout.contains(" redundant=none "));

    for results in [csv, jsonl.stdout.clone()] {
        assert_eq!(
            run(&["solve", "-f", "jsonl"], &results).column("puzzle"),
            jsonl.column("puzzle")
        );
    }
    let text = solve("text").stdout;
    assert!(
        text.contains(&format!(" minimal={minimal}"))
            && text.contains(" true_candidates=1,2,3,4,3,4,1,2,24,13,")
    );
}

#[test]
fn generate_meets_a_count_of_clues_and_a_score() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.jsonl").display().to_string();
    fs::write(&out, "old ".repeat(10_000)).unwrap();
    let flags = [
        "--clues", "28..30", "--score", "2..3.4", "-n", "5", "--seed", "1", "-f", "jsonl", "-o",
        &out,
    ];
    let made = run(&[&["generate"][..], &flags].concat(), "");
    assert_eq!((made.status, &*made.stdout), (0, ""));
    let made = crate::Ended { stdout: fs::read_to_string(&out).unwrap(), ..made };
    let solved = run(&["solve", "--score", "-f", "jsonl", &out], "");
    assert_eq!((solved.column("score"), solved.records().len()), (made.column("score"), 5));
    for record in solved.records() {
        assert!((28..=30).contains(&record["clue_count"].as_u64().unwrap()));
        assert!((2.0..=3.4).contains(&record["score"].as_f64().unwrap()));
    }
    let quarter_turn = ["generate", "--box", "2x2", "--symmetry", "rotate90", "--clues", "10"];
    run(&quarter_turn, "").assert_failed("no 4x4 puzzle with 10 clues turned up");
}

/// The digits of each figure in a part of a page, with its caption.
fn figures(part: &str) -> Vec<(String, usize)> {
    let figure = |figure: &str| {
        let caption = figure.split("figcaption>").nth(1).unwrap().trim_end_matches("</").trim();
        (caption.to_owned(), figure.matches("<text x=").count())
    };
    part.split("<figure").skip(1).map(figure).collect()
}

#[test]
fn a_book_has_its_puzzles_and_then_their_solutions() {
    let page =
        run(&["generate", "-n", "7", "--clues", "50", "--seed", "1", "-f", "html"], "").stdout;
    let (front, back) = page.split_once("<h2>Solutions</h2>").unwrap();
    assert_eq!(
        figures(front),
        (1..=7).map(|n| (format!("<b>{n}</b> simple"), 50)).collect::<Vec<_>>()
    );
    assert_eq!(figures(back), (1..=7).map(|n| (format!("<b>{n}</b>"), 81)).collect::<Vec<_>>());
    assert!(page.starts_with("<!DOCTYPE html>") && page.ends_with("</html>\n"));
    assert!(!page.contains("http") && !page.contains("<script"));
}

/// The figures on each sheet, whose numbers must count up from 1.
fn sheets(page: &str) -> Vec<usize> {
    let sheet = |(i, sheet): (usize, &str)| {
        assert!(sheet.contains(&format!("<footer>{}</footer>", i + 1)), "sheet {i}");
        sheet.matches("<figure").count()
    };
    page.split("<section>").skip(1).enumerate().map(sheet).collect()
}

#[test]
fn a_book_has_a_title_and_numbered_sheets() {
    let book = |flags: &[&str]| run(&[&["generate", "-n13", "--clues=50"], flags].concat(), "");
    assert_eq!(sheets(&book(&["-fhtml"]).stdout), [6, 6, 1, 12, 1]);
    let page = book(&["-fhtml", "--per-page=5", "--title=<Mum> & I"]).stdout;
    assert_eq!(sheets(&page), [5, 5, 3, 12, 1]);
    assert_eq!(page.matches("<h1>&lt;Mum&gt; &amp; I</h1>").count(), 5);
    assert!(page.contains("<title>&lt;Mum&gt; &amp; I</title>") && !page.contains("<Mum>"));

    book(&["--title=Mine"]).assert_failed("with --format html");
    book(&["-fhtml", "--per-page=0"]).assert_failed("1..=12");
    book(&["-fhtml", "--title", &"x".repeat(81)]).assert_failed("81 characters");
}

#[test]
fn a_puzzle_with_much_text_gets_more_of_a_sheet() {
    let apart =
        |cell| format!(r#"{{"kind": "sum", "cells": [{cell}, 80], "value": {}}}"#, cell + 1);
    let rules: Vec<_> = (0..30).map(apart).collect();
    let wordy = format!(r#"{{"cells": "{EASY}", "rules": [{}]}}"#, rules.join(","));
    let plain = format!(r#"{{"cells": "{EASY}"}}"#);
    let boards = [&*plain, &plain, &wordy, &plain].join("\n");
    let page = run(&["solve", "-fhtml", "--per-page=12"], &boards).stdout;
    assert_eq!(sheets(&page), [2, 1, 1, 3]);
}

#[test]
fn text_from_a_file_stays_text_in_a_page() {
    let table =
        format!("id,puzzle,<i>\n<script>&,{EASY},</figure>\n<u>,<u>{},\n", &EASY_SOLUTION[3..]);
    let ended = run(&["solve", "-f", "html", "--carry", "<i>"], &table);
    let figures = figures(&ended.stdout);
    assert_eq!(figures[0].0, "<b>1</b> &lt;script&gt;&amp; · simple · &lt;i&gt;: &lt;/figure&gt;");
    assert!(
        ended.status == 1 && figures.len() == 3 && !ended.stdout.contains("<u>"),
        "{figures:?}"
    );
    run(&["validate", "-f", "html"], EASY).assert_failed("is for generate and solve");
}

#[test]
fn a_page_draws_a_rule_or_else_puts_it_in_words() {
    let board = r#"{"cells": "................", "rules": [
        {"kind": "cage", "cells": [0, 1], "value": 3}, {"kind": "cage", "cells": [4, 15], "value": 7},
        {"kind": "sum", "cells": [1, 2, 3], "value": 9},
        {"kind": "thermometer", "cells": [8, 9]}, {"kind": "greater", "cells": [2, 12]}]}"#;
    let page = run(&["solve", "-f", "html"], board).stdout;
    let front = page.split("<h2>").next().unwrap();
    for class in ["cage", "thermometer", "bulb", "small total"] {
        assert_eq!(front.matches(&format!("class=\"{class}\"")).count(), 1, "{class}");
    }
    assert!(front.contains("<p>r2c1 r4c4: the digits must differ and add up to 7.</p>"), "{front}");
    assert!(front.contains("<p>r1c2 r1c3 r1c4: the digits must add up to 9.</p>"));
    assert!(front.contains("<p>r1c3 r4c1: the first digit must be the larger.</p>"));
}
