//! `sudokud solve`: streams files of boards through one or more daemons.

use super::{
    connect::Servers,
    job::{self, Batch, Files, Job, Output, Pairs, Stop, milliseconds},
};
use crate::{
    files::write::{Asked, Format, SolveReport},
    proto::{self, SolveOptions},
    puzzle::{Notes, Solved, Verdict},
    solver::Outcome,
    wire::MAX_EXTRA_SOLUTION_LIMIT,
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Stop at this many solutions: 1 skips the proof of uniqueness, and more counts them
    /// [default: 2, or enough for --extra-solutions]
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    solution_limit: Option<u32>,

    /// Also write up to this many of the solutions after the first
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_EXTRA_SOLUTION_LIMIT)))]
    extra_solutions: u32,

    /// The search to use
    #[arg(long, value_enum, default_value = "auto", help_heading = SOLVING)]
    algorithm: Algorithm,

    /// Give up on a board after this many recursions; unlike a timeout, this repeats exactly
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_recursions: Option<u64>,

    /// Give up on a board after this much processor time [default: the daemon's, usually 10s]
    #[arg(long, value_name = "TIME", value_parser = milliseconds, help_heading = SOLVING)]
    timeout: Option<u32>,

    /// Give each unique board a difficulty, and count the techniques that it takes
    #[arg(long, help_heading = ASKING)]
    rate: bool,

    /// Give each unique 9x9 board its rating on Sudoku Explainer's scale
    #[arg(long, help_heading = ASKING)]
    score: bool,

    /// Give each 4x4, 6x6 and 9x9 board a key that all its disguised copies share
    #[arg(long, help_heading = ASKING)]
    canonical: bool,

    /// Find the digits that each cell has in some solution
    #[arg(long, help_heading = ASKING)]
    true_candidates: bool,

    /// List each unique board's spare clues, and give a puzzle from which no more can go
    #[arg(long, alias = "minimise", help_heading = ASKING)]
    minimize: bool,

    /// For a board with no solution, name each clue and rule without which it would have one
    #[arg(long, help_heading = ASKING)]
    suspects: bool,

    #[command(flatten)]
    servers: Servers,
}

const SOLVING: &str = "Solving";
const ASKING: &str = "Questions about each board";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Algorithm {
    /// The fastest search for each board
    Auto,
    /// The textbook recursive search
    Backtracking,
}

impl Args {
    fn options(&self) -> SolveOptions {
        let algorithm = match self.algorithm {
            Algorithm::Auto => proto::Algorithm::Auto,
            Algorithm::Backtracking => proto::Algorithm::Backtracking,
        };
        let solution_limit = self.solution_limit.unwrap_or(2.max(self.extra_solutions + 1));
        let has_captions = self.files.target.format() == Format::Html && solution_limit > 1;
        SolveOptions {
            solution_limit,
            extra_solution_limit: self.extra_solutions,
            algorithm: algorithm.into(),
            max_recursions: self.max_recursions.unwrap_or(0),
            timeout_ms: self.timeout.unwrap_or(0),
            rate: self.rate || has_captions,
            score: self.score,
            canonical: self.canonical,
            true_candidates: self.true_candidates,
            minimize: self.minimize,
            suspects: self.suspects,
        }
    }
}

impl job::Outcome for Verdict {
    const GOOD: &[Self] = &[
        Self::Outcome(Outcome::Unique),
        Self::Outcome(Outcome::Multiple),
        Self::Outcome(Outcome::Solved),
        Self::Outcome(Outcome::Unsolvable),
        Self::Outcome(Outcome::Conflict),
    ];

    fn name(self) -> &'static str {
        self.name()
    }
}

pub(super) struct Solving {
    args: Args,
    asked: Asked,
    recursions: u64,
    lower_bounds: u64,
    resent: String,
}

impl Solving {
    pub fn new(args: Args) -> Self {
        let questions = args.options().questions();
        let asked = Asked { questions, extra_solutions: args.extra_solutions > 0 };
        Self { args, asked, recursions: 0, lower_bounds: 0, resent: String::new() }
    }
}

impl Job for Solving {
    type Outcome = Verdict;

    fn open(&mut self) -> Result<Output<Verdict>, String> {
        Output::open::<SolveReport<'_>>(&self.args.files, self.asked)
    }

    async fn work(&mut self, output: &mut Output<Verdict>) -> Result<(), Stop> {
        let connection = self.args.servers.connect()?;
        let (reading, options) = (output.reading(&self.args.files, None), self.args.options());
        let mut pairs = Pairs::start(reading, &connection.client, options, Batch::to_solve)?;
        let ended = pairs.each(output, |item, solved, output| {
            let damage;
            let solved = match solved {
                Some(solved) => solved,
                None => {
                    damage = Notes::of_detail(item.fault.into());
                    Solved::malformed(&damage)
                }
            };
            self.recursions = self.recursions.saturating_add(solved.stats.recursion_count);
            self.lower_bounds += u64::from(solved.notes.findings.score_is_lower_bound);
            let report = SolveReport { asked: self.asked, subject: &item.subject, solved };
            output.write(solved.verdict, &report)
        });
        let ended = ended.await;
        self.resent = pairs.resent();
        ended
    }

    fn figures(&self) -> Option<String> {
        let mut figures = format!("; {} recursions{}", self.recursions, self.resent);
        if self.lower_bounds > 0 {
            figures += &format!("; {} scored only in part", self.lower_bounds);
        }
        Some(figures)
    }
}
