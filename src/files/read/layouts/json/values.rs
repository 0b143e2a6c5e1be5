//! What the arrays and objects of a JSON file hold.

use serde_json::{Map, Value};

use crate::files::read::{extract, parser::*, prose};

/// The most boards that one object holds before they are taken as a list with keys for ids.
pub(super) const MAX_MEMBERS: usize = 64;

/// What a value turned out to be.
pub(super) enum Node {
    /// A number, `null` or a string, and whether it is a string.
    Text(String, bool),
    /// An array of cells.
    Cells(Cells),
    Board(Box<Draft>),
    /// An object with no board, and its members that may state rules.
    Bare(Map<String, Value>),
    /// A list whose boards have been sent on.
    Sent,
}

pub(super) fn no_board(line: u64) -> Draft {
    Draft::damaged(line, Cells::default(), "this record has no board")
}

/// An array: the cells of a row or a board, the rows of a grid, or a list of boards.
pub(super) struct Array<'a> {
    options: &'a Options,
    pub cells: Cells,
    rows: Vec<Row>,
    /// Whether rows of 16 cells are 4x4 boards, once that is known.
    are_4x4: Option<bool>,
    pub drafts: Vec<Draft>,
    boards: usize,
    /// It may be a row or a tuple such as `[id, puzzle]`, where short strings are no damage.
    is_inner: bool,
    /// Items that are damaged boards if this turns out to be a list.
    strays: Vec<Draft>,
}

impl<'a> Array<'a> {
    pub fn new(options: &'a Options, is_inner: bool) -> Self {
        let (cells, are_4x4) = (Cells::of_words([""; 0]), options.are_4x4());
        let (rows, drafts, boards, strays) = Default::default();
        Self { options, cells, rows, are_4x4, drafts, boards, is_inner, strays }
    }

    pub fn push(&mut self, line: u64, node: Node) -> Result {
        let row = match node {
            Node::Sent => return Ok(()),
            Node::Board(draft) => return self.push_board(*draft),
            Node::Bare(_) => return self.push_stray(no_board(line)),
            Node::Cells(cells) => Row { line, cells, ..Row::default() },
            Node::Text(text, is_string) => {
                if text.len() >= cells::MIN_BOARD && !cells::is_plain(text.as_bytes()) {
                    if let Some(draft) = Draft::of_notation(line, &text, self.options) {
                        return self.push_board(draft);
                    }
                    if self.options.extracts() && text.contains(char::is_alphabetic) {
                        let mut boards = prose::boards(&text).into_iter();
                        return boards
                            .try_for_each(|cells| self.push_board(Draft::new(line, cells)));
                    }
                }
                let is_long = is_string && text.len() >= 4;
                let cells =
                    if is_long { row::flatten(text.as_bytes()) } else { Cells::of_chars(&text) };
                match (is_long && cells.len() < cells::SURE_BOARD)
                    .then(|| Row::parse(line, &text))
                    .flatten()
                {
                    Some(row) => row,
                    None if is_long && cells.is_boardlike() => {
                        Row { line, cells, ..Row::default() }
                    }
                    None => {
                        self.cells.codes.truncate(2 * cells::PENCILMARKS);
                        self.cells.push_word(text.trim().as_bytes());
                        return self.push_stray(Draft::new(line, cells));
                    }
                }
            }
        };
        if row.width() <= MAX_WIDTH {
            self.rows.extend((row.width() >= 4).then_some(row));
            return self.cut_rows(false);
        }
        // In a tuple, a full board after the first is its answer.
        let cues = [Cue::Puzzle, Cue::Answer];
        let cue = cues.get(self.boards).copied().filter(|_| self.is_inner).unwrap_or_default();
        self.push_board(Draft { cue, ..Draft::new(line, row.cells) })
    }

    /// Makes boards of the rows: of `all`, or of those that later rows cannot change.
    pub fn cut_rows(&mut self, all: bool) -> Result {
        while self.rows.len() > if all { 0 } else { LOOKAHEAD } {
            let (count, top) = (self.rows.len(), &self.rows[..self.rows.len().min(16)]);
            if self.are_4x4.is_none() && top[0].cells.digits().is_some() {
                self.are_4x4 = Some(row::are_4x4(top, !all || count % 16 == 0)?);
            }
            let alike = |&side: &usize| top.iter().filter(|row| row.width() == side).count();
            let side = top.iter().map(Row::width).rev().max_by_key(alike).unwrap_or(1);
            if self.are_4x4 == Some(true) || count == 1 {
                let Row { line, cells, is_number, .. } = self.rows.remove(0);
                self.drafts.extend((!is_number).then(|| Draft::new(line, cells)));
            } else {
                let rows = self.rows.drain(..if count < 2 * side { count } else { side });
                self.drafts
                    .push(Draft { cue: Cue::Puzzle, ..Draft::of_rows(rows.as_slice(), side) });
            }
        }
        Ok(())
    }

    fn push_stray(&mut self, draft: Draft) -> Result {
        match self.is_inner {
            false if self.boards > 0 => return self.push_board(draft),
            false if self.strays.len() < MAX_MEMBERS => self.strays.push(draft),
            _ => {}
        }
        Ok(())
    }

    fn push_board(&mut self, draft: Draft) -> Result {
        self.boards += 1;
        self.drafts.append(&mut self.strays);
        self.cut_rows(true).map(|()| self.drafts.push(draft))
    }
}

/// An object: a record of one puzzle, or boards by their names.
pub(super) struct Object<'a> {
    options: &'a Options,
    /// The members that may be boards, and the rest of the draft of each.
    pub fields: Vec<Field>,
    drafts: Vec<Draft>,
    /// One of them is named as the puzzle, and looks like one.
    pub has_puzzle: bool,
    /// The key that names the record best, and its value.
    id: Option<(IdRank, String)>,
    pub carried: Vec<Option<String>>,
}

/// The lowest wins: `id`, then a key that ends in it, then the first by the alphabet.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IdRank {
    is_inexact: bool,
    is_another_word: bool,
    key: String,
}

impl IdRank {
    fn of(field: &Field) -> Self {
        let key = if field.name.exact { String::new() } else { field.key.to_lowercase() };
        Self { is_inexact: !field.name.exact, is_another_word: !key.ends_with("id"), key }
    }
}

impl<'a> Object<'a> {
    pub fn new(options: &'a Options) -> Self {
        let carried = vec![None; options.carry.len()];
        let (fields, drafts, has_puzzle, id) = Default::default();
        Self { options, fields, drafts, has_puzzle, id, carried }
    }

    pub fn carry(&mut self, at: usize, value: &Value) {
        let text = value.as_str().or(value.is_null().then_some("")).map(str::trim);
        self.carried[at] = Some(text.map_or_else(|| value.to_string(), String::from));
    }

    pub fn push(&mut self, field: &Field, line: u64, node: Node) {
        let is_stated = field.is_in(self.options.column.iter().chain(&self.options.answer_column));
        let is_named = is_stated || field.name.exact || field.names_answer();
        let mut boards = None;
        let mut draft = match node {
            Node::Text(text, _) if field.name.role == Role::Id && !is_stated => {
                let rank = IdRank::of(field);
                if self.id.as_ref().is_none_or(|(known, _)| rank < *known) {
                    self.id = Some((rank, text));
                }
                return;
            }
            // Even commas alone make only one cell more than their number.
            Node::Text(text, _) if !is_named && text.len() + 1 < cells::MIN_BOARD => return,
            Node::Text(text, _) => {
                let mut draft;
                (draft, boards) = Draft::of_text(line, &text, self.options);
                if field.name.role == Role::Puzzle && boards.is_none() {
                    draft.blame_prose(&text);
                }
                draft
            }
            Node::Cells(cells) if !cells.is_empty() || field.names_answer() => {
                Draft::new(line, cells)
            }
            Node::Board(draft) => *draft,
            _ => return,
        };
        // Dates and long numbers look like damaged small boards, so these need a name.
        let cells = std::mem::take(&mut draft.puzzle);
        let is_long = cells.len() >= cells::LONG_WORD || field.name.role == Role::Puzzle;
        let is_board = (is_long || cells.digits().is_some()) && cells.is_boardlike()
            || boards.as_ref().is_some_and(|boards| !boards.is_empty());
        // A puzzle that is refused has no cells, and must not vanish for that.
        let is_refused = cells.is_empty() && draft.fault.is_some();
        if is_named || is_board || is_refused {
            self.has_puzzle |= field.name.is(Role::Puzzle) && (cells.is_boardlike() || is_board);
            self.fields.push(Field { key: field.key.clone(), name: field.name, cells, boards });
            self.drafts.push(draft);
        }
    }

    /// Every member as a board of its own.
    pub fn take_all(&mut self) -> Vec<Draft> {
        self.has_puzzle = false;
        let members = self.fields.drain(..).zip(self.drafts.drain(..));
        let boards = members.filter(|(field, draft)| {
            let is_refused = field.cells.is_empty() && draft.fault.is_some();
            field.name.role != Role::Answer && (field.cells.is_boardlike() || is_refused)
        });
        let named = |(Field { key, cells, .. }, draft): (Field, Draft)| Draft {
            id: if draft.id.is_empty() { key } else { draft.id },
            puzzle: cells,
            ..draft
        };
        boards.map(named).collect()
    }

    /// The object's boards. `has_lists` says that it has given some already.
    pub fn finish(mut self, line: u64, has_lists: bool) -> Result<Vec<Draft>> {
        if self.options.extracts() {
            extract::settle(&mut self.fields, self.options);
        }
        let regions = fields::take_regions(&mut self.fields).unwrap_or_default();
        let (options, fields, has_puzzle) = (self.options, &self.fields, self.has_puzzle);
        let boards = || fields.iter().filter(|field| field.cells.is_boardlike());
        let is_answer =
            |field: &&Field| field.name.role == Role::Answer || field.is_in(&options.answer_column);
        if has_lists
            && options.answers
            && !has_puzzle
            && let Some(Field { key, .. }) = boards().find(is_answer)
        {
            let why = format!(
                "the answers under {key:?} stand apart from their puzzles, and were not judged: \
                 save each puzzle and its answer as one record"
            );
            return Err(Error::Line(line, why));
        }
        let unnamed = || boards().filter(|f| !f.name.exact && !f.names_answer() && !is_answer(f));
        // A damaged puzzle beside a sound one is a second board.
        let open = || unnamed().filter(|field| fields::has_blanks(&field.cells));
        let has_two = || open().count() > 1 && open().any(|field| field.cells.digits().is_none());
        // Two killers have the same cells, so only their rules tell them apart.
        let is_variant = |draft: &&Draft| draft.variant.has_rules() || draft.fault.is_some();
        let has_variants = self.drafts.iter().filter(is_variant).count() > 1;
        let is_list =
            !has_puzzle && (has_lists || has_two() || has_variants || unnamed().count() > 2);
        let is_stated = fields.iter().any(|field| field.is_in(&options.column));
        let puzzles = if is_stated { Vec::new() } else { fields::puzzles(fields) };
        if is_list && !is_stated || puzzles.len() > 1 {
            return Ok(self.take_all());
        }
        let named = fields.iter().position(|field| field.name.role == Role::Puzzle);
        let is_refused =
            |(field, draft): (&Field, &Draft)| field.cells.is_empty() && draft.fault.is_some();
        let damaged = named.or_else(|| fields.iter().zip(&self.drafts).position(is_refused));
        let picked = fields::pick(line, fields, puzzles.first().copied(), options)?;
        let Some((puzzle, answer)) = picked.or(damaged.map(|at| (at, None))) else {
            return Ok(Vec::new());
        };
        let mut draft = std::mem::take(&mut self.drafts[puzzle]).with_variant(regions);
        let unread = fields.iter().zip(&self.drafts).filter(|(_, other)| other.variant.has_rules());
        draft.variant.unread.extend(unread.map(|(field, _)| field.key.clone()));
        draft.answer = answer.map(|at| fields[at].cells.clone()).or(draft.answer);
        draft.puzzle = self.fields.swap_remove(puzzle).cells;
        draft.id = self.id.map_or(draft.id, |(_, id)| id);
        let mut inner = draft.carried.into_iter();
        draft.carried =
            self.carried.into_iter().map(|own| inner.next().flatten().or(own)).collect();
        Ok(vec![draft])
    }
}
