//! The puzzles of `generate`, in forms that the reader takes back.

use super::{
    columns::{Columns, Record},
    report::{Report, Subject},
};
use crate::{
    board::Rules,
    files::{Cells, variant::Rule},
    puzzle::Puzzle,
};

/// What is the same for every puzzle of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generating {
    /// For `text` and `grid`. The other formats always have them.
    pub shows_solutions: bool,
    pub has_scores: bool,
    /// For `text` and `grid`.
    pub shows_difficulty: bool,
    /// Whether the puzzles have boxes and rules, or another box than the usual one.
    pub states_boxes: bool,
    pub has_regions: bool,
    pub has_rules: bool,
}

#[derive(Debug)]
pub(crate) struct Generated<'a> {
    pub generating: Generating,
    pub subject: Subject<'a>,
    pub seed: u64,
    pub puzzle: &'a Puzzle,
}

impl Generated<'_> {
    fn difficulty(&self) -> &'static str {
        self.puzzle.difficulty.map_or("", |difficulty| difficulty.name())
    }
}

impl Record for Generated<'_> {
    type Choices = Generating;

    fn choices(&self) -> Generating {
        self.generating
    }

    fn columns(generating: Generating, columns: &mut impl Columns<Self>) {
        columns.number("index", |row| row.subject.index);
        columns.board("puzzle", |row| row.board());
        columns.board("solution", |row| row.solution());
        columns.number("seed", |row| row.seed);
        columns.word("difficulty", Self::difficulty);
        if generating.has_scores {
            columns.score("score", |row| row.puzzle.score.map(f64::from));
        }
        if generating.states_boxes {
            columns
                .number("box_rows", |row| row.subject.shape.map_or(0, |it| it.box_rows() as u64));
            columns
                .number("box_cols", |row| row.subject.shape.map_or(0, |it| it.box_cols() as u64));
        }
        if generating.has_regions {
            columns.add("regions", |row, mut field| {
                field.json(&row.subject.rules.map(Rules::regions))
            });
        }
        if generating.has_rules {
            columns.add("rules", |row, mut field| field.json(&row.subject.rules.map(Rule::list)));
        }
    }
}

impl Report for Generated<'_> {
    const PRINTS: bool = true;
    const IS_PUZZLE: bool = true;
    const HAS_SOURCE: bool = false;

    fn subject(&self) -> &Subject<'_> {
        &self.subject
    }

    fn board(&self) -> Cells<'_> {
        self.subject.cells()
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        if self.generating.shows_difficulty && self.puzzle.difficulty.is_some() {
            out.extend(format!("difficulty={}", self.difficulty()).bytes());
        }
    }

    fn answer(&self) -> Cells<'_> {
        if self.generating.shows_solutions { self.solution() } else { Cells::NONE }
    }

    fn caption(&self) -> Vec<String> {
        let score = self.puzzle.score.map(|score| format!("score {:.1}", f64::from(score)));
        vec![self.difficulty().into(), score.unwrap_or_default()]
    }

    fn solution(&self) -> Cells<'_> {
        Cells::Digits(&self.puzzle.solution)
    }
}
