//! Consecutive results from one response, in either of its forms.

use std::{mem, ops::Range, sync::Arc};

use super::operation::Results;
use crate::proto::SolveBatchResponse;

/// Consecutive results. Their own indices count along one stream, not along the job.
#[derive(Debug, Default)]
pub(crate) struct Run<R = SolveBatchResponse> {
    response: Arc<R>,
    range: Range<usize>,
}

impl<R: Results> Run<R> {
    /// The results of a response, if they are whole and start at `first_index`.
    pub(super) fn new(response: R, first_index: u64) -> Option<Self> {
        Some(Self { range: 0..response.len_from(first_index)?, response: Arc::new(response) })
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

    /// Takes the first result, as its response and its place there.
    #[inline]
    pub(super) fn pop_place(&mut self) -> Option<(&R, usize)> {
        Some((&self.response, self.range.next()?))
    }

    /// Takes the first result out of the response's list, or a copy if another run shares that.
    pub(super) fn pop_owned<T: Clone + Default>(
        &mut self,
        list: fn(&R) -> &Vec<T>,
        list_mut: fn(&mut R) -> &mut Vec<T>,
    ) -> Option<T> {
        let place = self.range.next()?;
        match Arc::get_mut(&mut self.response) {
            Some(response) => list_mut(response).get_mut(place).map(mem::take),
            None => list(&self.response).get(place).cloned(),
        }
    }
}
