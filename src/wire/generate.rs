//! Generate, on the wire.

use std::{
    hash::{BuildHasher, RandomState},
    ops::{Range, RangeInclusive},
};

use tonic::Status;

use super::{Garbled, invalid, proto, reading, stated_shape};
use crate::{
    board::{Shape, symbols},
    puzzle::{Puzzle, Recipe, Score, Style, Symmetry},
};

/// Checks a Generate request, and gives the positions that it asks for.
pub(crate) fn recipe(request: proto::GenerateRequest) -> Result<(Recipe, Range<u64>), Status> {
    let (style, shape) = request.style_and_shape()?;
    let rules = request.rules.unwrap_or_default().checked(shape);
    let rules = rules.map_err(|error| invalid("rules", error))?;
    let is_variant = rules.is_some() || style != Style::Classic;
    let (max, with) = match is_variant {
        true => (Recipe::MAX_SIDE_WITH_RULES, " with rules"),
        false => (Recipe::MAX_SIDE, ""),
    };
    let side = shape.side();
    if side > max {
        let cause = format!(
            "a {shape} box makes {side}x{side} boards, but the largest that can be generated{with} is {max}x{max}"
        );
        return Err(invalid(if request.box_rows == 0 { "side" } else { "box_rows" }, cause));
    }
    let symmetry = match request.symmetry.try_into().map_err(|error| invalid("symmetry", error))? {
        proto::Symmetry::Unspecified | proto::Symmetry::None => Symmetry::None,
        proto::Symmetry::Rotate180 => Symmetry::Rotate180,
        proto::Symmetry::Rotate90 => Symmetry::Rotate90,
        proto::Symmetry::Mirror => Symmetry::Mirror,
        proto::Symmetry::Flip => Symmetry::Flip,
        proto::Symmetry::Diagonal => Symmetry::Diagonal,
    };
    let wanted = proto::Difficulty::try_from(request.difficulty)
        .map_err(|error| invalid("difficulty", error))?;
    let difficulty = wanted.known();
    let (clues, score) = (clues(&request, shape, is_variant)?, scores(&request)?);
    if score.is_some() && (shape != Shape::CLASSIC || is_variant) {
        return Err(invalid("min_score_tenths", "only 9x9 puzzles without rules have a score"));
    }
    if style == Style::Killer && (clues.is_some() || symmetry != Symmetry::None) {
        return Err(invalid(
            "style",
            "a killer has no clues, so it takes no count or symmetry of them",
        ));
    }
    let end = (request.first_index.checked_add(request.count.max(1)))
        .ok_or_else(|| invalid("count", "first_index and count must add up to less than 2^64"))?;
    // A drawn seed has 53 bits, so that it survives a JSON reader that has only doubles.
    let seed = request.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 11);
    let recipe = Recipe {
        style,
        symmetry,
        difficulty,
        clues,
        score,
        rules,
        rates: request.rate,
        ..Recipe::new(seed, shape)
    };
    Ok((recipe, request.first_index..end))
}

impl proto::GenerateRequest {
    pub(crate) fn style_and_shape(&self) -> Result<(Style, Shape), Status> {
        let style = proto::Style::try_from(self.style).map_err(|error| invalid("style", error))?;
        let style = style.known().unwrap_or(Style::Classic);
        let boxes = stated_shape(self.box_rows, self.box_cols)
            .map_err(|error| invalid("box_rows", error))?;
        let side = match (self.side as usize, boxes) {
            (0, _) => boxes.unwrap_or(Shape::CLASSIC).side(),
            (side, Some(boxes)) if boxes.side() != side => {
                return Err(invalid(
                    "side",
                    format!("a {boxes} box makes a side of {}, not {side}", boxes.side()),
                ));
            }
            (side, _) => side,
        };
        if style == Style::Jigsaw {
            let (least, most) = Recipe::JIGSAW_SIDES.into_inner();
            let cause =
                format!("a jigsaw can be generated with a side from {least} to {most}, not {side}");
            let shape = Recipe::JIGSAW_SIDES.contains(&side).then(|| Shape::without_boxes(side));
            return Ok((style, shape.ok_or_else(|| invalid("side", cause))?));
        }
        let no_box = || {
            invalid("side", format!("no box makes a side of {side}: try 4, 6, 8, 9, 10, 12 or 16"))
        };
        Ok((style, boxes.or(Shape::for_side(side)).ok_or_else(no_box)?))
    }
}

fn clues(
    request: &proto::GenerateRequest,
    shape: Shape,
    is_variant: bool,
) -> Result<Option<RangeInclusive<usize>>, Status> {
    let (side, cells) = (shape.side(), shape.cells());
    let (fewest, most) = match (request.min_clues as usize, request.max_clues as usize) {
        (0, 0) => return Ok(None),
        (fewest, 0) => (fewest, cells.max(fewest)),
        counts => counts,
    };
    // These have been proved by exhaustive searches.
    let needed = match side {
        _ if is_variant => 0,
        4 => 4,
        6 => 8,
        9 => 17,
        _ => side - 1,
    };
    if fewest > most {
        return Err(invalid("min_clues", format!("{fewest} is more than max_clues, {most}")));
    }
    if fewest > cells {
        return Err(invalid("min_clues", format!("a {side}x{side} board has only {cells} cells")));
    }
    if most < needed {
        let cause = format!("a {side}x{side} puzzle needs at least {needed} clues");
        return Err(invalid("max_clues", cause));
    }
    Ok(Some(fewest..=most.min(cells)))
}

fn scores(request: &proto::GenerateRequest) -> Result<Option<RangeInclusive<Score>>, Status> {
    /// No known puzzle scores outside this.
    const SCALE: RangeInclusive<u32> = 10..=119;
    let (lowest, highest) = match (request.min_score_tenths, request.max_score_tenths) {
        (0, 0) => return Ok(None),
        (lowest, 0) => (lowest, *SCALE.end()),
        (lowest, highest) => (lowest.max(*SCALE.start()), highest.min(*SCALE.end())),
    };
    if lowest > highest {
        return Err(invalid("min_score_tenths", "the range has no score from 1.0 to 11.9"));
    }
    Ok(Some(Score(lowest as u8)..=Score(highest as u8)))
}

/// Consecutive puzzles of a recipe, from `first_index`.
pub(crate) fn generated(
    recipe: &Recipe,
    first_index: u64,
    puzzles: &[Puzzle],
) -> proto::GenerateResponse {
    let message = |(offset, puzzle): (usize, &Puzzle)| proto::GeneratedPuzzle {
        index: first_index + offset as u64,
        board: Some(proto::Board {
            cells: symbols::to_string(&puzzle.cells),
            ..proto::Board::blank(recipe.shape, puzzle.rules.as_deref())
        }),
        solution: symbols::to_string(&puzzle.solution),
        difficulty: puzzle.difficulty.map(proto::Difficulty::from).unwrap_or_default().into(),
        score_tenths: puzzle.score.map_or(0, |score| score.0.into()),
    };
    proto::GenerateResponse {
        seed: recipe.seed,
        puzzles: puzzles.iter().enumerate().map(message).collect(),
    }
}

/// A puzzle of this shape, from a daemon.
pub(crate) fn read_puzzle(made: &proto::GeneratedPuzzle, shape: Shape) -> Result<Puzzle, Garbled> {
    let board = made.board.as_ref().ok_or(Garbled::Unknown)?;
    let rules =
        board.has_rules().then(|| super::rules::checked(shape, &board.regions, &board.rules));
    Ok(Puzzle {
        cells: reading::grid(&board.cells, shape.cells())?,
        rules: rules.transpose().map_err(|_| Garbled::Unknown)?,
        solution: reading::grid(&made.solution, shape.cells())?,
        difficulty: made.difficulty().known(),
        score: reading::score(f64::from(made.score_tenths) / 10.0),
    })
}

/// The status of a Generate call whose puzzle at `index` has used up its attempts.
pub(crate) fn given_up(recipe: &Recipe, index: u64) -> Status {
    let Recipe { seed, shape, .. } = recipe;
    let (side, attempts) = (shape.side(), recipe.max_attempts());
    let mut wanted = String::new();
    if recipe.clues.is_none() && recipe.style != Style::Killer && recipe.guide().is_none() {
        wanted += "minimal ";
    }
    wanted.extend(recipe.difficulty.map(|difficulty| format!("{} ", difficulty.name())));
    wanted += &format!("{side}x{side} puzzle");
    let mut choices = String::from("difficulty, ");
    if let Some(clues) = &recipe.clues {
        wanted += &match (clues.start(), clues.end()) {
            (fewest, most) if fewest == most => format!(" with {most} clues"),
            (fewest, most) => format!(" with {fewest} to {most} clues"),
        };
        choices += "count of clues, ";
    }
    if let Some(scores) = &recipe.score {
        let [lowest, highest] = [*scores.start(), *scores.end()].map(f64::from);
        wanted += &format!(" that scores {lowest:.1} to {highest:.1}");
        choices += "score, ";
    }
    let place = format!("(seed {seed}, index {index})");
    Status::failed_precondition(match recipe.rules {
        Some(_) => format!(
            "no {wanted} turned up under these rules {place}: they may allow no grid of this size{}",
            match (&recipe.clues, recipe.difficulty) {
                (Some(_), _) => ", or need more clues",
                (None, Some(_)) => ", or no puzzle of this difficulty",
                (None, None) => "",
            }
        ),
        None => format!(
            "no {wanted} turned up in {attempts} attempts {place}: try another {choices}symmetry or size"
        ),
    })
}
