//! `sudokud generate`: prints puzzles that have one solution each.

use std::ops::RangeInclusive;

use super::{
    connect::Servers,
    job::{Job, Outcome, Output, Stop, Target, note, whole_board_rule},
    range,
};
use crate::{
    board::{RuleKind, Rules, Shape},
    client,
    files::write::{Format, Generated, Generating, Sink, Subject},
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

    /// The box as ROWSxCOLUMNS, for boards up to 16x16
    #[arg(long = "box", value_name = "RxC", default_value = "3x3")]
    shape: Shape,

    /// A whole-board rule for every puzzle, up to 12x12; give it again for another
    #[arg(long = "rule", value_name = "KIND", value_delimiter = ',', value_parser = whole_board_rule())]
    rules: Vec<RuleKind>,

    /// The pattern of the clues
    #[arg(long, value_enum, default_value = "none")]
    symmetry: Symmetry,

    /// The hardest techniques that every puzzle must need
    #[arg(long, value_enum, default_value = "any")]
    difficulty: Difficulty,

    /// How many clues each puzzle has, such as 36 or 30..40 [default: none that could go]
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
    /// Whatever comes
    Any = proto::Difficulty::Unspecified as isize,
    /// Naked singles
    Simple = proto::Difficulty::Simple as isize,
    /// Hidden singles
    Easy = proto::Difficulty::Easy as isize,
    /// Locked candidates, naked and hidden pairs
    Intermediate = proto::Difficulty::Intermediate as isize,
    /// Triples, quads, X-wing, swordfish, jellyfish, XY-wing, XYZ-wing
    Hard = proto::Difficulty::Hard as isize,
    /// More than these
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
    rules: Option<Rules>,
    seed: u64,
}

impl Generation {
    pub fn new(args: Args) -> Self {
        Self { args, rules: None, seed: 0 }
    }

    fn subject(&self) -> Subject<'_> {
        Subject { shape: Some(self.args.shape), rules: self.rules.as_ref(), ..Subject::default() }
    }

    fn generating(&self) -> Generating {
        Generating {
            shows_solutions: self.args.solutions,
            has_scores: self.args.score.is_some(),
            are_variants: self.subject().is_variant(),
            has_rules: self.rules.is_some(),
        }
    }
}

impl Job for Generation {
    type Outcome = Made;

    fn open(&mut self) -> Result<Output<Made>, String> {
        let rules = proto::WholeBoardRules::of(&self.args.rules).checked(self.args.shape);
        self.rules = rules.map_err(|error| error.to_string())?;
        let sink = Sink::new::<Generated<'_>>(self.args.target.format(), self.generating(), &[])?;
        Output::create(&self.args.target, sink)
    }

    async fn work(&mut self, output: &mut Output<Made>) -> Result<(), Stop> {
        // One call keeps the workers busy while another ends.
        let connection = self.args.servers.connect_with(2)?;
        let mut job = connection.client.generate(self.args.request());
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
            let puzzle = &wire::read_puzzle(&made, self.args.shape)
                .map_err(|_| format!("the daemon's puzzle {} is not a board", made.index))?;
            let cells = made.board.as_ref().map_or("", |board| &board.cells).as_bytes();
            let subject = Subject { index: made.index, puzzle: cells, ..self.subject() };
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
    fn request(&self) -> GenerateRequest {
        let ends = |range: &Option<RangeInclusive<u32>>| {
            range.clone().map_or((0, 0), RangeInclusive::into_inner)
        };
        let ((min_clues, max_clues), (min_score_tenths, max_score_tenths)) =
            (ends(&self.clues), ends(&self.score));
        GenerateRequest {
            count: self.count,
            seed: self.seed,
            box_rows: self.shape.box_rows() as u32,
            box_cols: self.shape.box_cols() as u32,
            symmetry: self.symmetry as i32,
            difficulty: self.difficulty as i32,
            first_index: self.first_index,
            rules: (!self.rules.is_empty()).then(|| proto::WholeBoardRules::of(&self.rules)),
            min_clues,
            max_clues,
            min_score_tenths,
            max_score_tenths,
            rate: self.target.format() == Format::Html,
        }
    }
}
