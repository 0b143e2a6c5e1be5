//! Finds a board among the empty rows and columns of a spreadsheet.
//!
//! Where blanks are empty fields, an empty row may be a row of the board or a space around it.

use super::{
    Error, Layout,
    cells::{self, Cells, EMPTY},
    grid::LOOKAHEAD,
    row::{Break, Row},
};
use crate::board::Shape;

#[derive(Clone, Debug, Default)]
pub(super) struct Sheets {
    /// The number of empty rows that stood between the last two boards.
    spacing: Option<usize>,
    boards: u64,
}

/// One way to lay a board over the rows.
struct Frame {
    rows: Vec<usize>,
    left: usize,
    cells: Cells,
}

impl Frame {
    /// Whether the rows below are boards like this one, with `spacing` empty rows above each.
    fn repeats(&self, sheet: &[Row], spacing: usize) -> bool {
        let side = self.rows.len();
        let mut periods = sheet[self.rows[side - 1] + 1..].chunks_exact(spacing + side);
        let is_board = |rows: &[Row]| {
            let (above, board) = rows.split_at(spacing);
            above.iter().all(Row::is_vacant) && crop(board.iter(), self.left, side).is_clean()
        };
        let may_go_on = sheet.len() >= LOOKAHEAD;
        (may_go_on || periods.remainder().iter().all(Row::is_vacant)) && periods.all(is_board)
    }
}

impl Sheets {
    /// Crops the first board's rows to the board, and drops the empty rows that are not its own.
    pub fn frame(&mut self, rows: &mut Vec<Row>, layout: Option<Layout>) -> Result<(), Error> {
        let is_part = |row: &&Row| row.is_sheet && row.before < Break::Text;
        let count = 1 + rows[1..].iter().take_while(is_part).count();
        let sheet = &rows[..count];
        let Some(first) = sheet.iter().position(|row| !row.is_vacant()) else {
            // Only a sheet that holds nothing else is an empty board.
            if self.boards > 0 || rows.len() != rows[0].width() || rows[0].before > Break::Gap {
                keep(rows, count, &[]);
            }
            return Ok(());
        };
        // In hexadecimal, 0 is a value, so a few spelled blanks prove nothing.
        let top = || sheet[first..].iter().take(4).flat_map(|row| row.cells.codes.trim_ascii());
        let spells_blanks = top().filter(|&&code| cells::is_blank(code)).count()
            > top().filter(|&&code| code == EMPTY).count();
        if spells_blanks {
            trim(rows, count);
            return Ok(());
        }
        let Some(frame) = self.choose(sheet, first, layout)? else {
            // The board is damaged, so the rules for other grids find its end.
            let side = sheet[first].width();
            let end = (first + 1..count).rfind(|&i| i < first + side && !sheet[i].is_vacant());
            let end = end.unwrap_or(first) + 1;
            if let Some(next) = rows.get_mut(end).filter(|next| next.is_vacant()) {
                next.before = next.before.max(Break::Gap);
            }
            keep(rows, first, &[]);
            return Ok(());
        };
        let side = frame.rows.len();
        for &index in &frame.rows {
            let codes = &mut rows[index].cells.codes;
            *codes = codes[frame.left..frame.left + side].to_vec();
        }
        self.spacing = (self.boards > 0).then_some(frame.rows[0]);
        self.boards += 1;
        keep(rows, frame.rows[side - 1] + 1, &frame.rows);
        rows[1..side].iter_mut().for_each(|row| row.before = Break::None);
        if let Some(next) = rows.get_mut(side) {
            next.before = next.before.max(Break::Gap);
        }
        Ok(())
    }

    fn choose(
        &self,
        sheet: &[Row],
        first: usize,
        layout: Option<Layout>,
    ) -> Result<Option<Frame>, Error> {
        let mut frames = frames(sheet, first);
        prefer(&mut frames, |frame| frame.cells.is_clean());
        prefer(&mut frames, |frame| {
            frame.rows[1..].iter().all(|&i| sheet[i].before == Break::None)
        });
        if layout.is_none() {
            // After the first board, the rows above a frame are the spacing.
            let spacings = |top| if self.boards == 0 { 0..=3 } else { top..=top };
            prefer(&mut frames, |frame| spacings(frame.rows[0]).any(|s| frame.repeats(sheet, s)));
        }
        let top = match layout {
            Some(Layout::Sheet) => frames.iter().map(|frame| frame.rows[0]).min(),
            Some(_) => frames.iter().map(|frame| frame.rows[0]).max(),
            None if self.boards == 0 && sheet[0].before < Break::Text => Some(0),
            None => self.spacing,
        };
        prefer(&mut frames, |frame| Some(frame.rows[0]) == top);
        let Some(best) = frames.first() else { return Ok(None) };
        let is_rival =
            |frame: &&Frame| frame.rows.len() == best.rows.len() && frame.rows[0] != best.rows[0];
        if let Some(rival) = frames.iter().find(is_rival).filter(|_| best.cells.is_clean()) {
            let [upper, lower] = [best, rival].map(|frame| sheet[frame.rows[0]].line);
            return Err(Error::Line(
                upper,
                format!(
                    "the board starts either at this empty row or on line {lower}: \
                     pass --layout sheet for the one, or --layout grid for the other"
                ),
            ));
        }
        Ok(frames.into_iter().next())
    }
}

/// Keeps the frames that pass `test`, unless none does.
fn prefer(frames: &mut Vec<Frame>, test: impl Fn(&Frame) -> bool) {
    if frames.len() > 1 && frames.iter().any(&test) {
        frames.retain(test);
    }
}

/// Every square that covers the first clue's row and cuts off no clue, the largest first.
fn frames(sheet: &[Row], first: usize) -> Vec<Frame> {
    let width = sheet[first].width();
    let has_headings = sheet[first].is_ruler();
    let mut frames = Vec::new();
    for side in (4..=width.min(Shape::MAX_SIDE)).rev().filter(|&s| Shape::for_side(s).is_some()) {
        let tops = first.saturating_sub(side - 1)..=first + usize::from(has_headings);
        let mut choices: Vec<Vec<usize>> = tops.map(|top| (top..top + side).collect()).collect();
        let filled = (first..sheet.len()).filter(|&index| !sheet[index].is_vacant());
        choices.push(filled.take(side).collect());
        for rows in choices {
            let Some(&last) = rows.get(side - 1).filter(|&&last| last < sheet.len()) else {
                continue;
            };
            let rest = &sheet[last + 1..];
            let ends = rest.first().is_none_or(|row| row.is_vacant() || row.before > Break::None);
            let is_stacked = side + 1 >= width && rest.len() >= side && last - rows[0] < side;
            if !(ends || is_stacked) || rows.iter().any(|&index| sheet[index].width() != width) {
                continue;
            }
            let codes = || rows.iter().map(|&index| &sheet[index].cells.codes);
            let used = |column: &usize| codes().any(|codes| codes[*column] != EMPTY);
            let left = (0..width).rfind(used).map_or(0, |right| (right + 1).saturating_sub(side));
            if !(0..left).any(|column| used(&column)) {
                let cells = crop(rows.iter().map(|&index| &sheet[index]), left, side);
                if side + 1 >= width || cells.is_clean() {
                    frames.push(Frame { rows, left, cells });
                }
            }
        }
    }
    frames
}

fn crop<'a>(rows: impl Iterator<Item = &'a Row>, left: usize, side: usize) -> Cells {
    let mut cells = Cells::of_words([]);
    rows.for_each(|row| cells.codes.extend(row.cells.codes.iter().skip(left).take(side)));
    cells
}

/// For a sheet that spells out its blanks: empty rows are gaps, and empty edges go.
fn trim(rows: &mut Vec<Row>, count: usize) {
    let filled: Vec<_> = (0..count).filter(|&index| !rows[index].is_vacant()).collect();
    let edges = |&index: &usize| {
        let codes = &rows[index].cells.codes;
        (codes.len() - codes.trim_ascii_start().len(), codes.trim_ascii_end().len())
    };
    let edges: Vec<_> = filled.iter().map(edges).collect();
    for (i, &index) in filled.iter().enumerate() {
        // The row before or after tells an empty edge from a blank at the edge.
        let is_wider = |&&(l, r): &&(usize, usize)| r - l == edges[i].1 - edges[i].0 + 1;
        let near = &edges[i.saturating_sub(1)..filled.len().min(i + 2)];
        let is_alone = near.iter().filter(|&&other| other == edges[i]).count() == 1;
        let (left, right) = *near.iter().find(is_wider).filter(|_| is_alone).unwrap_or(&edges[i]);
        let row = &mut rows[index];
        if left <= edges[i].0 && edges[i].1 <= right {
            row.cells.codes.truncate(right);
            row.cells.codes.drain(..left);
        }
        row.is_sheet = false;
    }
    keep(rows, count, &filled);
}

/// Drops those of the first `count` rows that are not `kept`, each leaving a gap.
fn keep(rows: &mut Vec<Row>, count: usize, kept: &[usize]) {
    let (mut index, mut before) = (0, Break::None);
    rows.retain_mut(|row| {
        let is_kept = index >= count || kept.contains(&index);
        index += 1;
        before = before.max(row.before);
        if is_kept {
            row.before = std::mem::take(&mut before);
        } else {
            before = before.max(Break::Gap);
        }
        is_kept
    });
}
