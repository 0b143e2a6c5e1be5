//! The Explain call: a board is solved like any other, and then explained by a slow search.

use std::time::Duration;

use prost::Message;
use tonic::Status;

use super::solve::solve_one;
use crate::{
    board::{Board, Boards},
    metrics::Counts,
    pool::Needs,
    puzzle::{self, Game, Question, budget},
    server::{
        stream::{Caller, Outlet, Reply, Size},
        transport::{Failure, PREFIX_BYTES, frame},
    },
    solver::{Cancelled, Options, Watch},
    wire::{self, Bounded, invalid, millis, proto},
};

/// The longest explanation, as it is found, as a message and encoded.
const MOST_STEP_BYTES: usize = 32 << 20;

pub(super) async fn explain(
    caller: Caller,
    Bounded(request): Bounded<proto::ExplainRequest>,
) -> Result<Reply, Failure> {
    let proto::ExplainRequest { board, step_limit, timeout_ms, progress, marks, symbols } = request;
    let options = proto::SolveOptions { timeout_ms, ..Default::default() };
    let settings = caller.daemon.settings(Some(options)).map_err(|_| {
        let cap = millis(caller.daemon.limits.max_timeout);
        invalid("timeout_ms", format!("{timeout_ms} is over the cap of {cap}"))
    })?;
    let (mut boards, id) = wire::only_board(board)?;
    let game = wire::game(boards.get(0), &progress, marks)?;
    let symbols = wire::symbol_names(boards.get(0), symbols)?;

    let solved = solve_one(&caller, boards.clone(), id, settings).await?;
    let response = proto::SolveResponse::decode(&solved.messages[PREFIX_BYTES..]);
    let result = response.ok().and_then(|response| response.result).unwrap_or_default();
    if result.outcome() != proto::Outcome::Unique {
        let messages = frame(&wire::no_single_solution(boards.get(0), &result)).into();
        return Ok(Reply { messages, ..solved });
    }
    let shape = boards.get(0).shape;
    boards
        .push_text(&result.solution, Some(shape))
        .map_err(|error| Status::internal(error.to_string()))?;

    let lesson = Lesson {
        boards,
        game,
        symbols,
        step_limit: if step_limit == 0 { usize::MAX } else { step_limit as usize },
        options: settings.options,
        spent: Duration::from_nanos(result.stats.unwrap_or_default().solve_nanos),
    };
    let needs =
        Needs { at_first: budget::BYTES_AT_FIRST, at_most: budget::MOST_BYTES + MOST_STEP_BYTES };
    let start = |outlet: Outlet| {
        outlet.pool.clone().submit_slow(needs, move |watch| {
            outlet.send(0, 1, frame(&lesson.give(watch)?), Counts::default());
            Ok(())
        });
    };
    let explained = caller.one(Size { boards: 1, weight: 1, workspace: 0 }, start).await?;
    Ok(Reply { messages: explained.messages, ..solved })
}

struct Lesson {
    /// A unique puzzle, and its solution.
    boards: Boards,
    game: Game,
    symbols: Vec<String>,
    step_limit: usize,
    options: Options,
    /// On solving.
    spent: Duration,
}

impl Lesson {
    fn give(&self, watch: &mut Watch<'_>) -> Result<proto::ExplainResponse, Cancelled> {
        let Self { boards, game, symbols, step_limit, options, spent } = self;
        let (puzzle, solution) = (boards.get(0), boards.get(1).cells);
        let (cells, marks) = game.position(puzzle);
        let board = Board { cells: &cells, marks: Some(&marks), ..puzzle };
        let mut response = match &game.mistakes(puzzle, solution)[..] {
            [] if puzzle.rules.is_some() => wire::has_rules(board),
            [] => {
                let question = Question { board, solution, symbols, step_limit: *step_limit };
                let (explanation, spent) =
                    budget::within(options.timeout.saturating_sub(*spent), watch, |pause| {
                        puzzle::explain(question, pause)
                    })?;
                wire::explained(explanation, spent, options)
            }
            mistakes => wire::mistaken(board, mistakes, symbols),
        };
        if puzzle.rules.is_none() {
            response.set_difficulty(puzzle::rate(puzzle).difficulty.into());
        }
        Ok(response)
    }
}
