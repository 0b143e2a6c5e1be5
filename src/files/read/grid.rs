//! Gathers rows into grids, and keeps a damaged grid from spoiling the next.

use super::{
    Draft, Error, Form, Layout, Options,
    cells::{self, Cells},
    row::{self, Break, Row},
    sheet::Sheets,
};
use crate::board::Shape;

/// The rows in view when a grid is cut from them: three of the largest, and a little more.
pub(super) const LOOKAHEAD: usize = 80;

#[derive(Clone, Debug, Default)]
pub(super) struct Grids {
    layout: Option<Layout>,
    /// Whether lines of 16 cells are 4x4 boards, if the user's flags say.
    stated_small: Option<bool>,
    rows: Vec<Row>,
    /// What has come since the last row.
    tail: Break,
    /// No row will follow these.
    is_closed: bool,
    sheets: Sheets,
    has_grids: bool,
    /// Lines of 16 cells have turned out to be 4x4 boards.
    pub has_small_lines: bool,
}

impl Grids {
    pub fn new(options: &Options) -> Self {
        let has_box = |side| options.boxes.iter().any(|shape| shape.side() == side);
        let by_box = (has_box(4) != has_box(16)).then(|| has_box(4));
        let stated_small = options.layout.map(|layout| layout == Layout::Lines).or(by_box);
        let has_small_lines = stated_small == Some(true);
        Self { layout: options.layout, stated_small, has_small_lines, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn part(&mut self, by: Break) {
        self.tail = self.tail.max(by);
    }

    /// Takes a row, and gives the boards that it settles.
    pub fn push(&mut self, row: Row, out: &mut Vec<Draft>) -> Result<(), Error> {
        self.rows.push(Row { before: std::mem::take(&mut self.tail), ..row });
        while self.rows.len() >= LOOKAHEAD {
            self.step(out)?;
        }
        Ok(())
    }

    /// Gives every board that is left.
    pub fn close(&mut self, out: &mut Vec<Draft>) -> Result<(), Error> {
        self.is_closed = true;
        while !self.rows.is_empty() {
            self.step(out)?;
        }
        (self.is_closed, self.tail) = (false, Break::None);
        Ok(())
    }

    /// Closes if the rows end with a board that more rows are unlikely to change.
    pub fn close_if_whole(&mut self, out: &mut Vec<Draft>) {
        let (mut trial, mut drafts) = (self.clone(), Vec::new());
        if trial.close(&mut drafts).is_ok()
            && drafts.last().is_some_and(|last| match last.form {
                Form::Record => drafts.iter().any(|draft| speaks_for_4x4(&draft.puzzle)),
                _ => last.fault.is_none() && (self.tail > Break::None || last.puzzle.is_clean()),
            })
        {
            *self = Self { tail: self.tail, ..trial };
            out.append(&mut drafts);
        }
    }

    /// Takes at least one row off the front.
    fn step(&mut self, out: &mut Vec<Draft>) -> Result<(), Error> {
        let count = self.rows.len();
        self.drop_rules();
        if self.rows.len() < count {
            return Ok(());
        }
        self.drop_labels();
        if self.rows[0].is_sheet {
            self.sheets.frame(&mut self.rows, self.layout)?;
        }
        if self.rows.is_empty() {
            return Ok(());
        }
        let side = if self.starts_with_4x4()? { None } else { self.side() };
        match side.map(|side| (side, self.extent(side))) {
            Some((_, Extent::Heading)) => self.remove(0),
            Some((side, Extent::Rows(count))) => self.take_grid(side, count, out),
            Some((_, Extent::Stray)) | None => self.take_stray(out),
        }
        Ok(())
    }

    /// Removes one row, and keeps what stood before it.
    fn remove(&mut self, index: usize) {
        let before = self.rows.remove(index).before;
        let next = self.rows.get_mut(index).map_or(&mut self.tail, |row| &mut row.before);
        *next = before.max(*next);
    }

    /// Removes rows of dashes and the like, unless the grid writes its blanks that way.
    fn drop_rules(&mut self) {
        for index in (0..self.rows.len().min(Shape::MAX_SIDE + 8)).rev() {
            let Some(filler) = row::filler(&self.rows[index].cells) else { continue };
            let width = self.rows[index].width();
            let is_alike = |row: &Row| row.width() == width && row.cells.codes.contains(&filler);
            let is_row =
                self.rows.iter().any(|row| is_alike(row) && row::filler(&row.cells).is_none())
                    || self.rows.windows(4).any(|rows| rows.iter().all(is_alike));
            if !is_row {
                self.remove(index);
            }
        }
    }

    /// Removes a first column that numbers the rows, and the headings above it.
    fn drop_labels(&mut self) {
        for top in 0..self.rows.len().min(2) {
            let side = self.rows[top].width().saturating_sub(1);
            let Some(rows) = self.rows.get(top..top + side) else { continue };
            if Shape::for_side(side).is_some()
                && rows.iter().all(|row| row.width() == side + 1)
                && row::counts_up(rows.iter().map(|row| row.cells.codes[0]))
                && (top == 0 || self.rows[0].is_ruler())
                && self.ends(top + side)
            {
                self.rows[top..top + side].iter_mut().for_each(|row| row.cells.drop_first());
                return (0..top).for_each(|_| self.remove(0));
            }
        }
    }

    /// Whether something parts the first `count` rows from the next.
    fn ends(&self, count: usize) -> bool {
        match self.rows.get(count) {
            Some(row) => row.before > Break::None,
            None => count == self.rows.len() && (self.is_closed || self.tail > Break::None),
        }
    }

    /// The number of rows before the next caption.
    fn reach(&self) -> usize {
        1 + self.rows[1..].iter().take_while(|row| row.before < Break::Text).count()
    }

    /// The side of the first grid: the width that most of its rows agree on.
    fn side(&self) -> Option<usize> {
        let agreement = |side: usize| {
            let rows = self.rows.iter().take(side);
            rows.filter(|row| row.width() == side).count() * 1000 / side
        };
        let widths = self.rows.iter().take(self.reach().min(3)).map(Row::width);
        // A whole 7x7 grid is one board that no box fits, not seven damaged lines.
        let is_side = |&side: &usize| {
            Shape::for_side(side).is_some() || (4..16).contains(&side) && agreement(side) == 1000
        };
        widths.filter(is_side).rev().max_by_key(|&s| agreement(s))
    }

    fn cells(&self, start: usize, count: usize) -> Cells {
        let mut cells = Cells::default();
        self.rows.iter().skip(start).take(count).for_each(|row| cells.append(&row.cells));
        cells
    }

    /// Whether the first row is a 4x4 board, and not the top of a 16x16 grid.
    fn starts_with_4x4(&self) -> Result<bool, Error> {
        let is_small = |row: &Row| row.width() == 16 && row.cells.digits().is_some();
        if let Some(stated) = self.stated_small {
            return Ok(stated && self.rows[0].width() == 16);
        }
        if !is_small(&self.rows[0]) {
            return Ok(false);
        }
        let reach = self.reach();
        let rows = &self.rows[..reach.min(16)];
        let for_lines = rows.iter().filter(|row| speaks_for_4x4(&row.cells)).count();
        let for_grid = rows.iter().filter(|row| !is_small(row)).count();
        if self.has_small_lines || rows.len() < 16 {
            return Ok(for_grid * 2 <= rows.len() || for_lines > 0);
        }
        let lines_fit = rows.iter().all(|row| row.cells.is_clean());
        let grid_fits = self.cells(0, 16).is_clean();
        let is_whole = !self.ends(reach) || (16..=reach).step_by(16).any(|count| self.ends(count));
        match (lines_fit, grid_fits) {
            (true, false) | (false, true) => Ok(lines_fit),
            (false, false) if for_grid > for_lines => Ok(false),
            _ if for_lines > for_grid + 1 || !is_whole => Ok(true),
            _ => Err(Error::Line(
                rows[0].line,
                "these lines are either sixteen 4x4 boards or one 16x16 grid: \
                 pass --layout lines or --layout grid"
                    .into(),
            )),
        }
    }

    /// Where the first grid ends.
    fn extent(&self, side: usize) -> Extent {
        let (first, reach) = (&self.rows[0], self.reach());
        let is_clean = |start: usize| start + side <= reach && self.cells(start, side).is_clean();
        let is_whole = |start: usize| {
            let end = (start + side..=reach).find(|&count| self.ends(count));
            end.is_some_and(|end| (end - start).is_multiple_of(side))
        };
        if is_whole(0) {
            return Extent::Rows(side);
        }
        if (first.is_ruler() || first.is_number) && (is_whole(1) || !is_clean(0) && is_clean(1)) {
            return Extent::Heading;
        }
        if first.width() != side && is_whole(1) {
            return Extent::Stray;
        }
        let gap = (1..side.min(reach + 1)).rfind(|&count| self.ends(count));
        if reach > side && self.ends(side + 1) && gap.is_none_or(|gap| gap + 1 < side) {
            return Extent::Rows(side + 1);
        }
        if is_clean(0) && (gap.is_none() || !self.ends(reach)) {
            return Extent::Rows(side);
        }
        // With nothing between the grids, the next one shows where a damaged one ends.
        let next = || [side, side - 1, side + 1].into_iter().chain(1..side).find(|&n| is_clean(n));
        match gap.or_else(next).unwrap_or(side) {
            count if count * 2 < side && !self.has_grids && !self.is_cut(count, side) => {
                Extent::Stray
            }
            count if self.is_cut(count, side) => Extent::Rows(side - 1),
            count => Extent::Rows(count),
        }
    }

    /// Whether the text after `count` rows stands in the place of a row.
    fn is_cut(&self, count: usize, side: usize) -> bool {
        let rest = self.rows.get(count..side - 1).unwrap_or_default();
        rest.first().is_some_and(|row| row.before == Break::Text)
            && rest[1..].iter().all(|row| row.before < Break::Text)
            && rest.iter().all(|row| row.width() == side)
            && self.ends(side - 1)
    }

    /// Takes a first row that belongs to no grid as a board of its own.
    fn take_stray(&mut self, out: &mut Vec<Draft>) {
        let row = self.rows.remove(0);
        self.has_small_lines |= self.stated_small.is_none() && row.cells.digits().is_some();
        if !row.is_number && !row.is_vacant() {
            out.push(Draft::new(row.line, row.cells));
        }
    }

    fn take_grid(&mut self, side: usize, count: usize, out: &mut Vec<Draft>) {
        let count = count.min(self.rows.len());
        let puzzle = self.cells(0, count);
        let rows: Vec<_> = self.rows.drain(..count).collect();
        let Row { line, before, .. } = rows[0];
        if before == Break::State || count * 2 < side && rows.iter().all(|row| row.is_number) {
            return;
        }
        let grid = format!("a {side}x{side} grid has {side}");
        let draft = match rows.iter().find(|row| row.width() != side) {
            _ if count == 1 => Draft::damaged(line, puzzle, format!("1 row, but {grid}")),
            _ if count != side => Draft::damaged(line, puzzle, format!("{count} rows, but {grid}")),
            Some(row) => {
                let why =
                    format!("{} cells on line {}, but a row of {grid}", row.width(), row.line);
                Draft::damaged(line, puzzle, why)
            }
            None => Draft::new(line, puzzle),
        };
        self.has_grids = true;
        let form = if before == Break::Answer { Form::Answer } else { Form::Puzzle };
        out.push(Draft { form, ..draft });
    }
}

enum Extent {
    /// The first row heads the grid below it.
    Heading,
    /// The first row belongs to no grid.
    Stray,
    Rows(usize),
}

/// Whether 16 cells are a sound 4x4 board, and would conflict as one row.
fn speaks_for_4x4(row: &Cells) -> bool {
    let repeats =
        |&code: &u8| !cells::is_blank(code) && code != cells::EMPTY && row.count(|c| c == code) > 1;
    row.len() == 16 && row.codes.iter().any(repeats) && row.is_clean()
}
