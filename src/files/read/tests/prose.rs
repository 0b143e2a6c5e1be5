//! Boards among words.

use super::{super::Prose, *};

fn extracting(prose: Prose, answers: bool) -> Options {
    Options { prose, answers, ..Options::default() }
}

fn found_in(text: &str) -> Vec<String> {
    read_with(text.as_bytes(), &extracting(Prose::Text, false))
        .map_or(Vec::new(), |it| it.iter().map(show).collect())
}

/// Each row as `format` writes it, from its number and its cells with `between` them.
fn rows(cells: &str, between: &str, format: impl Fn(usize, &str) -> String) -> String {
    let row = |(at, row): (usize, &str)| {
        format(at + 1, &row.chars().map(String::from).collect::<Vec<_>>().join(between))
    };
    grid(cells).lines().enumerate().map(row).collect()
}

#[test]
fn a_board_is_found_however_a_reply_writes_it() {
    for cells in [PUZZLE, SOLUTION, "1243342143122134", "1.....2..3.....4"] {
        let lists = rows(&cells.replace('.', "0"), ", ", |_, row| format!("[{row}], "));
        let side = cells.len().isqrt();
        let numbers: String = (1..=side).map(|column| format!(" {column} |")).collect();
        let rule = "---|".repeat(side);
        for written in [
            format!("It is {cells}."),
            format!("Is it {cells}? I think so"),
            format!("It is **{cells}**."),
            format!("<answer>{cells}</answer>"),
            format!("\\boxed{{{cells}}}"),
            format!("{{\"answer\": \"{cells}\"}}"),
            format!("After 3 tries, `{cells}` fits"),
            format!("So: {} as asked", grid(cells).replace('\n', " ")),
            format!("Here it is: [{}]. I checked all 9 rows.", lists.trim_end_matches([',', ' '])),
            format!("grid = [\n{}]", lists.replace("], ", "],\n")),
            format!("```\n{}```", grid(cells)),
            format!("<answer>{}</answer>", rows(cells, " ", |_, row| format!("{row}\n")).trim()),
            rows(cells, " ", |at, row| format!("Row {at}: {row}\n")),
            rows(cells, ", ", |at, row| format!("- **R{at}:** {row}\n")),
            rows(cells, " ", |at, row| {
                format!("{row}\n{}", if at % 3 == 0 { "------+------\n" } else { "" })
            }),
            rows(cells, " ", |at, row| format!("{at}. {row}\n")),
            rows(cells, " ", |at, row| format!("{at}) {row}\n")),
            rows(cells, " ", |_, row| format!("- {row}\n")),
            rows(cells, " ", |_, row| format!("* {row}\n")),
            rows(&cells.replace('.', "0"), ", ", |_, row| format!("- [{row}]\n")),
            rows(cells, " ", |_, row| row.replace('4', "**4**") + "\n"),
            rows(cells, " | ", |_, row| format!("| {} |\n", row.replace('3', "**3**"))),
            rows(cells, " & ", |_, row| format!("{row} \\\\\n\\hline\n")),
            rows(cells, " | ", |_, row| format!("| {row} |\n")),
            format!("|{numbers}\n|{rule}\n") + &rows(cells, " | ", |_, row| format!("| {row} |\n")),
            format!("|   |{numbers}\n|---|{rule}\n")
                + &rows(cells, " | ", |at, row| format!("| {at} | {row} |\n")),
        ] {
            let text = format!("Sure, here is the solution\n{written}\nDone in 2 steps.\n");
            assert_eq!(found_in(&text), [cells], "{text}");
        }
    }
}

#[test]
fn cells_that_look_like_markdown_stay_cells() {
    assert_eq!(found_in("Try:\n1. ..\n.. 2.\n.3 ..\n.. .4\n"), ["1.....2..3.....4"]);
    let boxes = |_, row: &str| format!("{} {} {}\n", &row[..3], &row[3..6], &row[6..]);
    let puzzle = PUZZLE.replacen("53", "13", 1);
    assert_eq!(found_in(&rows(&puzzle, "", boxes)), [&puzzle[..]]);
    for blank in ["-", "*"] {
        let spaced = rows(&PUZZLE.replace('.', blank), " ", |_, row| format!("{row}\n"));
        assert_eq!(found_in(&spaced), [PUZZLE]);
    }
    assert_eq!(found_in(&grid(&PUZZLE.replace('.', "*"))), [PUZZLE]);
}

#[test]
fn large_boards_are_found_in_letters_and_in_numbers() {
    let sample = &layouts::samples(16, 1, 1)[0];
    let (cells, number) = (sample.text(), |digit: &u8| digit.to_string());
    let numbers = sample
        .puzzle
        .chunks(16)
        .map(|row| row.iter().map(number).collect::<Vec<_>>().join(" ") + "\n");
    for written in
        [cells.clone(), rows(&cells, " ", |_, row| format!("{row}\n")), numbers.collect()]
    {
        assert_eq!(found_in(&format!("Try this:\n{written}\nThanks")), [&cells[..]], "{written}");
    }
}

#[test]
fn what_is_no_whole_board_is_text() {
    let eight_rows = &grid(SOLUTION)[10..];
    for text in [
        &SOLUTION[1..],
        eight_rows,
        &(grid(SOLUTION) + &eight_rows[..10]),
        "................",
        "characterization",
        "1234567890123456",
    ] {
        assert_eq!(found_in(&format!("I get\n{text}\nat last")), [""; 0], "{text}");
    }
    assert_eq!(
        found_in(&format!("{PUZZLE} gives\n{}\n{}", grid(SOLUTION), grid(OTHER))),
        [PUZZLE, SOLUTION, OTHER]
    );
}

#[test]
fn the_puzzle_is_the_last_open_board_and_the_answer_the_last_of_its_size() {
    let prompt = format!("An example: {OTHER}. Now solve {PUZZLE}, please.");
    let wrong = SOLUTION.replacen('4', "1", 1);
    let replies = [
        (format!("Not {wrong},\nbut {SOLUTION}. Unlike 1243342143122134, it took long."), SOLUTION),
        (format!("First {SOLUTION}, no: {wrong}"), &wrong),
        (format!("I cannot solve {PUZZLE}."), PUZZLE),
        ("No idea.".into(), ""),
    ];
    for (reply, answer) in replies {
        let table = format!("id,prompt,response\n7,\"{prompt}\",\"{reply}\"\n");
        let record = serde_json::json!({ "id": 7, "question": prompt, "completion": reply });
        for text in [
            table,
            record.to_string(),
            format!("Solve {PUZZLE}\n\n{reply}").replace("Unlike 1243342143122134", ""),
        ] {
            let found = read_with(text.as_bytes(), &extracting(Prose::Fields, true)).unwrap();
            let [entry] = &found[..] else { panic!("{text}: {found:?}") };
            assert_eq!(
                (&show(entry)[..], &entry.answer[..]),
                (PUZZLE, answer.as_bytes()),
                "{text}"
            );
            assert_eq!(entry.lacks_answer, answer.is_empty(), "{text}");
        }
    }
}

#[test]
fn a_puzzle_in_prose_asks_for_the_flag() {
    let prompt = format!("Please fill in this grid: {PUZZLE}");
    for text in [format!("{{\"question\": \"{prompt}\"}}\n"), format!("id,question\n1,{prompt}\n")]
    {
        assert!(boards(&text).concat().ends_with("pass --extract"), "{:?}", boards(&text));
    }
}
