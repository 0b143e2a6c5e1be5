//! The flags that jobs share, and the files that they name.

use std::{
    env,
    fs::{self, Metadata},
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::progress::warn;
use crate::{
    board::{Boards, RuleKind, Shape},
    files::{
        Alphabet,
        read::{Layout, Options, Prose},
        write::{Edition, Format, Report, Sink},
    },
};

/// The files of a job, and where its results go.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Files {
    /// Files of boards in any common layout, plain or gzip; - or nothing for standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub target: Target,

    /// Carry on from the last whole result in --output, which is jsonl or csv
    #[arg(long, requires = "output", conflicts_with = "skip")]
    pub resume: bool,

    /// Pass over the first N boards, to carry on a job that stopped
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub skip: u64,

    /// Copy this column or key of the input, such as a source or a rating, to the results
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    pub carry: Vec<String>,

    /// The box as ROWSxCOLUMNS, such as 4x3; give one for each size of board in the files
    /// [default: the squarest box that is at least as wide as it is tall]
    #[arg(long = "box", value_name = "RxC", help_heading = READING)]
    boxes: Vec<Shape>,

    /// Add this rule to every board; repeat it for more
    #[arg(long = "rule", value_name = "KIND", value_delimiter = ',', value_parser = whole_board_rule(), help_heading = READING)]
    rules: Vec<RuleKind>,

    /// How the boards are laid out in the files [default: detected]
    #[arg(long, value_enum, help_heading = READING)]
    layout: Option<Layout>,

    /// The alphabet of the boards [default: detected for each board]
    #[arg(long, value_enum, ignore_case = true, help_heading = READING)]
    symbols: Option<Alphabet>,

    /// The puzzle's column or JSON key: its name, or its number from 1
    #[arg(long, value_name = "NAME|N", help_heading = READING)]
    column: Option<String>,

    /// Find the boards inside prose, such as a language model's prompts and replies
    #[arg(long, help_heading = READING)]
    extract: bool,
}

impl Files {
    /// Other files that are read in the same way, for their boards alone.
    pub fn alike(&self, paths: &[PathBuf]) -> Self {
        Self { paths: paths.to_vec(), carry: Vec::new(), ..self.clone() }
    }

    /// The paths to read, where `-` is standard input.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() { vec!["-".into()] } else { self.paths.clone() }
    }

    /// Whether boards come from the keyboard.
    pub(super) fn is_typed(&self) -> bool {
        self.inputs().iter().any(|path| is_stdin(path)) && io::stdin().is_terminal()
    }

    /// What the system knows of each input, which finds a wrong path before any work is done.
    pub(super) fn survey(&self) -> Result<Vec<Option<Metadata>>, String> {
        let survey = |path: &PathBuf| match fs::metadata(path) {
            _ if is_stdin(path) => Ok(fs::metadata("/dev/stdin").ok()),
            Ok(found) if found.is_dir() => Err(format!("{}: this is a directory", path.display())),
            Ok(found) => Ok(Some(found)),
            Err(_) if path.to_str().is_some_and(is_board) => Err(format!(
                "a board is given where a file is expected: pipe it in, as in `echo {} | sudokud {}`",
                path.display(),
                env::args_os().nth(1).unwrap_or_default().display(),
            )),
            Err(error) => Err(format!("{}: {error}", path.display())),
        };
        self.inputs().iter().map(survey).collect()
    }

    /// Refuses to write over one of the inputs. No path is standard output.
    pub fn protect_from(&self, output: Option<&Path>) -> Result<(), String> {
        let old = fs::metadata(output.unwrap_or("/dev/stdout".as_ref())).ok();
        let old = old.filter(|old| old.is_file() && old.len() > 0);
        let is_output = |input: &Metadata| old.as_ref().is_some_and(|old| is_same(old, input));
        if self.survey()?.iter().flatten().any(is_output) {
            return Err(format!("{} is also an input: write the results elsewhere", name(output)));
        }
        Ok(())
    }

    pub(super) fn options(&self, answers: Option<&Answers>) -> Result<Options, String> {
        for (i, a) in self.boxes.iter().enumerate() {
            if let Some(b) = self.boxes[..i].iter().find(|&b| b != a && b.side() == a.side()) {
                return Err(format!("--box {b} and --box {a} are for the same size of board"));
            }
        }
        Ok(Options {
            boxes: self.boxes.clone(),
            rules: self.rules.clone(),
            layout: self.layout,
            alphabet: self.symbols,
            column: self.column.clone(),
            answers: answers.is_some(),
            answer_column: answers.and_then(|answers| answers.answer_column.clone()),
            answers_below: answers.is_some_and(|answers| answers.answers_below),
            carry: self.carry.clone(),
            prose: if self.extract { Prose::Fields } else { Prose::Nothing },
            longest: None,
        })
    }
}

#[cfg(unix)]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    let identity = |file: &Metadata| (file.len(), file.created().ok(), file.modified().ok());
    identity(a) == identity(b)
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether an argument is a board, or a long row of digits that is meant for one.
fn is_board(text: &str) -> bool {
    const LONGER_THAN_A_DATE: usize = 36;
    let is_cell = |c: char| c.is_ascii_digit() || ".-_*".contains(c);
    Boards::new().push_text(text, None).is_ok()
        || text.len() >= LONGER_THAN_A_DATE && text.chars().all(is_cell)
}

/// Where the results go, and how.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Target {
    /// How to write the results [default: text]
    #[arg(long, short, value_enum)]
    format: Option<Format>,

    /// Write the results to this file; with --resume or --skip, add them to its end
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// With --format html, put this at the top of each sheet
    #[arg(long, value_name = "TEXT", value_parser = title)]
    title: Option<String>,

    /// With --format html, put this many puzzles on a sheet, from 1 to 12 [default: by their size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=12))]
    per_page: Option<u8>,
}

/// A title must fit the two lines that a sheet has for it.
fn title(text: &str) -> Result<String, String> {
    const MOST_CHARS: usize = 80;
    match text.chars().count() {
        ..=MOST_CHARS => Ok(text.to_owned()),
        count => Err(format!("{count} characters, but a title may have {MOST_CHARS}")),
    }
}

impl Target {
    /// What writes reports of this kind as the flags ask.
    pub fn sink<R: Report>(&self, choices: R::Choices, carry: &[String]) -> Result<Sink, String> {
        let edition = Edition { title: self.title.clone(), per_page: self.per_page };
        Sink::new::<R>(self.format(), choices, carry)?.with_edition(edition)
    }

    pub fn format(&self) -> Format {
        self.format.unwrap_or(Format::Text)
    }

    /// For results that plain text cannot hold. A file's name says which format is meant.
    pub fn default_to_records(&mut self) {
        self.format = self.format.or(self.path().and_then(format_named_by)).or(Some(Format::Jsonl));
    }

    /// None for standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_stdin(path))
    }

    pub(super) fn name(&self) -> String {
        name(self.path())
    }

    /// Warns if a file's name promises a format that no flag asks for.
    pub fn check_name(&self, path: &Path) {
        let meant = match format_named_by(path).filter(|_| self.format.is_none()) {
            Some(Format::Html) => "html",
            Some(Format::Csv) => "csv",
            Some(_) => "jsonl",
            None => return,
        };
        warn(&format!("{} gets plain text: for {meant}, add -f {meant}", path.display()));
    }
}

fn format_named_by(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "html" | "htm" => Some(Format::Html),
        "csv" => Some(Format::Csv),
        "jsonl" | "ndjson" | "json" => Some(Format::Jsonl),
        _ => None,
    }
}

fn name(output: Option<&Path>) -> String {
    output.map_or("standard output".into(), |path| path.display().to_string())
}

/// Where the answers are, for a job that judges them or goes on from them.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Answers {
    /// The answer's column or JSON key: its name, or its number from 1
    #[arg(long, value_name = "NAME|N", help_heading = READING)]
    answer_column: Option<String>,

    /// Take the full board after each puzzle as its answer, and wait for it in a pipe
    #[arg(long, conflicts_with = "answer_column", help_heading = READING)]
    answers_below: bool,
}

/// Parses `--rule`.
pub(crate) fn whole_board_rule() -> impl TypedValueParser<Value = RuleKind> {
    let kinds = RuleKind::ALL.iter().filter(|kind| kind.is_whole_board());
    PossibleValuesParser::new(kinds.map(|kind| kind.name()))
        .try_map(|name| name.parse::<RuleKind>())
}

/// Parses `--timeout`.
pub(crate) fn milliseconds(text: &str) -> Result<u32, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let count = u32::try_from(time.as_millis()).map_err(|_| "that is too long")?;
    if count == 0 { Err("the shortest timeout is 1ms".into()) } else { Ok(count) }
}

const READING: &str = "Reading";
