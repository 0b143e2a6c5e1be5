//! CSV is what the `csv` crate says it is.

use proptest::prelude::*;

use super::*;

/// Text with all that could be taken for the end of a field, for a record or for a board.
fn note() -> impl Strategy<Value = String> {
    let rows = grid(OTHER);
    let pieces = [
        OTHER,
        SOLUTION,
        &rows,
        ",",
        ", ",
        "\"",
        "\"\"",
        "\n",
        "\n\n",
        "\r\n",
        ";",
        "\t",
        "#",
        "# ",
        "well",
        " ",
        "id,puzzle",
        "{",
        "7",
    ];
    let piece = prop::sample::select(pieces.map(String::from).to_vec());
    prop::collection::vec(piece, 0..9).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn a_table_that_the_crate_writes_reads_back_as_just_its_records(
        notes in prop::collection::vec((note(), note()), 1..6),
        delimiter in prop::sample::select(&b",;\t|"[..]),
        quotes_all: bool,
        has_crlf: bool,
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .quote_style(if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .terminator(if has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(Vec::new());
        writer.write_record(["id", "before", "puzzle", "after"]).unwrap();
        let puzzles = layouts::samples(9, notes.len(), 3);
        let mut expected = Vec::new();
        for (id, ((before, after), puzzle)) in notes.iter().zip(&puzzles).enumerate() {
            writer.write_record([&id.to_string(), before, &puzzle.text(), after]).unwrap();
            let carried = [before, after].map(|note| note.trim().replace("\r\n", "\n")).to_vec();
            expected.push((id.to_string(), puzzle.text(), carried));
        }
        let options = Options { carry: vec!["before".into(), "after".into()], ..Options::default() };
        let text = writer.into_inner().unwrap();
        let found = read_with(&text[..], &options).map_err(TestCaseError::fail)?;
        let found: Vec<_> = found.into_iter().map(|it| (it.id.clone(), show(&it), it.carried)).collect();
        prop_assert_eq!(found, expected, "{}", text.escape_ascii());
    }
}

#[test]
fn a_field_may_have_thousands_of_lines() {
    let reply = format!("Hmm, {OTHER}\n").repeat(3000);
    assert_eq!(boards(format!("note,puzzle\n\"{reply}\",{PUZZLE}\nx,{OTHER}\n")), [PUZZLE, OTHER]);
}

#[test]
fn a_quote_that_never_closes_is_reported_where_it_opens_and_costs_no_other_row() {
    let unclosed = |line| format!("{line}: a quote opens on this line, and never closes");
    let text = format!("id,puzzle\n\"1,{PUZZLE}\n2,{OTHER}\n");
    assert_eq!(boards(text), [unclosed(2), OTHER.into()]);
    // The next quote opens a field, so it closes nothing.
    let text = format!("id,note,puzzle\n1,\"oops,{PUZZLE}\n2,x,{OTHER}\n3,\"a\",{PUZZLE}\n");
    assert_eq!(boards(text), [unclosed(2), OTHER.into(), PUZZLE.into()]);
    let text = format!("a,puzzle,b\n\"one\ntwo\",{PUZZLE},\"oops\nx,{OTHER},y\n");
    assert_eq!(boards(text), [unclosed(3), OTHER.into()]);

    let endless = format!("id,puzzle\n1,\"{}", "text\n".repeat(300_000));
    assert_starts(&boards(endless), &["f:2: the field whose quote opens on this line is longer"]);
}

#[test]
fn a_row_whose_fields_have_moved_is_never_judged_by_another_column() {
    let wrong = SOLUTION.replacen('4', "1", 1);
    let options = Options { answer_column: Some("prediction".into()), ..judging() };
    for (header, row, found) in [
        ("puzzle,note,solution,prediction", format!("{PUZZLE},x, y,{SOLUTION},{wrong}"), 5),
        ("note,puzzle,solution,prediction", format!("x, y,{PUZZLE},{SOLUTION},{wrong}"), 5),
        ("puzzle,note,prediction,solution", format!("{PUZZLE},{wrong},{SOLUTION}"), 3),
    ] {
        let fault = format!("2: {found} fields, but the header has 4, so it is not clear");
        assert_starts(&boards_with(format!("{header}\n{row}\n"), &options), &[&fault]);
    }
}

#[test]
fn a_row_with_a_field_too_many_is_read_with_a_warning() {
    let text = format!("puzzle,answer,note\n{PUZZLE},{SOLUTION},x, y\n{PUZZLE},{SOLUTION},x,\n");
    let [surplus, trailing] = &entries(text)[..] else { panic!("not two boards") };
    assert_eq!((&show(surplus)[..], &surplus.answer[..]), (PUZZLE, SOLUTION.as_bytes()));
    let warning = "4 fields, but the header has 3: quote any that holds a ','";
    assert_eq!((surplus.warning.as_deref(), &trailing.warning), (Some(warning), &None));
}

#[test]
fn a_column_of_progress_is_the_answer_only_if_it_holds_a_board() {
    let game = PUZZLE.replacen('.', "4", 1);
    for (progress, answer) in [(&game[..], &game[..]), ("in review", "")] {
        let found = entries(format!("puzzle,progress\n{PUZZLE},{progress}\n"));
        assert_eq!((&found[0].answer[..], found[0].lacks_answer), (answer.as_bytes(), false));
    }
}
