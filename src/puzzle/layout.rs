//! A shape's geometry as tables, built once.

use std::{fmt, sync::OnceLock};

use crate::board::{Shape, Unit, digits};

const MAX_SIDE: usize = Shape::MAX_SIDE;

/// One row, column or box. Boxes come first, because that is where a player looks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct House(u8);

impl House {
    const UNITS: [Unit; 3] = [Unit::Box, Unit::Row, Unit::Column];
    pub const COUNT: usize = Self::UNITS.len() * MAX_SIDE;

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

    pub fn unit(self) -> Unit {
        Self::UNITS[self.kind()]
    }
}

impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.unit(), self.index() + 1)
    }
}

/// Where a cell lies.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// Its row, column and box.
    pub houses: [House; 3],
    /// Its position in each of them.
    pub positions: [u8; 3],
    /// The same houses, as a set.
    pub set: u128,
}

impl Address {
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
}

impl Layout {
    pub fn of(shape: Shape) -> &'static Self {
        const BOX_SIDES: usize = MAX_SIDE / 2 + 1;
        static LAYOUTS: [[OnceLock<Box<Layout>>; BOX_SIDES]; BOX_SIDES] =
            [const { [const { OnceLock::new() }; BOX_SIDES] }; BOX_SIDES];
        LAYOUTS[shape.box_rows()][shape.box_cols()].get_or_init(|| Box::new(Self::new(shape)))
    }

    fn new(shape: Shape) -> Self {
        let nowhere = Address { houses: [House(0); 3], positions: [0; 3], set: 0 };
        let mut addresses = vec![nowhere; shape.cells()];
        let mut cells = [[0; MAX_SIDE]; House::COUNT];
        for (unit, index) in shape.units() {
            let house = House::new(unit, index);
            for (position, cell) in shape.unit_cells(unit, index).enumerate() {
                cells[house.id()][position] = cell as u16;
                let address = &mut addresses[cell];
                address.houses[unit as usize] = house;
                address.positions[unit as usize] = position as u8;
                address.set |= 1 << house.id();
            }
        }
        let mut overlaps = vec![[0; _]; House::COUNT];
        for address in &addresses {
            for (house, position) in address.houses.into_iter().zip(address.positions) {
                for other in address.houses {
                    overlaps[house.id()][other.id()] |= 1 << position;
                }
            }
        }
        Self { shape, addresses, cells, overlaps }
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

    /// Whether two different cells share a house.
    pub fn sees(&self, cell: usize, other: usize) -> bool {
        cell != other && self.addresses[cell].set & self.addresses[other].set != 0
    }
}
