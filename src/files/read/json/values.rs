//! What the arrays and objects of a JSON file hold.

use crate::files::read::{
    Draft, Error, Fault, Form, Options,
    cells::{self, Cells},
    choose::{self, Choice, Name, Role},
    grid::Grids,
    row::{self, Row},
    table,
};

/// The most boards that one object holds before they are taken as a list with keys for ids.
pub(super) const MAX_MEMBERS: usize = 64;
pub(super) const NO_BOARD: &str = "this record has no board";

/// What a value turned out to be.
pub(super) enum Node {
    /// A number, `null` or a string.
    Text {
        text: String,
        is_string: bool,
    },
    /// An array of cells.
    Cells(Cells),
    Board(Box<Draft>),
    /// An object with no board.
    Bare,
    /// Anything else, such as a list whose boards have been sent on.
    Other,
}

/// An array: the cells of a row or a board, the rows of a grid, or a list of boards.
pub(super) struct Array {
    pub cells: Cells,
    pub grids: Grids,
    pub drafts: Vec<Draft>,
    pub is_list: bool,
    /// It may be a row or a tuple such as `[id, puzzle]`, where short strings are no damage.
    is_inner: bool,
    /// The boards so far that were strings or flat arrays.
    flat_boards: usize,
    /// Items that are damaged boards if this turns out to be a list.
    strays: Vec<Draft>,
}

impl Array {
    pub fn new(options: &Options, is_inner: bool) -> Self {
        Self {
            cells: Cells::of_words([]),
            grids: Grids::new(options),
            drafts: Vec::new(),
            is_list: false,
            is_inner,
            flat_boards: 0,
            strays: Vec::new(),
        }
    }

    pub fn push(&mut self, line: u64, node: Node) -> Result<(), Error> {
        let cells = match node {
            Node::Other => return Ok(()),
            Node::Board(draft) => return self.push_board(*draft),
            Node::Bare => {
                return self.push_stray(Draft::damaged(line, <_>::default(), NO_BOARD.into()));
            }
            Node::Cells(cells) => cells,
            Node::Text { text, is_string } if is_string && text.chars().count() >= 4 => {
                match Row::parse(line, &text) {
                    Some(row) => row.cells,
                    None => match row::flatten(&text) {
                        cells if cells.is_boardlike() => cells,
                        cells => {
                            self.push_cell(&text);
                            return self.push_stray(Draft::new(line, cells));
                        }
                    },
                }
            }
            Node::Text { text, .. } => {
                self.push_cell(&text);
                return self.push_stray(Draft::new(line, Cells::of_chars(&text)));
            }
        };
        if cells.len() > row::MAX_WIDTH {
            // In a tuple, a full board after the first is its answer.
            let form = match self.flat_boards {
                0 if self.is_inner => Form::Puzzle,
                1 if self.is_inner => Form::Answer,
                _ => Form::Record,
            };
            self.flat_boards += 1;
            return self.push_board(Draft { form, ..Draft::new(line, cells) });
        }
        if cells.len() >= 4 {
            self.grids.push(Row { line, cells, ..Row::default() }, &mut self.drafts)?;
            self.is_list |= !self.drafts.is_empty();
        }
        Ok(())
    }

    fn push_cell(&mut self, text: &str) {
        if self.cells.len() < 2 * cells::PENCILMARKS {
            self.cells.push_word(text.trim());
        }
    }

    fn push_stray(&mut self, draft: Draft) -> Result<(), Error> {
        if self.is_inner {
            return Ok(());
        }
        if self.is_list {
            return self.push_board(draft);
        }
        if self.strays.len() < MAX_MEMBERS {
            self.strays.push(draft);
        }
        Ok(())
    }

    fn push_board(&mut self, draft: Draft) -> Result<(), Error> {
        self.is_list = true;
        self.drafts.append(&mut self.strays);
        self.grids.close(&mut self.drafts)?;
        self.drafts.push(draft);
        Ok(())
    }
}

/// An object: a record of one puzzle, or boards by their names.
#[derive(Default)]
pub(super) struct Object {
    pub members: Vec<Member>,
    id: Option<(Name, String)>,
    /// The member that `--column` names.
    stated: Option<usize>,
}

pub(super) struct Member {
    key: String,
    name: Name,
    draft: Draft,
}

impl Object {
    pub fn push(&mut self, key: String, name: Name, is_stated: bool, line: u64, node: Node) {
        let draft = match node {
            Node::Text { text, .. } if name.role == Role::Id && !is_stated => {
                if self.id.as_ref().is_none_or(|(known, _)| name.exact && !known.exact) {
                    self.id = Some((name, text));
                }
                return;
            }
            Node::Text { text, is_string } => Draft {
                fault: choose::is_rounded(&text).then(|| Fault::Rounded(text.clone())),
                ..Draft::new(
                    line,
                    if is_string { row::flatten(&text) } else { Cells::of_chars(&text) },
                )
            },
            Node::Cells(cells) => Draft::new(line, cells),
            Node::Board(draft) => *draft,
            Node::Bare | Node::Other => return,
        };
        // Dates and long numbers look like damaged small boards, so these need a name.
        let cells = &draft.puzzle;
        let is_board = cells.is_boardlike() && (cells.len() >= 30 || cells.digits().is_some());
        if is_stated {
            self.stated = Some(self.members.len());
        }
        if is_stated || is_board || name.exact || name.role == Role::Puzzle && cells.is_boardlike()
        {
            self.members.push(Member { key, name, draft });
        }
    }

    pub fn has_puzzle(&self) -> bool {
        let is_puzzle = |m: &Member| m.name.role == Role::Puzzle && m.name.exact;
        self.members.iter().any(|member| is_puzzle(member) && member.draft.puzzle.is_boardlike())
    }

    /// The key of answers that no puzzle among the members claims.
    pub fn loose_answers(&self) -> Option<&str> {
        let is_answer = |m: &&Member| m.name.role == Role::Answer && m.draft.puzzle.is_boardlike();
        self.members.iter().find(is_answer).filter(|_| !self.has_puzzle()).map(|m| &m.key[..])
    }

    /// Every member as a board of its own.
    pub fn take_all(&mut self) -> Vec<Draft> {
        self.stated = None;
        let is_puzzle = |m: &Member| m.name.role != Role::Answer && m.draft.puzzle.is_boardlike();
        let boards = self.members.drain(..).filter(is_puzzle);
        let named = |Member { key, draft, .. }| match draft.id.is_empty() {
            true => Draft { id: key, ..draft },
            false => draft,
        };
        boards.map(named).collect()
    }

    /// The object's boards. `has_lists` says that it has given some already.
    pub fn finish(mut self, has_lists: bool) -> Vec<Draft> {
        let fields: Vec<_> = self.members.iter().map(|m| (m.name, &m.draft.puzzle)).collect();
        let named = || fields.iter().position(|(name, _)| name.role == Role::Puzzle);
        let unnamed = fields.iter().filter(|(name, _)| !name.exact && name.role != Role::Answer);
        let is_list = !self.has_puzzle() && (has_lists || unnamed.count() > 2);
        let (puzzle, answer) = match (self.stated, choose::by_name(&fields), named()) {
            (Some(stated), ..) => (stated, choose::answer_to(stated, &fields)),
            (_, Choice::Either(..), _) => return self.take_all(),
            _ if is_list => return self.take_all(),
            (_, Choice::One { puzzle, answer }, _) => (puzzle, answer),
            (_, Choice::None, Some(damaged)) => (damaged, None),
            (_, Choice::None, None) => return Vec::new(),
        };
        let answer =
            answer.map(|answer| fields[answer].1).filter(|c| !table::is_missing(c)).cloned();
        let mut draft = self.members.swap_remove(puzzle).draft;
        draft.answer = answer.unwrap_or(draft.answer);
        draft.id = self.id.map_or(draft.id, |(_, id)| id);
        vec![draft]
    }
}
