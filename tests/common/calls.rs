//! Short ways to build requests and to read results.

use sudokud::proto::{
    Board, PackedBoards, PackedResults, SolveBatchRequest, SolveBatchResponse, SolveOptions,
    SolveRequest, SolveResult, Stats, sudoku_service_client::SudokuServiceClient,
};
use tonic::{Status, Streaming, transport::Channel};

pub type Client = SudokuServiceClient<Channel>;

pub fn board(cells: &str) -> Board {
    Board { cells: cells.to_owned(), ..Board::default() }
}

pub fn boxed(cells: &str, (rows, cols): (usize, usize)) -> Board {
    Board { box_rows: rows as u32, box_cols: cols as u32, ..board(cells) }
}

/// A request of board messages.
pub fn messages(boards: &[impl AsRef<str>]) -> SolveBatchRequest {
    let boards = boards.iter().map(|cells| board(cells.as_ref())).collect();
    SolveBatchRequest { boards, ..SolveBatchRequest::default() }
}

/// A packed request; `(0, 0)` means 3x3 boxes.
pub fn packed(boards: &[impl AsRef<str>], (rows, cols): (usize, usize)) -> SolveBatchRequest {
    let cells: String = boards.iter().map(AsRef::as_ref).collect();
    let (box_rows, box_cols) = (rows as u32, cols as u32);
    let packed = PackedBoards { cells: cells.into(), box_rows, box_cols, ..Default::default() };
    SolveBatchRequest { packed: Some(packed), ..SolveBatchRequest::default() }
}

pub fn with_options(request: SolveBatchRequest, options: SolveOptions) -> SolveBatchRequest {
    SolveBatchRequest { options: Some(options), ..request }
}

pub async fn solve(
    client: &mut Client,
    board: Board,
    options: SolveOptions,
) -> Result<SolveResult, Status> {
    let request = SolveRequest { board: Some(board), options: Some(options) };
    Ok(client.solve(request).await?.into_inner().result.unwrap())
}

/// Sends the requests on one stream, and gives every result with the stream's status.
pub async fn try_batch(
    client: &mut Client,
    requests: Vec<SolveBatchRequest>,
) -> (Vec<SolveResult>, Result<(), Status>) {
    match client.solve_batch(tokio_stream::iter(requests)).await {
        Ok(responses) => drain(&mut responses.into_inner()).await,
        Err(status) => (Vec::new(), Err(status)),
    }
}

/// The results of a stream that must end OK.
pub async fn batch(client: &mut Client, requests: Vec<SolveBatchRequest>) -> Vec<SolveResult> {
    let (results, status) = try_batch(client, requests).await;
    status.expect("the stream ends OK");
    results
}

/// Reads a stream to its end.
pub async fn drain(
    responses: &mut Streaming<SolveBatchResponse>,
) -> (Vec<SolveResult>, Result<(), Status>) {
    let mut all = Vec::new();
    loop {
        match responses.message().await {
            Ok(Some(response)) => all.extend(results(response)),
            end => return (all, end.map(drop)),
        }
    }
}

/// A response's results, whichever form they came in.
pub fn results(response: SolveBatchResponse) -> Vec<SolveResult> {
    assert_ne!(response.results.is_empty(), response.packed.is_none(), "one form in a response");
    response.packed.map_or(response.results, |packed| unpack(&packed))
}

fn unpack(packed: &PackedResults) -> Vec<SolveResult> {
    let cells = (packed.box_rows * packed.box_cols).pow(2) as usize;
    assert_eq!(packed.solutions.len(), cells * packed.outcomes.len());
    let row = |(i, solution): (usize, &[u8])| {
        let rating = packed.ratings.get(i).cloned().unwrap_or_default();
        SolveResult {
            index: packed.first_index + i as u64,
            outcome: packed.outcomes[i],
            solution: String::from_utf8_lossy(solution).trim_matches('.').to_owned(),
            solution_count: packed.solution_counts[i],
            count_is_exact: packed.counts_are_exact[i],
            stats: Some(Stats {
                recursion_count: packed.recursion_counts[i],
                guess_count: packed.guess_counts[i],
                backtrack_count: packed.backtrack_counts[i],
                max_depth: packed.max_depths[i],
                clue_count: packed.clue_counts[i],
                solve_nanos: packed.solve_nanos[i],
                search: packed.searches[i],
            }),
            score: packed.scores.get(i).copied().unwrap_or_default(),
            canonical: String::from_utf8_lossy(
                packed.canonical_forms.get(i * cells..(i + 1) * cells).unwrap_or_default(),
            )
            .into(),
            difficulty: rating.difficulty,
            techniques: rating.techniques,
            ..SolveResult::default()
        }
    };
    let mut rows: Vec<_> = packed.solutions.chunks(cells).enumerate().map(row).collect();
    for full in &packed.details {
        let row = &mut rows[(full.index - packed.first_index) as usize];
        if full.canonical.is_empty() {
            row.canonical.retain(|cell| cell != '.');
        }
        let bare = SolveResult {
            true_candidates: Vec::new(),
            redundant_clues: Vec::new(),
            minimal: String::new(),
            detail: String::new(),
            conflicts: Vec::new(),
            broken_rules: Vec::new(),
            extra_solutions: Vec::new(),
            score_is_lower_bound: false,
            ..full.clone()
        };
        assert_eq!(bare, *row, "a detail agrees with its columns");
        assert_ne!(bare, *full, "a detail adds something");
        *row = full.clone();
    }
    rows
}

/// Options under which [`STALLER`](super::boards::STALLER) keeps a worker for a whole minute.
pub fn for_a_minute() -> SolveOptions {
    let algorithm = sudokud::proto::Algorithm::Backtracking.into();
    SolveOptions { algorithm, timeout_ms: 60_000, ..SolveOptions::default() }
}

/// A board that outlasts any timeout in every search. Pencilmarks leave 13 cells of a row only 12
/// digits, and no search here can count.
pub fn endless() -> Board {
    let mut candidates = vec![(1 << 25) - 1; 625];
    candidates[..25].iter_mut().step_by(2).for_each(|set| *set = (1 << 12) - 1);
    Board { candidates, ..Board::default() }
}
