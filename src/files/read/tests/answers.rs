//! Which full boards are answers, and to what.

use super::*;

#[test]
fn a_full_line_is_an_answer_only_where_lines_alternate() {
    assert_eq!(boards(format!("{PUZZLE}\n{SOLUTION}\n{OTHER}")), [PUZZLE, SOLUTION, OTHER]);
    let text = format!("{PUZZLE}\n{SOLUTION}\n");
    assert_eq!(boards(&text), [PUZZLE]);
    assert_eq!(boards_with(&text, &with_layout(Layout::Lines)), [PUZZLE, SOLUTION]);
}

#[test]
fn a_full_grid_is_an_answer_if_it_completes_the_puzzle_or_is_called_one() {
    assert_eq!(boards([grid(OTHER), grid(SOLUTION)].join("\n")), [OTHER, SOLUTION]);
    let found = entries([grid(OTHER), grid(SOLUTION)].join("Solution:\n"));
    assert_eq!((found.len(), &found[0].answer[..]), (1, SOLUTION.as_bytes()));
    assert_eq!(boards(format!("[Puzzle]\n{}[State]\n{}", grid(OTHER), grid(PUZZLE))), [OTHER]);
}

#[test]
fn a_board_that_is_named_as_an_answer_is_one_even_if_it_is_wrong() {
    let (puzzle, answer) = (OTHER, SOLUTION);
    let thrice = |record: String, between: &str| [&record[..]; 3].join(between);
    for text in [
        thrice(format!("Puzzle: {puzzle}\nSolution: {answer}\n"), ""),
        thrice(format!("  - puzzle: \"{puzzle}\"\n    solution: \"{answer}\"\n"), ""),
        thrice(
            format!("<game><puzzle>{puzzle}</puzzle><solution>{answer}</solution></game>"),
            "\n",
        ),
        format!("{{\"data\":[{}]}}", thrice(format!("[7,\"{puzzle}\",\"{answer}\"]"), ",")),
    ] {
        assert_eq!(boards(&text), [puzzle; 3], "{text}");
        let found: Vec<_> = entries(&text).into_iter().map(|e| (e.id, e.answer)).collect();
        assert_eq!(found, vec![(String::new(), answer.into()); 3], "{text}");
    }
}

#[test]
fn answers_in_a_list_of_their_own_stop_a_job_that_would_judge_them() {
    for text in [
        format!(r#"{{"puzzles":["{PUZZLE}","{OTHER}"],"solutions":["{SOLUTION}","{SOLUTION}"]}}"#),
        format!(r#"{{"answer":{{"0":"{SOLUTION}"}},"quiz":{{"0":"{PUZZLE}","1":"{OTHER}"}}}}"#),
    ] {
        assert_eq!(boards(&text), [PUZZLE, OTHER]);
        assert_starts(&boards_with(&text, &judging()), &["f:1: the answers under"]);
    }
}
