//! Random boards, written in each layout and read back.

use proptest::prelude::*;

use super::*;

pub(super) const SIDES: [usize; 8] = [4, 6, 8, 9, 10, 12, 16, 25];

/// A way to write boards: its name, the text at the top, and the text of one board.
pub(super) type Style = (&'static str, &'static str, fn(usize, &Sample) -> String);

fn chars(digits: &[u8], blank: &str) -> String {
    symbols::to_string(digits).replace('.', blank)
}

/// One word for each cell.
fn words(digits: &[u8], blank: &str) -> Vec<String> {
    digits.iter().map(|&d| if d == 0 { blank.into() } else { d.to_string() }).collect()
}

fn rows(sample: &Sample, blank: &str, between: &str) -> Vec<String> {
    let words = words(&sample.puzzle, blank);
    words.chunks(sample.shape.side()).map(|row| row.join(between)).collect()
}

/// A grid with bars between its boxes and `rule` between its bands.
fn boxed(shape: Shape, digits: &[u8], space: &str, rule: &str) -> String {
    let cells: Vec<_> = chars(digits, ".").chars().map(String::from).collect();
    let boxes: Vec<_> = cells.chunks(shape.box_cols()).map(|cells| cells.join(space)).collect();
    let bar = format!("{space}|{space}");
    let rows: Vec<_> = boxes.chunks(shape.box_rows()).map(|row| row.join(&bar) + "\n").collect();
    rows.chunks(shape.box_rows()).map(|band| band.concat()).collect::<Vec<_>>().join(rule)
}

fn letters(digits: &[u8]) -> String {
    digits.iter().map(|&d| if d == 0 { '-' } else { char::from(b'A' + d - 1) }).collect()
}

pub(super) const STYLES: &[Style] = &[
    ("dots", "# made here\n", |_, s| s.text() + "\n"),
    ("zeros", "", |_, s| chars(&s.puzzle, "0") + "\n"),
    ("stars, with a comment", "", |_, s| chars(&s.puzzle, "*") + " # hard one\n"),
    ("exes, with a rating", "", |_, s| chars(&s.puzzle, "x") + " ED=11.9/1.2/1.2\n"),
    ("hash first", "", |i, s| format!("00015097c6c{i} {}  7.2\n", chars(&s.puzzle, "_"))),
    ("count and solution", "", |_, s| format!("{}:1:{}\n", s.text(), chars(&s.solution, ""))),
    ("solution first", "", |_, s| format!("{};{}\n", chars(&s.solution, ""), s.text())),
    ("solution below", "", |_, s| format!("{}\n{}\n", s.text(), chars(&s.solution, ""))),
    ("named lines", "", |i, s| format!("Puzzle {i}\n{}\n", s.text())),
    ("xml", "<?xml version=\"1.0\"?>\n<games>\n", |_, s| format!("<game data='{}'/>\n", s.text())),
    ("csv", "id,solution,puzzle,rating\n", |i, s| {
        format!("{i},{},{},1.5\n", chars(&s.solution, ""), s.text())
    }),
    ("quoted tsv", "\"Note\"\t\"Quizzes\"\n", |_, s| {
        format!("\"a, \"\"b\"\"\"\t\"{}\"\n", s.text())
    }),
    ("euler", "", |i, s| format!("Grid {i:02}\n{}", grid(&chars(&s.puzzle, "0")))),
    ("stacked grids", "", |_, s| grid(&s.text())),
    ("dashes", "", |_, s| grid(&chars(&s.puzzle, "-")) + "\n"),
    ("sdk", "#Asomeone\n", |_, s| format!("[Puzzle]\n{}", grid(&s.text()))),
    ("simple sudoku", "", |_, s| boxed(s.shape, &s.puzzle, "", "-----------\n") + "\n"),
    ("readable, with solution and statistics", "", |_, s| {
        let [puzzle, solution] =
            [&s.puzzle, &s.solution].map(|d| boxed(s.shape, d, " ", "-------|-------|-------\n"));
        format!("{puzzle}\n{solution}\nNumber of Givens: 25\nDifficulty: Expert\n")
    }),
    ("bands apart", "", |_, s| boxed(s.shape, &s.puzzle, " ", "\n") + "\n"),
    ("numbers", "", |_, s| rows(s, "0", " ").join("\n") + "\n\n"),
    ("numbers under a header", "", |_, s| {
        format!("5\n1\n{}\t\n", rows(s, "-1", "\t").join("\t\n"))
    }),
    ("sheet of zeros", "", |_, s| rows(s, "0", ",").join("\n") + "\n"),
    ("sheet of empty fields", "", |_, s| rows(s, "", ";").join("\n") + "\n\n"),
    ("a field for each cell", "", |_, s| words(&s.puzzle, "0").join(",") + "\n"),
    ("json lines", "", |i, s| format!("{{\"id\":{i},\"puzzle\":\"{}\"}}\n", s.text())),
    ("json arrays", "", |_, s| format!("[[{}]]\n", rows(s, "0", ",").join("],["))),
    ("json objects", "", |_, s| format!("{{\"board\":[[{}]]}}\n", rows(s, "0", ",").join("],["))),
    ("json with a row on each line", "", |_, s| {
        format!("{{\"board\": [[{}]]}}\n", rows(s, "0", ", ").join("],\n ["))
    }),
    ("json strings", "", |_, s| format!("[[\"{}\"]]\n", rows(s, ".", "\",\"").join("\"],[\""))),
    ("json over lines", "", |_, s| {
        format!("{{\n\"board\": [\n[{}]\n]\n}}\n", rows(s, "null", ",\n").join("],\n["))
    }),
    ("letters", "", |_, s| match s.shape.side() {
        ..=9 => s.text() + "\n",
        _ => grid(&letters(&s.puzzle)) + "\n",
    }),
];

pub(super) fn samples(side: usize, count: usize, seed: u64) -> Vec<Sample> {
    let mut random = Random(seed);
    (0..count).map(|_| Sample::new(side, &mut random)).collect()
}

pub(super) fn write((_, top, board): &Style, samples: &[Sample]) -> String {
    samples.iter().enumerate().fold(top.to_string(), |text, (i, sample)| text + &board(i, sample))
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn every_layout_gives_back_its_boards(
        side in proptest::sample::select(&SIDES[..]),
        count in 1..12usize,
        seed: u64,
    ) {
        let samples = samples(side, count, seed);
        let expected: Vec<_> = samples.iter().map(Sample::text).collect();
        for style in STYLES {
            let text = write(style, &samples);
            prop_assert_eq!(&boards(&text), &expected, "{}:\n{}", style.0, text);
            let with_answers: Vec<_> = entries(&text).iter().map(show).collect();
            prop_assert_eq!(&with_answers, &expected, "{}:\n{}", style.0, text);
        }
    }

    #[test]
    fn sizes_may_be_mixed_in_one_file(
        sides in proptest::collection::vec(proptest::sample::select(&SIDES[..]), 1..12),
        seed: u64,
    ) {
        let mut random = Random(seed);
        let samples: Vec<_> = sides.iter().map(|&side| Sample::new(side, &mut random)).collect();
        let expected: Vec<_> = samples.iter().map(Sample::text).collect();
        for style in STYLES.iter().filter(|s| ["dots", "csv", "euler", "numbers"].contains(&s.0)) {
            let text = write(style, &samples);
            prop_assert_eq!(&boards(&text), &expected, "{}:\n{}", style.0, text);
        }
    }
}

#[test]
fn layouts_with_solutions_give_them_as_answers() {
    let samples = samples(9, 3, 1);
    let styles = STYLES.iter().filter(|style| style.0.contains("solution") || style.0 == "csv");
    for style in styles {
        let answers: Vec<_> =
            entries(write(style, &samples)).into_iter().map(|e| e.answer).collect();
        let expected = samples.iter().map(|sample| chars(&sample.solution, "").into_bytes());
        assert_eq!(answers, expected.collect::<Vec<_>>(), "{}", style.0);
    }
}
