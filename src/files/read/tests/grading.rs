//! Which field is judged, what a missing answer is, and the columns that are carried.

use super::*;

/// The same records as CSV, JSON and JSON Lines. `NaN` and `null` are written bare.
fn saved(keys: &[&str], rows: &[&[&str]]) -> [String; 3] {
    let member = |(key, value): (&&str, &&str)| match *value {
        "NaN" | "null" => format!("\"{key}\": {value}"),
        _ => format!("\"{key}\": \"{value}\""),
    };
    let object = |row: &&[&str]| keys.iter().zip(*row).map(member).collect::<Vec<_>>().join(", ");
    let objects: Vec<_> = rows.iter().map(|row| format!("{{{}}}", object(row))).collect();
    let csv: Vec<_> = [keys].iter().chain(rows).map(|row| row.join(",")).collect();
    [csv.join("\n"), format!("[\n{}\n]", objects.join(",\n")), objects.join("\n")]
}

fn answers(text: &str, options: &Options) -> Vec<String> {
    let answer = |entry: &Entry| match entry.lacks_answer {
        true => "lacking".into(),
        false => entry.fault.clone().unwrap_or(String::from_utf8_lossy(&entry.answer).into()),
    };
    read_with(text.as_bytes(), options)
        .map_or_else(|why| vec![why], |e| e.iter().map(answer).collect())
}

fn judging_column(name: &str) -> Options {
    Options { answer_column: Some(name.into()), ..judging() }
}

#[test]
fn two_answer_columns_stop_a_job_that_judges_until_one_is_named() {
    let wrong = SOLUTION.replace('4', "2");
    let rows: [&[&str]; 2] = [&[PUZZLE, SOLUTION, SOLUTION], &[PUZZLE, SOLUTION, &wrong]];
    for keys in [
        ["question", "answer", "prediction"],
        ["puzzle", "solution", "output"],
        ["puzzle", "solution", "model_a"],
    ] {
        for text in saved(&keys, &rows) {
            let both = format!("either {:?} or {:?}: pass --answer-column", keys[1], keys[2]);
            assert!(answers(&text, &judging())[0].contains(&both), "{text}");
            assert_eq!(answers(&text, &judging_column(keys[2])), [SOLUTION, &wrong], "{text}");
            assert_eq!(boards(&text), [PUZZLE; 2]);
        }
    }
    let text = format!("{PUZZLE} {SOLUTION} {wrong}");
    assert!(answers(&text, &judging())[0].contains("--answer-column"));
    assert_eq!(answers(&text, &judging_column("3")), [wrong]);
}

#[test]
fn a_second_answer_column_is_noticed_even_if_it_starts_empty() {
    for key in ["prediction", "model_a"] {
        let rows: [&[&str]; 2] = [&[PUZZLE, SOLUTION, ""], &[PUZZLE, SOLUTION, SOLUTION]];
        for text in saved(&["puzzle", "solution", key], &rows) {
            assert!(answers(&text, &judging())[0].contains("--answer-column"), "{text}");
        }
    }
}

#[test]
fn an_empty_answer_is_lacking_wherever_it_stands() {
    for empty in ["", "NaN", "null"] {
        let rows: [&[&str]; 3] = [&[PUZZLE, empty], &[PUZZLE, SOLUTION], &[OTHER, empty]];
        for key in ["solution", "prediction"] {
            for text in saved(&["puzzle", key], &rows) {
                for options in [judging(), judging_column(key)] {
                    assert_eq!(
                        answers(&text, &options),
                        ["lacking", SOLUTION, "lacking"],
                        "{text}"
                    );
                }
            }
        }
        let text = format!("{PUZZLE},{SOLUTION}\n{OTHER},{empty}\n");
        assert_eq!(answers(&text, &judging()), [SOLUTION, "lacking"]);
    }
}

#[test]
fn counts_and_flags_are_not_answers() {
    for text in saved(&["puzzle", "solutions", "solved"], &[&[PUZZLE, "1", "true"]]) {
        assert_eq!(answers(&text, &judging()), [""], "{text}");
    }
}

#[test]
fn columns_keys_and_attributes_are_carried_by_name() {
    let options = Options { carry: vec!["rating".into(), "Source".into()], ..Options::default() };
    let rows: [&[&str]; 2] = [&["a b", PUZZLE, "7.20"], &["", &OTHER[..80], "3"]];
    let xml = format!(
        "<g source='a b' data='{PUZZLE}' rating='7.20'/><g data='{}' rating='3'/>",
        &OTHER[..80]
    );
    for text in saved(&["source", "puzzle", "rating"], &rows).into_iter().chain([xml]) {
        let found = read_with(text.as_bytes(), &options).unwrap();
        let carried: Vec<_> = found.iter().map(|entry| entry.carried.join("|")).collect();
        assert_eq!(carried, ["7.20|a b", "3|"], "{text}");
    }
    let nested = format!(r#"{{"puzzle":"{PUZZLE}","rating":4,"source":{{"a":[1]}}}}"#);
    assert_eq!(read_with(nested.as_bytes(), &options).unwrap()[0].carried, ["4", r#"{"a":[1]}"#]);
}

#[test]
fn a_name_that_the_file_lacks_is_an_error() {
    let carrying = Options { carry: vec!["typo".into()], ..Options::default() };
    for text in
        saved(&["puzzle", "answer"], &[&[PUZZLE, SOLUTION]]).into_iter().chain([grid(PUZZLE)])
    {
        for options in [&carrying, &judging_column("typo")] {
            assert!(answers(&text, options)[0].ends_with("named \"typo\""), "{text}");
        }
    }
}
