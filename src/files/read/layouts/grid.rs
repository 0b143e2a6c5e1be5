//! A row on each line. A damaged grid is kept from spoiling the next.

use std::ops::Range;

use crate::files::read::parser::*;

pub(super) fn read(_: &str, input: &mut Input<'_>) -> Result<bool> {
    let Some(mut rows) = Rows::at(&mut input.text, Some(0..usize::MAX)) else { return Ok(false) };
    if let Some(margins) = margins(&mut rows) {
        let Some(cropped) = Rows::at(&mut input.text, Some(margins)) else { return Ok(false) };
        rows = cropped;
    }
    rows.drop_labels();
    if let Some((side, count)) = side(&mut rows).and_then(|s| Some((s, extent(&mut rows, s)?))) {
        let rows = rows.take(count);
        // A few short numbers are sizes or counts.
        let are_sizes = !cells::HALF.is_met(count, side) && rows.iter().all(|row| row.is_number);
        return if are_sizes { Ok(true) } else { input.push_grid(Draft::of_rows(&rows, side)) };
    }
    let has_next = rows.seen.get(1).is_some_and(|next| !next.follows_gap);
    let row = rows.take(1).remove(0);
    // A count may head a list of boards, but among them it is a board cut short.
    let is_count = row.is_number && input.above != Above::Record;
    if is_count || row.is_ruler() && (has_next || row.cells.spaced) {
        return Ok(true);
    }
    input.push(Draft::new(row.line, row.cells))
}

/// The columns of a spreadsheet that its board uses.
fn margins(rows: &mut Rows<'_, '_>) -> Option<Range<usize>> {
    let width = rows.get(0).filter(|row| row.is_sheet)?.width();
    let top = rows.first(4).iter().filter(|row| row.is_sheet).map(|row| &row.cells.codes);
    let left = top.clone().map(|codes| codes.len() - codes.trim_ascii_start().len()).min()?;
    let used = top.map(|codes| codes.trim_ascii_end().len()).max()? - left;
    // An empty last column is the board's own, if the board has a row for it.
    let is_wider = left + used < width
        && Shape::for_side(used + 1).is_some()
        && !rows.ends(used)
        && rows.ends(used + 1)
        && !rows.seen[0].is_ruler();
    Some(left..left + used + usize::from(is_wider))
}

/// The side of the first grid: the width that most of its rows agree on.
fn side(rows: &mut Rows<'_, '_>) -> Option<usize> {
    let widths: Vec<_> = rows.first(3).iter().map(Row::width).collect();
    let agreement = |side: usize| {
        let alike = rows.first(side.max(1)).iter().filter(|row| row.width() == side).count();
        // A whole 7x7 grid is one board that no box fits, not seven damaged lines.
        let is_side = Shape::for_side(side).is_some() || (4..16).contains(&side) && alike == side;
        is_side.then(|| (alike as f32 / side as f32, side))
    };
    let shares = widths.into_iter().rev().filter_map(agreement);
    shares.max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, side)| side)
}

/// The number of rows in the first grid, or none if the first row is not part of one.
fn extent(rows: &mut Rows<'_, '_>, side: usize) -> Option<usize> {
    let (is_ruler, width) = (rows.seen[0].is_ruler(), rows.seen[0].width());
    let may_head = is_ruler || rows.seen[0].is_number;
    let gaps: Vec<_> = (1..side).filter(|&count| rows.ends(count)).collect();
    let has_bands = gaps.first().is_none_or(|&band| {
        side.is_multiple_of(band) && gaps.iter().copied().eq((band..side).step_by(band))
    });
    // A sound grid is taken without a look at what follows, so that a pipe gets its answer.
    if !is_ruler && has_bands && rows.is_clean(0, side) {
        return Some(side);
    }
    let mut is_whole = |top: usize| {
        let end = (top + side..LOOKAHEAD).find(|&count| rows.ends(count));
        end.is_some_and(|end| (end - top).is_multiple_of(side))
    };
    if is_whole(0) {
        return Some(side);
    }
    if (may_head || width != side) && is_whole(1)
        || may_head && !rows.is_clean(0, side) && rows.is_clean(1, side)
    {
        return None;
    }
    let gap = gaps.last().copied();
    if rows.ends(side + 1) && gap.is_none_or(|gap| gap + 1 < side) {
        return Some(side + 1);
    }
    // With nothing between the grids, the next one shows where a damaged one ends.
    let mut counts = [side, side - 1, side + 1].into_iter().chain(1..side);
    let count = match gap {
        None if rows.is_clean(0, side) => side,
        None => counts.find(|&count| rows.is_clean(count, side)).unwrap_or(side),
        Some(gap) => gap,
    };
    // A line of text may stand in the place of a row.
    if count + 1 < side && rows.get(count).is_none() {
        rows.reopen();
        if rows.ends(side - 1) && rows.seen[count..side - 1].iter().all(|row| row.width() == side) {
            return Some(side - 1);
        }
        rows.seen.truncate(count);
    }
    (count > 1).then_some(count.min(rows.seen.len()))
}
