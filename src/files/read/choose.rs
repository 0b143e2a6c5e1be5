//! Tells the puzzle from its answer and from other fields, by content and by name.

use super::cells::{Cells, PENCILMARKS};

/// What a column or a key holds, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Puzzle,
    Answer,
    Id,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub role: Role,
    /// The name says this and nothing else, as `puzzle` does and `puzzle_source` does not.
    pub exact: bool,
}

impl Name {
    pub fn of(name: &str) -> Self {
        const PUZZLE: &[&str] = &[
            "puzzle", "quiz", "quizze", "question", "board", "grid", "sudoku", "problem", "cell",
            "unsolved", "input",
        ];
        const ANSWER: &[&str] = &["solution", "answer", "solved", "attempt", "output", "target"];
        const ID: &[&str] = &["uuid", "name", "key", "hash"];

        let lower = name.trim().to_lowercase();
        let singular = lower.strip_suffix('s').unwrap_or(&lower);
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let last_word = lower.rsplit(|c: char| !c.is_alphanumeric()).next();
        let (role, exact) = if last_word == Some("id") || name.trim().ends_with("Id") {
            (Role::Id, lower == "id")
        } else if ID.contains(&singular) {
            (Role::Id, false)
        } else if has(ANSWER) && !has(&["unsolved"]) {
            (Role::Answer, ANSWER.contains(&singular))
        } else if has(PUZZLE) {
            (Role::Puzzle, PUZZLE.contains(&singular))
        } else {
            (Role::Other, false)
        };
        Self { role, exact }
    }
}

/// The positions of a record's boards among its fields.
#[derive(Clone, Copy, Debug)]
pub(super) enum Choice {
    None,
    One {
        puzzle: usize,
        answer: Option<usize>,
    },
    /// Both are puzzles, and neither is the other with more cells filled.
    Either(usize, usize),
}

struct Candidate {
    position: usize,
    len: usize,
    is_sound: bool,
    digits: Option<Vec<u8>>,
    /// It has blanks as a puzzle does.
    is_open: bool,
}

/// Picks by content alone. A damaged puzzle comes before a sound solution, so that the one is
/// reported and the other is not taken for it.
pub(super) fn by_content<'a>(fields: impl Iterator<Item = (usize, &'a Cells)>) -> Choice {
    let mut found: Vec<_> = (fields.filter(|(_, cells)| cells.is_boardlike()))
        .map(|(position, cells)| {
            let digits = cells.digits();
            let is_open = match &digits {
                Some(digits) => digits.contains(&0),
                None => cells.blanks() * 5 >= cells.len() || cells.len() == PENCILMARKS,
            };
            let is_sound = digits.is_some() || cells.len() == PENCILMARKS;
            Candidate { position, len: cells.len(), is_sound, digits, is_open }
        })
        .collect();
    let longest = |found: &[Candidate], test: fn(&Candidate) -> bool| {
        found.iter().filter(|c| test(c)).map(|c| c.len).max().unwrap_or(0)
    };
    // Hashes, dates and long numbers look like small boards.
    let board_len = longest(&found, |c| (c.is_sound || c.is_open) && c.len != PENCILMARKS);
    found.retain(|c| c.len * 4 >= board_len);
    let open_len = longest(&found, |c| c.is_open);
    let rank = |c: &Candidate| (c.is_open, c.is_sound && c.len * 5 >= open_len * 4, c.len);
    let Some(mut puzzle) = found.iter().rev().max_by_key(|c| rank(c)) else { return Choice::None };

    let first = puzzle.position;
    let rival = found.iter().find(|c| c.position != first && rank(c) == rank(puzzle));
    if let Some(rival) = rival.filter(|c| c.is_open)
        && let (Some(a), Some(b)) = (&puzzle.digits, &rival.digits)
    {
        let clues = |digits: &[u8]| digits.iter().filter(|&&digit| digit != 0).count();
        let shared = a.iter().zip(b).filter(|(a, b)| a == b && **a != 0).count();
        // An attempt keeps nearly all of its puzzle's clues.
        if shared * 10 < clues(a).min(clues(b)) * 9 {
            return Choice::Either(first, rival.position);
        }
        if (1..clues(a)).contains(&clues(b)) {
            puzzle = rival;
        }
    }
    let cells = if puzzle.len == PENCILMARKS { 81 } else { puzzle.len };
    let others = found.iter().filter(|c| c.position != puzzle.position);
    let answer = others.filter(|c| c.len.abs_diff(cells) * 8 <= cells).min_by_key(|c| !c.is_sound);
    Choice::One { puzzle: puzzle.position, answer: answer.map(|c| c.position) }
}

/// Picks among named fields. A name counts only where the field looks like a board.
pub(super) fn by_name(fields: &[(Name, &Cells)]) -> Choice {
    let among = |test: &dyn Fn(Name) -> bool| {
        let named = fields.iter().enumerate().filter(|(_, (name, _))| test(*name));
        by_content(named.map(|(position, (_, cells))| (position, *cells)))
    };
    let has_puzzle = fields.iter().any(|(name, _)| name.role == Role::Puzzle && name.exact);
    let tests: [&dyn Fn(Name) -> bool; 4] = [
        &|name| name.role == Role::Puzzle && name.exact,
        &|name| name.role == Role::Puzzle,
        &|name| name.role == Role::Other,
        &|name| name.role == Role::Answer && !has_puzzle,
    ];
    match tests.into_iter().map(among).find(|choice| !matches!(choice, Choice::None)) {
        // Where the named puzzle is damaged, a solution under another name must not stand in.
        Some(Choice::One { puzzle, .. })
            if has_puzzle
                && fields[puzzle].0.role != Role::Puzzle
                && !fields[puzzle].1.is_open() =>
        {
            Choice::None
        }
        Some(Choice::One { puzzle, .. }) => {
            Choice::One { puzzle, answer: answer_to(puzzle, fields) }
        }
        choice => choice.unwrap_or(Choice::None),
    }
}

/// The field that holds the answer to the one at `puzzle`.
pub(super) fn answer_to(puzzle: usize, fields: &[(Name, &Cells)]) -> Option<usize> {
    let others = || fields.iter().enumerate().filter(|&(position, _)| position != puzzle);
    let named = || others().filter(|(_, (name, _))| name.role == Role::Answer);
    let is_solution = |cells: &Cells| cells.len() == fields[puzzle].1.len() && cells.is_full();
    // A number under the name "solutions" is a count.
    let is_count = |cells: &Cells| (1..8).contains(&cells.len()) && cells.blanks() < cells.len();
    (named().find(|(_, (_, cells))| cells.is_boardlike()))
        .or_else(|| others().find(|(_, (name, cells))| name.role != Role::Id && is_solution(cells)))
        .or_else(|| named().find(|(_, (name, cells))| name.exact && !is_count(cells)))
        .map(|(position, _)| position)
}

/// The field that names the record.
pub(super) fn id(names: impl Iterator<Item = Name>) -> Option<usize> {
    let ids = names.enumerate().filter(|(_, name)| name.role == Role::Id);
    ids.min_by_key(|(_, name)| !name.exact).map(|(position, _)| position)
}

/// Whether `text` is a long number in exponent notation, such as `4.3E+78`.
pub(super) fn is_rounded(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once(['E', 'e']) else { return false };
    let is_whole = exponent.starts_with('+') || mantissa.contains(['.', ',']);
    is_whole
        && mantissa.starts_with(|c: char| c.is_ascii_digit())
        && mantissa.replace(',', ".").parse::<f64>().is_ok()
        && exponent.parse::<u16>().is_ok_and(|exponent| exponent >= 11)
}
