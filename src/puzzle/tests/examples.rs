//! For each technique, a generated puzzle that the easier ones cannot finish.

use super::{Difficulty::*, Technique::*, *};
use crate::board::Boards;

/// Checks that `technique` is the hardest that the puzzle needs, and how its first use reads.
fn needs(technique: Technique, difficulty: Difficulty, puzzle: &str, sentence: &str) {
    let mut boards = Boards::new();
    boards.push_text(puzzle, None).unwrap();
    let (oracle, explanation) = replay(boards.get(0), |oracle, step| {
        assert_eq!(oracle.easiest(), Some(step.technique), "{step:?}");
        assert!(oracle.justifies(step) && step.technique <= technique, "{step:?}");
    });
    let end = Board::new(Shape::CLASSIC, &oracle.cells);
    assert!(end.is_complete() && !end.has_conflict());
    assert_eq!((explanation.halt, rate(boards.get(0)).difficulty), (Halt::Solved, difficulty));
    let step = explanation.steps.iter().find(|step| step.technique == technique).unwrap();
    assert_eq!(step.sentence, sentence);
}

#[test]
fn naked_single_finishes_a_board_that_needs_it() {
    needs(
        NakedSingle,
        Simple,
        "9.......4.......9.4.....285.1.2.9456....76................2.84...64.5972..8.1....",
        "The cell at row 8, column 2 must be 3, its only remaining candidate.",
    );
}

#[test]
fn hidden_single_finishes_a_board_that_needs_it() {
    needs(
        HiddenSingle,
        Easy,
        ".74..6..535..............2...9...3.1..6.72....3..1.2.......4.....3...8.....2..579",
        "The only place left for 3 in box 5 is row 5, column 4.",
    );
}

#[test]
fn locked_candidates_finishes_a_board_that_needs_it() {
    needs(
        LockedCandidates,
        Intermediate,
        "2.89...43.....3..9..32.75.....16..3......4..7.9.....2..2....7...87...6....5..1...",
        "Every place for 6 in box 3 (r3c8 and r3c9) lies in row 3, so remove 6 from r3c2.",
    );
}

#[test]
fn naked_pair_finishes_a_board_that_needs_it() {
    needs(
        NakedPair,
        Intermediate,
        "..6..2..9..7.1......43.7..13.....4.7........6...9.....8....531..6.7..5....1.2....",
        "Cells r9c4 and r9c9 of row 9 must hold 4 and 8 between them, so remove 4 from r9c1; 8 \
         from r9c7; 4 and 8 from r9c8.",
    );
}

#[test]
fn hidden_pair_finishes_a_board_that_needs_it() {
    needs(
        HiddenPair,
        Intermediate,
        ".3.....7...1.6.5...9...54........9....8..376....7.8...8...1.......94...16......4.",
        "The only places for 3 and 7 in column 5 are r3c5 and r9c5, which have no room for \
         more, so remove 2 and 8 from r3c5; 2, 5 and 8 from r9c5.",
    );
}

#[test]
fn naked_triple_finishes_a_board_that_needs_it() {
    needs(
        NakedTriple,
        Hard,
        "..1..35...6.2..379...........5.........7.........2...1..4.1.9...2.9...847..6..15.",
        "Cells r1c4, r2c5 and r3c4 of box 2 must hold 4, 5 and 8 between them, so remove 4 and \
         8 from r1c5; 4, 5 and 8 from r3c5 and r3c6.",
    );
}

#[test]
fn hidden_triple_finishes_a_board_that_needs_it() {
    needs(
        HiddenTriple,
        Hard,
        ".69..7..17.193...............8....3....15.82..32...7......9..8..87..5.6...37.2...",
        "The only places for 2, 3 and 8 in column 9 are r2c9, r3c9 and r8c9, which have no room \
         for more, so remove 6 from r2c9; 6 and 9 from r3c9; 4 and 9 from r8c9.",
    );
}

#[test]
fn naked_quad_finishes_a_board_that_needs_it() {
    needs(
        NakedQuad,
        Hard,
        "..6..5.8.28.....69..7........5....7.........69...34.....48.27.51........7...6.823",
        "Cells r5c1, r5c6, r5c7 and r5c8 of row 5 must hold 3, 4, 8 and 9 between them, so \
         remove 3 and 4 from r5c2; 3 from r5c3; 9 from r5c4.",
    );
}

#[test]
fn hidden_quad_finishes_a_board_that_needs_it() {
    needs(
        HiddenQuad,
        Hard,
        "28........7..2......57.1...6......4.....54.3631..86...8.9....23.....9.67........5",
        "The only places for 3, 5, 6 and 7 in column 7 are r1c7, r2c7, r3c7 and r6c7, which \
         have no room for more, so remove 1 and 9 from r1c7 and r2c7; 2, 8 and 9 from r3c7.",
    );
}

#[test]
fn x_wing_finishes_a_board_that_needs_it() {
    needs(
        XWing,
        Hard,
        "..3.4...6.....57..1.....3...1.3..86...4.9.5...28...........698..4.........65.8..3",
        "Every place for 2 in columns 1 and 7 lies in rows 1 and 9, which then have no 2 left \
         for another column, so remove 2 from r1c4, r9c5 and r9c8.",
    );
}

#[test]
fn swordfish_finishes_a_board_that_needs_it() {
    needs(
        Swordfish,
        Hard,
        "..9.7...81.42....58.5..3.49....89......4...2...872........4.9..5....7..3.31......",
        "Every place for 1 in rows 5, 6 and 7 lies in columns 2, 6 and 9, which then have no 1 \
         left for another row, so remove 1 from r4c2 and r4c9.",
    );
}

#[test]
fn jellyfish_finishes_a_board_that_needs_it() {
    needs(
        Jellyfish,
        Hard,
        ".53..7...8.......2....3.7.82.1.7......8...3..4..1.8...6...2..7....45.2.3..5......",
        "Every place for 9 in rows 2, 6, 7 and 9 lies in columns 5, 6, 7 and 9, which then have \
         no 9 left for another row, so remove 9 from r1c7, r1c9, r3c6, r4c7, r4c9 and r5c9.",
    );
}

#[test]
fn xy_wing_finishes_a_board_that_needs_it() {
    needs(
        XyWing,
        Hard,
        ".8..29...7.....4...94...6....1...3.8.....5...34.7....183..9...2..5...94....1.....",
        "Cell r1c1 can only be 5 or 6; if it is 5 then r2c2 is 1, and if it is 6 then r8c1 is \
         1; one of those two is always 1, so remove 1 from r3c1 and r8c2.",
    );
}

#[test]
fn xyz_wing_finishes_a_board_that_needs_it() {
    needs(
        XyzWing,
        Hard,
        ".6.........4..398...1..6.....237...5....8..6.5.......24......2...3..1..8...7.8.53",
        "Cell r6c2 can only be 3, 8 or 9; if it is 3 then r3c2 is 9, and if it is 8 then r6c3 \
         is 9; one of the three is always 9, so remove 9 from r4c2.",
    );
}

#[test]
fn techniques_run_out_on_an_expert_board() {
    let mut boards = Boards::new();
    let inkala =
        "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
    boards.push_text(inkala, None).unwrap();
    let (oracle, explanation) = replay(boards.get(0), |_, _| {});
    assert_eq!(oracle.easiest(), None);
    assert_eq!(
        (explanation.halt, rate(boards.get(0)).difficulty),
        (Halt::RanOut(Limit::Time), Expert)
    );
}

#[test]
fn a_full_board_is_simple_and_takes_no_step() {
    let mut boards = Boards::new();
    boards.push_text("1243 3421 4312 2134", None).unwrap();
    let (rating, explanation) = (rate(boards.get(0)), explain(boards.get(0), 1));
    assert_eq!((rating.difficulty, rating.techniques.len()), (Simple, 0));
    assert_eq!((explanation.halt, explanation.steps.len()), (Halt::Solved, 0));
}
