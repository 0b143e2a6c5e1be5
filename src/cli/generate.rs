//! `sudokud generate`: prints puzzles that have one solution each.

use std::ops::RangeInclusive;

use super::{
    connect::Servers,
    job::{Job, Outcome, Output, Stop, Target, note, whole_board_rule},
    range,
};
use crate::{
    board::{RuleKind, Shape},
    client,
    files::write::{Format, Generated, Generating, Subject},
    proto::{self, GenerateRequest},
    wire,
};

#[derive(Debug, clap::Args)]
#[command(mut_arg("output", |output| output.help("Write the puzzles to this file")))]
pub(super) struct Args {
    /// How many puzzles to make
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1)]
    pub count: u64,

    /// Make the same puzzles on every run [default: a new seed, reported on standard error]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Start at this position in the seed's sequence, to carry on a run or to split one
    #[arg(long, value_name = "N", default_value_t = 0, requires = "seed")]
    first_index: u64,

    /// The kind of puzzle; killers and jigsaws are written as jsonl unless --format says otherwise
    #[arg(long, value_enum, default_value = "classic")]
    style: Style,

    /// The number of rows: up to 16, for a killer up to 12, and for a jigsaw from 4 to 9 [default: 9]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,

    /// The box as ROWSxCOLUMNS [default: the squarest box for the size]
    #[arg(long = "box", value_name = "RxC")]
    boxes: Option<Shape>,

    /// A whole-board rule for every puzzle, up to 12x12; repeat it for more
    #[arg(long = "rule", value_name = "KIND", value_delimiter = ',', value_parser = whole_board_rule())]
    rules: Vec<RuleKind>,

    /// The pattern of the clues
    #[arg(long, value_enum, default_value = "none")]
    symmetry: Symmetry,

    /// The hardest techniques that every puzzle must need
    #[arg(long, value_enum, default_value = "any")]
    difficulty: Difficulty,

    /// Write each puzzle's difficulty, even if any will do
    #[arg(long)]
    rate: bool,

    /// How many clues each puzzle has, such as 36 or 30..40 [default: until none is spare]
    #[arg(long, value_name = "N|A..B", value_parser = range::counts)]
    clues: Option<RangeInclusive<u32>>,

    /// The rating of each 9x9 puzzle on Sudoku Explainer's scale, such as 7.1..8.3
    #[arg(long, value_name = "A..B", value_parser = range::tenths)]
    score: Option<RangeInclusive<u32>>,

    #[command(flatten)]
    target: Target,

    /// Write each solution after its puzzle; jsonl, csv and html always have it
    #[arg(long)]
    solutions: bool,

    #[command(flatten)]
    servers: Servers,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Style {
    /// Clues in boxes
    Classic = proto::Style::Classic as isize,
    /// Cages with sums, and no clues
    Killer = proto::Style::Killer as isize,
    /// Clues in irregular regions
    Jigsaw = proto::Style::Jigsaw as isize,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Symmetry {
    /// No symmetry
    None = proto::Symmetry::None as isize,
    /// A half turn
    #[value(aliases = ["rotate-180", "rotate_180"])]
    Rotate180 = proto::Symmetry::Rotate180 as isize,
    /// A quarter turn
    #[value(aliases = ["rotate-90", "rotate_90"])]
    Rotate90 = proto::Symmetry::Rotate90 as isize,
    /// Left and right swapped
    Mirror = proto::Symmetry::Mirror as isize,
    /// Top and bottom swapped
    Flip = proto::Symmetry::Flip as isize,
    /// Rows and columns swapped
    Diagonal = proto::Symmetry::Diagonal as isize,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Difficulty {
    /// Any difficulty
    Any = proto::Difficulty::Unspecified as isize,
    /// Naked singles, and what one rule allows
    Simple = proto::Difficulty::Simple as isize,
    /// Hidden singles, and sums left over in a row, column or box
    Easy = proto::Difficulty::Easy as isize,
    /// Locked candidates, naked and hidden pairs
    Intermediate = proto::Difficulty::Intermediate as isize,
    /// Triples, quads, X-wing, swordfish, jellyfish, XY-wing, XYZ-wing
    Hard = proto::Difficulty::Hard as isize,
    /// Harder techniques than those
    Expert = proto::Difficulty::Expert as isize,
}

/// A puzzle is made, or the job fails.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Made;

impl Outcome for Made {
    const GOOD: &[Self] = &[Self];

    fn name(self) -> &'static str {
        "made"
    }
}

pub(super) struct Generation {
    args: Args,
    shape: Shape,
    seed: u64,
}

impl Generation {
    pub fn new(mut args: Args) -> Self {
        if args.style != Style::Classic {
            args.target.default_to_records();
        }
        Self { args, shape: Shape::CLASSIC, seed: 0 }
    }

    fn generating(&self) -> Generating {
        let has_rules = !self.args.rules.is_empty() || self.args.style == Style::Killer;
        let has_usual_box = Shape::for_side(self.shape.side()) == Some(self.shape);
        Generating {
            shows_solutions: self.args.solutions,
            shows_difficulty: self.args.rate,
            has_scores: self.args.score.is_some(),
            states_boxes: self.shape.has_boxes() && (has_rules || !has_usual_box),
            has_regions: !self.shape.has_boxes(),
            has_rules,
        }
    }
}

impl Job for Generation {
    type Outcome = Made;

    fn open(&mut self) -> Result<Output<Made>, String> {
        let asked = self.args.request(self.args.boxes).style_and_shape();
        (_, self.shape) =
            asked.map_err(|status| status.message().replacen("side:", "--size:", 1))?;
        let rules = proto::WholeBoardRules::of(&self.args.rules).checked(self.shape);
        rules.map_err(|error| error.to_string())?;
        let sink = self.args.target.sink::<Generated<'_>>(self.generating(), &[])?;
        Output::create(&self.args.target, sink)
    }

    async fn work(&mut self, output: &mut Output<Made>) -> Result<(), Stop> {
        // One call keeps the workers busy while another ends.
        let connection = self.args.servers.connect_with(2)?;
        // Every daemon knows boxes, so the side is sent only where there are none.
        let boxes = Some(self.shape).filter(|shape| shape.has_boxes());
        let side = if boxes.is_some() { 0 } else { self.shape.side() as u32 };
        let mut job =
            connection.client.generate(GenerateRequest { side, ..self.args.request(boxes) });
        self.seed = job.seed();
        let (seed, generating) = (self.seed, self.generating());
        // A request that is refused, or cannot be met, would end the same way again.
        let stop = |error: client::Error| {
            if error.may_pass() { Stop::Daemon(error) } else { Stop::Failed(error.to_string()) }
        };
        while let Some(made) = output.wait_for(job.next()).await?.map_err(stop)? {
            if self.args.seed.is_none() && output.written() == 0 {
                note(format_args!("seed {seed}"));
            }
            let puzzle = &wire::read_puzzle(&made, self.shape)
                .map_err(|_| format!("the daemon's puzzle {} is not a board", made.index))?;
            let cells = made.board.as_ref().map_or("", |board| &board.cells).as_bytes();
            let (shape, rules) = (Some(self.shape), puzzle.rules.as_deref());
            let subject =
                Subject { index: made.index, puzzle: cells, shape, rules, ..Subject::default() };
            output.write(Made, &Generated { generating, subject, seed, puzzle })?;
        }
        Ok(())
    }

    fn figures(&self) -> Option<String> {
        None
    }

    fn advice(&self, output: &Output<Made>) -> String {
        let next = self.args.first_index.saturating_add(output.written());
        let left = self.args.count.saturating_sub(output.written());
        format!("run it again with --seed {} --first-index {next} --count {left}", self.seed)
    }
}

impl Args {
    fn request(&self, boxes: Option<Shape>) -> GenerateRequest {
        let ends = |range: &Option<RangeInclusive<u32>>| {
            range.clone().map_or((0, 0), RangeInclusive::into_inner)
        };
        let ((min_clues, max_clues), (min_score_tenths, max_score_tenths)) =
            (ends(&self.clues), ends(&self.score));
        GenerateRequest {
            count: self.count,
            seed: self.seed,
            box_rows: boxes.map_or(0, |shape| shape.box_rows() as u32),
            box_cols: boxes.map_or(0, |shape| shape.box_cols() as u32),
            style: self.style as i32,
            side: self.size.unwrap_or(0),
            symmetry: self.symmetry as i32,
            difficulty: self.difficulty as i32,
            first_index: self.first_index,
            rules: (!self.rules.is_empty()).then(|| proto::WholeBoardRules::of(&self.rules)),
            min_clues,
            max_clues,
            min_score_tenths,
            max_score_tenths,
            rate: self.rate || self.target.format() == Format::Html,
        }
    }
}
