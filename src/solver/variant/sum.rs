//! One linear sum for cages, arrows, region sums and the sums that they imply.
//!
//! A cell that is subtracted counts as its mirror image, `side + 1 - digit`, so every term is added.

use super::{
    grid::{Dead, Grid},
    groups::{one_of, require},
    model::{Equation, Model},
    set::{Digits, bits, highest, is_single, lowest, span},
};

/// A group with more sets of digits than this to choose from is narrowed by its bounds alone.
const MAX_SETS: usize = 64;

pub(super) struct Sum {
    /// The groups' cells, back to back.
    cells: Vec<u8>,
    groups: Vec<Group>,
    /// What the terms add up to, with the mirror images.
    total: i32,
}

/// Cells of one sign that all differ.
#[derive(Clone, Copy)]
struct Group {
    len: u8,
    /// Its entry in [`Grid::held`].
    number: u8,
    is_mirrored: bool,
}

/// A cell that is not filled yet.
#[derive(Clone, Copy, Default)]
struct Term {
    cell: u8,
    is_mirrored: bool,
    /// The candidates, or their mirror images.
    values: Digits,
}

impl Sum {
    pub fn new(model: &Model, &Equation { added, subtracted, total }: &Equation) -> Self {
        let total = total + (subtracted.len() * (model.side + 1)) as i32;
        let cells = Vec::with_capacity((added | subtracted).len());
        let mut sum = Self { cells, groups: Vec::new(), total };
        for (mut rest, is_mirrored) in [(added, false), (subtracted, true)] {
            while !rest.is_empty() {
                let group = model.large_group(rest);
                sum.cells.extend(group.iter());
                sum.groups.push(Group { len: group.len() as u8, number: 0, is_mirrored });
                rest = rest - group;
            }
        }
        sum
    }

    pub fn cells(&self) -> &[u8] {
        &self.cells
    }

    /// For each cell, how far the total lies from the nearer end of what an empty board allows.
    pub fn room(&self, model: &Model) -> f32 {
        let lens = self.groups.iter().map(|group| i32::from(group.len));
        let least: i32 = lens.map(|len| len * (len + 1) / 2).sum();
        let most = (self.cells.len() * (model.side + 1)) as i32 - least;
        (self.total - least).min(most - self.total) as f32 / self.cells.len() as f32
    }

    pub fn number_groups(&mut self, mut number: impl FnMut(&[u8]) -> u8) {
        let mut start = 0;
        for group in &mut self.groups {
            group.number = number(&self.cells[start..][..group.len.into()]);
            start += usize::from(group.len);
        }
    }

    fn groups(&self) -> impl Iterator<Item = (&[u8], bool)> {
        let mut cells = self.cells.as_slice();
        self.groups.iter().filter_map(move |group| {
            Some((cells.split_off(..usize::from(group.len))?, group.is_mirrored))
        })
    }

    #[inline(always)]
    pub fn run(&self, grid: &mut Grid, model: &Model) -> Result<(), Dead> {
        if let [Group { is_mirrored: false, number, .. }] = self.groups[..] {
            let sets = model.combinations.get(self.cells.len(), self.total, self.total);
            return one_of(grid, model, &self.cells, sets, grid.held[usize::from(number)]);
        }
        // Only the first few open terms matter here; the last entry takes the rest.
        let (mut terms, mut open, mut rest) = ([Term::default(); 4], 0, self.total);
        for (cells, is_mirrored) in self.groups() {
            for &cell in cells {
                let values = model.mirror_if(is_mirrored, grid[cell]);
                terms[open.min(3)] = Term { cell, is_mirrored, values };
                open += usize::from(!is_single(values));
                rest -= if is_single(values) { lowest(values) } else { 0 };
            }
        }
        let [a, b, c, _] = terms;
        match open {
            0 if rest == 0 => Ok(()),
            0 => Err(Dead),
            1 => a.keep(grid, model, span(rest, rest)),
            2 => two_terms(grid, model, [a, b], rest),
            3 => three_terms(grid, model, [a, b, c], rest),
            _ => self.many_terms(grid, model),
        }
    }

    /// Bounds each group by what the others can reach.
    #[inline(always)]
    fn many_terms(&self, grid: &mut Grid, model: &Model) -> Result<(), Dead> {
        let mut open = [0; 16];
        let top = model.side as i32 + 1;
        let reach = |grid: &Grid, cells: &[u8], is_mirrored: bool| {
            let ((least, most), mirror) = (reach(grid, cells), cells.len() as i32 * top);
            if is_mirrored { (mirror - most, mirror - least) } else { (least, most) }
        };
        let (mut spare_above, mut spare_below) = (self.total, -self.total);
        // Nearly every sum has few groups. Any others are measured again.
        let mut reaches = [(0, 0); 8];
        for (index, (cells, is_mirrored)) in self.groups().enumerate() {
            let (least, most) = reach(grid, cells, is_mirrored);
            reaches[index.min(7)] = (least, most);
            spare_above -= least;
            spare_below += most;
        }
        if spare_above < 0 || spare_below < 0 {
            return Err(Dead);
        }
        for (index, (cells, is_mirrored)) in self.groups().enumerate() {
            let (least, most) =
                if index < 7 { reaches[index] } else { reach(grid, cells, is_mirrored) };
            if most - least <= spare_above.min(spare_below) {
                continue;
            }
            let (least, most) = (least.max(most - spare_below), most.min(least + spare_above));
            let mirror = cells.len() as i32 * top;
            let (least, most) =
                if is_mirrored { (mirror - most, mirror - least) } else { (least, most) };
            let (open, placed) = open_cells(grid, cells, &mut open);
            let held = grid.held[usize::from(self.groups[index].number)] & !grid.placed(cells);
            narrow_group(grid, model, open, least - placed, most - placed, held)?;
        }
        Ok(())
    }
}

/// The cells of a group that are open, and the sum of the others.
#[inline(always)]
fn open_cells<'a>(grid: &Grid, cells: &[u8], open: &'a mut [u8; 16]) -> (&'a [u8], i32) {
    let (mut len, mut placed) = (0, 0);
    for &cell in cells {
        open[len % 16] = cell;
        len += usize::from(!is_single(grid[cell]));
        placed += if is_single(grid[cell]) { lowest(grid[cell]) } else { 0 };
    }
    (&open[..len], placed)
}

/// The least and the most that the cells of a group add up to.
#[inline(always)]
fn reach(grid: &Grid, cells: &[u8]) -> (i32, i32) {
    // Each cell takes the nearest digit to its bound that no earlier cell has taken.
    let (mut least, mut most, mut free_low, mut free_high) = (0, 0, u32::MAX, u32::MAX);
    for &cell in cells {
        let digits = u32::from(grid[cell]);
        let low = (free_low & (digits | digits.wrapping_neg())).trailing_zeros() % 32;
        let high = (free_high & u32::MAX >> (digits << 16 | 1).leading_zeros() | 1).ilog2();
        (free_low, free_high) = (free_low ^ 1 << low, free_high ^ 1 << high);
        (least, most) = (least + low as i32 + 1, most + high as i32 - 15);
    }
    (least, most)
}

/// Different cells add up to something from `least` to `most`, and hold the digits of `held`.
#[inline(always)]
fn narrow_group(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    least: i32,
    most: i32,
    held: Digits,
) -> Result<(), Dead> {
    if cells.len() < 2 {
        return cells.iter().try_for_each(|&cell| grid.keep(cell, span(least, most)));
    }
    let sets = model.combinations.get(cells.len(), least, most);
    if sets.len() <= MAX_SETS {
        return one_of(grid, model, cells, sets, held);
    }
    let above = most - cells.iter().map(|&cell| lowest(grid[cell])).sum::<i32>();
    let below = cells.iter().map(|&cell| highest(grid[cell])).sum::<i32>() - least;
    cells.iter().try_for_each(|&cell| {
        grid.keep(cell, span(highest(grid[cell]) - below, lowest(grid[cell]) + above))
    })
}

impl Term {
    #[inline(always)]
    fn keep(self, grid: &mut Grid, model: &Model, values: Digits) -> Result<(), Dead> {
        grid.keep(self.cell, model.mirror_if(self.is_mirrored, values & model.all))
    }

    /// Whether the two terms cannot have the same value.
    fn differs(self, other: Self, model: &Model) -> bool {
        self.is_mirrored == other.is_mirrored && model.sees(self.cell, other.cell)
    }

    /// Whether the two terms cannot be each other's mirror image.
    fn is_opposed(self, other: Self, model: &Model) -> bool {
        self.is_mirrored != other.is_mirrored && model.sees(self.cell, other.cell)
    }
}

/// The values that make `total` with one of the values whose bits `reversed` has in reverse.
#[inline(always)]
fn complements(reversed: Digits, total: i32) -> Digits {
    (u64::from(reversed) << total.clamp(0, 48) >> 17) as Digits
}

/// The value that makes `total` with itself.
fn half(total: i32) -> Digits {
    if total % 2 == 0 { span(total / 2, total / 2) } else { 0 }
}

#[inline(always)]
fn two_terms(grid: &mut Grid, model: &Model, [a, b]: [Term; 2], total: i32) -> Result<(), Dead> {
    if total == model.side as i32 + 1 && a.is_opposed(b, model) {
        return Err(Dead);
    }
    let barred = if a.differs(b, model) { half(total) } else { 0 };
    a.keep(grid, model, complements(b.values.reverse_bits(), total) & !barred)?;
    b.keep(grid, model, complements(a.values.reverse_bits(), total) & !barred)?;
    // Two cells with the same two candidates hold both, unless they can be equal.
    let digits = grid[a.cell];
    let is_pair = digits == grid[b.cell] && is_single(digits & (digits - 1)) && !is_single(digits);
    if is_pair && a.is_mirrored == b.is_mirrored {
        require(grid, model, &[a.cell, b.cell], digits)?;
    }
    Ok(())
}

#[inline(always)]
fn three_terms(grid: &mut Grid, model: &Model, terms: [Term; 3], total: i32) -> Result<(), Dead> {
    let [a, b, c] = terms;
    let mask = |differs: bool| if differs { Digits::MAX } else { 0 };
    let [ab, ac, bc] = [(a, b), (a, c), (b, c)].map(|(x, y)| mask(x.differs(y, model)));
    let (reversed_b, reversed_c) = (b.values.reverse_bits(), c.values.reverse_bits());
    let (mut possible, mut required) = ([0; 3], Digits::MAX);
    for bit in bits(a.values) {
        let (value, reversed, rest) = (1 << bit, 0x8000 >> bit, total - bit as i32 - 1);
        let barred = half(rest) & bc;
        let for_b =
            b.values & !(value & ab) & !barred & complements(reversed_c & !(reversed & ac), rest);
        let for_c =
            c.values & !(value & ac) & !barred & complements(reversed_b & !(reversed & ab), rest);
        if for_b != 0 {
            possible = [possible[0] | value, possible[1] | for_b, possible[2] | for_c];
            let pair = for_b | for_c;
            required &= value | if is_single(pair & (pair - 1)) { pair } else { 0 };
        }
    }
    terms.iter().zip(possible).try_for_each(|(term, values)| term.keep(grid, model, values))?;
    if a.is_mirrored == c.is_mirrored {
        let required = model.mirror_if(a.is_mirrored, required);
        require(grid, model, &terms.map(|term| term.cell), required)?;
    }
    Ok(())
}
