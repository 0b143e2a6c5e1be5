//! A board among the empty rows and columns of a spreadsheet.
//!
//! Where blanks are empty fields, an empty row may be a row of the board or a space around it.

use crate::files::read::parser::*;

#[derive(Default)]
pub(super) struct Sheet {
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

impl Sheet {
    pub fn read(&mut self, _: &str, input: &mut Input<'_>) -> Result<bool> {
        let (layout, has_caption) = (input.options.layout, input.above >= Above::Caption);
        let is_alone = input.count() == 0 && !has_caption;
        let is_between = input.above == Above::Record || layout == Some(Layout::Lines);
        let rows = Rows::at(&mut input.text, None).filter(|rows| rows.seen[0].is_sheet);
        let Some(mut rows) = rows else { return Ok(false) };
        let is_vacant = rows.seen[0].is_vacant();
        if is_vacant && is_between || !has_empty_blanks(&mut rows) {
            return Ok(is_vacant.then(|| rows.take(1)).is_some());
        }
        rows.drop_labels();
        // A sound board that leaves no doubt is taken without a look at what follows.
        let width = rows.seen[0].width();
        let is_sure = |row: &Row| !row.is_vacant() && !row.is_ruler() && !row.follows_gap;
        let is_sure = rows.first(width).iter().all(is_sure) && rows.is_clean(0, width);
        let is_part = |&index: &usize| rows.get(index).is_some_and(|row| row.is_sheet);
        let count = 1 + (1..if is_sure { width } else { LOOKAHEAD }).take_while(is_part).count();
        let sheet = &rows.seen[..count];
        let (end, draft) = match sheet.iter().position(|row| !row.is_vacant()) {
            // Only a file that holds nothing else is an empty board.
            None => (count, (is_alone && count == width).then(|| Draft::of_rows(sheet, width))),
            Some(first) => match self.choose(sheet, first, layout, has_caption)? {
                Some(Frame { rows, cells, .. }) => {
                    self.spacing = (self.boards > 0).then_some(rows[0]);
                    self.boards += 1;
                    (rows[rows.len() - 1] + 1, Some(Draft::new(sheet[rows[0]].line, cells)))
                }
                None => {
                    let side = sheet[first].width();
                    let rest = (first + 1..count).take(side - 1);
                    let rest = rest.take_while(|&index| !sheet[index].follows_gap);
                    let last = rest.filter(|&i| !sheet[i].is_vacant()).last().unwrap_or(first);
                    (last + 1, Some(Draft::of_rows(&sheet[first..=last], side)))
                }
            },
        };
        rows.take(end);
        draft.map_or(Ok(true), |draft| input.push_grid(draft))
    }

    /// The frame of the first board, unless it is damaged. Row `first` has its first clue.
    fn choose(
        &self,
        sheet: &[Row],
        first: usize,
        layout: Option<Layout>,
        has_caption: bool,
    ) -> Result<Option<Frame>> {
        let mut frames = frames(sheet, first);
        let mut prefer = |test: &dyn Fn(&Frame) -> bool| {
            if frames.len() > 1 && frames.iter().any(test) {
                frames.retain(test);
            }
        };
        prefer(&|frame| frame.cells.is_clean());
        prefer(&|frame| frame.rows[1..].iter().all(|&index| !sheet[index].follows_gap));
        if layout.is_none() {
            // After the first board, the rows above a frame are the spacing.
            let spacings = |top| if self.boards == 0 { 0..=3 } else { top..=top };
            prefer(&|frame| spacings(frame.rows[0]).any(|spacing| frame.repeats(sheet, spacing)));
        }
        let tops = frames.iter().map(|frame| frame.rows[0]);
        let top = match layout {
            Some(Layout::Sheet) => tops.min(),
            Some(_) => tops.max(),
            None if self.boards == 0 && !has_caption => Some(0),
            None => self.spacing,
        };
        if let Some(found) = frames.iter().position(|frame| Some(frame.rows[0]) == top) {
            return Ok(Some(frames.swap_remove(found)));
        }
        if let [best, others @ ..] = &frames[..]
            && let Some(rival) =
                others.iter().find(|f| f.rows.len() == best.rows.len() && f.rows[0] != best.rows[0])
            && best.cells.is_clean()
        {
            let [upper, lower] = [best, rival].map(|frame| sheet[frame.rows[0]].line);
            let why = format!(
                "the board starts either at this empty row or on line {lower}: \
                 pass --layout sheet for the one, or --layout grid for the other"
            );
            return Err(Error::Line(upper, why));
        }
        Ok(frames.into_iter().next())
    }
}

/// Whether the top rows have empty fields, and write no more blanks as symbols than so. In
/// hexadecimal, 0 is a value, so a few prove nothing.
fn has_empty_blanks(rows: &mut Rows<'_, '_>) -> bool {
    let codes = (0..LOOKAHEAD).map_while(|index| Some(rows.get(index)?.cells.codes.clone()));
    let top: Vec<_> = codes.filter(|codes| !codes.trim_ascii().is_empty()).take(4).collect();
    let inner = || top.iter().flat_map(|codes| codes.trim_ascii().iter().copied());
    rows.seen.iter().any(|row| row.cells.codes.contains(&EMPTY))
        && inner().filter(|&c| cells::is_blank(c)).count()
            <= inner().filter(|&c| c == EMPTY).count()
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
            let ends = rest.first().is_none_or(|row| row.is_vacant() || row.follows_gap);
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

fn crop<'a>(rows: impl Iterator<Item = &'a Row> + Clone, left: usize, side: usize) -> Cells {
    let mut cells = Cells::join(rows.clone().map(|row| &row.cells));
    cells.codes =
        rows.flat_map(|row| row.cells.codes.iter().skip(left).take(side)).copied().collect();
    cells
}
