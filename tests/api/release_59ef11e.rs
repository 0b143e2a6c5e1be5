//! A program written against the Rust items of the first release. It must go on compiling as it is,
//! so add to this file and change nothing in it.

#![allow(dead_code, reason = "most of this only has to compile")]

use std::{error::Error, fmt::Debug, hash::Hash, ops::Deref, str::FromStr, time::Duration};

use sudokud::{
    board::{BoardError, Boards, Shape},
    client::{self, Builder, Client, Job},
    proto::{self, sudoku_service_client::SudokuServiceClient},
    solver::{
        Algorithm, Answer, Answers, InstructionSet, Limit, Options, Outcome, Search, Solver, Stats,
        UnavailableInstructionSet,
    },
};
use tonic::{Status, transport::Channel};

macro_rules! implement {
    ($bounds:tt: $($item:ty),*) => {$( implement!(@ $bounds $item); )*};
    (@ [$($bound:tt)*] $item:ty) => {
        const _: fn() = || {
            fn check<T: $($bound)* + Send + Sync + Unpin + 'static>() {}
            check::<$item>();
        };
    };
}

implement!([Copy + Debug + Eq]: Shape, Algorithm, Limit, Options, Outcome, Search, Stats);
implement!([Hash + Ord + FromStr<Err = BoardError> + ToString]: Shape);
implement!([Copy + Debug + Default]: Algorithm, InstructionSet, Options, Solver, Stats);
implement!([Copy + Debug]: Answer);
implement!([FromStr<Err = UnavailableInstructionSet> + ToString]: InstructionSet);
implement!([Debug + Default + Deref<Target = [Answer]>]: Answers);
implement!([Clone + Debug + Default]: Boards);
implement!([Clone + Debug]: Builder, Client);
implement!([Clone + Error]: BoardError, client::Error, UnavailableInstructionSet);
implement!([Eq]: BoardError);
implement!([Debug]: Job);

/// `buf breaking` guards the fields. prost derives these traits only while the fields allow it.
mod messages {
    use sudokud::proto::*;

    use super::Hash;

    implement!([Copy + Eq + Hash + Default + prost::Message]:
        SolveOptions, Stats, TechniqueCount, GenerateRequest, GetStatusRequest, Limits,
        OutcomeTotal, RecursionBucket
    );
    implement!([Copy + PartialEq + Default + prost::Message]:
        Load
    );
    implement!([Clone + Eq + Hash + Default + prost::Message]:
        Board, Conflict, ValidateRequest, SolveRequest, PackedBoards, ExplainRequest, Candidate,
        GeneratedPuzzle
    );
    implement!([Clone + PartialEq + Default + prost::Message]:
        SolveResult, ValidateResponse, SolveResponse, SolveBatchRequest, SolveBatchResponse,
        PackedResults, Rating, ExplainResponse, Step, GenerateResponse, GetStatusResponse
    );
    // The cells of the packed forms are shared, not copied.
    const _: fn(PackedBoards, PackedResults) -> [bytes::Bytes; 2] = |a, b| [a.cells, b.solutions];
}

fn every_board_error(error: BoardError) -> usize {
    match error {
        BoardError::Box { box_rows, box_cols } => (box_rows * box_cols) as usize,
        BoardError::PrimeSide { side } => side,
        BoardError::CellCount { cells: n, shape }
        | BoardError::Symbol { symbol: 'x', cell: n, shape }
        | BoardError::Byte { byte: 0, cell: n, shape }
        | BoardError::Zero { cell: n, shape }
        | BoardError::MarkCount { sets: n, shape }
        | BoardError::Mark { cell: n, shape } => n + shape.side(),
        BoardError::BoxSyntax => 1,
        _ => 0,
    }
}

async fn a_job(board: proto::Board) -> Result<Option<proto::SolveResult>, client::Error> {
    let builder = Client::builder("a").server("b").streams(1).retry_for(Duration::ZERO);
    let client = builder.ca_certificate("").identity("", "").token("").build()?;
    let mut job = client.solve(tokio_stream::iter([board]), proto::SolveOptions::default());
    let _: u64 = job.resent();
    job.next().await.inspect_err(|error| assert_ne!(error.code(), Some(tonic::Code::Ok)))
}

async fn every_call(mut stub: SudokuServiceClient<Channel>) -> Result<(), Status> {
    use proto::*;
    let _: ValidateResponse = stub.validate(ValidateRequest::default()).await?.into_inner();
    let _: SolveResponse = stub.solve(SolveRequest::default()).await?.into_inner();
    let _: ExplainResponse = stub.explain(ExplainRequest::default()).await?.into_inner();
    let _: GetStatusResponse = stub.get_status(GetStatusRequest {}).await?.into_inner();
    let mut puzzles = stub.generate(GenerateRequest::default()).await?.into_inner();
    let _: Option<GenerateResponse> = puzzles.message().await?;
    let requests = tokio_stream::once(SolveBatchRequest::default());
    let _: Option<SolveBatchResponse> =
        stub.solve_batch(requests).await?.get_mut().message().await?;
    Ok(())
}

#[test]
fn the_solver_is_called_as_it_was() -> Result<(), BoardError> {
    let shape = Shape::new(2, 2)?;
    assert_eq!([shape.box_rows(), shape.box_cols(), shape.side(), shape.cells()], [2, 2, 4, 16]);
    assert_eq!("3x3".parse(), Ok(Shape::CLASSIC));
    let _: Vec<InstructionSet> = InstructionSet::available();
    let mut boards = Boards::new();
    boards.push_text("11.. .... .... ....", None)?;
    boards.clear();
    boards.push_packed(b"1.....2..3.....4", shape)?;
    assert_eq!((boards.len(), boards.is_empty()), (1, false));

    let mut options = Options::default();
    (options.solution_limit, options.extra_solution_limit) = (2_u32, 1_u32);
    (options.max_recursions, options.timeout) = (u64::MAX, Duration::MAX);
    for (algorithm, search) in
        [(Algorithm::Auto, Search::Lanes), (Algorithm::Backtracking, Search::Backtracking)]
    {
        options.algorithm = algorithm;
        let answers = Solver::new(InstructionSet::default()).solve(&boards, &options);
        let Answer { outcome, limit, solution_count, count_is_exact, stats, .. } = answers[0];
        assert_eq!(
            (outcome, limit, solution_count, count_is_exact),
            (Outcome::Unique, None, 1_u32, true)
        );
        assert_eq!((stats.clue_count, stats.search), (4_u32, Some(search)));
        let _: [u64; 4] =
            [stats.recursion_count, stats.guess_count, stats.backtrack_count, stats.solve_nanos];
        let _: u32 = stats.max_depth;
        let mut text = Vec::new();
        answers.write_solutions(&answers[0], &mut text);
        assert_eq!(answers.solution(&answers[0]).map(String::into_bytes), Some(text));
    }
    let _ = [
        Outcome::Multiple,
        Outcome::Solved,
        Outcome::Unsolvable,
        Outcome::Conflict,
        Outcome::LimitReached,
    ];
    let _ = ([Limit::Recursions, Limit::Time, Limit::Clauses], Search::Learning);
    Ok(())
}
