//! `sudokud generate`: prints minimal puzzles.

use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use super::{
    connect::Daemons,
    job::{convert::DIFFICULTIES, note, whole_board_rule},
};
use crate::{
    board::{RuleKind, Shape},
    files::write::{Format, Generated},
    proto::{self, GenerateRequest, GenerateResponse},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// How many puzzles to make
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1)]
    count: u64,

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

    /// How to write the puzzles
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,

    /// Write each solution after its puzzle; jsonl and csv always have it
    #[arg(long)]
    solutions: bool,

    #[command(flatten)]
    daemons: Daemons,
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

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    // On the wire, a count of zero asks for the default.
    if args.count == 0 {
        return Ok(ExitCode::SUCCESS);
    }
    let connection = args.daemons.connect(Some(1))?;
    let mut generation = connection.client.generate(args.request());
    let (mut seed, mut written, mut text) = (args.seed, 0, Vec::new());
    loop {
        let response = match generation.next().await {
            Ok(Some(response)) => response,
            Ok(None) => return Ok(ExitCode::SUCCESS),
            Err(error) => {
                let advice = seed.filter(|_| written > 0 && error.may_pass());
                let advice = advice.map(|seed| args.advice(seed, written)).unwrap_or_default();
                return Err(format!("{error}{advice}"));
            }
        };
        if seed.replace(response.seed).is_none() {
            note(format_args!("seed {}", response.seed));
        }
        text.clear();
        args.write(&response, &mut text)?;
        match io::stdout().write_all(&text).and_then(|()| io::stdout().flush()) {
            Ok(()) => written += response.puzzles.len() as u64,
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
            Err(error) => return Err(format!("cannot write to standard output: {error}")),
        }
    }
}

impl Args {
    fn request(&self) -> GenerateRequest {
        GenerateRequest {
            count: self.count,
            seed: self.seed,
            box_rows: self.shape.box_rows() as u32,
            box_cols: self.shape.box_cols() as u32,
            symmetry: self.symmetry as i32,
            difficulty: self.difficulty as i32,
            first_index: self.first_index,
            rules: (!self.rules.is_empty()).then(|| proto::WholeBoardRules::of(&self.rules)),
        }
    }

    fn write(&self, response: &GenerateResponse, text: &mut Vec<u8>) -> Result<(), String> {
        let rules = proto::WholeBoardRules::of(&self.rules).checked(self.shape);
        let rules = rules.map_err(|error| error.to_string())?;
        for made in &response.puzzles {
            let puzzle = made.board.as_ref().map_or("", |board| &board.cells).as_bytes();
            let solution = made.solution.as_bytes();
            let is_board = |cells: &[u8]| {
                let is_symbol = |byte: &u8| byte.is_ascii_alphanumeric() | (*byte == b'.');
                cells.len() == self.shape.cells() && cells.iter().all(is_symbol)
            };
            if !is_board(puzzle) || !is_board(solution) {
                return Err(format!("the daemon's puzzle {} is not a board", made.index));
            }
            let generated = Generated {
                seed: response.seed,
                index: made.index,
                shape: self.shape,
                puzzle,
                solution,
                difficulty: DIFFICULTIES.of(made.difficulty),
                rules: rules.as_ref(),
            };
            if made.index == self.first_index {
                generated.header(self.format, text);
            }
            generated.write(self.format, self.solutions, text);
        }
        Ok(())
    }

    fn advice(&self, seed: u64, written: u64) -> String {
        let (next, left) =
            (self.first_index.saturating_add(written), self.count.saturating_sub(written));
        format!(
            "; to carry on, run it again with --seed {seed} --first-index {next} --count {left}"
        )
    }
}
