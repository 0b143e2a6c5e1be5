//! The lines between cells, the borders of boxes or regions, and the key to regions.

use super::{
    pen::{Pen, Place, middle},
    places::{named, pieces, places},
    room::{Mark, Room, Spot},
};
use crate::board::{Rules, Shape};

const JIGSAW: &str =
    "Thick lines mark the regions: no digit may repeat in a row, a column or a region.";

pub(super) fn borders(shape: Shape, rules: Option<&Rules>) -> Pen {
    let (side, mut pen) = (shape.side(), Pen::default());
    let across = |row: usize| [(row as f32, 0.0), (row as f32, side as f32)];
    let down = |column: usize| [(0.0, column as f32), (side as f32, column as f32)];
    pen.lines("cells", (1..side).map(across).chain((1..side).map(down)));
    if shape.has_boxes() {
        let every = |step| (0..=side).step_by(step);
        let lines = every(shape.box_rows()).map(across).chain(every(shape.box_cols()).map(down));
        pen.lines("boxes", lines);
    }
    for region in rules.map(irregular).unwrap_or_default() {
        pen.outline("boxes", &region, 0.0);
    }
    pen
}

/// The sentences about irregular regions. One in several pieces gets a letter in each of them, or
/// else a list of its cells.
pub(super) fn key(rules: &Rules, room: &mut Room, over: &mut Pen) -> Vec<String> {
    if rules.shape().has_boxes() {
        return Vec::new();
    }
    let (mut sentences, mut letters) = (vec![JIGSAW.to_owned()], Vec::new());
    for region in irregular(rules) {
        let pieces = pieces(&region);
        if pieces.len() == 1 {
            continue;
        }
        let letter = char::from(b'a' + letters.len() as u8);
        match lettered(&pieces, letter, room).filter(|mark| room.admit(mark)) {
            Some(mark) => {
                over.0 += &mark.over.0;
                letters.push(letter.to_string());
            }
            None => sentences.push(format!("{}: these cells make one region.", named(&region))),
        }
    }
    if !letters.is_empty() {
        let letters = letters.join(", ");
        sentences
            .insert(1, format!("Pieces with the same small letter ({letters}) make one region."));
    }
    sentences
}

/// A letter in the bottom right corner of a cell of each piece.
fn lettered(pieces: &[Vec<Place>], letter: char, room: &Room) -> Option<Mark> {
    let spots = |place: Place| [Spot::Body(place), Spot::Corner((place.0 + 1, place.1 + 1))];
    let mut mark = Mark::default();
    for piece in pieces {
        let place = piece.iter().copied().filter(|&place| room.is_free(&spots(place))).max()?;
        let (y, x) = middle(place);
        mark.spots.extend(spots(place));
        mark.over.label("small letter", (y + 0.3, x + 0.33), letter);
    }
    Some(mark)
}

/// The cells of each region, unless the board has boxes.
fn irregular(rules: &Rules) -> Vec<Vec<Place>> {
    let side = rules.shape().side();
    let mut regions = vec![Vec::new(); side];
    for (cell, &region) in rules.irregular_regions().iter().enumerate() {
        regions[usize::from(region)].push(cell as u8);
    }
    regions.iter().filter(|cells| !cells.is_empty()).map(|cells| places(cells, side)).collect()
}
