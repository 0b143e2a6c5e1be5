//! XY-wing and XYZ-wing.

use super::Take;
use crate::{
    board::digits,
    puzzle::logic::{Grid, Pattern, pattern},
};

/// Offers the wings whose pivot has `size` candidates.
pub(super) fn offer(grid: &Grid, size: u32, take: Take<'_>) -> bool {
    let pivots =
        (0..grid.shape().cells()).filter(|&cell| grid.candidates(cell).count_ones() == size);
    let mut pincers = Vec::new();
    for pivot in pivots {
        let own = grid.candidates(pivot);
        // A pincer that shares two digits with the pivot is listed twice, which does no harm.
        let peers = digits(own).flat_map(|digit| grid.peers_for(pivot, digit));
        pincers.clear();
        peers
            .filter(|&cell| grid.candidates(cell).count_ones() == 2)
            .for_each(|cell| pincers.push(cell));
        for (i, &first) in pincers.iter().enumerate() {
            for &second in &pincers[i + 1..] {
                let (a, b, pincers) =
                    (grid.candidates(first), grid.candidates(second), [first, second]);
                if own == if size == 2 { a ^ b } else { a | b }
                    && let Some(digit) = digits(a & b).next()
                    && pattern::in_sight(grid, digit, pivot, pincers).next().is_some()
                    && take(Pattern::Wing { digit, pivot, pincers })
                {
                    return true;
                }
            }
        }
    }
    false
}
