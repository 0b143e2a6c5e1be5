//! Variants as other programs write them. Each gives its rules, or is named.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::files::variant::Rule;

/// The only board of a text: its cells or its fault, its regions, and its rules as JSON.
fn only(text: impl AsRef<str>) -> (String, Vec<u8>, Value) {
    let found = entries(text.as_ref());
    let [entry] = &found[..] else { panic!("{}: {found:?}", text.as_ref()) };
    let rules = entry.rules.as_deref();
    let regions = rules.map_or(Vec::new(), |rules| rules.irregular_regions().into());
    (show(entry), regions, json!(rules.map_or(Vec::new(), Rule::list)))
}

fn fault(text: impl AsRef<str>) -> String {
    let found = entries(text.as_ref());
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].fault.clone().unwrap_or_else(|| panic!("{} is read", text.as_ref()))
}

/// The text on a line, in a table's column, under a key, and in a list.
fn everywhere(text: &str) -> [String; 4] {
    let table = format!("id,data\n1,\"{text}\"\n");
    [
        format!("{text}\n"),
        table,
        json!({ "id": 1, "data": text }).to_string(),
        json!([text]).to_string(),
    ]
}

fn cage(cells: &[u32], sum: u32) -> Value {
    json!({ "kind": "cage", "cells": cells, "value": sum })
}

/// A 4x4 killer whose cages are its columns' halves, but for one cage of four.
fn small_cages() -> Value {
    json!([
        cage(&[0, 4], 4),
        cage(&[1, 5], 6),
        cage(&[2, 3, 6, 7], 10),
        cage(&[8, 12], 6),
        cage(&[9, 13], 4),
        cage(&[10, 14], 4),
        cage(&[11, 15], 6)
    ])
}

const BLANK: &str = "................";
const TWO_GRIDS: &str =
    "4 4\n4 6 10 -\n- - - -\n6 4 4 6\n- - - -\n1 2 3 3\n1 2 3 3\n4 5 6 7\n4 5 6 7";

#[test]
fn a_killer_is_the_same_in_each_notation_and_each_place() {
    let codes = "1024:1537:2562:2562:1024:1537:2562:2562:1539:1028:1029:1542:1539:1028:1029:1542:";
    let sumocue = format!("2x2::k:{codes}");
    for text in [TWO_GRIDS, &sumocue].into_iter().flat_map(everywhere) {
        assert_eq!(only(&text), (BLANK.into(), Vec::new(), small_cages()), "{text}");
    }
    assert_eq!(only(format!("2x2:d:k:{codes}")).2[1], json!({ "kind": "antidiagonal" }));
    assert!(fault(format!("2x2::k:{}", &codes[5..])).contains("15 cells"));
    assert!(fault(format!("2x2::k:1280{}", &codes[4..])).contains("one sum to the cage at R1C1"));
    assert!(fault(TWO_GRIDS.replace("10 -", "10 3")).contains("one sum each: see the one at R1C3"));
}

#[test]
fn killers_under_their_names_are_all_read() {
    let other = TWO_GRIDS.replacen("4 6", "6 4", 1);
    let text = json!({ "data": { "a": { "problem": TWO_GRIDS }, "b": { "problem": other } } });
    assert_eq!(
        entries(text.to_string()).iter().map(|it| &it.id[..]).collect::<Vec<_>>(),
        ["a", "b"]
    );
}

#[test]
fn arrows_lead_to_the_sum_of_their_cage() {
    let rest = "j<<<<<<<<".repeat(7);
    let (cells, _, rules) = only(format!(">Av.6<<<,7'3^F<<9`{rest}"));
    assert_eq!(cells, ".".repeat(81));
    assert_eq!((&rules[0], &rules[1]), (&cage(&[0, 1], 10), &cage(&[2, 10, 11], 3)), "{rules}");
    assert_eq!(rules[2], cage(&[3, 12, 13, 14, 15], 15));
    assert!(fault(format!("<<<<<<<<<{rest}j<<<<<<<<")).contains("R1C1 leaves the board"));
    assert!(fault(format!("><<<<<<<<{rest}j<<<<<<<<")).contains("round in a circle"));
}

#[test]
fn even_and_odd_letters_become_rules_but_a_mistyped_zero_does_not() {
    for text in everywhere("4 4\nE 1 O -\n- - - -\n- - E -\n- - - 3") {
        let rules = json!([{ "kind": "even", "cells": [0, 10] }, { "kind": "odd", "cells": [2] }]);
        assert_eq!(only(&text), (".1.............3".into(), Vec::new(), rules), "{text}");
    }
    assert!(fault("4 4\nO 1 O O\nO O O O\nO O 2 O\nO O O 3").contains("'O'"));
}

#[test]
fn regions_beside_a_board_are_read_wherever_they_stand() {
    let regions: Vec<u8> = (0..81).map(|cell| cell / 9).collect();
    for first in [b'A', b'1', b'0'] {
        let map: String = regions.iter().map(|region| char::from(first + region)).collect();
        for text in [
            format!("{PUZZLE} {map}"),
            format!("{map},{PUZZLE}"),
            format!("id,puzzle,layout\n1,{PUZZLE},{map}"),
            json!({ "puzzle": PUZZLE, "layout": map }).to_string(),
            format!("<game data=\"{PUZZLE}\" shape=\"{map}\"/>"),
        ] {
            assert_eq!(only(&text), (PUZZLE.into(), regions.clone(), json!([])), "{text}");
        }
        // Lines before it have set a habit.
        for options in [Options::default(), judging()] {
            let text = format!("{OTHER} {SOLUTION}\n{OTHER} {SOLUTION}\n{PUZZLE} {map}\n");
            assert!(read_with(text.as_bytes(), &options).unwrap()[2].rules.is_some());
        }
    }
    let rows = |word: &dyn Fn(usize) -> String| {
        (0..7).map(|row| vec![word(row); 7].join(" ") + "\n").collect::<String>()
    };
    let seven = format!("7 7\n{}{}", rows(&|_| "-".into()), rows(&|row| row.to_string()));
    for text in everywhere(&seven) {
        assert_eq!(only(&text).1, (0..49).map(|cell| cell / 7).collect::<Vec<u8>>(), "{text}");
    }
}

#[test]
fn cages_count_from_whichever_end_the_file_shows() {
    let killer = |cells: Value| {
        json!({ "puzzle": BLANK, "cages": [{ "cells": cells, "sum": 5.0 }] }).to_string()
    };
    for cells in [json!([[0, 0], [0, 1]]), json!(["R1C1", "r1c2"])] {
        assert_eq!(only(killer(cells)).2, json!([cage(&[0, 1], 5)]));
    }
    assert_eq!(only(killer(json!([[4, 3], [4, 4]]))).2, json!([cage(&[14, 15], 5)]));
    assert!(fault(killer(json!([[1, 1], [1, 2]]))).contains("from 0 or from 1?"));
}

#[test]
fn rules_may_be_written_as_people_and_spreadsheets_do() {
    let rules = json!([{ "Kind": "Cage", "cells": ["R1C1", "r2c1"], "value": 4.0 }, { "kind": "CAGE", "cells": "r1c2 r2c2", "value": "6" }]);
    let text = json!({ "cells": BLANK, "box_rows": 2.0, "box_cols": "2", "rules": rules });
    assert_eq!(only(text.to_string()).2, json!([cage(&[0, 4], 4), cage(&[1, 5], 6)]));
    assert!(fault(text.to_string().replace("4.0", "4.5")).contains("rules[0]: the value \"4.5\""));
}

#[test]
fn the_apis_own_json_is_read_or_else_refused() {
    let tall = json!({ "cells": ".".repeat(36), "boxRows": 3, "boxCols": 2 });
    assert_eq!(entries(tall.to_string())[0].shape.box_rows(), 3);
    let marked = json!({ "cells": BLANK, "candidates": vec![3; 16] });
    assert!(fault(marked.to_string()).starts_with("candidates: sets of digits"));
    let other = json!({ "cells": BLANK, "candidates": ["first", "second"] });
    assert_eq!(entries(other.to_string())[0].fault, None);
}

fn fpuzzles() -> Value {
    let mut file = json!({ "size": 4, "grid": vec![vec![json!({}); 4]; 4], "antiking": true });
    file["grid"][0][0] = json!({ "value": 1, "given": true });
    file["grid"][0][1] = json!({ "givenPencilMarks": [2, 4] });
    file
}

#[test]
fn links_are_read_after_any_prefix_and_short_ones_are_named() {
    let packed = lz_str::compress_to_base64(&fpuzzles().to_string());
    for prefix in [
        "",
        "fpuzzles",
        "sudokupad.app/fpuz",
        "https://example.com/?puzzleid=fpuzzles",
        "https://example.com/a/?fpuzzles=",
    ] {
        for text in everywhere(&format!("{prefix}{packed}")) {
            assert_eq!(entries(&text)[0].marks[..3], [0b1111, 0b1010, 0b1111], "{text}");
        }
    }
    for short in
        ["https://f-puzzles.com/?id=abc", "https://sudokupad.app/abc", "https://example.com/abc"]
    {
        let link = format!("https://f-puzzles.com/?load={packed}");
        let found = boards(format!("{short}\n{link}\n{short}\n"));
        assert_starts(
            &found,
            &["1: this seems to be a short link", "1...", "3: this seems to be a short"],
        );
    }
    for text in everywhere("https://sudokupad.app/abc") {
        assert!(fault(text).contains("short link"));
    }
    assert_eq!(
        boards(format!("id,source,puzzle\n1,https://sudokupad.app/abc,{PUZZLE}\n")),
        [PUZZLE]
    );
    assert_eq!(boards(format!("https://example.com/boards\n{PUZZLE}\n")), [PUZZLE]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let in_samurai = |cell: &usize| [0, 12, 220, 252, 440].contains(cell);
    let samurai: String = (0..441).map(|cell| if in_samurai(&cell) { '1' } else { '.' }).collect();
    let row = |row: usize| {
        (0..36).map(|column| ((row + column) % 36 + 1).to_string()).collect::<Vec<_>>().join(" ")
    };
    let giant: String = (0..36).map(|at| row(at) + "\n").collect();
    for (text, name) in [
        (grid(&samurai), "Samurai"),
        (giant, "36x36"),
        (json!({ "puzzle": PUZZLE, "zones": [{ "cells": [[1, 2]] }] }).to_string(), "ipuz"),
        (json!({ "puzzle": PUZZLE, "visual_elements": "[{}]" }).to_string(), "Sudoku-Bench"),
        (json!({ "cells": [[{ "value": 1 }]], "regions": [[[0, 0]]] }).to_string(), "SudokuPad"),
        ("https://sudokupad.app/sclN4IgA".into(), "SudokuPad"),
        ("https://sudokumaker.app/?puzzle=N4IgA".into(), "SudokuMaker"),
        (".Cage~3~R1C1~R1C2".into(), "Interactive Sudoku Solver"),
    ] {
        let fault = fault(&text);
        assert!(fault.starts_with("this seems to be") && fault.contains(name), "{fault}");
    }
}

#[test]
fn what_may_be_a_rule_gets_a_warning() {
    let link = lz_str::compress_to_base64(&fpuzzles().to_string());
    let mut worded = fpuzzles();
    worded["ruleset"] = json!("Kings differ.");
    for (text, key) in [
        (worded.to_string(), "ruleset"),
        (json!({ "puzzle": PUZZLE, "snake": [{ "path": ["r1c1", "r1c2"] }] }).to_string(), "snake"),
        (json!({ "puzzle": "1...............", "url": link }).to_string(), "url"),
        (format!("puzzle,url\n1...............,{link}\n"), "url"),
    ] {
        let warning = entries(&text)[0].warning.clone();
        assert!(warning.as_ref().is_some_and(|it| it.ends_with(key)), "{text}: {warning:?}");
    }
}

#[test]
fn question_marks_dashes_and_flags_are_what_they_look_like() {
    assert_eq!(boards(grid(PUZZLE).replace('.', "?")), [PUZZLE]);
    assert_eq!(boards(format!("+–––+–––+\n{}", grid(PUZZLE).replace('.', "–"))), [PUZZLE]);
    let word = |c| if c == '.' { "-124 ".into() } else { format!("{c} ") };
    let flagged: String = grid(PUZZLE).chars().map(word).collect();
    assert_eq!(entries(flagged)[0].marks[2], 0b1011);
}

/// The members of some objects, whose order a test may change.
fn objects() -> Vec<Vec<(&'static str, Value)>> {
    let solution: Vec<u8> = "1243342143122134".bytes().map(|symbol| symbol - b'0').collect();
    let file = |solution: Value| {
        vec![
            ("grid", fpuzzles()["grid"].clone()),
            ("size", json!(4)),
            ("solution", solution),
            ("lockout", json!([])),
            ("metadata", json!({ "rules": "None.", "source": "x" })),
            ("negative", json!(["foglight", "xv"])),
            ("line", json!([{ "lines": [["R1C1"]], "fromConstraint": "x" }])),
        ]
    };
    vec![
        file(json!(solution)),
        file(json!("1243342143122134")),
        [file(json!("1,2,4,3,3,4,2,1,4,3,1,2,2,1,3,4")), vec![("unknown", json!([1]))]].concat(),
        vec![
            ("puzzle", json!(PUZZLE)),
            ("trace", json!([OTHER, OTHER])),
            ("name", json!("n")),
            ("uuid", json!("u")),
            ("solution", json!(SOLUTION)),
        ],
        vec![("board", json!(PUZZLE)), ("puzzles", json!([OTHER, OTHER])), ("title", json!("t"))],
        vec![
            ("puzzle", json!(PUZZLE)),
            ("cages", json!([{ "cells": [[0, 0]], "sum": 5 }])),
            ("rules", json!([{ "kind": "diagonal" }])),
        ],
    ]
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_order_of_keys_never_matters(
        (members, shuffled) in prop::sample::select(objects()).prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle())),
        between in prop::sample::select(&[",", ",\n"][..]),
    ) {
        let read = |members: &[(&str, Value)]| {
            let members: Vec<_> = members.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect();
            let found = entries(format!("{{{}}}", members.join(between)));
            found.into_iter().map(|entry| Entry { line: 0, ..entry }).collect::<Vec<_>>()
        };
        prop_assert_eq!(read(&shuffled), read(&members));
    }
}

#[test]
fn an_fpuzzles_solution_is_the_answer_in_each_form() {
    for members in &objects()[..2] {
        let file: Value = members.iter().cloned().collect();
        let link = lz_str::compress_to_base64(&file.to_string());
        for text in [file.to_string(), link] {
            assert_eq!(entries(&text)[0].answer, b"1243342143122134", "{text}");
        }
    }
}
