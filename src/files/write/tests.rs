use super::{escape::is_unprintable, *};
use crate::{
    board::{Conflict, Shape, Unit},
    files::{Alphabet, Symbols},
    puzzle::{Difficulty, Faults, Grade, Judged, Notes, Rating, Solved, Technique, Verdict},
    solver::{Outcome, Stats},
};

const PUZZLE: &[u8] = b"12..34..2...4...";
const SOLUTION: &[u8] = &[1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1];

fn subject(id: &str) -> Subject<'_> {
    let shape = Shape::for_side(4);
    Subject { index: 3, file: "a.txt", line: 7, id, shape, puzzle: PUZZLE, ..Subject::default() }
}

fn unique(notes: &Notes) -> Solved<'_> {
    Solved {
        verdict: Verdict::UNIQUE,
        solution: SOLUTION,
        solution_count: 1,
        count_is_exact: true,
        stats: Stats { recursion_count: 12, clue_count: 6, ..Stats::default() },
        ..Solved::malformed(notes)
    }
}

fn write<R: Report>(format: Format, colour: bool, report: &R) -> String {
    let mut sink = Sink::new::<R>(format, report.choices(), &[]).unwrap();
    sink.colour = colour;
    let mut out = sink.opening();
    sink.write(report, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn written(format: Format, subject: &Subject<'_>, solved: Solved<'_>) -> String {
    let mut asked = Asked::default();
    asked.questions.rate = solved.notes.findings.rating.is_some();
    write(format, false, &SolveReport { asked, subject, solved })
}

#[test]
fn csv_and_json_lines_have_the_same_fields() {
    let techniques = vec![(Technique::NakedSingle, 9), (Technique::XWing, 1)];
    let mut notes = Notes::default();
    notes.findings.rating = Some(Rating { difficulty: Difficulty::Hard, techniques });
    let report = unique(&notes);
    let csv = written(Format::Csv, &subject("a, \"b\""), report);
    assert_eq!(
        csv,
        "index,file,line,id,puzzle,outcome,solution,solution_count,count_is_exact,recursion_count,\
         guess_count,backtrack_count,max_depth,clue_count,solve_nanos,search,detail,difficulty,\
         techniques\n\
         3,a.txt,7,\"a, \"\"b\"\"\",12..34..2...4...,unique,1234341221434321,1,true,12,0,0,0,6,0,\
         ,,hard,naked_single=9 x_wing=1\n"
    );
    let json = written(Format::Jsonl, &subject("a, \"b\""), report);
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let mut names: Vec<_> = csv.lines().next().unwrap().split(',').collect();
    names.sort_unstable();
    assert!(json.as_object().unwrap().keys().eq(names));
    assert_eq!((&json["id"], &json["techniques"]["x_wing"]), (&"a, \"b\"".into(), &1.into()));
}

#[test]
fn ids_never_become_formulas_or_terminal_escapes() {
    for id in ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1"] {
        let csv = written(Format::Csv, &subject(id), unique(&Notes::default()));
        let row = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
        assert!(row[3].starts_with(['\'', '\\']), "{csv}");
    }
    let id = "\x1b[2J\u{9b}1m\u{202e}\x7f\nx";
    for format in [Format::Text, Format::Grid, Format::Jsonl, Format::Csv] {
        let text = written(format, &subject(id), unique(&Notes::default()));
        assert!(!text.contains(|c| c != '\n' && is_unprintable(c)) && !text.contains("\nx"));
    }
    let json = written(Format::Jsonl, &subject(id), unique(&Notes::default()));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["id"], id);
}

#[test]
fn text_keeps_the_symbols_of_the_file_and_records_use_those_of_the_api() {
    let text = |alphabet, numbers, report: Solved<'_>| {
        let subject = Subject { symbols: Symbols { alphabet, numbers }, ..subject("") };
        assert!(written(Format::Csv, &subject, report).contains(",12..34..2...4...,"));
        written(Format::Text, &subject, report)
    };
    let none = Notes::default();
    let large = Solved { solution: &[1, 9, 10, 16], ..unique(&none) };
    assert_eq!(text(Alphabet::Standard, false, large), "19AG unique recursions=12\n");
    assert_eq!(text(Alphabet::FromZero, false, large), "089F unique recursions=12\n");
    assert_eq!(text(Alphabet::Letters, false, large), "AIJP unique recursions=12\n");
    assert_eq!(text(Alphabet::Standard, true, large), "1,9,10,16 unique recursions=12\n");

    let notes = Notes {
        conflicts: vec![Conflict { unit: Unit::Row, index: 0, digit: 16, cells: vec![0, 1] }],
        ..Notes::of_detail("G repeats in row 1".into())
    };
    let verdict = Verdict::Outcome(Outcome::Conflict);
    let conflict = Solved { verdict, ..Solved::malformed(&notes) };
    let expected = "- conflict recursions=0 a.txt:7: F repeats in row 1\n";
    assert_eq!(text(Alphabet::FromZero, false, conflict), expected);
}

#[test]
fn a_grid_has_its_boxes_and_colours_tell_clues_from_solved_and_wrong_cells() {
    let expected = "a.txt:7: unique recursions=12 id=p\n\
                    +-----+-----+\n| 1 2 | 3 4 |\n| 3 4 | 1 2 |\n\
                    +-----+-----+\n| 2 1 | 4 3 |\n| 4 3 | 2 1 |\n+-----+-----+\n\n";
    assert_eq!(written(Format::Grid, &subject("p"), unique(&Notes::default())), expected);

    let faults = Faults { changed_clues: vec![1], ..Faults::default() };
    let report = ValidateReport {
        lists_mistakes: false,
        subject: &Subject { answer: b"1234341221434321", ..subject("") },
        judged: Judged::malformed(&faults),
        grade: Grade::Wrong,
        detail: "",
    };
    let coloured = write(Format::Grid, true, &report);
    let row = "| \x1b[1m1\x1b[0m \x1b[1m\x1b[7m\x1b[31m2\x1b[0m | \x1b[36m3\x1b[0m";
    assert!(coloured.contains(row), "{coloured:?}");
}
