//! The shortcuts for common text must give what the long way does.

use proptest::prelude::*;

use super::*;
use crate::files::read::row::Row;

proptest! {
    #![proptest_config(config(512))]

    #[test]
    fn a_plain_row_is_the_row_that_a_full_parse_gives(
        text in r"[0-9.]{1,32}|\|(( [0-9.]){3} \|){1,6}|\|(( [0-9.]){2,5} \|){2,4}",
    ) {
        if let Some(plain) = Row::plain(1, text.as_bytes()) {
            prop_assert_eq!(format!("{:?}", Some(plain)), format!("{:?}", Row::parse(1, &text)));
        }
    }
}

#[test]
fn the_rows_that_we_write_are_plain() {
    for text in ["53..7....", "| 5 3 . | . 7 . | . . . |"] {
        assert_eq!(Row::plain(1, text.as_bytes()).unwrap().cells.codes, b"53..7....");
    }
}

#[test]
fn a_record_reads_the_same_in_place_and_a_byte_at_a_time() {
    let many_keys: String = (0..100).map(|key| format!(r#""k{key}":{key},"#)).collect();
    let records = [
        format!(r#"{{"id":7,"puzzle":"{PUZZLE}","solution":"{SOLUTION}"}}"#),
        format!(r#"{{{many_keys}"puzzle":"{OTHER}","id":"NaN"}}"#),
        format!(r#"{{"puzzle":"{PUZZLE}","rules":[{{"kind":"diagonal"}}]}}"#),
        format!(r#"{{"puzzle":"{}"}}"#, &PUZZLE[1..]),
        r#"{"note":"none"}"#.into(),
    ];
    // A space before a record sends it the long way.
    let read = |indent| entries(records.each_ref().map(|it| format!("{indent}{it}\n")).concat());
    let ids: Vec<_> = read("").into_iter().map(|entry| entry.id).collect();
    assert_eq!(ids, ["7", "NaN", "", "", ""]);
    assert_eq!(read(""), read(" "));
}
