//! The search for a deduction that goes beyond patterns.

use super::{
    Deduction, Grid, aligned,
    chains::{self, Method},
    deadly,
};
use crate::solver::{Budget, Stop};

/// The first deduction of the easiest technique beyond patterns and unique loops, on a grid where
/// those find nothing. Knowing the `solution` spares the chains every assumption that cannot fail.
pub(in crate::puzzle) fn harder(
    grid: &Grid,
    solution: &[u8],
    budget: &mut Budget<'_>,
) -> Result<Option<Deduction>, Stop> {
    if let Some(found) = deadly::grave(grid).or_else(|| aligned::exclusion(grid, 2)) {
        return Ok(Some(found));
    }
    let search = chains::Search::new(grid, Some(solution));
    if let Some(found) =
        search.best(Method::Linear, budget)?.or_else(|| aligned::exclusion(grid, 3))
    {
        return Ok(Some(found));
    }
    let dynamic = (0..=Method::DEEPEST).map(Method::Dynamic);
    for method in [Method::Nishio, Method::Multiple].into_iter().chain(dynamic) {
        if let Some(found) = search.best(method, budget)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
