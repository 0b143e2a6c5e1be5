//! Checks what callers send, and turns it into the domain's types.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{proto, rules};
use crate::{
    board::{BoardError, Boards, RuleError, Shape},
    solver::{Algorithm, Options},
};

pub(crate) const MAX_ID_BYTES: usize = 256;
pub(crate) const MAX_SOLUTION_LIMIT: u32 = 1_000_000;
pub(crate) const MAX_EXTRA_SOLUTION_LIMIT: u32 = 1_000;

/// INVALID_ARGUMENT, with a `google.rpc.BadRequest` that names the field.
pub(crate) fn invalid(field: &str, cause: impl Display) -> Status {
    let details = ErrorDetails::with_bad_request_violation(field, cause.to_string());
    Status::with_error_details(Code::InvalidArgument, format!("{field}: {cause}"), details)
}

/// INVALID_ARGUMENT, for bytes that are not the message that they should be.
pub(crate) fn undecodable(error: prost::DecodeError) -> Status {
    Status::invalid_argument(error.to_string())
}

/// Checked `SolveOptions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub options: Options,
    pub rate: bool,
    pub score: bool,
    pub canonical: bool,
    pub true_candidates: bool,
    pub minimize: bool,
    /// See [`proto::SolveOptions::extra_grids`].
    pub extra_grids: usize,
}

impl Settings {
    pub fn new(wire: proto::SolveOptions, max_timeout: Duration) -> Result<Self, Status> {
        let capped = |field: &str, value: u32, cap: u32| match value {
            0 => Ok(None),
            _ if value <= cap => Ok(Some(value)),
            _ => Err(invalid(
                &format!("options.{field}"),
                format!("{value} is over the cap of {cap}"),
            )),
        };
        let default = Options::DEFAULT;
        let options = Options {
            solution_limit: capped("solution_limit", wire.solution_limit, MAX_SOLUTION_LIMIT)?
                .unwrap_or(default.solution_limit),
            extra_solution_limit: capped(
                "extra_solution_limit",
                wire.extra_solution_limit,
                MAX_EXTRA_SOLUTION_LIMIT,
            )?
            .unwrap_or(default.extra_solution_limit),
            algorithm: match proto::Algorithm::try_from(wire.algorithm) {
                Ok(proto::Algorithm::Unspecified | proto::Algorithm::Auto) => Algorithm::Auto,
                Ok(proto::Algorithm::Backtracking) => Algorithm::Backtracking,
                Err(unknown) => return Err(invalid("options.algorithm", unknown)),
            },
            max_recursions: if wire.max_recursions == 0 {
                default.max_recursions
            } else {
                wire.max_recursions
            },
            timeout: capped("timeout_ms", wire.timeout_ms, millis(max_timeout))?
                .map_or(default.timeout.min(max_timeout), |ms| Duration::from_millis(ms.into())),
        };
        let proto::SolveOptions { rate, score, canonical, true_candidates, minimize, .. } = wire;
        let of_unique_boards = [
            ("rate", rate, "has a rating"),
            ("score", score, "has a rating"),
            ("minimize", minimize, "can be minimised"),
        ];
        for (field, is_asked, what) in of_unique_boards {
            if is_asked && options.solution_limit == 1 {
                let cause =
                    format!("only a unique board {what}, so solution_limit must be at least 2");
                return Err(invalid(&format!("options.{field}"), cause));
            }
        }
        Ok(Self {
            options,
            rate,
            score,
            canonical,
            true_candidates,
            minimize,
            extra_grids: wire.extra_grids(),
        })
    }

    /// Whether anything is asked about a board besides its solutions.
    pub fn has_questions(&self) -> bool {
        self.rate || self.score || self.canonical || self.true_candidates || self.minimize
    }
}

impl proto::SolveOptions {
    /// The most that a result holds besides its first solution, in boards' worth of bytes.
    pub(crate) fn extra_grids(&self) -> usize {
        let solutions = self.extra_solution_limit.min(self.solution_limit.max(2) - 1) as usize;
        solutions
            + usize::from(self.canonical)
            + 4 * usize::from(self.true_candidates)
            + 3 * usize::from(self.minimize)
    }
}

/// A duration as the API gives it, or the longest that it can.
pub(crate) fn millis(duration: Duration) -> u32 {
    duration.as_millis().try_into().unwrap_or(u32::MAX)
}

/// Why a `Board` message is not a board.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Rules(#[from] RuleError),
    #[error("the id has {0} bytes, but the limit (max_id_bytes) is {MAX_ID_BYTES}")]
    LongId(usize),
    #[error("in the answer, {0}")]
    Answer(BoardError),
    #[error("the request has no board")]
    Missing,
}

impl From<Malformed> for Status {
    fn from(malformed: Malformed) -> Self {
        let field = match malformed {
            Malformed::Answer(error) => return invalid("answer", error),
            Malformed::Missing => "board",
            Malformed::LongId(_) => "board.id",
            Malformed::Board(BoardError::Box { .. }) => "board.box_rows",
            Malformed::Board(BoardError::Mark { .. } | BoardError::MarkCount { .. }) => {
                "board.candidates"
            }
            Malformed::Rules(ref error) if error.is_of_regions() => "board.regions",
            Malformed::Rules(_) => "board.rules",
            Malformed::Board(_) => "board.cells",
        };
        invalid(field, malformed)
    }
}

/// The shape that a message states, if it states one.
pub(crate) fn stated_shape(box_rows: u32, box_cols: u32) -> Result<Option<Shape>, BoardError> {
    ((box_rows, box_cols) != (0, 0)).then(|| Shape::new(box_rows, box_cols)).transpose()
}

/// Checks a `Board` message, and adds it to `boards`.
pub(crate) fn push_board(boards: &mut Boards, wire: &proto::Board) -> Result<(), Malformed> {
    if wire.id.len() > MAX_ID_BYTES {
        return Err(Malformed::LongId(wire.id.len()));
    }
    let shape = Shape::stated(&wire.regions, stated_shape(wire.box_rows, wire.box_cols)?)?;
    match wire.candidates.as_slice() {
        [] => boards.push_text(&wire.cells, shape)?,
        marks => boards.push_marked(&wire.cells, marks, shape)?,
    }
    if wire.has_rules() {
        let last = boards.len() - 1;
        let rules = rules::checked(boards.get(last).shape, &wire.regions, &wire.rules);
        let rules = rules.inspect_err(|_| boards.pop())?;
        boards.set_rules(last, &rules);
    }
    Ok(())
}

/// The checked board of a unary call, and its id.
pub(crate) fn only_board(wire: Option<proto::Board>) -> Result<(Boards, String), Status> {
    let wire = wire.ok_or(Malformed::Missing)?;
    let mut boards = Boards::new();
    push_board(&mut boards, &wire)?;
    Ok((boards, wire.id))
}
