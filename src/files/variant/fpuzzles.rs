//! The JSON of f-puzzles, which SudokuPad and other setting tools also write.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    stated::{Puzzle, Rule, Variant, numbered},
    values::{cell_name, coordinates, is_empty, named_cell, optional, wholes},
};
use crate::board::{RuleKind as Kind, Rules, Shape, bit, symbols};

/// Keys that have no bearing on the solution, or are read apart from the rules.
const INERT: &[&str] = &[
    "author",
    "disabledlogic",
    "foglight",
    "fogofwar",
    "grid",
    "highlightConflicts",
    "metadata",
    "size",
    "solution",
    "successMessage",
    "title",
    "truecandidatesoptions",
];

/// Keys that state rules in words.
const WORDS: &[&str] = &["rules", "ruleset"];

/// Keys that only draw, though often for a rule that the puzzle states in words.
const DRAWINGS: &[&str] = &["cage", "circle", "line", "rectangle", "text"];

/// The keys of the rules that are read.
const RULES: &[&str] = &[
    "antiking",
    "antiknight",
    "arrow",
    "betweenline",
    "clone",
    "columnindexer",
    "diagonal+",
    "diagonal-",
    "difference",
    "disjointgroups",
    "entropicline",
    "even",
    "extraregion",
    "killercage",
    "littlekillersum",
    "maximum",
    "minimum",
    "negative",
    "nonconsecutive",
    "odd",
    "palindrome",
    "quadruple",
    "ratio",
    "regionsumline",
    "renban",
    "rowindexer",
    "sandwichsum",
    "skyscraper",
    "slowthermometer",
    "thermometer",
    "whispers",
    "xsum",
    "xv",
    "zipperline",
];

#[derive(Deserialize)]
struct Cell {
    #[serde(default)]
    value: Value,
    #[serde(default)]
    given: bool,
    /// Absent for a cell in its box, and null for one in no region.
    #[serde(default = "in_its_box")]
    region: Value,
    #[serde(default, rename = "givenPencilMarks")]
    pencilmarks: Value,
}

fn in_its_box() -> Value {
    Value::Bool(false)
}

/// One mark on the board. Each kind uses a few of the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Mark {
    cell: String,
    cells: Vec<String>,
    #[serde(rename = "cloneCells")]
    clones: Vec<String>,
    lines: Vec<Vec<String>>,
    value: Value,
    values: Vec<u32>,
}

/// Whether [`read`] needs this key's value. Of any other, it is enough to know that it is there.
pub(crate) fn is_key(key: &str) -> bool {
    matches!(key, "grid" | "metadata" | "title")
        || [RULES, DRAWINGS, WORDS].iter().any(|keys| keys.contains(&key))
}

/// Whether a value is a list of marks on cells with names such as `R1C9`.
pub(crate) fn is_marks(value: &Value) -> bool {
    let names = [&value[0]["cell"], &value[0]["cells"][0], &value[0]["lines"][0][0]];
    names.iter().filter_map(|name| name.as_str()).any(|name| coordinates(name).is_some())
}

/// Whether the value of the key `grid` is that of f-puzzles: rows of objects.
pub(crate) fn is_grid(grid: &Value) -> bool {
    let is_row =
        |row: &Value| row.as_array().is_some_and(|cells| cells.iter().all(Value::is_object));
    grid[0][0].is_object() && grid.as_array().is_some_and(|rows| rows.iter().all(is_row))
}

pub(crate) fn read(file: &Map<String, Value>) -> Result<Puzzle, String> {
    let rows = Vec::<Vec<Cell>>::deserialize(file.get("grid").unwrap_or(&Value::Null));
    let rows = rows.map_err(|error| format!("grid: {error}"))?;
    let side = rows.len();
    if !(2..=Rules::MAX_SIDE).contains(&side) || rows.iter().any(|row| row.len() != side) {
        return Err("grid: expected a square from 2x2 to 16x16".into());
    }
    let grid: Vec<_> = rows.into_iter().flatten().collect();
    let mut reader = Reader { file, side: side as u32, rules: Vec::new() };
    for (key, value) in file.iter().filter(|(_, value)| !is_empty(value)) {
        if ![INERT, DRAWINGS, WORDS].iter().any(|keys| keys.contains(&key.as_str())) {
            let name: String = key.chars().take(40).collect();
            reader.key(key, value).map_err(|why| format!("f-puzzles {name:?}: {why}"))?;
        }
    }
    let clue = |(index, cell): (usize, &Cell)| match digit(&cell.value, side) {
        _ if !cell.given || is_empty(&cell.value) => Ok(0),
        Some(digit) => Ok(digit),
        None => {
            Err(format!("grid: the clue at {} is not from 1 to {side}", cell_name(index, side)))
        }
    };
    Ok(Puzzle {
        title: file.get("title").and_then(Value::as_str).unwrap_or_default().into(),
        cells: grid.iter().enumerate().map(clue).collect::<Result<_, _>>()?,
        marks: marks(&grid, side)?,
        solution: file.get("solution").and_then(|value| solution(value, side)),
        variant: Variant { rules: reader.rules, unread: unread(file), ..regions(&grid, side)? },
    })
}

fn digit(value: &Value, side: usize) -> Option<u8> {
    let number = optional(value).ok().flatten()?;
    (1..=side as u32).contains(&number).then_some(number as u8)
}

/// A list of digits, perhaps in rows, or a text.
fn solution(value: &Value, side: usize) -> Option<String> {
    match value {
        Value::Array(items) => {
            let cells = items
                .iter()
                .flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
            Some(symbols::to_string(
                &cells.map(|cell| digit(cell, side).unwrap_or(0)).collect::<Vec<_>>(),
            ))
        }
        Value::String(text) => Some(text.clone()),
        _ if is_empty(value) => None,
        other => Some(other.to_string()),
    }
}

/// Given pencilmarks are a cell's only candidates. Nothing, if no cell has any.
fn marks(grid: &[Cell], side: usize) -> Result<Vec<u32>, String> {
    if grid.iter().all(|cell| is_empty(&cell.pencilmarks)) {
        return Ok(Vec::new());
    }
    let is_digit = |&digit: &u32| (1..=side as u32).contains(&digit);
    let set = |(index, cell): (usize, &Cell)| match wholes(&cell.pencilmarks) {
        _ if is_empty(&cell.pencilmarks) => Ok((1 << side) - 1),
        Ok(digits) if digits.iter().all(is_digit) => {
            Ok(digits.iter().fold(0, |set, &digit| set | bit(digit as u8)))
        }
        _ => Err(format!(
            "grid: the pencilmarks at {} are not from 1 to {side}",
            cell_name(index, side)
        )),
    };
    grid.iter().enumerate().map(set).collect()
}

/// The keys that may stand for a rule, and are not read.
fn unread(file: &Map<String, Value>) -> Vec<String> {
    // A setting tool draws some rules that it also states, and says so.
    let is_loose = |drawing: &Value| {
        ["fromConstraint", "isNewConstraint"].iter().all(|key| is_empty(&drawing[key]))
    };
    let is_drawn = |key: &&&str| {
        let drawings = file.get(**key).filter(|all| !is_empty(all));
        drawings.is_some_and(|all| all.as_array().is_none_or(|all| all.iter().any(is_loose)))
    };
    let is_worded = |key: &&&str| {
        let inner = file.get("metadata").map(|metadata| &metadata[**key]);
        file.get(**key).into_iter().chain(inner).any(|words| !is_empty(words))
    };
    let keys = DRAWINGS.iter().filter(is_drawn).chain(WORDS.iter().filter(is_worded));
    keys.map(|&key| key.into()).collect()
}

fn regions(grid: &[Cell], side: usize) -> Result<Variant, String> {
    let shape = Shape::for_side(side).unwrap_or(Shape::without_boxes(side));
    let boxes = || (0..grid.len()).map(|cell| shape.units_of(cell)[2] as u64);
    let region = |((index, cell), block): ((usize, &Cell), u64)| match &cell.region {
        Value::Bool(false) => Ok(block),
        region => region
            .as_u64()
            .ok_or_else(|| format!("grid: {} is in no region", cell_name(index, side))),
    };
    let regions = grid.iter().enumerate().zip(boxes()).map(region);
    let regions = numbered(regions.collect::<Result<Vec<_>, _>>()?);
    if shape.has_boxes() && regions == numbered(boxes()) {
        return Ok(Variant { shape: Some(shape), ..Variant::default() });
    }
    Ok(Variant { regions, ..Variant::default() })
}

struct Reader<'a> {
    file: &'a Map<String, Value>,
    side: u32,
    rules: Vec<Rule>,
}

const UNKNOWN: &str = "this rule is not supported";

impl Reader<'_> {
    fn key(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let has = |key: &str| self.file.get(key).is_some_and(|value| !is_empty(value));
        let kind = match key {
            "diagonal-" => Kind::Diagonal,
            "diagonal+" => Kind::Antidiagonal,
            "antiknight" => Kind::AntiKnight,
            "antiking" => Kind::AntiKing,
            "disjointgroups" => Kind::DisjointGroups,
            "nonconsecutive" if has("difference") || has("ratio") => Kind::NegativeConsecutive,
            "nonconsecutive" => Kind::NonConsecutive,
            "negative" => return self.negatives(value),
            _ if !RULES.contains(&key) => return Err(UNKNOWN.into()),
            _ => {
                let marks = Vec::<Mark>::deserialize(value).map_err(|error| error.to_string())?;
                return marks.iter().try_for_each(|mark| self.mark(key, mark, &marks));
            }
        };
        self.add(kind, Vec::new(), 0)
    }

    fn negatives(&mut self, value: &Value) -> Result<(), String> {
        for name in Vec::<String>::deserialize(value).map_err(|error| error.to_string())? {
            let kind = match &name[..] {
                "difference" => Kind::NegativeConsecutive,
                "ratio" => Kind::NegativeDouble,
                "xv" => Kind::NegativeXv,
                // Fog only hides cells from the player.
                "foglight" => continue,
                _ => {
                    return Err(format!(
                        "the negative of {:?} is not supported",
                        format!("{name:.40}")
                    ));
                }
            };
            self.add(kind, Vec::new(), 0)?;
        }
        Ok(())
    }

    /// Reads one of `all` the marks under a key.
    fn mark(&mut self, key: &str, mark: &Mark, all: &[Mark]) -> Result<(), String> {
        let (cells, value) = (self.cells(&mark.cells), optional(&mark.value));
        match key {
            "killercage" => self.add(Kind::Cage, cells?, value?.unwrap_or(0)),
            "extraregion" => self.add(Kind::Distinct, cells?, 0),
            "littlekillersum" => value?.map_or(Ok(()), |total| self.add(Kind::Sum, cells?, total)),
            "sandwichsum" => self.outside(Kind::Sandwich, &mark.cell, value?),
            "skyscraper" => self.outside(Kind::Skyscraper, &mark.cell, value?),
            "xsum" => self.outside(Kind::XSum, &mark.cell, value?),
            "columnindexer" => self.add(Kind::ColumnIndexer, cells?, 0),
            "rowindexer" => self.add(Kind::RowIndexer, cells?, 0),
            "xv" => match mark.value.as_str() {
                Some("X" | "x") => self.add(Kind::Sum, cells?, 10),
                Some("V" | "v") => self.add(Kind::Sum, cells?, 5),
                _ => Err("each must be an X or a V".into()),
            },
            "difference" => match value? {
                None | Some(1) => self.add(Kind::Consecutive, cells?, 0),
                Some(other) => Err(format!("a difference of {other} is not supported")),
            },
            "ratio" => match value? {
                None | Some(2) => self.add(Kind::Double, cells?, 0),
                Some(other) => Err(format!("a ratio of {other} is not supported")),
            },
            "even" => self.add(Kind::Even, vec![self.cell(&mark.cell)?], 0),
            "odd" => self.add(Kind::Odd, vec![self.cell(&mark.cell)?], 0),
            "maximum" | "minimum" => self.extreme(mark, all, key == "maximum"),
            "quadruple" if mark.values.is_empty() => Ok(()),
            "quadruple" => {
                self.push(Rule { digits: mark.values.clone(), ..Rule::new(Kind::Quad, cells?, 0) })
            }
            "clone" if mark.cells.len() != mark.clones.len() => {
                Err("the two parts differ in size".into())
            }
            "clone" => (cells?.into_iter().zip(self.cells(&mark.clones)?))
                .try_for_each(|(a, b)| self.add(Kind::Palindrome, vec![a, b], 0)),
            "arrow" => self.arrows(cells?, &mark.lines),
            "zipperline" => self.lines(Kind::Zipper, mark, 0),
            "entropicline" => self.lines(Kind::Entropic, mark, 0),
            "slowthermometer" => self.lines(Kind::SlowThermometer, mark, 0),
            "thermometer" => self.lines(Kind::Thermometer, mark, 0),
            "palindrome" => self.lines(Kind::Palindrome, mark, 0),
            "betweenline" => self.lines(Kind::Between, mark, 0),
            "renban" => self.lines(Kind::Renban, mark, 0),
            "regionsumline" => self.lines(Kind::RegionSum, mark, 0),
            "whispers" => self.lines(Kind::Whisper, mark, value?.unwrap_or(self.side.div_ceil(2))),
            _ => Err(UNKNOWN.into()),
        }
    }

    fn lines(&mut self, kind: Kind, mark: &Mark, value: u32) -> Result<(), String> {
        for line in &mark.lines {
            let mut cells = self.cells(line)?;
            // A renban is a set of cells, whose line may branch by going back over itself.
            if kind == Kind::Renban {
                let mut is_seen = [false; Rules::MAX_RULE_CELLS];
                cells.retain(|&cell| !std::mem::replace(&mut is_seen[cell as usize], true));
            }
            self.add(kind, cells, value)?;
        }
        Ok(())
    }

    /// A circle of several cells is a number, which is read from the top left.
    fn arrows(&mut self, mut circle: Vec<u32>, lines: &[Vec<String>]) -> Result<(), String> {
        circle.sort_unstable();
        let digits = if circle.len() > 1 { circle.len() as u32 } else { 0 };
        for line in lines {
            match self.cells(line)?.split_first() {
                Some((start, shaft)) if circle.contains(start) => {
                    self.add(Kind::Arrow, [&circle, shaft].concat(), digits)?;
                }
                _ => return Err("each line must start in its circle".into()),
            }
        }
        Ok(())
    }

    /// The cell is above, or below, each neighbour that lacks the same mark.
    fn extreme(&mut self, mark: &Mark, all: &[Mark], is_maximum: bool) -> Result<(), String> {
        let (cell, side) = (self.cell(&mark.cell)?, self.side);
        let marked: Vec<_> = all
            .iter()
            .take(Rules::MAX_RULE_CELLS)
            .filter_map(|mark| self.cell(&mark.cell).ok())
            .collect();
        let distance = |other: u32| {
            (cell / side).abs_diff(other / side) + (cell % side).abs_diff(other % side)
        };
        for other in
            (0..side * side).filter(|other| distance(*other) == 1 && !marked.contains(other))
        {
            self.add(
                Kind::Greater,
                if is_maximum { vec![cell, other] } else { vec![other, cell] },
                0,
            )?;
        }
        Ok(())
    }

    /// The clue stands just off the board, at either end of its row or column.
    fn outside(&mut self, kind: Kind, name: &str, value: Option<u32>) -> Result<(), String> {
        let Some(value) = value else { return Ok(()) };
        let unknown = || format!("{:?} is not a place such as R0C9", format!("{name:.20}"));
        let (side, (row, column)) = (self.side, coordinates(name).ok_or_else(unknown)?);
        let mut cells: Vec<_> = match [row, column].map(|at| (1..=side).contains(&at)) {
            [true, false] => (0..side).map(|i| (row - 1) * side + i).collect(),
            [false, true] => (0..side).map(|i| i * side + column - 1).collect(),
            _ => return Err(format!("R{row}C{column} is not beside a row or a column")),
        };
        // A sandwich is the same from both ends.
        if row.max(column) > side && kind != Kind::Sandwich {
            cells.reverse();
        }
        self.add(kind, cells, value)
    }

    fn add(&mut self, kind: Kind, cells: Vec<u32>, value: u32) -> Result<(), String> {
        self.push(Rule::new(kind, cells, value))
    }

    fn push(&mut self, rule: Rule) -> Result<(), String> {
        self.rules.push(rule);
        match self.rules.len() {
            ..=Rules::MAX_RULES => Ok(()),
            _ => Err(format!("the puzzle has more than the limit of {} rules", Rules::MAX_RULES)),
        }
    }

    fn cells(&self, names: &[String]) -> Result<Vec<u32>, String> {
        names.iter().map(|name| self.cell(name)).collect()
    }

    fn cell(&self, name: &str) -> Result<u32, String> {
        named_cell(name, self.side as usize)
    }
}
