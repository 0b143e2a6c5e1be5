//! Tells the puzzle from its answer and from other fields, by content and by name.

use super::{
    cells::{Cells, PENCILMARKS},
    entry::{Error, Result},
    options::Options,
};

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

    pub fn is(self, role: Role) -> bool {
        self.role == role && self.exact
    }
}

/// A column or a key of a record, and what it holds. A field of a bare line has an empty key.
pub(super) struct Field {
    pub key: String,
    pub name: Name,
    pub cells: Cells,
}

impl Field {
    pub fn new(key: &str, cells: Cells) -> Self {
        Self { key: key.into(), name: Name::of(key), cells }
    }

    pub fn word(word: &str) -> Self {
        Self::new("", Cells::of_chars(word))
    }

    /// Whether the user gave its key.
    pub fn is_in<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> bool {
        names.into_iter().any(|name| name.eq_ignore_ascii_case(&self.key))
    }

    /// The names of a model's answers have no role, since they may also hold a whole file's boards.
    pub fn names_answer(&self) -> bool {
        let names = ["prediction", "predictions", "predicted", "pred", "response", "completion"];
        self.name.is(Role::Answer) || names.iter().any(|name| name.eq_ignore_ascii_case(&self.key))
    }
}

/// Whether `cells` has blanks as a puzzle does, damaged or not.
pub(super) fn has_blanks(cells: &Cells) -> bool {
    let is_open = cells.digits().map(|digits| digits.contains(&0));
    is_open.unwrap_or(cells.blanks() * 5 >= cells.len() || cells.len() == PENCILMARKS)
}

/// Picks by content alone. A damaged puzzle comes before a sound solution, so that the one is
/// reported and the other is not taken for it.
fn by_content<'a>(fields: impl Iterator<Item = (usize, &'a Cells)>) -> Vec<usize> {
    let is_sound = |cells: &Cells| cells.digits().is_some() || cells.len() == PENCILMARKS;
    let found = fields.filter(|(_, cells)| cells.is_boardlike());
    let found: Vec<_> = found.map(|(at, c)| (at, c, is_sound(c), has_blanks(c))).collect();
    // Hashes, dates and long numbers look like small boards.
    let boards =
        found.iter().filter(|(_, c, sound, open)| (sound | open) && c.len() != PENCILMARKS);
    let board_len = boards.map(|board| board.1.len()).max().unwrap_or(0);
    let found = || found.iter().filter(|board| board.1.len() * 4 >= board_len);
    let open_len = found().filter(|board| board.3).map(|board| board.1.len()).max().unwrap_or(0);
    let rank = |&&(_, cells, is_sound, is_open): &&(usize, &Cells, bool, bool)| {
        (is_open, is_sound && cells.len() * 5 >= open_len * 4, cells.len())
    };
    let Some(best) = found().rev().max_by_key(rank) else { return Vec::new() };
    let rival = found().find(|other| other.0 != best.0 && other.3 && rank(other) == rank(&best));
    let Some((rival, a, b)) = rival.and_then(|r| Some((r.0, best.1.digits()?, r.1.digits()?)))
    else {
        return vec![best.0];
    };
    let clues = |digits: &[u8]| digits.iter().filter(|&&digit| digit != 0).count();
    let shared = a.iter().zip(&b).filter(|(a, b)| a == b && **a != 0).count();
    // An attempt keeps nearly all of its puzzle's clues.
    if shared * 10 < clues(&a).min(clues(&b)) * 9 {
        return vec![best.0, rival];
    }
    vec![if (1..clues(&a)).contains(&clues(&b)) { rival } else { best.0 }]
}

/// The field that is the puzzle, or two that may be because neither is the other with more cells
/// filled. A name counts only where its field looks like a board.
pub(super) fn puzzles(fields: &[Field]) -> Vec<usize> {
    let among = |test: &dyn Fn(Name) -> bool| {
        let named = fields.iter().enumerate().filter(|(_, field)| test(field.name));
        by_content(named.map(|(position, field)| (position, &field.cells)))
    };
    let has_puzzle = fields.iter().any(|field| field.name.is(Role::Puzzle));
    let tests: [&dyn Fn(Name) -> bool; 4] = [
        &|name| name.is(Role::Puzzle),
        &|name| name.role == Role::Puzzle,
        &|name| name.role == Role::Other,
        &|name| name.role == Role::Answer && !has_puzzle,
    ];
    // Where the named puzzle is damaged, a solution under another name must not stand in.
    let stands_in = |at: usize| {
        has_puzzle && fields[at].name.role != Role::Puzzle && !fields[at].cells.is_open()
    };
    let found = tests.into_iter().map(among).find(|found| !found.is_empty());
    found.filter(|found| !matches!(found[..], [at] if stands_in(at))).unwrap_or_default()
}

/// The fields that may answer the one at `puzzle`.
fn answers(puzzle: usize, fields: &[Field]) -> Vec<usize> {
    let size = Some(fields[puzzle].cells.len()).filter(|&len| len != PENCILMARKS).unwrap_or(81);
    let is_answer = |field: &Field| {
        let cells = &field.cells;
        let is_like = cells.len().abs_diff(size) * 8 <= size && cells.is_boardlike();
        // An empty field may be an answer too, but a count or a flag is none.
        field.names_answer() && (cells.is_missing() || cells.len() >= 8)
            || field.name.role == Role::Answer && cells.is_boardlike()
            || field.name.role != Role::Id && is_like && (field.key.is_empty() || cells.is_full())
    };
    let is_excuse = |field: &Field| {
        let text = field.cells.text().to_lowercase();
        let is_flag = ["true", "false", "yes", "no", "y", "n"].contains(&&text[..]);
        field.names_answer() && !is_flag && text.trim_end_matches('+').parse::<f64>().is_err()
    };
    let all = |test: &dyn Fn(&Field) -> bool| -> Vec<usize> {
        (0..fields.len()).filter(|&at| at != puzzle && test(&fields[at])).collect()
    };
    let mut found = all(&is_answer);
    // Beside a sound board, a nameless field that is none is a hash or the like.
    if found.iter().any(|&at| fields[at].cells.digits().is_some()) {
        found.retain(|&at| !fields[at].key.is_empty() || fields[at].cells.digits().is_some());
    }
    if found.is_empty() { all(&is_excuse) } else { found }
}

/// The positions of a record's puzzle, which may be `known`, and of its answer.
pub(super) fn pick(
    line: u64,
    fields: &[Field],
    known: Option<usize>,
    options: &Options,
) -> Result<Option<(usize, Option<usize>)>> {
    let stated = |name| fields.iter().position(|field| field.is_in(name));
    let known = known.or(stated(&options.column));
    let puzzle = match known.map_or_else(|| puzzles(fields), |at| vec![at])[..] {
        [] => return Ok(None),
        [puzzle] => puzzle,
        [a, b, ..] => return Err(either(line, "puzzle", [a, b], fields)),
    };
    match answers(puzzle, fields)[..] {
        _ if options.answer_column.is_some() => Ok(Some((puzzle, stated(&options.answer_column)))),
        [a, b, ..] if options.answers => Err(either(line, "answer", [a, b], fields)),
        ref found => Ok(Some((puzzle, found.first().copied()))),
    }
}

/// The error for two fields that may both be the puzzle, or the answer.
pub(super) fn either(line: u64, what: &str, both: [usize; 2], fields: &[Field]) -> Error {
    let [a, b] = both.map(|at| match &fields[at].key[..] {
        "" => format!("the field that starts {:.12}", fields[at].cells.text()),
        key => format!("{key:?}"),
    });
    let flag = if what == "answer" { "--answer-column" } else { "--column" };
    Error::Line(line, format!("the {what} is in either {a} or {b}: pass {flag} NAME, or a number"))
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
