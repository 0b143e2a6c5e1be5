//! Puzzles that are known and not read. Each gets a message that names it.

use serde_json::{Map, Value};

use super::values::is_empty;

/// What to do with a puzzle that another program can open.
pub(super) const EXPORT: &str = "export it as f-puzzles JSON or a link of that kind";

/// Keys under which other programs keep rules. A board is not the same puzzle without them.
const RULE_KEYS: &[&str] = &[
    "arrows",
    "constraints",
    "extra_regions",
    "inequalities",
    "killer_cages",
    "killercage",
    "killercages",
    "thermometers",
    "thermos",
];

/// The same for keys that show which program it is.
const TELLING_KEYS: &[(&str, &str)] = &[
    ("zones", "an ipuz puzzle with zones"),
    ("visual_elements", "a Sudoku-Bench puzzle with visual_elements"),
];

/// The side of a Samurai, and the top left cell of each of its five 9x9 grids.
const SAMURAI_SIDE: usize = 21;
const SAMURAI_GRIDS: [(usize, usize); 5] = [(0, 0), (0, 12), (6, 6), (12, 0), (12, 12)];

pub(super) fn of_text(text: &str) -> Option<String> {
    let is_iss = text.starts_with('.') && text.contains("~R") && !text.contains(' ');
    is_iss.then(|| {
        "this seems to be a string of Interactive Sudoku Solver: list its rules under \"rules\" in JSON".into()
    })
}

pub(super) fn is_key(key: &str) -> bool {
    let mut keys = RULE_KEYS.iter().chain(TELLING_KEYS.iter().map(|(key, _)| key));
    keys.any(|known| known.eq_ignore_ascii_case(key))
}

/// Why a board is not read that has rules under this key.
pub(super) fn of_key(key: &str) -> String {
    match TELLING_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(key)) {
        Some((_, what)) => format!("this seems to be {what}: list its rules under \"rules\""),
        None => format!("the key {key:?} seems to hold rules: list them under \"rules\""),
    }
}

/// For an object in which no board was found. SudokuPad lists each region's cells as pairs.
pub(crate) fn of_members(members: &Map<String, Value>) -> Option<String> {
    let first_cell = &members.get("regions")?[0][0];
    let is_sudokupad = first_cell.is_array() && !is_empty(first_cell);
    is_sudokupad.then(|| format!("this seems to be SudokuPad's own JSON: {EXPORT}"))
}

/// For a board in the API's symbols. A Samurai has clues up to 9 in each of its grids, and no other.
pub(crate) fn of_cells(cells: &[u8]) -> Option<String> {
    if cells.len() != SAMURAI_SIDE * SAMURAI_SIDE {
        return None;
    }
    let clues = || (0..cells.len()).filter(|&cell| cells[cell] != b'.');
    let is_in = |cell: usize, (top, left): (usize, usize)| {
        (top..top + 9).contains(&(cell / SAMURAI_SIDE))
            && (left..left + 9).contains(&(cell % SAMURAI_SIDE))
    };
    let fits =
        |cell: usize| cells[cell] <= b'9' && SAMURAI_GRIDS.iter().any(|&grid| is_in(cell, grid));
    let has_clue = |&grid: &(usize, usize)| clues().any(|cell| is_in(cell, grid));
    let is_samurai = clues().all(fits) && SAMURAI_GRIDS.iter().all(has_clue);
    is_samurai.then(|| "this seems to be a Samurai, and overlapping grids are not supported".into())
}
