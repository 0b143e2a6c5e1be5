//! Consecutive results from one response, in either of its forms.

use std::{ops::Range, sync::Arc};

use crate::proto::{
    Conflict, Difficulty, Outcome, PackedResults, SolveBatchResponse, SolveResult, Stats,
    TechniqueCount,
};

/// Consecutive results. Their own indices count along one stream, not along the job.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    response: Arc<SolveBatchResponse>,
    range: Range<usize>,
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
    pub detail: &'a str,
    pub difficulty: Difficulty,
    pub techniques: &'a [TechniqueCount],
}

impl Run {
    /// The results of a response, if they are whole and start at `first_index`.
    pub(super) fn new(response: SolveBatchResponse, first_index: u64) -> Option<Self> {
        let (len, is_sound) = match &response.packed {
            Some(packed) => {
                let is_whole = response.results.is_empty() && has_whole_columns(packed);
                (packed.outcomes.len(), is_whole && packed.first_index == first_index)
            }
            None => {
                let mut indices = response.results.iter().zip(first_index..);
                (response.results.len(), indices.all(|(result, index)| result.index == index))
            }
        };
        is_sound.then(|| Self { response: Arc::new(response), range: 0..len })
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Takes up to `count` results off the front.
    pub fn split_front(&mut self, count: usize) -> Self {
        let start = self.range.start;
        self.range.start += count.min(self.len());
        Self { response: self.response.clone(), range: start..self.range.start }
    }

    /// Takes the first result as a message, if the run is not in the packed form.
    pub(super) fn pop_message(&mut self) -> Option<SolveResult> {
        let position = self.range.next()?;
        match Arc::get_mut(&mut self.response) {
            Some(response) => response.results.get_mut(position).map(std::mem::take),
            None => self.response.results.get(position).cloned(),
        }
    }

    /// Takes the first result.
    #[inline]
    pub fn pop(&mut self) -> Option<Answer<'_>> {
        let i = self.range.next()?;
        let Some(packed) = &self.response.packed else {
            return Some(Answer::of(&self.response.results[i]));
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
            detail: &result.detail,
            difficulty: result.difficulty(),
            techniques: &result.techniques,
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
