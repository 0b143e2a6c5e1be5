//! Consecutive results from one response.

use std::{fmt::Debug, ops::Range, sync::Arc};

/// The results of one response.
pub(crate) trait Results: Debug + Send + Sync + 'static {
    /// A view of one of them.
    type Row<'a>;

    fn len(&self) -> usize;

    fn row(&self, row: usize) -> Self::Row<'_>;
}

impl<T: Debug + Send + Sync + 'static> Results for Vec<T> {
    type Row<'a> = &'a T;

    fn len(&self) -> usize {
        self.len()
    }

    fn row(&self, row: usize) -> &T {
        &self[row]
    }
}

/// Some of a response's results.
#[derive(Debug)]
pub(crate) struct Run<R> {
    results: Arc<R>,
    rows: Range<usize>,
}

impl<R: Results> Run<R> {
    pub(super) fn new(results: R) -> Self {
        Self { rows: 0..results.len(), results: Arc::new(results) }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Takes up to `count` results off the front.
    pub(super) fn split_front(&mut self, count: usize) -> Self {
        let start = self.rows.start;
        self.rows.start += count.min(self.len());
        Self { results: self.results.clone(), rows: start..self.rows.start }
    }

    /// Takes the first result.
    #[inline]
    pub fn pop(&mut self) -> Option<R::Row<'_>> {
        Some(self.results.row(self.rows.next()?))
    }
}
