//! A grid of numbers that is larger than any board. Its rows could pass for a board each.

use crate::files::read::parser::*;

/// From here on, a row with mostly large numbers may be a whole board.
const WIDEST: usize = 100;

pub(super) fn read(line: &str, input: &mut Input<'_>) -> Result<bool> {
    let sides = Shape::MAX_SIDE + 1..=WIDEST;
    if !sides.contains(&row::tokens(line).take(WIDEST + 1).count()) {
        return Ok(false);
    }
    let first = row::split(line).0;
    let (side, clues) = (first.len(), first.len() - first.blanks());
    let is_large = |code| !code_is_letter(code) && cells::ordinal(code).is_some_and(|it| it > 9);
    if !sides.contains(&side) || !cells::HALF.is_met(first.count(is_large), clues.max(1)) {
        return Ok(false);
    }
    let lines = (0..).map_while(|ahead| Some((ahead, input.text.string(ahead)?)));
    let rows = lines.filter(|(_, line)| !row::is_empty(line) && !row::is_rule(line));
    let rows = rows.take(side).take_while(|(_, line)| row::split(line).0.len() == side);
    let Some((_, (last, _))) = rows.enumerate().last().filter(|(index, _)| index + 1 == side)
    else {
        return Ok(false);
    };
    let most = Shape::MAX_SIDE;
    let why = format!("this seems to be a {side}x{side} board, but the largest is {most}x{most}");
    let draft = Draft::damaged(input.text.number, Cells::default(), why);
    input.text.skip(last + 1);
    input.push_grid(draft)
}

fn code_is_letter(code: u8) -> bool {
    code.is_ascii_alphabetic()
}
