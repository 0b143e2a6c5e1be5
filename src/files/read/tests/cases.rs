//! Particular files, and what they must give.

use super::{layouts::samples, *};
use crate::files::Alphabet;

#[test]
fn a_damaged_line_is_named_wherever_it_stands() {
    let short = &PUZZLE[..80];
    let fault = "80 cells, but a 9x9 board has 81";
    assert_eq!(boards(short), [format!("1: {fault}")]);
    assert_eq!(boards(format!("{short}\n{short}")), [1, 2].map(|line| format!("{line}: {fault}")));
    for (damage, why) in [
        (&PUZZLE.replacen('.', "A", 1)[..], "'A' at row 1, column 3 is not a symbol of a 9x9"),
        (&PUZZLE.replacen('5', "５", 1), "'５' at row 1, column 1"),
        (&PUZZLE.replacen('.', "\x1b", 1), "'\\u{1b}' at row 1, column 3"),
        (&PUZZLE.replacen('.', "?", 1), "'?' at row 1, column 3"),
        (&PUZZLE.replace('.', "@"), "'@' at row 1, column 3"),
        (&"z".repeat(81), "'z' at row 1, column 1"),
        (&grid(&".".repeat(49)), "49 cells"),
        ("5...............", "'5' at row 1, column 1 is not a symbol of a 4x4"),
        (&".".repeat(49), "49 cells make a 7x7 board"),
        (&PUZZLE[..20], "20 cells"),
        (&PUZZLE[..9], "9 cells"),
        (&format!("{} {}", &PUZZLE[..64], &PUZZLE[64..]), "the board is broken in two"),
        (&format!("{short},{SOLUTION}"), fault),
    ] {
        assert_starts(&boards(damage), &[&format!("1: {why}")]);
        assert_starts(&boards(format!("{damage}\n{OTHER}")), &[&format!("1: {why}"), OTHER]);
        let between = boards(format!("{OTHER}\n{damage}\n{OTHER}"));
        assert_starts(&between, &[OTHER, &format!("2: {why}"), OTHER]);
    }
}

#[test]
fn a_grid_with_an_unknown_blank_is_damaged_and_does_not_pass_for_text() {
    for (blank, between) in [("@", "\n"), ("O", "Grid 02\n"), (" @ ", "\n"), ("∅", "\n")] {
        let text = [grid(OTHER), grid(PUZZLE).replace('.', blank), grid(OTHER)].join(between);
        let why = format!("11: '{}' at row 1, column 3", blank.trim());
        assert_starts(&boards(text), &[OTHER, &why, OTHER]);
    }
    assert_eq!(boards(format!("==== 1 ====\n{}", grid(OTHER))), [OTHER]);
}

#[test]
fn text_among_boards_is_damage_unless_it_is_a_caption() {
    for text in ["not a board", "12345", "123"] {
        assert_starts(&boards(format!("{PUZZLE}\n{text}\n{OTHER}")), &[PUZZLE, "2: ", OTHER]);
    }
    for text in ["Difficulty: Easy", "Grid 02", "\nHard ones", "----------------", "# note"] {
        assert_eq!(boards(format!("{PUZZLE}\n{text}\n{OTHER}")), [PUZZLE, OTHER], "{text}");
    }
    for top in ["2", "1000", "1000000", "2024-01-15", "Exported 20240115103000", "sep=;"] {
        assert_eq!(boards(format!("{top}\n{PUZZLE}\n{OTHER}")), [PUZZLE, OTHER], "{top}");
    }
}

#[test]
fn hashes_and_long_numbers_are_not_taken_for_boards() {
    for field in [
        "123e4567-e89b-12d3-a456-426614174000",
        "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "0000000000000001",
        "0.30000000000000004",
    ] {
        assert_eq!(boards(format!("{field},{PUZZLE}\n{OTHER},{field}")), [PUZZLE, OTHER]);
    }
}

#[test]
fn sixteen_short_lines_are_read_the_way_that_has_no_conflicts() {
    let small: Vec<_> = samples(4, 16, 2).iter().map(Sample::text).collect();
    assert_eq!(boards(small.join("\n")), small);
    let mut one_wrong = small.clone();
    one_wrong[0] = "11..............".into();
    assert_eq!(boards(one_wrong.join("\n")), one_wrong);

    let either = grid(&format!("1{}", ".".repeat(255)));
    assert_starts(&boards(&either), &["f:1: these lines are either sixteen 4x4 boards or one"]);
    assert_eq!(boards_with(&either, &with_layout(Layout::Lines)).len(), 16);
    let boxed =
        |side| Options { boxes: Vec::from_iter(Shape::for_side(side)), ..Options::default() };
    assert_eq!([4, 16].map(|side| boards_with(&either, &boxed(side)).len()), [16, 1]);
    assert_eq!(boards_with(&either, &with_layout(Layout::Grid)), [either.replace('\n', "")]);
}

#[test]
fn a_board_that_fits_two_alphabets_follows_the_rest_of_its_file() {
    let board = |start: &str| format!("{start:.<256}");
    let (either, hex, standard) = (board("1F"), board("0F"), board("1G"));
    assert_eq!(boards(&either), [board("1F")]);
    assert_eq!(boards(format!("{either}\n{PUZZLE}\n{hex}")), [&board("2G"), PUZZLE, &board("1G")]);
    assert_eq!(
        boards(format!("{hex}\n{standard}\n{either}")),
        [board("1G"), board("1G"), board("1F")]
    );
    let options = Options { alphabet: Some(Alphabet::FromZero), ..Options::default() };
    assert_eq!(boards_with(&either, &options), [board("2G")]);
    assert_starts(&boards(board("0G")), &["1: 'G' at row 1, column 2"]);
}

#[test]
fn x_is_a_value_only_among_25_letters() {
    assert_eq!(boards(format!("{:.<625}", "AX")), [format!("{:.<625}", "1O")]);
    assert_eq!(boards(format!("{:X<625}", "1P")), [format!("{:.<625}", "1P")]);
    assert_eq!(boards(format!("{:X<256}", "AP")), [format!("{:.<256}", "1G")]);
}

#[test]
fn two_puzzle_columns_need_a_flag() {
    let text = format!("first,second\n{PUZZLE},{OTHER}\n");
    assert!(boards(&text)[0].contains("--column"));
    let column = |name: &str| Options { column: Some(name.into()), ..Options::default() };
    assert_eq!(boards_with(&text, &column("Second")), [OTHER]);
    assert_eq!(boards_with(&text, &column("1")), [PUZZLE]);
    assert_starts(&boards_with(&text, &column("third")), &["f: no board found in a column"]);
}

#[test]
fn ids_are_carried_from_columns_keys_and_attributes() {
    for text in [
        format!("Puzzle;ID\n{PUZZLE};a 1\n{OTHER};\"b;2\"\n"),
        format!(
            "{{\"puzzle\":\"{PUZZLE}\",\"id\":\"a 1\"}}\n{{\"id\":\"b;2\",\"grid\":\"{OTHER}\"}}"
        ),
        format!("{{\"a 1\":\"{PUZZLE}\",\"b;2\":\"{OTHER}\"}}"),
        format!("<a><game id='a 1' data='{PUZZLE}'/><game id=\"b;2\" data='{OTHER}'/></a>"),
    ] {
        let found: Vec<_> =
            entries(&text).iter().map(|e| format!("{} {}", e.id, show(e))).collect();
        assert_eq!(found, [format!("a 1 {PUZZLE}"), format!("b;2 {OTHER}")], "{text}");
    }
}

#[test]
fn a_row_without_its_puzzle_is_damaged_and_its_solution_is_not_taken_for_it() {
    let text = format!("puzzle,solution\n,{SOLUTION}\n{OTHER},\nn/a,{SOLUTION}\n");
    for text in [text.replace("solution", "full"), text] {
        assert_starts(&boards(text), &["2: column 1 has no board", OTHER, "4: 2 cells"]);
    }
}

#[test]
fn an_id_that_starts_like_a_comment_keeps_its_row() {
    assert_eq!(
        boards(format!("id,puzzle\n#a,{PUZZLE}\n# b,{PUZZLE}\n%c,{OTHER}")),
        [PUZZLE, OTHER]
    );
}

#[test]
fn rows_of_units_and_totals_are_not_boards() {
    let text = format!("puzzle,clues\n,-\n{PUZZLE},30\nTotal,30\n");
    assert_eq!(boards(text), [PUZZLE]);
}

#[test]
fn joined_files_may_repeat_their_header() {
    assert_eq!(boards(format!("puzzle,n\n{PUZZLE},1\npuzzle,n\n{OTHER},2\n")), [PUZZLE, OTHER]);
    assert_eq!(boards(format!("puzzle\n{PUZZLE}\n\u{feff}puzzle\n{OTHER}\n")), [PUZZLE, OTHER]);
}

#[test]
fn a_puzzle_that_lost_its_leading_zeros_is_not_a_smaller_board() {
    let text = format!("puzzle,solution\n{PUZZLE},{SOLUTION}\n{:0<64},{SOLUTION}\n", 1);
    assert_eq!(boards(text), [PUZZLE, "3: 64 cells, but a 9x9 board has 81"]);
}

#[test]
fn a_hexadecimal_sheet_keeps_its_zeros_and_its_empty_fields() {
    let hex = format!("{:.<256}", "0.F..3").replace(&".".repeat(17), &format!("{:.<17}", 5));
    assert_eq!(boards(sheet(&hex)), boards(&hex));
}

#[test]
fn a_line_of_dashes_is_a_rule_unless_the_boards_have_dashes() {
    let (dashes, dashed) = ("-".repeat(81), PUZZLE.replace('.', "-"));
    assert_eq!(boards(format!("{PUZZLE}\n{dashes}\n{OTHER}")), [PUZZLE, OTHER]);
    assert_eq!(boards(format!("{dashed}\n{dashes}")), [PUZZLE, &".".repeat(81)]);
}

#[test]
fn quoted_fields_may_span_lines() {
    let text = format!(
        "note,puzzle\n\"puzzles4_forum_hardest_1905\nlines\",{PUZZLE}\nx,\"{}\"\n",
        grid(OTHER)
    );
    assert_eq!(boards(text), [PUZZLE, OTHER]);
}

#[test]
fn stray_text_under_a_record_of_several_lines_is_damage() {
    let text = format!("id,puzzle\n1,\"{}\"\noops\n", grid(PUZZLE));
    assert_eq!(boards(text), [PUZZLE, "12: this line has no board"]);
}

#[test]
fn a_column_that_a_spreadsheet_rounded_stops_the_file() {
    for text in ["puzzle,solution\n4.3E+78,8.6E+80\n", "\n4,3E+78;8,6E+80", "\n{\"puzzle\":4.3e78}"]
    {
        assert_starts(&boards(text), &["f:2: a spreadsheet turned the puzzle into the number 4"]);
    }
    let one = format!("id,puzzle\n1,4.3E+78\n2,{PUZZLE}\n");
    assert_starts(&boards(one), &["2: a spreadsheet turned", PUZZLE]);
}

#[test]
fn files_with_no_boards_say_what_they_are() {
    let deep = "[".repeat(200);
    for (bytes, message) in [
        (&b""[..], "f: no board found: it is empty"),
        (b"id,puzzle\n", "f: no board found; line 1 starts \"id,puzzle\""),
        (b"Dear reader,\nthis is a letter.\n", "f: no board found"),
        (b"PK\x03\x04\x14\0", "f: this binary file is a workbook"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0", "f: no board found: this is a binary file"),
        (&[b'1'; 2 << 20], "f:1: this line is longer than the limit of 1 MiB"),
        (deep.as_bytes(), "f:1: JSON is nested deeper than the limit of 32"),
        (format!("[\"{}", "1".repeat(2 << 20)).as_bytes(), "f:1: a JSON value is longer"),
    ] {
        assert_starts(&boards(bytes), &[message]);
    }
}

/// `cells` with a field for each, and nothing for a blank.
fn sheet(cells: &str) -> String {
    let fields = |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(",");
    grid(cells).lines().map(|row| fields(row).replace('.', "") + "\n").collect()
}

#[test]
fn a_sheet_is_found_among_empty_rows_columns_and_labels() {
    let text = sheet(PUZZLE);
    let each = |change: &dyn Fn(usize, &str) -> String| -> String {
        text.lines().enumerate().map(|(i, line)| change(i, line) + "\n").collect()
    };
    for text in [
        each(&|_, line| format!(",,{line},")),
        each(&|i, line| format!("{line}{}", if i == 3 { "\n,,,,,,,," } else { "" })),
        format!(",0,1,2,3,4,5,6,7,8\n{}", each(&|i, line| format!("{i},{line}"))),
        format!("A,B,C,D,E,F,G,H,I\n{text}"),
        format!("1,2,3,4,5,6,7,8,9\n{}", sheet(&PUZZLE.replace('.', "0"))),
        each(&|_, line| format!("| {} |", line.replace(',', " | "))),
    ] {
        assert_eq!(boards(&text), [PUZZLE], "{text}");
    }
    let hollow = format!("{}{}", ".".repeat(9), &PUZZLE[9..]);
    assert_eq!(boards([sheet(&hollow), sheet(OTHER)].join(",,,,,,,,\n")), [&hollow, OTHER]);
}

#[test]
fn sheets_with_empty_edge_rows_keep_the_spacing_of_their_file() {
    let hollow = |(i, sample): (usize, &Sample)| {
        let (mut cells, row) = (sample.text(), [0, 8, 4][i % 3]);
        cells.replace_range(row * 9..row * 9 + 9, ".........");
        // With so few clues, a frame that is one row out often has no conflict.
        cells.chars().map(|c| if c < '3' { c } else { '.' }).collect::<String>()
    };
    let mut expected: Vec<_> = samples(9, 30, 6).iter().enumerate().map(hollow).collect();
    expected.push(PUZZLE.into());
    let sheets: Vec<_> = expected.iter().map(|cells| sheet(cells)).collect();
    for between in ["", "\n", ",,,,,,,,\n"] {
        assert_eq!(boards(sheets.join(between)), expected, "{between:?}");
    }
}

#[test]
fn a_sheet_that_could_start_on_either_of_two_rows_needs_a_flag() {
    let text = format!("Title,,,\n{},,,\n", sheet("....1......2...."));
    assert_starts(&boards(&text), &["f:2: the board starts either"]);
    assert_eq!(boards_with(&text, &with_layout(Layout::Sheet)), ["....1......2...."]);
    assert_eq!(boards_with(&text, &with_layout(Layout::Grid)), ["1......2........"]);
}

#[test]
fn grids_pasted_from_programs_and_terminals_are_read() {
    let zeros = PUZZLE.replace('.', "0");
    let rows: Vec<_> = sheet(&zeros).lines().map(String::from).collect();
    for text in [
        format!("board = [\n  [{}],\n]\n", rows.join("],\n  [")),
        format!("Input: board = [[{}]]\n", rows.join("],[")),
        format!("grid = np.array([[{}]])\n", rows.join("],\n [")),
        format!("[[{}]]\n", rows.join("]\n [").replace(',', " ")),
        format!("[['{}']]\n", rows.join("/").replace(',', "', '").replace('/', "'], ['")),
        format!("┌───┐\n│{}│\n└───┘\n", rows.join("│\n│").replace(',', "\u{a0}")),
        grid(PUZZLE).replace('\n', " "),
        grid(PUZZLE).replace('\n', "\n\n"),
        format!("{:?}", grid(PUZZLE).lines().collect::<Vec<_>>()),
    ] {
        assert_eq!(boards(&text), [PUZZLE], "{text}");
    }
}

#[test]
fn json_lists_are_read_at_any_depth_and_length() {
    let record =
        format!("{{\"solution\":\"{SOLUTION}\",\"value\":\"{PUZZLE}\",\"steps\":[\"{OTHER}\"]}}");
    let long = format!("{{\"data\":{{\"grids\":[{}]}}}}", vec![record; 5000].join(","));
    assert_eq!(boards(long), vec![PUZZLE; 5000]);
    let list = format!("[\n\"{PUZZLE}\",\n\"oops\",\nnull,\n\"{OTHER}\"\n]");
    assert_starts(&boards(list), &[PUZZLE, "3: ", "4: ", OTHER]);
}

#[test]
fn a_broken_line_of_json_spoils_only_itself() {
    let good = format!("{{\"puzzle\":\"{PUZZLE}\"}}");
    for broken in [&good[..40], &good[..good.len() - 1], "{\"puzzle\":7}", "{\"a\" 1}"] {
        assert_starts(
            &boards(format!("{broken}\n{good}\n{broken}\n{good}")),
            &["1: ", PUZZLE, "3: ", PUZZLE],
        );
    }
}

#[test]
fn pencilmarks_keep_their_candidates_and_give_single_ones_as_clues() {
    let text = format!("..3......1.......9{}", "123456789".repeat(79));
    let found = entries(&text);
    assert_eq!(found[0].marks[..3], [0b100, 0b1_0000_0001, 0b1_1111_1111]);
    assert_eq!(show(&found[0]), format!("{:.<81}", "3"));
    assert_starts(&boards(PUZZLE.repeat(9)), &["1: the pencilmarks at row 1, column 1 have '5'"]);
}

#[test]
fn stated_boxes_apply_to_their_size_and_refuse_others() {
    let options = Options { boxes: vec![Shape::new(3, 2).unwrap()], ..Options::default() };
    let found = read_with(format!("{:.<36}\n{PUZZLE}", "").as_bytes(), &options).unwrap();
    assert_eq!(found[0].shape.to_string(), "3x2");
    assert_eq!(show(&found[1]), "2: 81 cells, but a 6x6 board has 36");
}
