//! Layouts from forums, source code and other programs.

use super::*;

fn marks(entry: &Entry, cell: usize) -> String {
    crate::board::digits(entry.marks[cell]).map(|digit| digit.to_string()).collect()
}

fn rows(cells: &str, blank: &str, between: &str) -> Vec<String> {
    let cell = |c: char| if c == '.' { blank.into() } else { c.to_string() };
    grid(cells).lines().map(|row| row.chars().map(cell).collect::<Vec<_>>().join(between)).collect()
}

#[test]
fn a_pencilmark_grid_gives_its_candidates_and_a_damaged_one_is_reported() {
    let lines: Vec<_> =
        rows(PUZZLE, "*1249", "  ").iter().map(|row| format!("| {row} |\n")).collect();
    let rule = ":-----+-----+-----:\n";
    let text = lines.chunks(3).fold(rule.to_owned(), |text, band| text + &band.concat() + rule);
    let found = entries(format!("{text}\n{text}"));
    assert_eq!(found.iter().map(show).collect::<Vec<_>>(), [PUZZLE; 2]);
    assert_eq!([marks(&found[1], 0), marks(&found[1], 2)], ["5", "1249"]);
    assert_starts(&boards(lines[..8].concat()), &["1: these pencilmarks are not 9 rows"]);
}

#[test]
fn hodoku_lines_keep_placed_digits_and_deleted_candidates() {
    let placed = PUZZLE.replace('9', "+9");
    let found = entries(format!(":0000:x:{placed}:::\n:0100:4:{placed}:113 413::\n"));
    assert_eq!(found.iter().map(show).collect::<Vec<_>>(), [PUZZLE; 2]);
    assert!(found[0].marks.is_empty());
    assert_eq!([marks(&found[1], 2), marks(&found[1], 3)], ["2", "26"]);
    assert_starts(&boards(format!(":0000:x:{placed}:11::")), &["1: the candidate \"11\""]);
}

#[test]
fn spaces_may_be_blanks() {
    let spaced = PUZZLE.replace('.', " ");
    let framed = |row: &String| format!("| {} | {} | {} |\n", &row[..5], &row[6..11], &row[12..]);
    for text in [
        grid(&spaced),
        grid(&spaced).lines().map(|row| format!("{}\n", row.trim_end())).collect(),
        rows(PUZZLE, " ", " ").iter().map(framed).collect(),
        format!("[{{\"grid\": \"{spaced}\"}}]"),
        format!("id,puzzle\n1,{spaced}"),
        spaced.clone(),
    ] {
        assert_eq!(boards(&text), [PUZZLE], "{text}");
    }
}

#[test]
fn source_code_notes_and_labels_around_rows_are_passed_over() {
    let wide = |c: char| {
        "．１２３４５６７８９".chars().nth(".123456789".find(c).unwrap_or(10)).unwrap_or(c)
    };
    let listed = rows(PUZZLE, "0", ", ");
    let label =
        |(i, row): (usize, &String)| format!("{0} ║ {row} ║ {0}\n", char::from(b'A' + i as u8));
    for text in [
        format!("int grid[9][9] = {{ {{ {} }} }};", listed.join(" },\n    { ")),
        format!("[\n  [{}],\n]", listed.join("],\n  [")),
        format!("start =\n  [ [{}]\n  ]", listed.join("],  -- a row\n    [")),
        format!("clues = [|\n{}|];", listed.join("|\n")),
        format!("[[{}.]]", rows(PUZZLE, "0", ". ").join(".]\n [")),
        format!("{} [done]", rows(PUZZLE, ".", " ").join("\n")),
        rows(PUZZLE, " ", " │ ").iter().enumerate().map(label).collect(),
        grid(PUZZLE).chars().map(wide).collect(),
    ] {
        assert_eq!(boards(&text), [PUZZLE], "{text}");
    }
}

#[test]
fn an_empty_last_column_is_the_boards_own_only_if_it_has_a_row_for_it() {
    let text: String =
        rows(PUZZLE, "0", ",").iter().map(|row| format!("{}\n", &row[..16])).collect();
    let expected: String = grid(PUZZLE).lines().map(|row| format!("{}.", &row[..8])).collect();
    assert_eq!(boards(text), [expected]);
    let eight = layouts::samples(8, 1, 1)[0].text();
    assert_eq!(boards(rows(&eight, "0", ",").join(",\n") + ","), [eight]);
}

#[test]
fn json_strings_may_have_a_size_line_and_prose_is_no_board() {
    let sized = rows(PUZZLE, "-", " ").join("\\n");
    let prose =
        "Fill every row and column with the digits from 1 to 9 so that none repeats. ".repeat(3);
    for text in [
        format!(r#"{{"problem": "9 9\n{sized}"}}"#),
        format!(r#"{{"first_puzzle": "{PUZZLE}", "same_puzzle": "{PUZZLE}", "rules": "{prose}"}}"#),
    ] {
        assert_eq!(boards(&text), [PUZZLE], "{text}");
    }
}

#[test]
fn no_board_of_a_json_object_vanishes() {
    let short = &PUZZLE[..80];
    for text in [
        format!(r#"{{"a": "{short}", "b": "{OTHER}"}}"#),
        format!(r#"{{"a": {{"puzzle": "{short}"}}, "b": {{"puzzle": "{OTHER}"}}}}"#),
    ] {
        assert_starts(&boards(text), &["1: 80 cells", OTHER]);
    }
    let text = format!(r#"{{"solutions": ["{SOLUTION}", "{SOLUTION}"]}}"#);
    assert_starts(&boards(text), &["1: these boards seem to be answers"]);
}

#[test]
fn zeros_beside_another_blank_are_values_unless_the_board_has_a_nine() {
    let lower = |c: char| c.to_digit(10).map_or("null".into(), |digit| (digit - 1).to_string());
    assert_eq!(
        boards(format!("[{}]", PUZZLE.chars().map(lower).collect::<Vec<_>>().join(","))),
        [PUZZLE]
    );
    let line = PUZZLE.chars().map(lower).collect::<String>().replace("null", ".");
    assert_eq!(boards(format!("{OTHER}\n{OTHER}\n{line}\n{OTHER}")), [OTHER, OTHER, PUZZLE, OTHER]);
    assert_eq!(boards(PUZZLE.replacen('.', "0", 3)), [PUZZLE]);
}

#[test]
fn xml_is_read_as_xml() {
    let text = format!(
        "<games>\n<!-- <game data='{SOLUTION}'/>\n{SOLUTION}\n{SOLUTION} -->\n<game id='a &amp; b'\n \
         data='{PUZZLE}'/>\n<game id='c'>\n<![CDATA[{OTHER}]]>\n</game>\n<pre>\n{}</pre></games>",
        grid(PUZZLE)
    );
    let found: Vec<_> =
        entries(text).iter().map(|e| format!("{} {} {}", e.line, e.id, show(e))).collect();
    assert_eq!(
        found,
        [format!("5 a & b {PUZZLE}"), format!("7 c {OTHER}"), format!("11  {PUZZLE}")]
    );
    assert_starts(&boards("<game data='53..7"), &["f:1: broken XML"]);
}

#[test]
fn what_is_not_read_is_named() {
    let each = |tag: &str, parts: Vec<String>| {
        format!("<{tag}>{}</{tag}>", parts.join(&format!("</{tag}><{tag}>")))
    };
    let chat = format!(
        r#"{{"input": [{{"role": "user", "content": "Solve it"}}], "ideal": "{SOLUTION}"}}"#
    );
    for (text, name) in [
        (each("td", PUZZLE.chars().map(String::from).collect()), "HTML table"),
        (each("row", rows(PUZZLE, "0", ",")), "element for each row"),
        ("<ksudoku>\n<game/>\n</ksudoku>".into(), "KSudoku"),
        ("3x3:5_3b7d6b1_9_5d9_8d6a8c6c3_4b8a3b1_7c2c6a6d2_8d4_1_9b5d8b7_9".into(), "Solo"),
        (format!("play?bd=S9B{}", "2m".repeat(81)), "S9B"),
        (chat, "chat"),
        ("PAR1\x15\x04".into(), "dask_parquet.py"),
        (PUZZLE.chars().chain(['\n']).flat_map(|c| [c, '\0']).collect(), "converting to UTF-8"),
    ] {
        let found = boards(&text);
        assert!(
            found.len() == 1 && found[0].starts_with("f:") && found[0].contains(name),
            "{found:?}"
        );
    }
}

#[test]
fn a_layout_that_is_named_is_the_only_one_and_settles_its_doubts() {
    let hollow = format!("{:.<81}", &PUZZLE[..72]);
    let trimmed: String =
        grid(&hollow.replace('.', " ")).lines().map(|l| format!("{}\n", l.trim_end())).collect();
    assert_eq!(boards_with(trimmed, &with_layout(Layout::Spaces)), [hollow]);
    let text = format!("a b\nx {PUZZLE}\n");
    assert_eq!(boards_with(&text, &with_layout(Layout::Table)), [PUZZLE]);
    assert_starts(
        &boards_with(&text, &with_layout(Layout::Json)),
        &["2: this board is in another"],
    );
}

#[test]
fn any_two_layouts_may_follow_each_other() {
    let (first, second) = (layouts::samples(9, 2, 1), layouts::samples(9, 2, 2));
    let expected: Vec<_> = first.iter().chain(&second).map(Sample::text).collect();
    // Only the start of a file can show that its lines alternate.
    let styles = || layouts::STYLES.iter().filter(|style| style.0 != "solution below");
    let mut failed = Vec::new();
    for (a, b) in styles().flat_map(|a| styles().map(move |b| (a, b))) {
        let text = format!("{}\n{}", layouts::write(a, &first), layouts::write(b, &second));
        failed.extend((boards(text) != expected).then_some((a.0, b.0)));
    }
    assert_eq!(failed, []);
}
