//! Checks what callers send, and turns it into the domain's types.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{proto, questions::privilege_of_unique_boards};
use crate::{
    board::{BoardError, RuleError, Shape},
    puzzle::Questions,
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
    pub questions: Questions,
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
        let questions = wire.questions();
        for question in questions.asked().filter(|_| options.solution_limit == 1) {
            if let Some(what) = privilege_of_unique_boards(question) {
                let cause =
                    format!("only a unique board {what}, so solution_limit must be at least 2");
                return Err(invalid(&format!("options.{}", question.name()), cause));
            }
        }
        Ok(Self { options, questions, extra_grids: wire.extra_grids() })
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
