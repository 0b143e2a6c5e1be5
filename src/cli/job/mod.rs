//! What the commands that read files share: files in, batches through, results out in order.

mod batch;
pub(super) mod convert;
mod destination;
mod earlier;
mod input;
mod output;
mod pipe;
mod progress;
mod stop;
pub(super) mod stream;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub(super) use batch::{Batch, Item, Kind};
pub(super) use destination::{Destination, Start};
pub(super) use input::Input;
pub(super) use output::{Output, note, output_name};
pub(super) use stop::Stop;

use crate::{
    board::{RuleKind, Shape},
    files::{
        Alphabet,
        read::Layout,
        write::{Format, Writer},
    },
};

/// The files of a job, and where its results go.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(super) struct Files {
    /// Files of boards in any common layout, plain or gzip; - or nothing for standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,

    /// How to write the results
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,

    /// Write the results to this file; with --resume or --skip, add them to its end
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Carry on from the last whole result in --output, which is jsonl or csv
    #[arg(long, requires = "output", conflicts_with = "skip")]
    resume: bool,

    /// Pass over the first N boards, to carry on a job that stopped
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,

    /// Copy this column or key of the input, such as a source or a rating, to the results
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    carry: Vec<String>,

    /// The box as ROWSxCOLUMNS, such as 4x3; give one for each size of board in the files
    /// [default: the squarest box that is at least as wide as it is tall]
    #[arg(long = "box", value_name = "RxC", help_heading = READING)]
    boxes: Vec<Shape>,

    /// A whole-board rule for every board; give it again for another
    #[arg(long = "rule", value_name = "KIND", value_delimiter = ',', value_parser = whole_board_rule(), help_heading = READING)]
    rules: Vec<RuleKind>,

    /// How the boards lie [default: chosen block by block]
    #[arg(long, value_enum, help_heading = READING)]
    layout: Option<Layout>,

    /// The alphabet of the boards [default: chosen board by board]
    #[arg(long, value_enum, ignore_case = true, help_heading = READING)]
    symbols: Option<Alphabet>,

    /// The puzzle's column or JSON key: its name, or its number from 1
    #[arg(long, value_name = "NAME|N", help_heading = READING)]
    column: Option<String>,
}

impl Files {
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the job goes on from an earlier run.
    pub fn carries_on(&self) -> bool {
        self.resume || self.skip > 0
    }

    /// Other files that are read in the same way, for their boards alone.
    pub fn alike(&self, paths: &[PathBuf]) -> Self {
        Self { paths: paths.to_vec(), carry: Vec::new(), ..self.clone() }
    }

    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn writer(&self) -> Writer {
        Writer { format: self.format, colour: false, carry: self.carry.clone() }
    }
}

/// Where the answers are, for a job that judges them or goes on from them.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Answers {
    /// The answer's column or JSON key: its name, or its number from 1
    #[arg(long, value_name = "NAME|N", help_heading = READING)]
    answer_column: Option<String>,

    /// Take the full board after each puzzle as its answer, and wait for it in a pipe
    #[arg(long, conflicts_with = "answer_column", help_heading = READING)]
    answers_below: bool,
}

/// Parses `--rule`.
pub(super) fn whole_board_rule() -> impl TypedValueParser<Value = RuleKind> {
    let kinds = RuleKind::ALL.iter().filter(|kind| kind.is_whole_board());
    PossibleValuesParser::new(kinds.map(|kind| kind.name()))
        .try_map(|name| name.parse::<RuleKind>())
}

const READING: &str = "Reading";
