//! Tables that have a column for each cell.

use super::*;

fn headings(prefix: &str) -> String {
    (0..81).map(|cell| format!("{prefix}{cell}")).collect::<Vec<_>>().join(",")
}

fn fields(cells: &str) -> String {
    cells.replace('.', "0").chars().map(String::from).collect::<Vec<_>>().join(",")
}

#[test]
fn the_header_says_which_columns_are_cells() {
    for prefix in ["c", "cell_", ""] {
        let (names, cells) = (headings(prefix), fields(PUZZLE));
        for (text, id) in [
            (format!("{names}\n{cells}"), ""),
            (format!("{names},difficulty\n{cells},3"), ""),
            (format!(",{names}\n4,{cells},"), "4"),
            (format!("note,id,{names},rating\n\"a, b\",4,{cells},3"), "4"),
        ] {
            let found: Vec<_> = entries(&text).iter().map(|e| (e.id.clone(), show(e))).collect();
            assert_eq!(found, [(id.into(), PUZZLE.into())], "{text}");
        }
    }
}

#[test]
fn a_second_run_of_columns_is_the_answer() {
    let (names, cells) = ([headings("p"), headings("s")].join(","), fields(OTHER));
    let text = format!("{names}\n{cells},{}\n{cells}{}", fields(SOLUTION), ",".repeat(81));
    let answers: Vec<_> = entries(text).into_iter().map(|entry| entry.answer).collect();
    assert_eq!(answers, [SOLUTION.as_bytes(), b""]);
}

#[test]
fn a_short_row_does_not_take_its_id_for_a_cell() {
    let text = format!("id,{}\n2,{}\n3,{}", headings("c"), fields(&PUZZLE[..80]), fields(OTHER));
    assert_eq!(boards(text), ["2: 81 fields, but the header has 82", OTHER]);
}

#[test]
fn text_under_the_table_is_damage_unless_a_blank_line_parts_them() {
    let table = format!("{}\n{}\n", headings("c"), fields(PUZZLE));
    assert_eq!(boards(format!("{table}oops")), [PUZZLE, "3: this line has no board"]);
    assert_eq!(boards(format!("{table}\nHard ones")), [PUZZLE]);
}

#[test]
fn columns_that_were_sorted_by_name_are_read_by_number() {
    let mut columns: Vec<_> =
        PUZZLE.chars().enumerate().map(|(i, c)| (format!("c{i}"), c.to_string())).collect();
    columns.sort();
    let (names, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    assert_eq!(boards(format!("{}\n{}", names.join(","), cells.join(","))), [PUZZLE]);
}

#[test]
fn a_lost_column_or_a_spreadsheet_error_is_damage_and_units_and_totals_are_not_boards() {
    let (names, cells) = (headings("c"), fields(PUZZLE));
    let short = format!("id,{}\n2,{}", names.trim_end_matches(",c80"), fields(&PUZZLE[..80]));
    assert_eq!(boards(short), ["2: 80 cells, but a 9x9 board has 81"]);
    assert_starts(&boards(format!("{names}\n#REF!{}\n{cells}", &cells[1..])), &["2: ", PUZZLE]);
    let text = format!("id,{names}\n-{}\n1,{cells}\nTotal,{cells}", ",-".repeat(81));
    assert_eq!(boards(text), [PUZZLE]);
}
