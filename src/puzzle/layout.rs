//! A board's houses as tables. Those of a shape without rules are built once.

use std::sync::{Arc, OnceLock};

use crate::{
    board::{Constraint, RuleKind, Rules, Shape, Unit, digits},
    solver::{Reasoner, Set},
};

const MAX_SIDE: usize = Shape::MAX_SIDE;

/// Cells that hold each digit once: a box or region, a row, a column, or an extra house that a rule
/// makes, such as a diagonal. Boxes come first, because that is where a player looks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct House(u8);

impl House {
    const UNITS: [Unit; 3] = [Unit::Box, Unit::Row, Unit::Column];
    const FIRST_EXTRA: usize = Self::UNITS.len() * MAX_SIDE;
    /// Any further ones only keep their cells apart.
    const MAX_EXTRA: usize = 21;
    pub const COUNT: usize = Self::FIRST_EXTRA + Self::MAX_EXTRA;

    pub fn new(unit: Unit, index: usize) -> Self {
        let rank = match unit {
            Unit::Box => 0,
            Unit::Row => 1,
            Unit::Column => 2,
        };
        Self((rank * MAX_SIDE + index) as u8)
    }

    /// The first house of a set in which each is the bit at its [`id`](Self::id).
    pub fn first(set: u128) -> Option<Self> {
        (set != 0).then(|| Self(set.trailing_zeros() as u8))
    }

    pub fn id(self) -> usize {
        self.0.into()
    }

    /// The house's place in the order of boxes, columns and rows.
    pub fn explainer_rank(self) -> usize {
        self.id() + if self.unit() == Unit::Row { 2 * MAX_SIDE } else { 0 }
    }

    /// Which row, column or box it is.
    pub fn index(self) -> usize {
        self.id() % MAX_SIDE
    }

    /// 0 for a box, 1 for a row and 2 for a column.
    pub fn kind(self) -> usize {
        self.id() / MAX_SIDE
    }

    pub fn is_extra(self) -> bool {
        self.id() >= Self::FIRST_EXTRA
    }

    /// For a house that is not extra.
    pub fn unit(self) -> Unit {
        Self::UNITS[self.kind()]
    }
}

/// Where a cell lies.
#[derive(Clone)]
pub(super) struct Address {
    /// Its row, column and box.
    pub houses: [House; 3],
    /// Its position in each of them.
    pub positions: [u8; 3],
    /// Its extra houses, with its position in each.
    pub extras: Vec<(House, u8)>,
    /// All its houses, as a set.
    pub set: u128,
    /// The cells outside its row, column and box that a rule keeps from having its digit.
    pub rivals: Vec<usize>,
}

impl Address {
    /// All its houses, with its position in each.
    pub fn places(&self) -> impl Iterator<Item = (House, u8)> {
        self.houses.into_iter().zip(self.positions).chain(self.extras.iter().copied())
    }

    /// Faster than [`Self::places`].
    #[inline(always)]
    pub fn for_each_place(&self, mut visit: impl FnMut(House, u8)) {
        for (house, position) in self.houses.into_iter().zip(self.positions) {
            visit(house, position);
        }
        for &(house, position) in &self.extras {
            visit(house, position);
        }
    }

    /// Its box, row and column, with its position in each.
    pub fn own(&self) -> [(House, usize); 3] {
        House::UNITS.map(|unit| (self.houses[unit as usize], self.positions[unit as usize].into()))
    }
}

pub(super) struct Layout {
    pub shape: Shape,
    pub addresses: Vec<Address>,
    cells: [[u16; MAX_SIDE]; House::COUNT],
    /// For two houses, the positions in the first of the cells that they share.
    overlaps: Vec<[u32; House::COUNT]>,
    /// The kind of rule that makes each extra house.
    extras: Vec<RuleKind>,
}

impl Layout {
    pub fn of(shape: Shape) -> Arc<Self> {
        const BOX_SIDES: usize = MAX_SIDE / 2 + 1;
        static LAYOUTS: [[OnceLock<Arc<Layout>>; BOX_SIDES]; BOX_SIDES] =
            [const { [const { OnceLock::new() }; BOX_SIDES] }; BOX_SIDES];
        let new = || Arc::new(Self::new(shape, |cell| shape.units_of(cell)[2]));
        Arc::clone(LAYOUTS[shape.box_rows()][shape.box_cols()].get_or_init(new))
    }

    pub fn with_rules(rules: &Rules, reasoner: &Reasoner) -> Self {
        let mut layout = Self::new(rules.shape(), |cell| rules.regions()[cell].into());
        let mut units = [Set::EMPTY; House::COUNT];
        for (cell, address) in layout.addresses.iter().enumerate() {
            address.houses.iter().for_each(|house| units[house.id()].insert(cell as u8));
        }
        for (cell, address) in layout.addresses.iter_mut().enumerate() {
            let rivals =
                address.houses.iter().fold(reasoner.peers(cell), |it, own| it - units[own.id()]);
            address.rivals = rivals.iter().map(usize::from).collect();
        }
        rules.lower(|_, rule, constraint| {
            let Constraint::Distinct(cells) = constraint else { return };
            let (set, id) = (Set::of(&cells), House::FIRST_EXTRA + layout.extras.len());
            if cells.len() == layout.shape.side() && id < House::COUNT && !units.contains(&set) {
                units[id] = set;
                layout.add_extra(rule.kind, set);
            }
        });
        layout
    }

    fn new(shape: Shape, region: impl Fn(usize) -> usize) -> Self {
        let mut layout = Self {
            shape,
            addresses: Vec::with_capacity(shape.cells()),
            cells: [[0; _]; _],
            overlaps: vec![[0; _]; House::COUNT],
            extras: Vec::new(),
        };
        let mut sizes = [0; House::COUNT];
        for cell in 0..shape.cells() {
            let indices = [cell / shape.side(), cell % shape.side(), region(cell)];
            let houses = Unit::ALL.map(|unit| House::new(unit, indices[unit as usize]));
            let positions = houses.map(|house| sizes[house.id()]);
            houses.iter().for_each(|house| sizes[house.id()] += 1);
            let (extras, rivals) = (Vec::new(), Vec::new());
            layout.addresses.push(Address { houses, positions, extras, set: 0, rivals });
            layout.enter(cell);
        }
        layout
    }

    fn add_extra(&mut self, kind: RuleKind, cells: Set) {
        let house = House((House::FIRST_EXTRA + self.extras.len()) as u8);
        self.extras.push(kind);
        for (cell, position) in cells.iter().map(usize::from).zip(0..) {
            self.addresses[cell].extras.push((house, position));
            self.enter(cell);
        }
    }

    /// Fills in the tables from a cell's address.
    fn enter(&mut self, cell: usize) {
        let (address, mut set) = (&self.addresses[cell], 0);
        for (house, position) in address.places() {
            self.cells[house.id()][usize::from(position)] = cell as u16;
            set |= 1 << house.id();
            address
                .places()
                .for_each(|(other, _)| self.overlaps[house.id()][other.id()] |= 1 << position);
        }
        self.addresses[cell].set = set;
    }

    /// Boxes, rows, columns and then any extra ones.
    pub fn houses(&self) -> impl Iterator<Item = House> + use<> {
        let side = self.shape.side();
        let units = House::UNITS
            .into_iter()
            .flat_map(move |unit| (0..side).map(move |it| House::new(unit, it)));
        units.chain((0..self.extras.len()).map(|index| House((House::FIRST_EXTRA + index) as u8)))
    }

    /// What a player calls a house. One that has no number goes by its first cell.
    pub fn name(&self, house: House) -> String {
        let [row, column, _] = self.shape.units_of(self.cell(house, 0)).map(|index| index + 1);
        if !house.is_extra() {
            return match house.unit() {
                Unit::Box if !self.shape.has_boxes() => format!("the region at r{row}c{column}"),
                unit => format!("{unit} {}", house.index() + 1),
            };
        }
        match self.extras[house.id() - House::FIRST_EXTRA] {
            kind @ (RuleKind::Diagonal | RuleKind::Antidiagonal) => format!("the {kind}"),
            RuleKind::Windoku => format!("the window at r{row}c{column}"),
            _ => format!("the group at r{row}c{column}"),
        }
    }

    /// The cell at a position in a house.
    pub fn cell(&self, house: House, position: usize) -> usize {
        self.cells[house.id()][position].into()
    }

    /// The positions in `house` of the cells that are not in `other`.
    pub fn outside(&self, house: House, other: House) -> u32 {
        self.shape.all_digits() & !self.overlaps[house.id()][other.id()]
    }

    /// A cell's peers, through its box, its row and its column, each once.
    pub fn peers(&self, cell: usize) -> impl Iterator<Item = usize> {
        let [(block, position), (row, _), (column, _)] = self.addresses[cell].own();
        let in_box = self.shape.all_digits() & !(1 << position);
        let parts = [
            (block, in_box),
            (row, self.outside(row, block)),
            (column, self.outside(column, block)),
        ];
        parts.into_iter().flat_map(move |(house, positions)| {
            digits(positions).map(move |position| self.cell(house, usize::from(position) - 1))
        })
    }

    /// The houses that have all of `cells`, in the order of box, row and column, each with their
    /// positions in it.
    pub fn shared(&self, cells: &[usize]) -> impl Iterator<Item = (House, u32)> {
        (0..House::UNITS.len()).filter_map(move |kind| {
            let mut places = cells.iter().map(|&cell| self.addresses[cell].own()[kind]);
            let (house, first) = places.next()?;
            let positions = places
                .try_fold(1 << first, |all, (own, at)| (own == house).then_some(all | 1 << at));
            Some((house, positions?))
        })
    }

    /// Whether two cells must differ.
    pub fn sees(&self, cell: usize, other: usize) -> bool {
        let address = &self.addresses[cell];
        cell != other
            && (address.set & self.addresses[other].set != 0 || address.rivals.contains(&other))
    }
}
