//! The search for each pattern. A finder offers every use that places or removes something, until
//! one is taken, so each caller can choose in its own order.

mod fish;
mod locked;
mod singles;
mod subsets;
mod wings;

pub(super) use self::subsets::Tuples;
pub(in crate::puzzle) use self::{singles::naked_single, subsets::hidden_in_few};
use super::{Grid, House, Pattern, Technique};

/// Hears of a pattern, and says whether the search may stop.
pub(in crate::puzzle) type Take<'a> = &'a mut dyn FnMut(Pattern) -> bool;

/// Offers the uses of `technique`, and says whether one was taken. A technique that works within
/// one house looks only at those in `unchecked`, and takes out the ones where it finds nothing.
#[inline]
pub(in crate::puzzle) fn offer(
    grid: &Grid,
    technique: Technique,
    unchecked: &mut u128,
    take: Take<'_>,
) -> bool {
    use Technique::*;
    match technique {
        NakedSingle => naked_single(grid).is_some_and(take),
        HiddenSingle => by_house(unchecked, take, |house, take| singles::hidden(grid, house, take)),
        LockedCandidates => {
            by_house(unchecked, take, |house, take| locked::offer(grid, house, take))
        }
        NakedPair => by_house(unchecked, take, |house, take| subsets::naked(grid, house, 2, take)),
        HiddenPair => {
            by_house(unchecked, take, |house, take| subsets::hidden(grid, house, 2, take))
        }
        NakedTriple => {
            by_house(unchecked, take, |house, take| subsets::naked(grid, house, 3, take))
        }
        HiddenTriple => {
            by_house(unchecked, take, |house, take| subsets::hidden(grid, house, 3, take))
        }
        NakedQuad => by_house(unchecked, take, |house, take| subsets::naked(grid, house, 4, take)),
        HiddenQuad => {
            by_house(unchecked, take, |house, take| subsets::hidden(grid, house, 4, take))
        }
        XWing => fish::offer(grid, 2, take),
        Swordfish => fish::offer(grid, 3, take),
        Jellyfish => fish::offer(grid, 4, take),
        XyWing => wings::offer(grid, 2, take),
        XyzWing => wings::offer(grid, 3, take),
        // These are no patterns.
        Rule | UnitSum | RulePointing | RegionTrade | BandSum | Trial => false,
        UniqueRectangle | UniqueLoop | Grave | AlignedPair | AlignedTriplet | Cycle
        | ForcingChain | Nishio | MultipleChains | DynamicChains | NestedChains | Unknown => false,
    }
}

#[inline]
pub(in crate::puzzle) fn by_house(
    unchecked: &mut u128,
    take: Take<'_>,
    find: impl Fn(House, Take<'_>) -> bool,
) -> bool {
    let mut rest = *unchecked;
    while let Some(house) = House::first(rest) {
        rest &= rest - 1;
        let mut has_any = false;
        let is_taken = find(house, &mut |pattern| {
            has_any = true;
            take(pattern)
        });
        if is_taken {
            return true;
        }
        *unchecked &= !(u128::from(!has_any) << house.id());
    }
    false
}

/// The indices of the sets that pass `test`.
#[inline]
fn select(sets: &[u32], test: impl Fn(u32) -> bool) -> u32 {
    sets.iter().rfold(0, |indices, &set| indices << 1 | u32::from(test(set)))
}

/// Whether a set has at most `count` members. The portable build has no instruction to count them.
#[inline]
fn at_most(count: u32, set: u32) -> bool {
    (0..count).fold(set, |set, _| set & set.wrapping_sub(1)) == 0
}
