//! SolveBatch, as the dispatcher sends it and as its results are read.

use std::ops::Range;

use futures_util::Stream;
use tonic::Status;

use super::{
    Run, Stub,
    operation::{self, Boards, Operation, Responses, Results},
};
use crate::proto::{
    Board, Conflict, Difficulty, GetStatusResponse, Outcome, PackedBoards, PackedResults,
    SolveBatchRequest, SolveBatchResponse, SolveOptions, SolveResult, Stats, TechniqueCount,
};

impl Operation for SolveOptions {
    type Request = SolveBatchRequest;
    type Response = SolveBatchResponse;

    fn opening(&self) -> SolveBatchRequest {
        SolveBatchRequest { options: Some(*self), ..Default::default() }
    }

    fn grids_per_result(&self) -> usize {
        1 + self.extra_grids()
    }

    async fn call(
        mut stub: Stub,
        _: Option<&GetStatusResponse>,
        requests: impl Stream<Item = SolveBatchRequest> + Send + 'static,
    ) -> Result<Responses<SolveBatchResponse>, Status> {
        Ok(Box::pin(stub.solve_batch(requests).await?.into_inner()))
    }
}

impl Boards for SolveBatchRequest {
    fn packed(&self) -> Option<&PackedBoards> {
        self.packed.as_ref()
    }

    fn len(&self) -> usize {
        self.packed()
            .map_or(self.boards.len(), |packed| packed.cells.len() / operation::board_size(packed))
    }

    fn has_rules(&self) -> bool {
        self.packed().is_some_and(PackedBoards::has_rules)
            || self.boards.iter().any(Board::has_rules)
    }

    fn part(&self, range: Range<usize>) -> Self {
        let packed = self.packed().map(|packed| operation::packed_part(packed, &range));
        Self {
            packed,
            boards: self.boards.get(range).unwrap_or_default().to_vec(),
            ..Self::default()
        }
    }
}

impl Results for SolveBatchResponse {
    fn len_from(&self, first_index: u64) -> Option<usize> {
        let Some(packed) = &self.packed else {
            let mut indices = self.results.iter().zip(first_index..);
            return indices
                .all(|(result, index)| result.index == index)
                .then_some(self.results.len());
        };
        let is_whole = self.results.is_empty() && has_whole_columns(packed);
        (is_whole && packed.first_index == first_index).then_some(packed.outcomes.len())
    }
}

/// One result, borrowed from its response.
#[derive(Default)]
pub(crate) struct Answer<'a> {
    pub outcome: Outcome,
    /// Empty if there is none.
    pub solution: &'a [u8],
    pub solution_count: u32,
    pub count_is_exact: bool,
    pub stats: Stats,
    pub conflicts: &'a [Conflict],
    pub broken_rules: &'a [u32],
    pub detail: &'a str,
    pub difficulty: Difficulty,
    pub techniques: &'a [TechniqueCount],
    /// 0 if there is none.
    pub score: f64,
    pub score_is_lower_bound: bool,
    /// Each of these is empty if there is none.
    pub canonical: &'a [u8],
    pub extra_solutions: &'a [String],
    pub true_candidates: &'a [u32],
    pub redundant_clues: &'a [u32],
    pub minimal: &'a [u8],
}

impl Run<SolveBatchResponse> {
    /// Takes the first result as a message, if the run is not in the packed form.
    pub(super) fn pop_message(&mut self) -> Option<SolveResult> {
        self.pop_owned(|response| &response.results, |response| &mut response.results)
    }

    /// Takes the first result.
    #[inline]
    pub fn pop(&mut self) -> Option<Answer<'_>> {
        let (response, i) = self.pop_place()?;
        let Some(packed) = &response.packed else {
            return Some(Answer::of(&response.results[i]));
        };
        let index = packed.first_index + i as u64;
        let mut answer = match packed.details.binary_search_by_key(&index, |result| result.index) {
            Ok(found) => Answer::of(&packed.details[found]),
            Err(_) => Answer::in_columns(packed, i),
        };
        if let Some(rating) = packed.ratings.get(i) {
            (answer.difficulty, answer.techniques) = (rating.difficulty(), &rating.techniques);
        }
        Some(answer)
    }
}

impl<'a> Answer<'a> {
    fn of(result: &'a SolveResult) -> Self {
        Self {
            outcome: result.outcome(),
            solution: result.solution.as_bytes(),
            solution_count: result.solution_count,
            count_is_exact: result.count_is_exact,
            stats: result.stats.unwrap_or_default(),
            conflicts: &result.conflicts,
            broken_rules: &result.broken_rules,
            detail: &result.detail,
            difficulty: result.difficulty(),
            techniques: &result.techniques,
            score: result.score,
            score_is_lower_bound: result.score_is_lower_bound,
            canonical: result.canonical.as_bytes(),
            extra_solutions: &result.extra_solutions,
            true_candidates: &result.true_candidates,
            redundant_clues: &result.redundant_clues,
            minimal: result.minimal.as_bytes(),
        }
    }

    #[inline]
    fn in_columns(packed: &'a PackedResults, i: usize) -> Self {
        let size = board_size(packed);
        let solution = &packed.solutions[i * size..][..size];
        Self {
            outcome: Outcome::try_from(packed.outcomes[i]).unwrap_or_default(),
            solution: if solution.starts_with(b".") { &[] } else { solution },
            solution_count: packed.solution_counts[i],
            count_is_exact: packed.counts_are_exact[i],
            score: packed.scores.get(i).copied().unwrap_or_default(),
            canonical: packed.canonical_forms.get(i * size..(i + 1) * size).unwrap_or_default(),
            stats: Stats {
                recursion_count: packed.recursion_counts[i],
                guess_count: packed.guess_counts[i],
                backtrack_count: packed.backtrack_counts[i],
                max_depth: packed.max_depths[i],
                clue_count: packed.clue_counts[i],
                solve_nanos: packed.solve_nanos[i],
                search: packed.searches[i],
            },
            ..Self::default()
        }
    }
}

fn board_size(packed: &PackedResults) -> usize {
    let side = (packed.box_rows as usize).saturating_mul(packed.box_cols as usize);
    side.saturating_mul(side)
}

fn has_whole_columns(packed: &PackedResults) -> bool {
    let len = packed.outcomes.len();
    let lengths = [
        packed.solution_counts.len(),
        packed.counts_are_exact.len(),
        packed.recursion_counts.len(),
        packed.guess_counts.len(),
        packed.backtrack_counts.len(),
        packed.max_depths.len(),
        packed.clue_counts.len(),
        packed.solve_nanos.len(),
        packed.searches.len(),
    ];
    lengths == [len; 9] && Some(packed.solutions.len()) == len.checked_mul(board_size(packed))
}
