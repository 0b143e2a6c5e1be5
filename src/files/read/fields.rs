//! Tells the puzzle from its answer and from other fields, by content and by name.

use super::{
    cells::{Cells, MIN_CLUES, MOST, NEARLY_ALL, PENCILMARKS, Share},
    entry::{Error, Result},
    options::Options,
};
use crate::files::variant::{Variant, jigsaw};

/// The blanks that tell a damaged puzzle from a damaged solution.
const OPEN: Share = Share(1, 5);
/// The cells that a field needs beside a board, since hashes and dates look like small ones.
const RIVAL: Share = Share(1, 4);
/// How near to its puzzle's length a damaged answer is.
pub(super) const ANSWER: Share = Share(7, 8);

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
        } else if has(ANSWER) && !has(&["unsolved"]) || lower == "progress" {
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
    /// If the field is prose, the boards in it.
    pub boards: Option<Vec<Cells>>,
}

impl Field {
    pub fn new(key: &str, cells: Cells) -> Self {
        Self { key: key.into(), name: Name::of(key), cells, boards: None }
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

/// Takes a jigsaw's regions out of the field that maps them, if one stands beside a board of its size.
pub(super) fn take_regions(fields: &mut [Field]) -> Option<Variant> {
    let map = |(at, field): (usize, &Field)| {
        let is_named = field.name.exact || field.name.role == Role::Answer || field.names_answer();
        let regions = if is_named { None } else { jigsaw::of_field(&field.cells.codes) }?;
        let alike = fields.iter().filter(|other| other.cells.board_cells() == field.cells.len());
        (alike.count() > 1).then_some((at, regions))
    };
    let (at, regions) = fields.iter().enumerate().find_map(map)?;
    fields[at].cells = Cells::default();
    Some(regions)
}

/// Whether `cells` has blanks as a puzzle does, damaged or not.
pub(super) fn has_blanks(cells: &Cells) -> bool {
    let is_open = cells.digits().map(|digits| digits.contains(&0));
    is_open.unwrap_or(OPEN.is_met(cells.blanks(), cells.len()) || cells.len() == PENCILMARKS)
}

/// A field that looks like a board.
struct Contender<'a> {
    at: usize,
    cells: &'a Cells,
    is_sound: bool,
    is_open: bool,
}

/// Picks by content alone. A damaged puzzle comes before a sound solution, so that the one is
/// reported and the other is not taken for it.
fn by_content(fields: &[Field], test: impl Fn(Name) -> bool) -> Vec<usize> {
    let is_found = |&at: &usize| test(fields[at].name) && fields[at].cells.is_boardlike();
    let found: Vec<_> = (0..fields.len()).filter(is_found).collect();
    if found.len() < 2 {
        return found;
    }
    let contender = |at: usize| {
        let cells = &fields[at].cells;
        let is_sound = cells.digits().is_some() || cells.len() == PENCILMARKS;
        Contender { at, cells, is_sound, is_open: has_blanks(cells) }
    };
    let mut found: Vec<_> = found.into_iter().map(contender).collect();
    let boards = found.iter().filter(|it| it.is_sound || it.is_open).map(|it| it.cells.len());
    let board_len = boards.filter(|&len| len != PENCILMARKS).max().unwrap_or(0);
    found.retain(|it| RIVAL.is_met(it.cells.len(), board_len));
    let open_len = found.iter().filter(|it| it.is_open).map(|it| it.cells.len()).max().unwrap_or(0);
    let rank = |it: &&Contender| {
        (it.is_open, it.is_sound && MOST.is_met(it.cells.len(), open_len), it.cells.len())
    };
    let Some(best) = found.iter().rev().max_by_key(rank) else { return Vec::new() };
    let rival = found.iter().find(|it| it.at != best.at && it.is_open && rank(it) == rank(&best));
    let Some(rival) = rival else { return vec![best.at] };
    let Some((a, b)) = best.cells.digits().zip(rival.cells.digits()) else { return vec![best.at] };
    let clues = |digits: &[u8]| digits.iter().filter(|&&digit| digit != 0).count();
    let shared = a.iter().zip(&b).filter(|(a, b)| a == b && **a != 0).count();
    if !NEARLY_ALL.is_met(shared, clues(&a).min(clues(&b))) {
        return vec![best.at, rival.at];
    }
    vec![if (1..clues(&a)).contains(&clues(&b)) { rival.at } else { best.at }]
}

/// The field that is the puzzle, or two that may be because neither is the other with more cells
/// filled. A name counts only where its field looks like a board.
pub(super) fn puzzles(fields: &[Field]) -> Vec<usize> {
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
    let found =
        tests.into_iter().map(|test| by_content(fields, test)).find(|found| !found.is_empty());
    found.filter(|found| !matches!(found[..], [at] if stands_in(at))).unwrap_or_default()
}

/// The fields that may answer the one at `puzzle`.
fn answers(puzzle: usize, fields: &[Field]) -> Vec<usize> {
    let size = fields[puzzle].cells.board_cells();
    let is_answer = |field: &Field| {
        let cells = &field.cells;
        let kept = size.checked_sub(cells.len().abs_diff(size));
        let is_like = kept.is_some_and(|kept| ANSWER.is_met(kept, size)) && cells.is_boardlike();
        // An empty field may be an answer too, but a count or a flag is none.
        field.names_answer() && (cells.is_missing() || cells.len() >= MIN_CLUES)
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
    if found.len() > 1 && found.iter().any(|&at| fields[at].cells.digits().is_some()) {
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
    let Some(at) = memchr::memchr2(b'E', b'e', text.as_bytes()) else { return false };
    let (mantissa, exponent) = (&text[..at], &text[at + 1..]);
    let is_whole = exponent.starts_with('+') || mantissa.contains(['.', ',']);
    is_whole
        && mantissa.starts_with(|c: char| c.is_ascii_digit())
        && mantissa.replace(',', ".").parse::<f64>().is_ok()
        && exponent.parse::<u16>().is_ok_and(|exponent| exponent >= 11)
}
