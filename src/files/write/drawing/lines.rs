//! Rules that are drawn as lines. Each kind has a look that needs no colour.

use super::{
    pen::{Place, chevron, middle, towards},
    places::{step, touch},
    room::{DIAGONAL, Mark, Spot},
};
use crate::board::{Rule, RuleKind};

/// The radius of a shape in a cell. It leaves room for signs on the cell's edges and corners.
pub(super) const SHAPE: f32 = 0.34;

pub(super) fn line(rule: Rule<'_>, places: &[Place]) -> Option<Mark> {
    use RuleKind::*;
    // A line's strokes, from the bottom up.
    let (name, strokes): (_, &[&str]) = match rule.kind {
        Arrow if rule.value > 1 => return pill_arrow(places, rule.value as usize),
        Arrow => ("Arrow, from its circle", &["arrow"]),
        Between => ("Line between circles", &["arrow"]),
        Thermometer => ("Thermometer", &["thermometer"]),
        SlowThermometer => ("Hollow thermometer", &["casing", "hollow"]),
        Whisper => ("Plain line", &["whisper"]),
        Renban => ("Outlined line", &["casing", "renban"]),
        Palindrome => ("Dashed line", &["palindrome"]),
        RegionSum => ("Line of beads", &["string", "region_sum"]),
        Zipper => ("Line with cross ticks", &["string", "zipper"]),
        Entropic => ("Double line", &["entropic", "gap"]),
        _ => return None,
    };
    // Only a whisper means the same, whichever way a reader takes at a fork.
    let has_fork = (1..places.len()).any(|i| places[..i].contains(&places[i]));
    if has_fork && rule.kind != Whisper {
        return None;
    }
    let mut mark = Mark::new(name, rule.demand(), course(places)?);
    for class in strokes {
        mark.under.lines(class, [places.iter().copied().map(middle)]);
    }
    let (first, last) = (*places.first()?, *places.last()?);
    match rule.kind {
        Thermometer => round_end(&mut mark, "bulb", first),
        SlowThermometer => round_end(&mut mark, "ring", first),
        Arrow => {
            head(&mut mark, places);
            round_end(&mut mark, "ring", first);
        }
        Between => {
            round_end(&mut mark, "ring", first);
            round_end(&mut mark, "ring", last);
        }
        _ => {}
    }
    Some(mark)
}

pub(super) fn diagonal(kind: RuleKind, side: usize) -> Option<Mark> {
    let (last, edge) = (side as i32 - 1, side as f32);
    let falls = kind == RuleKind::Diagonal;
    let places: Vec<_> = (0..=last).map(|i| (i, if falls { i } else { last - i })).collect();
    let mut mark = Mark::new(DIAGONAL, "no digit may repeat on it".into(), course(&places)?);
    let left = if falls { 0.0 } else { edge };
    mark.spots
        .extend([0, last + 1].map(|i| Spot::Corner((i, if falls { i } else { last + 1 - i }))));
    mark.under.lines("diagonal", [[(0.0, left), (edge, edge - left)]]);
    Some(mark)
}

/// An arrow from a number of `length` cells, which must read to the right or downwards.
fn pill_arrow(places: &[Place], length: usize) -> Option<Mark> {
    let (pill, rest) = places.split_at_checked(length)?;
    let goes = |way: Place| pill.windows(2).all(|pair| step(pair[0], pair[1]) == way);
    if !goes((0, 1)) && !goes((1, 0)) {
        return None;
    }
    let next = *rest.first()?;
    let distance = |&&place: &&Place| step(place, next).0.abs() + step(place, next).1.abs();
    let shaft = [&[*pill.iter().min_by_key(distance)?], rest].concat();
    let meaning = "the digits on the arrow must add up to the number in the oval, read to the \
                   right or downwards";
    let mut mark = Mark::new("Arrow from an oval", meaning.into(), course(&shaft)?);
    mark.spots.extend(course(pill)?);
    mark.spots.extend(pill.iter().copied().map(Spot::Body));
    mark.under.lines("arrow", [shaft.iter().copied().map(middle)]);
    head(&mut mark, &shaft);
    for class in ["oval", "oval inside"] {
        mark.under.lines(class, [pill.iter().copied().map(middle)]);
    }
    Some(mark)
}

/// The spots that a line passes, if each of its cells touches the next.
fn course(places: &[Place]) -> Option<Vec<Spot>> {
    let mut spots: Vec<_> = places.iter().copied().map(Spot::Middle).collect();
    for pair in places.windows(2) {
        if !touch(pair[0], pair[1]) {
            return None;
        }
        spots.push(Spot::joining(pair[0], pair[1]));
    }
    Some(spots)
}

fn round_end(mark: &mut Mark, class: &str, place: Place) {
    mark.spots.push(Spot::Body(place));
    mark.under.circle(class, middle(place), SHAPE);
}

/// An arrow's head, a little past the middle of its last cell, where a digit leaves it in sight.
fn head(mark: &mut Mark, places: &[Place]) {
    if let &[.., before, last] = places {
        let (from, to) = (middle(before), middle(last));
        let tip = towards(to, from, -0.3);
        mark.spots.push(Spot::Body(last));
        mark.under.lines("arrow", [vec![to, tip], chevron(tip, from, 0.22).to_vec()]);
    }
}
