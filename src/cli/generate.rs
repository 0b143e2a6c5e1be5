//! `sudokud generate`: prints puzzles that have one solution each.

use std::{io::ErrorKind, ops::RangeInclusive, path::PathBuf, process::ExitCode};

use super::{
    connect::Daemons,
    job::{Destination, Start, convert::DIFFICULTIES, note, output_name, whole_board_rule},
    range,
};
use crate::{
    board::{RuleKind, Rules, Shape},
    files::write::{Book, Format, Generated, Score},
    proto::{self, GenerateRequest, GenerateResponse, GeneratedPuzzle},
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

    /// How many clues each puzzle has, such as 36 or 30..40 [default: none that could go]
    #[arg(long, value_name = "N|A..B", value_parser = range::counts)]
    clues: Option<RangeInclusive<u32>>,

    /// The rating of each 9x9 puzzle on Sudoku Explainer's scale, such as 7.1..8.3
    #[arg(long, value_name = "A..B", value_parser = range::tenths)]
    score: Option<RangeInclusive<u32>>,

    /// Write the puzzles to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// How to write the puzzles
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,

    /// Write each solution after its puzzle; jsonl, csv and html always have it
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
    let mut printer = Printer::open(&args)?;
    let connection = args.daemons.connect(Some(1))?;
    let mut generation = connection.client.generate(args.request());
    let mut seed = args.seed;
    let ended = loop {
        let response = match generation.next().await {
            Ok(Some(response)) => response,
            Ok(None) => break Ok(()),
            Err(error) => {
                let advice = seed.filter(|_| printer.written > 0 && error.may_pass());
                let advice = advice.map(|seed| args.advice(seed, printer.written));
                break Err(format!("{error}{}", advice.unwrap_or_default()));
            }
        };
        if seed.replace(response.seed).is_none() {
            note(format_args!("seed {}", response.seed));
        }
        if let Err(error) = printer.add(&response) {
            break Err(error);
        }
        if !printer.flush()? {
            return Ok(ExitCode::SUCCESS);
        }
    };
    printer.close().and(ended).map(|()| ExitCode::SUCCESS)
}

/// Writes the puzzles as they come.
struct Printer<'a> {
    args: &'a Args,
    rules: Option<Rules>,
    name: String,
    destination: Destination,
    text: Vec<u8>,
    /// Where each puzzle in the text ends.
    ends: Vec<usize>,
    book: Option<Book>,
    written: u64,
}

impl<'a> Printer<'a> {
    fn open(args: &'a Args) -> Result<Self, String> {
        let rules = proto::WholeBoardRules::of(&args.rules).checked(args.shape);
        let rules = rules.map_err(|error| error.to_string())?;
        let path = args.output.as_deref().filter(|path| path.as_os_str() != "-");
        let name = output_name(path);
        let mut destination =
            Destination::open(path).map_err(|error| format!("{name}: {error}"))?;
        destination.first = path.filter(|path| path.is_file()).map(|_| Start::Cut(0));
        let book = (args.format == Format::Html).then(Book::default);
        Ok(Self {
            args,
            rules,
            name,
            destination,
            text: Vec::new(),
            ends: Vec::new(),
            book,
            written: 0,
        })
    }

    fn add(&mut self, response: &GenerateResponse) -> Result<(), String> {
        let args = self.args;
        for made in &response.puzzles {
            let puzzle = made.board.as_ref().map_or("", |board| &board.cells).as_bytes();
            args.check(puzzle, made)?;
            let score = Score { value: f64::from(made.score_tenths) / 10.0, is_lower_bound: false };
            let generated = Generated {
                seed: response.seed,
                index: made.index,
                shape: args.shape,
                puzzle,
                solution: made.solution.as_bytes(),
                difficulty: DIFFICULTIES.of(made.difficulty),
                score: args.score.is_some().then_some(score),
                rules: self.rules.as_ref(),
            };
            if let Some(book) = &mut self.book {
                generated
                    .keep(book)
                    .map_err(|why| why.to_owned() + &args.advice(response.seed, self.written))?;
            }
            if self.written == 0 {
                generated.header(args.format, &mut self.text);
            }
            generated.write(args.format, args.solutions, &mut self.text);
            self.ends.push(self.text.len());
            self.written += 1;
        }
        Ok(())
    }

    /// Says whether anyone still reads.
    fn flush(&mut self) -> Result<bool, String> {
        let written = self.destination.write(&self.text, &self.ends);
        self.text.clear();
        self.ends.clear();
        match written {
            Err((error, _)) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err((error, _)) => Err(format!("cannot write to {}: {error}", self.name)),
            Ok(()) => Ok(true),
        }
    }

    fn close(mut self) -> Result<(), String> {
        if self.written == 0 {
            return Ok(());
        }
        if let Some(book) = self.book.take() {
            book.close(&mut self.text);
        }
        self.flush().map(drop)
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
            rate: self.format == Format::Html,
        }
    }

    /// Checks a puzzle, because a daemon drops the fields that it does not know.
    fn check(&self, puzzle: &[u8], made: &GeneratedPuzzle) -> Result<(), String> {
        let is_board = |cells: &[u8]| {
            let is_symbol = |byte: &u8| byte.is_ascii_alphanumeric() | (*byte == b'.');
            cells.len() == self.shape.cells() && cells.iter().all(is_symbol)
        };
        if !is_board(puzzle) || !is_board(made.solution.as_bytes()) {
            return Err(format!("the daemon's puzzle {} is not a board", made.index));
        }
        let clues = puzzle.iter().filter(|&&cell| cell != b'.').count() as u32;
        for (flag, range, value) in
            [("--clues", &self.clues, clues), ("--score", &self.score, made.score_tenths)]
        {
            if range.as_ref().is_some_and(|range| !range.contains(&value)) {
                return Err(format!("the daemon is too old to know {flag}: upgrade it"));
            }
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
